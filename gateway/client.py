"""A player's end of the WebSocket. It resumes a dropped connection, and sends again what wasn't acknowledged."""

import asyncio
import random
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import aiohttp
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidHandshake

from tablestage.config.errors import UserError
from tablestage.gateway.throttle import Pace
from tablestage.proto import messages as m

RECONNECT_PATIENCE = 180

_FINAL = ("bad_token", "kicked", "too_many_connections", "table_unavailable")
_NO_HOST = "No host answers at that link. Check it, and that `tablestage serve` is running."


class Client:
    """`link` is an invite link, a personal link, or a table's link with its `password`.

    Someone who has no character yet takes `character`; by default the host chooses one. With `ask_name`, that is left
    to the caller unless the pack's own character is free. With `view`, the host sends `character.view`.
    """

    def __init__(
        self,
        link: str,
        *,
        character: m.CreateCharacter | None = None,
        password: str = "",
        ask_name: bool = False,
        view: bool = False,
    ) -> None:
        self.idle = asyncio.Event()  # Every line sent has had its turn and its narration.
        self.welcome: m.Welcome | None = None
        site, _, fragment = link.partition("#")
        self._site, self._fields = site.rstrip("/"), dict(parse_qsl(fragment))
        if not _is_site(site) or self._fields.keys().isdisjoint(("invite", "table")):
            raise UserError("That is not a join link. One looks like http://127.0.0.1:8765/#invite=...")
        self._character, self._password, self._ask_name = character, password, ask_name
        self._view = view
        self._socket: ClientConnection | None = None
        self._sequence: int | None = None
        self._token: str | None = None
        self._unacknowledged: dict[str, str] = {}
        self._open: set[str] = set()
        self._pace = Pace(m.FRAMES_A_SECOND, m.FRAMES_AT_ONCE)

    @property
    def link(self) -> str:
        """After signing in, the personal link that brings back the same character. It is a secret."""
        return f"{self._site}/#{urlencode(self._fields, quote_via=quote)}"

    async def send(self, text: str) -> str:
        """Sends a line, and returns the id that its `turn.closed` will carry."""
        token = None
        if not text.lstrip().startswith("/"):  # A look at one's pockets leaves a question open.
            token, self._token = self._token, None
        # One character over is enough for the host to refuse it, and keeps the frame within its own limit.
        frame = m.Frame.of(m.PlayerInput(text=text[: m.MAX_LINE + 1], token=token), sender_id="player")
        self._open.add(frame.message_id)
        self.idle.clear()
        self._unacknowledged[frame.message_id] = frame.model_dump_json()
        await self._write(self._unacknowledged[frame.message_id])
        return frame.message_id

    async def post(self, payload: m.Payload) -> None:
        """Sends any other message. It is not sent again if the connection has dropped."""
        await self._write(m.Frame.of(payload, sender_id="player").model_dump_json())

    async def frames(self) -> AsyncIterator[m.Frame]:
        """Connects, and yields each message once."""
        await self._sign_in()
        lost: float | None = None
        while True:
            resume = {} if self._sequence is None else {"after": self._sequence}
            query = urlencode(
                {"token": self._fields["key"], "table": self._fields["table"], "view": self._view, **resume}
            )
            with suppress(OSError, ConnectionClosed, InvalidHandshake):
                address = f"ws{self._site.removeprefix('http')}/ws?{query}"
                async with connect(address, proxy=None, max_size=None, ping_timeout=None) as socket:
                    self._socket, lost = socket, None
                    for data in list(self._unacknowledged.values()):
                        await self._write(data)
                    async for received in socket:
                        frame = m.Frame.model_validate_json(received)
                        if await self._follow(frame):
                            yield frame
                        if not self._open and self.welcome and (self._sequence or 0) >= self.welcome.sequence:
                            self.idle.set()
            if self.welcome is None:
                raise UserError(_NO_HOST)
            if lost is None:
                lost = time.monotonic()
                yield m.Frame.of(m.Notice(text="The connection dropped. Trying again."), sender_id="client")
            elif time.monotonic() - lost > RECONNECT_PATIENCE:
                raise UserError(
                    "The host has gone. Everything that it acknowledged is saved; join again when it is back."
                )
            await asyncio.sleep(min(4, 0.2 + time.monotonic() - lost) * random.uniform(0.5, 1))

    async def _sign_in(self) -> None:
        if "key" in self._fields:
            return
        provider = "invite" if "invite" in self._fields else "password"
        try:
            async with (
                aiohttp.ClientSession() as session,
                session.post(
                    f"{self._site}/api/sign-in/{provider}", json=self._fields | {"password": self._password}
                ) as response,
            ):
                answer = await response.json()
        except (aiohttp.ClientError, TimeoutError, ValueError):
            raise UserError(_NO_HOST) from None
        if not response.ok:
            raise UserError(answer.get("detail", _NO_HOST))
        self._fields = {"key": answer["key"], "table": answer["table"]}

    async def _write(self, data: str) -> None:
        await self._pace.wait()
        with suppress(ConnectionClosed):
            if self._socket:
                await self._socket.send(data)

    async def _follow(self, frame: m.Frame) -> bool:
        """Whether the frame is news."""
        payload, input_id = frame.payload, frame.payload.get("input_id", "")
        if frame.type == m.Welcome.type:
            return await self._welcomed(m.Welcome.model_validate(payload))
        if frame.type == m.Error.type and (payload["code"] in _FINAL or self.welcome is None):
            raise UserError(payload["text"])
        if frame.sequence and frame.sequence <= (self._sequence or 0):
            return False
        answered = frame.type == m.Accepted.type and not payload["text"].lstrip().startswith("/")
        if frame.type in (m.Question.type, m.Interrupted.type) or (answered and frame.sequence):
            self._token = payload.get("token")  # It may have been answered on another device.
        elif frame.type == m.Narrated.type or (frame.type == m.Closed.type and not payload["narrating"]):
            self._open.discard(input_id)
        self._unacknowledged.pop(input_id, None)
        self._sequence = frame.sequence or self._sequence
        return True

    async def _welcomed(self, welcome: m.Welcome) -> bool:
        seated = welcome.character is not None or welcome.role == "spectator"
        if not seated and (self._character or welcome.ready_made or not self._ask_name):
            await self.post(self._character or m.CreateCharacter())
            return False
        if restored := seated and welcome.sequence < (self._sequence or 0):  # From a backup, while this client waited.
            self._sequence, self._open = welcome.sequence, set(self._unacknowledged)
        if self.welcome and self.welcome.character == welcome.character and not restored:
            return False
        if seated and self._sequence is None:
            self._sequence = welcome.sequence if welcome.recap or welcome.role == "spectator" else 0
        self.welcome, self._token = welcome, welcome.question_token
        self._open |= set(welcome.open_inputs)
        return True


def _is_site(address: str) -> bool:
    try:
        parts = urlsplit(address)
        return address.startswith(("http://", "https://")) and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
