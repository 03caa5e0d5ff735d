"""How long a move takes to reach eight players, on a grid of 60 by 60. No model is asked.

A sample runs from the request being handed to the turn clock until all eight have their `map.grid` as JSON and their
own PNG. It holds the stored input, the kernel, the commit and everyone's fog. The table is in one process, so Ray and
the sockets are left out. It is the worst case: everyone has explored the whole grid, and they stand together.
"""

import argparse
import asyncio
import statistics
import time
from math import ceil
from shutil import copytree, ignore_patterns
from typing import Any

from harness import options, report, scratch

from tablestage.gateway.players.painting import png_of
from tablestage.inference.lanes import Models
from tablestage.proto import messages as m
from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.kernel.events import BoardSet
from tests.fights import ARENA, ready_made
from tests.grids import board
from tests.table import WORLD, local_table

NAMES = ("Kit", "Ash", "Bryn", "Cato", "Dara", "Elm", "Finch", "Gale")
SIDE, TARGET_MS = 60, 100


async def sample(table: Any, players: list[Any]) -> tuple[float, float] | None:
    """Milliseconds to the feeds, and to the pictures too. None when the turn had no step left, and was ended."""
    player = next(each for each in players if each.player == table.state.fights[0].current)
    grid = (await table.worlds.maps_for(WORLD, player.player))[1]
    if not (steps := [each for each in grid.moves if each.feet == 5 and not each.dash]):
        await player.play("done")
        return None
    step = steps[table.journal.seq % len(steps)]
    began = time.perf_counter()
    played = await player.play(m.MoveRequest(x=step.x, y=step.y).line)
    grids = [(await table.worlds.maps_for(WORLD, each.player))[1] for each in players]
    frames = [m.Frame.of(each).model_dump_json() for each in grids]
    fed = time.perf_counter()
    pictures = await asyncio.gather(*(asyncio.to_thread(png_of, each) for each in grids))
    done = time.perf_counter()
    if played.status != "completed" or not all(frames + pictures) or {len(each.rows) for each in grids} != {SIDE}:
        raise SystemExit(f"The move was not made on a grid of {SIDE} by {SIDE}: {played.text}")
    return 1000 * (fed - began), 1000 * (done - began)


async def measure(args: argparse.Namespace) -> list[tuple[float, float]]:
    async with scratch(args, play={"warm_caches": False, "away_seconds": 600}) as settings:
        models = Models(settings)
        arena = copytree(ARENA, settings.data_dir / "arena", ignore=ignore_patterns("varro.md"))  # Its only Persona.
        async with local_table(settings, models, load_pack(str(arena)), seated=False) as table:
            players = [await table.join(name, build=await ready_made(table, "fighter")) for name in NAMES]
            for each in players[1:]:
                await each.play("follow Kit")
            await players[0].play("go to the pit")
            everything = f"{2 ** (SIDE * SIDE) - 1:x}"
            with table.worlds._turns(WORLD).table.batch(0) as batch:
                explored = {each.player: everything for each in players}
                batch.carry_out([BoardSet(place=table.state.fights[0].place, explored=explored)])
            assert len(board(table).plan.rows) == SIDE
            samples: list[tuple[float, float]] = []
            while len(samples) <= args.moves:
                if not table.state.fights:
                    raise SystemExit(f"The fight ended after {len(samples)} moves. Ask for fewer with --moves.")
                samples += filter(None, [await sample(table, players)])
        await models.close()
    return samples[1:]  # The first loads the font.


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--moves", type=int, default=40)
    args = parser.parse_args()
    feeds, wholes = (sorted(each) for each in zip(*asyncio.run(measure(args)), strict=True))
    slow = wholes[ceil(0.95 * len(wholes)) - 1]
    figures = {
        "model": "none",
        "grid": f"{SIDE} by {SIDE}",
        "players": len(NAMES),
        "moves": len(wholes),
        "feeds_median_ms": round(statistics.median(feeds), 1),
        "with_pictures_median_ms": round(statistics.median(wholes), 1),
        "with_pictures_p95_ms": round(slow, 1),
    }
    report(args, figures, {f"eight players updated within {TARGET_MS} ms, at p95": slow <= TARGET_MS})


if __name__ == "__main__":
    main()
