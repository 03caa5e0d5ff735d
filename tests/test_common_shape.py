"""Packs that were written for other hosts."""

import json
import re
import shutil
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from tablestage.gateway.cli.main import app
from tablestage.runtime.content.checking import check_pack
from tablestage.runtime.content.packs import load_pack
from tests.standin import text_of
from tests.table import local_table
from tests.written import write_pack

WEIR = Path(__file__).parent / "heron-weir"
TO_THE_MERE = ["go to the market square", "go to the towpath", "go to the weir", "go to the mere bed"]


@pytest.fixture(scope="module")
def pack():
    return load_pack(str(WEIR))


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(WEIR, tmp_path / "pack")


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


async def test_a_walk_through_every_place_gives_no_secret_to_the_player_or_to_a_persona(table, standin):
    for line in [
        *("Maeve, who is your best lodger, and how does he pay?", "go to the market square"),
        *("Quill, who chained the sluice?", "go to the mill", "Pim, what is in the wheel?", "go to the market square"),
        *("go to the towpath", "go to the weir", "go to the keeper's hut", "go to the weir", "go to the mere bed"),
        *("go to the drowned chapel", "Sister, what is in the altar?", "go to the crypt"),
    ]:
        assert (await table.play(line)).status == "completed", line
    assert len(standin.asked("persona")) >= 4
    told = [text_of(body) for lane in ("persona", "narrate", "interpret") for body in standin.asked(lane)]
    seen = "\n".join([*told, (await table.history()).text])
    secrets = (
        r"\bDC\b|\bDM\b|SRD|\.md|padlock|spoon|charter|robbing|melted|lurk|giant rat|dig the silver|lake clay|ruts"
    )
    assert re.findall(secrets, seen) == []
    assert "Mussels crust the pillars" in seen


async def test_a_search_reveals_what_the_notes_kept_back(table):
    assert "Grey lake clay on the boots" in (await table.play("I search the room")).text
    assert "The ruts of a heavy handcart" in (await table.play(*TO_THE_MERE[:2], "I search for tracks")).text


async def test_creatures_that_hide_come_out_when_they_are_found(table):
    assert "rat" not in (await table.play(*TO_THE_MERE[:3], "go to the keeper's hut")).text
    assert "Two giant rats are here." in (await table.play("I search the floor")).text


async def test_an_encounter_happens_once_and_brings_on_those_in_it(table):
    played = await table.play(*TO_THE_MERE[:2])
    assert "a rope rises across the path" in played.text
    assert {table.thing(name).place for name in ("Dorrit Vane", "second bandit")} == {table.thing("Towpath").id}
    assert "rope" not in (await table.play(*TO_THE_MERE[:2])).text


async def test_a_chapter_opens_when_it_is_reached_and_its_encounters_wait_for_it(table):
    assert "pump coughs" not in (await table.play(TO_THE_MERE[0])).text
    assert "Chapter 2: Under the Mere." in (await table.play(*TO_THE_MERE[1:])).text
    assert "pump coughs" in (await table.play(*reversed(TO_THE_MERE[:3]))).text


@pytest.mark.parametrize(("others", "happens"), [([], True), (["Ann", "Bea"], False)])
async def test_a_side_quest_is_for_a_table_of_its_size(table, others, happens):
    for name in others:
        await table.join(name)
    played = await table.play("go to the market square", "go to the mill", "go to the mill cellar")
    assert ("Two giant rats attack" in played.text) == happens


@pytest.mark.parametrize("part", ["chapter: two", ""])
async def test_a_chapter_s_title_comes_once_and_before_what_happens_there(tmp_path, settings, models, part):
    files = {
        "campaign": "chapters: one, two\n---\n",
        "locations/yard": "chapter: one\nconnections: [[cave]]\n---\n",
        "locations/cave": "chapter: two\nconnections: {down: pit}\n---\n",
        "locations/pit": "chapter: two\n---\n",
        "encounters/gust": f"location: cave\n{part}\n---\nA cold draught blows.",
    }
    async with local_table(settings, models, load_pack(write_pack(tmp_path, files))) as table:
        shown = (await table.play("go to the cave")).text + (await table.play("go down")).text
        assert re.findall("Chapter 2|draught", shown) == ["Chapter 2", "draught"]
        assert table.state.things[table.player].place == table.thing("pit").id


async def test_the_state_file_sets_flags_and_statuses(table):
    assert (table.state.flags["days_of_low_water"], table.thing("Old Tench").status) == (9, "retired")


async def test_a_pack_with_only_ids_plays(tmp_path, settings, models):
    files = {
        "campaign": "Snow has shut the only road. The foreman sealed six men in the shaft. Start at the canteen.",
        "locations/canteen": "Noise, cabbage and wet coats.",
        "locations/lamp-room": "Brass lamps hang on numbered hooks. Olga works here.",
        "npcs/olga": "",
        "encounters/blackout": "The lights of the lamp room all go out.",
    }
    async with local_table(settings, models, load_pack(write_pack(tmp_path / "pack", files))) as table:
        opening = (await table.history()).text
        assert "Snow has shut the only road.\nThe canteen. Noise, cabbage and wet coats." in opening
        assert "all go out" in (await table.play("go to the lamp room")).text
        assert (await table.play("Olga, good evening.")).replies[0][0] == "Olga"


async def test_a_campaign_file_alone_plays(tmp_path, settings, models):
    async with local_table(settings, models, load_pack(write_pack(tmp_path / "pack", {}))) as table:
        assert (await table.play("look")).status == "completed"


def test_the_way_that_files_were_saved_makes_no_difference(copy, pack):
    edit(copy / "campaign.md", 'lines:\n  - "harm to children"', "lines: harm to children")
    edit(copy / "locations/towpath.md", "[market-square, heron-weir]", "Market-Square, heron-weir")
    edit(copy / "encounters/toll-on-the-towpath.md", "[dorrit-vane]", "dorrit-vane")
    edit(copy / "campaign.md", "tier: family_friendly", "tier: Family-Friendly")
    edit(copy / "campaign.md", 'level_range: "3-4"', "level_range: {min: 3, max: 4}")
    edit(copy / "campaign.md", 'level_range: "4"', "level_range: [4, 4]")
    edit(copy / "npcs/pim.md", "location: mill", "location: [[mill]]\nside_quest: false")
    for file in list(copy.rglob("*.md")):
        text = re.sub(r"(?m)^[a-z_]+:", lambda key: key[0].title(), file.read_text())
        file.write_text(unicodedata.normalize("NFD", text), encoding="utf-8-sig", newline="\r\n")
        file.rename(file.with_name(file.name.upper()))
    (copy / "npcs").rename(copy / "NPCs")
    (copy / "state.json").rename(copy / "State.JSON")
    (copy / "locations/ReadMe.md").write_text("The places.")
    (copy / "locations/._mill.md").write_bytes(b"\0\5\26\7\xff")
    assert load_pack(str(copy)) == pack


def test_an_id_with_accents_is_found_with_or_without_them(tmp_path):
    files = {"locations/café": "Zinc tables.", "npcs/zoë": "location: cafe\n---\n"}
    pack = load_pack(write_pack(tmp_path, files))
    assert (pack.warnings, set(pack.ids) - {("subject", "player")}) == ((), {("place", "café"), ("subject", "zoë")})


def test_check_prints_the_counts_as_json(tmp_path):
    result = CliRunner().invoke(app, ["pack", "check", str(WEIR), "--json", "--data-dir", str(tmp_path)])
    assert json.loads(result.stdout) == {"places": 10, "subjects": 6, "encounters": 4, "warnings": []}
    assert result.exit_code == 0


def test_check_reports_every_problem_at_once(copy, tmp_path):
    edit(copy / "locations/mill-cellar.md", "[mill]", "[mil]")
    edit(copy / "npcs/pim.md", "location: mill", "location: windmill")
    edit(copy / "npcs/old-tench.md", "chapter: chapter-1", "chapter: a: b")
    edit(copy / "encounters/the-pump-riot.md", "maeve-brannoch", "mave-brannoch")
    edit(copy / "encounters/the-sexton.md", "chapter-2", "chapter-9")
    edit(copy / "campaign.md", "pvp_policy: pve_only", "pvp_policy: sometimes")
    edit(copy / "campaign.md", "maturity_tier: standard", "maturity_tier: spicy")
    edit(copy / "state.json", "the-grey-sister", "grey-nun")
    report = check_pack(str(copy), tmp_path)
    where = [[re.search(r"[\w-]+\.\w+:\d+", each)[0] for each in found] for found in (report.errors, report.warnings)]
    assert where == [
        ["campaign.md:6", "campaign.md:7", "old-tench.md:4"],
        ["the-pump-riot.md:4", "the-sexton.md:4", "mill-cellar.md:3", "mill-cellar.md:3", "pim.md:3", "state.json:5"],
    ]
    assert "The nearest is `maeve-brannoch`" in report.warnings[0]
    assert "no way leads from `eel-and-lantern`" in report.warnings[3]
    assert CliRunner().invoke(app, ["pack", "check", str(copy), "--data-dir", str(tmp_path)]).exit_code == 1


def test_check_names_what_the_rules_would_pass_over(tmp_path):
    files = {
        "locations/a": "",
        "npcs/b": "stat_block_ref: Gobiln\nsheet: {hitpoints: 3}\n---\n",
        "encounters/c": "location: a\neffects:\n  - {rules: {damage: lots}}\n---\n",
    }
    effect, block, sheet = check_pack(folder := write_pack(tmp_path, files), tmp_path).problems
    assert "c.md:5: the rules can't read this effect (damage" in effect
    assert "b.md:3: `stat_block_ref`: The SRD has no stat block or class named 'Gobiln'" in block
    assert "b.md:4: `sheet.hitpoints`" in sheet
    assert check_pack(folder, tmp_path, bundled_rules=False).problems == ()


@pytest.mark.parametrize("title", ["010", "12:30", "2024-01-02", "=", "0x" + "f" * 5000], ids=lambda text: text[:10])
def test_text_that_looks_like_a_date_or_an_odd_number_stays_as_typed(tmp_path, title):
    assert load_pack(write_pack(tmp_path, {"campaign": f"title: {title}\n---\n"})).campaign.title == title


@pytest.mark.parametrize(
    ("file", "text", "complaint"),
    [
        ("campaign.md", "title: !!bool x", "md:3: the YAML can't be read (a value starts with !)"),
        ("campaign.md", "title: &co sons", "md:3: the YAML can't be read (a value starts with &)"),
        ("campaign.md", 'title: "C:\\UFFFFFFFF"', "a backslash in quotes"),
        (
            "campaign.md",
            "Side Quests: a\nside_quests: b",
            "md:4: the YAML can't be read (`side_quests` is given twice)",
        ),
        ("campaign.md", "opens_at: 900", "give a time of day"),
        ("state.json", '{"flags": {"a": ' + "9" * 5000 + "}}", "thousands of digits"),
        ("state.json", '{"flags": {"a\x9f": 1, "a": 2}}', "`a` is given twice"),
    ],
    ids=lambda text: text[:16],
)
def test_what_would_be_misread_is_an_error(tmp_path, file, text, complaint):
    folder = write_pack(tmp_path, {})
    (tmp_path / file).write_text(f"---\nid: x\n{text}\n---\n" if file.endswith("md") else text, encoding="utf-8")
    assert complaint in check_pack(folder, tmp_path).errors[0]


def test_a_state_file_that_was_typed_loosely_is_the_same_state(copy, pack):
    statuses = {"the-grey-sister": "Dormant", "Old Tench": " Dead. ", "maeve-brannoch": {"status": "alive"}}
    state = {"Flags": {"days_of_low_water": 9.0, "sluice_open": "False"}, "npc_status": statuses}
    (copy / "state.json").write_text(json.dumps(state))
    assert load_pack(str(copy)) == pack


KEYS = {
    "campaign": ["title", "level_range", "tone", "lines", "author", "chapters", "pvp_policy", "player", "start"],
    "locations/a": ["connections", "chapter", "side_quest", "name", "within"],
    "npcs/b": ["location", "stat_block_ref", "voice", "chapter", "name"],
    "encounters/c": ["location", "involves", "min_players", "max_players", "side_quest"],
}
VALUES = st.recursive(
    st.sampled_from([None, True, 0, 3, 1.5, "", " ", "a", "b", "a, b", "-", "{x}", "雨", "wolves"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "to", "title"]), inner),
    max_leaves=3,
)


@given(st.lists(st.tuples(st.sampled_from([(file, key) for file in KEYS for key in KEYS[file]]), VALUES), max_size=3))
def test_any_value_under_any_key_loads_or_is_reported(tmp_path_factory, changes):
    files = dict.fromkeys(KEYS, "")
    for (file, key), value in changes:
        files[file] += f"{key}: {json.dumps(value, ensure_ascii=False)}\n"
    files = {name: f"{keys}\n---\nA cold room. Two wolves attack." for name, keys in files.items()}
    report = check_pack(write_pack(folder := tmp_path_factory.mktemp("pack"), files), folder)
    assert all(re.match(r".+\.md:\d+: \S", problem) for problem in report.problems)
    assert report.places == 1
