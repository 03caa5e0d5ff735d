"""Reads a clause as a move on a fight's grid: "I close on the archer", "back away", "move ten feet north"."""

from collections.abc import Sequence
from typing import cast

import regex

from tablestage.runtime.kernel.boards import FEET, Facing, Stride
from tablestage.runtime.kernel.percepts import Scene, Seen
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.amounts import SOME, WHOLE, value_of
from tablestage.runtime.play.reading.binding import likeliest
from tablestage.runtime.play.reading.clauses import Clause
from tablestage.runtime.play.reading.mentions import Phrase, phrases_in
from tablestage.runtime.play.reading.results import Absent, Ask


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# A line that opens with one of these is a deed, and not speech.
OPENINGS = (
    *("move", "advance", "approach", "chase", "pursue", "engage", "explore", "sidestep", "flank", "circle", "edge"),
    *("back away", "back off", "back up", "fall back", "take cover", "keep my distance", "step back", "step in"),
    *("get behind", "get closer", "get away", "get in", "get between", "put myself", "stay close", "come closer"),
)

# What a click on the map sends. No token's name has a comma in it.
_EXACT = regex.compile(
    r"(?i)(?:i )?(?P<verb>move|dash|disengage) (?:(?P<token>[^\n]{1,80}?) )??to (?:square )?"
    r"\(?(?P<x>[0-9]{1,4}), ?(?P<y>[0-9]{1,4})\)?\.?"
)
_HURRIED = _set("dash sprint disengage")
_ON_THE_GRID = _set("move step shift edge inch sidestep circle advance back fall dart reposition") | _HURRIED
_LEAVING = _set("go head walk run rush hurry retreat withdraw creep stride slip scramble crawl march sneak stalk race")
_CHASING = _set("approach chase pursue engage hunt rush advance flank")
_SPRINGING = _set("leap jump spring hop")
_LIGHT = _set("get keep stay stand put pull draw come")  # They move only with the words that follow.
_MOVING = _ON_THE_GRID | _LEAVING | _CHASING | _SPRINGING | _LIGHT | {"close"}
_COVERING = _set("take find seek duck dive hide shelter crouch") | _MOVING

_REWORDINGS = (
    (r"^(?:take|use) (?:the |a |my )?(?=dash|disengage)|(?<=dash|disengage) action", ""),
    (r"^takes? (?=(?:\w+ ){1,2}(?:steps?|paces?)\b)", "step "),
    (r"^makes? (?:my |his |her |their )?way|^makes?(?= for)", "go"),
    (r"(?<=\d)(?=ft|feet)", " "),
    (r"^(?=(?:north|south|east|west)(?: ?east| ?west)?$|(?:ne|nw|se|sw|n|s|e|w)$)", "go "),
)
_COVER = regex.compile(r"\b(?:cover|out of (?:\w+ )?sight|shelter|pillars?|columns?|(?:a?round|behind) the corner)\b")
_AWAY = regex.compile(
    r"^back\w*(?: (?:up|off)\b|$)|\b(?:away|backwards?|my distance|(?:some|more) distance|out of (?:\w+ )?reach)\b"
    r"|^\w+ (?:(?:\w+ ){1,2}(?:feet|ft|squares?|steps?|paces?) )?back\b(?! (?:to|in|into|towards?|up to)\b)"
    r"|^(?:retreat|withdraw)\w* (?:from|\d)|^withdraws?$"
)
_ASIDE = regex.compile(r"^sidestep|\b(?:aside|sideways|to (?:the|one) side|out of the way)\b")
_TOWARD = regex.compile(r"\b(?:forwards?|the (?:distance|gap)|into (?:range|reach|melee))\b|^\w+ (?:in|up)$")
_NEARER = regex.compile(r"\b(?:closer|nearer|in close)\b")
_UP_TO = _set("on upon to toward towards with at beside near after by for")
_WAY = regex.compile(
    r"\b(?:(north|south) ?(east|west)?|(east|west))(?:wards?)?\b"
    r"|(?<=^\w+ |\b(?:feet|ft|squares?|steps?|the|my) )(ne|nw|se|sw|n|s|e|w|left|right)$"
)
_SHORT = {"n": "north", "s": "south", "e": "east", "w": "west"}
_AS_DRAWN = {"left": "w", "right": "e"}
_FAR = regex.compile(rf"\b({WHOLE}|{'|'.join(SOME)})(?: of)? (?:(feet|foot|ft)|squares?|steps?|paces?)\b")
_SOME_FOE = _set("it them closest nearest one")
_WHERE = regex.compile(
    r"(?i)(?:where|how (?:far(?: away| off)?|close|near))(?:['’]s| is| are| am i (?:from|to)) (.{1,60})"
)
_SEEKS = regex.compile(r"^(?:(?:look|search)(?:e?s)? for|finds?|track(?:s| down)?|follows?) ")


def exact_in(line: str) -> tuple[str, Stride] | None:
    """The verb, and the move."""
    if found := _EXACT.fullmatch(line.strip()):
        token = "" if (found["token"] or "me").lower() in ("me", "myself", "my token") else found["token"]
        return found["verb"].lower(), Stride(aim="square", square=(int(found["x"]), int(found["y"])), token=token)
    return None


def asks_where(line: str, scene: Scene) -> bool:
    """Whether the line asks the game master what a map would show: "how far away is the wolf?"."""
    found = _WHERE.fullmatch(line.strip()) if scene.feet else None
    phrases = phrases_in(found[1], w.words_of(found[1]), scene) if found else []
    return any(_people(each, scene) or each.head in ("everyone", "everybody") for each in phrases[:1])


def stride_in(clause: Clause, scene: Scene) -> Stride | Ask | Absent | None:
    """None outside a fight, and for a clause that leaves the place or is about something else."""
    if scene.foes is None or not clause.meant:
        return None
    said = clause.lowered
    for pattern, plainly in _REWORDINGS:
        said = regex.sub(pattern, plainly, said)
    verb, phrases = set(w.stems(said.partition(" ")[0])), clause.phrases(scene)
    person = next(filter(None, (likeliest(_people(each, scene), scene) for each in phrases)), None)
    things = [each for each in phrases if each.candidates and not each.pronoun and not _people(each, scene)]
    target, most = person.id if person else None, _most(said, verb)
    if _SEEKS.match(said) and target in scene.foes and ("follow" in verb or target not in scene.feet):
        return Stride(aim="toward", target=target)
    if said in ("explore", "explores", "scout ahead"):
        return Stride(aim="unknown")
    if verb.isdisjoint(_COVERING):
        return None
    if _COVER.search(said) or ("behind" in said.split() and not (person and "hide" not in verb)):
        return None if any(map(_is_carried, things)) else Stride(aim="cover", target=target)
    if person and (flank := _flank(said, verb)) and not things:
        return Stride(aim="before" if flank == "before" else "behind", target=target)
    if verb.isdisjoint(_MOVING):
        return None
    if (way := _way(said)) and not verb.isdisjoint(_ON_THE_GRID | _LEAVING | _SPRINGING):
        leaves = any(each.direction == way for each in scene.group("exits")) and verb.isdisjoint(_ON_THE_GRID)
        named = any(not _WAY.search(f"go {each.text}") for each in things)
        return None if named or (leaves and not most) else Stride(aim="way", way=way, most=most)
    if any(not (_is_carried(each) and (each.after == "with" or (person and not each.after))) for each in things):
        return None
    return _near_or_far(said, verb, phrases, person, most)


def _near_or_far(
    said: str, verb: set[str], phrases: list[Phrase], person: Seen | None, most: int | None
) -> Stride | Ask | Absent | None:
    target, words, light = person.id if person else None, said.split(), not verb.isdisjoint(_LIGHT)
    flees = not verb.isdisjoint(_LEAVING - {"withdraw"} | {"get"}) and not (person or most or "back" in words)
    if (_AWAY.search(said) and not flees and verb.isdisjoint(_CHASING)) or ("disengage" in verb and "to" not in words):
        return Stride(aim="away", target=target, most=most)
    if _ASIDE.search(said) and not (person and words[1:2] != ["aside"]):
        return Stride(aim="aside", most=most or FEET)
    if not light and not {"corridor", "passage", "passageway", "doorway"}.isdisjoint(words):
        return Stride(aim="unknown" if {"down", "along", "up", "through"}.intersection(words) else "corridor")
    if not light and regex.search(r"\b(?:next|another|other) room\b", said):
        return Stride(aim="unknown")
    led = not verb.isdisjoint(_CHASING) or not _UP_TO.isdisjoint(words[1:4])
    led &= verb.isdisjoint(_SPRINGING) or not {"at", "toward", "towards", "beside"}.isdisjoint(words)
    led &= verb.isdisjoint(("put", "pull", "draw")) and ("keep" not in verb or words[1:2] in (["close"], ["near"]))
    bare = len(words) == 1 and not verb.isdisjoint(_HURRIED | _CHASING)
    onward = _TOWARD.search(said) and not light and verb.isdisjoint(("go", "head"))
    if bare or onward or (_NEARER.search(said) and verb.isdisjoint(("put", "pull"))) or (person and led):
        return Stride(aim="toward", target=target, most=most)
    if len(words) == 1 and not verb.isdisjoint(("move", "reposition")):
        return Ask(text="Where to? Name someone or a direction, or say “back away” or “take cover”.")
    pursues = not verb.isdisjoint(_CHASING) or regex.match(r"clos\w+ (?:in )?(?:on|with) ", said)
    sought = next((each for each in phrases if each.is_missing and each.after in ("", *_UP_TO)), None)
    return Absent(phrase=sought.text, verb="attack") if pursues and sought else None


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
        "aside": "step aside",
        "toward": f"close on {whom}" if whom else "close in",
        "away": f"back away from {whom}" if whom else "back away",
        "behind": f"get behind {whom}",
        "before": f"get in front of {whom}",
        "cover": "take cover",
        "corridor": "move into a corridor",
        "unknown": "explore",
    }[stride.aim]


def _flank(said: str, verb: set[str]) -> str:
    if regex.search(r"\b(?:in front of|between)\b", said):
        return "before"
    rounds = "flank" in verb or "circle" in verb or regex.search(r"\bbehind\b|^\w+ a?round\b", said)
    return "behind" if rounds else ""


def _is_carried(phrase: Phrase) -> bool:
    return "carried" in phrase.candidates[0].groups


def _people(phrase: Phrase, scene: Scene) -> list[Seen]:
    if phrase.text in _SOME_FOE:
        return [seen for seen in scene.group("people") if seen.id in (scene.foes or ())]
    ranked = list(zip(phrase.scores or [0] * len(phrase.candidates), phrase.candidates, strict=True))
    return [seen for score, seen in ranked if score == ranked[0][0] and "people" in seen.groups]


def _way(said: str) -> Facing | None:
    if (found := _WAY.search(said)) is None:
        return None
    letters = _AS_DRAWN.get(found[4], found[4])
    return cast(Facing, "".join(map(_SHORT.__getitem__, letters) if letters else filter(None, found.groups())))


def _most(said: str, verb: set[str]) -> int | None:
    if found := _FAR.search(said):
        count = SOME.get(found[1]) or int(value_of(found[1]))
        if 0 < count < 1000:
            return count if found[2] else count * FEET
    return FEET if not verb.isdisjoint(("step", "sidestep", "inch")) and _UP_TO.isdisjoint(said.split()) else None
