"""Push to talk in real Chromium, with a fake microphone."""

import pytest
from playwright.async_api import expect

from tablestage.config.ports import free_port
from tests.browsers import WHOLE_CHROMIUM, chromium
from tests.conftest import MILL
from tests.hosts import serving
from tests.listeners import listening
from tests.voices import WHISPER, silence, speak, write_wav

pytestmark = pytest.mark.skipif(not WHOLE_CHROMIUM, reason="needs Chromium on the PATH, or in the variable CHROMIUM")

FAKE_DEVICE = "--use-fake-device-for-media-stream"


@pytest.mark.host
@pytest.mark.real_model
@pytest.mark.timeout(900)
async def test_a_spoken_line_takes_a_turn_through_real_whisper(tmp_path, standin, monkeypatch):
    monkeypatch.setenv("TABLESTAGE_SPEECH__MODEL", WHISPER)
    monkeypatch.setenv("TABLESTAGE_SPEECH__THREADS", "1")
    # The file plays from the moment the microphone opens, and on a busy machine the page starts to listen later.
    write_wav(
        wav := tmp_path / "said.wav",
        silence(2, 48_000) + speak("I pick up the lantern and give it to Ada.", 48_000) + silence(60, 48_000),
        48_000,
    )
    with serving(MILL, "--data-dir", tmp_path, "--model-url", standin.url, "--port", 0) as host:
        microphone = f"--use-file-for-fake-audio-capture={wav}%noloop"
        async with chromium(FAKE_DEVICE, microphone, program=WHOLE_CHROMIUM) as browser:
            kit = await browser.open(host.link, permissions=["microphone"])
            await kit.click("Join")
            await kit.create("Kit")
            await kit.sees("The yard.")
            heard, keyboard = kit.page.locator(".heard"), kit.page.keyboard
            assert host.actors("SpeechToText") == []

            # The first words may wait for a download, so they are let go of early and only have to come back.
            await kit.click("Table")
            await kit.page.get_by_label("When I speak").select_option("yes")
            await keyboard.press("Escape")
            await keyboard.down("F2")
            await expect(heard).to_contain_text("speech")
            await kit.page.wait_for_timeout(6000)
            await keyboard.up("F2")
            await expect(heard).to_contain_text("Correct it", timeout=600_000)
            assert "lantern" in await kit.page.get_by_label("What you say or do").input_value()
            await kit.never_sees("read as")

            await kit.click("Table")
            await kit.page.get_by_label("When I speak").select_option("no")
            await keyboard.press("Escape")
            await kit.page.get_by_role("button", name="Hold to talk").hover()
            await kit.page.mouse.down()
            await expect(heard).to_contain_text("Ada")
            await kit.page.mouse.up()
            await kit.sees("spoken I pick up the lantern and give it to Ada.", ".line")
            await kit.sees("You give the lantern to Ada.")

            await kit.page.mouse.down()
            await expect(heard).to_contain_text("pick")
            (worker,) = host.actors("SpeechToText")
            worker.suspend()
            await kit.page.mouse.up()
            await kit.type("drop a coin")
            await kit.sees("You put down a coin.")
            worker.kill()
            await kit.sees("The speech recogniser stopped", ".error")
            await keyboard.down("F2")
            await expect(heard).to_contain_text("lantern", timeout=120_000)


@pytest.mark.parametrize(
    ("secure", "complaint"), [(True, "The microphone is blocked"), (False, "only over HTTPS or on localhost")]
)
async def test_a_page_without_a_microphone_says_why_and_typing_works(table, secure, complaint):
    port = free_port()
    table.settings = table.settings.model_copy(update={"public_url": None if secure else f"http://table.test:{port}"})
    flags = (
        FAKE_DEVICE,
        "--deny-permission-prompts",
        "--no-proxy-server",
        "--host-resolver-rules=MAP table.test 127.0.0.1",
    )
    async with listening(table, port) as host, chromium(*flags, program=WHOLE_CHROMIUM) as browser:
        kit = await browser.open(host.own_link())
        await kit.sees("The yard.")
        await kit.page.keyboard.down("F2")
        await expect(kit.page.locator(".heard")).to_contain_text(complaint)
        await kit.type("take the lantern")
        await kit.sees("You take the lantern.")
