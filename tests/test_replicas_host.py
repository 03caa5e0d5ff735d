"""A whole host on Ray's logical GPUs, with a fake vLLM: placement, the panel, and what a kill leaves."""

import os

import pytest
from playwright.async_api import expect

from tablestage.gateway.client import Client
from tablestage.proto.messages.audio import AudioStart
from tests.browsers import chromium
from tests.conftest import MILL
from tests.fleets import all_gone, eventually, fake_cards, fake_vllm, processes_of, router_of, tell
from tests.hosts import is_alive, serving
from tests.table import seated

pytestmark = pytest.mark.host

PROFILE = """
speech.model = "{folder}/no-model"
vllm.python = "{python}"
vllm.servers.voices = {{ model = "fake/large", gpus = 2, lanes = ["persona"] }}
vllm.servers.main = {{ model = "fake/small", gpus = 0.75 }}
"""
MARKUP = "fake/<b>other</b>"


async def test_ray_places_replicas_and_speech_the_panel_changes_them_and_a_kill_leaves_nothing(tmp_path, monkeypatch):
    fake_cards(monkeypatch, *["24/24"] * 3)
    (profile := tmp_path / "gpus.toml").write_text(PROFILE.format(folder=tmp_path, python=fake_vllm(tmp_path)))
    with serving(MILL, "--data-dir", tmp_path, "--config", profile, "--port", 0, log_level="error") as host:
        fleet = router_of(tmp_path)
        voices, main = (await fleet.replicas()).values()
        wide, narrow = await tell(voices, "about"), await tell(main, "about")
        given = [each["env"]["CUDA_VISIBLE_DEVICES"].split(",") for each in (wide, narrow)]
        assert given == [voices.cards, main.cards] and sorted(given[0] + given[1]) == ["0", "1", "2"]
        assert (wide["flags"]["tensor-parallel-size"], narrow["flags"]["gpu-memory-utilization"]) == ("2", "0.675")
        assert wide["env"]["HOME"] == os.environ["HOME"] and "RAY_AUTH_TOKEN" not in wide["env"]

        await anext(frames := (speaker := Client(host.link)).frames())
        await speaker.post(AudioStart(recording="first", sample_rate=16_000))
        await eventually(lambda: host.actors("SpeechToText"))  # It could not start without the quarter that is left.
        await frames.aclose()

        async with seated(speaker.link) as (play, _), chromium() as browser:
            orphans = await processes_of(voices)
            orphans[0].parent().kill()
            played = await play('"Good day, everyone."')
            assert (played.status, len(dict(played.replies))) == ("completed", 3)
            await all_gone(orphans)
            assert (await fleet.reaches("voices-1", "ready", restarts=1)).cards == voices.cards

            panel = await browser.open(host.operator_link)
            await panel.click("Models")
            await panel.click("Swap voices-1")
            await panel.page.get_by_role("dialog").get_by_label("Model").fill(MARKUP)
            await panel.page.keyboard.press("Enter")
            swapped = await fleet.reaches("voices-2", "ready", model=MARKUP)
            assert (await play('"And how is the river, everyone?"')).status == "completed"
            assert (await tell(swapped, "about"))["requests"] and swapped.cards == voices.cards
            await expect(panel.page.get_by_role("row").filter(has_text=MARKUP)).to_contain_text("Ready")

            await panel.click("Drain main-1")
            await panel.page.get_by_role("dialog").get_by_role("button", name="Drain main-1").click()
            await expect(panel.page.get_by_role("row").filter(has_text="main-1")).to_contain_text("Drained")
            await panel.click("Add a replica to voices")
            await panel.page.keyboard.press("Enter")
            await expect(panel.page.get_by_text("No GPU has room for a share of 2")).to_be_visible()

        servers = await processes_of(swapped)
        assert len(servers) == 3 and all(map(is_alive, servers))
        host.process.kill()
        await all_gone(servers)
