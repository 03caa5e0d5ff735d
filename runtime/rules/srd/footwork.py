"""Dash, Disengage and opportunity attacks. They exist only on a grid."""

from collections.abc import Iterator, Sequence
from functools import partial

from tablestage.runtime.rules.srd import arms, attacks, conditions, economy, effects
from tablestage.runtime.rules.srd.options import Option, other
from tablestage.runtime.rules.srd.scene import Creature, Scene

_DISENGAGED = "Disengage"


def footwork_options(scene: Scene) -> Iterator[Option]:
    if not (scene.fighting and scene.actor.spot):
        return
    feet = conditions.speed(scene.actor.sheet)
    for name, detail, deed in (
        (conditions.DASHED, f"move {feet} feet further", "dashes"),
        (_DISENGAGED, "move without drawing opportunity attacks", "disengages"),
    ):
        nimble = {"Cunning Action", *["Nimble Escape"] * (name == _DISENGAGED)} & {*scene.actor.sheet.features}
        cost: economy.Cost = "bonus" if nimble and not economy.lacking(scene, "bonus") else "action"
        reason = economy.lacking(scene, cost) or "You can't move." * (not feet)
        option = other(
            name,
            (name.lower(),),
            detail + ", bonus action" * (cost == "bonus"),
            reason,
            partial(_take, name, cost, deed),
        )
        option.listing.extra_feet, option.listing.withdraws = feet * (name != _DISENGAGED), name == _DISENGAGED
        yield option


def _take(name: str, cost: economy.Cost, deed: str, scene: Scene, _targets: list[Creature], _words: str) -> None:
    economy.pay(scene, cost)
    scene.actor.sheet.turn.once.append(name)
    scene.tell("action", scene.actor, deed)


def part_from(scene: Scene, foes: Sequence[Creature]) -> None:
    """Each foe's reaction is one melee attack, for which it is the scene's actor."""
    mover = scene.actor
    for foe in () if _DISENGAGED in mover.sheet.turn.once or mover.sheet.has("invisible") else foes:
        if conditions.can_react(foe.sheet) and not (conditions.idle(mover.sheet) or effects.charmed_by(foe, mover)):
            foe.sheet.turn.once.append(conditions.REACTED)
            scene.tell("attack", foe, f"strikes as {mover.name} moves away")
            scene.actor = foe
            attacks.swing(scene, mover, next(each for each in arms.strikes(foe) if not each.ranged), "", told=True)
            scene.actor = mover
