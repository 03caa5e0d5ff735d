"""What a spell does once it is paid for."""

from dataclasses import dataclass
from itertools import cycle, islice

from tablestage.runtime.rules.srd import conditions, d20, effects, harm, hitting, reactions, rests, spells
from tablestage.runtime.rules.srd.arms import Strike
from tablestage.runtime.rules.srd.dice import Dice, throw
from tablestage.runtime.rules.srd.scene import Creature, Refusal, Scene
from tablestage.runtime.rules.srd.sheet import Effect, Sheet, Spellcasting
from tablestage.runtime.rules.srd.spell_rules import Rule
from tablestage.runtime.rules.srd.spells import Spell
from tablestage.runtime.rules.srd.terms import DamageType

_ENERGIES = ("fire", "acid", "cold", "lightning", "thunder")
_PRAYED_FOR = "prayed for"


@dataclass(frozen=True)
class Cast:
    sheet: Sheet
    casting: Spellcasting
    spell: Spell
    rule: Rule
    level: int
    words: str = ""

    @property
    def modifier(self) -> int:
        return self.sheet.abilities.modifier(self.casting.ability)

    @property
    def dc(self) -> int:
        return self.casting.save_dc or 8 + self.sheet.proficiency_bonus + self.modifier

    @property
    def steps(self) -> int:
        """Levels of slot above the spell's own, or a cantrip's tiers."""
        if self.spell.level:
            return max(0, self.level - self.spell.level)
        return sum(self.sheet.level >= tier for tier in (5, 11, 17))

    @property
    def most_targets(self) -> int:
        return self.spell.targets + self.steps * (self.spell.more_targets or self.rule.rays)

    @property
    def dice(self) -> Dice:
        dice, more = Dice.of(self.spell.dice), self.spell.more * self.steps
        agonizing = self.spell.name == "Eldritch Blast" and "Agonizing Blast" in self.sheet.features
        dice = dice.plus(bonus=self.modifier * (self.spell.modified or agonizing))
        return dice.plus(bonus=more) if self.spell.kind == "temporary" or not dice.count else dice.plus(count=more)

    @property
    def damage_type(self) -> DamageType:
        types = self.spell.types or ("force",)
        return next((each for each in types if each in self.words), types[0])

    @property
    def strike(self) -> Strike:
        to_hit = ((self.casting.ability.title(), self.modifier), ("proficiency", self.sheet.proficiency_bonus))
        fixed = self.casting.attack_bonus
        damage = ((self.dice, self.damage_type),)
        ranged = not self.spell.melee
        return Strike(
            "",
            self.spell.name,
            to_hit if fixed is None else (("spell attack", fixed),),
            damage,
            ranged,
            reach=self.spell.reach,
        )

    @property
    def threat(self) -> float:
        if self.rule.aim != "foe" or self.spell.kind == "none" or self.rule.smite:
            return 0
        return self.dice.mean * (self.most_targets if self.rule.rays else min(2, self.most_targets))

    @property
    def rank(self) -> str:
        return f"level {self.spell.level}" if self.spell.level else "cantrip"

    @property
    def detail(self) -> str:
        spell, parts = self.spell, [self.rank]
        if spell.kind == "attack":
            parts.append(self.strike.detail(self.sheet))
        elif spell.kind == "save" and spell.save:
            parts.append(f"{spell.save.title()} save, DC {self.dc}")
        if spell.dice and spell.kind != "attack":
            parts.append(f"{self.dice} {self.damage_type if spell.types else 'hit points'}")
        parts += [f"{self.most_targets} times"] * (self.rule.rays and self.most_targets > 1)
        parts += ["bonus action"] * (spell.time == "bonus") + ["concentration"] * spell.concentration
        return ", ".join(filter(None, [*parts, self.rule.effect]))


def take_effect(scene: Scene, cast: Cast, targets: list[Creature]) -> None:
    kind = cast.spell.kind
    if cast.rule.rays:
        targets = list(islice(cycle(targets), cast.most_targets))
    if kind == "attack":
        for target in targets:
            _attack(scene, cast, target)
    elif kind == "save":
        _force_saves(scene, cast, targets)
    elif kind == "damage":
        _damage(scene, cast, targets)
    elif kind == "heal":
        _heal(scene, cast, targets)
    elif kind == "temporary":
        harm.hearten(scene, scene.actor, throw(scene, scene.actor, cast.spell.name, cast.dice))
    else:
        for target in targets:
            _bestow(scene, cast, target)
    scene.success |= kind not in ("attack", "save")


def _attack(scene: Scene, cast: Cast, target: Creature) -> None:
    if target.sheet.dead or conditions.idle(scene.actor.sheet):
        return
    actor, name = scene.actor, cast.spell.name
    hit = hitting.roll_to_hit(scene, target, cast.strike)
    scene.tell("attack", actor, f"'s {name} {'hits' if hit else 'misses'} {target.name}")
    if hit:
        scene.success = True
        taken = hitting.land(scene, target, cast.strike, hit)
        _leave_effect(scene, cast, target)
        if name == "Vampiric Touch" and actor.sheet.hit_points.current:
            harm.heal(scene, actor, taken // 2)
    elif name == "Acid Arrow":
        harm.hurt(scene, target, harm.halved(_wounds(scene, cast)))


def _wounds(scene: Scene, cast: Cast, more: int = 0, critical: bool = False) -> harm.Wounds:
    if not cast.spell.dice:
        return []
    kind = cast.damage_type
    return [(throw(scene, scene.actor, f"{kind} damage", cast.dice.plus(more), critical=critical), kind)]


def _force_saves(scene: Scene, cast: Cast, targets: list[Creature]) -> None:
    spell, rule = cast.spell, cast.rule
    assert spell.save is not None
    at_stake = {"magic", *conditions.brought_by(rule.effect)}
    wounds = [] if spell.name == "Ensnaring Strike" else _wounds(scene, cast)  # Its thorns bite on later turns.
    for target in targets:
        sheet = target.sheet
        if spell.name == "Sleep" and ("Trance" in sheet.features or "exhaustion" in sheet.condition_immunities):
            scene.tell("save", target, "never sleeps")
            continue
        edge = "in a fight" if spell.name == "Charm Person" and scene.fighting else ""
        saved = d20.save(scene, target, spell.save, cast.dc, at_stake, edge)
        scene.tell("save", target, f"{'makes' if saved else 'fails'} the {spell.save.title()} save")
        scene.success |= not saved
        harm.hurt(scene, target, wounds if not saved else harm.halved(wounds) if spell.half else [])
        if not saved or spell.name == "Spirit Guardians":
            _leave_effect(scene, cast, target)


def _damage(scene: Scene, cast: Cast, targets: list[Creature]) -> None:
    name, turn = cast.spell.name, scene.actor.sheet.turn
    # The darts of Magic Missile strike together, so one roll serves them all.
    unholy = name == "Divine Smite" and targets[0].sheet.creature_type.lower() in ("fiend", "undead")
    wounds = _wounds(scene, cast, unholy, cast.rule.smite and turn.critical)
    for target in dict.fromkeys(targets):
        if name == "Magic Missile" and (target.sheet.has("shielded") or reactions.raise_shield(scene, target)):
            scene.tell("damage", target, "takes no damage")
            continue
        harm.hurt(scene, target, wounds * targets.count(target))
        _leave_effect(scene, cast, target)


def _heal(scene: Scene, cast: Cast, targets: list[Creature]) -> None:
    spell, dice = cast.spell, cast.dice
    if spell.name == "Prayer of Healing":
        if not (fresh := [each for each in targets if not each.sheet.has(_PRAYED_FOR)]):
            raise Refusal("Prayer of Healing helps someone only once between long rests.")
        targets = fresh
    bonus = (2 + cast.level) * ("Disciple of Life" in cast.sheet.features)
    rolled = throw(scene, scene.actor, f"{spell.name} healing", dice, [("Disciple of Life", bonus)])
    for target in targets:
        harm.heal(
            scene, target, dice.count * dice.sides + dice.bonus + bonus if target.sheet.has("hopeful") else rolled
        )
        if spell.name == "Prayer of Healing":
            rests.take_short(scene, target)
            effects.add(scene, target, Effect(name=_PRAYED_FOR, cause=rests.UNTIL_LONG_REST))


def _bestow(scene: Scene, cast: Cast, target: Creature) -> None:
    name, rule = cast.spell.name, cast.rule
    ailments = [each for each in rule.cures if target.sheet.has(each)]
    for ailment in sorted(ailments, key=lambda each: each not in cast.words)[:1]:
        effects.end(scene, target, effects.named(target, ailment))
    if name == "Revivify":
        harm.revive(scene, target)
    elif name == "Spare the Dying":
        harm.stabilise(scene, target)
    elif name == "Dispel Magic":
        effects.end(scene, target, [each for each in target.sheet.effects if spells.spell(each.cause)])
    elif name == "Aid":
        _aid(scene, cast, target)
    else:
        _leave_effect(scene, cast, target)


def _aid(scene: Scene, cast: Cast, target: Creature) -> None:
    points, earlier = target.sheet.hit_points, effects.named(target, "fortified")
    had = max((each.amount for each in earlier), default=0)
    effect = effects.lasting(scene, "fortified", cast.spell.rounds, None, cast.spell.name)
    effect.amount = max(had, min(cast.dice.bonus, 9999 - points.maximum))
    if effects.add(scene, target, effect):  # It takes an earlier one's place: two don't add up.
        points.maximum += effect.amount - had
        harm.heal(scene, target, effect.amount - had)


def _leave_effect(scene: Scene, cast: Cast, target: Creature) -> None:
    spell, rule, name = cast.spell, cast.rule, cast.rule.effect
    if not name or (spell.concentration and not cast.sheet.concentration):
        return
    if spell.name == "Protection from Energy":
        name = f"resistant to {next((each for each in _ENERGIES if each in cast.words), _ENERGIES[0])}"
    elif spell.name == "Blindness/Deafness" and "deaf" in cast.words and "blind" not in cast.words:
        name = "deafened"
    if rule.until:
        clock = scene.actor if rule.until == "my end" else target
        effect = effects.until_next_turn(scene, name, "end", clock, spell.name)
    else:
        effect = effects.lasting(scene, name, spell.rounds, scene.actor, spell.name)
    effect.concentration, effect.fragile, effect.dc = spell.concentration and name != "prone", rule.fragile, cast.dc
    effect.save = spell.save if rule.repeats else None
    effect.amount = max(0, cast.modifier) if name == "heroic" else cast.dice.count
    effects.add(scene, target, effect)
