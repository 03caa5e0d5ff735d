"""What a subject perceives. Each value is complete in itself, so it reads the same however the world goes on."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from tablestage.runtime.kernel.affordances import Group
from tablestage.runtime.kernel.things import UNDECLARED, Direction, Frozen, Id, Latch, Pronoun

# `asked` and `told` are reported speech ("asks Borin where the captain went"), and `described` has no words of its
# own ("greets Borin").
Manner = Literal["aloud", "whispered", "asked", "told", "described"]


class Mention(Frozen):
    id: Id
    phrase: str
    pronoun: Pronoun = "they"


class Seen(Frozen):
    id: Id
    name: str
    the: str
    a: str  # With its count: "3 silver coins".
    aliases: tuple[str, ...] = ()
    groups: tuple[Group, ...] = ()
    count: int = 1
    role: str = ""
    pronoun: Pronoun = "it"
    down: bool = False
    look: str = ""  # How they fare, as far as it shows.
    nameless: bool = False
    latch: Latch | None = None
    direction: Direction | None = None
    within: Mention | None = None  # The container, body or person that has it; for an exit, its door.


class SeenOffer(Frozen):
    by: Seen
    gives: Seen
    wants: Seen
    personal: bool


class Sight(Frozen):
    """A place, person or thing, and what shows in or on it."""

    of: Seen
    description: str
    is_place: bool = False
    things: tuple[Seen, ...] = ()
    offers: tuple[SeenOffer, ...] = ()

    def group(self, *groups: Group) -> list[Seen]:
        return [seen for seen in self.things if any(group in seen.groups for group in groups)]


class Scene(Sight):
    """The place that a subject is in, as they perceive it now, with what they carry."""

    actor: Seen
    clock: int
    allies: tuple[Id, ...] = ()  # For a player, the other players who are here.
    foes: tuple[Id, ...] | None = None  # In a fight: those on the other side who are still up.
    feet: dict[Id, int] = {}  # On a fight's grid: how far off those in sight are.
    focus: tuple[Id, ...] = ()  # What they last dealt with, latest first.
    fixed: tuple[Id, ...] = ()  # What lies here and can't be carried.
    leader: Id | None = None  # Whom they follow.


class Die(Frozen):
    sides: int = Field(ge=1)
    value: int
    dropped: bool = False
    negative: bool = False


class Modifier(Frozen):
    source: str = Field(max_length=200)
    value: int


class Roll(Frozen):
    """A receipt. Its dice come from the draws of roll `number`, from the `first` on."""

    dice: tuple[Die, ...]
    modifier: int = 0
    needed: int | None = None
    success: bool | None = None
    roller: Id = UNDECLARED
    label: str = Field("", max_length=300)
    modifiers: tuple[Modifier, ...] = ()
    note: str = Field("", max_length=500)
    stakes: str = ""
    private: bool = False
    number: int = 0
    first: int = 0
    seed_digest: str = ""

    @property
    def total(self) -> int:
        return self.modifier + sum(-die.value if die.negative else die.value for die in self.dice if not die.dropped)

    def shows(self, draws: Sequence[int]) -> bool:
        due = [draw % die.sides + 1 for die, draw in zip(self.dice, draws[self.first :], strict=False)]
        return due == [die.value for die in self.dice]


class Percept(Frozen):
    kind: Literal[
        "event", "speech", "gesture", "thought", "sight", "discovery", "ruling", "roll", "ending",
        "rules", "turn", "tool",
    ]  # fmt: skip
    wording: str = ""
    roles: dict[str, Mention] = {}
    text: str = ""  # Someone's own words. Never filled in.
    manner: Manner = "aloud"
    sight: Sight | None = None
    roll: Roll | None = None

    def by(self, subject: Id) -> bool:
        return "actor" in self.roles and self.roles["actor"].id == subject
