"""How long a line says to wait."""

import re
from fractions import Fraction

from tablestage.runtime.kernel.things import MINUTES_A_DAY
from tablestage.runtime.play.reading.amounts import NUMBER, SOME, WHOLE, value_of

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 60 * MINUTES_A_DAY, "w": 7 * 60 * MINUTES_A_DAY}
_SPAN = re.compile(
    rf"(?:(?P<number>{NUMBER})(?: more)?[ -]?|\b(?P<some>{'|'.join(SOME)})(?: more| of)? "
    r"|\b(?P<three>three[ -])?(?P<part>half|quarter)s?(?: of)?(?: an?)?[ -]|\b)"
    r"(?P<unit>(?:(?<!the )second|sec|minute|min|hour|hr|day|week)s?|(?<=\d)[smhd]|(?<=\d )[mh])"
    r"(?:(?<=\dh)(?P<past>[0-5]\d)m?)?(?![a-z'’])(?P<half> and a half\b)?"
)
_JOINT = re.compile(r",? ?(?:and )?")
_UNTIL = r"\b(?:until|till|til|for) "
_HOURS = {"dawn": 6, "morning": 7, "sunrise": 6, "noon": 12, "midday": 12, "afternoon": 14, "evening": 18, "dusk": 19,
          "sunset": 19, "dark": 20, "night": 21, "nightfall": 20, "midnight": 0}  # fmt: skip
_NAMED = re.compile(rf"{_UNTIL}(?:the )?({'|'.join(_HOURS)})\b")
_CLOCK = re.compile(
    rf"\b(?:until|till|til) (?P<hour>{WHOLE})(?:[:.](?P<minute>[0-5]\d))?(?: o['’]?clock)?"
    r"(?: ?(?:(?P<am>a\.?m|in the morning)|(?P<pm>p\.?m|in the (?:afternoon|evening)|at night|tonight))\b|\W*$)"
)


def minutes_in(text: str, clock: int) -> int | None:
    """None if it doesn't say."""
    text = " ".join(text.lower().split())
    if time := _CLOCK.search(text):
        return _until_the_clock_shows(time, clock)
    if span := _SPAN.search(text):
        minutes = _length(span)
        while (joint := _JOINT.match(text, span.end())) and (span := _SPAN.match(text, joint.end())):
            minutes += _length(span)
        return max(1, round(minutes))
    named = _NAMED.search(text)
    return _next(_HOURS[named[1]] * 60, clock, MINUTES_A_DAY) if named else None


def _length(span: re.Match[str]) -> Fraction:
    amount = value_of(span["number"] or span["part"] or "one") * (3 if span["three"] else SOME.get(span["some"], 1))
    return (amount + Fraction(bool(span["half"]), 2)) * _SECONDS[span["unit"][0]] / 60 + int(span["past"] or 0)


def _until_the_clock_shows(time: re.Match[str], clock: int) -> int | None:
    """A bare "until 7" is whichever seven comes first."""
    hour, minute = int(value_of(time["hour"])), int(time["minute"] or 0)
    if hour > 24:
        return None
    if hour > 12 or time["hour"].startswith("0"):
        return _next((hour + 12 * bool(time["pm"] and hour < 12)) * 60 + minute, clock, MINUTES_A_DAY)
    afternoon = bool(time["pm"]) and not (hour == 12 and "night" in time["pm"])
    period = MINUTES_A_DAY if time["am"] or time["pm"] else MINUTES_A_DAY // 2
    return _next((hour % 12 + 12 * afternoon) * 60 + minute, clock, period)


def _next(minute: int, clock: int, period: int) -> int:
    return (minute - clock - 1) % period + 1
