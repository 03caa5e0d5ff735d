"""`narrative.` and `turn.`: a player's line, and what comes of it."""

from typing import Literal

from pydantic import Field

from tablestage.proto.messages.envelope import Payload, TurnStatus


class PlayerInput(Payload):
    """What a player says or does, or a slash command."""

    type = "narrative.player_input"
    text: str
    token: str | None = Field(default=None, max_length=128)
    """Of the question that this answers."""
    voice: bool = False
    """Whether it was spoken."""


class Accepted(Payload):
    """The input is stored. Only its sender gets this."""

    type = "turn.accepted"
    input_id: str
    text: str
    repeat: bool = False
    voice: bool = False


class Read(Payload):
    """How one act of the sender's line was read."""

    type = "turn.read"
    input_id: str
    text: str


class Waiting(Payload):
    """What is being waited for where the reader is. Empty when nothing is."""

    type = "turn.waiting"
    text: str
    actor: str | None = None
    """Whose turn it is, when it is another player's."""


class Closed(Payload):
    """The sender's turn is over."""

    type = "turn.closed"
    input_id: str
    status: TurnStatus
    narrating: bool = False
    """If so, a `turn.narrated` follows."""


class Narrated(Payload):
    """Whatever was to be written after the turn has been."""

    type = "turn.narrated"
    input_id: str
    outcome: Literal["shown", "rejected", "skipped"]


class Speech(Payload):
    """Someone's own words. A Persona's reply comes a sentence at a time."""

    type = "narrative.speech"
    speaker: str
    text: str
    listener: str | None = None
    manner: Literal["aloud", "whispered", "asked", "told", "described"] = "aloud"
    own: bool = False
    reported: str | None = None
    """The whole sentence, for speech that wasn't quoted: "Kit asks Ada about the wheel."."""


class Happening(Payload):
    """What happened, in plain words."""

    type = "narrative.event"
    text: str
    kind: Literal["event", "gesture", "sight", "discovery", "ruling", "ending", "rules", "turn"] = "event"


class Wording(Payload):
    """A player's deed in their character's manner. A later one for the same turn replaces it."""

    type = "narrative.wording"
    speaker: str
    text: str
    plain: str
    """The outcome, which no wording changes."""
    about: int | None = None
    """The sequence of the message that it words."""
    own: bool = False
    edited: bool = False


class Prose(Payload):
    """Narration: colour, and no events."""

    type = "narrative.prose"
    text: str


class Refused(Payload):
    """Why the sender's act did not happen."""

    type = "narrative.refusal"
    text: str


class Question(Payload):
    """The line was unclear, and nothing has happened. The token works once."""

    type = "narrative.question"
    text: str
    token: str
    options: list[str] = []
