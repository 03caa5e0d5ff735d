"""Health, readiness, metrics and the panel's Load section."""

import shutil
from types import SimpleNamespace

import pytest
from playwright.async_api import expect
from prometheus_client import generate_latest
from prometheus_client.parser import text_string_to_metric_families

from tablestage.config.errors import UserError
from tablestage.config.loading import load_settings
from tablestage.config.ports import free_port
from tablestage.config.settings import Endpoint
from tablestage.gateway import readiness
from tablestage.gateway.operator.metrics import Figures
from tablestage.inference.fleet.access import Access, ReplicaStatus, ServerStatus
from tablestage.inference.probing import check_models
from tablestage.proto.dev import Actor
from tablestage.runtime.store.asides import SetAside
from tablestage.runtime.store.shelf import Shelf
from tests.browsers import chromium
from tests.listeners import OPERATOR_TOKEN, listening
from tests.table import WORLD

KEY = "a-key-for-prometheus"


@pytest.fixture(autouse=True)
def fresh(monkeypatch):
    monkeypatch.setattr(readiness, "KEPT_SECONDS", 0)


async def public(host, path):
    return await host.player("GET", f"../{path}")


async def private(host, path, key=OPERATOR_TOKEN):
    return await host.operator("GET", f"../{path}", key=key)


async def faults(host):
    (status, verdict), told = await private(host, "ready"), await public(host, "ready")
    assert (status, told) == (503, (503, {"ready": False}))
    assert await public(host, "health") == (200, {"alive": True})
    return {name: found for name, found in verdict["checks"].items() if found != "ok"}


def total(text, name, **labels):
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    found = [each for each in samples if each.name == f"tablestage_{name}" and labels.items() <= each.labels.items()]
    assert found, name
    return sum(each.value for each in found)


async def test_a_turn_set_aside_is_told_to_the_operator_alone_and_leaves_the_host_ready(host, settings):
    aside = SetAside(world=WORLD, turn=7, reason="text: Field required", entries=[{"body": "a secret"}])
    Shelf.of(settings).set_aside(WORLD, 7, aside.model_dump_json())
    assert await public(host, "ready") == (200, {"ready": True})
    assert (await private(host, "ready"))[1]["set_aside"] == [{"world": WORLD, "turn": 7, "reason": aside.reason}]
    assert total((await private(host, "metrics"))[1], "turns_set_aside") == 1


@pytest.mark.parametrize("overrides", [{"metrics_key": KEY}], indirect=True)
async def test_the_metrics_key_opens_metrics_and_readiness_alone(host):
    paths = ("health", "ready", "metrics", "api/load", "api/system")
    assert [(await private(host, path, KEY))[0] for path in paths] == [200, 200, 200, 401, 401]
    assert [(await private(host, path, None))[0] for path in paths] == [200, 401, 401, 401, 401]
    assert (await host.player("GET", "../metrics", key=KEY))[0] == 404
    with pytest.raises(UserError, match="metrics_key"):
        load_settings(metrics_key="short")


async def test_a_full_disk_a_restarting_actor_and_a_stop_each_make_the_host_unready(host, table, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
        assert "is full" in (await faults(host))["store"]
    with monkeypatch.context() as patch:
        dice = Actor(name="dice", kind="DiceAuthority", alive=False, state="RESTARTING", restarts=1, pid=None)
        patch.setattr(readiness, "census", lambda: [dice])
        assert await faults(host) == {"actors": "These actors are starting: dice."}
    assert (await public(host, "ready"))[0] == 200
    await table.clock.drain()
    assert await faults(host) == {"actors": "The host is stopping."}


async def test_a_rules_engine_that_is_down_makes_the_host_unready(table, monkeypatch):
    monkeypatch.setattr(readiness, "PATIENCE", 0.3)
    table.rules.engine.address = table.rules.engine.address.model_copy(update={"url": f"127.0.0.1:{free_port()}"})
    async with listening(table) as host:
        assert "rules_engine" in await faults(host)
        assert total((await private(host, "metrics"))[1], "check_ok", check="rules_engine") == 0


async def test_a_lane_needs_its_server_or_its_fallback(standin):
    gone = f"http://127.0.0.1:{free_port()}/v1"
    lanes = {"narrate": {"url": gone}, "interpret": {"url": gone, "fallback": {"url": standin.url}}}
    with pytest.raises(UserError, match=r"these lanes: narrate\."):
        await check_models(load_settings(model_url=standin.url, lanes=lanes), Access())
    own = dict.fromkeys(("interpret", "rule", "persona", "narrate", "seed", "player"), Endpoint(url=gone))
    with pytest.raises(UserError, match="these lanes: interpret, rule"):
        await check_models(load_settings(), Access("embedded", own))


@pytest.mark.parametrize("overrides", [{"pool": {"size": 1}}], indirect=True)
async def test_metrics_count_turns_tokens_and_the_pool_s_rebinds_and_waits(host, table, standin):
    standin.delay = 0.02
    speakers = dict((await table.play('"Good day, everyone."')).replies)
    await table.play("drop the moon")
    _, text = await private(host, "metrics")
    assert len(speakers) > 1
    assert (total(text, "turns_total", status="completed"), total(text, "turns_total")) == (1, 2)
    assert total(text, "turn_seconds_bucket", le="+Inf") == total(text, "turn_seconds_count") == 2
    assert total(text, "tokens_total", kind="prompt") == sum(each["prompt_tokens"] for each in standin.usages)
    assert total(text, "tokens_total", kind="output") == sum(each["completion_tokens"] for each in standin.usages)
    assert total(text, "pool_rebinds_total") == total(text, "pool_waits_total") == len(speakers) - 1
    assert (total(text, "tables_open"), total(text, "pool_busy"), total(text, "pool_waiting")) == (1, 0, 0)


def test_metrics_have_the_router_s_queue():
    replica = ReplicaStatus(name='a "b"', model="m", state="ready", slots=8, running=3)
    server = ServerStatus(name="main", lanes=[], replicas=[replica], waiting={"batch": 5}, refused=2)
    text = generate_latest(Figures(readiness.Verdict(ready=True, checks={}, set_aside=[]), [], [server], [])).decode()
    assert (total(text, "router_waiting", urgency="batch"), total(text, "router_refused_total")) == (5, 2)
    assert total(text, "replica_running", replica='a "b"') == 3


async def test_the_panel_shows_the_load_as_it_changes(host, table):
    async with chromium() as browser:
        panel = await browser.open(f"{host.panel.url}/?token={OPERATOR_TOKEN}")
        await panel.click("Load")
        await expect(panel.page.get_by_text("Turns so far: none.")).to_be_visible()
        await table.play('"Good day, Ada."')
        await expect(panel.page.get_by_text("Turns so far: 1 completed.")).to_be_visible()
        await expect(panel.page.get_by_role("row").filter(has_text="persona")).to_be_visible()
