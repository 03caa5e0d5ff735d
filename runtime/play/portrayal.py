"""A player's deed as the others read it: the plain sentence, in their character's manner.

The model writes only the manner, and never sees the player's line. An author's own wording passes the same check, and
the plain sentence travels with it.
"""

from random import Random

import regex

from tablestage.inference.lanes import Models
from tablestage.inference.requests import Call, Request
from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.kernel.names import fold
from tablestage.runtime.kernel.things import Character, Frozen, Id
from tablestage.runtime.play.prompting import Limits, Prompts
from tablestage.runtime.play.reading import words as w

LONGEST_WORDING = 400

_OUTCOMES = w.word_set("outcomes") | {"not", "never", "miss", "hit", "steal", "drop", "break", "didn't", "doesn't"}
_MANNER = regex.compile(
    r"\s*((?:\w+(?:ing|ly|ed)|with|in|eyes|head|hands?|voice)\b[^.!?\n]{0,90}?)[\s,]*(?:[.!?\n]|$)", regex.I
)


class Deed(Frozen):
    turn: int
    author: Id
    character: Character
    plain: str
    named: tuple[str, ...]  # Who and what it involves, which a wording must still name.
    verbs: tuple[str, ...]  # Other words for what was done.
    bystanders: tuple[str, ...]
    about: dict[Id, int]  # Each reader's message that told of it.


async def portray(
    models: Models, prompts: Prompts, deed: Deed, limits: Limits, seed: int, calls: list[Call]
) -> str | None:
    """None when what the model wrote fails the check."""
    who, traits = deed.character, deed.character.personality
    # Given every trait, a small model uses them all, every time. So it gets one, and the voice only for speech.
    habits = [("", habit.strip()) for habit in regex.split(r"[,;.]", traits.mannerisms) if habit.strip()]
    voices = [(traits.voice, "")] if traits.voice and (deed.verbs[0] == "say" or not habits) else []
    voice, habit = Random(seed).choice([*voices, *habits] or [("", "")])
    messages = prompts.within(limits).render(
        "narrate", task="manner", name=who.name, pronoun=who.pronoun, voice=voice, habit=habit, deed=deed.plain
    )
    manner = _MANNER.match(await models.text(Request("narrate", messages, seed), calls))
    # Whatever it goes on to say of the deed itself is cut, because code says that.
    phrase = (
        regex.split(rf",? (?:(?:as|while) )?(?:{regex.escape(who.name)}|s?he|they)\b", manner[1])[0] if manner else ""
    )
    wording = f"{capitalised(phrase)}, {deed.plain}"
    return wording if len(phrase.split()) > 1 and not fault_in(wording, deed) else None


def fault_in(wording: str, deed: Deed) -> str | None:
    def nouns(*texts: str) -> set[str]:
        return {word.noun for text in texts for word in w.words_of(text)}

    def alike(found: set[str]) -> set[str]:
        return found.union(*map(w.synonyms, found))

    who, words = deed.character, [word for word in w.words_of(wording) if word.text[0].isalnum()]
    done = nouns(deed.plain, *deed.verbs)
    given = alike(done) | nouns(who.description, who.personality.voice, who.personality.mannerisms)
    if len(wording) > LONGEST_WORDING or regex.search(r'["“”「«\n]', wording):
        return f"it must be one line of up to {LONGEST_WORDING} characters, with no speech in it"
    for name in deed.named:
        if alike(nouns(name) - w.FUNCTION_WORDS).isdisjoint(nouns(wording)):
            return f"it must still name {name}"
    others = nouns(*deed.bystanders) - w.FUNCTION_WORDS
    if any(_acts_in(fold(wording), regex.escape(name)) for name in others & done):
        return "it has someone else act"
    for word in words:
        text, stems = wording[word.start : word.end], set(w.stems(word.text))
        if word.noun in others - done:
            return f"it brings in {text}"
        if stems.isdisjoint(done) and not _OUTCOMES.isdisjoint(stems):
            return f"“{text}” would change what happened"
        if word.noun not in given and (word.noun in w.THINGS - w.BODY - w.word_set("ambient") or text.isdigit()):
            return f"“{text}” was no part of it"
    return None


def _acts_in(wording: str, name: str) -> bool:
    """Whether the name opens a clause, or has one hung on it."""
    opens = rf"(?:^|[,.;:!?—]|\b(?:and|while|as|but|so|then|when|until|makes?|making|has))\s*{name}\b(?!'s)"
    return regex.search(rf"{opens}|\b{name}\W+(?:who|that|(?:and|so) (?:s?he|they))\b", wording) is not None
