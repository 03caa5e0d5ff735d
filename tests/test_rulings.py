import pytest

from tablestage.runtime.play.narration import Moment, fault_in
from tablestage.runtime.play.prompting import Limits
from tests.standin import text_of
from tests.table import local_table


def ruled(difficulty, success):
    return {"difficulty": difficulty, "success": success, "failure": "nothing happens"}


async def test_a_search_is_ruled_on_with_the_notes_then_rolled_then_revealed(table, standin):
    played = await table.play("I search the cobbles")
    shown = [frame.payload.get("kind", frame.type) for frame in played][1:-3]
    assert shown == ["turn.read", "event", "ruling", "roll.result", "discovery"]
    assert "Cart tracks lead to the river." in played.text
    (request,) = standin.asked("rule")
    assert "NOTE-YARD" in text_of(request)
    assert all("enum" in field for field in request["response_format"]["json_schema"]["schema"]["properties"].values())


async def test_a_lock_is_never_forced_without_a_roll(table, standin):
    standin.will("rule", ruled("certain", "the vault door opens"))
    assert (await table.play("I force the vault door")).of("roll.result")[0]["success"]
    assert table.thing("vault door").latch == "open"


async def test_the_impossible_is_not_rolled(table, standin):
    standin.will("rule", ruled("impossible", "it works"))
    played = await table.play("I try to fly")
    assert (played.of("roll.result"), played.of("narrative.event")[-1]) == (
        [],
        {"kind": "ruling", "text": "That can't be done here."},
    )


@pytest.mark.parametrize(
    ("line", "holder", "thing", "count"),
    [
        ("I steal the whip from Bo", "Kit", "whip", 1),
        ("I try to carve a whistle", "Kit", "whistle", 1),
        ("I burn my axe", "Kit", "axe", 0),
    ],
)
async def test_a_ruling_moves_makes_and_ruins_goods(table, line, holder, thing, count):
    await table.play(line)
    assert table.count(holder, thing) == count


async def test_rulings_state_facts_bind_and_release_vows_and_grant_and_revoke_verbs(table, standin):
    assert "You managed to hide behind your cloak." in (await table.play("I hide behind my cloak", "/know")).text
    assert "You vowed to mend the wheel." in (await table.play("I vow to mend the wheel", "/me")).text
    standin.will("rule", ruled("easy", "a promise is kept"))
    assert "vowed" not in (await table.play("I mend the wheel", "/me")).text
    assert "You bless the mill." in (await table.play("I learn to bless", "bless")).text
    await table.play("I renounce attacking")
    assert table.state.minds[table.player].permits == {"bless": True, "attack": False}


async def test_a_place_that_nobody_wrote_is_filled_in_and_is_the_same_next_time(settings, models, pack, standin):
    standin.will("rule", ruled("easy", "reach the orchard"), {"description": "Pears lie in the grass."})
    async with local_table(settings, models, pack) as table:
        assert "The orchard. Pears lie in the grass." in (await table.play("I walk to the orchard")).text
    async with local_table(settings, models, pack) as table:
        assert "The orchard. Pears lie in the grass." in (await table.play("go to the yard", "go to the orchard")).text
    assert len(standin.asked("rule")) == 2


@pytest.mark.parametrize("place", ["moon", "old vault", "crypt"])
async def test_an_implausible_or_written_place_is_not_invented(table, place):
    played = await table.play("up", f"go to the {place}")
    assert played.texts("narrative.refusal") == [f"There is no way to “{place}” from here. You can go to the yard."]


async def test_someone_who_is_looked_for_can_be_made_up_and_then_talks(table):
    await table.play("I look for a blacksmith")
    assert (await table.play("I ask the blacksmith about the wheel")).replies[0][0] == "The blacksmith"


@pytest.mark.parametrize(
    ("sentence", "fault"),
    [
        ("The lantern's glow trembles on the wet cobbles.", None),
        ("Somewhere you hear the river, cold and steady.", None),
        ("Smoke drifts by, with a smell of old books.", None),
        ("The sun beats down on the stones.", "it has the wrong time of day"),
        ("Ada looks up from her work.", "someone acts in it"),
        ("You reach for the latch at last.", "someone acts in it"),
        ("The wind blows in from Harrowgate.", "it has a new name"),
        ("A sword gleams in the straw.", "it has a thing that isn't there"),
        ("Three crows settle on the roof.", "it has a number"),
        ("Something unlocks with a click.", "it has an event"),
        ("Moss grows thick between the cobbles.", "it repeats what was just read"),
        ('A voice cries "halt" from afar.', "it is not one plain sentence"),
    ],
)
def test_narration_is_checked_against_the_slice(sentence, fault):
    moment = Moment(
        "the yard",
        "Moss grows thick between the cobbles.",
        "at night",
        "Time passes.",
        "lantern Ada",
        ("Ada",),
        "",
        Limits(),
        0,
    )
    assert fault_in(sentence, moment) == fault


async def test_narration_is_not_told_of_other_people(table, standin):
    standin.will("persona", "*follows Kit*")
    assert "Bo arrives" in (await table.play("Bo, come with me", "up")).text
    happened = text_of(standin.asked("narrate")[-1]).rpartition("Just now: ")[2]
    assert ("You go to the loft." in happened, "Bo" in happened) == (True, False)


@pytest.mark.parametrize("overrides", [{"play": {"warm_caches": True}}], indirect=True)
async def test_a_ruling_s_examples_are_read_while_the_player_types(table, standin):
    await table.play("take the lantern")
    await table.settled()
    await table.play("I search the cobbles")
    warming, ruling = standin.asked("rule")[:2]
    assert (warming["max_tokens"], warming["messages"][:-1]) == (1, ruling["messages"][:-1])
