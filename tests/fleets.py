"""Replicas of a fake vLLM, on cards that may be fake too."""

import asyncio
import importlib.util
import json
import os
import shlex
import sys
from pathlib import Path

import aiohttp
import psutil

from tablestage.config.settings import Endpoint
from tablestage.inference.fleet.access import Access, Order
from tablestage.inference.fleet.asking import fleet_status, send_order
from tablestage.inference.requests import Chat, Request, calling_for
from tests.hosts import is_alive

FAKES = Path(__file__).parent / "fakes"
GREETING = Request("persona", (Chat("system", "You play one character."), Chat("user", "Good day.")))


def fake_vllm(folder):
    """What to give as `vllm.python`."""
    program = folder / "fake python"
    program.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-P", str(FAKES / "vllm_server.py")])} "$@"\n')
    program.chmod(0o755)
    return program


def fake_cards(monkeypatch, *cards):
    """Each is `FREE/TOTAL` in GiB. A host that the test starts sees them too, and its Ray has as many logical GPUs."""
    spec = importlib.util.spec_from_file_location("pynvml", FAKES / "pynvml.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    monkeypatch.setitem(sys.modules, "pynvml", module)
    monkeypatch.setenv("FAKE_CARDS", ",".join(cards))
    monkeypatch.setenv("PYTHONPATH", str(FAKES), prepend=os.pathsep)
    monkeypatch.setenv("RAY_OVERRIDE_RESOURCES", json.dumps({"GPU": len(cards)}))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


async def eventually(check, seconds=120):
    async with asyncio.timeout(seconds):
        while True:
            found = check()
            if found := await found if asyncio.iscoroutine(found) else found:
                return found
            await asyncio.sleep(0.05)


async def tell(replica, what):
    """`about`, `hold` or `release`, to the fake itself."""
    async with aiohttp.ClientSession() as http, http.get(f"{replica.url.removesuffix('/v1')}/{what}") as response:
        return await response.json() if what == "about" else None


async def processes_of(replica):
    """The server, its engine, and whatever else is in their process group."""
    server = psutil.Process((await tell(replica, "about"))["pids"][0])
    return [server, *sorted(server.children(), key=lambda each: "-c" not in each.cmdline())]


async def all_gone(processes):
    await eventually(lambda: not any(map(is_alive, processes)), 30)


def router_of(data_dir):
    """The fleet of the host that is running there."""
    return Watched(Access("vllm", router=Endpoint.model_validate_json((data_dir / "model-router.json").read_bytes())))


class Watched:
    """A fleet, as its callers and its operator see it."""

    def __init__(self, access, models=None):
        self.access, self.models = access, models

    async def replicas(self):
        return {each.name: each for server in (await fleet_status(self.access)).servers for each in server.replicas}

    async def reaches(self, name, state, **fields):
        async def check():
            replica = (await self.replicas()).get(name)
            return replica and (fields | {"state": state}).items() <= vars(replica).items() and replica

        return await eventually(check)

    async def loses(self, name):
        async def check():
            return name not in await self.replicas()

        await eventually(check)

    async def order(self, action, name, model=None):
        await send_order(self.access, Order(action=action, name=name, model=model))

    async def say(self, table, request=GREETING, urgency="turn"):
        """The record of a whole call."""
        calling_for(table, urgency)
        await self.models.text(request, calls := [])
        return calls[-1]
