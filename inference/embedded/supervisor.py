"""Keeps one embedded server running at one address."""

import asyncio
import json
import os
import secrets
import sys
from dataclasses import dataclass
from pathlib import Path

import structlog
from pydantic import SecretStr

from tablestage.config.errors import UserError
from tablestage.config.ports import LOOPBACK, free_port
from tablestage.config.settings import DEFAULT_MODEL, Embedded, Endpoint, Settings
from tablestage.inference.embedded.files import ensure_model

log = structlog.get_logger()


@dataclass(frozen=True)
class Launch:
    """Chosen before the server starts, so that its clients can start beside it and a restart changes nothing."""

    model: str
    path: Path
    port: int
    key: str
    settings: Embedded
    log_path: Path
    address: str = LOOPBACK
    yields: bool = False  # Whether it gives way to a live host on the same cores.

    @classmethod
    def prepare(cls, settings: Settings) -> "Launch":
        model = settings.model or DEFAULT_MODEL
        path = ensure_model(model, settings.cache_dir)
        log_path = settings.data_dir / "embedded-server.log"
        return cls(model, path, free_port(), secrets.token_urlsafe(24), settings.embedded, log_path)

    @property
    def endpoint(self) -> Endpoint:
        host = f"[{self.address}]" if ":" in self.address else self.address
        return Endpoint(url=f"http://{host}:{self.port}/v1", model=self.model, key=SecretStr(self.key))


class EmbeddedServer:
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._process: asyncio.subprocess.Process | None = None
        self._keeper: asyncio.Task[None] | None = None

    async def start(self) -> None:
        await self.spawn()
        self._keeper = asyncio.create_task(self._keep())

    async def stop(self) -> None:
        if self._keeper:
            self._keeper.cancel()
        if self._process and self._process.returncode is None:
            self._process.kill()
            await self._process.wait()

    async def ended(self) -> int:
        assert self._process
        return await self._process.wait()

    async def spawn(self) -> None:
        """Starts it once. `start` also keeps it running."""
        launch = self._launch
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        # Past a few threads, generation waits on memory, and sibling hardware threads only get in the way.
        threads = launch.settings.threads or (cores if cores <= 4 else min(cores // 2, 16))
        order = {"path": str(launch.path), "port": launch.port, "key": launch.key}
        order |= {"address": launch.address, "yields": launch.yields}
        order |= launch.settings.model_dump() | {"threads": threads}
        launch.log_path.parent.mkdir(parents=True, exist_ok=True)
        with launch.log_path.open("wb") as errors:
            self._process = process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", "tablestage.inference.embedded.serve"),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=errors,
                start_new_session=True,
            )
        assert process.stdin and process.stdout
        process.stdin.write(json.dumps(order).encode() + b"\n")
        async for line in process.stdout:
            if line.startswith(b"http://"):
                return
        await process.wait()
        raise UserError(f"The embedded server could not load {launch.path}. Its reasons are in {launch.log_path}.")

    async def _keep(self) -> None:
        while self._process:
            log.error("the embedded server ended; starting it again", status=await self.ended())
            try:
                await self.spawn()
            except UserError:
                await asyncio.sleep(5)
