"""The class features that a player chooses to use. Those that work by themselves are where their rule is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd import arms, attacks, conditions, economy, effects, harm
from tablestage.runtime.rules.srd.dice import Dice, throw
from tablestage.runtime.rules.srd.options import Option, Take, foes, friends, is_hurt, nobody, other, patients, whom
from tablestage.runtime.rules.srd.scene import BESIDE, Creature, Refusal, Scene

_CURING_POISON = 5


@dataclass(frozen=True)
class Feature:
    name: str
    cost: economy.Cost
    detail: str
    take: Take
    pool: str = ""
    drain: int = 1
    aim: "pb.Action.Aim.ValueType" = pb.Action.NOBODY
    also: tuple[str, ...] = ()  # Words for it, besides its name.


def feature_options(scene: Scene) -> Iterator[Option]:
    for feature in _FEATURES:
        if feature.name in scene.actor.sheet.features:
            words, detail = (feature.name.lower(), *feature.also), feature.detail
            detail += ", bonus action" * (feature.cost == "bonus")
            inspires = feature.name == "Bardic Inspiration"
            reach = 60 if inspires else BESIDE
            yield other(
                feature.name,
                words,
                detail,
                _obstacle(scene, feature),
                partial(_use, feature),
                feature.aim,
                reach,
                others_only=inspires,
            )


def _obstacle(scene: Scene, feature: Feature) -> str:
    sheet = scene.actor.sheet
    if reason := economy.lacking(scene, feature.cost):
        return reason
    if feature.pool and not ((pool := sheet.pool(feature.pool)) and pool.left):
        return f"You have no {feature.pool} left until you rest."
    if feature.name == "Second Wind" and not harm.missing(scene.actor):
        return "You are unhurt."
    if feature.name == "Rage" and sheet.has("raging"):
        return "You are already raging."
    if feature.name == economy.SURGE and (not scene.fighting or economy.SURGE in sheet.turn.once):
        return "Action Surge works once a turn, in a fight."
    if feature.name == "Lay on Hands":
        return nobody(scene, lambda each: is_hurt(each) or each.sheet.has("poisoned"), "hurt")
    return ""


def _use(feature: Feature, scene: Scene, targets: list[Creature], words: str) -> None:
    economy.pay(scene, feature.cost)
    if pool := scene.actor.sheet.pool(feature.pool):
        pool.left -= feature.drain
    feature.take(scene, targets, words)


def _second_wind(scene: Scene, _targets: list[Creature], _words: str) -> None:
    actor = scene.actor
    scene.tell("feature", actor, "uses Second Wind")
    harm.heal(scene, actor, throw(scene, actor, "Second Wind", Dice(1, 10), [("level", actor.sheet.level)]))


def _surge(scene: Scene, _targets: list[Creature], _words: str) -> None:
    turn = scene.actor.sheet.turn
    turn.extra_actions, turn.once = 1, [*turn.once, economy.SURGE]
    scene.tell("feature", scene.actor, "uses Action Surge")


def _rage(scene: Scene, _targets: list[Creature], _words: str) -> None:
    effects.stop_concentrating(scene, scene.actor)
    effects.add(scene, scene.actor, effects.lasting(scene, "raging", 100, scene.actor))


def _reckless(scene: Scene, _targets: list[Creature], _words: str) -> None:
    scene.tell("feature", scene.actor, "throws caution aside")
    effects.add(scene, scene.actor, effects.until_next_turn(scene, "reckless", "start", scene.actor))


def _aim(scene: Scene, _targets: list[Creature], _words: str) -> None:
    scene.tell("feature", scene.actor, "takes steady aim")
    effects.add(scene, scene.actor, effects.until_next_turn(scene, "aiming", "start", scene.actor))


def _lay_on_hands(scene: Scene, targets: list[Creature], words: str) -> None:
    pool = scene.actor.sheet.pool("Lay on Hands")
    assert pool is not None
    (patient,) = (friends if "poison" in words else patients)(scene, targets, 1, "Lay on Hands")
    scene.tell("feature", scene.actor, f"uses Lay on Hands{whom(scene, [patient])}")
    if "poison" in words:
        if not patient.sheet.has("poisoned") or pool.left < _CURING_POISON:
            raise Refusal(f"That takes {_CURING_POISON} points of Lay on Hands, and someone who is poisoned.")
        pool.left -= _CURING_POISON
        effects.end(scene, patient, effects.named(patient, "poisoned"))
        return
    asked = re.search(r"\b(?:for|with) ([1-9]\d{0,3})\b|\b([1-9]\d{0,3}) (?:hit points?|hp|points?)\b", words)
    amount = max(1, min(pool.left, harm.missing(patient), int(asked[1] or asked[2]) if asked else pool.left))
    pool.left -= amount
    harm.heal(scene, patient, amount)


def _inspire(scene: Scene, targets: list[Creature], _words: str) -> None:
    (ally,) = friends(scene, targets, 1, "Bardic Inspiration")
    if ally is scene.actor or ally.sheet.has("inspired"):
        raise Refusal("Bardic Inspiration is for someone else, who has none yet.")
    gift = effects.lasting(scene, "inspired", 600, scene.actor)
    gift.amount = 8 if scene.actor.sheet.level >= 5 else 6
    scene.tell("feature", scene.actor, f"uses Bardic Inspiration on {ally.name}")
    effects.add(scene, ally, gift)


def _flurry(scene: Scene, targets: list[Creature], words: str) -> None:
    (target,) = foes(scene, targets, 1, "Flurry of Blows")
    scene.tell("feature", scene.actor, f"uses Flurry of Blows on {target.name}")
    for _ in range(2):
        if not (target.sheet.dead or conditions.knocked_out(target.sheet) or economy.unable(scene)):
            scene.success |= attacks.swing(scene, target, arms.unarmed(scene.actor.sheet), words, told=True)


_FRIEND, _FOE = pb.Action.FRIEND, pb.Action.FOE
_FEATURES = (
    Feature("Second Wind", "bonus", "1d10 + level hit points", _second_wind, "Second Wind"),
    Feature(economy.SURGE, "free", "one more action", _surge, economy.SURGE),
    Feature("Rage", "bonus", "+2 damage, and resistance to weapons", _rage, "Rage"),
    Feature("Reckless Attack", "free", "advantage for you and against you", _reckless),
    Feature("Steady Aim", "bonus", "advantage on your next attack", _aim),
    Feature("Lay on Hands", "bonus", "heals", _lay_on_hands, "Lay on Hands", 0, _FRIEND, ("lay hands",)),
    Feature("Bardic Inspiration", "bonus", "a die for an ally", _inspire, "Bardic Inspiration", 1, _FRIEND),
    Feature("Flurry of Blows", "bonus", "two unarmed strikes", _flurry, "Focus Points", 1, _FOE, ("flurry",)),
)
