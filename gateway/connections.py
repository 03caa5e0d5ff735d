"""Who is connected. Both listeners read this, and neither can send anything through it."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol

from tablestage.proto import messages as m

MOST_DEVICES = 8  # Of one person, at one table.
MOST_SPECTATORS = 64
MOST_CONNECTIONS = 1000


@dataclass(eq=False)
class Connection:
    world: str
    person: str
    role: m.Role
    grant: str | None = None  # An agent's token.
    since: float = field(default_factory=time.time)
    kicked: asyncio.Event = field(default_factory=asyncio.Event)
    reseated: asyncio.Event = field(default_factory=asyncio.Event)  # The person has made a character.
    stale: asyncio.Event = field(default_factory=asyncio.Event)  # Its view may have changed.


class Intercom(Protocol):
    number: int
    answerer: Any

    async def ask(self, method: str, *arguments: Any) -> list[Any]: ...


class Connections:
    """One gateway's. The limits hold for each gateway; the methods that wait reach the others too."""

    def __init__(self, intercom: Intercom | None = None) -> None:
        self.open: list[Connection] = []
        self._intercom = intercom
        if intercom:
            intercom.answerer = self

    async def people(self, world: str) -> list[str]:
        """Each as many times as they are connected."""
        return [person for people in await self._everywhere("people_here", world) for person in people]

    async def kick(self, world: str, *, person: str | None = None, grant: str | None = None) -> None:
        await self._everywhere("kick_here", world, person, grant)

    async def reseat(self, world: str, person: str) -> None:
        await self._everywhere("reseat_here", world, person)

    def people_here(self, world: str) -> list[str]:
        return [each.person for each in self.at(world)]

    def kick_here(self, world: str, person: str | None, grant: str | None) -> None:
        for each in self.at(world, person):
            if grant in (None, each.grant):
                each.kicked.set()

    def reseat_here(self, world: str, person: str) -> None:
        for each in self.at(world, person):
            each.reseated.set()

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

    async def _everywhere(self, method: str, *arguments: Any) -> list[Any]:
        own = getattr(self, method)(*arguments)
        return [own, *(await self._intercom.ask(method, *arguments) if self._intercom else ())]
