"""The monsters' table. A record is a sheet without its defaults. The package leaves bonuses to be worked out."""

import re
from typing import Any

from tablestage.runtime.rules.srd import prose
from tablestage.runtime.rules.srd.monsters import worth
from tablestage.runtime.rules.srd.sheet import Attack, Damage, Pool, SaveAction, Sheet, Spellcasting
from tablestage.runtime.rules.srd.terms import ABILITIES, modifier

Record = dict[str, Any]

ABILITY = {ability[:3]: ability for ability in ABILITIES}
# Their figures hang on the spell or the item that summons them.
SUMMONED = re.compile(r"Animated Object|Steed|Draconic Spirit|Giant Insect|Avatar of Death|Giant Fly|Goat of Traveling")
# The package doesn't say which attacks have Finesse.
FINESSE = {"Dagger", "Umbral Dagger", "Rapier", "Scimitar", "Shortsword"}
NIMBLE = {"Dust Mephit", "Ice Mephit", "Magma Mephit", "Steam Mephit", "Fire Elemental"}
# Damage that the package lacks or garbles.
DAMAGE = {
    ("Behir", "Lightning Breath"): "12d10 lightning",
    ("Cultist", "Ritual Sickle"): "1d4+1 slashing, 1 necrotic",
    ("Flying Snake", "Bite"): "1 piercing, 2d4 poison",
    ("Frog", "Bite"): "1 piercing",
    ("Frost Giant", "Frost Axe"): "2d12+6 slashing, 2d8 cold",
    ("Giant Fire Beetle", "Bite"): "1 fire",
    ("Homunculus", "Bite"): "1 piercing",
    ("Lizard", "Bite"): "1 piercing",
    ("Mimic", "Bite"): "1d8+3 piercing, 1d8 acid",
    ("Mimic", "Pseudopod"): "1d8+3 bludgeoning, 1d8 acid",
    ("Purple Worm", "Tail Stinger"): "2d6+9 piercing, 10d6 poison",
    ("Spider", "Bite"): "1 piercing, 1d4 poison",
    ("Swarm of Insects", "Bites"): "2d4+1 poison",
    ("Swarm of Venomous Snakes", "Bites"): "1d8+4 piercing, 3d6 poison",
    ("Vampire Familiar", "Umbral Dagger"): "1d4+3 piercing, 3d4 necrotic",
    ("Wight", "Life Drain"): "1d8+2 necrotic",
}
# The package gives these a condition that the SRD doesn't, or one that hangs on a grapple.
NO_RIDERS = {("Animated Rug of Smothering", "Smother"), ("Deer", "Ram"), ("Mimic", "Bite"), ("Octopus", "Tentacles")}
UNPLAYABLE = {"Possession", "Create Whirlwind", "Dominate Mind"}
# Their multiattack has no number in it.
ATTACKS = {"Hydra": 5, "Ancient Gold Dragon": 3}
# The package lacks these. Type and size, challenge, armour class, hit points, speed, scores, and the rest.
MISSING: dict[str, tuple[str, float, int, int, int, tuple[int, ...], Record]] = {
    "Giant Centipede": ("small beast", 0.25, 14, 9, 30, (5, 14, 12, 1, 7, 3), {
        "attacks": [prose.action("Bite", "+4 to hit: 1d4+2 piercing damage, is poisoned until the start of a turn")],
    }),
    "Giant Wasp": ("medium beast", 0.5, 13, 22, 50, (10, 14, 10, 1, 10, 3), {
        "attacks": [prose.action("Sting", "+4 to hit: 1d6+2 piercing damage plus 2d4 poison damage")],
        "features": ["Flyby"],
    }),
    "Werewolf": ("medium monstrosity", 3, 15, 71, 40, (16, 14, 14, 10, 11, 10), {
        "attacks": [
            prose.action("Bite", "+5 to hit: 2d8+3 piercing damage"),
            prose.action("Scratch", "+5 to hit: 2d6+3 slashing damage"),
            prose.action("Longbow", "Ranged +4 to hit: 2d8+2 piercing damage"),
        ],
        "attacks_per_action": 2,
        "multiattack": ["Bite", "Scratch"],
        "skill_bonuses": {"perception": 4, "stealth": 4},
        "features": ["Pack Tactics", "Shape-Shift"],
    }),
}  # fmt: skip


def monsters(records: list[Record], spells: list[Record]) -> list[Record]:
    names = {spell["foundry_uuid"]: spell["name"] for spell in spells}
    sheets = [_sheet(record, names) for record in records if not SUMMONED.search(record["name"])]
    sheets += [_missing(name, *figures) for name, figures in MISSING.items()]
    return [{"name": sheet.stat_block, "sheet": sheet.model_dump(exclude_defaults=True)} for sheet in sheets]


def _missing(
    name: str, kind: str, challenge: float, armor: int, points: int, speed: int, scores: tuple[int, ...], rest: Record
) -> Sheet:
    size, creature_type = kind.split()
    return Sheet(
        stat_block=name,
        creature_type=creature_type,
        size=size,
        challenge=challenge,
        worth=worth(challenge),
        hit_points={"current": points, "maximum": points},
        armor_class=armor,
        speed=speed,
        abilities=dict(zip(ABILITIES, scores, strict=True)),
        **rest,
    )


def _sheet(monster: Record, spell_names: dict[str, str]) -> Sheet:
    sheet = Sheet(
        stat_block=monster["name"],
        creature_type=monster["creature_type"],
        size=monster["creature_size"],
        challenge=monster["cr"],
        hit_points={"current": monster["hp"], "maximum": monster["hp"]},
        armor_class=monster["ac"],
        abilities={ABILITY[name]: score for name, score in monster["ability_scores"].items()},
        proficiency_bonus=monster["proficiency_bonus"],
        speed=max(speed or 0 for speed in monster["movement"].values()),
        save_bonuses={ABILITY[name]: bonus for name, bonus in monster["saving_throws"].items() if bonus is not None},
        skill_bonuses={name.replace("_", " "): bonus for name, bonus in monster["skills"].items() if bonus is not None},
        resistances=monster["damage_resistances"],
        immunities=monster["damage_immunities"],
        vulnerabilities=monster["damage_vulnerabilities"],
        condition_immunities=monster["condition_immunities"],
        features=[prose.plain_name(trait["name"]) for trait in monster["special_abilities"]],
    )
    for action in monster["actions"]:
        _add(sheet, monster, action)
        _add_spells(sheet, monster, action, spell_names)
    sheet.attacks.sort(key=lambda attack: attack.ranged)
    for action in monster["actions"]:
        if action["name"].startswith("Multiattack"):
            count, sheet.multiattack = prose.multiattack(_text(action), [attack.name for attack in sheet.attacks])
            sheet.attacks_per_action = ATTACKS.get(monster["name"], count)
    sheet.worth = worth(monster["cr"]) if sheet.attacks or sheet.save_actions else 0
    return sheet


def _add(sheet: Sheet, monster: Record, action: Record) -> None:
    name, text = prose.plain_name(action["name"]), _text(action)
    # Later activities of a kind are variants, such as a charge.
    first = {activity["kind"]: activity for activity in reversed(action["activities"])}
    attack, saving = first.get("attack"), first.get("save")
    save = ABILITY[saving["save"]["ability"][0]] if saving and saving["save"]["ability"] else None
    dc = _dc(monster, saving["save"]["dc"]) if saving and save else None
    playable = action["kind"] == "action" and name not in UNPLAYABLE
    if playable and attack:
        ability = _attack_ability(monster, name, attack["attack"])
        bonus = int(attack["attack"]["bonus"] or 0)
        bonus += 0 if attack["attack"]["flat"] else ability + monster["proficiency_bonus"]
        escape = 10 + _modifier(monster, "str")
        riders = prose.riders_of_a_hit(text.replace("escape DC ~", f"escape DC {escape}"), save, dc)
        riders = [] if (monster["name"], name) in NO_RIDERS else riders
        damage = _damage(monster, name, attack["damage"], ability)
        ranged = attack["attack"]["type"]["value"] == "ranged"
        reach = prose.feet(attack["range"]["value"])
        reach = reach if ranged or reach in (10, 15) else None  # A melee weapon that can be thrown lists that range.
        sheet.attacks.append(Attack(name=name, bonus=bonus, damage=damage, ranged=ranged, reach=reach, riders=riders))
        return
    if playable and saving and save and not prose.needs_a_victim(text):
        ability = _modifier(monster, saving["save"]["dc"]["calculation"] or "str")
        damage = _damage(monster, name, saving["damage"] | {"include_base": False}, ability)
        riders = prose.riders(text.partition("Failure")[2], save, dc)
        if damage or riders:
            record = SaveAction(
                reach=prose.feet(saving["range"]["value"] or saving["target"]["template"]["size"]),
                name=name,
                save=save,
                dc=dc,
                damage=damage,
                half=bool(damage) and "half damage" in text.lower(),
                riders=riders,
                targets=prose.AREA_TARGETS if saving["target"]["template"]["type"] else 1,
                recharge=int(action["recharge"][0]) if action["recharge"] else None,
            )
            sheet.save_actions.append(record)
            if uses := action["uses_per_day"]:
                sheet.uses.append(Pool(name=name, left=uses, most=uses))
            return
    if name not in ("Multiattack", "Spellcasting"):
        sheet.features.append(name)


def _add_spells(sheet: Sheet, monster: Record, action: Record, spell_names: dict[str, str]) -> None:
    casts = [activity for activity in action["activities"] if activity["kind"] == "cast"]
    if not monster["spellcasting_ability"] or action["name"] == "Coven Magic" or action["recharge"]:
        return
    for cast in casts:
        name = spell_names.get(cast["spell"]["uuid"])
        if not name:
            continue
        casting = sheet.spellcasting or Spellcasting(ability=ABILITY[monster["spellcasting_ability"]])
        if name in casting.spells:
            continue
        sheet.spellcasting = casting
        casting.spells.append(name)
        # Spells that share their uses can't on a sheet, so each gets its part of them, and at least one.
        shared = action["uses_per_day"] and max(1, action["uses_per_day"] // len(casts))
        if uses := int(cast["uses"]["max"] or shared or 0):
            sheet.uses.append(Pool(name=name, left=uses, most=uses))
        else:
            casting.at_will.append(name)


def _text(action: Record) -> str:
    """The description without Foundry's markup. What Foundry would look up is a tilde, but for a target's traits."""
    text = re.sub(r"&amp;Reference\[(\w+)[^]]*\](\{[^}]*\})?", r"\1", action["description"], flags=re.IGNORECASE)
    text = re.sub(r"\[\[/item [^]]*\]\]\{([^}]*)\}|\[\[/item \.?(?:mm)?([A-Za-z ]+)0*\]\]", r"\1\2", text)
    for activity in action["activities"]:
        special = activity["target"]["affects"]["special"]
        text = re.sub(rf"\[\[lookup @target.affects.special activity={activity['id']}\]\]", special, text)
    return re.sub(r"\[\[.*?\]\](\{[^}]*\})?", "~", text)


def _modifier(monster: Record, ability: str) -> int:
    return modifier(monster["ability_scores"].get(ability, 10))


def _attack_ability(monster: Record, name: str, attack: Record) -> int:
    if attack["ability"]:
        return _modifier(monster, attack["ability"])
    strength, dexterity = _modifier(monster, "str"), _modifier(monster, "dex")
    if attack["type"]["value"] == "ranged":
        return dexterity
    return max(strength, dexterity) if name in FINESSE or monster["name"] in NIMBLE else strength


def _dc(monster: Record, dc: Record) -> int:
    if not dc["calculation"] and dc["formula"].isdigit():
        return int(dc["formula"])
    ability = dc["calculation"] or ("str" if "@mod" in dc["formula"] else "")
    if ability == "spellcasting":
        ability = monster["spellcasting_ability"]
    return 8 + int(monster["proficiency_bonus"]) + _modifier(monster, ability)


def _damage(monster: Record, name: str, damage: Record, ability: int) -> list[Damage]:
    if corrected := DAMAGE.get((monster["name"], name)):
        return [Damage(dice=part.split()[0], type=part.split()[1]) for part in corrected.split(", ")]
    parts = []
    for index, part in enumerate(damage["parts"]):
        rolled = part["number"] and part["denomination"]
        if named := re.fullmatch(r"@(?:abilities\.(\w+)\.)?mod", part["bonus"]):
            bonus = _modifier(monster, named[1]) if named[1] else ability
        else:
            bonus = int(part["bonus"] or 0) + (ability if rolled and index == 0 and damage["include_base"] else 0)
        if rolled or bonus:
            dice = f"{part['number']}d{part['denomination']}{bonus:+}".removesuffix("+0") if rolled else str(bonus)
            parts.append(Damage(dice=dice, type=part["types"][0]))
    return parts
