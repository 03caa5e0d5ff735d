"""Whether Personas answer better from the plain text or from narration: the two values of play.personas_read.

Each setting hears the same questions in a new world of the starter pack. The one asked knows every answer, and gets it
across if their speech has a key word of it. That is a coarse test, so the replies are printed too.
"""

import argparse
import asyncio
import re
import statistics
import time
from typing import Any

import harness

from tablestage.inference.standalone import models_for
from tablestage.runtime.content.packs import STARTER, load_pack
from tests.table import WORLD, local_table

# The walk to each person, and their questions. No key word is in its own question.
VISITS = [
    (
        [],
        "Maud",
        {
            "did anyone survive?": "wren|girl|chapel",
            "who do you suspect?": "crane|harbourmaster",
            "is there a bed for me?": "attic|stairs",
        },
    ),
    (
        [],
        "Jory",
        {
            "what happened to the light?": "went out|midnight",
            "what would you swap for that key?": "rum",
            "have you seen anything strange?": "green|ghost|cave",
        },
    ),
    (
        ["out", "west"],
        "Pell",
        {"how did the crew die?": "drown", "how long would a poppy draught make a man sleep?": "eight"},
    ),
    (
        ["east", "go to the chapel"],
        "Wren",
        {
            "what happened to the light?": "went out|channel",
            "what was in the cargo?": "stones",
            "did you see anyone on the shore?": "cane|cliff",
        },
    ),
]


async def asked(args: argparse.Namespace, reading: str) -> dict[str, Any]:
    across, seconds, turns = [], [], set()
    async with (
        harness.scratch(args, play={"personas_read": reading, "warm_caches": False}) as settings,
        models_for(settings) as models,
        local_table(settings, models, load_pack(STARTER)) as table,
    ):
        await table.clock.sit(WORLD, table.player)
        for walk, name, questions in VISITS:
            for line in walk:
                await table.play(line)
            if table.thing(name).place != table.state.things[table.player].place:
                raise RuntimeError(f"The walk {walk} doesn't lead to {name}.")
            for question, words in questions.items():
                began = time.perf_counter()
                played = await table.play(f'"{name}, {question}"')
                seconds.append(time.perf_counter() - began)
                turns.add(played[-1].turn)
                reply = " ".join(text for speaker, text in played.replies if speaker == name)
                across.append(bool(re.search(rf"\b({words})", reply, re.IGNORECASE)))
                print(f"{reading:9}{'yes' if across[-1] else 'no':4}{name}, {question} > {reply}", flush=True)
        calls = sum(call["turn"] in turns for call in await table.calls())
        return {
            "answers_across": sum(across),
            "questions": len(across),
            "calls": calls,
            "median_seconds": round(statistics.median(seconds), 1),
            "model": await harness.model_name(models),
        }


async def main() -> None:
    args = harness.options(__doc__).parse_args()
    plain, narrated = await asked(args, "plain"), await asked(args, "narrated")
    figures = {"plain": plain, "narrated": narrated, "real_model": plain["model"] != "stand-in"}
    met = plain["answers_across"] >= narrated["answers_across"]
    harness.report(args, figures, {"the default, plain, gets as many answers across": met})


if __name__ == "__main__":
    asyncio.run(main())
