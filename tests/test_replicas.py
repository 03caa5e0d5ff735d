"""The supervisor and the router, with real processes of a fake vLLM and no Ray."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace

import aiohttp
import psutil
import pytest

from tablestage.config.errors import UserError
from tablestage.config.loading import load_settings
from tablestage.inference.fleet import vllm
from tablestage.inference.fleet.plan import leave_note
from tablestage.inference.requests import ModelError
from tablestage.inference.standalone import models_for
from tests.engines import address_of
from tests.fleets import GREETING, Watched, all_gone, eventually, fake_cards, fake_vllm, processes_of, tell
from tests.hosts import is_alive
from tests.table import local_table


@pytest.fixture
def fleet(tmp_path, monkeypatch):
    @asynccontextmanager
    async def running(*cards, model="fake/small", **options):
        fake_cards(monkeypatch, *cards)
        options = {"python": fake_vllm(tmp_path)} | options
        settings = load_settings(data_dir=tmp_path / "data", engine_url=address_of(), model=model, vllm=options)
        async with models_for(settings) as models:
            watched = Watched(models.access, models)
            watched.settings = settings
            yield watched

    return running


async def served(replica):
    return len((await tell(replica, "about"))["requests"])


async def test_a_table_plays_on_vllm_with_prefix_caching_a_secret_key_and_no_reports(fleet, pack):
    async with fleet("24/24", model=None) as host, local_table(host.settings, host.models, pack) as table:
        played = await table.play('"Good day, everyone."')
        about = await tell(replica := (await host.replicas())["main-1"], "about")
        processes = await processes_of(replica)
        assert (played.status, len(dict(played.replies))) == ("completed", 3)
        assert {"enable-prefix-caching": "", "host": "127.0.0.1", "model": "Qwen/Qwen3-14B-AWQ"}.items() <= about[
            "flags"
        ].items()
        assert about["env"]["VLLM_NO_USAGE_STATS"] == about["env"]["DO_NOT_TRACK"] == "1"
        assert about["env"]["VLLM_API_KEY"] not in " ".join(processes[0].cmdline())
        assert {each["priority"] for each in about["requests"]} <= {0, 1} and replica.tables == 1
        assert all(each["stream_options"]["continuous_usage_stats"] for each in about["requests"])
        async with aiohttp.ClientSession() as http, http.get(f"{host.access.router.url}/status") as keyless:
            assert keyless.status == 401
    await all_gone(processes)


async def test_tables_stick_and_a_call_outlives_its_replica_which_comes_back(fleet):
    async with fleet("24/24", "24/24") as host:
        for table in "abaa":
            await host.say(table)
        first, second = (await host.replicas()).values()
        assert (await served(first), await served(second)) == (3, 1)

        server, *others = await processes_of(first)
        await tell(first, "hold")
        call = asyncio.create_task(host.say("a"))
        await eventually(lambda: _has_served(first, 4))
        server.kill()
        assert (await call).reply.startswith('"Mind the') and await served(second) == 2
        await all_gone(others)

        again = await host.reaches("main-1", "ready", restarts=1)
        await host.say("a")
        assert (again.cards, await served(again), await served(second)) == (first.cards, 0, 3)


async def _has_served(replica, count):
    return await served(replica) == count


async def test_a_server_whose_engine_has_died_is_replaced_while_a_call_waits(fleet):
    async with fleet("24/24") as host:
        processes = await processes_of((await host.replicas())["main-1"])
        processes[1].kill()
        await all_gone(processes)
        assert (await host.say("a")).complete
        assert (await host.replicas())["main-1"].restarts == 1


async def test_a_drained_replica_finishes_its_call_and_its_card_goes_to_another(fleet):
    async with fleet("24/24") as host:
        processes = await processes_of(replica := (await host.replicas())["main-1"])
        with pytest.raises(UserError, match="No GPU has room"):
            await host.order("add", "main")
        await tell(replica, "hold")
        call = asyncio.create_task(host.say("a"))
        await host.reaches("main-1", "ready", running=1)
        await host.order("drain", "main-1")
        await host.reaches("main-1", "draining")
        with pytest.raises(UserError, match="being changed"):
            await host.order("swap", "main-1")
        assert all(map(is_alive, processes))
        await tell(replica, "release")
        assert (await call).reply == '"Wait there. Now come in."'
        await host.reaches("main-1", "drained")
        await all_gone(processes)
        with pytest.raises(ModelError, match="No model server is running"):
            await host.say("a")

        await host.order("add", "main", "fake/other")
        assert (await host.say("a")).model == "fake/other"
        with pytest.raises(UserError, match="No GPU has room"):
            await host.order("start", "main-1")
        with pytest.raises(UserError, match="no replica 'main-9'"):
            await host.order("drain", "main-9")


@pytest.mark.parametrize("spare", [False, True])
async def test_a_swap_fails_no_call_and_a_failed_swap_leaves_the_old_model(fleet, spare):
    async with fleet(*["24/24"] * (1 + spare), servers={"main": {"replicas": 1}}) as host:
        before = (await host.replicas())["main-1"].url
        await host.order("swap", "main-1", "fake/huge")
        assert (await host.say("a")).model == "fake/small"
        assert "out of memory" in (await host.reaches("main-2", "failed")).problem
        assert ((await host.reaches("main-1", "ready")).url == before) == spare

        async def swapped():  # The new replica shows as failed a moment before the first swap ends.
            try:
                await host.order("swap", "main-1", "fake/other")
            except UserError as error:
                assert "is being changed" in str(error)
                return False
            return True

        await eventually(swapped)
        while (await host.say("a")).model != "fake/other":
            await asyncio.sleep(0.05)
        await host.loses("main-1")


async def test_an_idle_replica_gives_its_card_back_and_a_call_wakes_it(fleet):
    async with fleet("24/24", idle_minutes=0.01) as host:
        await host.reaches("main-1", "asleep")
        await eventually(lambda: not _fakes())
        assert (await host.say("a")).complete


async def test_lanes_go_to_their_own_models_on_shares_of_one_card(fleet):
    servers = {"reader": {"model": "fake/reader", "gpus": 0.25, "lanes": ["interpret"]}, "main": {"gpus": 0.5}}
    async with fleet("80/80", servers=servers) as host:
        assert (await host.say("a", replace(GREETING, lane="interpret"))).model == "fake/reader"
        assert (await host.say("a")).model == "fake/small"
        flags = [(await tell(each, "about"))["flags"] for each in (await host.replicas()).values()]
        assert [each["gpu-memory-utilization"] for each in flags] == ["0.225", "0.45"]


async def test_a_command_beside_a_host_joins_its_queue_and_starts_no_server(fleet):
    async with fleet("24/24") as host:
        leave_note(host.settings, host.access.router)
        async with models_for(host.settings) as beside:
            await Watched(beside.access, beside).say("", urgency="batch")
        [request] = (await tell((await host.replicas())["main-1"], "about"))["requests"]
        assert request["priority"] > 1


def _fakes():
    mine = psutil.Process().children(recursive=True)
    return [each for each in mine if is_alive(each) and "vllm_server.py" in " ".join(each.cmdline())]


@pytest.mark.parametrize(
    ("card", "options", "reason"),
    [
        ("3/24", {}, r"GPU 0 \(Test Card\) has 3.0 GiB free, and the server needs 21.6. It is in use by process 4242"),
        ("24/24", {"model": "fake/huge"}, r"status 1. torch.OutOfMemoryError: CUDA out of memory. Choose a smaller"),
        ("24/24", {"model": "fake/leaky"}, r"bad key \[key\]"),
        ("24/24", {"model": "fake/slow", "start_seconds": 0.3}, r"not ready in 0.3 s"),
        ("24/24", {"python": "/no/such/python"}, r"/no/such/python, which is no program"),
    ],
)
async def test_a_start_that_fails_says_why_and_leaves_nothing(fleet, monkeypatch, card, options, reason):
    monkeypatch.setattr(vllm, "ROOM_SECONDS", 0)
    with pytest.raises(UserError, match=reason) as refusal:
        async with fleet(card, **options):
            pass
    assert "\n" not in str(refusal.value)
    await eventually(lambda: not _fakes())


async def test_a_host_starts_on_the_cards_that_have_room_and_names_the_other(fleet, monkeypatch):
    monkeypatch.setattr(vllm, "ROOM_SECONDS", 0)
    async with fleet("3/24", "24/24") as host:
        failed, ready = (await host.replicas()).values()
        assert (failed.state, ready.cards) == ("failed", ["1"]) and "GPU 0" in failed.problem
        assert (await host.say("a")).complete
