from pathlib import Path

import pytest

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd import spells
from tablestage.runtime.rules.srd.classes import CLASSES
from tablestage.runtime.rules.srd.levelling import build
from tablestage.runtime.rules.srd.sheet import Abilities, Pool, Spellcasting
from tablestage.runtime.rules.srd.spell_rules import REACTIONS, RULES, uncovered
from tests.srd_play import ENGINE, Play, foe, hero, told


def mage(level=1, knows=(), **more):
    """Below level 4, Wren's spells are +5 to hit and DC 13."""
    wren = hero("wren", "wizard", level, spells=knows, intelligence=16)
    return Play(wren, hero("rowan", "fighter", carries=["Mace"]), foe(), foe("imp", creature_type="fiend"), **more)


def priest(level=1, **more):
    return Play(hero("ash", "cleric", level, wisdom=16), hero("rowan", "fighter", 5, ["Mace"]), foe(), **more)


def test_a_cantrip_costs_no_slot_and_grows_at_level_five():
    play = mage()
    outcome = play.do("wren", "Fire Bolt", "ogre", 7, 9)
    assert told(outcome) == [
        "Wren casts Fire Bolt on the ogre.",
        "Wren's Fire Bolt hits the ogre.",
        "The ogre takes 9 fire damage.",
    ]
    assert play.slots("wren") == [2]
    assert mage(5).actions("wren")["Fire Bolt"].detail == "cantrip, +7 to hit, 2d10 fire"


def test_fireball_is_rolled_once_and_a_save_halves_it():
    play = mage(5)
    play.do("wren", "Fireball", "ogre imp", *[3] * 7, 4, 14, 15)
    assert (play.hp("ogre"), play.hp("imp"), play.slots("wren")) == (25, 38, [4, 3, 1])


def test_a_save_against_a_cantrip_avoids_it_all():
    assert told(priest().do("ash", "Sacred Flame", "ogre", 8, 13))[-1] == "The ogre makes the Dexterity save."


def test_magic_missile_shares_out_its_darts():
    play = mage()
    play.do("wren", "Magic Missile", "ogre imp", 3)
    assert (play.hp("ogre"), play.hp("imp")) == (42, 46)


def test_each_ray_and_beam_is_its_own_attack():
    play = mage(3)
    play.do("wren", "Scorching Ray", "ogre", 10, 1, 2, 2, 10, 3, 4)
    warlock = Play(hero("ash", "warlock", 5, charisma=16), foe())
    warlock.do("ash", "Eldritch Blast", "ogre", 10, 1, 10, 2)
    assert (play.hp("ogre"), warlock.hp("ogre")) == (40, 50 - 5 - 6)


@pytest.mark.parametrize("words", ["at level 2", "with a 2nd-level slot", "at second level", "Level Two"])
def test_a_higher_slot_adds_dice(words):
    play = priest(3)
    play.hurt("rowan", 30)
    outcome = play.do("ash", "Cure Wounds", "rowan", 1, 2, 3, 4, words=words)
    # 4d8, Wisdom, and 4 from Disciple of Life.
    assert told(outcome) == ["Ash casts Cure Wounds at level 2 on Rowan.", "Rowan regains 17 hit points."]
    assert play.slots("ash") == [4, 1]


def test_slots_run_out_and_the_next_level_stands_in():
    play = mage(3, round=0)
    assert play.do("wren", "Mage Armor", words="at level 3").refusal == "You have no level 3 spell slot left."
    for _ in range(6):
        play.do("wren", "Mage Armor")
    assert play.do("wren", "Mage Armor").refusal == "You have no spell slot left for Mage Armor."
    assert play.armor_class("wren") == 13
    play.minute += 480
    assert play.armor_class("wren") == 10


def test_a_turn_has_room_for_one_slot_and_a_cantrip():
    play = priest()
    play.hurt("rowan", 30)
    play.do("ash", "Healing Word", "rowan", 1, 1)
    assert play.do("ash", "Cure Wounds", "rowan").refusal == "You have already spent a spell slot this turn."
    assert play.do("ash", "Sacred Flame", "ogre", 1, 20).spent


def test_what_makes_no_sense_is_refused():
    play = mage(3, ["Counterspell", "Hold Person"])
    assert play.do("wren", "Fire Bolt", "ogre imp").refusal == "Fire Bolt takes one target."
    assert play.do("wren", "Fire Bolt").refusal == "Fire Bolt needs a target."
    assert play.do("wren", "Fire Bolt", "ghost").refusal == "That target isn't here."
    assert play.do("wren", "Hold Person", "imp").refusal == "Hold Person works only on a humanoid."
    assert play.do("wren", "Counterspell").refusal == "These rules don't cover Counterspell."
    unknown = pb.ActionRequest(stage=play.stage("wren"), action="spell:Fireball", targets=["ogre"])
    assert ENGINE.Cast(unknown) == pb.Outcome(refusal="You don't know that spell.")


def test_hold_person_takes_turns_away_until_a_repeated_save():
    play = mage(3, ["Hold Person"])
    play.do("wren", "Hold Person", "ogre", 12)
    assert play.turn("ogre", ended="wren").spent
    play.turn("wren", 12, ended="ogre")
    assert play.status("ogre").cannot_act
    assert told(play.turn("wren", 13, ended="ogre")) == ["The ogre is no longer paralyzed."]
    assert play.sheet("wren").concentration is None


def test_sleep_takes_two_failures_and_damage_ends_it():
    play = mage()
    play.do("wren", "Sleep", "ogre", 2)
    assert play.turn("ogre", ended="wren").spent
    assert told(play.turn("wren", 2, ended="ogre")) == ["The ogre is unconscious."]
    play.hurt("ogre", 1)
    assert play.status("ogre").look == "prone"


@pytest.mark.parametrize(("damage", "dc"), [(5, 10), (23, 11)])
def test_damage_tests_concentration_at_ten_or_half(damage, dc):
    play = priest(5)
    play.do("ash", "Bless", "rowan")
    assert play.hurt("ash", damage, dc - 1).rolls[0].needed == dc
    assert (play.sheet("ash").concentration, play.sheet("rowan").effects) == (None, [])


def test_a_second_concentration_spell_ends_the_first_even_for_someone_elsewhere():
    play = priest(round=0)
    play.do("ash", "Bless", "rowan")
    rowan = play.actors.pop("rowan")
    assert "Ash's Bless ends." in told(play.do("ash", "Guidance"))
    play.actors["rowan"] = rowan
    assert play.attack("rowan", "ogre", 2).rolls[0].note == ""


def test_bless_adds_a_die_for_ten_rounds_though_its_caster_has_left():
    play = priest()
    play.do("ash", "Bless", "rowan")
    del play.actors["ash"]
    for _ in range(9):
        play.turn("rowan")
    assert play.attack("rowan", "ogre", 2, 3).rolls[0].total == 2 + 3 + 4
    assert told(play.turn("rowan")) == ["Rowan is no longer blessed."]


def test_bane_has_its_own_receipt():
    play = mage(knows=["Bane"])
    play.do("wren", "Bane", "ogre", 1)
    bane, attack = play.attack("ogre", "rowan", 4, 9).rolls
    assert (bane.total, attack.total) == (4, 9)


def test_guiding_bolt_lights_its_target_until_the_end_of_the_casters_next_turn():
    play = priest()
    play.do("ash", "Guiding Bolt", "ogre", 10, 1, 1, 1, 1)
    play.turn("ogre", ended="ash")
    play.turn("ash", ended="ogre")
    assert play.sheet("ogre").has("illuminated")
    play.turn("ogre", ended="ash")
    assert not play.sheet("ogre").has("illuminated")


def test_spiritual_weapon_strikes_again_for_a_bonus_action_and_no_slot():
    play = priest(3)
    play.do("ash", "Spiritual Weapon", "ogre", 10, 1)
    play.turn("ash")
    assert not play.do("ash", "Spiritual Weapon", "ogre", 10, 2).spent
    assert (play.hp("ogre"), play.slots("ash")) == (41, [4, 1])


def test_acid_arrow_burns_again_after_the_targets_turn():
    play = mage(3, ["Acid Arrow"])
    play.do("wren", "Acid Arrow", "ogre", 10, 1, 1, 1, 1)
    play.turn("wren", 2, 3, ended="ogre")
    assert (play.hp("ogre"), play.sheet("ogre").effects) == (41, [])


def test_hunters_mark_adds_a_die_and_is_free_twice_a_day():
    play = Play(hero("ash", "ranger", carries=["Mace"]), foe())
    play.do("ash", "Hunter's Mark", "ogre")
    assert told(play.attack("ash", "ogre", 15, 2, 5)) == ["The ogre takes 2 bludgeoning and 5 force damage."]
    assert play.slots("ash") == [2]


def test_a_smite_follows_a_hit_and_a_miss_costs_nothing():
    play = Play(hero("ash", "paladin", 2, ["Mace"]), foe("imp", creature_type="fiend"))
    play.do("ash", "Divine Smite", "imp", 2)
    assert play.sheet("ash").pool("Divine Smite").left == 1
    play.turn("ash")
    play.attack("ash", "imp", 20, 1, 1)
    play.do("ash", "Divine Smite", "imp", *[2] * 6)
    assert play.hp("imp") == 36


def test_shield_is_cast_only_when_it_turns_a_hit():
    play = mage(3, ["Shield"])
    assert play.attack("imp", "wren", 11, 1).success
    assert not play.attack("ogre", "wren", 10).success
    assert (play.slots("wren"), play.armor_class("wren")) == ([3, 2], 15)


def test_hellish_rebuke_answers_a_hit():
    play = mage(knows=["Hellish Rebuke"])
    assert told(play.attack("ogre", "wren", 15, 1, 5, 6, 13))[-1] == "The ogre takes 5 fire damage."
    assert play.slots("wren") == [1]


def test_aid_raises_the_maximum_once_until_it_ends():
    play = mage(3, ["Aid"], round=0)
    for _ in range(2):
        play.do("wren", "Aid", "rowan")
    assert play.hp("rowan") == 15
    play.do("wren", "Long rest")
    assert (play.hp("rowan"), play.sheet("rowan").hit_points.maximum) == (10, 10)


def test_revivify_works_within_a_minute():
    play = priest(5)
    play.hurt("rowan", 99)
    play.end()
    play.minute += 2
    assert "too long" in play.do("ash", "Revivify", "rowan").refusal
    play.minute -= 1
    assert play.do("ash", "Revivify", "rowan").changes[1].status.standing == pb.Status.ABLE
    assert play.hp("rowan") == 1


def test_a_ritual_costs_ten_minutes_and_no_slot():
    play = mage(knows=["Detect Magic"], round=0)
    assert play.do("wren", "Detect Magic", words="as a ritual").minutes == 10
    assert play.slots("wren") == [2]


def test_a_monster_leads_with_its_best_spell_while_its_uses_last():
    casting = Spellcasting(ability="intelligence", save_dc=14, spells=["Light", "Fireball", "Cone of Cold"])
    play = Play(foe(spellcasting=casting, uses=[Pool(name="Fireball", left=1, most=1)]), hero("ash", "fighter", 5))
    assert next(iter(play.actions("ogre"))) == "Fireball"
    assert play.do("ogre", "Fireball", "ash", *[1] * 8, 1).rolls[1].needed == 14
    play.turn("ogre")
    assert next(each.name for each in play.actions("ogre").values() if not each.unavailable) == "Club"


def test_every_rule_is_for_a_spell_and_every_class_learns_spells_that_it_can_cast():
    assert all(spells.spell(name).name == name for name in RULES)
    for name in CLASSES:
        for level in range(1, 6):
            if casting := build(name, Abilities(), [], level).spellcasting:
                known = [spells.spell(each) for each in casting.spells]
                assert max(each.level for each in known) <= casting.slots[-1].level, (name, level)
                assert not any(map(uncovered, known))


def test_only_names_that_are_not_ordinary_english_are_reserved():
    reserved = set(ENGINE.Describe(pb.DescribeRequest()).reserved)
    assert reserved >= {"fireball", "cure wounds", "magic missile", "meteor swarm"}
    assert reserved.isdisjoint({"light", "sleep", "command", "shield", "heal", "knock", "jump"})


def test_the_manual_names_every_spell_that_is_covered_or_refused():
    manual = " ".join((Path(__file__).parent.parent / "docs/rules.md").read_text(encoding="utf-8").split())
    covered, _, refused = manual.partition("### Spells that are not covered")
    for each in spells.spells():
        if each.name in RULES or each.name in REACTIONS:
            assert each.name in covered
        elif each.level <= spells.TOP_LEVEL and uncovered(each):
            assert each.name in refused
