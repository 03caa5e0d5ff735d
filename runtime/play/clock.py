"""The turn clock: stores an input, gives turns their order and their deadline, and resumes them after a crash.

Turns queue per place, and each subject's keep their order. No model is called from here. Nothing is kept for a
table that has nothing under way, but the number of its last turn.
"""

import asyncio
import time
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import replace
from typing import Any
from weakref import WeakValueDictionary

import structlog

from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.proto import messages as m
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.agent import PlayAgent
from tablestage.runtime.play.initiative import Initiative
from tablestage.runtime.play.load import ClockLoad, ShardLoad
from tablestage.runtime.play.outside.intents import Intent
from tablestage.runtime.play.referee import Referee
from tablestage.runtime.play.table.tickets import Step, Ticket
from tablestage.runtime.store.interface import Missing, Unavailable

_NUMBERS_KEPT = 4096
_STOPPING = m.Notice(text="The host is stopping. Turns under way will finish, and nothing is lost.")
_SAVED = m.Notice(text="The host is stopping. This line is saved, and will be played when it is back.")

log = structlog.get_logger()


class TurnClock:
    def __init__(self, settings: Settings, referee: Referee, agent: PlayAgent) -> None:
        self._deadline, self._stop_seconds = settings.play.turn_deadline, settings.stop_seconds
        self._load = ClockLoad()
        self._warms = settings.needs_embedded if settings.play.warm_caches is None else settings.play.warm_caches
        self._worlds, self._agent, self._initiative = referee.worlds, agent, Initiative(referee, agent)
        self._tick = min(1.0, settings.play.away_seconds / 2, settings.play.fight_turn_seconds / 2)
        self._watching: dict[str, asyncio.Task[None]] = {}
        self._locks = WeakValueDictionary[object, asyncio.Lock]()
        self._latest: dict[str, int] = {}  # The longest unused first.
        self._held: set[Ticket] = set()  # From its start until its narration is over.
        self._running: set[Ticket] = set()  # Until it has closed.
        self._narrating: dict[tuple[str, Id], asyncio.Task[None]] = {}
        self._warming: dict[str, asyncio.Task[None]] = {}
        self._tasks: dict[asyncio.Task[None], str] = {}

    async def submit(
        self, world: str, subject: Id, input_id: str, line: m.PlayerInput, intent: Intent | None = None
    ) -> m.Payload | None:
        """The acknowledgement reaches the sender with their other messages. This returns only what is not stored."""
        async with self._lock(world):  # So that turns queue in the order of their numbers.
            ticket = await self._worlds.accept(world, subject, input_id, line, intent, self._load.stopping)
            if isinstance(ticket, Ticket):
                await self._start_in_order(ticket)
                return None if ticket in self._held else _SAVED
        if ticket:
            await self.resume(world)  # The first copy may have been stored by a call whose answer was lost.
        return ticket

    async def flag(self, world: str, turn: int | None, topic: str | None, mark: str = "") -> None:
        """The World ends the turns first, so nothing that is still being written can commit."""
        async with self._lock(world):
            if not await self._worlds.flag(world, turn, topic, mark):
                return
            for task in [task for task, its_world in self._tasks.items() if its_world == world]:
                task.cancel()
        self._watch(world)

    async def resume(self, world: str) -> None:
        async with self._lock(world):
            for ticket in await self._worlds.unfinished(world):
                self._start(ticket)

    async def follow(self) -> None:
        """Takes up whatever the World has open that is not in hand, however that came about. It never returns."""
        seen = ""
        while True:
            try:
                outstanding = await self._worlds.outstanding(seen)
            except Exception:
                log.exception("the turn clock can't reach its World")
                await asyncio.sleep(1)
                continue
            seen = outstanding.stamp
            for world in dict.fromkeys(each.world for each in outstanding.tickets if each not in self._held):
                self._spawn(world, self.resume(world))
            for world in outstanding.fights:
                self._watch(world)

    async def sit(self, world: str, subject: Id) -> None:
        """A player has sat down."""
        self._watch(world)
        if world not in self._tasks.values():
            await self.resume(world)
            self._warm(Ticket(world, 0, subject))

    async def attend(self, world: str) -> None:
        """An agent has sat down, or is waiting for its turn."""
        self._watch(world)
        if world not in self._tasks.values():
            await self.resume(world)

    async def catch_up(self, world: str) -> None:
        """The operator has moved the clock on."""
        await self._agent.catch_up(world)

    async def hush(self, world: str) -> None:
        """Someone is speaking. Warming the caches would take the cores that hearing them needs."""
        if warming := self._warming.pop(world, None):
            warming.cancel()

    async def load(self) -> list[ShardLoad]:
        """Of this shard. Only a living World and play agent can answer."""
        world, pool = await asyncio.gather(self._worlds.load(), self._agent.pool_load())
        queued, narrating = len(self._running) - self._load.playing, len(self._held - self._running)
        return [ShardLoad(world, replace(self._load, queued=queued, narrating=narrating), pool)]

    async def drain(self) -> list[Ticket]:
        """Finishes the turns in hand, and starts no other. Returns those that `stop_seconds` was too short for."""
        told, self._load.stopping = self._load.stopping, True
        for idle_work in (*self._watching.values(), *self._warming.values()):
            idle_work.cancel()
        with suppress(TimeoutError):
            async with asyncio.timeout(self._stop_seconds):
                if not told:
                    await self._worlds.tell_players(_STOPPING)
                while self._tasks:
                    await asyncio.wait(self._tasks)
        return list(self._running)

    async def stop(self) -> None:
        while tasks := [*self._tasks, *(task for task in self._watching.values() if not task.done())]:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    def _lock(self, key: object) -> asyncio.Lock:
        """A world's door, or the queue of a place or a subject. It lasts while anyone holds it or waits for it."""
        return self._locks.setdefault(key, asyncio.Lock())

    def _watch(self, world: str) -> None:
        if not self._load.stopping and (world not in self._watching or self._watching[world].done()):
            _keep(self._watching, world, asyncio.create_task(self._keep_time(world)))

    async def _keep_time(self, world: str) -> None:
        """Moves a fight on when no line does: someone has joined, has gone, or is out of time."""
        try:
            while True:
                await asyncio.sleep(self._tick)
                async with self._lock(world):
                    if (beats := await self._worlds.beats(world)) is None:
                        return
                    for ticket in beats:
                        self._start(ticket)
        except (Missing, Unavailable):  # Whoever sits down again has it watched again.
            return
        except Exception:
            log.exception("the turn clock lost sight of a fight", world=world)

    async def _start_in_order(self, ticket: Ticket) -> None:
        """After a gap in the numbers, there may be earlier turns that a restart has left."""
        if self._latest.pop(ticket.world, 0) != ticket.turn - 1:
            with suppress(UserError):  # The input is stored, and its sender must not be told otherwise.
                for earlier in await self._worlds.unfinished(ticket.world):
                    if earlier.turn < ticket.turn:
                        self._start(earlier)
        self._latest[ticket.world] = ticket.turn
        if len(self._latest) > _NUMBERS_KEPT:
            del self._latest[next(iter(self._latest))]
        self._start(ticket)

    def _start(self, ticket: Ticket) -> None:
        if ticket in self._held or self._load.stopping:
            return
        self._held.add(ticket)
        self._running.add(ticket)
        for idle_work in (self._narrating.get((ticket.world, ticket.subject)), self._warming.get(ticket.world)):
            if idle_work:
                idle_work.cancel()
        self._spawn(ticket.world, self._run(ticket)).add_done_callback(lambda _: self._let_go(ticket))

    def _let_go(self, ticket: Ticket) -> None:
        self._held.discard(ticket)
        self._running.discard(ticket)

    def _warm(self, ticket: Ticket) -> None:
        if self._warms and not self._load.stopping and all(each.world != ticket.world for each in self._running):
            if earlier := self._warming.get(ticket.world):
                earlier.cancel()
            _keep(self._warming, ticket.world, self._spawn(ticket.world, self._agent.warm(ticket)))

    def _spawn(self, world: str, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks[task] = world
        task.add_done_callback(self._ended)
        return task

    def _ended(self, task: asyncio.Task[None]) -> None:
        del self._tasks[task]
        if not task.cancelled() and task.exception():
            log.error("the turn clock lost a task", exc_info=task.exception())

    async def _run(self, ticket: Ticket) -> None:
        world, subject = ticket.world, ticket.subject
        structlog.contextvars.bind_contextvars(world=world, turn=ticket.turn)
        own, stored = self._lock((world, subject)), time.monotonic()
        moved = own.locked() or ticket.place is None
        async with own, self._lock((world, await self._worlds.place_of(world, subject) if moved else ticket.place)):
            self._load.waits.add(time.monotonic() - stored)
            self._load.playing += 1
            try:
                narrating = await self._play(ticket)
            finally:
                self._load.playing -= 1
        self._load.turns.add(time.monotonic() - stored)
        self._running.discard(ticket)
        self._watch(world)
        if narrating:
            if all((each.world, each.subject) != (world, subject) for each in self._running):
                _keep(self._narrating, (world, subject), narration := self._spawn(world, self._agent.narrate(ticket)))
                await asyncio.wait([narration])
            # However narration ended, clients must hear that it has. This changes nothing if they already have.
            await self._worlds.finish(world, ticket.turn, None, (), False)
        self._warm(ticket)

    async def _play(self, ticket: Ticket) -> bool:
        try:
            async with asyncio.timeout(self._deadline):
                while True:  # The World counts the tries, and closes the turn after the last.
                    try:
                        played = await self._agent.play(ticket)
                        return await self._initiative.run(played) if isinstance(played, Step) else played
                    except Missing:  # The operator has taken the world away.
                        return False
                    except Unavailable:
                        await asyncio.sleep(0.5)
                    except Exception:
                        log.exception("an attempt at the turn failed")
                        await asyncio.sleep(0.2)
        except TimeoutError:
            text = f"The turn passed its deadline of {self._deadline:g} s, and was stopped. What you were shown stands."
            await self._worlds.fail(ticket.world, ticket.turn, m.Error(code="turn_deadline", text=text))
            return True


def _keep(tasks: dict[Any, asyncio.Task[None]], key: object, task: asyncio.Task[None]) -> None:
    """Until it ends."""
    tasks[key] = task
    task.add_done_callback(lambda _: tasks.get(key) is task and tasks.pop(key))
