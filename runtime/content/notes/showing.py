"""The part of some notes that anyone may be shown: text marked for reading aloud, or else the notes' opening.

Only the sentence that opens the notes is taken on trust, as far as its first sign of anything kept back. Any other must
also read as scenery, and the first that doesn't ends the description.
"""

from collections.abc import Callable
from dataclasses import dataclass

import regex

from tablestage.runtime.content.notes import cues, scenery
from tablestage.runtime.content.notes.creatures import first_creature
from tablestage.runtime.content.notes.sentences import Sentence, finished, has, paragraphs_of, unbracketed, within

ROOM = 420  # In characters.

_KEPT_BACK = (cues.CHECK, cues.SECRET, cues.STRESS, cues.IGNORANT, cues.HEARSAY, cues.ASIDE, cues.PARTY)
_UNSEEN = (cues.UNSEEN, cues.HIDING, cues.HAZARD, cues.MOTIVE, scenery.UNMASKING)
_POINTS_BACK = regex.compile(r"(?i)\b(?:it|them|this|these|to (?:notice|spot|find|see))\b")
_SEEKS = regex.compile(r"(?i)\b(?:notic|spot|find|found|see|detect|reveal)\w*(?: (?:it|them|this)\b|\W*$| with\b)")
_HARD_BREAK = regex.compile(r"\s*[—–;]|\s--?\s|:\s")
_SOFT_BREAK = regex.compile(
    r",\s| (?=(?:who|whose|whom|which|that|where|as|because|but|in order|for reasons)\b"
    r"|\w+(?:ed|en) (?:by|from)\b|and (?:the|an?)\b)"
)
_LEADS_IN = regex.compile(r"(?i)(?:where|when|as|once|while|though|although|in|on|at|for|past|beyond|after|\w+ing)\b")
_DESCRIPTION = regex.compile("(?i)description|appearance|arriv|impression|glance|atmosphere")
_ITSELF = regex.compile(r"(?i)(?:^|, )this \w+ (?:is|was)\b|^the \w+ is an? ")
_DANGLES = regex.compile(r"(?i)\b(?:and|or|but|the|an?|of|to|with|is|are|was|were|has|have|been|except|by|so|as)$")


@dataclass(frozen=True)
class Showing:
    """How wary to be."""

    unwanted: tuple[regex.Pattern[str], ...] = ()
    is_event: bool = False  # An event shows its creatures, and what they do needn't be scenery.
    is_story: bool = False  # A story's opening can tell of what has gone on.
    own_words: frozenset[str] = frozenset()  # Of the place's name. It's no secret that the goblin camp has goblins.
    worded: Callable[[str], str] = str  # Rewrites a sentence before it is judged.

    def of(self, sentences: list[Sentence]) -> dict[Sentence, str]:
        """What is shown of each sentence that is."""
        paragraphs = [each for each in paragraphs_of(sentences) if each[0].is_open]
        paragraphs.sort(key=lambda each: (not each[0].is_read_aloud, not each[0].under(cues.OPEN_HEADING)))
        for paragraph in paragraphs[: 1 if self.is_event else 3]:
            opens = paragraph[0] is sentences[0] or paragraph[0].under(cues.OPEN_HEADING)
            if kept := self._run(paragraph, opens=opens):
                return dict(zip(kept, within(ROOM, list(kept.values())), strict=False))
        return {}

    def safe(self, text: str, *also: regex.Pattern[str], is_read_aloud: bool = False) -> str:
        """The sentence as far as it can be shown, if enough is left to be one."""
        signs = (*_KEPT_BACK, *also, *(() if is_read_aloud else (*_UNSEEN, *self.unwanted)))
        starts = [found.start() for sign in signs if (found := sign.search(text))]
        if not (is_read_aloud or self.is_event) and (creature := first_creature(text, self.own_words)) is not None:
            starts.append(creature)
        return _before(text, min(starts)) if starts else finished(text)

    def _run(self, paragraph: list[Sentence], *, opens: bool) -> dict[Sentence, str]:
        kept: dict[Sentence, str] = {}
        for index, sentence in enumerate(paragraph):
            whole = _without_framing(self.worded(unbracketed(sentence.text)))
            is_checked = has(sentence.text, cues.CHECK) or _is_how_to_find_it(paragraph[index + 1 : index + 2])
            text = "" if is_checked else self._part(sentence, whole, is_first=opens and not index, follows=bool(kept))
            if text:
                kept[sentence] = text
            # Talk about the game may come before the scene. What follows a secret is most often more of it.
            if len(text) < len(whole.rstrip(".")) and (kept or is_checked or has(whole, cues.SECRET)):
                break
        return kept

    def _part(self, sentence: Sentence, whole: str, *, is_first: bool, follows: bool) -> str:
        if sentence.is_read_aloud:
            return self.safe(whole, is_read_aloud=True)
        head, _, tail = whole.partition("; ")
        if tail and not self._part(sentence, finished(tail), is_first=False, follows=True):
            whole = head
        if is_first:
            # A sentence about the place itself may say what it is, and what it was.
            is_named = any(word in self.own_words for word in regex.findall(r"\w+", whole.lower())[:5])
            is_named = is_named or (not self.is_event and has(whole, _ITSELF))
            text = self.safe(whole, *(() if is_named or self.is_story else (cues.HISTORY, scenery.NAMING)))
            return "" if scenery.is_a_deed(text) or (not is_named and scenery.has_an_unseen_state(text)) else text
        text = self.safe(whole, cues.HISTORY, scenery.SINGLING, *(() if self.is_event else (scenery.NAMING,)))
        stands = follows or not cues.FOLLOWS.match(text) or text.startswith("Its ")
        is_fit = scenery.adds_colour if follows and not sentence.under(_DESCRIPTION) else scenery.is_scenery
        is_seen = (self.is_event or is_fit(text)) and not scenery.has_an_unseen_state(text)
        return text if stands and is_seen else ""


def _without_framing(text: str) -> str:
    """The second half of "The party's base — a barn full of presses"."""
    head, *tail = _HARD_BREAK.split(text, maxsplit=1)
    is_framing = has(head, cues.PARTY, cues.ASIDE) and not has(head, cues.SECRET, cues.UNSEEN)
    return tail[0].strip() if is_framing and tail and regex.match(r" ?an? ", tail[0]) else text


def _before(text: str, sign: int) -> str:
    """Cuts at the last break before the sign that leaves something whole."""
    hard = [each.start() for each in _HARD_BREAK.finditer(text) if each.start() <= sign]
    soft = [each.start() for each in _SOFT_BREAK.finditer(text) if each.start() <= sign]
    # What stands between a dash and the sign leads up to it.
    for end in hard[-1:] or reversed(soft):
        kept = text[:end].rstrip(", ")
        is_lead_in = _LEADS_IN.match(kept) and "," not in kept
        is_subject = not hard and regex.match(r"The (?:\S+ ?){1,4}$", kept)
        if len(kept.split()) > 3 and not (is_lead_in or is_subject or _DANGLES.search(kept)):
            return finished(kept)
    return ""


def _is_how_to_find_it(following: list[Sentence]) -> bool:
    """As in "Spotting it takes a DC 14 check", which makes a secret of the sentence before."""
    text = " ".join(each.text for each in following)
    return has(text, _SEEKS) and has(text, cues.CHECK) and has(text, _POINTS_BACK)
