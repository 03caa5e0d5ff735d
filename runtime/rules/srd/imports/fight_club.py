"""The monsters of a FightClub5 compendium."""

import re
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd.imports.draft import LEFT_OUT, Draft
from tablestage.runtime.rules.srd.imports.five_tools import DEFENCES
from tablestage.runtime.rules.srd.imports.node import Malformed, Node

_OTHERS = "other entries"


def creatures(text: str, most_nesting: int) -> Node:
    try:
        root = fromstring(text)
    except DefusedXmlException:
        raise Malformed("", "XML that declares entities is not read.") from None
    except ParseError as error:
        raise Malformed("", f"This is not valid XML: {error}.") from None
    monsters = [root] if root.tag == "monster" else root.findall("monster")
    values = [_value(each, most_nesting - 2) for each in monsters]
    others = sorted({each.tag for each in root if each.tag != "monster"}) if root.tag != "monster" else []
    if others and values and isinstance(values[0], dict):
        values[0][_OTHERS] = others
    return Node(values, "monster")


def read(node: Node) -> pb.Character:
    draft = Draft(node, creature=True)
    draft.scores(node)
    draft.hit_points(node["hp"].integer(1, 9999))
    draft.sheet.armor_class = node["ac"].integer(1, 40)
    draft.sheet.initiative = node["init"].integer(-20, 40) if node["init"] else None
    draft.kind(node["size"], node["type"])
    draft.challenge(node["cr"])
    draft.backstory = _text(node["description"])
    speeds = re.findall(r"(?:(fly|swim|climb|burrow) )?(\d{1,3})", node["speed"].text("30").lower())
    draft.speed({way or "walk": int(feet) for way, feet in reversed(speeds)})
    for listed in (*node["save"].several(), *node["skill"].several()):
        for part in filter(None, map(str.strip, listed.text().split(","))):
            name = re.split(r"[-+\d]", part)[0]
            draft.bonus(name.strip(), Node(part[len(name) :].replace(" ", ""), listed.path))
    for field, key in DEFENCES.items():
        draft.defences(field, [each.text() for each in node[key].several()])
    for key in ("trait", "reaction", "legendary"):
        for trait in node[key].several():
            draft.trait(trait["name"].text(key), _text(trait["text"]))
    for action in node["action"].several():
        name, text = action["name"].text(None), _text(action["text"])
        if "bonus action" in name.lower():
            draft.trait(name)
        else:
            draft.action(name + _limit(action["recharge"].text()), text)
    if node["spells"] and not draft.sheet.spellcasting:
        draft.note(LEFT_OUT, "spells")
    draft.note("Only monsters are read from the file, and not these", *(each.text() for each in node[_OTHERS].each()))
    return draft.finish(("passive", "slots", "sortname"))


def _limit(recharge: str) -> str:
    """From "D5" or "2/DAY"."""
    return f" (Recharge {recharge[1:]})" if recharge.startswith("D") else f" ({recharge})" if recharge else ""


def _text(node: Node) -> str:
    return "\n".join(each.text() for each in node.several())


def _value(element: Element, depth: int) -> object:
    """An element as JSON would have it, with a list for a repeated tag."""
    if not len(element):
        return (element.text or "").strip()
    if depth <= 0:
        raise Malformed(element.tag, "The file is nested too deep.")
    children: dict[str, list[object]] = {}
    for child in element:
        children.setdefault(child.tag, []).append(_value(child, depth - 1))
    return {tag: values[0] if len(values) == 1 else values for tag, values in children.items()}
