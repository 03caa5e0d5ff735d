"""The Attack action, grappling and shoving, and a stat block's special actions."""

import re
from collections.abc import Iterator
from functools import partial

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd import arms, conditions, d20, economy, effects, gear, harm, hitting, tables
from tablestage.runtime.rules.srd.arms import Strike
from tablestage.runtime.rules.srd.dice import Dice, throw
from tablestage.runtime.rules.srd.options import Option, foes, in_range, other, out_of_reach, whom
from tablestage.runtime.rules.srd.scene import Creature, Refusal, Scene, capital, refuse_if
from tablestage.runtime.rules.srd.sheet import Effect, SaveAction
from tablestage.runtime.rules.srd.terms import SIZES, Ability

_SPARING = re.compile(r"\bknock\w*\b.{0,40}\b(out|unconscious|senseless)\b|\b(knockout|non-?lethal|subdue|pommel)")
_THROWING = re.compile(r"\b(throw|hurl|fling|toss|lob)(s|ing)?\b(?! (myself|an? (punch|blow)))")
_RECKLESS = re.compile(r"\breckless")
_USUAL_RANGE = 30  # Of a special action that gives none.
_DEFENCES: tuple[Ability, Ability] = ("strength", "dexterity")


def attack(scene: Scene, request: pb.ActionRequest) -> None:
    words = request.words.lower()
    targets = scene.targets(request.targets)
    make(_chosen(scene, request, targets, words), scene, targets, words)


def _at_hand(scene: Scene) -> list[Strike]:
    """With a foe at arm's length, a blade comes before a bow."""
    known = arms.strikes(scene.actor)
    return sorted(known, key=lambda each: each.ranged or each.id == arms.UNARMED) if scene.crowded() else known


def _chosen(scene: Scene, request: pb.ActionRequest, targets: list[Creature], words: str) -> Strike:
    known = _at_hand(scene)
    if request.action:
        found = [each for each in known if each.id == request.action]
    elif request.item:
        found = [arms.with_item(scene.actor, item, known) for item in scene.actor.items if item.id == request.item]
    else:
        found = arms.named_in(words, known)
        found = found or [each for each in known if not (each.ranged and _SPARING.search(words))]
    if not found:
        raise Refusal("You have no such attack." if request.action else "You don't have that.")
    if _THROWING.search(words) and scene.actor.spot:
        found = [each.thrown() if request.item or each.is_("thrown") else each for each in found]
    ready = [each for each in found if not obstacle(scene, each)] or found
    near = (each for each in ready if all(in_range(scene, one, each.furthest + scene.movement) for one in targets))
    return next(near, ready[0])


def obstacle(scene: Scene, strike: Strike) -> str:
    turn = scene.actor.sheet.turn
    if reason := economy.unable(scene):
        return reason
    if strike.weapon and strike.weapon.ammunition and scene.actor.player and not _ammunition(scene, strike):
        return f"You have no {strike.weapon.ammunition.lower()}s."
    if strike.is_("loading") and strike.name in turn.attacks and economy.lacking(scene, "action"):
        return f"Your {strike.name.lower()} takes too long to load to shoot again this turn."
    return "" if _as_bonus(scene, strike) else economy.lacking(scene, "attack", strike.name)


def _ammunition(scene: Scene, strike: Strike) -> pb.Item | None:
    wanted = strike.weapon.ammunition if strike.weapon else ""
    return next((item for item in scene.actor.items if (found := tables.entry(item)) and found.name == wanted), None)


def _as_bonus(scene: Scene, strike: Strike) -> bool:
    """Once the Attack action is over, a monk's blow or a second light weapon takes the bonus action."""
    sheet = scene.actor.sheet
    if not economy.lacking(scene, "attack", strike.name) or economy.lacking(scene, "bonus"):
        return False
    if strike.id == arms.UNARMED:
        return "Martial Arts" in sheet.features
    if not strike.item or not strike.is_("light") or gear.outfit(sheet, scene.actor.items).shield:
        return False
    used = [each for each in arms.strikes(scene.actor) if each.is_("light") and each.name in sheet.turn.attacks]
    return any(each.id != strike.id or strike.item.count > 1 for each in used)


def make(strike: Strike, scene: Scene, targets: list[Creature], words: str, told: bool = False) -> None:
    refuse_if(obstacle(scene, strike))
    (target,), actor = foes(scene, targets, 1, "An attack"), scene.actor
    if not in_range(scene, target, strike.furthest):
        raise out_of_reach(scene, target, f"your {strike.name.lower()}", strike.furthest, strike.reach)
    bonus = _as_bonus(scene, strike)
    economy.pay(scene, "bonus" if bonus else "attack", strike.name)
    if actor.player and (shot := _ammunition(scene, strike)):
        scene.use_up(shot)
    if strike.is_("two_handed") and gear.outfit(actor.sheet, actor.items).shield:
        effects.add(scene, actor, effects.until_next_turn(scene, gear.SHIELD_LOWERED, "start", actor))
    if "Reckless Attack" in actor.sheet.features and _RECKLESS.search(words):
        effects.add(scene, actor, effects.until_next_turn(scene, "reckless", "start", actor))
    scene.success = swing(scene, target, strike, words, off_hand=bonus and strike.weapon is not None, told=told)


def swing(
    scene: Scene, target: Creature, strike: Strike, words: str, off_hand: bool = False, told: bool = False
) -> bool:
    """`told` is for an attack within another action, whose hit or miss the host doesn't word."""
    hit, turn = hitting.roll_to_hit(scene, target, strike), scene.actor.sheet.turn
    if told:
        scene.tell("attack", scene.actor, f"'s {strike.name.lower()} {'hits' if hit else 'misses'} {target.name}")
    if scene.fighting:
        turn.hit, turn.critical = (target.id, hit.critical) if hit and not strike.ranged else ("", False)
    if hit:
        hitting.land(scene, target, strike, hit, off_hand, spare=bool(_SPARING.search(words)))
    return hit is not None


def strike_options(scene: Scene) -> Iterator[Option]:
    sheet, threat = scene.actor.sheet, float("inf")
    for strike in _at_hand(scene):
        listing = pb.Action(
            id=strike.id,
            kind=pb.Action.ATTACK,
            name=strike.name,
            aim=pb.Action.FOE,
            most_targets=1,
            item=strike.item.id if strike.item else "",
            unavailable=obstacle(scene, strike),
            detail=strike.detail(sheet),
        )
        # Never above the one before, so that ranking by threat keeps this order.
        threat = min(threat, max(0.5, strike.mean(sheet) * sheet.attacks_per_action))
        yield Option(listing, partial(make, strike), threat)


def wrestling_options(scene: Scene) -> Iterator[Option]:
    reason, detail = economy.lacking(scene, "attack", "Grapple"), f"Strength or Dexterity save, DC {_grip(scene)}"
    yield other("Grapple", ("grapple",), detail, reason, partial(_wrestle, "Grapple"), pb.Action.FOE)
    # Outside a fight it is usually a door or a crate that is shoved.
    words = ("knock prone", *(("shove", "knock down") if scene.fighting else ()))
    yield other("Shove", words, f"{detail}, or prone", reason, partial(_wrestle, "Shove"), pb.Action.FOE)


def _grip(scene: Scene) -> int:
    return 8 + arms.unarmed(scene.actor.sheet).added(scene.actor.sheet) + scene.actor.sheet.proficiency_bonus


def _wrestle(name: str, scene: Scene, targets: list[Creature], _words: str) -> None:
    (target,), actor, dc = foes(scene, targets, 1, name), scene.actor, _grip(scene)
    if SIZES.index(target.sheet.size) > SIZES.index(actor.sheet.size) + 1:
        raise Refusal(capital(f"{target.name} is too big for you to {name.lower()}."))
    economy.pay(scene, "attack", name)
    scene.tell("action", actor, f"tries to {name.lower()} {target.name}")
    best = max(_DEFENCES, key=lambda ability: sum(value for _, value in d20.save_modifiers(target.sheet, ability)))
    if d20.save(scene, target, best, dc):
        scene.tell("save", target, "twists away" if name == "Grapple" else "stays upright")
    else:
        effect = Effect(name="grappled", source=actor.id, dc=dc) if name == "Grapple" else Effect(name="prone")
        scene.success = effects.add(scene, target, effect)


def special_options(scene: Scene) -> Iterator[Option]:
    sheet = scene.actor.sheet
    for action in {each.name.lower(): each for each in sheet.save_actions}.values():
        pool = sheet.pool(action.name)
        reason = economy.lacking(scene, "action")
        reason = reason or ("" if action.ready else f"{action.name} has yet to recharge.")
        reason = reason or (f"You have no use of {action.name} left." if pool and not pool.left else "")
        harms = [f"{each.dice} {each.type}" for each in action.damage] + [each.condition for each in action.riders]
        listing = pb.Action(
            id=f"special:{action.name}",
            kind=pb.Action.OTHER,
            name=action.name,
            words=[action.name.lower()],
            aim=pb.Action.FOE,
            most_targets=action.targets,
            unavailable=reason,
            detail=", ".join([f"{action.save.title()} save, DC {action.dc}", *harms]),
        )
        mean = sum(Dice.of(each.dice).mean for each in action.damage)
        yield Option(
            listing,
            partial(_special, action),
            mean + (1000 if action.recharge or pool else 0),
            action.reach or _USUAL_RANGE,
        )


def _special(action: SaveAction, scene: Scene, targets: list[Creature], _words: str) -> None:
    actor, victims = scene.actor, foes(scene, targets, action.targets, action.name)
    economy.pay(scene, "action")
    action.ready = action.recharge is None
    if pool := actor.sheet.pool(action.name):
        pool.left -= 1
    scene.tell("action", actor, f"uses {action.name}{whom(scene, victims)}")
    hitting.reveal(scene)
    wounds = [(throw(scene, actor, f"{each.type} damage", Dice.of(each.dice)), each.type) for each in action.damage]
    at_stake = {state for each in action.riders for state in conditions.brought_by(each.condition)}
    for victim in victims:
        if d20.save(scene, victim, action.save, action.dc, at_stake):
            scene.tell("save", victim, f"makes the {action.save.title()} save")
            harm.hurt(scene, victim, harm.halved(wounds) if action.half else [])
            continue
        scene.success = True
        scene.tell("save", victim, f"fails the {action.save.title()} save")
        harm.hurt(scene, victim, wounds)
        for rider in action.riders:
            filled = rider.model_copy(update={"save": rider.save or action.save, "dc": rider.dc or action.dc})
            hitting.inflict(scene, victim, filled, action.name)
