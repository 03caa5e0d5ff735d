"""Filtering table log entries in memory, and the latest turns' entries, which a turn asks for again and again."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from tablestage.runtime.kernel.names import fold
from tablestage.runtime.store.interface import Entry, Kind

TURNS_KEPT = 4


@dataclass(frozen=True)
class Wanted:
    """The arguments of `Store.entries`."""

    kind: Kind | None
    turn: int | None = None
    subject: str | None = None
    key: str | None = None
    after: int | None = None
    before: int | None = None
    saying: str | None = None
    limit: int | None = None
    newest_first: bool = False

    def among(self, entries: list[Entry]) -> list[Entry]:
        found = (
            each
            for each in (reversed(entries) if self.newest_first else entries)
            if self.kind in (None, each.kind)
            and self.turn in (None, each.turn)
            and self.subject in (None, each.subject)
            and self.key in (None, each.key)
            and (self.after is None or each.number > self.after)
            and (self.before is None or each.number < self.before)
            and (self.saying is None or (each.kind == "message" and fold(self.saying) in words_of(each)))
        )
        return list(islice(found, self.limit or None))

    def tests(self, saying: str) -> dict[str, object]:
        """SQL conditions, each with the value for its `?`. Dialects differ in how they search."""
        tests: dict[str, object] = {"kind = ?": self.kind, "turn = ?": self.turn}
        tests |= {"subject = ?": self.subject, "key = ?": self.key}
        tests |= {"number > ?": self.after, "number < ?": self.before, saying: self.saying}
        return {test: value for test, value in tests.items() if value is not None}

    @property
    def order(self) -> str:
        return f"ORDER BY seq {'DESC' if self.newest_first else ''} {f'LIMIT {int(self.limit)}' if self.limit else ''}"


def words_of(message: Entry) -> str:
    """What a search looks through."""
    payload = json.loads(message.body)["payload"]
    return fold(f"{payload.get('speaker') or ''} {payload.get('text') or ''}")


class Tail:
    """A turn's first entry is its input. So whoever has stored that, and all since, knows the whole turn."""

    def __init__(self) -> None:
        self._turns: dict[int, list[Entry]] = {}

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if entry.kind == "input":
                self._turns.setdefault(entry.turn, [])
                if len(self._turns) > TURNS_KEPT:
                    del self._turns[next(iter(self._turns))]
            if entry.turn in self._turns:
                self._turns[entry.turn].append(entry)

    def find(self, wanted: Wanted) -> list[Entry] | None:
        return wanted.among(self._turns[wanted.turn]) if wanted.turn in self._turns else None
