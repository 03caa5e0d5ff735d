"""The three tests of a d20: ability checks, saving throws, and the part of attack rolls that they share."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd import conditions, effects, gear
from tablestage.runtime.rules.srd.dice import Dice, throw
from tablestage.runtime.rules.srd.scene import Creature, Scene
from tablestage.runtime.rules.srd.sheet import Sheet
from tablestage.runtime.rules.srd.terms import Ability, Skill

# A feature, and what it gives advantage on saves against.
_GUARDS = {
    "Magic Resistance": "magic",
    "Brave": "frightened",
    "Fey Ancestry": "charmed",
    "Dwarven Resilience": "poisoned",
}


@dataclass
class Odds:
    """The reasons for advantage and for disadvantage. One of each cancels all."""

    better: list[str] = field(default_factory=list)
    worse: list[str] = field(default_factory=list)

    @property
    def lean(self) -> int:
        return bool(self.better) - bool(self.worse)

    def __str__(self) -> str:
        sides = (("advantage", self.better), ("disadvantage", self.worse))
        return "; ".join(f"{name}: {', '.join(reasons)}" for name, reasons in sides if reasons)


def natural(roll: pb.Roll) -> int:
    return next(die.value for die in roll.dice if not die.dropped)


def d20_roll(
    scene: Scene,
    roller: Creature,
    label: str,
    modifiers: Iterable[tuple[str, int]],
    needed: int | None,
    odds: Odds,
    check: bool = False,
) -> pb.Roll:
    sheet, cup = roller.sheet, scene.cup
    added, notes = [*modifiers, ("exhaustion", -2 * sheet.exhaustion)], [str(odds)]
    if not check and sheet.has("baned"):
        added.append(("Bane", -throw(scene, roller, "Bane", Dice(1, 4))))
    dice = cup.dice(2 if odds.lean else 1, 20)
    standing = list(dice)
    if "Luck" in sheet.features and (one := next((die for die in dice if die.value == 1), None)):
        dice += cup.dice(1, 20)
        standing = [die for die in dice if die is not one]
        notes.append("Luck rerolls a 1")
    kept = (min if odds.lean < 0 else max)(standing, key=lambda die: die.value)
    for die in dice:
        die.dropped = die is not kept
    if sheet.has("guided" if check else "blessed") and needed is not None:
        dice += cup.dice(1, 4)
        notes.append("Guidance adds a d4" if check else "Bless adds a d4")
    total = sum(die.value for die in dice if not die.dropped) + sum(value for _, value in added)
    for gift in effects.named(roller, "inspired")[:1]:
        if needed is not None and 0 < needed - total <= gift.amount:
            dice += cup.dice(1, gift.amount)
            notes.append(f"Bardic Inspiration adds a d{gift.amount}")
            effects.end(scene, roller, [gift], told=False)
    return cup.roll(roller.id, label, dice, added, needed, "; ".join(filter(None, notes)))


def hindrances(scene: Scene, roller: Creature) -> list[str]:
    """What gives disadvantage on attack rolls and ability checks alike."""
    reasons = ["poisoned"] if roller.sheet.has("poisoned") else []
    for fear in effects.named(roller, "frightened"):
        if not fear.source or ((source := scene.find(fear.source)) and not source.sheet.dead):
            return [*reasons, "frightened"]
    return reasons


def check_modifiers(sheet: Sheet, ability: Ability, skill: Skill | None) -> list[tuple[str, int]]:
    if skill and skill in sheet.skill_bonuses:
        return [(skill.title(), sheet.skill_bonuses[skill])]
    added = [(ability.title(), sheet.abilities.modifier(ability))]
    if skill in sheet.expertise:
        added.append(("expertise", 2 * sheet.proficiency_bonus))
    elif skill in sheet.skills:
        added.append(("proficiency", sheet.proficiency_bonus))
    elif skill and "Jack of All Trades" in sheet.features:
        added.append(("Jack of All Trades", sheet.proficiency_bonus // 2))
    return added


def check(scene: Scene, roller: Creature, ability: Ability, skill: Skill | None, dc: int) -> bool:
    sheet, odds = roller.sheet, Odds(worse=hindrances(scene, roller))
    added = check_modifiers(sheet, ability, skill)
    _strength(sheet, ability, odds)
    if helped := effects.named(roller, "helped"):
        odds.better.append("helped")
        effects.end(scene, roller, helped)
    if ability == "charisma" and any(effects.charmed_by(each, roller) for each in scene.everyone):
        odds.better.append("a charmed listener")
    if skill == "stealth":
        if (armour := gear.outfit(sheet, roller.items).armour) and armour.noisy:
            odds.worse.append(armour.name.lower())
        added.append(("Pass without Trace", 10 * sheet.has("traceless")))
    label = (
        f"{ability.title()} ({skill.title().replace(' Of ', ' of ')}) check" if skill else f"{ability.title()} check"
    )
    return d20_roll(scene, roller, label, added, dc, odds, check=True).success


def save_modifiers(sheet: Sheet, ability: Ability) -> list[tuple[str, int]]:
    if ability in sheet.save_bonuses:
        return [(f"{ability.title()} save", sheet.save_bonuses[ability])]
    proficiency = sheet.proficiency_bonus * (ability in sheet.saves)
    return [(ability.title(), sheet.abilities.modifier(ability)), ("proficiency", proficiency)]


def save(
    scene: Scene, roller: Creature, ability: Ability, dc: int, against: Collection[str] = (), edge: str = ""
) -> bool:
    """`against` has the states at stake, and "magic" for a spell. `edge` is a reason for advantage."""
    sheet, now = roller.sheet, conditions.states(roller.sheet)
    if ability in ("strength", "dexterity") and now & conditions.HELPLESS:
        return False
    added, odds = save_modifiers(sheet, ability), Odds(better=[edge] if edge else [])
    odds.better += [name for name, threat in _GUARDS.items() if name in sheet.features and threat in against]
    _strength(sheet, ability, odds)
    if ability == "dexterity":
        odds.better += ["dodging"] * conditions.dodging(sheet) + ["hasted"] * ("hasted" in now)
        odds.better += ["Danger Sense"] * ("Danger Sense" in sheet.features and "incapacitated" not in now)
        odds.worse += ["restrained"] * ("restrained" in now)
        added.append(("slowed", -2 * ("slowed" in now)))
    if ability in ("intelligence", "wisdom", "charisma") and "Gnomish Cunning" in sheet.features:
        odds.better.append("Gnomish Cunning")
    if ability == "wisdom" and "hopeful" in now:
        odds.better.append("Beacon of Hope")
    if "poisoned" in against and "resistant to poison" in now:
        odds.better.append("Protection from Poison")
    return d20_roll(scene, roller, f"{ability.title()} save", added, dc, odds).success


def _strength(sheet: Sheet, ability: Ability, odds: Odds) -> None:
    if ability == "strength":
        odds.better += ["raging"] * sheet.has("raging")
        odds.worse += ["enfeebled"] * sheet.has("enfeebled")
