"""What a session leaves behind. Each kind of row is a table, and each field's note becomes its column's comment."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, JsonValue

Json = dict[str, JsonValue]
Stop = Literal["turn_limit", "ending", "player_out", "player_stopped", "error"]


class Row(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, use_attribute_docstrings=True)


class Summary(Row):
    """One row for each session."""

    condition: str
    """Its row in `conditions`."""
    seed: int
    """Fixes the dice, the player's choices and the models' sampling."""
    status: Literal["finished", "failed"]
    """`finished` or `failed`."""
    error: str | None = None
    """Why it failed."""
    stopped: Stop = "error"
    """`turn_limit`, `ending`, `player_out`, `player_stopped` or `error`."""
    ending: str | None = None
    """The pack's ending, if one was reached."""
    turns: int = 0
    """How many acts the player sent."""
    goals: int = 0
    """How many goals the player had."""
    goals_met: int = 0
    """How many of them were discharged."""
    refusals: int = 0
    """Turns that were refused, not counting those that drew a question."""
    minutes: int = 0
    """Fictional time that passed."""
    place: str | None = None
    """Where the player was at the end."""
    inventory: Json = {}
    """What they then held, with counts."""
    flags: Json = {}
    """The pack's flags at the end."""
    digest: str | None = None
    """Of the journal."""
    seconds: float = 0
    """Wall time."""


class Turn(Row):
    """One row for each act that the player sent."""

    turn: int
    """From 1. It is also the world's number for it."""
    sent: Json
    """The act, as the agent protocol carried it."""
    input: str
    """The same as a line."""
    outcome: str
    """The agent protocol's word for how it ended."""
    reason: str | None
    """Why it was not completed."""
    question: str | None
    """What the game master asked back."""
    seconds: float
    """Wall time, narration included and the player's thinking left out."""


class Deed(Row):
    """Every subject's acts and the game master's rulings, in order."""

    turn: int
    """The turn that it was part of."""
    actor: str
    """A subject's name, or `play agent`."""
    by_player: bool
    """Whether the actor is the player."""
    verb: str
    """Or `rule` or `tool`, for the game master."""
    arguments: Json
    """Roles by name, and any words."""
    refusal: str | None
    """Empty if it happened."""


class Roll(Row):
    """Every roll of dice, and every draw among a verb's weighted outcomes."""

    turn: int
    """The turn that it was part of."""
    number: int
    """The world's roll number. Several rolls may share one."""
    roller: str | None
    """A subject's name."""
    label: str
    """What for. `bands` is a weighted draw, which has no dice."""
    sides: list[int] = []
    """Of each die that counted."""
    dice: list[int] = []
    """What each showed."""
    total: int | None = None
    """With modifiers."""
    needed: int | None = None
    """The total to reach."""
    success: bool | None = None
    """Empty if nothing was to be reached."""


class Seen(Row):
    """What the player observed before each turn, and once more at the end."""

    turn: int
    """The turn that came next."""
    tick: int
    """The world's tick."""
    prose: str
    """The observation as prose."""
    body: Json
    """All of it."""


class Line(Row):
    """The story as the player was shown it."""

    turn: int
    """0 is the opening."""
    kind: str
    """The wire protocol's type, such as `narrative.speech`."""
    speaker: str | None
    """For speech."""
    text: str
    """The words."""


class ModelCall(Row):
    """Every call, with its reply. Replays read this."""

    turn: int
    """The turn that it was for."""
    lane: str
    """Or `policy`, for what a Persona's policy returned."""
    model: str
    """As the server names it."""
    request: str
    """A digest of the prompt, seed and schema."""
    prompt: list[Json] | None
    """The messages."""
    reply: str
    """As the server sent it."""
    cut_off: bool
    """Whether it reached the token limit."""
    error: str | None
    """A code, if it failed."""
    used_fallback: bool
    """Whether the lane's fallback was asked."""
    prompt_tokens: int | None
    """Empty if the server doesn't say."""
    cached_tokens: int | None
    """Of those, how many the server had cached. It depends on timing."""
    output_tokens: int | None
    """Empty if the server doesn't say."""
    started: float
    """Unix time."""
    seconds: float
    """Wall time."""


class Goal(Row):
    """The player's goals."""

    goal: str
    """Its text."""
    met_at: int | None
    """The turn in which it was discharged."""


class Metric(Row):
    """The researcher's own measures of each finished session."""

    name: str
    """The function's name, or a key of the dictionary that it returned."""
    value: float | None
    """Empty if it returned None, or failed."""
    error: str | None = None
    """Why it failed."""


class Session(BaseModel):
    """All the rows of one session."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    id: str
    summary: Summary
    turns: list[Turn] = []
    acts: list[Deed] = []
    rolls: list[Roll] = []
    observations: list[Seen] = []
    transcript: list[Line] = []
    model_calls: list[ModelCall] = []
    goals: list[Goal] = []


# By their fields in a `Session`.
TABLES: dict[str, type[Row]] = {
    "turns": Turn,
    "acts": Deed,
    "rolls": Roll,
    "observations": Seen,
    "transcript": Line,
    "model_calls": ModelCall,
    "goals": Goal,
}
