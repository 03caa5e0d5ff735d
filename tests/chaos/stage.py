"""A host with several tables, and the ways to kill its parts."""

import asyncio
import json
import os
import signal
from contextlib import ExitStack, suppress

import psutil

from tablestage.actors.sharding import shard_of
from tablestage.config.loading import load_settings
from tablestage.config.ports import LOOPBACK, free_port
from tablestage.gateway.site import Site
from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.play.table.worlds import Worlds
from tablestage.runtime.store.roster import Roster
from tests.clusters import WORKER, cluster, signal_all
from tests.fleets import fake_vllm
from tests.hosts import MILL, is_alive, serving, survivors

ACTORS = ("World", "PlayAgent", "TurnClock", "DiceAuthority", "Persona", "Gateway", "RulesEngine", "Replica")
SPEECH, SERVER, HOST, NODE = "SpeechToText", "model server", "host", "worker node"
# One for each of two shards.
WORLDS = [next(name for n in range(9) if shard_of(name := f"mill {n}", 2) == shard) for shard in (0, 1)]


class Stage(ExitStack):
    """On one machine with DuckDB, or on two nodes with PostgreSQL, two shards and two gateways."""

    def __init__(self, folder, *, clustered):
        super().__init__()
        self.clustered, self.nodes = clustered, []
        self.log = self.enter_context((folder / "host.log").open("a"))
        self._hosting, self._ports = self.enter_context(ExitStack()), (free_port(), free_port())
        self._environment = {
            "TABLESTAGE_DATA_DIR": str(folder / "data"),
            "TABLESTAGE_PORT": str(self._ports[0]),
            "TABLESTAGE_POOL__SIZE": "3",
            "TABLESTAGE_VLLM__PYTHON": str(fake_vllm(folder)),
            "TABLESTAGE_VLLM__SERVERS": json.dumps({"main": {"model": "stand-in", "gpus": 0}}),
            "TABLESTAGE_SPEECH__MODEL": str(folder / "no speech model"),
        }

    async def open(self):
        """Returns each player's world and link: two at the first table, and one at the second."""
        if self.clustered:
            self.nodes, joining = self.enter_context(cluster(self.log))
            self._hosting = self.enter_context(ExitStack())  # So that the host stops before its nodes.
            further = [{"node": WORKER, "port": self._ports[1]}]
            self._environment |= joining | {"TABLESTAGE_SHARDS": "2", "TABLESTAGE_GATEWAYS": json.dumps(further)}
        os.environ |= self._environment
        self.callback(lambda: [os.environ.pop(name) for name in self._environment])
        self.settings = load_settings()
        worlds, roster = Worlds(self.settings), Roster.of(self.settings)
        for world in WORLDS:
            roster.list_table(world, await worlds.open(world, load_pack(str(MILL))))
        await worlds.shut()
        await asyncio.to_thread(self._start)
        first = Site(LOOPBACK, self._ports[0])
        second = Site(WORKER, self._ports[1]) if self.clustered else first
        seats = zip((WORLDS[0], WORLDS[0], WORLDS[1]), (first, second, first), strict=True)
        return [(world, site.link(invite=roster.standing_invite(world, "player").code)) for world, site in seats]

    def stop_host(self):
        self._hosting.close()

    def victims(self, kind):
        """The processes of which one can be killed. It is empty while the last one killed is being started again."""
        if kind in (HOST, NODE):
            return [kind]
        family = [each for node in self.nodes for each in node.family()] or self._host.family()
        found = []
        for each in family:
            with suppress(psutil.NoSuchProcess, IndexError):
                words = each.cmdline()
                serves = any(word.endswith("vllm_server.py") for word in words[:3])
                found += [each] if (serves if kind == SERVER else words[0].startswith(f"ray::{kind}Actor")) else []
        return found

    def kill(self, victim):
        """Returns what starts it again, for what only an operator can."""
        if victim == NODE:
            self.nodes[1].kill()
            return self.nodes[1].start
        if victim == HOST:
            family = self._host.family()
            self._host.process.kill()
            return lambda: self._restart(family)
        with suppress(psutil.NoSuchProcess):
            victim.kill()
        return None

    def _start(self):
        self._host = self._hosting.enter_context(serving("--world", WORLDS[0], log_level="warning", stderr=self.log))

    def _restart(self, family):
        self._hosting.close()
        survivors([each for each in family if is_alive(each) and each.cmdline()[0].startswith("ray::")], 10)
        signal_all(filter(is_alive, family), signal.SIGKILL)  # Two of Ray's own would linger for a minute.
        self._start()
