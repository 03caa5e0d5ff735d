"""Random commands against the kernel."""

from collections import Counter
from random import Random

import pytest

from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.acts import options
from tablestage.runtime.kernel.apply import apply
from tablestage.runtime.kernel.decide import decide
from tablestage.runtime.kernel.state import State
from tablestage.runtime.store.journal import EVENT
from tablestage.runtime.store.snapshots import STATE
from tests.kernel import Bench, refused


def random_acts(bench, random):
    """Half are acts that the kernel lists, so that play gets somewhere. The rest are anything at all."""
    state = bench.state
    for _ in range(30):
        actor = random.choice(list(state.minds))
        if random.random() < 0.5 and state.things[actor].status != "retired":
            act = random.choice(list(options(state, actor)))
        else:
            verb = random.choice(list(state.verbs.values()))
            roles = {role: random.choice([*state.things, "#999"]) for role in verb.roles if random.random() < 0.8}
            act = c.Act(actor=actor, verb=verb.verb, roles=roles)
        counts = {role: random.choice([1, 1, 1, 2, 7, 0, -1]) for role in act.roles}
        text = random.choice(["The wheel is broken.", "", "Hm?"])
        yield act.model_copy(update={"counts": counts, "text": text, "written": text})


@pytest.fixture(scope="module")
def runs(pack):
    """Choosing acts costs more than playing them, so every test gets the same."""
    runs = [[] for _ in range(60)]
    for seed, acts in enumerate(runs):
        bench = Bench(pack)
        for act in random_acts(bench, Random(seed)):
            bench.run(act)
            acts.append(act)
    return runs


def goods(state):
    return sum((Counter(held) for held in state.holdings.values()), Counter())


def test_replay_equals_live_state(pack, runs):
    for acts in runs:
        bench = Bench(pack)
        for act in acts:
            bench.run(act)
        replayed = State()
        for event in bench.events:
            apply(replayed, EVENT.validate_json(EVENT.dump_json(event)))
        assert replayed == bench.state
        assert STATE.validate_json(STATE.dump_json(bench.state)) == bench.state


def test_quantities_are_conserved(pack, runs):
    for acts in runs:
        bench = Bench(pack)
        expected = goods(bench.state)
        for act in acts:
            result = bench.run(act)
            if act.verb == "fish" and not refused(result):  # The one verb here that declares a mint.
                expected[bench["eel"]] += sum(isinstance(event, e.Transferred) for event in result)
            assert goods(bench.state) == +expected
            assert all(count > 0 for held in bench.state.holdings.values() for count in held.values())


def test_deciding_changes_nothing_whether_or_not_it_refuses(pack, runs):
    for acts in runs:
        bench = Bench(pack)
        for act in acts:
            before = STATE.dump_json(bench.state)
            decide(bench.state, act)
            assert STATE.dump_json(bench.state) == before
            if refused(result := bench.run(act)):
                assert str(result)
                assert STATE.dump_json(bench.state) == before
