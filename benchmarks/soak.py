"""Memory over 10,000 turns on a real host, with a stand-in model that answers at once.

Eight tables play at a time, each with three Personas who answer every line. After an evening of 250 turns a table's
player leaves for a new one, and the old one unloads. Every process's PSS is sampled 40 times. The first quarter fills
caches, and is left out. A process is flat if the line fitted to the rest rises by at most 5% of its size, or by 5 MB.

An open world holds all that was ever said in it. `--evening 10000` keeps the same tables all along, and so shows what
that costs the World: its `bytes_a_turn`.
"""

import asyncio
import math
import statistics
import sys
import time
from itertools import islice
from typing import Any

import harness
from crowd import LINES, Player, by_kind, parsed, venue

SAMPLES = 40
FLAT_SHARE, FLAT_MB = 0.05, 5

Sample = tuple[int, dict[tuple[str, int], float]]


def trends(samples: list[Sample]) -> dict[str, dict[str, Any]]:
    """For each kind, of its process that grew most. One that came or went in the run has no trend, and is not flat."""
    judged, worst = samples[len(samples) // 4 :], {}
    for process in {process for _, sizes in judged for process in sizes}:
        points = [(turn, sizes[process]) for turn, sizes in judged if process in sizes]
        first, last = points[0], points[-1]
        slope = statistics.linear_regression(*zip(*points, strict=True)).slope if len(points) > 1 else 0
        rise = slope * (last[0] - first[0])
        flat = len(points) == len(judged) and rise <= max(FLAT_MB, FLAT_SHARE * first[1])
        trend = {"from_mb": round(first[1]), "to_mb": round(last[1]), "rise_mb": round(rise, 1), "flat": flat}
        trend["bytes_a_turn"] = round(slope * 1e6)
        worst[process[0]] = max(trend, worst.get(process[0], trend), key=lambda t: (not t["flat"], t["rise_mb"]))
    return dict(sorted(worst.items()))


async def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--turns", type=int, default=10_000, help="in all")
    parser.add_argument("--tables", type=int, default=8, help="at a time")
    parser.add_argument("--evening", type=int, default=250, help="turns at one table")
    args = parsed(parser)
    if args.turns < SAMPLES or min(args.tables, args.evening) < 1:
        parser.error(f"it takes at least {SAMPLES} turns, one table, and a turn an evening")
    samples: list[Sample] = []
    numbers, failed = iter(range(1, args.turns + 1)), 0

    async def evening(link: str, turns: int) -> int:
        nonlocal failed
        await (player := Player(link, view=False)).sit()
        played = 0
        for played, number in enumerate(islice(numbers, turns), 1):
            seconds = await player.play(LINES[played % len(LINES)])
            failed += seconds is None
            if number % (args.turns // SAMPLES) == 0:
                samples.append((number, sizes := await asyncio.to_thread(host.megabytes)))
                print(f"turn {number}: {by_kind(sizes)}", file=sys.stderr)
        await player.leave()
        return played

    async def evenings(seat: int) -> None:
        turns = math.ceil(args.evening * (seat + 1) / args.tables)  # So that they don't all end together.
        turns = args.evening if args.evening >= args.turns else turns
        while await evening(next(links), turns) == turns:
            turns = args.evening

    async with harness.scratch(args) as settings:
        with venue(settings, args.turns // args.evening + 2 * args.tables, 0, {"play__idle_seconds": 1}) as host:
            links = iter(host.links)
            began, before = time.perf_counter(), host.cpu_seconds()
            await asyncio.gather(*map(evenings, range(args.tables)))
            seconds, after = time.perf_counter() - began, host.cpu_seconds()
    processes = trends(samples)
    figures = {
        "turns": args.turns,
        "failed_turns": failed,
        "turns_a_second": round(args.turns / seconds, 1),
        "cpu_ms_a_turn": {kind: round(1000 * (after[kind] - before[kind]) / args.turns, 1) for kind in after},
        "processes": processes,
        "total_mb_by_turn": {turn: round(sum(sizes.values())) for turn, sizes in samples},
        "model": "stand-in",
        "real_model": False,
        "settings": {"tables": args.tables, "evening": args.evening},
    }
    targets = {"10,000 turns, none failed": args.turns >= 10_000 and not failed}
    harness.report(args, figures, targets | {f"{kind} is flat": each["flat"] for kind, each in processes.items()})


if __name__ == "__main__":
    asyncio.run(main())
