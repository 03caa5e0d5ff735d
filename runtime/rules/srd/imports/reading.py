"""Tells which program wrote a document, and holds every format to the same limits."""

from collections.abc import Callable

from pydantic import ValidationError
from pydantic_core import from_json

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd.imports import fight_club, five_tools, foundry, ocf, open5e, own
from tablestage.runtime.rules.srd.imports.node import Malformed, Node
from tablestage.runtime.rules.srd.validation import problems

MOST_BYTES = 2_000_000
MOST_NESTING = 40
MOST_CREATURES = 200
_TOO_DEEP = f"The file is nested over {MOST_NESTING} levels deep."
_UNKNOWN = "This is not a Tablestage, .ocf, Foundry VTT, Open5e, 5e.tools or FightClub5 file."

# A format is known by any of these keys in a creature.
_FORMATS: tuple[tuple[str, set[str], Callable[[Node], pb.Character]], ...] = (
    ("Foundry VTT", {"system", "data", "prototypeToken"}, foundry.read),
    ("Open5e", {"hit_points", "armor_class", "ability_scores", "challenge_rating"}, open5e.read),
    ("5e.tools", {"str", "hp", "ac", "_copy"}, five_tools.read),
)


def read(text: str) -> pb.Characters:
    try:
        name, characters = _read(text)
    except Malformed as malformed:
        return pb.Characters(errors=[pb.Finding(field=malformed.field, text=malformed.text)])
    except ValidationError as invalid:
        return pb.Characters(errors=problems(invalid))
    return pb.Characters(characters=characters, format=name)


def _read(text: str) -> tuple[str, list[pb.Character]]:
    if len(text.encode()) > MOST_BYTES:
        raise Malformed("", f"The file is over {MOST_BYTES // 10**6} MB. Split it, or export fewer creatures.")
    text = text.lstrip("\ufeff").strip()
    if text.startswith("<"):
        return "FightClub5", [fight_club.read(each) for each in _some(fight_club.creatures(text, MOST_NESTING))]
    document = _parsed(text)
    keys = _keys(document)
    if keys & {"schema_version", "sheet"}:
        return "Tablestage", own.read(document)
    if keys & {"format", "content"}:
        return "OCF", [ocf.read(each, document) for each in _some(ocf.creatures(document))]
    holder = next((document[key] for key in ("results", "monster") if key in keys), document)
    creatures = _some(holder)
    for name, marks, reader in _FORMATS:
        if marks & _keys(creatures[0]):
            return name, [reader(each) for each in creatures]
    raise Malformed(creatures[0].path, _UNKNOWN)


def _keys(node: Node) -> set[str]:
    return set(node.value) if isinstance(node.value, dict) else set()


def _some(holder: Node) -> list[Node]:
    if not holder:
        raise Malformed(holder.path, "There is no character or creature here.")
    if isinstance(holder.value, list) and (count := len(holder.value)) > MOST_CREATURES:
        raise Malformed(holder.path, f"There are {count:,} creatures, and {MOST_CREATURES} are the most.")
    return holder.several()


def _parsed(text: str) -> Node:
    if not text.startswith(("{", "[")):
        raise Malformed("", _UNKNOWN if text else "The file is empty.")
    try:
        document = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise Malformed("", _TOO_DEEP if "recursion" in str(error) else f"This is not valid JSON: {error}.") from None
    level = [document]
    for _ in range(MOST_NESTING):
        inside = (each.values() if isinstance(each, dict) else each for each in level)
        level = [child for children in inside for child in children if isinstance(child, dict | list)]
    if level:
        raise Malformed("", _TOO_DEEP)
    return Node(document)
