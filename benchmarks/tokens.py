"""Tokens a turn, for sizing a host: in the starter pack's playthrough, and with three characters answering.

Replies are canned, tokens are the default model's, and the prefix cache is ideal. No cache is warmed, as on a GPU.
"""

import asyncio
import statistics
import sys
from collections.abc import Callable
from typing import Any

import harness
from versus import scene
from versus.meter import Body, Meter, usual_reply

from tablestage.config.errors import UserError
from tablestage.inference.standalone import models_for
from tablestage.runtime.content.packs import STARTER, load_pack
from tests.table import local_table


async def counted(args: Any, pack: str, lines: list[str], reply: Callable[[int, Body], str]) -> dict[str, float]:
    async with (
        Meter(reply).serving() as meter,
        harness.scratch(args, model_url=meter.url, model="metered", play={"warm_caches": False}) as settings,
        models_for(settings) as models,
        local_table(settings, models, load_pack(pack or str(scene.write_pack(settings.data_dir / "pack")))) as table,
    ):
        for line in lines:
            meter.next_turn()
            await table.play(line)
    means = {
        key: statistics.mean(getattr(each, key) for each in meter.turns)
        for key in ("calls", "prompt", "uncached", "output")
    }
    longest = max(each.longest for each in meter.turns)
    return {"turns": len(lines), **{key: round(mean, 1) for key, mean in means.items()}, "longest_call": longest}


async def main() -> None:
    parser = harness.options(__doc__)
    args = parser.parse_args()
    if args.model_url or args.model:
        parser.error("this runs on canned replies only")
    script = (harness.ROOT / "benchmarks/playthrough.txt").read_text(encoding="utf-8").splitlines()
    figures = {
        "playthrough": await counted(args, STARTER, script, lambda _, body: usual_reply(body)),
        "three_characters": await counted(
            args, "", [scene.line(turn + 1) for turn in range(60)], scene.tablestage_reply
        ),
    }
    harness.report(args, figures | {"model": "stand-in", "real_model": False}, {})


if __name__ == "__main__":
    try:
        asyncio.run(main())
    except UserError as error:
        sys.exit(str(error))
