"""Whose call goes next, and where. The time is whatever a test says."""

import asyncio
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablestage.config.fleet import Admission
from tablestage.inference.fleet.access import Ask
from tablestage.inference.fleet.layout import Spec
from tablestage.inference.fleet.queueing import AT_PLAY_SECONDS, RANKS, Queue, Replica, Ticket
from tablestage.inference.standalone import models_for
from tests.fleets import Watched
from tests.table import local_table


class Line:
    def __init__(self, *slots, **limits):
        self.queue, self.now, self.answers = Queue(Admission(**limits), {}), 0.0, {}
        self.queue.replicas += [Replica(f"r{n}", Spec("vllm", "m", each), "ready") for n, each in enumerate(slots)]

    def ask(self, table, urgency="turn", **fields):
        ask = Ask(lane="persona", table=table, urgency=urgency, seconds=1, **fields)
        ticket = Ticket(ask, lambda got: self._answered(ticket, got), self.now)
        self.queue.enter(ticket, self.now)
        return ticket

    def _answered(self, ticket, got):
        assert ticket not in self.answers
        self.answers[ticket] = got.name if isinstance(got, Replica) else got.code

    def call(self, table, **fields):
        self.end(ticket := self.ask(table, **fields))
        return self.answers.get(ticket)

    def end(self, ticket):
        self.queue.leave(ticket, self.now)

    def wait(self, seconds):
        self.now += seconds
        self.queue.tick(self.now)

    def order_served(self):
        """Ends each call as soon as it runs."""
        order = []
        while running := [each for each in self.answers if each.replica]:
            order.append(running[0].ask)
            self.end(running[0])
        return order


def test_tables_spread_out_and_then_stay():
    line = Line(4, 4)
    assert [line.call(table) for table in "abcdbadc"] == ["r0", "r1", "r0", "r1", "r1", "r0", "r1", "r0"]
    assert line.queue.moved == 0


def test_a_table_waits_a_moment_for_its_own_replica_and_then_moves_for_good():
    line = Line(1, 1, move_after=1)
    first, second = line.ask("a"), line.ask("a")
    line.wait(0.9)
    assert second not in line.answers
    line.wait(0.2)
    line.end(first)
    line.end(second)
    assert (line.answers[second], line.call("a"), line.queue.moved) == ("r1", "r1", 1)


def test_a_table_leaves_at_once_a_replica_that_has_just_failed_it():
    line = Line(1, 1)
    assert (line.call("a"), line.call("a", lost="r0"), line.call("b")) == ("r0", "r1", "r1")


def test_turns_go_before_narration_and_that_before_batches_whoever_came_first():
    line = Line(1)
    for urgency in ("batch", "batch", "background", "narration", "turn"):
        line.ask(urgency, urgency)
    assert [ask.urgency for ask in line.order_served()] == ["batch", "turn", "narration", "background", "batch"]


def test_a_batch_has_every_slot_until_someone_plays_and_then_half():
    line = Line(4)
    batch = [line.ask("sim", "batch") for _ in range(20)]
    assert len(line.answers) == 4
    turn = line.ask("a")
    for ticket in batch[:4]:
        line.end(ticket)
    line.end(turn)
    assert (line.answers[turn], line.queue.replicas[0].running) == ("r0", 2)
    line.wait(AT_PLAY_SECONDS + 1)
    assert line.queue.replicas[0].running == 4


def test_a_crowded_table_takes_turns_with_quiet_ones():
    line = Line(1)
    for table in "aaaaabbc":
        line.ask(table)
    assert "".join(ask.table for ask in line.order_served()) == "abcabaaa"


def test_a_host_whose_turns_wait_turns_newcomers_away_and_keeps_those_at_play():
    line = Line(1, full_after=5, longest_wait=30)
    running, waiting = line.ask("a"), line.ask("b")
    line.wait(6)
    assert (line.call("new"), line.call("a")) == ("host_full", None)
    line.wait(25)
    assert line.answers[waiting] == "host_full"
    line.end(running)
    assert line.call("new") == "r0"


def test_a_limit_on_tables_counts_those_that_played_lately():
    line = Line(8, tables=2)
    assert [line.call(table) for table in "abca"] == ["r0", "r0", "host_full", "r0"]
    line.wait(AT_PLAY_SECONDS + 1)
    assert line.call("c") == "r0"


def test_waiting_for_a_start_is_not_a_full_host_but_has_an_end():
    line = Line(1, patience=240)
    line.queue.replicas[0].state = "starting"
    patient, with_a_fallback = line.ask("a"), line.ask("a", patient=False)
    line.wait(0.1)
    line.wait(100)
    assert (line.answers, line.queue.is_full(line.now)) == ({with_a_fallback: "model_down"}, False)
    line.wait(200)
    assert line.answers[patient] == "model_down"


def test_a_batch_is_never_given_a_model_that_was_swapped_in():
    line = Line(1)
    ticket = line.ask("sim", "batch", model="the one that it began with")
    line.wait(0.1)
    assert line.answers[ticket] == "model_down"


_STEPS = st.tuples(st.sampled_from("abc"), st.sampled_from(list(RANKS))) | st.integers(0, 30) | st.floats(0, 20)


@given(st.lists(_STEPS, max_size=40))
def test_no_replica_is_over_its_slots_and_every_call_is_answered_once(steps):
    line, tickets = Line(1, 2), []
    for step in steps:
        if isinstance(step, tuple):
            tickets.append(line.ask(*step))
        elif isinstance(step, float):
            line.wait(step)
        elif running := [each for each in tickets if each.replica]:
            line.end(running[step % len(running)])
        held = Counter(each.replica for each in tickets)
        assert all(each.running == held[each] <= each.spec.slots for each in line.queue.replicas)
    line.order_served()
    assert set(line.answers) == set(tickets)


@pytest.mark.parametrize("overrides", [{"admission": {"tables": 1}}], indirect=True)
async def test_a_player_is_told_that_the_host_is_full(settings, pack):
    async with models_for(settings) as models, local_table(settings, models, pack) as table:
        await asyncio.create_task(Watched(models.access, models).say("another table"))
        played = await table.play("some news of the harvest at last")
    assert (played.status, [each["code"] for each in played.of("system.error")]) == ("failed", ["host_full"])
