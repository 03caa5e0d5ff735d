"""Cuts from the state what each kind of model call may see."""

from collections.abc import Sequence
from dataclasses import replace

import regex

from tablestage.runtime.kernel.acts import verbs_known
from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.life import SHARE_NEWS
from tablestage.runtime.kernel.perception import scene_of
from tablestage.runtime.kernel.percepts import Percept, Scene
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id, Subject
from tablestage.runtime.play.narration import Moment
from tablestage.runtime.play.personas.briefer import briefing_for
from tablestage.runtime.play.projector import prose, time_of_day
from tablestage.runtime.play.prompting import Limits
from tablestage.runtime.play.reading.actions import VERB
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.play.table.tickets import Dispatch, View

_CAPITALISED = regex.compile(r"(?:(?<=\p{Ll},?)(?P<within> ))?\b(?P<word>\p{Lu}\p{Ll}{2,})\b")
_MOST_NAMES = 24
_RULES_ONLY = {"cases": (), "requires": (), "effects": (), "bands": (), "check": None, "wording": None}


def verbs_to_read(state: State, who: Id) -> tuple[Affordance, ...]:
    typed = (each for each in verbs_known(state, who) if each.verb not in (VERB, SHARE_NEWS))
    return tuple(each.model_copy(update=_RULES_ONLY) for each in typed)


def view_of(table: Table, who: Id) -> View:
    return View(scene_of(table.state, who), verbs_to_read(table.state, who), Limits.of(table.state.campaign.governance))


def dispatch_of(table: Table, who: Id, partner: Id, *, narrated: bool, idle: bool) -> Dispatch:
    scene = scene_of(table.state, who)
    briefing = briefing_for(table.state, table.recall, scene, partner)
    others = [seen.id for seen in scene.group("people") if seen.id != partner]
    listener = others[0] if idle and others else partner
    recent = [each.percept for each in table.state.minds[who].recent[-3:]]
    moment = moment_of(table, scene, recent) if narrated else None
    whispers = not idle and any(each.by(partner) and each.manner == "whispered" for each in recent[-1:])
    verbs = verbs_to_read(table.state, who)
    return Dispatch(briefing, scene, verbs, listener, table.seed + int(who[1:]), moment, whispers)


def spotlight_of(table: Table, who: Id, player: Id) -> Dispatch:
    scene, name = scene_of(table.state, who), table.state.things[player].name
    turned = f"{name} has been quiet. Turn to {name}, and ask {name} a question."
    briefing = replace(briefing_for(table.state, table.recall, scene), in_mind=(turned,))
    return Dispatch(briefing, scene, verbs_to_read(table.state, who), player, table.seed + int(who[1:]))


def moment_of(table: Table, scene: Scene, percepts: Sequence[Percept]) -> Moment:
    campaign = table.state.campaign
    # Told of someone, a small model writes about them, which the check then rejects.
    people = {seen.id for seen in scene.group("people", "bodies")}
    unpeopled = (each for each in percepts if people.isdisjoint(mention.id for mention in each.roles.values()))
    events = [prose(percept, scene.actor.id) for percept in unpeopled if percept.kind in ("event", "ruling")]
    return Moment(
        place=scene.of.the,
        description=scene.description[:400],
        time=time_of_day(scene.clock),
        happened=regex.sub(r"\d+ ?", "", " ".join(events[:2]))[:200] or "Nothing stirs.",
        perceived=" ".join(name for seen in scene.things for name in (seen.name, *seen.aliases)),
        people=tuple(seen.name for seen in (scene.actor, *scene.group("people"))),
        tone=campaign.tone,
        limits=Limits.of(campaign.governance),
        seed=table.seed,
    )


def names_known(state: State, who: Id) -> tuple[str, ...]:
    """For biasing speech recognition, the likeliest first. Each is in the scene, or in words that they have met."""
    scene = scene_of(state, who)
    met = [prose(each.percept, who) for each in reversed(state.minds[who].recent)]
    met += (state.facts[id].text for id in list(state.knowledge[who])[:-200:-1] if id not in state.withheld)
    capitals = (found for text in (*met, state.campaign.brief) for found in _CAPITALISED.finditer(text))
    # A capital at the start of a sentence proves nothing, unless the word is someone's name.
    heard = dict.fromkeys(each["word"] for each in capitals if each["within"] or state.named("subject", each["word"]))
    people = [seen.name for seen in (*scene.group("people", "bodies"), scene.actor)]
    return tuple(
        dict.fromkeys((*people, *list(heard)[:_MOST_NAMES], *(seen.name for seen in scene.things), scene.of.name))
    )


def likely_speakers(table: Table, player: Id) -> list[Id]:
    """The Personas whom the player may address next, the likeliest first."""
    state = table.state
    here = [each.id for each in state.present(state.get(player, Subject).place) if each.controller == "persona"]
    return list(dict.fromkeys((*(id for id in state.minds[player].focus if id in here), *here)))
