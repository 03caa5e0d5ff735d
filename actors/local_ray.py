"""Starts a Ray of our own that talks to loopback only.

Left to itself Ray's head asks cloud metadata addresses, even with usage statistics off, unless it finds
`~/ray_bootstrap_config.yaml`. Some of these settings are read when Ray is imported, so nothing may import it first.
"""

import logging
import math
import os
import secrets
import site
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",
    "RAY_AUTH_MODE": "token",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Binds Ray to loopback, on Linux too.
    "RAY_ENABLE_AUTO_CONNECT": "0",  # Or a call that comes after the shutdown would start another Ray.
    "RAY_DEDUP_LOGS": "0",
    "RAY_DISABLE_WORKER_LOG_PREFIX": "1",
    "ORT_DISABLE_TELEMETRY": "1",  # ONNX Runtime, in the speech actor, reports to its maker by default.
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
}


@contextmanager
def local_ray(cpus: float) -> Iterator[None]:
    """`cpus` is what the actors will reserve. Ray is told of at least that many, or they would wait for ever."""
    if "ray" in sys.modules and any(os.environ.get(name) != value for name, value in _QUIET.items()):
        raise RuntimeError("Ray was imported before its settings were made, and could call outside addresses.")
    os.environ.update(_QUIET)
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
    os.environ.setdefault("PYTHONUSERBASE", site.getuserbase())
    import ray

    # Ray puts sockets in here, and a socket's path can't be much over 100 bytes.
    short = "/tmp" if len(tempfile.gettempdir()) > 16 else None
    with tempfile.TemporaryDirectory(prefix="tablestage-", dir=short, ignore_cleanup_errors=True) as folder:
        Path(folder, "ray_bootstrap_config.yaml").write_text("{}")
        home, os.environ["HOME"] = str(Path.home()), folder
        try:
            ray.init(
                address="local",
                namespace="tablestage",
                include_dashboard=False,
                num_cpus=max(math.ceil(cpus), min(os.cpu_count() or 1, 8)),
                object_store_memory=100 * 2**20,
                logging_level=logging.ERROR,
                _temp_dir=folder,
            )
            os.environ["HOME"] = home
            yield
        finally:
            os.environ["HOME"] = home
            ray.shutdown(wait_for_processes=True)
