"""Cuts a model's reply down to the name or the sentences that were asked for, or says that it is of no use."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import chain, count
from typing import Literal

import regex
import yaml

from tablestage.runtime.content.notes.sentences import split
from tablestage.runtime.content.verbs import built_in_verbs
from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.kernel.names import fold, name_key, name_words, numbered
from tablestage.runtime.kernel.things import DIRECTIONS, Frozen
from tablestage.runtime.play.reading.words import FUNCTION_WORDS, NUMBERS
from tablestage.runtime.play.seeder import Question

Naming = Literal["title", "place", "thing", "role", "person"]
Telling = Literal["story", "scene", "looks", "character", "goal", "secret", "greeting", "event"]

LONGEST_SENTENCES = 240
_MOST_WORDS = {"title": 6, "place": 4, "thing": 4, "role": 3, "person": 2}
_NAME = regex.compile(r"\p{L}[\p{L}\p{M}'-]{0,19}(?: \p{L}[\p{L}\p{M}'-]{0,19})*")
_PROSE = regex.compile(r"[\p{L}\p{M}\p{N} ,.;!?'()–—-]+")
_LABEL = regex.compile(r"^[^.!?]{0,60}:\s+")
_NAME_ENDS = regex.compile(r"[,.;:!?(–—]| - | (?:is|was|who|where|which|that|with)\b")
_ASIDE = regex.compile(
    r"(?i)\b(?:as an ai|language model|i(?:'m| am) sorry|i (?:can't|cannot) (?:help|assist|write)|sentences?"
    r"|(?:this|the|your) story|protagonist|main character|here(?:'s| is) (?:a|an|the|one))\b"
)
_SEX = regex.compile(r"(?i)\b(?:(?P<she>woman|girl|lady|she|her)|(?P<he>man|boy|gentleman|he|his))\b")
_NO_NAMES = FUNCTION_WORDS | {
    *DIRECTIONS, "story", "title", "place", "name", "object", "job", "sure", "certainly", "okay", "sorry", "yes", "no",
    "here", "answer", "someone", "person", "man", "woman", "thing", "none", "i", "you", "i'm", "traveller",
}  # fmt: skip
# In a name, one of these would change what a typed command means.
_GRAMMAR = (FUNCTION_WORDS - {"of", "the"}) | {*NUMBERS, "not", "no", "ask", "tell", "buy", "sell", "get"}


class Questions(Frozen):
    questions: dict[str, Question]
    borrowed: str
    famous: str


@cache
def questions() -> Questions:
    return Questions.model_validate(yaml.safe_load(files(__package__).joinpath("questions.yaml").read_text("utf-8")))


class Vetting:
    """It remembers what it has let through, so nothing is used twice."""

    def __init__(self, premise: str, names: Iterable[str]) -> None:
        own, asked = set(name_words(premise)), questions()
        barred = (name_words(word) for word in f"{asked.borrowed} {asked.famous}".split())
        self._barred = [set(words) for words in barred if not own.issuperset(words)]
        examples = [example.answer for question in asked.questions.values() for example in question.examples]
        self._examples = {name_key(answer) for answer in examples if len(answer.split()) > 1}
        self._copied = {run for answer in examples for run in _runs(answer, 4)}
        self._names = [set(name_key(name).split()) for name in names]
        self._said: set[tuple[str, ...]] = set()

    def is_free(self, name: str) -> bool:
        """A player must be able to say which they mean, so no name may be all in another."""
        words = set(name_key(name).split())
        return not any(words <= other or words == other | {"key"} for other in self._names)

    def take(self, name: str) -> str:
        self._names.append(set(name_key(name).split()))
        return name

    def first_free(self, names: list[str]) -> str:
        """Takes one of them, or failing that the first with a number."""
        return self.take(next(filter(self.is_free, chain(names, (numbered(names[0], each) for each in count(2))))))

    def name(self, kind: Naming, reply: str) -> str | None:
        text = _NAME_ENDS.split(_plain(reply), maxsplit=1)[0].strip(" '")
        if kind != "title":
            text = regex.sub(r"(?i)^(?:the|an?) ", "", text)
        if not _NAME.fullmatch(text) or len(text.split()) > _MOST_WORDS[kind] or not self._is_original(text):
            return None
        words = name_words(text)
        if len(text) < 3 or _NO_NAMES.issuperset(words) or fold(text).split()[-1] in FUNCTION_WORDS:
            return None
        if kind in ("title", "role"):
            if kind == "title" and words in self._said:
                return None
            self._said.add(words)
            return text.lower() if kind == "role" else capitalised(text)
        typed = fold(text).replace("-", " ").split()
        if typed[0] == "of" or not _GRAMMAR.isdisjoint(typed) or any(each.verb in typed for each in built_in_verbs()):
            return None
        if typed[-1].endswith(("'s", "'", "-")):  # It has been cut short.
            return None
        if words[-1] in ("key", "door") or not self.is_free(text) or (kind == "person" and _NO_NAMES & {*words}):
            return None
        return self.take(
            text.lower() if kind == "thing" else " ".join(map(capitalised, text.split())) if kind == "person" else text
        )

    def sentences(self, kind: Telling, reply: str, given: str) -> str | None:
        """The first whole sentence, and the second if there is room."""
        found = [each for each in split(_plain(reply)) if each.endswith((".", "!", "?"))]
        text = capitalised(" ".join(found[: 2 if sum(map(len, found[:2])) < LONGEST_SENTENCES * 2 / 3 else 1]))
        runs = _runs(text, 3)
        if len(text) > LONGEST_SENTENCES or len(runs) < 2 or not _PROSE.fullmatch(text) or _ASIDE.search(text):
            return None
        if kind in ("character", "goal", "secret") and not regex.match(r"Your?\b", text):
            return None
        if kind == "looks" and _sex_in(given.rpartition("\n")[2]) not in (None, _sex_in(text)) and _sex_in(text):
            return None
        is_stale = len(runs & (self._said | _runs(given, 3))) > 0.6 * len(runs)
        loops = len(runs) < 0.7 * (len(text.split()) - 2)
        if is_stale or loops or not self._is_original(text):
            return None
        self._said |= runs
        return text

    def _is_original(self, text: str) -> bool:
        words = set(name_words(text))
        is_copy = name_key(text) in self._examples or not self._copied.isdisjoint(_runs(text, 4))
        return not is_copy and not any(barred <= words for barred in self._barred)


def _sex_in(text: str) -> str | None:
    found = _SEX.search(text)
    return found.lastgroup if found else None


def _plain(reply: str) -> str:
    """The first line that isn't a heading, without a label, a bullet, emphasis or quotation marks."""
    lines = (regex.sub(r'[*_`#"“”]', "", line).replace("’", "'").strip() for line in reply[:2000].splitlines())
    line = next((each for each in lines if each and not each.endswith(":")), "")
    return " ".join(_LABEL.sub("", regex.sub(r"^(?:\d+[.)]|-) ", "", line)).split())


def _runs(text: str, length: int) -> set[tuple[str, ...]]:
    words = regex.findall(r"[\w']+", fold(text))
    return {tuple(words[at : at + length]) for at in range(len(words) - length + 1)}
