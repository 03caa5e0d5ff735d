"""A host in miniature for the SRD engine: it chooses the dice, checks the receipts, and keeps the sheets."""

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd import tables
from tablestage.runtime.rules.srd.engine import SrdEngine
from tablestage.runtime.rules.srd.levelling import build
from tablestage.runtime.rules.srd.sheet import Abilities, Attack, Damage, HitPoints, Sheet
from tablestage.runtime.rules.translating import rolls_of, standing_of

ENGINE = SrdEngine()


def item(name, count=1):
    made = tables.goods(name, count) if tables.named(name) else pb.Item(name=name, count=count)
    made.id = name.lower()
    return made


def hero(name, character_class, level=1, carries=(), skills=(), features=(), spells=(), **scores):
    sheet = build(character_class, Abilities(**scores), skills, level, features)
    if spells:
        sheet.spellcasting.spells += spells
    items = [item(each) if isinstance(each, str) else item(*each) for each in carries]
    return pb.Actor(id=name, name=name.title(), sheet_json=sheet.model_dump_json(), items=items, player=True, side="us")


def foe(name="ogre", hp=50, **fields):
    """Armour class 12, no modifiers, and a club at +4 for 1d6+2."""
    club = Attack(name="Club", bonus=4, damage=[Damage(dice="1d6+2", type="bludgeoning")])
    sheet = Sheet(hit_points=HitPoints(current=hp, maximum=hp), **{"armor_class": 12, "attacks": [club], **fields})
    return pb.Actor(id=name, name=f"the {name}", sheet_json=sheet.model_dump_json(), side="them")


def told(outcome):
    return [event.text for event in outcome.events]


class Play:
    """`dice` are the faces that will show, in order. A call must use them all, and no more."""

    def __init__(self, *actors, round=1):
        self.actors = {each.id: each for each in actors}
        self.round, self.minute = round, 600

    def sheet(self, who):
        return Sheet.model_validate_json(self.actors[who].sheet_json)

    def hp(self, who):
        return self.sheet(who).hit_points.current

    def slots(self, who):
        return [each.left for each in self.sheet(who).spellcasting.slots]

    def stage(self, who, draws=(), **more):
        others = [each for each in self.actors.values() if each.id != who]
        return pb.Stage(
            actor=self.actors[who], others=others, minute=self.minute, round=self.round, draws=draws, **more
        )

    def status(self, who):
        return ENGINE.GetStatus(self.stage(who))

    def actions(self, who):
        return {each.name: each for each in ENGINE.ListActions(self.stage(who)).actions}

    def armor_class(self, who):
        return next(each.value for each in self.status(who).figures if each.label == "Armor class")

    def call(self, method, request):
        outcome = method(request)
        rolls_of(outcome.rolls, request.stage.draws)
        for change in outcome.changes:
            standing_of(change.status)
            self.actors[change.id].sheet_json = change.sheet_json
            self.sheet(change.id)
        for change in outcome.items:
            self._move(change)
        self.minute += outcome.minutes
        return outcome

    def _move(self, change):
        items = self.actors[change.holder].items
        held = next((each for each in items if each.name == change.item.name), None)
        if held is None:
            assert change.gained
            held = items.add(id=change.item.name, name=change.item.name, stats_json=change.item.stats_json)
        held.count += change.item.count if change.gained else -change.item.count
        if not held.count:
            items.remove(held)

    def _rolled(self, method, kind, who, dice, stage=None, **fields):
        request = kind(stage=self.stage(who, [face - 1 for face in dice], **stage or {}), **fields)
        outcome = self.call(method, request)
        if not outcome.refusal:
            assert [die.value for roll in outcome.rolls for die in roll.dice] == list(dice)
        return outcome

    def attack(self, who, target, *dice, stage=None, **fields):
        return self._rolled(ENGINE.Attack, pb.ActionRequest, who, dice, stage, targets=[target], **fields)

    def do(self, who, name, targets="", *dice, words="", stage=None):
        action = self.actions(who)[name]
        method = ENGINE.Cast if action.kind == pb.Action.CAST else ENGINE.TakeAction
        fields = {"action": action.id, "targets": targets.split(), "words": words}
        return self._rolled(method, pb.ActionRequest, who, dice, stage, **fields)

    def check(self, who, deed, *dice, difficulty=pb.CheckRequest.MEDIUM, skill=""):
        fields = {"deed": deed, "difficulty": difficulty, "skill": skill}
        return self._rolled(ENGINE.ResolveCheck, pb.CheckRequest, who, dice, **fields)

    def effect(self, who, effect_json, *dice):
        return self._rolled(ENGINE.ApplyEffect, pb.EffectRequest, who, dice, effect_json=effect_json)

    def hurt(self, who, amount, *dice, type="force"):
        return self.effect(who, f'{{"damage": {amount}, "type": "{type}"}}', *dice)

    def change(self, who, coin, count):
        return self._rolled(ENGINE.ApplyEffect, pb.EffectRequest, who, (), make_change=item(coin, count))

    def initiative(self, *dice):
        first = next(iter(self.actors))
        return self._rolled(ENGINE.RollInitiative, pb.InitiativeRequest, first, dice, rollers=list(self.actors))

    def turn(self, who, *dice, ended=""):
        return self._rolled(ENGINE.StartTurn, pb.TurnRequest, who, dice, ended=ended)

    def end(self, *defeated):
        first, fallen = next(iter(self.actors)), [self.actors[each] for each in defeated]
        outcome = self._rolled(ENGINE.EndFight, pb.FightEndRequest, first, (), defeated=fallen)
        self.round = 0
        return outcome
