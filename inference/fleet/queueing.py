"""Whose call goes next, and to which replica. It does no I/O, and is told the time.

- A more urgent call goes first. Among equals, the table with the fewest calls running does, then the one served least
  recently.
- A table stays on the replica that holds its prefixes. It moves when that one closes, or stays full.
- While anyone is at play, work that nobody waits for gets half of a replica's slots at most.
- A full host turns away the tables that are not yet at play, so that those that are keep their pace.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import get_args

from tablestage.config.fleet import Admission
from tablestage.inference.fleet.access import Ask, Refusal, State
from tablestage.inference.fleet.layout import Spec
from tablestage.inference.fleet.runs import Serving
from tablestage.inference.requests import Urgency

AT_PLAY_SECONDS = 300.0
HOME_SECONDS = 3600.0
DOUBT_SECONDS = 2.0  # Long enough for a replica's own keeper to notice that it has died.
RANKS: dict[Urgency, int] = {urgency: rank for rank, urgency in enumerate(get_args(Urgency))}
_LIVE = ("turn", "narration")

FULL = Refusal(code="host_full", text="This host is full: its model is busy with other tables. Try again shortly.")
_STARTING = Refusal(code="model_down", text="The model is still starting. Try again shortly.")
_STOPPED = Refusal(code="model_down", text="No model server is running. The operator's panel says why.")


@dataclass(eq=False)
class Replica:
    name: str
    spec: Spec
    state: State = "waiting"
    serving: Serving | None = None
    running: int = 0
    unhurried: int = 0  # Those of its calls that nobody at a table waits for.
    used: float = 0
    doubted_until: float = 0
    restarts: int = 0
    problem: str = ""


@dataclass(eq=False)
class _Table:
    home: Replica | None = None
    running: int = 0
    served: int = 0
    seen: float = 0


@dataclass(eq=False)
class Ticket:
    ask: Ask
    answer: Callable[[Replica | Refusal], None]
    since: float
    table: _Table = field(default_factory=_Table)
    replica: Replica | None = None
    had_servers: bool = True

    @property
    def is_live(self) -> bool:
        return self.ask.urgency in _LIVE


class Queue:
    def __init__(self, limits: Admission, at_play: dict[str, float]) -> None:
        """`at_play` holds when each live table last called, and is shared by a host's queues."""
        self.replicas: list[Replica] = []
        self.waiting: dict[Ticket, None] = {}
        self.granted = self.refused = self.moved = 0
        self._limits, self._at_play = limits, at_play
        self._tables: dict[tuple[str, bool], _Table] = {}

    def enter(self, ticket: Ticket, now: float) -> None:
        ask = ticket.ask
        if ticket.is_live and ask.table not in self._at_play and self.is_full(now):
            self._refuse(ticket, FULL)
            return
        if ticket.is_live:
            self._at_play[ask.table] = now
        for replica in self.replicas:
            if replica.name == ask.lost:
                replica.doubted_until = now + DOUBT_SECONDS
        ticket.table = self._tables.setdefault((ask.table, ask.urgency == "batch"), ticket.table)
        ticket.table.seen, self.waiting[ticket] = now, None
        self._dispatch(now)
        if ticket in self.waiting and ask.urgency == "warming":  # It is worth doing only with a slot to spare.
            del self.waiting[ticket]
            ticket.answer(FULL)

    def leave(self, ticket: Ticket, now: float) -> None:
        self.waiting.pop(ticket, None)
        if replica := ticket.replica:
            replica.running -= 1
            replica.unhurried -= not ticket.is_live
            ticket.table.running -= 1
            ticket.replica, replica.used = None, now
            self._dispatch(now)

    def tick(self, now: float) -> None:
        for name in [name for name, seen in self._at_play.items() if now - seen > AT_PLAY_SECONDS]:
            del self._at_play[name]
        busy = {ticket.table for ticket in self.waiting}
        self._tables = {
            key: table
            for key, table in self._tables.items()
            if table.running or table in busy or now - table.seen < HOME_SECONDS
        }
        self._dispatch(now)
        for ticket in list(self.waiting):
            if refusal := self._reason_to_give_up(ticket, now):
                self._refuse(ticket, refusal)

    def is_full(self, now: float) -> bool:
        crowded = self._limits.tables is not None and len(self._at_play) >= self._limits.tables
        return crowded or self.longest_wait(now) > self._limits.full_after

    def longest_wait(self, now: float) -> float:
        """Among turns' calls that have a server to wait for."""
        waits = (now - each.since for each in self.waiting if each.ask.urgency == "turn" and each.had_servers)
        return max(waits, default=0)

    def homes(self, now: float) -> Counter[Replica | None]:
        return Counter(each.home for each in self._tables.values() if now - each.seen < AT_PLAY_SECONDS)

    def _dispatch(self, now: float) -> None:
        while any(self._is_open(each, now) and each.running < each.spec.slots for each in self.replicas):
            for ticket in sorted(self.waiting, key=_precedence):
                if replica := self._replica_for(ticket, now):
                    self._grant(ticket, replica, now)
                    break
            else:
                return

    def _replica_for(self, ticket: Ticket, now: float) -> Replica | None:
        usable, home = self._usable(ticket, now), ticket.table.home
        free = [each for each in usable if self._has_slot(each, ticket)]
        if home in free:
            return home
        if not free or (home in usable and now - ticket.since < self._limits.move_after):
            return None
        homes = self.homes(now)
        return min(free, key=lambda each: ((each.running + homes[each]) / each.spec.slots, each.running))

    def _usable(self, ticket: Ticket, now: float) -> list[Replica]:
        return [each for each in self.replicas if self._is_open(each, now) and _suits(each, ticket)]

    def _is_open(self, replica: Replica, now: float) -> bool:
        return replica.state == "ready" and now >= replica.doubted_until

    def _has_slot(self, replica: Replica, ticket: Ticket) -> bool:
        slots = replica.spec.slots
        within_half = ticket.is_live or not self._at_play or replica.unhurried < max(1, slots // 2)
        return replica.running < slots and within_half

    def _grant(self, ticket: Ticket, replica: Replica, now: float) -> None:
        table = ticket.table
        del self.waiting[ticket]
        self.granted += 1
        self.moved += table.home not in (None, replica)
        table.home, table.served, table.running = replica, self.granted, table.running + 1
        replica.running, replica.used = replica.running + 1, now
        replica.unhurried += not ticket.is_live
        ticket.replica = replica
        ticket.answer(replica)

    def _reason_to_give_up(self, ticket: Ticket, now: float) -> Refusal | None:
        has_servers = bool(self._usable(ticket, now))
        if has_servers != ticket.had_servers:  # Waiting for a server to start is no sign of a full host.
            ticket.since, ticket.had_servers = now, has_servers
        if has_servers:
            return FULL if ticket.is_live and now - ticket.since > self._limits.longest_wait else None
        if not any(_suits(each, ticket) and each.state not in _GONE for each in self.replicas):
            return _STOPPED
        return _STARTING if not ticket.ask.patient or now - ticket.since > self._limits.patience else None

    def _refuse(self, ticket: Ticket, refusal: Refusal) -> None:
        self.waiting.pop(ticket, None)
        self.refused += 1
        ticket.answer(refusal)


_GONE = ("draining", "drained", "failed")


def _suits(replica: Replica, ticket: Ticket) -> bool:
    return ticket.ask.model in (None, replica.spec.model)


def _precedence(ticket: Ticket) -> tuple[int, int, int]:
    return RANKS[ticket.ask.urgency], ticket.table.running, ticket.table.served
