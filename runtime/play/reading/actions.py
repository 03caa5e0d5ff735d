"""Reads a clause as one of the actions that the rules list for the actor. The words for them are the engine's."""

from dataclasses import replace

import regex

from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.commands import Act
from tablestage.runtime.kernel.percepts import Scene, Seen
from tablestage.runtime.kernel.sheets import Action
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.binding import likeliest
from tablestage.runtime.play.reading.clauses import Clause
from tablestage.runtime.play.reading.mentions import Phrase, is_person
from tablestage.runtime.play.reading.results import Absent, Ask
from tablestage.runtime.rules.resolver import Repertoire

VERB = "rules action"

_CARRIERS = frozenset(("cast", "use", "drink", "quaff", "take", "make", "do", "enter", "feed", "pour", "activate"))
_ONLY_ABOUT = frozenset(("look", "read", "study", "examine", "recall", "remember", "learn", "think", "buy", "sell"))
_DONE = regex.compile(r"(?:pass|done|am done|skip|(?:end|finish|skip|pass) (?:my |the |of )?turn|end|that's it)")
_SELF = frozenset(("me", "myself", "self", "himself", "herself", "themself"))
_EVERYONE = frozenset(("them", "all", "everyone", "everybody", "enemies", "foes"))


def action_in(clause: Clause, scene: Scene, verbs: list[Affordance], rules: Repertoire) -> Act | Ask | Absent | None:
    if not clause.meant or not clause.words:
        return None
    if scene.foes is not None and _DONE.fullmatch(clause.lowered):
        return Act(actor=scene.actor.id, verb="wait")
    found = [
        (span, action)
        for action in rules.actions
        for wording in action.words
        if (span := _span(clause, wording)) and _calls_for(clause, span, action, wording in rules.reserved)
    ]
    if found:
        span, action = max(found, key=lambda each: (len(each[0]), not each[1].unavailable))
        rest = replace(clause, words=clause.words[: span.start] + clause.words[span.stop :])
        # "I dodge the cart" and "I shove the door" are ordinary English.
        plain = span == range(1) and action.kind != "cast"
        phrases = rest.phrases(scene, 1 if span.start else 0)
        if not (plain and _is_about_something_else(phrases, action, scene)):
            return _aimed(action, rest, phrases, scene, clause.text)
    commanded = {each.verb for each, _ in clause.commands(verbs)} - {"attack", "use"}
    casts = clause.opens_with(["cast"]) and (len(clause.words) < 2 or clause.words[1].text not in w.FUNCTION_WORDS)
    reserved = any(_span(clause, each) for each in (*rules.reserved, "spell")) and not clause.opens_with(_ONLY_ABOUT)
    return Absent(phrase=clause.text, verb="cast") if (casts or reserved) and not commanded else None


def act_of(action: Action, actor: Id, targets: tuple[Id, ...], written: str = "") -> Act:
    if action.kind == "attack" and len(targets) == 1:
        return Act(actor=actor, verb="attack", roles={"target": targets[0]}, action=action, written=written)
    return Act(actor=actor, verb=VERB, action=action, targets=targets, written=written)


def _span(clause: Clause, wording: str) -> range | None:
    """Where the wording stands in the clause, with or without its spaces: "firebolt"."""
    wanted = [word.text for word in w.words_of(wording)]
    said = [word.text for word in clause.words]
    for start in range(len(said)) if wanted else ():
        opens = wanted[0] in (said[start], *w.stems(said[start]))
        if opens and said[start + 1 : start + len(wanted)] == wanted[1:]:
            return range(start, start + len(wanted))
        for length in (1, 2):
            if "".join(said[start : start + length]) == "".join(wanted):
                return range(start, start + length)
    return None


def _calls_for(clause: Clause, span: range, action: Action, reserved: bool) -> bool:
    if reserved:
        return not span.start or not clause.opens_with(_ONLY_ABOUT)
    if action.kind == "cast" and span.start:
        return clause.opens_with(("cast", "use")) and span.start <= 4
    if action.kind == "cast":  # A spell may be called "light" or "sleep".
        return _span(clause, action.name.lower()) != span or len(span) > 1
    before = (word.text for word in clause.words[1 : span.start])
    carried = clause.opens_with(_CARRIERS) and (len(span) > 1 or all(word in w.DETERMINERS for word in before))
    return not span.start or (carried and not (action.item and clause.opens_with(["take"])))


def _is_about_something_else(phrases: list[Phrase], action: Action, scene: Scene) -> bool:
    if scene.foes is None and action.unavailable:
        return True
    direct = next((phrase for phrase in phrases if not phrase.after and phrase.text not in _SELF), None)
    if direct is None or direct.pronoun or any(map(is_person, direct.candidates)):
        return False
    return action.aim != "nobody" or scene.foes is None


def _aimed(action: Action, clause: Clause, phrases: list[Phrase], scene: Scene, written: str) -> Act | Ask | Absent:
    me, said = scene.actor.id, {word.text for word in clause.words}
    if action.aim == "nobody" or action.unavailable:
        return Act(actor=me, verb=VERB, action=action.model_copy(update={"aim": "nobody"}), written=written)
    foes = [seen for seen in scene.group("people") if seen.id in (scene.foes or ())]
    targets = [me] if action.aim == "friend" and said & _SELF else []
    for phrase in phrases:
        named = _people_in(phrase)
        if len(named) > 1 and not (phrase.plural and action.most_targets > 1):
            if (one := likeliest(named, scene)) is None:
                return _who(action, named)
            named = [one]
        if not named and phrase.is_missing and phrase.after in ("at", "on") and phrase.head not in {*_SELF, *_EVERYONE}:
            return Absent(phrase=phrase.text, verb="attack")
        targets += (seen.id for seen in named)
    if not targets and action.aim == "foe":
        meant = foes if action.most_targets > 1 else [one] if (one := likeliest(foes, scene)) else []
        if not meant:
            return _who(action, foes or scene.group("people"))
        targets = [seen.id for seen in meant]
    if not targets and (fallen := [seen for seen in scene.group("people") if seen.down and not seen.nameless]):
        return _who(action, fallen, "yourself")
    return act_of(action, me, tuple(dict.fromkeys(targets or [me]))[: action.most_targets], written)


def _people_in(phrase: Phrase) -> list[Seen]:
    scores = phrase.scores or tuple(range(len(phrase.candidates), 0, -1))
    people = [(score, seen) for score, seen in zip(scores, phrase.candidates, strict=True) if is_person(seen)]
    best = [seen for score, seen in people if score == people[0][0]]
    return [seen for seen in best if "people" in seen.groups] or best


def _who(action: Action, options: list[Seen], *more: str) -> Ask:
    names = " or ".join([*(seen.the for seen in options[:8]), *more])
    return Ask(text=f"{action.name} needs a target{f': {names}' if names else ''}. Say it again, with the name.")
