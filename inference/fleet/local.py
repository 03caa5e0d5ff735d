"""Runs on this machine: what an actor does with its berth, and berths for a command that starts no Ray."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace

from tablestage.config.errors import UserError
from tablestage.config.ports import free_port
from tablestage.config.settings import Settings
from tablestage.inference.embedded.files import ensure_model
from tablestage.inference.embedded.supervisor import EmbeddedServer, Launch
from tablestage.inference.fleet.cards import take, visible_cards
from tablestage.inference.fleet.layout import Spec
from tablestage.inference.fleet.runs import Berth, Run, Serving
from tablestage.inference.fleet.vllm import VllmRun


def run_here(settings: Settings, spec: Spec, berth: Berth) -> Run:
    return (VllmRun if spec.backend == "vllm" else EmbeddedRun)(settings, spec, berth)


class EmbeddedRun:
    def __init__(self, settings: Settings, spec: Spec, berth: Berth) -> None:
        self._settings, self._model, self._berth = settings, spec.model, berth
        self._server: EmbeddedServer | None = None

    async def start(self) -> Serving:
        settings, berth = self._settings, self._berth
        path = await asyncio.to_thread(ensure_model, self._model, settings.cache_dir)
        log = settings.data_dir / "model-logs" / f"{berth.name}.log"
        launch = Launch(self._model, path, free_port(0, berth.address), berth.key, settings.embedded, log)
        self._server = EmbeddedServer(launch := replace(launch, address=berth.address))
        await self._server.spawn()
        return Serving(launch.endpoint.url)

    async def ended(self) -> str:
        assert self._server
        return f"The embedded server ended with status {await self._server.ended()}."

    async def stop(self) -> None:
        if self._server:
            await self._server.stop()


@dataclass
class _Placed:
    run: Run
    give_back: Callable[[], None]

    async def start(self) -> Serving:
        return await self.run.start()

    async def ended(self) -> str:
        return await self.run.ended()

    async def stop(self) -> None:
        await self.run.stop()
        self.give_back()


class LocalPlacer:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._ids = settings, [card.id for card in visible_cards()]
        self._left = [1.0] * len(self._ids)

    def cards(self) -> int:
        return len(self._ids)

    async def place(self, spec: Spec, name: str, key: str) -> Run:
        if (taken := take(self._left, spec.gpus) if spec.gpus else []) is None:
            raise UserError(f"No card has {spec.gpus:g} of a GPU left.")

        def give_back() -> None:
            for at in taken:
                self._left[at] += min(spec.gpus, 1)

        berth = Berth(name, key, tuple(self._ids[at] for at in taken))
        return _Placed(run_here(self._settings, spec, berth), give_back)
