"""The actors of one shard. Each holds nothing that storage can't restore."""

import asyncio
from contextlib import suppress

from tablestage.actors.models import models_started
from tablestage.actors.pool import PersonaPool
from tablestage.actors.remote import Shell, remote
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
from tablestage.runtime.store.library import Library


class WorldActor(Shell):
    def __init__(self, settings: Settings, batch: Batched | None) -> None:
        super().__init__(settings)
        self.inner = BatchWorlds(settings, batch.folder) if batch else Worlds(settings)


class DiceAuthorityActor(Shell):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.inner = DiceAuthority(remote(Worlds, "world").dice_seed)


class PlayAgentActor(Shell):
    def __init__(
        self,
        settings: Settings,
        engine: EngineAddress,
        access: Access,
        personas: list[str],
        batch: Batched | None,
    ) -> None:
        super().__init__(settings)
        pool = PersonaPool([remote(Persona, name, repeatable=False) for name in personas], streams=not batch)
        referee, rules = _referee(settings, engine, batch)
        tools = Toolbox(rules, installed_providers())
        models = (Recorded if batch else Models)(settings, access)
        crew = Crew(settings, referee.worlds, referee, tools, pool, models, Prompts(settings))
        self.inner = PlayAgent(crew)


class TurnClockActor(Shell):
    async def __init__(  # type: ignore[misc]
        self, settings: Settings, engine: EngineAddress, tables: list[str], batch: Batched | None
    ) -> None:
        super().__init__(settings)
        self.inner = (BatchClock if batch else TurnClock)(
            settings, _referee(settings, engine, batch)[0], remote(PlayAgent, "play-agent", repeatable=False)
        )
        self._resuming = asyncio.create_task(self._resume(settings, tables))

    async def _resume(self, settings: Settings, tables: list[str]) -> None:
        with suppress(UserError):  # The driver meets the same error, and reports it.
            await models_started(settings)
            for table in dict.fromkeys((*tables, *await remote(Worlds, "world").opened())):
                await self.inner.resume(table)


def _referee(settings: Settings, engine: EngineAddress, batch: Batched | None) -> tuple[Referee, RemoteResolver]:
    rules = RemoteResolver((BatchEngine if batch else Engine)(engine), Library.of(settings).creature)
    return Referee(remote(Worlds, "world"), remote(DiceAuthority, "dice-authority"), rules), rules
