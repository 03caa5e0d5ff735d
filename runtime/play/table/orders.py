"""The slash commands that act on the table. Those that only ask something are in `reading/asides.py`."""

from dataclasses import dataclass

import regex

from tablestage.runtime.kernel.commands import Act
from tablestage.runtime.kernel.names import name_words
from tablestage.runtime.kernel.percepts import Scene
from tablestage.runtime.play.reading.results import Reading
from tablestage.runtime.play.reading.speaking import tone_of
from tablestage.runtime.play.table.revising import NotNow

_ORDER = regex.compile(
    r"/(ooc|whisper|w|undo|yes|no|again|reword|end|roll|r|proll|rules|sheet)(?:\s+(.*))?",
    regex.IGNORECASE | regex.DOTALL,
)
_SHORT = {"w": "whisper", "r": "roll"}
FOR_THE_AGENT = ("whisper", "roll", "proll", "rules", "sheet")  # The World carries out the others by itself.


@dataclass(frozen=True)
class Order:
    name: str
    text: str


def order_in(line: str) -> Order | None:
    found = _ORDER.fullmatch(line.strip())
    return Order(_SHORT.get(name := found[1].lower(), name), found[2] or "") if found else None


def whisper(text: str, scene: Scene) -> Reading:
    """`text` is a name, or the start of one, and then the words."""
    typed = list(regex.finditer(r"[^\s,:]+[\s,:]*", text))[:6]
    for taken in range(len(typed) - 1, 0, -1):
        words = set(name_words(text[: typed[taken].start()])) - {"to"}
        fitting = [seen for seen in scene.group("people") if words and words <= set(name_words(seen.name))]
        if len(fitting) == 1 and words.intersection(name_words(typed[taken - 1][0])):
            said = text[typed[taken].start() :].strip('"“” ')
            act = Act(actor=scene.actor.id, verb="say", roles={"listener": fitting[0].id}, text=said, written=text)
            return Reading(written=text, acts=(act.model_copy(update={"manner": "whispered", "tone": tone_of(said)}),))
    raise NotNow("Nothing was said. Name someone who is here, then the words: /whisper NAME WORDS.")
