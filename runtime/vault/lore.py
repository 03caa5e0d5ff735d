"""The whole of the chosen vault, kept with the world and searched for rulings. Nothing else ever reads it.

It is in the table log, with its index, so it travels with every copy of the world and weighs on no snapshot.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache

from tablestage.runtime.play.docket import Docket
from tablestage.runtime.play.recall import terms
from tablestage.runtime.store.interface import Entry, Store
from tablestage.runtime.vault.folder import Vault

BUDGET = 300  # Characters, for one ruling.
_PAGE = 2000
_RARE = 3  # A passage bears on a deed if they share two words, or one that is in no more passages than this.
_MOST_A_WORD = 200  # A word that is in more passages than this is no help, so a search costs the same in any vault.


@lru_cache(maxsize=65536)
def _terms_of(word: str) -> frozenset[str]:
    return frozenset(re.sub(r"(\w)\1$", r"\1", term) for term in terms(word))  # "Swimming" has lost only its -ing.


def _terms(text: str) -> set[str]:
    return {term for word in re.findall(r"[\w'’]+", text.lower()) for term in _terms_of(word)}


def lore_entries(vault: Vault) -> Iterator[Entry]:
    passages: list[tuple[str, int, str]] = []
    index = defaultdict[str, list[int]](list)
    for note in vault.notes.values():
        title = _terms(note.title)
        for each in (each for each in note.passages if each.note == note.path and each.slot not in ("kind", "tags")):
            text = f"{note.title}: {f'{each.key}: ' if each.key else ''}{each.text}"
            for term in title | _terms(each.text):
                index[term].append(len(passages))
            passages.append((note.path, each.line, text))
    for page, at in enumerate(range(0, len(passages), _PAGE)):
        yield Entry("lore", 0, json.dumps(passages[at : at + _PAGE], ensure_ascii=False), key="page", number=page)
    telling = {term: found for term, found in sorted(index.items()) if len(found) <= _MOST_A_WORD}
    yield Entry("lore", 0, json.dumps(telling, ensure_ascii=False), key="index", number=len(passages))


class Lore:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._pages: dict[int, list[list[str]]] = {}

    @cached_property
    def _stored(self) -> tuple[dict[str, list[int]], int]:
        """The index, and how many passages there are. It is read at the first ruling."""
        stored = self._store.entries("lore", key="index")
        return (json.loads(stored[0].body), stored[0].number) if stored else ({}, 0)

    def added_to(self, docket: Docket) -> Docket:
        found = self.bearing_on(docket.deed, docket.place)
        fresh = (each for each in found if not any(each.endswith(note) for note in docket.notes))
        return replace(docket, notes=(*docket.notes, *fresh))

    def bearing_on(self, deed: str, place: str) -> list[str]:
        """The two passages that share the rarest words with a deed. The place only decides between those."""
        index, size = self._stored
        scores, hits = defaultdict[int, float](float), defaultdict[int, int](int)
        for term in sorted(_terms(deed)):
            for number in (found := index.get(term, [])):
                scores[number] += math.log(1 + size / len(found))
                hits[number] += 2 if len(found) <= _RARE else 1
        for term in sorted(_terms(place)):
            for number in scores.keys() & index.get(term, ()):
                scores[number] += 1
        telling = (number for number in scores if hits[number] >= 2)
        best = [self._text(number)[:BUDGET] for number in sorted(telling, key=lambda each: (-scores[each], each))[:2]]
        return best if len("".join(best)) <= BUDGET else best[:1]

    def _text(self, number: int) -> str:
        page, at = divmod(number, _PAGE)
        if page not in self._pages:
            (entry,) = self._store.entries("lore", key="page", after=page - 1, before=page + 1)
            self._pages[page] = json.loads(entry.body)
        return self._pages[page][at][2]
