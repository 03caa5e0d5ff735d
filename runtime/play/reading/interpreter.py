"""Reads a line into acts. Players and Personas go through the same code."""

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
from tablestage.runtime.play.reading.grounding import Grounds
from tablestage.runtime.play.reading.guessing import Guesser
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
        guesser = Guesser(self.models, self.prompts, self.scene, self.verbs, self.calls)
        acts: list[Act] = []
        scene = self.scene
        for index, part in enumerate(parts):
            rest = tuple(parts[index + 1 :])
            scene = _having_named(scene, written[: max(0, written.find(part.text))]) if not part.speech else scene
            if part.speech:
                meaning = speech_act(part, scene, written)
            else:
                grounds = Grounds(clause_of(part.text, scene), scene, self.verbs, written, not part.starred)
                meaning = await grounds.meaning(guesser)
            if isinstance(meaning, Absent):
                return Reading(written=written, acts=tuple(acts), absent=meaning)
            if isinstance(meaning, Ask):
                return Reading(written=written, acts=tuple(acts), ask=meaning, rest=rest)
            if acts and _leads_up(acts[-1], meaning, part):
                acts.pop()
            elif acts and part.continues and acts[-1].verb == meaning.verb == "emote":
                meaning = meaning.model_copy(update={"text": f"{acts.pop().text} and {meaning.text}"})
            acts.append(meaning)
            scene = with_focus(scene, meaning)
            if meaning.verb in ("go", "open"):
                return Reading(written=written, acts=tuple(acts), rest=rest)
        return Reading(written=written, acts=tuple(acts))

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


def with_focus(scene: Scene, act: Act) -> Scene:
    """The scene for the next clause, where "it" means what this act dealt with."""
    return scene.model_copy(update={"focus": tuple(dict.fromkeys((*act.roles.values(), *scene.focus)))})


def _having_named(scene: Scene, before: str) -> Scene:
    """A pronoun means what the line has just named, whether or not that was acted on."""
    phrases = phrases_in(before[-200:], w.words_of(before[-200:]), scene)
    named = [
        phrase.candidates[0].id
        for phrase in sorted(phrases, key=lambda p: (bool(p.after), -p.first))
        if phrase.candidates and not phrase.pronoun
    ]
    return scene.model_copy(update={"focus": tuple(dict.fromkeys((*named, *scene.focus)))})


def _leads_up(first: Act, second: Act, part: Part) -> bool:
    """In "I reach over and take it" or "uncork the potion and drink it", the first clause is no act of its own."""
    if not part.continues or second.verb in ("say", "emote"):
        return False
    if first.verb == "attempt":
        return first.text.partition(" ")[0] not in w.DEEDS
    return first.verb == second.verb != "attack" and first.roles == second.roles
