"""`character.`: making one, and what a client draws of them."""

from typing import Annotated, Any, Literal

import regex
from pydantic import AfterValidator, Field

from tablestage.proto.messages.envelope import Line, Part, Payload, Pronoun
from tablestage.proto.messages.system import Card


def _name(text: str) -> str:
    if not regex.fullmatch(r"[\p{L}\p{M}\p{N} '’.-]*", text):
        raise ValueError("a name can hold letters, digits, spaces, hyphens, full stops and apostrophes")
    return text


class CreateCharacter(Payload):
    """Takes a seat. A new `system.welcome` follows. Without a name, the host chooses one."""

    type = "character.create"
    name: Annotated[Line, AfterValidator(_name)] = Field(default="", max_length=40)
    description: Line = Field(default="", max_length=500)
    pronoun: Pronoun = "they"
    voice: Line = Field(default="", max_length=200)
    mannerisms: Line = Field(default="", max_length=200)
    ready_made: str | None = Field(default=None, max_length=200)
    """The name of one of the rules engine's ready-made characters, whose sheet and goods are taken."""
    library: str | None = Field(default=None, max_length=128)
    """Or the id of an approved character in the sender's library, of which the table takes a snapshot."""


class Action(Part):
    label: str
    line: str
    """What to send as `narrative.player_input`."""
    unfinished: bool = False
    """If so, the player adds their own words to it first."""


class Item(Part):
    name: str
    detail: str = ""
    actions: list[Action] = []


class Member(Part):
    name: str
    own: bool
    here: bool
    online: bool
    status: Literal["able", "down", "dead", "retired"]


class Fighter(Part):
    name: str
    own: bool
    ally: bool
    current: bool
    out: bool
    look: str


class Fight(Part):
    round: int
    order: list[Fighter]


class Figure(Part):
    label: str
    value: int
    most: int | None


class Sheet(Payload):
    """The reader's sheet, as the rules engine has it. It is sent as `character.view` is."""

    type = "character.sheet"
    sheet: dict[str, Any]
    sheet_schema: dict[str, Any] | None
    """JSON Schema 2020-12. Only the first on a connection has it."""
    look: str
    figures: list[Figure]
    actions: list[Item]


class View(Payload):
    """The reader's slice as it is now. Sent whenever it changes, to a client that connects with `view=true`."""

    type = "character.view"
    card: Card
    party: list[Member]
    ending: str | None = None
    time: str = ""
    place: Item | None = None
    people: list[Item] = []
    exits: list[Item] = []
    things: list[Item] = []
    carried: list[Item] = []
    goals: list[str] = []
    known: list[str] = []
    fight: Fight | None = None
    consent_for: str | None = None
    """Who wants to take a turn back, and waits for this reader's `/yes` or `/no`."""
