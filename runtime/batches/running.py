"""Plays the sessions that a folder still lacks, several at a time, and keeps each as it ends."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager
from functools import partial
from typing import Protocol

from tablestage.inference.fleet.layout import choose
from tablestage.runtime.batches.conditions import Condition
from tablestage.runtime.batches.experiment import Experiment
from tablestage.runtime.batches.folder import Folder, session_id
from tablestage.runtime.batches.model_player import ModelPlayer
from tablestage.runtime.batches.players import Player, RandomPlayer, ScriptedPlayer
from tablestage.runtime.batches.playing import Plan, Venue, play_session
from tablestage.runtime.batches.records import Session

USUAL_CONCURRENCY = 8

Opener = Callable[[Condition], AbstractAsyncContextManager[Venue]]


class Watcher(Protocol):
    def turn_played(self) -> None: ...

    def session_ended(self, session: Session) -> None: ...


def seeds_left(experiment: Experiment, condition: Condition, folder: Folder) -> list[int]:
    return [seed for seed in experiment.all_seeds if not folder.is_finished(session_id(condition.id, seed))]


async def run_sessions(
    experiment: Experiment, conditions: Sequence[Condition], folder: Folder, venue_for: Opener, watcher: Watcher
) -> None:
    """Actors are made with their settings and policy, so the conditions that share those share a venue."""
    waiting = [each for each in conditions if seeds_left(experiment, each, folder)]
    while waiting:
        first = waiting[0]
        group = [each for each in waiting if (each.settings, each.policy) == (first.settings, first.policy)]
        waiting = [each for each in waiting if each.id not in {each.id for each in group}]
        # Seed by seed, so that an interrupted batch has whole pairs.
        plans = (
            Plan(each.id, seed, experiment.turns, each.pack, partial(_player, each))
            for seed in experiment.all_seeds
            for each in group
            if not folder.is_finished(session_id(each.id, seed))
        )
        # On the embedded server, calls at once only slow each other down.
        concurrency = experiment.concurrency or (
            1 if choose(first.settings).backend == "embedded" else USUAL_CONCURRENCY
        )
        async with venue_for(first) as venue:
            workers = [asyncio.create_task(_work(venue, plans, folder, watcher)) for _ in range(concurrency)]
            try:
                await asyncio.gather(*workers)
            finally:
                for worker in workers:
                    worker.cancel()
                await asyncio.wait(workers)


async def _work(venue: Venue, plans: Iterator[Plan], folder: Folder, watcher: Watcher) -> None:
    for plan in plans:
        session = await play_session(venue, plan, watcher.turn_played)
        await asyncio.to_thread(folder.keep, session)
        watcher.session_ended(session)


def _player(condition: Condition) -> Player:
    spec = condition.player
    if condition.player_code:
        player: Player = condition.player_code.load()(**spec.options)
        return player
    if spec.kind == "scripted":
        return ScriptedPlayer(spec.lines, repeat=spec.repeat)
    return ModelPlayer(spec.style) if spec.kind == "model" else RandomPlayer()
