"""Updates to what makes a world move, and to packs in the common shape."""

import shutil

import pytest

from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.kernel import vocabulary as v
from tests.conftest import MILL
from tests.table import local_table
from tests.test_updating import Author, decree

pytestmark = pytest.mark.parametrize("overrides", [{"play": {"narration": False, "max_reactions": 0}}], indirect=True)

NETTING = "{verb: net, restricted: true, wording: {actor: You net an eel.}, effects: [{mint: eel}]}"
ONCE = '{at: "09:00", once: true, steps: [{do: net}]}'
DAILY = '{at: "10:00", steps: [{go: loft, stay: 30}, {do: net}, {go: yard}]}'
GUILD = """---
id: guild
nature: institution
members: [bo, cy]
offices: [{id: warden, holder: cy, grants: [bless]}]
council:
  leader: warden
  priorities: [{id: sweep, text: Sweep the loft., tasks: [{who: warden, at: "12:00", steps: [{go: loft}]}]}]
---
"""


@pytest.fixture
def author(tmp_path):
    author = Author(tmp_path)
    author.edit("campaign.md", "verbs:\n", f"verbs:\n  - {NETTING}\n")
    return author


async def until(table, day, hour):
    while (left := (day - 1) * 1440 + hour * 60 - table.state.clock) > 0:
        await table.play(f"wait {min(left, 480)} minutes")
        await table.settled()


def may(table, verb):
    return [table.state.things[id].name for id, mind in table.state.minds.items() if mind.permits.get(verb)]


async def test_routines_arrive_change_and_stop_and_nothing_is_done_twice(table, author):
    author.edit("npcs/bo.md", "role:", f"can: net\nroutines: [{ONCE}]\nrole:")
    assert "Add the routine `bo, routine 1`." in (await author.update(table)).brought
    await until(table, 1, 11)
    author.edit("npcs/bo.md", ONCE, f"{DAILY}, {ONCE}")
    assert len((await author.update(table)).brought) == 1
    await until(table, 2, 10.25)
    assert table.count("Bo", "eel") == 1
    author.edit("npcs/bo.md", "{do: net}, ", "{do: net, times: 3}, ")
    assert "Bo is in the middle of it" in (await author.preview(table)).left[0]
    await until(table, 2, 11)
    await author.update(table)
    await until(table, 3, 11)
    assert table.count("Bo", "eel") == 1 + 1 + 3
    author.edit("npcs/bo.md", "routines: [{at", "routines: []\n# [{at")
    author.edit("npcs/bo.md", "can: net\n", "")
    done = await author.update(table)
    assert (len(done.brought), done.left, may(table, "net")) == (2, (), [])
    await until(table, 4, 10.25)
    assert table.thing("Bo").place == table.thing("yard").id


async def test_the_steps_of_a_new_goal_wait_as_long_as_they_would_in_a_new_world(table, author):
    await until(table, 1, 16)
    author.edit("npcs/cy.md", "role:", "goals: [{text: You must go up., within: 120, steps: [{go: loft}]}]\nrole:")
    await author.update(table)
    await until(table, 1, 18)
    assert table.thing("Cy").place == table.thing("yard").id
    await until(table, 1, 20)
    assert table.thing("Cy").place == table.thing("loft").id


async def test_an_institution_arrives_and_its_office_passes_only_if_play_has_not_passed_it(table, author):
    author.write("locations/attic.md", "---\nid: attic\nconnections: [yard]\n---\n")  # It shifts every id.
    author.write("npcs/a-guild.md", GUILD)
    assert ((await author.update(table)).left, may(table, "bless")) == ((), ["Cy"])
    await until(table, 2, 13)
    assert table.thing("Cy").place == table.thing("loft").id
    author.edit("npcs/a-guild.md", "holder: cy, grants: [bless]", "holder: bo, heirs: [dot], grants: [net]")
    author.edit("npcs/a-guild.md", "id: sweep", "id: dust")
    await author.update(table)
    assert (may(table, "bless"), may(table, "net")) == ([], ["Bo"])
    assert table.state.policies[table.thing("Guild").id].in_force == ()
    decree(table, v.Retire(retire=table.thing("Bo").id))
    author.edit("npcs/a-guild.md", "holder: bo", "holder: cy")
    assert "`holder` of the office `warden`" in (await author.update(table)).left[0]
    assert may(table, "net") == ["Dot"]


async def test_a_ride_and_news_arrive(table, author):
    rides = "rides: [{thing: punt, crosses: [race]}]\nnews: [{id: flood, text: The river is up., known_by: [dot]}]\n"
    author.edit("campaign.md", "verbs:", f"{rides}verbs:")
    author.edit("locations/yard.md", "things:\n", "things:\n  - {id: punt, name: punt}\n")
    author.write("locations/isle.md", "---\nid: isle\nconnections: [{to: yard, id: race}]\n---\n")
    assert (await author.update(table)).left == ()
    assert "on foot" in (await table.play("go to the isle")).text
    assert "carries you there" in (await table.play("mount the punt", "go to the isle")).text
    author.edit("campaign.md", ", crosses: [race]", "")
    await author.update(table)
    await table.play("dismount", "go to the yard")
    assert table.thing("Kit").place == table.thing("yard").id
    decree(table, v.Move(move=table.thing("Dot").id, to=table.thing("yard").id))
    assert {*table.state.news} <= {*table.state.knowledge[table.thing("Bo").id]} != set()


async def test_a_common_shape_pack_gains_a_chapter_and_someone_in_one_that_is_open(settings, models, author, tmp_path):
    author.folder = shutil.copytree(MILL.with_name("heron-weir"), tmp_path / "weir")
    async with local_table(settings, models, load_pack(str(author.folder))) as table:
        preview, start = await author.preview(table), table.state.things[table.player].place
        assert (preview.brought, preview.left) == ((), ())
        facts = dict(table.state.facts)
        part = "chapter: chapter-3\n---\n"
        author.write("locations/assize.md", f"---\nid: assize\nconnections: [eel-and-lantern]\n{part}Oak benches.")
        author.write("npcs/judge.md", f"---\nid: judge-amory\nlocation: eel-and-lantern\n{part}She is stern.")
        author.write("npcs/abel.md", "---\nid: abel\nlocation: eel-and-lantern\nchapter: chapter-1\n---\nHe drinks.")
        author.write("encounters/oath.md", f"---\nid: oath\nlocation: assize\n{part}A clerk holds out a book.")
        assert (await author.update(table)).left == ()
        assert facts.items() <= dict(table.state.facts).items()
        assert (table.thing("Abel").place, table.thing("Judge Amory").place) == (start, None)
        told = (await table.play("go to the assize")).text
        assert {"Chapter 3: The Assize.", "A clerk holds out a book."} <= {*told.splitlines()}
        assert table.thing("Judge Amory").place == start
