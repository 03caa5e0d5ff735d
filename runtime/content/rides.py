"""A pack's mounts and vehicles, and the two verbs that come with them."""

from typing import Any

from tablestage.runtime.content.documents import Spot
from tablestage.runtime.content.living_specs import RideSpec
from tablestage.runtime.content.seeding import Seeding
from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.life import Ride
from tablestage.runtime.kernel.names import definite
from tablestage.runtime.kernel.things import Resource


def rides(seeding: Seeding, top: Spot, raws: list[Any]) -> None:
    things = [_ride(seeding, top.at("rides", index), raw) for index, raw in enumerate(raws)]
    for verb in (_mount(things), _dismount(things)) if things else ():
        if verb["verb"] not in seeding.state.verbs:  # A pack may word its own.
            affordance = Affordance.model_validate(verb | {"provokes": "nobody", "in_fight": "turn"})
            seeding.run(top.at("rides"), c.Define, affordance=affordance)


def _ride(seeding: Seeding, spot: Spot, raw: Any) -> Resource:
    spec = spot.parse(RideSpec, raw)
    thing = seeding.state.get(seeding.id(spot.at("thing"), spec.thing, "resource"), Resource)
    if not thing.portable:
        raise spot.at("thing").error(f"`{spec.thing}` goes with its rider, so it can't be `portable: false`.")
    if thing.id in seeding.state.rides:
        raise spot.at("thing").error(f"`{spec.thing}` is under `rides` twice. Keep one.")
    places = tuple(seeding.id(spot.at("places", index), key, "place") for index, key in enumerate(spec.places))
    crosses = tuple(seeding.id(spot.at("crosses", index), key, "route") for index, key in enumerate(spec.crosses))
    seeding.run(spot, c.Enliven, spring=Ride(thing=thing.id, speed=spec.speed, places=places, crosses=crosses))
    return thing


def _mount(things: list[Resource]) -> dict[str, Any]:
    return {
        "verb": "mount",
        "hint": "get on a mount or into a vehicle",
        "words": ["mount", "board", "get on", "get aboard", "climb on", "climb aboard", "saddle", "embark"],
        "roles": {"item": {"among": ["lying"], "ask": "What do you get on?"}},
        "requires": [{"given": "holder", "else": "{item} isn't standing free."}],
        "cases": [{"when": [{"same": "item", "as": thing.id}]} for thing in things],
        "otherwise": "{item} is nothing to ride.",
        "wording": {"actor": "You get on {item}.", "others": "{actor} gets on {item}."},
        "effects": [{"transfer": "item", "from": "holder", "to": "actor"}],
    }


def _dismount(things: list[Resource]) -> dict[str, Any]:
    def leaving(thing: Resource, which: dict[str, Any]) -> dict[str, Any]:
        return {
            "when": [which, {"holds": thing.id}],
            "wording": {"actor": f"You get off {definite(thing)}.", "others": f"{{actor}} gets off {definite(thing)}."},
            "effects": [{"transfer": thing.id, "from": "actor", "to": "here"}],
        }

    named = [leaving(thing, {"same": "item", "as": thing.id}) for thing in things]
    return {
        "verb": "dismount",
        "hint": "get off a mount or out of a vehicle",
        "words": ["dismount", "get off", "disembark", "climb off", "tether"],
        "roles": {"item": {"among": ["carried"], "optional": True, "after": ["from"]}},
        "cases": [*named, *(leaving(thing, {"given": "item", "not": True}) for thing in things)],
        "otherwise": "You aren't riding any such thing.",
    }
