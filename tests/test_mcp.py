"""`tablestage mcp` as a child process, driven by the official SDK's client."""

import asyncio
import json
import os
import signal
import stat
from subprocess import PIPE

import pytest
from mcp import Client, StdioServerParameters

from tablestage.config.private import write_private
from tablestage.runtime.content.packs import STARTER, load_pack
from tablestage.runtime.store.shelf import Shelf
from tests.hosts import TABLESTAGE
from tests.listeners import OPERATOR_TOKEN
from tests.table import WORLD


@pytest.fixture(scope="module")
def pack():
    return load_pack(STARTER)


@pytest.fixture
def command(host, settings):
    """Runs `tablestage ...` beside the in-process host, which it finds as it would a real one."""
    note = Shelf(settings.data_dir).host_notes / f"{WORLD}.json"
    write_private(note, json.dumps({"url": host.panel.url, "token": OPERATOR_TOKEN}))
    return lambda *words: started("--data-dir", settings.data_dir, *words)


def started(*words):
    return asyncio.create_subprocess_exec(TABLESTAGE, *map(str, words), stdin=PIPE, stdout=PIPE, stderr=PIPE)


async def ended(starting):
    out, err = await (process := await starting).communicate()
    return process.returncode, out.decode().strip(), err.decode().strip()


def client(*words):
    return Client(StdioServerParameters(command=TABLESTAGE, args=["mcp", *map(str, words)], env=dict(os.environ)))


async def call(mcp, tool, **arguments):
    result = await mcp.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def play_a_little(mcp, standin):
    assert (await call(mcp, "hello"))["card"]["title"] == load_pack(STARTER).campaign.title
    first = await call(mcp, "observe")
    local = next(each["name"] for each in first["people"] if each["name"] != "Rowan")  # Rowan is the pack's player.
    standin.will("persona", '"A cold night for it."')
    greeting = {"verb": "say", "roles": {"listener": local}, "text": "Good evening."}
    said = await call(mcp, "act", affordance=greeting, action_id="greeting")
    assert said["effects"][-1]["payload"]["text"] == "A cold night for it."
    assert (await call(mcp, "action_status", action_id="greeting"))["status"] == "completed"
    way = first["exits"][0]["name"]
    assert (await call(mcp, "act", prose=f"go to the {way}"))["status"] == "completed"
    assert (await call(mcp, "act", affordance=greeting))["status"] == "stale"
    assert (await call(mcp, "wait"))["ended_by"] == "turn"
    then = await call(mcp, "observe")
    assert (then["place"]["name"], then["remembered"][0]["place"]) == (way, first["place"]["name"])
    return then


async def test_a_client_plays_the_starter_pack_with_the_operator_s_link(command, standin):
    _, link, told = await ended(command("agent", "token", WORLD, "--name", "Rook"))
    async with client("--join", link) as mcp:
        assert (await play_a_little(mcp, standin))["subject"] == "Rook"
        assert (await call(mcp, "act", prose="/undo"))["status"] == "refused"
        assert (await call(mcp, "release", action_id="greeting"))["status"] == "completed"
        assert (await mcp.call_tool("act", {})).is_error
        assert "action_id" in (await mcp.call_tool("wait", {"until": "action"})).content[0].text
        id, *rest = (await ended(command("agent", "list", WORLD)))[1].split("\t")
        assert (id in told, rest) == (True, ["actor", "Rook"])
        assert (await ended(command("agent", "revoke", WORLD, id)))[0] == 0
        assert "not an agent's token" in (await mcp.call_tool("observe", {})).content[0].text
    assert await ended(started("mcp", "--join", link)) == (
        1, "", "tablestage: That is not an agent's token for this host. Its operator issues them.",
    )  # fmt: skip


async def test_a_lent_token_file_is_gone_at_exit(command, host, tmp_path):
    lender = await command("agent", "token", WORLD, "--file", file := tmp_path / "bot.token")
    await lender.stdout.readline()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    lender.send_signal(signal.SIGTERM)
    await lender.communicate()
    assert (lender.returncode, file.exists(), host.roster.grants(WORLD)) == (0, False, [])


async def test_without_a_host_no_token_is_issued(table, settings):
    status, _, told = await ended(started("agent", "token", WORLD, "--data-dir", settings.data_dir))
    assert (status, told) == (1, "tablestage: No host is running. Start one with `tablestage serve --world test`.")


async def test_a_wrong_pack_is_refused_in_one_line_though_the_client_is_still_there(tmp_path):
    process = await started("mcp", "no-such-pack", "--data-dir", tmp_path)
    told = (await process.stderr.read()).decode()
    assert (await process.wait(), told.count("\n"), "There is no pack" in told) == (1, 1, True)


@pytest.mark.host
async def test_it_starts_a_host_of_its_own_and_leaves_no_token(tmp_path, standin):
    file = tmp_path / "agents" / f"{STARTER}.token"
    async with client("--data-dir", tmp_path, "--model-url", standin.url) as mcp:
        while (early := await mcp.call_tool("hello", {})).is_error:
            assert "still starting" in early.content[0].text
        await play_a_little(mcp, standin)
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert not file.exists()
