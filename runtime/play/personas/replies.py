"""Reads a Persona's prose as it streams: quotes are speech, asterisks are what others see, and the rest is thought.

Only whole sentences come out. Repeats, remarks about being a model, and anything written for another character don't.
"""

from dataclasses import dataclass
from typing import Literal

import regex
from rapidfuzz import fuzz

from tablestage.runtime.kernel.names import fold
from tablestage.runtime.play.personas.briefing import Briefing

MOST_SENTENCES = 3
MOST_GESTURES = 2

_OPENING = '"“「«'
_CLOSING = '"”」»'
_SENTENCE_END = regex.compile(r"(?<!\b(?:Mr|Mrs|Ms|Dr|St))(?<!\.)(?:\.|[!?]+)\s\Z|[。！？]\Z")
_OUT_OF_CHARACTER = regex.compile(
    r"\b(?:as an ai|language model|ai assistant|role-?play|in character)\b"
    r"|\bhere(?:'s| is) (?:my|a|the) (?:reply|response)\b"
    r"|^\(?you (?:know(?::|, and can say)|stop pretending)"
)
# A stage direction must start with a verb to follow a name. These only look like one ("*eyes narrow*").
_NO_VERB = frozenset(("eyes", "lips", "brows", "cheeks", "shoulders", "tears", "his", "nervous", "anxious", "serious"))
# Asterisks inside a quote are emphasis, unless they hold a deed or follow a pause.
_DIRECTION = regex.compile(r"(?P<said>[^*]*?)(?:(?<=[.…,!?-] ?)\*(?P<done>[^*]+)|\*(?P<done>\w+s(?: [^*]+)?))")
_SAYS = r"(?:says?|said|asks?|asked|repl(?:y|ies|ied)|answers?|whispers?|mutters?|adds?|responds?|shouts?)"


@dataclass(frozen=True)
class Piece:
    kind: Literal["speech", "gesture", "thought"]
    text: str


class ReplyReader:
    def __init__(self, briefing: Briefing) -> None:
        self.written = ""
        self.done = False  # Nothing more is wanted, so generation can stop.
        self.spoken = 0.0
        self._gestures = 0
        self._stale = [fold(line) for line in briefing.stale]
        self._own = {fold(word) for word in briefing.name.split()}
        others = {fold(word) for name in briefing.others for word in name.split()} - self._own - {"the", "old"}
        names = "|".join(map(regex.escape, sorted({*others, "someone", "user"})))
        self._another = regex.compile(rf"(?:^|[.!?\n]\s*)\W*(?:{names})\b(?!'s)|\b(?:{names})\b(?:\W*:| {_SAYS}\b)")
        self._quoted = self._starred = False
        self._held = ""
        self._unfinished: list[Piece] = []  # Speech that ends in a comma, which it keeps only if more speech follows.

    def feed(self, text: str) -> list[Piece]:
        pieces: list[Piece] = []
        for character in text:
            if self.done:
                break
            self.written += character
            pieces += self._take(character)
        return self._punctuated(pieces, self.done)

    def finish(self, cut_off: bool) -> list[Piece]:
        """A reply that ends by itself may lack only its closing mark."""
        whole = self._held.rstrip().endswith((".", "!", "?", "…"))
        counts = not self.done and not self._starred and (whole or not (cut_off or self._quoted))
        return self._punctuated(self._flush() if counts else [], last=True)

    def _punctuated(self, new: list[Piece], last: bool) -> list[Piece]:
        pieces = [*self._unfinished, *new]
        self._unfinished = [each for each in pieces[-1:] if each.kind == "speech" and each.text[-1] == "," and not last]
        goes_on = [*(each.kind == "speech" for each in pieces[1:]), False]
        return [
            each if more else Piece(each.kind, each.text.rstrip(","))
            for each, more in zip(pieces[: len(pieces) - len(self._unfinished)], goes_on, strict=False)
        ]

    def _take(self, character: str) -> list[Piece]:
        pieces: list[Piece] = []
        within_speech = self._quoted and not self._starred and self._held.strip()
        if character == "*" and not within_speech:
            pieces = self._flush()
            self._starred = not self._starred
        elif character == "*" and (direction := _DIRECTION.fullmatch(self._held)):
            self._held = direction["said"]
            pieces = [*self._flush(), *self._gesture(direction["done"].strip())]
        elif character in (_CLOSING if self._quoted else _OPENING) and not self._starred:
            pieces = self._flush()
            self._quoted = not self._quoted
        elif character in _OPENING and self._starred and not self._quoted:  # An action that was never closed.
            pieces = self._flush()
            self._starred, self._quoted = False, True
        else:
            self._held += character
            if self._quoted and not self._starred and _SENTENCE_END.search(self._held[-12:]):
                pieces = self._flush()
        return pieces

    def _flush(self) -> list[Piece]:
        text, self._held = self._held.strip(), ""
        folded = fold(text)
        if not regex.search(r"\w", text) or _OUT_OF_CHARACTER.search(folded):
            return []
        if not self._quoted or self._starred:
            if self._another.search(folded):
                self.done = not self._starred
                return []
            return self._gesture(text) if self._starred else self._thought(text, folded)
        if self._repeats(folded):
            return []
        self.spoken += 1 if len(text.split()) > 2 else 0.5
        self.done = self.spoken >= MOST_SENTENCES and not text.endswith(",")  # The rest of it is still to come.
        return [Piece("speech", text.lstrip(".… "))]

    def _gesture(self, text: str) -> list[Piece]:
        words = text.split()
        while words and fold(words[0]) in (*self._own, "she", "he"):
            words.pop(0)
        text = " ".join(words).rstrip(",;: ")
        verb = next((word for word in map(fold, words) if not word.rstrip(",").endswith("ly")), "").strip(",.")
        is_verb = verb not in _NO_VERB and (
            verb.endswith(("s", "ing")) or verb in ("i", "sigh", "nod", "shrug", "smile")
        )
        if not is_verb or self._gestures >= MOST_GESTURES or fold(text) in self._stale:
            return []
        self._gestures += 1
        self._stale.append(fold(text))
        return [Piece("gesture", text)]

    def _thought(self, text: str, folded: str) -> list[Piece]:
        is_label = folded.endswith((":", ",")) or regex.search(rf"\b{_SAYS}\b", folded) or len(text.split()) < 3
        return [] if is_label else [Piece("thought", text[:300])]

    def _repeats(self, sentence: str) -> bool:
        long = len(sentence.split()) > 3
        repeat = long and any(
            len(old) >= 0.7 * len(sentence) and fuzz.partial_ratio(sentence, old) >= 90 for old in self._stale
        )
        self._stale.append(sentence)
        return repeat
