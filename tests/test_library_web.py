"""The door, guided creation, the library and the operator's review, in real Chromium."""

import json
import re

import pytest
from aiohttp import web
from playwright.async_api import expect

from tablestage.runtime.rules.srd.engine import SrdEngine
from tablestage.runtime.rules.starter import StarterEngine
from tests.browsers import CHROMIUM, DESKTOP, PHONE, chromium
from tests.engines import served
from tests.libraries import saved
from tests.listeners import OPERATOR_TOKEN

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH, or in the variable CHROMIUM")

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


@pytest.fixture
def engine(request):
    return getattr(request, "param", StarterEngine)()


@pytest.fixture
def overrides(engine):
    with served(engine) as address:
        yield {"engine_url": address.url}


@pytest.fixture
async def browser():
    async with chromium() as browser:
        yield browser


async def at_the_door(browser, host, device=PHONE):
    tab = await browser.open(host.site.link(invite=host.invite()), device)
    await tab.click("Join")
    return tab


async def choose_file(within, file):
    chosen = {"name": "hero.json", "mimeType": "application/json", "buffer": json.dumps(file).encode()}
    await within.get_by_label("Character file").set_input_files(chosen)


async def test_a_ready_made_character_starts_in_a_click_and_a_friend_renames_the_same_one(browser, host, table):
    ash, bea = await at_the_door(browser, host), await at_the_door(browser, host, DESKTOP)
    await ash.click("Play Isaude")
    await ash.sees("The yard.")
    await bea.click("Play Isaude")
    await expect(bea.page.get_by_role("dialog")).to_contain_text("already goes by that name")
    await bea.page.keyboard.type("Bea\n")
    await bea.sees("The yard.")
    await expect(bea.page.get_by_role("dialog")).to_have_count(0)
    assert table.thing("Bea").sheet["gifted"] is table.thing("Isaude").sheet["gifted"] is True


@pytest.mark.parametrize("engine", [SrdEngine], indirect=True)
async def test_a_character_is_rolled_by_keyboard_and_takes_a_seat(browser, host, table):
    ash = await at_the_door(browser, host)
    page = ash.page
    await ash.click("Roll a new character", "link")
    await page.get_by_role("button", name="Wizard").press("Enter")
    await expect(page.get_by_role("heading", name="Your dice")).to_be_focused()
    sets = page.get_by_role("img", name=re.compile(r"\d dropped"))
    await expect(sets).to_have_count(6)
    await expect(page.locator(".face")).to_have_count(24)
    totals = await page.locator(".sum").all_text_contents()
    await ash.click("Back")
    await expect(page.locator(".eyebrow")).to_have_text("Question 1")
    await page.reload()
    await page.get_by_role("button", name="Fighter").press("Enter")
    await expect(page.locator(".sum")).to_have_text(totals)
    while (step := await page.locator(".eyebrow").text_content()).startswith("Question"):
        await page.keyboard.press("Tab")
        await page.keyboard.press("Enter")
        await expect(page.locator(".eyebrow")).not_to_have_text(step)
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    await page.keyboard.press("Tab")
    await page.keyboard.type("Wick\n")
    await ash.click("Play Wick")
    await ash.sees("The yard.")
    sheet = table.thing("Wick").sheet
    assert sheet["character_class"] == "fighter"
    assert sheet["abilities"]["strength"] >= max(int(each.split()[-1]) for each in totals)


async def test_an_import_is_reviewed_changed_approved_exported_and_deleted(browser, host, standin):
    standin.will("rule", web.Response(status=500), {"why": f"A crown {MARKUP}.", "claim": "rank"})
    ash = await at_the_door(browser, host)
    await ash.click("Import a character", "link")
    await choose_file(ash.page, saved(sheet={"health": "lots"}))
    await ash.click("Import")
    await expect(ash.page.get_by_text("sheet.health: ")).to_be_visible()
    sheet, items = saved()["sheet"] | {"skill": 40}, [{"name": "rope", "count": 2, "stats_json": '{"damage": 99}'}]
    await choose_file(ash.page, saved(backstory=f"A king. {MARKUP}", sheet=sheet, items=items))
    await ash.click("Import")
    wick = ash.page.get_by_role("article", name="Wick")
    await expect(wick).to_contain_text("Waiting for review")

    panel = await browser.open(f"{host.panel.url}/?token={OPERATOR_TOKEN}")
    await panel.click("Review (1)")
    review = panel.page.get_by_role("article", name="Wick")
    for words in ("The rules engine warns", "rope × 2", '{"damage":99}', f"A king. {MARKUP}", "There is no note."):
        await expect(review).to_contain_text(words)
    await panel.page.get_by_label("Comment for the player").fill(f"No crowns. {MARKUP}")
    await panel.click("Ask again")
    await expect(review).to_contain_text(f"It seems to claim rank beyond the sheet. “A crown {MARKUP}.”")
    assert await review.locator("img").count() == 0
    await panel.click("Ask for changes: Wick")

    await expect(wick).to_contain_text(f"No crowns. {MARKUP}")
    await ash.click("Import a new version of Wick")
    await choose_file(ash.page.get_by_role("dialog"), saved())
    await ash.click("Send it for review")
    await expect(wick).to_contain_text("Waiting for review")
    await panel.click("Refresh")
    await panel.click("Approve: Wick")
    await expect(wick).to_contain_text("Approved")

    async with ash.page.expect_download() as download:
        await ash.click("Export Wick")
    assert json.loads((await (await download.value).path()).read_text())["sheet"]["skill"] == 1
    await ash.click("Delete Wick")
    await ash.click("Delete for good")
    await expect(ash.page.get_by_text("Nobody is here yet.")).to_be_visible()


async def test_a_sheet_is_drawn_from_any_schema(browser, host):
    schema = {
        "$defs": {
            "Pool": {"title": "A type", "properties": {"left": {"title": "Left"}, "mark": {"x-hidden": True}}},
            "Node": {"properties": {"name": {"title": "Name"}, "next": {"$ref": "#/$defs/Node"}}},
            "Secret": {"x-hidden": True},
        },
        "properties": {
            "grit": {"title": "Grit", "type": "integer"},
            "debt": {"title": "Debt", "default": 0},
            "luck": {"title": "Luck", "anyOf": [{"type": "null"}, {"$ref": "#/$defs/Pool"}]},
            "pools": {"title": "Pools", "additionalProperties": {"$ref": "#/$defs/Pool"}},
            "allies": {"title": "Allies", "items": {"$ref": "#/$defs/Node"}},
            "plan": {"$ref": "#/$defs/Secret"},
            "tags": {"title": "Tags"},
        },
    }
    sheet = {
        "tags": [MARKUP, ""],
        "un_listed": True,
        "allies": [{"name": "Bo", "next": {"name": "Cy"}}],
        "pools": {"deepMagic": {"left": 2, "mark": "x"}},
        "luck": {"left": 3, "mark": "x"},
        "plan": "flee",
        "empty": {"a": None, "b": [], "c": False},
        "debt": 0,
        "grit": 0,
    }
    tab = await browser.open(host.site.url)
    texts = await tab.page.evaluate(
        """async ([schema, sheet]) => {
            const { sheetElement } = await import("./common/sheet.js");
            const drawn = sheetElement(JSON.parse(schema), JSON.parse(sheet));
            const leaves = [...drawn.querySelectorAll("*")].filter((each) => !each.children.length);
            return leaves.map((each) => each.textContent);
        }""",
        [json.dumps(schema), json.dumps(sheet)],
    )
    expected = f"Grit|0|Luck|Left|3|Pools|Deep Magic|Left 2|Allies|Bo|Next Name Cy|Tags|{MARKUP}|Un listed"
    assert "|".join(texts) == expected
