"""The body of a request, in the form that one server takes. Servers don't say which that is, so their refusals do."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from tablestage.config.settings import Lane
from tablestage.inference.complaints import Complaint
from tablestage.inference.requests import Request

# Reasoning counts against a reply's length, so a model that can't be stopped from it gets this many tokens more.
REASONING_ROOM = 2048
# llama.cpp keeps 32 bits of a seed, and both it and vLLM take -1 to mean a random one.
SEEDS = 2**31

_OPTIONAL = re.compile(r"\b(?:temperature|top_p|seed|stream_options|stream|reasoning_effort)\b")
_UNSUPPORTED = re.compile(r"unsupported|not support|not permitted|unknown|unrecognized|unexpected", re.IGNORECASE)
_NO_SYSTEM = re.compile(r"system role not supported|does not support 'system'", re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    length_field: str = "max_tokens"
    left_out: frozenset[str] = frozenset()
    takes_system: bool = True
    schemas: Literal["taken", "not this one", "none"] = "taken"
    reasoning: Literal["unseen", "off", "given room"] = "unseen"

    def body(self, model: str, request: Request, lane: Lane) -> dict[str, Any]:
        # Servers read chat control tokens such as <|im_end|> wherever they stand, a player's line included.
        messages = [{"role": chat.role, "content": chat.content.replace("<|", "< |")} for chat in request.messages]
        if not self.takes_system and [each["role"] for each in messages[:2]] == ["system", "user"]:
            messages[:2] = [{"role": "user", "content": "\n\n".join(each["content"] for each in messages[:2])}]
        room = REASONING_ROOM if self.reasoning == "given room" and lane.max_tokens > 1 else 0
        body: dict[str, Any] = {
            "model": model,
            "messages": messages,
            "stream": True,
            "stream_options": {"include_usage": True},
            "temperature": lane.temperature,
            "top_p": lane.top_p,
            "seed": request.seed % SEEDS,
            self.length_field: lane.max_tokens + room,
        }
        if self.reasoning != "unseen":
            body["reasoning_effort"] = "none" if self.reasoning == "off" else "low"
        if request.schema and self.schemas == "taken":
            schema = {"name": request.lane, "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif request.schema:
            written = json.dumps(request.schema, ensure_ascii=False).replace("<|", "< |")
            messages[-1]["content"] += f"\n\nAnswer with JSON alone, to this schema: {written}"
        for name in self.left_out:
            body.pop(name, None)
        return body | lane.extra

    def after(self, complaint: Complaint, body: dict[str, Any]) -> "Dialect":
        """The dialect to try next, which is this one if the complaint is about nothing that can be changed."""
        if complaint.status not in (400, 422, 500, 501) or complaint.overflows:
            return self
        text = f"{complaint.param} {complaint.text}"
        if "max_tokens" in body and "max_completion_tokens" in text:
            return replace(self, length_field="max_completion_tokens")
        if "model output limit was reached" in text:
            return self.after_reasoning()
        if _NO_SYSTEM.search(text):
            return replace(self, takes_system=False)
        if self.reasoning != "unseen" and re.search(r"reasoning.(?:effort|value)|support thinking", text, re.I):
            return self.after_reasoning() if self.reasoning == "off" else self._without("reasoning_effort")
        if "response_format" in body and re.search(r"response_format|schema|grammar", text, re.I):
            whole = "response_format" in text and "invalid schema" not in text.lower()
            return replace(self, schemas="none" if whole else "not this one")
        if _UNSUPPORTED.search(text) and (named := _OPTIONAL.search(text)):
            return self._without("stream", "stream_options") if named[0] == "stream" else self._without(named[0])
        return self

    def after_reasoning(self) -> "Dialect":
        """For a reply whose length went on reasoning."""
        return replace(self, reasoning="off" if self.reasoning == "unseen" else "given room")

    def lasting(self) -> "Dialect":
        """What of it holds for other calls too."""
        return replace(self, schemas="taken") if self.schemas == "not this one" else self

    def _without(self, *names: str) -> "Dialect":
        return replace(self, left_out=self.left_out.union(names))
