"""Seconds per turn through a whole host: WebSocket, Ray actors and DuckDB.

The runtime's own share and the scaling with Personas are timed on a stand-in. The seconds that a player waits, and
the tokens, are measured on a real model, with three Personas answering and no pause between turns.
"""

import asyncio
import json
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import harness

from tablestage.config.settings import Settings
from tablestage.gateway.client import Client
from tablestage.inference.fleet.plan import prepare
from tablestage.inference.standalone import models_for
from tablestage.runtime.store.shelf import Shelf
from tests.hosts import serving, standin_process

NAMES = ["Anselm", "Brida", "Corwin", "Delia", "Emeric", "Fenna", "Gault", "Hilde"]
TOPICS = ["the harvest", "the old bridge", "the tax", "the weather", "the miller", "the wolves", "the fair", "the well"]


def write_pack(folder: Path, personas: int) -> Path:
    (folder / "locations").mkdir(parents=True)
    (folder / "npcs").mkdir()
    (folder / "campaign.md").write_text("---\nid: hall\nstart: hall\nbrief: It is market day in a hill village.\n---\n")
    (folder / "locations/hall.md").write_text("---\nid: hall\n---\n")
    sample = """{heard: Cold today., reply: '"Cold enough. Come in by the fire."'}"""
    for name in NAMES[:personas]:
        (folder / f"npcs/{name}.md").write_text(
            f"---\nid: {name}\nlocation: hall\nrole: farmer\nsamples: [{sample}]\n---\n"
        )
    return folder


async def play(link: str, lines: list[str]) -> list[dict[str, float]]:
    client, timings = Client(link), []
    frames = client.frames()
    await anext(frames)
    for line in lines:
        wall, started, first = time.time(), time.perf_counter(), 0.0
        input_id = await client.send(line)
        async for frame in frames:
            if frame.type == "narrative.speech" and not frame.payload["own"]:
                first = first or time.perf_counter() - started
            elif frame.type == "turn.closed" and frame.payload["input_id"] == input_id:
                if frame.payload["status"] != "completed":
                    raise RuntimeError(f"The turn {line!r} closed as {frame.payload['status']}.")
                closed = time.perf_counter() - started
                timings.append({"turn": frame.turn or 0, "closed": closed, "first": first, "first_at": wall + first})
                break
    return timings


@contextmanager
def host(settings: Settings, name: str, personas: int, flags: list[Any]) -> Iterator[tuple[str, float]]:
    pack, started = write_pack(settings.data_dir / name, personas), time.perf_counter()
    with serving(
        pack, "--world", name, "--port", 0, "--data-dir", settings.data_dir, *flags, log_level="error"
    ) as served:
        yield served.link, time.perf_counter() - started


def calls_by_turn(settings: Settings, world: str) -> dict[int, list[dict[str, Any]]]:
    store, calls = Shelf.of(settings).open(world), defaultdict(list)
    for entry in store.entries("call"):
        calls[entry.turn].append(json.loads(entry.body))
    store.close()
    return calls


def in_series(calls: list[dict[str, Any]], until: float) -> int:
    """The longest chain of calls, each begun after the last had ended, among those begun before `until`."""
    depth, free_at = 0, 0.0
    for call in sorted(calls, key=lambda call: call["ended"]):
        if free_at <= call["started"] <= until:
            depth, free_at = depth + 1, call["ended"]
    return depth


def lines(count: int, to: str = "everyone") -> list[str]:
    """Alternately prose that takes a call to interpret, and quoted speech, which takes none."""
    forms = ("some news of {topic} from {to} at last", '"What do you think of {topic}, {to}?"')
    return [forms[n % 2].format(topic=TOPICS[n % len(TOPICS)], to=to) for n in range(count)]


def median(timings: list[dict[str, float]], key: str) -> float:
    return round(statistics.median(each[key] for each in timings), 4)


async def on_standins(settings: Settings) -> dict[str, Any]:
    with standin_process() as url, host(settings, "instant", 3, ["--model-url", url]) as (link, _):
        instant = (await play(link, lines(110)[::2] * 2))[10:]
    calls = calls_by_turn(settings, "instant")
    with standin_process(1) as url, host(settings, "slow", 8, ["--model-url", url]) as (link, _):
        eight = (await play(link, lines(12)[1::2]))[1:]
        one = await play(link, lines(10, NAMES[0])[1::2])
        prose = await play(link, lines(4)[::2])
    slow_calls = calls_by_turn(settings, "slow")  # Calls that take no time can't be seen to overlap.
    return {
        "runtime_share_ms": round(median(instant, "closed") * 1000, 1),
        "calls_a_turn": max(len(calls[int(each["turn"])]) for each in instant),
        "calls_in_series_to_first_reply": max(
            in_series(slow_calls[int(each["turn"])], each["first_at"]) for each in prose
        ),
        "eight_personas_over_one": round(median(eight, "closed") / median(one, "closed"), 3),
    }


async def on_model(settings: Settings, turns: int, flags: list[Any]) -> dict[str, Any]:
    prepare(settings)  # The download is no part of starting.
    with host(settings, "real", 3, flags) as (link, ready):
        cold, warm = await play(link, lines(2)), await play(link, lines(turns + 2)[2:])
    by_turn = calls_by_turn(settings, "real")
    lanes: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for call in (call for each in warm for call in by_turn[int(each["turn"])]):
        cached, lane = call["cached_tokens"] or 0, lanes[call["lane"]]
        lane["calls"] += 1
        lane["calls_without_usage"] += call["prompt_tokens"] is None
        lane["cached_prompt_tokens"] += cached
        lane["uncached_prompt_tokens"] += (call["prompt_tokens"] or 0) - cached
        lane["output_tokens"] += call["output_tokens"] or 0
    return {
        "ready_seconds": round(ready, 1),
        "first_turn_seconds": round(cold[0]["closed"], 2),
        "seconds_per_turn": median(warm, "closed"),
        "seconds_to_first_reply": median(warm, "first"),
        "a_turn_by_lane": {name: {key: round(n / turns, 1) for key, n in lane.items()} for name, lane in lanes.items()},
    }


async def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--turns", type=int, default=4, help="on the real model, after two that warm it; 0 for none")
    args = parser.parse_args()
    async with harness.scratch(args) as settings:
        standin = await on_standins(settings)
        real = await on_model(settings, args.turns, harness.flags(args)) if args.turns else {}
        model = "stand-in"
        if args.turns:
            async with models_for(settings) as models:
                model = await harness.model_name(models)
    shown = settings.model_dump(mode="json", include={"play", "embedded", "pool"})
    figures = {"stand_in": standin, **real, "model": model, "real_model": model != "stand-in", "settings": shown}
    targets = {
        "2 calls in series to the first reply": standin["calls_in_series_to_first_reply"] <= 2,
        "4 calls a turn": standin["calls_a_turn"] <= 4,
        "runtime's share within 60 ms": standin["runtime_share_ms"] <= 60,
        "eight Personas within 1.25 times one": standin["eight_personas_over_one"] <= 1.25,
    }
    harness.report(args, figures, targets | ({"ready within 25 s": real["ready_seconds"] <= 25} if real else {}))


if __name__ == "__main__":
    asyncio.run(main())
