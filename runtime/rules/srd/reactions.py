"""Nobody can be asked in the middle of another's turn, so a reaction is taken whenever it would help."""

from tablestage.runtime.rules.srd import conditions, d20, effects, harm
from tablestage.runtime.rules.srd.dice import Dice, throw
from tablestage.runtime.rules.srd.scene import Creature, Scene
from tablestage.runtime.rules.srd.sheet import Slots


def dodge_uncannily(scene: Scene, target: Creature) -> bool:
    if "Uncanny Dodge" not in target.sheet.features or not conditions.can_react(target.sheet):
        return False
    target.sheet.turn.once.append(conditions.REACTED)
    scene.tell("feature", target, "uses Uncanny Dodge to halve the blow")
    return True


def raise_shield(scene: Scene, target: Creature) -> bool:
    if not _cast(scene, target, "Shield"):
        return False
    return effects.add(scene, target, effects.until_next_turn(scene, "shielded", "start", target, "Shield"))


def rebuke(scene: Scene, target: Creature) -> None:
    sheet, casting = target.sheet, target.sheet.spellcasting
    if casting and not effects.charmed_by(target, scene.actor) and (level := _cast(scene, target, "Hellish Rebuke")):
        dc = casting.save_dc or 8 + sheet.proficiency_bonus + sheet.abilities.modifier(casting.ability)
        wounds: harm.Wounds = [(throw(scene, target, "fire damage", Dice(1 + level, 10)), "fire")]
        saved = d20.save(scene, scene.actor, "dexterity", dc, ["magic"])
        harm.hurt(scene, scene.actor, harm.halved(wounds) if saved else wounds)


def _cast(scene: Scene, caster: Creature, name: str) -> int:
    """Pays for a spell of level 1. Returns the level that it is cast at, or 0 if it can't be."""
    sheet, casting = caster.sheet, caster.sheet.spellcasting
    if not casting or name not in casting.spells or not conditions.can_react(sheet) or sheet.has("raging"):
        return 0
    slots = sorted(casting.slots, key=lambda each: each.level)
    source = next((each for each in (sheet.pool(name), *slots) if each and each.left), None)
    if source is None:
        return 0
    source.left -= 1
    sheet.turn.once.append(conditions.REACTED)
    scene.tell("spell", caster, f"casts {name}")
    return source.level if isinstance(source, Slots) else 1
