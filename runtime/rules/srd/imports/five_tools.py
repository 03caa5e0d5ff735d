"""A creature from 5e.tools, whose text is full of {@tags}."""

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd.imports.draft import LEFT_OUT, Draft
from tablestage.runtime.rules.srd.imports.markup import untagged
from tablestage.runtime.rules.srd.imports.node import Node
from tablestage.runtime.rules.srd.imports.open5e import WAYS

DEFENCES = {
    "resistances": "resist",
    "immunities": "immune",
    "vulnerabilities": "vulnerable",
    "condition_immunities": "conditionImmune",
}
_BOOKKEEPING = {
    "source", "page", "srd", "srd52", "basicRules", "basicRules2024", "otherSources", "reprintedAs", "referenceSources",
    "soundClip", "hasToken", "tokenUrl", "hasFluff", "hasFluffImages", "passive", "attachedItems", "traitTags",
    "senseTags", "actionTags", "languageTags", "damageTags", "damageTagsSpell", "spellcastingTags", "miscTags",
    "conditionInflict", "conditionInflictSpell", "savingThrowForced", "savingThrowForcedSpell",
}  # fmt: skip


def read(node: Node) -> pb.Character:
    draft = Draft(node, creature=True)
    if node["_copy"]:
        raise node["_copy"].wrong("This creature only lists its changes to another. Export its whole stat block.")
    draft.scores(node)
    draft.hit_points(node["hp"].inner("average", "special").integer(1, 9999))
    draft.sheet.armor_class = _first(node["ac"]).inner("ac", "special").integer(1, 40)
    draft.kind(_first(node["size"]), _first(node["type"].inner("type").inner("choose")))
    draft.challenge(node["cr"].inner("cr"))
    if isinstance(node["speed"].value, dict):
        draft.speed({way: _feet(node["speed"][way]) for way in WAYS})
    else:
        draft.speed({"walk": node["speed"].integer(0, 999, 30)})
    for name, bonus in (node["save"].fields() | node["skill"].fields()).items():
        draft.bonus(name, bonus)
    for field, key in DEFENCES.items():
        draft.defences(field, [_defence(each, key) for each in node[key].each()])
    for key in ("trait", "bonus", "reaction", "legendary", "mythic"):
        for trait in node[key].each():
            draft.trait(untagged(trait["name"].text(key)), _text(trait["entries"]))
    for action in node["action"].each():
        draft.action(untagged(action["name"].text(None)), _text(action["entries"]))
    for casting in node["spellcasting"].each():
        draft.trait("Spellcasting", _spell_lines(casting))
        others = casting.unread(("name", "type", "ability", "displayAs", "hidden", "footerEntries"))
        draft.note(LEFT_OUT, *(f"{casting.path}.{key}" for key in others))
    draft.backstory = _text(node["fluff"])
    return draft.finish(_BOOKKEEPING)


def _first(node: Node) -> Node:
    return (node.several() or [node])[0]


def _feet(node: Node) -> int:
    """`true` means as fast as it walks."""
    return 0 if isinstance(node.value, bool) else node.inner("number").integer(0, 999, 0)


def _defence(node: Node, key: str) -> str:
    if not isinstance(node.value, dict):
        return node.text()
    kinds = ", ".join(_defence(each, key) for each in node[key].each())
    return " ".join((node["preNote"].text(), kinds, node.first("note", "special").text()))


def _text(node: Node) -> str:
    if isinstance(node.value, dict):
        return _text(node.first("entries", "items", "entry"))
    return "\n".join(map(_text, node.each())) if isinstance(node.value, list) else untagged(node.text())


def _spell_lines(casting: Node) -> str:
    """As a printed stat block has them."""
    lines = [("At will", casting["will"])]
    lines += [(f"{times[:1]}/day", spells) for times, spells in casting["daily"].fields().items()]
    for level, known in casting["spells"].fields().items():
        heading = "Cantrips" if level == "0" else f"{level}th level ({known['slots'].integer(0, 9, 0)} slots)"
        lines.append((heading, known["spells"]))
    listed = [f"{heading}: {', '.join(map(_text, spells.each()))}" for heading, spells in lines if spells]
    return "\n".join((_text(casting["headerEntries"]), *listed))
