"""Small rules: two six-sided dice plus `skill` against a number. A hit costs `health`, and at none you are dead."""

from collections.abc import Sequence

from tablestage.runtime.kernel.commands import Resolution, RollNeeded, SheetChange
from tablestage.runtime.kernel.percepts import Die, Roll
from tablestage.runtime.kernel.things import Opaque

NEEDED = {"easy": 6, "medium": 8, "hard": 10}
DEFENCE = 6
HEALTH = 6


class SimpleResolver:
    async def resolve(self, asked: RollNeeded, draws: Sequence[int]) -> Resolution:
        dice = tuple(Die(sides=6, value=draw % 6 + 1) for draw in draws[:2])
        skill, target = _number(asked.actor.sheet, "skill", 0), asked.target
        needed = _number(target.sheet, "defence", DEFENCE) if target else NEEDED[asked.difficulty]
        roll = Roll(dice=dice, modifier=skill, needed=needed, success=sum(d.value for d in dice) + skill >= needed)
        if target is None or not roll.success:
            return Resolution(roll=roll)
        damage = draws[2] % 2 + 1 + _number(asked.weapon or {}, "damage", 0)
        health = max(0, _number(target.sheet, "health", HEALTH) - damage)
        sheet = target.sheet | {"health": health}
        hurt = SheetChange(
            subject=target.subject, version=target.version, sheet=sheet, status="able" if health else "retired"
        )
        return Resolution(roll=roll, changes=(hurt,))


def _number(sheet: Opaque, key: str, default: int) -> int:
    value = sheet.get(key)
    return value if isinstance(value, int) else default
