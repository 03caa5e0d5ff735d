"""What shows from where a subject stands: their own place, and nothing in a closed container or a pocket."""

from collections.abc import Iterator

from tablestage.runtime.kernel.affordances import Group
from tablestage.runtime.kernel.names import definite, indefinite
from tablestage.runtime.kernel.percepts import Mention, Scene, Seen, SeenOffer, Sight
from tablestage.runtime.kernel.sightlines import bearing, spots_for
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id, Latched, Named, Place, Resource, Route, Subject


def scene_of(state: State, who: Id) -> Scene:
    actor = state.get(who, Subject)
    place = state.get(actor.place, Place)
    things: list[Seen] = []
    offers: list[SeenOffer] = []
    foes, spots = state.foes_of(who), spots_for(state, who)
    for other in (state.get(id, Subject) for id in state.occupants[place.id] if id != who):
        if spots and spots[other.id].stranger:
            continue
        seen = see(other, "bodies" if other.dead else "people")
        seen = _as_foe(seen) if other.id in (foes or ()) else seen
        if spots and not other.dead:
            look = (seen.look or "down" * seen.down, bearing(spots[who], spots[other.id]))
            seen = seen.model_copy(update={"look": ", ".join(filter(None, look))})
        things.append(seen)
        things += _on(state, other)
        offers += _offers(state, other, who)
    things += _goods(state, place, "lying")
    things += _goods(state, actor, "carried")
    for route in (state.get(id, Route) for id in state.routes.get(place.id, ())):
        beyond = state.get(route.far_end(place.id), Place)
        way = see(beyond, "exits", within=route if route.latch else None)
        things.append(way.model_copy(update={"direction": route.direction_from(place.id)}))
        if route.latch:
            things.append(see(route, "closable"))
    things += (offer.gives for offer in offers)
    here = {seen.id for seen in things}
    return Scene(
        of=see(place),
        description=place.description,
        is_place=True,
        things=tuple(things),
        offers=tuple(offers),
        actor=see(actor),
        clock=state.clock,
        allies=tuple(id for id in state.players if id in here and id not in (foes or ()) and who in state.players),
        foes=foes,
        feet={id: spot.feet for id, spot in spots.items() if spot.at},
        focus=tuple(id for id in state.minds[who].focus if id in here),
        fixed=tuple(seen.id for seen in things if "lying" in seen.groups and not state.get(seen.id, Resource).portable),
        leader=state.minds[who].leader,
    )


def sight_of(state: State, who: Id, what: Id) -> Sight:
    thing = state.things[what]
    if what == state.get(who, Subject).place:
        scene = scene_of(state, who)
        things = tuple(scene.group("people", "bodies", "lying", "closable", "exits"))
        return Sight(of=scene.of, description=scene.description, is_place=True, things=things)
    if isinstance(thing, Place):  # From next door, only its name is known.
        return Sight(of=see(thing, "exits"), description="")
    if isinstance(thing, Subject):
        of = see(thing, "bodies" if thing.dead else "people")
        offers = tuple(_offers(state, thing, who))
        return Sight(of=of, description=thing.description, things=tuple(_on(state, thing)), offers=offers)
    contents = tuple(_goods(state, thing, "lying")) if isinstance(thing, Resource) and thing.latch == "open" else ()
    of = see(thing, "closable") if isinstance(thing, Route) else see(thing, "lying")
    return Sight(of=of, description=thing.description, things=contents)


def see(thing: Named, *groups: Group, count: int = 1, within: Named | None = None) -> Seen:
    person = thing if isinstance(thing, Subject) else None
    latch = thing.latch if isinstance(thing, Latched) else None
    the = f"{definite(thing)}'s body" if person and person.dead else definite(thing)
    return Seen(
        id=thing.id,
        name=thing.name,
        the=the,
        a=the if person and person.dead else indefinite(thing, count),
        aliases=(*thing.aliases, "body", "corpse") if person and person.dead else thing.aliases,
        groups=groups,
        count=count,
        role=person.role if person else "",
        pronoun=person.pronoun if person else "it",
        down=person is not None and person.status == "down",
        look=person.standing.look if person and person.standing and not person.dead else "",
        nameless=person is not None and person.controller == "rule",
        latch="shut" if latch == "locked" else latch,  # A lock shows only when it is tried.
        within=Mention(id=within.id, phrase=see(within).the) if within else None,
    )


def _as_foe(seen: Seen) -> Seen:
    nouns = ("enemy", "foe", "opponent", *(("creature", "monster", "beast") if seen.nameless else ()))
    hurt = (
        [f"{word} {nouns[0]}" for word in (*seen.look.split(", "), "wounded", "hurt", "injured")] if seen.look else []
    )
    return seen.model_copy(update={"aliases": (*seen.aliases, *nouns, *hurt)})


def _goods(state: State, holder: Named, group: Group) -> Iterator[Seen]:
    within = None if isinstance(holder, Place) or group == "carried" else holder
    for id, count in state.holdings.get(holder.id, {}).items():
        resource = state.get(id, Resource)
        if group == "held" and resource.concealed:
            continue
        if resource.latch and group != "held":
            yield see(resource, group, "closable", within=within)
            if resource.latch == "open":
                yield from _goods(state, resource, "lying")
        else:
            yield see(resource, group, count=count, within=within)


def _on(state: State, subject: Subject) -> Iterator[Seen]:
    return _goods(state, subject, "lying" if subject.dead else "held")


def _offers(state: State, seller: Subject, viewer: Id) -> Iterator[SeenOffer]:
    for offer in state.offers.get(seller.id, ()) if seller.status == "able" else ():
        if offer.to in (None, viewer) and state.count(seller.id, offer.gives) >= offer.count:
            yield SeenOffer(
                by=see(seller, "people"),
                gives=see(state.things[offer.gives], "wares", count=offer.count, within=seller),
                wants=see(state.things[offer.wants], count=offer.price),
                personal=offer.to is not None,
            )
