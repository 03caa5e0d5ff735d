"""Dice for damage and healing."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from tablestage.runtime.rules.srd.scene import Creature, Scene

Modifiers = Iterable[tuple[str, int]]

_NOTATION = re.compile(r"(?:(\d+)d(\d+))?([+-]?\d+)?")


@dataclass(frozen=True)
class Dice:
    count: int = 0
    sides: int = 0
    bonus: int = 0

    @classmethod
    def of(cls, notation: str) -> "Dice":
        found = _NOTATION.fullmatch(notation)
        if found is None:
            raise ValueError(f"{notation!r} is not dice notation")
        return cls(*(int(part or 0) for part in found.groups()))

    @property
    def mean(self) -> float:
        return self.count * (self.sides + 1) / 2 + self.bonus

    def plus(self, count: int = 0, bonus: int = 0) -> "Dice":
        return replace(self, count=self.count + count, bonus=self.bonus + bonus)

    def __str__(self) -> str:
        if not self.count:
            return str(max(0, self.bonus))
        return f"{self.count}d{self.sides}" + (f"{self.bonus:+}" if self.bonus else "")


def throw(
    scene: Scene, roller: Creature, label: str, dice: Dice, modifiers: Modifiers = (), critical: bool = False
) -> int:
    """A fixed amount gets no receipt. The result is never below 0."""
    added = [("bonus", dice.bonus), *modifiers]
    if not dice.count:
        return max(0, sum(value for _, value in added))
    thrown = scene.cup.dice(dice.count * (2 if critical else 1), dice.sides)
    return max(0, scene.cup.roll(roller.id, label, thrown, added, note="critical hit" if critical else "").total)
