"""A draft world: a numbered list of claims, each with where it came from. It becomes kernel state on activation."""

import re
from fractions import Fraction
from typing import Literal

from tablestage.runtime.kernel.names import name_words
from tablestage.runtime.kernel.things import Direction, Frozen
from tablestage.runtime.play.reading.amounts import NUMBER, WHOLE, value_of
from tablestage.runtime.vault.markup import masked, plain

Kind = Literal[
    "campaign", "player", "place", "person", "thing",  # These stand alone. The rest say something of one of them.
    "brief", "opening", "tone", "line", "veil", "alias", "role", "pronoun", "stats", "at", "description", "character",
    "voice", "sample", "goal", "way", "holds", "sells", "knows", "secret", "clue", "note",
]  # fmt: skip
Origin = Literal["note", "model", "default", "owner"]

RUMOUR = "rumour news gossip heard"  # What one is `about`.
PRONOUNS = {"she": "she her hers female woman f", "he": "he him his male man m", "they": "they them nonbinary"}


class Citation(Frozen):
    note: str
    line: int = 0  # 0 for the note's own name.
    span: str = ""

    def __str__(self) -> str:
        return f"{self.note}:{self.line}: {self.span}" if self.line else self.note


class Claim(Frozen):
    number: int
    kind: Kind
    of: int = 0
    text: str = ""  # For a way, its door's name.
    to: int = 0  # Where someone is or a way leads, or what is held or sold.
    count: int = 1
    price: int = 0
    coin: int = 0
    minutes: int = 1
    direction: Direction | None = None
    locked: bool = False
    key: int = 0
    about: str = ""
    cite: Citation | None = None
    origin: Origin = "note"  # With "model" and a citation, the words are the note's, and the model sorted them.
    dropped: bool = False


class Draft(Frozen):
    vault: str
    notes: int
    claims: tuple[Claim, ...]  # Each one's number is its place here, from 1.
    warnings: tuple[str, ...] = ()

    def __getitem__(self, number: int) -> Claim:
        return self.claims[number - 1]

    def stands(self, claim: Claim) -> bool:
        """Dropping something drops what is said of it, and what leads to it."""
        return not (claim.dropped or any(self[each].dropped for each in (claim.of, claim.to, claim.coin) if each))

    def standing(self, *kinds: Kind) -> list[Claim]:
        return [each for each in self.claims if each.kind in kinds and self.stands(each)]

    @property
    def start(self) -> int:
        return next(each.to for each in self.claims if each.kind == "at" and self[each.of].kind == "player")


def _numbers_in(text: str) -> set[Fraction]:
    """ "3,4" may be one number or two."""
    return {value_of(each) for pattern in (NUMBER, WHOLE) for each in re.findall(pattern, text.lower())}


def is_supported(claim: Claim, note: str) -> bool:
    """Whether the cited span is in the note, letter for letter, and bears out the claim's words and numbers."""
    cite = claim.cite
    if cite is None or cite.span not in note:
        return False
    numbers = _numbers_in(cite.span)
    minutes = {1, *numbers, *(60 * each for each in numbers)}
    if not {claim.count, claim.price} - {0, 1} <= numbers or claim.minutes not in minutes:
        return False
    words = _words(claim.text)
    if claim.kind == "pronoun":
        return not {*PRONOUNS[claim.text].split()}.isdisjoint(_words(cite.span))
    if claim.of == 0 or claim.kind in ("alias", "way"):
        return set(words) <= set(_words(f"{cite.note} {cite.span}"))
    # A fact is an unbroken run of the span's words, so none can be lost: "not", above all.
    readings = map(_words, (plain(masked(cite.span)[0]), plain(cite.span), cite.span))
    return not words or any(f" {' '.join(words)} " in f" {' '.join(each)} " for each in readings)


def _words(text: str) -> tuple[str, ...]:
    return name_words(text.replace("_", " "))
