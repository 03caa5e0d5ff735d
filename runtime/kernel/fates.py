"""What the kernel asks of the dice and the rules, and what they answer."""

import hashlib
from typing import Any, Literal

from pydantic import Field, model_validator

from tablestage.runtime.kernel.affordances import Difficulty
from tablestage.runtime.kernel.boards import Spot
from tablestage.runtime.kernel.percepts import Roll
from tablestage.runtime.kernel.sheets import Action, Goods
from tablestage.runtime.kernel.things import Frozen, Id, Opaque, Side, Standing, Status


class Party(Frozen):
    subject: Id
    name: str
    sheet: Opaque
    version: int
    fitted: bool  # If not, `sheet` and `stat_block_ref` are a pack's, for the rules to make a sheet from.
    stat_block_ref: str = ""
    goods: dict[Id, Goods] = {}
    player: bool = False
    side: Side | None = None
    spot: Spot | None = None  # None where there is no grid.


class Stage(Frozen):
    """All that the rules are told."""

    engine: str  # Whose sheets these are. Empty before there are any.
    actor: Party
    others: tuple[Party, ...] = ()
    minute: int = 0
    round: int = 0
    opening: bool = False
    spent: bool = False
    movement: int = 0  # The feet that the actor has left.

    @property
    def parties(self) -> tuple[Party, ...]:
        return self.actor, *self.others


class RollNeeded(Frozen):
    """What a command needs from the dice and the rules before it can be decided."""

    kind: Literal[
        "bands", "notation", "attack", "skill", "action", "effect", "change", "status", "initiative", "turn", "end",
        "parting",
    ]  # fmt: skip
    number: int = 0
    seed_digest: str = ""
    stage: Stage | None = None  # The first two kinds need only dice.
    action: Action | None = None
    targets: tuple[Id, ...] = ()  # For initiative, who rolls. For a turn, whose has ended. Or whose reach is left.
    item: Id | None = None
    words: str = ""
    skill: str = ""
    difficulty: Difficulty = "medium"
    effect: Opaque = {}
    owing: Goods | None = None
    defeated: tuple[Party, ...] = ()

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]


class SheetChange(Frozen):
    subject: Id
    version: int  # Of the sheet that the rules read.
    sheet: Opaque
    standing: Standing = Standing()
    status: Status | None = None  # Only in journals from before `standing`.


class GoodsChange(Frozen):
    holder: Id
    goods: Goods
    lost: Id | None = None  # Without it, they are gained.


class Approach(Frozen):
    target: Id
    within: int


class Resolution(Frozen):
    engine: str = ""
    refusal: str = ""
    rolls: tuple[Roll, ...] = ()
    told: tuple[str, ...] = ()
    changes: tuple[SheetChange, ...] = ()
    goods: tuple[GoodsChange, ...] = ()
    success: bool = False
    spent: bool = False
    minutes: int = 0
    ranks: dict[Id, float] = {}
    approach: Approach | None = Field(None, exclude=True)  # With a refusal: what would mend it.

    @model_validator(mode="before")
    @classmethod
    def _with_one_roll(cls, stored: Any) -> Any:
        """A journal may hold a single `roll`."""
        if isinstance(stored, dict) and "roll" in stored:
            return {key: value for key, value in stored.items() if key != "roll"} | {"rolls": [stored["roll"]]}
        return stored


class Fate(Frozen):
    """The randomness that a command needs, and what the rules made of it."""

    number: int
    draws: tuple[int, ...]
    resolution: Resolution | None = None
    asked: str = ""  # The fingerprint of what it answers.

    @classmethod
    def answering(cls, needed: RollNeeded, draws: tuple[int, ...], resolution: Resolution | None) -> "Fate":
        """It keeps only the draws that were used."""
        used = sum(len(roll.dice) for roll in resolution.rolls) if resolution else 1
        return cls(number=needed.number, draws=draws[:used], resolution=resolution, asked=needed.fingerprint)
