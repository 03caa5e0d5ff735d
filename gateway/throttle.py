"""Rate limits."""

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
