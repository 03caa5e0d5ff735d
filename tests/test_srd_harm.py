import pytest

from tablestage.proto import system_engine_pb2 as pb
from tests.srd_play import Play, foe, hero, told


def party(**more):
    """Rowan has 12 hit points."""
    rowan = hero("rowan", "fighter", carries=["Mace", "Potion of Healing"], strength=16, constitution=14)
    return Play(rowan, hero("ash", "cleric", carries=["Potion of Healing"], wisdom=16), foe(hp=9, worth=601), **more)


def fallen(**more):
    play = party(**more)
    play.hurt("rowan", 12)
    return play


@pytest.mark.parametrize(
    ("traits", "taken"),
    [(["resistances"], 11), (["vulnerabilities"], 46), (["resistances", "vulnerabilities"], 22), (["immunities"], 0)],
)
def test_resistance_halves_and_then_vulnerability_doubles(traits, taken):
    play = Play(foe(**{trait: ["fire"] for trait in traits}))
    play.hurt("ogre", 23, type="fire")
    assert play.hp("ogre") == 50 - taken


def test_temporary_hit_points_go_first_and_do_not_add_up():
    play = party()
    play.effect("rowan", '{"temporary": 5}')
    play.effect("rowan", '{"temporary": 3}')
    play.hurt("rowan", 7)
    assert (play.hp("rowan"), play.sheet("rowan").hit_points.temporary) == (10, 0)


def test_at_no_hit_points_a_player_is_dying_and_a_monster_dead():
    play = fallen()
    status = play.status("rowan")
    assert (status.standing, status.dying, status.look) == (pb.Status.DOWN, True, "dying")
    assert all(each.unavailable for each in play.actions("rowan").values())
    assert told(play.hurt("ogre", 30)) == ["The ogre takes 30 force damage.", "The ogre dies."]
    assert play.attack("ash", "ogre").refusal == "The ogre is already dead."


@pytest.mark.parametrize(("damage", "standing"), [(17, pb.Status.DOWN), (18, pb.Status.DEAD)])
def test_massive_damage_kills_outright(damage, standing):
    play = party()
    play.hurt("rowan", 6)
    play.hurt("rowan", damage)
    assert play.status("rowan").standing == standing


@pytest.mark.parametrize(
    ("faces", "look"),
    [((10, 9, 10, 9), "dying"), ((10, 9, 10, 19), "unconscious"), ((9, 2, 10, 9), "dead"), ((1, 5), "dead")],
)
def test_three_death_saves_of_a_kind_settle_it(faces, look):
    play = fallen()
    assert all(play.turn("rowan", face).spent for face in faces)
    assert play.status("rowan").look == look


def test_a_20_on_a_death_save_gives_a_hit_point_and_the_turn():
    play = fallen()
    assert not play.turn("rowan", 20).spent
    assert (play.hp("rowan"), play.sheet("rowan").death_saves) == (1, None)


def test_damage_to_the_dying_is_a_failure_and_a_melee_hit_two():
    play = fallen()
    play.attack("ogre", "rowan", 10, 10, 1, 1)
    assert play.sheet("rowan").death_saves.failures == 2
    play.hurt("rowan", 1)
    assert play.status("rowan").standing == pb.Status.DEAD
    assert play.do("ash", "Cure Wounds", "rowan").refusal


def test_healing_brings_the_dying_round_on_the_ground():
    play = fallen()
    outcome = play.do("ash", "Healing Word", "rowan", 2, 3)
    assert told(outcome) == ["Ash casts Healing Word on Rowan.", "Rowan regains 8 hit points.", "Rowan comes round."]
    assert (outcome.spent, play.status("rowan").look) == (False, "prone")


def test_a_potion_is_used_up_and_never_wasted_on_the_unhurt():
    play = fallen()
    assert play.do("ash", "Potion of healing").refusal == "You are unhurt."
    play.do("ash", "Potion of healing", "rowan", 1, 4)
    assert (play.hp("rowan"), list(play.actors["ash"].items)) == (7, [])


def test_the_stable_come_round_in_hours_once_the_fight_is_over():
    play = fallen()
    assert not play.do("ash", "Stabilize", "rowan", 6).success
    play.turn("ash")
    assert play.do("ash", "Stabilize", "rowan", 7).success
    assert not play.turn("rowan").rolls
    play.end()
    assert [each.name for each in play.actions("rowan").values() if not each.unavailable] == ["Come round"]
    assert (play.do("rowan", "Come round", "", 3).minutes, play.hp("rowan")) == (180, 1)


def test_a_melee_blow_can_knock_out_for_an_hour():
    play = party()
    assert told(play.attack("rowan", "ogre", 15, 6, words="Knock the ogre out"))[-1] == "The ogre is knocked out."
    play.end("ogre")
    status = play.status("ogre")
    assert (status.standing, status.dying) == (pb.Status.DOWN, False)
    assert "The ogre comes round." in told(play.do("rowan", "Short rest"))
    assert told(play.end("ogre")) == []


def test_what_cannot_be_unconscious_is_not_said_to_be_knocked_out():
    play = Play(hero("rowan", "fighter", carries=["Mace"]), foe(hp=3, condition_immunities=["unconscious"]))
    spared = play.attack("rowan", "ogre", 15, 6, words="knock it out")
    assert told(spared) == ["The ogre takes 6 bludgeoning damage.", "The ogre can't be unconscious."]
    assert (play.hp("ogre"), play.status("ogre").standing) == (1, pb.Status.ABLE)


def test_undead_fortitude_fails_against_radiance():
    play = Play(foe("zombie", hp=5, features=["Undead Fortitude"]))
    assert play.hurt("zombie", 7, 12).rolls[0].needed == 12
    assert play.hp("zombie") == 1
    assert told(play.hurt("zombie", 1, type="radiant"))[-1] == "The zombie dies."


def test_exhaustion_takes_two_from_each_d20_for_each_level_and_kills_at_six():
    play = party(round=0)
    for _ in range(2):
        play.effect("rowan", '{"condition": "exhaustion"}')
    assert play.check("rowan", "lift the gate", 10).rolls[0].total == 9
    for _ in range(4):
        play.effect("rowan", '{"condition": "exhaustion"}')
    assert play.status("rowan").look == "dead"


def test_lay_on_hands_spends_only_what_is_needed_or_named():
    play = Play(hero("ash", "paladin", 2), round=0)
    play.hurt("ash", 7)
    play.do("ash", "Lay on Hands", words="lay on hands for 3")
    play.do("ash", "Lay on Hands")
    assert (play.hp("ash"), play.sheet("ash").pool("Lay on Hands").left) == (16, 3)


def test_a_short_rest_spends_hit_dice_for_the_whole_party():
    play = party()
    play.hurt("rowan", 11)
    play.hurt("ash", 2)
    play.do("rowan", "Second Wind", "", 1)
    assert play.do("rowan", "Short rest").refusal == "You can't rest in a fight."
    play.end()
    assert play.do("rowan", "Short rest", "", 4, 8).minutes == 60
    assert (play.hp("rowan"), play.hp("ash"), play.sheet("rowan").pool("Second Wind").left) == (9, 8, 2)
    assert not play.do("rowan", "Short rest").rolls


def test_a_short_rest_gives_back_a_warlocks_slots_and_some_of_a_wizards():
    play = Play(hero("ash", "warlock", 3), hero("wren", "wizard", 3), foe(hp=500), round=0)
    play.do("ash", "Hex", "ogre")
    for words in ("", "at level 2"):
        play.do("wren", "Mage Armor", words=words)
    play.do("ash", "Short rest")
    assert (play.slots("ash"), play.slots("wren")) == ([2], [3, 2])


def test_a_long_rest_restores_everything_once_a_day():
    play = party(round=0)
    play.hurt("rowan", 11)
    play.do("ash", "Bless")
    assert play.do("ash", "Long rest").minutes == 480
    assert (play.hp("rowan"), play.slots("ash"), play.sheet("ash").effects) == (12, [2], [])
    assert play.do("ash", "Long rest").refusal == "You can start another long rest in 16 hours."
    play.minute += 16 * 60
    assert not play.do("ash", "Long rest").refusal


def test_a_rest_waits_for_the_stable_and_not_for_the_dying():
    play = fallen(round=0)
    assert play.do("ash", "Long rest").refusal == "Rowan is dying, and can't wait for a rest."
    play.do("ash", "Spare the Dying", "rowan")
    assert (play.do("ash", "Long rest", "", 2).minutes, play.hp("rowan")) == (600, 12)


def test_experience_is_shared_and_a_level_comes_when_it_is_earned():
    play = party()
    play.hurt("ogre", 9)
    assert told(play.end("ogre"))[:2] == ["Rowan gains 300 experience points.", "Rowan reaches level 2."]
    rowan = play.sheet("rowan")
    assert (rowan.hit_points.maximum, rowan.pool("Action Surge").left, play.slots("ash")) == (20, 1, [3])


def test_levels_stop_at_five():
    play = party(round=0)
    play.effect("ash", '{"experience": 100000}')
    ash = play.sheet("ash")
    assert (ash.level, ash.proficiency_bonus, ash.abilities.wisdom, ash.hit_points.maximum) == (5, 3, 18, 28)
    assert play.slots("ash") == [4, 3, 2]
    assert "Revivify" in play.actions("ash")
