"""Going, in words, to a place that is on the map and is no way out of this one."""

import pytest

from tablestage.runtime.content.packs import load_pack
from tests.table import local_table
from tests.vaults import written

PLACES = {
    "inn": "name: Mara's Rest\nproper: true\nconnections: lane",
    "lane": "name: lane\nconnections: [fish-market, tower]",
    "fish-market": "name: fish market\nthings: [{id: eel, name: eel}]\nconnections: crypt",
    "tower": "name: tower\nconnections: {to: roof, door: hatch, latch: locked}",
    "roof": "name: roof",
    "crypt": "name: crypt",
}


@pytest.fixture
async def table(settings, models, tmp_path):
    files = {f"locations/{id}.md": f"---\nid: {id}\n{keys}\n---\n" for id, keys in PLACES.items()}
    files["campaign.md"] = "---\nid: town\nstart: inn\nplayer: {name: Kit}\n---\n"
    async with local_table(settings, models, load_pack(str(written(tmp_path / "town", files)))) as table:
        yield table


def place_of(table):
    return table.state.things[table.thing("Kit").place].name


async def test_a_known_place_is_walked_to_and_the_line_goes_on_there(table, standin):
    await table.play("go to the lane", "go to Mara's")
    assert place_of(table) == "Mara's Rest"
    played = await table.play("go to the market and take the eel")
    assert played.texts("turn.read") == ["go to the lane", "go to the fish market", "take the eel"]
    assert (played.status, standin.asked("rule")) == ("completed", [])


async def test_a_place_that_is_not_on_the_map_is_not_given_away(table):
    played = await table.play("go to the lane", "go to the crypt, then drop everything")
    assert (place_of(table), "fish market" in played.text, "You go to the fish" in played.text) == ("lane", True, False)


async def test_a_locked_door_stops_the_journey_and_the_rest_of_the_line(table):
    await table.play("go to the lane", "go to the tower", "go to the lane")
    played = await table.play("go to the roof and look around")
    assert (place_of(table), played.status, played.texts("turn.read")[-1]) == ("tower", "refused", "go to the roof")


async def test_nobody_is_asked_the_way_to_where_they_are(table):
    played = await table.play("go to the lane", "go to the lane")
    assert (place_of(table), played.texts("system.notice")) == ("lane", ["You are already at the lane."])
