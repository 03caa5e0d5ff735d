"""Means and paired differences, with 95% confidence intervals.

Student's t in general. When every value is 0 or 1 that would claim certainty after a few equal results, so a share
gets Wilson's interval, and a paired difference of shares gets Agresti and Min's.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from statistics import NormalDist, fmean, stdev

LEVEL = 0.95
_Z = NormalDist().inv_cdf((1 + LEVEL) / 2)


@dataclass(frozen=True)
class Estimate:
    count: int
    mean: float
    low: float | None = None  # One value has no interval.
    high: float | None = None

    def within(self, least: float, most: float) -> "Estimate":
        """What is measured can't lie outside these, so the interval loses no confidence by ending there."""
        if self.low is None or self.high is None:
            return self
        return replace(self, low=max(self.low, least), high=min(self.high, most))


def mean_of(values: Sequence[float], *, share: bool = False) -> Estimate:
    count, mean = len(values), fmean(values)
    if count < 2:
        return Estimate(count, mean)
    if share:
        pull = _Z**2 / count
        middle = (mean + pull / 2) / (1 + pull)
        reach = _Z * math.sqrt((mean * (1 - mean) + pull / 4) / count) / (1 + pull)
        return Estimate(count, mean, middle - reach if mean > 0 else 0, middle + reach if mean < 1 else 1)
    reach = t_critical(count - 1) * stdev(values) / math.sqrt(count)
    return Estimate(count, mean, mean - reach, mean + reach)


def difference_of(pairs: Sequence[tuple[float, float]], *, share: bool = False) -> Estimate:
    """The first of each pair, less the second."""
    differences = [first - second for first, second in pairs]
    if not share or len(pairs) < 2:
        return mean_of(differences)
    # Half a pair is added to each of the four ways that a pair can fall.
    count, gained, lost = len(pairs) + 2, differences.count(1) + 0.5, differences.count(-1) + 0.5
    middle, reach = (gained - lost) / count, _Z * math.sqrt(gained + lost - (gained - lost) ** 2 / count) / count
    return Estimate(len(pairs), fmean(differences), middle - reach, middle + reach).within(-1, 1)


@cache
def t_critical(freedom: int) -> float:
    """With t = sqrt(freedom) * tan(angle), the density is a power of the angle's cosine, which integrates by parts."""

    def within(angle: float) -> float:
        sine, cosine, odd = math.sin(angle), math.cos(angle), freedom % 2
        total, term = 0.0, cosine**odd
        for power in range(odd, freedom - 1, 2):
            total, term = total + term, term * cosine**2 * (power + 1) / (power + 2)
        return (angle + sine * total) * 2 / math.pi if odd else sine * total

    low, high = 0.0, math.pi / 2
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if within(middle) < LEVEL else (low, middle)
    return math.sqrt(freedom) * math.tan(low)
