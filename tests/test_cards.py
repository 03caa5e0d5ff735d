"""SillyTavern's cards and lorebooks."""

import base64
import json

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from tablestage.config.errors import UserError
from tablestage.runtime.content.cards.importing import import_cards
from tablestage.runtime.content.cards.macros import resolved
from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.content.starting import start_pack
from tests.standin import text_of
from tests.table import local_table

ODILE = {
    "name": "Odile",
    "description": "{{char}} is a tall ferrywoman with grey hair. She distrusts {{user}}.",
    "personality": "Blunt, café-loving.",
    "scenario": "{{User}} wants to cross the river.",
    "first_mes": '*{{char}} leans on her pole.* "Crossing, are you?"',
    "mes_example": '<START>\n{{user}}: How much?\n{{char}}: *spits* "Two pennies."',
    "creator_notes": "NOT-FOR-PROMPTS",
    "character_book": {
        "entries": [
            {"keys": ["pike"], "content": "@@depth 4\nA monster took {{char}}'s oar.", "enabled": True},
            {"keys": ["pike"], "content": "SWITCHED-OFF", "enabled": False},
        ]
    },
}
V2 = {"spec": "chara_card_v2", "spec_version": "2.0", "data": ODILE}
V3 = {"spec": "chara_card_v3", "spec_version": "3.0", "data": ODILE | {"group_only_greetings": []}}
ENTRY = {"content": '{{user}}: "What is the toll?"\n{{char}}: *sighs* "The duke takes one sack in ten."'}
WORLD_INFO = {"entries": {"0": ENTRY | {"uid": 0, "key": ["/tax(es)?/i"], "disable": False, "role": None}}}
LOREBOOK_V3 = {"spec": "lorebook_v3", "data": {"entries": [ENTRY | {"keys": ["tax"], "enabled": True}]}}


def saved(file, data):
    file.write_text(json.dumps(data, ensure_ascii=False), encoding="utf-8")
    return file


def painted(file, **chunks):
    info = PngInfo()
    for keyword, card in chunks.items():
        info.add_text(keyword, base64.b64encode(json.dumps(card, ensure_ascii=False).encode()).decode())
    Image.new("RGB", (4, 4)).save(file, pnginfo=info)
    return file


def built(file):
    return [command.model_dump(exclude={"source"}) for command in load_pack(str(file)).commands]


def test_every_form_of_a_card_gives_the_same_persona(tmp_path):
    nulls = {"nickname": None, "tags": None, "system_prompt": "", "alternate_greetings": None, "extensions": None}
    forms = [
        saved(tmp_path / "v1.json", ODILE),
        saved(tmp_path / "v3.json", V3),
        saved(tmp_path / "nulls.JSON", V2 | {"data": ODILE | nulls, "description": None}),
        painted(tmp_path / "v2.png", chara=V2),
        painted(tmp_path / "v3.png", chara={"name": "Stale", "first_mes": ""}, ccv3=V3),
    ]
    assert [built(each) for each in forms] == [built(saved(tmp_path / "v2.json", V2))] * len(forms)


@pytest.mark.parametrize("empty", [None, ""])
async def test_a_card_with_every_field_empty_plays(tmp_path, settings, models, empty):
    card = saved(tmp_path / "Nemo.json", V2 | {"data": dict.fromkeys(ODILE, empty)})
    async with local_table(settings, models, load_pack(str(card))) as table:
        assert (await table.play("Nemo, good day.")).replies[0][0] == "Nemo"


async def test_a_card_plays_alone_and_its_lore_comes_to_mind_by_its_keys(tmp_path, settings, models, standin):
    async with local_table(settings, models, load_pack(str(painted(tmp_path / "odile.png", ccv3=V3)))) as table:
        assert "Odile leans on her pole." in (await table.history()).text
        await table.play("Odile, good day.")
        assert "monster" not in text_of(standin.asked("persona")[-1])
        await table.play("Odile, I fear the pike.")
        prompt = text_of(standin.asked("persona")[-1])
    for expected in ("She distrusts the traveller.", "The traveller wants to cross", "Two pennies.", "Odile's oar"):
        assert expected in prompt
    assert not [each for each in ("{{", "@@", "NOT-FOR-PROMPTS", "SWITCHED-OFF") if each in prompt]


@pytest.mark.parametrize("book", [WORLD_INFO, LOREBOOK_V3])
async def test_imported_cards_join_a_pack_and_a_lorebook_is_known_to_all(tmp_path, settings, models, standin, book):
    start_pack(folder := tmp_path / "pack")
    import_cards(folder, [saved(tmp_path / "odile.json", V2), saved(tmp_path / "realm.json", book)], "barn")
    async with local_table(settings, models, load_pack(str(folder))) as table:
        assert table.thing("Odile").place == table.thing("barn").id
        await table.play("Edda, tell me of the tax.")
    assert 'can say: "The duke takes one sack in ten."' in text_of(standin.asked("persona")[-1])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<BOT> sees <USER>. {{ user }} waves.", "Odile sees the guest. The guest waves."),
        (r"{{random:a\,b,c}} {{pick::d::e}} {{reverse:gf}}", "a,b d fg"),
        ("{{// note}}{{comment: x}}{{hidden_key:y}}{{unheard_of}}Hi {{random:{{char}},you}}", "Hi Odile"),
    ],
)
def test_macros_are_resolved(text, expected):
    assert resolved(text, "Odile", "the guest") == expected


def test_a_nickname_is_cut_short_so_that_macros_cannot_multiply_it(tmp_path):
    card = saved(tmp_path / "odile.json", ODILE | {"nickname": "D" * 500, "first_mes": "{{char}}"})
    assert load_pack(str(card)).campaign.opening == "D" * 80


def test_a_nickname_stands_for_char(tmp_path):
    card = saved(tmp_path / "odile.json", V3 | {"data": ODILE | {"nickname": "Dilly"}})
    assert "Dilly leans" in load_pack(str(card)).campaign.opening


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("cut.json", json.dumps(V2).encode()[:60], "the JSON can't be read"),
        ("deep.json", b"[" * 100_000, "damaged"),
        ("wrong.json", json.dumps({"name": "A", "description": {"a": 1}}).encode(), "`description`"),
        ("photo.png", b"\x89PNG\r\n\x1a\n", "holds no character card"),
        ("odile.charx", b"PK\3\4\xff", "as PNG or JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_card_is_named_and_nothing_is_imported(tmp_path, name, content, complaint):
    (bad := tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=f"{name}:1: .*{complaint}"):
        import_cards(tmp_path / "pack", [saved(tmp_path / "odile.json", V2), bad], None)
    assert not (tmp_path / "pack").exists()


def test_a_card_that_clashes_with_the_pack_leaves_it_as_it_was(tmp_path):
    start_pack(folder := tmp_path / "pack")
    before = sorted(folder.rglob("*"))
    with pytest.raises(UserError, match=r"Nothing was imported.*`Traveller`"):
        import_cards(folder, [saved(tmp_path / "card.json", ODILE | {"name": "Traveller"})], "barn")
    assert sorted(folder.rglob("*")) == before
