"""Reads a clause as a move on a fight's grid: "I close on the archer", "back away", "move ten feet north"."""

from collections.abc import Sequence
from typing import cast

import regex

from tablestage.runtime.kernel.boards import FEET, STEPS, Facing, Stride
from tablestage.runtime.kernel.percepts import Scene, Seen
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.binding import likeliest
from tablestage.runtime.play.reading.clauses import Clause
from tablestage.runtime.play.reading.mentions import Phrase

# What a click on the map sends. No token's name has a comma in it.
_EXACT = regex.compile(
    r"(?i)(?:i )?(?P<verb>move|dash|disengage) (?:(?P<token>[^\n]{1,80}?) )??to (?:square )?"
    r"(?P<x>[0-9]{1,4}), ?(?P<y>[0-9]{1,4})\.?"
)
_HURRIED = frozenset(("dash", "sprint", "disengage"))
_ON_THE_GRID = frozenset("move step shift edge inch sidestep circle advance back fall dart".split())  # noqa: SIM905
_LEAVING = frozenset("go head walk run rush hurry retreat withdraw creep stride slip scramble crawl".split())  # noqa: SIM905
_CHASING = frozenset(("approach", "chase", "pursue", "engage", "hunt", "rush", "advance", "explore"))
_MOVING = _HURRIED | _ON_THE_GRID | _LEAVING | _CHASING | {"close", "get", "keep", "stand", "put", "pull", "draw"}
_COVERING = frozenset(("take", "find", "seek", "duck", "dive", "hide", "shelter", "crouch")) | _MOVING
_COVER = regex.compile(r"\b(?:cover|behind|out of (?:\w+ )?sight|shelter)\b")
_AWAY = regex.compile(
    r"^back\w*(?: (?:up|off)\b|$)|\b(?:away|backwards?|my distance|(?:some|more) distance|out of (?:\w+ )?reach)\b"
    r"|^\w+ (?:\w+ (?:feet|ft|squares?|steps?) )?back\b(?! (?:to|in|into|towards?)\b)"
    r"|^(?:retreat|withdraw)\w* (?:from|\d)"
)
_TOWARD = regex.compile(
    r"\b(?:closer|nearer|forwards?|the (?:distance|gap)|into (?:range|reach|melee))\b|^\w+ (?:in|up)$"
)
_UP_TO = frozenset(("on", "upon", "to", "toward", "towards", "with", "at", "beside", "near", "after", "by", "for"))
_WAY = regex.compile(r"\b(?:(north|south) ?(east|west)?|(east|west))(?:wards?)?\b|\b(ne|nw|se|sw|n|s|e|w)$")
_SHORT = {"n": "north", "s": "south", "e": "east", "w": "west"}
_FAR = regex.compile(r"\b(\d{1,3}|\w+) (?:(feet|foot|ft)|squares?|steps?|paces?)\b")
_SOME_FOE = frozenset(("it", "them", "closest", "nearest", "one"))


def exact_in(line: str) -> tuple[str, Stride] | None:
    """The verb, and the move."""
    if found := _EXACT.fullmatch(line.strip()):
        token = "" if (found["token"] or "me").lower() in ("me", "myself", "my token") else found["token"]
        return found["verb"].lower(), Stride(aim="square", square=(int(found["x"]), int(found["y"])), token=token)
    return None


def stride_in(clause: Clause, scene: Scene) -> Stride | None:
    """None outside a fight, and for a clause that leaves the place or is about something else."""
    said = regex.sub(
        r"^(?:take|use) (?:the |a |my )?(?=dash|disengage|step)|(?<=dash|disengage) action", "", clause.lowered
    )
    verb = set(w.stems(said.partition(" ")[0]))
    if scene.foes is None or not clause.meant or verb.isdisjoint(_COVERING | {*STEPS}):
        return None
    phrases = clause.phrases(scene)
    things = [each for each in phrases if each.candidates and not each.pronoun and not _people(each, scene)]
    way, most = _way(said), _most(said, verb)
    person = next(filter(None, (likeliest(_people(each, scene), scene) for each in phrases)), None)
    target = person.id if person else None
    if _COVER.search(said) and not any("carried" in each.candidates[0].groups for each in things):
        return Stride(aim="cover", target=target)
    if verb.isdisjoint(_MOVING | {*STEPS}):
        return None
    if way and not verb.isdisjoint(_HURRIED | _ON_THE_GRID | _LEAVING | {*STEPS}):
        leaves = any(each.direction == way for each in scene.group("exits")) and verb.isdisjoint(
            _ON_THE_GRID | _HURRIED
        )
        named = any(not _WAY.search(each.text) for each in things)
        return None if named or (leaves and not most) else Stride(aim="way", way=way, most=most)
    if any(not (each.after == "with" and "carried" in each.candidates[0].groups) for each in things):
        return None
    flees = not verb.isdisjoint(_LEAVING | {"get"}) and not person and not most and "back" not in said.split()
    if (_AWAY.search(said) and not flees and verb.isdisjoint(_CHASING)) or ("disengage" in verb and " to " not in said):
        return Stride(aim="away", target=target, most=most)
    led = not verb.isdisjoint(_CHASING) or any(each.after in _UP_TO for each in phrases)
    bare = len(said.split()) == 1 and not verb.isdisjoint(_HURRIED | _CHASING)
    onward = _TOWARD.search(said) and verb.isdisjoint(("get", "stand", "put", "pull", "draw", "keep", "go", "head"))
    if bare or onward or "closer" in said or (person and led and verb.isdisjoint(("put", "pull", "draw", "keep"))):
        return Stride(aim="toward", target=target, most=most)
    return None


def hurry_in(clause: Clause) -> str:
    """The word for an action of the rules that goes with the move."""
    stems = {stem for word in clause.words[:3] for stem in w.stems(word.text)}
    return "disengage" if "disengage" in stems else "dash" * (not stems.isdisjoint(_HURRIED))


def worded(stride: Stride, among: Sequence[Seen]) -> str:
    """As the player is told that their line was read."""
    whom = next((seen.the for seen in among if seen.id == stride.target), "")
    return {
        "square": f"move to {stride.square[0]},{stride.square[1]}",
        "way": f"move {stride.way}",
        "toward": f"close on {whom}" if whom else "close in",
        "away": f"back away from {whom}" if whom else "back away",
        "cover": "take cover",
    }[stride.aim]


def _people(phrase: Phrase, scene: Scene) -> list[Seen]:
    if phrase.text in _SOME_FOE:
        return [seen for seen in scene.group("people") if seen.id in (scene.foes or ())]
    ranked = list(zip(phrase.scores or [0] * len(phrase.candidates), phrase.candidates, strict=True))
    return [seen for score, seen in ranked if score == ranked[0][0] and "people" in seen.groups]


def _way(said: str) -> Facing | None:
    if found := _WAY.search(said):
        return cast(Facing, "".join(map(_SHORT.__getitem__, found[4]) if found[4] else filter(None, found.groups())))
    return None


def _most(said: str, verb: set[str]) -> int | None:
    if (found := _FAR.search(said)) and (count := int(found[1]) if found[1].isdecimal() else w.NUMBERS.get(found[1])):
        return count if found[2] else count * FEET
    return FEET if not verb.isdisjoint(("step", "sidestep", "inch")) and not _UP_TO.intersection(said.split()) else None
