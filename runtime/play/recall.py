"""Brings back what a subject knows, by its relevance to some words."""

import math
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import islice

from tablestage.runtime.kernel.names import singular
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Fact, Id
from tablestage.runtime.play.reading import words as w

_EMPTY = w.FUNCTION_WORDS | w.OPENERS | w.LEAD_INS | {
    "do", "know", "tell", "told", "say", "said", "think", "be", "been", "had", "not", "will", "anything", "something",
    "get", "got", "see", "very", "than", "one", "remember", "ask", "you're", "didn't", "can't", "am", "us", "like",
}  # fmt: skip
# A word that is in more facts than this says little, so only the latest of them are looked at.
_MOST_A_WORD = 20


def terms(text: str) -> set[str]:
    words = (word.text for word in w.words_of(text) if word.text not in _EMPTY and len(word.text) > 2)
    return {_root(word) for word in words}


@lru_cache(maxsize=8192)
def _root(word: str) -> str:
    word = singular(word)
    for ending in ("ing", "ed", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            return word.removesuffix(ending)
    return word


class Recall:
    """An index over one world's knowledge. It is derived from the state, and catches up when it is asked."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._indexed: Counter[Id] = Counter()
        self._facts: defaultdict[tuple[Id, str], list[Id]] = defaultdict(list)

    def relevant(self, who: Id, text: str) -> list[Fact]:
        """The best first. What is known for certain outranks hearsay."""
        known = self._state.knowledge[who]
        fresh = list(islice(reversed(known.keys()), len(known) - self._indexed[who]))  # type: ignore[call-overload]
        for fact in (self._state.facts[id] for id in reversed(fresh)):
            for term in terms(" ".join((fact.text, *fact.about))):
                self._facts[who, term].append(fact.id)
        self._indexed[who] = len(known)
        scores: defaultdict[Id, float] = defaultdict(float)
        for term in sorted(terms(text)):
            found = self._facts.get((who, term), [])
            for id in dict.fromkeys((*found[:10], *found[-_MOST_A_WORD:])):
                fact = self._state.facts[id]
                weight = 0.7 if fact.speaker else 2 if term in terms(" ".join(fact.about)) else 1
                scores[id] += weight * math.log(1 + len(known) / len(found))
        return [
            self._state.facts[id] for id in sorted(scores, key=lambda id: -scores[id]) if id not in self._state.withheld
        ]
