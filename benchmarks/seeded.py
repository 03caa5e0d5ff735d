"""Seeds a world from a vault, activates it, and plays the whole playtest in it, through a real host.

A conversation, a walk, a locked door, an unclear line, a death, and a `kill -9` in the middle of a turn. It prints the
transcript with the seconds of each turn. The player waits for each narration, and then pauses as if to type.
"""

import asyncio
import re
import statistics
import subprocess
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from typing import Any

import harness
import psutil
from playthrough import kind_of, since

from tablestage.config.ports import free_port
from tablestage.gateway.cli.display import Display
from tablestage.gateway.client import Client
from tablestage.inference.fleet.plan import prepare
from tablestage.inference.standalone import models_for
from tests.hosts import TABLESTAGE, serving
from tests.table import Played
from tests.vaults import SPOILERS, WITHY_FERRY

WORLD = "withy"
VICTIM = "Cornelius Ashgrove"
MOST_BLOWS = 12
TURN_PATIENCE = 600


class Playtest:
    def __init__(self, hosts: ExitStack, arguments: list[Any], pause: float) -> None:
        self.figures: dict[str, Any] = {}
        self.seconds = defaultdict[str, list[float]](list)
        self.turns: list[dict[str, Any]] = []
        self.heard = Played()
        self._hosts, self._arguments, self._pause = hosts, arguments, pause

    async def run(self) -> dict[str, bool]:
        self._serve("ready_seconds")
        self._client = Client(self._host.link)
        async with asyncio.TaskGroup() as tasks:
            listening = tasks.create_task(self._listen())
            await self._client.idle.wait()
            checks = await self._at_the_inn() | await self._in_town() | await self._across_a_kill()
            listening.cancel()
        return checks | {"no turn fails": all(each["status"] != "failed" for each in self.turns)}

    async def _at_the_inn(self) -> dict[str, bool]:
        questions = (
            "Marta, what has happened to the flood bell?",
            "Where do guests sleep?",
            "Inky, who do you work for?",
        )
        talk = [await self._play(line) for line in questions]
        door = await self._play("I open the trapdoor")
        await self._play("I search the floor behind the bar", "climb up to the loft", "take the key", "down")
        await self._play("I unlock the trapdoor and go down")
        found = await self._play("I take the clapper")
        return {
            "a conversation": all(each.replies for each in talk),
            "a locked door explains itself": door.status == "refused" and "Tarred Key" in door.text,
            "its key opens it": "You take the Bell Clapper" in found.text,
        }

    async def _in_town(self) -> dict[str, bool]:
        walk = await self._play("up", "go outside", "east")
        asked, answered = await self._play("give a silver piece"), await self._play("the ferryman")
        await self._play("Toad, what did you see that night?", "west", "south")
        for _ in range(MOST_BLOWS):
            blow = await self._play("I attack the reeve")
            if f"{VICTIM} dies" in blow.text:
                break
            if blow.status == "refused":  # He may have fled, and there is one way out.
                await self._play("north")
            elif "still your turn" in blow.text:
                await self._play("done")
        self._died_at = len(self.heard)
        await self._play("Reeve, can you hear me?")
        body = await self._play("I search the body")
        return {
            "a walk": "Ferry Landing" in walk.text and walk.status == "completed",
            "an unclear line draws a question": asked.status == "asked",
            "the answer works": "silver piece to Tobias Renn" in answered.text,
            "a death leaves a body": f"{VICTIM} dies" in blow.text and "brass key" in body.text,
        }

    async def _across_a_kill(self) -> dict[str, bool]:
        await self._play("north", "west")
        first, family = len(self.heard), self._host.family()
        await self._client.send("I buy a smoked eel")
        while not Played(self.heard[first:]).of("turn.accepted"):
            await asyncio.sleep(0.01)
        self._kill(family)
        self._serve("restart_seconds")
        await asyncio.wait_for(self._client.idle.wait(), TURN_PATIENCE)
        closings, carried = Played(self.heard[first:]).of("turn.closed"), (await self._play("/inventory")).text
        talk = await self._play("Granny Eel, when will the flood come?")
        await self._play("east", "south", '"Is anybody there?"')
        return {
            "the turn that was cut off closes once": len(closings) == 1,
            "the kill loses and repeats nothing": "a smoked eel" in carried and "Bell Clapper" in carried,
            "play goes on": bool(talk.replies),
            "the victim stays silent": VICTIM not in dict(Played(self.heard[self._died_at :]).replies),
        }

    async def _play(self, *lines: str) -> Played:
        """Returns the last line's turn."""
        for line in lines:
            await asyncio.sleep(self._pause)
            first, started = len(self.heard), time.time()
            await self._client.send(line)
            await asyncio.wait_for(self._client.idle.wait(), TURN_PATIENCE)
            played = Played(self.heard[first:])
            kind = "fight" if "attack" in line or line == "done" else kind_of(played)
            reply, closed = since(started, played, "narrative.speech"), since(started, played, "turn.closed") or 0
            self.seconds[f"{kind}_closed"].append(closed)
            self.seconds["talk_first_reply"] += [reply] if reply and kind == "talk" else []
            self.turns.append({"line": line, "status": played.status, "seconds": round(closed, 2)})
            print(f"[{kind}: {f'first reply {reply:.1f} s, ' if reply else ''}closed {closed:.1f} s]", flush=True)
        return played

    async def _listen(self) -> None:
        display = Display(echo=True)
        async for frame in self._client.frames():
            display.show(frame)
            self.heard.append(frame)

    def _serve(self, figure: str) -> None:
        started = time.perf_counter()
        self._host = self._hosts.enter_context(serving(*self._arguments, log_level="error"))  # Nobody plays meanwhile.
        self.figures[figure] = round(time.perf_counter() - started, 1)

    def _kill(self, family: list[psutil.Process]) -> None:
        self._host.process.kill()
        print("\n[kill -9]", flush=True)
        for helper in psutil.wait_procs(family, 5)[1]:  # Two of Ray's own would linger for a minute.
            with suppress(psutil.NoSuchProcess):
                helper.kill()


def command(*arguments: Any) -> str:
    print(f"\n$ tablestage {' '.join(map(str, arguments[:3]))}", flush=True)
    done = subprocess.run([TABLESTAGE, *map(str, arguments)], capture_output=True, text=True)
    print(done.stderr + done.stdout, end="", flush=True)
    done.check_returncode()
    return done.stderr + done.stdout


async def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--pause", type=float, default=8, help="seconds before each line")
    parser.add_argument("--review", action="store_true", help="also print the draft")
    args = parser.parse_args()
    async with harness.scratch(args) as settings:
        prepare(settings)  # The download is no part of seeding.
        where, started = ["--data-dir", settings.data_dir], time.perf_counter()
        said = command(
            "world", "seed", WORLD, "--vault", WITHY_FERRY, "--exclude", SPOILERS, *where, *harness.flags(args)
        )
        counts = re.findall(r"([\d,]+) (?:notes, and|model calls)", said)
        figures = {
            "notes": int(counts[0]),
            "seed_calls": int(counts[1]),
            "seed_seconds": round(time.perf_counter() - started, 1),
        }
        where += ["--config", args.config] if args.config else []
        for step in ("review", "activate") if args.review else ("activate",):
            command("world", step, WORLD, *where)
        with ExitStack() as hosts:
            playtest = Playtest(
                hosts, ["--world", WORLD, "--port", free_port(), *where, *harness.flags(args)], args.pause
            )
            checks = await playtest.run()
        checks["the journal verifies"] = "verified" in command("world", "verify", WORLD, *where)
        async with models_for(settings) as models:
            model = await harness.model_name(models)
    seconds = [each["seconds"] for each in playtest.turns]
    figures |= playtest.figures | {
        "seconds_per_turn": {
            "median": round(statistics.median(seconds), 2),
            "mean": round(statistics.mean(seconds), 2),
            "most": max(seconds),
        },
        "median_seconds": {
            name: round(statistics.median(each), 2) for name, each in sorted(playtest.seconds.items()) if each
        },
        "turns": len(seconds),
        "pause": args.pause,
        "model": model,
        "real_model": model != "stand-in",
        "settings": settings.model_dump(mode="json", include={"play", "embedded"}),
    }
    harness.report(args, figures, checks | {"seeded within four minutes": figures["seed_seconds"] <= 240})


if __name__ == "__main__":
    asyncio.run(main())
