"""The SRD's species and backgrounds, as far as a sheet holds them."""

from collections.abc import Sequence
from dataclasses import dataclass

from tablestage.runtime.rules.srd.classes import CLASSES
from tablestage.runtime.rules.srd.levelling import build
from tablestage.runtime.rules.srd.sheet import Abilities, Pool, Sheet
from tablestage.runtime.rules.srd.terms import Ability, DamageType, Size, Skill


@dataclass(frozen=True)
class Species:
    features: tuple[str, ...]
    size: Size = "medium"
    speed: int = 30
    resistances: tuple[DamageType, ...] = ()
    skills: tuple[Skill, ...] = ()
    extra_skills: int = 0
    once_a_day: tuple[str, ...] = ()


@dataclass(frozen=True)
class Background:
    abilities: tuple[Ability, ...]
    skills: tuple[Skill, ...]
    feat: str


SPECIES = {
    "human": Species(("Skillful", "Alert"), extra_skills=1),
    "dwarf": Species(("Darkvision", "Dwarven Resilience", "Dwarven Toughness"), resistances=("poison",)),
    "elf": Species(("Darkvision", "Fey Ancestry", "Trance"), skills=("perception",)),
    "halfling": Species(("Brave", "Luck"), size="small"),
    "gnome": Species(("Darkvision", "Gnomish Cunning"), size="small"),
    "orc": Species(("Darkvision", "Relentless Endurance"), once_a_day=("Relentless Endurance",)),
    "goliath": Species(("Powerful Build",), speed=35),
    "dragonborn": Species(("Darkvision",), resistances=("fire",)),
    "tiefling": Species(("Darkvision",), resistances=("fire",)),
}
BACKGROUNDS = {
    "soldier": Background(("strength", "dexterity", "constitution"), ("athletics", "intimidation"), "Savage Attacker"),
    "criminal": Background(("dexterity", "constitution", "intelligence"), ("sleight of hand", "stealth"), "Alert"),
    "acolyte": Background(("intelligence", "wisdom", "charisma"), ("insight", "religion"), "Magic Initiate"),
    "sage": Background(("constitution", "intelligence", "wisdom"), ("arcana", "history"), "Magic Initiate"),
}


def raises(character_class: str, background: str) -> dict[Ability, int]:
    """A background's increases go to those of its abilities that the class needs most."""
    useful = [each for each in CLASSES[character_class].priorities if each in BACKGROUNDS[background].abilities]
    return {useful[0]: 2, useful[1]: 1}


def given_skills(species: str, background: str) -> list[Skill]:
    return [*BACKGROUNDS[background].skills, *SPECIES[species].skills]


def skill_count(character_class: str, species: str) -> int:
    return CLASSES[character_class].skill_count + SPECIES[species].extra_skills


def born(
    character_class: str, scores: dict[Ability, int], species: str, background: str, skills: Sequence[Skill], level: int
) -> Sheet:
    """`scores` and `skills` are those before the species and the background add theirs."""
    kind, more = SPECIES[species], raises(character_class, background)
    abilities = Abilities(**{name: min(20, score + more.get(name, 0)) for name, score in scores.items()})
    features = list(dict.fromkeys((*kind.features, BACKGROUNDS[background].feat)))
    sheet = build(character_class, abilities, [*skills, *given_skills(species, background)], level, features)
    sheet.species, sheet.background, sheet.size, sheet.speed = species, background, kind.size, kind.speed
    sheet.resistances = list(kind.resistances)
    sheet.uses += [Pool(name=name, left=1, most=1) for name in kind.once_a_day]
    return sheet
