"""The rules lookup, and the generators of people, treasure and encounters."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd import stock
from tablestage.runtime.rules.srd.character_calls import CharacterCalls
from tablestage.runtime.rules.srd.sheet import Sheet
from tablestage.runtime.rules.srd.terms import CONDITIONS

CALLS = CharacterCalls()
SEEDS = st.integers(0, 10**6)


def call(tool, words="", seed=0, levels=(1,), budget=100, most_things=4, **choices):
    chance = random.Random(seed)
    sheets = [CALLS.MakeCreature(pb.CreatureRequest(reference=f"level {n} fighter")).sheet_json for n in levels]
    actor, *others = [pb.Actor(id=str(n), sheet_json=sheet, player=True) for n, sheet in enumerate(sheets)]
    stage = pb.Stage(actor=actor, others=others, draws=[chance.getrandbits(48) for _ in range(32)])
    return CALLS.CallTool(
        pb.ToolRequest(stage=stage, tool=tool, words=words, choices=choices, budget=budget, most_things=most_things)
    )


def worth(result):
    return sum(Sheet.model_validate_json(each.sheet_json).worth for each in result.characters)


@pytest.mark.parametrize(
    ("question", "told"),
    [
        ("how does grappling work", "Grapple: In place of an attack"),
        ("fireball", "Dexterity save for half, 8d6 fire damage"),
        ("What does FIREBAL do?", "8d6"),
        ("healing word", "2d4 + your modifier"),
        ("can I attack while prone?", "Prone:"),
        ("how do death saves work", "Three successes"),
        ("how much damage does a longsword do", "1d8 slashing, 1d10 with two hands, worth 15 gold"),
        ("half plate", "15 + Dexterity up to 2"),
        ("wish", "don't cover Wish"),
        *((name, f"{name.title()}:") for name in CONDITIONS),
    ],
)
def test_a_question_finds_its_rule(question, told):
    assert told in call("rules lookup", question).text


def test_a_monster_gives_away_only_its_size_type_and_challenge():
    assert call("rules lookup", "armor of goblins").text == "Goblin Warrior: Small fey, challenge 1/4."


@pytest.mark.parametrize("question", ["", "what is for dinner", "x " * 10_000], ids=["empty", "other", "long"])
def test_a_question_about_no_rule_is_refused(question):
    assert "No rule" in call("rules lookup", question).refusal


@pytest.mark.parametrize("tool", ["character", "treasure", "encounter"])
def test_a_generator_follows_its_draws_and_nothing_else(tool):
    assert call(tool, seed=1) == call(tool, seed=1)
    assert len({call(tool, seed=seed).text for seed in range(20)}) > 5
    assert call(tool, most_things=0).refusal


@given(SEEDS)
def test_someone_met_has_a_name_a_description_and_a_valid_sheet(seed):
    result = call("character", "hire a guide", seed)
    (person,) = result.characters
    assert (len(person.name.split()), person.creature, result.hostile) == (2, False, False)
    assert " guide with " in person.description
    assert not CALLS.Validate(person).errors


@given(SEEDS, st.integers(1, 60) | st.integers(1, 2**32 - 1), st.integers(1, 6))
def test_treasure_keeps_to_its_budget(seed, budget, most_things):
    items = call("treasure", seed=seed, budget=budget, most_things=most_things).items
    assert 1 <= len({item.name for item in items}) == len(items) <= most_things
    assert budget // 3 <= sum(item.count * max(1, item.value) for item in items) <= budget
    assert all(item.count for item in items)


@pytest.mark.parametrize("terrain", stock.HAUNTS)
@pytest.mark.parametrize(
    ("levels", "danger", "budget"),
    [((1,), "low", 50), ((1, 1), "moderate", 150), ((2, 3), "high", 600), ((5, 5, 5, 5), "high", 4400)],
)
def test_an_encounter_fills_the_srds_budget_and_no_more(terrain, levels, danger, budget):
    for seed in range(8):
        result = call("encounter", seed=seed, levels=levels, danger=danger, terrain=terrain)
        assert result.hostile
        assert budget / 2 <= worth(result) <= budget
        assert len(result.characters) <= min(4, 2 * len(levels))
        assert all(each.creature and each.name.islower() for each in result.characters)


def test_a_hunt_finds_what_is_named_unless_it_is_too_strong():
    assert [each.name for each in call("encounter", "hunt wolves", levels=(1, 1)).characters] == ["wolf"] * 3
    assert worth(call("encounter", "hunt an adult red dragon")) <= 75


def test_an_unknown_tool_or_choice_is_refused():
    assert "weather" in call("weather").refusal
    assert "low, moderate, high" in call("encounter", danger="deadly").refusal
