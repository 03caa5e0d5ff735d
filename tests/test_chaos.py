"""The short chaos run. `benchmarks/chaos.py` is the long one, and times it."""

import random
from contextlib import closing

import pytest

from tablestage.runtime.store.shelf import Shelf
from tests.chaos.audit import faults_in
from tests.chaos.players import Line, Player
from tests.chaos.run import run
from tests.chaos.stage import ACTORS, HOST, SERVER, SPEECH
from tests.table import WORLD


@pytest.mark.host
@pytest.mark.timeout(900)
async def test_every_part_is_killed_in_play_and_nothing_is_lost_or_doubled(tmp_path):
    kinds = [*ACTORS, SPEECH, SERVER, HOST]
    random.Random(1).shuffle(kinds)
    outcome = await run(tmp_path, kinds, seed=1)
    assert outcome.faults == []
    assert outcome.statuses["completed"] >= 3 * len(kinds)


async def test_the_audit_finds_a_lost_line_and_a_doubled_one(table, settings):
    await table.play('"Mark K1x."', '"Mark K1x."')
    await table.worlds.shut()
    shelf, player = Shelf.of(settings), Player(WORLD, "http://127.0.0.1/#invite=x", None)
    with closing(shelf.open(WORLD)) as store:
        first = store.entries("input")[0].key
    player.lines = {first: Line(first, "K1x", 0, 1, "completed"), "gone": Line("gone", "K2x", 0, 1, "completed")}
    assert list(faults_in(shelf, WORLD, [player])) == [
        "the line K1x closed as completed, and was spoken 2 times",
        "the line K2x is stored 0 times",
        "the line K2x closed as completed, and was spoken 0 times",
    ]
