"""What the World does for a command that copies a world in play, or takes it away."""

import asyncio
import time
from dataclasses import dataclass

from tablestage.runtime.play.table.tables import Tables
from tablestage.runtime.store.interface import Lengths, Logged, Moved, Record

TURN_PATIENCE = 60.0


@dataclass(frozen=True)
class Extent:
    """One moment of a world."""

    dice_seed: str
    lengths: Lengths


class Copying(Tables):
    async def extent(self, world: str) -> Extent:
        store = self._turns(world).table.store
        return Extent(store.dice_seed, store.lengths)

    async def journal_page(self, world: str, after: int, upto: int) -> list[Record]:
        return list(self._turns(world).table.store.records(after, upto))

    async def log_page(self, world: str, after: int, upto: int) -> list[Logged]:
        return self._turns(world).table.store.log(after, upto)

    async def withdraw(self, world: str, lengths: Lengths | None, kept_as: str | None) -> None:
        """As `Shelf.withdraw`, once no turn is running. It is one step, or a reader would open the table again."""
        deadline = time.monotonic() + TURN_PATIENCE
        while time.monotonic() < deadline and any(turn.waiting for turn in self._turns(world).open.values()):
            await asyncio.sleep(0.1)
        table = self._turns(world).table
        if lengths not in (None, table.store.lengths):
            raise Moved.on(world)
        table.spoiled = True
        table.mail.reveal(None)
        table.mail.wake()
        self._put_away(world)
        self._shelf.withdraw(world, lengths, kept_as)
