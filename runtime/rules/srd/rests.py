"""Short and long rests, which the players on a stage take together, and waiting to come round."""

from collections.abc import Iterator

from tablestage.runtime.rules.srd import conditions, economy, effects, harm
from tablestage.runtime.rules.srd.classes import CLASSES
from tablestage.runtime.rules.srd.dice import Dice, throw
from tablestage.runtime.rules.srd.options import Option, other
from tablestage.runtime.rules.srd.scene import Creature, Scene, capital
from tablestage.runtime.rules.srd.sheet import Sheet

HOUR = 60
LONG_REST = 8 * HOUR
BETWEEN_LONG_RESTS = 16 * HOUR
UNTIL_LONG_REST = "until a long rest"

_ONE_BACK = ("Second Wind", "Rage")
_ALL_BACK = ("Action Surge", "Focus Points")
_WAITING = ("wait", "come round", "wake up")


def rest_options(scene: Scene) -> Iterator[Option]:
    sheet = scene.actor.sheet
    if not scene.fighting and not sheet.dead and not conditions.dying(sheet):
        if not sheet.hit_points.current:
            yield other("Come round", _WAITING, "1d4 hours pass, and you regain 1 hit point", "", _come_round)
        elif conditions.idle(sheet):
            yield other("Come round", _WAITING, "time passes until you can act", "", _wait_it_out)
    reason = economy.unable(scene) or ("You can't rest in a fight." if scene.fighting else "")
    dying = next((each for each in scene.players() if conditions.dying(each.sheet)), None)
    reason = reason or (capital(f"{dying.name} is dying, and can't wait for a rest.") if dying else "")
    yield other("Short rest", ("short rest",), "an hour, spending hit dice", reason, _short_rest)
    if not reason and (early := _too_early(scene, sheet)):
        hours = -(-early // HOUR)
        reason = f"You can start another long rest in {hours} hour{'s' * (hours > 1)}."
    yield other("Long rest", ("long rest",), "eight hours, restoring everything", reason, _long_rest)


def _too_early(scene: Scene, sheet: Sheet) -> int:
    # A sheet from another world has that world's clock, which may be ahead of this one's.
    if sheet.rested_at is None or sheet.rested_at > scene.minute:
        return 0
    return max(0, sheet.rested_at + BETWEEN_LONG_RESTS - scene.minute)


def _pass(scene: Scene, minutes: int) -> None:
    scene.minute += minutes
    effects.catch_up(scene)


def _come_round(scene: Scene, _targets: list[Creature], _words: str) -> None:
    _wait_for(scene, [scene.actor])


def _wait_for(scene: Scene, fallen: list[Creature]) -> None:
    _pass(scene, HOUR * max((throw(scene, each, "Hours to come round", Dice(1, 4)) for each in fallen), default=0))
    for each in fallen:
        harm.heal(scene, each, 1)


def _wait_it_out(scene: Scene, _targets: list[Creature], _words: str) -> None:
    actor = scene.actor
    holding = [each for each in actor.sheet.effects if conditions.idles(each.name)]
    ends = [scene.minute + 24 * HOUR if each.until_minute is None else each.until_minute for each in holding]
    scene.minute += max(1, min(24 * HOUR, max(ends) - scene.minute))
    scene.tell("rest", actor, "can only wait")
    effects.end(scene, actor, [each for each in holding if (each.until_minute or scene.minute + 1) <= scene.minute])
    effects.catch_up(scene)


def _party(scene: Scene) -> list[Creature]:
    """A rest needs a hit point to start with, so the party first waits for those who have none."""
    party = list(dict.fromkeys([scene.actor, *scene.players()]))
    _wait_for(scene, [each for each in party if not each.sheet.hit_points.current])
    return party


def _short_rest(scene: Scene, _targets: list[Creature], _words: str) -> None:
    party = _party(scene)
    _pass(scene, HOUR)
    for each in party:
        scene.tell("rest", each, "finishes a short rest")
        take_short(scene, each)


def take_short(scene: Scene, creature: Creature) -> None:
    sheet, healed = creature.sheet, 0
    table, constitution = CLASSES.get(sheet.character_class), sheet.abilities.modifier("constitution")
    while sheet.hit_dice_used < sheet.level and healed < harm.missing(creature):
        sheet.hit_dice_used += 1
        die = Dice(1, table.hit_die if table else 8)
        healed += max(1, throw(scene, creature, "Hit die", die, [("Constitution", constitution)]))
    harm.heal(scene, creature, healed)
    for pool in sheet.uses:
        if pool.name in _ALL_BACK or (pool.name == "Bardic Inspiration" and "Font of Inspiration" in sheet.features):
            pool.left = pool.most
        elif pool.name in _ONE_BACK:
            pool.left = min(pool.most, pool.left + 1)
    for action in sheet.save_actions:
        action.ready = True
    _recover_slots(sheet)


def _recover_slots(sheet: Sheet) -> None:
    slots = sorted(sheet.spellcasting.slots if sheet.spellcasting else (), key=lambda each: -each.level)
    if "Pact Magic" in sheet.features:
        for each in slots:
            each.left = each.most
    elif (pool := sheet.pool("Arcane Recovery")) and pool.left:
        budget = whole = (sheet.level + 1) // 2
        for each in slots:
            regained = max(0, min(each.most - each.left, budget // each.level))
            each.left, budget = each.left + regained, budget - regained * each.level
        pool.left -= budget < whole


def _long_rest(scene: Scene, _targets: list[Creature], _words: str) -> None:
    party = _party(scene)
    due = [each for each in party if not _too_early(scene, each.sheet)]
    _pass(scene, LONG_REST)
    for each in party:
        scene.tell("rest", each, f"finishes a {'long' if each in due else 'short'} rest")
        (_take_long if each in due else take_short)(scene, each)


def _take_long(scene: Scene, creature: Creature) -> None:
    sheet = creature.sheet
    effects.stop_concentrating(scene, creature, told=False)
    effects.end(scene, creature, [each for each in sheet.effects if each.cause == UNTIL_LONG_REST], told=False)
    harm.heal(scene, creature, harm.missing(creature))
    sheet.hit_points.temporary, sheet.hit_dice_used, sheet.rested_at = 0, 0, scene.minute
    sheet.exhaustion = max(0, sheet.exhaustion - 1)
    for pool in sheet.uses:
        pool.left = pool.most
    for slots in sheet.spellcasting.slots if sheet.spellcasting else ():
        slots.left = slots.most
    for action in sheet.save_actions:
        action.ready = True
