"""The attacks that a creature has: its stat block's, one for each weapon that it carries, and its bare hands."""

import re
from dataclasses import dataclass, replace

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd import gear, tables
from tablestage.runtime.rules.srd.classes import CLASSES
from tablestage.runtime.rules.srd.dice import Dice
from tablestage.runtime.rules.srd.scene import BESIDE, Creature, capital
from tablestage.runtime.rules.srd.sheet import Attack, Rider, Sheet
from tablestage.runtime.rules.srd.terms import DAMAGE_TYPES, Ability, DamageType

UNARMED = "unarmed"
_IMPROVISED = (20, 60)
_USUAL_RANGE = (60, 0)  # For a stat block that gives none.
_BARE = re.compile(r"\b(punch|kick|headbutt|head-butt|slap|elbow|fist|unarmed|bare hand|bare-hand|barehand)")


@dataclass(frozen=True)
class Strike:
    id: str
    name: str
    to_hit: tuple[tuple[str, int], ...]
    damage: tuple[tuple[Dice, DamageType], ...]
    ranged: bool = False
    ability: Ability | None = None  # Its modifier goes on the first of `damage`. Unset for a stat block's or a spell.
    riders: tuple[Rider, ...] = ()
    item: pb.Item | None = None
    weapon: tables.Weapon | None = None
    reach: int = BESIDE  # For a ranged attack, its normal range.
    long_range: int = 0

    @property
    def furthest(self) -> int:
        return max(self.reach, self.long_range)

    def thrown(self) -> "Strike":
        normal, long = (self.weapon.normal_range, self.weapon.long_range) if self.weapon else (0, 0)
        normal, long = (normal, long) if normal else _IMPROVISED
        return self if self.ranged or not self.item else replace(self, ranged=True, reach=normal, long_range=long)

    def is_(self, *properties: str) -> bool:
        return self.weapon is not None and not self.weapon.properties.isdisjoint(properties)

    def mean(self, sheet: Sheet) -> float:
        return sum(dice.mean for dice, _ in self.damage) + self.added(sheet)

    def added(self, sheet: Sheet) -> int:
        return sheet.abilities.modifier(self.ability) if self.ability else 0

    def detail(self, sheet: Sheet) -> str:
        parts = [
            f"{dice.plus(bonus=0 if n else self.added(sheet))} {kind}" for n, (dice, kind) in enumerate(self.damage)
        ]
        return ", ".join(filter(None, (f"{sum(value for _, value in self.to_hit):+} to hit", " and ".join(parts))))


def strikes(creature: Creature) -> list[Strike]:
    """The best first. Someone with a shield prefers to keep a hand for it."""
    sheet = creature.sheet
    shielded = gear.outfit(sheet, creature.items).shield is not None
    innate = {attack.name: _innate(attack) for attack in sheet.attacks}.values()
    armed = [_armed(sheet, item, found, shielded) for item in creature.items if (found := tables.weapon(item))]

    def worth(strike: Strike) -> tuple[bool, float]:
        chance = (8 + sum(value for _, value in strike.to_hit)) / 20
        return not (shielded and strike.is_("two_handed")), chance * strike.mean(sheet)

    own = sorted(innate, key=lambda each: (each.name in sheet.multiattack, each.mean(sheet)), reverse=True)
    rest = sorted([*armed, unarmed(sheet)], key=worth, reverse=True)
    return own + sorted(rest, key=lambda each: each.weapon is None and "Martial Arts" not in sheet.features)


def with_item(creature: Creature, item: pb.Item, known: list[Strike]) -> Strike:
    found = tables.weapon(item)
    names = {tables.key(item.name), tables.key(found.name if found else item.name)}
    for strike in known:
        if strike.item.id == item.id if strike.item else tables.key(strike.name) in names:
            return strike
    to_hit = (("Strength", creature.sheet.abilities.modifier("strength")),)
    return Strike(
        f"item:{item.id}", capital(item.name)[:80], to_hit, ((Dice(1, 4), "bludgeoning"),), ability="strength"
    )


def named_in(words: str, known: list[Strike]) -> list[Strike]:
    """Those that the words name in full, or else by a word such as "sword" or "bow"."""
    said = re.findall(r"\w+", words)
    text = f" {' '.join(said)} "

    def names(strike: Strike) -> list[str]:
        spelt = (strike.name, strike.weapon.name if strike.weapon else "")
        return [" ".join(re.findall(r"\w+", name.lower())) for name in spelt if name]

    armed = [each for each in known if each.id != UNARMED]
    if exact := [each for each in armed if any(f" {name} " in text or f" {name}s " in text for name in names(each))]:
        return exact
    if _BARE.search(words):
        return [each for each in known if each.id == UNARMED]
    kinds = [word for word in said if word in ("sword", "bow", "crossbow", "axe", "hammer", "staff", "club")]
    if loose := [each for each in armed if any(name.endswith(tuple(kinds)) for name in names(each))]:
        return loose
    if not {"shoot", "shoots", "fire", "fires", "arrow"}.isdisjoint(said):
        return [each for each in armed if each.ranged]
    if not {"stab", "stabs", "slash", "slashes", "swing", "swings", "slice", "hack"}.isdisjoint(said):
        return [each for each in armed if not each.ranged]
    return []


def unarmed(sheet: Sheet) -> Strike:
    monk = "Martial Arts" in sheet.features
    ability = _nimblest(sheet) if monk else "strength"
    to_hit = ((ability.title(), sheet.abilities.modifier(ability)), ("proficiency", sheet.proficiency_bonus))
    dice = _martial_die(sheet) if monk else Dice(bonus=1)
    return Strike(UNARMED, "Unarmed Strike", to_hit, ((dice, "bludgeoning"),), ability=ability)


def _innate(attack: Attack) -> Strike:
    damage = tuple((Dice.of(each.dice), each.type) for each in attack.damage)
    to_hit = (("attack bonus", attack.bonus),)
    strike = Strike(f"attack:{attack.name}", attack.name, to_hit, damage, attack.ranged, riders=tuple(attack.riders))
    namesake = tables.named(attack.name)
    if isinstance(namesake, tables.Weapon) and (namesake.normal_range or not attack.ranged):
        reach, long = _ranges(namesake, ranged=attack.ranged)
    else:
        reach, long = _USUAL_RANGE if attack.ranged else (BESIDE, 0)
    return replace(strike, reach=attack.reach or reach, long_range=attack.long_range or long)


def _ranges(weapon: tables.Weapon, *, ranged: bool) -> tuple[int, int]:
    return (weapon.normal_range, weapon.long_range) if ranged else (BESIDE * (1 + ("reach" in weapon.properties)), 0)


def _armed(sheet: Sheet, item: pb.Item, weapon: tables.Weapon, shielded: bool) -> Strike:
    dice = Dice.of(weapon.versatile if weapon.versatile and not shielded else weapon.damage)
    ability: Ability = "dexterity" if weapon.ranged else "strength"
    monkish = "Martial Arts" in sheet.features and not weapon.ranged and _proficient(sheet, weapon)
    if monkish or "finesse" in weapon.properties:
        ability = _nimblest(sheet)
    if monkish:
        dice = max(dice, _martial_die(sheet), key=lambda each: each.mean)
    to_hit = (
        (ability.title(), sheet.abilities.modifier(ability)),
        ("proficiency", sheet.proficiency_bonus * _proficient(sheet, weapon)),
        ("Archery", 2 * (weapon.ranged and "Archery" in sheet.features)),
        ("magic weapon", weapon.bonus),
    )
    kind = next(each for each in DAMAGE_TYPES if each == weapon.damage_type)
    damage = ((dice.plus(bonus=weapon.bonus), kind),)
    name = capital(item.name)[:80]
    reach, long = _ranges(weapon, ranged=weapon.ranged)
    return Strike(f"item:{item.id}", name, to_hit, damage, weapon.ranged, ability, (), item, weapon, reach, long)


def _proficient(sheet: Sheet, weapon: tables.Weapon) -> bool:
    table = CLASSES.get(sheet.character_class)
    if table is None or weapon.category == "simple":
        return True
    return "any" in table.martial or not weapon.properties.isdisjoint(table.martial)


def _nimblest(sheet: Sheet) -> Ability:
    return "dexterity" if sheet.abilities.dexterity > sheet.abilities.strength else "strength"


def _martial_die(sheet: Sheet) -> Dice:
    return Dice(1, 8 if sheet.level >= 5 else 6)
