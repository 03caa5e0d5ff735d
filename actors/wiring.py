"""Creates every actor. The driver does it, because an actor made by another dies with that one for good."""

import asyncio
from contextlib import suppress
from typing import Any

import ray
from ray.exceptions import RayActorError

from tablestage.actors.gateway import AppFactory, GatewayActor
from tablestage.actors.models import ModelActors
from tablestage.actors.persona import PersonaActor
from tablestage.actors.remote import RESTART_PATIENCE, Starting, remote
from tablestage.actors.rules import RulesEngineActor
from tablestage.actors.shard import DiceAuthorityActor, PlayAgentActor, TurnClockActor, WorldActor
from tablestage.actors.speech import NAME as SPEECH
from tablestage.actors.speech import SpeechToTextActor
from tablestage.config.settings import EngineAddress, Settings, Share
from tablestage.inference.fleet.plan import Plan
from tablestage.runtime.batches.policies import Batched
from tablestage.runtime.play.clock import TurnClock
from tablestage.runtime.play.table.worlds import Worlds


class Troupe:
    def __init__(
        self,
        settings: Settings,
        plan: Plan,
        engine: EngineAddress,
        audience: AppFactory | Batched,
        tables: list[str],
        personas: int,
    ) -> None:
        """A host's troupe has a gateway, with the apps. A batch's has none, because its players are in the driver."""
        batch = audience if isinstance(audience, Batched) else None
        self._settings, self._tables, shares = settings, tables, settings.shares
        self._handles: dict[str, Any] = {}  # Ray ends an actor that nobody holds.
        self._worlds = remote(Worlds, "world")
        self._plan, pool = plan, [f"persona-{n}" for n in range(personas)]
        # Actors find each other by name, so each comes after those that it calls.
        self._models = ModelActors(settings, plan, self._start)
        if not settings.engine_url:
            self._start(RulesEngineActor, "rules-engine", shares.rules_engine, engine)
        self._start(WorldActor, "world", shares.world, batch)
        self._start(DiceAuthorityActor, "dice-authority", shares.dice_authority)
        for name in pool:
            self._start(PersonaActor, name, shares.persona, plan.access, batch)
        self._start(PlayAgentActor, "play-agent", shares.play_agent, engine, plan.access, pool, batch)
        self._start(TurnClockActor, "turn-clock", shares.turn_clock, engine, tables, batch)
        if not batch:
            worlds, clock = remote(Worlds, "world"), remote(TurnClock, "turn-clock")
            self._start(GatewayActor, "gateway", shares.gateway, audience, worlds, clock)

    async def ready(self) -> None:
        for name, handle in self._handles.items():
            await handle.ready.remote()
            if name == "gateway":
                await remote(Starting, name).started()
        await self._models.ready()
        for table in self._tables:
            await self._worlds.open(table, None)

    async def attend(self) -> None:
        """Does what only the driver can, until the gateway asks for a restart."""
        speech = asyncio.create_task(self._start_speech())
        await self._gateway_says("restart_wanted")
        speech.cancel()

    async def _start_speech(self) -> None:
        await self._gateway_says("speech_wanted")
        self._start(
            SpeechToTextActor, SPEECH, self._plan.speech_share(self._settings, ray.cluster_resources().get("GPU", 0))
        )

    async def _gateway_says(self, wish: str) -> None:
        while True:
            with suppress(RayActorError):
                await getattr(self._handles["gateway"], wish).remote()
                return
            await asyncio.sleep(1)

    async def stop(self) -> None:
        """Leaves each world as one closed file. Open turns resume at the next start."""
        with suppress(RayActorError, TimeoutError):
            async with asyncio.timeout(5):
                if "gateway" in self._handles:
                    await self._handles["gateway"].stop.remote()
                for name in filter(self._handles.__contains__, ("gateway", "turn-clock", "play-agent")):
                    ray.kill(self._handles[name])
                await self._worlds.shut()
        with suppress(RayActorError, TimeoutError):
            async with asyncio.timeout(20):
                await self._models.stop()

    async def disband(self) -> None:
        """Frees every name, for another troupe on the same Ray."""
        await self.stop()
        for handle in self._handles.values():
            ray.kill(handle)
        async with asyncio.timeout(RESTART_PATIENCE):
            while self._handles.keys() & await asyncio.to_thread(ray.util.list_named_actors):
                await asyncio.sleep(0.05)

    def _start(self, kind: type, name: str, share: Share, *arguments: Any) -> Any:
        actor: Any = ray.remote(num_cpus=share.cpus, num_gpus=share.gpus, max_restarts=-1)(kind)
        actor = actor.options(name=name, max_concurrency=10_000, enable_task_events=False)
        self._handles[name] = actor.remote(self._settings, *arguments)
        return self._handles[name]
