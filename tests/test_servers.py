"""The client against local servers that behave as vLLM, llama.cpp, Ollama and OpenAI do, by docs/servers.md."""

import asyncio
import json
import socket
import time
from contextlib import asynccontextmanager
from email.utils import formatdate

import pytest
from aiohttp import web
from structlog.testing import capture_logs

from tablestage.config.logs import configure_logs
from tablestage.config.ports import free_port
from tablestage.config.settings import Endpoint, Lane
from tablestage.inference.client import Server
from tablestage.inference.connections import new_session, proxy_for
from tablestage.inference.dialect import REASONING_ROOM
from tablestage.inference.requests import Call, Chat, ModelError, Request, choices


def events(*chunks, done=True):
    text = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n" * done
    return web.Response(text=text, content_type="text/event-stream")


def delta(finish=None, **fields):
    return {"choices": [{"delta": fields, "finish_reason": finish}]}


def says(text="Hello."):
    return events(delta(content=text), delta("stop"))


def refuses(message, status=400, headers=None, **fields):
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": None} | fields
    return web.json_response({"error": error}, status=status, headers=headers)


class Peer:
    """A server that answers by a function of the request's body, or with each of some responses in turn."""

    def __init__(self, answers):
        self.answers, self.bodies, self.requests, self.ports = list(answers), [], [], []

    async def handle(self, request):
        self.requests.append(request)
        self.ports.append(request.transport.get_extra_info("peername")[1])
        self.bodies.append(body := await request.json() if request.method == "POST" else None)
        answer = self.answers[0](body) if not isinstance(self.answers[0], web.Response | str) else self.answers.pop(0)
        if answer == "hang up":
            request.transport.close()
            return web.Response()
        return answer

    async def ask(self, text="hello", schema=None, seed=0, **lane):
        self.call = Call("rule", time.time())
        request = Request("rule", (Chat("system", "Be brief."), Chat("user", text)), seed, schema)
        return "".join([text async for text in self.client.stream(request, Lane(**lane), self.call)])


@asynccontextmanager
async def peer(*answers, model="m", url=None):
    made = Peer(answers)
    runner = web.ServerRunner(web.Server(made.handle), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    made.port = runner.addresses[0][1]
    async with new_session() as session:
        made.client = Server(
            Endpoint(url=url or f"http://127.0.0.1:{made.port}/v1", model=model, key="sesame"), session
        )
        try:
            yield made
        finally:
            await runner.cleanup()


@pytest.fixture
def logged():
    configure_logs("warning")
    with capture_logs() as entries:
        yield entries


@pytest.fixture
def slept(monkeypatch):
    waits, sleep = [], asyncio.sleep

    async def noted(seconds):
        waits.extend([seconds] * bool(seconds))
        await sleep(0)

    monkeypatch.setattr(asyncio, "sleep", noted)
    return waits


def strict_fault(schema):
    """Why OpenAI's strict mode would refuse the schema."""
    parts, enums = [schema], []
    for part in parts:
        if part.keys() & {"allOf", "oneOf", "not", "if", "dependentRequired", "uniqueItems"}:
            return "a keyword is not permitted"
        if not part.keys() & {"type", "anyOf"}:
            return "schema must have a 'type' key"
        fields = part.get("properties", {})
        closed = part.get("additionalProperties") is False and sorted(part.get("required", [])) == sorted(fields)
        if part.get("type") == "object" and not closed:
            return "every field must be required, and no other allowed"
        parts += [*fields.values(), *part.get("anyOf", []), *([part["items"]] if "items" in part else [])]
        enums += part.get("enum", [])
    if any('"' in each or "\n" in each for each in enums):
        return '" is not allowed in string literals for structured outputs (strict=true)'
    return "Expected at most 1000 enum values" if len(enums) > 1000 else None


def openai(body):
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
    if fault := schema and strict_fault(schema):
        return refuses(f"Invalid schema for response_format 'rule': {fault}.", param="response_format")
    return says("{}")


def openai_reasoning(body):
    if "max_tokens" in body:
        text = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens'."
        return refuses(text, param="max_tokens")
    if body.get("temperature", 1) != 1:
        return refuses("Unsupported value: 'temperature' does not support 0 with this model.", param="temperature")
    if "top_p" in body:
        return refuses("Unsupported parameter: 'top_p' is not supported with this model.", param="top_p")
    if body.get("reasoning_effort") == "none":
        text = "Unsupported value: 'reasoning_effort' does not support 'none' with this model."
        return refuses(text, param="reasoning_effort")
    if body["max_completion_tokens"] < 500:
        usage = {"completion_tokens": 96, "completion_tokens_details": {"reasoning_tokens": 96}}
        return events(delta(content="", refusal=None), delta("length"), {"choices": [], "usage": usage})
    return says()


async def test_every_schema_of_a_session_is_within_openai_s_strict_mode(table, standin):
    await table.play("I zorble the sack", "I take the flibbet", "I try to balance on one leg", "I search for a hatch")
    sent = [body["response_format"]["json_schema"] for body in standin.requests if "response_format" in body]
    assert {each["name"] for each in sent} == {"interpret", "rule"}
    assert {strict_fault(each["schema"]) for each in sent} == {None}


@pytest.mark.parametrize("names", [['the "Petrel"'], [str(n) for n in range(1001)]])
async def test_a_refused_schema_goes_into_the_prompt_for_that_call_alone(names):
    async with peer(openai) as server:
        await server.ask(schema=choices(thing=names))
        await server.ask(schema=choices(thing=["rope"]))
    assert ["response_format" in body for body in server.bodies] == [True, False, True]
    assert json.dumps(names) in server.bodies[1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("message", "for_good"),
    [
        ("The provided JSON schema contains features not supported by xgrammar.", False),
        ("Failed to initialize samplers: failed to parse grammar", False),
        ("Invalid parameter: 'response_format' of type 'json_schema' is not supported with this model.", True),
    ],
)
async def test_schemas_stay_on_unless_the_server_takes_none(message, for_good):
    async with peer(refuses(message), says(), says()) as server:
        for _ in range(2):
            await server.ask(schema=choices(thing=None))
    assert ("response_format" not in server.bodies[-1]) == for_good


async def test_a_change_that_did_not_help_is_not_kept():
    async with peer(refuses("response_format: out of memory", 500), refuses("out of memory", 500), says()) as server:
        with pytest.raises(ModelError, match="500"):
            await server.ask(schema=choices(thing=None))
        await server.ask(schema=choices(thing=None))
    assert "response_format" in server.bodies[-1]


async def test_an_openai_reasoning_model_answers_calls_made_at_once_and_is_learned():
    async with peer(openai_reasoning) as server:
        assert await asyncio.gather(server.ask(), server.ask()) == ["Hello."] * 2
        server.bodies.clear()
        await server.ask()
    (body,) = server.bodies
    assert (body["max_completion_tokens"], body["reasoning_effort"]) == (96 + REASONING_ROOM, "low")


async def test_a_field_that_the_host_set_is_never_dropped():
    async with peer(openai_reasoning) as server:
        with pytest.raises(ModelError, match="400"):
            await server.ask(extra={"top_p": 0.5})


@pytest.mark.parametrize("thought", [{"reasoning": "hm"}, {"reasoning_content": "hm"}, {"content": "<think>hm"}])
async def test_reasoning_that_takes_the_whole_reply_is_switched_off(thought):
    def thinker(body):
        return says() if body.get("reasoning_effort") == "none" else events(delta(**thought), delta("length"))

    async with peer(thinker) as server:
        assert await server.ask(max_tokens=1) == ""
        assert [await server.ask(), await server.ask()] == ["Hello."] * 2
    assert [body["max_tokens"] for body in server.bodies] == [1, 96, 96, 96]
    assert (server.call.reply, server.call.cut_off) == ("Hello.", False)


async def test_a_model_that_only_ever_reasons_is_named_as_the_cause():
    async with peer(lambda _: events(delta(reasoning="hm"), delta("length"))) as server:
        with pytest.raises(ModelError, match=r"on reasoning. Raise lanes.rule.max_tokens"):
            await server.ask()
    assert len(server.bodies) == 3


@pytest.mark.parametrize(
    ("written", "schema", "shown"),
    [
        (["Maybe {a}.", "</think>", '{"a": "b"}'], choices(a=None), '{"a": "b"}'),
        (['{"a": "<think>"}'], choices(a=None), '{"a": "<think>"}'),
        (["[thinking] Yes. 1 <"], None, "[thinking] Yes. 1 <"),
    ],
)
async def test_only_reasoning_is_taken_out_of_a_reply(written, schema, shown):
    async with peer(events(*(delta(content=each) for each in written))) as server:
        assert await server.ask(schema=schema) == shown


async def test_a_model_that_may_not_stream_or_have_a_system_message_still_answers():
    def picky(body):
        if body.get("stream") or "stream_options" in body:
            text = "Your organization must be verified to stream this model."
            return refuses(text, param="stream", code="unsupported_value")
        if body["messages"][0]["role"] == "system":
            return refuses("System role not supported")
        whole = {"choices": [{"message": {"content": "né"}, "finish_reason": "stop"}], "usage": {"prompt_tokens": 5}}
        return web.Response(text=json.dumps(whole, indent=2), content_type="application/json")

    async with peer(picky) as server:
        assert await server.ask() == "né"
    assert server.bodies[-1]["messages"] == [{"role": "user", "content": "Be brief.\n\nhello"}]
    assert server.call.prompt_tokens == 5


@pytest.mark.parametrize(("seed", "sent"), [(7, 7), (-1, 2**31 - 1), (2**32 - 1, 2**31 - 1), (2**70 + 3, 3)])
async def test_a_seed_is_brought_into_every_server_s_range(seed, sent):
    async with peer(says()) as server:
        await server.ask(seed=seed)
    assert server.bodies[0]["seed"] == sent


@pytest.mark.parametrize(
    ("status", "headers", "seconds"),
    [
        (429, {"Retry-After": "7"}, 7),
        (429, {"retry-after-ms": "1500", "Retry-After": "2"}, 1.5),
        (503, {"Retry-After": formatdate(1009, usegmt=True), "Date": formatdate(1000, usegmt=True)}, 9),
        (429, {"Retry-After": "soon"}, 0.5),
        (429, {}, 0.5),
    ],
)
async def test_a_busy_server_is_given_the_time_that_it_asks_for(status, headers, seconds, slept):
    async with peer(refuses("Rate limit reached", status, headers), says()) as server:
        assert await server.ask() == "Hello."
        assert slept == [pytest.approx(seconds * 1.05, rel=0.05)]


@pytest.mark.parametrize(
    ("fields", "lane", "told", "tries"),
    [
        ({"headers": {"Retry-After": "600"}}, {}, "try again in 600 s", 1),
        ({"headers": {"Retry-After": "5"}}, {"fallback": {"url": "http://127.0.0.1:1"}}, "try again in 5 s", 1),
        ({"type": "insufficient_quota", "code": "credit_balance_exhausted"}, {}, "out of credit", 1),
        ({}, {}, "over its rate limit", 4),
    ],
)
async def test_waiting_ends_when_it_would_not_help(fields, lane, told, tries, slept):
    async with peer(lambda _: refuses("No.", 429, **fields)) as server:
        with pytest.raises(ModelError, match=told):
            await server.ask(**lane)
        assert (len(server.bodies), len(slept)) == (tries, tries - 1)


@pytest.mark.parametrize(
    "response",
    [
        lambda: refuses("Your input is too long.", code="context_length_exceeded"),
        lambda: refuses("This model's maximum context length is 512 tokens. However, your prompt contains", code=400),
        lambda: refuses("'max_tokens' or 'max_completion_tokens' is too large. This model's maximum context length is"),
        lambda: refuses("request (600 tokens) exceeds the available context size (512 tokens), try increasing it"),
        lambda: events({"error": {"code": 500, "message": "Context size has been exceeded."}}, done=False),
        lambda: web.Response(text='error: {"code":400,"message":"the request exceeds the available context size"}\n\n'),
    ],
)
async def test_each_server_s_context_overflow_is_named_and_not_retried(response):
    async with peer(response()) as server:
        with pytest.raises(ModelError, match="too long for the model server's context"):
            await server.ask(schema=choices(thing=None))
    assert len(server.bodies) == 1


@pytest.mark.parametrize(("tokens", "warnings"), [(2040, 1), (3300, 0)])
async def test_a_prompt_that_ollama_cut_short_is_logged_once(tokens, warnings, logged):
    usage = {"choices": [], "usage": {"prompt_tokens": tokens}, "system_fingerprint": "fp_ollama"}
    async with peer(lambda _: events(delta("stop", content="Hi."), usage)) as server:
        assert [await server.ask("word " * 3000) for _ in range(2)] == ["Hi."] * 2
    assert sum("OLLAMA_CONTEXT_LENGTH" in entry["event"] for entry in logged) == warnings


@pytest.mark.parametrize(
    ("last", "done", "told"),
    [
        ({"error": {"message": "Internal server error sesame", "code": 500}}, True, "HTTP 500"),
        (delta("abort"), True, "broke off"),
        (delta("content_filter"), True, "declined"),
        (delta(refusal="I can't help with that."), True, "declined"),
        (delta(content=""), False, "no complete reply"),
        (delta(content=7), True, "not in the OpenAI format"),
    ],
)
async def test_a_reply_that_fails_in_mid_stream_is_not_taken_for_whole(last, done, told, logged):
    async with peer(events(delta(content="Well,"), last, done=done)) as server:
        with pytest.raises(ModelError, match=told):
            await server.ask()
    assert "sesame" not in str(logged)


@pytest.mark.parametrize("model", ["m", None])
@pytest.mark.parametrize(("status", "told"), [(200, "A web page"), (403, "A web page"), (502, "A proxy before it")])
async def test_a_proxy_s_page_is_named_and_not_shown(model, status, told):
    async with peer(web.Response(status=status, text="\n<!DOCTYPE html>\n<p>Sign in"), model=model) as server:
        with pytest.raises(ModelError, match=told) as failed:
            await server.ask()
    assert "Sign in" not in str(failed.value)


async def test_a_redirect_is_named_and_its_target_is_logged(logged):
    async with peer(web.Response(status=308, headers={"Location": "/v2/models?token=1"}), model=None) as server:
        with pytest.raises(ModelError, match="a redirect, which is never followed"):
            await server.ask()
    assert (len(server.bodies), logged[0]["complaint"]) == (1, "/v2/models")


async def test_a_server_s_model_is_looked_up_again_once_it_is_gone():
    listings = [web.json_response({"data": data}) for data in (None, [{"id": "old"}], [{"id": "new"}])]
    async with peer(*listings[:2], refuses("No such model.", 404), listings[2], says(), model=None) as server:
        for told in ("has 0 models. Load or pull one", "404"):
            with pytest.raises(ModelError, match=told):
                await server.ask()
        await server.ask()
    assert server.call.model == "new"


async def test_calls_share_a_connection_and_outlive_its_closing():
    async with peer(says(), says(), "hang up", says(), "hang up", "hang up") as server:
        assert [await server.ask() for _ in range(3)] == ["Hello."] * 3
        assert len(set(server.ports[:3])) == 1
        with pytest.raises(ModelError, match="broke off"):
            await server.ask()


async def test_no_connection_to_llama_cpp_is_kept():
    def llama(_):
        response = says()
        response.headers["Server"] = "llama.cpp"
        return response

    async with peer(llama) as server:
        for _ in range(4):
            await server.ask()
    assert len(set(server.ports[1:])) == 3


@pytest.fixture
def proxies(monkeypatch):
    """Sets the proxy variables. Every name resolves to loopback, so nothing can leave."""
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest, **more: resolve("127.0.0.1", *rest, **more))
    for name in ("http_proxy", "https_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    return monkeypatch.setenv


@pytest.mark.parametrize(
    ("host", "proxied"),
    [("models.test", True), ("a.spared.test", False)]
    + [(host, False) for host in ("localhost", "127.0.0.2", "[::1]", "0.0.0.0", "10.1.2.3", "vllm", "gpu.local")],
)
def test_only_a_server_on_the_internet_is_reached_through_a_proxy(host, proxied, proxies):
    proxies("HTTPS_PROXY", "proxy.test:3128")
    proxies("NO_PROXY", "other.test, .spared.test")
    assert proxy_for(f"https://{host}:8000/v1") == ("http://proxy.test:3128" if proxied else None)
    assert proxy_for(f"http://{host}:8000/v1") is None


async def test_a_call_goes_through_the_proxy_with_its_password(proxies):
    async with peer(says(), url="http://models.test/v1") as proxy:
        proxies("http_proxy", f"http://me:pw@127.0.0.1:{proxy.port}")
        assert await proxy.ask() == "Hello."
    (request,) = proxy.requests
    assert (request.host, request.headers["Proxy-Authorization"]) == ("models.test", "Basic bWU6cHc=")


@pytest.mark.parametrize("fault", ["down", "refuses", "socks"])
async def test_a_proxy_that_fails_is_named_without_its_password(fault, proxies):
    async with peer(web.Response(status=407), url="https://models.test/v1") as proxy:
        port = proxy.port if fault == "refuses" else free_port()
        proxies("HTTPS_PROXY", f"{'socks5' if fault == 'socks' else 'http'}://me:hunter2@127.0.0.1:{port}")
        with pytest.raises(ModelError, match="HTTPS_PROXY") as failed:
            await proxy.ask()
    assert "hunter2" not in f"{failed.value} {failed.value.__cause__}"
