"""An action as it is listed, with the code that takes it. One definition serves both, so they can't disagree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd import conditions, effects, harm
from tablestage.runtime.rules.srd.scene import BESIDE, Creature, OutOfReach, Refusal, Scene, capital, listed

Take = Callable[[Scene, list[Creature], str], None]  # The scene, the targets, and the player's words in lower case.


@dataclass(frozen=True)
class Option:
    listing: pb.Action
    take: Take
    threat: float = 0  # About how much damage it does in a turn. A creature that acts by rule takes the highest.
    reach: int = BESIDE


def other(
    name: str,
    words: Sequence[str],
    detail: str,
    unavailable: str,
    take: Take,
    aim: "pb.Action.Aim.ValueType" = pb.Action.NOBODY,
    reach: int = BESIDE,
    *,
    others_only: bool = False,
) -> Option:
    listing = pb.Action(
        id=name.lower(),
        kind=pb.Action.OTHER,
        name=name,
        words=words,
        aim=aim,
        most_targets=int(aim != pb.Action.NOBODY),
        unavailable=unavailable,
        detail=detail,
        others_only=others_only,
    )
    return Option(listing, take, reach=reach)


def nobody(scene: Scene, suits: Callable[[Creature], object], state: str) -> str:
    """Why an action is unavailable, if it suits no one on the stage."""
    return "" if any(map(suits, scene.everyone)) else f"Nobody here is {state}."


def is_hurt(creature: Creature) -> bool:
    return not creature.sheet.dead and bool(harm.missing(creature) or conditions.knocked_out(creature.sheet))


def within(targets: Sequence[Creature], most: int, name: str) -> None:
    if len(targets) > most:
        raise Refusal(f"{name} takes {'one target' if most == 1 else f'at most {most} targets'}.")


def in_range(scene: Scene, target: Creature, feet: int) -> bool:
    return (scene.actor.feet_from(target) or 0) <= feet


def out_of_reach(scene: Scene, target: Creature, name: str, furthest: int, within: int = 0) -> OutOfReach:
    if target.spot and target.spot.in_sight:
        reason = capital(f"{target.name} is {target.spot.distance} feet away, and {name} reaches {furthest}.")
    else:
        reason = f"You have no line of sight to {target.name}."
    mend = " You can move no further: do something else, or say “done”." * (scene.movement < BESIDE)
    return OutOfReach(reason + mend, target.id, within or furthest)


def foes(scene: Scene, targets: Sequence[Creature], most: int, name: str) -> list[Creature]:
    if not targets:
        raise Refusal(f"{name} needs a target.")
    within(targets, most, name)
    if scene.actor in targets:
        raise Refusal("You can't aim that at yourself.")
    living = [each for each in targets if not each.sheet.dead]
    if not living:
        raise Refusal(capital(f"{targets[0].name} is already dead."))
    if fair := [each for each in living if not effects.charmed_by(scene.actor, each)]:
        return fair
    raise Refusal(f"You are charmed by {living[0].name}, and can't bring yourself to.")


def friends(scene: Scene, targets: Sequence[Creature], most: int, name: str) -> list[Creature]:
    within(targets, most, name)
    if living := [each for each in targets or [scene.actor] if not each.sheet.dead]:
        return living
    raise Refusal(capital(f"{targets[0].name} is dead, and beyond that."))


def patients(scene: Scene, targets: Sequence[Creature], most: int, name: str) -> list[Creature]:
    """Healing that would do nothing is refused, so that a slip of the tongue costs no slot or potion."""
    chosen = friends(scene, targets, most, name)
    if hurt := [each for each in chosen if is_hurt(each)]:
        return hurt
    raise Refusal("You are unhurt." if chosen[0] is scene.actor else capital(f"{chosen[0].name} is unhurt."))


def whom(scene: Scene, targets: Sequence[Creature]) -> str:
    names = ["themself" if each is scene.actor else each.name for each in targets]
    if not targets or list(targets) == [scene.actor]:
        return ""
    return f" on {listed(names)}"
