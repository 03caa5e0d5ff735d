"""The warm pool of Persona actors. A subject keeps its actor until the pool needs it; at the cap, replies queue."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace

from tablestage.inference.requests import Call
from tablestage.runtime.play.load import PoolLoad
from tablestage.runtime.play.personas.persona import Cue, Thinker, Utterance

_Subject = tuple[str, str]


class PersonaPool:
    def __init__(self, thinkers: Sequence[Thinker], *, streams: bool = True) -> None:
        self.load = PoolLoad(size=len(thinkers))
        self._streams = streams
        self._unbound = list(reversed(thinkers))
        self._bound: dict[_Subject, Thinker] = {}  # The longest unused first.
        self._busy: set[_Subject] = set()
        self._freed = asyncio.Event()

    async def think(self, cue: Cue) -> AsyncGenerator[Utterance]:
        cue = cue if self._streams else replace(cue, stream=False)
        async with self._lease(cue) as thinker, aclosing(thinker.think(cue)) as utterances:
            async for utterance in utterances:
                yield utterance

    async def warm(self, cue: Cue) -> list[Call]:
        async with self._lease(cue) as thinker:
            return await thinker.warm(cue)

    @asynccontextmanager
    async def _lease(self, cue: Cue) -> AsyncIterator[Thinker]:
        subject = cue.world, cue.briefing.name
        thinker = self._free_for(subject) or await self._waited_for(subject)
        self._bound[subject] = thinker
        self._busy.add(subject)
        self.load.leases += 1
        self.load.busy += 1
        try:
            yield thinker
        finally:
            self._busy.remove(subject)
            self.load.busy -= 1
            self._freed.set()

    async def _waited_for(self, subject: _Subject) -> Thinker:
        """A subject that waits only for its own last reply would wait in a pool of any size, and is not counted."""
        began, counts = time.monotonic(), subject not in self._busy
        self.load.waits += counts
        self.load.waiting += counts
        try:
            while (thinker := self._free_for(subject)) is None:
                self._freed.clear()
                await self._freed.wait()
            return thinker
        finally:
            self.load.waiting -= counts
            self.load.wait_seconds += counts * (time.monotonic() - began)

    def _free_for(self, subject: _Subject) -> Thinker | None:
        if subject in self._busy:
            return None
        if subject in self._bound:
            return self._bound.pop(subject)
        if self._unbound:
            return self._unbound.pop()
        idle = next((other for other in self._bound if other not in self._busy), None)
        self.load.rebinds += idle is not None
        return self._bound.pop(idle) if idle else None
