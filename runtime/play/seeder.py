"""The `seed` lane: the small questions from which a vault becomes a world, and a premise a pack."""

from typing import Any

from tablestage.inference.lanes import Models
from tablestage.inference.requests import Call, JsonSchema, Request
from tablestage.runtime.kernel.things import Frozen
from tablestage.runtime.play.prompting import Prompts


class Example(Frozen):
    given: str
    answer: str


class Question(Frozen):
    """The part of a prompt that stays the same from call to call, and so stays in the server's cache."""

    instruction: str
    examples: tuple[Example, ...] = ()


class Seeder:
    def __init__(self, models: Models, prompts: Prompts) -> None:
        self._models, self._prompts = models, prompts
        self.calls: list[Call] = []

    async def choose(self, question: Question, given: str, schema: JsonSchema, seed: int = 0) -> Any:
        return await self._models.json(self._request(question, given, seed, schema), self.calls)

    async def write(self, question: Question, given: str, seed: int = 0) -> str:
        return await self._models.text(self._request(question, given, seed, None), self.calls)

    def _request(self, question: Question, given: str, seed: int, schema: JsonSchema | None) -> Request:
        return Request("seed", self._prompts.render("seed", question=question, given=given), seed, schema)
