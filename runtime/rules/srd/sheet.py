"""The sheet of a character or a monster. The panel shows its fields in this order, all but the `x-hidden` ones.

It holds no goods. What depends on them, such as a character's armour class, is worked out when it is needed.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from tablestage.runtime.rules.srd.terms import Ability, Condition, DamageType, Size, Skill, modifier

SCHEMA_VERSION = 1
HIDDEN: dict[str, Any] = {"x-hidden": True}

Name = Annotated[str, Field(max_length=80)]
Score = Annotated[int, Field(ge=1, le=30)]
Bonus = Annotated[int, Field(ge=-20, le=40)]
# "2d6+3", "1d4" or "1". At most 40 dice, so that a critical hit can't run out of draws.
Notation = Annotated[str, Field(pattern=r"^(([1-9]|[1-3][0-9]|40)d([1-9][0-9]?|100)([+-][0-9]{1,3})?|[0-9]{1,3})$")]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Abilities(Part):
    strength: Score = Field(default=10, title="Strength")
    dexterity: Score = Field(default=10, title="Dexterity")
    constitution: Score = Field(default=10, title="Constitution")
    intelligence: Score = Field(default=10, title="Intelligence")
    wisdom: Score = Field(default=10, title="Wisdom")
    charisma: Score = Field(default=10, title="Charisma")

    def score(self, ability: Ability) -> int:
        return int(getattr(self, ability))

    def modifier(self, ability: Ability) -> int:
        return modifier(self.score(ability))


class HitPoints(Part):
    current: int = Field(ge=0, le=9999, title="Current")
    maximum: int = Field(ge=1, le=9999, title="Maximum")
    temporary: int = Field(default=0, ge=0, le=9999, title="Temporary")

    @model_validator(mode="after")
    def _within_the_maximum(self) -> "HitPoints":
        if self.current > self.maximum:
            raise ValueError("current hit points are over the maximum")
        return self


class Pool(Part):
    """Something that is used up, and comes back with rest."""

    name: Name = Field(title="Name")
    left: int = Field(ge=0, le=999, title="Left")
    most: int = Field(ge=0, le=999, title="Most")


class Slots(Part):
    level: int = Field(ge=1, le=9, title="Level")
    left: int = Field(ge=0, le=9, title="Left")
    most: int = Field(ge=0, le=9, title="Most")


class Spellcasting(Part):
    ability: Ability = Field(title="Ability")
    save_dc: int | None = Field(default=None, ge=1, le=40, title="Save DC")  # Only where a stat block fixes it.
    attack_bonus: Bonus | None = Field(default=None, title="Attack bonus")
    slots: list[Slots] = Field(default=[], max_length=9, title="Spell slots")
    spells: list[Name] = Field(default=[], max_length=200, title="Spells")  # SRD names, cantrips too: "Fire Bolt".
    # These need no slot. A spell with a pool of its name in `Sheet.uses` doesn't either, while the pool lasts.
    at_will: list[Name] = Field(default=[], max_length=40, title="At will")


class Damage(Part):
    dice: Notation = Field(title="Dice")
    type: DamageType = Field(title="Type")


class Rider(Part):
    """A condition that an attack's hit or a failed save brings."""

    condition: Condition = Field(title="Condition")
    save: Ability | None = Field(default=None, title="Save")  # On an attack: this save avoids it.
    dc: int | None = Field(default=None, ge=1, le=40, title="DC")  # Of that save, or to escape a grapple.
    rounds: int | None = Field(default=None, ge=1, le=14400, title="Rounds")  # Unset: ten, but for prone and grappled.
    repeats: bool = Field(default=False, title="Save repeats each turn")
    largest: Size | None = Field(default=None, title="Largest target")


class Attack(Part):
    """A stat block's attack. A character's come from the weapons that it carries."""

    name: Name = Field(title="Name")
    bonus: Bonus = Field(title="To hit")
    damage: list[Damage] = Field(default=[], max_length=4, title="Damage")
    ranged: bool = Field(default=False, title="Ranged")
    reach: int | None = Field(default=None, ge=5, le=9999, title="Reach or range")  # Feet. Unset: the usual.
    long_range: int | None = Field(default=None, ge=5, le=9999, title="Long range")
    riders: list[Rider] = Field(default=[], max_length=4, title="On a hit")


class SaveAction(Part):
    """A stat block's action that its targets save against, such as a breath."""

    name: Name = Field(title="Name")
    save: Ability = Field(title="Save")
    dc: int = Field(ge=1, le=40, title="DC")
    damage: list[Damage] = Field(default=[], max_length=4, title="Damage")
    half: bool = Field(default=False, title="Half on a success")
    riders: list[Rider] = Field(default=[], max_length=4, title="On a failure")
    targets: int = Field(default=1, ge=1, le=12, title="Most targets")
    reach: int | None = Field(default=None, ge=5, le=9999, title="Range")
    # The least that a d6 must show to bring it back. For so many a day, put a pool of its name in `Sheet.uses`.
    recharge: int | None = Field(default=None, ge=2, le=6, title="Recharge")
    ready: bool = Field(default=True, json_schema_extra=HIDDEN)


class Effect(Part):
    """A condition, or anything else that lasts: "poisoned", "raging", "blessed"."""

    name: Name = Field(title="Name")
    cause: Name = Field(default="", title="From")
    source: str = Field(default="", max_length=200, json_schema_extra=HIDDEN)  # Who brought it about.
    concentration: bool = Field(default=False, json_schema_extra=HIDDEN)  # It ends with its source's.
    until_minute: int | None = Field(default=None, json_schema_extra=HIDDEN)
    # It ends when so many turns of `clock` have reached their `edge`.
    turns: int | None = Field(default=None, json_schema_extra=HIDDEN)
    clock: str = Field(default="", max_length=200, json_schema_extra=HIDDEN)
    edge: Literal["start", "end"] = Field(default="start", json_schema_extra=HIDDEN)
    save: Ability | None = Field(default=None, json_schema_extra=HIDDEN)  # Repeated as each of its turns ends.
    dc: int | None = Field(default=None, ge=1, le=99, json_schema_extra=HIDDEN)  # Of that save, or of an escape.
    fragile: bool = Field(default=False, json_schema_extra=HIDDEN)  # Damage ends it.
    amount: int = Field(default=0, ge=0, le=999, json_schema_extra=HIDDEN)


class Concentration(Part):
    spell: Name = Field(title="Spell")
    slot: int = Field(default=0, ge=0, le=9, json_schema_extra=HIDDEN)
    until_minute: int = Field(default=0, json_schema_extra=HIDDEN)
    turns: int = Field(default=10, json_schema_extra=HIDDEN)


class DeathSaves(Part):
    successes: int = Field(default=0, ge=0, le=3, title="Successes")
    failures: int = Field(default=0, ge=0, le=3, title="Failures")


class Turn(Part):
    """What has been used since this creature's turn began."""

    action: bool = False
    bonus_action: bool = False
    slot: bool = False
    attacks: list[Name] = Field(default=[], max_length=40)  # Made with the Attack action that is under way.
    extra_actions: int = Field(default=0, ge=0, le=2)
    once: list[Name] = Field(default=[], max_length=40)  # Features that work once a turn, and the reaction.
    hit: str = Field(default="", max_length=200)  # Whom its last attack hit in melee, for a smite.
    critical: bool = False


class Sheet(Part):
    model_config = ConfigDict(title="Character sheet")

    character_class: Name = Field(default="", title="Class")  # A key of `classes.CLASSES`, or empty for a monster.
    level: int = Field(default=0, ge=0, le=20, title="Level")
    species: Name = Field(default="", title="Species")
    background: Name = Field(default="", title="Background")
    stat_block: Name = Field(default="", title="Stat block")
    creature_type: Name = Field(default="humanoid", title="Type")
    size: Size = Field(default="medium", title="Size")
    challenge: float | None = Field(default=None, ge=0, le=30, title="Challenge")
    experience: int = Field(default=0, ge=0, le=10**9, title="Experience")
    worth: int = Field(default=0, ge=0, le=10**6, json_schema_extra=HIDDEN)  # Experience for defeating it.

    hit_points: HitPoints = Field(title="Hit points")
    # A stat block's or an import's. Unset, it comes from the armour that is carried.
    armor_class: int | None = Field(default=None, ge=1, le=40, title="Armor class")
    effects: list[Effect] = Field(default=[], max_length=100, title="Conditions and effects")
    exhaustion: int = Field(default=0, ge=0, le=6, title="Exhaustion")
    concentration: Concentration | None = Field(default=None, title="Concentrating on")
    death_saves: DeathSaves | None = Field(default=None, title="Death saves")  # Set while dying.

    abilities: Abilities = Field(default_factory=Abilities, title="Abilities")
    proficiency_bonus: int = Field(default=2, ge=0, le=10, title="Proficiency bonus")
    speed: int = Field(default=30, ge=0, le=999, title="Speed")
    initiative: Bonus | None = Field(default=None, title="Initiative")  # Unset: Dexterity.
    saves: list[Ability] = Field(default=[], max_length=6, title="Saving throws")
    skills: list[Skill] = Field(default=[], max_length=18, title="Skills")
    expertise: list[Skill] = Field(default=[], max_length=18, title="Expertise")
    # A stat block's totals, which stand in for ability and proficiency.
    save_bonuses: dict[Ability, Bonus] = Field(default={}, title="Save bonuses")
    skill_bonuses: dict[Skill, Bonus] = Field(default={}, title="Skill bonuses")
    resistances: list[DamageType] = Field(default=[], max_length=13, title="Resistances")
    immunities: list[DamageType] = Field(default=[], max_length=13, title="Immunities")
    vulnerabilities: list[DamageType] = Field(default=[], max_length=13, title="Vulnerabilities")
    condition_immunities: list[Condition] = Field(default=[], max_length=15, title="Condition immunities")

    attacks_per_action: int = Field(default=1, ge=1, le=10, title="Attacks per action")
    attacks: list[Attack] = Field(default=[], max_length=20, title="Attacks")
    # Where a multiattack fixes its parts: a name from `attacks` for each. Empty, any will do.
    multiattack: list[Name] = Field(default=[], max_length=10, title="Multiattack")
    save_actions: list[SaveAction] = Field(default=[], max_length=20, title="Special actions")
    # SRD names of class features, species traits, feats and monster traits: "Sneak Attack", "Pack Tactics".
    features: list[Name] = Field(default=[], max_length=200, title="Features")
    uses: list[Pool] = Field(default=[], max_length=60, title="Limited uses")
    spellcasting: Spellcasting | None = Field(default=None, title="Spellcasting")
    hit_dice_used: int = Field(default=0, ge=0, le=20, title="Hit dice used")

    dead: bool = Field(default=False, json_schema_extra=HIDDEN)
    died_at: int | None = Field(default=None, json_schema_extra=HIDDEN)
    rested_at: int | None = Field(default=None, json_schema_extra=HIDDEN)  # When the last long rest ended.
    turn: Turn = Field(default_factory=Turn, json_schema_extra=HIDDEN)

    def has(self, effect: str) -> bool:
        return any(each.name == effect for each in self.effects)

    def pool(self, name: str) -> Pool | None:
        return next((each for each in self.uses if each.name == name), None)
