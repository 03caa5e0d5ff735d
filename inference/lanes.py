"""Routes each kind of call to its server, under its deadline, with its fallback.

Callers pass a list, and every call made for them is recorded in it, failed and cancelled ones too.
A call outlasts the death of a server that the host runs: it is sent again once that is back, or to another replica.
"""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, get_args

import aiohttp
import structlog
from pydantic import SecretStr

from tablestage.config.settings import Endpoint, Lane, LaneName, Settings
from tablestage.inference.client import Server
from tablestage.inference.connections import new_session
from tablestage.inference.fleet.access import Access, Ask, Grant
from tablestage.inference.fleet.asking import is_down, slot
from tablestage.inference.requests import Call, Chat, JsonSchema, ModelError, Request, Urgency, caller

MOST_LOSSES = 2  # The call may be what kills the server.
# Usage comes after a reply's end, which is seldom waited for. The host's own servers can count as they go.
_COUNTING: dict[str, dict[str, Any]] = {
    "embedded": {"timings_per_token": True},
    "vllm": {"stream_options": {"include_usage": True, "continuous_usage_stats": True}},
}

log = structlog.get_logger()


class Models:
    def __init__(self, settings: Settings, access: Access | Endpoint | None = None) -> None:
        """An endpoint is the embedded server's."""
        self._settings = settings
        if isinstance(access, Endpoint):
            access = Access("embedded", dict.fromkeys(get_args(LaneName), access))
        self.access = access or Access()
        self._servers: dict[Endpoint, Server] = {}
        self._keeps_prompts = settings.dev

    def endpoint(self, name: LaneName) -> Endpoint:
        settings, lane = self._settings, self._settings.lanes.named(name)
        if lane.url:  # The host's key belongs to the host's server alone.
            return Endpoint(url=lane.url, model=lane.model, key=lane.key)
        if settings.model_url:
            key = lane.key or settings.model_key
            return Endpoint(url=settings.model_url, model=lane.model or settings.model, key=key)
        if name not in self.access.own:
            raise ValueError(f"The {name} lane has no server.")
        return self.access.own[name]

    def on_cpu(self, name: LaneName) -> bool:
        """Whether the lane's calls slow each other down, as they do on the embedded server."""
        return self.access.backend == "embedded" and self._is_own(name)

    def server(self, endpoint: Endpoint) -> Server:
        if endpoint not in self._servers:
            self._servers[endpoint] = Server(endpoint, self._session)
        return self._servers[endpoint]

    async def stream(self, request: Request, calls: list[Call], *, whole: bool = False) -> AsyncGenerator[str]:
        """If its server dies, a reply ends as one that was cut off. With `whole`, it is written again instead."""
        lane = self._settings.lanes.named(request.lane)
        for endpoint in (self.endpoint(request.lane), lane.fallback):
            assert endpoint is not None
            call = Call(request.lane, time.time(), used_fallback=endpoint is lane.fallback)
            calls.append(call)
            if self._keeps_prompts:
                call.request, call.messages = request.fingerprint, request.prompt
            if call.used_fallback:
                reply = self._timed(endpoint, request, lane, call)
            else:
                reply = self._lasting(endpoint, request, lane, call, whole)
            try:
                async with aclosing(reply) as texts:
                    async for text in texts:
                        yield text
                return
            except ModelError:
                # Text that has been shown can't be taken back, so a second server must not go on from it.
                if call.used_fallback or lane.fallback is None or call.reply:
                    raise

    async def text(self, request: Request, calls: list[Call]) -> str:
        return "".join([text async for text in self.stream(request, calls, whole=True)])

    async def json(self, request: Request, calls: list[Call]) -> Any:
        """A reply that fits the request's schema. One that doesn't gets one chance of repair."""
        assert request.schema is not None
        for _ in range(2):
            reply = await self.text(request, calls)
            try:
                return _fitted(reply, request.schema)
            except ValueError as error:
                demand = f"That does not fit: {error}. Answer again with JSON alone, to this schema: "
                repair = Chat("assistant", reply[:500] or "?"), Chat("user", demand + json.dumps(request.schema))
                request = replace(request, messages=(*request.messages, *repair))
        raise ModelError("model_nonsense", "The model's answer made no sense, twice. Try other words.")

    async def warm(self, request: Request, calls: list[Call]) -> None:
        """Have the server read a prompt into its prefix cache."""
        lane = self._settings.lanes.named(request.lane).model_copy(update={"max_tokens": 1})
        calls.append(call := Call(request.lane, time.time()))
        async with self._admitted(self.endpoint(request.lane), lane, call, "warming") as (endpoint, lane, _):
            async for _ in self._timed(endpoint, replace(request, schema=None), lane, call):
                pass

    async def rouse(self) -> None:
        """Has a replica that sleeps start now, while a player who has sat down reads."""
        first: tuple[LaneName, ...] = ("interpret", "persona")
        if self.access.router and self._settings.vllm.idle_minutes:
            for name in filter(self._is_own, first):
                with suppress(ModelError):
                    ask = Ask(lane=name, table=caller.get()[0], urgency="warming", seconds=0)
                    async with slot(self._session, self.access.router, ask, patience=0):
                        pass

    async def close(self) -> None:
        if "_session" in vars(self):
            await self._session.close()

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        return new_session()

    def _is_own(self, name: LaneName) -> bool:
        return self.endpoint(name) == self.access.own.get(name)

    @asynccontextmanager
    async def _admitted(
        self, endpoint: Endpoint, lane: Lane, call: Call, urgency: Urgency, lost: Grant | None = None
    ) -> AsyncIterator[tuple[Endpoint, Lane, Grant]]:
        """Where to send the call, once it may go. The lane's deadline starts only then."""
        access, began = self.access, time.monotonic()
        if self._is_own(call.lane):
            lane = lane.model_copy(update={"extra": _COUNTING.get(access.backend, {}) | lane.extra})
        if access.router is None or lane.url:
            if lost:
                await self._back(endpoint, 0 if lane.fallback else self._settings.admission.patience)
                call.waited += time.monotonic() - began
            yield endpoint, lane, Grant()
            return
        ask = Ask(lane=call.lane, table=caller.get()[0], urgency=urgency, seconds=lane.timeout)
        ask.patient, ask.lost = lane.fallback is None, lost.replica if lost else None
        if access.batch and access.own:  # Its sessions must not be played by a model that was swapped in.
            ask.model = endpoint.model
        # A turn that resumes with the host may be ahead of the router.
        patience = self._settings.admission.patience if ask.patient and urgency == "turn" else 0
        async with slot(self._session, access.router, ask, patience) as grant:
            call.waited += time.monotonic() - began
            if grant.url and grant.key:
                endpoint = Endpoint(url=grant.url, model=grant.model, key=SecretStr(grant.key))
            if grant.priority is not None:
                lane = lane.model_copy(update={"extra": {"priority": grant.priority} | lane.extra})
            yield endpoint, lane, grant

    async def _back(self, endpoint: Endpoint, patience: float) -> None:
        deadline = time.monotonic() + patience
        while await is_down(self._session, endpoint.url):
            if time.monotonic() >= deadline:
                raise ModelError("model_down", "The model server has stopped, and is not back yet. Try again shortly.")
            await asyncio.sleep(0.25)

    async def _lasting(
        self, server: Endpoint, request: Request, lane: Lane, call: Call, whole: bool
    ) -> AsyncGenerator[str]:
        own, lost = self._is_own(request.lane), None
        urgency: Urgency = "batch" if self.access.batch else caller.get()[1]
        try:
            for losses in range(MOST_LOSSES + 1):
                held, shown = "", False
                async with self._admitted(server, lane, call, urgency, lost) as (endpoint, sent, lost):
                    try:
                        async with aclosing(self._timed(endpoint, request, sent, call)) as texts:
                            async for text in texts:
                                if whole and own:
                                    held += text
                                else:
                                    shown = True
                                    yield text
                        break
                    except ModelError as error:
                        if not own or losses == MOST_LOSSES:
                            raise
                        if error.code != "model_down" and not await is_down(self._session, endpoint.url):
                            raise
                if shown:
                    call.cut_off = True
                    return
                call.reply, call.error, call.complete, call.cut_off = "", None, False, False
        except ModelError as error:
            call.error, call.ended = error.code, time.time()
            raise
        if held:
            yield held

    async def _timed(self, endpoint: Endpoint, request: Request, lane: Lane, call: Call) -> AsyncGenerator[str]:
        deadline = asyncio.get_running_loop().time() + lane.timeout
        try:
            async with aclosing(self.server(endpoint).stream(request, lane, call)) as texts:
                while True:
                    # The deadline wraps each wait and never a yield, where it would cancel the caller instead.
                    async with asyncio.timeout_at(deadline):
                        text = await anext(texts, None)
                    if text is None:
                        return
                    yield text
        except TimeoutError:
            call.error = "model_slow"
            text = f"The model took longer than {lane.timeout:g} s. Try again, or raise lanes.{request.lane}.timeout."
            raise ModelError("model_slow", text) from None
        except ModelError as error:
            call.error = error.code
            raise
        finally:
            call.ended = time.time()
            log.debug("model call", **vars(call) | {"messages": None})


def _fitted(reply: str, schema: JsonSchema) -> Any:
    import jsonschema  # Slow to import, and Personas never need it.

    if "{" not in reply:
        raise ValueError("it holds no JSON object")
    try:
        value, _ = json.JSONDecoder().raw_decode(reply, reply.index("{"))
        json.dumps(value, ensure_ascii=False).encode()
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except UnicodeEncodeError:
        raise ValueError("it holds an escape for half of a character") from None
    if problem := next(jsonschema.Draft202012Validator(schema).iter_errors(value), None):
        raise ValueError(problem.message[:200])
    return value
