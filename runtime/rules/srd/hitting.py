"""An attack roll and its damage, for weapons and spells alike."""

from dataclasses import dataclass

from tablestage.runtime.rules.srd import conditions, d20, economy, effects, harm, reactions
from tablestage.runtime.rules.srd.arms import UNARMED, Strike
from tablestage.runtime.rules.srd.dice import Dice, Modifiers, throw
from tablestage.runtime.rules.srd.gear import armor_class
from tablestage.runtime.rules.srd.scene import BESIDE, Creature, Scene
from tablestage.runtime.rules.srd.sheet import Effect, Rider
from tablestage.runtime.rules.srd.terms import SIZES, DamageType

_EXPOSED = ("blinded", "paralyzed", "petrified", "restrained", "stunned", "unconscious", "outlined", "reckless")
_OTHERWORLDLY = ("aberration", "celestial", "elemental", "fey", "fiend", "undead")


@dataclass(frozen=True)
class Hit:
    critical: bool
    lean: int


def roll_to_hit(scene: Scene, target: Creature, strike: Strike) -> Hit | None:
    attacker, odds = scene.actor, _odds(scene, target, strike)
    needed = armor_class(target.sheet, target.items)
    roll = d20.d20_roll(scene, attacker, f"{strike.name} attack", strike.to_hit, needed, odds)
    effects.end(scene, attacker, effects.named(attacker, "helped", "aiming", "shaken"))
    effects.end(scene, target, effects.named(target, "illuminated"))
    reveal(scene)
    face = d20.natural(roll)
    critical = face >= (19 if strike.ability and "Improved Critical" in attacker.sheet.features else 20)
    notes = [roll.note, "a natural 1 misses" * (face == 1)]
    roll.success = critical or (roll.success and face != 1)
    if roll.success and not critical and roll.total < needed + 5 and reactions.raise_shield(scene, target):
        roll.needed, roll.success = needed + 5, False
    if roll.success and not strike.ranged and conditions.states(target.sheet) & {"paralyzed", "unconscious"}:
        critical = True
    roll.note = "; ".join(filter(None, [*notes, "critical hit" * critical]))[:500]
    return Hit(critical, odds.lean) if roll.success else None


def reveal(scene: Scene) -> None:
    """The Invisibility spell ends when its bearer attacks, does damage or casts."""
    effects.end(scene, scene.actor, [each for each in scene.actor.sheet.effects if each.cause == "Invisibility"])


def _odds(scene: Scene, target: Creature, strike: Strike) -> d20.Odds:
    attacker = scene.actor
    sheet, mine, theirs = attacker.sheet, conditions.states(attacker.sheet), conditions.states(target.sheet)
    odds = d20.Odds(worse=d20.hindrances(scene, attacker))
    odds.better += [f"the target is {state}" for state in (*_EXPOSED, "illuminated") if state in theirs]
    odds.better += [state for state in ("helped", "aiming") if state in mine]
    odds.worse += [state for state in ("blinded", "prone", "restrained", "shaken") if state in mine]
    feet = attacker.feet_from(target) if strike.ranged else None
    if "prone" in theirs:
        far = strike.ranged if feet is None else feet > BESIDE
        (odds.worse if far else odds.better).append("the target is prone")
    if feet and feet > strike.reach:
        odds.worse.append("long range")
    if strike.ranged and scene.crowded():
        odds.worse.append("a foe is within 5 feet")
    if "invisible" in mine and "outlined" not in mine:
        odds.better.append("invisible")
    if "invisible" in theirs and "outlined" not in theirs:
        odds.worse.append("the target is invisible")
    if "blurred" in theirs or ("warded" in theirs and sheet.creature_type.lower() in _OTHERWORLDLY):
        odds.worse.append("the target is warded")
    if conditions.dodging(target.sheet):
        odds.worse.append("the target is dodging")
    if (holds := effects.named(attacker, "grappled")) and all(hold.source != target.id for hold in holds):
        odds.worse.append("grappled")
    if "Pack Tactics" in sheet.features and scene.flanked(attacker, target):
        odds.better.append("Pack Tactics")
    if strike.ability == "strength" and "reckless" in mine:
        odds.better.append("reckless")
    if "enfeebled" in mine and not strike.ranged and strike.ability != "dexterity":
        odds.worse.append("enfeebled")
    if strike.is_("heavy") and sheet.abilities.score("dexterity" if strike.ranged else "strength") < 13:
        odds.worse.append("a heavy weapon")
    return odds


def land(scene: Scene, target: Creature, strike: Strike, hit: Hit, off_hand: bool = False, spare: bool = False) -> int:
    """Returns the damage that was taken."""
    attacker, wounds = scene.actor, harm.Wounds()
    for index, (dice, kind) in enumerate(strike.damage):
        added = () if index else _added(scene, strike, off_hand)
        if not index and strike.weapon and dice.count and economy.once(scene, attacker.sheet, "Savage Attacker"):
            wounds.append((_best_of_two(scene, dice, kind, added, hit.critical), kind))
        else:
            wounds.append((throw(scene, attacker, f"{kind} damage", dice, added, hit.critical), kind))
    for label, dice, kind in _extras(scene, target, strike, hit) if wounds else ():
        wounds.append((throw(scene, attacker, f"{label} damage", dice, critical=hit.critical), kind))
    if wounds and reactions.dodge_uncannily(scene, target):
        wounds = harm.halved(wounds)
    taken = harm.hurt(scene, target, wounds, hit.critical, spare and not strike.ranged)
    for rider in strike.riders:
        if not (target.sheet.dead or (rider.save and rider.dc and _shrugs_off(scene, target, rider))):
            inflict(scene, target, rider, strike.name)
    if taken:
        reactions.rebuke(scene, target)
    return taken


def _added(scene: Scene, strike: Strike, off_hand: bool) -> list[tuple[str, int]]:
    sheet, added = scene.actor.sheet, []
    if strike.ability:
        bonus = strike.added(sheet)
        added.append((strike.ability.title(), min(0, bonus) if off_hand else bonus))
        added.append(("Rage", 2 * (strike.ability == "strength" and sheet.has("raging"))))
    if sheet.has("enfeebled"):
        added.append(("enfeebled", -throw(scene, scene.actor, "Ray of Enfeeblement", Dice(1, 8))))
    return added


def _best_of_two(scene: Scene, dice: Dice, kind: DamageType, added: Modifiers, critical: bool) -> int:
    first, second = (scene.cup.dice(dice.count * (1 + critical), dice.sides) for _ in range(2))
    for die in min(second, first, key=lambda thrown: sum(each.value for each in thrown)):
        die.dropped = True
    note = "critical hit; " * critical + "Savage Attacker keeps the better roll"
    modifiers = [("bonus", dice.bonus), *added]
    return max(0, scene.cup.roll(scene.actor.id, f"{kind} damage", first + second, modifiers, note=note).total)


def _extras(scene: Scene, target: Creature, strike: Strike, hit: Hit) -> list[tuple[str, Dice, DamageType]]:
    attacker, own = scene.actor, strike.damage[0][1]
    sheet, extras = attacker.sheet, list[tuple[str, Dice, DamageType]]()
    opening = hit.lean > 0 or (hit.lean == 0 and scene.flanked(attacker, target))
    subtle = strike.weapon is not None and (strike.weapon.ranged or strike.is_("finesse"))
    if subtle and opening and economy.once(scene, sheet, "Sneak Attack"):
        extras.append(("Sneak Attack", Dice(max(1, (sheet.level + 1) // 2), 6), own))
    if strike.weapon and harm.missing(target) and economy.once(scene, sheet, "Colossus Slayer"):
        extras.append(("Colossus Slayer", Dice(1, 8), own))
    if strike.ability and strike.id != UNARMED and sheet.has("divinely favored"):
        extras.append(("Divine Favor", Dice(1, 4), "radiant"))
    for mark in effects.named(target, "marked", "hexed"):
        if mark.source == attacker.id:
            extras.append((mark.cause, Dice(1, 6), "force" if mark.name == "marked" else "necrotic"))
    return extras


def _shrugs_off(scene: Scene, target: Creature, rider: Rider) -> bool:
    return bool(rider.save and rider.dc and d20.save(scene, target, rider.save, rider.dc, [rider.condition]))


def inflict(scene: Scene, target: Creature, rider: Rider, cause: str) -> None:
    if rider.largest and SIZES.index(target.sheet.size) > SIZES.index(rider.largest):
        return
    if rider.condition == "exhaustion":
        harm.exhaust(scene, target)
        return
    if rider.rounds == 1:
        # Stat blocks word one round in several ways. This way the target always has one turn under it.
        effect = effects.until_next_turn(scene, rider.condition, "end", target, cause)
    elif rider.rounds or rider.condition not in ("prone", "grappled"):
        effect = effects.lasting(scene, rider.condition, rider.rounds or 10, scene.actor, cause)
    else:
        effect = Effect(name=rider.condition, cause=cause, source=scene.actor.id)
    effect.dc, effect.save = rider.dc, rider.save if rider.repeats else None
    effects.add(scene, target, effect)
