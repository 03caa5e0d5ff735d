"""A creature from Open5e's API: version 1's `monsters` or version 2's `creatures`."""

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd.imports.draft import Draft
from tablestage.runtime.rules.srd.imports.node import Node
from tablestage.runtime.rules.srd.terms import ABILITIES

WAYS = ("walk", "fly", "swim", "climb", "burrow")
_DEFENCES = {
    "resistances": "damage_resistances",
    "immunities": "damage_immunities",
    "vulnerabilities": "damage_vulnerabilities",
    "condition_immunities": "condition_immunities",
}
_BOOKKEEPING = {
    "slug", "key", "url", "document", "document__slug", "document__title", "document__license_url", "document__url",
    "page_no", "img_main", "illustration", "v2_converted_path", "crossreferences", "creaturesets", "category", "group",
    "modifiers", "saving_throws_all", "skill_bonuses_all", "speed_all", "perception", "passive_perception", "hit_dice",
    "experience_points", "proficiency_bonus", "challenge_rating_text", "spell_list", "normal_sight_range",
    "armor_desc", "armor_detail", "legendary_desc",
}  # fmt: skip


def read(node: Node) -> pb.Character:
    draft = Draft(node, creature=True)
    sheet = draft.sheet
    draft.backstory = node["desc"].text()
    draft.scores(node["ability_scores"] or node)
    draft.hit_points(node["hit_points"].integer(1, 9999))
    sheet.armor_class = node["armor_class"].integer(1, 40)
    sheet.initiative = node["initiative_bonus"].integer(-20, 40) if node["initiative_bonus"] else None
    draft.kind(node["size"].inner("key", "name"), node["type"].inner("key", "name"))
    draft.challenge(node.first("challenge_rating", "challenge_rating_decimal", "cr"))
    if node["speed"]:
        draft.speed({way: node["speed"][way].integer(0, 999, 0) for way in WAYS})
    bonuses = {ability: node[f"{ability}_save"] for ability in ABILITIES}
    for name, bonus in (
        bonuses | node["saving_throws"].fields() | node.first("skills", "skill_bonuses").fields()
    ).items():
        if bonus:
            draft.bonus(name, bonus)
    for field, key in _DEFENCES.items():
        found = node.first(key, f"resistances_and_immunities.{key}_display", f"resistances_and_immunities.{key}")
        draft.defences(field, [each.inner("key", "name").text() for each in found.several()])
    for key in ("special_abilities", "traits", "bonus_actions", "reactions", "legendary_actions"):
        for trait in node[key].each():
            draft.trait(trait["name"].text(None), trait["desc"].text())
    for action in node["actions"].each():
        name, text = action["name"].text(None) + _limit(action["usage_limits"]), action["desc"].text()
        if action["action_type"].text("ACTION") == "ACTION":
            draft.action(name, text)
        else:
            draft.trait(name)
    return draft.finish(_BOOKKEEPING)


def _limit(limits: Node) -> str:
    match limits["type"].text():
        case "RECHARGE_ON_ROLL" | "RECHARGE":
            return f" (Recharge {limits['param'].integer(1, 6, 6)})"
        case "":
            return ""
    return f" ({limits['param'].integer(0, 99, 1) or 1}/Day)"
