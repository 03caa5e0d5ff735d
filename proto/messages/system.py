"""`system.`, `safety.` and `log.`: what is said about the table and not in its story."""

from typing import Literal

from pydantic import Field

from tablestage.proto.messages.envelope import Frame, Line, Number, Part, Payload, Pronoun, Role


class Card(Part):
    """What a table is, and its rules of conduct."""

    title: str
    brief: str
    content_warnings: list[str]
    maturity_tier: str
    pvp_policy: Literal["pve_only", "pvp_allowed"]
    shared_knowledge: Literal["strict", "party_omniscient"]
    lines: list[str]
    veils: list[str]
    seed_digest: str = ""
    """Of the dice seed in use."""


class ReadyMade(Part):
    name: str
    description: str
    pronoun: Pronoun


class Voice(Part):
    correct_first: bool
    max_seconds: int


class Welcome(Payload):
    """The first message on a connection, and the answer to `character.create`."""

    type = "system.welcome"
    title: str
    card: Card
    role: Role = "player"
    character: str | None = None
    """Null for a spectator, and for a player who has yet to make one."""
    ready_made: ReadyMade | None = None
    """The pack's own character, while nobody has joined."""
    sequence: int = 0
    """Messages up to this one are history."""
    recap: str = ""
    question_token: str | None = None
    open_inputs: list[str] = []
    voice: Voice | None = None
    """Null when the host has push to talk switched off."""


class Notice(Payload):
    """From the host, out of character."""

    type = "system.notice"
    text: str


class Note(Payload):
    """From a player, out of character. No character hears it."""

    type = "system.ooc"
    author: str
    text: str


class Error(Payload):
    """Something failed, or was turned away."""

    type = "system.error"
    code: str
    text: str
    input_id: str | None = None
    """Set when the input was turned away, and so has no turn."""


class SafetyFlag(Payload):
    """Interrupts the scene and hides a passage. Who sent it is never stored. A `turn.closed` acknowledges it."""

    type = "safety.flag"
    topic: Line | None = Field(default=None, max_length=200)
    """It joins the table's content limits."""
    turn: Number | None = None
    """The passage. Without it, the latest that the sender was shown."""


class Interrupted(Payload):
    """Someone has raised a safety flag."""

    type = "safety.interrupted"
    text: str


class PageRequest(Payload):
    """Asks for a page of the sender's own history."""

    type = "log.request"
    before: Number | None = None
    search: Line = Field(default="", max_length=200)


class Hidden(Payload):
    """Remove these messages. In history, each of them is replaced by one of these."""

    type = "log.hidden"
    sequences: list[int]
    reason: Literal["flagged", "taken_back"]


class Page(Payload):
    """A page of history, oldest first."""

    type = "log.page"
    frames: list[Frame]
    search: str
    before: int | None
    """What to ask for next. Null when there is no more."""
