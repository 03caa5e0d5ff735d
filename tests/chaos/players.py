"""A client that plays without a pause to speak of, and keeps everything that it was told."""

import asyncio
import itertools
import time
from dataclasses import dataclass

from tablestage.gateway.client import Client

# Each has a quote that no other line has. They use a draw, the rules engine, a ruling, and Personas.
FORMS = ('"Mark {}." I fish', '"Ada, mark {}."', '"Mark {}." search the cobbles', '"Mark {}, everyone."')


@dataclass
class Line:
    id: str
    mark: str
    sent: float
    closed: float | None = None
    status: str = ""


class Player:
    def __init__(self, world, link, chance):
        self.world, self.client, self._chance = world, Client(link), chance
        self.lines, self.frames = {}, []
        self.stopping = False

    async def listen(self):
        async for frame in self.client.frames():
            self.frames.append(frame)
            if frame.type == "turn.closed" and (line := self.lines.get(frame.payload["input_id"])) and not line.closed:
                line.closed, line.status = time.monotonic(), frame.payload["status"]

    async def play(self):
        await self.client.idle.wait()
        for number in itertools.count(1):
            if self.stopping:
                return
            mark, sent = f"{self.client.welcome.character[0]}{number}x", time.monotonic()
            id = await self.client.send(self._chance.choice(FORMS).format(mark))
            self.lines[id] = Line(id, mark, sent)
            await self.client.idle.wait()
            await asyncio.sleep(self._chance.uniform(0, 0.2))

    @property
    def in_a_turn(self):
        return bool(self.lines) and not self.client.idle.is_set()

    def resumed(self, since):
        """When the first line sent after that moment was played to its end."""
        later = itertools.takewhile(lambda line: line.sent >= since, reversed(self.lines.values()))
        return min((line.closed for line in later if line.status == "completed"), default=None)
