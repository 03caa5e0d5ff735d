"""The SRD's monsters, by their names in 5.2 or 5.1. The table is read on first use."""

import re
from functools import cache

from pydantic import BaseModel, TypeAdapter

from tablestage.runtime.rules.srd.sheet import Sheet
from tablestage.runtime.rules.srd.tables import table

_SMALL_WORTH = {0: 10, 0.125: 25, 0.25: 50, 0.5: 100}
_WORTH = (
    200, 450, 700, 1100, 1800, 2300, 2900, 3900, 5000, 5900, 7200, 8400, 10000, 11500, 13000, 15000, 18000, 20000,
    22000, 25000, 33000, 41000, 50000, 62000, 75000, 90000, 105000, 120000, 135000, 155000,
)  # fmt: skip

# SRD 5.1's names for what 5.2 renamed, and the nearest stat block for what it removed.
FORMERLY = {
    "Acolyte": "Priest Acolyte",
    "Androsphinx": "Sphinx of Valor",
    "Azer": "Azer Sentinel",
    "Bugbear": "Bugbear Warrior",
    "Centaur": "Centaur Trooper",
    "Cult Fanatic": "Cultist Fanatic",
    "Deep Gnome": "Scout",
    "Drow": "Priest Acolyte",
    "Duergar": "Spy",
    "Flying Sword": "Animated Flying Sword",
    "Giant Poisonous Snake": "Giant Venomous Snake",
    "Gnoll": "Gnoll Warrior",
    "Goblin": "Goblin Warrior",
    "Gynosphinx": "Sphinx of Lore",
    "Half-Red Dragon Veteran": "Half-Dragon",
    "Hobgoblin": "Hobgoblin Warrior",
    "Kobold": "Kobold Warrior",
    "Lizardfolk": "Scout",
    "Merfolk": "Merfolk Skirmisher",
    "Minotaur": "Minotaur of Baphomet",
    "Orc": "Tough",
    "Poisonous Snake": "Venomous Snake",
    "Quipper": "Piranha",
    "Rug of Smothering": "Animated Rug of Smothering",
    "Sahuagin": "Sahuagin Warrior",
    "Shrieker": "Shrieker Fungus",
    "Svirfneblin": "Scout",
    "Swarm of Beetles": "Swarm of Insects",
    "Swarm of Centipedes": "Swarm of Insects",
    "Swarm of Poisonous Snakes": "Swarm of Venomous Snakes",
    "Swarm of Quippers": "Swarm of Piranhas",
    "Swarm of Spiders": "Swarm of Insects",
    "Swarm of Wasps": "Swarm of Insects",
    "Thug": "Tough",
    "Tribal Warrior": "Warrior Infantry",
    "Veteran": "Warrior Veteran",
}
# Everyday words for a stat block.
_ALSO_CALLED = {"Dog": "Mastiff", "Horse": "Riding Horse", "Bear": "Brown Bear", "Soldier": "Warrior Infantry"}
_LONGEST_NAME = 5
_PLURALS = (("$", "s"), ("(?<=[sxho])$", "es"), ("f$", "ves"), ("y$", "ies"), ("us$", "i"))


class _Record(BaseModel):
    name: str
    sheet: Sheet


def worth(challenge: float) -> int:
    """The experience for defeating a creature."""
    if challenge >= 1:
        return _WORTH[min(int(challenge), len(_WORTH)) - 1]
    return max(points for rating, points in _SMALL_WORTH.items() if rating <= max(0, challenge))


def rating(challenge: float) -> str:
    return f"1/{round(1 / challenge)}" if 0.01 < challenge < 1 else f"{challenge:g}"


@cache
def _monsters() -> dict[str, Sheet]:
    return {record.name: record.sheet for record in TypeAdapter(list[_Record]).validate_json(table("monsters"))}


def names() -> list[str]:
    return list(_monsters())


def monster(name: str) -> Sheet:
    """A fresh sheet, by the table's own name."""
    return _monsters()[name].model_copy(deep=True)


def find(text: str) -> str | None:
    """The table's name for the longest name in the text, and of those the first."""
    words, known = _words(text), spellings()
    for length in range(_LONGEST_NAME, 0, -1):
        for start in range(len(words) - length + 1):
            if name := known.get("".join(words[start : start + length])):
                return name
    return None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.casefold().replace("armour", "armor").replace("grey", "gray"))


@cache
def spellings() -> dict[str, str]:
    """Without spaces, so that "sea horse" and "hellhound" are found."""
    found_by: dict[str, str] = {}
    for name, found in (_ALSO_CALLED | FORMERLY | {name: name for name in names()}).items():
        noun, of, rest = name.lower().partition(" of ")
        plurals = [re.sub(ending, plural, noun, count=1) for ending, plural in _PLURALS]
        found_by |= {"".join(_words(form + of + rest)): found for form in (noun, *plurals)}
    return found_by
