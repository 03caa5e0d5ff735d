"""The app factory that the gateway actor is handed."""

from dataclasses import dataclass
from typing import Any

from tablestage.gateway.operator import operator_app
from tablestage.gateway.players import Seat, player_app
from tablestage.runtime.play.clock import TurnClock
from tablestage.runtime.play.table.worlds import Worlds


@dataclass(frozen=True)
class Apps:
    port: int
    seats: dict[str, Seat]
    operator_port: int
    operator_token: str

    def __call__(self, worlds: Worlds, clock: TurnClock) -> dict[int, Any]:
        tables = [seat.world for seat in self.seats.values()]
        return {
            self.port: player_app(worlds, clock, self.seats),
            self.operator_port: operator_app(worlds, tables, self.operator_token),
        }
