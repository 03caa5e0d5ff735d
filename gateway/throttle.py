"""Rate limits."""

import asyncio
import time

_MOST_KEYS = 10_000


class Throttle:
    """For each key, `at_once` tries in a burst, and `a_second` more each second."""

    def __init__(self, a_second: float, at_once: int) -> None:
        self._rate, self._burst = a_second, at_once
        self._buckets: dict[object, tuple[float, float]] = {}  # The longest unused first.

    def allows(self, key: object) -> bool:
        now = time.monotonic()
        left, then = self._buckets.pop(key, (self._burst, now))
        left = min(self._burst, left + (now - then) * self._rate)
        self._buckets[key] = left - (left >= 1), now
        if len(self._buckets) > _MOST_KEYS:
            del self._buckets[next(iter(self._buckets))]
        return left >= 1


class Pace:
    """A client's side of a `Throttle`. It keeps to half the burst, so that it is never refused."""

    def __init__(self, a_second: float, at_once: int) -> None:
        self._gap, self._ahead, self._next = 1 / a_second, at_once / 2 / a_second, 0.0

    async def wait(self) -> None:
        now = time.monotonic()
        self._next = max(self._next, now - self._ahead) + self._gap
        if self._next > now:
            await asyncio.sleep(self._next - now)
