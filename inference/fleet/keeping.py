"""Keeps each replica as it is wanted: running, asleep or drained. It also carries out the operator's orders."""

import asyncio
import secrets
import time
from collections import Counter
from collections.abc import Callable, Coroutine
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, Literal

import structlog

from tablestage.config.errors import UserError
from tablestage.config.fleet import MOST_REPLICAS
from tablestage.config.settings import Settings
from tablestage.inference.fleet.access import Order
from tablestage.inference.fleet.cards import fit
from tablestage.inference.fleet.layout import Spec
from tablestage.inference.fleet.plan import Plan
from tablestage.inference.fleet.queueing import Queue, Replica
from tablestage.inference.fleet.runs import Placer

RETRY_SECONDS = (5, 30, 120, 600)
WAKE_AFTER = 2.0  # A sleeper is woken beside running replicas once a turn has waited this long.
_POLL = 0.05

log = structlog.get_logger()


class Fleet:
    def __init__(self, settings: Settings, plan: Plan, placer: Placer) -> None:
        self.key = secrets.token_urlsafe(24)
        self.groups = {group.name: group for group in plan.groups}
        at_play: dict[str, float] = {}
        self.queues = {name: Queue(settings.admission, at_play) for name in self.groups}
        self._placer, self._speech, self._idle_minutes = placer, plan.speech_gpus or 0, settings.vllm.idle_minutes
        self._keepers: dict[Replica, asyncio.Task[None]] = {}
        self._holding: set[Replica] = set()
        self._changing: set[Replica] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._made = Counter[str]()
        # vLLM measures a card's free memory as it starts, so two that may share one start in turn.
        self._sharing = asyncio.Lock()

    async def start(self) -> None:
        """Returns when every replica has been tried. It fails if a server has none that runs."""
        replicas = [self._new(name, spec) for name, group in self.groups.items() for spec in group.specs]
        if not self._fits(*(each.spec for each in replicas), speech=0):
            needed = sum(each.spec.gpus for each in replicas)
            raise UserError(f"The replicas need {needed:g} GPUs, and Ray has {self._placer.cards()}.")
        self._speech *= self._fits(*(each.spec for each in replicas))
        for replica in sorted(replicas, key=lambda each: -each.spec.gpus):
            self._keep(replica)
        await _until(lambda: all(each.state == "ready" or each.problem for each in replicas))
        for queue in self.queues.values():
            if not any(each.state == "ready" for each in queue.replicas):
                raise UserError(f"The model server {queue.replicas[0].name} did not start. {queue.replicas[0].problem}")

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def tick(self, now: float) -> None:
        for queue in self.queues.values():
            queue.tick(now)
            if queue.waiting:
                self.wake(queue, now)
                continue
            for replica in queue.replicas:
                idle = self._idle_minutes and not replica.running and now - replica.used > self._idle_minutes * 60
                if idle and replica.state == "ready" and replica.spec.backend == "vllm":
                    self._change(self._put_down(replica, "asleep"), replica, quietly=True)

    def wake(self, queue: Queue, now: float) -> None:
        states = {each.state for each in queue.replicas}
        if "starting" not in states and ("ready" not in states or queue.longest_wait(now) > WAKE_AFTER):
            sleepers = (each for each in queue.replicas if each.state == "asleep" and each not in self._changing)
            if "waiting" not in states and (sleeper := next(sleepers, None)):
                self._keep(sleeper)

    def obey(self, order: Order) -> None:
        """It checks the order and begins it. The replicas' states show how it goes on."""
        if order.action == "add":
            self._add(order)
            return
        named = ((name, each) for name, queue in self.queues.items() for each in queue.replicas)
        group, replica = next((pair for pair in named if pair[1].name == order.name), ("", None))
        if replica is None:
            raise UserError(f"There is no replica {order.name!r}.")
        if replica in self._changing:
            raise UserError(f"{replica.name} is being changed. Wait until that is done.")
        if order.action == "drain":
            self._change(self._put_down(replica, "drained"), replica)
        elif order.action == "remove":
            self._change(self._remove(group, replica), replica)
        elif order.action == "swap":
            new = self._new(group, replace(replica.spec, model=order.model or replica.spec.model))
            self._change(self._swap(group, replica, new, replica.state), replica)
        elif replica.state in ("drained", "asleep", "failed"):
            self._must_fit(replica.spec)
            self._change(self._restart(replica), replica)

    def _add(self, order: Order) -> None:
        if order.name not in self.groups:
            raise UserError(f"There is no server {order.name!r}. This host has: {', '.join(self.groups)}.")
        group, present = self.groups[order.name], self.queues[order.name].replicas
        model = order.model or (present[-1].spec if present else group.specs[0]).model
        spec = next((each for each in group.specs if self._has_room(each)), group.specs[-1])
        self._must_fit(spec)
        self._keep(self._new(order.name, replace(spec, model=model)))

    def _new(self, group: str, spec: Spec) -> Replica:
        if len(self.queues[group].replicas) > MOST_REPLICAS:
            raise UserError(f"A server has {MOST_REPLICAS} replicas at most. Remove one first.")
        self._made[group] += 1
        self.queues[group].replicas.append(replica := Replica(f"{group}-{self._made[group]}", spec))
        return replica

    def _fits(self, *specs: Spec, speech: float | None = None) -> bool:
        shares = [spec.gpus for spec in specs]
        return not any(shares) or fit([*shares, self._speech if speech is None else speech], self._placer.cards())

    def _has_room(self, spec: Spec) -> bool:
        return not spec.gpus or self._fits(spec, *(each.spec for each in self._holding))

    def _must_fit(self, spec: Spec) -> None:
        if not self._has_room(spec):
            raise UserError(f"No GPU has room for a share of {spec.gpus:g}. Drain a replica first, or swap one.")

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    def _change(self, work: Coroutine[Any, Any, None], replica: Replica, *, quietly: bool = False) -> None:
        if quietly:  # Calls that come meanwhile must wait for it, and not be told that no server runs.
            replica.state = "asleep"
        self._changing.add(replica)
        self._spawn(work).add_done_callback(lambda _: self._changing.discard(replica))

    def _keep(self, replica: Replica) -> None:
        if replica.spec.backend == "external":
            replica.state = "ready"
            return
        replica.state, replica.problem = "waiting", ""
        if self._has_room(replica.spec):  # At once, so that two orders can't both count on the same room.
            self._holding.add(replica)
        self._keepers[replica] = self._spawn(self._keeper(replica))

    async def _keeper(self, replica: Replica) -> None:
        failures = 0
        while True:
            if replica not in self._holding:
                await _until(lambda: self._has_room(replica.spec))
                self._holding.add(replica)
            try:
                await self._run(replica)
                replica.restarts, failures = replica.restarts + 1, 0
            except Exception as error:
                expected = isinstance(error, UserError)
                problem = str(error) if expected else "Something went wrong. The host's log has the details."
                log.error("a model server did not start", replica=replica.name, reason=problem, exc_info=not expected)
                self._holding.discard(replica)
                replica.problem = problem
                if replica.state != "draining":
                    replica.state = "failed"
                await asyncio.sleep(RETRY_SECONDS[min(failures, len(RETRY_SECONDS) - 1)])
                failures += 1

    async def _run(self, replica: Replica) -> None:
        run = await self._placer.place(replica.spec, replica.name, self.key)
        try:
            replica.state = "starting"
            async with self._sharing if 0 < replica.spec.gpus < 1 else nullcontext():
                replica.serving = await run.start()
            replica.state, replica.problem, replica.used = "ready", "", time.monotonic()
            log.info("a model server is ready", replica=replica.name, model=replica.spec.model)
            replica.problem = await run.ended()
            replica.state = "starting" if replica.state == "ready" else replica.state
            log.error("a model server ended; starting it again", replica=replica.name, reason=replica.problem)
        finally:
            replica.serving = None
            await _uninterrupted(run.stop())

    async def _put_down(self, replica: Replica, state: Literal["asleep", "drained", "waiting"]) -> None:
        if replica.state == "ready":
            replica.state = "draining"
            await _until(lambda: not replica.running or replica.serving is None)
        if keeper := self._keepers.pop(replica, None):
            keeper.cancel()
            await asyncio.wait([keeper])
        self._holding.discard(replica)
        replica.state = state

    async def _restart(self, replica: Replica) -> None:
        await self._put_down(replica, "waiting")
        self._keep(replica)

    async def _remove(self, group: str, replica: Replica) -> None:
        await self._put_down(replica, "drained")
        self.queues[group].replicas.remove(replica)

    async def _swap(self, group: str, old: Replica, new: Replica, was: str) -> None:
        """With room for both, the old one serves until the new one does. If the new one fails, the old one stays."""
        if made_room := not self._has_room(new.spec):
            await self._put_down(old, "waiting")
        if new.state == "waiting":  # Unless the operator has already drained it.
            self._keep(new)
        await _until(lambda: new.state not in ("waiting", "starting"))
        if new.state == "ready":
            await self._remove(group, old)
            return
        await self._put_down(new, "drained")
        if new.problem:
            new.state = "failed"
        if made_room and was == "drained":
            old.state = "drained"
        elif made_room:
            self._keep(old)


async def _until(condition: Callable[[], object]) -> None:
    while not condition():
        await asyncio.sleep(_POLL)


async def _uninterrupted(work: Coroutine[Any, Any, None]) -> None:
    """A stop that was cancelled half way would leave a server running."""
    task = asyncio.create_task(work)
    try:
        await asyncio.shield(task)
    except asyncio.CancelledError:
        await asyncio.wait([task])
        raise
