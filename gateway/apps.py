"""The app factory that the gateway actor is handed."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from tablestage.config.ports import LOOPBACK
from tablestage.config.settings import EngineAddress, Settings
from tablestage.gateway.connections import Connections, Intercom
from tablestage.gateway.notes import Notes
from tablestage.gateway.operator.desk import Desk, Panel
from tablestage.gateway.site import Site
from tablestage.inference.fleet.access import Access
from tablestage.inference.speech.jobs import Ears
from tablestage.runtime.play.clock import TurnClock
from tablestage.runtime.play.table.worlds import Worlds
from tablestage.runtime.rules.engine import Engine
from tablestage.runtime.store.roster import Roster


@dataclass(frozen=True)
class Apps:
    settings: Settings
    site: Site
    panel: Panel
    roster: Roster
    engine: EngineAddress
    access: Access = field(default_factory=Access)

    def __call__(
        self, worlds: Worlds, clock: TurnClock, speech: Ears, restart: asyncio.Event, intercom: Intercom | None = None
    ) -> dict[tuple[str, int], Any]:
        # The driver only carries this object, and has no need of FastAPI.
        from tablestage.gateway.agents.endpoint import agent_routes
        from tablestage.gateway.agents.tokens import token_routes
        from tablestage.gateway.operator.app import operator_app
        from tablestage.gateway.operator.load import load_routes
        from tablestage.gateway.operator.models import model_routes
        from tablestage.gateway.players.app import player_app
        from tablestage.gateway.players.house import House
        from tablestage.gateway.readiness import Readiness, health_routes

        further = self.settings.gateways[intercom.number - 1] if intercom and intercom.number else None
        site = self.site.at(further) if further else self.site
        connections, engine, notes = Connections(intercom), Engine(self.engine), Notes(self.settings, self.access)
        house = House(self.settings, site, self.roster, connections, worlds, clock, speech, engine, notes)
        players = player_app(house)
        players.include_router(agent_routes(house, worlds))
        readiness = Readiness(self.settings, self.access, clock, engine)
        players.include_router(health_routes(readiness, detailed=False))
        if further:
            return {(site.listen, site.port): players}
        desk = Desk(
            self.settings, self.site, self.panel, self.roster, connections, worlds, restart, engine, notes, clock
        )
        operator = operator_app(desk)
        operator.include_router(token_routes(house, worlds))
        operator.include_router(model_routes(self.access))
        operator.include_router(health_routes(readiness, detailed=True))
        operator.include_router(load_routes(readiness))
        return {(self.site.listen, self.site.port): players, (LOOPBACK, self.panel.port): operator}
