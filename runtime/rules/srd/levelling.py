"""Builds a character of a class, and raises its level. Every choice on the way is made for the player."""

from collections.abc import Sequence

from tablestage.runtime.rules.srd.classes import CLASSES, EXPERIENCE, TOP_LEVEL, CharacterClass, Magic
from tablestage.runtime.rules.srd.sheet import Abilities, HitPoints, Pool, Sheet, Slots, Spellcasting
from tablestage.runtime.rules.srd.terms import Skill, proficiency

_IMPROVEMENT_LEVEL = 4


def build(
    character_class: str, abilities: Abilities, skills: Sequence[Skill], level: int = 1, features: Sequence[str] = ()
) -> Sheet:
    """`abilities` are those of level 1. `features` are the species' and the background's, such as "Alert"."""
    table = CLASSES[character_class]
    points = max(1, table.hit_die + abilities.modifier("constitution")) + ("Dwarven Toughness" in features)
    sheet = Sheet(
        character_class=character_class,
        level=1,
        experience=EXPERIENCE[level - 1],
        abilities=abilities.model_copy(),
        hit_points=HitPoints(current=points, maximum=points),
        saves=list(table.saves),
        skills=list(dict.fromkeys(skills)),
        features=list(features),
    )
    grant(sheet)
    while earned(sheet):
        advance(sheet)
    return sheet


def earned(sheet: Sheet) -> bool:
    return (
        sheet.character_class in CLASSES
        and 1 <= sheet.level < TOP_LEVEL
        and sheet.experience >= EXPERIENCE[sheet.level]
    )


def advance(sheet: Sheet) -> None:
    table, before = CLASSES[sheet.character_class], sheet.abilities.modifier("constitution")
    sheet.level += 1
    if sheet.level == _IMPROVEMENT_LEVEL:
        _improve(sheet.abilities, table)
    now = sheet.abilities.modifier("constitution")
    gain = max(1, table.hit_die // 2 + 1 + now) + (now - before) * (sheet.level - 1)
    gain = min(gain + ("Dwarven Toughness" in sheet.features), 9999 - sheet.hit_points.maximum)
    sheet.hit_points.maximum += gain
    if sheet.hit_points.current:
        sheet.hit_points.current += gain
    grant(sheet)


def grant(sheet: Sheet) -> None:
    """Adds the features, uses, slots and spells that the sheet's class and level bring, and that it lacks."""
    table, level = CLASSES[sheet.character_class], max(1, min(sheet.level, TOP_LEVEL))
    sheet.proficiency_bonus = proficiency(sheet.level)
    sheet.features += [name for name, at in table.features.items() if at <= level and name not in sheet.features]
    if "Extra Attack" in sheet.features:
        sheet.attacks_per_action = max(2, sheet.attacks_per_action)
    if "Expertise" in sheet.features and not sheet.expertise:
        sheet.expertise = [skill for skill in table.skills if skill in sheet.skills][:2]
    uses = {name: by_level[level - 1] for name, by_level in table.uses.items()}
    if "Bardic Inspiration" in sheet.features:
        uses["Bardic Inspiration"] = max(1, sheet.abilities.modifier("charisma"))
    for name, most in uses.items():
        if pool := sheet.pool(name):
            _widen(pool, most)
        elif most:
            sheet.uses.append(Pool(name=name, left=most, most=most))
    if table.magic:
        _learn(sheet, table.magic, level)


def _widen(pool: Pool | Slots, most: int) -> None:
    if most > pool.most:
        pool.left, pool.most = min(most, pool.left + most - pool.most), most


def _improve(abilities: Abilities, table: CharacterClass) -> None:
    for _ in range(2):
        if ability := next((each for each in table.priorities if abilities.score(each) < 20), None):
            setattr(abilities, ability, abilities.score(ability) + 1)


def _learn(sheet: Sheet, magic: Magic, level: int) -> None:
    casting = sheet.spellcasting = sheet.spellcasting or Spellcasting(ability=magic.ability)
    slots = {each.level: each for each in casting.slots}
    for slot_level, most in enumerate(magic.slots[level - 1], 1):
        if most:
            _widen(slots.setdefault(slot_level, Slots(level=slot_level, left=0, most=0)), most)
        else:  # A warlock's slots all rise together.
            slots.pop(slot_level, None)
    casting.slots = [slots[slot_level] for slot_level in sorted(slots)]
    chosen = magic.cantrips[: magic.cantrips_known[level - 1]] + magic.spells[: magic.prepared[level - 1]]
    casting.spells += [name for name in chosen if name not in casting.spells]
