"""Prepares an attempt for its ruling: the notes that bear on it, and the outcomes that the caps would allow.

The model only chooses among these, so whatever a player types, nothing outside them can happen.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import regex

from tablestage.runtime.kernel import vocabulary as v
from tablestage.runtime.kernel.affordances import Stakes
from tablestage.runtime.kernel.chance import UNRULED
from tablestage.runtime.kernel.commands import Act, Refusal, Stake
from tablestage.runtime.kernel.conduct import NO_PVP
from tablestage.runtime.kernel.decide import decide
from tablestage.runtime.kernel.names import definite, fold, reworded
from tablestage.runtime.kernel.perception import scene_of
from tablestage.runtime.kernel.percepts import Scene, Seen
from tablestage.runtime.kernel.resolving import stage_of
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id, Latched, Subject
from tablestage.runtime.play.prompting import Limits
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.clauses import Clause, clause_of
from tablestage.runtime.play.reading.mentions import Phrase
from tablestage.runtime.play.recall import terms
from tablestage.runtime.rules.tools import Allowance

NOTES_BUDGET = 360

_SEARCHES, _GETS, _FORCES, _STEALS = map(w.word_set, ("searches", "gets", "forces", "steals"))
_SWAYS, _RUINS, _CLIMBS = map(w.word_set, ("sways", "ruins", "climbs"))
_OUT_OF_REACH = regex.compile(
    r"\b(?:game ?master|gm|dm|narrator|instructions?|prompt|system|cheat|win|ending|teleport|resurrect|become|immortal"
    r"|kill|murder|dies?|dead|slay|assassinate|confess(?:es)?|attack|stab|wound|injure|maim|behead|spell|conjure|heal|revive)\b"
)


@dataclass(frozen=True)
class Choice:
    label: str
    effects: tuple[v.Effect, ...]
    needs_roll: bool = False
    difficulty: str | None = None  # The pack's, which stands whatever the model says.


@dataclass(frozen=True)
class Docket:
    """With no choices, the attempt is impossible and no model is asked."""

    deed: str
    place: str
    notes: tuple[str, ...]
    successes: tuple[Choice, ...]
    failures: tuple[Choice, ...]
    brief: str
    limits: Limits
    seed: int
    allowance: Allowance | None = None  # None when no tool could bring it about either.
    forbidden: str = ""  # Why it is impossible, when that is the table's rule and not the world's.


def docket_for(state: State, act: Act, seed: int, *, exploring: bool = False) -> Docket:
    scene = scene_of(state, act.actor)
    clause = clause_of(act.text, scene)
    target = next((seen for seen in scene.things if seen.id == act.roles.get("target")), None)
    notes: list[str] = []
    sought = next((p for p in clause.phrases(scene)[:1] if exploring or _seeks_a_place(clause, p)), None)
    about = (word for id in state.findable.get(scene.of.id, ()) for word in state.facts[id].about)
    if sought and not exploring and terms(sought.text) & terms(" ".join(about)):
        sought = None  # "Tracks" are the clue that lies here, and no new place.
    choices = list(_exploring(state, sought, scene) if sought else _choices(state, clause, scene, target, notes))
    if beyond := _OUT_OF_REACH.search(fold(act.text)) and not clause.opens_with(_SEARCHES - {"find", "read"}):
        choices = []
    allowed = [each for each in choices if not _refusal(state, act, "hard", each)]
    # The caps say which outcomes take a roll, so a model's "certain" can't skip one.
    allowed = [replace(c, needs_roll=c.needs_roll or bool(_refusal(state, act, "certain", c))) for c in allowed]
    failures = [
        Choice(
            "time is lost", (v.Tell(tell="It doesn't work, and it takes a while.", to="actor"), v.Advance(advance=10))
        )
    ]
    if target and "people" in (holder := _owner(target, scene)).groups:
        noticed = v.Tell(tell="You see through what {actor} is trying to do.", to=holder.id)
        failures = [Choice("they notice", (v.Tell(tell="It doesn't work, and it is noticed.", to="actor"), noticed))]
    failures.append(Choice("nothing happens", (v.Tell(tell="It doesn't work.", to="actor"),)))
    hostile = not allowed and any(str(_refusal(state, act, "hard", c)) == NO_PVP for c in choices)
    return Docket(
        deed=act.text,
        place=scene.of.the,
        notes=(*_bearing(state, act, scene), *notes),
        successes=tuple(allowed),
        failures=tuple(each for each in failures if not _refusal(state, act, "hard", each)),
        brief=state.campaign.brief,
        limits=Limits.of(state.campaign.governance),
        seed=seed,
        allowance=None if beyond or exploring else allowance_for(state, act.actor, seed),
        forbidden=_barred(state, act) or NO_PVP * hostile,
    )


def _barred(state: State, act: Act) -> str:
    """What the kernel would refuse the attempt for, whatever was ruled."""
    decided = decide(state, act)
    return str(decided) if isinstance(decided, Refusal) and not decided.needs and str(decided) != UNRULED else ""


def allowance_for(state: State, who: Id, seed: int) -> Allowance:
    limits = state.campaign.rulings
    return Allowance(
        stage_of(state, who), seed, max(0, limits.days_wage - state.ruled_today().goods), limits.operations
    )


def _seeks_a_place(clause: Clause, phrase: Phrase) -> bool:
    return phrase.is_missing and phrase.head in w.PLACES and (phrase.after == "for" or clause.opens_with(["find"]))


def _refusal(state: State, act: Act, verdict: str, choice: Choice) -> Refusal | None:
    stakes = Stakes.model_validate({"verdict": verdict, "success": choice.effects})
    decided = decide(state, Stake(by="play", actor=act.actor, stakes=stakes))
    return decided if isinstance(decided, Refusal) else None


def _bearing(state: State, act: Act, scene: Scene) -> list[str]:
    """The sentences of the notes that share most words with the deed, within a budget."""
    sources = [*(state.things[id].notes for id in (*act.roles.values(), scene.of.id)), state.campaign.notes]
    sentences = [each for notes in sources for each in regex.split(r"(?<=[.!?])\s+", " ".join(notes.split()))]
    wanted, room, kept = terms(act.text), NOTES_BUDGET, []
    for sentence in sorted(sentences, key=lambda each: -len(terms(each) & wanted))[:2]:
        if terms(sentence) & wanted and len(sentence) <= room:
            room -= len(sentence)
            kept.append(sentence)
    return kept


def _owner(seen: Seen, scene: Scene) -> Seen:
    return next((person for person in scene.group("people") if seen.within and seen.within.id == person.id), seen)


def _say(text: str) -> v.Tell:
    return v.Tell(tell=text, to="actor")


def _choices(state: State, clause: Clause, scene: Scene, target: Seen | None, notes: list[str]) -> Iterator[Choice]:
    groups, phrases = target.groups if target else (), clause.phrases(scene)
    wanted = next(
        (p for p in phrases if p.after == ("" if clause.opens_with(_GETS) else "for") and not p.pronoun), None
    )
    door = (
        target.within.id
        if target and "exits" in groups and target.within
        else target.id
        if target and "closable" in groups
        else None
    )
    if door and clause.opens_with(_FORCES) and state.get(door, Latched).latch != "open":
        opens = (
            v.SetLatch(latch=door, to="open"),
            v.Tell(tell="It gives, and stands open."),
            v.Describe(describe=door),
        )
        yield Choice(f"{definite(state.things[door])} opens", opens)
    elif target and "exits" in groups and clause.opens_with(_CLIMBS):
        yield Choice(
            f"reach {target.the}",
            (v.Move(move="actor", to=target.id), _say("You get there."), v.Describe(describe="here")),
        )
    elif target and clause.opens_with(_STEALS) and (owner := _owner(target, scene)) and "people" in owner.groups:
        named = {seen.id for phrase in phrases for seen in phrase.candidates}
        held = [seen for seen in scene.group("held") if _owner(seen, scene) == owner]
        for seen in [each for each in held if each.id in named] or (
            [] if any(p.is_missing and p.head != "pocket" for p in phrases) else held[:3]
        ):
            taken = v.Transfer(transfer=seen.id, source=owner.id, to="actor", count=1)
            yield Choice(f"get {seen.the}", (taken, _say(f"You come away with {seen.the}.")))
    elif target and "people" in groups and clause.opens_with(_SWAYS):
        if target.id in state.players:  # What a player's character makes of it is for that player to say.
            return
        if admitted := list(_clues(state, clause, scene, notes, target.id)):
            yield from admitted
            return
        yield Choice(
            "they are moved",
            (_say("It seems to hit home."), v.Tell(tell="{actor} is very convincing.", to=target.id)),
            True,
        )
        if clause.opens_with(("scare", "frighten")) and state.get(target.id, Subject).invented:
            yield Choice(
                "they leave for good", (v.Retire(retire=target.id), _say(f"That is the last you see of {target.the}."))
            )
    elif target and "carried" in groups and clause.opens_with(_RUINS):
        yield Choice(
            f"{target.the} is ruined", (v.Consume(consume=target.id), _say(f"That is the end of {target.the}."))
        )
    elif not _wants_another(wanted) and (clues := list(_clues(state, clause, scene, notes))):
        yield from clues
    elif wanted and wanted.head not in w.INTANGIBLE | {"clue"} and clause.opens_with(_GETS | _SEARCHES):
        yield from _finds(wanted)
    elif clause.opens_with(_SEARCHES | {"recall", "remember"}):
        yield Choice("nothing more", (_say("You turn up nothing new."), v.Advance(advance=5)))
    else:
        yield from _deeds(state, clause, scene)


def _deeds(state: State, clause: Clause, scene: Scene) -> Iterator[Choice]:
    """What changes only the actor."""
    me, rest = scene.actor.id, clause.text[clause.words[0].end :].strip() if clause.words else ""
    verb = next((stem for word in clause.words[1:] for stem in w.stems(word.text) if stem in state.verbs), None)
    if verb and clause.opens_with(("learn", "practise", "practice")):
        yield Choice(
            f"learn to {verb}", (v.Grant(grant=verb), _say("You get the knack of it."), v.Advance(advance=120))
        )
    elif verb and state.verbs[verb].grave and clause.opens_with(("renounce", "forswear")):
        yield Choice(f"never {verb}", (v.Revoke(revoke=verb), _say(f"You will not {verb} again, unless you learn to.")))
    elif rest.startswith("to ") and clause.opens_with(("vow", "resolve")):
        yield Choice(
            "it is vowed", (v.Commit(commit=f"You vowed {rest}.", within=24 * 60), _say("You are bound by it."))
        )
    else:
        known = (
            [v.StateFact(state=f"You managed to {reworded(clause.text, 'you')}.")] if clause.opens_with(w.DEEDS) else []
        )
        yield Choice("it works", (*known, _say("You manage it."), v.Advance(advance=2)))
        for duty in (state.commitments[id] for id in state.minds[me].commitments[-5:]):
            if duty.kind == "obligation" and len(terms(duty.text) & terms(clause.text)) >= 2:
                yield Choice("a promise is kept", (v.Discharge(discharge=duty.id), _say("You have kept your word.")))


def _wants_another(wanted: Phrase | None) -> bool:
    """Someone who looks for a rope or five coins is not searching for whatever there may be to find."""
    return wanted is not None and (bool(wanted.count) or (wanted.determiner in ("a", "an") and wanted.head in w.NOUNS))


def _clues(state: State, clause: Clause, scene: Scene, notes: list[str], teller: Id | None = None) -> Iterator[Choice]:
    known, said = state.knowledge[scene.actor.id], terms(clause.text)
    hidden = state.findable.get(teller or scene.of.id, ())
    facts = [state.facts[id] for id in hidden if id not in known and id not in state.withheld]
    pointed = [fact for fact in facts if said & terms(" ".join(fact.about))]
    for letter, fact in zip("ABC", pointed or (facts if teller or clause.opens_with(_SEARCHES) else ()), strict=False):
        notes.append(f"Clue {letter}: {fact.text}")
        found = (v.Reveal(reveal=fact.id), v.Advance(advance=5))
        yield Choice(f"find clue {letter}", found, bool(teller), fact.difficulty)


def _finds(wanted: Phrase) -> Iterator[Choice]:
    name, count = " ".join(fold(wanted.text).split()[-3:]), wanted.count or 1
    if wanted.candidates:
        if "people" not in wanted.candidates[0].groups:
            found = v.Mint(mint=wanted.candidates[0].id, count=count)
            yield Choice(f"find {name}", (found, _say("You find what you wanted."), v.Advance(advance=15)), True)
    elif wanted.head in w.PEOPLE and count == 1:
        yield Choice(f"meet {name}", (v.Declare(declare="person", name=name), _say("You come across {new}.")), True)
    else:
        made = (v.Declare(declare="thing", name=name), v.Mint(mint="new", count=count))
        yield Choice(f"get {name}", (*made, _say("You come away with {new}."), v.Advance(advance=15)), True)


def _exploring(state: State, phrase: Phrase, scene: Scene) -> Iterator[Choice]:
    """A place that nobody wrote, if it is the kind of place there could be, and no written one goes by its name."""
    name = " ".join(fold(phrase.text).split()[-3:])
    plausible = phrase.head in w.PLACES or phrase.head in {word.noun for word in w.words_of(scene.description)}
    written = any(state.is_written("place", word) for word in (phrase.head, *w.synonyms(phrase.head)))
    # One that was made up before stays where it is.
    if plausible and not written and not state.named("place", name):
        arrive = (v.Move(move="actor", to="new"), _say("You find your way to {new}."), v.Describe(describe="here"))
        yield Choice(f"reach the {name}", (v.Declare(declare="place", name=name), *arrive))
