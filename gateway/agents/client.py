"""A typed client for the agent protocol.

async with connect(link) as agent:
    seen = await agent.observe()
    outcome = await agent.do("go", destination=seen.exits[0].name)
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar
from urllib.parse import parse_qsl

from pydantic import Field, TypeAdapter
from websockets.asyncio.client import ClientConnection
from websockets.asyncio.client import connect as open_socket
from websockets.exceptions import ConnectionClosed, WebSocketException

from tablestage.config.errors import UserError
from tablestage.gateway.throttle import Pace
from tablestage.proto import agents as a
from tablestage.proto.directors import Directive
from tablestage.proto.messages import FRAMES_A_SECOND, FRAMES_AT_ONCE

R = TypeVar("R", bound=a.Response)

PATIENCE = 120  # Seconds that an act is waited for, unless the caller says otherwise.
GONE = "gone"

_LONGEST_LINK = 2000
_DROPPED = a.Error(code=GONE, text="The connection dropped. Connect again; an act that is repeated by id acts once.")


class AgentError(UserError):
    """A protocol error, or no connection. A refused act is not one."""

    def __init__(self, error: a.Error) -> None:
        super().__init__(error.text)
        self.code = error.code


class Agent:
    """`ask` is the transport: a socket's, or an `AgentSession`'s `handle`."""

    def __init__(self, ask: Callable[[a.Request], Awaitable[a.Reply]]) -> None:
        self._ask = ask
        self._header: dict[str, Any] = {}
        self.based_on = 0  # The latest observation's number.

    async def hello(self, capabilities: Sequence[str] | None = None) -> a.Welcome:
        self._header = {}
        return await self.send(a.Hello(capabilities=None if capabilities is None else [*capabilities]), a.Welcome)

    async def observe(self, since: int | None = None) -> a.Observation:
        seen = await self.send(a.Observe(since=since), a.Observation)
        self.based_on = seen.number
        return seen

    async def act(
        self,
        what: a.Choice | Directive | str,
        *,
        based_on: int | None = None,
        answers: str | None = None,
        action_id: str | None = None,
        seconds: float = PATIENCE,
    ) -> a.Outcome:
        """A string is prose. With `seconds=0` it returns as soon as the act is stored."""
        kind = "prose" if isinstance(what, str) else "affordance" if isinstance(what, a.Choice) else "directive"
        fields = {kind: what, "answers": answers, "seconds": seconds} | ({"message_id": action_id} if action_id else {})
        request = a.Act.model_validate(fields | {"based_on": self.based_on if based_on is None else based_on})
        return await self.send(request, a.Outcome)

    async def do(self, verb: str, /, **roles: str) -> a.Outcome:
        return await self.act(a.Choice(verb=verb, roles=roles))

    async def wait(
        self, until: a.Until = "turn", *, action_id: str | None = None, since: int | None = None, seconds: float = 30
    ) -> a.Waited:
        return await self.send(a.Wait(until=until, action_id=action_id, since=since, seconds=seconds), a.Waited)

    async def action_status(self, action_id: str) -> a.Outcome:
        return await self.send(a.ActionStatus(action_id=action_id), a.Outcome)

    async def release(self, action_id: str) -> a.Outcome:
        return await self.send(a.Release(action_id=action_id), a.Outcome)

    async def send(self, request: a.Request, expected: type[R]) -> R:
        # An observation may grant a verb that was not there before, so it is never narrowed to the last one's.
        header = self._header | ({"capabilities": request.capabilities} if isinstance(request, a.Observe) else {})
        reply = await self._ask(request.model_copy(update=header))
        if isinstance(reply, a.Error):
            raise AgentError(reply)
        assert isinstance(reply, expected)
        self._header = reply.model_dump(include={"session", "subject", "scope", "capabilities"})
        return reply


@asynccontextmanager
async def connect(link: str | Path, capabilities: Sequence[str] | None = None) -> AsyncIterator[Agent]:
    """`link` is an agent's link, or a token file. It has said hello by the time that it yields."""
    async with await Line.open(link) as line:
        agent = Agent(line.ask)
        await agent.hello(capabilities)
        yield agent


def address_in(link: str | Path) -> tuple[str, str]:
    """The endpoint, and the token."""
    if isinstance(link, Path) or "://" not in link:
        try:
            with Path(link).expanduser().open(encoding="utf-8-sig", errors="replace") as file:
                link = file.read(_LONGEST_LINK)
        except OSError as error:
            raise UserError(f"That is neither an agent's link nor a token file: {error.strerror}.") from None
    site, _, fragment = link.strip().partition("#")
    token = dict(parse_qsl(fragment)).get("agent", "")
    if not (site.startswith(("http://", "https://")) and token.isascii() and token.isprintable() and token):
        raise UserError("That is not an agent's link. The operator makes one with `tablestage agent token WORLD`.")
    return f"ws{site.rstrip('/').removeprefix('http')}{a.PATH}", token


class Line:
    """A socket on which several requests can be open at once. It keeps to the host's rate."""

    def __init__(self, socket: ClientConnection) -> None:
        self._socket, self._pace = socket, Pace(FRAMES_A_SECOND, FRAMES_AT_ONCE)
        self._open: dict[str, list[asyncio.Future[a.Reply]]] = {}
        self._farewell = _DROPPED
        self._reading = asyncio.create_task(self._read())

    @classmethod
    async def open(cls, link: str | Path) -> "Line":
        address, token = address_in(link)
        headers = {"Authorization": f"Bearer {token}"}
        try:
            return cls(
                await open_socket(address, additional_headers=headers, proxy=None, max_size=None, ping_timeout=None)
            )
        except (OSError, ValueError, WebSocketException):
            text = "No host answers at that link. Check it, and that `tablestage serve` is running."
            raise AgentError(a.Error(code=GONE, text=text)) from None

    async def __aenter__(self) -> "Line":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @property
    def is_open(self) -> bool:
        return not self._reading.done()

    async def close(self) -> None:
        await self._socket.close()
        await self._reading

    async def ask(self, request: a.Request) -> a.Reply:
        await self._pace.wait()
        reply = asyncio.get_running_loop().create_future()
        self._open.setdefault(request.message_id, []).append(reply)
        with suppress(ConnectionClosed):
            await self._socket.send(request.model_dump_json())
        await asyncio.wait([reply, self._reading], return_when=asyncio.FIRST_COMPLETED)
        return reply.result() if reply.done() else self._farewell

    async def _read(self) -> None:
        with suppress(ConnectionClosed):
            async for data in self._socket:
                reply = _replies().validate_json(data)
                if waiting := self._open.get(id := reply.in_reply_to or ""):
                    waiting.pop(0).set_result(reply)
                    if not waiting:
                        del self._open[id]
                elif isinstance(reply, a.Error):
                    self._farewell = reply


@cache
def _replies() -> TypeAdapter[a.Reply]:
    return TypeAdapter(Annotated[a.Reply, Field(discriminator="type")])
