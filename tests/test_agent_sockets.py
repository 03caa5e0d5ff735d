import asyncio
import json
import stat

import pytest
from websockets.asyncio.client import connect as open_socket

from tablestage.config.errors import UserError
from tablestage.gateway.agents.client import AgentError, address_in, connect
from tablestage.gateway.agents.issuing import Issuer, NewAgent
from tablestage.proto import agents as a
from tablestage.proto.messages import FRAMES_AT_ONCE
from tests.agents import hold_up, issued
from tests.listeners import OPERATOR_TOKEN, until
from tests.table import WORLD


def socket_for(link):
    address, token = address_in(link)
    return open_socket(f"{address}?token={token}", proxy=None)


async def ask(socket, request):
    await socket.send(request if isinstance(request, str | bytes) else json.dumps(request))
    return json.loads(await socket.recv())


async def test_the_client_plays_the_token_s_subject_beside_a_player(host, table):
    async with connect((await issued(host, name="Rook"))["link"]) as rook:
        seen = await rook.observe()
        assert (seen.subject, seen.scope, seen.protocol) == ("Rook", "actor", "tablestage-player/1")
        assert (await rook.do("take", item="lantern")).status == "completed"
    assert "Rook takes the lantern." in (await table.news()).text
    async with connect((await issued(host, name="Rook"))["link"]) as rook:
        assert "lantern" in [each.name for each in (await rook.observe()).inventory]


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        ("{", "malformed"),
        (b"\xff", "malformed"),
        ("[" * 5000, "malformed"),
        ({}, "unknown_type"),
        ({"type": "narrative.player_input"}, "unknown_type"),
        ({"type": "act", "based_on": 1}, "malformed"),
        ({"type": "act", "prose": "look"}, "malformed"),
        ({"type": "act", "based_on": 1, "prose": "x" * 4001}, "malformed"),
        ({"type": "wait", "seconds": 1e9}, "malformed"),
        ({"type": "wait", "until": "action"}, "malformed"),
        ({"type": "observe", "protocol": "tablestage-player/2"}, "bad_version"),
        ({"type": "observe", "subject": "Kit"}, "wrong_subject"),
        ({"type": "hello", "scope": "director"}, "wrong_scope"),
        ({"type": "observe", "session": "another"}, "wrong_session"),
    ],
    ids=lambda value: str(value)[:40],
)
async def test_a_request_that_cannot_be_read_is_an_error_and_the_session_goes_on(host, request_, code):
    async with socket_for((await issued(host, name="Rook"))["link"]) as socket:
        welcome = await ask(socket, {"type": "hello"})
        error = await ask(socket, request_)
        assert (error["type"], error["code"]) == ("error", code)
        seen = await ask(socket, {"type": "observe", "message_id": "m", "novelty": 1})
        assert (seen["type"], seen["in_reply_to"]) == ("observation", "m")
        for key in ("protocol", "session", "subject", "scope", "capabilities"):
            assert welcome[key] == error[key] == seen[key] != None  # noqa: E711


async def test_hello_comes_first_and_cannot_choose_the_subject(host):
    async with socket_for((await issued(host, name="Rook"))["link"]) as socket:
        assert (await ask(socket, {"type": "hello", "subject": "Kit"}))["code"] == "wrong_subject"
        assert (await ask(socket, {"type": "observe"}))["code"] == "no_hello"


async def test_an_agent_s_token_and_a_player_s_key_open_only_their_own_doors(host):
    _, token = address_in((await issued(host, name="Rook"))["link"])
    async with host.socket(token) as socket:
        assert (await until(socket, None))[0]["payload"]["code"] == "bad_token"
    assert (await host.player("POST", "device-link", key=token))[0] == 401
    assert (await host.operator("POST", f"worlds/{WORLD}/agents", {}, key=token))[0] == 401
    assert token.encode() not in host.roster.path.read_bytes()
    for key in (host.key, OPERATOR_TOKEN):
        with pytest.raises(AgentError, match="not an agent's token"):
            async with connect(host.site.link(agent=key)):
                pass


@pytest.mark.parametrize("how", ["revoked", "kicked"])
async def test_the_operator_can_put_an_agent_out(host, how):
    grant = await issued(host, name="Rook")
    async with connect(grant["link"]) as rook:
        await rook.observe()
        waiting = asyncio.create_task(rook.wait("event"))
        if how == "revoked":
            await host.operator("DELETE", f"worlds/{WORLD}/agents/{grant['id']}")
        else:
            people = (await host.operator("GET", f"worlds/{WORLD}"))[1]["people"]
            person = next(each["person"] for each in people if each["character"] == "Rook")
            await host.operator("PATCH", f"worlds/{WORLD}/people/{person}", {"kicked": True})
        with pytest.raises(AgentError, match="removed this agent"):
            await waiting
    with pytest.raises(AgentError):
        async with connect(grant["link"]):
            pass


@pytest.mark.parametrize(
    ("wanted", "words"),
    [
        ({"name": "Ada"}, "already goes by"),
        ({"name": "<b>"}, "can hold letters"),
        ({"director": "Ada"}, "It has: none"),
    ],
)
async def test_no_token_is_issued_for_someone_else_s_part(host, wanted, words):
    status, body = await host.operator("POST", f"worlds/{WORLD}/agents", wanted)
    assert (status, words in body["detail"], host.roster.grants(WORLD)) == (409, True, [])


async def test_a_release_passes_an_open_wait(host, standin):
    async with connect((await issued(host, name="Rook"))["link"]) as rook:
        await rook.observe()
        await hold_up(rook, standin)
        queued = asyncio.create_task(rook.act(a.Choice(verb="look"), action_id="late"))
        while (await rook.action_status("late")).turn is None:
            pass
        await rook.release("late")
        assert (await queued).status == "interrupted"


async def test_an_agent_draws_on_a_player_s_allowance(host, monkeypatch):
    link = (await issued(host, own=True))["link"]
    monkeypatch.setattr("tablestage.gateway.throttle.time", type("Still", (), {"monotonic": staticmethod(lambda: 0)}))
    async with socket_for(link) as socket, host.socket() as page:
        await ask(socket, {"type": "hello"})
        for _ in range(FRAMES_AT_ONCE - 1):
            assert (await ask(socket, {"type": "wait", "seconds": 0}))["type"] == "waited"
        assert (await ask(socket, {"type": "observe"}))["code"] == "too_fast"
        late = await ask(socket, {"type": "act", "based_on": 1, "prose": "look"})
        assert (late["status"], late["turn"]) == ("refused", None)
        await page.send('{"type": "log.request"}')
        assert (await until(page, "system.error"))[-1]["payload"]["code"] == "too_fast"


async def test_a_local_token_is_in_a_private_file_until_it_is_done_with(host, tmp_path):
    file = tmp_path / "rook.token"
    lending = Issuer(WORLD, host.panel.url, OPERATOR_TOKEN).lending(NewAgent(name="Rook"), file)
    await asyncio.to_thread(lending.__enter__)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    (copy := tmp_path / "copy").write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    async with connect(copy) as rook:
        assert (await rook.observe()).subject == "Rook"
    await asyncio.to_thread(lending.__exit__, None, None, None)
    assert (file.exists(), host.roster.grants(WORLD)) == (False, [])


@pytest.mark.parametrize("link", ["http://127.0.0.1:9/#invite=abc", "no-such-file", "http://127.0.0.1:9/#agent=a%0Ab"])
def test_a_wrong_link_is_named_as_one(link):
    with pytest.raises(UserError, match="agent's link"):
        address_in(link)
