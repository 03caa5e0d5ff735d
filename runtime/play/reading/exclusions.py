"""Finds the words that a clause sets aside: "everything but the knife", "not the coins but the rope"."""

from collections.abc import Sequence
from dataclasses import replace

from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.words import Word

_EXCEPTING = frozenset(("except", "excepting", "excluding"))
_WHOLES = frozenset(("all", "lot", "whatever"))
_PAIRS = frozenset(("other than", "apart from", "aside from", "instead of", "rather than"))
_ASIDE = "·"  # No word, so it is part of no name and governs none.


def set_aside(words: Sequence[Word]) -> list[int]:
    """Their places, with the words that exclude them. The first word is the verb, whose negation is another matter."""
    texts, at, whole = [word.text for word in words], 1, False
    aside: list[int] = []
    while at < len(words):
        word, end = texts[at], at + 1
        paired = " ".join(texts[at : at + 2]) in _PAIRS
        if paired or word in _EXCEPTING or word == "not" or (whole and word in ("but", "save")):
            end = _end(words, at + (2 if paired else 1), lists=word != "not")
            aside += range(at, end)
        whole |= word in _WHOLES or word.startswith(("every", "any"))
        at = end
    return aside


def masked(words: Sequence[Word]) -> tuple[Word, ...]:
    """The same number of words, so that a phrase keeps its place."""
    aside = set(set_aside(words))
    return tuple(replace(word, text=_ASIDE) if at in aside else word for at, word in enumerate(words))


def _end(words: Sequence[Word], start: int, *, lists: bool) -> int:
    """What is set aside runs to the next preposition after it. After "not" it is one thing, and otherwise a list."""
    named = False
    for at in range(start, len(words)):
        word = words[at]
        if word.text == "but" or (word.text in (",", "and") and not lists):
            return at + 1
        if named and word.text in w.PREPOSITIONS - {"of"}:
            return at
        named |= word.is_content or word.text in w.PRONOUNS or word.text in w.PREPOSITIONS - {"of", "for", "to", "at"}
    return len(words)
