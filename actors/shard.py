"""The actors of one shard. Each holds nothing that storage can't restore."""

import asyncio
import os
from contextlib import suppress
from dataclasses import dataclass

import structlog

from tablestage.actors.models import models_started
from tablestage.actors.pool import PersonaPool
from tablestage.actors.remote import Shell, remote
from tablestage.actors.sharding import named
from tablestage.config.errors import UserError
from tablestage.config.settings import EngineAddress, Settings
from tablestage.inference.fleet.access import Access
from tablestage.inference.lanes import Models
from tablestage.inference.recording import Recorded
from tablestage.runtime.batches.policies import Batched
from tablestage.runtime.batches.shard import BatchClock, BatchEngine, BatchWorlds
from tablestage.runtime.play.agent import PlayAgent
from tablestage.runtime.play.clock import TurnClock
from tablestage.runtime.play.personas.persona import Persona
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.play.referee import Referee
from tablestage.runtime.play.table.worlds import Worlds
from tablestage.runtime.play.turn import Crew
from tablestage.runtime.rules.dice import DiceAuthority
from tablestage.runtime.rules.engine import Engine
from tablestage.runtime.rules.remote import RemoteResolver
from tablestage.runtime.rules.tools import Toolbox, installed_providers
from tablestage.runtime.store.interface import Fenced
from tablestage.runtime.store.library import Library


@dataclass(frozen=True)
class Shard:
    number: int
    engine: EngineAddress
    access: Access
    batch: Batched | None
    tables: list[str]  # Those that are open from the start.
    personas: list[str]

    def name(self, kind: str) -> str:
        return named(kind, self.number)


class WorldActor(Shell):
    def __init__(self, settings: Settings, shard: Shard) -> None:
        super().__init__(settings)
        self.inner = BatchWorlds(settings, shard.batch.folder) if shard.batch else Worlds(settings)

    def failed(self, error: Exception) -> None:
        """Its node was given up for dead, and the world has a new writer. To open it again would fence that one."""
        if isinstance(error, Fenced):
            structlog.get_logger().error("this writer has been replaced, and stops", reason=str(error))
            os._exit(1)


class DiceAuthorityActor(Shell):
    def __init__(self, settings: Settings, shard: Shard) -> None:
        super().__init__(settings)
        self.inner = DiceAuthority(remote(Worlds, shard.name("world")).dice_seed)


class PlayAgentActor(Shell):
    def __init__(self, settings: Settings, shard: Shard) -> None:
        super().__init__(settings)
        thinkers = [remote(Persona, name, repeatable=False) for name in shard.personas]
        pool = PersonaPool(thinkers, streams=not shard.batch)
        referee, rules = _referee(settings, shard)
        tools = Toolbox(rules, installed_providers())
        models = (Recorded if shard.batch else Models)(settings, shard.access)
        crew = Crew(settings, referee.worlds, referee, tools, pool, models, Prompts(settings))
        self.inner = PlayAgent(crew)


class TurnClockActor(Shell):
    async def __init__(self, settings: Settings, shard: Shard) -> None:  # type: ignore[misc]
        super().__init__(settings)
        agent = remote(PlayAgent, shard.name("play-agent"), repeatable=False)
        self.inner = (BatchClock if shard.batch else TurnClock)(settings, _referee(settings, shard)[0], agent)
        self._resuming = asyncio.create_task(self._resume(settings, shard))

    async def _resume(self, settings: Settings, shard: Shard) -> None:
        with suppress(UserError):  # The driver meets the same error, and reports it.
            await models_started(settings)
            for table in shard.tables:
                await self.inner.resume(table)
        await self.inner.follow()


def _referee(settings: Settings, shard: Shard) -> tuple[Referee, RemoteResolver]:
    rules = RemoteResolver((BatchEngine if shard.batch else Engine)(shard.engine), Library.of(settings).creature)
    worlds, dice = remote(Worlds, shard.name("world")), remote(DiceAuthority, shard.name("dice-authority"))
    return Referee(worlds, dice, rules), rules
