"""Reads a chat completion from its bytes: server-sent events or, from a server that doesn't stream, one object."""

from typing import Any

from pydantic import TypeAdapter
from typing_extensions import TypedDict

from tablestage.inference.complaints import WEB_PAGE, Complaint
from tablestage.inference.requests import Call, ModelError

MAX_REPLY_CHARACTERS = 100_000
MAX_UNREAD_BYTES = 1_000_000


# Any field may be absent or null. These are dictionaries, not models, because there is a chunk for every token.
class _Message(TypedDict, total=False):
    content: str | None
    refusal: str | None
    reasoning: Any
    reasoning_content: Any


class _Choice(TypedDict, total=False):
    delta: _Message | None
    message: _Message | None
    finish_reason: str | None


class _Details(TypedDict, total=False):
    cached_tokens: int | None
    reasoning_tokens: int | None


class _Usage(TypedDict, total=False):
    prompt_tokens: int | None
    completion_tokens: int | None
    prompt_tokens_details: _Details | None
    completion_tokens_details: _Details | None


class _Timings(TypedDict, total=False):
    cache_n: int | None
    prompt_n: int | None
    predicted_n: int | None


class _Chunk(TypedDict, total=False):
    timings: _Timings | None  # llama.cpp's counts so far.
    choices: list[_Choice] | None
    usage: _Usage | None
    error: Any
    system_fingerprint: Any


_parsed = TypeAdapter(_Chunk).validate_json


class ChunkReader:
    """Fills in the call. An error that the server sends in mid-stream is raised as a `Complaint`."""

    def __init__(self, call: Call) -> None:
        call.reply, call.complete, call.cut_off = "", False, False
        self.reasoned = False
        self.from_ollama = False
        self._call = call
        self._streamed = False
        self._unread = b""
        self._body = bytearray()  # Kept until it turns out to be a stream.

    def feed(self, arrived: bytes) -> str:
        """The text that these bytes add to the reply."""
        call, before = self._call, len(self._call.reply)
        *lines, self._unread = (self._unread + arrived).split(b"\n")
        for line in lines:
            if line.startswith(b"data:"):
                self._streamed = True
                if (data := line[5:].strip()) == b"[DONE]":
                    call.complete = True
                elif data:
                    self._add(_parsed(data))
            elif line.startswith(b"error:"):  # Older llama.cpp.
                raise Complaint.of_body(500, line[6:], {})
        if not self._streamed:
            self._body += arrived
        if len(call.reply) > MAX_REPLY_CHARACTERS or max(len(self._unread), len(self._body)) > MAX_UNREAD_BYTES:
            raise ModelError("model_nonsense", "The model server's reply did not end.")
        return call.reply[before:]

    def finish(self) -> str:
        call, before = self._call, len(self._call.reply)
        self.feed(b"\n")
        if not self._streamed and self._body.lstrip().startswith(b"<"):
            raise ModelError("model_nonsense", WEB_PAGE)
        if not self._streamed and self._body.lstrip().startswith(b"{"):
            self._add(whole := _parsed(self._body))
            call.complete = any(choice.get("message") for choice in whole.get("choices") or ())
        if not call.complete:  # Which is also how Ollama reports a failure in mid-stream.
            raise ModelError("model_nonsense", "The model server sent no complete reply in the OpenAI format.")
        return call.reply[before:]

    def _add(self, chunk: _Chunk) -> None:
        call = self._call
        if (so_far := chunk.get("timings")) and (read := _count(so_far.get("prompt_n"))):
            call.cached_tokens, call.output_tokens = _count(so_far.get("cache_n")), _count(so_far.get("predicted_n"))
            call.prompt_tokens = read + (call.cached_tokens or 0)
        if error := chunk.get("error"):
            raise Complaint.of_error(error)
        if usage := chunk.get("usage"):
            call.prompt_tokens, call.output_tokens = (
                _count(usage.get("prompt_tokens")),
                _count(usage.get("completion_tokens")),
            )
            call.cached_tokens = _count((usage.get("prompt_tokens_details") or {}).get("cached_tokens"))
            self.reasoned |= bool((usage.get("completion_tokens_details") or {}).get("reasoning_tokens"))
            self.from_ollama = chunk.get("system_fingerprint") == "fp_ollama"
        for choice in chunk.get("choices") or ():
            message, ending = choice.get("delta") or choice.get("message") or {}, choice.get("finish_reason")
            if message.get("refusal") or ending == "content_filter":
                raise ModelError("model_refused", "The model or its content filter declined that. Try other words.")
            if ending in ("abort", "error"):
                raise ModelError("model_down", "The model server broke off its reply.")
            call.reply += message.get("content") or ""
            self.reasoned |= bool(message.get("reasoning") or message.get("reasoning_content"))
            call.cut_off |= ending == "length"
            call.complete |= bool(ending)


def _count(tokens: int | None) -> int | None:
    """One that can't be true is unknown. It would spoil every sum that it went into."""
    return tokens if tokens is not None and 0 <= tokens < 2**31 else None
