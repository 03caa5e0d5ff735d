"""How busy a shard is. Every count starts from zero with the actor that keeps it, and takes a fixed amount of room."""

import json
import math
from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from tablestage.runtime.store.interface import Entry

BOUNDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 25, 50, 100, 250, math.inf)  # In seconds.
RECENT = 256


@dataclass
class Timings:
    counts: list[int] = field(default_factory=lambda: [0] * len(BOUNDS))
    seconds: float = 0
    recent: deque[float] = field(default_factory=lambda: deque(maxlen=RECENT))

    def add(self, seconds: float) -> None:
        self.counts[bisect_left(BOUNDS, seconds)] += 1
        self.seconds += seconds
        self.recent.append(seconds)


@dataclass
class LaneLoad:
    calls: Timings = field(default_factory=Timings)
    failed: int = 0
    prompt_tokens: int = 0  # With the cached ones.
    cached_tokens: int = 0
    output_tokens: int = 0


@dataclass
class WorldLoad:
    open: int = 0
    at_play: int = 0
    unloaded: int = 0
    closed: Counter[str] = field(default_factory=Counter)  # Turns, by status.
    lanes: dict[str, LaneLoad] = field(default_factory=dict)

    def count(self, entries: Iterable[Entry]) -> None:
        """Takes in what a table has stored."""
        for entry in entries:
            if entry.kind == "closed":
                self.closed[entry.body] += 1
            elif entry.kind == "call":
                call, lane = json.loads(entry.body), self.lanes.setdefault(entry.key, LaneLoad())
                lane.calls.add(max(0, call["ended"] - call["started"]))
                lane.failed += bool(call["error"])
                lane.prompt_tokens += call["prompt_tokens"] or 0
                lane.cached_tokens += call["cached_tokens"] or 0
                lane.output_tokens += call["output_tokens"] or 0


@dataclass
class ClockLoad:
    playing: int = 0
    queued: int = 0  # Behind another turn of their place or their subject.
    narrating: int = 0
    waits: Timings = field(default_factory=Timings)  # From an input's storing to its turn's start.
    turns: Timings = field(default_factory=Timings)  # From its storing to its turn's close.
    stopping: bool = False


@dataclass
class PoolLoad:
    size: int = 0
    busy: int = 0
    waiting: int = 0
    leases: int = 0
    rebinds: int = 0  # Leases that took an actor from another subject.
    waits: int = 0  # Leases that found every actor busy.
    wait_seconds: float = 0


@runtime_checkable
class Pooled(Protocol):
    load: PoolLoad


@dataclass(frozen=True)
class ShardLoad:
    world: WorldLoad
    clock: ClockLoad
    pool: PoolLoad
