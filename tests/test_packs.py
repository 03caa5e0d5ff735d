import shutil
import unicodedata

import pytest

from tablestage.config.errors import UserError
from tablestage.runtime.content.checking import check_pack
from tablestage.runtime.content.packs import STARTER, load_pack
from tests.conftest import MILL
from tests.table import local_table
from tests.written import write_pack


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(MILL, tmp_path / "pack")


def test_a_pack_saved_on_windows_is_the_same_pack(copy, pack):
    for file in [*copy.rglob("*.md"), copy / "state.json"]:
        file.write_text(file.read_text().replace("\nid:", "\nID:"), encoding="utf-8-sig", newline="\r\n")
    (copy / "npcs/README.md").write_text("These are the people.")
    assert load_pack(str(copy)) == pack


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        (
            "npcs/ada.md",
            "location: yard",
            "location: yarn",
            r"ada.md:6: no place has the id `yarn`. The nearest is `yard`",
        ),
        ("npcs/ada.md", "pronoun:", "pronouns:", r"ada.md:5: `pronouns` is not a key"),
        ("npcs/ada.md", "role: miller", "role: miller: yes", r"ada.md:4: the YAML can't be read"),
        ("npcs/ada.md", "role: miller", "name: Eve", r"ada.md:4: .*`name` is given twice"),
        ("npcs/ada.md", "role: miller", "role: *nods*", r"ada.md:4: .*put quotes"),
        ("npcs/ada.md", "role: miller", "role: " + "[" * 5000, r"ada.md:4: .*nests over 32"),
        ("npcs/ada.md", "count: 2", "count: lots", r"ada.md:12: `count`"),
        ("npcs/bo.md", "id: bo\n", "", r"bo.md:2: `id` is missing"),
        ("npcs/bo.md", "id: bo", "id: ada", r"bo.md:2: the id `ada` is taken"),
        ("npcs/bo.md", "name: Bo", "name: ADA", r"bo.md:3: `ADA` can't be told from `Ada`"),
        ("npcs/cy.md", "---\nid", "id", r"cy.md:1: it must open with YAML front matter"),
        ("locations/yard.md", "to: loft", "to: attic", r"yard.md:6: no place has the id `attic`"),
        ("locations/mill.md", "name: mill", "within: loft", r"\.md:\d: this place ends up inside itself"),
        ("encounters/found.md", "holds: flour", "holds: flower", r"found.md:4: .*no thing has the id `flower`"),
        ("encounters/found.md", "holds: flour", "has: flour", r"found.md:4: .*one of: at, holds"),
        ("encounters/indoors.md", "grant: bless", "grant: curse", r"indoors.md:5: .*there is no verb `curse`"),
        ("campaign.md", "mint: eel", "mint: yard", r"campaign.md:24: .*no thing has the id `yard`"),
        ("state.json", '"shut"}', '"shut",\n}', r"state.json:[12]: the JSON can't be read"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_pack_names_the_file_and_the_line(copy, file, old, new, complaint):
    (copy / file).write_text((copy / file).read_text().replace(old, new, 1))
    with pytest.raises(UserError, match=complaint):
        load_pack(str(copy))


KNEEL = """start: yard
verbs:
  - verb: kneel
    words: [kneel]
    roles: {item: {among: [lying], optional: true, after: [on]}}
    wording: {actor: You kneel in the mud., others: "{actr} kneels."}
---
"""


async def test_a_pack_s_verb_may_be_a_gesture_s_word_and_a_misspelt_role_is_named(tmp_path, settings, models):
    folder = write_pack(tmp_path / "pack", {"campaign": KNEEL, "locations/yard": ""})
    (warning,) = check_pack(folder, tmp_path).problems
    assert "campaign.md:8: `{actr}` is no role of this verb" in warning
    async with local_table(settings, models, load_pack(folder)) as table:
        assert table.state.verbs["kneel"].roles["item"].after == ("on",)
        assert "You kneel in the mud." in (await table.play("kneel")).text


def test_another_encoding_is_named_as_the_cause(copy):
    yard = copy / "locations/yard.md"
    yard.write_text(yard.read_text(), encoding="cp1252")
    with pytest.raises(UserError, match=r"yard\.md:4: it is not UTF-8"):
        load_pack(str(copy))


LEDGER = ["out", "s", "e", "buy the brass key", "w", "go to the office", "open the strongbox and take the ledger"]
SILVER = [
    "take the lantern",
    "out",
    "w",
    "buy oil",
    "light the lantern",
    "e",
    "s",
    "e",
    "go to the cave",
    "take a silver bar",
]
BRANDY = [
    "buy rum",
    "trade the rum for the key",
    "out",
    "e",
    "e",
    "e",
    "u",
    "take the brandy",
    "d",
    "w",
    "w",
    "w",
    "in",
]
TOBIN = ["u", "open the chest and take the key", "d", "d"]


@pytest.mark.parametrize(
    ("ending", "lines"),
    [
        ("The Light Restored", [*BRANDY, *LEDGER, "out", "n", "n", "show Hester the ledger", "show her the brandy"]),
        ("A Heavy Purse", [*LEDGER, "give Crane the ledger"]),
        ("Salvage", [*SILVER, "use the skiff"]),
        ("The Easy Answer", [*TOBIN, "accuse Tobin"]),
        ("Rough Justice", ["out", "s", "in", *["stab Crane with the knife"] * 12]),
        ("Noon", ["wait until noon", *["wait a day"] * 7]),
    ],
)
@pytest.mark.parametrize("overrides", [{"engine_url": None}], indirect=True)
async def test_the_starter_pack_s_endings_can_be_reached(settings, models, ending, lines):
    async with local_table(settings, models, load_pack(STARTER)) as table:
        for line in lines:
            if table.state.ending is None:
                assert (played := await table.play(line)).status == "completed", (line, played.text)
        assert table.state.ending == ending


def test_decomposed_accents_and_hard_spaces_give_the_same_world(tmp_path, pack):
    for file in shutil.copytree(MILL, tmp_path / "mill").rglob("*.md"):
        file.write_text(unicodedata.normalize("NFD", file.read_text()).replace(": ", ":\xa0"))
    assert load_pack(str(tmp_path / "mill")) == pack
