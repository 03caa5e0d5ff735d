"""A draft as it is being written. A claim that its citation doesn't bear out never gets in."""

from typing import Any

from tablestage.runtime.vault.census import Census, Entry, cited
from tablestage.runtime.vault.draft import Citation, Claim, Kind, is_supported
from tablestage.runtime.vault.notes import Passage

LONGEST_TEXT = 400


class Ledger:
    def __init__(self, census: Census) -> None:
        self.census = census
        self.claims: list[Claim] = []
        self.warnings = [*census.vault.warnings]
        self.numbers: dict[Entry, int] = {}
        self._said: set[tuple[Kind, int, str]] = set()

    def add(self, kind: Kind, of: int, cite: Citation | None, **fields: Any) -> int:
        """Returns the claim's number, or 0."""
        fields.setdefault("origin", "note" if cite else "default")
        claim = Claim(number=len(self.claims) + 1, kind=kind, of=of, cite=cite, **fields)
        if cite and not is_supported(claim, self.census.vault.notes[cite.note].text):
            self.warnings.append(f"{cite.note}:{cite.line}: left out, since the note doesn't bear it out: {claim.text}")
            return 0
        self.claims.append(claim)
        return claim.number

    def enter(self, kind: Kind, entry: Entry) -> int:
        name = entry.name
        number = self.add(kind, 0, entry.cite, text=name) or self.add(kind, 0, None, text=name)
        self.numbers[entry] = number
        for alias, cite in [*entry.aliases.items()][:8] if kind != "campaign" else ():
            self.add("alias", number, cite, text=alias)
        return number

    def quote(self, kind: Kind, of: int, passages: list[Passage], room: int, **fields: Any) -> list[Passage]:
        """As many of the passages as fit in `room` characters, and the first in any case. Returns those."""
        taken: list[Passage] = []
        for each in passages:
            if (kind, of, each.text) in self._said or not 0 < len(each.text) <= LONGEST_TEXT:
                continue
            if taken and len(each.text) > room:
                break
            if self.add(kind, of, cited(each), text=each.text, **fields):
                self._said.add((kind, of, each.text))
                room -= len(each.text)
                taken.append(each)
        return taken

    def has(self, kind: Kind, of: int) -> bool:
        return any(each.kind == kind and each.of == of for each in self.claims)
