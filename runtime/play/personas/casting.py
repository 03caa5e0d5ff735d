"""Who has reason to react to a turn's acts, in the order in which they will."""

from collections.abc import Iterator, Sequence

from tablestage.runtime.kernel.apply import LONG_WAIT
from tablestage.runtime.kernel.commands import Act
from tablestage.runtime.kernel.perception import scene_of
from tablestage.runtime.kernel.state import Attitude, State
from tablestage.runtime.kernel.things import Id, Subject
from tablestage.runtime.play.reading.speaking import people_named, to_the_crowd


def reactors(state: State, actor: Id, acts: Sequence[Act]) -> list[Id]:
    """With no acts, the player has said "go on"."""
    if state.phase != "active" or state.get(actor, Subject).status == "retired":
        return []
    present = state.present(state.get(actor, Subject).place)
    here = [each.id for each in present if each.controller == "persona" and each.status == "able"]
    if fight := state.fight_at(state.get(actor, Subject).place):
        # Fighters have turns of their own, and bystanders cry out only at the first blow.
        spoken_to = [act.roles.get("listener") for act in acts if act.verb == "say"]
        here = [id for id in here if id in spoken_to or not (fight.is_ranked or fight.fighter(id))]
    if not acts:
        return sorted(here, key=lambda id: -_silent_for(state, id))[:2]
    # Those in the room that the actor has walked into saw nothing of what came before.
    arrival = max((index for index, act in enumerate(acts) if act.verb == "go"), default=0)
    return [
        id for id in dict.fromkeys(id for act in acts[arrival:] for id in _provoked(state, act, here)) if id in here
    ]


def spotlight(state: State, actor: Id) -> tuple[Id, Id] | None:
    """A Persona, and the player beside the actor whom it should turn to. Each long silence gets one such turn."""
    present = [each for each in state.present(state.get(actor, Subject).place) if each.status == "able"]
    personas = [each.id for each in present if each.controller == "persona"]
    minds = {each.id: state.minds[each.id] for each in present if each.id in state.players}
    due = [id for id, mind in minds.items() if mind.waited >= LONG_WAIT and not mind.prompted]
    if not (personas and due and state.phase == "active") or state.fight_of(actor):
        return None
    return max(personas, key=lambda id: _silent_for(state, id)), max(due, key=lambda id: minds[id].waited)


def _provoked(state: State, act: Act, here: list[Id]) -> Iterator[Id]:
    provokes = state.verbs[act.verb].provokes
    if provokes != "nobody":
        yield from (*act.roles.values(), *act.targets)
    if (
        provokes == "everyone"
        or (act.action and act.action.aim == "foe")
        or (act.verb == "say" and act.manner != "whispered" and to_the_crowd(act.text) and not act.roles)
    ):
        yield from here
    elif act.verb == "emote" or (act.verb == "say" and act.manner != "whispered"):
        named = [seen.id for seen in people_named(act.text, scene_of(state, act.actor))]
        yield from named if named or act.roles or act.verb == "emote" else here[:1]
    elif act.verb in ("go", "wait"):
        for id in here:
            mind = state.minds[id]
            pressed = any(state.commitments[each].pressure(state.clock) for each in mind.commitments[-20:])
            if mind.leader != act.actor and (pressed or mind.attitudes.get(act.actor, Attitude()).regard <= -4):
                yield id
                return


def _silent_for(state: State, who: Id) -> int:
    spoke = (each.percept.kind == "speech" and each.percept.by(who) for each in reversed(state.minds[who].recent))
    return next((ago for ago, did in enumerate(spoke) if did), 1000)
