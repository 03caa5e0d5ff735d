"""Characters of a class with every choice made: their starting kits, and the ready-made ones."""

from dataclasses import dataclass

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd.classes import CLASSES
from tablestage.runtime.rules.srd.origins import born, given_skills, skill_count
from tablestage.runtime.rules.srd.sheet import Sheet
from tablestage.runtime.rules.srd.tables import goods

STANDARD_SCORES = (15, 14, 13, 12, 10, 8)


@dataclass(frozen=True)
class Start:
    background: str  # The one that suits the class.
    gold: int
    kit: str


STARTS = {
    "barbarian": Start("soldier", 15, "Greataxe, 4 Handaxe, Explorer's Pack"),
    "bard": Start("acolyte", 19, "Leather Armor, 2 Dagger, Lute, Entertainer's Pack"),
    "cleric": Start("acolyte", 7, "Chain Shirt, Shield, Mace, Holy Symbol, Priest's Pack"),
    "druid": Start("sage", 9, "Leather Armor, Shield, Sickle, Quarterstaff, Explorer's Pack, Herbalism Kit"),
    "fighter": Start("soldier", 4, "Chain Mail, Greatsword, Flail, 8 Javelin, Dungeoneer's Pack"),
    "monk": Start("criminal", 11, "Spear, 5 Dagger, Flute, Explorer's Pack"),
    "paladin": Start("soldier", 9, "Chain Mail, Shield, Longsword, 6 Javelin, Holy Symbol, Priest's Pack"),
    "ranger": Start(
        "soldier", 7, "Studded Leather Armor, Scimitar, Shortsword, Longbow, 20 Arrow, Druidic Focus, Explorer's Pack"
    ),
    "rogue": Start(
        "criminal", 8, "Leather Armor, 2 Dagger, Shortsword, Shortbow, 20 Arrow, Thieves' Tools, Burglar's Pack"
    ),
    "sorcerer": Start("acolyte", 28, "Spear, 2 Dagger, Arcane Focus, Dungeoneer's Pack"),
    "warlock": Start("acolyte", 15, "Leather Armor, Sickle, 2 Dagger, Arcane Focus, Book, Scholar's Pack"),
    "wizard": Start("sage", 5, "2 Dagger, Quarterstaff, Robe, Spellbook, Scholar's Pack"),
}


@dataclass(frozen=True)
class ReadyMade:
    name: str
    species: str
    character_class: str
    description: str
    kit: str = ""  # In place of the class's.


READY_MADE = (
    ReadyMade(
        "Berrin Oakhallow", "human", "fighter", "A former bridge guard with a dented shield and a patient stare.",
        "Chain Mail, Shield, Longsword, 4 Javelin, Dungeoneer's Pack",
    ),
    ReadyMade("Odda Flintmere", "dwarf", "cleric", "A field healer who hums while setting bones."),
    ReadyMade("Tavi Underbough", "halfling", "rogue", "A locksmith's runaway apprentice, quick to smile and to leave."),
    ReadyMade("Ilsevel Marrow", "elf", "wizard", "A copyist with inky cuffs, who read more than the wages covered."),
    ReadyMade("Korrag Vesh", "orc", "barbarian", "A drover from the high passes, slow to anger and slower to stop."),
    ReadyMade("Senna Reedwake", "human", "ranger", "A marsh guide who speaks little and misses less."),
)  # fmt: skip


def typical(character_class: str, level: int = 1, species: str = "human") -> Sheet:
    table, background = CLASSES[character_class], STARTS[character_class].background
    scores = dict(zip(table.priorities, STANDARD_SCORES, strict=True))
    skills = [skill for skill in table.skills if skill not in given_skills(species, background)]
    return born(character_class, scores, species, background, skills[: skill_count(character_class, species)], level)


def kit(listed: str) -> list[pb.Item]:
    """From "Spear, 2 Dagger"."""
    parts = [part.partition(" ") if part[0].isdigit() else ("1", "", part) for part in listed.split(", ")]
    return [goods(name, int(count)) for count, _, name in parts]


def starting_goods(character_class: str, extra_gold: int = 0, instead: str = "") -> list[pb.Item]:
    start = STARTS[character_class]
    return [*kit(instead or start.kit), goods("Gold Piece", start.gold + extra_gold)]
