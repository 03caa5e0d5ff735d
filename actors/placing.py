"""Where on a cluster each actor goes, as options for Ray."""

from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from tablestage.config.settings import Settings

Options = dict[str, Any]


class Placing:
    def __init__(self, settings: Settings, *, spreads: bool) -> None:
        """Without `spreads`, the worlds are in this machine's files, and the shards must stay with them."""
        self._own = ray.get_runtime_context().get_node_id()
        nodes = ray.nodes()  # type: ignore[no-untyped-call]
        others = sorted((each["NodeManagerAddress"], each["NodeID"]) for each in nodes if each["Alive"])
        self._nodes = [self._own, *(id for _, id in others if id != self._own)]
        self._spreads = spreads and settings.cluster.address is not None

    def here(self) -> Options:
        return {"scheduling_strategy": NodeAffinitySchedulingStrategy(self._own, soft=False)}

    def shard(self, number: int) -> Options:
        """A shard's actors talk most to each other, so they share a node. When it dies, Ray finds them others."""
        if not self._spreads:
            return self.here()
        node = self._nodes[number % len(self._nodes)]
        wish = NodeAffinitySchedulingStrategy(node, soft=True, _spill_on_unavailable=True)
        # An actor that reserves nothing is put on a random node, whatever its wish (Ray's GetBestSchedulableNode).
        return {"scheduling_strategy": wish, "memory": 2**20}

    def at(self, ip: str | None) -> Options:
        """By address, so that the actor comes back when a node of that address does."""
        return {"resources": {f"node:{ip}": 0.001}} if ip else self.here()
