"""Our own JSON, and other programs' files."""

import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.kernel.fates import Party
from tablestage.runtime.rules.characters import Characters
from tablestage.runtime.rules.remote import RemoteResolver
from tablestage.runtime.rules.serving import Unreadable
from tablestage.runtime.rules.srd import heroes, monsters, prose, tables
from tablestage.runtime.rules.srd.character_calls import CharacterCalls, ready_made
from tablestage.runtime.rules.srd.characters import character
from tablestage.runtime.rules.srd.classes import CLASSES
from tablestage.runtime.rules.srd.engine import SrdEngine
from tablestage.runtime.rules.srd.origins import SPECIES
from tablestage.runtime.rules.srd.sheet import Effect, Sheet
from tablestage.runtime.store.library import Entry, Library
from tests import srd_documents as documents
from tests.engines import Direct

CALLS = CharacterCalls()
OWN = json.loads(CALLS.ToJson(ready_made()[1]).text)
LURKERS = {
    "open5e 1": ("Open5e", documents.OPEN5E_1),
    "open5e 2": ("Open5e", {"count": 1, "next": None, "results": [documents.OPEN5E_2]}),
    "5e.tools": ("5e.tools", documents.FIVE_TOOLS),
    "5e.tools list": ("5e.tools", {"_meta": {}, "monster": [documents.FIVE_TOOLS]}),
    "fightclub": ("FightClub5", documents.FIGHT_CLUB),
    "foundry 9": ("Foundry VTT", documents.FOUNDRY_OLD_NPC),
    "foundry 13": ("Foundry VTT", documents.FOUNDRY_NPC),
}


def imported(document):
    return CALLS.FromJson(pb.Document(text=document if isinstance(document, str) else json.dumps(document)))


def one(document):
    result = imported(document)
    assert not result.errors
    (found,) = result.characters
    assert not CALLS.Validate(found).errors
    return found, Sheet.model_validate_json(found.sheet_json), "\n".join(each.text for each in found.warnings)


def changed(document, path, value):
    holder = document = copy.deepcopy(json.loads(json.dumps(document)))
    *steps, last = [int(step) if step.isdigit() and isinstance(step, str) else step for step in path.split(".")]
    for step in steps:
        holder = holder[step if isinstance(holder, list) else str(step)]
    holder[last if isinstance(holder, list) else str(last)] = value
    return document


def paths(value, above=""):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield f"{above}{key}"
        yield from paths(child, f"{above}{key}.")


@st.composite
def characters(draw):
    heroic = st.builds(
        heroes.typical, st.sampled_from(list(CLASSES)), st.integers(1, 5), st.sampled_from(list(SPECIES))
    )
    sheet = draw(heroic | st.sampled_from(monsters.names()).map(monsters.monster))
    sheet.hit_points.current = draw(st.integers(0, sheet.hit_points.maximum))
    sheet.effects = draw(st.lists(st.builds(Effect, name=st.text(max_size=9), turns=st.integers(0, 9)), max_size=2))
    plain = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
    stats = st.dictionaries(st.text(), plain | st.lists(plain)).map(lambda each: json.dumps(each) if each else "")
    odd = st.builds(
        pb.Item,
        name=st.text(min_size=1, max_size=80),
        count=st.integers(1, 10**9),
        value=st.integers(0, 2**32 - 1),
        plural=st.text(max_size=80),
        stats_json=stats,
    )
    usual = st.sampled_from([each.name for each in tables.equipment()]).map(tables.goods)
    told = {field: draw(st.text()) for field in ("name", "description", "backstory")}
    return character(sheet, draw(st.lists(odd | usual, max_size=4)), creature=draw(st.booleans()), **told)


@given(characters())
def test_export_and_import_lose_nothing(original):
    (back,) = CALLS.FromJson(CALLS.ToJson(original)).characters
    back.ClearField("warnings")
    assert back == original


def test_a_sheet_of_other_rules_is_not_exported():
    with pytest.raises(Unreadable, match=r"sheet\."):
        CALLS.ToJson(pb.Character(sheet_json='{"health": 6}'))


@pytest.mark.parametrize("name", LURKERS)
def test_every_format_gives_the_same_creature(name):
    program, document = LURKERS[name]
    found, sheet, warnings = one(document)
    assert (imported(document).format, found.name, found.creature) == (program, "Fen Lurker", True)
    assert found.summary == "Large monstrosity, challenge 2"
    assert (sheet.armor_class, sheet.hit_points.maximum, sheet.worth, sheet.speed) == (14, 39, 450, 40)
    assert sheet.abilities.model_dump() == documents.LONG_SCORES
    assert (sheet.resistances, sheet.condition_immunities) == (["cold"], ["poisoned"])
    assert sheet.skill_bonuses == {"stealth": 7} or sheet.expertise == ["stealth"]
    assert sheet.save_bonuses == {"dexterity": 5} or sheet.saves == ["dexterity"]
    assert [(each.name, each.bonus, [(part.dice, part.type) for part in each.damage]) for each in sheet.attacks] == [
        ("Bite", 5, [("1d8+3", "piercing"), ("1d4", "poison")]),
        ("Claw", 5, [("1d4+3", "slashing")]),
    ]
    assert [(each.condition, each.save, each.dc) for each in sheet.attacks[0].riders] == [("prone", "strength", 12)]
    assert (sheet.attacks_per_action, sheet.multiattack) == (3, ["Bite", "Claw", "Claw"])
    (spray,) = sheet.save_actions
    assert (spray.save, spray.dc, spray.damage[0].dice, spray.half) == ("dexterity", 11, "3d6", True)
    assert (spray.name, spray.recharge, spray.targets) == ("Spray", 5, 3)
    assert "Pack Tactics" in sheet.features
    assert "swim speed" in warnings


def test_a_stat_blocks_spells_keep_their_limits():
    _, sheet, warnings = one(documents.FIVE_TOOLS)
    casting = sheet.spellcasting
    assert casting.spells == ["Poison Spray", "Entangle", "Bog Light", "Cure Wounds"]
    assert (casting.ability, casting.save_dc, casting.at_will) == ("wisdom", 12, ["Poison Spray"])
    assert (sheet.pool("Entangle").most, casting.slots[0].most) == (2, 3)
    assert "don't play them: Bog Light" in warnings


@pytest.mark.parametrize(
    ("document", "told"),
    [
        (documents.OCF, "Bog Light"),
        (documents.OCF, "CC0"),
        (documents.OPEN5E_1, "alignment"),
        (documents.OPEN5E_2, "Lunge"),
        (documents.FIVE_TOOLS, "cold while wet"),
        (documents.FIVE_TOOLS | {"hoard": "teeth"}, "hoard"),
        (documents.FIGHT_CLUB, "spell"),
        (changed(documents.OPEN5E_1, "actions.2.desc", "+5 to hit: 99d6 fire damage"), "past what a sheet holds: Claw"),
        (changed(documents.OPEN5E_1, "actions.2.desc", documents.CLAW + " It steals a shoe."), "may say more: Claw"),
        (documents.FOUNDRY_CHARACTER, "Warm Glow"),
        (documents.FOUNDRY_CHARACTER, "darkvision"),
        (documents.FOUNDRY_CHARACTER, "system.skills.prc.bonuses.check"),
        (documents.FOUNDRY_CHARACTER, "Lamplighter"),
        (documents.FOUNDRY_CHARACTER, "wax saint"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_what_a_sheet_cannot_hold_is_warned_about(document, told):
    assert told in one(document)[2]


def test_an_ocf_creature_is_a_playable_character():
    found, sheet, _ = one(documents.OCF)
    assert (found.name, found.creature, found.summary) == ("Zoë Harrow", False, "Level 1 adventurer")
    assert sheet.hit_points.model_dump() == {"current": 7, "maximum": 11, "temporary": 2}
    assert (sheet.armor_class, sheet.speed, sheet.abilities.dexterity) == (14, 25, 16)
    assert one(changed(documents.OCF, "content.creatures.0.combatStats", None))[1].armor_class is None


def test_a_foundry_character_gets_what_foundry_would_work_out():
    found, sheet, _ = one(documents.FOUNDRY_CHARACTER)
    assert found.summary == "Level 3 gnome cleric"
    assert (sheet.hit_points.current, sheet.hit_points.maximum) == (15, 8 + 5 + 2 + 3)
    assert {each.label: each.value for each in found.status.figures}["Armor class"] == 16
    assert (sheet.speed, sheet.size, sheet.skills, sheet.experience) == (25, "small", ["medicine", "perception"], 1000)
    assert sheet.spellcasting.spells == ["Healing Word"]
    assert [(each.left, each.most) for each in sheet.spellcasting.slots] == [(1, 4), (2, 2)]
    assert found.backstory == "Kept the lamps & bells.\nKnows Old Pell.\nIdeal: Warmth."
    assert [(each.name, each.count) for each in found.items] == [
        ("snuffer", 1), ("scale mail", 1), ("bolt", 20), ("wax saint", 1), ("gold piece", 12), ("copper piece", 4),
    ]  # fmt: skip
    assert (tables.weapon(found.items[0]).name, tables.weapon(found.items[0]).bonus) == ("Mace", 1)
    assert found.items[3].value == 30


def test_a_biography_with_broken_markup_keeps_its_words():
    html = '<!-- x --><p class="a">1 < 2<br/>so <![odd[ she <i'
    found, _, _ = one(changed(documents.FOUNDRY_CHARACTER, "system.details.biography.value", html))
    assert found.backstory.startswith("1 < 2\nso <![odd[ she <i\n")


def test_an_old_foundry_character_with_two_classes_keeps_its_total_level():
    body = documents.FOUNDRY_CHARACTER["system"] | {"details": {"race": "Hill Dwarf"}}
    body["attributes"] = {"ac": {"value": 17}, "hp": {"value": 40, "max": 30}}
    classes = [{"name": name, "type": "class", "data": {"levels": n}} for name, n in (("Rogue", 1), ("Fighter", 3))]
    found, sheet, warnings = one({"name": "Wick", "type": "character", "data": body, "items": classes})
    assert (found.summary, sheet.armor_class, sheet.hit_points.current) == ("Level 4 hill dwarf fighter", 17, 30)
    assert "count as fighter levels: rogue" in warnings


@pytest.mark.parametrize(
    ("document", "path", "value", "told"),
    [
        (OWN, "sheet.abilities.wisdom", "high", "integer"),
        (OWN, "sheet.luck", 3, "Extra"),
        (OWN, "items.2.count", 0, "greater than"),
        (OWN, "schema_version", 2, "Update Tablestage"),
        (documents.OCF, "format", "opencombat/v2", "opencombat/v1"),
        (documents.OCF, "content.creatures", [], "no character"),
        (documents.OCF, "content.creatures.0.name", None, "required"),
        (documents.OCF, "content.creatures.0.hitPoints", None, "required"),
        (documents.OCF, "content.creatures.0.hitPoints.max", "lots", "from 1 to 9,999"),
        (documents.OCF, "content.creatures.0.abilityScores.strength", 31, "from 1 to 30"),
        (documents.OCF, "content.creatures.0.abilityScores.strength", None, "required"),
        (documents.OCF, "content.creatures.0.abilityScores.wisdom", 12.5, "whole"),
        (LURKERS["open5e 2"][1], "results.0.actions.1.name", [1], "text"),
        (LURKERS["5e.tools list"][1], "monster.0.hp.average", -3, "from 1"),
        (documents.FIVE_TOOLS, "_copy", {"name": "Bog Lurker"}, "whole stat block"),
        (documents.FOUNDRY_CHARACTER, "system.abilities.dex.value", True, "number"),
        (documents.FOUNDRY_CHARACTER, "type", "vehicle", "npc"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_import_names_the_field(document, path, value, told):
    result = imported(changed(document, path, value))
    assert not result.characters
    assert result.errors[0].field == path
    assert told in result.errors[0].text


def test_malformed_xml_names_the_field():
    assert imported(documents.FIGHT_CLUB.replace("<dex>16", "<dex>quick")).errors[0].field == "monster.0.dex"


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("", "empty"),
        ("7", "not a Tablestage"),
        ('{"colour": "red"}', "not a Tablestage"),
        ('{"name": "Wick",\n', "line 1"),
        ('{"hp": NaN}', "not valid JSON"),
        ("[" * 41 + "]" * 41, "nested"),
        ("[" * 5000, "nested"),
        ('{"name": "' + "é" * 1_000_000 + '"}', "2 MB"),
        (json.dumps([documents.OPEN5E_1] * 201), "201 creatures"),
        (json.dumps(documents.FIVE_TOOLS | {"trait": [{}] * 1001}), "1,000 entries"),
        ("<compendium><monster>", "not valid XML"),
        ("<compendium/>", "no character"),
        ("<monster>" + "<a>" * 5000 + "</a>" * 5000 + "</monster>", "nested"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><monster>&b;</monster>', "entities"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_cannot_be_read_says_why(text, told):
    assert told in imported(text).errors[0].text


@pytest.mark.parametrize("text", [json.dumps(documents.OCF, indent=1), json.dumps(OWN, indent=1), documents.FIGHT_CLUB])
def test_a_file_saved_on_windows_reads_the_same(text):
    assert imported("\ufeff" + text.replace("\n", "\r\n")) == imported(text)


def test_accents_that_are_stored_apart_from_their_letters_are_joined():
    assert imported(documents.FIVE_TOOLS | {"name": "Zoe\u0308"}).characters[0].name == "Zoë"


@pytest.mark.parametrize(
    ("reference", "block"),
    [
        ("Goblin", "Goblin"),
        ("Goblin archer", "Goblin"),
        ("Goblin Boss, lame", "Goblin Boss"),
        ("Goblin Minion", "goblin minion"),
    ],
)
async def test_the_longest_name_wins_among_imported_creatures_and_the_engine_s(tmp_path, reference, block):
    rules, library = RemoteResolver(Direct(SrdEngine())), Library(tmp_path)
    for name in ("Goblin", "goblin minion"):
        _, (creature,) = await (await Characters.of(rules.engine)).read(
            json.dumps(documents.FIVE_TOOLS | {"name": name})
        )
        library.add([Entry(person="a", character=creature, status="approved")])
    party = Party(subject="#1", name="it", sheet={}, version=0, fitted=False, stat_block_ref=reference)
    assert (await RemoteResolver(rules.engine, library.creature).build(party)).sheet["stat_block"] == block


@pytest.mark.parametrize(
    "name", ["OCF", "OPEN5E_2", "FIVE_TOOLS", "FOUNDRY_OLD_NPC", "FOUNDRY_NPC", "FOUNDRY_CHARACTER"]
)
def test_any_wrong_value_gives_an_error_or_a_valid_character(name):
    document = json.loads(json.dumps(getattr(documents, name)))
    for path in paths(document):
        for junk in (None, -1e300, "²" * 99, [[7]], {"x": 1}):
            result = imported(changed(document, path, junk))
            assert bool(result.errors) != bool(result.characters), (path, junk)
            assert not any(CALLS.Validate(each).errors for each in result.characters), (path, junk)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It makes two melee attacks.", (2, [])),
        ("It can roar. It then makes two attacks: one with its axe and one with its sling.", (2, ["Axe", "Sling"])),
        ("It makes two Axe or Sling attacks.", (2, [])),
        ("It makes two attacks with its axe.", (2, ["Axe", "Axe"])),
        ("It makes one Axe attack and one Sling attack, or it makes three Sling attacks.", (2, ["Axe", "Sling"])),
        ("It makes one Axe attack and three other attacks, using Axe or Sling.", (4, [])),
    ],
)
def test_multiattacks_are_counted(text, expected):
    assert prose.multiattack(text, ["Axe", "Sling"]) == expected


def test_stray_spaces_do_not_hide_an_attack():
    attack = prose.action("Axe", "Melee Weapon Attack:+ 5 to hit. Hit: 6 (1 d6 + 3) slashing damage.")
    assert (attack.bonus, attack.damage[0].dice) == (5, "1d6+3")


def test_damage_and_conditions_that_hang_on_something_are_not_always_dealt():
    hit = "Melee Weapon Attack: +4 to hit. Hit: 6 (1d8 + 2) slashing damage"
    for rest in (
        ", or 7 (1d10 + 2) slashing damage if used with two hands.",
        ", plus 2 (1d4) slashing damage if the attack roll had Advantage.",
        ". If this reduces the target to 0 hit points, it is paralyzed.",
    ):
        attack = prose.action("Axe", hit + rest)
        assert ([part.dice for part in attack.damage], attack.riders) == (["1d8+2"], [])
