import asyncio

import pytest

from tablestage.config.loading import load, write_saved
from tablestage.gateway.operator import system
from tests.listeners import frame, listening, until
from tests.table import WORLD, local_table


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:9999", "Origin": "http://localhost:9999"}, 200),
        ({"key": None}, 401),
        ({"key": "wröng"}, 401),
        ({"Host": "rebound.example:80"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
async def test_the_panel_checks_token_host_and_origin(host, request_, status):
    assert (await host.operator("GET", "overview", **request_))[0] == status


async def test_campaign_changes_apply_at_once_are_announced_and_persist(settings, models, pack):
    changes = {"pvp_policy": "pvp_allowed", "maturity_tier": "mature", "lines": ["eels", "rats"]}
    async with local_table(settings, models, pack) as table, listening(table) as host:
        for bad in ({"pvp_policy": "sometimes"}, {"guidance": "Anything goes."}, {"lines": [""]}):
            assert (await host.operator("PATCH", "worlds/test/campaign", bad))[0] == 422
        assert (await host.operator("PATCH", "worlds/test/campaign", changes))[0] == 200
        assert "the lines (eels; rats)" in (await table.news()).text
    async with local_table(settings, models, pack) as table:
        assert (await table.worlds.card(WORLD)).model_dump(include=set(changes)) == changes


async def test_a_kick_disconnects_and_bars_until_it_is_lifted(host):
    key = await host.admitted()
    async with host.socket(key) as socket:
        await socket.send(frame("character.create", name="Ash"))
        await until(socket, "narrative.event")
        ash = (await host.operator("GET", "worlds/test"))[1]["people"][-1]
        assert (ash["character"], ash["connections"]) == ("Ash", 1)
        await host.operator("PATCH", f"worlds/test/people/{ash['person']}", {"kicked": True})
        assert (await until(socket, "system.error"))[-1]["payload"]["code"] == "kicked"
        await socket.wait_closed()
    assert (await host.player("POST", "sign-in/invite", {"invite": host.invite()}, key))[0] == 403
    assert (await host.player("GET", "tables/test/story", key=key))[0] == 403
    await host.operator("PATCH", f"worlds/test/people/{ash['person']}", {"kicked": False})
    assert "Ash's story" in (await host.player("GET", "tables/test/story", key=key))[1]


async def test_a_seat_in_a_copied_world_can_be_given_back(host, table):
    await table.join("Ash", person="from-another-host")
    link = (await host.operator("POST", "worlds/test/people/from-another-host/link"))[1]["link"]
    async with host.socket(link.partition("key=")[2].partition("&")[0]) as socket:
        assert (await until(socket, None))[0]["payload"]["character"] == "Ash"


def test_a_saved_value_beats_the_file_and_not_a_flag_or_the_environment(tmp_path, monkeypatch):
    (file := tmp_path / "host.toml").write_text(
        'model = "file"\nmodel_url = "http://file"\nport = 1\nlisten = "127.0.0.2"'
    )
    write_saved(tmp_path, {"model": "saved", "model_url": None, "port": 2, "public_url": "http://saved"})
    monkeypatch.setenv("TABLESTAGE_PORT", "3")
    loaded = load(file, {"data_dir": tmp_path, "public_url": "HTTP://Flag:80/"})
    assert {key: (getattr(loaded.settings, key), source) for key, source in loaded.sources.items()}.items() >= {
        "model": ("saved", "saved"),
        "model_url": (None, "saved"),
        "model_key": (None, "default"),
        "listen": ("127.0.0.2", "file"),
        "port": (3, "environment"),
        "public_url": ("http://flag", "flag"),
    }.items()


@pytest.mark.parametrize("overrides", [{"model_key": "sk-OLD", "port": 0}], indirect=True)
async def test_a_system_change_warns_waits_for_the_turn_and_shows_no_key(table, standin, monkeypatch):
    monkeypatch.setattr(system, "WARNING_SECONDS", 0)
    async with listening(table, sources={"model_url": "flag"}) as host:
        bad = [
            {"port": "high"},
            {"data_dir": "/"},
            {"model_key": ["sk-NEW"]},
            {"model_url": "http://x"},
            {"listen": "0.0.0.0"},
        ]
        answers = [await host.operator("PUT", "system", {"save": each}) for each in bad]
        assert [status for status, _ in answers] == [422, 422, 422, 409, 409]
        standin.will("persona", [held := asyncio.Event(), '"Yes, what is it?"'])
        slow = await table.send("Ada, a word?")
        answers += [
            await host.operator("PUT", "system", {"save": {"model_key": "sk-NEW"}}),
            await host.operator("GET", "system"),
        ]
        await table.until(lambda frame: "about to restart" in frame.payload.get("text", ""))
        await asyncio.sleep(0.3)
        assert not host.restart.is_set()
        held.set()
        await host.restart.wait()
        assert "sk-" not in repr(answers) + repr(await table.finished(slow))
    assert load(None, {"data_dir": table.settings.data_dir}).settings.model_key.get_secret_value() == "sk-NEW"


async def test_half_of_a_character_in_a_topic_is_refused(host):
    status, answer = await host.operator("PATCH", "worlds/test/campaign", {"lines": ["eels \ud83d"]})
    assert (status, "half of a character" in answer["detail"]) == (422, True)
