"""Plays the starter pack to an ending, prints the transcript, and counts what a player would notice.

The player is slow: each line waits until the caches are warm. Ray and the WebSocket are left out; turn.py times those.
"""

import asyncio
import statistics
import time
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path

import harness
from rapidfuzz import fuzz

from tablestage.gateway.cli.display import Display
from tablestage.inference.standalone import models_for
from tablestage.runtime.content.packs import STARTER, load_pack
from tests.table import WORLD, Played, local_table


def since(started: float, played: Played, kind: str) -> float | None:
    frames = (frame for frame in played if frame.type == kind and not frame.payload.get("own"))
    return next((datetime.fromisoformat(str(frame.timestamp)).timestamp() - started for frame in frames), None)


def kind_of(played: Played) -> str:
    kinds = {each["kind"] for each in played.of("narrative.event")}
    if "ruling" in kinds:
        return "ruling"
    if any("Ways out" in text for text in played.texts("narrative.event")):
        return "new_room"
    return "talk" if played.replies else "other"


async def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("script", nargs="?", type=Path, default=harness.ROOT / "benchmarks/playthrough.txt")
    args = parser.parse_args()
    display, counts = Display(echo=True), Counter[str]()
    said: defaultdict[str, list[str]] = defaultdict(list)
    seconds: defaultdict[str, list[float]] = defaultdict(list)
    async with (
        harness.scratch(args) as settings,
        models_for(settings) as models,
        local_table(settings, models, load_pack(STARTER)) as table,
    ):
        await table.clock.sit(WORLD, table.player)
        for line in args.script.read_text().splitlines():
            paused = time.time()
            await table.settled()
            started = time.time()
            played = await table.play(line)
            for frame in played:
                display.show(frame)
            kind, first = kind_of(played), since(started, played, "narrative.speech")
            seconds[f"{kind}_closed"].append(closed := since(started, played, "turn.closed") or 0)
            seconds[f"{kind}_warming_before"].append(started - paused)
            seconds["talk_first_reply"] += [first] if first and kind == "talk" else []
            print(f"[{kind}: warmed {started - paused:.1f} s, first reply {first or 0:.1f} s, closed {closed:.1f} s]")
            asked = any(each["own"] and "?" in each["text"] for each in played.of("narrative.speech"))
            counts.update(turns=1, questions=asked, questions_unanswered=asked and not played.replies)
            counts.update(f"narrations_{each['outcome']}" for each in played.of("turn.narrated"))
            for speaker, text in played.replies:
                repeat = len(text.split()) > 3 and any(fuzz.ratio(text, old) >= 85 for old in said[speaker])
                counts.update(persona_lines=1, repeated_lines=repeat)
                said[speaker].append(text)
        ending, model = table.state.ending, await harness.model_name(models)
    medians = {name: round(statistics.median(each), 2) for name, each in sorted(seconds.items()) if each}
    narrations = counts["narrations_shown"] + counts["narrations_rejected"]
    figures = {"ending": ending, **counts, "median_seconds": medians, "model": model, "real_model": model != "stand-in"}
    targets = {
        "reaches an ending": ending is not None,
        "first reply within 6 s": medians.get("talk_first_reply", 99) <= 6,
        "talking turn closed within 15 s": medians.get("talk_closed", 99) <= 15,
        "under a quarter of narrations rejected": counts["narrations_rejected"] * 4 < narrations,
    }
    harness.report(
        args, figures | {"settings": settings.model_dump(mode="json", include={"play", "embedded"})}, targets
    )


if __name__ == "__main__":
    asyncio.run(main())
