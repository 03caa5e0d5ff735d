"""A note speaks of someone as "she". A Persona is told about itself as "you"."""

from collections.abc import Sequence

import regex

from tablestage.runtime.content.notes.addressing import addressed, with_subject

_OPENINGS = {"she": ("she", "her"), "he": ("he", "his")}
_ANOTHER_NAME = regex.compile(r"(?<=[a-z,] )(?<!the )\p{Lu}")


def as_told(text: str, names: Sequence[str], pronoun: str) -> str:
    """What doesn't open with them is left alone, since its "she" may be anyone. So is what follows another name."""
    whole = with_subject(text, names[0])
    if not regex.match(r"(?i)\L<words>\b(?!,| and )", whole, words=[*names, *_OPENINGS.get(pronoun, ())]):
        return text
    name = regex.compile(r"(?i)^\L<names>\b", names=names)
    other = _ANOTHER_NAME.search(whole, found.end() if (found := name.match(whole)) else 0)
    end = other.start() if other else len(whole)
    return addressed(whole[:end], name, pronoun if pronoun in _OPENINGS else "") + whole[end:]
