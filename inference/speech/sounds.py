"""A rough English pronunciation for a spelling.

Soundex and Metaphone drop vowels, which makes "made" the same as "Maud". This keeps them, as capitals when long.
"""

import unicodedata
from functools import lru_cache

import regex

_RULES = [
    (regex.compile(spelling), sound)
    for spelling, sound in (
        (r"^[wk](?=r)|^[kg](?=n)|(?<=^w)h|(?<=m)b$|(?<=[aeiou])h$", ""),
        (r"igh", "I"),
        (r"(?<=[aeiou])gh", ""),
        (r"ph", "f"),
        (r"t?ch", "C"),
        (r"c(?=[eiy])|z", "s"),
        (r"ck?|q", "k"),
        (r"x", "ks"),
        (r"dg(?=e)", "j"),
        (r"(?<=[aeiouy].*[^aeiouyl])(?:le|[aeo]ll?)$", "@l"),
        (r"(?<=[aeiouy].*[^aeiouy])[aeiou](?=[nmrs]{1,2}$)", "@"),
        (r"a[uw]|or(?=[^aeiouyr])", "o"),
        (r"[ae][iy](?!$)|ay$|(?<![aeiou])a(?=[^aeiouy]e$)", "A"),
        (r"e[ea]|(?<=[aeiou].*)(?:ie|ey|[iy])$|e(?=[^aeiouy]e$)", "E"),
        (r"(?<![aeiou])[iy](?=[^aeiouy]e$)", "I"),
        (r"oa|o[we]?$|(?<![aeiou])o(?=[^aeiouyr]e$)", "O"),
        (r"oo|ew|(?<![aeiou])u(?=[^aeiouy]e$)", "U"),
        (r"(?<=[aeiouyAEIOU].*[^aeiouy])e$", ""),
        (r"(?<=.)y", "i"),
        (r"(.)\1+", r"\1"),
    )
]


def letters(text: str) -> str:
    """Without case, accents, spaces or punctuation."""
    return regex.sub(r"[^\p{L}\p{N}]", "", unicodedata.normalize("NFKD", text.casefold()))


@lru_cache(maxsize=4096)
def sound(word: str) -> str:
    word = letters(word)
    for spelling, said in _RULES:
        word = spelling.sub(said, word)
    return word


def consonants(sound: str) -> str:
    return regex.sub(r"[aeiouAEIOU@]", "", sound)
