"""The `.ocf` envelope. A creature in it is for a player, unless it has a challenge rating."""

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd.classes import EXPERIENCE, TOP_LEVEL
from tablestage.runtime.rules.srd.imports.draft import LEFT_OUT, Draft
from tablestage.runtime.rules.srd.imports.node import Node

FORMAT = "opencombat/v1"


def creatures(envelope: Node) -> Node:
    if envelope["format"].text() != FORMAT:
        raise envelope["format"].wrong(f"These rules read {FORMAT!r}.")
    return envelope["content.creatures"]


def read(node: Node, envelope: Node) -> pb.Character:
    draft = Draft(node, creature=bool(node["challengeRating"]))
    sheet, scores, points, combat = draft.sheet, node["abilityScores"], node["hitPoints"], node["combatStats"]
    for required in (scores, points):
        if not required:
            raise required.wrong("")
    draft.scores(scores)
    maximum = points["max"].integer(1, 9999)
    draft.hit_points(maximum, points["current"].integer(-9999, 9999, maximum), points["temporary"].integer(0, 9999, 0))
    sheet.armor_class = combat["armorClass"].integer(1, 40) if combat["armorClass"] else None
    sheet.speed = combat["speed"].inner("walk").integer(0, 999, 30)
    draft.kind(node["size"], node["type"])
    draft.description, draft.backstory = node["description"].text(), node["backstory"].text()
    if draft.creature:
        draft.challenge(node["challengeRating"])
    else:
        sheet.species = node.first("species", "race").text().lower()[:80]
        draft.of_class(node.first("class", "className").text(), node["level"].integer(1, 20, 1))
        sheet.experience = EXPERIENCE[min(sheet.level, TOP_LEVEL) - 1]
    for item in node.first("items", "inventory", "equipment").each():
        count = item["quantity"].integer(0, 10**9, 1) if isinstance(item.value, dict) else 1
        draft.carry(item.inner("name").text(None), count)
    for action in node["actions"].each():
        text = action["description"].text() if isinstance(action.value, dict) else ""
        draft.action(action.inner("name").text(None), text)

    draft.note(LEFT_OUT, *(f"{part.path}.{key}" for part in (scores, points, combat) for key in part.unread(())))
    for kind in ("spells", "items", "actions"):
        names = [each.inner("name").text("unnamed") for each in envelope["content"][kind].each()]
        draft.note(f"The file's {kind} belong to nobody, so they are left out", *names)
    if isinstance(legal := envelope["legal"].value, str) and legal:
        draft.note("The file's legal notice says", envelope["legal"].text())
    return draft.finish(("id",))
