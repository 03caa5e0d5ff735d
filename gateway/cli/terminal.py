"""`tablestage play`: an ordinary WebSocket client, at a keyboard or on a pipe."""

import asyncio
import concurrent.futures
import getpass
import hashlib
import sys
import threading
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.patch_stdout import patch_stdout
from prompt_toolkit.styles import Style
from pydantic import ValidationError

from tablestage.config.errors import UserError
from tablestage.config.private import write_private
from tablestage.gateway.cli.display import Display, harmless
from tablestage.gateway.client import Client
from tablestage.gateway.racing import first_of
from tablestage.proto import messages as m

_QUIT = ("/quit", "/exit", "/q")


async def play_at(link: str, name: str, links: Path | None, *, as_json: bool) -> None:
    """The personal link that an invite leads to is kept in `links`, so the invite brings back the same character."""
    at_keyboard = sys.stdin.isatty() and sys.stdout.isatty() and not as_json
    kept = links and links / hashlib.sha256(f"{link} {name}".encode()).hexdigest()[:32]
    link = kept.read_text() if kept and kept.exists() else link
    try:
        character = m.CreateCharacter(name=name) if name else None
    except ValidationError as error:
        raise UserError(f"--name: {error.errors()[0]['msg'].removeprefix('Value error, ')}.") from None
    password = getpass.getpass("The table's password: ") if "#table=" in link and "key=" not in link else ""
    client = Client(link, character=character, password=password, ask_name=at_keyboard)
    if at_keyboard:
        keyboard = _Keyboard(client)
        with patch_stdout(raw=True):
            await _together(client, kept, keyboard.show, keyboard.type_lines())
    else:
        await _together(client, kept, _print_json if as_json else Display(echo=True).show, _pipe_lines(client))


async def _together(
    client: Client, kept: Path | None, show: Callable[[m.Frame], None], sending: Coroutine[Any, Any, None]
) -> None:
    async def receive() -> None:
        async for frame in client.frames():
            if kept and frame.type == m.Welcome.type:
                write_private(kept, client.link)
            show(frame)

    await first_of(receive(), sending)


def _print_json(frame: m.Frame) -> None:
    print(frame.model_dump_json(), flush=True)


async def _pipe_lines(client: Client) -> None:
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[str | None](1)

    def read() -> None:  # On a daemon thread, so that Ctrl-C needn't wait for a line.
        with (
            open(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False) as piped,
            suppress(RuntimeError, concurrent.futures.CancelledError),
        ):
            for line in piped:
                asyncio.run_coroutine_threadsafe(lines.put(line.rstrip("\n")), loop).result()
            asyncio.run_coroutine_threadsafe(lines.put(None), loop).result()

    threading.Thread(target=read, daemon=True).start()
    await client.idle.wait()
    while (line := await lines.get()) is not None and line.strip().lower() not in _QUIT:
        await client.send(line)
        await client.idle.wait()


class _Keyboard:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._display = Display(echo=False)
        self._waiting, self._since = "", 0.0
        self._others = ""
        self._welcomed = asyncio.Event()

    def show(self, frame: m.Frame) -> None:
        self._display.show(frame)
        self._welcomed.set()
        if frame.type == m.Accepted.type:
            self._waiting, self._since = "Waiting for the table", time.monotonic()
        elif frame.type == m.Waiting.type:
            actor, text = frame.payload["actor"], harmless(frame.payload["text"])
            self._others = f"{harmless(actor)}'s turn. {text}…" if actor else ""
            self._waiting = self._waiting if actor or not text else text
        elif frame.type == m.Closed.type and frame.payload["narrating"]:
            self._waiting = "Narrating; you needn't wait"

    async def type_lines(self) -> None:
        style = Style.from_dict({"bottom-toolbar": "noreverse italic fg:ansibrightblack"})
        session = PromptSession[str]("\n> ", bottom_toolbar=self._status, refresh_interval=0.5, style=style)
        await self._welcomed.wait()
        with suppress(EOFError, KeyboardInterrupt):
            while (line := await session.prompt_async(handle_sigint=False)).strip().lower() not in _QUIT:
                welcome = self._client.welcome
                nameless = welcome and welcome.role == "player" and welcome.character is None
                await self._client.send(f"/new {line}" if nameless else line)

    def _status(self) -> str:
        if self._others:
            return self._others
        if self._client.idle.is_set() or not self._waiting:
            return "Your turn. /help shows how to play."
        return f"{self._waiting}… {time.monotonic() - self._since:.0f} s"
