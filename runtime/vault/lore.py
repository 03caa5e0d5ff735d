"""The whole of the chosen vault, kept with the world and searched for rulings. Nothing else ever reads it.

It is in the table log, so it travels with every copy of the world and weighs on no snapshot. Its passages and its
index are stored in small pages, so a search reads about as much in any vault.
"""

import json
import math
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from tablestage.runtime.play.docket import Docket
from tablestage.runtime.play.recall import terms
from tablestage.runtime.store.interface import Entry, Store
from tablestage.runtime.vault.folder import Vault

BUDGET = 300  # Characters, for one ruling.
_PASSAGES_A_PAGE, _WORDS_A_PAGE, _PAGES_KEPT = 1000, 1000, 64
_RARE = 3  # A passage bears on a deed if they share two words, or one that is in no more passages than this.
_MOST_A_WORD = 200  # A word that is in more passages than this is no help.


@lru_cache(maxsize=65536)
def _terms_of(word: str) -> frozenset[str]:
    return frozenset(re.sub(r"([a-z])\1$", r"\1", term) for term in terms(word))  # "Swimming" has lost only its -ing.


def _terms(text: str) -> set[str]:
    return {term for word in re.findall(r"[\w'’]{1,40}", text.lower()) for term in _terms_of(word)}


def _page_of(term: str, pages: int) -> int:
    return zlib.crc32(term.encode()) % pages


def lore_entries(vault: Vault) -> Iterator[Entry]:
    passages: list[str] = []
    index = defaultdict[str, list[int]](list)
    for note in vault.notes.values():
        title = _terms(note.title)
        for each in (each for each in note.passages if each.note == note.path and each.slot not in ("kind", "tags")):
            for term in title | _terms(each.text[:BUDGET]):
                index[term].append(len(passages))
            passages.append(f"{note.title}: {f'{each.key}: ' if each.key else ''}{each.text}"[:BUDGET])
    words: list[dict[str, list[int]]] = [{} for _ in range(len(index) // _WORDS_A_PAGE + 1)]
    for term in sorted(term for term in index if len(index[term]) <= _MOST_A_WORD):
        words[_page_of(term, len(words))][term] = index[term]
    texts = [passages[at : at + _PASSAGES_A_PAGE] for at in range(0, len(passages), _PASSAGES_A_PAGE)]
    for key, pages in (("size", [[len(passages), len(words)]]), ("words", words), ("passages", texts)):
        for number, page in enumerate(pages):
            yield Entry("lore", 0, json.dumps(page, ensure_ascii=False, separators=(",", ":")), key=key, number=number)


class Lore:
    """It is empty for a world that was not seeded from a vault."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._page = lru_cache(maxsize=_PAGES_KEPT)(self._read)

    def added_to(self, docket: Docket) -> Docket:
        found = self.bearing_on(docket.deed, docket.place)
        fresh = (each for each in found if not any(each.endswith(note) for note in docket.notes))
        return replace(docket, notes=(*docket.notes, *fresh))

    def bearing_on(self, deed: str, place: str) -> list[str]:
        """The two passages that share the rarest words with a deed. The place only decides between those."""
        if (size := self._page("size", 0)) is None:
            return []
        passages, pages = size
        scores, hits = defaultdict[int, float](float), defaultdict[int, int](int)
        for term in sorted(_terms(deed[:BUDGET])):
            for number in (found := self._holding(term, pages)):
                scores[number] += math.log(1 + passages / len(found))
                hits[number] += 2 if len(found) <= _RARE else 1
        for term in _terms(place):
            for number in scores.keys() & self._holding(term, pages):
                scores[number] += 1
        ranked = sorted((number for number in scores if hits[number] >= 2), key=lambda each: (-scores[each], each))
        best = [self._page("passages", each // _PASSAGES_A_PAGE)[each % _PASSAGES_A_PAGE] for each in ranked[:2]]
        return best if len("".join(best)) <= BUDGET else best[:1]

    def _holding(self, term: str, pages: int) -> list[int]:
        return [*self._page("words", _page_of(term, pages)).get(term, ())]

    def _read(self, key: str, number: int) -> Any:
        found = self._store.entries("lore", key=key, after=number - 1, before=number + 1)
        return json.loads(found[0].body) if found else None
