"""Whole hosts on real Ray, through the command line."""

import asyncio
import json
import os
import re
import select
import signal
import subprocess
from contextlib import suppress

import aiohttp
import pytest

from tests.conftest import MILL
from tests.hosts import TABLESTAGE, is_alive, serving, survivors
from tests.listeners import listening
from tests.table import Played, local_table, seated

pytestmark = pytest.mark.host

KINDS = ("RulesEngine", "World", "PlayAgent", "TurnClock", "DiceAuthority", "Persona", "Gateway")
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def run(*arguments, input=""):
    return subprocess.run([TABLESTAGE, *map(str, arguments)], input=input, capture_output=True, text=True, timeout=280)


async def ask(host, verb, **fields):
    async with aiohttp.ClientSession(raise_for_status=True) as http:
        answer = await http.post(host.operator_link.replace("/?", "/dev?"), json={"verb": f"dev.{verb}", **fields})
        return await answer.json()


async def census(host):
    return {each.pop("name"): each for each in (await ask(host, "inspect_actors"))["actors"]}


async def test_a_host_outlives_each_actor_and_a_kill_costs_only_the_restart(tmp_path, standin, monkeypatch):
    def world_after(restarts):
        [world] = host.actors("World")
        return {"kind": "World", "alive": True, "state": "ALIVE", "restarts": restarts, "pid": world.pid}

    monkeypatch.setenv("BROWSER", "true")
    monkeypatch.setenv("TABLESTAGE_DEV", "true")
    monkeypatch.setenv("TABLESTAGE_POOL__SIZE", "2")
    arguments = (MILL, "--data-dir", tmp_path, "--model-url", standin.url, "--port", 0)
    with (tmp_path / "log").open("w") as log, serving(*arguments, "--open", stderr=log) as host:
        async with seated(host.process.stdout.readline().removeprefix("Play:").strip()) as (play, frames):
            listed = await census(host)
            assert (listed["world"], listed["persona-0"]["kind"]) == (world_after(restarts=0), "Persona")
            moved = await ask(host, "advance_time", world="mill", minutes=5)
            assert run("world", "fork", "mill", "--at", 0, "--data-dir", tmp_path).returncode == 0

            for kind in KINDS:
                for actor in (actors := host.actors(kind)):
                    actor.kill()
                assert actors
                played = await play('"Good day, everyone." I fish')
                assert (played.status, len(dict(played.replies))) == ("completed", 3), kind

            assert (await census(host))["world"] == world_after(restarts=1)
            assert (await ask(host, "inspect_state", world="mill-at-0"))["clock"] == moved["clock"]
            assert not select.select([host.process.stdout], [], [], 0)[0]  # Ray has said that each actor died.

            second = await asyncio.to_thread(run, "play", *arguments[:-2])
            assert (second.returncode, second.stderr.count("\n")) == (1, 1)
            assert "open in another host" in second.stderr
            assert "7 rolls verified" in run("world", "verify", "mill", "--data-dir", tmp_path).stdout

            standin.will("persona", ['"Thank you kindly. And ', asyncio.Event()])
            playing = asyncio.create_task(play("give Ada a coin"))
            await asyncio.sleep(0)
            while not frames.replies:
                await asyncio.sleep(0.05)
            ours, family = [each for kind in KINDS for each in host.actors(kind)], host.family()
            host.process.kill()
            playing.cancel()
            assert survivors(ours, 30) == []
            for helper in filter(is_alive, family):  # Two of Ray's own linger for a minute.
                helper.kill()
    closed = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines() if "turn closed" in line]
    assert (closed[0]["world"], closed[0]["turn"]) == ("mill", 1)

    resumed = await asyncio.to_thread(run, "play", *arguments[:-2], "--json", input="/inventory\n")
    assert resumed.returncode == 0, resumed.stderr
    frames = [json.loads(line) for line in resumed.stdout.splitlines()]
    assert "Thank you kindly." in frames[0]["payload"]["recap"]
    assert any("You carry 4 coins" in frame["payload"].get("text", "") for frame in frames)
    assert run("world", "verify", "mill", "--data-dir", tmp_path).returncode == 0


async def test_the_panel_restarts_the_host_and_undoes_a_change_that_will_not_start(tmp_path, standin):
    (file := tmp_path / "host.toml").write_text(f'model_url = "{standin.url}"')
    with serving(MILL, "--data-dir", tmp_path, "--config", file, "--port", 0) as host:
        address = host.operator_link.replace("/?", "/api/system?")

        async def change(starts, **save):
            assert (await http.put(address, json={"save": save})).status == 202
            while True:
                await asyncio.sleep(0.5)
                with suppress(aiohttp.ClientError):
                    if (system := await (await http.get(address)).json())["starts"] == starts:
                        return system["problem"], {each["key"]: each["source"] for each in system["settings"]}

        async with seated(host.link) as (play, _), aiohttp.ClientSession() as http:
            problem, sources = await change(2, model="another")
            assert (problem, sources["model"], sources["model_url"]) == ("", "saved", "file")
            assert (await play("Ada, hello")).replies
            assert standin.requests[-1]["model"] == "another"

            problem, sources = await change(3, model_url=None, model="no such model")
            assert ("was undone" in problem, sources["model_url"]) == (True, "file")
            assert (await play("Ada, hello again")).replies


async def test_an_invite_brings_each_terminal_player_back_to_their_character(settings, models, pack, tmp_path):
    async def play(line, *name):
        arguments = ("--join", host.site.link(invite=host.invite()), "--data-dir", tmp_path / "guest", *name)
        return (await asyncio.to_thread(run, "play", *arguments, input=line)).stdout

    async with local_table(settings, models, pack, seated=False) as table, listening(table) as host:
        assert "You are Kit." in await play("take the lantern")
        assert "You carry 5 coins and an axe." in await play("i", "--name", "Ash")
        assert "a lantern" in (await play("i")).partition("> i")[2]


@pytest.mark.real_model
@pytest.mark.timeout(900)
async def test_a_real_model_plays_outlives_its_server_and_ctrl_c_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("TABLESTAGE_POOL__SIZE", "2")
    monkeypatch.setenv("TABLESTAGE_DEV", "true")
    monkeypatch.setenv("TABLESTAGE_EMBEDDED__THREADS", "1")  # More would spin, waiting for cores that other tests have.
    with serving("--data-dir", tmp_path, "--model", SMALL_MODEL, "--port", 0) as host:
        alive = {name: each["alive"] for name, each in (await census(host)).items()}
        kinds = ("world", "play-agent", "turn-clock", "dice-authority", "rules-engine", "model-server", "gateway")
        assert alive == dict.fromkeys((*kinds, "persona-0", "persona-1"), True)

        async with seated(host.link) as (play, _):
            turns = [
                list(await play(line))
                for line in ("Maud, is there any stew?", "I dawdle by the fire", "search the bar")
            ]
            assert [Played(turn).status for turn in turns[::2]] == ["completed", "completed"]
            assert Played(turns[1]).status != "failed"

            next(each for each in host.family() if "tablestage.inference.embedded.serve" in each.cmdline()).kill()
            while (played := await play("Jory, how is the fishing?")).status == "failed":
                await asyncio.sleep(0.5)
            assert Played(turns[0]).replies + played.replies
        async with aiohttp.ClientSession() as http:
            metrics = await (await http.get(host.operator_link.replace("/?", "/metrics?"))).text()
        for lane in ("persona", "narrate"):  # Both hang up early.
            assert re.search(rf'^tablestage_tokens_total{{kind="prompt",lane="{lane}",.*}} [1-9]', metrics, re.M)
        family = host.family()
        os.killpg(host.process.pid, signal.SIGINT)
        assert host.process.wait(60) == 0
        assert survivors(family, 10) == []


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["play", "no-such-pack"], "There is no pack 'no-such-pack'"),
        (["play", "--model-url", "nonsense"], "model_url"),
        (["play", "--model", "no such model"], "is not a file, a folder, or a hub name"),
        (["play", "--config", "missing.toml"], "Can't read the settings file"),
        (["play", "--join", "http://"], "not a join link"),
        (["world", "verify", "nowhere"], "There is no world 'nowhere'"),
    ],
)
def test_a_mistake_gets_one_line_and_no_traceback(tmp_path, arguments, complaint):
    result = run(*arguments, "--data-dir", tmp_path)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert complaint in result.stderr


async def test_doctor_says_whether_the_model_answers(tmp_path, standin):
    healthy = await asyncio.to_thread(run, "doctor", "--data-dir", tmp_path, "--model-url", standin.url)
    assert (healthy.returncode, "stand-in starts a reply" in healthy.stdout) == (0, True)
    standin.key = "secret"
    locked = await asyncio.to_thread(run, "doctor", "--data-dir", tmp_path, "--model-url", standin.url)
    assert (locked.returncode, "Check the key" in locked.stdout) == (1, True)
