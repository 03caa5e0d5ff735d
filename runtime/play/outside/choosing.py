"""Turns an agent's request into an intent, by the observation that it was based on. The kernel still checks the act."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import regex

from tablestage.proto import agents as a
from tablestage.runtime.kernel.acts import GOODS, fits
from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.commands import Act, Refused
from tablestage.runtime.kernel.names import fold
from tablestage.runtime.kernel.percepts import Scene, Seen
from tablestage.runtime.kernel.sheets import Action
from tablestage.runtime.play.outside import capabilities as c
from tablestage.runtime.play.outside.intents import Intent, basis_of
from tablestage.runtime.play.outside.naming import Names
from tablestage.runtime.play.reading.actions import VERB
from tablestage.runtime.play.reading.mentions import phrases_in
from tablestage.runtime.play.reading.speaking import tone_of
from tablestage.runtime.play.reading.words import words_of

WITH_TEXT = ("say", "emote", "attempt")
LONGEST_DEED = 300

_SLASH = regex.compile(r"^\s*/|(?<![\p{L}\p{N}/:])/[\p{L}?]")


@dataclass(frozen=True)
class Backdrop:
    """What lay behind one observation."""

    scene: Scene | None = None
    verbs: tuple[Affordance, ...] = ()
    actions: Mapping[str, Action] = field(default_factory=dict)  # By the names that the agent was given.
    able: tuple[str, ...] = ()  # An institution's members.


def intent_of(request: a.Act, seen: Backdrop, granted: Collection[str]) -> Intent:
    try:
        if _SLASH.search(fold(_words_in(request))):
            raise Refused("A slash command can't be used in speech or prose.")
        if request.directive:
            _need(c.directive(request.directive.kind), granted)
            return Intent(directive=request.directive, able=seen.able)
        if seen.scene is None:
            _need(c.AFFORDANCES.name if request.affordance else c.PROSE.name, granted)  # A director has neither.
            raise Refused("Your part in this story is over.")
        if request.affordance is None:
            _need(c.PROSE.name, granted)
            return Intent(basis=basis_of(seen.scene, dict.fromkeys(_named_in(request.prose or "", seen.scene), 1)))
        if action := seen.actions.get(request.affordance.verb):
            _need(c.RULES_ACTIONS.name, granted)
            return _by_rules(request.affordance, action, seen.scene)
        verb = next((each for each in seen.verbs if each.verb == request.affordance.verb), None)
        if verb is None:
            raise Refused(f"“{request.affordance.verb}” isn't one of your verbs.")
        _need(c.of_verb(verb).name, granted)
        return by_verb(request.affordance, verb, seen.scene)
    except Refused as refused:
        return Intent(refused=str(refused.refusal))


def line_of(request: a.Act) -> str:
    """The act in the table log, where a player's line would be."""
    if choice := request.affordance:
        named = [f"{role}: {name}" for role, name in choice.roles.items()] + choice.targets
        return " ".join(filter(None, (f"[{choice.verb}]", ", ".join(named), choice.text)))
    return request.directive.model_dump_json(exclude_none=True) if request.directive else request.prose or ""


def _words_in(request: a.Act) -> str:
    return request.prose or getattr(request.affordance or request.directive, "text", "")


def _need(capability: str, granted: Collection[str]) -> None:
    if capability not in granted:
        raise Refused(f"That needs the capability “{capability}”, which this session doesn't have.")


def by_verb(choice: a.Choice, verb: Affordance, scene: Scene) -> Intent:
    names, text, bound = Names(scene), choice.text.strip(), {}
    if unknown := sorted(choice.roles.keys() - verb.roles.keys()):
        raise Refused(f"“{verb.verb}” has no role “{unknown[0]}”. It has: {', '.join(verb.roles) or 'none'}.")
    for name, role in ((name, role) for name, role in verb.roles.items() if name in choice.roles):
        # The same goods can be in hand and on the floor, and the act relies only on those that suit the role.
        prices = [offer.wants for offer in scene.offers] if "carried" in role.among else []
        likely = [seen for group in role.among for seen in scene.group(group)] + prices
        likely += (seen for seen in scene.things if fits(seen, role.among))
        sellers = [seen for seen in likely if seen.within and seen.within.id in _people_in(choice, scene, names)]
        bound[name] = _found(names, choice.roles[name], [*(sellers if "wares" in role.among else ()), *likely], scene)
    counted = {name for name in bound if not GOODS.isdisjoint(verb.roles[name].among)}
    misused = {
        "counts": choice.counts.keys() - counted,
        "targets": choice.targets,
        "text": text and verb.verb not in WITH_TEXT,
        "whisper": choice.whisper and verb.verb != "say",
        "minutes": choice.minutes and verb.verb != "wait",
    }
    if extra := next((name for name, given in misused.items() if given), None):
        raise Refused(f"“{verb.verb}” has no use for that `{extra}`.")
    if verb.verb in WITH_TEXT and not text:
        raise Refused(f"“{verb.verb}” needs its `text`.")
    if verb.verb != "say" and len(text := " ".join(text.split())) > LONGEST_DEED:
        raise Refused(f"A deed can be told in at most {LONGEST_DEED} characters.")
    act = Act(
        actor=scene.actor.id,
        verb=verb.verb,
        roles={name: seen.id for name, seen in bound.items()},
        counts=choice.counts,
        minutes=choice.minutes,
        text=text,
        written=text,
        manner="whispered" if choice.whisper else "aloud",
        tone=tone_of(text) if verb.verb == "say" else "plain",
    )
    return Intent(act=act, basis=basis_of(scene, {seen: choice.counts.get(name, 1) for name, seen in bound.items()}))


def _by_rules(choice: a.Choice, action: Action, scene: Scene) -> Intent:
    if choice != a.Choice(verb=choice.verb, targets=choice.targets):
        raise Refused(f"{action.name} is an action of the rules, and takes only `targets`.")
    names, people = Names(scene), [*scene.group("people", "bodies"), scene.actor]
    targets = list(dict.fromkeys(_found(names, name, people, None) for name in choice.targets))
    most = 0 if action.aim == "nobody" else action.most_targets
    if len(targets) > most:
        raise Refused(f"{action.name} can be aimed at {f'at most {most}' if most else 'nobody'}.")
    if action.aim == "foe" and not targets:
        raise Refused(f"{action.name} needs a target.")
    if action.aim == "friend" and not targets:
        targets = [scene.actor]
    act = Act(actor=scene.actor.id, verb=VERB, targets=tuple(seen.id for seen in targets))
    basis = basis_of(scene, dict.fromkeys(targets, 1))
    return Intent(act=act, action=action.id, was_available=not action.unavailable, basis=basis)


def _people_in(choice: a.Choice, scene: Scene, names: Names) -> set[str]:
    return {seen.id for name in choice.roles.values() if (seen := names.find(name, scene.group("people")))}


def _found(names: Names, name: str, likely: list[Seen], scene: Scene | None) -> Seen:
    """With a scene, whatever else is in it will do: the kernel then says why it doesn't suit."""
    if seen := names.find(name, likely) or names.find(name, scene.things if scene else ()):
        return seen
    raise Refused(f"You see no “{name}” here.")


def _named_in(prose: str, scene: Scene) -> list[Seen]:
    """What a line names beyond doubt, leaving out what is only talked about."""
    deeds = regex.sub(r'"[^"]*"|“[^”]*”', " ", prose)
    phrases = phrases_in(deeds, words_of(deeds), scene)
    return [each.candidates[0] for each in phrases if len(each.candidates) == 1 and not each.pronoun]
