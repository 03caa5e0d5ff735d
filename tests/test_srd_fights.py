"""Random fights between every class, with every spell, and the SRD's monsters."""

import random

import pytest

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd import monsters, spells
from tablestage.runtime.rules.srd.classes import CLASSES
from tablestage.runtime.rules.srd.spell_rules import REACTIONS, RULES
from tablestage.runtime.rules.srd.terms import ABILITIES
from tests.srd_play import ENGINE, Play, hero

METHODS = {pb.Action.ATTACK: ENGINE.Attack, pb.Action.CAST: ENGINE.Cast, pb.Action.OTHER: ENGINE.TakeAction}
KIT = ("Dagger", "Greataxe", "Shortsword", "Light Crossbow", ("Bolt", 3), "Shield", "Chain Shirt", "Potion of Healing")
WORDS = ("", "", "", "at level 3", "to knock it out", "recklessly", "cold", "poison")
TRAITS = ("Luck", "Savage Attacker", "Alert", "Brave")


class Brawl(Play):
    def __init__(self, rng, *actors):
        super().__init__(*actors)
        self.rng, self.draws = rng, [rng.getrandbits(48) for _ in range(1024)]

    def send(self, method, kind, who, **fields):
        first = self.rng.randrange(512)
        request = kind(stage=self.stage(who, self.draws[first : first + 512]), **fields)
        again = method(request)
        outcome = self.call(method, request)
        assert outcome == again
        assert not outcome.refusal or outcome == pb.Outcome(refusal=outcome.refusal)
        assert not (self.round and outcome.minutes)
        assert all(each.text[0].isupper() and each.text.endswith(".") for each in outcome.events)
        for change in outcome.changes:
            sheet = self.sheet(change.id)
            assert (change.status.standing == pb.Status.DEAD) == sheet.dead
            assert not (sheet.hit_points.current and (sheet.dead or sheet.death_saves))
            assert not (sheet.concentration and change.status.standing != pb.Status.ABLE)
        return outcome

    def available(self, who):
        return [each for each in ENGINE.ListActions(self.stage(who)).actions if not each.unavailable]

    def take(self, who, action, targets, words=""):
        return self.send(METHODS[action.kind], pb.ActionRequest, who, action=action.id, targets=targets, words=words)

    def improvise(self, who):
        if not (actions := self.available(who)):
            return True
        action = self.rng.choice(actions)
        targets = self.rng.sample(
            list(self.actors), min(len(self.actors), self.rng.randint(1, action.most_targets or 1))
        )
        return self.take(who, action, targets, self.rng.choice(WORDS)).spent


def creature(name, id):
    return pb.Actor(id=id, name=f"the {name.lower()}", sheet_json=monsters.monster(name).model_dump_json(), side="them")


def adventurer(rng, id):
    character_class = rng.choice(list(CLASSES))
    knows = rng.sample([*RULES, *REACTIONS, "Alarm"], 25) if CLASSES[character_class].magic else ()
    scores = {ability: rng.randint(6, 18) for ability in ABILITIES}
    level, kit, traits = rng.choice((1, 3, 5, 5)), rng.sample(KIT, 4), rng.sample(TRAITS, 1)
    return hero(id, character_class, level, kit, features=traits, spells=knows, **scores)


def brawl(seed):
    rng = random.Random(seed)
    modest = [name for name in monsters.names() if monsters.monster(name).challenge <= 4]
    foes = [creature(rng.choice(modest), id) for id in ("x", "y")]
    play = Brawl(rng, *(adventurer(rng, id) for id in ("ash", "rowan", "wren")), *foes)
    ranks = play.send(ENGINE.RollInitiative, pb.InitiativeRequest, "ash", rollers=list(play.actors)).ranks
    ended = ""
    for who in sorted(ranks, key=ranks.get, reverse=True) * 4:
        spent, ended = play.send(ENGINE.StartTurn, pb.TurnRequest, who, ended=ended).spent, who
        for _ in range(4):
            spent = spent or play.improvise(who)
    play.send(ENGINE.EndFight, pb.FightEndRequest, "ash", defeated=foes)
    play.round = 0
    for who in list(play.actors) * 2:
        play.improvise(who)
    return play


@pytest.mark.parametrize("seed", range(12))
def test_a_random_fight_keeps_receipts_true_sheets_valid_and_answers_repeatable(seed):
    play = brawl(seed)
    assert all(play.sheet(who).turn == type(play.sheet(who).turn)() for who in play.actors)


def test_every_monster_can_take_its_turn_by_rule():
    rng = random.Random(0)
    for name in monsters.names():
        play = Brawl(rng, creature(name, "it"), creature("Tarrasque", "prey"), creature("Commoner", "other"))
        for _ in range(10):
            action = next(each for each in play.available("it") if each.aim == pb.Action.FOE)
            outcome = play.take("it", action, ["prey"])
            assert not outcome.refusal, name
            if outcome.spent:
                break
        assert outcome.spent, name


@pytest.mark.parametrize("name", sorted(RULES.keys() - {"Revivify", "Spare the Dying", "Dispel Magic"}))
def test_every_covered_spell_can_be_cast_and_run_its_course(name):
    beast, wren = creature("Mammoth", "beast"), hero("wren", "wizard", 5, spells=[name], intelligence=18)
    play = Brawl(random.Random(name), wren, creature("Gladiator", "foe"), beast)
    play.round = 0 if spells.spell(name).minutes else 1
    play.effect("foe", '{"damage": 9, "condition": "poisoned"}')
    assert not play.take("wren", play.actions("wren")[name], ["beast" if "Animal" in name else "foe"]).refusal
    for who, ended in (("foe", "wren"), ("wren", "foe")) * 2:
        play.send(ENGINE.StartTurn, pb.TurnRequest, who, ended=ended)
    play.end()
    play.minute += 2 * 24 * 60
    play.send(ENGINE.ResolveCheck, pb.CheckRequest, "wren", deed="climb")
    assert play.sheet("wren").concentration is None
    assert {each.name for who in play.actors for each in play.sheet(who).effects} <= {"prayed for"}
