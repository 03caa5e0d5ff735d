"""The owner's two ways to a seeded world: the command line and the panel."""

import asyncio
import json
from contextlib import closing

import pytest
from playwright.async_api import expect
from typer.testing import CliRunner

from tablestage.config.errors import UserError
from tablestage.config.private import write_private
from tablestage.gateway.cli.main import app
from tablestage.gateway.client import Client
from tablestage.runtime.store.roster import Roster
from tablestage.runtime.store.shelf import Shelf
from tablestage.runtime.vault.lore import Lore
from tests.browsers import CHROMIUM, chromium
from tests.listeners import OPERATOR_TOKEN
from tests.vaults import seeded, written

NOTES = {
    "Places/Yard.md": "Mud \x1b[2Jand &lt;img src=x&gt; geese.\n## Exits\n- [[Barn]]",
    "Places/Barn.md": "Straw.\n\nItems: 3 eggs",
    "People/Ada.md": "Location: [[Yard]]\n\nShe has never left the farm.",
    "People/Bo.md": "Location: [[Barn]]",
}


@pytest.fixture(autouse=True)
def logs_left_alone(monkeypatch):
    monkeypatch.setattr("tablestage.gateway.cli.options.configure_logs", lambda *_: None)


@pytest.fixture
def run(settings):
    async def run(*arguments):
        shared = ["--data-dir", str(settings.data_dir), "--model-url", settings.model_url]
        return (await asyncio.to_thread(CliRunner().invoke, app, [*shared, *arguments], catch_exceptions=False)).output

    return run


async def test_from_seeding_to_activating_on_the_command_line(run, tmp_path):
    root = written(tmp_path / "my vault", NOTES)
    before = {file: file.stat().st_mtime_ns for file in root.rglob("*")}

    seed = ("world", "seed", "farm", "--vault", str(root))
    said = await run(*seed)
    assert "Finding voices: 2 of 2" in said and "2 places, 1 way, 2 people" in said
    with pytest.raises(UserError, match="--again"):
        await run(*seed)
    assert "Made 0 model calls" in await run(*seed, "--again")
    with pytest.raises(UserError, match="still a draft"):
        await run("play", "--world", "farm")
    review = await run("world", "review", "farm", "--spans")
    assert "holds: 3 × egg  [Places/Barn.md:3]\n         > Items: 3 eggs" in review and "\x1b" not in review
    (barn,) = json.loads(await run("world", "review", "farm", "barn", "--json"))["sections"]
    await run("world", "mend", "farm", str(barn["lines"][-1]["number"]), "--count", "7")
    assert "1 person" in await run("world", "drop", "farm", "Ada", "Bo") + await run(
        "world", "drop", "farm", "Bo", "--undo"
    )
    assert "7 × egg  [mended by you" in await run("world", "review", "farm")
    assert "is active" in await run("world", "activate", "farm")
    assert "verified" in await run("world", "verify", "farm")
    assert {file: file.stat().st_mtime_ns for file in root.rglob("*")} == before


async def test_an_exported_draft_keeps_its_review_and_its_notes(run, settings, tmp_path):
    await seeded(settings, written(tmp_path / "vault", NOTES), (), "farm")
    await run("world", "export", "farm", "--out", str(tmp_path / "parcel"))
    await run("world", "import", str(tmp_path / "parcel"), "--to", "copy")
    assert await run("world", "review", "copy") == await run("world", "review", "farm")
    await run("world", "activate", "copy")
    assert "verified" in await run("world", "verify", "copy")
    with closing(Shelf.of(settings).open("copy")) as store:
        assert Lore(store).bearing_on("burn the straw", "") == ["Barn: Straw."]


async def test_the_commands_go_through_a_host_that_has_the_draft_open(run, settings, table, host, tmp_path):
    await seeded(settings, written(tmp_path / "vault", NOTES), (), "farm")
    await table.worlds.open("farm", None)
    write_private(
        Shelf.of(settings).host_notes / "farm.json", json.dumps({"url": host.panel.url, "token": OPERATOR_TOKEN})
    )
    invite = Roster.of(settings).standing_invite("farm", "player").code
    with pytest.raises(UserError, match="still a draft"):
        await anext(Client(host.site.link(invite=invite)).frames())
    await run("world", "drop", "farm", "Bo")
    assert "(dropped) Bo" in await run("world", "review", "farm")
    await run("world", "activate", "farm")
    assert await table.worlds.personas("farm") == 1
    with pytest.raises(UserError, match="already active"):
        await run("world", "drop", "farm", "Ada")


async def test_a_draft_stays_until_the_one_that_replaces_it_is_whole(run, settings, tmp_path, monkeypatch):
    await run(*(seed := ("world", "seed", "farm", "--vault", str(written(tmp_path / "vault", NOTES)))))
    review = await run("world", "review", "farm")
    assert "Mud and <img" in review
    monkeypatch.setattr("tablestage.runtime.play.table.drafts.seed_digest", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        await run(*seed, "--again")
    assert (await run("world", "review", "farm"), Shelf.of(settings).names()) == (review, ["farm"])


async def test_a_failed_seeding_leaves_no_world(settings, tmp_path):
    with pytest.raises(UserError, match="None of these notes is about a place"):
        await seeded(settings, written(tmp_path / "vault", {"People/Ada.md": "Tall."}), ())
    assert Shelf.of(settings).names() == []


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed.")
async def test_the_panel_reviews_mends_and_activates(settings, table, host, tmp_path):
    await seeded(settings, written(tmp_path / "vault", NOTES), (), "farm")
    assert (await host.operator("POST", "worlds/farm/draft/activate", {}, key=host.key))[0] == 401
    async with chromium() as browser:
        tab = await browser.open(f"{host.panel.url}/?token={OPERATOR_TOKEN}")
        await tab.click("Draft")
        await expect(tab.page.get_by_text("was not seeded from a vault")).to_be_visible()
        await tab.page.locator("select[name=world]").select_option("farm")
        await tab.page.locator("summary", has_text="Places/Yard.md").click()
        await expect(tab.page.locator(".says", has_text="<img src=x> geese")).to_be_visible()
        for who, verb in (("Bo", "Drop"), ("Ada", "Mend")):
            await (summary := tab.page.locator("summary", has_text=f"People/{who}.md")).click()
            await tab.page.locator("details", has=summary).get_by_role("button", name=verb).first.click()
        await tab.page.get_by_label("Text").fill("Adeline")
        await tab.click("Save")
        await tab.click("Activate the world")
        await tab.click("Activate")
        await expect(tab.page.get_by_text("This world is active")).to_be_visible()
    state = table.worlds._turns("farm").table.state
    assert (state.phase, sorted(state.things[id].name for id in state.minds)) == ("active", ["Adeline", "Traveller"])
