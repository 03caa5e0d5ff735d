"""One agent's WebSocket. Who it plays comes from its token alone, and only the agent protocol's requests are read."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated

import structlog
from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from tablestage.config.errors import UserError
from tablestage.gateway.connections import Connection
from tablestage.gateway.farewells import why_unavailable
from tablestage.gateway.outages import CODE, sent_off_for_now
from tablestage.gateway.players.house import House
from tablestage.gateway.players.socket import POLICY_VIOLATION, SEND_PATIENCE
from tablestage.gateway.racing import first_of
from tablestage.proto import agents as a
from tablestage.proto.messages import FRAMES_A_SECOND
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.outside.session import AgentSession
from tablestage.runtime.play.table.worlds import Worlds
from tablestage.runtime.store.interface import Unavailable
from tablestage.runtime.store.roster import Grant

MOST_WAITS = 16  # At once, on one connection.

_BAD_TOKEN = a.Error(code="bad_token", text="That is not an agent's token for this host. Its operator issues them.")
_KICKED = a.Error(code="kicked", text="The operator has removed this agent, or revoked its token.")
_TOO_FAST = f"That is over {FRAMES_A_SECOND} messages a second. Send it again."

log = structlog.get_logger()


class _Named(BaseModel):
    message_id: a.MessageId | None = None


@cache
def _requests() -> TypeAdapter[a.Request]:
    return TypeAdapter(Annotated[a.Request, Field(discriminator="type")])


def agent_routes(house: House, worlds: Worlds) -> APIRouter:
    router = APIRouter()

    @router.websocket(a.PATH)
    async def agent(socket: WebSocket, token: str = "") -> None:
        await socket.accept()
        async with sent_off_for_now(socket, lambda told: a.Error(code=CODE, text=told)):
            grant = house.roster.grant(token or socket.headers.get("Authorization", "").removeprefix("Bearer "))
            with suppress(WebSocketDisconnect, TimeoutError):  # The second is for not reading.
                if farewell := await attend(socket, grant) if grant else _BAD_TOKEN:
                    await socket.send_text(farewell.model_dump_json())
                    await socket.close(POLICY_VIOLATION)

    async def attend(socket: WebSocket, grant: Grant) -> a.Error | None:
        if any(each.kicked for each in house.roster.members(world=grant.world, person=grant.person)):
            return _KICKED
        connection = Connection(grant.world, grant.person, "player", grant.id)
        if full := house.connections.no_room_for(connection):
            return a.Error(code="too_many_connections", text=full)
        structlog.contextvars.bind_contextvars(world=grant.world)
        session = AgentSession(worlds, house.clock, house.rules, grant.world, Id(grant.subject), grant.scope)
        sitting = _Sitting(house, worlds, socket, grant, session)
        try:
            with house.connections.holding(connection):
                await first_of(sitting.receive(), sitting.linger(), connection.kicked.wait())
        except Unavailable:
            raise
        except UserError as error:
            return a.Error(code="table_unavailable", text=why_unavailable(error))
        return session.stamped(_KICKED, None) if connection.kicked.is_set() else None

    return router


@dataclass
class _Sitting:
    """Requests are taken in order. Only waiting is done on the side, so that a `release` can pass a `wait`."""

    house: House
    worlds: Worlds
    socket: WebSocket
    grant: Grant
    session: AgentSession
    waits: set[asyncio.Task[None]] = field(default_factory=set)

    async def linger(self) -> None:
        while True:
            await self.worlds.linger(self.grant.world, Id(self.grant.subject))

    async def receive(self) -> None:
        try:
            while (received := await self.socket.receive())["type"] == "websocket.receive":
                await self._take(received.get("text") or received.get("bytes") or "")
        finally:
            for wait in self.waits:
                wait.cancel()

    async def _take(self, data: str | bytes) -> None:
        # The allowance is the one that a player's own socket draws on.
        allowed = self.house.frames.allows((self.grant.world, self.grant.person, False))
        try:
            request = _requests().validate_json(data)
        except ValidationError as invalid:
            await self._send(self.session.stamped(_unreadable(invalid), _id_in(data)))
            return
        if not allowed:
            refused = a.Outcome(action_id=request.message_id, status="refused", reason=_TOO_FAST)
            reply = refused if isinstance(request, a.Act) else a.Error(code="too_fast", text=_TOO_FAST)
            await self._send(self.session.stamped(reply, request.message_id))
        elif isinstance(request, a.Wait) and len(self.waits) >= MOST_WAITS:
            error = a.Error(code="too_many_waits", text=f"{MOST_WAITS} waits are open already.")
            await self._send(self.session.stamped(error, request.message_id))
        elif isinstance(request, a.Wait):
            self._aside(request)
        elif isinstance(request, a.Act):
            await self._act(request)
        else:
            await self._send(await self._answer(request))

    async def _act(self, act: a.Act) -> None:
        reply = await self._answer(act.model_copy(update={"seconds": 0}))
        if act.seconds and isinstance(reply, a.Outcome) and reply.status == "accepted" and len(self.waits) < MOST_WAITS:
            self._aside(act)  # Its id is stored by now, so this only waits.
        else:
            await self._send(reply)

    def _aside(self, request: a.Request) -> None:
        async def wait() -> None:
            reply = await self._answer(request)
            with suppress(WebSocketDisconnect, TimeoutError, RuntimeError):  # The socket has closed meanwhile.
                await self._send(reply)

        self.waits.add(task := asyncio.create_task(wait()))
        task.add_done_callback(self.waits.discard)

    async def _answer(self, request: a.Request) -> a.Reply:
        try:
            return await self.session.handle(request)
        except Unavailable as failed:
            return self.session.stamped(a.Error(code=CODE, text=failed.told), request.message_id)
        except Exception:
            log.exception("an agent's request failed")
            error = a.Error(code="host_failed", text="The host failed at that. Send it again, with the same id.")
            return self.session.stamped(error, request.message_id)

    async def _send(self, reply: a.Response) -> None:
        async with asyncio.timeout(SEND_PATIENCE):
            await self.socket.send_text(reply.model_dump_json())


def _unreadable(invalid: ValidationError) -> a.Error:
    first = invalid.errors()[0]
    if first["type"].startswith("union_tag") and not first["loc"]:
        return a.Error(code="unknown_type", text=f"A request's `type` is one of: {', '.join(a.VERBS)}.")
    where, why = ".".join(map(str, first["loc"])) or "request", first["msg"].removeprefix("Value error, ")
    return a.Error(code="malformed", text=f"That can't be read: {where[:200]}: {why[:300]}.")


def _id_in(data: str | bytes) -> str | None:
    with suppress(ValidationError):
        return _Named.model_validate_json(data).message_id
    return None
