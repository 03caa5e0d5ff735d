"""The frame that every message travels in, its limits, and the types that several families share."""

import uuid
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Literal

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
    if any("\ud800" <= each <= "\udfff" for each in text):  # As when a script cuts an emoji in two.
        raise ValueError("it holds half of a character")
    return " ".join(text.split())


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
