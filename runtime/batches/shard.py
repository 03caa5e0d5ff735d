"""A shard's parts as a batch needs them: nothing happens because time has passed, and a finished world is forgotten."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from tablestage.config.errors import UserError
from tablestage.config.settings import EngineAddress, Settings
from tablestage.proto import messages as m
from tablestage.runtime.batches.harvest import Harvest, harvest
from tablestage.runtime.content.packs import Pack
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.clock import TurnClock
from tablestage.runtime.play.outside.intents import Intent
from tablestage.runtime.play.table.founding import bring_up_to_date, fill
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.play.table.turns import Turns
from tablestage.runtime.play.table.worlds import Worlds
from tablestage.runtime.rules.engine import Engine, EngineError, Reply
from tablestage.runtime.store.memory import MemoryStore
from tablestage.runtime.store.shelf import Shelf

ENGINE_PATIENCE = 60.0


class Spoiled(Exception):
    """Something outside the story has gone wrong, so the session can't count."""


class BatchWorlds(Worlds):
    """A session's world is written to its file once, at the end. Committing each step would double a turn's cost."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        super().__init__(settings)
        self._shelf = Shelf(folder)

    async def start_session(self, world: str, pack: Pack, dice_seed: str) -> None:
        store = MemoryStore(world, dice_seed)
        fill(Table(store, world), pack)
        # Opened afresh, as a table is.
        bring_up_to_date(table := Table(store, world), self._settings.data_dir)
        self._open[world] = Turns(table, self._settings.play)

    async def end_session(self, world: str) -> Harvest:
        table, path = self._turns(world).table, self._shelf.path(world)
        del self._open[world]
        path.unlink(missing_ok=True)  # An earlier try's.
        assert isinstance(table.store, MemoryStore)
        await asyncio.to_thread(table.store.save, path)
        return harvest(table)

    def _turns(self, world: str) -> Turns:
        if world not in self._open or self._open[world].table.spoiled:
            self._open.pop(world, None)
            raise UserError("The World actor failed, and lost this session. The log has the reason.")
        return self._open[world]


class BatchClock(TurnClock):
    async def submit(
        self, world: str, subject: Id, input_id: str, line: m.PlayerInput, intent: Intent | None = None
    ) -> m.Payload | None:
        """Returns once narration too is done, so that the next act never races with it."""
        answer = await super().submit(world, subject, input_id, line, intent)
        while tasks := self._tasks_of(world):
            await asyncio.wait(tasks)
        return answer

    async def forget(self, world: str) -> None:
        while tasks := self._tasks_of(world):
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        self._latest.pop(world, None)

    async def follow(self) -> None:
        """A session that a restart has cut short is taken up when its player sends the act again."""

    def _watch(self, world: str) -> None:
        """No fight is moved on by the clock. Whatever is due is played with the next act."""

    def _tasks_of(self, world: str) -> list[asyncio.Task[None]]:
        return [task for task, its_world in self._tasks.items() if its_world == world]


class BatchEngine(Engine):
    """A table plays on without the rules when they don't answer. A session that did would be another story."""

    def __init__(self, address: EngineAddress) -> None:
        super().__init__(address, ENGINE_PATIENCE)

    async def call(self, method: Callable[..., Awaitable[Reply]], request: object) -> Reply:
        try:
            return await super().call(method, request)
        except EngineError as error:
            if self._is_down:
                raise Spoiled(str(error)) from None
            raise
