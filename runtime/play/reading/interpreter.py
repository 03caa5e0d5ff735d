"""Reads a line into acts. Players and Personas go through the same code."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

import regex

from tablestage.inference.lanes import Models
from tablestage.inference.requests import Call
from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.commands import Act
from tablestage.runtime.kernel.names import fold
from tablestage.runtime.kernel.percepts import Scene
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.actions import VERB, action_in, as_verb, leading_up, led_into, moving
from tablestage.runtime.play.reading.binding import question
from tablestage.runtime.play.reading.clauses import clause_of
from tablestage.runtime.play.reading.footwork import asks_where, exact_in
from tablestage.runtime.play.reading.grounding import Grounds
from tablestage.runtime.play.reading.guessing import Guesser
from tablestage.runtime.play.reading.joining import implied, joined, only_prepares, opens_again
from tablestage.runtime.play.reading.mentions import phrases_in
from tablestage.runtime.play.reading.parts import is_taken_back, parts_of
from tablestage.runtime.play.reading.results import Absent, Ask, Part, Reading
from tablestage.runtime.play.reading.shapes import all_to_take
from tablestage.runtime.play.reading.speaking import speech_act
from tablestage.runtime.rules.resolver import Repertoire

MOST_ACTS = 8
MOST_TAKEN = 20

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
    repertoire: Callable[[], Awaitable[Repertoire]] | None = None  # Asked for only when a line is more than talk.

    async def read(self, line: str, asked: Reading | None = None) -> Reading:
        """`asked` is the reading whose question this line may answer. A line that doesn't is read afresh."""
        if asked and (answered := self._answered(line, asked)):
            return answered
        if exact := exact_in(line):
            return Reading(written=line, acts=(moving(exact[1], exact[0], self.scene, await self._repertoire()),))
        if asks_where(line, self.scene):
            return Reading(written=line, acts=(Act(actor=self.scene.actor.id, verb="look"),))
        parts = parts_of(line, self.scene, self.verbs)
        if not (parts and all(part.speech and f'"{part.text}' in line for part in parts)):
            parts = parts_of(line, self.scene, [*self.verbs, as_verb(await self._repertoire(), self.scene)])
        if not parts:
            return Reading(ask=Ask(text="What do you say or do?"))
        if len(parts) > MOST_ACTS:
            return Reading(ask=Ask(text=f"That is more than {MOST_ACTS} things at once. What do you do first?"))
        reading = await self.read_parts(parts, line)
        deeds = reading.rest or any(act.verb not in ("say", "emote", "look") for act in reading.acts)
        if deeds and is_taken_back(line, self.scene, self.verbs):
            return Reading(ask=Ask(text="You seem to take that back, so nothing is done. What do you do?"))
        return reading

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
                clause = clause_of(part.text, scene)
                if (things := all_to_take(clause, scene, self.verbs)) is not None:
                    acts += [
                        Act(actor=scene.actor.id, verb="take", roles={"item": seen.id}, counts={"item": seen.count})
                        for seen in things[:MOST_TAKEN]
                    ]
                    lacking = None if things else Absent(phrase="loose thing", verb="take")
                    return Reading(written=written, acts=tuple(acts), absent=lacking, rest=rest)
                listed = action_in(clause, scene, [*self.verbs], await self._repertoire())
                if not listed and rest and only_prepares(clause, rest[0], scene):
                    scene = _having_named(scene, part.text)
                    continue
                alone = not (part.starred or part.continues or any(each.continues for each in rest[:1]))
                meaning = listed or await Grounds(clause, scene, self.verbs, written, alone).meaning(guesser)
                if isinstance(meaning, Ask) and part.continues and index:
                    meaning = implied(meaning, clause, _named_in(parts[index - 1].text, scene), scene)
            if isinstance(meaning, Absent):
                return Reading(written=written, acts=tuple(acts), absent=meaning, rest=rest)
            if isinstance(meaning, Ask):
                return Reading(written=written, acts=tuple(acts), ask=meaning, rest=rest)
            if meaning.verb == "attack" and not meaning.written:  # The rules may want to know how.
                meaning = meaning.model_copy(update={"written": written[:300]})
            if rest and not rest[0].speech and (whole := led_into(meaning, clause_of(rest[0].text, scene), scene)):
                meaning, rest = whole, rest[1:]
            meaning = leading_up(meaning) if rest else meaning
            acts = joined(acts, meaning, part, scene) if acts or not index else [meaning]
            scene = with_focus(scene, meaning)
            if rest and opens_again(meaning, rest[0], scene):
                rest = rest[1:]
            if meaning.verb in ("go", "open", "attack", VERB):
                return Reading(written=written, acts=tuple(acts), rest=rest)
        return Reading(written=written, acts=tuple(acts))

    async def _repertoire(self) -> Repertoire:
        return await self.repertoire() if self.repertoire else Repertoire()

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
    got = [act.roles[name] for name in ("item", "goods") if name in act.roles and act.verb in ("take", "trade")]
    things = tuple(
        seen.model_copy(update={"groups": (*seen.groups, "carried")}) if seen.id in got else seen
        for seen in scene.things
    )
    focus = tuple(dict.fromkeys((*got, *act.roles.values(), *scene.focus)))
    return scene.model_copy(update={"focus": focus, "things": things})


def _having_named(scene: Scene, before: str) -> Scene:
    """A pronoun means what the line has just named, whether or not that was acted on."""
    return scene.model_copy(update={"focus": tuple(dict.fromkeys((*_named_in(before[-200:], scene), *scene.focus)))})


def _named_in(text: str, scene: Scene) -> list[Id]:
    """Direct objects first, and the latest first. A phrase that fits several things equally names none of them."""
    phrases = sorted(phrases_in(text, w.words_of(text), scene), key=lambda p: (bool(p.after), -p.first))
    return [
        phrase.candidates[0].id
        for phrase in phrases
        if not phrase.pronoun and len({seen.id for seen in phrase.best}) == 1
    ]
