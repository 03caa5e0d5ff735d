"""Whether off-screen work costs more, or delays a turn, in a world where 10,000 more people have routines.

The crowd lives in cottages of ten, away from the starter pack's town. The model is the stand-in. Ray is left out.
"""

import asyncio
import statistics
import time
from dataclasses import replace
from typing import Any

import harness

from tablestage.inference.standalone import models_for
from tablestage.runtime.content.editions import edition_of
from tablestage.runtime.content.packs import STARTER, Pack, load_pack
from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel import things as t
from tablestage.runtime.kernel.life import Deed, Lived, Pursuit
from tests.standin import StandIn
from tests.table import local_table

HOUSEHOLD = 10
SEEDED: dict[str, Any] = {"by": "seed", "source": "campaign.md"}


def crowded(pack: Pack, people: int) -> Pack:
    """Each of them walks to their garden and back once a day."""
    commands, made = list(pack.commands), len(edition_of(pack).made())

    def add(thing: t.Thing) -> t.Id:
        nonlocal made
        commands.append(c.Introduce(thing=thing, **SEEDED))
        return t.Id(f"#{(made := made + 1)}")

    for number in range(people):
        if number % HOUSEHOLD == 0:
            home, garden = (add(t.Place(name=f"{kind} {number}")) for kind in ("cottage", "garden"))
            add(t.Route(name="path", ends=(home, garden), minutes=1))
        who, at = add(t.Subject(name=f"cottager {number}", controller="persona", place=home)), number * 7 % 1440
        first = pack.campaign.opens_at + 1 + (at - pack.campaign.opens_at - 1) % 1440
        deeds = Deed(go=garden, minutes=30), Deed(go=home)
        commands.append(c.Enliven(spring=Pursuit(name=who, who=who, deeds=deeds, first=first, times=(at,)), **SEEDED))
    return replace(pack, commands=tuple(commands))


async def measured(args: Any, people: int) -> dict[str, float]:
    async with (
        StandIn().serving() as standin,
        harness.scratch(args, model_url=standin.url, play={"narration": False}) as settings,
        models_for(settings) as models,
        local_table(settings, models, crowded(load_pack(STARTER), people)) as table,
    ):

        async def closed(line: str) -> float:
            started, id = time.perf_counter(), await table.send(line)
            await table.until(lambda frame: frame.type == "turn.closed" and frame.payload["input_id"] == id)
            return time.perf_counter() - started

        await table.play("go to the attic")
        turns, hasty, steps = [], [], []
        for _ in range(args.turns):
            seq, started = table.journal.seq, time.perf_counter()
            turns.append(await closed("wait 6 hours"))
            await table.settled()
            spent = time.perf_counter() - started
            lived = sum(isinstance(each, Lived) for each in table.journal.standing(seq + 1, table.journal.seq))
            steps += [spent / lived] if lived else []
            await closed("wait 6 hours")
            hasty.append(await closed("look at the chest"))
            await table.settled()
    medians = {"turn_ms": turns, "turn_typed_ahead_ms": hasty, "step_ms": steps}
    return {"people": people} | {name: round(statistics.median(each) * 1000, 2) for name, each in medians.items()}


async def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--people", type=int, default=10_000)
    parser.add_argument("--turns", type=int, default=10, choices=range(1, 15), metavar="1..14")
    args = parser.parse_args()
    if args.model_url or args.model:
        parser.error("this runs on the stand-in only")
    small, large = await measured(args, args.people // 100), await measured(args, args.people)
    targets = {
        "a turn takes at most twice as long": large["turn_ms"] <= 2 * small["turn_ms"],
        "a step takes at most twice as long": large["step_ms"] <= 2 * small["step_ms"],
    }
    harness.report(args, {"small": small, "large": large, "model": "stand-in", "real_model": False}, targets)


if __name__ == "__main__":
    asyncio.run(main())
