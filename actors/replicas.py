"""Replicas on Ray. Each run is an actor that holds its share of the GPUs, so that ending it gives them back."""

import asyncio
import itertools
import os
import pwd
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayError

from tablestage.actors.remote import Shell
from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.inference.fleet.layout import Spec
from tablestage.inference.fleet.local import run_here
from tablestage.inference.fleet.runs import Berth, Run, Serving

PLACING_SECONDS = 120
_RUNS = itertools.count(1)  # A name stays taken for a moment after its actor has ended.


class ReplicaActor(Shell):
    def __init__(self, settings: Settings, spec: Spec, berth: Berth) -> None:
        super().__init__(settings)
        berth = replace(berth, cards=tuple(ray.get_runtime_context().get_accelerator_ids()["GPU"]))
        if settings.cluster.address:
            home = Path(pwd.getpwuid(os.getuid()).pw_dir)
            address = ray.util.get_node_ip_address()  # type: ignore[no-untyped-call]
            berth = replace(berth, address=address, home=home)
        self.inner = run_here(settings, spec, berth)

    async def start(self) -> Serving | UserError:
        try:
            serving: Serving = await self.inner.start()
        except UserError as error:
            return error
        return serving

    async def ended(self) -> str:
        return str(await self.inner.ended())

    async def stop(self) -> None:
        await self.inner.stop()


class _RemoteRun:
    def __init__(self, handle: Any) -> None:
        self._handle = handle

    async def start(self) -> Serving:
        try:
            started: Serving | UserError = await self._handle.start.remote()
        except ray.exceptions.RayActorError:
            raise UserError("Its actor died while it was starting.") from None
        if isinstance(started, UserError):
            raise started
        return started

    async def ended(self) -> str:
        try:
            return str(await self._handle.ended.remote())
        except RayError:
            return "Its actor died, or its node did."

    async def stop(self) -> None:
        if ray.is_initialized():
            with suppress(RayError, TimeoutError):
                async with asyncio.timeout(15):
                    await self._handle.stop.remote()
            ray.kill(self._handle)


class RayPlacer:
    """For the driver alone: an actor made by another dies with that one."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._cards = int(ray.cluster_resources().get("GPU", 0))
        self._in_turn = asyncio.Lock()  # Large shares are asked for first, so that small ones don't break up a card.

    def cards(self) -> int:
        if self._settings.cluster.address and ray.is_initialized():  # Nodes come and go.
            self._cards = int(ray.cluster_resources().get("GPU", 0))
        return self._cards

    async def place(self, spec: Spec, name: str, key: str) -> Run:
        # On one machine, a replica that is added during play must not wait for a CPU that Ray was never told of.
        cpus = self._settings.shares.model_server.cpus if self._settings.cluster.address else 0
        async with self._in_turn:
            if not ray.is_initialized():  # Making an actor would start another Ray.
                raise UserError("The host is stopping.")
            actor: Any = ray.remote(num_cpus=cpus, num_gpus=spec.gpus)(ReplicaActor)
            actor = actor.options(name=f"model-server-{name}.{next(_RUNS)}", enable_task_events=False)
            handle = actor.remote(self._settings, spec, Berth(name, key, home=Path.home()))
            try:
                async with asyncio.timeout(PLACING_SECONDS):
                    await handle.ready.remote()
            except BaseException as error:
                ray.kill(handle)
                if isinstance(error, TimeoutError):
                    raise UserError(f"Ray found no node with {spec.gpus:g} GPUs and {cpus:g} CPUs free.") from None
                raise
        return _RemoteRun(handle)
