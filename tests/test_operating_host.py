"""A whole host: its World and clock die together, and then it is told to stop."""

import asyncio
import signal

import aiohttp
import pytest

from tablestage.gateway.client import Client
from tablestage.runtime.play.table.founding import found
from tablestage.runtime.store.roster import HOST, Roster
from tablestage.runtime.store.shelf import Shelf
from tests.conftest import MILL
from tests.hosts import serving


@pytest.mark.host
async def test_a_second_table_s_turn_outlasts_its_world_and_clock_and_sigterm_finishes_another(settings, standin, pack):
    async def held_turn():
        asked = len(standin.asked("persona"))
        standin.will("persona", [gate := asyncio.Event(), '"A fine day for it."'])
        await client.send('"Good day, Ada."')
        while len(standin.asked("persona")) == asked:
            await asyncio.sleep(0.02)
        return gate

    async def first(type):
        return await anext(frame.payload async for frame in frames if frame.type == type)

    found(Shelf.of(settings), "second", pack)
    key = Roster.of(settings).new_key(HOST)
    with serving(MILL, "--port", 0, "--data-dir", settings.data_dir, "--model-url", standin.url) as served:
        site = served.link.partition("#")[0]
        frames = (client := Client(f"{site}#key={key}&table=second")).frames()
        async with asyncio.timeout(120), aiohttp.ClientSession() as http:
            await anext(frames)
            gate = await held_turn()
            for actor in (*served.actors("World"), *served.actors("TurnClock")):
                actor.kill()
            gate.set()
            assert (await first("turn.closed"))["status"] == "completed"

            gate = await held_turn()
            assert (await http.get(f"{site}ready")).status == 200
            served.process.send_signal(signal.SIGTERM)
            assert "The host is stopping" in (await first("system.notice"))["text"]
            while (await http.get(f"{site}ready")).status == 200:
                await asyncio.sleep(0.1)
            gate.set()
            assert (await first("turn.closed"))["status"] == "completed"
            assert await asyncio.to_thread(served.process.wait) == 0
