"""Answers a question about a rule, a spell, a piece of equipment or a monster, by the name that it holds."""

import re
from collections.abc import Callable
from functools import cache, partial

from rapidfuzz import fuzz, process

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd import monsters, spell_lists, tables
from tablestage.runtime.rules.srd.characters import summary
from tablestage.runtime.rules.srd.glossary import GLOSSARY
from tablestage.runtime.rules.srd.spell_rules import RULES, uncovered
from tablestage.runtime.rules.srd.spells import Spell, spells

_LONGEST_QUESTION = 300
_LONGEST_NAME = 5
_LEAST_LIKENESS = 84
# A question often holds these as well as what it is about.
_VAGUE = {
    "attack",
    "spell",
    "armor",
    "save",
    "check",
    "turn",
    "help",
    "die",
    "casting",
    "hp",
    "hitpoint",
    "level",
    "dc",
}


def answer(request: pb.ToolRequest) -> pb.ToolResult:
    words = re.findall(r"[\w'’]+", request.words[:_LONGEST_QUESTION])
    phrases = [
        _stem(" ".join(words[start : start + length]))
        for length in range(_LONGEST_NAME, 0, -1)
        for start in range(len(words) - length + 1)
    ]
    index = _index()
    exact = [phrase for phrase in phrases if phrase in index]
    if name := next((each for each in exact if each not in _VAGUE), "") or _misspelt(phrases) or next(iter(exact), ""):
        return pb.ToolResult(text="\n".join(dict.fromkeys(tell() for tell in index[name])))
    return pb.ToolResult(
        refusal="No rule has that name. Ask about a condition, an action, a spell, a thing or a monster."
    )


def _misspelt(phrases: list[str]) -> str:
    names = [name for name in _index() if name not in _VAGUE]
    long = (each for each in phrases if len(each) > 4 and each not in _VAGUE)
    near = (process.extractOne(each, names, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS) for each in long)
    return max(((found[1], found[0]) for found in near if found), default=(0, ""))[1]


def _stem(name: str) -> str:
    return tables.key(name).removesuffix("s")


@cache
def _index() -> dict[str, list[Callable[[], str]]]:
    entries: list[tuple[str, Callable[[], str]]] = []
    for title, (others, text) in GLOSSARY.items():
        entries += [(name, partial(str, f"{title}: {text}")) for name in (title, *others.split(", ")) if name]
    entries += [(name, partial(_spell, each)) for each in spells() for name in each.words]
    entries += [(name, partial(_equipment, each)) for name, each in tables.spellings().items()]
    entries += [(name, partial(_monster, found)) for name, found in monsters.spellings().items()]
    index: dict[str, list[Callable[[], str]]] = {}
    for name, tell in entries:
        index.setdefault(_stem(name), []).append(tell)
    return index


def _monster(name: str) -> str:
    """No more than a player may know."""
    return f"{name}: {summary(monsters.monster(name))}."


def _spell(spell: Spell) -> str:
    rule, parts = RULES.get(spell.name), [f"a level {spell.level} spell" if spell.level else "a cantrip"]
    if why := uncovered(spell):
        return f"{spell.name}: {parts[0]}. {why}"
    parts += [f"{spell.minutes} minutes to cast"] * bool(spell.minutes) + ["a bonus action"] * (spell.time == "bonus")
    parts += ["concentration"] * spell.concentration + ["a ritual"] * spell.ritual
    if not rule:
        return f"{spell.name}: {', '.join(parts)}. It changes no sheet."
    does = [f"{'melee' if spell.melee else 'ranged'} spell attack"] * (spell.kind == "attack")
    if spell.save and spell.kind == "save":
        does.append(f"{spell.save.title()} save" + " for half" * spell.half)
    if spell.dice:
        what = f"{' or '.join(spell.types)} damage" if spell.types else "hit points"
        does.append(f"{spell.dice}{' + your modifier' * spell.modified} {what}")
    does += [f"{spell.targets} {'times' if rule.rays else 'targets at most'}"] * (spell.targets > 1)
    does += [f"leaves its target {rule.effect}"] * bool(rule.effect) + [f"cures {' or '.join(rule.cures)}"] * bool(
        rule.cures
    )
    does += ["more with a higher slot"] * bool(spell.level and (spell.more or spell.more_targets or rule.rays))
    told = ", ".join(does)
    sentences = [", ".join(parts), told[:1].upper() + told[1:], f"For: {', '.join(spell_lists.classes_of(spell.name))}"]
    return f"{spell.name}: {'. '.join(filter(None, sentences))}."


def _equipment(entry: tables.Entry) -> str:
    parts = []
    if isinstance(entry, tables.Weapon):
        parts = [
            f"a {entry.category} {'ranged' if entry.ranged else 'melee'} weapon",
            f"{entry.damage} {entry.damage_type}",
        ]
        parts += sorted(each.replace("_", "-") for each in entry.properties - {"versatile"})
        parts += [f"{entry.versatile} with two hands"] * bool(entry.versatile)
    elif isinstance(entry, tables.Armour) and entry.category == "shield":
        parts = [f"+{entry.base} armor class"]
    elif isinstance(entry, tables.Armour):
        dexterity = {None: " + Dexterity", 0: ""}.get(entry.most_dex, f" + Dexterity up to {entry.most_dex}")
        parts = [f"{entry.category} armor", f"armor class {entry.base}{dexterity}"]
        parts += [f"for Strength {entry.strength}"] * bool(entry.strength) + ["disadvantage on Stealth"] * entry.noisy
    elif isinstance(entry, tables.Potion):
        parts = [f"restores {entry.heals} hit points, as a bonus action"]
    metal, worth = next(each for each in (("gold", 100), ("silver", 10), ("copper", 1)) if not entry.copper % each[1])
    return f"{entry.name}: {', '.join((*parts, f'worth {entry.copper // worth:,} {metal}'))}."
