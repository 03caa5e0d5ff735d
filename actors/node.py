"""One machine's part of a cluster: Ray's own processes, with the settings that keep them from calling outside."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tablestage.actors.joining import OBJECT_STORE_BYTES, environment_for, must_be_let_in, ray_home
from tablestage.config.errors import UserError
from tablestage.config.ports import free_port
from tablestage.config.settings import Cluster

# A node that has not answered for about five seconds is dead. Ray's own defaults take half a minute or more.
_HEALTH = {
    "health_check_initial_delay_ms": 2000,
    "health_check_period_ms": 500,
    "health_check_timeout_ms": 2000,
    "health_check_failure_threshold": 3,
}


def run_node(cluster: Cluster, announce: Callable[[str], None]) -> None:
    """Until interrupted. The node whose address the cluster has is its head."""
    if cluster.address is None:
        raise UserError("Set cluster.address to the head node's address, such as 10.0.0.1:6380.")
    os.environ.update(environment_for(cluster))
    ip, (head, _, port) = cluster.own_ip, cluster.address.partition(":")
    try:
        free_port(int(port) if ip == head else 0, ip)
    except UserError:
        mend = "Set cluster.ip to this machine's address, and run one node on it."
        raise UserError(f"Can't listen on {cluster.address if ip == head else ip}. {mend}") from None
    role = [f"--address={cluster.address}"]
    if ip == head:
        role = ["--head", f"--port={port}", "--include-dashboard=false", "--no-monitor"]
        role += [f"--system-config={json.dumps(_HEALTH)}"]
    else:
        must_be_let_in(cluster.address)
    command = [sys.executable, "-m", "ray.scripts.scripts", "start", "--block", "--disable-usage-stats", *role]
    command += [f"--node-ip-address={ip}", f"--object-store-memory={OBJECT_STORE_BYTES}"]
    command += ["--min-worker-port=0", "--max-worker-port=0", "--dashboard-agent-listen-port=0"]
    with ray_home() as (folder, lock), (log := Path(folder, "node.log")).open("w") as output:
        environment = os.environ | {"HOME": folder}
        node = subprocess.Popen(
            [*command, f"--temp-dir={folder}"],
            env=environment,
            stdout=output,
            stderr=output,
            stdin=subprocess.DEVNULL,
            pass_fds=[lock],  # It outlives a kill of this process, and still needs its folder.
        )
        try:
            while node.poll() is None and not Path(folder, "ray_current_cluster").exists():
                time.sleep(0.1)
            if node.poll() is None:
                announce(f"Node {ip} {'heads' if ip == head else 'has joined'} the cluster at {cluster.address}.")
            node.wait()
        finally:
            node.send_signal(signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                node.wait(30)
            node.kill()
        if "marked as dead" in (said := log.read_text(errors="replace")):
            raise UserError("The cluster gave this node up for dead, and has moved its work. Start it again.")
        last = " ".join(said.split())[-400:]
        raise UserError(f"The node has stopped, as it does when its head goes. Ray's last words: {last}")
