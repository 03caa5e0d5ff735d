"""What the operator's listener is given to work with."""

import asyncio
from dataclasses import dataclass

from tablestage.config.settings import Settings
from tablestage.gateway.connections import Connections
from tablestage.gateway.notes import Notes
from tablestage.gateway.site import Site
from tablestage.runtime.play.clock import TurnClock
from tablestage.runtime.play.table.office import Office
from tablestage.runtime.rules.engine import Engine
from tablestage.runtime.store.roster import Roster


@dataclass(frozen=True)
class Panel:
    """The part that outlasts a restart from the panel, so that the page which asked for it goes on working."""

    port: int
    token: str
    sources: dict[str, str]
    starts: int = 1
    problem: str = ""  # Why the last change was undone.

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


@dataclass(frozen=True)
class Desk:
    settings: Settings
    site: Site
    panel: Panel
    roster: Roster
    connections: Connections
    office: Office
    restart: asyncio.Event
    engine: Engine
    notes: Notes
    clock: TurnClock

    async def must_have_open(self, world: str) -> None:
        """The `world` commands try each host on their data folder, and take this for "not here"."""
        from fastapi import HTTPException  # The driver needs `Panel`, and not FastAPI.

        if world not in await self.office.opened():
            raise HTTPException(404, "This host doesn't have that world open.")
