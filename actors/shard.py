"""The actors of one shard. Each holds nothing that storage can't restore."""

import asyncio
from typing import Any

import ray

from tablestage.actors.pool import PersonaPool
from tablestage.actors.remote import Shell, remote
from tablestage.config.settings import Endpoint, Settings
from tablestage.inference.lanes import Models
from tablestage.runtime.play.agent import PlayAgent
from tablestage.runtime.play.clock import TurnClock
from tablestage.runtime.play.personas.persona import Persona
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.play.table.worlds import Worlds
from tablestage.runtime.play.turn import Crew
from tablestage.runtime.rules.dice import DiceAuthority
from tablestage.runtime.rules.simple import SimpleResolver


class WorldActor(Shell):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.inner = Worlds(settings)


class DiceAuthorityActor(Shell):
    def __init__(self, settings: Settings, world: Any) -> None:
        super().__init__(settings)
        self.inner = DiceAuthority(remote(Worlds, world).dice_seed)


class PlayAgentActor(Shell):
    def __init__(
        self, settings: Settings, embedded: Endpoint | None, world: Any, dice: Any, personas: list[Any]
    ) -> None:
        super().__init__(settings)
        pool = PersonaPool([remote(Persona, handle, repeatable=False) for handle in personas])
        models, prompts = Models(settings, embedded), Prompts(settings)
        crew = Crew(
            settings, remote(Worlds, world), remote(DiceAuthority, dice), SimpleResolver(), pool, models, prompts
        )
        self.inner = PlayAgent(crew)


class TurnClockActor(Shell):
    async def __init__(self, settings: Settings, world: Any, agent: Any, tables: list[str]) -> None:  # type: ignore[misc]
        super().__init__(settings)
        self.inner = TurnClock(settings, remote(Worlds, world), remote(PlayAgent, agent, repeatable=False))
        if ray.get_runtime_context().was_current_actor_reconstructed:  # At the first start, the model comes first.
            self._resuming = asyncio.gather(*map(self.inner.resume, tables))
