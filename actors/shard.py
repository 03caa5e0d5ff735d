"""The two actors that run a shard's turns. They call the World, and import nothing of it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from tablestage.actors.embedded import models_started
from tablestage.actors.pool import PersonaPool
from tablestage.actors.remote import Remote, Shell, remote
from tablestage.actors.sharding import named
from tablestage.config.errors import UserError
from tablestage.config.settings import EngineAddress, Settings
from tablestage.inference.fleet.access import Access
from tablestage.inference.lanes import Models
from tablestage.inference.recording import Recorded
from tablestage.runtime.batches.policies import Batched
from tablestage.runtime.play.agent import PlayAgent
from tablestage.runtime.play.clock import TurnClock
from tablestage.runtime.play.personas.persona import Persona
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.play.referee import Referee
from tablestage.runtime.play.turn import Crew
from tablestage.runtime.rules.dice import DiceAuthority
from tablestage.runtime.rules.engine import Engine
from tablestage.runtime.rules.remote import RemoteResolver
from tablestage.runtime.rules.tools import Toolbox, installed_providers
from tablestage.runtime.store.library import Library

if TYPE_CHECKING:
    from tablestage.runtime.play.table.worlds import Worlds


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
        clock = TurnClock
        if shard.batch:
            from tablestage.runtime.batches.shard import BatchClock

            clock = BatchClock
        self.inner = clock(settings, _referee(settings, shard)[0], agent)
        self._resuming = asyncio.create_task(self._resume(settings, shard))

    async def _resume(self, settings: Settings, shard: Shard) -> None:
        with suppress(UserError):  # The driver meets the same error, and reports it.
            await models_started(settings)
            for table in shard.tables:
                await self.inner.resume(table)
        await self.inner.follow()


def _referee(settings: Settings, shard: Shard) -> tuple[Referee, RemoteResolver]:
    engine: Callable[[EngineAddress], Engine] = Engine
    if shard.batch:
        from tablestage.runtime.batches.shard import BatchEngine

        engine = BatchEngine
    rules = RemoteResolver(engine(shard.engine), Library.of(settings).creature)
    worlds = cast("Worlds", Remote(shard.name("world"), repeatable=True))
    return Referee(worlds, remote(DiceAuthority, shard.name("dice-authority")), rules), rules
