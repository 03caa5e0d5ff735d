"""How any process reaches the host's models, and what it says to their router."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from tablestage.config.fleet import ModelName
from tablestage.config.settings import Endpoint, LaneName
from tablestage.inference.requests import ErrorCode, Urgency

Backend = Literal["external", "embedded", "vllm"]
State = Literal["waiting", "starting", "ready", "draining", "drained", "asleep", "failed"]


@dataclass(frozen=True)
class Access:
    """It is settled before any server starts, and stays true however they restart or move."""

    backend: Backend = "external"
    # The lanes on servers that the host runs. Behind a router, only the model's name counts.
    own: Mapping[LaneName, Endpoint] = field(default_factory=dict)
    router: Endpoint | None = None
    batch: bool = False


class Ask(BaseModel):
    lane: LaneName
    table: str
    urgency: Urgency
    seconds: float  # The longest that the call can take.
    patient: bool = True  # Whether it waits for a server that is starting.
    model: str | None = None  # When no other will do.
    lost: str | None = None  # The replica that has just failed it.


class Grant(BaseModel):
    """A slot, which is the caller's until it hangs up. Without `url`, the server is one that the caller knows."""

    replica: str = ""
    url: str | None = None
    model: str | None = None
    key: str | None = None
    priority: int | None = None


class Refusal(BaseModel):
    code: ErrorCode
    text: str


class Answer(BaseModel):
    grant: Grant | None = None
    refusal: Refusal | None = None


class Order(BaseModel):
    """`name` is a server's for `add`, and a replica's for the rest."""

    model_config = ConfigDict(extra="forbid")

    action: Literal["add", "drain", "start", "swap", "remove"]
    name: str = Field(max_length=100)
    model: ModelName | None = None


class ReplicaStatus(BaseModel):
    name: str
    model: str
    state: State
    slots: int
    gpus: float = 0
    cards: list[str] = []
    url: str = ""
    running: int = 0
    tables: int = 0
    restarts: int = 0
    problem: str = ""


class ServerStatus(BaseModel):
    name: str
    lanes: list[LaneName]
    replicas: list[ReplicaStatus]
    waiting: dict[Urgency, int] = {}
    longest_wait: float = 0
    full: bool = False
    # These three count up from the host's start.
    granted: int = 0
    refused: int = 0
    moved: int = 0

    @property
    def can_serve(self) -> bool:
        return any(each.state in ("ready", "asleep") for each in self.replicas)


class FleetStatus(BaseModel):
    backend: Backend
    queued: bool = False
    gpus: int = 0
    servers: list[ServerStatus] = []

    @property
    def ready(self) -> bool:
        return all(each.can_serve for each in self.servers)
