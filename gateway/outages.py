"""What a connection does while the disk is full or the database is away. Nobody is sent off for good."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any

import structlog
from fastapi import WebSocket, WebSocketDisconnect
from pydantic import BaseModel

from tablestage.gateway.racing import first_of
from tablestage.proto import messages as m
from tablestage.runtime.store.interface import Unavailable

CODE = "storage_unavailable"
TRY_AGAIN_LATER = 1013
RETRY_SECONDS = 1.0
_BACK = m.Notice(text="The host's storage is back, and play goes on.")

log = structlog.get_logger()


async def outlast(
    work: Callable[[], Coroutine[Any, Any, None]],
    resume: Callable[[], Awaitable[None]],
    send: Callable[[m.Payload], Awaitable[None]],
) -> None:
    """Keeps a seated reader's work going. They are told once that storage has failed, and once that it is back."""
    told = False

    async def reassure() -> None:
        nonlocal told
        if told:
            await asyncio.sleep(RETRY_SECONDS)  # What was in memory can be read before storage is back.
            await send(_BACK)
            told = False
        await asyncio.Event().wait()

    while True:
        try:
            if told:
                await resume()
            return await first_of(work(), reassure())
        except Unavailable as error:
            if not told:
                log.warning("storage has failed", reason=str(error))
                await send(m.Error(code=CODE, text=error.told))
            told = True
            await asyncio.sleep(RETRY_SECONDS)


@asynccontextmanager
async def sent_off_for_now(socket: WebSocket, worded: Callable[[str], BaseModel]) -> AsyncIterator[None]:
    """For a connection that can't be seated. The pause slows a client that comes straight back."""
    try:
        yield
    except Unavailable as error:
        log.warning("storage has failed", reason=str(error))
        with suppress(WebSocketDisconnect, RuntimeError):  # It has gone already.
            await socket.send_text(worded(error.told).model_dump_json())
            await asyncio.sleep(3 * RETRY_SECONDS)
            await socket.close(TRY_AGAIN_LATER)
