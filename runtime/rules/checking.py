"""Checks a player's export of their rolls, with nothing but the export."""

from dataclasses import dataclass, field

from tablestage.proto.messages import RollResult
from tablestage.proto.rolls import Rolls
from tablestage.runtime.kernel.percepts import Die, Roll
from tablestage.runtime.rules.dice import DRAWS_A_ROLL, draws, seed_digest


@dataclass
class Verdict:
    fair: int = 0
    sealed: int = 0  # Their seed is still in use.
    faults: list[str] = field(default_factory=list)


def check(export: Rolls) -> Verdict:
    verdict, seeds = Verdict(), {each.digest: each.seed for each in export.seeds}
    for digest, seed in seeds.items():
        if seed is not None and seed_digest(seed) != digest:
            verdict.faults.append(f"The seed {seed} doesn't have the digest {digest}.")
    taken: dict[int, int] = {}
    for result in (each for each in export.rolls if each.thrown):
        if fault := _fault(result, seeds, taken.get(result.number, 0)):
            verdict.faults.append(f"Roll {result.number} ({result.roller}, {result.label}): {fault}.")
        elif seeds[result.seed_digest] is None:
            verdict.sealed += 1
        else:
            verdict.fair += 1
        taken[result.number] = result.first + len(result.thrown)
    return verdict


def _fault(result: RollResult, seeds: dict[str, str | None], first: int) -> str:
    roll = Roll(dice=tuple(Die(**dict(die)) for die in result.thrown), modifier=result.modifier, first=result.first)
    if result.seed_digest not in seeds:
        return "its seed was never published"
    if result.first != first:
        return "it passes over draws, or uses some twice"
    kept = [die.value for die in roll.dice if not die.dropped]
    if (roll.total, kept, sum(each.value for each in result.modifiers)) != (result.total, result.dice, result.modifier):
        return "it doesn't add up"
    seed, count = seeds[result.seed_digest], min(DRAWS_A_ROLL, first + len(roll.dice))
    return "" if seed is None or roll.shows(draws(seed, result.number, count)) else "its dice are not the seed's"
