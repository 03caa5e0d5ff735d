"""Creates every actor. The driver does it, because an actor made by another dies with that one for good.

Each actor's process imports its class's module, so a module holds only actors that need the same imports.
"""

import asyncio
from contextlib import suppress
from typing import Any

import ray
from ray.exceptions import RayActorError

from tablestage.actors.dice import DiceAuthorityActor
from tablestage.actors.gateway import AppFactory, GatewayActor, gateway_names
from tablestage.actors.models import ModelActors
from tablestage.actors.persona import PersonaActor
from tablestage.actors.placing import Options, Placing
from tablestage.actors.remote import RESTART_PATIENCE, Starting, remote, sharded
from tablestage.actors.rules import RulesEngineActor
from tablestage.actors.shard import PlayAgentActor, Shard, TurnClockActor
from tablestage.actors.sharding import named, shard_of
from tablestage.actors.speech import NAME as SPEECH
from tablestage.actors.speech import SpeechToTextActor
from tablestage.actors.world import WorldActor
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
        """A host's troupe has gateways, with the apps. A batch's has none, because its players are in the driver."""
        batch = audience if isinstance(audience, Batched) else None
        self._settings, self._tables, self._plan, shares = settings, tables, plan, settings.shares
        self._handles: dict[str, Any] = {}  # Ray ends an actor that nobody holds.
        self._gateways = [] if batch else gateway_names(settings)
        self._placing = Placing(settings, spreads=settings.store_url is not None and not batch)
        self.worlds = sharded(Worlds, "world", settings.shards)
        self.clock = sharded(TurnClock, "turn-clock", settings.shards)
        # Actors find each other by name, so each comes after those that it calls.
        self._models = ModelActors(settings, plan, self._start)
        if not settings.engine_url:
            self._start(RulesEngineActor, "rules-engine", shares.rules_engine, engine)
        for number in range(settings.shards):
            own = [table for table in tables if shard_of(table, settings.shards) == number]
            pool = [named(f"persona-{n}", number) for n in range(personas)]
            self._start_shard(Shard(number, engine, plan.access, batch, own, pool))
        nodes = (None, *(each.node for each in settings.gateways))
        for number, name in enumerate(self._gateways):
            arguments = (number, audience, self.worlds, self.clock)
            self._start(GatewayActor, name, shares.gateway, *arguments, at=self._placing.at(nodes[number]))

    def _start_shard(self, shard: Shard) -> None:
        shares, at = self._settings.shares, self._placing.shard(shard.number)
        self._start(WorldActor, shard.name("world"), shares.world, shard.batch and shard.batch.folder, at=at)
        self._start(DiceAuthorityActor, shard.name("dice-authority"), shares.dice_authority, shard.name("world"), at=at)
        for name in shard.personas:
            self._start(PersonaActor, name, shares.persona, shard.access, shard.batch, at=at)
        self._start(PlayAgentActor, shard.name("play-agent"), shares.play_agent, shard, at=at)
        self._start(TurnClockActor, shard.name("turn-clock"), shares.turn_clock, shard, at=at)

    async def ready(self) -> None:
        for name, handle in self._handles.items():
            await handle.ready.remote()
            if name in self._gateways:
                await remote(Starting, name).started()
        await self._models.ready()
        for table in self._tables:
            await self.worlds.open(table, None)

    async def attend(self) -> None:
        """Does what only the driver can, until the gateway asks for a restart."""
        speech = asyncio.create_task(self._start_speech())
        await self._gateway_says("gateway", "restart_wanted")
        speech.cancel()

    async def _start_speech(self) -> None:
        wishes = [asyncio.create_task(self._gateway_says(name, "speech_wanted")) for name in self._gateways]
        try:
            await asyncio.wait(wishes, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for wish in wishes:
                wish.cancel()
        share = self._plan.speech_share(self._settings, ray.cluster_resources().get("GPU", 0))
        self._start(SpeechToTextActor, SPEECH, share, at={})

    async def _gateway_says(self, name: str, wish: str) -> None:
        while True:
            with suppress(RayActorError):
                await getattr(self._handles[name], wish).remote()
                return
            await asyncio.sleep(1)

    async def stop(self) -> None:
        """Leaves each world as one closed file. Open turns resume at the next start."""
        with suppress(TimeoutError):
            async with asyncio.timeout(2):  # One whose node is down never answers.
                stopping = (self._handles[name].stop.remote() for name in self._gateways)
                await asyncio.gather(*stopping, return_exceptions=True)
        for name, handle in self._handles.items():
            if name.startswith(("gateway", "turn-clock", "play-agent")):
                ray.kill(handle)
        with suppress(RayActorError, TimeoutError):
            async with asyncio.timeout(30):
                await self.worlds.shut()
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

    def _start(self, kind: type, name: str, share: Share, *arguments: Any, at: Options | None = None) -> Any:
        """Without `at`, on the driver's own node."""
        actor: Any = ray.remote(num_cpus=share.cpus, num_gpus=share.gpus, max_restarts=-1)(kind)
        place = self._placing.here() if at is None else at
        actor = actor.options(name=name, max_concurrency=10_000, enable_task_events=False, **place)
        self._handles[name] = actor.remote(self._settings, *arguments)
        return self._handles[name]
