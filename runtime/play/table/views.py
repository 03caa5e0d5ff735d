"""A reader's slice as data for a client to draw, with the line that each click would send."""

from collections.abc import Iterator

from tablestage.proto import messages as m
from tablestage.runtime.kernel.acts import GOODS, options, verbs_of
from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.kernel.perception import scene_of, see
from tablestage.runtime.kernel.percepts import Scene, Seen
from tablestage.runtime.kernel.sightlines import strangers_to
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id, Subject
from tablestage.runtime.play.answers import known_facts
from tablestage.runtime.play.projector import clock_time
from tablestage.runtime.play.table.mail import AUDIENCE
from tablestage.runtime.play.table.turns import Turns

_MOST_FACTS = 100


def card_of(state: State) -> m.Card:
    campaign = state.campaign
    # Flagged topics are left out: one could tell the table who raised it.
    shown = campaign.governance.model_dump(exclude={"guidance", "flagged"})
    return m.Card(title=campaign.title, brief=campaign.brief, seed_digest=state.seed_digest, **shown)


def view_for(turns: Turns, reader: Id) -> m.View:
    table, state = turns.table, turns.table.state
    me = None if reader == AUDIENCE else state.get(reader, Subject)
    party = [
        m.Member(
            name=each.name,
            own=each.id == reader,
            here=(here := me is not None and each.place == me.place),
            online=table.mail.is_online(table.reader(each.id)),
            status=("dead" if each.dead and each.status == "down" else each.status)
            if here or not each.place or state.campaign.governance.shared_knowledge != "strict"
            else "able",
        )
        for each in (state.get(id, Subject) for id in table.everyone() if id != AUDIENCE)
    ]
    asker = turns.revising.asker(reader)
    view = m.View(
        card=card_of(state),
        party=party,
        ending=state.ending,
        time=clock_time(state.clock),
        consent_for=state.things[asker].name if asker else None,
    )
    if me is None or me.place is None or me.status == "retired":
        return view
    scene = scene_of(state, reader)
    actions = _actions(state, scene) if state.phase == "active" else {}

    def items(seens: list[Seen]) -> list[m.Item]:
        return [
            m.Item(name=_name(seen), detail=_detail(seen, scene), actions=actions.get(_key(seen), [])) for seen in seens
        ]

    doors = [seen for seen in scene.group("closable") if GOODS.isdisjoint(seen.groups)]
    return view.model_copy(
        update={
            "place": m.Item(name=capitalised(scene.of.the), detail=scene.description),
            "fight": fight_for(state, reader),
            "people": items(scene.group("people", "bodies")),
            "exits": items(scene.group("exits")),
            "things": items([*scene.group("lying"), *doors, *scene.group("wares")]),
            "carried": items(scene.group("carried")),
            "goals": [state.commitments[id].text for id in state.minds[reader].commitments],
            "known": [fact.text for fact in known_facts(state, reader)[-_MOST_FACTS:]],
        }
    )


def fight_for(state: State, reader: Id) -> m.Fight | None:
    fight = state.fight_of(reader)
    if fight is None or (own := fight.fighter(reader)) is None:
        return None
    strangers = strangers_to(state, reader)
    order = [
        m.Fighter(
            name=capitalised(who.name),
            own=who.id == reader,
            ally=each.side == own.side,
            current=who.id == fight.current and not fight.spent,
            out=who.status != "able",
            look="dead" if who.dead else see(who).look,
        )
        for each in fight.fighters
        if each.id not in strangers and (who := state.get(each.id, Subject))
    ]
    return m.Fight(round=fight.round, order=order)


def _key(seen: Seen) -> tuple[Id, str]:
    return seen.id, seen.groups[0]


def _name(seen: Seen) -> str:
    return capitalised(seen.the if "bodies" in seen.groups else seen.name if seen.count == 1 else seen.a)


def _detail(seen: Seen, scene: Scene) -> str:
    if "wares" in seen.groups:
        return next(f"for {offer.wants.a}, from {offer.by.the}" for offer in scene.offers if offer.gives == seen)
    shut = any(seen.within and each.id == seen.within.id and each.latch == "shut" for each in scene.things)
    return ", ".join(
        filter(
            None,
            (seen.role, seen.look or "down" * seen.down, seen.direction, "closed" * (shut or seen.latch == "shut")),
        )
    )


def _actions(state: State, scene: Scene) -> dict[tuple[Id, str], list[m.Action]]:
    possible = {(act.verb, next(iter(act.roles.values()))) for act in options(state, scene.actor.id) if act.roles}
    return {_key(seen): list(_offered(state, scene, seen, possible)) for seen in scene.things}


def _offered(state: State, scene: Scene, seen: Seen, possible: set[tuple[str, Id]]) -> Iterator[m.Action]:
    if "wares" in seen.groups:
        seller = f" from {seen.within.phrase}" if seen.within else ""
        yield m.Action(label="Buy", line=f"buy {seen.the}{seller}")
    if "people" in seen.groups and not seen.nameless:
        yield m.Action(label="Talk", line=f"{capitalised(seen.name)}, ", unfinished=True)
        yield m.Action(label="Whisper", line=f"/whisper {seen.name} ", unfinished=True)
    if "exits" in seen.groups:  # A lock shows only when it is tried, so every way is offered.
        yield m.Action(label="Go", line=f"go to {seen.the}")
        return
    yield m.Action(label="Look", line=f"look at {seen.the}")
    if seen.latch == "shut":
        yield m.Action(label="Open", line=f"open {seen.the}")
    for verb in verbs_of(state, scene.actor.id):
        first = next(iter(verb.roles.values()), None)
        suits = first and not set(first.among).isdisjoint(seen.groups) and verb.verb not in ("open", "trade")
        if suits and (verb.verb, seen.id) in possible:
            yield m.Action(label=capitalised(verb.verb), line=f"{verb.verb} {seen.the}")
