"""A pack's content at one time, as plain data. An update compares two editions with the world."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, JsonValue

from tablestage.runtime.kernel.affordances import Affordance, Case, Trigger
from tablestage.runtime.kernel.gauges import Gauge
from tablestage.runtime.kernel.life import Council, News, Office, Pursuit, Ride
from tablestage.runtime.kernel.things import Campaign, Commitment, Fact, FlagValue, Frozen, Id, Offer, Thing

T = TypeVar("T")

# An author's own words, in which "#3" is a room's number and no id.
_WORDS = frozenset((
    "name", "aliases", "description", "notes", "text", "about", "plural", "role", "title", "personality", "sheet",
    "stats", "rules", "flags", "flag", "value", "words", "cues",
))  # fmt: skip


class Extra(Frozen):
    """An event that founding the pack leads to, of a kind that no update carries."""

    source: str
    event: dict[str, JsonValue]


class Edition(Frozen):
    campaign: Campaign
    things: dict[Id, Thing] = {}
    facts: dict[Id, Fact] = {}
    goals: dict[Id, Commitment] = {}
    sources: dict[Id, str] = {}  # The file that each of those three came from.
    knowers: dict[Id, tuple[Id, ...]] = {}  # By fact.
    goods: dict[Id, dict[Id, int]] = {}  # By resource, then by holder.
    offers: dict[Id, tuple[Offer, ...]] = {}
    cases: dict[Id, dict[str, tuple[Case, ...]]] = {}
    verbs: tuple[Affordance, ...] = ()  # The pack's own.
    gauges: tuple[Gauge, ...] = ()
    triggers: tuple[Trigger, ...] = ()
    flags: dict[str, FlagValue] = {}
    pursuits: tuple[Pursuit, ...] = ()
    offices: dict[str, Office] = {}
    councils: dict[str, Council] = {}
    news: dict[Id, News] = {}
    rides: dict[Id, Ride] = {}
    permits: dict[Id, tuple[str, ...]] = {}  # By subject, the restricted verbs that are theirs without an office.
    extras: tuple[Extra, ...] = ()

    def made(self) -> dict[Id, Thing | Fact | Commitment]:
        """All that has an id, in the order in which the kernel gives them out."""
        found: dict[Id, Thing | Fact | Commitment] = {**self.things, **self.facts, **self.goals}
        return {id: found[id] for id in sorted(found, key=lambda id: int(id[1:]))}


def renumbered(value: T, ids: Mapping[Id, Id]) -> T:
    """With each id in it, however deep, replaced."""
    result: Any = value
    if isinstance(value, BaseModel):
        result = value.model_copy(update={key: renumbered(each, ids) for key, each in value if key not in _WORDS})
    elif isinstance(value, dict):
        result = {renumbered(key, ids): renumbered(each, ids) for key, each in value.items()}
    elif isinstance(value, tuple | list):
        result = type(value)(renumbered(each, ids) for each in value)
    elif isinstance(value, str):
        result = ids.get(Id(value), value)
    return result  # type: ignore[no-any-return]
