"""Shards, several gateways, and a cluster of two nodes."""

import json
from dataclasses import dataclass

import pytest

from tablestage.actors.joining import environment_for
from tablestage.actors.sharding import Sharded
from tablestage.config.errors import UserError
from tablestage.config.loading import load_settings
from tablestage.gateway.hosting import hosting
from tests import clusters
from tests.postgres import programs


@pytest.mark.host
@pytest.mark.timeout(600)
@pytest.mark.skipif(not clusters.can_seal(), reason="needs the right to make a network namespace")
def test_a_world_leaves_a_silent_node_and_the_panel_reaches_every_gateway(tmp_path):
    programs()
    done = clusters.sealed("-m", "tests.cluster_play", tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr[-4000:]
    seen = json.loads(done.stdout)
    assert "refused cluster.token" in seen.pop("wrong token")
    assert "You carry 2 coins" in seen.pop("carried")
    assert seen == {
        "on the worker": ["DiceAuthority", "Gateway", "Persona", "PlayAgent", "TurnClock", "World"],
        "worlds on the head": 2,
        "backed up": True,
        "ready": 200,
        "open tables": [["0", "0"], ["1", "1"]],
        "kick": [1, "The operator has removed you from this table."],
        **dict.fromkeys(("before", "after", "thawed"), "completed"),
        "the old node ended": 1,
        "verified": True,
    }


def test_a_cluster_needs_a_token_and_only_a_cluster_leaves_loopback():
    assert environment_for(load_settings().cluster)["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] == "0"
    assert load_settings(cluster={"ip": "10.0.0.2"}).cluster.own_ip == "127.0.0.1"
    with pytest.raises(UserError, match="TABLESTAGE_CLUSTER__TOKEN"):
        environment_for(load_settings(cluster={"address": "10.0.0.1"}).cluster)


@pytest.mark.parametrize("address", ["head.example.org", "10.0.0.1:many", "ray://10.0.0.1:10001", "10.0.0"])
def test_the_head_is_an_ip_address(address):
    with pytest.raises(UserError, match="head node's IPv4 address"):
        load_settings(cluster={"address": address})


def test_a_gateway_elsewhere_needs_a_store_that_it_can_reach(tmp_path):
    settings = load_settings(data_dir=tmp_path, gateways=[{"node": "10.0.0.2", "port": 8765}])
    with pytest.raises(UserError, match="store_url"), hosting(settings, None, None):
        pass


@dataclass
class OneShard:
    number: int

    async def place_of(self, _about):
        return self.number

    async def opened(self):
        return [self.number]

    async def is_quiet(self):
        return self.number > 0


@dataclass
class Naming:
    world: str


async def test_a_call_goes_to_its_world_s_shard_or_to_all():
    shards, names = Sharded([OneShard(n) for n in range(3)]), [f"table {n}" for n in range(30)]
    homes = [await shards.place_of(name) for name in names]
    assert set(homes) == {0, 1, 2}
    assert [await shards.place_of(Naming(name)) for name in names] == homes
    assert (await shards.opened(), await shards.is_quiet()) == ([0, 1, 2], False)
