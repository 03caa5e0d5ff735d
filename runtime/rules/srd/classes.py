"""The twelve classes from level 1 to 5, with only the features that are enforced. `levelling.build` makes a sheet."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tablestage.runtime.rules.srd.terms import SKILLS, Ability, Skill

TOP_LEVEL = 5
EXPERIENCE = (0, 300, 900, 2700, 6500)

ByLevel = tuple[int, int, int, int, int]
SlotTable = tuple[tuple[int, ...], ...]  # By character level, then by spell level.

FULL: SlotTable = ((2,), (3,), (4, 2), (4, 3), (4, 3, 2))
HALF: SlotTable = ((2,), (2,), (3,), (3,), (4, 2))
PACT: SlotTable = ((1,), (2,), (0, 2), (0, 2), (0, 0, 2))


@dataclass(frozen=True)
class Magic:
    ability: Ability
    slots: SlotTable
    cantrips_known: ByLevel
    prepared: ByLevel
    # The automatic choices, in the order in which they are learnt.
    cantrips: tuple[str, ...]
    spells: tuple[str, ...]


@dataclass(frozen=True)
class CharacterClass:
    hit_die: int
    priorities: tuple[Ability, ...]  # All six, the most useful first.
    saves: tuple[Ability, Ability]
    skill_count: int
    skills: tuple[Skill, ...]  # To choose from, the most useful first.
    armor: tuple[str, ...] = ()  # Of "light", "medium", "heavy" and "shield".
    # It has every simple weapon, and martial ones with one of these properties. "any" is all of them.
    martial: tuple[str, ...] = ()
    features: Mapping[str, int] = field(default_factory=dict)  # The level at which each comes.
    uses: Mapping[str, ByLevel] = field(default_factory=dict)
    magic: Magic | None = None


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split(", ")) if text else ()


def _magic(ability: Ability, slots: SlotTable, known: int, prepared: ByLevel, cantrips: str, spells: str) -> Magic:
    later = known + bool(known)
    return Magic(ability, slots, (known, known, known, later, later), prepared, _names(cantrips), _names(spells))


STR: Ability = "strength"
DEX: Ability = "dexterity"
CON: Ability = "constitution"
INT: Ability = "intelligence"
WIS: Ability = "wisdom"
CHA: Ability = "charisma"
_MANY: ByLevel = (4, 5, 6, 7, 9)
_FEW: ByLevel = (2, 3, 4, 5, 6)
_MEDIUM = ("light", "medium", "shield")

# fmt: off
CLASSES: dict[str, CharacterClass] = {
    "barbarian": CharacterClass(
        12, (STR, CON, DEX, WIS, CHA, INT), (STR, CON),
        2, ("athletics", "perception", "survival", "intimidation", "nature", "animal handling"),
        _MEDIUM, ("any",),
        {"Rage": 1, "Unarmored Defense": 1, "Danger Sense": 2, "Reckless Attack": 2, "Extra Attack": 5},
        {"Rage": (2, 2, 3, 3, 3)},
    ),
    "bard": CharacterClass(
        8, (CHA, DEX, CON, WIS, INT, STR), (DEX, CHA),
        3, tuple(dict.fromkeys(("persuasion", "performance", "deception", *SKILLS))),
        ("light",), (),
        {"Bardic Inspiration": 1, "Expertise": 2, "Jack of All Trades": 2, "Font of Inspiration": 5},
        magic=_magic(
            CHA, FULL, 2, _MANY, "Vicious Mockery, Starry Wisp, Light",
            "Healing Word, Dissonant Whispers, Thunderwave, Sleep, Cure Wounds, Shatter, Hold Person, "
            "Hypnotic Pattern, Mass Healing Word",
        ),
    ),
    "cleric": CharacterClass(
        8, (WIS, CON, STR, DEX, CHA, INT), (WIS, CHA),
        2, ("medicine", "insight", "religion", "persuasion", "history"),
        _MEDIUM, (),
        {"Disciple of Life": 3},
        magic=_magic(
            WIS, FULL, 3, _MANY, "Sacred Flame, Spare the Dying, Guidance, Light",
            "Cure Wounds, Healing Word, Guiding Bolt, Bless, Inflict Wounds, Spiritual Weapon, Hold Person, "
            "Revivify, Mass Healing Word",
        ),
    ),
    "druid": CharacterClass(
        8, (WIS, CON, DEX, INT, CHA, STR), (INT, WIS),
        2, ("perception", "nature", "survival", "medicine", "animal handling", "insight", "arcana", "religion"),
        ("light", "shield"), (),
        magic=_magic(
            WIS, FULL, 2, _MANY, "Produce Flame, Guidance, Poison Spray",
            "Cure Wounds, Healing Word, Thunderwave, Entangle, Faerie Fire, Moonbeam, Lesser Restoration, "
            "Call Lightning, Revivify",
        ),
    ),
    "fighter": CharacterClass(
        10, (STR, CON, DEX, WIS, CHA, INT), (STR, CON),
        2, ("athletics", "perception", "intimidation", "survival", "acrobatics", "insight", "persuasion", "history",
            "animal handling"),
        (*_MEDIUM, "heavy"), ("any",),
        {"Defense": 1, "Second Wind": 1, "Action Surge": 2, "Improved Critical": 3, "Extra Attack": 5},
        {"Second Wind": (2, 2, 2, 3, 3), "Action Surge": (0, 1, 1, 1, 1)},
    ),
    "monk": CharacterClass(
        8, (DEX, WIS, CON, STR, INT, CHA), (STR, DEX),
        2, ("acrobatics", "stealth", "insight", "athletics", "history", "religion"),
        (), ("light",),
        {"Martial Arts": 1, "Unarmored Defense": 1, "Flurry of Blows": 2, "Extra Attack": 5},
        {"Focus Points": (0, 2, 3, 4, 5)},
    ),
    "paladin": CharacterClass(
        10, (STR, CHA, CON, WIS, DEX, INT), (WIS, CHA),
        2, ("athletics", "persuasion", "insight", "intimidation", "medicine", "religion"),
        (*_MEDIUM, "heavy"), ("any",),
        {"Lay on Hands": 1, "Defense": 2, "Extra Attack": 5},
        {"Lay on Hands": (5, 10, 15, 20, 25), "Divine Smite": (0, 1, 1, 1, 1)},
        _magic(CHA, HALF, 0, _FEW, "", "Cure Wounds, Bless, Divine Smite, Shield of Faith, Divine Favor, Aid"),
    ),
    "ranger": CharacterClass(
        10, (DEX, WIS, CON, STR, INT, CHA), (STR, DEX),
        3, ("perception", "survival", "stealth", "nature", "athletics", "animal handling", "insight", "investigation"),
        _MEDIUM, ("any",),
        {"Favored Enemy": 1, "Archery": 2, "Colossus Slayer": 3, "Extra Attack": 5},
        {"Hunter's Mark": (2, 2, 2, 2, 3)},
        _magic(WIS, HALF, 0, _FEW, "", "Hunter's Mark, Cure Wounds, Entangle, Longstrider, Speak with Animals, Aid"),
    ),
    "rogue": CharacterClass(
        8, (DEX, CON, CHA, WIS, INT, STR), (DEX, INT),
        4, ("stealth", "sleight of hand", "perception", "investigation", "acrobatics", "deception", "persuasion",
            "insight", "athletics", "intimidation"),
        ("light",), ("finesse", "light"),
        {"Expertise": 1, "Sneak Attack": 1, "Cunning Action": 2, "Steady Aim": 3, "Uncanny Dodge": 5},
    ),
    "sorcerer": CharacterClass(
        6, (CHA, CON, DEX, WIS, INT, STR), (CON, CHA),
        2, ("persuasion", "arcana", "deception", "insight", "intimidation", "religion"),
        magic=_magic(
            CHA, FULL, 4, (2, 4, 6, 7, 9), "Fire Bolt, Shocking Grasp, Acid Splash, Light, Ray of Frost",
            "Burning Hands, Magic Missile, Mage Armor, Sleep, Scorching Ray, Shatter, Hold Person, Fireball, "
            "Lightning Bolt",
        ),
    ),
    "warlock": CharacterClass(
        8, (CHA, CON, DEX, WIS, INT, STR), (WIS, CHA),
        2, ("arcana", "deception", "intimidation", "investigation", "history", "nature", "religion"),
        ("light",), (),
        {"Pact Magic": 1, "Agonizing Blast": 2},
        magic=_magic(
            CHA, PACT, 2, _FEW, "Eldritch Blast, Chill Touch, Poison Spray",
            "Hex, Hideous Laughter, Bane, Hold Person, Mind Spike, Vampiric Touch",
        ),
    ),
    "wizard": CharacterClass(
        6, (INT, CON, DEX, WIS, CHA, STR), (INT, WIS),
        2, ("arcana", "investigation", "history", "insight", "medicine", "nature", "religion"),
        features={"Arcane Recovery": 1},
        uses={"Arcane Recovery": (1, 1, 1, 1, 1)},
        magic=_magic(
            INT, FULL, 3, _MANY, "Fire Bolt, Ray of Frost, Light, Shocking Grasp",
            "Magic Missile, Burning Hands, Sleep, Mage Armor, Thunderwave, Scorching Ray, Hold Person, Fireball, "
            "Lightning Bolt",
        ),
    ),
}
# fmt: on
