"""Maps in real Chromium: two players in one fight, and what each is sent."""

import io
import json
import os

import numpy
import pytest
from PIL import Image, ImageColor
from playwright.async_api import expect

from tablestage.gateway.players.painting import COLOURS, square_size
from tablestage.proto import messages as m
from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.kernel.boards import feet_between
from tests.browsers import CHROMIUM, DESKTOP, PHONE, chromium
from tests.fights import ARENA, ready_made
from tests.grids import board, bring, facing_frogs, far_room, grid_of, squares, stand, where
from tests.listeners import listening
from tests.table import WORLD, local_table

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH, or in the variable CHROMIUM")

RGB = {name: ImageColor.getrgb(colour) for name, colour in COLOURS.items()}


class Watched:
    """A player's tab, with every frame and every picture that it has been sent."""

    async def open(self, browser, host, key, device):
        self.frames, self.pictures = [], []

        async def keep(route):
            response = await route.fetch()
            self.pictures += [await response.body()] if response.ok else []
            await route.fulfill(response=response)

        async def listen(page):
            page.on("websocket", lambda socket: socket.on("framereceived", lambda text: self.frames.append(text)))
            await page.route("**/map.png", keep)

        self.tab = await browser.open(host.site.link(key=key, table=WORLD), device, listen)
        self.page = self.tab.page
        return self

    @property
    def grids(self):
        frames = map(json.loads, self.frames)
        return [m.MapGrid(**each["payload"]) for each in frames if each["type"] == "map.grid"]

    def token(self, name):
        return self.page.locator(f'.token[data-name="{name}"]')

    async def click_square(self, x, y):
        point = await self.page.locator(".field-of-battle svg").evaluate(
            "(svg, [x, y]) => new DOMPoint(x + 0.5, y + 0.5).matrixTransform(svg.getScreenCTM()).toJSON()", [x, y]
        )
        await self.page.mouse.click(point["x"], point["y"])

    async def photograph(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            await self.page.screenshot(path=f"{folder}/{name}.png")


def colours(png):
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    return {colour for _, colour in picture.getcolors(picture.width * picture.height)}


def painted(png, grid):
    """The squares that have any pixel of their own."""
    inked, size = numpy.asarray(Image.open(io.BytesIO(png)).convert("RGB")) != RGB["night"], square_size(grid)
    by_square = inked.reshape(len(grid.rows), size, len(grid.rows[0]), size, 3).any(axis=(1, 3, 4))
    return {(grid.left + x, grid.top + y) for y, x in numpy.argwhere(by_square).tolist()}


async def test_two_players_in_one_fight_have_different_fog(settings, models):
    settings = settings.model_copy(update={"engine_url": None})
    async with (
        local_table(settings, models, load_pack(str(ARENA)), seated=False) as table,
        listening(table) as host,
        chromium() as browser,
    ):
        keys = [host.key, await host.admitted()]
        people = [host.roster.holder(key).id for key in keys]
        table.kit = await table.join("Kit", people[0], await ready_made(table, "fighter"))
        table.ash = await table.join("Ash", people[1], await ready_made(table, "cleric"))
        await table.ash.play("follow Kit")
        x, y = await facing_frogs(table)
        hall, hideout = board(table).plan.rooms[0], far_room(table)
        stand(table, "Ash", hideout.centre)
        kit, ash = (
            await Watched().open(browser, host, keys[0], DESKTOP),
            await Watched().open(browser, host, keys[1], PHONE),
        )
        await expect(kit.token("First frog")).to_be_visible()
        await expect(ash.token("Ash")).to_be_visible()

        await ash.click_square(hideout.centre[0] + 1, hideout.centre[1])
        await ash.tab.sees("It is Kit's turn.")
        await kit.click_square(hall.x - 1, y - 1)
        await kit.tab.sees("That is solid wall.")
        await kit.click_square(x + 1, y - 1)
        await kit.tab.sees("You move 5 feet northeast.")
        await expect(kit.page.locator(".legend")).to_contain_text("25 ft left")
        for key in ("ArrowRight", "Enter"):
            await kit.page.locator(".field-of-battle").press(key)
        await expect(kit.page.locator(".legend")).to_contain_text("20 ft left")
        assert where(table, "Kit") == (x + 2, y - 1)
        bring(table, "lurker")
        await expect(kit.token("Lurker")).to_be_visible()
        await table.kit.play('"Behind me!"')
        await ash.tab.sees("Behind me!")
        await kit.photograph("fight-desktop")
        await ash.photograph("fight-phone")
        drawn = {each: colours(await each.page.locator(".field-of-battle").screenshot()) for each in (kit, ash)}

        await ash.tab.click("Scene")
        for each, names in ((kit, "Lurker"), (ash, "In sight: Ash.")):
            await (
                each.page.get_by_role("button", name="Enlarge the map")
                .filter(has=each.page.locator(f'[aria-label*="{names}"]'))
                .click()
            )
            await expect(each.page.get_by_role("dialog").get_by_role("img", name=names)).to_be_visible()
        await kit.photograph("enlarged-desktop")
        await ash.photograph("enlarged-phone")

        own, other = await grid_of(table, table.ash), await grid_of(table, table.kit)
        assert (ash.grids[-1], kit.grids[-1]) == (own, other)
        assert feet_between(hall.centre, hideout.centre) > 60
        assert [text for text in ash.frames if "lurker" in text.lower() or "someone unseen" in text] == []
        assert {token.name for grid in ash.grids for token in grid.tokens} == {"Ash"}
        assert "Ash" not in {token.name for grid in kit.grids for token in grid.tokens}
        assert all(squares(grid).isdisjoint(hideout.cells) for grid in kit.grids)
        assert all(squares(grid, grid.sight).isdisjoint(hall.cells) for grid in ash.grids)
        assert squares(own) > set(hideout.cells) & squares(own, own.sight) != set()

        assert (painted(ash.pictures[-1], own), painted(kit.pictures[-1], other)) == (squares(own), squares(other))
        assert len(set(ash.pictures)) == 1  # Whatever has happened out of sight.
        assert {RGB["foe"], RGB["ally"]}.isdisjoint(colours(ash.pictures[0]) | drawn[ash])
        assert all(RGB["ally"] not in each for each in (*map(colours, kit.pictures), drawn[kit]))
        assert all(RGB["foe"] in each for each in (colours(kit.pictures[-1]), drawn[kit]))


async def test_a_click_on_the_map_travels(settings, models):
    async with (
        local_table(settings, models, load_pack("dark-light")) as table,
        listening(table) as host,
        chromium() as browser,
    ):
        own, phone = [await Watched().open(browser, host, host.key, device) for device in (DESKTOP, PHONE)]
        here = own.page.locator(".atlas [aria-current]")
        await expect(here).to_have_text("Taproom")
        assert "Quay" not in "".join(each for each in own.frames if '"map.' in each)
        await own.page.get_by_role("button", name="square (unvisited)").click()
        await own.page.get_by_role("button", name="Travel to Quay").press("Enter")
        await expect(here).to_have_text("Quay")
        await phone.tab.click("Scene")
        await own.photograph("places-desktop")
        await phone.photograph("places-phone")
        await phone.page.get_by_role("button", name="Travel to Taproom").tap()
        await expect(here).to_have_text("Taproom")
        await phone.tab.sees("You go to the taproom.")
