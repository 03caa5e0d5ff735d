"""What passes between the World and the actors that run turns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from tablestage.inference.requests import Call
from tablestage.proto.messages import Payload, TurnStatus, Waiting
from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.commands import Command
from tablestage.runtime.kernel.fates import RollNeeded
from tablestage.runtime.kernel.percepts import Percept, Scene
from tablestage.runtime.kernel.things import Frozen, Id
from tablestage.runtime.play.living.questions import Question
from tablestage.runtime.play.narration import Moment
from tablestage.runtime.play.outside.intents import Intent
from tablestage.runtime.play.personas.briefing import Briefing
from tablestage.runtime.play.portrayal import Deed
from tablestage.runtime.play.prompting import Limits
from tablestage.runtime.play.reading.results import Reading


class Superseded(Exception):
    """The turn has closed, or a later attempt has taken it over."""


class Input(Frozen):
    id: str
    subject: Id
    text: str
    voice: bool = False
    asked: Reading | None = None  # The reading whose question this answers.
    beat: bool = False  # The turn clock opened it, to move a fight on. Nobody is told of it.
    intent: Intent | None = None  # An outside agent sent it.

    @property
    def directs(self) -> bool:
        return self.intent is not None and self.intent.directive is not None

    @property
    def is_typed(self) -> bool:
        """Whether the text is a line to be read, and not just the record of a structured act."""
        return self.intent is None or self.intent.is_prose


@dataclass(frozen=True)
class Receipt:
    turn: int
    after: int  # The sender's messages about it come after this one.


@dataclass
class OpenTurn:
    input: Input
    attempt: int = 0
    steps: dict[str, str] = field(default_factory=dict)
    closed: bool = False
    untried: bool = False  # Its attempt is stored, and nobody has taken it up.
    waiting: str = ""  # What for, while it runs.
    cast: list[str] = field(default_factory=list)  # Dispatched, and not yet in the audit.
    places: list[Id] = field(default_factory=list)  # Whose fights it is to move on.
    # These are for narration, which a restart may skip.
    shown: list[Percept] = field(default_factory=list)
    verbs: list[str] = field(default_factory=list)
    deed: Deed | None = None
    narrates: bool = False


@dataclass(frozen=True)
class Ticket:
    world: str
    turn: int
    subject: Id
    place: Id | None = field(default=None, compare=False)  # Where the subject was when this was issued.


@dataclass(frozen=True)
class Step:
    """Every write for a turn carries one, so that the World can drop repeats and superseded attempts."""

    world: str
    turn: int
    attempt: int


@dataclass(frozen=True)
class View:
    """What interpretation sees."""

    scene: Scene
    verbs: tuple[Affordance, ...]
    limits: Limits


@dataclass(frozen=True)
class Opening:
    step: Step
    input: Input
    view: View
    done: dict[str, str]  # The steps that earlier attempts stored.
    has_company: bool = False  # Whether the table has other players.


@dataclass(frozen=True)
class Mandate:
    """A director's turn, in which a member has an errand to run."""

    step: Step
    done: dict[str, str]


@dataclass(frozen=True)
class Due:
    """The next step of a fight."""

    kind: Literal["rules", "creature", "persona", "overdue"]
    place: Id
    who: Id
    key: str  # Names the step.
    foes: tuple[Id, ...] = ()
    told: str = ""


@dataclass(frozen=True)
class Committed:
    ok: bool
    needs: RollNeeded | None = None


@dataclass(frozen=True)
class Closing:
    status: TurnStatus
    payloads: Sequence[Payload]
    last_words: Sequence[Command] = ()  # They commit in the same transaction.
    calls: Sequence[Call] = ()
    asked: Reading | None = None


@dataclass(frozen=True)
class Dispatch:
    briefing: Briefing  # The Persona gets this alone. The rest is for reading its reply.
    scene: Scene
    verbs: tuple[Affordance, ...]
    listener: Id | None
    seed: int
    moment: Moment | None = None
    whispers: bool = False  # It was whispered to, and answers in kind.


@dataclass(frozen=True)
class Afterword:
    """What is to be written once a turn has closed."""

    moment: Moment | None
    deed: Deed | None
    limits: Limits
    seed: int
    questions: Sequence[Question] = ()  # For the leaders whose councils have sat.


@dataclass(frozen=True)
class Heard:
    """How far a connection has got, and the frames, as JSON, that took it there."""

    sequence: int
    waiting: Waiting = field(default_factory=lambda: Waiting(text=""))
    changes: int | None = None  # For a client that draws the scene: it differs whenever the world has changed.
    frames: tuple[str, ...] = ()
    reveals: float = 0  # For a client whose player reveals their own rolls: how many seconds they have.
