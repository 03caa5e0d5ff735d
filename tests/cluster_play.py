"""What `test_cluster.py` runs inside its namespace. It prints what it saw as JSON."""

import asyncio
import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import AsyncExitStack
from pathlib import Path

import aiohttp

from tablestage.actors.sharding import shard_of
from tablestage.config.errors import UserError
from tablestage.config.loading import load_settings
from tablestage.gateway.client import Client
from tests.clusters import HEAD, WORKER, cluster, signal_all
from tests.hosts import MILL, TABLESTAGE, is_alive, serving, standin_process
from tests.table import seated

WORLD = next(name for name in ("mill", "weir", "ford", "moor", "quay") if shard_of(name, 2) == 1)


def actors_on(node):
    """Ray rewrites a process's title at each call, so it looks more than once."""
    kinds = {}
    for _ in range(10):
        for each in filter(is_alive, node.family()):
            if title := re.match(r"ray::(\w+)Actor", " ".join(each.cmdline())):
                kinds[each.pid] = title[1]
        time.sleep(0.1)
    return sorted(kinds.values())


def refusal(*arguments, **settings):
    done = subprocess.run([TABLESTAGE, *arguments], env=os.environ | settings, capture_output=True, text=True)
    return done.stderr.strip().splitlines()[-1]


async def kicked_through_the_other_gateway(host):
    guest = Client(host.link.replace("127.0.0.1:8765", f"{WORKER}:8766"))
    frames = guest.frames()
    await anext(frames)
    panel, token = host.operator_link.split("/?")
    async with aiohttp.ClientSession() as http:
        people = (await (await http.get(f"{panel}/api/worlds/{WORLD}?{token}")).json())["people"]
        [listed] = [each for each in people if each["character"] == guest.welcome.character]
        await http.patch(f"{panel}/api/worlds/{WORLD}/people/{listed['person']}?{token}", json={"kicked": True})
    try:
        async for _ in frames:
            pass
    except UserError as error:
        return listed["connections"], str(error)


async def main(folder):
    seen = {}
    async with AsyncExitStack() as stack:
        (head, worker), settings = stack.enter_context(cluster())
        os.environ |= settings | {
            "TABLESTAGE_DATA_DIR": str(folder),
            "TABLESTAGE_MODEL_URL": stack.enter_context(standin_process()),
            "TABLESTAGE_SHARDS": "2",
            "TABLESTAGE_POOL__SIZE": "1",
            "TABLESTAGE_GATEWAYS": json.dumps([{"node": WORKER, "port": 8766}]),
        }
        assert load_settings().cluster.own_ip == HEAD
        seen["wrong token"] = refusal("node", "--ip", WORKER, TABLESTAGE_CLUSTER__TOKEN="not-the-cluster's-secret")
        host = stack.enter_context(serving(MILL, "--world", WORLD, log_level="warning"))
        play, _ = await stack.enter_async_context(seated(host.link))
        seen["before"] = (await play("give Ada a coin")).status
        seen["on the worker"] = actors_on(worker)
        seen["backed up"] = subprocess.run([TABLESTAGE, "world", "backup", WORLD], capture_output=True).returncode == 0
        async with aiohttp.ClientSession() as http:
            seen["ready"] = (await http.get(f"http://{WORKER}:8766/ready")).status
            metrics = await (await http.get(host.operator_link.replace("/?", "/metrics?"))).text()
            seen["open tables"] = re.findall(r'^tablestage_tables_open{shard="(\d)"} (\d)', metrics, re.MULTILINE)
        seen["kick"] = await kicked_through_the_other_gateway(host)

        # Frozen, the node is given up for dead with its writer still in it.
        signal_all(frozen := worker.family(), signal.SIGSTOP)
        try:
            seen["after"] = (await play("give Ada a coin")).status
        finally:
            signal_all(frozen, signal.SIGCONT)
        seen["worlds on the head"] = actors_on(head).count("World")
        seen["thawed"] = (await play("give Ada a coin")).status
        seen["carried"] = " ".join(each.payload.get("text", "") for each in await play("/inventory"))
        seen["the old node ended"] = await asyncio.to_thread(worker.process.wait, 120)
        seen["verified"] = subprocess.run([TABLESTAGE, "world", "verify", WORLD], capture_output=True).returncode == 0
    print(json.dumps(seen))


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
