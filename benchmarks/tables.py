"""Many tables on one real host, over WebSockets, on a stand-in model that takes half a second for every call.

Each table has one player and three Personas, who all answer every line. Lines are sent on schedule, whether or not
the last is done. A turn's added delay is from sending its line to hearing it close, less the stand-in's half second
for each call in series: two for prose, one for quoted speech. The players and the stand-in share the host's cores.
"""

import asyncio
import math
import random
import sys
import time
from typing import Any

import harness
from crowd import LINES, Player, Venue, by_kind, parsed, venue

DELAY = 0.5


async def step(host: Venue, players: list[Player], turns: int, period: float) -> dict[str, Any]:
    async def added(player: Player, at: float, number: int) -> float | None:
        await asyncio.sleep(at)
        seconds = await player.play(line := LINES[number % len(LINES)])
        return seconds and 1000 * (seconds - DELAY * line.calls_in_series)

    chance, before, began = random.Random(len(players)), host.cpu_seconds(), time.perf_counter()
    starts = [(player, chance.uniform(0, period), chance.randrange(len(LINES))) for player in players]
    results = await asyncio.gather(
        *(added(player, at + n * period, first + n) for player, at, first in starts for n in range(turns))
    )
    delays = sorted(each for each in results if each is not None)
    if not delays or delays[0] < 0:
        raise RuntimeError("No turn was completed, or one made fewer calls in series than were subtracted.")
    spent = {kind: seconds - before.get(kind, 0) for kind, seconds in host.cpu_seconds().items()}
    cores, sizes = sum(spent.values()) / (time.perf_counter() - began), await asyncio.to_thread(host.megabytes)
    return {
        "tables": len(players),
        "turns": len(results),
        "failed_turns": len(results) - len(delays),
        **{f"added_p{share}_ms": round(delays[math.ceil(share / 100 * len(delays)) - 1]) for share in (50, 95, 99)},
        "memory_gb": round(sum(sizes.values()) / 1000, 2),
        "cores_used": round(cores, 2),
        "cpu_ms_a_turn": {kind: round(1000 * seconds / len(results), 1) for kind, seconds in spent.items()},
        "memory_mb": by_kind(sizes),
    }


async def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--tables", type=int, nargs="+", default=[25, 100, 200], help="the steps, on one host")
    parser.add_argument("--turns", type=int, default=3, help="of each table in each step")
    parser.add_argument("--period", type=float, default=20, help="seconds between a table's lines")
    parser.add_argument("--pool", type=int, default=32, help="pool.size")
    parser.add_argument("--shards", type=int, default=1)
    parser.add_argument("--view", action="store_true", help="players ask for the scene and sheet, as browsers do")
    args = parsed(parser)
    given: dict[str, object] = {"pool__size": args.pool, "shards": args.shards}
    players: list[Player] = []
    steps = []
    async with harness.scratch(args) as settings:
        with venue(settings, max(args.tables), DELAY, given) as host:
            for count in sorted(set(args.tables)):
                for link in host.links[len(players) : count]:
                    players.append(Player(link, view=args.view))
                    await players[-1].sit()
                if not steps:  # A process's first call imports and compiles, which a host that is at play has done.
                    for _ in range(2):
                        await asyncio.gather(*(each.play(LINES[0]) for each in players))
                steps.append(last := await step(host, players, args.turns, args.period))
                print(f"{count} tables: {last['added_p95_ms']} ms at p95, {last['memory_gb']} GB", file=sys.stderr)
            await asyncio.gather(*(each.leave() for each in players))
    shown = given | {"period": args.period, "stand_in_seconds": DELAY, "view": args.view}
    full = last["tables"] >= 200 and args.period <= 20
    targets = {
        "200 tables, a turn every 20 s": full and not any(each["failed_turns"] for each in steps),
        "added delay within 250 ms at p95": last["added_p95_ms"] <= 250,
        "6 GB in all": last["memory_gb"] <= 6,
    }
    harness.report(args, {"steps": steps, "model": "stand-in", "real_model": False, "settings": shown}, targets)


if __name__ == "__main__":
    asyncio.run(main())
