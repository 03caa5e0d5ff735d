"""Where the report's marks go. The template draws them, so no text is put into markup here."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

LEFT, RIGHT = 76, 324  # Of the plotting area, in a picture 340 wide.


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: tuple[float, ...]

    @classmethod
    def over(cls, values: Sequence[float]) -> "Axis":
        low, high = min(values), max(values)
        if high - low <= 1e-9 * max(1, abs(high)):
            reach = abs(high) / 2 or 1
            low, high = low - reach, high + reach
        power = 10 ** math.floor(math.log10((high - low) / 4))
        step = next(power * each for each in (1, 2, 5, 10) if power * each >= (high - low) / 4 * (1 - 1e-9))
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        return cls(first * step, last * step, tuple(step * each for each in range(first, last + 1)))

    def at(self, value: float, start: float = LEFT, end: float = RIGHT) -> float:
        return round(start + (end - start) * (value - self.low) / (self.high - self.low), 1)


@dataclass(frozen=True)
class Interval:
    label: str
    colour: int
    value: float
    low: float | None
    high: float | None
    values: Sequence[float] = ()  # Single sessions', drawn faintly behind.


@dataclass(frozen=True)
class Intervals:
    rows: Sequence[Interval]
    from_zero: bool = False

    @property
    def axis(self) -> Axis:
        marks = (mark for row in self.rows for mark in (row.value, row.low, row.high, *row.values))
        return Axis.over([*(mark for mark in marks if mark is not None), *[0] * self.from_zero])


def figure(value: float | None, *, signed: bool = False) -> str:
    """Three significant digits, or a whole number."""
    if value is None:
        return "–"
    sign = "+" * (signed and value != 0)
    text = f"{value:{sign},.0f}" if 999.5 <= abs(value) < 1e12 else f"{value + 0.0:{sign}.3g}"
    return text.replace("-", "−")
