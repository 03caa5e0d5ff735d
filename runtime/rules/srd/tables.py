"""The SRD's equipment, found by an item's `stats.ref` or else by its name. The table is read on first use."""

import json
import re
from functools import cache, lru_cache
from importlib.resources import files
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from tablestage.proto import system_engine_pb2 as pb


class Equipment(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str  # The SRD's: "Light Crossbow".
    copper: int  # The price of one.


class Weapon(Equipment):
    kind: Literal["weapon"]
    category: Literal["simple", "martial"]
    ranged: bool
    damage: str  # "1d8", or "1" for a blowgun.
    damage_type: str
    properties: frozenset[str]  # ammunition, finesse, heavy, light, loading, reach, thrown, two_handed, versatile
    mastery: str
    normal_range: int = 0  # Feet, shot or thrown.
    long_range: int = 0
    versatile: str = ""  # The damage with two hands.
    ammunition: str = ""  # The name of the gear that it shoots.
    bonus: int = 0  # Of a "+1 longsword".


class Armour(Equipment):
    kind: Literal["armour"]
    category: Literal["light", "medium", "heavy", "shield"]
    base: int  # What a shield adds.
    most_dex: int | None  # Heavy armour has 0, and takes no penalty for low Dexterity either.
    strength: int
    noisy: bool  # Disadvantage on Stealth.
    bonus: int = 0


class Potion(Equipment):
    kind: Literal["potion"]
    heals: str  # "2d4+2".


class Gear(Equipment):
    kind: Literal["gear", "coin"]


Entry = Weapon | Armour | Potion | Gear

_ALSO_CALLED = {
    "Dagger": ("knife", "dirk", "stiletto"),
    "Club": ("cudgel", "truncheon"),
    "Longsword": ("sword", "broadsword"),
    "Scimitar": ("cutlass", "sabre", "saber"),
    "Handaxe": ("axe", "hatchet"),
    "Quarterstaff": ("staff",),
    "Shortbow": ("bow",),
    "Light Crossbow": ("crossbow",),
    "Bolt": ("crossbow bolt",),
    "Rations": ("day of rations", "days of rations", "rations 1 day"),
    "Rope": ("hempen rope", "coil of rope"),
    "Oil": ("flask of oil", "flasks of oil"),
    "Potion of Healing": ("healing potion", "potions of healing"),
}
_SAID = {
    "Rations": ("day of rations", "days of rations"),
    "Oil": ("flask of oil", "flasks of oil"),
    "Quarterstaff": ("quarterstaff", "quarterstaffs"),
}
_UNCOUNTED = re.compile(r"(s|mail|armor|acid|fire|water|ink|paper|parchment|perfume|poison|dice|tackle)$")
_BONUS = re.compile(r"\+([1-3])\b")


def table(name: str) -> bytes:
    return (files(__package__) / "data" / f"{name}.json").read_bytes()


def key(name: str) -> str:
    """The same for "Chain Mail" and "chainmail", and for either spelling of armour."""
    return re.sub(r"[\W_]", "", name.casefold().replace("armour", "armor"))


@cache
def equipment() -> tuple[Entry, ...]:
    entries: TypeAdapter[tuple[Entry, ...]] = TypeAdapter(tuple[Annotated[Entry, Field(discriminator="kind")], ...])
    return entries.validate_json(table("equipment"))


def entry(item: pb.Item) -> Entry | None:
    stats = json.loads(item.stats_json) if item.stats_json.startswith("{") else {}
    reference = stats.get("ref")
    return (named(reference) if isinstance(reference, str) else None) or named(item.name)


def weapon(item: pb.Item) -> Weapon | None:
    return found if isinstance(found := entry(item), Weapon) else None


def armour(item: pb.Item) -> Armour | None:
    return found if isinstance(found := entry(item), Armour) else None


def potion(item: pb.Item) -> Potion | None:
    return found if isinstance(found := entry(item), Potion) else None


def coin(item: pb.Item) -> int | None:
    """What one is worth in copper."""
    return found.copper if (found := entry(item)) and found.kind == "coin" else None


@lru_cache(maxsize=4096)
def named(name: str) -> Entry | None:
    plain = re.sub(r"^\s*srd\b", "", _BONUS.sub("", name), flags=re.IGNORECASE)
    found = _exactly(plain) or _exactly(" ".join(reversed(plain.split(","))))
    if not found:
        # A "rusty dagger" is a dagger. Only weapons go by their last words, or a "false gold piece" would be money.
        words = plain.split()[-3:]
        endings = (_exactly(" ".join(words[start:])) for start in range(len(words)))
        found = next((each for each in endings if isinstance(each, Weapon)), None)
    if isinstance(found, Weapon | Armour) and (bonus := _BONUS.search(name)):
        return found.model_copy(update={"bonus": int(bonus[1])})
    return found


def goods(name: str, count: int = 1) -> pb.Item:
    """The item for a name that is in the table."""
    found = named(name)
    if found is None:
        raise KeyError(name)
    said, plural = _SAID.get(found.name) or _wording(found.name)
    reference = found.name
    if isinstance(found, Weapon | Armour) and found.bonus:
        said, plural, reference = (text and f"+{found.bonus} {text}" for text in (said, plural, reference))
    stats = json.dumps({"ref": reference})
    return pb.Item(name=said, count=count, stats_json=stats, value=-(-found.copper // 10), plural=plural)


def _wording(name: str) -> tuple[str, str]:
    said = re.sub(r"(.*) \((.*)\)", r"\2 \1", name.lower())
    if " of " in said:
        return said, said.replace(" of ", "s of ")
    if said.endswith(("ch", "x", "ss", "focus")):
        return said, said + "es"
    return said, said if _UNCOUNTED.search(said) else ""


def _exactly(name: str) -> Entry | None:
    names, wanted = spellings(), key(name)
    return names.get(wanted) or names.get(wanted.removesuffix("s")) or names.get(wanted.removesuffix("es"))


@cache
def spellings() -> dict[str, Entry]:
    names: dict[str, Entry] = {}
    for each in equipment():
        others = [*_ALSO_CALLED.get(each.name, ()), *filter(None, _wording(each.name))]
        if each.kind == "coin":
            metal = each.name.split()[0]
            others += [metal, f"{metal} coin", f"{metal[0]}p"]
        elif each.kind == "armour":
            others += [f"{each.name} armor", each.name.removesuffix(" Armor")]
        elif each.kind == "potion" and (grade := each.name.partition("(")[2]):
            others += [f"potion of {grade} healing", f"{grade} healing potion"]
        # A plate, a hide and some leather are not armour.
        names |= {
            key(name): each for name in (each.name, *others) if name not in ("Plate", "Hide", "Leather", "Splint")
        }
    return names
