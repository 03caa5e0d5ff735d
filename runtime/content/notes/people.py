"""Splits the notes on a person into what shows, what they are, want and know, and what they keep to themselves.

A sentence reaches the Persona only if it is about them, and is neither news to them nor meant for the game master.
"""

from collections import defaultdict
from itertools import zip_longest
from typing import Any

import regex

from tablestage.runtime.content.notes import cues
from tablestage.runtime.content.notes.addressing import addressed, with_subject
from tablestage.runtime.content.notes.findings import Finding, difficulty_of
from tablestage.runtime.content.notes.sentences import (
    Sentence,
    has,
    paragraphs_of,
    unbracketed,
    up_to,
    within,
    without_brackets,
)
from tablestage.runtime.content.notes.showing import Showing

CHARACTER = 450  # In characters. What they are beyond this comes to mind when it is touched on.
TRUST = 2  # The regard at which they give a secret up: two kindnesses.

_PRONOUN = regex.compile(r"^(?:She|He)(?= )")
_ONLY_TERMS = regex.compile(r"(?i)\b(?:admits?|reveals?|confess(?:es)?|tells?|shares?) (?:it|this|that much|as much)\b")
_THEIRS = regex.compile(
    r"(?i)personality|character|manner|traits?|wants?|goals?|motiv|knows?|knowledge|secret|background"
)
_WHEN_PRESSED = regex.compile(
    r"(?i)^(?:if|when|once|only|on|with|after|pressed|a)\b.*?\b(?:admits?|reveals?|confess(?:es)?)(?: that)?:? "
)
_INSIGHT = regex.compile(r"\bInsight\b")  # Such a check makes a secret of the sentence before it.
_CLAUSE = regex.compile(r"\b(?:who|whose|which|that)\b")
_GUISE = regex.compile(r"\b(?:looks like|appears as|appears to be|disguised as|poses as|passes for) (an? .*)")
_SUBJECT = regex.compile(r"(?i)(?:[^;—]{0,80}, |in \w+ |\w+ly |(?:but|and|now|today|once|then) )?you\b")
_DONE_TO_THEM = regex.compile(r"(?i)\byou(?: are|['’]re) (?:\w+ly )?being\b|\byou will (?:\w+ )?be \w+ed\b")
_TRAIT = regex.compile(r"You (?:are (?!an? |the |not |in |behind |\w+ing |\w+ed by )|speak|talk|love|like|hate)")
_HAS_A_SUBJECT = regex.compile(r"(?<!^)\p{Lu}|^(?:The|An?|It|They|This|There)\b|\b(?:is|are|was|were|has|have|will)\b")
_GIVES_A_TASK = regex.compile(r"\b(?:hires?|offers?|asks?|pays?|wants?|needs?|begs?|posts?)\b")


def appearance(sentences: list[Sentence], name: str) -> str:
    """Only how they look, and only from where the notes introduce them."""
    marked = [each for each in sentences if each.is_open and each.under(regex.compile("(?i)appearance|looks"))]
    showing = Showing((cues.WANTS, cues.KNOWS, cues.HISTORY, _CLAUSE), own_words=frozenset(name.lower().split()))
    for sentence in marked or [each for each in sentences[:2] if each.is_open]:
        guise = _GUISE.search(text := unbracketed(sentence.text))
        text = showing.safe(guise[1] if guise else text)
        if not text or marked or guise or has(text, cues.LOOKS):
            return text
    return ""


def persona(
    sentences: list[Sentence], called: str, name: regex.Pattern[str], pronoun: str, others: regex.Pattern[str]
) -> dict[str, Any]:
    """The keys of a person's file that the notes can fill."""
    kinds: defaultdict[str, list[str]] = defaultdict(list)
    admissions: list[Finding] = []
    for paragraph in paragraphs_of(sentences):
        has_secret = paragraph[0].under(cues.SECRET_HEADING)
        was_told = False
        for sentence, following in zip_longest(paragraph, paragraph[1:]):
            if has(sentence.text, cues.IGNORANT) or sentence.under(cues.IGNORANT):
                break  # What follows is most often the thing that they don't know.
            plain = _plain(with_subject(sentence.text, called))
            text = addressed(plain, name, pronoun, others)
            is_secret = has(sentence.text, cues.SECRET, cues.CHECK, _GUISE) or sentence.under(cues.SECRET_HEADING)
            is_seen_through = following and sentence is not sentences[0] and _INSIGHT.search(following.text)
            is_secret = is_secret or bool((has_secret or is_seen_through) and not _TRAIT.match(text))
            has_secret |= is_secret
            is_theirs = sentence is sentences[0] or _is_theirs(
                sentence, text, is_secret=is_secret, follows=was_told or paragraph[0] is sentences[0]
            )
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
        "knows": [*kinds["goals"], *kinds["knows"], *kinds["character"][len(character) :]],
        "secrets": [{"text": text, "trust": TRUST} for text in kinds["secrets"]],
        "findable": [each.as_fact() for each in admissions],
    }


def tasks(sentences: list[Sentence], name: regex.Pattern[str], pronoun: str) -> list[str]:
    """What the campaign's notes have this person ask of the players, which they must know of to ask it."""
    found = []
    for paragraph in paragraphs_of([each for each in sentences if not each.under(cues.SECRET_HEADING)]):
        is_theirs = False
        for sentence in paragraph:
            text = _plain(sentence.text if name.match(sentence.text) else sentence.text.split(": ", 1)[-1])
            is_theirs = bool(name.match(text)) or (is_theirs and text.lower().startswith(f"{pronoun} "))
            if has(sentence.text, cues.SECRET, cues.IGNORANT):
                break
            if is_theirs and has(text[:60], _GIVES_A_TASK):
                found.append(addressed(text, name, pronoun))
    return found


def _is_theirs(sentence: Sentence, text: str, *, is_secret: bool, follows: bool) -> bool:
    """What others are, or mean to do to them, they needn't know."""
    if _SUBJECT.match(text):
        return not _DONE_TO_THEM.search(text)
    if sentence.under(cues.KNOWS):
        return True
    is_fragment = not _HAS_A_SUBJECT.search(text) and len(text.split()) < 12
    is_own = regex.match(r"Your (?:\w+ )?(?:voice|manner|goal|aim|wish|hope|fear|temper|price|loyalty|pride)\b", text)
    return bool(is_own) or (not is_secret and (sentence.under(_THEIRS) or (follows and is_fragment)))


def _plain(text: str) -> str:
    """Without what is said to the game master."""
    text = without_brackets(text, cues.ASIDE, cues.CHECK)
    if _ONLY_TERMS.search(text) or regex.match(r"(?:It|This|That) \S+$", text):
        return ""
    text = _WHEN_PRESSED.sub("", text)
    text = regex.sub(r"(?i)\b(?:the|a) party\b|\bthe (?:players|PCs|characters)\b", "the newcomer", text)
    return up_to(text, cues.ASIDE, cues.CHECK)


def _kind(sentence: Sentence, text: str, *, is_first: bool) -> str:
    if sentence.under(regex.compile("(?i)want|goal|motiv")) or (has(text[:40], cues.WANTS) and not is_first):
        return "goals"
    is_news = has(text, cues.KNOWS) or has(text[:20], cues.HISTORY)
    return "knows" if sentence.under(cues.KNOWS) or (is_news and not is_first) else "character"
