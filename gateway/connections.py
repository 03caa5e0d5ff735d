"""Who is connected. Both listeners read this, and neither can send anything through it."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tablestage.proto import messages as m

MOST_DEVICES = 8  # Of one person, at one table.
MOST_SPECTATORS = 64
MOST_CONNECTIONS = 1000


@dataclass(eq=False)
class Connection:
    world: str
    person: str
    role: m.Role
    since: float = field(default_factory=time.time)
    kicked: asyncio.Event = field(default_factory=asyncio.Event)
    reseated: asyncio.Event = field(default_factory=asyncio.Event)  # The person has made a character.
    stale: asyncio.Event = field(default_factory=asyncio.Event)  # Its view may have changed.


class Connections:
    def __init__(self) -> None:
        self.open: list[Connection] = []

    def at(self, world: str, person: str | None = None) -> list[Connection]:
        return [each for each in self.open if each.world == world and person in (None, each.person)]

    def no_room_for(self, new: Connection) -> str | None:
        if len(self.open) >= MOST_CONNECTIONS:
            return f"This host has its limit of {MOST_CONNECTIONS} connections. Try again later."
        if len(self.at(new.world, new.person)) >= MOST_DEVICES:
            return f"You have this table open {MOST_DEVICES} times already. Close one."
        if new.role == "spectator" and sum(each.role == "spectator" for each in self.at(new.world)) >= MOST_SPECTATORS:
            return f"This table has its limit of {MOST_SPECTATORS} spectators. Try again later."
        return None

    @contextmanager
    def holding(self, connection: Connection) -> Iterator[None]:
        self.open.append(connection)
        self._changed(connection.world)
        try:
            yield
        finally:
            self.open.remove(connection)
            self._changed(connection.world)

    def _changed(self, world: str) -> None:
        for each in self.at(world):
            each.stale.set()
