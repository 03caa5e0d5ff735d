from copy import deepcopy

from tablestage.runtime.kernel.commands import Decree, Think
from tablestage.runtime.kernel.vocabulary import Move, Retire
from tests.kernel import refused
from tests.standin import text_of
from tests.table import local_table


def test_the_retired_never_act_hear_think_or_lend_authority(bench):
    bench.act("Kit", "attack", target="Bo", weapon="axe")
    assert bench.state.things[bench["Bo"]].status == "retired"
    assert refused(bench.act("Bo", "say", text="I live!"))
    assert refused(bench.run(Think(actor=bench["Bo"], text="I wonder.")))
    assert refused(bench.stake("certain", actor="Bo"))
    mind = deepcopy(bench.state.minds[bench["Bo"]])
    assert bench.read("Bo", bench.act("Kit", "say", text="The word is marzipan.")) == []
    assert bench.state.minds[bench["Bo"]] == mind


def test_someone_who_leaves_the_story_alive_is_kept_and_has_no_part_in_it(bench):
    bo = bench["Bo"]
    bench.run(Decree(by="operator", effects=[Retire(retire=bo)]))
    assert (bench.state.things[bo].status, bench.count("Bo", "whip")) == ("retired", 1)
    assert refused(bench.act("Bo", "say", text="I am back!"))
    assert refused(bench.run(Decree(by="operator", effects=[Move(move=bo, to=bench["yard"])])))
    assert bench.read("Bo", bench.act("Kit", "say", text="Can you hear me?")) == []


async def test_the_dead_leave_a_body_and_stay_silent_after_a_restart(settings, models, pack, standin):
    async with local_table(settings, models, pack) as table:
        assert "You strike Bo dead." in (await table.play("I attack Bo with the axe")).text
    async with local_table(settings, models, pack) as table:
        assert [name for name, _ in (await table.play('"Everyone, speak up."')).replies] == ["Ada", "Ada", "Cy", "Cy"]
        assert (await table.play("Bo, are you there?")).texts("narrative.refusal") == ["Bo is dead."]
        assert "find 2 coins and a whip" in (await table.play("search the body")).text
        await table.play("take the whip")
        assert table.count("Kit", "whip") == 1
    assert not any("You are Bo" in text_of(body) for body in standin.requests)
