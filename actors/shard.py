"""The actors of one shard. Each holds nothing that storage can't restore."""

import asyncio
from contextlib import suppress

from tablestage.actors.pool import PersonaPool
from tablestage.actors.remote import Shell, Starting, remote
from tablestage.config.errors import UserError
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
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.inner = DiceAuthority(remote(Worlds, "world").dice_seed)


class PlayAgentActor(Shell):
    def __init__(self, settings: Settings, embedded: Endpoint | None, personas: list[str]) -> None:
        super().__init__(settings)
        pool = PersonaPool([remote(Persona, name, repeatable=False) for name in personas])
        worlds, dice = remote(Worlds, "world"), remote(DiceAuthority, "dice-authority")
        crew = Crew(settings, worlds, dice, SimpleResolver(), pool, Models(settings, embedded), Prompts(settings))
        self.inner = PlayAgent(crew)


class TurnClockActor(Shell):
    async def __init__(self, settings: Settings, tables: list[str]) -> None:  # type: ignore[misc]
        super().__init__(settings)
        self.inner = TurnClock(settings, remote(Worlds, "world"), remote(PlayAgent, "play-agent", repeatable=False))
        self._resuming = asyncio.create_task(self._resume(tables, settings.needs_embedded))

    async def _resume(self, tables: list[str], embedded: bool) -> None:
        with suppress(UserError):  # The driver meets the same error, and reports it.
            if embedded:
                await remote(Starting, "model-server").started()
            for table in dict.fromkeys((*tables, *await remote(Worlds, "world").opened())):
                await self.inner.resume(table)
