"""Other ways that people write a key's value, each of which can mean only one thing."""

from typing import Any

from tablestage.runtime.content.documents import spelt
from tablestage.runtime.kernel.things import DIRECTIONS

_ONE_OF = ("location", "chapter", "side_quest", "stat_block_ref")
_SHIPPED_TIERS = ("family_friendly", "standard", "mature")


def loosened(given: dict[str, Any], stem: str) -> dict[str, Any]:
    """`stem` is the file's name, which a side quest with no name of its own takes."""
    values = {key: _value(key, value, stem) for key, value in given.items()}
    return {key: value for key, value in values.items() if value != "" or key == "id"}


def _unlinked(value: Any) -> Any:
    while isinstance(value, list) and len(value) < 2:  # YAML reads a [[wikilink]] as two lists.
        value = next(iter(value), "")
    return value


def _value(key: str, value: Any, stem: str) -> Any:
    value = _unlinked(value) if key in _ONE_OF else value
    match key, value:
        case "tone" | "voice", list() if all(isinstance(word, str) for word in value):
            return ", ".join(value)
        case "level_range" | "author", list() | dict():
            return ", ".join(map(str, value.values() if isinstance(value, dict) else value))
        case "connections" | "involves", list():
            return [_unlinked(each) for each in value]
        case "connections", dict() if value and {*map(spelt, value)} <= {*DIRECTIONS}:
            return [{"to": _unlinked(place), "direction": spelt(direction)} for direction, place in value.items()]
        case "chapters" | "side_quests", str() if "," in value:
            return [id.strip() for id in value.split(",") if id.strip()]
        case "side_quest", bool():
            return stem.lower() if value else ""
        case "maturity_tier" | "image_maturity_tier", str() if spelt(value) in _SHIPPED_TIERS:
            return spelt(value)
        case "chapters" | "side_quests", dict() if all(isinstance(part, dict) for part in value.values()):
            return _value(key, [{"id": id, **part} for id, part in value.items()], stem)
        case "chapters" | "side_quests", list():
            return [loosened(part, stem) if isinstance(part, dict) else part for part in value]
    return value
