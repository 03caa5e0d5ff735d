"""Armour class from what is carried. A character wears the best armour and shield that its class is trained in."""

from collections.abc import Sequence
from dataclasses import dataclass

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd import tables
from tablestage.runtime.rules.srd.classes import CLASSES
from tablestage.runtime.rules.srd.sheet import Sheet

SHIELD_LOWERED = "using both hands"
_ADDS = {"shielded by faith": 2, "shielded": 5, "hasted": 2, "slowed": -2}


@dataclass(frozen=True)
class Outfit:
    base: int  # The armour class without the shield.
    armour: tables.Armour | None
    shield: tables.Armour | None


def outfit(sheet: Sheet, items: Sequence[pb.Item]) -> Outfit:
    table = CLASSES.get(sheet.character_class)
    carried = [found for item in items if (found := tables.armour(item))]
    usable = [each for each in carried if table is None or each.category in table.armor]
    shield = max((each for each in usable if each.category == "shield"), key=lambda each: each.bonus, default=None)
    suits = [Outfit(_armoured(sheet, each), each, shield) for each in usable if each.category != "shield"]
    return max([Outfit(_unarmoured(sheet), None, shield), *suits], key=lambda each: each.base)


def armor_class(sheet: Sheet, items: Sequence[pb.Item]) -> int:
    if sheet.armor_class is not None:
        total = max(sheet.armor_class, _unarmoured(sheet) if sheet.has("magically armored") else 0)
    else:
        worn = outfit(sheet, items)
        total = worn.base
        if worn.shield and not sheet.has(SHIELD_LOWERED):
            total += worn.shield.base + worn.shield.bonus
    if sheet.has("bark-skinned"):
        total = max(total, 17)
    return total + sum(bonus for effect, bonus in _ADDS.items() if sheet.has(effect))


def _armoured(sheet: Sheet, armour: tables.Armour) -> int:
    dexterity = sheet.abilities.modifier("dexterity")
    if armour.most_dex is not None:
        dexterity = min(dexterity, armour.most_dex) if armour.most_dex else 0
    return armour.base + armour.bonus + dexterity + ("Defense" in sheet.features)


def _unarmoured(sheet: Sheet) -> int:
    extra = 3 if sheet.has("magically armored") else 0
    if "Unarmored Defense" in sheet.features:
        extra = max(extra, sheet.abilities.modifier("wisdom" if sheet.character_class == "monk" else "constitution"))
    return 10 + sheet.abilities.modifier("dexterity") + extra
