"""Small documents in other programs' formats. The creatures in them are made up."""

SCORES = {"str": 14, "dex": 16, "con": 12, "int": 6, "wis": 11, "cha": 8}
LONG_SCORES = {"strength": 14, "dexterity": 16, "constitution": 12, "intelligence": 6, "wisdom": 11, "charisma": 8}

MULTIATTACK = "The lurker makes three attacks: one with its bite and two with its claws."
BITE = (
    "Melee Weapon Attack: +5 to hit, reach 5 ft., one target. Hit: 7 (1d8 + 3) piercing damage plus 2 (1d4) poison "
    "damage. The target must succeed on a DC 12 Strength saving throw or be knocked prone."
)
CLAW = "Melee Weapon Attack: +5 to hit, reach 5 ft., one target. Hit: 5 (1d4 + 3) slashing damage."
SPRAY = (
    "Each creature in a 15-foot cone must make a DC 11 Dexterity saving throw, taking 10 (3d6) acid damage on a "
    "failed save, or half as much damage on a successful one."
)

OCF = {
    "format": "opencombat/v1",
    "version": "1.0.0",
    "source": "user-content",
    "legal": "CC0",
    "content": {
        "creatures": [
            {
                "name": "Zoë Harrow",
                "abilityScores": LONG_SCORES,
                "hitPoints": {"current": 7, "max": 11, "temporary": 2},
                "combatStats": {"armorClass": 14, "speed": 25},
            }
        ],
        "spells": [{"name": "Bog Light"}],
        "items": [],
        "actions": [],
    },
}

OPEN5E_1 = {
    "slug": "fen-lurker",
    "name": "Fen Lurker",
    "size": "Large",
    "type": "Monstrosity",
    "alignment": "unaligned",
    "armor_class": 14,
    "hit_points": 39,
    "speed": {"walk": 30, "swim": 40},
    **LONG_SCORES,
    "strength_save": None,
    "dexterity_save": 5,
    "skills": {"stealth": 7},
    "damage_resistances": "cold",
    "damage_immunities": "",
    "condition_immunities": "poisoned",
    "challenge_rating": "2",
    "actions": [
        {"name": "Multiattack", "desc": MULTIATTACK},
        {"name": "Bite", "desc": BITE, "attack_bonus": 5},
        {"name": "Claw", "desc": CLAW},
        {"name": "Spray (Recharge 5–6)", "desc": SPRAY},
    ],
    "reactions": "",
    "special_abilities": [{"name": "Pack Tactics", "desc": "It does better in company."}],
}

OPEN5E_2 = {
    "key": "home_fen-lurker",
    "name": "Fen Lurker",
    "size": {"name": "Large", "key": "large"},
    "type": {"name": "Monstrosity", "key": "monstrosity"},
    "armor_class": 14,
    "hit_points": 39,
    "speed": {"walk": 30.0, "unit": "feet", "swim": 40.0},
    "ability_scores": LONG_SCORES,
    "saving_throws": {"dexterity": 5},
    "skill_bonuses": {"stealth": 7},
    "resistances_and_immunities": {
        "damage_resistances_display": "cold",
        "damage_resistances": [{"name": "Cold", "key": "cold"}],
        "condition_immunities": [{"name": "Poisoned", "key": "poisoned"}],
    },
    "challenge_rating": 2.0,
    "actions": [
        {"name": "Bite", "desc": BITE, "action_type": "ACTION", "usage_limits": None},
        {"name": "Claw", "desc": "Melee Attack Roll: +5, reach 5 ft. 5 (1d4 + 3) Slashing damage."},
        {"name": "Lunge", "desc": CLAW, "action_type": "LEGENDARY_ACTION"},
        {"name": "Multiattack", "desc": "The lurker makes one Bite attack and two Claw attacks."},
        {
            "name": "Spray",
            "desc": "Dexterity Saving Throw: DC 11, each creature in a 15-foot Cone. Failure: 10 (3d6) Acid damage. "
            "Success: Half damage.",
            "usage_limits": {"type": "RECHARGE_ON_ROLL", "param": 5},
        },
    ],
    "traits": [{"name": "Pack Tactics", "desc": "It does better in company."}],
}

FIVE_TOOLS = {
    "name": "Fen Lurker",
    "source": "Home",
    "size": ["L"],
    "type": {"type": "monstrosity", "tags": ["lurker"]},
    "ac": [{"ac": 14, "from": ["natural armor"]}],
    "hp": {"average": 39, "formula": "6d10 + 6"},
    "speed": {"walk": 30, "swim": {"number": 40, "condition": "(in mud)"}, "climb": True},
    **SCORES,
    "save": {"dex": "+5"},
    "skill": {"stealth": "+7"},
    "resist": [{"resist": ["cold"], "note": "while wet", "cond": True}],
    "conditionImmune": ["poisoned"],
    "cr": {"cr": "2", "lair": "3"},
    "trait": [{"name": "Pack Tactics", "entries": ["It does better in company."]}],
    "action": [
        {"name": "Multiattack", "entries": [MULTIATTACK]},
        {
            "name": "Bite",
            "entries": [
                "{@atk mw} {@hit 5} to hit, reach 5 ft., one target. {@h}7 ({@damage 1d8 + 3}) piercing damage plus 2 "
                "({@damage 1d4}) poison damage. It must succeed on a {@dc 12} Strength saving throw or be knocked "
                "{@condition prone}."
            ],
        },
        {"name": "Claw", "entries": ["{@atkr m} {@hit 5}, reach 5 ft. {@h}5 ({@damage 1d4 + 3}) Slashing damage."]},
        {
            "name": "Spray {@recharge 5}",
            "entries": [
                "{@actSave dex} {@dc 11}, each creature in a 15-foot {@variantrule Cone [Area]|X|Cone}. "
                "{@actSaveFail} 10 ({@damage 3d6}) Acid damage. {@actSaveSuccess} Half damage."
            ],
        },
    ],
    "spellcasting": [
        {
            "name": "Spellcasting",
            "headerEntries": ["It casts with Wisdom (spell save {@dc 12}):"],
            "will": ["{@spell poison spray}"],
            "daily": {"2e": ["{@spell entangle|X}", "{@spell bog light} (self only)"]},
            "spells": {"1": {"slots": 3, "spells": ["{@spell cure wounds}"]}},
        }
    ],
}

FIGHT_CLUB = f"""<?xml version="1.0" encoding="UTF-8"?>
<compendium version="5">
  <monster>
    <name>Fen Lurker</name><size>L</size><type>monstrosity (lurker)</type>
    <ac>14 (natural armor)</ac><hp>39 (6d10+6)</hp><speed>30 ft., swim 40 ft.</speed>
    <str>14</str><dex>16</dex><con>12</con><int>6</int><wis>11</wis><cha>8</cha>
    <save>Dex +5</save><skill>Stealth +7</skill>
    <resist>cold</resist><immune/><conditionImmune>poisoned</conditionImmune><cr>2</cr>
    <trait><name>Pack Tactics</name><text>It does better in company.</text></trait>
    <action><name>Multiattack</name><text>{MULTIATTACK}</text></action>
    <action><name>Bite</name><text>{BITE}</text><attack>Bite|+5|1d8+3</attack></action>
    <action><name>Claw</name><text>{CLAW}</text></action>
    <action><name>Spray</name><recharge>D5</recharge><text>{SPRAY}</text><text/></action>
  </monster>
  <spell><name>Bog Light</name></spell>
</compendium>
"""


def _lurker(body, items):
    figures = {
        "abilities": {name: {"value": score, "proficient": int(name == "dex")} for name, score in SCORES.items()},
        "attributes": {
            "ac": {"flat": 14, "calc": "natural"},
            "hp": {"value": 39, "max": 39, "temp": None},
            "movement": {"walk": 30, "swim": 40, "fly": None},
        },
        "details": {"cr": 2, "type": {"value": "monstrosity"}},
        "traits": {"size": "lg", "dr": {"value": ["cold"], "custom": ""}, "ci": {"value": ["poisoned"]}},
        "skills": {"ste": {"value": 2}},
    }
    items = [("Multiattack", "feat", {"description": {"value": f"<p>{MULTIATTACK}</p>"}}), *items]
    items += [("Pack Tactics", "feat", {})]
    listed = [{"name": name, "type": kind, body: about} for name, kind, about in items]
    return {"name": "Fen Lurker", "type": "npc", body: figures, "items": listed}


def _dice(number, sides, kind):
    return {"number": number, "denomination": sides, "bonus": "", "types": [kind]}


def _swing(*more):
    return {"type": "attack", "attack": {"ability": "", "bonus": ""}, "damage": {"includeBase": True, "parts": more}}


# fmt: off
FOUNDRY_OLD_NPC = _lurker("data", [
    ("Bite", "weapon", {
        "description": {"value": f"<p>{BITE}</p>"}, "actionType": "mwak", "ability": "dex", "attackBonus": 0,
        "damage": {"parts": [["1d8 + @mod", "piercing"], ["1d4", "poison"]]},
        "save": {"ability": "str", "dc": 12, "scaling": "flat"},
    }),
    ("Claw", "weapon", {
        "actionType": "mwak", "properties": {"fin": True}, "damage": {"parts": [["1d4[slashing]+@mod", "slashing"]]},
    }),
    ("Spray", "feat", {
        "description": {"value": SPRAY}, "actionType": "save", "activation": {"type": "action"},
        "target": {"type": "cone"}, "recharge": {"value": 5}, "damage": {"parts": [["3d6", "acid"]]},
        "save": {"ability": "dex", "dc": None, "scaling": "con"},
    }),
])

FOUNDRY_NPC = _lurker("system", [
    ("Bite", "weapon", {
        "description": {"value": "<p>[[/attack]].</p><p>It makes a [[/save]] or is &amp;Reference[prone].</p>"},
        "damage": {"base": _dice(1, 8, "piercing")}, "properties": ["fin"],
        "activities": {
            "a": _swing(_dice(1, 4, "poison")),
            "b": {"type": "save", "save": {"ability": ["str"], "dc": {"calculation": "", "formula": "12"}}},
        },
    }),
    ("Claw", "weapon", {
        "damage": {"base": _dice(1, 4, "slashing")}, "properties": ["fin"], "activities": {"a": _swing()},
    }),
    ("Spray", "feat", {
        "uses": {"max": "1", "recovery": [{"period": "recharge", "formula": "5"}]},
        "activities": {"a": {
            "type": "save", "activation": {"type": "action"}, "target": {"template": {"type": "cone"}},
            "damage": {"onSave": "half", "parts": [_dice(3, 6, "acid")]},
            "save": {"ability": ["dex"], "dc": {"calculation": "con", "formula": ""}},
        }},
    }),
])

FOUNDRY_CHARACTER = {
    "name": "Wick",
    "type": "character",
    "system": {
        "abilities": {name: {"value": score, "proficient": int(name == "wis")} for name, score in SCORES.items()},
        "attributes": {
            "ac": {"flat": None, "calc": "default"},
            "hp": {"value": 15, "max": None, "temp": None, "bonuses": {"level": "", "overall": ""}},
            "movement": {"walk": None}, "spellcasting": "wis", "senses": {"darkvision": 60, "units": "ft"},
        },
        "details": {
            "race": "r1", "xp": {"value": 1000}, "appearance": "Soot to the elbows.", "ideal": "Warmth.",
            "biography": {"value": "<p>Kept the <b>lamps</b> &amp; bells.</p><script>x()</script>"
                                   "<p>Knows @UUID[Actor.a1]{Old Pell}.</p>"},
        },
        "traits": {"size": "sm"},
        "skills": {"med": {"value": 1}, "prc": {"value": 1, "bonuses": {"check": "2"}}, "per": {"value": 0}},
        "currency": {"gp": 12, "sp": 0, "cp": 4},
        "spells": {"spell1": {"value": 1}},
    },
    "items": [
        {"name": "Cleric", "type": "class", "system": {
            "identifier": "cleric", "levels": 3, "hd": {"denomination": "d8"},
            "advancement": [{"type": "HitPoints", "value": {"1": "max", "2": "avg", "3": 2}}],
        }},
        {"_id": "r1", "name": "Gnome", "type": "race", "system": {"movement": {"walk": 25}}},
        {"name": "Snuffer", "type": "weapon", "system": {"type": {"baseItem": "mace"}, "magicalBonus": 1}},
        {"name": "Scale Mail", "type": "equipment", "system": {"quantity": 1, "type": {"baseItem": "scalemail"}}},
        {"name": "Crossbow Bolts", "type": "consumable", "system": {"quantity": 20}},
        {"name": "Wax Saint", "type": "loot", "system": {"price": {"value": 3, "denomination": "gp"}}},
        {"name": "Healing Word", "type": "spell", "system": {"level": 1}},
        {"name": "Lamplighter", "type": "feat", "system": {}},
    ],
    "effects": [{"name": "Warm Glow"}],
}
# fmt: on
