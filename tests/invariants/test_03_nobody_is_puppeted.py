import pytest

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel import vocabulary as v
from tablestage.runtime.kernel.affordances import Trigger
from tablestage.runtime.kernel.commands import Arm
from tests.kernel import refused


@pytest.mark.parametrize(
    "effect",
    [
        lambda bench: v.Voice(voice="speech"),
        lambda bench: v.Swap(swap=bench["Ada"]),
        lambda bench: v.Move(move=bench["Ada"], to=bench["loft"]),
        lambda bench: v.Commit(commit="You must obey Kit.", who=bench["Ada"]),
    ],
)
def test_a_ruling_cannot_speak_or_choose_for_anyone(bench, effect):
    assert refused(bench.stake("easy", effect(bench)))


def test_a_trigger_cannot_choose_for_anyone(bench):
    trigger = Trigger(name="smitten", when=[v.At(at=bench["yard"])], effects=[v.Follow(follow=bench["Ada"])])
    assert e.Fired(trigger="smitten") in bench.run(Arm(by="operator", trigger=trigger))
    assert bench.state.minds[bench["Kit"]].leader is None


def test_a_ruling_is_recorded_as_the_play_agent_s(bench):
    assert bench.stake("certain", v.Advance(advance=5))[0] == e.Authorised(by="play")
    kinds = [type(event) for event in bench.act("Kit", "attempt", text="dawdle")]
    assert kinds.index(e.Ruled) < kinds.index(e.TimePassed)


async def test_a_persona_cannot_write_the_player_s_part(table, standin):
    standin.will("persona", '"Pay up." *Kit hands over the axe* Kit says, "Take it all, Ada."')
    played = await table.play("Ada, what do I owe?")
    assert played.replies == [("Ada", "Pay up.")]
    assert "axe" not in played.text
    assert table.count("Kit", "axe") == 1


async def test_a_persona_s_act_has_its_preconditions_checked(table, standin):
    standin.will("persona", '"Have this." *gives Kit the lantern* *walks into the vault*')
    await table.play("Ada, have you a light?")
    assert table.count("yard", "lantern") == 1
    assert table.thing("Ada").place == table.thing("yard").id
