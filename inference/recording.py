"""Model calls that can be played back: one kind of `Models` records them, and another answers from the record."""

from collections import defaultdict, deque
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from dataclasses import dataclass, replace

from tablestage.config.ports import LOOPBACK
from tablestage.config.settings import Endpoint, Lane, Settings
from tablestage.inference.fleet.access import Access
from tablestage.inference.lanes import Models
from tablestage.inference.reasoning import ReasoningFilter
from tablestage.inference.requests import Call, ModelError, Request


class Recorded(Models):
    """Hands on each reply whole. Otherwise how much of it was read would depend on when its pieces arrived."""

    def __init__(self, settings: Settings, access: Access | Endpoint | None = None) -> None:
        super().__init__(settings, access)
        self._keeps_prompts = True

    async def _timed(self, endpoint: Endpoint, request: Request, lane: Lane, call: Call) -> AsyncGenerator[str]:
        async with aclosing(super()._timed(endpoint, request, lane, call)) as texts:
            async for _ in texts:
                pass
        yield ReasoningFilter().feed(call.reply)


@dataclass(frozen=True)
class Reply:
    request: str  # Its fingerprint.
    text: str
    cut_off: bool = False
    failed: bool = False


class Tape:
    def __init__(self, replies: Iterable[Reply]) -> None:
        self._replies: defaultdict[str, deque[Reply]] = defaultdict(deque)
        self.missed: list[str] = []  # The lanes of the requests that it had no reply to.
        for reply in replies:
            self._replies[reply.request].append(reply)

    def answer(self, request: Request) -> Reply:
        if not self._replies[request.fingerprint]:
            self.missed.append(request.lane)
            raise ModelError("model_refused", "The recording has no reply to this request.")
        return self._replies[request.fingerprint].popleft()


class Replayed(Recorded):
    """It opens no connection."""

    def __init__(self, settings: Settings, tape: Tape, *, embedded: bool = True) -> None:
        # Which lanes were on the embedded server still matters, because Personas take turns there.
        super().__init__(settings, Endpoint(url=f"http://{LOOPBACK}", model="recording"))
        self.access = replace(self.access, backend="embedded" if embedded else "vllm")
        self._tape = tape

    def _lasting(self, server: Endpoint, request: Request, lane: Lane, call: Call, whole: bool) -> AsyncGenerator[str]:
        return self._timed(server, request, lane, call)

    async def _timed(self, endpoint: Endpoint, request: Request, lane: Lane, call: Call) -> AsyncGenerator[str]:
        reply = self._tape.answer(request)
        call.reply, call.cut_off, call.complete, call.ended = reply.text, reply.cut_off, not reply.failed, call.started
        if reply.failed:
            call.error = "model_nonsense"
            raise ModelError("model_nonsense", "This call failed when it was recorded.")
        yield ReasoningFilter().feed(reply.text)
