"""The players' listener: one WebSocket, and one message that a player can send."""

import asyncio
import hmac
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import structlog
from fastapi import FastAPI, WebSocket, WebSocketDisconnect
from pydantic import ValidationError

from tablestage.proto import messages as m
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.clock import TurnClock
from tablestage.runtime.play.table.worlds import Worlds

POLICY_VIOLATION = 1008

log = structlog.get_logger()


@dataclass(frozen=True)
class Seat:
    world: str
    subject: Id


def player_app(worlds: Worlds, clock: TurnClock, seats: Mapping[str, Seat]) -> FastAPI:
    app = FastAPI(openapi_url=None)

    @app.websocket("/ws")
    async def table(socket: WebSocket, token: str = "", after: int | None = None) -> None:
        await socket.accept()
        seat = next(
            (seat for known, seat in seats.items() if hmac.compare_digest(known.encode(), token.encode())), None
        )
        if seat is None:
            refusal = m.Error(
                code="bad_token", text="That link is not for a table on this host. Ask for the join link."
            )
            await socket.send_text(m.Frame.of(refusal).model_dump_json())
            await socket.close(POLICY_VIOLATION)
            return
        with suppress(WebSocketDisconnect):
            await _Connection(socket, seat, worlds, clock).run(after)

    return app


@dataclass
class _Connection:
    socket: WebSocket
    seat: Seat
    worlds: Worlds
    clock: TurnClock

    async def run(self, after: int | None) -> None:
        world, subject = self.seat.world, self.seat.subject
        structlog.contextvars.bind_contextvars(world=world)
        welcome = await self.worlds.welcome(world, subject)
        await self._send(welcome)
        if after is None:  # A newcomer gets the opening; someone who returns has the recap.
            after = welcome.sequence if welcome.recap else 0
        await self.clock.idle(world, subject)
        tasks = [
            asyncio.create_task(self._relay(min(max(after, 0), welcome.sequence))),
            asyncio.create_task(self._receive()),
        ]
        try:
            for ended in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                ended.result()
        finally:
            for task in tasks:
                task.cancel()

    async def _relay(self, after: int) -> None:
        waiting = ""
        while True:
            heard = await self.worlds.hear(self.seat.world, self.seat.subject, after, waiting)
            for frame in heard.frames:
                await self.socket.send_text(frame)
            if heard.waiting and heard.waiting != waiting:
                await self._send(m.Waiting(text=heard.waiting))
            after, waiting = heard.sequence, heard.waiting

    async def _receive(self) -> None:
        while (received := await self.socket.receive())["type"] == "websocket.receive":
            reply = await self._handle(received.get("text") or received.get("bytes") or "")
            if reply:
                await self._send(reply)
            if isinstance(reply, m.Error) and reply.input_id:  # Whoever waits for this input's turn must not hang.
                await self._send(m.Closed(input_id=reply.input_id, status="refused"))

    async def _handle(self, data: str | bytes) -> m.Payload | None:
        try:
            frame = m.Frame.model_validate_json(data)
        except ValidationError as error:
            return _malformed(error, None)
        if str(frame.protocol_version).partition(".")[0] != str(m.PROTOCOL_VERSION):
            text = f"This host speaks protocol version {m.PROTOCOL_VERSION}."
            return m.Error(code="bad_version", text=text, input_id=frame.message_id)
        if frame.type != m.PlayerInput.type:
            return m.Error(code="unknown_type", text=f"A player can send only {m.PlayerInput.type}.")
        try:
            line = m.PlayerInput.model_validate(frame.payload)
        except ValidationError as error:
            return _malformed(error, frame.message_id)
        if len(line.text) > m.MAX_LINE:
            text = f"That line is over the limit of {m.MAX_LINE:,} characters. Send it in parts."
            return m.Error(code="line_too_long", text=text, input_id=frame.message_id)
        try:
            return await self.clock.submit(self.seat.world, self.seat.subject, frame.message_id, line)
        except Exception:
            log.exception("an input could not be stored")
            text = "The host could not store that line, so it was not played. Send it again."
            return m.Error(code="not_stored", text=text, input_id=frame.message_id)

    async def _send(self, payload: m.Payload) -> None:
        await self.socket.send_text(m.Frame.of(payload, campaign_id=self.seat.world).model_dump_json())


def _malformed(error: ValidationError, input_id: str | None) -> m.Error:
    first = error.errors()[0]
    text = f"That frame can't be read: {'.'.join(map(str, first['loc'])) or 'frame'}: {first['msg']}."
    return m.Error(code="malformed_frame", text=text, input_id=input_id)
