"""Shapes of clause that say what is meant where the verb alone would mislead."""

from collections.abc import Sequence
from itertools import takewhile

import regex

from tablestage.runtime.kernel.acts import GOODS
from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.names import name_words
from tablestage.runtime.kernel.percepts import Scene, Seen
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.binding import Binding, bind
from tablestage.runtime.play.reading.clauses import Clause
from tablestage.runtime.play.reading.exclusions import set_aside
from tablestage.runtime.play.reading.mentions import Phrase, is_person, phrases_in

_SURVEYS = regex.compile(r"\b(?:scan|survey|a?round\b|about\b)")
_FOR_A_TIME = regex.compile(r"\w+ (?:\w+ )?for (?:\w+ ){1,3}(?:minute|hour)s?")
_LID = regex.compile(r"(?:take|lift|pull|remove|raise|pop|slide)s? (?:off )?(?:the|its) (?:lid|cover|top)\b")
_EVERYTHING = regex.compile(
    r"(?:all|everything|it all|them all|the lot|whatever'?s?(?: is)?|what's|what is)"
    r"(?: (?:here|there)|(?P<within> (?:inside|in|from|on|out of)\b.*))?"
)
_VISTAS = w.word_set("vistas")
_QUALITIES = frozenset().union(*w.CONTRASTS, ("old", "great", "big", "small", "little", "large"))


def words_of_a_look(clause: Clause, phrases: list[Phrase]) -> int:
    """How many words "take a good long look" takes up, or 0 if the clause opens otherwise."""
    if not phrases or not clause.opens_with(("take", "have", "get", "sneak", "steal")):
        return 0
    return phrases[0].last + 2 if phrases[0].head in ("look", "peek", "gander", "glance", "squint") else 0


def surveys(clause: Clause, place: Phrase) -> bool:
    """ "Scan the beach" is a look around, whatever this place is called."""
    return place.head in _VISTAS or (place.head in w.PLACES and _SURVEYS.search(clause.lowered) is not None)


def verbless_gift(clause: Clause, give: Affordance, scene: Scene, verbs: Sequence[Affordance]) -> Binding | None:
    """ "Cheese to Hattie"."""
    things = [phrase for phrase in clause.phrases(scene, 0) if phrase.text not in ("goes", "go")]
    if clause.has_subject or [phrase.after for phrase in things] != ["", "to"] or clause.commands(verbs):
        return None
    binding = bind(give, things, scene)
    certain = not binding.open_roles and binding.is_usual and not things[0].pronoun and not things[1].owner
    # A word before the noun that is no part of its name may be a verb: "show cheese to Hattie".
    verbless = certain and set(name_words(things[0].text)[:-1]) <= set(name_words(binding.main.name))
    return binding if verbless else None


def all_to_take(clause: Clause, scene: Scene, verbs: Sequence[Affordance]) -> list[Seen] | None:
    """For "take everything", and "take it all from the chest". None for any other clause."""
    skip = next((skip for each, skip in clause.commands(verbs) if each.verb == "take"), 0)
    if not (skip and clause.meant):
        return None
    aside = set_aside(clause.words)
    kept = " ".join(word.text for at, word in enumerate(clause.words) if at >= skip and at not in aside).rstrip(" ,")
    if not (found := _EVERYTHING.fullmatch(kept)):
        return None
    excepted = phrases_in(clause.text, [clause.words[at] for at in aside], scene)
    left = {*scene.fixed, *(seen.id for phrase in excepted for seen in phrase.best)}
    loose = [seen for seen in scene.group("lying") if seen.id not in left]
    holders = {seen.within.id for seen in loose if seen.within}
    named = [seen.id for phrase in clause.phrases(scene, skip) if phrase.after for seen in phrase.candidates[:1]]
    source = named or ([id for id in scene.focus if id in holders][:1] if found["within"] else [])
    return [seen for seen in loose if not source or (seen.within and seen.within.id in source)]


def names_a_possession(phrases: list[Phrase]) -> bool:
    """ "Leave my staff" is no departure."""
    return any("carried" in seen.groups and not phrase.after for phrase in phrases[:1] for seen in phrase.candidates)


def missing_means(clause: Clause, phrases: list[Phrase]) -> Phrase | None:
    """The tool or the payment that a clause counts on and the actor lacks."""
    for drawn in phrases[:1] if clause.opens_with(w.READYING) else ():
        if drawn.is_missing and drawn.determiner == "my" and drawn.head in w.WEAPONS:
            return drawn
    lacking = (phrase for phrase in phrases if phrase.after == "with" and phrase.is_missing)
    return next(
        (p for p in lacking if clause.opens_with(["pay"]) or (p.determiner == "my" and p.head in w.THINGS)), None
    )


def missing_gift(clause: Clause, phrases: list[Phrase], give: Affordance) -> Phrase | None:
    """What "I toss Ulf the grenade" would give, when there is none."""
    if len(phrases) != 2 or not clause.opens_with(give.cues) or any(p.after or p.owner for p in phrases):
        return None
    person, thing = phrases
    return thing if any(map(is_person, person.candidates)) and thing.is_missing and thing.head in w.THINGS else None


def moves_in_the_room(clause: Clause, phrases: list[Phrase]) -> bool:
    """ "I walk over to the window"."""
    if len(phrases) != 1 or not clause.opens_with(w.POSTURES):
        return False
    (goal,) = phrases
    there = any(map(is_person, goal.candidates[:1])) or (goal.is_missing and goal.head in w.FURNITURE)
    return there and goal.after in ("to", "toward", "towards", "beside", "by")


def is_a_feat(clause: Clause, unknown: Phrase) -> bool:
    """ "Walk the tightrope" and "squeeze behind the crates" name no destination."""
    if unknown.after:
        return unknown.after in ("behind", "under", "beneath", "underneath", "between", "along")
    return clause.opens_with(("walk", "run"))


def lifts_a_lid(clause: Clause) -> bool:
    """ "Take the lid off the basket" opens it."""
    return _LID.match(clause.lowered) is not None


def looks_over(clause: Clause) -> bool:
    """ "Give him a once-over"."""
    return clause.opens_with(["give"]) and "once over" in clause.lowered


def passes_time(clause: Clause, phrases: list[Phrase]) -> bool:
    """ "Soak for half an hour"."""
    idle = not any(phrase.candidates or phrase.pronoun for phrase in phrases)
    return idle and not clause.opens_with(w.STATES) and _FOR_A_TIME.fullmatch(clause.lowered) is not None


def has_an_object(clause: Clause, phrases: list[Phrase]) -> bool:
    """Whether an unknown verb is done to something other than the actor, which makes it more than a gesture."""
    return _acts_outward(phrases) and not clause.opens_with(w.GESTURES | w.EXPRESSIVE)


def works_a_thing(clause: Clause, phrases: list[Phrase]) -> bool:
    """ "Clear the rubble" is a deed, though it opens with a verb of the body."""
    if not clause.opens_with(w.GESTURES - w.EXPRESSIVE) or not _acts_outward(phrases):
        return False
    thing = phrases[0]
    fixed = thing.is_missing or thing.head in w.PARTS or any("closable" in seen.groups for seen in thing.candidates[:1])
    return fixed and thing.head not in w.FURNITURE


def _acts_outward(phrases: list[Phrase]) -> bool:
    if not phrases or phrases[0].first != 1 or phrases[0].determiner != "the":
        return False
    return not any(phrase.head in w.BODY or phrase.determiner in ("my", "his", "her") for phrase in phrases)


def is_remark(clause: Clause, verbs: Sequence[Affordance]) -> bool:
    """A small model takes verbless talk for a gesture, but a gesture has a subject, a known verb or a body."""
    if clause.has_subject or any(word.noun in w.BODY for word in clause.words):
        return False
    known = w.GESTURES.union(w.POSTURES, *(each.cues for each in verbs), *(each.words for each in verbs))
    return not clause.words[0].text.endswith("ing") and not clause.opens_with(known)


def is_scenery(unknown: Phrase, phrases: list[Phrase], verb: str, scene: Scene) -> bool:
    """Scenery is there, though no verb handles it. So is any part of it: "the valve of the great lamp"."""
    described = name_words(scene.description)
    if verb not in ("look", "open", "close"):
        return unknown.head in described
    wholes = takewhile(lambda phrase: phrase.after in ("of", "on"), phrases[phrases.index(unknown) + 1 :])
    nouns = {noun for phrase in (unknown, *wholes) for noun in name_words(phrase.text)} - _QUALITIES
    furnished = verb == "look" and unknown.head in w.FURNITURE
    return furnished or not nouns.isdisjoint((*described, *name_words(scene.of.name)))


def names_scenery(phrase: Phrase, scene: Scene) -> bool:
    """In the place's own words, "the great lamp" is scenery, though "lamp" alone would do for a lantern here."""
    said, described = set(name_words(phrase.text)), {*name_words(scene.description), *name_words(scene.of.name)}
    if len(said) < 2 or not phrase.candidates or not said <= described:
        return False
    return all(
        seen.groups[0] in GOODS and said.isdisjoint(name_words(" ".join((seen.name, *seen.aliases))))
        for seen in phrase.candidates
    )


def bargains(gift: Binding) -> bool:
    """What is handed over "for the lantern" is a price, and no gift."""
    wanted = (seen for phrase in gift.left if phrase.after == "for" for seen in phrase.candidates[:1])
    return any(seen.groups[0] in ("lying", "held", "wares") for seen in wanted)
