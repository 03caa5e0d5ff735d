"""Casting a spell: what it costs, and whom it may be aimed at. `spell_effects` has what it then does."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd import arms, attacks, conditions, economy, effects, hitting, spells
from tablestage.runtime.rules.srd.options import Option, foes, friends, patients, whom, within
from tablestage.runtime.rules.srd.scene import Creature, Refusal, Scene, capital, refuse_if
from tablestage.runtime.rules.srd.sheet import Concentration, Pool, Slots, Spellcasting
from tablestage.runtime.rules.srd.spell_effects import Cast, take_effect
from tablestage.runtime.rules.srd.spell_rules import RULES, Rule, uncovered
from tablestage.runtime.rules.srd.spells import Spell

_RITUAL_MINUTES = 10
_NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
_NUMBERS |= {"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5}
_LEVEL = re.compile(
    r"\b(?:level|lvl|slot)[ -]?(\d{1,2}|one|two|three|four|five)\b"
    r"|\b(\d{1,2}|first|second|third|fourth|fifth)(?:st|nd|rd|th)?[ -](?:level|lvl|slot)\b"
)
_AIMS = {"foe": pb.Action.FOE, "friend": pb.Action.FRIEND, "stranger": pb.Action.FRIEND, "self": pb.Action.NOBODY}
_NO_RULE = Rule("self")


@dataclass(frozen=True)
class Price:
    level: int
    source: Slots | Pool | None = None
    again: bool = False  # It is a spell that is already in force, used once more.


def spell_options(scene: Scene) -> Iterator[Option]:
    casting = scene.actor.sheet.spellcasting
    if casting is None:
        return
    for spell in dict.fromkeys(filter(None, map(spells.spell, casting.spells + casting.at_will))):
        rule = RULES.get(spell.name, _NO_RULE)
        price = _price(scene, casting, spell, "")
        cast = Cast(scene.actor.sheet, casting, spell, rule, price.level if price else spell.level)
        listing = pb.Action(
            id=f"spell:{spell.name}",
            kind=pb.Action.CAST,
            name=spell.name,
            words=spell.words + ["smite"] * (spell.name == "Divine Smite"),
            aim=_AIMS[rule.aim],
            most_targets=0 if rule.aim == "self" else cast.most_targets,
            unavailable=_obstacle(scene, spell, rule, price) or _pointless(scene, cast),
            detail=cast.detail if spell.name in RULES else f"{cast.rank}, no effect on any sheet",
        )
        yield Option(listing, partial(_cast, casting, spell, rule), cast.threat, spell.reach)


def _price(scene: Scene, casting: Spellcasting, spell: Spell, words: str) -> Price | None:
    sheet, asked = scene.actor.sheet, _asked_level(words)
    held, rule = sheet.concentration, RULES.get(spell.name, _NO_RULE)
    if held and held.spell == spell.name and rule.again and asked in (None, held.slot):
        return Price(held.slot, again=True)
    if not spell.level or spell.name in casting.at_will or _as_ritual(scene, spell, words):
        return Price(spell.level)
    if asked is not None and asked < spell.level:
        raise Refusal(f"{spell.name} needs a slot of level {spell.level} or higher.")
    if (pool := sheet.pool(spell.name)) and pool.left and asked in (None, spell.level):
        return Price(spell.level, pool)
    fitting = [
        each for each in casting.slots if each.left and each.level >= spell.level and asked in (None, each.level)
    ]
    if not fitting and asked is not None:
        raise Refusal(f"You have no level {asked} spell slot left.")
    slots = min(fitting, key=lambda each: each.level, default=None)
    return Price(slots.level, slots) if slots else None


def _asked_level(words: str) -> int | None:
    found = _LEVEL.search(words)
    said = found and (found[1] or found[2])
    return (_NUMBERS.get(said) or int(said)) if said else None


def _as_ritual(scene: Scene, spell: Spell, words: str) -> bool:
    return spell.ritual and not scene.fighting and "ritual" in words


def _cost(spell: Spell, rule: Rule, price: Price) -> economy.Cost:
    if price.again and rule.again:
        return rule.again
    # These are conjured with a bonus action and used with an action. Here that is one step.
    conjured = ("Produce Flame", "Flame Blade", "Dragon's Breath")
    return "bonus" if spell.time == "bonus" and spell.name not in conjured else "action"


def _obstacle(scene: Scene, spell: Spell, rule: Rule, price: Price | None) -> str:
    sheet = scene.actor.sheet
    if reason := economy.unable(scene) or uncovered(spell):
        return reason
    if sheet.has("raging"):
        return "You can't cast spells while you rage."
    if price is None:
        return f"You have no spell slot left for {spell.name}."
    if scene.fighting and spell.minutes:
        return f"{spell.name} takes too long to cast in a fight."
    if scene.fighting and sheet.turn.slot and isinstance(price.source, Slots):
        return "You have already spent a spell slot this turn."
    if rule.smite and not sheet.turn.hit and economy.lacking(scene, "attack"):
        return f"{spell.name} must follow a melee hit."
    return economy.lacking(scene, _cost(spell, rule, price))


def _pointless(scene: Scene, cast: Cast) -> str:
    if cast.rule.aim == "foe" and not cast.rule.only:
        return ""
    for each in scene.everyone:
        with suppress(Refusal):
            _targets(scene, cast, [each])
            return ""
    return "Nobody here is hurt." if cast.spell.kind == "heal" else f"{cast.spell.name} would work on nobody here."


def _cast(casting: Spellcasting, spell: Spell, rule: Rule, scene: Scene, named: list[Creature], words: str) -> None:
    actor, sheet = scene.actor, scene.actor.sheet
    price = _price(scene, casting, spell, words)
    refuse_if(_obstacle(scene, spell, rule, price))
    assert price is not None
    cast = Cast(sheet, casting, spell, rule, price.level, words)
    targets = _targets(scene, cast, named)
    if rule.smite and not _smitten(scene, targets[0], words):
        return
    economy.pay(scene, _cost(spell, rule, price))
    if price.source:
        price.source.left -= 1
        sheet.turn.slot |= scene.fighting and isinstance(price.source, Slots)
    scene.minute += spell.minutes + _RITUAL_MINUTES * _as_ritual(scene, spell, words)
    if price.again:
        scene.tell("spell", actor, f"turns {spell.name}{whom(scene, targets)}")
        effects.end_everywhere(scene, lambda each: (each.source, each.cause) == (actor.id, spell.name))
    else:
        higher = f" at level {price.level}" * (price.level > spell.level)
        scene.tell("spell", actor, f"casts {spell.name}{higher}{whom(scene, targets)}")
        if spell.concentration:
            effects.stop_concentrating(scene, actor)
            until = scene.minute + effects.minutes_in(spell.rounds)
            sheet.concentration = Concentration(
                spell=spell.name, slot=price.level, until_minute=until, turns=spell.rounds
            )
    if spell.kind != "attack":
        hitting.reveal(scene)
    take_effect(scene, cast, targets)
    if spell.concentration and spell.name in RULES and not rule.again:
        effects.release_if_idle(scene, actor)


def _targets(scene: Scene, cast: Cast, named: list[Creature]) -> list[Creature]:
    spell, rule, most = cast.spell, cast.rule, cast.most_targets
    if rule.aim == "self":
        return [scene.actor]
    if spell.name == "Revivify":
        within(named, 1, spell.name)
        return [_corpse(scene, named[0] if named else scene.actor)]
    if rule.aim == "friend":
        chosen = (patients if spell.kind == "heal" else friends)(scene, named, most, spell.name)
    else:
        chosen = foes(scene, named, most, spell.name)
    first = chosen[0]
    if rule.aim == "stranger" and any(each.player for each in chosen):
        raise Refusal(f"{spell.name} can't be cast on a player's character.")
    if spell.name == "Spare the Dying" and not conditions.dying(first.sheet):
        raise Refusal(f"{spell.name} is for someone who is dying.")
    if rule.cures and not rule.effect and not effects.named(first, *rule.cures):
        raise Refusal(capital(f"{first.name} has nothing that {spell.name} cures."))
    if spell.name == "Dispel Magic" and not any(spells.spell(each.cause) for each in first.sheet.effects):
        raise Refusal(capital(f"{first.name} is under no spell."))
    if fit := [each for each in chosen if rule.only in each.sheet.creature_type.lower()]:
        return fit
    raise Refusal(f"{spell.name} works only on a {rule.only}.")


def _corpse(scene: Scene, target: Creature) -> Creature:
    if not target.sheet.dead:
        raise Refusal("Revivify is for someone who has died.")
    if not target.player:
        raise Refusal("Only a player's character can be brought back.")
    if target.sheet.died_at is None or scene.minute - target.sheet.died_at > 1:
        raise Refusal(capital(f"{target.name} has been dead for over a minute, which is too long for Revivify."))
    return target


def _smitten(scene: Scene, target: Creature, words: str) -> bool:
    """A smite follows a hit. Asked for without one, it makes the attack first, and a miss costs no slot."""
    if scene.actor.sheet.turn.hit != target.id:
        blow = next(each for each in arms.strikes(scene.actor) if not each.ranged)
        attacks.make(blow, scene, [target], words, told=True)
    landed = scene.actor.sheet.turn.hit == target.id or scene.success
    return landed and not (target.sheet.dead or conditions.knocked_out(target.sheet) or economy.unable(scene))
