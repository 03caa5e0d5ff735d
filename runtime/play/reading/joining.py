"""Makes one act of the clauses that describe one: "reaches over and lifts the tome", "grabs her and squeezes".

Only what changes nothing is ever left out, and a gesture that tells others something is kept.
"""

from collections.abc import Sequence

import regex

from tablestage.runtime.kernel.commands import Act
from tablestage.runtime.kernel.percepts import Scene
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.clauses import Clause, clause_of
from tablestage.runtime.play.reading.mentions import is_person
from tablestage.runtime.play.reading.results import Ask, Part
from tablestage.runtime.play.reading.ways import is_direction

_LONGEST_DEED = 300
_OPENING = ("open", "lift", "raise", "pull", "push", "swing", "throw", "flip", "slide", "ease", "heave")
_CLOSES_IN = regex.compile(r"(?:close|advance)s? (?:in )?(?:on|with) ")
_ON_THE_SPOT = ("reach", "lean", "turn", "stoop", "bend", "crouch", "squat", "kneel", "stand")


def only_prepares(clause: Clause, following: Part, scene: Scene) -> bool:
    """Whether the clause is only the first movement of the next: "I walk over and...", "I draw my knife and..."."""
    if not following.continues or not clause.meant or clause.tries:
        return False
    if not following.speech and clause_of(following.text, scene).opens_with(w.GESTURES - {"swallow", "gulp"}):
        return False
    phrases = [phrase for phrase in clause.phrases(scene) if phrase.candidates or phrase.is_missing]
    named = [phrase.candidates[0] for phrase in phrases if phrase.candidates]
    portions = (
        clause.opens_with(("tear", "break", "cut", "slice")) and clause.words[1:2] and clause.words[1].text == "off"
    )
    if (named or len(clause.words) == 1) and (clause.opens_with(w.READYING) or portions) and not following.speech:
        return all("carried" in seen.groups and "closable" not in seen.groups for seen in named)
    if _CLOSES_IN.match(clause.lowered) and named and all(map(is_person, named)):
        return True
    if not clause.opens_with(w.POSTURES) or _leaves(clause):
        return False
    in_the_room = all(
        phrase.after in ("to", "toward", "towards", "over", "across", "beside", "by", "behind", "round", "around")
        and (phrase.candidates or phrase.head in w.FURNITURE)
        for phrase in phrases
    )
    return in_the_room and not any("exits" in seen.groups for seen in named)


def implied(ask: Ask, clause: Clause, named: Sequence[Id], scene: Scene) -> Act | Ask:
    """A bare verb acts on what its sentence has just named: "I raise the bottle and drink"."""
    meant = [id for id in named if id in ask.options]
    if not ask.act or not ask.role or ask.act.verb not in ("use", "attack", "open", "take") or len(meant) != 1:
        return ask
    if any(phrase.is_missing or phrase.candidates or phrase.pronoun for phrase in clause.phrases(scene)):
        return ask
    return ask.act.model_copy(update={"roles": ask.act.roles | {ask.role: meant[0]}})


def opens_again(act: Act, following: Part, scene: Scene) -> bool:
    """In "unlock the chest and lift the lid", the first clause has already opened it."""
    clause = clause_of(following.text, scene)
    opens = clause.opens_with(["open"]) or not {"open", "lid"}.isdisjoint(word.text for word in clause.words)
    if (
        act.verb != "open"
        or following.speech
        or not following.continues
        or not opens
        or not clause.opens_with(_OPENING)
    ):
        return False
    named = [phrase for phrase in clause.phrases(scene) if phrase.head not in ("open", "wide", "lid")]
    return all(any(seen.id in act.roles.values() for seen in phrase.candidates[:1]) for phrase in named)


def joined(before: Sequence[Act], act: Act, part: Part, scene: Scene) -> list[Act]:
    """The acts so far, with one more. `before` is empty when the clause before this one has already been done."""
    if not before:
        return [] if part.continues and _is_incidental(act, scene) else [act]
    *earlier, last = before
    if last.verb == act.verb == "emote":
        return [*earlier, act.model_copy(update={"text": f"{last.text} and {act.text}"})]
    if not part.continues:
        says_it_again = act.verb in ("take", "open", "close", "look") and (last.verb, last.roles) == (
            act.verb,
            act.roles,
        )
        return [*before] if says_it_again and part.starred else [*before, act]
    if last.verb == act.verb == "attempt":
        first, second = (last, act) if _is_deed(last) or not _is_deed(act) else (act, last)
        text = f"{last.text} and {act.text}" if first is last else act.text
        return [*earlier, first.model_copy(update={"text": text[:_LONGEST_DEED], "roles": second.roles | first.roles})]
    if _is_incidental(act, scene):
        return list(before)
    return [*earlier, act] if _leads_up(last, act, scene) else [*before, act]


def _leaves(clause: Clause) -> bool:
    """One goes up or in to another place, but stands up, leans in and walks up to someone where one is."""
    directed = any(is_direction(word.text) for word in clause.words) and "up to" not in clause.lowered
    return directed and not clause.opens_with(_ON_THE_SPOT)


def _is_deed(attempt: Act) -> bool:
    return attempt.text.partition(" ")[0] in w.DEEDS


def _is_incidental(act: Act, scene: Scene) -> bool:
    if act.verb == "attempt":
        return not _is_deed(act) and not any(
            p.is_missing or p.candidates for p in clause_of(act.text, scene).phrases(scene)
        )
    doings = (each.partition(" ")[0] for each in act.text.split(" and "))
    return act.verb == "emote" and all(w.EXPRESSIVE.isdisjoint(w.stems(verb)) for verb in doings)


def _leads_up(first: Act, second: Act, scene: Scene) -> bool:
    if first.verb == "emote":
        return _is_incidental(first, scene)
    if second.verb == "say":
        return first.verb == "look" and any(
            is_person(seen) and seen.id in first.roles.values() for seen in scene.things
        )
    if first.verb == "attempt":
        return second.verb != "emote" and not _is_deed(first)
    return first.verb == second.verb and first.roles == second.roles
