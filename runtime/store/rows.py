"""What the two SQL stores do alike. Each brings its own statements."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Unpack

from tablestage.runtime.store.interface import Entry, Fenced, Filters, Kind, Lengths, Logged, Record, Snapshot
from tablestage.runtime.store.paging import pages
from tablestage.runtime.store.tail import Tail, Wanted


class Rows(ABC):
    name: str
    lengths: Lengths
    _tail: Tail

    def append(self, records: Sequence[Record], entries: Sequence[Entry], snapshot: Snapshot | None = None) -> None:
        head = self.lengths.events + len(records)
        self._write(self._in_sequence(records), [Logged(entry, head) for entry in entries], snapshot)
        self._tail.add(entries)

    def restore(self, records: Iterable[Record], log: Iterable[Logged]) -> None:
        for some in pages(records, lambda each: len(each.body)):
            self._write(self._in_sequence(some), ())
        for more in pages(log, lambda each: len(each.entry.body)):
            self._write((), more)

    def records(self, after: int = 0, upto: int | None = None, starting: str = "") -> Iterator[Record]:
        upto = self.lengths.events if upto is None else min(upto, self.lengths.events)
        for start in range(after, upto, step := 100_000 if starting else 5000):
            yield from (Record(*row) for row in self._journal_rows(start, min(start + step, upto), starting))

    def entries(self, kind: Kind | None, **filters: Unpack[Filters]) -> list[Entry]:
        found = self._tail.find(wanted := Wanted(kind, **filters))
        return self._select(wanted) if found is None else found

    def unfinished(self) -> list[Entry]:
        return [entry for (turn,) in sorted(self._unfinished_turns()) for entry in self.entries("input", turn=turn)]

    def _in_sequence(self, records: Sequence[Record]) -> Sequence[Record]:
        """While the epoch is ours, nobody else has moved the journal's head."""
        if records and records[0].seq != self.lengths.events + 1:
            raise Fenced(f"The journal of {self.name!r} is at {self.lengths.events}, not {records[0].seq - 1}.")
        return records

    @abstractmethod
    def _write(self, records: Sequence[Record], log: Sequence[Logged], snapshot: Snapshot | None = None) -> None:
        """One transaction, which checks the epoch. It moves `lengths`."""

    @abstractmethod
    def _journal_rows(self, after: int, upto: int, starting: str) -> list[Any]: ...

    @abstractmethod
    def _select(self, wanted: Wanted) -> list[Entry]: ...

    @abstractmethod
    def _unfinished_turns(self) -> list[Any]: ...
