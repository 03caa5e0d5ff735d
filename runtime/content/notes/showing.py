"""The part of some notes that anyone may be shown.

It is text marked for reading aloud, or else the notes' opening, and it stops at the first sign of anything kept back.
"""

from collections.abc import Callable

import regex

from tablestage.runtime.content.notes import cues
from tablestage.runtime.content.notes.sentences import Sentence, has, paragraphs_of, up_to, within, without_brackets

ROOM = 420  # In characters.

_POINTS_BACK = regex.compile(r"(?i)\b(?:it|them|this|these|to (?:notice|spot|find|see))\b")
_KEPT_BACK = (cues.CHECK, cues.SECRET, cues.IGNORANT, cues.HEARSAY)
_SECRET_ASIDE = regex.compile(r"\b(?:[DG]M|[Ss]ecret)\b")


def shown(
    sentences: list[Sentence], *unwanted: regex.Pattern[str], worded: Callable[[str], str] = str
) -> dict[Sentence, str]:
    """What is shown of each sentence that is. `worded` rewrites one before it is judged."""
    paragraphs = [each for each in paragraphs_of(sentences) if each[0].is_open]
    marked = [each for each in paragraphs if each[0].quoted or each[0].under(cues.OPEN_HEADING)]
    for paragraph in (*marked[:1], *paragraphs[:1]):
        # Text that is written to be read aloud may well say "beneath" or "if".
        wary = () if paragraph[0].quoted else (*unwanted, cues.UNSEEN)
        if kept := _opening(paragraph, wary, worded):
            return dict(zip(kept, within(ROOM, list(kept.values())), strict=False))
    return {}


def scenery(sentences: list[Sentence], own_words: list[str], *, opens: bool) -> dict[Sentence, str]:
    """For a place whose notes open with something kept back: one sentence that only sets the scene.

    `own_words` are those of its name, and `opens` says whether the first sentence is the first of the notes.
    """
    for index, sentence in enumerate(sentences):
        if (
            not sentence.is_open
            or has(sentence.text, cues.CHECK)
            or _is_how_to_find_it(sentences[index + 1 : index + 2])
        ):
            continue
        whole = without_brackets(sentence.text, *_KEPT_BACK, cues.ASIDE)
        is_named = any(word in whole[:60].lower() for word in own_words)
        # A place can have a past, or lie beneath another. That much of its first sentence gives nothing away.
        introduces = opens and not index and (is_named or has(whole, cues.SCENERY) or not has(whole, cues.UNSEEN))
        text = up_to(whole, *_KEPT_BACK, cues.ASIDE, cues.PARTY, *(() if introduces else (cues.UNSEEN, cues.HISTORY)))
        if text and (introduces or is_named or (has(text, cues.SCENERY) and not cues.FOLLOWS.match(text))):
            return {sentence: text}
    return {}


def _opening(
    paragraph: list[Sentence], unwanted: tuple[regex.Pattern[str], ...], worded: Callable[[str], str]
) -> dict[Sentence, str]:
    kept: dict[Sentence, str] = {}
    for index, sentence in enumerate(paragraph):
        if has(sentence.text, cues.CHECK) or _is_how_to_find_it(paragraph[index + 1 : index + 2]):
            break
        whole = worded(without_brackets(sentence.text, cues.ASIDE, _SECRET_ASIDE, *_KEPT_BACK))
        if text := up_to(whole, *_KEPT_BACK, cues.ASIDE, cues.PARTY, *unwanted):
            kept[sentence] = text
        if len(text) < len(whole):
            break
    return kept


def _is_how_to_find_it(following: list[Sentence]) -> bool:
    """As in "Spotting it takes a DC 14 check", which makes a secret of the sentence before."""
    text = " ".join(each.text for each in following)
    seeks = regex.search(
        r"(?i)\b(?:notic|spot|find|found|see|detect|reveal)\w*(?: (?:it|them|this)\b|\W*$| with\b)", text
    )
    return bool(seeks and has(text, cues.CHECK) and _POINTS_BACK.search(text))
