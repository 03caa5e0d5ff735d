"""How things are called, and when two names are the same."""

import unicodedata
from functools import lru_cache
from typing import Literal

import regex

from tablestage.runtime.kernel.things import Named, Pronoun, Resource

_WORD = regex.compile(r"[\p{L}\p{N}]+(?:'\p{L}+)?")
_FIRST_PERSON = ("my", "myself", "me", "mine")
_PERSONS = {
    "you": "your yourself you yours",
    "she": "her herself her hers",
    "he": "his himself him his",
    "they": "their themself them theirs",
    "it": "its itself it its",
}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()  # noqa: SIM905
_PLURALS = {
    "wolf": "wolves", "werewolf": "werewolves", "elf": "elves", "dwarf": "dwarves", "thief": "thieves",
    "knife": "knives", "loaf": "loaves", "shelf": "shelves", "mouse": "mice", "goose": "geese", "ox": "oxen",
    "zombie": "zombies", "pixie": "pixies", "brownie": "brownies", "cookie": "cookies",
}  # fmt: skip
_SINGULARS = {plural: one for one, plural in _PLURALS.items()}
_SMALL = frozenset(("a", "an", "the", "of"))


def fold(text: str) -> str:
    """Without case, accents or curly apostrophes."""
    if text.isascii():
        return text.lower()
    return regex.sub(r"\p{Mn}", "", unicodedata.normalize("NFKD", text.casefold())).replace("’", "'")


@lru_cache(maxsize=8192)
def singular(word: str) -> str:
    word = word.removesuffix("'s")
    if word in _SINGULARS:
        return _SINGULARS[word]
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("ches", "shes", "xes", "sses")) else word[:-1]


@lru_cache(maxsize=8192)
def name_words(name: str) -> tuple[str, ...]:
    return tuple(singular(word) for word in _WORD.findall(fold(name)) if word not in _SMALL)


def name_key(name: str) -> str:
    """Equal for near-duplicates: other case, accents, articles, plurals, word order, or -our for -or."""
    return " ".join(sorted(regex.sub(r"(?<=\w{3})our$", "or", word) for word in name_words(name)))


def head_of(name: str) -> str:
    """The noun that says what it is: "cave" for "sea cave", and "flask" for "flask of oil"."""
    return name_key("".join(name_words(name.partition(" of ")[0])[-1:]))


def numbered(kind: str, number: int) -> str:
    """What tells one nameless creature from another: "second wolf"."""
    return f"{_ORDINALS[number - 1]} {kind}" if number <= len(_ORDINALS) else f"{kind} {number}"


def reworded(text: str, pronoun: Pronoun | Literal["you"]) -> str:
    """Someone's first-person words, as they read to or about them: "rubs my eyes", "rubs her eyes"."""
    forms = dict(zip(_FIRST_PERSON, _PERSONS[pronoun].split(), strict=True))
    return regex.sub(rf"(?i)\b(?:{'|'.join(forms)})\b", lambda found: forms[found[0].casefold()], text)


def plural_of(thing: Named) -> str:
    if isinstance(thing, Resource) and thing.plural:
        return thing.plural
    head, of, tail = thing.name.partition(" of ")
    before, space, noun = head.rpartition(" ")
    if noun in _PLURALS:
        return f"{before}{space}{_PLURALS[noun]}{of}{tail}"
    if regex.search(r"[^aeiou]y$", head):
        return f"{head[:-1]}ies{of}{tail}"
    return f"{head}{'es' if head.endswith(('s', 'x', 'ch', 'sh')) else 's'}{of}{tail}"


def definite(thing: Named) -> str:
    return thing.name if thing.proper else f"the {thing.name}"


def indefinite(thing: Named, count: int = 1) -> str:
    if count != 1:
        return f"{count} {plural_of(thing)}"
    if thing.proper:
        return thing.name
    if plural_of(thing) == thing.name:
        return f"some {thing.name}"
    return f"{'an' if fold(thing.name)[0] in 'aeiou' else 'a'} {thing.name}"
