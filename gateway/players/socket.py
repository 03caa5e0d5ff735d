"""One player's WebSocket. Each connection fetches its own messages, so a slow one delays nobody else."""

import asyncio
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace

import structlog
from fastapi import WebSocket

from tablestage.config.errors import UserError
from tablestage.gateway.connections import Connection
from tablestage.gateway.farewells import why_unavailable
from tablestage.gateway.outages import outlast
from tablestage.gateway.players.hearing import Hearing
from tablestage.gateway.players.house import House
from tablestage.gateway.players.inputs import Inputs
from tablestage.gateway.players.maps import feed
from tablestage.gateway.players.pictures import Viewing
from tablestage.gateway.players.sheets import sheet_for
from tablestage.gateway.racing import first_of
from tablestage.inference.speech.jobs import MAX_SECONDS
from tablestage.proto import messages as m
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.table.tickets import Heard
from tablestage.runtime.rules.engine import EngineError
from tablestage.runtime.store.interface import Unavailable

POLICY_VIOLATION = 1008
SEND_PATIENCE = 10.0
_VIEW_PAUSE = 0.15  # A reply arrives in several commits, and one view will do for them all.

_KICKED = m.Error(code="kicked", text="The operator has removed you from this table.")
_BAD_TOKEN = m.Error(code="bad_token", text="That link is not for a table on this host. Ask for the join link.")

log = structlog.get_logger()


async def attend(
    house: House, socket: WebSocket, key: str, world: str, after: int | None, *, view: bool, reveal: bool, maps: bool
) -> None:
    await socket.accept()
    person = house.roster.holder(key)
    member = house.seats(person).get(world) if person else None
    if member is None or member.kicked:
        farewell = _KICKED if member else _BAD_TOKEN
    elif full := house.connections.no_room_for(connection := Connection(world, member.person, member.role)):
        farewell = m.Error(code="too_many_connections", text=full)
    else:
        structlog.contextvars.bind_contextvars(world=world)
        try:
            with house.connections.holding(connection):
                await _Sitting(house, socket, connection, key, view, reveal, after, maps).run()
        except Unavailable:
            raise
        except UserError as error:
            farewell = m.Error(code="table_unavailable", text=why_unavailable(error))
        except TimeoutError:
            log.info("a connection was dropped for not reading")
            return
        else:
            if not connection.kicked.is_set():
                return
            farewell = _KICKED
    await socket.send_text(m.Frame.of(farewell, campaign_id=member and member.world).model_dump_json())
    await socket.close(POLICY_VIOLATION)


@dataclass
class _Sitting:
    house: House
    socket: WebSocket
    connection: Connection
    key: str = field(repr=False)
    wants_view: bool
    reveals: bool
    after: int | None
    wants_maps: bool
    remapped: asyncio.Event = field(default_factory=asyncio.Event)
    moved_on: asyncio.Event = field(default_factory=asyncio.Event)  # Its scene may have changed.

    async def run(self) -> None:
        with closing(Hearing(self.house, self.connection.world, self._send)) as hearing:
            inputs = Inputs(self.house, self.connection, hearing, self.key)
            await self._welcome(inputs)
            relay = outlast(lambda: self._relay(inputs), lambda: self._welcome(inputs), self._send)
            await first_of(self._receive(inputs), relay, self.connection.kicked.wait())

    async def _welcome(self, inputs: Inputs) -> None:
        front, connection = self.house.front, self.connection
        connection.reseated.clear()
        subject = await inputs.seat()
        welcome = await front.welcome(connection.world, subject)
        speech = self.house.settings.speech
        voice = m.Voice(correct_first=speech.correct_first, max_seconds=MAX_SECONDS) if speech.enabled else None
        await self._send(welcome.model_copy(update={"voice": voice}))
        if subject:
            # A newcomer gets the opening; someone who returns has the recap.
            start = welcome.sequence if welcome.recap or connection.role == "spectator" else 0
            self.after = start if self.after is None else min(max(self.after, 0), welcome.sequence)
        if subject and connection.role == "player":
            await self.house.clock.sit(connection.world, subject)

    async def _receive(self, inputs: Inputs) -> None:
        while (received := await self.socket.receive())["type"] == "websocket.receive":
            for reply in await inputs.take(received.get("text") or received.get("bytes") or ""):
                await self._send(reply)

    async def _relay(self, inputs: Inputs) -> None:
        while True:
            subject = inputs.subject
            views = [self._views(subject), self._pictures(subject)] if subject and self.wants_view else []
            if subject and self.wants_maps:
                views.append(feed(self.house, self.connection.world, subject, self.remapped, self._send))
            await first_of(self.connection.reseated.wait(), *([self._messages(subject)] if subject else []), *views)
            await self._welcome(inputs)

    async def _messages(self, subject: Id) -> None:
        seconds = self.house.settings.play.reveal_seconds if self.reveals else 0
        last = Heard(self.after or 0, changes=0 if self.wants_view or self.wants_maps else None, reveals=seconds)
        while True:
            heard = await self.house.front.hear(self.connection.world, subject, last)
            for frame in heard.frames:
                await self._write(frame)
            self.after = heard.sequence
            if heard.waiting != last.waiting:
                await self._send(heard.waiting)
            last = replace(heard, frames=())
            self.connection.stale.set()
            self.moved_on.set()
            self.remapped.set()

    async def _views(self, subject: Id) -> None:
        last, last_stage, last_sheet = None, None, None
        while True:
            await self.connection.stale.wait()
            await asyncio.sleep(_VIEW_PAUSE)
            self.connection.stale.clear()
            if (view := await self.house.front.view_for(self.connection.world, subject)) != last:
                await self._send(last := view)
            stage = await self.house.front.stage_shown(self.connection.world, subject)
            with suppress(EngineError):  # The next act will say so, and the next change tries again.
                if stage and stage != last_stage:
                    sheet, last_stage = sheet_for(await self.house.rules.portrait(stage), stage), stage
                    if sheet != last_sheet:
                        await self._send(sheet.model_copy(update={"sheet_schema": None}) if last_sheet else sheet)
                    last_sheet = sheet

    async def _pictures(self, subject: Id) -> None:
        """Never returns, since the connection would end with it."""
        try:
            if gallery := self.house.gallery:
                viewing = Viewing(self.house.front, gallery, self.connection.world, subject, self._send)
                await viewing.follow(self.moved_on)
        except UserError as error:  # A template, workflow or tier that can't be used costs only the pictures.
            log.warning("a table has no pictures", reason=str(error))
            await self._send(m.Picture())
        await asyncio.Event().wait()

    async def _send(self, payload: m.Payload) -> None:
        await self._write(m.Frame.of(payload, campaign_id=self.connection.world).model_dump_json())

    async def _write(self, frame: str) -> None:
        async with asyncio.timeout(SEND_PATIENCE):
            await self.socket.send_text(frame)
