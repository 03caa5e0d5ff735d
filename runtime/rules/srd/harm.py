"""Damage, healing, dying and death."""

from collections import Counter
from collections.abc import Iterable

from tablestage.runtime.rules.srd import conditions, d20, effects
from tablestage.runtime.rules.srd.scene import Creature, Scene, listed
from tablestage.runtime.rules.srd.sheet import DeathSaves, Effect, Sheet
from tablestage.runtime.rules.srd.terms import DamageType

Wounds = list[tuple[int, DamageType]]

_PHYSICAL = ("bludgeoning", "piercing", "slashing")


def halved(wounds: Wounds) -> Wounds:
    return [(amount // 2, kind) for kind, amount in _by_type(wounds).items()]


def hurt(scene: Scene, target: Creature, wounds: Wounds, critical: bool = False, spare: bool = False) -> int:
    """Returns the damage that was taken. With `spare`, a felling blow knocks out."""
    sheet, points = target.sheet, target.sheet.hit_points
    if sheet.dead or not wounds:
        return 0
    rolled = _by_type(wounds)
    taken = {kind: felt for kind, amount in rolled.items() if (felt := _felt(sheet, amount, kind))}
    total = sum(taken.values())
    amounts = listed([f"{amount} {kind}" for kind, amount in taken.items()]) or "no"
    scene.tell("damage", target, f"takes {amounts} damage{_why(sheet, rolled)}")
    if not total:
        return 0
    absorbed = min(points.temporary, total)
    points.temporary -= absorbed
    beyond = total - absorbed - points.current
    if not points.current:
        if beyond >= points.maximum or not target.player:
            die(scene, target)
        else:
            fail_death_saves(scene, target, 2 if critical else 1)
    elif beyond < 0:
        points.current = -beyond
    elif spare:
        _knock_out(scene, target)
    elif _clings_on(scene, target, total, beyond, critical or "radiant" in taken):
        points.current = 1
    elif beyond >= points.maximum or not target.player:
        die(scene, target)
    else:
        points.current, sheet.death_saves = 0, DeathSaves()
        sheet.effects = [each for each in sheet.effects if each.cause != conditions.KNOCKED_OUT]
        scene.tell("down", target, "falls unconscious, and is dying")
        effects.let_go(scene, target)
    _jolt(scene, target, total)
    return total


def _by_type(wounds: Wounds) -> Counter[DamageType]:
    totals = Counter[DamageType]()
    for amount, kind in wounds:
        totals[kind] += amount
    return totals


def _resists(sheet: Sheet, kind: DamageType) -> bool:
    return (
        kind in sheet.resistances
        or sheet.has("petrified")
        or sheet.has(f"resistant to {kind}")
        or (kind in _PHYSICAL and sheet.has("raging"))
    )


def _felt(sheet: Sheet, amount: int, kind: DamageType) -> int:
    if kind in sheet.immunities:
        return 0
    return amount // (2 if _resists(sheet, kind) else 1) * (2 if kind in sheet.vulnerabilities else 1)


def _why(sheet: Sheet, kinds: Iterable[DamageType]) -> str:
    reasons = []
    for kind in kinds:
        if kind in sheet.immunities:
            reasons.append(f"immune to {kind}")
        else:
            reasons += [f"resistant to {kind}"] * _resists(sheet, kind)
            reasons += [f"vulnerable to {kind}"] * (kind in sheet.vulnerabilities)
    return f", being {listed(reasons)}" if reasons else ""


def _clings_on(scene: Scene, target: Creature, damage: int, beyond: int, final: bool) -> bool:
    sheet = target.sheet
    if (pool := sheet.pool("Relentless Endurance")) and pool.left and beyond < sheet.hit_points.maximum:
        pool.left -= 1
    elif "Undead Fortitude" not in sheet.features or final or not d20.save(scene, target, "constitution", 5 + damage):
        return False
    scene.tell("feature", target, "refuses to fall")
    return True


def _knock_out(scene: Scene, target: Creature) -> None:
    target.sheet.hit_points.current = 1
    if not effects.immune(target, "unconscious"):
        scene.tell("down", target, "is knocked out")
    effects.add(scene, target, Effect(name="unconscious", cause=conditions.KNOCKED_OUT, until_minute=scene.minute + 60))


def _jolt(scene: Scene, target: Creature, damage: int) -> None:
    sheet = target.sheet
    effects.end(scene, target, [each for each in sheet.effects if each.fragile])
    for fit in effects.named(target, "laughing"):
        if fit.save and fit.dc and d20.save(scene, target, fit.save, fit.dc, ["magic"], edge="hurt"):
            effects.end(scene, target, [fit])
    if sheet.concentration and not d20.save(scene, target, "constitution", min(30, max(10, damage // 2))):
        effects.stop_concentrating(scene, target)


def die(scene: Scene, target: Creature) -> None:
    sheet = target.sheet
    sheet.dead, sheet.died_at, sheet.death_saves = True, scene.minute, None
    sheet.hit_points.current = sheet.hit_points.temporary = 0
    scene.tell("death", target, "dies")
    effects.let_go(scene, target)
    effects.end(scene, target, sheet.effects, told=False)


def revive(scene: Scene, target: Creature) -> None:
    sheet = target.sheet
    sheet.dead, sheet.died_at, sheet.exhaustion = False, None, min(5, sheet.exhaustion)
    sheet.hit_points.current = 1
    scene.tell("revival", target, "returns to life")
    if scene.fighting:
        effects.lie(target)


def fail_death_saves(scene: Scene, target: Creature, count: int) -> None:
    saves = target.sheet.death_saves = target.sheet.death_saves or DeathSaves()
    saves.failures = min(3, saves.failures + count)
    scene.tell("dying", target, "fails a death save" if count == 1 else "fails two death saves")
    if saves.failures == 3:
        die(scene, target)


def death_save(scene: Scene, target: Creature) -> None:
    saves = target.sheet.death_saves or DeathSaves()
    odds = d20.Odds(better=["Beacon of Hope"] * target.sheet.has("hopeful"))
    roll = d20.d20_roll(scene, target, "Death save", (), 10, odds)
    face = d20.natural(roll)
    roll.success = face == 20 or (roll.success and face != 1)
    if not roll.success:
        fail_death_saves(scene, target, 2 if face == 1 else 1)
    elif face == 20 and heal(scene, target, 1):
        return
    elif saves.successes >= 2:
        stabilise(scene, target)
    else:
        saves.successes += 1
        scene.tell("dying", target, "passes a death save")


def stabilise(scene: Scene, target: Creature) -> None:
    target.sheet.death_saves = None
    scene.tell("stable", target, "is stable")


def missing(target: Creature) -> int:
    return target.sheet.hit_points.maximum - target.sheet.hit_points.current


def heal(scene: Scene, target: Creature, amount: int) -> bool:
    sheet, points = target.sheet, target.sheet.hit_points
    if sheet.dead or amount <= 0:
        return False
    if sheet.has("chilled"):
        scene.tell("healing", target, "is too chilled to heal")
        return False
    gained, was_out = min(amount, missing(target)), not points.current
    points.current += gained
    if gained:
        # A capped figure would give away a monster's hit points.
        count = f"{gained} hit point{'s' * (gained != 1)}" if target.player else "hit points"
        scene.tell("healing", target, f"regains {count}")
    effects.end(scene, target, [each for each in sheet.effects if each.cause == conditions.KNOCKED_OUT])
    if was_out:
        sheet.death_saves = None
        scene.tell("revival", target, "comes round")
        if scene.fighting:
            effects.lie(target)
    return True


def hearten(scene: Scene, target: Creature, amount: int) -> None:
    """Temporary hit points don't add up: the larger lot stays."""
    if amount > target.sheet.hit_points.temporary:
        target.sheet.hit_points.temporary = min(amount, 9999)
        scene.tell("healing", target, f"gains {amount} temporary hit point{'s' * (amount != 1)}")


def exhaust(scene: Scene, target: Creature) -> None:
    if "exhaustion" in target.sheet.condition_immunities or target.sheet.dead:
        return
    target.sheet.exhaustion = min(6, target.sheet.exhaustion + 1)
    scene.tell("condition", target, "gains a level of exhaustion")
    if target.sheet.exhaustion == 6:
        die(scene, target)
