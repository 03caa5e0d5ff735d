"""What passes between the World and the actors that run turns."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tablestage.inference.requests import Call
from tablestage.proto.messages import Payload, TurnStatus
from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.commands import Command, RollNeeded
from tablestage.runtime.kernel.percepts import Scene
from tablestage.runtime.kernel.things import Frozen, Id
from tablestage.runtime.play.narration import Moment
from tablestage.runtime.play.personas.briefing import Briefing
from tablestage.runtime.play.reading.results import Reading


class Superseded(Exception):
    """The turn has closed, or a later attempt has taken it over."""


class Input(Frozen):
    id: str
    subject: Id
    text: str
    asked: Reading | None = None  # The reading whose question this answers.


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


@dataclass(frozen=True)
class Opening:
    step: Step
    input: Input
    view: View
    done: dict[str, str]  # The steps that earlier attempts stored.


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
    listener: Id | None
    seed: int
    moment: Moment | None = None


@dataclass(frozen=True)
class Heard:
    """News for one connection: frames as JSON, the last durable one's sequence, and what is being waited for."""

    frames: tuple[str, ...]
    sequence: int
    waiting: str
