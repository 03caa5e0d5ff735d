"""The open tables of a shard. Any call opens its table, and one that nobody uses is closed again."""

import asyncio
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, replace

import structlog

from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.proto import messages as m
from tablestage.runtime.content.packs import Pack
from tablestage.runtime.play.load import WorldLoad
from tablestage.runtime.play.table.founding import found, open_table
from tablestage.runtime.play.table.tickets import Ticket
from tablestage.runtime.play.table.turns import Turns
from tablestage.runtime.store.shelf import Shelf

ROUND_SECONDS = 5.0

log = structlog.get_logger()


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
        self._used: dict[str, float] = {}
        self._load = WorldLoad()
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
        """Answers at once unless the caller has seen the stamp, and after a few seconds in any case.

        The turn clock is always asking, so this is also when idle tables unload.
        """
        if seen == self._stamp:
            self._restamped.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._restamped.wait(), ROUND_SECONDS)
            await self._unload_idle()
        tables = self._open.items()
        tickets = [Ticket(world, n, turn.input.subject) for world, turns in tables for n, turn in turns.open.items()]
        return Outstanding(self._stamp, tickets, [world for world, turns in tables if turns.marshal.watched()])

    async def load(self) -> WorldLoad:
        return replace(self._load, open=len(self._open), at_play=sum(map(_is_at_play, self._open.values())))

    async def tell_players(self, notice: m.Notice) -> None:
        """At every table that is at play and can store it."""
        for world in [world for world, turns in self._open.items() if _is_at_play(turns)]:
            with suppress(UserError), self._turns(world).table.batch(0) as batch:
                batch.announce(notice)
            await asyncio.sleep(0)

    async def shut(self) -> None:
        while self._open:
            self._put_away(next(iter(self._open)))

    def _turns(self, world: str) -> Turns:
        if world in self._open and self._open[world].table.spoiled:
            self._put_away(world)
        if world not in self._open:
            self._open[world] = turns = Turns(open_table(self._shelf, world), self._settings.play)
            turns.table.on_stored = self._load.count
            if turns.open:
                self._stamp = secrets.token_hex(8)
                self._restamped.set()
        self._used[world] = time.monotonic()
        return self._open[world]

    async def _unload_idle(self) -> None:
        for world in list(self._open):
            if (turns := self._open.get(world)) is None:
                continue
            if _is_at_play(turns):
                self._used[world] = time.monotonic()
            elif time.monotonic() - self._used[world] >= self._settings.play.idle_seconds:
                turns.table.spoiled = True  # For any call that still holds it.
                self._put_away(world)
                self._load.unloaded += 1
                log.info("an idle table was unloaded", world=world)
                await asyncio.sleep(0)

    def _put_away(self, world: str) -> None:
        self._used.pop(world, None)
        self._open.pop(world).table.store.close()


def _is_at_play(turns: Turns) -> bool:
    return bool(turns.open) or turns.table.mail.is_awaited
