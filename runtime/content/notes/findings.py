"""A note as a fact that a player can be shown: what there is to find, without how to find it."""

from dataclasses import dataclass
from typing import Any

import regex

from tablestage.runtime.content.notes import cues
from tablestage.runtime.content.notes.sentences import Sentence, clauses_of, finished, has, up_to, without_brackets

LONGEST_FINDING = 400

_YIELDS = regex.compile(
    r"(?i)\b(?:reveals?|shows?|finds?|notices?|spots?|uncovers?|discovers?|turns up|learns?|sees?|hears?|detects?"
    r"|recogni[sz]es?|reali[sz]es?|recalls?|identif(?:y|ies)|suggests?|confirms?|tells (?:them|you)|picks out)"
    r"(?: that)?:? (?!(?:it|them|this|with|on|as)\b)"
)
_MEANS = regex.compile(
    r"(?i),? (?:(?:and|but|which|that) )?(?:(?:can|may) be |is |are )?(?:only )?"
    r"(?:(?:found|spotted|noticed|seen|visible|revealed|discovered|detected|noticeable) )?(?:only )?"
    r"(?:with|on|by|after|requir\w+|takes|needs|if|unless|to anyone who)\b"
)
_SEEKER = regex.compile(r"(?i)\b(?:anyone|whoever|those who|a (?:close|careful|thorough)\w* \w+|searching|if they)\b")
_SOUGHT = regex.compile(r"(?:look|search|check|listen)\w* for (?:the |an? )?(\w+)")
_TO_THE_GM = (cues.ASIDE, cues.CHECK, cues.PARTY)
_BARE = regex.compile(r"(?i)(?:if|unless|when|once|on a|success|failure|otherwise)\b")
_SMALL = regex.compile(
    "the|and|that|this|with|from|have|has|been|were|was|are|for|its|his|her|their|they|them|there|here|into|than"
)


@dataclass
class Finding:
    text: str
    difficulty: str | None = None
    hidden: bool = False  # The notes keep it back. Any other is only more than a description has room for.
    sought: str = ""  # What the notes have someone look for, to find it.

    def as_fact(self) -> dict[str, Any]:
        words = (
            word
            for word in regex.findall(r"\p{L}{3,}", f"{self.text} {self.sought}".lower())
            if not _SMALL.fullmatch(word)
        )
        return {
            "text": self.text,
            "about": list(dict.fromkeys(words)),
            "difficulty": self.difficulty or ("easy" if self.hidden else None),
        }


def difficulty_of(text: str) -> str | None:
    if number := cues.DIFFICULTY.search(text):
        return "easy" if int(number[1]) <= 12 else "medium" if int(number[1]) <= 17 else "hard"
    return "medium" if cues.CHECK.search(text) else None


def told(note: str) -> str:
    """Empty if nothing in it can be told apart from the game master's business."""
    text = without_brackets(note, *_TO_THE_GM)
    for verb in _YIELDS.finditer(text):
        seekers = (cues.CHECK, _SEEKER) if verb[0].startswith("see") else (cues.CHECK, _SEEKER, cues.PARTY)
        is_sought = has(text[: verb.start()], *seekers) and not has(verb[0], cues.CHECK)
        if is_sought and (found := _stated(text[verb.end() :])):
            return found
    first, *rest = clauses_of(text)
    if rest and has(first, cues.CHECK) and len(first.split()) < 7:  # As in "Perception DC 12: fresh tracks".
        return _stated(text[len(first) :].lstrip(" ,;:—–-"))
    return "" if _BARE.match(text) else _stated(text)


def _stated(text: str) -> str:
    if mark := min(filter(None, (each.search(text) for each in _TO_THE_GM)), key=lambda m: m.start(), default=None):
        means = [each for each in _MEANS.finditer(text, 0, mark.end()) if mark.start() - each.end() < 25]
        if means and len(text[: means[-1].start()].split()) > 3:
            text = text[: means[-1].start()]
    text = up_to(text, *_TO_THE_GM)
    return "" if has(text, *_TO_THE_GM) or len(text) < 8 else finished(text)


def findings_in(sentences: list[Sentence]) -> list[Finding]:
    """A sentence that leans on the one before is found with it, or not at all."""
    findings: list[Finding] = []
    before: Finding | None = None
    for earlier, sentence in zip([None, *sentences], sentences, strict=False):
        if not earlier or earlier.paragraph != sentence.paragraph:
            before = None
        is_secret = sentence.under(cues.SECRET_HEADING) or has(sentence.text, cues.SECRET)
        difficulty = difficulty_of(sentence.text) or difficulty_of(sentence.headings)
        text = told(sentence.text) if is_secret or difficulty or not sentence.under(cues.ASIDE_HEADING) else ""
        sought = " ".join(_SOUGHT.findall(sentence.text))
        leans = bool(cues.FOLLOWS.match(text))
        if before and (not text or (leans and len(before.text) + len(text) <= LONGEST_FINDING)):
            before.text = f"{before.text} {text}".strip()
            before.difficulty = before.difficulty or difficulty
            before.hidden |= bool(difficulty or (is_secret and text))
            before = before if text else None
        elif text and not (leans and earlier and earlier.paragraph == sentence.paragraph):
            findings.append(before := Finding(text, difficulty, is_secret or bool(difficulty), sought))
        else:
            before = None
    return findings
