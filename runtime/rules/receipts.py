"""Dice for a Python engine: it takes a request's draws in order, and keeps the receipts that the host will check."""

from collections.abc import Iterable, Sequence

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.serving import Unreadable


class Cup:
    def __init__(self, draws: Sequence[int]) -> None:
        self._draws = iter(draws)
        self.rolls: list[pb.Roll] = []

    def dice(self, count: int, sides: int) -> list[pb.Die]:
        """Each must go into a roll, in the order in which they were thrown."""
        try:
            return [pb.Die(sides=sides, value=next(self._draws) % sides + 1) for _ in range(count)]
        except StopIteration:
            raise Unreadable("The request has too few draws.") from None

    def roll(
        self,
        roller: str,
        label: str,
        dice: Sequence[pb.Die],
        modifiers: Iterable[tuple[str, int]] = (),
        needed: int | None = None,
        note: str = "",
    ) -> pb.Roll:
        kept = [pb.Modifier(source=source, value=value) for source, value in modifiers if value]
        total = sum(die.value for die in dice if not die.dropped) + sum(each.value for each in kept)
        success = None if needed is None else total >= needed
        roll = pb.Roll(
            roller=roller,
            label=label,
            dice=dice,
            modifiers=kept,
            total=total,
            needed=needed,
            success=success,
            note=note,
        )
        self.rolls.append(roll)
        return roll
