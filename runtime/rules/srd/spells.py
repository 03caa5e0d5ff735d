"""The table of spells, which is read on first use. Above level 3 it has only names."""

from functools import cache
from typing import Literal

from pydantic import BaseModel, ConfigDict, TypeAdapter

from tablestage.runtime.rules.srd import tables
from tablestage.runtime.rules.srd.terms import Ability, DamageType

TOP_LEVEL = 3

# Names that people also say with no magic in mind. These need "cast" before them.
_ORDINARY = (
    "aid, alarm, animal friendship, animal messenger, animal shapes, augury, awaken, bane, banishment, befuddlement, "
    "bless, blight, blindness, blink, blur, burning hands, calm emotions, clairvoyance, clone, command, commune, "
    "commune with nature, compulsion, confusion, contagion, contingency, control water, creation, darkness, "
    "darkvision, daylight, deafness, disguise self, divination, divine favor, dream, earthquake, enlarge, entangle, "
    "enthrall, fabricate, faithful hound, false life, fear, feather fall, find familiar, find the path, find traps, "
    "fire storm, fly, fog cloud, foresight, freedom of movement, gate, gentle repose, glibness, grease, guidance, "
    "gust of wind, hallow, harm, haste, heal, heat metal, heroism, hex, hideous laughter, ice storm, identify, "
    "imprisonment, inflict wounds, insect plague, jump, knock, light, magic circle, magic weapon, "
    "magnificent mansion, maze, mending, message, mirror image, mislead, moonbeam, move earth, pass without trace, "
    "plant growth, private sanctum, produce flame, reduce, regenerate, resistance, rope trick, sanctuary, "
    "secret chest, seeming, sending, sequester, shatter, shield, shillelagh, silence, sleep, sleet storm, slow, "
    "spare the dying, stinking cloud, stone shape, suggestion, sunbeam, sunburst, symbol, tiny hut, tongues, tsunami, "
    "wall of fire, wall of ice, wall of stone, wall of thorns, web, weird, wish"
)


class Spell(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    level: int
    time: Literal["action", "bonus", "reaction"] = "action"
    minutes: int = 0  # To cast, where it takes longer than a turn.
    rounds: int = 0
    concentration: bool = False
    ritual: bool = False
    kind: Literal["none", "attack", "save", "damage", "heal", "temporary"] = "none"
    melee: bool = False
    reach: int = 5  # Feet, to the furthest target.
    save: Ability | None = None
    half: bool = False
    dice: str = ""
    modified: bool = False  # It adds the caster's ability modifier.
    more: int = 0  # Dice for each higher slot or tier of cantrip. For Aid and False Life it is points.
    types: tuple[DamageType, ...] = ()  # The caster picks one.
    targets: int = 1
    more_targets: int = 0

    @property
    def words(self) -> list[str]:
        name = self.name.lower()
        return list(dict.fromkeys((name, *name.split("/"), name.replace("'", ""), name.replace("'", "’"))))


@cache
def spells() -> tuple[Spell, ...]:
    return TypeAdapter(tuple[Spell, ...]).validate_json(tables.table("spells"))


def spell(name: str) -> Spell | None:
    return _by_key().get(tables.key(name))


def reserved() -> list[str]:
    return sorted({word for each in spells() for word in each.words} - set(_ORDINARY.split(", ")))


@cache
def _by_key() -> dict[str, Spell]:
    return {tables.key(each.name): each for each in spells()}
