"""The Projector's second stage: a sentence of colour after the plain text. Code checks that it adds no events."""

from contextlib import aclosing
from dataclasses import asdict, dataclass

import regex
import structlog

from tablestage.inference.lanes import Models
from tablestage.inference.requests import Call, Request
from tablestage.runtime.play.prompting import Limits, Prompts
from tablestage.runtime.play.reading import words as w

_SENTENCE = regex.compile(r"\s*([^.!?\n]+[.!?])")
_PERSONS = w.PEOPLE | w.MEN | w.WOMEN | w.word_set("somebodies")
_OUTCOMES, _AMBIENT = w.word_set("outcomes"), w.word_set("ambient")
# What a smell is of, or what something is like, is not said to be there.
_FIGURE = regex.compile(r"\b(?:(?:smell|scent|taste|reek|tang|aroma|whiff)s? of|like an?)(?: (?!the\b)\w+){1,4}")
_FELT = frozenset(("hear", "feel", "smell", "taste", "sense", "can", "and", "like", "with", "in", "as"))

log = structlog.get_logger()


@dataclass(frozen=True)
class Moment:
    """The part of one reader's slice that narration may draw on. Speech and numbers are not in it."""

    place: str
    description: str
    time: str
    happened: str
    perceived: str  # Every name in the scene.
    people: tuple[str, ...]
    tone: str
    limits: Limits
    seed: int


def narration_request(prompts: Prompts, moment: Moment) -> Request:
    return Request(
        "narrate", prompts.within(moment.limits).render("narrate", task="atmosphere", **asdict(moment)), moment.seed
    )


async def narrate(models: Models, prompts: Prompts, moment: Moment, calls: list[Call]) -> str | None:
    """None when the narration fails its check. The plain text then stands alone."""
    reply = ""
    async with aclosing(models.stream(narration_request(prompts, moment), calls)) as texts:
        async for text in texts:
            reply += text
            if _SENTENCE.match(reply):
                break
    sentence = found[1] if (found := _SENTENCE.match(reply)) else ""
    if fault := fault_in(sentence, moment):
        log.info("narration rejected", fault=fault, narration=reply)
        return None
    return sentence


def fault_in(sentence: str, moment: Moment) -> str | None:
    figures = [found.span() for found in _FIGURE.finditer(sentence)]
    words = [word for word in w.words_of(sentence) if word.text[0].isalnum()]
    read = [word.text for word in w.words_of(f"{moment.description} {moment.happened}") if word.text[0].isalnum()]
    given = {word.noun for word in w.words_of(f"{moment.place} {moment.perceived} {' '.join(read)}")}
    given |= {synonym for noun in given for synonym in w.synonyms(noun)}
    people = {word.noun for name in moment.people for word in w.words_of(name)}
    if len(words) < 4 or regex.search(r'["“”「*:{}<>]', sentence):
        return "it is not one plain sentence"
    if moment.time == "at night" and regex.search(r"(?i)\b(?:sun|daylight|dawn|noon)", sentence):
        return "it has the wrong time of day"
    for word, following in zip(words, [*words[1:], None], strict=True):
        if word.text[0].isdigit() or (word.text in w.NUMBERS and word.text != "one"):
            return "it has a number"
        literal = not any(start <= word.start < end for start, end in figures)
        if word.noun in people | (_PERSONS if literal else set()) or (
            word.text == "you" and following and following.text not in _FELT
        ):
            return "someone acts in it"
        if word is not words[0] and sentence[word.start].isupper() and word.noun not in given:
            return "it has a new name"
        if literal and word.noun in w.THINGS - _AMBIENT - given:
            return "it has a thing that isn't there"
        if word.noun not in given and not _OUTCOMES.isdisjoint(w.stems(word.text)):
            return "it has an event"
    runs = {tuple(read[at : at + 5]) for at in range(len(read) - 4)}
    if any(tuple(word.text for word in words[at : at + 5]) in runs for at in range(len(words))):
        return "it repeats what was just read"
    return None
