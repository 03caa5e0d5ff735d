"""What is asked of a model, and what comes back."""

import hashlib
import json
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal

from tablestage.config.settings import LaneName

JsonSchema = dict[str, Any]
ErrorCode = Literal["model_down", "model_slow", "model_refused", "model_nonsense", "host_full"]
Urgency = Literal["turn", "narration", "background", "batch", "warming"]  # The most urgent first.

caller: ContextVar[tuple[str, Urgency]] = ContextVar("caller", default=("", "background"))


def calling_for(table: str, urgency: Urgency = "turn") -> None:
    """Says whose the running task's model calls are, for when they must queue."""
    caller.set((table, urgency))


def choices(**fields: list[str] | None) -> JsonSchema:
    """A flat object of strings, each from its list or, given None, free. Every server's dialect takes this shape."""
    properties = {name: {"type": "string"} | ({"enum": each} if each else {}) for name, each in fields.items()}
    return {"type": "object", "properties": properties, "required": list(fields), "additionalProperties": False}


@dataclass(frozen=True)
class Chat:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request:
    lane: LaneName
    messages: tuple[Chat, ...]
    seed: int = 0
    schema: JsonSchema | None = None

    @property
    def prompt(self) -> list[dict[str, str]]:
        return [{"role": chat.role, "content": chat.content} for chat in self.messages]

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(json.dumps([self.lane, self.prompt, self.seed, self.schema]).encode()).hexdigest()[:24]


@dataclass
class Call:
    """The record of one call, filled in as it runs. Token counts are None when the server reports none."""

    lane: LaneName
    started: float
    ended: float = 0
    reply: str = ""
    complete: bool = False
    cut_off: bool = False
    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    output_tokens: int | None = None
    error: str | None = None
    used_fallback: bool = False
    model: str = ""
    waited: float = 0  # Seconds in the host's queue, or for its server to come back.
    # These are kept only in a batch and for the development interface.
    request: str = ""  # The request's fingerprint.
    messages: list[dict[str, str]] | None = None


class ModelError(Exception):
    """The model server failed. The text is fit for a player: it holds no key and nothing that the server wrote."""

    def __init__(self, code: ErrorCode, text: str) -> None:
        super().__init__(code, text)
        self.code = code
        self.text = text

    def __str__(self) -> str:
        return self.text
