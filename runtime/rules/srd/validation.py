"""Errors are what breaks the schema. Warnings are what an operator should look at before approving a character."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import TypeAdapter, ValidationError

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd import spell_lists, tables
from tablestage.runtime.rules.srd.classes import CLASSES, EXPERIENCE, TOP_LEVEL
from tablestage.runtime.rules.srd.levelling import build
from tablestage.runtime.rules.srd.sheet import Sheet
from tablestage.runtime.rules.srd.spell_rules import REACTIONS, uncovered
from tablestage.runtime.rules.srd.spells import spell
from tablestage.runtime.rules.srd.terms import ABILITIES, proficiency

MOST_PROBLEMS = 20
MOST_GOLD_A_LEVEL = 1000
_MOST_SCORE_TOTAL = 95
_MOST_ARMOR_CLASS = 21
_MOST_SKILLS = 9
_MOST_SPEED = 50
_STATS = TypeAdapter(dict[str, Any])

Concern = tuple[str, str]


def problems(invalid: ValidationError, under: str = "") -> list[pb.Finding]:
    findings = []
    for error in invalid.errors()[:MOST_PROBLEMS]:
        path = ".".join(str(step)[:80] for step in (under, *error["loc"]) if step != "")
        text = "Input should be an object" if error["type"] == "model_type" else error["msg"]
        findings.append(pb.Finding(field=path, text=text.removeprefix("Value error, ").rstrip(".") + "."))
    return findings


def validate(character: pb.Character) -> pb.Findings:
    errors = [pb.Finding(field=field, text=text) for field, text in _broken_items(character.items)]
    try:
        sheet = Sheet.model_validate_json(character.sheet_json, strict=True)
    except ValidationError as invalid:
        return pb.Findings(errors=problems(invalid, "sheet") + errors)
    if errors:
        return pb.Findings(errors=errors)
    return pb.Findings(warnings=concerns(sheet, character.items, character.creature))


def concerns(sheet: Sheet, items: Sequence[pb.Item], creature: bool) -> list[pb.Finding]:
    found = [*(_of_creature(sheet) if creature else _of_character(sheet)), *_of_spells(sheet), *_of_goods(sheet, items)]
    return [pb.Finding(field=field, text=text) for field, text in found]


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(name[:80] for name in names[:30])
    return shown if len(names) <= 30 else f"{shown} and {len(names) - 30} more"


def _broken_items(items: Sequence[pb.Item]) -> Iterator[Concern]:
    for index, item in enumerate(items):
        if not 0 < len(item.name.strip()) <= 80:
            yield f"items.{index}.name", "A name has 1 to 80 characters."
        if not 0 < item.count <= 10**9:
            yield f"items.{index}.count", "A count is from 1 to 1,000,000,000."
        try:
            json.dumps(_STATS.validate_json(item.stats_json or "{}"), allow_nan=False)
        except ValueError:
            yield f"items.{index}.stats", "This must be a JSON object."


def _of_creature(sheet: Sheet) -> Iterator[Concern]:
    if not (sheet.attacks or sheet.save_actions or sheet.spellcasting or sheet.character_class):
        yield "sheet.attacks", "It has no attack, and can only strike unarmed."


def _of_character(sheet: Sheet) -> Iterator[Concern]:
    for ability in ABILITIES:
        if (score := sheet.abilities.score(ability)) > 20:
            yield f"sheet.abilities.{ability}", f"{score} is over 20, the most for a character."
    if (total := sum(map(sheet.abilities.score, ABILITIES))) > _MOST_SCORE_TOTAL:
        yield "sheet.abilities", f"The scores add up to {total}. About 75 is usual."
    if sheet.level > TOP_LEVEL:
        yield "sheet.level", f"Level {sheet.level} gets only the features of level {TOP_LEVEL}, where these rules stop."
    elif 0 < sheet.level < TOP_LEVEL and sheet.experience >= EXPERIENCE[sheet.level]:
        yield "sheet.experience", f"{sheet.experience:,} experience is enough for a higher level than {sheet.level}."
    if (sheet.armor_class or 0) > _MOST_ARMOR_CLASS:
        yield "sheet.armor_class", f"{sheet.armor_class} is more than plate armor and a shield give."
    if len(sheet.skills) > _MOST_SKILLS:
        yield "sheet.skills", f"{len(sheet.skills)} skills are more than a class and an origin give."
    if sheet.speed > _MOST_SPEED:
        yield "sheet.speed", f"A speed of {sheet.speed} feet is more than a species gives."
    if sheet.dead or not sheet.hit_points.current:
        yield "sheet.hit_points.current", "This character is dead." if sheet.dead else "This character is down."
    for field in ("immunities", "condition_immunities", "attacks", "save_actions", "save_bonuses", "skill_bonuses"):
        if values := getattr(sheet, field):
            names = [getattr(each, "name", each) for each in values]
            yield f"sheet.{field}", f"These are taken as written, and no class gives them: {listed(names)}."
    if sheet.character_class in CLASSES:
        yield from _beyond_the_class(sheet)
    else:
        what = f"{sheet.character_class!r} is not an SRD class" if sheet.character_class else "There is no class"
        yield "sheet.character_class", f"{what}, so this character gains no levels, and its hit points aren't checked."


def _beyond_the_class(sheet: Sheet) -> Iterator[Concern]:
    level, who = max(1, sheet.level), f"a level {sheet.level} {sheet.character_class}"
    each = CLASSES[sheet.character_class].hit_die + sheet.abilities.modifier("constitution")
    most = level * (max(1, each) + ("Dwarven Toughness" in sheet.features))
    if sheet.hit_points.maximum > most:
        yield "sheet.hit_points.maximum", f"{sheet.hit_points.maximum} is over {most}, the most for {who}."
    if sheet.hit_points.temporary > most:
        yield "sheet.hit_points.temporary", f"{sheet.hit_points.temporary} temporary hit points are very many."
    if sheet.proficiency_bonus > (bonus := proficiency(level)):
        yield "sheet.proficiency_bonus", f"{sheet.proficiency_bonus} is over {bonus}, the bonus of {who}."
    usual = build(sheet.character_class, sheet.abilities, sheet.skills, min(level, TOP_LEVEL))
    if sheet.attacks_per_action > usual.attacks_per_action:
        yield "sheet.attacks_per_action", f"{sheet.attacks_per_action} attacks are more than {who} makes."
    of_classes = {name for table in CLASSES.values() for name in table.features}
    if extra := [name for name in sheet.features if name in of_classes and name not in usual.features]:
        yield "sheet.features", f"These are not given to {who}: {listed(extra)}."
    if extra := [pool.name for pool in sheet.uses if (due := usual.pool(pool.name)) and pool.most > due.most]:
        yield "sheet.uses", f"These have more uses than {who} gets: {listed(extra)}."
    if casting := sheet.spellcasting:
        slots = {each.level: each.most for each in usual.spellcasting.slots} if usual.spellcasting else {}
        if any(max(each.most, each.left) > slots.get(each.level, 0) for each in casting.slots):
            yield "sheet.spellcasting.slots", f"These are more spell slots than {who} gets."
        if casting.at_will or casting.save_dc or casting.attack_bonus:
            yield "sheet.spellcasting", "Spells at will and fixed spell bonuses are taken as written."
        if extra := [name for name in casting.spells if not spell_lists.allowed(name, sheet.character_class)]:
            yield "sheet.spellcasting.spells", f"These are not on the class's list: {listed(extra)}."


def _of_spells(sheet: Sheet) -> Iterator[Concern]:
    names = sheet.spellcasting.spells if sheet.spellcasting else []
    if unknown := [
        name for name in names if name not in REACTIONS and (not (found := spell(name)) or uncovered(found))
    ]:
        yield "sheet.spellcasting.spells", f"These are on the sheet, but the rules don't play them: {listed(unknown)}."


def _of_goods(sheet: Sheet, items: Sequence[pb.Item]) -> Iterator[Concern]:
    entries = [(item, tables.entry(item)) for item in items]
    if unknown := [item.name for item, entry in entries if not entry]:
        yield "items", f"These are carried, but have no effect in the rules: {listed(unknown)}."
    if magic := [item.name for item, entry in entries if getattr(entry, "bonus", 0)]:
        yield "items", f"These have a magic bonus: {listed(magic)}."
    disguised = [f"{item.name} ({entry.name})" for item, entry in entries if entry and tables.named(item.name) != entry]
    if disguised:
        yield "items", f"These count as something that their names don't say: {listed(disguised)}."
    gold = sum(item.count * (entry.copper if entry else item.value * 10) for item, entry in entries) // 100
    if gold > MOST_GOLD_A_LEVEL * max(1, sheet.level):
        yield "items", f"Coins and goods are worth {gold:,} gold pieces, which is great wealth."
