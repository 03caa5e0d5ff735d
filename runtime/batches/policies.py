"""A Persona whose replies a researcher's class writes. It is told what the model would be, and read the same way."""

import inspect
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from tablestage.inference.lanes import Models
from tablestage.inference.recording import Tape
from tablestage.inference.requests import Call, Chat, ModelError, Request
from tablestage.runtime.batches.code import Code, explained
from tablestage.runtime.play.personas.briefing import Briefing
from tablestage.runtime.play.personas.persona import Cue, Persona, Utterance
from tablestage.runtime.play.personas.replies import ReplyReader
from tablestage.runtime.play.prompting import Prompts

POLICY = "(policy)"  # In place of a model's name, on the record of a policy's reply.
BROKE = "policy_error"


@dataclass(frozen=True)
class Batched:
    """What actors are told when they play a batch."""

    folder: Path
    policy: Code | None = None


@dataclass(frozen=True)
class Mind:
    """A policy's way to the `persona` lane. Its calls are recorded with the session's."""

    seed: int
    _models: Models
    _prompts: Prompts
    _calls: list[Call]

    async def usual(self, briefing: Briefing) -> str:
        """What the model writes from the usual template."""
        return await self._write(self._prompts.render("persona", briefing=briefing))

    async def ask(self, prompt: str) -> str:
        return await self._write((Chat("user", prompt),))

    async def _write(self, messages: tuple[Chat, ...]) -> str:
        return await self._models.text(Request("persona", messages, self.seed), self._calls)


class PersonaPolicy(Protocol):
    def reply(self, briefing: Briefing, mind: Mind) -> str | Awaitable[str]:
        """Prose: quotes are speech, asterisks are what others see, and the rest is thought."""


class PolicyPersona(Persona):
    def __init__(self, models: Models, prompts: Prompts, policy: Callable[[], PersonaPolicy] | Tape) -> None:
        super().__init__(models, prompts)
        self._policy = policy

    async def think(self, cue: Cue) -> AsyncGenerator[Utterance]:
        request = Request("persona", (Chat("user", repr(cue.briefing)),), cue.seed)
        calls = [record := Call("persona", time.time(), model=POLICY, request=request.fingerprint)]
        failure = None
        try:
            record.reply, record.complete = await self._reply(cue, request, calls), True
        except Exception as error:
            record.error, record.reply = BROKE, explained(error)
            failure = ModelError("model_refused", "The Persona's policy failed.")
        record.ended, reader = time.time(), ReplyReader(cue.briefing)
        pieces = () if failure else (*reader.feed(record.reply), *reader.finish(cut_off=False))
        yield Utterance(pieces, reader.written, tuple(calls), failure)

    async def _reply(self, cue: Cue, request: Request, calls: list[Call]) -> str:
        if isinstance(self._policy, Tape):
            return self._policy.answer(request).text
        # A new one each time: an actor serves many sessions, in an order that depends on timing.
        mind = Mind(cue.seed, self._models, self._prompts.within(cue.briefing.limits), calls)
        reply = self._policy().reply(cue.briefing, mind)
        text = await reply if inspect.isawaitable(reply) else reply
        if not isinstance(text, str):
            raise TypeError(f"reply() must return text, not {type(text).__name__}")
        return text
