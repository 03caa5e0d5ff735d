"""The two small questions that interpretation puts to a model. Schemas come from the actor's slice; no note is seen."""

from collections.abc import Sequence
from dataclasses import dataclass

from tablestage.inference.lanes import Models
from tablestage.inference.requests import Call, Request, choices
from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.percepts import Scene, Seen
from tablestage.runtime.play.prompting import Prompts

NONE = "none"
# A small model calls everything an attempt if it is offered the word.
_LABELS = {"attempt": "stunt", "emote": "gesture"}
_LONGEST_CLAUSE = 400
_MOST_NAMES = 60


@dataclass(frozen=True)
class Guesser:
    models: Models
    prompts: Prompts
    scene: Scene
    verbs: Sequence[Affordance]
    calls: list[Call]

    async def verb(self, text: str, plausible: Sequence[str]) -> str:
        labels = {_LABELS.get(verb, verb): verb for verb in plausible}
        return labels[(await self.models.json(self._verb_request(text, list(labels)), self.calls))["verb"]]

    async def verb_and_object(self, text: str, plausible: Sequence[str]) -> tuple[str, Seen | None]:
        labels = {_LABELS.get(verb, verb): verb for verb in plausible}
        things = {seen.name: seen for seen in self.scene.things[:_MOST_NAMES]}
        reply = await self.models.json(self._verb_request(text, list(labels), list(things)), self.calls)
        return labels[reply["verb"]], things.get(reply["object"])

    async def same(self, word: str, among: Sequence[Seen]) -> Seen | None:
        """The thing for which the word is another name, if there is one."""
        things = {seen.role or seen.name: seen for seen in among[:_MOST_NAMES]}
        if not things:
            return None
        return things.get((await self.models.json(self._same_request(word, list(things)), self.calls))["same"])

    async def warm(self) -> None:
        for request in (self._verb_request("", []), self._same_request("", [])):
            await self.models.warm(request, self.calls)

    def _verb_request(self, text: str, labels: list[str], things: Sequence[str] = ()) -> Request:
        hints = {_LABELS.get(each.verb, each.verb): each.hint for each in self.verbs}
        line = " ".join(text[:_LONGEST_CLAUSE].split())
        messages = self.prompts.render("interpret", task="verb", verbs=hints, line=line, things=things)
        schema = choices(verb=labels, object=[*things, NONE]) if things else choices(verb=labels)
        return Request("interpret", messages, schema=schema)

    def _same_request(self, word: str, names: list[str]) -> Request:
        messages = self.prompts.render("interpret", task="same", word=word[:80], things=names)
        return Request("interpret", messages, schema=choices(same=[*names, NONE]))
