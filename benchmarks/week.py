"""Lets a week pass in the starter pack while its player only waits, and prints the chronicle.

It then verifies the journal by replaying it, and lists what the watch's captain chose each day.
"""

import asyncio
import json
import time
from collections import Counter

import harness

from tablestage.inference.standalone import models_for
from tablestage.runtime.content.packs import STARTER, load_pack
from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.life import SHARE_NEWS, Lived
from tablestage.runtime.play.living.chronicle import chronicle
from tests.table import WORLD, local_table


async def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--days", type=int, default=7)
    args = parser.parse_args()
    async with (
        harness.scratch(args) as settings,
        models_for(settings) as models,
        local_table(settings, models, load_pack(STARTER)) as table,
    ):
        await table.play("go to the attic")
        opening, turns = table.journal.seq, []
        for _ in range(args.days):
            started = time.perf_counter()
            await table.send("wait a day")
            await table.until(lambda frame: frame.type == "turn.closed")
            turns.append(time.perf_counter() - started)
            await table.settled()
        print(chronicle(table.journal), end="\n\n")
        print(verified := table.journal.verify())
        events = table.journal.standing(opening + 1, table.journal.seq)
        councils = [each for each in await table.worlds.audit(WORLD, None) if each["action"] == "set priorities"]
        calls = [each for each in await table.calls() if each["lane"] == "persona"]  # Nobody else is spoken to.
        taken, model = table.state.flags.get("tobin_taken", False), await harness.model_name(models)
    for each in reversed(councils):
        print(f"{each['caller']}: {json.dumps(each['arguments']['priorities'])}, {each['result']}")
    kinds = Counter(type(event) for event in events)
    figures = {
        "days": args.days,
        "steps": kinds[Lived],
        "moves": kinds[e.Moved],
        "transfers": kinds[e.Transferred],
        "tellings": sum(isinstance(event, e.Acted) and event.verb == SHARE_NEWS for event in events),
        "councils_asked": len(councils),
        "councils_failed": sum(each["result"] != "chosen" for each in councils),
        "council_calls": len(calls),
        "council_seconds": round(sum(each["ended"] - each["started"] for each in calls), 1),
        "longest_council_prompt": max((each["prompt_tokens"] or 0 for each in calls), default=0),
        "slowest_turn_seconds": round(max(turns), 3),
        "verified": verified,
        "model": model,
        "real_model": model != "stand-in",
    }
    targets = {
        "people, goods and news move": all(figures[each] for each in ("moves", "transfers", "tellings")),
        "the watch's plan comes to a head": bool(taken),
        "the model answers every council": bool(councils) and not figures["councils_failed"],
    }
    figures["settings"] = settings.model_dump(mode="json", include={"play", "embedded"})
    harness.report(args, figures, targets)


if __name__ == "__main__":
    asyncio.run(main())
