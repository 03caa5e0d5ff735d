"""A world's events as a chain of digests, and the state that they add up to.

Each digest is SHA-256 of the one before it and the event's JSON. Nothing in an event depends on the wall clock or on
chance outside the dice, so equal play gives equal digests.
"""

import hashlib
from collections.abc import Iterator, Sequence

import structlog
from pydantic import TypeAdapter, ValidationError

from tablestage.runtime.kernel.apply import apply
from tablestage.runtime.kernel.events import Event, Rolled
from tablestage.runtime.kernel.state import State
from tablestage.runtime.rules.dice import draws, seed_digest
from tablestage.runtime.store.interface import Damaged, Entry, Record, Snapshot, Store

SNAPSHOT_EVERY = 1000

EVENT: TypeAdapter[Event] = TypeAdapter(Event)
STATE = TypeAdapter(State)

log = structlog.get_logger()


def _chained(previous: str, body: str) -> str:
    return hashlib.sha256((previous + body).encode()).hexdigest()


class Journal:
    """Opening one checks the whole chain and writes nothing."""

    def __init__(self, store: Store) -> None:
        self.store = store
        if broken := store.first_break():
            raise self._damaged(f"event {broken} is missing or has been changed")
        self.state, self.seq, self.digest = self._from_snapshot() or (State(), 0, "")
        self._snapshot_at = self.seq
        for record, event in self._events(self.seq):
            apply(self.state, event)
            self.seq, self.digest = record.seq, record.digest

    def append(self, events: Sequence[Event], entries: Sequence[Entry]) -> None:
        """Store events that have been applied to `state`, with their table log entries."""
        records, seq, digest = [], self.seq, self.digest
        for event in events:
            body = EVENT.dump_json(event).decode()
            seq, digest = seq + 1, _chained(digest, body)
            records.append(Record(seq, body, digest))
        snapshot = None
        # A snapshot costs as much as the state is large, so they grow further apart as the journal grows.
        if seq - self._snapshot_at >= max(SNAPSHOT_EVERY, seq // 20):
            body = STATE.dump_json(self.state).decode()
            snapshot, self._snapshot_at = Snapshot(seq, body, _chained(digest, body)), seq
        self.store.append(records, entries, snapshot)
        self.seq, self.digest = seq, digest

    def verify(self) -> str:
        """Replay from the first event, and check every roll and the snapshot. Returns a report."""
        replayed, seed = State(), self.store.dice_seed
        for record, event in self._events(0):
            if isinstance(event, Rolled) and event.fate.draws != draws(seed, replayed.rolls):
                raise self._damaged(f"the roll at event {record.seq} did not come from the world's dice")
            apply(replayed, event)
        if replayed.seed_digest != seed_digest(seed):
            raise self._damaged("the dice seed is not the one that the journal committed to")
        if replayed != self.state:
            raise self._damaged("the snapshot differs from a replay")
        return f"{self.store.name}: {self.seq} events and {replayed.rolls} rolls verified. Digest {self.digest}."

    def _events(self, after: int) -> Iterator[tuple[Record, Event]]:
        for record in self.store.records(after):
            try:
                yield record, EVENT.validate_json(record.body)
            except ValidationError:
                raise self._damaged(f"event {record.seq} can't be read") from None

    def _from_snapshot(self) -> tuple[State, int, str] | None:
        if snapshot := self.store.snapshot():
            record = next(self.store.records(snapshot.seq - 1), None)
            if record and snapshot.digest == _chained(record.digest, snapshot.body):
                return STATE.validate_json(snapshot.body), record.seq, record.digest
            log.warning("the snapshot is damaged; replaying the whole journal", world=self.store.name)
        return None

    def _damaged(self, problem: str) -> Damaged:
        mend = "It was left untouched; restore the file from a copy, or start another world with --world."
        return Damaged(f"The journal of {self.store.name!r} is damaged: {problem}. {mend}")
