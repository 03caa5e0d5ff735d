"""What the benchmarks share: their options, their model, and how they report."""

import argparse
import json
import os
import platform
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import psutil

from tablestage.config.loading import load_settings
from tablestage.config.logs import configure_logs
from tablestage.config.settings import Settings
from tablestage.inference.lanes import Models

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))  # For the stand-in server and the in-process table, which live in tests/.


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model-url", help="a running server; without it, the embedded model")
    parser.add_argument("--model")
    parser.add_argument("--config", type=Path)
    parser.add_argument("--json", action="store_true", help="end with the figures as one line of JSON")
    return parser


def flags(args: argparse.Namespace) -> list[Any]:
    """The same choices, for a host that the benchmark starts."""
    given = {"--model-url": args.model_url, "--model": args.model, "--config": args.config}
    return [each for flag, value in given.items() if value for each in (flag, value)]


@asynccontextmanager
async def scratch(args: argparse.Namespace, **overrides: Any) -> AsyncIterator[Settings]:
    configure_logs("error")
    with tempfile.TemporaryDirectory(prefix="tablestage-") as folder:
        flags = {"model_url": args.model_url, "model": args.model, "data_dir": folder, "log_level": "error"}
        yield load_settings(args.config, **flags | overrides)


async def model_name(models: Models) -> str:
    return await models.server(models.endpoint("persona")).model()


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    names = [line for line in info.read_text().splitlines() if line.startswith("model name")] if info.exists() else []
    processor = names[0].partition(":")[2].strip() if names else platform.machine()
    memory = psutil.virtual_memory().total / 2**30
    return f"{processor}, {os.cpu_count()} cores, {memory:.0f} GiB, Python {platform.python_version()}"


def report(args: argparse.Namespace, figures: dict[str, Any], targets: dict[str, bool]) -> None:
    figures = figures | {"hardware": hardware(), "missed": [target for target, met in targets.items() if not met]}
    print(json.dumps(figures, indent=None if args.json else 2))
