"""One clause, taken apart: its verb, whether it is meant, and what it names."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import cache

import regex

from tablestage.runtime.content.verbs import built_in_verbs
from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.names import name_words, reworded
from tablestage.runtime.kernel.percepts import Scene
from tablestage.runtime.kernel.things import Pronoun
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.amounts import WHOLE
from tablestage.runtime.play.reading.exclusions import masked
from tablestage.runtime.play.reading.mentions import Phrase, phrases_in
from tablestage.runtime.play.reading.words import Word

JOINT = regex.compile(
    r"\s*(?:[,;]\s*(?:and then|and|then)?|\b(?:and then|and|then|before(?= (?:I|\w+ing)\b)|(?:so|as)(?= I\b))\b"
    r"|(?<=\w )(?<!\b(?:go|head|walk|run|move) )(?:&|['’]?n['’]?))\s+"
    r"(?!(?<=\b(?:up|back|over|in) and )(?:down|forth|over|out)\b)(?<!\b(?:try|go ahead) and )"
    rf"(?!(?<=\b(?:hundred|thousand) and ){WHOLE})",
    regex.IGNORECASE,
)
_MEANING_TO = regex.compile(
    r"(?:(?:am |are )?(?:going to(?! (?:the|a|my|his|her)\b)|gonna)|will|shall|(?:would )?like to"
    r"|wants? to|wanna|decides? to|chooses? to|let me"
    r"|go ahead and|proceeds? to|(?:begins?|starts?)(?: to|(?= \w+ing\b))"
    r"|(?P<tries>(?:try|tries|trying|attempts?|attempting)(?: to| and|(?= \w+ing )))) "
)
_NOT_MEANT = regex.compile(
    r"\b(?:don'?t|do not|doesn't|does not|won'?t|will not|never|not|didn'?t|wouldn't|can't|cannot|refuses? to"
    r"|refrains? from|resists?|decides? against|almost|nearly|pretends? to|might|maybe|perhaps|should|can|could|would"
    r"|love to|hold (?:my fire|back|off)|tempted to|feels? like|threatens? to|(?:gets? )?ready to|prepares? to"
    r"|(?:decide[sd]?|chooses?|opts?|try|tries|better|rather) not|ain'?t|no way|stops? myself|rather than|instead of)\b"
)
_MINE = {"his": "my", "her": "my", "their": "my", "himself": "myself", "herself": "myself"}
_NOT_YET = regex.compile(
    r"\b(?:(?<!\b(?:see|check|as) )if|unless|later|tomorrow|tonight|someday|eventually|one day|next time|in case"
    r"|yesterday|last (?:night|week|year))\b"
)
_BACKS_OUT = regex.compile(
    r"\bbut (?:then )?(?:i )?(?:decides?|thinks? better|stops?|don't|doesn't|won't|can't|resists?|refrains?|restrains?"
    r"|holds? (?:back|still|off|my)|keeps? (?:my|still)|changes? )"
)
_SETS_THE_SCENE = frozenset(("for", "with", "without", "after", "in", "at"))


@dataclass(frozen=True)
class Clause:
    text: str
    words: tuple[Word, ...]  # From the verb on.
    has_subject: bool  # "I", or the actor's name, came first.
    tries: bool
    meant: bool  # False for a negation, a thought or a plan.

    @property
    def verb(self) -> tuple[str, ...]:
        return w.stems(self.words[0].text) if self.words else ()

    @property
    def predicate(self) -> str:
        return self.text[self.words[0].start :].rstrip(" .!") if self.words else self.text

    def opens_with(self, verbs: Container[str]) -> bool:
        return any(stem in verbs for stem in self.verb)

    @property
    def lowered(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def foreign_verb(self) -> str | None:
        """The verb that another language's command stands for: "take" for "je prends la lampe"."""
        words = [word.text for word in self.words[:2] if word.text not in w.FOREIGN]
        return w.FOREIGN_VERBS.get(words[0]) if words and not self.has_subject else None

    def is_english(self, verbs: Sequence[Affordance]) -> bool:
        known = (w.KNOWN | w.FUNCTION_WORDS) - {"a", "me", "no", "in", "an", "die", "on", "as", "so", "to"}
        if self.foreign_verb:
            return False
        if self.has_subject or any(word.text in known for word in self.words):
            return True
        return (self.text.isascii() and w.FOREIGN.isdisjoint(word.text for word in self.words)) or bool(
            self.commands(verbs)
        )

    def phrases(self, scene: Scene, skip: int = 1) -> list[Phrase]:
        phrases = phrases_in(self.text, masked(self.words)[skip:], scene)
        named = next((phrase for phrase in phrases if phrase.candidates or phrase.is_missing), None)
        if named and named.after == "on" and self.opens_with(w.NIBBLING):
            return [replace(phrase, after="") if phrase is named else phrase for phrase in phrases]
        return phrases

    def commands(self, verbs: Sequence[Affordance]) -> list[tuple[Affordance, int]]:
        """The verbs that it opens with, the longest wording first, each with how many words that takes up."""
        found, verb = [], self.verb
        following = [_MINE.get(word.text, word.text) for word in self.words[1:]]
        for affordance in verbs:
            by_name = affordance.words or not (affordance.roles or affordance.verb == "emote")
            for wording in (affordance.verb, *affordance.words) if by_name else ():
                if not wording.lstrip().startswith(verb):
                    continue
                first, *others = wording.split()
                if first in verb and following[: len(others)] == others:
                    found.append((len(others) + 1, affordance, len(others) + 1))
                elif first in verb and len(others) == 1 and others[0] in w.PARTICLES and others[0] in following:
                    found.append((2, affordance, 1))  # "Pick the lamp up."
        if not found and self.words and len(typed := self.words[0].text) > 2 and not self.opens_with(w.KNOWN):
            known = {cue for affordance in verbs for cue in affordance.cues}
            slips = (a for a in verbs if any(_slipped(typed, each) for each in a.words if " " not in each))
            found = [(1, affordance, 1) for affordance in slips if not self.opens_with(known)]
        return [(affordance, skip) for _, affordance, skip in sorted(found, key=lambda each: -each[0])]


def _slipped(typed: str, verb: str) -> bool:
    """A swapped, dropped or doubled letter. A wrong one makes "tickle" of "tackle", so it doesn't count."""
    return w.is_typo_of(typed, verb) and set(typed) <= set(verb)


def clause_of(text: str, scene: Scene) -> Clause:
    words = w.words_of(text)
    own = {*name_words(scene.actor.name), *(["she", "he"] if scene.actor.pronoun in ("she", "he") else [])}
    at, has_subject, tries = _past_preamble(words), False, False
    while at < len(words) - 1:
        word = words[at].text
        if meaning := _MEANING_TO.match(" ".join(each.text for each in words[at : at + 5])):
            at, tries = at + len(meaning[0].split()), tries or bool(meaning["tries"])
        elif word in own or word.partition("'")[0] in ("i", "we") or (at == 0 and _is_stage_name(text, words, scene)):
            at, has_subject = at + 1, True
        elif (
            at == 0
            and len(words) > 3
            and text[words[1].start].isupper()
            and word not in w.KNOWN
            and _is_stage_name(text, words[1:], scene)
        ):
            at, has_subject = 2, True
        elif (
            word in w.LEAD_INS
            or (word == "lets" and not has_subject and words[at + 1].is_content)
            or w.is_adverb(word)
            or word == ","
        ):
            at += 1
        else:
            break
    lowered = " ".join(word.text for word in words)
    clause = Clause(text, tuple(words[at:]), has_subject, tries, True)
    # A negation counts where it governs the verb: "take the key while nobody looks" is still a taking.
    up_to_verb = " ".join(word.text for word in words[: at + 3])
    doubted = (found := _NOT_MEANT.search(up_to_verb)) and found.start() <= len(
        " ".join(x.text for x in words[:at])
    ) + 4
    wished = regex.match(r"(?:i would like|i'd like)", lowered)
    backs_out = _BACKS_OUT.search(lowered) or regex.match(r"\w+ (?:nobody|no one)\b", clause.lowered)
    meant = not ((doubted and not wished) or backs_out or _NOT_YET.search(lowered) or clause.opens_with(w.THINKING))
    return Clause(text, clause.words, has_subject, tries, meant)


def _past_preamble(words: Sequence[Word]) -> int:
    """Where the subject is in "with a sigh I sit down". A preamble with "my" may name a tool, and so is kept."""
    opening = [word.text for word in words[:-2][:6]]
    return opening.index("i") if "i" in opening and opening[0] in _SETS_THE_SCENE and "my" not in opening else 0


def _is_stage_name(text: str, words: Sequence[Word], scene: Scene) -> bool:
    """Players who write in the third person use whatever they call their character: "Ro picks up the key"."""
    name, verb = words[0], words[1].text
    if (
        not (text[name.start].isupper() or name.text in ("she", "he"))
        or not verb.endswith("s")
        or verb.endswith(("ss", "'s"))
        or text[words[1].start : words[1].end].istitle()
        or (len(words) < 3 and name.text not in ("she", "he"))
    ):
        return False
    if name.text in ("she", "he"):
        return verb not in ("is", "was", "has", "knows", "seems")
    others = {word for seen in scene.things for word in name_words(seen.name)}
    # "Drinks" and "hands" are nouns too, but not before an object.
    governs = words[2].text in w.DETERMINERS | w.PARTICLES | w.PRONOUNS.keys() | others | {"to", "into"}
    is_verb = verb not in w.FUNCTION_WORDS and (governs or words[1].noun not in w.NOUNS | others)
    return name.text not in w.KNOWN | others | _commands() and is_verb


@cache
def _commands() -> frozenset[str]:
    return frozenset(word for each in built_in_verbs() for word in (*each.words, *each.cues))


def as_gesture(clause: Clause, pronoun: Pronoun) -> str:
    """The clause as others would tell it, after the actor's name: "sits by the fire"."""
    text = clause.predicate
    first = clause.words[0].text if clause.words else ""
    if first.endswith("ing") and len(first) > 5:
        text = f"is {text[0].lower()}{text[1:]}"
    elif first and (not first.endswith(("s", "ed")) or first.endswith("ss")):
        text = w.third_person(first) + text[clause.words[0].end - clause.words[0].start :]
    text = regex.sub(r"\band (\w+)", lambda m: f"and {w.third_person(m[1])}" if m[1] in w.GESTURES else m[0], text)
    return reworded(text[:1].lower() + text[1:], pronoun)


def as_deed(clause: Clause, verbs: Sequence[Affordance]) -> str:
    """The clause as it follows "tries to"."""
    known = w.KNOWN | {word for each in verbs for word in (*each.words, *each.cues)}
    if not clause.words:
        return clause.text
    first = clause.words[0]
    plain = next((stem for stem in clause.verb if stem in known), first.noun)
    return plain + clause.predicate[first.end - first.start :]
