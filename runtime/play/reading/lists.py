"""Makes a clause for each member of a list: "take the lamp and the key", "give Ulf and Greta a coin each"."""

from collections.abc import Sequence
from dataclasses import dataclass

from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.percepts import Scene
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.amounts import is_counting
from tablestage.runtime.play.reading.binding import bind
from tablestage.runtime.play.reading.clauses import JOINT, Clause, clause_of
from tablestage.runtime.play.reading.evidence import is_evident
from tablestage.runtime.play.reading.exclusions import set_aside
from tablestage.runtime.play.reading.mentions import Phrase, is_person, phrases_in

_ONE_BY_ONE = ("take", "drop", "open", "close", "look", "give", "trade")
_PLACING = w.PREPOSITIONS | {"here", "there"}
_ENDINGS = _PLACING | {"each", "apiece", "too", "as", "also", "both", "x"}


@dataclass(frozen=True)
class _Member:
    text: str
    phrases: list[Phrase]

    @property
    def words(self) -> list[str]:
        return [word.text for word in w.words_of(self.text)]

    @property
    def person(self) -> Phrase | None:
        return next((each for each in self.phrases if any(map(is_person, each.candidates[:1]))), None)

    @property
    def thing(self) -> Phrase | None:
        return next((each for each in self.phrases if each is not self.person and not each.after), None)


def spelt_out(clause: Clause, scene: Scene, verbs: Sequence[Affordance]) -> list[str]:
    """The clause stays whole if it has no list, or one that can't be done member by member."""
    if not clause.meant or not JOINT.search(clause.text) or set_aside(clause.words):
        return [clause.text]
    commanded = [each for each in clause.commands(verbs)[:1] if each[0].verb in _ONE_BY_ONE]
    cued = [(each, 1) for each in verbs if each.verb in _ONE_BY_ONE and clause.opens_with(each.cues)]
    for affordance, skip in commanded or cued:
        start = clause.words[skip].start if skip < len(clause.words) else len(clause.text)
        members = _members(clause.text[start:], scene)
        texts = [clause.text[:start] + text for text in _each_of(members, affordance.verb)] if members[1:] else []
        if texts and (commanded or all(_is_plainly(affordance, clause_of(text, scene), scene) for text in texts)):
            return texts
    return [clause.text]


def _each_of(members: list[_Member], verb: str) -> list[str]:
    phrases = [phrase for each in members for phrase in each.phrases]
    if verb in ("give", "trade") and any(each.after in ("for", "with") and each.candidates for each in phrases):
        return []  # A price can't be shared out, and a trade has one thing on each side.
    people = [each.person for each in members if each.person]
    if verb == "give" and people:
        return _gifts(members) if all(each.after in ("", "to") and not each.owner for each in people) else []
    others_act = any(each.person and not (each.person.after or each.person.owner) for each in members[1:])
    return [] if others_act and verb != "look" else _alike(members)  # "I take the lamp and Ulf the key".


def _is_plainly(affordance: Affordance, clause: Clause, scene: Scene) -> bool:
    phrases = clause.phrases(scene)
    return is_evident(bind(affordance, phrases, scene), clause, phrases)


def _members(text: str, scene: Scene) -> list[_Member]:
    """Whatever follows the list stays with its last member."""

    def member(text: str) -> _Member:
        phrases = phrases_in(text, w.words_of(text), scene)
        return _Member(text, [each for each in phrases if each.candidates or (each.is_missing and each.determiner)])

    joints = list(JOINT.finditer(text))
    members: list[_Member] = []
    start = 0
    for joint, end in zip(joints, [*(each.start() for each in joints), len(text)][1:], strict=True):
        before, following = member(text[start : joint.start()]), member(text[joint.end() : end])
        if not _goes_on(before, following, by_comma=joint[0].strip() == ","):
            break
        members, start = [*members, before], joint.end()
    return [*members, member(text[start:])]


def _goes_on(before: _Member, following: _Member, *, by_comma: bool) -> bool:
    if not (before.phrases and following.phrases) or not (w.JOINERS | {"between"}).isdisjoint(before.words):
        return False
    first, words = following.phrases[0], following.words
    if first.candidates and first.candidates == before.phrases[-1].candidates and len(following.phrases) == 1:
        return False  # "Greta, the farmer".
    leads = not any(word.is_content and not first.amount for word in w.words_of(following.text)[: first.first])
    named = bool(first.candidates) or first.determiner == "the" or first.head in w.THINGS
    rest = words[first.last + 1 :]
    # "The knife stays with me" and "Ulf takes the apple" are remarks. "Ulf the apple" is a gift.
    gift = first is following.person and rest[:1] and (rest[0] in w.DETERMINERS or is_counting(rest[0], "of"))
    ends = not rest or first.owner or gift or rest[0].rstrip("0123456789") in _ENDINGS
    placed = not first.after or (first.after == "to" and first is following.person)
    return leads and named and ends and placed and not (by_comma and rest and rest[0] in w.PREPOSITIONS - {"to"})


def _gifts(members: list[_Member]) -> list[str]:
    """A member takes the receiver or the gift that it lacks from the one before, or else from the one after."""
    texts = []
    for at, member in enumerate(members):
        nearest = (*reversed(members[: at + 1]), *members[at + 1 :])
        person = next((each.person for each in nearest if each.person), None)
        source = next((each for each in nearest if each.thing), None)
        if not (source and source.thing) or (not member.person and "to" in member.words):
            return []
        if source is member:
            texts.append(f"{member.text} to {person.text}" if person and not member.person else member.text)
        elif person and _is_for_each(source.thing, members):
            texts.append(f"{source.thing.count or 1} {source.thing.text} to {person.text}")
        else:
            return []
    return texts


def _is_for_each(gift: Phrase, members: list[_Member]) -> bool:
    """ "Give Ulf and Greta four coins" doesn't say who gets how many."""
    each = any(word in ("each", "apiece") for member in members for word in member.words)
    return bool(gift.count and each) or (gift.determiner in ("a", "an") and not (gift.amount or gift.plural))


def _alike(members: list[_Member]) -> list[str]:
    """What stands before the list and after it goes for every member: "look under...", "...in the chest"."""
    last = members[-1]
    before = f"{members[0].phrases[0].after} ".lstrip()
    after = [word for word in w.words_of(last.text)[last.phrases[0].last + 1 :] if word.text in _PLACING]
    ending = f" {last.text[after[0].start :]}" if after else ""
    return [
        f"{before * bool(at)}{each.text}{ending * (each is not last and len(each.phrases) == 1)}"
        for at, each in enumerate(members)
    ]
