"""The open tables of a shard. Any call opens its table, and one that nobody uses is closed again."""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import dataclass

from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.runtime.content.packs import Pack
from tablestage.runtime.play.table.founding import found, open_table
from tablestage.runtime.play.table.tickets import Ticket
from tablestage.runtime.play.table.turns import Turns
from tablestage.runtime.store.shelf import Shelf

ROUND_SECONDS = 5.0


@dataclass(frozen=True)
class Outstanding:
    """What the turn clock should have in hand."""

    stamp: str  # It changes when the World starts, and when a table opens with unfinished turns.
    tickets: list[Ticket]
    fights: list[str]  # The worlds where someone is waiting on one.


class Tables:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._shelf = Shelf.of(settings)
        self._open: dict[str, Turns] = {}
        self._stamp, self._restamped = secrets.token_hex(8), asyncio.Event()

    async def open(self, world: str, pack: Pack | None, dice_seed: str | None = None) -> str:
        """Make the world from the pack if it is new. Returns its title."""
        if pack and not self._shelf.exists(world):
            found(self._shelf, world, pack, dice_seed)
        campaign = self._turns(world).table.state.campaign
        if pack and pack.campaign.pack != campaign.pack:
            mend = "Leave out the pack to resume it, or choose another name with --world."
            raise UserError(f"The world {world!r} was made from the pack {campaign.pack!r}. {mend}")
        return campaign.title

    async def opened(self) -> list[str]:
        return list(self._open)

    async def outstanding(self, seen: str) -> Outstanding:
        """Answers at once unless the caller has seen the stamp, and after a few seconds in any case."""
        if seen == self._stamp:
            self._restamped.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._restamped.wait(), ROUND_SECONDS)
        tables = self._open.items()
        tickets = [Ticket(world, n, turn.input.subject) for world, turns in tables for n, turn in turns.open.items()]
        return Outstanding(self._stamp, tickets, [world for world, turns in tables if turns.marshal.watched()])

    async def shut(self) -> None:
        while self._open:
            self._open.popitem()[1].table.store.close()

    def _turns(self, world: str) -> Turns:
        if world in self._open and self._open[world].table.spoiled:
            self._open.pop(world).table.store.close()
        if world not in self._open:
            self._open[world] = turns = Turns(open_table(self._shelf, world), self._settings.play)
            if turns.open:
                self._stamp = secrets.token_hex(8)
                self._restamped.set()
        return self._open[world]
