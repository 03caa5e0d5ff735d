"""A player's end of the WebSocket. It resumes a dropped connection, and sends again what wasn't acknowledged."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidHandshake, InvalidURI

from tablestage.config.errors import UserError
from tablestage.proto import messages as m

RECONNECT_PATIENCE = 90


class Client:
    def __init__(self, link: str) -> None:
        self.idle = asyncio.Event()  # Every line sent has had its turn and its narration.
        self._link = link
        self._socket: ClientConnection | None = None
        self._sequence: int | None = None
        self._history_ends = 0
        self._token: str | None = None
        self._unacknowledged: dict[str, str] = {}
        self._open: set[str] = set()

    async def send(self, text: str) -> str:
        token = None
        if not text.lstrip().startswith("/"):  # A look at one's pockets leaves a question open.
            token, self._token = self._token, None
        # One character over is enough for the host to refuse it, and keeps the frame within its own limit.
        frame = m.Frame.of(m.PlayerInput(text=text[: m.MAX_LINE + 1], token=token), sender_id="player")
        data = self._unacknowledged[frame.message_id] = frame.model_dump_json()
        self._open.add(frame.message_id)
        self.idle.clear()
        with suppress(ConnectionClosed):
            if self._socket:
                await self._socket.send(data)
        return frame.message_id

    async def frames(self) -> AsyncIterator[m.Frame]:
        lost: float | None = None
        while True:
            resume = "" if self._sequence is None else f"&after={self._sequence}"
            try:
                async with connect(self._link + resume, proxy=None, max_size=None, ping_timeout=None) as socket:
                    self._socket, lost = socket, None
                    for data in list(self._unacknowledged.values()):
                        await socket.send(data)
                    async for received in socket:
                        frame = m.Frame.model_validate_json(received)
                        if self._follow(frame):
                            yield frame
                        if not self._open and self._sequence is not None and self._sequence >= self._history_ends:
                            self.idle.set()
            except (InvalidURI, ValueError):
                raise UserError("That is not a join link. One looks like ws://127.0.0.1:8765/ws?token=...") from None
            except (OSError, ConnectionClosed, InvalidHandshake):
                pass
            if self._sequence is None:
                raise UserError("No host answers at that link. Check it, and that `tablestage serve` is running.")
            if lost is None:
                lost = time.monotonic()
                yield m.Frame.of(m.Notice(text="The connection dropped. Trying again."), sender_id="client")
            elif time.monotonic() - lost > RECONNECT_PATIENCE:
                raise UserError(
                    "The host has gone. Everything that it acknowledged is saved; join again when it is back."
                )
            await asyncio.sleep(min(2, 0.2 + time.monotonic() - lost))

    def _follow(self, frame: m.Frame) -> bool:
        """Whether the frame is news."""
        payload, input_id = frame.payload, frame.payload.get("input_id", "")
        if frame.type == m.Welcome.type:
            if self._sequence is not None:
                return False
            welcome = m.Welcome.model_validate(payload)
            self._sequence, self._history_ends = welcome.sequence if welcome.recap else 0, welcome.sequence
            self._token = welcome.question_token
            self._open |= set(welcome.open_inputs)
        elif frame.type == m.Error.type and payload["code"] == "bad_token":
            raise UserError(payload["text"])
        elif frame.type == m.Question.type:
            self._token = payload["token"]
        elif frame.type == m.Narrated.type or (frame.type == m.Closed.type and not payload["narrating"]):
            self._open.discard(input_id)
        self._unacknowledged.pop(input_id, None)
        self._sequence = frame.sequence or self._sequence
        return True
