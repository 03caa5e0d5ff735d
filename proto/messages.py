"""The player protocol: JSON frames on one WebSocket. Unknown fields are ignored, in both directions.

`asyncapi.json` is generated from these models and their docstrings.
"""

import uuid
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Literal

import regex
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

PROTOCOL_VERSION = 1
MAX_LINE = 4000
MAX_FRAME = 2**18
FRAMES_A_SECOND, FRAMES_AT_ONCE = 20, 100

TurnStatus = Literal["completed", "refused", "asked", "failed", "interrupted"]
Role = Literal["player", "spectator"]
Pronoun = Literal["she", "he", "they", "it"]
Number = Annotated[int, Field(ge=0, lt=2**53)]


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _name(text: str) -> str:
    if not regex.fullmatch(r"[\p{L}\p{M}\p{N} '’.-]*", text):
        raise ValueError("a name can hold letters, digits, spaces, hyphens, full stops and apostrophes")
    return text


Recording = Annotated[str, Field(min_length=1, max_length=128)]
Line = Annotated[str, AfterValidator(_one_line)]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, use_attribute_docstrings=True)


class Payload(Part):
    type: ClassVar[str]


class Frame(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    protocol_version: int | str = PROTOCOL_VERSION
    message_id: str = Field(default_factory=lambda: uuid.uuid4().hex, min_length=1, max_length=128)
    timestamp: str | float | None = Field(default_factory=lambda: datetime.now(UTC).isoformat())
    sender_id: str | None = None
    """Never trusted: identity comes from the connection."""
    campaign_id: str | None = None
    type: str
    payload: dict[str, Any] = {}
    sequence: int | None = None
    """On durable messages: this reader's count, to resume from."""
    turn: int | None = None
    via: str | None = None
    """Set when the reader is shown another character's scene: whose it is."""

    @classmethod
    def of(cls, payload: Payload, **envelope: Any) -> "Frame":
        return cls(type=payload.type, payload=payload.model_dump(mode="json"), **{"sender_id": "host", **envelope})


class PlayerInput(Payload):
    """What a player says or does, or a slash command."""

    type = "narrative.player_input"
    text: str
    token: str | None = Field(default=None, max_length=128)
    """Of the question that this answers."""
    voice: bool = False
    """Whether it was spoken."""


class AudioStart(Payload):
    """Begins a recording. Its id is the `input_id` of the turn that it becomes, and of any error about it."""

    type = "audio.start"
    recording: Recording
    sample_rate: int
    encoding: str = Field(default="pcm_s16le", max_length=40)
    channels: int = 1
    language: str | None = Field(default=None, max_length=20)
    """A code such as `fr`. Without it, the host's setting applies, or the language is detected."""


class AudioChunk(Payload):
    """The next piece of a recording."""

    type = "audio.chunk"
    recording: Recording
    index: Number
    """From 0."""
    data: str = Field(repr=False)
    """Mono 16-bit little-endian samples, in base64."""


class AudioEnd(Payload):
    """The player has let go."""

    type = "audio.end"
    recording: Recording
    chunks: Number
    """How many were sent."""
    token: str | None = Field(default=None, max_length=128)
    """Of the question that this answers."""
    correct_first: bool | None = None
    """Whether the text only comes back, for the player to send. Without it, the host's setting applies."""


class AudioCancel(Payload):
    """Drops a recording."""

    type = "audio.cancel"
    recording: Recording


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


class SafetyFlag(Payload):
    """Interrupts the scene and hides a passage. Who sent it is never stored. A `turn.closed` acknowledges it."""

    type = "safety.flag"
    topic: Line | None = Field(default=None, max_length=200)
    """It joins the table's content limits."""
    turn: Number | None = None
    """The passage. Without it, the latest that the sender was shown."""


class RollReveal(Payload):
    """Reveals a pending roll of the sender's own."""

    type = "roll.reveal"
    number: Number


class PageRequest(Payload):
    """Asks for a page of the sender's own history."""

    type = "log.request"
    before: Number | None = None
    search: Line = Field(default="", max_length=200)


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


class AudioStatus(Payload):
    """What the speech model is being waited for. For the speaker alone, and not stored."""

    type = "audio.status"
    recording: str
    text: str


class AudioPartial(Payload):
    """What has been heard so far. For the speaker alone, and not stored."""

    type = "audio.partial"
    recording: str
    text: str


class AudioFinal(Payload):
    """What was heard: nothing, if nobody spoke."""

    type = "audio.final"
    recording: str
    text: str
    submitted: bool
    """Whether it goes on to be a turn."""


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


class Die(Part):
    sides: int = Field(ge=1)
    value: int
    dropped: bool = False
    negative: bool = False


class Modifier(Part):
    source: str
    value: int


class RollResult(Payload):
    """A roll's receipt."""

    type = "roll.result"
    roller: str
    text: str
    dice: list[int]
    """The values that count."""
    modifier: int
    needed: int | None
    success: bool | None
    total: int = 0
    thrown: list[Die] = []
    modifiers: list[Modifier] = []
    label: str = ""
    note: str = ""
    stakes: str = ""
    own: bool = False
    private: bool = False
    number: Number = 0
    """The dice in `thrown` come from this roll's draws, from the `first` on."""
    first: Number = 0
    seed_digest: str = ""


class RollPending(Payload):
    """A roll is decided and stored. The reader's later messages wait until its roller reveals it, or time runs out."""

    type = "roll.pending"
    roller: str
    own: bool
    number: int
    label: str
    shapes: list[int]
    """The sides of each kind of die in it."""
    needed: int | None
    stakes: str
    seconds: float


class RollSeed(Payload):
    """The SHA-256 of the secret seed that the coming rolls are drawn from."""

    type = "roll.seed"
    digest: str
    revealed: str | None = None
    """The seed before it, when the table has ended an evening."""
    text: str


class ToolResult(Payload):
    """What one of the game master's tools gave."""

    type = "tool.result"
    tool: str
    text: str


class Interrupted(Payload):
    """Someone has raised a safety flag."""

    type = "safety.interrupted"
    text: str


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


FROM_PLAYER: tuple[type[Payload], ...] = (
    PlayerInput, CreateCharacter, SafetyFlag, PageRequest, RollReveal, AudioStart, AudioChunk, AudioEnd, AudioCancel,
)  # fmt: skip
FROM_HOST = tuple(each for each in Payload.__subclasses__() if each not in FROM_PLAYER)
