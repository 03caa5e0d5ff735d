"""What a server says when it refuses a call: what it means, how long to wait, and how a player is told.

docs/servers.md says where each wording comes from.
"""

import json
import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Any

from tablestage.inference.requests import ModelError

WEB_PAGE = "A web page came back in place of the model's reply. Check the address, and any proxy or sign-in before it."

_OVERFLOW = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum (?:context|model) length"
    r"|exceeds the (?:available )?context|context size has been exceeded",
    re.IGNORECASE,
)
_MENDS = {
    401: "Check the key (TABLESTAGE_MODEL_KEY).",
    403: "Check the key (TABLESTAGE_MODEL_KEY).",
    404: "Check the address and the model's name.",
    405: "Check the address; it usually ends in /v1.",
    407: "The proxy wants a name and a password; put them in its address.",
    413: "The request is too large for it, or for a proxy before it.",
    429: "It is over its rate limit; try again shortly.",
    502: "A proxy before it can't reach it; check that it is running.",
    503: "It is starting or busy; try again shortly.",
    504: "A proxy before it gave up waiting; raise the proxy's time limit.",
}


@dataclass
class Complaint(Exception):
    """Raised inside the client only: the text is the server's own, and may hold the key."""

    status: int
    text: str
    param: str = ""  # The field of the request that is at fault, if the server names it.
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of_body(cls, status: int, body: bytes, headers: Mapping[str, str]) -> "Complaint":
        text = body.decode(errors="replace").strip()
        try:
            said = json.loads(text)
        except (ValueError, RecursionError):
            return cls(status, text, headers=headers)
        return cls.of_error(said.get("error") or said if isinstance(said, dict) else said, status, headers)

    @classmethod
    def of_error(cls, error: Any, status: int | None = None, headers: Mapping[str, str] | None = None) -> "Complaint":
        """An error in mid-stream has no status but the one that vLLM and llama.cpp put in its `code`."""
        fields = error if isinstance(error, dict) else {}
        code = fields.get("code")
        status = status or (code if isinstance(code, int) and 400 <= code < 600 else 500)
        text = " ".join(str(fields[key]) for key in ("message", "type", "code") if fields.get(key)) or str(error)
        return cls(status, text, str(fields.get("param") or ""), headers or {})

    @property
    def overflows(self) -> bool:
        return bool(_OVERFLOW.search(self.text))

    @property
    def out_of_credit(self) -> bool:
        """OpenAI gives this the status of a rate limit, but waiting doesn't mend it."""
        return self.status == 402 or "insufficient_quota" in self.text

    def wait(self, waits: int) -> float | None:
        """Seconds until another try could work, given how many waits there have been. None if none would."""
        if self.status not in (429, 503) or self.out_of_credit:
            return None
        asked = self._retry_after()
        return 0.5 * 2**waits if asked is None and self.status == 429 else asked

    def worded(self) -> ModelError:
        return ModelError("model_refused", self._meaning())

    def _meaning(self) -> str:
        answered = f"The model server answered with HTTP {self.status}."
        if self.overflows:
            return (
                "The prompt is too long for the model server's context. Raise it: embedded.context, "
                "vLLM's --max-model-len, llama.cpp's --ctx-size or Ollama's OLLAMA_CONTEXT_LENGTH."
            )
        if self.out_of_credit:
            return f"{answered} Its account is out of credit or over its spending limit; waiting won't help."
        if 300 <= self.status < 400:
            return f"{answered} That is a redirect, which is never followed. Give the address in the host's log."
        if self.text.startswith("<") and self.status in (400, 401, 403):
            return f"{answered} {WEB_PAGE}"
        if self.status in (429, 503) and (seconds := self._retry_after()):
            return f"{answered} It is busy or over its rate limit; try again in {math.ceil(seconds)} s."
        return answered + " " + _MENDS.get(self.status, "The host's log has its reason.")

    def _retry_after(self) -> float | None:
        try:
            if milliseconds := self.headers.get("retry-after-ms"):
                seconds = float(milliseconds) / 1000
            elif re.fullmatch(r"[\d.]+", after := self.headers.get("Retry-After", "")):
                seconds = float(after)
            else:  # A date is by the server's clock, which may not agree with ours.
                now = parsedate_to_datetime(self.headers["Date"]).timestamp() if "Date" in self.headers else time.time()
                seconds = parsedate_to_datetime(after).timestamp() - now
        except (ValueError, OverflowError):
            return None
        return max(seconds, 0) if math.isfinite(seconds) else None
