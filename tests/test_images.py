"""Pictures of scenes at a table: what they show, when they come, and who gets them."""

import asyncio
import json
import shutil

import pytest
from aiohttp import web
from playwright.async_api import expect

from tablestage.config.errors import UserError
from tablestage.config.loading import load_settings, read_saved
from tablestage.gateway import gallery
from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.play.table.worlds import Worlds
from tests.browsers import CHROMIUM, PHONE, chromium
from tests.conftest import MILL
from tests.easels import Easel, eventually
from tests.listeners import frame, line, listening, until
from tests.table import WORLD, local_table

VIEW = "&view=true"


@pytest.fixture
async def easel():
    async with Easel().serving() as easel:
        yield easel


@pytest.fixture
def overrides(request, easel):
    given = getattr(request, "param", {})
    images = {"width": 768, "height": 512, "avoid_field": "negative_prompt"} | given.get("images", {})
    return {"image_url": easel.url, "image_key": "sesame", **given, "images": images}


def given(**overrides):
    return pytest.mark.parametrize("overrides", [overrides], indirect=True)


async def picture(socket):
    async with asyncio.timeout(20):
        return (await until(socket, "image.scene"))[-1]["payload"]


async def fetched(host, shown, key):
    address = f"{host.site.local_url}/api/tables/{WORLD}/pictures/{shown['id']}"
    async with host.http.get(address, headers={"Authorization": f"Bearer {key}"}) as response:
        assert response.status != 200 or (await response.read()).startswith(b"\xff\xd8")
        return response.status


async def guest(host, table, name="Ash"):
    key = await host.admitted()
    return key, await table.join(name, host.roster.holder(key).id)


async def played(socket, text):
    await socket.send(line(text))
    return await until(socket, "turn.closed")


def pictures(frames):
    return [each["payload"] for each in frames if each["type"] == "image.scene"]


@given(image_url=None)
async def test_without_an_address_there_are_no_pictures(host, easel):
    async with host.socket(query=VIEW) as kit:
        frames = await until(kit, "character.view") + await played(kit, "look")
    assert (pictures(frames), easel.calls, await fetched(host, {"id": "a"}, host.key)) == ([], [], 404)


async def test_the_prompt_holds_what_anyone_there_sees_and_nothing_else(host, easel):
    async with host.socket(query=VIEW) as kit:
        shown = await picture(kit)
    (prompt,) = easel.prompts
    for seen in ("The yard in the morning", "Cobbles and a café table.", "Ada the miller", "a millstone"):
        assert seen in shown["alt"]
        assert seen.split(" in ")[0].lower() in prompt.lower()
    assert easel.asked[0]["negative_prompt"].startswith("spiders, drowning")
    assert [each for each in ("NOTE", "SECRET", "ruby", "locket", "tracks", "Kit", "axe") if each in prompt] == []


async def test_whatever_touches_a_limit_is_left_out(table):
    await table.govern(lines=["no cafes, please"], veils=["millers"], flagged=["Millstones", "rivers"])
    shot = await table.worlds.shot_for(WORLD, table.player)
    assert (shot.description, shot.setting, shot.things) == ("", "", ("a bin",))
    assert shot.people
    assert "Ada" not in shot.alt
    await table.govern(lines=["yards"])
    assert await table.worlds.shot_for(WORLD, table.player) is None


async def test_a_scene_is_painted_once_however_many_look_and_come_back(host, table, easel):
    key, _ = await guest(host, table)
    easel.go.clear()
    async with host.socket(query=VIEW) as kit, host.socket(key, VIEW) as ash:
        await asyncio.gather(until(kit, "character.view"), until(ash, "character.view"))
        easel.go.set()
        yard = await picture(kit)
        assert await picture(ash) == yard
        await table.play("take the lantern", "go to the loft")
        assert (await picture(kit))["id"] is None
        assert "loft" in (await picture(kit))["alt"]
        await table.play("go to the yard")
        assert [(await picture(kit))["id"] for _ in range(2)] == [None, yard["id"]]
    async with listening(table) as restarted, restarted.socket(query=VIEW) as kit:
        assert await fetched(restarted, await picture(kit), restarted.key) == 200
    assert len(easel.asked) == 2


async def test_a_picture_is_begun_after_the_turn_and_no_turn_waits_for_it(host, easel, standin):
    async with host.socket(query=VIEW) as kit:
        await picture(kit)
        easel.go.clear()
        standin.will("narrate", [narrating := asyncio.Event(), "Dust hangs."])
        await played(kit, "go to the loft")
        await eventually(lambda: standin.asked("narrate"))
        await until(kit, "character.view")
        assert len(easel.asked) == 1
        narrating.set()
        await eventually(lambda: len(easel.asked) == 2)
        assert (await played(kit, "look"))[-1]["payload"]["status"] == "completed"
        easel.go.set()
        assert "loft" in (await picture(kit))["alt"]


async def test_a_picture_is_as_private_as_its_scene(host, table):
    (ash, _), watcher = await guest(host, table), await host.admitted("spectator")
    async with host.socket(query=VIEW) as kit, host.socket(watcher, VIEW) as watching:
        yard = await picture(kit)
        assert await picture(watching) == yard
        assert [await fetched(host, yard, key) for key in (host.key, ash, watcher, "nobody")] == [200, 200, 200, 401]
        assert await fetched(host, yard, await host.admitted()) == 404  # They have no character yet.

        await table.play("go to the loft")
        assert (await picture(kit))["id"] is (await picture(watching))["id"] is None
        loft = await picture(kit)
        assert [await fetched(host, loft, key) for key in (host.key, ash, watcher)] == [200, 404, 404]
        assert [await fetched(host, yard, key) for key in (ash, watcher)] == [200, 404]

        await table.govern(shared_knowledge="party_omniscient")
        assert await picture(watching) == loft
        assert await fetched(host, loft, watcher) == 200
    await host.operator("PATCH", f"worlds/{WORLD}/people/{host.roster.holder(ash).id}", {"kicked": True})
    assert await fetched(host, yard, ash) == 403


async def test_a_flag_removes_the_picture_for_good_and_its_topic_joins_later_prompts(host, table, easel, settings):
    async with host.socket(query=VIEW) as kit:
        yard = await picture(kit)
        await kit.send(frame("safety.flag", topic="eels"))
        assert (await picture(kit))["id"] is None
        assert await fetched(host, yard, host.key) == 404
        await table.play("go to the loft")
        assert "loft" in (await picture(kit))["alt"]
        await table.play("go to the yard")
    assert easel.asked[1]["negative_prompt"].startswith("spiders, drowning, eels")
    await table.worlds.shut()
    assert await table.worlds.shot_for(WORLD, table.player) is None


@pytest.mark.parametrize("overrides", [{"image_provider": kind} for kind in ("openai", "comfyui")], indirect=True)
async def test_a_flag_stops_a_picture_in_flight(host, easel, settings):
    easel.go.clear()
    async with host.socket(query=VIEW) as kit:
        await eventually(lambda: easel.asked)
        await kit.send(frame("safety.flag"))
        await eventually(lambda: easel.hung_up or easel.history)
        easel.go.set()
        assert pictures(await until(kit, "turn.closed") + await played(kit, "look")) == []
    assert (easel.queue, list(settings.data_dir.glob("pictures/*"))) == ({}, [])


async def test_a_failed_provider_costs_only_the_picture_and_is_not_pestered(host, easel):
    easel.script.append(web.Response(status=500))
    async with host.socket(query=VIEW) as kit:
        await eventually(lambda: easel.asked)
        frames = await played(kit, "take the lantern") + await played(kit, "look")
        assert {each["type"] for each in frames}.isdisjoint({"system.error", "image.scene"})
        assert len(easel.asked) == 1
        await kit.send(line("go to the loft"))
        assert "loft" in (await picture(kit))["alt"]


async def test_a_failed_scene_is_tried_again_when_play_goes_on(host, easel, monkeypatch):
    monkeypatch.setattr(gallery, "FIRST_RETRY", 0)
    easel.script.append(web.Response(status=500))
    async with host.socket(query=VIEW) as kit:
        frames = []
        while not pictures(frames):
            frames += await played(kit, "/time")
    assert len(easel.asked) == 2


@given(image_provider="comfyui", images={"workflow": "missing.json"})
async def test_a_workflow_that_is_missing_costs_only_the_pictures(host):
    async with host.socket(query=VIEW) as kit:
        assert (await played(kit, "look"))[-1]["payload"]["status"] == "completed"


async def test_scenes_take_turns_and_one_that_was_left_while_it_waited_is_dropped(host, table, easel):
    key, ash = await guest(host, table)
    easel.go.clear()
    async with host.socket(query=VIEW) as kit, host.socket(key, VIEW) as socket:
        await eventually(lambda: easel.asked)
        for place in ("loft", "yard"):
            await ash.play(f"go to the {place}")
            while place not in (await until(socket, "character.view"))[-1]["payload"]["place"]["name"]:
                pass
        easel.go.set()
        assert await picture(kit) == await picture(socket)
        await ash.play("look")
    assert len(easel.asked) == 1


@given(images={"cache_mb": 8})
async def test_the_pictures_shown_longest_ago_make_room(host, settings):
    (folder := settings.data_dir / "pictures").mkdir()
    for name in ("old", "new"):
        (folder / f"{name}.jpg").write_bytes(bytes(4 * 2**20))
        await asyncio.sleep(0.02)
    async with host.socket(query=VIEW) as kit:
        assert await fetched(host, await picture(kit), host.key) == 200
    assert [(folder / f"{name}.jpg").exists() for name in ("old", "new")] == [False, True]


async def test_a_host_s_template_can_t_leave_the_limits_out(settings, models, pack, easel, tmp_path):
    (file := tmp_path / "image.jinja").write_text("Woodcut of\n{{ place }}\n", encoding="utf-8-sig", newline="\r\n")
    own = settings.model_copy(update={"images": settings.images.model_copy(update={"template": file})})
    async with local_table(own, models, pack) as table, listening(table) as host, host.socket(query=VIEW) as kit:
        await picture(kit)
    assert easel.prompts == ["Woodcut of the yard Safe for work."]
    assert "spiders" in easel.asked[0]["negative_prompt"]


async def test_the_image_tier_never_ranks_above_the_text_s(host, table, easel):
    async def patched(**changes):
        status, campaign = await host.operator("PATCH", f"worlds/{WORLD}/campaign", changes)
        return status, (await table.worlds.shot_for(WORLD, table.player)).maturity.id, json.dumps(campaign)

    status, tier, why = await patched(image_maturity_tier="mature")
    assert (status, tier, "ranks above" in why) == (409, "standard", True)
    assert (await patched(maturity_tier="mature"))[:2] == (200, "mature")
    assert (await patched(image_maturity_tier="standard"))[:2] == (200, "standard")
    async with host.socket(query=VIEW) as kit:
        await picture(kit)
        assert (await patched(maturity_tier="family_friendly"))[:2] == (200, "family_friendly")
        assert [bool((await picture(kit))["id"]) for _ in range(2)] == [False, True]
    assert "wholesome" in easel.prompts[1]


async def test_a_pack_whose_image_tier_ranks_above_its_text_s_makes_no_world(settings, tmp_path):
    campaign = shutil.copytree(MILL, tmp_path / "mill") / "campaign.md"
    campaign.write_text(campaign.read_text().replace("start:", "image_maturity_tier: mature\nstart:"))
    with pytest.raises(UserError, match="ranks above"):
        await Worlds(settings).open(WORLD, load_pack(str(campaign.parent)))


async def test_the_panel_shows_and_saves_the_image_server_and_never_its_key(host, easel, settings):
    shown = {each["key"]: each for each in (await host.operator("GET", "system"))[1]["settings"]}
    assert (shown["image_url"]["value"], shown["image_key"]["value"]) == (easel.url, None)
    assert shown["image_key"]["secret"]
    for bad in ({"image_url": "http://me:sesame@127.0.0.1"}, {"image_url": "8188"}, {"image_provider": "crayons"}):
        status, why = await host.operator("PUT", "system", {"save": bad})
        assert (status, "sesame" in why["detail"]) == (422, False)
    change = {"image_provider": "comfyui", "image_url": easel.url}
    assert (await host.operator("PUT", "system", {"save": change}))[0] == 202
    assert read_saved(settings.data_dir) == change
    assert load_settings(data_dir=settings.data_dir).image_provider == "comfyui"


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH, or in the variable CHROMIUM")
async def test_the_page_shows_a_thumbnail_that_enlarges_and_that_a_flag_removes(host, table):
    async with chromium() as browser:
        kit = await browser.open(host.own_link(), PHONE)
        await kit.click("Scene")
        await kit.page.get_by_role("button", name="Enlarge the picture").click()
        large = kit.page.get_by_role("dialog").get_by_role("img", name="The yard in the morning, with Ada the miller")
        await expect(large).to_be_visible()
        red, _, blue, _ = await large.evaluate("(each) => [...each.getContext('2d').getImageData(0, 511, 1, 1).data]")
        assert red > 200 > blue
        await table.clock.flag(WORLD, None, None)
        await expect(kit.page.locator("canvas")).to_have_count(0)
