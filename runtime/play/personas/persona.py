"""A subject played by a model: it reads a briefing and writes prose. It keeps nothing between replies."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from typing import Protocol

import structlog

from tablestage.inference.lanes import Models
from tablestage.inference.requests import Call, ModelError, Request, Urgency, caller, calling_for
from tablestage.runtime.play.personas.briefing import Briefing
from tablestage.runtime.play.personas.replies import Piece, ReplyReader
from tablestage.runtime.play.prompting import Prompts

_REMINDER = 'Answer aloud, in "quotes", with something you have not said before.'


@dataclass(frozen=True)
class Cue:
    world: str
    turn: int
    briefing: Briefing
    seed: int = 0
    stream: bool = True  # Whether anyone is waiting for the first sentence.
    urgency: Urgency = field(default_factory=lambda: caller.get()[1])  # That of the work that cues it.


@dataclass(frozen=True)
class Utterance:
    pieces: tuple[Piece, ...] = ()
    written: str = ""  # The reply so far, which the kernel checks speech against.
    calls: tuple[Call, ...] = ()  # On the last one only.
    error: ModelError | None = None


class Thinker(Protocol):
    def think(self, cue: Cue) -> AsyncGenerator[Utterance]: ...

    async def warm(self, cue: Cue) -> list[Call]: ...


class Persona:
    def __init__(self, models: Models, prompts: Prompts) -> None:
        self._models, self._prompts = models, prompts

    async def think(self, cue: Cue) -> AsyncGenerator[Utterance]:
        structlog.contextvars.bind_contextvars(world=cue.world, turn=cue.turn)
        calling_for(cue.world, cue.urgency)
        briefing = cue.briefing
        calls: list[Call] = []
        for again in (False, True):
            reader, pieces = ReplyReader(briefing), list[Piece]()
            try:
                async with aclosing(self._models.stream(self._request(briefing, cue.seed + again), calls)) as texts:
                    async for text in texts:
                        pieces += reader.feed(text)
                        if reader.done:
                            break
                        if cue.stream and not calls[-1].complete and any(piece.kind != "thought" for piece in pieces):
                            yield Utterance(tuple(pieces), reader.written)
                            pieces = []
            except ModelError as error:
                yield Utterance(tuple(pieces), reader.written, tuple(calls), error)
                return
            pieces += reader.finish(calls[-1].cut_off)
            if reader.spoken or again or not briefing.addressed:
                yield Utterance(tuple(pieces), reader.written, tuple(calls))
                return
            yield Utterance(tuple(piece for piece in pieces if piece.kind == "gesture"), reader.written)
            briefing = replace(briefing, in_mind=(*briefing.in_mind, _REMINDER))

    async def think_through(self, cue: Cue) -> list[Utterance]:
        return [utterance async for utterance in self.think(cue)]

    async def warm(self, cue: Cue) -> list[Call]:
        calling_for(cue.world, "warming")
        calls: list[Call] = []
        await self._models.warm(self._request(cue.briefing, cue.seed), calls)
        return calls

    def _request(self, briefing: Briefing, seed: int) -> Request:
        return Request("persona", self._prompts.within(briefing.limits).render("persona", briefing=briefing), seed)
