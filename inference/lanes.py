"""Routes each kind of call to its server, under its deadline, with its fallback.

Callers pass a list, and every call made for them is recorded in it, failed and cancelled ones too.
"""

import asyncio
import json
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Any

import aiohttp
import structlog

from tablestage.config.settings import Endpoint, Lane, LaneName, Settings
from tablestage.inference.client import Server
from tablestage.inference.reasoning import ReasoningFilter
from tablestage.inference.requests import Call, Chat, JsonSchema, ModelError, Request

log = structlog.get_logger()


class Models:
    def __init__(self, settings: Settings, embedded: Endpoint | None = None) -> None:
        self._settings = settings
        self._embedded = embedded
        self._session: aiohttp.ClientSession | None = None
        self._servers: dict[Endpoint, Server] = {}
        self._keeps_prompts = settings.dev

    def endpoint(self, name: LaneName) -> Endpoint:
        settings, lane = self._settings, self._settings.lanes.named(name)
        if lane.url:  # The host's key belongs to the host's server alone.
            return Endpoint(url=lane.url, model=lane.model, key=lane.key)
        if settings.model_url:
            key = lane.key or settings.model_key
            return Endpoint(url=settings.model_url, model=lane.model or settings.model, key=key)
        if self._embedded is None:
            raise ValueError(f"The {name} lane has no server.")
        return self._embedded

    def on_cpu(self, name: LaneName) -> bool:
        """Whether the lane's calls slow each other down, as they do on the embedded server."""
        return self.endpoint(name) == self._embedded

    def server(self, endpoint: Endpoint) -> Server:
        if self._session is None:
            # llama.cpp closes idle connections, and a POST on one that has just been closed can't be retried safely.
            connector = aiohttp.TCPConnector(limit=0, force_close=True)
            self._session = aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout())
        if endpoint not in self._servers:
            self._servers[endpoint] = Server(endpoint, self._session)
        return self._servers[endpoint]

    async def stream(self, request: Request, calls: list[Call]) -> AsyncGenerator[str]:
        lane = self._settings.lanes.named(request.lane)
        for endpoint in (self.endpoint(request.lane), lane.fallback):
            assert endpoint is not None
            call = Call(request.lane, time.time(), used_fallback=endpoint is lane.fallback)
            calls.append(call)
            if self._keeps_prompts:
                call.request, call.messages = request.fingerprint, request.prompt
            try:
                async with aclosing(self._timed(endpoint, request, lane, call)) as texts:
                    async for text in texts:
                        yield text
                return
            except ModelError:
                # Text that has been shown can't be taken back, so a second server must not go on from it.
                if call.used_fallback or lane.fallback is None or call.reply:
                    raise

    async def text(self, request: Request, calls: list[Call]) -> str:
        return "".join([text async for text in self.stream(request, calls)])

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
        async for _ in self._timed(self.endpoint(request.lane), replace(request, schema=None), lane, call):
            pass

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def _timed(self, endpoint: Endpoint, request: Request, lane: Lane, call: Call) -> AsyncGenerator[str]:
        deadline = asyncio.get_running_loop().time() + lane.timeout
        reasoning = ReasoningFilter()
        try:
            async with aclosing(self.server(endpoint).stream(request, lane, call)) as texts:
                while True:
                    # The deadline wraps each wait and never a yield, where it would cancel the caller instead.
                    async with asyncio.timeout_at(deadline):
                        text = await anext(texts, None)
                    if text is None:
                        return
                    if shown := reasoning.feed(text):
                        yield shown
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
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if problem := next(jsonschema.Draft202012Validator(schema).iter_errors(value), None):
        raise ValueError(problem.message[:200])
    return value
