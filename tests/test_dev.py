"""The development interface."""

import json
import subprocess
import sys

import pytest

from tablestage.proto import dev
from tablestage.runtime.kernel.state import FIRST_FREE_ROLL
from tablestage.runtime.rules.checking import check
from tablestage.runtime.rules.dice import draws, seed_digest
from tests.listeners import OPERATOR_TOKEN
from tests.table import WORLD

FIXED = "The operator has fixed the dice."


@pytest.fixture
def overrides(request):
    return getattr(request, "param", {"dev": True})


@pytest.fixture
def ask(host):
    async def ask(verb, status=200, **fields):
        world = {} if verb == "inspect_actors" else {"world": WORLD}
        answer = await host.operator("POST", "../dev", {"verb": f"dev.{verb}", **world, **fields})
        assert answer[0] == status, answer
        return answer[1]

    return ask


@pytest.mark.parametrize("overrides", [{}], indirect=True)
async def test_the_routes_are_absent_by_default(host):
    for method in ("GET", "POST", "PUT"):
        assert await host.operator(method, "../dev") == await host.operator(method, "../nothing")


async def test_it_takes_the_operator_s_token_and_listener(host):
    greeting = (await host.operator("GET", "../dev"))[1]
    assert (greeting["protocol"], tuple(greeting["verbs"])) == ("tablestage-dev/1", dev.VERBS)
    assert all(verb in json.dumps(greeting["request_schema"]) for verb in dev.VERBS)
    body = {"verb": "dev.inspect_state", "world": WORLD}
    assert (await host.operator("POST", "../dev", body, key=host.key))[0] == 401
    assert (await host.player("POST", "../dev", body, key=OPERATOR_TOKEN))[0] == 404


async def test_the_state_is_shown_whole_or_in_part_without_the_seed(table, ask):
    await table.play("/roll d6", "/end")
    whole = json.dumps(await ask("inspect_state"))
    assert ("SECRET-ADA" in whole, table.journal.seeds()[-1] in whole) == (True, False)
    part = await ask("inspect_state", parts=["clock"])
    assert (part["state"], part["digest"]) == ({"clock": table.state.clock}, table.journal.digest)


async def test_a_turn_shows_its_prompts_replies_and_timings(table, standin, ask):
    standin.will("persona", '"Good day."')
    await table.play("Ada, hello", "take the lantern")
    turn = await ask("inspect_turn", turn=1)
    call = next(each for each in turn["calls"] if each["lane"] == "persona")
    assert (turn["subject"], turn["text"], turn["status"], turn["attempts"]) == ("Kit", "Ada, hello", "completed", 1)
    assert (call["reply"], call["seconds"] > 0, turn["seconds"] > 0) == ('"Good day."', True, True)
    assert "Good day." in [each["payload"].get("text") for each in turn["shown"]]
    assert "acted" in [each["type"] for each in turn["events"]]
    assert (await ask("inspect_turn"))["text"] == "take the lantern"
    assert call["messages"] == standin.asked("persona")[0]["messages"]


async def test_a_move_is_the_operator_s_sets_off_triggers_and_is_told_only_to_those_there(table, ask):
    ash, before = await table.join("Ash"), table.journal.seq
    await ask("move_subject", subject="kit", to="the loft")
    assert table.thing("Kit").place == table.thing("loft").id
    assert table.journal.standing(before + 1, before + 1)[0].by == "operator"
    assert (await table.news()).text == "The operator has moved you to the loft.\nThe floor trembles."
    assert (await ash.news()).text == "The operator has moved Kit away."
    await ask("move_subject", subject=table.thing("Ada").id, to="vault")
    assert (await table.news(), (await ash.news()).text) == ([], "The operator has moved Ada away.")
    assert (await table.worlds.audit(WORLD, 0))[0]["action"] == "dev.move_subject"
    assert "You take" in (await table.play("take the brass key")).text
    assert "verified" in table.journal.verify()


async def test_time_advances_and_no_player_can_take_that_back(table, ask):
    await table.play("take the lantern")
    before = table.state.clock
    assert (await ask("advance_time", minutes=3000))["clock"] == table.state.clock == before + 3000
    assert "moved the clock on by 3,000 minutes" in (await table.news()).text
    assert (await table.worlds.audit(WORLD, 0))[0]["arguments"] == {"minutes": 3000}
    assert (await table.play("/undo")).status == "refused"


async def test_fixed_dice_come_from_the_seed_and_everyone_is_told(table, ask):
    watcher = await table.watch()
    await table.play("/roll d20")
    head = await ask("fix_seed", seed="loaded")
    assert (head["seed_digest"], await ask("fix_seed", seed="loaded")) == (seed_digest("loaded"), head)
    assert [(await each.news()).text.count(FIXED) for each in (table, watcher)] == [1, 1]
    rolled = (await table.play("/roll 5d20")).of("roll.result")[0]["dice"]
    assert rolled == [draw % 20 + 1 for draw in draws("loaded", FIRST_FREE_ROLL + 1, 5)]
    assert vars(check(await table.worlds.rolls(WORLD, table.player))) == {"fair": 1, "sealed": 1, "faults": []}
    assert "2 rolls verified" in table.journal.verify()


async def test_a_latecomer_is_told_for_as_long_as_the_dice_are_fixed(table, ask):
    await ask("fix_seed", seed="loaded")
    assert FIXED in (await table.join("Ash")).opening.text
    await table.play("/roll d20", "/end")
    assert FIXED not in (await table.join("Late")).opening.text


async def test_a_bad_request_names_its_cause_and_changes_nothing(table, ask):
    await table.join("Ash")
    await table.worlds.retire(WORLD, "Ash")
    before = table.journal.digest, len(table.journal.store.log())
    for verb, fields, status, cause in [
        ("smite", {}, 422, "dev.inspect_state"),
        ("inspect_state", {"protocol": "tablestage-dev/2"}, 422, "protocol: "),
        ("inspect_state", {"parts": ["weather"]}, 409, "no part 'weather'"),
        ("inspect_state", {"world": "nowhere"}, 409, "no world 'nowhere'"),
        ("inspect_turn", {}, 409, "no turn yet"),
        ("inspect_turn", {"turn": 7}, 409, "no turn 7"),
        ("move_subject", {"subject": "Zed", "to": "loft"}, 409, "no subject 'Zed'"),
        ("move_subject", {"subject": "Ada", "to": table.thing("Bo").id}, 409, "no place"),
        ("move_subject", {"subject": "Ash", "to": "loft"}, 409, "left the story"),
        ("advance_time", {"minutes": -5}, 422, "minutes: "),
        ("advance_time", {"minutes": 10**12}, 422, "minutes: "),
        ("advance_time", {"minutes": 5, "hours": 1}, 422, "hours: "),
        ("fix_seed", {"seed": ""}, 422, "seed: "),
    ]:
        assert cause in (await ask(verb, status, **fields))["detail"]
    assert (table.journal.digest, len(table.journal.store.log())) == before


def test_asking_for_the_actors_never_starts_ray():
    code = "import sys; from tablestage.actors.census import census; print(census(), 'ray' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[] False\n"
