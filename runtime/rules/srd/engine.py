"""The bundled engine's calls. Each reads its stage into a scene, lets the rules work, and returns what differs."""

from collections.abc import Callable, Iterable
from functools import cached_property

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.serving import Unreadable
from tablestage.runtime.rules.srd import (
    attacks,
    checks,
    coins,
    conditions,
    economy,
    effects,
    pack_effects,
    spells,
    toolbox,
    turns,
)
from tablestage.runtime.rules.srd.actions import common_options
from tablestage.runtime.rules.srd.casting import spell_options
from tablestage.runtime.rules.srd.character_calls import ATTRIBUTION, CharacterCalls, ready_made
from tablestage.runtime.rules.srd.features import feature_options
from tablestage.runtime.rules.srd.footwork import footwork_options, part_from
from tablestage.runtime.rules.srd.options import Option, in_range, out_of_reach
from tablestage.runtime.rules.srd.rests import rest_options
from tablestage.runtime.rules.srd.scene import Creature, OutOfReach, Refusal, Scene, refuse_if
from tablestage.runtime.rules.srd.sheet import SCHEMA_VERSION, Turn
from tablestage.runtime.rules.srd.status import status_of

_HEALING = ("Lay on Hands", "Cure Wounds", "Healing Word", "Potion of healing")  # What a plain "heal" means.
_FEATURES = ("action surge", "bardic inspiration", "flurry of blows", "lay on hands")


class SrdEngine(CharacterCalls):
    def Describe(self, _request: pb.DescribeRequest) -> pb.Description:
        return self._description

    @cached_property
    def _description(self) -> pb.Description:
        return pb.Description(
            name="srd5",
            title="Fifth edition (SRD 5.2), levels 1 to 5",
            schema_version=SCHEMA_VERSION,
            attribution=ATTRIBUTION,
            ready_made=ready_made(),
            tools=toolbox.offered(),
            reserved=[*spells.reserved(), *_FEATURES],
        )

    def GetStatus(self, stage: pb.Stage) -> pb.Status:
        effects.expire(scene := Scene(stage))  # Only the clock: a host may ask about someone alone.
        return status_of(scene.actor.sheet, scene.actor.items)

    def ListActions(self, stage: pb.Stage) -> pb.Actions:
        scene = _scene(stage)
        options = [*attacks.special_options(scene), *attacks.strike_options(scene), *spell_options(scene)]
        if not scene.actor.player:
            options.sort(key=lambda each: -each.threat)
        listed = [each.listing for each in (*options, *_others(scene))]
        healing = [each for name in _HEALING for each in listed if each.name == name]
        if healing:
            min(healing, key=lambda each: bool(each.unavailable)).words.append("heal")
        return pb.Actions(actions=listed)

    def ResolveCheck(self, request: pb.CheckRequest) -> pb.Outcome:
        return _act(request.stage, lambda scene: checks.resolve(scene, request))

    def Attack(self, request: pb.ActionRequest) -> pb.Outcome:
        return _act(request.stage, lambda scene: attacks.attack(scene, request))

    def Cast(self, request: pb.ActionRequest) -> pb.Outcome:
        return _act(
            request.stage, lambda scene: _take(scene, spell_options(scene), request, "You don't know that spell.")
        )

    def TakeAction(self, request: pb.ActionRequest) -> pb.Outcome:
        def take(scene: Scene) -> None:
            _take(scene, [*attacks.special_options(scene), *_others(scene)], request, "You can't do that now.")

        return _act(request.stage, take)

    def ApplyEffect(self, request: pb.EffectRequest) -> pb.Outcome:
        if request.HasField("parting"):
            return _settle(request.stage, lambda scene: part_from(scene, scene.targets(request.parting.foes)))
        if request.HasField("make_change"):
            return _settle(request.stage, lambda scene: coins.make_change(scene, request.make_change))
        return _settle(request.stage, lambda scene: pack_effects.apply(scene, request.effect_json))

    def RollInitiative(self, request: pb.InitiativeRequest) -> pb.Outcome:
        def roll(scene: Scene) -> None:
            for id in dict.fromkeys(request.rollers):
                if (roller := scene.find(id)) is None:
                    raise Unreadable(f"The roller {id!r} is not on the stage with a sheet.")
                turns.roll_initiative(scene, roller)

        return _settle(request.stage, roll)

    def StartTurn(self, request: pb.TurnRequest) -> pb.Outcome:
        def start(scene: Scene) -> None:
            if ended := scene.find(request.ended):
                turns.end_turn(scene, ended)
            turns.start_turn(scene)
            scene.spent = bool(conditions.idle(scene.actor.sheet))

        return _settle(request.stage, start)

    def EndFight(self, request: pb.FightEndRequest) -> pb.Outcome:
        defeated = [Creature.of(each) for each in request.defeated if each.sheet_json]
        return _settle(request.stage, lambda scene: turns.end_fight(scene, defeated))


def _scene(stage: pb.Stage) -> Scene:
    scene = Scene(stage)
    if stage.opening or not scene.fighting:
        scene.actor.sheet.turn = Turn()
    effects.catch_up(scene)
    return scene


def _settle(stage: pb.Stage, rule: Callable[[Scene], None]) -> pb.Outcome:
    scene = _scene(stage)
    try:
        rule(scene)
    except OutOfReach as refusal:
        return pb.Outcome(refusal=str(refusal), approach=refusal.approach)
    except Refusal as refusal:
        return pb.Outcome(refusal=str(refusal))
    return scene.outcome()


def _act(stage: pb.Stage, rule: Callable[[Scene], None]) -> pb.Outcome:
    def act(scene: Scene) -> None:
        rule(scene)
        scene.spent = economy.spent(scene)

    return _settle(stage, act)


def _others(scene: Scene) -> list[Option]:
    return [
        *feature_options(scene),
        *attacks.wrestling_options(scene),
        *common_options(scene),
        *footwork_options(scene),
        *rest_options(scene),
    ]


def _take(scene: Scene, options: Iterable[Option], request: pb.ActionRequest, unknown: str) -> None:
    option = next((each for each in options if each.listing.id == request.action), None)
    if option is None:
        raise Refusal(unknown)
    if option.listing.kind != pb.Action.CAST:  # A spell's words may change its price, so it checks for itself.
        refuse_if(option.listing.unavailable)
    aimed = option.listing.aim != pb.Action.NOBODY
    targets = scene.targets(request.targets) if aimed else []
    near = [each for each in targets if in_range(scene, each, option.reach)]
    # Any other refusal comes first, so that nobody walks over for nothing.
    option.take(scene, near or targets, request.words.lower())
    if targets and not near:
        raise out_of_reach(scene, targets[0], option.listing.name, option.reach)
