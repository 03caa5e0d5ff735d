"""Ability checks, packs' effects and coins."""

import pytest

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.serving import Unreadable
from tests.srd_play import Play, foe, hero, told


def rogue(*carries):
    skills = ("stealth", "sleight of hand", "acrobatics")
    return Play(hero("wren", "rogue", carries=carries, skills=skills, dexterity=16, constitution=14), round=0)


@pytest.mark.parametrize(
    ("deed", "skill", "label", "total"),
    [
        ("force the hatch", "", "Strength (Athletics)", 10),
        ("Sneaking past the guard", "", "Dexterity (Stealth)", 17),
        ("slip past the guard", "", "Dexterity (Stealth)", 17),
        ("pick the lock", "", "Dexterity (Sleight of Hand)", 17),
        ("balance on the beam", "", "Dexterity (Acrobatics)", 15),
        ("hold my breath", "", "Constitution", 12),
        ("do something odd", "", "Wisdom", 10),
        ("force the hatch", "Sleight_of_Hand", "Dexterity (Sleight of Hand)", 17),
        ("force the hatch", "Constitution (Athletics)", "Constitution (Athletics)", 12),
        ("force the hatch", "DEX", "Dexterity", 13),
        ("force the hatch", "grit", "Strength (Athletics)", 10),
    ],
)
def test_a_check_tests_what_the_pack_or_else_the_deed_says(deed, skill, label, total):
    (roll,) = rogue().check("wren", deed, 10, skill=skill).rolls
    assert (roll.label, roll.total) == (f"{label} check", total)


def test_difficulties_are_10_15_and_20_and_a_20_is_no_sure_thing():
    play = rogue()
    play.effect("wren", '{"condition": "exhaustion"}')
    outcomes = [play.check("wren", "climb", 20, difficulty=each) for each in (1, 2, 3)]
    assert [(each.rolls[0].needed, each.success) for each in outcomes] == [(10, True), (15, True), (20, False)]


def test_noisy_armour_hinders_stealth():
    play = Play(hero("rowan", "fighter", carries=["Chain Mail"]))
    outcome = play.check("rowan", "sneak by", 18, 4)
    assert (outcome.rolls[0].note, outcome.success, outcome.spent) == ("disadvantage: chain mail", False, True)


def test_inspiration_is_spent_only_where_it_could_help():
    play = Play(hero("ash", "bard"), hero("rowan", "fighter"), round=0)
    play.do("ash", "Bardic Inspiration", "rowan")
    assert [play.check("rowan", "climb", *dice).success for dice in ([15], [8], [9, 6], [14])] == [1, 0, 1, 0]


def test_a_trap_is_halved_and_its_condition_avoided_by_a_save():
    trap = '{"damage": "2d4 + 1", "type": "Poison", "save": "con", "dc": 13, "condition": "poisoned", "minutes": 60}'
    saved, failed = rogue(), rogue()
    assert told(saved.effect("wren", trap, 11, 2, 4))[1:] == ["Wren takes 3 poison damage."]
    assert told(failed.effect("wren", trap, 10, 2, 4))[1:] == ["Wren takes 7 poison damage.", "Wren is poisoned."]
    failed.minute += 59
    assert failed.status("wren").look == "bloodied, poisoned"
    failed.minute += 1
    assert failed.status("wren").look == "bloodied"


def test_someone_paralyzed_outside_a_fight_can_wait_it_out():
    play = rogue()
    play.effect("wren", '{"condition": "paralyzed", "minutes": 30}')
    assert play.check("wren", "climb").refusal == "You are paralyzed, and can't act."
    outcome = play.do("wren", "Come round")
    assert (outcome.minutes, outcome.changes[0].status.cannot_act) == (30, False)


def test_only_a_reviving_effect_reaches_the_dead():
    play = rogue()
    play.hurt("wren", 99)
    assert play.effect("wren", '{"healing": 5}').refusal == "Wren is dead."
    play.effect("wren", '{"revive": true, "healing": "d4"}', 3)
    assert play.hp("wren") == 4


@pytest.mark.parametrize(
    ("effect", "cause"),
    [
        ('{"damge": "2d6"}', "damge"),
        ('{"damage": "9999d6"}', "damage"),
        ('{"damage": "2d6", "type": "sonic"}', "type"),
        ('{"damage": "2d6", "save": "dex"}', "a save needs a dc"),
        ("{}", "give damage"),
        ("[" * 5000, "JSON"),
    ],
)
def test_an_effect_that_cannot_be_read_is_refused_by_its_cause(effect, cause):
    assert cause in rogue().effect("wren", effect).refusal


def test_another_engines_sheet_is_unreadable():
    play = Play(foe(), pb.Actor(id="ash", name="Ash", sheet_json='{"grit": 2}'))
    with pytest.raises(Unreadable, match="The sheet of Ash"):
        play.status("ogre")


@pytest.mark.parametrize(
    ("purse", "owed", "after"),
    [
        ({"gold": 3}, ("silver", 5), {"gold": 2, "silver": 10}),
        ({"gold": 1, "copper": 60, "silver": 1}, ("silver", 5), {"gold": 1, "copper": 20, "silver": 5}),
        ({"gold": 1, "copper": 30}, ("silver", 5), {"copper": 30, "silver": 10}),
        ({"electrum": 1, "silver": 7}, ("gold", 1), {"gold": 1, "silver": 2}),
        ({"platinum": 1}, ("copper", 1), {"copper": 1000}),
    ],
)
def test_change_is_made_at_equal_worth(purse, owed, after):
    play = rogue(*[(f"{metal} piece", count) for metal, count in purse.items()])
    play.change("wren", f"{owed[0]} piece", owed[1])
    assert {each.name.split()[0]: each.count for each in play.actors["wren"].items} == after


def test_change_is_refused_to_the_poor_and_for_what_is_no_coin():
    play = rogue(("silver piece", 9), ("copper piece", 9))
    assert play.change("wren", "gold piece", 1).refusal == "You don't have enough money."
    assert play.change("wren", "Dagger", 1).refusal == "Only coins can be changed."
