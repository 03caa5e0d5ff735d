"""What a pack's traps and rewards can do to someone. docs/rules.md lists the keys."""

from typing import Any

from pydantic import Field, ValidationError, field_validator, model_validator

from tablestage.runtime.rules.srd import conditions, d20, effects, harm, turns
from tablestage.runtime.rules.srd.dice import Dice, throw
from tablestage.runtime.rules.srd.scene import Refusal, Scene, capital, fault
from tablestage.runtime.rules.srd.sheet import Effect, Notation, Part
from tablestage.runtime.rules.srd.terms import ABILITIES, Ability, Condition, DamageType


class PackEffect(Part):
    damage: Notation | None = None
    type: DamageType = "bludgeoning"
    save: Ability | None = None
    dc: int | None = Field(default=None, ge=1, le=40)
    half: bool = True
    condition: Condition | None = None
    minutes: int | None = Field(default=None, ge=1, le=100_000)
    rounds: int | None = Field(default=None, ge=1, le=14_400)
    healing: Notation | None = None
    temporary: Notation | None = None
    cure: Condition | None = None
    experience: int = Field(default=0, ge=0, le=10**6)
    revive: bool = False

    @field_validator("damage", "healing", "temporary", "type", "save", "condition", "cure", mode="before")
    @classmethod
    def _as_people_write_it(cls, value: Any) -> Any:
        if isinstance(value, bool) or not isinstance(value, str | int):
            return value
        text = "".join(str(value).lower().split())
        text = "1" + text if text[:1] == "d" and text[1:2].isdigit() else text
        return next((each for each in ABILITIES if each[:3] == text), text)

    @model_validator(mode="after")
    def _makes_sense(self) -> "PackEffect":
        if self.save and self.dc is None:
            raise ValueError("a save needs a dc")
        if self.dc and not self.save and self.condition not in ("grappled", "restrained"):
            raise ValueError("a dc needs a save")
        if self.minutes and self.rounds:
            raise ValueError("give minutes or rounds, not both")
        if not any(
            (self.damage, self.condition, self.healing, self.temporary, self.cure, self.experience, self.revive)
        ):
            raise ValueError("give damage, condition, healing, temporary, cure, experience or revive")
        return self


def apply(scene: Scene, effect_json: str) -> None:
    try:
        effect = PackEffect.model_validate_json(effect_json)
    except ValidationError as invalid:
        raise Refusal(f"The rules can't read that effect: {fault(invalid)}.") from None
    actor = scene.actor
    if actor.sheet.dead and not (effect.revive and actor.player):
        raise Refusal(capital(f"{actor.name} is dead."))
    if actor.sheet.dead:
        harm.revive(scene, actor)
    _afflict(scene, effect)
    if effect.healing:
        harm.heal(scene, actor, throw(scene, actor, "Healing", Dice.of(effect.healing)))
    if effect.temporary and not actor.sheet.dead:
        harm.hearten(scene, actor, throw(scene, actor, "Temporary hit points", Dice.of(effect.temporary)))
    if effect.cure == "exhaustion":
        actor.sheet.exhaustion = 0
    elif effect.cure:
        effects.end(scene, actor, effects.named(actor, effect.cure))
    turns.award(scene, actor, effect.experience)


def _afflict(scene: Scene, effect: PackEffect) -> None:
    actor, saved = scene.actor, False
    if effect.save and effect.dc:
        saved = scene.success = d20.save(
            scene, actor, effect.save, effect.dc, conditions.brought_by(effect.condition or "")
        )
        scene.tell("save", actor, f"{'makes' if saved else 'fails'} the {effect.save.title()} save")
    if effect.damage and (effect.half or not saved):
        wounds = [(throw(scene, actor, f"{effect.type} damage", Dice.of(effect.damage)), effect.type)]
        harm.hurt(scene, actor, harm.halved(wounds) if saved else wounds)
    if saved or not effect.condition:
        return
    if effect.condition == "exhaustion":
        harm.exhaust(scene, actor)
        return
    if effect.minutes:
        lasting = Effect(name=effect.condition, until_minute=scene.minute + effect.minutes)
    else:
        lasting = effects.lasting(scene, effect.condition, effect.rounds or effects.ROUNDS_A_MINUTE, None)
    lasting.edge, lasting.dc = "end", effect.dc
    effects.add(scene, actor, lasting)
