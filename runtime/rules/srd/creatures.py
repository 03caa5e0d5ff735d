"""A sheet for a pack's `stat_block_ref`. Nothing that a pack says makes it fail: what can't be used is a warning."""

import re
from typing import Any

from pydantic import TypeAdapter, ValidationError

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd import heroes, monsters
from tablestage.runtime.rules.srd.characters import character
from tablestage.runtime.rules.srd.classes import CLASSES, TOP_LEVEL
from tablestage.runtime.rules.srd.origins import SPECIES
from tablestage.runtime.rules.srd.sheet import Sheet
from tablestage.runtime.rules.srd.validation import problems

_LONGEST_REFERENCE = 500
_LIGHT_KIT = "Leather Armor, Shortsword, Dagger"
_COMMENTARY = re.compile(r"[,;:(\[–—]|\s-+\s|\.\s|\s(?:with|but|who|that|and|or|riding|on|in|from|as)\s")
_CLASS = re.compile(rf"\b({'|'.join(CLASSES)})s?\b(?: (\d\d?)\b)?")
_LEVEL = re.compile(r"\b(?:level|lvl)[ .-]*(\d{1,3})\b|\b(\d{1,3})(?:st|nd|rd|th)[ -]level")
_OBJECT = TypeAdapter(dict[str, Any])


def make(request: pb.CreatureRequest) -> pb.Character:
    reference = " ".join(request.reference[:_LONGEST_REFERENCE].casefold().split())
    warnings: list[pb.Finding] = []
    found = _find(reference, request.player, warnings)
    if not found:
        found = (_anyone(), heroes.kit(_LIGHT_KIT)) if request.player else (monsters.monster("Commoner"), [])
        if reference:
            instead = "level 1 fighter" if request.player else "commoner"
            text = f"The SRD has no stat block or class named {request.reference[:80]!r}, so this is a {instead}."
            warnings.append(pb.Finding(field="stat_block_ref", text=text))
    sheet = _overridden(found[0], request.overrides_json, warnings)
    name = (sheet.stat_block or sheet.character_class).lower()
    creature = not (request.player or sheet.character_class)
    return character(sheet, found[1], name=name, creature=creature, warnings=warnings)


def _anyone() -> Sheet:
    """A fighter who relies on Dexterity, and so does well in a light kit."""
    sheet = heroes.typical("fighter")
    sheet.abilities.strength, sheet.abilities.dexterity = sheet.abilities.dexterity, sheet.abilities.strength
    return sheet


def _find(reference: str, player: bool, warnings: list[pb.Finding]) -> tuple[Sheet, list[pb.Item]] | None:
    stated = _LEVEL.search(reference)
    for text in filter(None, (_COMMENTARY.split(reference)[0], reference)):
        monster, of_class = monsters.find(text), _CLASS.search(text)
        # "Druid" and "orc barbarian" could be either.
        if of_class and (stated or of_class[2] or player or not monster):
            level = int(stated[1] or stated[2]) if stated else int(of_class[2] or 1)
            built = min(max(level, 1), TOP_LEVEL)
            if built != level:
                why = f"The rules cover levels 1 to {TOP_LEVEL}, so level {level} became {built}."
                warnings.append(pb.Finding(field="stat_block_ref", text=why))
            species = next((each for each in SPECIES if re.search(rf"\b{each}\b", text)), "human")
            return heroes.typical(of_class[1], built, species), heroes.kit(heroes.STARTS[of_class[1]].kit)
        if monster:
            return monsters.monster(monster), []
    return None


def _overridden(sheet: Sheet, overrides_json: str, warnings: list[pb.Finding]) -> Sheet:
    try:
        overrides = _OBJECT.validate_json(overrides_json or "{}")
    except ValidationError:
        warnings.append(pb.Finding(field="sheet", text="This is not a JSON object, and is ignored."))
        return sheet
    for key, value in overrides.items():
        if key not in Sheet.model_fields:
            warnings.append(pb.Finding(field=f"sheet.{key}", text="These rules have no such field, so it is ignored."))
            continue
        fields = sheet.model_dump()
        try:
            sheet = Sheet.model_validate(fields | {key: _merged(key, fields[key], value)})
        except ValidationError as invalid:
            first = problems(invalid, "sheet")[0]
            warnings.append(pb.Finding(field=first.field, text=f"{first.text} It is ignored."))
    if "challenge" in overrides and "worth" not in overrides and sheet.challenge is not None:
        sheet.worth = monsters.worth(sheet.challenge)
    return sheet


def _merged(key: str, old: Any, new: Any) -> Any:
    if key == "hit_points":
        new = new if isinstance(new, dict) else {"maximum": new}
        new = {"current": new.get("maximum", old["current"])} | new
    return old | new if isinstance(old, dict) and isinstance(new, dict) else new
