"""The SRD's tables, sheets for a pack's creatures, ready-made characters, guided creation and validation."""

import json
import random
from collections import Counter
from itertools import product

import jsonschema
import pytest

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.receipts import Cup
from tablestage.runtime.rules.serving import Unreadable
from tablestage.runtime.rules.srd import monsters, spell_lists, tables
from tablestage.runtime.rules.srd.classes import CLASSES
from tablestage.runtime.rules.srd.creation import roll_score
from tablestage.runtime.rules.srd.engine import SrdEngine
from tablestage.runtime.rules.srd.sheet import Sheet
from tablestage.runtime.rules.srd.spell_rules import RULES
from tablestage.runtime.rules.translating import build_of, rolls_of

ENGINE = SrdEngine()
DRAWS = [random.Random(n).getrandbits(48) for n in range(512)]


def made(reference, player=False, **overrides):
    request = pb.CreatureRequest(reference=reference, player=player, overrides_json=json.dumps(overrides))
    return ENGINE.MakeCreature(request)


def sheet_of(character):
    return Sheet.model_validate_json(character.sheet_json)


def actor(character, id):
    return pb.Actor(id=id, name=id, sheet_json=character.sheet_json, side=id)


def answer(step, text):
    return ENGINE.CreateCharacter(pb.CreationRequest(state_json=step.state_json, answer=text, draws=DRAWS))


def test_every_monster_has_a_valid_sheet_and_can_use_its_first_action():
    victim, unarmed = actor(made("Ogre"), "victim"), []
    for name in monsters.names():
        creature = made(f"SRD {name}")
        sheet = sheet_of(creature)
        assert (sheet.stat_block, list(creature.items), list(creature.warnings)) == (name, [], [])
        assert not ENGINE.Validate(creature).errors
        assert set(sheet.multiattack) <= {attack.name for attack in sheet.attacks}
        unarmed += [name] * (not sheet.attacks)
        stage = pb.Stage(actor=actor(creature, "it"), others=[victim], round=1, draws=DRAWS)
        best = next(each for each in ENGINE.ListActions(stage).actions if each.aim == each.FOE and not each.unavailable)
        take = {best.ATTACK: ENGINE.Attack, best.CAST: ENGINE.Cast, best.OTHER: ENGINE.TakeAction}[best.kind]
        outcome = take(pb.ActionRequest(stage=stage, action=best.id, targets=["victim"]))
        assert not outcome.refusal, name
        assert rolls_of(outcome.rolls, DRAWS), name
    assert len(monsters.names()) == 330
    assert unarmed == ["Seahorse", "Shrieker Fungus"]  # As in the SRD.


@pytest.mark.parametrize(
    ("name", "armor", "points", "worth", "attacks", "first"),
    [
        ("Goblin Warrior", 15, 10, 50, 1, (4, "1d6+2 slashing")),
        ("Kobold Warrior", 14, 7, 25, 1, (4, "1d4+2 piercing")),
        ("Bandit Captain", 15, 52, 450, 2, (5, "1d6+3 slashing")),
        ("Giant Spider", 14, 26, 200, 1, (5, "1d8+3 piercing, 2d6 poison")),
        ("Rat", 10, 1, 10, 1, (2, "1 piercing")),
        ("Werewolf", 15, 71, 700, 2, (5, "2d8+3 piercing")),
        ("Young Red Dragon", 18, 178, 5900, 3, (10, "2d6+6 slashing, 1d6 fire")),
    ],
)
def test_stat_blocks_have_the_srds_figures(name, armor, points, worth, attacks, first):
    sheet = monsters.monster(name)
    assert (sheet.armor_class, sheet.hit_points.maximum, sheet.worth) == (armor, points, worth)
    assert sheet.attacks_per_action == attacks
    assert (sheet.attacks[0].bonus, ", ".join(f"{each.dice} {each.type}" for each in sheet.attacks[0].damage)) == first


def test_stat_blocks_keep_their_saves_conditions_and_spells():
    (breath,) = monsters.monster("Young Red Dragon").save_actions
    assert (breath.save, breath.dc, breath.damage[0].dice, breath.half, breath.recharge) == (
        "dexterity",
        17,
        "16d6",
        1,
        5,
    )
    (paralysis,) = monsters.monster("Ghoul").attacks[1].riders
    assert (paralysis.condition, paralysis.save, paralysis.dc, paralysis.rounds) == ("paralyzed", "constitution", 10, 1)
    assert monsters.monster("Wolf").attacks[0].riders[0].largest == "medium"
    assert not monsters.monster("Boar").attacks[0].riders  # Only a charge knocks its target down.
    assert monsters.monster("Mage").pool("Fireball").most == 2


@pytest.mark.parametrize(
    ("reference", "name"),
    [
        ("SRD Veteran", "Warrior Veteran"),
        ("Goblin (x3)", "Goblin Warrior"),
        ("goblin boss", "Goblin Boss"),
        ("THUGS", "Tough"),
        ("SRD 5.1 Tribal Warrior", "Warrior Infantry"),
        ("SRD Bandit Captain, but with a limp", "Bandit Captain"),
        ("SRD Commoner - frail, and keeps a giant rat", "Commoner"),
        ("Guard with a dire wolf", "Guard"),
        ("none; use the Scout", "Scout"),
        ("3 dire wolves", "Dire Wolf"),
        ("spies", "Spy"),
        ("swarms of rats", "Swarm of Rats"),
        ("Will-o’-Wisp", "Will-o'-Wisp"),
        ("animated armour", "Animated Armor"),
        ("srd_cult_fanatic", "Cultist Fanatic"),
        ("Druid", "Druid"),
        ("", "Commoner"),
        *monsters.FORMERLY.items(),
    ],
)
def test_a_reference_finds_its_stat_block(reference, name):
    creature = made(reference)
    assert (sheet_of(creature).stat_block, list(creature.warnings)) == (name, [])


@pytest.mark.parametrize(
    ("reference", "summary"),
    [
        ("Fighter", "Level 1 human fighter"),
        ("Level 3 cleric", "Level 3 human cleric"),
        ("2nd-level elf druid, retired", "Level 2 elf druid"),
        ("orc barbarian 4", "Level 4 orc barbarian"),
    ],
)
def test_a_class_gives_a_character_with_its_kit(reference, summary):
    character = made(reference)
    assert (character.summary, character.creature) == (summary, False)
    assert any(map(tables.weapon, character.items))


def test_what_is_unknown_gets_an_ordinary_sheet_and_a_warning():
    creature, player = made("Moon Accountant"), made("Moon Accountant", player=True)
    assert (sheet_of(creature).stat_block, player.summary) == ("Commoner", "Level 1 human fighter")
    assert "Moon Accountant" in creature.warnings[0].text
    assert [item.name for item in player.items] == ["leather armor", "shortsword", "dagger"]
    assert "level 12 became 5" in made("Level 12 wizard").warnings[0].text


def test_overrides_merge_and_bad_ones_are_warnings():
    wolf = made("Wolf", hit_points=30, abilities={"strength": 18}, challenge=1, health=6, armor_class="thick")
    sheet = sheet_of(wolf)
    assert (sheet.hit_points.current, sheet.abilities.strength, sheet.abilities.dexterity) == (30, 18, 15)
    assert (sheet.armor_class, sheet.worth) == (12, 200)
    assert [each.field for each in wolf.warnings] == ["sheet.health", "sheet.armor_class"]
    assert sheet_of(made("Wolf")).abilities.strength == 14
    assert ENGINE.MakeCreature(pb.CreatureRequest(overrides_json="[1")).warnings[0].field == "sheet"


def test_ready_made_characters_fit_the_schema_and_raise_no_concern():
    schema = json.loads(ENGINE.GetSchema(pb.SchemaRequest()).schema_json)
    jsonschema.Draft202012Validator.check_schema(schema)
    by_class = {sheet_of(each).character_class: each for each in ENGINE.Describe(pb.DescribeRequest()).ready_made}
    assert {"fighter", "cleric", "rogue", "wizard"} <= set(by_class)
    assert {"Healing Word", "Cure Wounds"} <= set(sheet_of(by_class["cleric"]).spellcasting.spells)
    for character in by_class.values():
        jsonschema.validate(json.loads(character.sheet_json), schema)
        assert ENGINE.Validate(character) == pb.Findings()
        assert {"potion of healing", "gold piece"} <= {goods.name for goods in build_of("srd", character).goods}


@pytest.mark.parametrize("name", CLASSES)
def test_no_built_character_raises_a_concern(name):
    for level in range(1, 6):
        assert ENGINE.Validate(made(f"level {level} dwarf {name}")) == pb.Findings()


def test_every_spell_with_an_effect_is_on_a_class_list():
    assert [name for name in RULES if not spell_lists.classes_of(name)] == []


def test_4d6_drop_lowest_has_its_exact_distribution():
    totals = Counter(roll_score(Cup(draws), "") for draws in product(range(6), repeat=4))
    assert [totals[n] for n in range(3, 19)] == [1, 4, 10, 21, 38, 62, 91, 122, 148, 167, 172, 160, 131, 94, 54, 21]


def test_creation_shows_six_sets_at_once_and_assigns_each_score_once():
    step = answer(ENGINE.CreateCharacter(pb.CreationRequest()), "wizard")
    rolled = sorted(roll.total for roll in rolls_of(step.rolls, DRAWS))
    assert [sum(die.dropped for die in roll.dice) for roll in step.rolls] == [1] * 6
    assert "Intelligence" in step.question
    for score in rolled[:5]:
        step = answer(step, str(score))
        assert not step.rolls
    for text in ("dwarf", "sage", "Medicine", "nature"):
        step = answer(step, text)
    sheet = sheet_of(step.character)
    in_order = [sheet.abilities.score(ability) for ability in CLASSES["wizard"].priorities]
    assert in_order == [rolled[0] + 2, rolled[1] + 1, *rolled[2:]]
    assert sheet.skills == ["medicine", "nature", "arcana", "history"]
    assert sheet.hit_points.maximum == 6 + sheet.abilities.modifier("constitution") + 1
    assert (step.character.items[-1].name, step.character.items[-1].count) == ("gold piece", 55)


@pytest.mark.parametrize("name", CLASSES)
def test_any_path_through_creation_ends_in_a_valid_character(name):
    chance = random.Random(name)
    for _ in range(5):
        step = answer(ENGINE.CreateCharacter(pb.CreationRequest()), name)
        while step.options:
            step = answer(step, chance.choice(step.options).id)
        assert ENGINE.Validate(step.character) == pb.Findings()


def test_a_score_that_was_not_rolled_is_refused():
    step = answer(ENGINE.CreateCharacter(pb.CreationRequest()), "rogue")
    assert answer(step, "19") == pb.CreationStep(refusal=answer(step, "").refusal)
    assert step.options[0].id in answer(step, "19").refusal
    for state in ("[]", '{"answers": ["rogue"], "rolled": [18]}', '{"answers": ["cook"], "rolled": [9,9,9,9,9,9]}'):
        with pytest.raises(Unreadable):
            answer(pb.CreationStep(state_json=state), "9")


@pytest.mark.parametrize(
    ("overrides", "field", "told"),
    [
        ({"abilities": {"strength": 22}}, "sheet.abilities.strength", "over 20"),
        ({"hit_points": 11}, "sheet.hit_points.maximum", "over 10"),
        ({"level": 9}, "sheet.level", "level 5"),
        ({"attacks_per_action": 2}, "sheet.attacks_per_action", "2 attacks"),
        ({"features": ["Sneak Attack"]}, "sheet.features", "Sneak Attack"),
        ({"immunities": ["fire"]}, "sheet.immunities", "fire"),
        ({"spellcasting": {"spells": ["Fire Bolt"]}}, "sheet.spellcasting.spells", "class's list: Fire Bolt"),
        ({"spellcasting": {"spells": ["Wish"]}}, "sheet.spellcasting.spells", "don't play them: Wish"),
        ({"spellcasting": {"slots": [{"level": 3, "left": 1, "most": 1}]}}, "sheet.spellcasting.slots", "more"),
    ],
)
def test_what_is_beyond_a_class_is_a_warning(overrides, field, told):
    findings = ENGINE.Validate(made("cleric", **overrides))
    (warning,) = findings.warnings
    assert (list(findings.errors), warning.field, told in warning.text) == ([], field, True)


@pytest.mark.parametrize(
    ("item", "told"),
    [
        (pb.Item(name="moon jar", count=1), "no effect"),
        (tables.goods("Platinum Piece", 500), "great wealth"),
        (tables.goods("+2 Dagger"), "magic"),
        (pb.Item(name="spoon", count=1, stats_json='{"ref": "Greatsword"}'), "spoon (Greatsword)"),
    ],
)
def test_unusual_goods_are_a_warning(item, told):
    character = made("rogue")
    character.items.append(item)
    assert [told in each.text for each in ENGINE.Validate(character).warnings] == [True]


def test_what_breaks_the_schema_is_an_error_that_names_the_field():
    sheet = json.loads(made("rogue").sheet_json) | {"level": "1", "abilities": {"wisdom": 0}}
    broken = pb.Character(sheet_json=json.dumps(sheet), items=[pb.Item(name="rope", count=1, stats_json="3")])
    assert [each.field for each in ENGINE.Validate(broken).errors] == [
        "sheet.level", "sheet.abilities.wisdom", "items.0.stats",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("name", "stats", "found"),
    [
        ("Chainmail", "", "Chain Mail"),
        ("leather armour", "", "Leather Armor"),
        ("Crossbow, light", "", "Light Crossbow"),
        ("rusty daggers", "", "Dagger"),
        ("gold coins", "", "Gold Piece"),
        ("potion of greater healing", "", "Potion of Healing (Greater)"),
        ("grandfather's blade", '{"ref": "SRD Longsword"}', "Longsword"),
        ("false gold piece", "", None),
        ("plate", "", None),
    ],
)
def test_an_item_is_known_by_its_reference_or_its_name(name, stats, found):
    assert getattr(tables.entry(pb.Item(name=name, stats_json=stats)), "name", None) == found


def test_goods_are_worded_for_a_sentence_and_valued_in_silver():
    wanted = ("Chain Mail", "Potion of Healing", "Torch", "Longsword")
    assert [(each.name, each.plural, each.value) for each in map(tables.goods, wanted)] == [
        ("chain mail", "chain mail", 750),
        ("potion of healing", "potions of healing", 500),
        ("torch", "torches", 1),
        ("longsword", "", 150),
    ]
    assert all(tables.named(tables.goods(each.name).name) == each for each in tables.equipment())
