"""Reads a line into acts. Players and Personas go through the same code."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from tablestage.inference.lanes import Models
from tablestage.inference.requests import Call
from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.commands import Act
from tablestage.runtime.kernel.names import fold
from tablestage.runtime.kernel.percepts import Scene
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.binding import question
from tablestage.runtime.play.reading.clauses import clause_of
from tablestage.runtime.play.reading.grounding import Grounds, Meaning, with_focus
from tablestage.runtime.play.reading.guessing import guess_from, guess_request
from tablestage.runtime.play.reading.mentions import phrases_in
from tablestage.runtime.play.reading.parts import parts_of
from tablestage.runtime.play.reading.results import Absent, Ask, Part, Reading
from tablestage.runtime.play.reading.speaking import speech_act

MOST_ACTS = 8

_YES = regex.compile(r"(?:y|yes|yeah|yep|aye|sure|ok|okay|do it|i do|right|correct)(?: please| i do)?\W*")
_NO = regex.compile(r"(?:n|no|nope|nah|never ?mind|cancel|forget it|nobody|no one|nothing|neither|none)\W*")
_ORDINALS = {
    word: index
    for index, words in enumerate(("first 1 former", "second 2 latter", "third 3", "fourth 4"))
    for word in words.split()
}


@dataclass(frozen=True)
class Interpreter:
    models: Models
    prompts: Prompts
    scene: Scene
    verbs: Sequence[Affordance]
    calls: list[Call]

    async def read(self, line: str, asked: Reading | None = None) -> Reading:
        """`asked` is the reading whose question this line may answer. A line that doesn't is read afresh."""
        if asked and (answered := self._answered(line, asked)):
            return answered
        parts = parts_of(line, self.scene, self.verbs)
        if not parts:
            return Reading(ask=Ask(text="What do you say or do?"))
        if len(parts) > MOST_ACTS:
            return Reading(ask=Ask(text=f"That is more than {MOST_ACTS} things at once. What do you do first?"))
        return await self.read_parts(parts, line)

    async def read_parts(self, parts: Sequence[Part], written: str) -> Reading:
        now = list(self._until_scene_changes(parts, written))
        doubtful = [part for part, meaning in now if meaning is None]
        guesses = dict(zip(doubtful, await asyncio.gather(*map(self._guess, doubtful)), strict=True))
        acts: list[Act] = []
        scene = self.scene
        for index, (part, _) in enumerate(now):
            meaning = self._by_code(part, scene, written)
            if meaning is None:
                guess = guesses[part] if part in guesses else await self._guess(part)
                meaning = self._grounds(part, scene, written).by_guess(guess_from(guess, scene))
            if isinstance(meaning, Absent):
                return Reading(written=written, acts=tuple(acts), absent=meaning)
            if isinstance(meaning, Ask):
                return Reading(written=written, acts=tuple(acts), ask=meaning, rest=tuple(parts[index + 1 :]))
            if not (acts and _repeats(acts[-1], meaning)):
                acts.append(meaning)
            scene = with_focus(scene, meaning)
            if meaning.verb in ("go", "open"):
                return Reading(written=written, acts=tuple(acts), rest=tuple(parts[index + 1 :]))
        return Reading(written=written, acts=tuple(acts), rest=tuple(parts[len(now) :]))

    def _until_scene_changes(self, parts: Sequence[Part], written: str) -> list[tuple[Part, Meaning | None]]:
        read: list[tuple[Part, Meaning | None]] = []
        for part in parts:
            read.append((part, meaning := self._by_code(part, self.scene, written)))
            if isinstance(meaning, Act) and meaning.verb in ("go", "open"):
                break
        return read

    def _by_code(self, part: Part, scene: Scene, written: str) -> Meaning | None:
        return speech_act(part, scene, written) if part.speech else self._grounds(part, scene, written).by_code()

    def _grounds(self, part: Part, scene: Scene, written: str) -> Grounds:
        return Grounds(clause_of(part.text, scene), scene, self.verbs, written)

    async def _guess(self, part: Part) -> object:
        return await self.models.json(guess_request(self.prompts, part.text, self.scene, self.verbs), self.calls)

    def _answered(self, line: str, asked: Reading) -> Reading | None:
        ask, answer = asked.ask, fold(line).strip()
        if ask is None or ask.act is None:
            return None
        if _NO.fullmatch(answer):
            return Reading()
        act, affordance = ask.act, next((each for each in self.verbs if each.verb == ask.act.verb), None)
        words = w.words_of(line)
        phrases = phrases_in(line, words, self.scene)
        chosen = [seen.id for phrase in phrases[:1] for seen in phrase.candidates if seen.id in ask.options][:1]
        if index := [_ORDINALS[word.text] for word in words[:2] if word.text in _ORDINALS]:
            chosen = chosen or list(ask.options[index[0] : index[0] + 1])
        if _YES.fullmatch(answer) and len(ask.options) <= 1:
            chosen = list(ask.options)
        elif not chosen or len(phrases) > 1 or clause_of(line, self.scene).commands(self.verbs) or "?" in line:
            return None
        if affordance is None:
            return None
        if ask.role and chosen:
            counts = {ask.role: phrases[0].count} if phrases and phrases[0].count else {}
            act = act.model_copy(update={"roles": act.roles | {ask.role: chosen[0]}, "counts": act.counts | counts})
        if role := next(
            (name for name, role in affordance.roles.items() if not role.optional and name not in act.roles), None
        ):
            return asked.model_copy(update={"ask": question(affordance, act, role, [], self.scene)})
        return Reading(written=asked.written, acts=(*asked.acts, act), rest=asked.rest)


def _repeats(first: Act, second: Act) -> bool:
    """ "Uncork the potion and drink it" is one use of it."""
    return first.verb == second.verb and first.verb in ("use", "take", "open") and first.roles == second.roles
