"""How often the interpreter reads a line as its writer meant it. docs/benchmarks.md has the format of the cases."""

import asyncio
import json
import sys
import time
from pathlib import Path
from typing import Any

import harness

from tablestage.config.errors import UserError
from tablestage.inference.lanes import Models
from tablestage.inference.requests import Call, ModelError
from tablestage.inference.speech.tidying import tidied
from tablestage.inference.standalone import models_for
from tablestage.runtime.content.verbs import built_in_verbs
from tablestage.runtime.kernel.percepts import Scene
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.play.reading.asides import aside_in
from tablestage.runtime.play.reading.interpreter import Interpreter, with_focus
from tests.scenes import scene_from

HARMING = {"attack", "give", "trade", "drop", "use"}

Acts = list[list[str]]


async def read(models: Models, prompts: Prompts, scene: Scene, text: str, calls: list[Call]) -> Acts:
    if aside := aside_in(text):
        return [["look" if aside.topic == "look" else "aside"]]
    names = {seen.id: seen.name for seen in scene.things}
    reading = await Interpreter(models, prompts, scene, built_in_verbs(), calls).read(text)
    acts: Acts = []
    while not reading.ask:
        acts += [[act.verb, *(names[id] for id in act.roles.values())] for act in reading.acts]
        if reading.absent or not reading.rest:
            return [*acts, ["absent"]] if reading.absent else acts
        # In play the rest is read in the scene that the acts lead to. A case has only the one.
        scene = with_focus(scene, reading.acts[-1])
        reading = await Interpreter(models, prompts, scene, built_in_verbs(), calls).read_parts(reading.rest, text)
    return [*acts, ["ask"]]


def as_spoken(text: str) -> str:
    bare = tidied(text.replace("*", ""))
    return bare[:1].upper() + bare[1:] + "." * bare[-1:].isalnum()


def same(act: list[str], wanted: list[str]) -> bool:
    return act[0] == wanted[0] and set(wanted[1:]) <= set(act[1:])


def judge(acts: Acts, accept: list[Acts]) -> tuple[bool, bool]:
    """Whether the reading is right, and whether it is harmful."""
    right = any(len(acts) == len(reading) and all(map(same, acts, reading)) for reading in accept)
    allowed = [wanted for reading in accept for wanted in reading]
    return right, not right and any(act[0] in HARMING and not any(same(act, ok) for ok in allowed) for act in acts)


async def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument(
        "files", nargs="*", type=Path, default=sorted(harness.ROOT.glob("benchmarks/cases/held-out/*.json"))
    )
    parser.add_argument("--spoken", action="store_true", help="without quotes and asterisks, as a transcript has it")
    args = parser.parse_args()
    sets: list[Any] = [json.loads(file.read_text(encoding="utf-8-sig")) for file in args.files]
    totals = dict.fromkeys(("cases", "right", "harmful", "asked"), 0)
    calls: list[Call] = []
    async with harness.scratch(args) as settings, models_for(settings) as models:
        prompts, started = Prompts(settings), time.monotonic()
        for each in sets:
            for case in each["cases"]:
                scene = scene_from(each["scene"], case.get("focus", ()))
                acts = await read(
                    models, prompts, scene, as_spoken(case["text"]) if args.spoken else case["text"], calls
                )
                right, harmful = judge(acts, case["accept"])
                for key, counts in zip(totals, (True, right, harmful, ["ask"] in acts), strict=True):
                    totals[key] += counts
                if not right:
                    print(
                        f"{'HARMFUL' if harmful else 'wrong'}: {case['text']!r} -> {acts}, not {case['accept']}",
                        flush=True,
                    )
        figures = {**totals, "seconds": round(time.monotonic() - started, 1), "model_calls": len(calls)}
        figures |= {
            "model": await harness.model_name(models),
            "settings": {"temperature": settings.lanes.interpret.temperature, "spoken": args.spoken},
        }
    figures["real_model"] = figures["model"] != "stand-in"
    targets = {"90% right": totals["right"] >= 0.9 * totals["cases"], "no harmful misreading": not totals["harmful"]}
    harness.report(args, figures, targets)


if __name__ == "__main__":
    try:
        asyncio.run(main())
    except (UserError, ModelError, OSError, json.JSONDecodeError) as error:
        sys.exit(f"interpretation: {error}")
