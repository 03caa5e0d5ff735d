"""What `hello` negotiates. The host's own are fixed; packs and rules engines add theirs."""

from collections.abc import Iterable
from functools import cache

from tablestage.proto.agents import Capability
from tablestage.proto.directors import Kind
from tablestage.runtime.content.verbs import built_in_verbs
from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.gauges import Gauge

AFFORDANCES = Capability(name="affordances", source="host", hint="the built-in verbs, as structured acts")
PROSE = Capability(name="prose", source="host", hint="acts in a player's own words")
RULES_ACTIONS = Capability(name="rules.actions", source="rules", hint="the actions that the rules list, as verbs")
RULES_SHEET = Capability(name="rules.sheet", source="rules", hint="the subject's sheet, in each observation")
_DIRECTIVES: dict[Kind, str] = {
    "priority": "tell members what to put first",
    "allocation": "have a member fetch goods from the store",
    "offer": "have a member offer goods for a price",
    "posture": "tell members how to treat someone",
    "request": "ask a member to go somewhere, or do something",
}


def directive(kind: Kind) -> str:
    return f"directive.{kind}"


def reading(name: str) -> str:
    return f"pack.observation.{name}"


def of_verb(verb: Affordance) -> Capability:
    if verb.verb in _built_in():
        return AFFORDANCES
    return Capability(name=f"pack.verb.{verb.verb}", source="pack", hint=verb.hint)


def for_actor(verbs: Iterable[Affordance], gauges: Iterable[Gauge]) -> list[Capability]:
    readings = (Capability(name=reading(each.name), source="pack", hint=each.hint) for each in gauges)
    return [AFFORDANCES, PROSE, *(each for each in map(of_verb, verbs) if each != AFFORDANCES), *readings]


def for_director() -> list[Capability]:
    return [Capability(name=directive(kind), source="host", hint=hint) for kind, hint in _DIRECTIVES.items()]


@cache
def _built_in() -> frozenset[str]:
    return frozenset(each.verb for each in built_in_verbs())
