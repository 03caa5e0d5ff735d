"""A stand-in for an OpenAI server, over real HTTP, for tests and benchmarks. It is no model, and says so in its name.

It counts four characters as a token, and as cached whatever a prompt shares with the start of an earlier one.
Run it alone with `python -m tests.standin [DELAY]`; it prints its address.
"""

import asyncio
import json
import os
import random
import sys
from collections import defaultdict, deque
from contextlib import asynccontextmanager, suppress

from aiohttp import web

_WORDS = """tide gull rope salt wind slate moss peat kelp tar brine oar reef fog dune quay cove spray swell ebb
cliff shoal pebble drift squall harbor anchor ballast rudder mast keel""".split()  # noqa: SIM905


def lane_of(body):
    system = body["messages"][0]["content"]
    for lane, sign in (("interpret", "You read one"), ("narrate", "You add one"), ("persona", "You play one")):
        if sign in system:
            return lane
    return "player" if "You are the player" in system else "rule"


def text_of(body):
    return "\n".join(message["content"] for message in body["messages"])


class StandIn:
    """`script[lane]` holds the next replies: text, JSON, an aiohttp response, or a coroutine function of the body."""

    def __init__(self, delay=0.0):
        self.delay = delay
        self.url = ""
        self.key = None
        self.takes_schemas = True
        self.requests = []
        self.usages = []
        self.hung_up = 0
        self.script = defaultdict(deque)
        self._prompts = deque(maxlen=64)

    def will(self, lane, *replies):
        self.script[lane].extend(replies)

    def asked(self, lane):
        return [body for body in self.requests if lane_of(body) == lane]

    @asynccontextmanager
    async def serving(self):
        app = web.Application()
        app.add_routes([web.get("/v1/models", self._models), web.post("/v1/chat/completions", self._chat)])
        runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
        try:
            yield self
        finally:
            await runner.cleanup()

    async def _models(self, request):
        return web.json_response({"data": [{"id": "stand-in"}]})

    async def _chat(self, request):
        body = await request.json()
        if self.key and request.headers.get("Authorization") != f"Bearer {self.key}":
            return web.json_response(
                {"error": {"message": f"bad key {request.headers.get('Authorization')}"}}, status=401
            )
        if "response_format" in body and not self.takes_schemas:
            return web.json_response({"error": {"message": "response_format is not supported"}}, status=400)
        self.requests.append(body)
        try:
            return await self._answer(request, body)
        except (asyncio.CancelledError, ConnectionError):
            self.hung_up += 1
            raise

    async def _answer(self, request, body):
        await asyncio.sleep(self.delay)
        scripted = self.script[lane_of(body)]
        reply = scripted.popleft() if scripted and body.get("max_tokens") != 1 else self._usual(body)
        reply = await reply(body) if callable(reply) else reply
        if isinstance(reply, web.Response):
            return reply
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)

        async def send(**chunk):
            await response.write(f"data: {json.dumps(chunk)}\n\n".encode())

        # A list is a reply in stages: text is sent, and anything else is waited for.
        written = ""
        for stage in reply if isinstance(reply, list) else [reply if isinstance(reply, str) else json.dumps(reply)]:
            if isinstance(stage, str):
                written += stage
                for at in range(0, len(stage), 16):
                    await send(choices=[{"delta": {"content": stage[at : at + 16]}, "finish_reason": None}])
            else:
                await stage.wait()
        await send(choices=[{"delta": {"content": None}, "finish_reason": "stop"}], usage=None)
        self.usages.append(self._usage(body, written))
        await send(choices=[], usage=self.usages[-1])
        await response.write(b"data: [DONE]\n\n")
        return response

    def _usage(self, body, written):
        prompt = "".join(f"<{message['role']}>\n{message['content']}\n<end of turn>\n" for message in body["messages"])
        # Whichever shares the most with it is next to it in alphabetical order.
        before = max((earlier for earlier in self._prompts if earlier <= prompt), default="")
        after = min((earlier for earlier in self._prompts if earlier > prompt), default="")
        cached = max(len(os.path.commonprefix([prompt, earlier])) for earlier in (before, after))  # noqa: RUF071
        self._prompts.append(f"{prompt}<assistant>\n{written}")
        details = {"cached_tokens": cached // 4}
        return {
            "prompt_tokens": len(prompt) // 4,
            "completion_tokens": len(written) // 4,
            "prompt_tokens_details": details,
        }

    def _usual(self, body):
        lane = lane_of(body)
        if lane == "interpret":
            fields = body.get("response_format", {}).get("json_schema", {}).get("schema", {}).get("properties", {})
            liked = ("say", "none", "gesture")
            return {
                name: next((each for each in liked if each in field["enum"]), field["enum"][0])
                for name, field in fields.items()
            }
        if lane == "rule" and "response_format" in body:
            properties = body["response_format"]["json_schema"]["schema"]["properties"]
            reply = {
                name: rule.get("enum", ["It is plain, and much as one would expect."])[0]
                for name, rule in properties.items()
            }
            return reply | ({"difficulty": "medium"} if "difficulty" in reply else {})
        if lane == "player" and "response_format" in body:
            options = body["response_format"]["json_schema"]["schema"]["properties"]["do"]["enum"]
            return {"do": random.Random(body["seed"]).choice(options)}
        if lane == "persona" and "response_format" in body:
            properties, chance = (
                body["response_format"]["json_schema"]["schema"]["properties"],
                random.Random(body["seed"]),
            )
            return {name: chance.choice(each["enum"]) for name, each in properties.items()}
        if lane == "narrate":
            return "The air is cold and smells of rain."
        words = random.Random(f"{body['seed']}{text_of(body)}").sample(_WORDS, 14)
        return f'"Mind the {" ".join(words[:7])}. Then {" ".join(words[7:])}."'


async def _main():
    async with StandIn(float(sys.argv[1]) if len(sys.argv) > 1 else 0).serving() as standin:
        print(standin.url, flush=True)
        await asyncio.Event().wait()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        asyncio.run(_main())
