"""Starts a Ray of our own that talks to loopback only, or joins a cluster.

Left to itself Ray's head asks cloud metadata addresses, even with usage statistics off, unless it finds
`~/ray_bootstrap_config.yaml`. Some of these settings are read when Ray is imported, so nothing may import it first.
"""

import fcntl
import logging
import math
import os
import secrets
import shutil
import site
import socket
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from tablestage.config.errors import UserError
from tablestage.config.settings import Cluster, Settings

OBJECT_STORE_BYTES = 100 * 2**20
_IN_USE = "in-use"
# Ray's helpers outlive a killed host for a minute, and one that is still starting must find the bootstrap file.
_SETTLED_SECONDS = 600
_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",
    "RAY_AUTH_MODE": "token",
    "RAY_ENABLE_AUTO_CONNECT": "0",  # Or a call that comes after the shutdown would start another Ray.
    "RAY_worker_niceness": "0",  # At Ray's 15, any busy program on the machine starves the game.
    # Ray's own statistics are for its dashboard, which we don't run, and cost something on every call.
    "RAY_enable_metrics_collection": "0",
    "RAY_event_stats": "0",
    "RAY_task_events_report_interval_ms": "0",
    "RAY_DEDUP_LOGS": "0",
    "RAY_DISABLE_WORKER_LOG_PREFIX": "1",
    "ORT_DISABLE_TELEMETRY": "1",  # ONNX Runtime, in the speech actor, reports to its maker by default.
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
}


def environment_for(cluster: Cluster) -> dict[str, str]:
    if cluster.address and not cluster.token:
        raise UserError("A cluster needs a secret. Set TABLESTAGE_CLUSTER__TOKEN to the same one on every machine.")
    token = cluster.token.get_secret_value() if cluster.token else os.environ.get("RAY_AUTH_TOKEN")
    return _QUIET | {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "1" if cluster.address else "0",  # 0 binds Ray to loopback, on Linux too.
        "RAY_AUTH_TOKEN": token or secrets.token_hex(32),
        "PYTHONUSERBASE": site.getuserbase(),
    }


@contextmanager
def ray_home() -> Iterator[tuple[str, int]]:
    """A folder for Ray's processes to take as their home and keep their files in, and the lock that says it is used."""
    # Ray puts sockets in here, and a socket's path can't be much over 100 bytes.
    short = "/tmp" if len(tempfile.gettempdir()) > 16 else None
    with tempfile.TemporaryDirectory(prefix="tablestage-", dir=short, ignore_cleanup_errors=True) as folder:
        Path(folder, "ray_bootstrap_config.yaml").write_text("{}")
        with Path(folder, _IN_USE).open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            sweep(Path(folder).parent)
            yield folder, lock.fileno()


def sweep(temporary: Path) -> None:
    """Removes the folders of hosts that were killed outright, whose locks are free."""
    for mark in temporary.glob(f"tablestage-*/{_IN_USE}"):
        with suppress(OSError):  # It is in use, or has just gone.
            made = mark.lstat()
            if made.st_uid == os.getuid() and time.time() - made.st_mtime > _SETTLED_SECONDS:
                with mark.open() as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(mark.parent)


def must_be_let_in(address: str) -> set[str]:
    """The addresses of the cluster's live nodes. Ray itself would try for minutes, and then give a traceback."""
    from ray._raylet import GcsClient  # type: ignore[attr-defined]
    from ray.exceptions import AuthenticationError

    ip, _, port = address.partition(":")
    try:
        socket.create_connection((ip, int(port)), timeout=5).close()
        nodes = GcsClient(address=address).get_all_node_info(timeout=10).values()
    except AuthenticationError:
        raise UserError(f"The cluster at {address} refused cluster.token. Use the one that its head has.") from None
    except OSError:
        raise UserError(f"No cluster answers at {address}. Start `tablestage node` on that machine first.") from None
    return {node.node_manager_address for node in nodes if node.state == node.ALIVE}


@contextmanager
def on_ray(settings: Settings, cpus: float) -> Iterator[None]:
    """`cpus` is what the actors will reserve. Our own Ray is told of that many, or they would wait for ever."""
    wanted = environment_for(settings.cluster)
    if "ray" in sys.modules and any(os.environ.get(name) != value for name, value in wanted.items()):
        raise RuntimeError("Ray was imported before its settings were made, and could call outside addresses.")
    os.environ.update(wanted)
    import ray

    _keep_off_standard_output()
    with ray_home() as (folder, _):
        home, os.environ["HOME"] = str(Path.home()), folder
        try:
            if settings.cluster.address:
                _join(settings.cluster.address, settings)
            else:
                ray.init(
                    address="local",
                    namespace="tablestage",
                    include_dashboard=False,
                    num_cpus=max(math.ceil(cpus), min(os.cpu_count() or 1, 8)),
                    object_store_memory=OBJECT_STORE_BYTES,
                    logging_level=logging.ERROR,
                    _temp_dir=folder,
                )
            os.environ["HOME"] = home
            yield
        finally:
            os.environ["HOME"] = home
            ray.shutdown(wait_for_processes=True)


def _join(address: str, settings: Settings) -> None:
    import ray

    ip, live = settings.cluster.own_ip, must_be_let_in(address)
    if ip not in live:
        raise UserError(f"The cluster has no node at {ip}. Start `tablestage node` here, and set cluster.ip to match.")
    if lacking := next((each.node for each in settings.gateways if each.node and each.node not in live), None):
        raise UserError(f"The cluster has no node at {lacking} for a gateway. Start `tablestage node` there first.")
    # A namespace of its own lets several hosts share the cluster.
    ray.init(address, namespace=f"tablestage-{settings.host_id}", logging_level=logging.ERROR, _node_ip_address=ip)


@cache
def _keep_off_standard_output() -> None:
    """That is for links and messages, which scripts read. Ray has no setting for where its own warnings go."""
    from ray._private import worker

    printing: Any = worker.print_to_stdstream

    def on_standard_error(data: dict[str, Any], ignore_prefix: bool) -> None:
        lines = [line for line in data["lines"] if "worker processes have been started" not in line]  # We meant to.
        printing(data | {"lines": lines, "is_err": True}, ignore_prefix)

    worker.print_to_stdstream = on_standard_error
