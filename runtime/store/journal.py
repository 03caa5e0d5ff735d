"""A world's events as a chain of digests, and the state that they add up to.

Each digest is SHA-256 of the one before it and the event's JSON. Nothing in an event depends on the wall clock or on
chance outside the dice, so equal play gives equal digests.
"""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import structlog
from pydantic import TypeAdapter, ValidationError

from tablestage.runtime.kernel.apply import apply
from tablestage.runtime.kernel.events import Event, Rewound, Rolled, SeedReplaced
from tablestage.runtime.kernel.fates import Fate
from tablestage.runtime.kernel.state import FIRST_FREE_ROLL, State
from tablestage.runtime.rules.dice import draws, seed_digest
from tablestage.runtime.store.interface import Damaged, Entry, Record, Snapshot, Store
from tablestage.runtime.store.snapshots import state_from, text_of

SNAPSHOT_EVERY = 1000
KEPT_SECRET = ""  # What a fork reveals of a seed that its original still uses.

EVENT: TypeAdapter[Event] = TypeAdapter(Event)

log = structlog.get_logger()


def chained(previous: str, body: str) -> str:
    return hashlib.sha256((previous + body).encode()).hexdigest()


def damaged(world: str, problem: str, event: int | None = None) -> Damaged:
    mend = "It was left untouched; `tablestage world recover` copies what is sound, or restore a backup."
    error = Damaged(f"The journal of {world!r} is damaged: {problem}. {mend}")
    error.problem, error.event = problem, event
    return error


def _is_fair(fate: Fate, seed: str, number: int) -> bool:
    rolls = fate.resolution.rolls if fate.resolution else ()
    return fate.draws == draws(seed, number, len(fate.draws)) and all(roll.shows(fate.draws) for roll in rolls)


class Journal:
    """Opening one checks the whole chain and writes nothing."""

    state: State
    seq: int
    digest: str
    _snapshot_at: int

    def __init__(self, store: Store) -> None:
        self.store = store
        self._void: set[int] = set()  # The events that have been taken back.
        with ThreadPoolExecutor(1) as aside:  # In a large world, the check takes as long as all the rest.
            checking = aside.submit(store.first_break)
            try:
                for record in store.records(starting='{"type":"rewound"'):
                    if isinstance(event := self._read(record), Rewound):
                        self._void.update(range(max(event.to, 0) + 1, record.seq))
                self._replay()
            finally:  # Whatever else a broken chain has caused, this is what to report.
                if broken := checking.result():
                    raise self._damaged(f"event {broken} is missing or has been changed", broken)

    def append(self, events: Sequence[Event], entries: Sequence[Entry]) -> None:
        """Store events that have been applied to `state`, with their table log entries.

        After a `Rewound`, which must come last, `state` is a new object.
        """
        records, seq, digest = [], self.seq, self.digest
        for event in events:
            body = EVENT.dump_json(event).decode()
            seq, digest = seq + 1, chained(digest, body)
            records.append(Record(seq, body, digest))
        snapshot, rewound = None, events[-1] if events and isinstance(events[-1], Rewound) else None
        # A snapshot costs as much as the state is large, so they grow further apart as the journal grows.
        if not rewound and seq - self._snapshot_at >= max(SNAPSHOT_EVERY, seq // 64):
            snapshot = self._snapshot(seq, digest)
        self.store.append(records, entries, snapshot)
        self.seq, self.digest = seq, digest
        if rewound:
            self._void.update(range(rewound.to + 1, seq))
            self._replay()

    def save_snapshot(self) -> None:
        """For a world that has just been copied, which would otherwise be replayed whole at its next opening."""
        if self.seq - self._snapshot_at >= SNAPSHOT_EVERY:
            self.store.append((), (), self._snapshot(self.seq, self.digest))

    def standing(self, first: int, last: int) -> list[Event]:
        """The events in a stretch of the journal that have not been taken back."""
        return [event for record, event in self._events(first - 1, last) if record.seq not in self._void]

    def stands(self, seq: int) -> bool:
        return seq not in self._void

    def seeds(self) -> list[str]:
        """The last is in use, and secret."""
        return [self.store.dice_seed, *(entry.body for entry in self.store.entries("seed"))]

    def verify(self) -> str:
        """Replay from the first event, and check every roll and the snapshot. Returns a report."""
        replayed, seeds, sealed = State(), self.seeds(), 1
        for record, event in self._events(0, self.seq):
            void, seed = record.seq in self._void, seeds[min(len(replayed.revealed), len(seeds) - 1)]
            if isinstance(event, Rolled) and not _is_fair(
                event.fate,
                seed,
                event.fate.number if void else replayed.next_roll(free=event.fate.number >= FIRST_FREE_ROLL),
            ):
                raise self._damaged(f"the roll at event {record.seq} did not come from the world's dice", record.seq)
            if isinstance(event, SeedReplaced) and not (
                event.revealed in (seed, KEPT_SECRET) and seed_digest(seed) == replayed.seed_digest
            ):
                problem = f"the seed revealed at event {record.seq} is not the one that was committed to"
                raise self._damaged(problem, record.seq)
            if not void:
                self._apply(replayed, record, event)
            sealed = record.seq if isinstance(event, SeedReplaced) else sealed
        if replayed.seed_digest != seed_digest(seeds[-1]):
            raise self._damaged("the dice seed is not the one that the journal committed to", sealed)
        if replayed != self.state:
            raise self._damaged("the snapshot differs from a replay")
        return f"{self.store.name}: {self.seq} events and {replayed.rolls} rolls verified. Digest {self.digest}."

    def _snapshot(self, seq: int, digest: str) -> Snapshot:
        body, self._snapshot_at = text_of(self.state), seq
        return Snapshot(seq, body, chained(digest, body))

    def _replay(self) -> None:
        self.state, self.seq, self.digest = self._from_snapshot() or (State(), 0, "")
        self._snapshot_at = self.seq
        for record, event in self._events(self.seq):
            if record.seq not in self._void:
                self._apply(self.state, record, event)
            self.seq, self.digest = record.seq, record.digest

    def _events(self, after: int, upto: int | None = None) -> Iterator[tuple[Record, Event]]:
        return ((record, self._read(record)) for record in self.store.records(after, upto))

    def _read(self, record: Record) -> Event:
        try:
            return EVENT.validate_json(record.body)
        except ValidationError:
            raise self._damaged(f"event {record.seq} can't be read", record.seq) from None

    def _apply(self, state: State, record: Record, event: Event) -> None:
        try:
            apply(state, event)
        except Exception as error:  # The kernel trusts its events, so a false one can fail in any way.
            raise self._damaged(f"event {record.seq} doesn't follow from those before it", record.seq) from error

    def _from_snapshot(self) -> tuple[State, int, str] | None:
        for snapshot in (each for each in self.store.snapshots() if each.seq not in self._void):
            record = next(self.store.records(snapshot.seq - 1, snapshot.seq), None)
            if record and snapshot.digest == chained(record.digest or "", snapshot.body or ""):
                with suppress(ValueError):
                    return state_from(snapshot.body), record.seq, record.digest
            log.warning("a snapshot is damaged; replaying from further back", world=self.store.name)
        return None

    def _damaged(self, problem: str, event: int | None = None) -> Damaged:
        return damaged(self.store.name, problem, event)
