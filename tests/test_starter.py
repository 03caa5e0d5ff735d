"""The 2d6 rules, and the TypeScript starter's agreement with the Python one."""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from itertools import product

import pytest

from tablestage.config.errors import UserError
from tablestage.config.settings import EngineAddress
from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.conformance.suite import CHECKS
from tablestage.runtime.rules.conformance.trial import Trial
from tablestage.runtime.rules.engine import Engine
from tablestage.runtime.rules.starter import StarterEngine
from tests.engines import failures, running, served
from tests.hosts import ROOT

ENGINE = StarterEngine()
TYPESCRIPT = ROOT / "docs/typescript-engine"
SPEAR = pb.Item(id="r1", name="spear", count=1, stats_json='{"damage": 2}')


def someone(id="ash", player=True, items=(), **sheet):
    made = ENGINE.MakeCreature(pb.CreatureRequest(overrides_json=json.dumps(sheet), player=player))
    return pb.Actor(id=id, name=id, sheet_json=made.sheet_json, player=player, items=items)


def stage(actor, *others, faces=(), **fields):
    return pb.Stage(actor=actor, others=others, draws=[face - 1 for face in faces], **fields)


def attack(target, *faces, item="", **fields):
    on = stage(someone(skill=1, items=[SPEAR]), target, faces=faces, **fields)
    return ENGINE.Attack(pb.ActionRequest(stage=on, targets=[target.id], item=item))


def health(outcome):
    return json.loads(outcome.changes[0].sheet_json)["health"]


def test_a_creature_takes_what_it_can_from_a_pack_and_warns_of_the_rest():
    made = ENGINE.MakeCreature(pb.CreatureRequest(overrides_json='{"health": 9, "skill": -99, "defence": "high"}'))
    assert json.loads(made.sheet_json).items() >= {"health": 9, "most_health": 9, "skill": -99, "defence": 6}.items()
    assert [each.field for each in made.warnings] == ["defence"]
    assert not made.items


@pytest.mark.parametrize(("difficulty", "ways"), [("EASY", 30), ("MEDIUM", 21), ("HARD", 10)])
def test_a_check_has_the_odds_of_two_dice(difficulty, ways):
    stages = [stage(someone(skill=1), faces=faces) for faces in product(range(1, 7), repeat=2)]
    assert sum(ENGINE.ResolveCheck(pb.CheckRequest(stage=on, difficulty=difficulty)).success for on in stages) == ways


def test_a_hit_meets_the_defence_and_only_a_named_weapon_adds_to_it():
    wolf = someone("wolf", player=False, defence=8)
    assert not attack(wolf, 3, 3).changes
    assert health(attack(wolf, 3, 4, 2)) == 4
    assert health(attack(wolf, 3, 4, 2, item="r1")) == 2
    assert attack(wolf, item="r2").refusal == "You aren't carrying that."


@pytest.mark.parametrize(("player", "standing"), [(True, pb.Status.DOWN), (False, pb.Status.DEAD)])
def test_at_no_health_a_player_is_dying_and_anyone_else_is_dead(player, standing):
    status = attack(someone("bo", player, health=1), 6, 6, 1).changes[0].status
    assert (status.standing, status.dying) == (standing, player)


def test_the_dying_get_up_on_nine_and_die_on_four():
    fates = Counter()
    for faces in product(range(1, 7), repeat=2):
        outcome = ENGINE.StartTurn(pb.TurnRequest(stage=stage(someone(health=0, most_health=6, skill=5), faces=faces)))
        fates[outcome.changes[0].status.standing if outcome.changes else pb.Status.DOWN, outcome.spent] += 1
    assert fates == {(pb.Status.ABLE, False): 10, (pb.Status.DOWN, True): 20, (pb.Status.DEAD, True): 6}


def test_a_turn_has_one_main_action():
    assert attack(someone("bo"), 1, 1, round=1).spent
    assert attack(someone("bo"), 1, 1, round=1, spent=True).refusal == "You have already acted this turn."


def test_tending_gets_someone_up_but_helps_neither_the_dead_nor_the_unhurt():
    def tend(**sheet):
        on = stage(someone(), someone("bo", **sheet), faces=[5])
        return ENGINE.TakeAction(pb.ActionRequest(stage=on, action="tend", targets=["bo"]))

    up = tend(health=0, most_health=4)
    assert (health(up), up.changes[0].status.standing) == (4, pb.Status.ABLE)
    assert tend().refusal == "Bo isn't hurt."
    assert tend(health=0, most_health=4, dead=True).refusal == "Bo is past help."


def test_only_the_gifted_cast():
    def cast(gifted):
        on = stage(someone(gifted=gifted), someone("bo"), faces=[3, 3, 5])
        return ENGINE.Cast(pb.ActionRequest(stage=on, action="spark", targets=["bo"]))

    assert health(cast(True)) == 1
    assert cast(False).refusal == "You can't cast that."


def test_camp_restores_health_but_not_in_a_fight():
    def camp(round):
        on = stage(someone(health=1, most_health=7), round=round)
        return ENGINE.TakeAction(pb.ActionRequest(stage=on, action="camp"))

    assert (health(camp(0)), camp(0).minutes) == (7, 480)
    assert camp(1).refusal == "You can't make camp in a fight."


def effect(text):
    return pb.EffectRequest(stage=stage(someone(health=3, most_health=6)), effect_json=text)


BAD_EFFECTS = ['{"harm": -1}', '{"harm": "2"}', '{"curse": 1}', '{"harm": 1, "heal": 1}', "[]"]


def test_an_effect_harms_or_heals():
    assert [health(ENGINE.ApplyEffect(effect(text))) for text in ('{"harm": 2}', '{"heal": 9}')] == [1, 6]
    for text in BAD_EFFECTS:
        assert ENGINE.ApplyEffect(effect(text)).refusal.startswith("An effect is")


def test_a_saved_character_may_come_from_windows_and_a_broken_one_names_its_field():
    hero = ENGINE.Describe(pb.DescribeRequest()).ready_made[0]
    text = ENGINE.ToJson(hero).text
    assert ENGINE.FromJson(pb.Document(text="\ufeff" + text.replace("\n", "\r\n"))).characters == [hero]
    errors = ENGINE.FromJson(pb.Document(text=text.replace('"skill": 1', '"skill": "good"'))).errors
    assert [each.field for each in errors] == ["sheet.skill"]


async def test_a_copy_of_the_file_runs_by_itself_and_conforms(tmp_path):
    copy = shutil.copy(ROOT / "runtime/rules/starter.py", tmp_path / "mine.py")
    with running(sys.executable, copy, "127.0.0.1:0") as process:
        assert await failures(EngineAddress(url=process.stdout.readline().strip())) == []


@pytest.fixture(scope="module")
def typescript():
    if not shutil.which("npm"):
        pytest.skip("needs Node.js")
    if not (TYPESCRIPT / "node_modules").exists():
        subprocess.run(["npm", "ci", "--silent", "--ignore-scripts"], cwd=TYPESCRIPT, check=True)
    subprocess.run(["npm", "run", "--silent", "build"], cwd=TYPESCRIPT, check=True)
    environment = os.environ | {"TABLESTAGE_ENGINE_KEY": "sesame"}
    with running("node", "build/src/server.js", "127.0.0.1:0", cwd=TYPESCRIPT, env=environment) as process:
        yield EngineAddress(url=process.stdout.readline().strip(), key="sesame")


async def test_the_typescript_starter_conforms(typescript):
    assert await failures(typescript) == []


async def test_the_typescript_starter_wants_its_key(typescript):
    with pytest.raises(UserError, match="wants its key"):
        await failures(EngineAddress(url=typescript.url, key="barley"))


async def test_both_starters_play_alike_and_read_each_others_characters(typescript):
    with served(ENGINE) as address:
        python, other = Trial(Engine(address)), Trial(Engine(typescript))
        python.description = await python.ask("Describe", pb.DescribeRequest())
        for check in CHECKS:
            await check.run(python)
        for text in ('{"harm": 2}', '{"harm": 3}', '{"heal": 9}', *BAD_EFFECTS):
            await python.ask("ApplyEffect", effect(text))
        armed = stage(someone(items=[SPEAR]), someone("bo"), faces=[6, 6, 1])
        await python.ask("Attack", pb.ActionRequest(stage=armed, targets=["bo"], item="r1"))
        await python.engine.close()
    for each in python.exchanges:
        # Each library words its own complaints, and lays out its own JSON.
        worded = getattr(each.reply, "errors", None) or getattr(each.reply, "warnings", None)
        if not worded and each.method not in ("GetSchema", "ToJson"):
            assert await other.send(each.method, each.request) == each.reply, str(each)
    await other.engine.close()


def test_the_lock_file_holds_no_download_address():
    packages = json.loads((TYPESCRIPT / "package-lock.json").read_text())["packages"]
    assert [name for name, package in packages.items() if "resolved" in package] == []
