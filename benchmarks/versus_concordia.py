"""Tablestage against tuned Concordia: a player and three characters, who give the same replies in both.

Tokens are counted over 60 turns with an ideal cache and no model, because Concordia's prompts outgrow a small one.
Seconds are measured over the first turns on one real server, which reads every prompt and writes as many tokens as
each reply has. Both start with nothing cached and the player never pauses, so Tablestage warms no cache. It runs as a
whole host, and its narration counts towards its turn.
"""

import asyncio
import json
import statistics
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import harness
from versus import environment, scene
from versus.meter import Cost, Meter

from tablestage.config.errors import UserError
from tablestage.config.settings import Lane, Settings
from tablestage.gateway.client import Client
from tablestage.inference.client import Server
from tablestage.inference.requests import Call, Chat, ModelError, Request
from tablestage.inference.standalone import models_for
from tablestage.runtime.content.packs import load_pack
from tests.hosts import serving
from tests.table import local_table

COUNTED_TURNS, TARGET_TURN = 60, 55
TIME_TARGET, TOKEN_TARGET = 0.8, 0.02
PATIENCE = 3600

# Given a model server's address, a table: it takes the player's line, and returns all that they are then shown.
Play = Callable[[str], Awaitable[str]]
Table = Callable[[str], AbstractAsyncContextManager[Play]]


@asynccontextmanager
async def concordia(python: Path, url: str) -> AsyncIterator[Play]:
    described = json.dumps({"premise": scene.PREMISE, "player": scene.PLAYER, "cast": scene.CAST})
    script, pipe = Path(scene.__file__).with_name("concordia_table.py"), asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(python, "-I", script, url, described, stdin=pipe, stdout=pipe)

    async def observed() -> str:
        if not (line := await process.stdout.readline()):
            raise RuntimeError("Concordia ended early.")
        return json.loads(line)

    async def play(line: str) -> str:
        process.stdin.write(f"{line}\n".encode())
        return await observed()

    try:
        await observed()
        yield play
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


@asynccontextmanager
async def in_process(settings: Settings, pack: Path, url: str) -> AsyncIterator[Play]:
    """For counting: the prompts are those of a host."""
    plain = Settings(data_dir=settings.data_dir / "counted", model_url=url, model="metered", play=settings.play)
    async with models_for(plain) as models, local_table(plain, models, load_pack(str(pack))) as table:

        async def play(line: str) -> str:
            return (await table.play(line)).text

        yield play


@asynccontextmanager
async def whole_host(settings: Settings, pack: Path, url: str) -> AsyncIterator[Play]:
    config = settings.data_dir / "patient.toml"
    lanes = "".join(f"[lanes.{lane}]\ntimeout = {PATIENCE}\n" for lane in ("interpret", "rule", "persona", "narrate"))
    config.write_text(f"[play]\nwarm_caches = false\nturn_deadline = {PATIENCE}\n{lanes}")
    flags = ["--port", 0, "--data-dir", settings.data_dir / "timed", "--config", config, "--model-url", url]
    with ExitStack() as stack:
        host = serving(pack, *flags, "--model", "metered", log_level="error")
        client = Client((await asyncio.to_thread(stack.enter_context, host)).link)
        frames = client.frames()
        await anext(frames)

        async def play(line: str) -> str:
            input_id, shown = await client.send(line), []
            async for frame in frames:
                shown.append(frame.payload.get("text") or "")
                over = frame.type == "turn.narrated" or (frame.type == "turn.closed" and not frame.payload["narrating"])
                if over and frame.payload["input_id"] == input_id:
                    break
            return "\n".join(shown)

        try:
            yield play
        finally:
            await frames.aclose()


async def played(system: str, table: Table, turns: int, real: Server | None = None) -> list[Cost]:
    reply = scene.concordia_reply if system == "concordia" else scene.tablestage_reply
    async with Meter(reply, real).serving() as meter, table(meter.url) as play:
        if real:  # The first call after a rest pays for waking the model's weights.
            hello = Request("persona", (Chat("user", "Count to ten."),))
            async for _ in real.stream(hello, Lane(max_tokens=8), Call("persona", 0)):
                pass
        for turn in range(1, turns + 1):
            cost, started = meter.next_turn(), time.perf_counter()
            seen = await play(scene.line(turn))
            cost.seconds = time.perf_counter() - started
            scene.check_seen(system, turn, seen)
            if real or turn % 10 == 0:
                took = f", {cost.seconds:.1f} s" if real else ""
                print(f"{system}, turn {turn} of {turns}: {cost.uncached} uncached tokens{took}", file=sys.stderr)
    return meter.turns


def compared(costs: dict[str, list[Cost]], key: str, first: int, last: int) -> dict[str, float]:
    """Each system's mean over those turns."""
    means = {name: statistics.mean(getattr(c, key) for c in turns[first - 1 : last]) for name, turns in costs.items()}
    ratio = means["tablestage"] / means["concordia"] if means["concordia"] else 0
    return {name: round(mean, 2) for name, mean in means.items()} | {"ratio": round(ratio, 4)}


def by_turn(costs: dict[str, list[Cost]], key: str) -> dict[str, list[float]]:
    return {name: [round(asdict(cost)[key], 2) for cost in turns] for name, turns in costs.items()}


def token_figures(costs: dict[str, list[Cost]]) -> dict[str, Any]:
    near = [compared(costs, "uncached", turn, turn)["ratio"] for turn in range(TARGET_TURN - 2, TARGET_TURN + 3)]
    return {
        "uncached_tokens_at_turn_55": compared(costs, "uncached", TARGET_TURN, TARGET_TURN),
        "ratios_at_turns_53_to_57": near,
        "uncached_tokens_turns_1_to_10": compared(costs, "uncached", 1, 10),
        "uncached_tokens_turns_11_to_50": compared(costs, "uncached", 11, 50),
        "uncached_tokens_turns_51_to_60": compared(costs, "uncached", 51, 60),
        "output_tokens_a_turn": compared(costs, "output", 1, COUNTED_TURNS),
        "calls_a_turn": compared(costs, "calls", 1, COUNTED_TURNS),
        "longest_call_at_turn_55": compared(costs, "longest", TARGET_TURN, TARGET_TURN),
        "uncached_tokens_by_turn": by_turn(costs, "uncached"),
    }


async def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--turns", type=int, default=10, help="on the real model; 0 for none")
    parser.add_argument("--python", help="Python 3.12, for Concordia; without it, one is looked for")
    args = parser.parse_args()
    if not 0 <= args.turns <= 30:
        parser.error("--turns takes 0 to 30, after which Concordia's prompts outgrow a small model")
    # Room for Concordia's prompts, which grow.
    roomy = {"context": 4096 if args.turns <= 12 else 8192}
    async with harness.scratch(args, embedded=roomy, play={"warm_caches": False}) as settings:
        theirs = partial(concordia, environment.concordia_python(settings.cache_dir, args.python))
        pack = scene.write_pack(settings.data_dir / "pack")
        tables = {"concordia": theirs, "tablestage": partial(in_process, settings, pack)}
        figures = token_figures({name: await played(name, table, COUNTED_TURNS) for name, table in tables.items()})
        ratio = figures["uncached_tokens_at_turn_55"]["ratio"]
        targets, model = {f"{TOKEN_TARGET} times the uncached tokens at turn 55": ratio <= TOKEN_TARGET}, None
        if args.turns:
            timed = {}
            for name, table in (tables | {"tablestage": partial(whole_host, settings, pack)}).items():
                async with models_for(settings) as models:  # The embedded server starts afresh for each.
                    server = models.server(models.endpoint("persona"))
                    model, timed[name] = await server.model(), await played(name, table, args.turns, server)
            figures |= {
                "seconds_a_turn": (seconds := compared(timed, "seconds", 1, args.turns)),
                "uncached_tokens_by_the_server": compared(timed, "uncached", 1, args.turns),
                "seconds_by_turn": by_turn(timed, "seconds"),
            }
            targets[f"{TIME_TARGET} times the seconds a turn"] = seconds["ratio"] <= TIME_TARGET
    shown = {"turns": args.turns, "concordia": environment.version()}
    shown |= settings.model_dump(mode="json", include={"play", "embedded"})
    harness.report(args, figures | {"model": model, "real_model": bool(model), "settings": shown}, targets)


if __name__ == "__main__":
    try:
        asyncio.run(main())
    except (UserError, ModelError) as error:
        sys.exit(str(error))
