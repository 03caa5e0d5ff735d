"""Splits prose into words, and holds what is known of them."""

from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import Any

import regex
import yaml
from rapidfuzz.distance import OSA

from tablestage.runtime.kernel.names import fold, singular

_DATA: dict[str, Any] = yaml.safe_load(files(__package__).joinpath("english.yaml").read_text(encoding="utf-8"))
_TOKEN = regex.compile(r"\d{1,3}(?:,\d{3})+|[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:['’]\p{L}+)?|[,;:]")


def word_set(key: str) -> frozenset[str]:
    return frozenset(_DATA[key].split())


GESTURES, DEEDS, THINKING, OPENERS = word_set("gestures"), word_set("deeds"), word_set("thinking"), word_set("openers")
LEAD_INS, DETERMINERS, PREPOSITIONS = word_set("lead_ins"), word_set("determiners"), word_set("prepositions")
JOINERS, INTANGIBLE, MEN, WOMEN = (
    word_set("joiners"),
    word_set("intangible") | word_set("body"),
    word_set("men"),
    word_set("women"),
)
SPEAKING = {word: manner for manner, words in _DATA["speaking"].items() for word in words.split()}
NUMBERS = {word: number for number, word in enumerate(_DATA["numbers"].split(), 1)} | _DATA["large_numbers"]
DIRECTIONS: dict[str, str] = _DATA["directions"]
CONTRASTS = [frozenset(line.split()) for line in _DATA["contrasts"]]
TONES = {tone: regex.compile(pattern) for tone, pattern in _DATA["tones"].items()}
PARTICLES, PARTS, SURFACES, BODY = (word_set(key) for key in ("particles", "parts", "surfaces", "body"))
AIMING, CONSUMING, STATES, FOREIGN = (word_set(key) for key in ("aiming", "consuming", "states", "foreign"))
VIOLENCE, FURNITURE, MEASURES = word_set("violence"), word_set("furniture"), word_set("measures")
NIBBLING, APPLYING, PARTITIVES = word_set("nibbling"), word_set("applying"), word_set("partitives")
POSTURES, READYING, EXPRESSIVE = word_set("postures"), word_set("readying"), word_set("expressive")
SPEECH_IDIOMS, IDLE_IDIOMS = regex.compile(_DATA["speech_idioms"]), regex.compile(_DATA["idle_idioms"])
FOREIGN_VERBS = {word: verb for verb, words in _DATA["foreign_verbs"].items() for word in words.split()}
ASSOCIATIONS = {
    place: frozenset(words.split()) for places, words in _DATA["associations"].items() for place in places.split()
}
LASTING = regex.compile(r"\b(?:until|till|minutes?|hours?|while|time)\b")
PRONOUNS = {"him": "he", "her": "she", "them": "they"} | dict.fromkeys(("it", "that", "this", "these", "those"), "it")
FUNCTION_WORDS = (
    DETERMINERS | PREPOSITIONS | JOINERS | PRONOUNS.keys() | {"i", "me", "you", "is", "are", "here", "there"}
)
_NAMELESS = FUNCTION_WORDS | word_set("flat_adverbs")

_LONGEST_KEPT = 300
_SLIPS: dict[str, str] = _DATA["slips"]
_SYNONYMS = [frozenset(line.split()) for kind in ("things", "places", "people") for line in _DATA[kind]]
THINGS, PLACES, PEOPLE = (frozenset(" ".join(_DATA[kind]).split()) for kind in ("things", "places", "people"))
NOUNS = frozenset().union(*_SYNONYMS)
WEAPONS = frozenset().union(*(line for line in _SYNONYMS if "weapon" in line), word_set("bludgeons"))
KNOWN = NOUNS.union(word_set("creatures"), INTANGIBLE, FUNCTION_WORDS, GESTURES, DEEDS, THINKING, OPENERS, SPEAKING)


@dataclass(frozen=True, slots=True)
class Word:
    text: str  # Folded.
    start: int
    end: int

    @property
    def noun(self) -> str:
        return singular(self.text)

    @property
    def is_content(self) -> bool:
        return self.text[0].isalpha() and self.text not in _NAMELESS and not is_adverb(self.text)


def words_of(text: str) -> list[Word]:
    return list(_words_of(text) if len(text) <= _LONGEST_KEPT else _words_of.__wrapped__(text))


@lru_cache(maxsize=512)  # Reading one line splits the same clauses and names dozens of times.
def _words_of(text: str) -> tuple[Word, ...]:
    folded = ((fold(found[0]) or found[0], found.span()) for found in _TOKEN.finditer(text))
    return tuple(Word(_SLIPS.get(word, word), *span) for word, span in folded)


def is_adverb(word: str) -> bool:
    return len(word) > 5 and word.endswith("ly")


@lru_cache(maxsize=4096)
def synonyms(noun: str) -> frozenset[str]:
    return frozenset().union(*(line for line in _SYNONYMS if noun in line))


@lru_cache(maxsize=4096)
def stems(word: str) -> tuple[str, ...]:
    """What a verb's plain form might be."""
    found = [word, _DATA["irregular"].get(word, word)]
    for ending, plain in (
        ("ies", "y"),
        ("ied", "y"),
        ("s", ""),
        ("es", ""),
        ("ed", ""),
        ("ed", "e"),
        ("ing", ""),
        ("ing", "e"),
    ):
        if word.endswith(ending) and len(stem := word[: -len(ending)] + plain) > 1:
            found += [stem, stem[:-1]] if stem[-1] == stem[-2] and ending in ("ed", "ing") else [stem]
    return tuple(found)


def is_typo_of(typed: str, meant: str) -> bool:
    """One slip. In a short word a wrong letter is more likely another word ("coat", "boat"), so it doesn't count."""
    if len(meant) < 4 or len(typed) < 3 or typed in KNOWN or typed[0] != meant[0]:
        return False
    if len(meant) <= 5 and len(typed) == len(meant) and sorted(typed) != sorted(meant):
        return False
    if len(meant) == 4 and not set(typed) <= set(meant):
        return False
    return OSA.distance(typed, meant, score_cutoff=2) <= (2 if len(meant) >= 9 else 1)


def third_person(verb: str) -> str:
    if verb in ("am", "have"):
        return {"am": "is", "have": "has"}[verb]
    if regex.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "x", "z", "ch", "sh", "o")) else "s")
