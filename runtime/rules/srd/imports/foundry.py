"""An actor of Foundry VTT's dnd5e system. An export holds what was typed in, and nothing that Foundry works out.

Before Foundry 10, `system` was called `data`. Species and backgrounds were text before they became items.
"""

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd import tables
from tablestage.runtime.rules.srd.classes import CLASSES, EXPERIENCE, TOP_LEVEL
from tablestage.runtime.rules.srd.imports import foundry_actions
from tablestage.runtime.rules.srd.imports.casting import spelt
from tablestage.runtime.rules.srd.imports.draft import LEFT_OUT, Draft
from tablestage.runtime.rules.srd.imports.foundry_actions import system_of
from tablestage.runtime.rules.srd.imports.markup import from_html
from tablestage.runtime.rules.srd.imports.node import Node
from tablestage.runtime.rules.srd.imports.open5e import WAYS
from tablestage.runtime.rules.srd.origins import SPECIES
from tablestage.runtime.rules.srd.sheet import Pool, Slots, Spellcasting
from tablestage.runtime.rules.srd.terms import ABILITIES, SKILLS

# fmt: off
_SKILLS = dict(zip(
    ("acr", "ani", "arc", "ath", "dec", "his", "ins", "itm", "inv", "med", "nat", "prc", "prf", "per", "rel", "slt",
     "ste", "sur"),
    sorted(SKILLS), strict=True,
))
_BOOKKEEPING = {
    "_id", "_key", "_stats", "img", "prototypeToken", "token", "flags", "folder", "sort", "ownership", "permission",
}
# fmt: on
_DEFENCES = {"resistances": "dr", "immunities": "di", "vulnerabilities": "dv", "condition_immunities": "ci"}
_GOODS = {"weapon", "equipment", "consumable", "tool", "loot", "container", "backpack"}
_PERSONALITY = ("trait", "ideal", "bond", "flaw")
_LOOKS = ("alignment", "gender", "age", "height", "weight", "eyes", "hair", "skin", "faith")


def read(node: Node) -> pb.Character:
    if (kind := node["type"].text()) not in ("character", "npc"):
        raise node["type"].wrong("Only an actor of the type 'character' or 'npc' can be imported.")
    draft, system = Draft(node, creature=kind == "npc"), system_of(node)
    items = node["items"].each()
    _figures(draft, system)
    _story(draft, system["details"])
    if draft.creature:
        draft.challenge(system["details.cr"])
    _spells(draft, system, _of_type(items, "spell"))
    for item in items:
        _item(draft, item)
    for coin in ("pp", "gp", "ep", "sp", "cp"):
        draft.carry(coin, int(system["currency"][coin].inner("value").number(0, 10**9, 0)))
    if draft.creature:
        draft.sheet.armor_class = _armor_class(draft, system["attributes.ac"]) or _worn(draft, items)
    else:
        draft.sheet.armor_class = _armor_class(draft, system["attributes.ac"])
        _career(draft, system, items)
    points = system["attributes.hp"]
    maximum = points["max"].integer(0, 9999, 0) or _hit_points(draft, points, _of_type(items, "class"))
    draft.hit_points(maximum, points["value"].integer(-9999, 9999, maximum), points["temp"].integer(0, 9999, 0))
    _left_out(draft, node, system, items)
    return draft.finish(_BOOKKEEPING)


def _of_type(items: list[Node], kind: str) -> list[Node]:
    return [item for item in items if item["type"].text() == kind]


def _figures(draft: Draft, system: Node) -> None:
    sheet, traits, movement = draft.sheet, system["traits"], system["attributes.movement"]
    draft.scores(system["abilities"], "value")
    sheet.saves = [each for each in ABILITIES if system["abilities"][each[:3]]["proficient"].number(0, 2, 0) >= 1]
    training = {skill: system["skills"][short]["value"].number(0, 2, 0) for short, skill in _SKILLS.items()}
    sheet.skills = [skill for skill, level in training.items() if level >= 1]
    sheet.expertise = [skill for skill, level in training.items() if level == 2]
    sheet.exhaustion = system["attributes.exhaustion"].inner("value").integer(0, 6, 0)
    draft.kind(traits["size"].inner("value"), system["details.type"].inner("value", "custom"))
    speeds = {way: (movement["speeds"] or movement)[way].value for way in WAYS}
    if feet := {way: min(999, int(str(each)[:4])) for way, each in speeds.items() if str(each).isdecimal()}:
        draft.speed(feet)
    for field, key in _DEFENCES.items():
        draft.defences(field, [*(each.text() for each in traits[key]["value"].several()), traits[key]["custom"].text()])
        if traits[key]["bypasses"]:
            draft.note("These always apply, even against weapons that would bypass them", field)


def _story(draft: Draft, details: Node) -> None:
    parts = [from_html(details["biography"][key].text()) for key in ("value", "public")]
    parts += [f"{key.title()}: {from_html(details[key].text())}" for key in _PERSONALITY if details[key]]
    parts += [f"{key.title()}: {details[key].text()}" for key in _LOOKS if details[key]]
    draft.backstory = "\n".join(dict.fromkeys(filter(None, parts)))
    draft.description = from_html(details["appearance"].text())


def _spells(draft: Draft, system: Node, spells: list[Node]) -> None:
    if not spells:
        return
    short = system["attributes.spellcasting"].text()
    casting = Spellcasting(ability=next((each for each in ABILITIES if each[:3] == short), "intelligence"))
    draft.sheet.spellcasting = casting
    for item in spells:
        name, about = spelt(item["name"].text(None)), system_of(item)
        if name in casting.spells:
            continue
        casting.spells.append(name)
        if draft.creature and (uses := about["uses.max"].text()).isdecimal() and int(uses[:3]):
            draft.sheet.uses.append(Pool(name=name, left=int(uses[:3]), most=int(uses[:3])))
        elif draft.creature and about.first("method", "preparation.mode").text() in ("atwill", "innate"):
            casting.at_will.append(name)
    for level in range(1, 10) if draft.creature else ():
        slots = system["spells"][f"spell{level}"]
        if most := slots.first("override", "max", "value").integer(0, 9, 0):
            casting.slots.append(Slots(level=level, left=most, most=most))


def _item(draft: Draft, item: Node) -> None:
    kind, name, about = item["type"].text(None), item["name"].text(None), system_of(item)
    if draft.creature and kind in ("weapon", "feat"):
        foundry_actions.add(draft, item)
    elif kind in _GOODS and name != "Unarmed Strike":
        base = about.first("type.baseItem", "baseItem").text()
        if bonus := about.first("magicalBonus", "armor.magicalBonus").text().lstrip("+"):
            base = f"+{bonus} {base or name}"
        price = about["price"]
        coin = tables.named(price["denomination"].text() if isinstance(price.value, dict) else "gp")
        copper = price.inner("value").number(0, 10**7, 0) * (coin.copper if coin else 100)
        draft.carry(name, about["quantity"].integer(0, 10**9, 1), min(10**9, int(-(-copper // 10))), base)
    elif kind in ("feat", "subclass"):
        draft.trait(name)
    elif kind != "spell" and kind not in _GOODS and (draft.creature or kind not in ("class", "race", "background")):
        draft.note(LEFT_OUT, name)


def _career(draft: Draft, system: Node, items: list[Node]) -> None:
    sheet, details = draft.sheet, system["details"]
    races, backgrounds = _of_type(items, "race"), _of_type(items, "background")
    sheet.species = (races[0]["name"] if races else details["race"]).text().lower()[:80]
    sheet.background = (backgrounds[0]["name"] if backgrounds else details["background"]).text().lower()[:80]
    if not system["attributes.movement.walk"]:
        usual = SPECIES[sheet.species].speed if sheet.species in SPECIES else sheet.speed
        sheet.speed = system_of(races[0])["movement.walk"].integer(0, 999, usual) if races else usual
    levels = {_class_name(item): system_of(item)["levels"].integer(0, 20, 1) for item in _of_type(items, "class")}
    main = max(levels, key=levels.__getitem__, default="")
    draft.note(f"A sheet has one class, so levels in these count as {main} levels", *sorted(set(levels) - {main}))
    draft.of_class(main, min(20, sum(levels.values())) or details["level"].inner("value").integer(0, 20, 1) or 1)
    sheet.experience = max(details["xp.value"].integer(0, 10**9, 0), EXPERIENCE[min(sheet.level, TOP_LEVEL) - 1])
    for slots in sheet.spellcasting.slots if sheet.spellcasting else ():
        left = system["spells"]["pact" if main == "warlock" else f"spell{slots.level}"]["value"]
        slots.left = min(slots.most, left.integer(0, 99, slots.most))


def _class_name(item: Node) -> str:
    identifier = system_of(item)["identifier"].text()
    return identifier if identifier in CLASSES else item["name"].text().lower()[:80]


def _armor_class(draft: Draft, node: Node) -> int | None:
    """None where it comes from what is worn."""
    match way := node["calc"].text():
        case "flat" | "natural" | "":
            return node.first("flat", "value").integer(0, 40, 0) or None
        case "default" | "unarmoredMonk" | "unarmoredBarb":
            return None
    draft.note("Armor class comes from the armor that is carried, and not from the calculation", way)
    return None


def _worn(draft: Draft, items: list[Node]) -> int:
    dexterity = draft.sheet.abilities.modifier("dexterity")
    body, shield = 10 + dexterity, 0
    for about in (system_of(item) for item in _of_type(items, "equipment")):
        kind, base = about.first("type.value", "armor.type").text(), about["armor.value"].integer(0, 30, 0)
        if about["equipped"].value and kind == "shield":
            shield = base
        elif about["equipped"].value and kind in ("light", "medium", "heavy", "natural"):
            body = base + (0 if kind == "heavy" else min(dexterity, about["armor.dex"].integer(0, 30, 30)))
    return body + shield


def _hit_points(draft: Draft, points: Node, classes: list[Node]) -> int:
    """Since version 2.1 a character's maximum is the sum of what each level gave."""
    if not classes:
        raise points["max"].wrong("This must be a number from 1 to 9,999.")
    sheet, total = draft.sheet, 0
    for index, item in enumerate(classes):
        about = system_of(item)
        written = about.first("hd.denomination", "hitDice")
        die = Node(written.text("d8").lstrip("d"), written.path).integer(1, 20)
        steps = about["advancement"]
        steps_taken = steps.fields().values() if isinstance(steps.value, dict) else steps.each()
        gains = next((step["value"] for step in steps_taken if step["type"].text() == "HitPoints"), Node(None))
        for level in range(1, about["levels"].integer(0, 20, 1) + 1):
            gain = gains[str(level)]
            word = gain.text("max" if (index, level) == (0, 1) else "avg")
            rolled = {"max": die, "avg": die // 2 + 1}.get(word) or gain.integer(0, 99)
            total += max(1, rolled + sheet.abilities.modifier("constitution"))
    each, overall = (points["bonuses"][key].text().lstrip("+") for key in ("level", "overall"))
    each = each or str(int("Dwarven Toughness" in sheet.features))
    draft.note(LEFT_OUT, *(f"hit point bonus {text}" for text in (each, overall) if text and not text.isdecimal()))
    total += sum(int(text[:3]) * times for text, times in ((each, sheet.level), (overall, 1)) if text.isdecimal())
    return min(9999, max(1, total))


def _left_out(draft: Draft, node: Node, system: Node, items: list[Node]) -> None:
    effects = [effect for holder in (node, *items) for effect in holder["effects"].each()]
    lasting = [each for each in effects if isinstance(each.value, dict) and each["transfer"].value is not False]
    own = [each for each in node["effects"].each() if isinstance(each.value, dict)]
    draft.note(
        "Active effects are not applied", *(each.first("name", "label").text("unnamed") for each in own + lasting)
    )
    senses = system["attributes.senses.ranges"] or system["attributes.senses"]
    draft.note(LEFT_OUT, *(name for name, feet in senses.fields().items() if feet.value and name != "units"))
    for name, path in (
        ("languages", "traits.languages.value"),
        ("tool proficiencies", "tools"),
        ("weapon proficiencies", "traits.weaponProf.value"),
        ("armor proficiencies", "traits.armorProf.value"),
        ("inspiration", "attributes.inspiration"),
    ):
        if system[path].value:
            draft.note(LEFT_OUT, name)
    holders = [system["bonuses"], system["resources"], system["attributes.init"]]
    holders += [each for group in ("abilities", "skills") for each in system[group].fields().values()]
    draft.note(LEFT_OUT, *(path for holder in holders for path in _adjustments(holder)))


def _adjustments(node: Node) -> list[str]:
    """The paths of the bonuses and counters that have been filled in."""
    if isinstance(node.value, dict):
        return [path for each in node.fields().values() for path in _adjustments(each)]
    steps = node.path.split(".")
    counts = "bonuses" in steps or steps[-1] == "bonus" or ("resources" in steps and steps[-1] == "max")
    return [node.path] if counts and node.value and node.value != "0" else []
