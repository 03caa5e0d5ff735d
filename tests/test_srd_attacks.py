import pytest

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd.sheet import Attack, Damage, Effect, Rider, SaveAction, Slots, Spellcasting
from tests.srd_play import ENGINE, Play, foe, hero, told


def fighter(level=1, carries=("Longsword", "Shield", "Chain Mail"), **more):
    return hero("rowan", "fighter", level, carries, **{"strength": 16, "constitution": 14, **more})


def test_a_total_that_equals_the_armor_class_hits():
    play = Play(fighter(), foe())
    outcome = play.attack("rowan", "ogre", 7, 4)
    assert (outcome.success, outcome.spent, outcome.rolls[0].total, outcome.rolls[0].needed) == (True, True, 12, 12)
    assert told(outcome) == ["The ogre takes 7 slashing damage."]
    assert not Play(fighter(), foe()).attack("rowan", "ogre", 6).success


def test_a_natural_20_always_hits_and_doubles_only_the_dice_and_a_1_always_misses():
    play = Play(fighter(), foe(armor_class=30))
    assert play.attack("rowan", "ogre", 20, 8, 5).rolls[0].success
    assert play.hp("ogre") == 50 - 16
    assert not Play(fighter(), foe(armor_class=2)).attack("rowan", "ogre", 1).rolls[0].success


def test_a_champion_scores_a_critical_hit_on_19():
    assert Play(fighter(3), foe()).attack("rowan", "ogre", 19, 1, 1).rolls[0].note == "critical hit"


@pytest.mark.parametrize(
    ("character_class", "carries", "dexterity", "expected"),
    [
        ("fighter", ("Chain Mail", "Shield"), 8, 19),  # 16, a shield, and the Defense style.
        ("cleric", ("Scale Mail", "Shield"), 18, 18),
        ("rogue", ("Leather Armor", "Shield"), 16, 14),
        ("wizard", ("Chain Mail",), 14, 12),
        ("barbarian", ("Shield",), 14, 17),
        ("monk", (), 16, 15),
    ],
)
def test_armor_class_comes_from_the_best_armour_that_one_is_trained_in(character_class, carries, dexterity, expected):
    play = Play(hero("ash", character_class, carries=carries, dexterity=dexterity, constitution=16, wisdom=14))
    assert play.armor_class("ash") == expected


def test_a_versatile_weapon_takes_both_hands_where_there_is_no_shield():
    assert Play(fighter(carries=["Longsword"])).actions("rowan")["Longsword"].detail == "+5 to hit, 1d10+3 slashing"
    assert Play(fighter()).actions("rowan")["Longsword"].detail == "+5 to hit, 1d8+3 slashing"


def test_a_two_handed_weapon_costs_the_shield_until_the_next_turn():
    play = Play(fighter(carries=("Greatsword", "Shield")), foe())
    play.attack("rowan", "ogre", 2)
    assert play.armor_class("rowan") == 10
    play.turn("rowan")
    assert play.armor_class("rowan") == 12


@pytest.mark.parametrize(
    ("words", "label"),
    [
        ("I attack", "Longsword"),
        ("stab it with my Dagger", "Dagger"),
        ("I kick the ogre", "Unarmed Strike"),
        ("shoot it", "Shortbow"),
        ("use my bow on it", "Shortbow"),
    ],
)
def test_the_words_choose_the_weapon(words, label):
    play = Play(fighter(carries=("Dagger", "Shortbow", "Longsword", ("Arrow", 5))), foe())
    assert play.attack("rowan", "ogre", 2, words=words).rolls[0].label == f"{label} attack"


def test_a_thing_that_is_no_weapon_is_improvised_unless_its_stats_say_what_it_is():
    rowan = fighter(carries=["lantern pole"])
    rowan.items.append(pb.Item(id="fang", name="Old Fang", count=1, stats_json='{"ref": "Dagger"}'))
    play = Play(rowan, foe(), round=0)
    assert told(play.attack("rowan", "ogre", 9, 4, item="lantern pole")) == ["The ogre takes 7 bludgeoning damage."]
    assert told(play.attack("rowan", "ogre", 7, 4, item="fang")) == ["The ogre takes 7 piercing damage."]
    assert play.attack("rowan", "ogre", item="nothing").refusal == "You don't have that."


def test_a_bow_uses_up_its_arrows():
    play = Play(fighter(carries=("Shortbow", "Arrow")), foe(), round=0)
    play.attack("rowan", "ogre", 2, item="shortbow")
    assert play.attack("rowan", "ogre", item="shortbow").refusal == "You have no arrows."
    assert play.attack("rowan", "ogre", 2).rolls[0].label == "Unarmed Strike attack"


def test_advantage_keeps_the_higher_die_and_any_disadvantage_cancels_it():
    play = Play(fighter(), foe(effects=[Effect(name="prone"), Effect(name="restrained")]))
    roll = play.attack("rowan", "ogre", 3, 15, 1).rolls[0]
    assert ([die.dropped for die in roll.dice], roll.total) == ([True, False], 20)
    play.effect("rowan", '{"condition": "poisoned"}')
    play.turn("rowan")
    assert play.attack("rowan", "ogre", 3).rolls[0].total == 8


def test_a_prone_target_is_harder_to_shoot():
    play = Play(fighter(carries=("Shortbow", "Arrow")), foe(effects=[Effect(name="prone")]))
    assert play.attack("rowan", "ogre", 20, 2).rolls[0].note == "disadvantage: the target is prone"


def test_a_melee_hit_on_the_paralyzed_is_critical():
    play = Play(fighter(), foe(effects=[Effect(name="paralyzed")]))
    play.attack("rowan", "ogre", 2, 10, 4, 4)
    assert play.hp("ogre") == 39


def test_extra_attack_gives_two_attacks_and_action_surge_two_more():
    play = Play(fighter(5), foe())
    assert [play.attack("rowan", "ogre", 2).spent for _ in range(2)] == [False, True]
    assert play.attack("rowan", "ogre").refusal == "You have used your action this turn."
    gone = {"spent": True}
    assert not play.do("rowan", "Action Surge", stage=gone).spent
    assert [play.attack("rowan", "ogre", 2, stage=gone).spent for _ in range(2)] == [False, True]


def test_an_action_spent_elsewhere_leaves_only_the_bonus_action():
    play = Play(fighter(), foe())
    play.hurt("rowan", 9)
    assert play.attack("rowan", "ogre", stage={"spent": True}).refusal
    assert play.do("rowan", "Second Wind", "", 4, stage={"spent": True}).spent
    assert play.hp("rowan") == 8
    assert play.do("rowan", "Second Wind").refusal == "You have used your bonus action this turn."


def test_an_opening_act_has_a_fresh_turn():
    play = Play(fighter(), foe())
    play.attack("rowan", "ogre", 2)
    assert not play.attack("rowan", "ogre", 2, stage={"opening": True}).refusal


def test_a_second_light_weapon_takes_the_bonus_action_and_adds_no_modifier():
    play = Play(fighter(carries=("Shortsword", "Dagger")), foe())
    play.attack("rowan", "ogre", 2, item="shortsword")
    assert play.attack("rowan", "ogre", item="shortsword").refusal
    assert told(play.attack("rowan", "ogre", 10, 3, item="dagger")) == ["The ogre takes 3 piercing damage."]
    assert play.attack("rowan", "ogre", item="dagger").refusal


def test_a_monk_strikes_with_dexterity_and_again_as_a_bonus_action():
    play = Play(hero("ash", "monk", 2, dexterity=16), foe())
    play.attack("ash", "ogre", 10, 6)
    play.attack("ash", "ogre", 10, 1)
    assert play.hp("ogre") == 50 - 9 - 4
    play.turn("ash")
    assert not play.do("ash", "Flurry of Blows", "ogre", 10, 2, 2).spent
    assert (play.hp("ogre"), play.sheet("ash").pool("Focus Points").left) == (32, 1)


def test_sneak_attack_needs_an_ally_or_advantage_and_comes_once_a_turn():
    def rogue():
        return hero("wren", "rogue", 3, ("Shortsword", "Dagger"), dexterity=16)

    alone = Play(rogue(), foe())
    alone.attack("wren", "ogre", 10, 1)
    play = Play(rogue(), fighter(), foe())
    play.attack("wren", "ogre", 10, 1, 6, 6)
    play.attack("wren", "ogre", 10, 1, item="dagger")
    assert (alone.hp("ogre"), play.hp("ogre")) == (46, 50 - 16 - 1)


@pytest.mark.parametrize(("weapon", "dice"), [("Dagger", (1, 6)), ("Handaxe", (1,))])
def test_throwing_a_weapon_does_not_make_it_fit_for_a_sneak_attack(weapon, dice):
    play = Play(hero("wren", "rogue", carries=[weapon]), fighter(), foe())
    for who, x in ("wren", 0), ("rowan", 10), ("ogre", 15):
        play.actors[who].spot.CopyFrom(pb.Spot(in_sight=True, distance=x, x=x))
    assert play.attack("wren", "ogre", 15, *dice, words=f"throw my {weapon}").success


@pytest.mark.parametrize(("charmer", "reacts"), [("rowan", False), ("someone else", True)])
def test_the_charmed_take_no_reaction_that_would_harm_their_charmer(charmer, reacts):
    def charmed():
        rebuke = Spellcasting(ability="charisma", spells=["Hellish Rebuke"], slots=[Slots(level=1, left=1, most=1)])
        return Play(fighter(), foe(effects=[Effect(name="charmed", source=charmer)], spellcasting=rebuke))

    parting = pb.EffectRequest(stage=charmed().stage("rowan", [0]), parting=pb.Parting(foes=["ogre"]))
    assert bool(ENGINE.ApplyEffect(parting).rolls) == reacts
    blow = pb.ActionRequest(stage=charmed().stage("rowan", [14] * 5), targets=["ogre"])
    assert ("The ogre casts Hellish Rebuke." in told(ENGINE.Attack(blow))) == reacts


def test_uncanny_dodge_halves_one_hit_a_round():
    play = Play(hero("wren", "rogue", 5), foe(attacks_per_action=2))
    assert told(play.attack("ogre", "wren", 15, 5))[-1] == "Wren takes 3 bludgeoning damage."
    assert told(play.attack("ogre", "wren", 15, 5)) == ["Wren takes 7 bludgeoning damage."]


def test_rage_adds_damage_and_halves_blows():
    play = Play(hero("ash", "barbarian", carries=["Greataxe"], strength=16), foe())
    assert not play.do("ash", "Rage").spent
    play.attack("ash", "ogre", 10, 5)
    play.attack("ogre", "ash", 15, 5)
    assert (play.hp("ogre"), play.hp("ash")) == (40, 9)


def test_savage_attacker_and_luck_show_the_dice_that_they_drop():
    play = Play(fighter(features=("Savage Attacker", "Luck")), foe())
    hit, damage = play.attack("rowan", "ogre", 1, 12, 2, 7).rolls
    assert (hit.total, damage.total) == (17, 10)


def test_a_multiattack_keeps_to_its_parts():
    bite, claw = (Attack(name=name, bonus=4, damage=[Damage(dice="1d6", type="slashing")]) for name in ("Bite", "Claw"))
    bear = foe("bear", attacks=[bite, claw], multiattack=["Bite", "Claw", "Claw"], attacks_per_action=3)
    play = Play(bear, fighter())
    outcomes = [play.attack("bear", "rowan", 2) for _ in range(3)]
    assert [each.rolls[0].label for each in outcomes] == ["Bite attack", "Claw attack", "Claw attack"]
    assert [each.spent for each in outcomes] == [False, False, True]


def test_pack_tactics_needs_an_ally_and_a_rider_needs_a_small_enough_target():
    bite = Attack(name="Bite", bonus=4, riders=[Rider(condition="prone", largest="medium")])
    play = Play(foe("wolf", attacks=[bite], features=["Pack Tactics"]), foe(size="large"), fighter(), round=0)
    assert told(play.attack("wolf", "rowan", 2, 18)) == ["Rowan falls prone."]
    assert told(play.attack("wolf", "ogre", 18)) == []


def test_a_breath_comes_first_while_it_is_ready_and_recharges_on_its_die():
    fire = [Damage(dice="2d6", type="fire")]
    breath = SaveAction(name="Fire Breath", save="dexterity", dc=12, damage=fire, half=True, targets=3, recharge=5)
    play = Play(foe("drake", save_actions=[breath]), fighter(), hero("ash", "cleric"))
    assert next(iter(play.actions("drake"))) == "Fire Breath"
    play.do("drake", "Fire Breath", "rowan ash", 3, 4, 11, 12)
    assert (play.hp("rowan"), play.hp("ash")) == (12 - 7, 8 - 3)
    play.turn("drake", 4)
    assert play.actions("drake")["Fire Breath"].unavailable == "Fire Breath has yet to recharge."
    play.turn("drake", 5)
    assert not play.actions("drake")["Fire Breath"].unavailable


def test_a_grapple_holds_until_it_is_escaped():
    play = Play(fighter(), foe())
    assert play.do("rowan", "Grapple", "ogre", 12).rolls[0].needed == 13
    assert play.status("ogre").cannot_move
    assert not play.do("ogre", "Escape", "", 12).success
    play.turn("ogre")
    assert play.do("ogre", "Escape", "", 13).success
    assert not play.status("ogre").cannot_move


def test_a_grapple_ends_when_the_grappler_falls():
    play = Play(fighter(), foe())
    play.do("rowan", "Grapple", "ogre", 1)
    assert "The ogre is no longer grappled." in told(play.hurt("rowan", 12))


def test_the_shoved_stand_up_on_their_turn_and_the_huge_stay_put():
    play = Play(fighter(), foe(), foe("giant", size="huge"))
    assert play.do("rowan", "Shove", "giant").refusal == "The giant is too big for you to shove."
    play.do("rowan", "Shove", "ogre", 1)
    assert play.status("ogre").look == "prone"
    assert told(play.turn("ogre", ended="rowan")) == ["The ogre stands up."]


def test_dodge_lasts_until_the_next_turn_and_help_for_one_roll():
    play = Play(fighter(), hero("ash", "cleric"), foe())
    play.do("ash", "Dodge")
    assert not play.attack("ogre", "ash", 20, 2).success
    play.turn("ash", ended="ogre")
    play.do("ash", "Help", "rowan")
    assert play.attack("rowan", "ogre", 2, 3).rolls[0].note == "advantage: helped"
    assert (play.sheet("rowan").effects, play.sheet("ash").effects) == ([], [])


def test_initiative_adds_dexterity_and_ties_go_to_the_nimbler():
    ranks = Play(fighter(dexterity=14), foe(), foe("imp", initiative=5)).initiative(10, 12, 8).ranks
    assert sorted(ranks, key=ranks.get, reverse=True) == ["imp", "rowan", "ogre"]
