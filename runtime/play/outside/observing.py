"""An actor's slice as an observation. It is built from the scene, so it can hold nothing that doesn't show."""

from collections.abc import Iterable, Iterator
from typing import Any

from tablestage.proto import agents as a
from tablestage.proto import messages as m
from tablestage.runtime.kernel.affordances import Affordance, Group
from tablestage.runtime.kernel.fights import out_of_turn
from tablestage.runtime.kernel.percepts import Scene, Seen
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id, Subject
from tablestage.runtime.play.gauges import readings_for
from tablestage.runtime.play.outside import capabilities
from tablestage.runtime.play.outside.choosing import WITH_TEXT
from tablestage.runtime.play.outside.naming import Names
from tablestage.runtime.play.projector import clock_time, inventory, offer_prose, sight_prose
from tablestage.runtime.store.interface import Entry

MOST_FACTS = 100
# A wording only says again what an event has said.
_BOOKKEEPING = frozenset((m.Accepted.type, m.Read.type, m.Closed.type, m.Narrated.type, m.Wording.type))


def surroundings(state: State, scene: Scene, verbs: Iterable[Affordance]) -> dict[str, Any]:
    """The fields of an observation that only an embodied subject has."""
    names, me = Names(scene), scene.actor.id

    def things(*groups: Group) -> list[a.Thing]:
        return [_thing(seen, scene, names) for seen in scene.group(*groups) if seen.groups[0] in groups]

    return {
        "place": a.Place(name=scene.of.name, description=scene.description),
        "people": things("people"),
        "bodies": things("bodies"),
        "things": things("lying", "held", "closable"),
        "exits": things("exits"),
        "inventory": things("carried"),
        "offers": [
            a.Offer(by=names.of(each.by), gives=_lot(each.gives, names), wants=_lot(each.wants, names))
            for each in scene.offers
        ],
        "readings": readings_for(state, me),
        "remembered": list(_remembered(state, me, scene.of.id)),
        "verbs": list(_verbs(state, scene, names, verbs)) if state.phase == "active" else [],
        "prose": "\n".join((sight_prose(scene), *map(offer_prose, scene.offers), inventory(scene))),
    }


def facts_known(state: State, who: Id) -> list[str]:
    """For an institution, also what its members have found out. What they knew before is their own."""
    members = state.get(who, Subject).members
    known = [
        id
        for member in members
        for id in state.certainties.get(member, ())
        if state.knowledge[member][id].source == "found"
    ] + list(state.certainties.get(who, ()))
    return [state.facts[id].text for id in dict.fromkeys(known) if id not in state.withheld][-MOST_FACTS:]


def is_event(entry: Entry) -> bool:
    return entry.key not in _BOOKKEEPING


def events_in(entries: Iterable[Entry]) -> list[a.Event]:
    frames = ((each.number, m.Frame.model_validate_json(each.body)) for each in entries if is_event(each))
    return [
        a.Event(sequence=number, turn=each.turn, type=each.type, text=_text(each), payload=each.payload, via=each.via)
        for number, each in frames
    ]


def prose_of(seen: a.Observation) -> str:
    """The whole observation in words, around the scene's own."""
    lines = [*(each.text for each in seen.events), f"It is {seen.time}.", seen.prose, *seen.readings.values()]
    if seen.sheet:
        figures = (f"{f.label} {f.value}{'' if f.most is None else f' of {f.most}'}" for f in seen.sheet.figures)
        lines.append(", ".join(filter(None, (seen.sheet.look, *figures))))
    if seen.fight:
        order = ", ".join(each.name for each in seen.fight.order if not each.out)
        current = next((f"{each.name}'s" for each in seen.fight.order if each.current), "not your")
        lines.append(f"A fight, round {seen.fight.round}: {order}. It is {'your' if seen.your_turn else current} turn.")
    lines += seen.goals
    for each in seen.remembered:
        there = ", ".join([*each.people, *(thing.name for thing in each.things)]) or "nothing of note"
        lines.append(f"You remember, from {each.time}, in {each.place}: {there}. It may have changed.")
    if usable := [verb.name for verb in seen.verbs if not verb.unavailable]:
        lines.append(f"You can try: {', '.join(usable)}.")
    lines += [seen.question.text] if seen.question else []
    lines += [f"The story has ended: {seen.ending}"] if seen.ending else []
    return "\n".join(filter(None, (*lines, seen.warning)))


def _text(frame: m.Frame) -> str:
    if frame.type != m.Speech.type:
        author = f"{frame.payload['author']} (out of character): " if frame.type == m.Note.type else ""
        return author + str(frame.payload.get("text", ""))
    said = m.Speech.model_validate(frame.payload)
    verb, to = "whispers" if said.manner == "whispered" else "says", f" to {said.listener}" if said.listener else ""
    return said.reported or f'{said.speaker} {verb}{to}, "{said.text}"'


def _remembered(state: State, who: Id, here: Id) -> Iterator[a.Memory]:
    for place, seen in state.glimpses.get(who, {}).items():
        if place != here:
            yield a.Memory(
                place=state.things[place].name,
                time=clock_time(seen.at),
                people=[state.things[id].name for id in seen.people],
                things=[a.Thing(name=state.things[id].name, count=count) for id, count in seen.things.items()],
                exits=[state.things[id].name for id in seen.exits],
            )


def _lot(seen: Seen, names: Names) -> a.Thing:
    return a.Thing(name=names.of(seen), count=seen.count)


def _thing(seen: Seen, scene: Scene, names: Names) -> a.Thing:
    holder = next((each for each in scene.things if seen.within and each.id == seen.within.id), None)
    latch = holder.latch if holder and "exits" in seen.groups else seen.latch
    return a.Thing(
        name=names.of(seen),
        count=seen.count,
        detail=", ".join(filter(None, (seen.role, seen.look or "down" * seen.down, seen.direction))),
        within=names.of(holder) if holder else None,
        closed=None if latch is None else latch == "shut",
        feet=scene.feet.get(seen.id),
    )


def _verbs(state: State, scene: Scene, names: Names, verbs: Iterable[Affordance]) -> Iterator[a.Verb]:
    """No precondition is tested, because one may rest on a lock or a flag that the subject can't see."""
    down = state.get(scene.actor.id, Subject).status != "able"
    for verb in verbs:
        roles = [
            a.Role(name=name, optional=role.optional, options=names.all(scene.group(*role.among)))
            for name, role in verb.roles.items()
        ]
        if all(role.optional or role.options for role in roles):
            unable = "You are in no state to do that." if down and not verb.while_down else ""
            yield a.Verb(
                name=verb.verb,
                source=capabilities.of_verb(verb).source,
                hint=verb.hint,
                roles=roles,
                needs_text=verb.verb in WITH_TEXT,
                unavailable=unable or out_of_turn(state, scene.actor.id, verb),
            )
