"""Mends near misses of known names in English text.

A wrong mend is worse than a missed one, so the more a word looks like ordinary speech, the closer it must be:

- An ordinary word stays, unless it has a capital in mid-sentence, which is how Whisper writes a name.
- Any other word becomes a name that sounds the same. With a capital, it may be one sound away.
- Words are joined or split to make a name, unless that would swallow a small word ("to bin" is not "Tobin").
"""

from collections.abc import Container, Sequence
from dataclasses import dataclass

import regex
from rapidfuzz.distance import Levenshtein

from tablestage.inference.speech.sounds import consonants, letters, sound

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+(?:['’]\p{L}+)*")
_POSSESSIVE = regex.compile(r"['’]s$")
_ARTICLE = regex.compile(r"(?i)^(?:the|an?) +")
_SMALL = frozenset(
    regex.findall(
        r"\w+",
        """a am an and any are as at be but by can did do does for from get go got had has have he her here him his
        how i id if ill im in is it its ive let may me my no nor not now of off oh ok okay on one or our out say see
        she so that the them then there they this to too up us was we well were what when where who why will with
        yes yet you your""",
    )
)
# A recogniser's vocabulary can't tell these from fragments such as "ren", so it is trusted only for longer words.
_SHORT = frozenset(
    regex.findall(
        r"\w+",
        """act add age ago aid aim air ale all arm art ash ask ate awe axe aye bad bag ban bar bat bay bed bee beg bet
        bid big bin bit bow box boy bud bug bun buy bye cab cap car cat cow cry cue cup cut dad dam day den dew die
        dig dim dip doe dog don dot dry due dug dye ear eat egg elf end eve eye fan far fat fed fee few fig fin fir
        fit fix fly foe fog fox fun fur gap gas gem gin god gum gun gut guy ham hat hay hen hey hi hid hip hit hop hot
        hug hum hut ice ink inn jab jam jar jaw jet job jog joy jug keg key kid kin kit lab lad lap law lay led leg
        lid lie lip lit log lot low mad man map mat men met mix mob mom mop mud mug mum nap net new nod nun nut oak
        oar odd oil old orc ore owe owl own pad pal pan pat paw pay pea peg pen pet pie pig pin pit pop pot pry pub
        put rag ram ran rat raw red rib rid rim rip rob rod rot row rub rug rum run sad sat saw sea set sew shy sin
        sip sir sit six sky sly sob son spy sum sun tag tan tap tar tax tea ten tie tin tip toe ton top tow toy try
        tub tug two urn use van vow war wax way web wet wig win wit won wow""",
    )
)


@dataclass(frozen=True)
class _Word:
    start: int
    end: int
    text: str
    ordinary: bool
    opens_sentence: bool

    @property
    def capital(self) -> bool:
        return self.text[0].isupper()

    @property
    def small(self) -> bool:
        return letters(self.text) in _SMALL

    @property
    def written_as_name(self) -> bool:
        return self.capital and not self.small and not (self.ordinary and self.opens_sentence)


def mended(text: str, names: Sequence[str], vocabulary: Container[str]) -> str:
    """`vocabulary` holds ordinary words, in lower case."""
    known = _spellings(names)
    longest = max(map(len, known.values()), default=0) + 1
    words = [_word(found, text, vocabulary) for found in _WORD.finditer(text)]
    pieces, copied, at = [], 0, 0
    while at < len(words):
        for size in range(min(longest, len(words) - at), 0, -1):
            span = words[at : at + size]
            heard = text[span[0].start : span[-1].end]
            if not regex.search(r"[.,;:!?…—]", heard) and (name := _name_for(heard, span, known)):
                pieces += [text[copied : span[0].start], name]
                copied = span[-1].end
                break
        at += size
    return "".join(pieces) + text[copied:]


def _spellings(names: Sequence[str]) -> dict[str, list[str]]:
    """Each name with its words. "Edmund Crane" also gives "Edmund" and "Crane"."""
    whole = [_ARTICLE.sub("", name.strip()) for name in names]
    parts = [word for name in whole for word in _WORD.findall(name) if word[0].isupper()]
    return {name: words for name in (*whole, *parts) if (words := _WORD.findall(name))}


def _word(found: regex.Match[str], text: str, vocabulary: Container[str]) -> _Word:
    stem = letters(regex.sub(r"['’].*", "", found[0]))
    ordinary = stem in _SMALL or stem in _SHORT or (len(stem) > 3 and stem in vocabulary)
    before = text[: found.start()].rstrip()
    return _Word(found.start(), found.end(), found[0], ordinary, not before or before[-1] in ".!?:…")


def _name_for(heard: str, span: list[_Word], known: dict[str, list[str]]) -> str | None:
    """What to write for these words, if they are one name and no other is as near."""
    stem = _POSSESSIVE.sub("", heard)
    for said, ending in ((heard, ""), (stem, heard[len(stem) :])):
        if same := [name for name in known if letters(name) == letters(said)]:
            name = next((name for name in same if name.casefold() == said.casefold()), same[0])
            if len(known[name]) == len(span) and name.casefold() == said.casefold():
                # "a crane" is a bird, even where Crane is a man.
                return heard if all(word.ordinary for word in span) else _cased(name, span) + ending
            return _cased(name, span) + ending if _may_respell(span, known[name]) else None
    ranked = sorted((far, name) for name, parts in known.items() if (far := _distance(span, parts)) is not None)
    if not ranked or (len(ranked) > 1 and ranked[0][0] == ranked[1][0]):
        return None
    name = ranked[0][1]
    return _cased(name, span) + ("" if _POSSESSIVE.search(name) else heard[len(stem) :])


def _cased(name: str, span: list[_Word]) -> str:
    return name[0].upper() + name[1:] if span[0].opens_sentence and span[0].capital else name


def _may_respell(span: list[_Word], parts: list[str]) -> bool:
    if len(span) == len(parts) == 1:
        return not span[0].ordinary or span[0].written_as_name
    own = {letters(part) for part in parts}
    return not any(word.small and letters(word.text) not in own for word in span)


def _distance(span: list[_Word], parts: list[str]) -> int | None:
    """0 for the same sound, 1 for a near one, None if the words should not become this name."""
    said, meant = _sounds([word.text for word in span]), _sounds(parts)
    heard, name = "".join(said), "".join(meant)
    if Levenshtein.distance(heard, name, score_cutoff=1) > 1 or not _may_respell(span, parts):
        return None
    if letters(span[-1].text).removeprefix(letters(parts[-1])) in ("s", "es", "d", "ed", "r", "er"):
        return None
    as_name = span[0].written_as_name and parts[0][0].isupper()
    if len(span) > 1 and len(span) != len(parts) and any(piece in meant for piece in said) and heard != name:
        return None  # The name is there already, beside another word.
    if heard == name:
        plain = all(word.ordinary for word in span) and not as_name
        return None if plain and len(span) != len(parts) else 0
    if len(span) == len(parts) > 1:
        wrong = [word for word, one, other in zip(span, said, meant, strict=True) if one != other]
        return 1 if all(word.written_as_name or not word.ordinary for word in wrong) else None
    if not as_name:
        return None
    if consonants(heard) == consonants(name):
        return 1 if len(name) >= 3 else None
    return 1 if len(name) >= 4 and not all(word.ordinary for word in span) else None


def _sounds(words: list[str]) -> list[str]:
    return [sound(word) for word in (*words[:-1], _POSSESSIVE.sub("", words[-1]))]
