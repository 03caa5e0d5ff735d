"""The equipment table: mundane weapons, armour, gear and tools, the potions of healing, and coins."""

from collections.abc import Iterator
from typing import Any

Record = dict[str, Any]

COINS = {"Copper Piece": 1, "Silver Piece": 10, "Electrum Piece": 50, "Gold Piece": 100, "Platinum Piece": 1000}
# The package prices ammunition by the bundle. The table prices one.
BUNDLES = {
    "Arrows": ("Arrow", 20),
    "Bolts": ("Bolt", 20),
    "Needles": ("Needle", 50),
    "Bullets, Sling": ("Sling Bullet", 20),
    "Bullets, Firearm": ("Firearm Bullet", 10),
    "Spikes, Iron": ("Iron Spike", 10),
}
AMMUNITION = {"bow": "Arrow", "crossbow": "Bolt", "blowgun": "Needle", "sling": "Sling Bullet", "": "Firearm Bullet"}
# Where the package differs from the SRD's table of weapons.
VERSATILE = {"Trident": "1d10", "War Pick": "1d10"}
RENAMED = {
    "Case, Crossbow Bolt": "Crossbow Bolt Case",
    "Case, Map or Scroll": "Map or Scroll Case",
    "Spell Scroll, Cantrip": "",
    "Spell Scroll, Level 1": "",
    "Water (Pint)": "",
    "Ammunition (Varies)": "",
    "Dragonchess": "",
    "Three-dragon ante": "",
}
FOCUS_PRICE = {"Arcane Focus": 1000, "Druidic Focus": 100, "Holy Symbol": 500}
MUNDANE = ("weapons/simple", "weapons/martial", "armor/light", "armor/medium", "armor/heavy", "armor/shield.")
GEAR = ("adventuring-gear/", "tools/")


def equipment(items: list[Record]) -> list[Record]:
    table = {name: {"name": name, "kind": "coin", "copper": worth} for name, worth in COINS.items()}
    table["Spellbook"] = {"name": "Spellbook", "kind": "gear", "copper": 5000}  # The package lacks it.
    for record in _records(items):
        table.setdefault(record["name"], record)
    return list(table.values())


def _records(items: list[Record]) -> Iterator[Record]:
    # The contents of packs repeat some gear, at times at another price, so they come last.
    for item in sorted(items, key=lambda item: "-pack/" in _shelf(item)):
        shelf, copper = _shelf(item), round((item["cost_gp"] or 0) * 100)
        if shelf.startswith(MUNDANE):
            details = _weapon(item) if item["item_kind"] == "weapon" else _armour(item)
            yield {"name": item["name"], "kind": details.pop("kind"), "copper": copper, **details}
        elif shelf.startswith("consumables/potions/healing/"):
            heals = item["activities"][0]["healing"]
            dice = f"{heals['number']}d{heals['denomination']}+{heals['bonus']}"
            yield {"name": item["name"], "kind": "potion", "copper": copper, "heals": dice}
        elif item["name"] in BUNDLES:
            name, count = BUNDLES[item["name"]]
            yield {"name": name, "kind": "gear", "copper": max(1, copper // count)}
        elif shelf.startswith(GEAR) and item["item_kind"] == "item" and (name := _gear_name(item["name"])):
            yield {"name": name, "kind": "gear", "copper": FOCUS_PRICE.get(name, copper)}


def _shelf(item: Record) -> str:
    return str(item["provenance"]["source_url"]).partition("/equipment24/")[2]


def _gear_name(name: str) -> str:
    return RENAMED.get(name, " ".join(reversed(name.removesuffix(" (Varies)").split(", "))))


def _weapon(item: Record) -> Record:
    name, (damage,) = item["name"], item["damage_parts"]
    category, reach = item["weapon_category"].split("_")
    record = {
        "kind": "weapon",
        "category": category,
        "ranged": reach == "ranged",
        "damage": damage["dice"],
        "damage_type": damage["damage_type"],
        "properties": item["properties"],
        "mastery": item["mastery"],
    }
    if item["range"]["long"]:
        record |= {"normal_range": item["range"]["value"], "long_range": item["range"]["long"]}
    if "versatile" in item["properties"]:
        record["versatile"] = VERSATILE.get(name) or item["versatile_damage"]["dice"]
    if "ammunition" in item["properties"]:
        record["ammunition"] = AMMUNITION[max((end for end in AMMUNITION if name.lower().endswith(end)), key=len)]
    return record


def _armour(item: Record) -> Record:
    return {
        "kind": "armour",
        "category": item["armor_category"],
        "base": item["base_ac"],
        "most_dex": item["dex_bonus_max"],
        "strength": item["strength_min"] or 0,
        "noisy": item["stealth_disadvantage"],
    }
