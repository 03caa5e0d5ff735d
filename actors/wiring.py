"""Creates every actor. The driver does it, because an actor made by another dies with that one for good."""

import asyncio
from contextlib import suppress
from typing import Any

import ray
from ray.exceptions import RayActorError

from tablestage.actors.persona import PersonaActor
from tablestage.actors.remote import remote
from tablestage.actors.servers import AppFactory, GatewayActor, ModelServerActor, Starting
from tablestage.actors.shard import DiceAuthorityActor, PlayAgentActor, TurnClockActor, WorldActor
from tablestage.config.settings import Settings, Share
from tablestage.inference.embedded.supervisor import Launch
from tablestage.runtime.play.clock import TurnClock
from tablestage.runtime.play.table.worlds import Worlds


class Troupe:
    def __init__(
        self, settings: Settings, launch: Launch | None, apps: AppFactory, tables: list[str], personas: int
    ) -> None:
        self._settings, self._tables, shares = settings, tables, settings.shares
        self._handles: list[Any] = []  # Ray ends an actor that nobody holds.
        embedded = launch.endpoint if launch else None
        self._servers = [self._start(ModelServerActor, "model-server", shares.model_server, launch)] if launch else []
        world = self._start(WorldActor, "world", shares.world)
        dice = self._start(DiceAuthorityActor, "dice-authority", shares.dice_authority, world)
        pool = [self._start(PersonaActor, f"persona-{n}", shares.persona, embedded) for n in range(personas)]
        agent = self._start(PlayAgentActor, "play-agent", shares.play_agent, embedded, world, dice, pool)
        clock = self._start(TurnClockActor, "turn-clock", shares.turn_clock, world, agent, tables)
        self.worlds, self._clock = remote(Worlds, world), remote(TurnClock, clock)
        self._servers.append(self._start(GatewayActor, "gateway", shares.gateway, apps, self.worlds, self._clock))

    async def ready(self) -> None:
        for handle in self._handles:
            await handle.ready.remote()
        for handle in self._servers:
            await remote(Starting, handle).started()
        for table in self._tables:
            await self.worlds.open(table, None)
            await self._clock.resume(table)

    async def stop(self) -> None:
        """Leaves each world as one closed file. Open turns resume at the next start."""
        with suppress(RayActorError, TimeoutError):
            async with asyncio.timeout(5):
                for name in ("gateway", "turn-clock", "play-agent"):
                    ray.kill(ray.get_actor(name))
                await self.worlds.shut()
                for model_server in self._servers[:-1]:
                    await model_server.stop.remote()

    def _start(self, kind: type, name: str, share: Share, *arguments: Any) -> Any:
        actor: Any = ray.remote(num_cpus=share.cpus, num_gpus=share.gpus, max_restarts=-1)(kind)
        self._handles.append(
            actor.options(name=name, max_concurrency=10_000, enable_task_events=False).remote(
                self._settings, *arguments
            )
        )
        return self._handles[-1]
