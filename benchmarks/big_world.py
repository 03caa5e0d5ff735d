"""Whether a turn's cost depends on the size of the world, and how long a large world takes to open.

A county of 10,000 subjects and 100,000 events is set against one a tenth the size. Each subject has a character and
a fact, and lives in a house of five, whose head has coins and a daily routine. The rest of the journal is their talk,
gifts and walks. The same lines are then played in both, turn about, in the same inn with three Personas, and maps
are drawn. The model is a stand-in that answers at once, and Ray is left out, so that neither
hides a difference.

Last, two days pass at once, so that every routine is due. The two turns after that are reported apart: each is
followed by as much off-screen work as one gap allows.
"""

import asyncio
import multiprocessing
import random
import shutil
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import AsyncExitStack
from itertools import count, islice, product
from pathlib import Path

import harness
from turn import TOPICS, lines, write_pack

from tablestage.config.logs import configure_logs
from tablestage.config.settings import Settings
from tablestage.inference.standalone import models_for
from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel import things as t
from tablestage.runtime.kernel.life import Deed, Pursuit
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.vocabulary import Advance, Mint
from tablestage.runtime.play.table.founding import found, open_table
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.play.table.worlds import Worlds
from tablestage.runtime.store.shelf import Shelf
from tests.standin import StandIn
from tests.table import WORLD, local_table

HOUSEHOLD = 5
EVENTS_A_SUBJECT = 10
WARM_UP, STIRRING = 10, 2
_SOUNDS = [first + second for first in "bdfgklmnprtv" for second in ("a", "e", "i", "o", "u")]
BY = {"by": "operator", "source": "the benchmark"}


def settle(state: State, subjects: int) -> Iterator[c.Command]:
    """Each command is made once the one before it has been carried out."""
    names = ("".join(sounds).title() for sounds in product(_SOUNDS, repeat=3))
    coin, street = state.next_id(), state.get(state.players[0], t.Subject).place
    yield c.Introduce(**BY, thing=t.Resource(name="penny"))
    for number in range(subjects - len(state.minds)):
        if number % HOUSEHOLD == 0:
            last, street = street, state.next_id()
            yield c.Introduce(**BY, thing=t.Place(name=f"{next(names)} Farm", description="A low house and a yard."))
            yield c.Introduce(**BY, thing=t.Route(name="lane", ends=(last, street), minutes=0))
        who, name, topic = state.next_id(), next(names), TOPICS[number % len(TOPICS)]
        character = t.Personality(character=f"You are a patient farmer who frets about {topic}.", voice="You drawl.")
        looks = {"role": "farmer", "description": "Weathered, in a patched coat."}
        person = t.Subject(name=name, proper=True, personality=character, place=street, **looks)
        yield c.Introduce(**BY, thing=person)
        yield c.Establish(**BY, fact=t.Fact(text=f"{name} has lost sleep over {topic}."), known_by=(who,))
        if number % HOUSEHOLD == 0:
            yield c.Decree(**BY, effects=(Mint(mint=coin, to=who, count=20),))
        if number % HOUSEHOLD == 0 and number:  # The first farm's walk would bring a fourth speaker into the inn.
            dawn, walk = 240 + number % 119, (Deed(go=last), Deed(go=street))
            yield c.Enliven(**BY, spring=Pursuit(name=name, who=who, deeds=walk, first=1440 + dawn, times=(dawn,)))


def live(state: State, folk: list[t.Id]) -> Iterator[c.Command]:
    chance, coin = random.Random(1), state.named("resource", "penny")
    for number in count():
        who = state.get(chance.choice(folk), t.Subject)
        other = chance.choice(state.occupants[who.place])
        ends = [state.get(id, t.Route).far_end(who.place) for id in state.routes[who.place]]
        text = f"That makes {number} days that I have thought about {chance.choice(TOPICS)}."
        yield chance.choice([
            c.Act(actor=who.id, verb="say", text=text, written=text),
            c.Act(actor=who.id, verb="give", roles={"item": coin, "recipient": other}),
            c.Act(actor=who.id, verb="go", roles={"destination": ends[-1]}),
        ])  # fmt: skip


def build(settings: Settings, subjects: int) -> None:
    configure_logs("error")
    shelf = Shelf.of(settings)
    found(shelf, WORLD, load_pack(str(write_pack(settings.data_dir / "pack", 3))), "seed")
    table = open_table(shelf, WORLD)
    at_the_inn = set(table.state.minds)
    _carry_out(table, settle(table.state, subjects), None)
    folk = [id for id in table.state.minds if id not in at_the_inn][HOUSEHOLD:]
    _carry_out(table, live(table.state, folk), subjects * EVENTS_A_SUBJECT)
    table.store.close()


def _carry_out(table: Table, commands: Iterator[c.Command], until: int | None) -> None:
    while until is None or table.journal.seq < until:
        with table.batch(0) as batch:
            refusals = [batch.run(command) for command in islice(commands, 50)]
        if not refusals:
            return
        if until is None and any(refusals):
            raise RuntimeError(f"The county can't be settled: {next(filter(None, refusals))}")


def time_to_open(settings: Settings) -> tuple[float, float]:
    """As the World does, in a process that has opened nothing yet. By the wall clock, and in CPU time."""

    async def timed() -> tuple[float, float]:
        worlds, wall, cpu = Worlds(settings), time.perf_counter(), time.process_time()
        await worlds.open(WORLD, None)
        seconds = time.perf_counter() - wall, time.process_time() - cpu
        await worlds.shut()
        return seconds

    configure_logs("error")
    return asyncio.run(timed())


async def time_turns(worlds: list[Settings], turns: int) -> tuple[list[dict[str, int]], list[list[float]]]:
    async with AsyncExitStack() as stack:
        models = await stack.enter_async_context(models_for(worlds[0]))
        tables = [await stack.enter_async_context(local_table(each, models, None)) for each in worlds]
        sizes = [{"subjects": len(each.state.minds), "events": each.journal.seq} for each in tables]
        seconds: list[list[float]] = [[] for _ in tables]
        for number, line in enumerate(lines(WARM_UP + turns + STIRRING)):
            for table in tables if number == WARM_UP + turns else ():
                with table.worlds._turns(WORLD).table.batch(0) as batch:
                    if refusal := batch.run(c.Decree(**BY, effects=(Advance(advance=2 * t.MINUTES_A_DAY),))):
                        raise RuntimeError(f"The clock can't be moved on: {refusal}")
            for at in (0, 1) if number // 2 % 2 else (1, 0):
                table, started = tables[at], time.perf_counter()
                played = await table.play(line)
                await table.worlds.view_for(WORLD, table.player)
                await table.worlds.maps_for(WORLD, table.player)
                seconds[at].append(time.perf_counter() - started)
                if played.status != "completed" or len({speaker for speaker, _ in played.replies}) != 3:
                    raise RuntimeError(f"The turn {line!r} went wrong: {played.text}")
                await table.settled()
        return sizes, [each[WARM_UP:] for each in seconds]


async def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--subjects", type=int, default=10_000, help="in the larger world; at least 200")
    parser.add_argument("--turns", type=int, default=200)
    parser.add_argument("--openings", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the two worlds, for the next run")
    args = parser.parse_args()
    if args.subjects < 200 or min(args.turns, args.openings) < 1 or args.model_url:
        parser.error("this takes at least 200 subjects, a turn and an opening, and runs on the stand-in only")
    async with StandIn().serving() as standin, harness.scratch(args, model_url=standin.url) as settings:
        folder, sizes = settings.data_dir, (args.subjects // 10, args.subjects)
        worlds = [settings.model_copy(update={"data_dir": folder / str(n), "store_url": None}) for n in sizes]
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
            for world, subjects in zip(worlds, sizes, strict=True):
                kept = args.keep and args.keep / str(subjects)
                if kept and kept.exists():
                    shutil.copytree(kept, world.data_dir)
                    continue
                fresh.submit(build, world, subjects).result()
                if kept:
                    shutil.copytree(world.data_dir, kept)
            openings = [fresh.submit(time_to_open, worlds[1]).result() for _ in range(args.openings)]
        held, (small, large) = await time_turns(worlds, args.turns)
        megabytes = round(Shelf.of(worlds[1]).path(WORLD).stat().st_size / 1e6)
    for figures, seconds in zip(held, (small, large), strict=True):
        figures["stirring_turn_ms"] = _ms(statistics.mean(seconds.pop() for _ in range(STIRRING)))
        figures |= {"median_turn_ms": _ms(statistics.median(seconds)), "slowest_turn_ms": _ms(max(seconds))}
    ratio = round(statistics.median(large) / statistics.median(small), 3)
    opens, opens_cpu = (round(statistics.median(each), 3) for each in zip(*openings, strict=True))
    figures = {
        "small": held[0], "large": held[1] | {"megabytes": megabytes}, "turn_ratio": ratio,
        "mean_turn_ratio": round(sum(large) / sum(small), 3), "open_seconds": opens, "open_cpu_seconds": opens_cpu,
        "model": "stand-in", "real_model": False, "settings": {"store": "duckdb", "turns": args.turns},
    }  # fmt: skip
    harness.report(args, figures, {"a turn within 1.2 times": ratio <= 1.2, "opens within 1 s": opens <= 1})


def _ms(seconds: float) -> float:
    return round(seconds * 1000, 1)


if __name__ == "__main__":
    asyncio.run(main())
