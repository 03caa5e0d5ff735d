"""Finds the exit that a direction, a bare name or no word at all can only mean."""

from collections.abc import Sequence

from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.names import name_words
from tablestage.runtime.kernel.percepts import Scene, Seen
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.clauses import Clause
from tablestage.runtime.play.reading.exclusions import masked
from tablestage.runtime.play.reading.results import Absent
from tablestage.runtime.play.reading.words import Word

_VAGUE = frozenset(("up", "down", "in", "out", "back", "away", "here", "there", "through", "on", "off", "the"))
_ALIKE = {"outside": "out", "inside": "in", "upstairs": "up", "downstairs": "down", "below": "down",
          "deeper": "down"}  # fmt: skip
_STAIRS = frozenset(("stairs", "stair", "staircase", "steps", "ladder"))


def direction_in(word: str) -> str:
    return _ALIKE.get(word) or w.DIRECTIONS.get(word) or word.removesuffix("wards").removesuffix("ward")


def is_direction(word: str) -> bool:
    return direction_in(word) in (*w.DIRECTIONS.values(), "in", "out", "back")


def bare_way(clause: Clause, scene: Scene, verbs: Sequence[Affordance]) -> Seen | Absent | None:
    """For "n", "upstairs" and "to the harbour"."""
    words = [word.text for word in clause.words]
    if clause.has_subject or clause.commands(verbs):
        return None
    phrases = clause.phrases(scene, 0)
    if len(phrases) == 1 and phrases[0].last == len(words) - 1:
        only_name = all(word in w.FUNCTION_WORDS for word in words[: phrases[0].first])
        ways = [seen for seen in phrases[0].candidates[:1] if "exits" in seen.groups]
        if ways and only_name and len(name_words(ways[0].name)) > phrases[0].last - phrases[0].first:
            return ways[0]
    if len(words) == 1 and is_direction(words[0]):
        return way_meant(clause, 0, scene) or Absent(phrase=direction_in(words[0]), verb="go")
    return None


def way_meant(clause: Clause, skip: int, scene: Scene) -> Seen | None:
    exits, meant = scene.group("exits"), masked(clause.words)[skip:]
    words = [direction_in(word.text) for word in meant if not w.is_adverb(word.text)]
    if not _STAIRS.isdisjoint(words):
        named = [way for way in exits if not (set(words) - _VAGUE).isdisjoint(name_words(way.name))]
        if len(named) == 1:
            return named[0]
        words = [word for word in words if word in ("up", "down")] or [
            "down" if clause.opens_with(["descend"]) else "up"
        ]
    levels = {
        "down": w.synonyms("cellar") | {"crypt", "hold", "lower"},
        "up": w.synonyms("upstair") | w.synonyms("attic") | {"upper"},
    }
    for word in words:
        names = levels.get(word, {word} - _VAGUE - w.FUNCTION_WORDS)
        ways = [way for way in exits if way.direction == word or not names.isdisjoint(name_words(way.name))]
        if len(ways) == 1 and (len(words) <= 2 or word not in _VAGUE):
            return ways[0]
    if not set(words) <= _VAGUE:
        return _associated(meant, exits)
    # "Go in" is through the door that was just opened, and "go back" is where one was before.
    doors = "in" in words or "through" in words
    for id in scene.focus[:1] if doors else scene.focus if "back" in words else ():
        for way in exits:
            if id == way.id or (doors and way.within and way.within.id == id):
                return way
    return exits[0] if len(exits) == 1 else None


def _associated(words: Sequence[Word], exits: Sequence[Seen]) -> Seen | None:
    """The orchard, for "out among the apple trees"."""
    said = {word.noun for word in words}
    ways = [
        way
        for way in exits
        if any(said & w.ASSOCIATIONS.get(name, frozenset()) for name in (*name_words(way.name), way.direction or ""))
    ]
    return ways[0] if len(ways) == 1 else None
