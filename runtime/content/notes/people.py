"""Splits the notes on a person into what shows, what they are, want and know, and what they keep to themselves.

A sentence reaches the Persona only if it is about them, and is neither news to them nor meant for the game master.
"""

from collections import defaultdict
from typing import Any

import regex

from tablestage.runtime.content.notes import cues
from tablestage.runtime.content.notes.addressing import addressed
from tablestage.runtime.content.notes.findings import Finding, difficulty_of
from tablestage.runtime.content.notes.sentences import Sentence, has, paragraphs_of, up_to, within, without_brackets

CHARACTER = 450  # In characters. What they are beyond this comes to mind when it is touched on.
TRUST = 2  # The regard at which they give a secret up: two kindnesses.

_YOU = regex.compile(r"(?i)\byou")
_PRONOUN = regex.compile(r"^(?:She|He)(?= )")
_ONLY_TERMS = regex.compile(r"(?i)\b(?:admits?|reveals?|confess(?:es)?|tells?|shares?) (?:it|this|that much|as much)\b")
_THEIRS = regex.compile(
    r"(?i)personality|character|manner|traits?|wants?|goals?|motiv|knows?|knowledge|secret|background"
)
_WHEN_PRESSED = regex.compile(
    r"(?i)^(?:if|when|once|only|on|with|after|pressed|a)\b.*?\b(?:admits?|reveals?|confess(?:es)?)(?: that)?:? "
)
_SHOWS_NOT = (cues.SECRET, cues.IGNORANT, cues.CHECK, cues.ASIDE, cues.PARTY, cues.WANTS, cues.KNOWS, cues.UNSEEN)


def appearance(sentences: list[Sentence]) -> str:
    """Only how they look, and only from where the notes introduce them."""
    marked = [each for each in sentences if each.is_open and each.under(regex.compile("(?i)appearance|looks"))]
    for sentence in marked or [each for each in sentences[:2] if each.is_open]:
        text = up_to(without_brackets(sentence.text, *_SHOWS_NOT), *_SHOWS_NOT)
        if not text or marked or has(text, cues.LOOKS):
            return text
    return ""


def persona(
    sentences: list[Sentence], called: str, name: regex.Pattern[str], pronoun: str, others: regex.Pattern[str]
) -> dict[str, Any]:
    """The keys of a person's file that the notes can fill."""
    kinds: defaultdict[str, list[str]] = defaultdict(list)
    admissions: list[Finding] = []
    for paragraph in paragraphs_of(sentences):
        is_secret = paragraph[0].under(cues.SECRET_HEADING)
        was_told = False
        for sentence in paragraph:
            if has(sentence.text, cues.IGNORANT) or sentence.under(cues.IGNORANT):
                break  # What follows is most often the thing that they don't know.
            is_secret = is_secret or has(sentence.text, cues.SECRET, cues.CHECK)
            plain = _plain(sentence.text)
            text = addressed(plain, name, pronoun, others)
            is_theirs = has(text, _YOU) or sentence.under(_THEIRS) or sentence is sentences[0]
            is_theirs = is_theirs or (was_told and not is_secret and has(text, cues.FOLLOWS))
            was_told = bool(text and is_theirs) and (is_secret or not sentence.under(cues.ASIDE_HEADING))
            if is_secret and admissions and (difficulty := difficulty_of(sentence.text)):
                admissions[-1].difficulty = admissions[-1].difficulty or difficulty
            if was_told and is_secret:
                kinds["secrets"].append(text)
                admissions.append(Finding(_PRONOUN.sub(lambda _: called, plain), difficulty_of(sentence.text)))
            elif was_told:
                kinds[_kind(sentence, text, is_first=not kinds["character"])].append(text)
    character = within(CHARACTER, kinds["character"])
    goals = within(CHARACTER // 2, kinds["goals"])
    return {
        "character": " ".join(character),
        "goals": goals,
        "knows": [*kinds["knows"], *kinds["goals"], *kinds["character"][len(character) :]],
        "secrets": [{"text": text, "trust": TRUST} for text in kinds["secrets"]],
        "findable": [each.as_fact() for each in admissions],
    }


def hooks(sentences: list[Sentence], name: regex.Pattern[str]) -> list[str]:
    """What a campaign's hooks have this person do, which they must know of to do it."""
    texts = (_plain(each.text.split(": ", 1)[-1] if not name.match(each.text) else each.text) for each in sentences)
    return [addressed(text, name) for text in texts if name.match(text) and not has(text, cues.SECRET, cues.IGNORANT)]


def _plain(text: str) -> str:
    """Without what is said to the game master."""
    text = without_brackets(text, cues.ASIDE, cues.CHECK)
    if _ONLY_TERMS.search(text) or regex.match(r"(?:It|This|That) \S+$", text):
        return ""
    text = _WHEN_PRESSED.sub("", text)
    text = regex.sub(r"(?i)\b(?:the|a) party\b|\bthe (?:players|PCs|characters)\b", "the visiting company", text)
    return up_to(text, cues.ASIDE, cues.CHECK)


def _kind(sentence: Sentence, text: str, *, is_first: bool) -> str:
    if sentence.under(regex.compile("(?i)want|goal|motiv")) or (has(text[:40], cues.WANTS) and not is_first):
        return "goals"
    return "knows" if sentence.under(cues.KNOWS) or (has(text, cues.KNOWS) and not is_first) else "character"
