"""The seed fixes the order of the kills, and the lines. Where in a turn each kill lands is up to the clock."""

import asyncio
import random
import time
from collections import Counter
from dataclasses import dataclass, field

from tablestage.proto import messages as m
from tablestage.runtime.store.shelf import Shelf
from tests.chaos.audit import faults_in
from tests.chaos.players import Player
from tests.chaos.stage import SPEECH, WORLDS, Stage

HUNG_AFTER = 180


@dataclass
class Outcome:
    resumed: list = field(default_factory=list)  # Each kill's kind, and the seconds until every player had played on.
    statuses: Counter = field(default_factory=Counter)
    faults: list = field(default_factory=list)


async def run(folder, kinds, seed, *, clustered=False, tell=lambda line: None):
    chance, outcome = random.Random(seed), Outcome()
    with Stage(folder, clustered=clustered) as stage:
        seats = await stage.open()
        players = [Player(world, link, random.Random(f"{seed} {n}")) for n, (world, link) in enumerate(seats)]
        async with asyncio.TaskGroup() as group:
            listening, playing = [], []
            for player in players:  # In turn, so that each gets the same character in every run.
                listening.append(group.create_task(player.listen()))
                await player.client.idle.wait()
                playing.append(group.create_task(player.play()))
            await _until(lambda: all(player.resumed(0) for player in players), "the first turns")
            for kind in kinds:
                seconds = await _kill(stage, kind, players, chance)
                outcome.resumed.append((kind, seconds))
                tell(f"{kind}: {seconds:.1f} s")
            for player in players:
                player.stopping = True
            await _until(lambda: all(task.done() for task in playing), "the last turns")
            for task in listening:
                task.cancel()
        await asyncio.to_thread(stage.stop_host)
        for world in WORLDS:
            here = [player for player in players if player.world == world]
            outcome.faults += (f"{world}: {each}" for each in faults_in(Shelf.of(stage.settings), world, here))
    outcome.statuses.update(line.status for player in players for line in player.lines.values())
    return outcome


async def _kill(stage, kind, players, chance):
    pick, pause = chance.random(), chance.uniform(0, 0.3)
    if kind == SPEECH and not stage.victims(kind):  # It starts when someone first speaks.
        await players[0].client.post(m.AudioStart(recording=f"r{time.time_ns()}", sample_rate=16000))
    victims = await _until(lambda: stage.victims(kind), f"a process of {kind}")
    await asyncio.sleep(pause)
    await _until(lambda: any(player.in_a_turn for player in players), "a turn")
    start_again = stage.kill(victims[int(pick * len(victims))])
    killed = time.monotonic()
    if start_again:
        await asyncio.to_thread(start_again)
    await _until(lambda: all(player.resumed(killed) for player in players), f"play after killing {kind}")
    return max(player.resumed(killed) for player in players) - killed


async def _until(check, what):
    deadline = time.monotonic() + HUNG_AFTER
    while not (found := check()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {HUNG_AFTER} s for {what}.")
        await asyncio.sleep(0.02)
    return found
