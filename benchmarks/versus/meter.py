"""A server that answers with canned text and counts what each call would cost, or has a real model do that work.

Tokens are the default model's. Without a real server, the cache is ideal: it holds every earlier prompt and reply.
With one, each prompt goes to it, and it writes as many tokens as the canned reply has. Its words are then dropped,
so that every system under test hears the same replies, of the same lengths.
"""

import bisect
import json
import os
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from aiohttp import web
from tokenizers import Tokenizer

from tablestage.config.settings import DEFAULT_MODEL, Lane
from tablestage.inference.client import Server
from tablestage.inference.embedded.files import download
from tablestage.inference.requests import Call, Chat, Request
from tests.standin import StandIn, lane_of

Body = dict[str, Any]
NARRATION = "Rain ticks somewhere overhead, and the warm air smells of smoke and wet wool."


@dataclass
class Cost:
    """Of one turn."""

    calls: int = 0
    prompt: int = 0
    uncached: int = 0
    output: int = 0
    longest: int = 0
    seconds: float = 0


def usual_reply(body: Body) -> str:
    """To any of Tablestage's calls."""
    if lane_of(body) == "narrate":
        return NARRATION
    reply = StandIn()._usual(body)
    return reply if isinstance(reply, str) else json.dumps(reply, separators=(",", ":"))


class Meter:
    def __init__(self, reply: Callable[[int, Body], str], real: Server | None = None) -> None:
        self.url = ""
        self.turns: list[Cost] = []
        self.failure: Exception | None = None
        self._reply, self._real = reply, real
        self._tokenizer = Tokenizer.from_file(str(download(DEFAULT_MODEL, "tokenizer.json")))
        self._cache: list[str] = []
        # It opens every prompt to a real server, so that nothing is in its cache from an earlier run.
        self._run = f"#{secrets.randbelow(9000) + 1000}\n"

    def next_turn(self) -> Cost:
        self.turns.append(Cost())
        return self.turns[-1]

    @asynccontextmanager
    async def serving(self) -> AsyncIterator["Meter"]:
        app = web.Application(client_max_size=2**24)
        app.add_routes([web.post("/v1/chat/completions", self._chat)])
        runner = web.AppRunner(app)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
        try:
            yield self
        finally:
            await runner.cleanup()
            if self.failure:
                raise self.failure

    async def _chat(self, request: web.Request) -> web.Response:
        try:
            body = await request.json()
            if not self.turns:
                raise RuntimeError("A model call came before the first turn, where it would not be counted.")
            cost, reply = self.turns[-1], self._reply(len(self.turns), body)
            output = len(self._tokens(reply)) + 1  # And the token that ends it.
            prompt, cached = await self._work(self._real, body, output) if self._real else self._count(body, reply)
        except Exception as error:
            self.failure = self.failure or error
            raise web.HTTPInternalServerError from error
        cost.calls += 1
        cost.prompt += prompt
        cost.uncached += prompt - cached
        cost.output += output
        cost.longest = max(cost.longest, prompt + output)
        return web.json_response({"choices": [{"message": {"content": reply}, "finish_reason": "stop"}]})

    def _tokens(self, text: str) -> str:
        """One character for each."""
        return "".join(map(chr, self._tokenizer.encode(text).ids))

    def _count(self, body: Body, reply: str) -> tuple[int, int]:
        chats = "".join(f"<|im_start|>{each['role']}\n{each['content']}<|im_end|>\n" for each in body["messages"])
        prompt = self._tokens(f"{chats}<|im_start|>assistant\n")
        at = bisect.bisect(self._cache, prompt)
        neighbours = self._cache[max(at - 1, 0) : at + 1]
        cached = max((len(os.path.commonprefix([prompt, each])) for each in neighbours), default=0)  # noqa: RUF071
        bisect.insort(self._cache, prompt + self._tokens(reply))
        return len(prompt), cached

    async def _work(self, server: Server, body: Body, output: int) -> tuple[int, int]:
        first, *rest = (Chat(**each) for each in body["messages"])
        request = Request("persona", (Chat(first.role, self._run + first.content), *rest))
        call = Call("persona", 0)
        async for _ in server.stream(request, Lane(max_tokens=output, extra={"ignore_eos": True}), call):
            pass
        if call.output_tokens != output:
            raise RuntimeError(
                f"The server wrote {call.output_tokens} tokens, not {output}. It must take ignore_eos, as llama.cpp "
                "and vLLM do, and have a context that holds the prompt."
            )
        return call.prompt_tokens or 0, call.cached_tokens or 0
