"""A world that is only in memory until it is saved. For a simulated session, which starts again if it is cut short."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from tablestage.runtime.kernel.names import fold
from tablestage.runtime.store.duck import DuckStore
from tablestage.runtime.store.interface import Entry, Fenced, Kind, Logged, Record, Snapshot


class MemoryStore:
    def __init__(self, name: str, dice_seed: str) -> None:
        self.name, self.dice_seed = name, dice_seed
        self._records: list[Record] = []
        self._log: list[Logged] = []
        self._snapshots: list[Snapshot] = []
        self._by_kind = defaultdict[Kind | None, list[Entry]](list)

    def save(self, path: Path) -> None:
        with DuckStore.creating(path, self.dice_seed) as store:
            store.restore(self._records, self._log)

    def claim(self) -> None:
        """Nobody else can reach it."""

    def append(self, records: Sequence[Record], entries: Sequence[Entry], snapshot: Snapshot | None = None) -> None:
        if records and records[0].seq != len(self._records) + 1:
            raise Fenced(f"The journal of {self.name!r} is at {len(self._records)}, not {records[0].seq - 1}.")
        self._records += records
        self._log += (Logged(entry, len(self._records)) for entry in entries)
        for entry in entries:
            self._by_kind[entry.kind].append(entry)
            self._by_kind[None].append(entry)
        if snapshot:
            self._snapshots = [snapshot, *self._snapshots[:1]]

    def records(self, after: int = 0, upto: int | None = None, starting: str = "") -> Iterator[Record]:
        return (each for each in self._records[after:upto] if each.body.startswith(starting))

    def first_break(self) -> int | None:
        before = ""
        for record in self._records:
            if record.digest != (before := hashlib.sha256((before + record.body).encode()).hexdigest()):
                return record.seq
        return None

    def snapshots(self) -> Iterator[Snapshot]:
        return iter(self._snapshots)

    def entries(
        self, kind: Kind | None, *, turn: int | None = None, subject: str | None = None, key: str | None = None,
        after: int | None = None, before: int | None = None, saying: str | None = None, limit: int | None = None,
        newest_first: bool = False,
    ) -> list[Entry]:  # fmt: skip
        found = (
            each
            for each in (reversed(self._by_kind[kind]) if newest_first else self._by_kind[kind])
            if turn in (None, each.turn)
            and subject in (None, each.subject)
            and key in (None, each.key)
            and (after is None or each.number > after)
            and (before is None or each.number < before)
            and (saying is None or _says(each, saying))
        )
        return list(islice(found, limit or None))

    def unfinished(self) -> list[Entry]:
        finished = {each.turn for each in self._by_kind["finished"]}
        return [each for each in self._by_kind["input"] if each.turn not in finished]

    def log(self) -> list[Logged]:
        return list(self._log)

    def restore(self, records: Sequence[Record], log: Sequence[Logged]) -> None:
        self.append(records, [each.entry for each in log])
        self._log = list(log)

    def close(self) -> None:
        """It holds nothing open."""


def _says(entry: Entry, words: str) -> bool:
    payload = json.loads(entry.body)["payload"] if entry.kind == "message" else None
    return payload is not None and fold(words) in fold(f"{payload.get('speaker') or ''} {payload.get('text') or ''}")
