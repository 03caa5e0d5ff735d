"""`roll.` and `tool.`: dice, and the game master's tools."""

from pydantic import Field

from tablestage.proto.messages.envelope import Number, Part, Payload


class RollReveal(Payload):
    """Reveals a pending roll of the sender's own."""

    type = "roll.reveal"
    number: Number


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
