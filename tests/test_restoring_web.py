"""A browser that is left open while its host is stopped, and its world is put back."""

import json
import shutil

import pytest

from tests.browsers import CHROMIUM, chromium
from tests.listeners import listening
from tests.table import local_table


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
async def test_the_page_shows_the_restored_story_plays_on_and_saves_it(settings, models, pack, tmp_path):
    worlds = settings.data_dir / "worlds"
    async with local_table(settings, models, pack):
        pass
    shutil.copytree(worlds, tmp_path / "backup")
    async with chromium() as browser:
        async with local_table(settings, models, pack) as table, listening(table) as host:
            await table.play("drop a coin", "drop a coin")
            kit = await browser.open(host.own_link())
            await kit.sees("You put down a coin.")
        shutil.copytree(tmp_path / "backup", worlds, dirs_exist_ok=True)
        async with local_table(settings, models, pack) as table, listening(table, host.site.port):
            await kit.never_sees("You put down a coin.")
            await kit.type("take the lantern")
            await kit.sees("You take the lantern.")
            await kit.click("Table")
            saved = {}
            for label in ("Save the story", "Save the rolls"):
                async with kit.page.expect_download() as download:
                    await kit.click(label)
                file = await download.value
                saved[file.suggested_filename] = (await file.path()).read_text()
    assert "lantern" in saved["test.md"] and json.loads(saved["test-rolls.json"])["table"] == "test"
