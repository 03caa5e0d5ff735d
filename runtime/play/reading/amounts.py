"""Numbers as people write them, and how many of a thing a line means."""

import re
from dataclasses import dataclass
from fractions import Fraction
from math import floor
from unicodedata import numeric

from tablestage.runtime.play.reading import words as w

_SCALES = ("dozen", "hundred", "thousand", "million")
_GLYPHS = "½⅓⅔¼¾"


def _words_for(*values: int) -> str:
    return rf"(?:{'|'.join(word for word, value in w.NUMBERS.items() if value in values and word not in _SCALES)})\b"


_SMALL = rf"(?:{_words_for(*range(20, 100))}(?:[ -]{_words_for(*range(1, 10))})?|{_words_for(*range(20))})"
_SCALED = rf"(?:{'|'.join(_SCALES)})\b(?:(?: and)? {_SMALL})?"
_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,2}|\d{1,9})"
_FRACTION = rf"(?:\d{{1,3}} ?)?[{_GLYPHS}]|(?:\d{{1,3}} )?\d\d?/[1-9]\d?(?!\d)"
_DECIMAL = r"\d{0,9}\.\d{1,3}|\d{1,3},\d\d?(?!\d)"
WHOLE = rf"(?:(?:(?:{_DIGITS}|\b{_SMALL}) |\b){_SCALED}(?: {_SCALED}){{0,2}}|\b{_SMALL}|{_DIGITS})"
NUMBER = rf"(?:{_FRACTION}|{_DECIMAL}|{WHOLE}(?: and a half)?)"
SOME = {"couple": 2, "few": 3, "several": 3, "handful": 4}
_SHARES = {"half": Fraction(1, 2), "third": Fraction(1, 3), "quarter": Fraction(1, 4), "most": Fraction(3, 4)}
_WAYS_TO_SAY = (
    rf"(?P<some>{'|'.join(SOME)})(?: more)?",
    r"(?P<six>half[ -](?:a[ -])?dozen)",
    r"(?:(?P<times>two|three)[ -])?(?P<share>half|(?:third|quarter|most)(?=s? of ))s?",
    r"(?P<percent>[1-9]\d?|100) ?(?:%|percent)",
    rf"(?P<fraction>[1-9]/[1-9]|[{_GLYPHS}])(?= (?:of|my|the) )",
    rf"(?P<whole>{WHOLE})(?: ?[x×]| more)?",
    rf"(?:-|but |except )?{NUMBER}(?:(?: ?[-–] ?| or ){NUMBER})?|[\d.,/]*\d",  # None of these is a count.
)
_WHOSE = r"(?:(?:the|my|our|his|her|their|these|those) )?"
_BEFORE = re.compile(
    rf"(?<![\w.,/:-])(?:{'|'.join(_WAYS_TO_SAY)}) "
    rf"(?:(?:(?:{'|'.join(w.PARTITIVES)})s? )?of {_WHOSE}(?:{WHOLE} )?|{_WHOSE})$"
)
_AFTER = re.compile(r"(?i) ?\(?[x×] ?(\d{1,9})\b(?![.,/-]\d)")
_LONGEST = 80  # In characters, of what can bear on a count.


@dataclass(frozen=True)
class Amount:
    """With no field set, a number was written that can't be a count: 0, 1.5, 2-3."""

    exactly: int | None = None
    about: int | None = None
    share: Fraction | None = None

    def out_of(self, held: int | None) -> int | None:
        """`held` is None for wares, whose stock a buyer can't see."""
        if self.share:
            return held and max(1, floor(held * self.share))
        return min(self.about, held or self.about) if self.about else self.exactly


def value_of(number: str) -> Fraction:
    """Of what `NUMBER` has matched."""
    total = group = Fraction(0)
    for token in re.findall(rf"[\d.,/]+|[{_GLYPHS}]|[a-z]+", number.lower()):
        if token in ("thousand", "million"):
            total, group = total + (group or 1) * w.NUMBERS[token], Fraction(0)
        elif token in _SCALES:
            group = (group or Fraction(1)) * w.NUMBERS[token]
        elif token in _GLYPHS:
            group += Fraction(numeric(token)).limit_denominator(4)
        elif token.isalpha():
            group += (_SHARES | w.NUMBERS).get(token, 0)
        else:
            group += Fraction(re.sub(r",(?=\d{3})", "", token).replace(",", "."))
    return total + group


def is_counting(word: str, following: str) -> bool:
    """Whether a word says how many, and so is no part of a name."""
    shares = word == "half" or (word.removesuffix("s") in (*_SHARES, "percent") and following == "of")
    return word in w.NUMBERS or word[0].isnumeric() or ((shares or word in SOME) and following[:1].isalnum())


def amount_around(text: str, start: int, end: int) -> Amount | None:
    """How many of the thing whose name stands between those places. None if the text doesn't say."""
    if after := _AFTER.match(text, end):
        return Amount(exactly=int(after[1]) or None)
    if not (found := _BEFORE.search(re.sub(r"\s+", " ", text[max(0, start - _LONGEST) : start].lower()))):
        return None
    if found["some"]:
        return Amount(about=SOME[found["some"]])
    if found["share"]:
        return Amount(share=_SHARES[found["share"]] * value_of(found["times"] or "one"))
    if found["percent"] or found["fraction"]:
        return Amount(share=value_of(found["fraction"] or f"{found['percent']}/100"))
    return Amount(exactly=6 if found["six"] else int(value_of(found["whole"] or "0")) or None)
