"""A world that is only in memory until it is saved. For a simulated session, which starts again if it is cut short."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Unpack

from tablestage.runtime.store.duck import DuckStore
from tablestage.runtime.store.interface import Entry, Fenced, Filters, Kind, Lengths, Logged, Record, Snapshot
from tablestage.runtime.store.journal import chained
from tablestage.runtime.store.tail import Wanted


class MemoryStore:
    def __init__(self, name: str, dice_seed: str) -> None:
        self.name, self.dice_seed = name, dice_seed
        self._records: list[Record] = []
        self._log: list[Logged] = []
        self._snapshots: list[Snapshot] = []
        self._by_kind = defaultdict[Kind | None, list[Entry]](list)
        self.lengths = Lengths(0, 0)

    def save(self, path: Path) -> None:
        with DuckStore.creating(path, self.dice_seed) as store:
            store.restore(self._records, self._log)

    def claim(self) -> None:
        """Nobody else can reach it."""

    def must_have_room(self) -> None:
        """It uses no disk."""

    def append(self, records: Sequence[Record], entries: Sequence[Entry], snapshot: Snapshot | None = None) -> None:
        if records and records[0].seq != len(self._records) + 1:
            raise Fenced(f"The journal of {self.name!r} is at {len(self._records)}, not {records[0].seq - 1}.")
        self._records += records
        self._log += (Logged(entry, len(self._records)) for entry in entries)
        for entry in entries:
            self._by_kind[entry.kind].append(entry)
            self._by_kind[None].append(entry)
        self.lengths = Lengths(len(self._records), len(self._log))
        if snapshot:
            self._snapshots = [snapshot, *self._snapshots[:1]]

    def records(self, after: int = 0, upto: int | None = None, starting: str = "") -> Iterator[Record]:
        return (each for each in self._records[after:upto] if each.body.startswith(starting))

    def first_break(self) -> int | None:
        before = ""
        for record in self._records:
            if record.digest != (before := chained(before, record.body)):
                return record.seq
        return None

    def snapshots(self) -> Iterator[Snapshot]:
        return iter(self._snapshots)

    def entries(self, kind: Kind | None, **filters: Unpack[Filters]) -> list[Entry]:
        return Wanted(kind, **filters).among(self._by_kind[kind])

    def unfinished(self) -> list[Entry]:
        finished = {each.turn for each in self._by_kind["finished"]}
        return [each for each in self._by_kind["input"] if each.turn not in finished]

    def position(self, kind: Kind, turn: int | None = None) -> int | None:
        entries = enumerate(self._by_kind[None], 1)
        return next((at for at, each in entries if each.kind == kind and turn in (None, each.turn)), None)

    def log(self, after: int = 0, upto: int | None = None) -> list[Logged]:
        return self._log[after:upto]

    def restore(self, records: Iterable[Record], log: Iterable[Logged]) -> None:
        self._records, logged = list(records), list(log)
        self.append((), [each.entry for each in logged])
        self._log = logged

    def close(self) -> None:
        """It holds nothing open."""
