"""Reads the mechanics out of a stat block's sentences, in the wording of SRD 5.1 or 5.2."""

import re
from collections.abc import Sequence
from typing import Any

from tablestage.runtime.rules.srd.sheet import Attack, Damage, Rider, SaveAction
from tablestage.runtime.rules.srd.terms import ABILITIES, CONDITIONS, DAMAGE_TYPES, SIZES, Ability

AREA_TARGETS = 3  # Areas have no shape: a cone or a sphere is taken to catch this many.

_LONGEST_TEXT = 4000
_NUMBERS = {word: n for n, word in enumerate(("one", "two", "three", "four", "five", "six", "seven", "eight"), 1)}
_NUMBER = rf"\b({'|'.join(_NUMBERS)}|[1-8])\b"
_ABILITY = "|".join(ABILITIES)
_CONDITION = "|".join(CONDITIONS)
_TO_HIT = re.compile(r"attack(?: roll)?: ?([+-]?\d{1,2})\b|([+-]\d{1,2}) to hit")
_SAVE = re.compile(rf"dc (?P<dc>\d\d?) (?P<of>{_ABILITY})|(?P<ability>{_ABILITY}) saving throw: dc (?P<number>\d\d?)")
_REACH = re.compile(r"reach (\d{1,3}) ?f")
_RANGE = re.compile(r"range (\d{1,4})(?: ?ft\.?)?(?: ?/ ?(\d{1,4}))?")
_AREA = re.compile(r"within (\d{1,4}) f|(\d{1,4})[- ]f(?:oo)?t\b")
_DICE = r"\d{1,3}d\d{1,3}(?: ?[+-] ?\d{1,3})?"
_DAMAGE = re.compile(rf"\b(?:\d{{1,3}} ?\(({_DICE})\)|({_DICE}|\d{{1,3}})) ({'|'.join(DAMAGE_TYPES)})\b")
_IMPOSED = re.compile(
    rf"\b(?:has the|gains the|is|be|becomes?|knocked|falls?) ({_CONDITION})\b(?: and ({_CONDITION}))?"
)
# What hangs on a charge, a bad failure or the like is left out, rather than imposed every time.
_CONDITIONAL = re.compile(r"\bstraight\b.*\bhit|0 hit points|had advantage|instead of|by 5 or more|second failure")
_NEEDS_A_VICTIM = re.compile(r"(grappled|charmed) by|that is (charmed|grappled)|willing|one (frightened|prone)|possess")


def tidy(text: str) -> str:
    return " ".join(re.sub(r"[*_]", "", text[:_LONGEST_TEXT]).replace("−", "-").replace("–", "-").lower().split())


def feet(figure: object) -> int | None:
    return min(9999, max(5, int(found[0]))) if (found := re.match(r"[1-9]\d{0,5}", str(figure))) else None


def action(name: str, text: str) -> Attack | SaveAction | None:
    """`name` may end in its recharge. None if the text describes nothing that the rules can play."""
    # Text that came out of a PDF has stray spaces: "+ 5 to hit", "1 d6".
    text, title = re.sub(r"(?<=\d) (?=d\d)|(?<=\+) (?=\d+ to hit)", "", tidy(text)), plain_name(name)
    saving = _SAVE.search(text)
    save, dc = _save(saving) if saving else (None, None)
    if hit := _TO_HIT.search(text):
        effect = text.partition("hit:")[2] or text[hit.end() :]
        damage, imposed = _damage(_SAVE.split(effect)[0]), riders_of_a_hit(effect, save, dc)
        ranged = text.startswith("ranged")
        attack = Attack(name=title, bonus=int(hit[1] or hit[2]), damage=damage, ranged=ranged, riders=imposed)
        if far := (_RANGE if ranged else _REACH).search(text):
            attack.reach, attack.long_range = feet(far[1]), feet(far[2]) if ranged else None
        return attack if damage or imposed else None
    if not (saving and save and dc) or needs_a_victim(text):
        return None
    damage, imposed = _damage(text[saving.end() :]), riders(text[saving.end() :], save, dc)
    if not damage and not imposed:
        return None
    return SaveAction(
        name=title,
        save=save,
        dc=dc,
        damage=damage,
        half=bool(re.search(r"half (as much |the )?damage", text)),
        riders=imposed,
        targets=AREA_TARGETS if re.search(r"\beach\b(?! of)", text.partition("failure")[0]) else 1,
        recharge=recharge(name),
        reach=feet(far[1] or far[2]) if (far := _AREA.search(text)) else None,
    )


def says_more(text: str, found: Attack | SaveAction) -> bool:
    """Whether the text has damage, or a sentence after the hit or the failure, that the action may not have."""
    text = tidy(text)
    sentences = re.split(r"hit:|failure:", text, maxsplit=1)[-1].split(". ")
    beyond = [each for each in sentences if not re.search(r"half (as much )?damage|must make|\[\[/", each)]
    return len(_DAMAGE.findall(text)) > len(found.damage) or len(beyond) > 1 + bool(found.riders)


def plain_name(name: str) -> str:
    return name.partition("(")[0].strip(" .")[:80] or "Attack"


def recharge(name: str) -> int | None:
    return int(found[1]) if (found := re.search(r"recharge ([2-6])", name.lower())) else None


def needs_a_victim(text: str) -> bool:
    """Whether a save action is only for someone whom an earlier one has caught."""
    return bool(_NEEDS_A_VICTIM.search(tidy(text).partition("failure")[0]))


def riders_of_a_hit(text: str, save: Ability | None, dc: int | None) -> list[Rider]:
    """A save counts only if it is named before the condition. If it is, and is unknown, nothing is imposed."""
    if not re.search(r"\bsav(e|ing)\b", _IMPOSED.split(tidy(text))[0]):
        return riders(text, None, None)
    return riders(text, save, dc) if save and dc else []


def riders(text: str, save: Ability | None, dc: int | None) -> list[Rider]:
    """The conditions of the first sentence that imposes any. Later ones hang on those."""
    text = tidy(text)
    sentence = next((each for each in text.split(". ") if _IMPOSED.search(each)), "")
    found = _IMPOSED.search(sentence)
    if not found or _CONDITIONAL.search(sentence):
        return []
    details: dict[str, Any] = {"save": save, "dc": dc}
    if size := re.search(rf"({'|'.join(SIZES)}) or smaller", text):
        details["largest"] = size[1]
    if found[1] == "grappled":
        escape = re.search(r"escape dc (\d\d?)", text)
        return [Rider.model_validate(details | {"condition": "grappled", "dc": int(escape[1]) if escape else dc})]
    if re.search(r"until the (start|end) of", sentence):
        details["rounds"] = 1
    elif save and found[1] != "prone":
        details["repeats"] = bool(re.search(r"repeats? the sav|is destroyed", text))
        details["rounds"] = 600 if "1 hour" in sentence else None
    return [Rider.model_validate(details | {"condition": each}) for each in found.groups() if each]


def multiattack(text: str, attacks: Sequence[str]) -> tuple[int, list[str]]:
    """How many attacks an action makes, and their names where those are fixed."""
    sentence = next((each for each in re.split(r"\.(?: |$)", tidy(text)) if re.search(_NUMBER, each)), "")
    text = re.split(r",? or it\b|, or \w+ (?:ranged|with)", sentence)[0]
    fixed: list[str] = []
    for found in re.finditer(rf"{_NUMBER} (?:attacks? )?(?:(?:with|to) (?:its |his |her |their )?)?", text):
        rest = text[found.end() :]
        if names := [name for name in attacks if rest.startswith(name.lower().removesuffix("s"))]:
            fixed += [max(names, key=len)] * _count(found[1])
    if total := re.search(rf"{_NUMBER} (other |melee |ranged |weapon )*attacks?\b(?! with)", text):
        count = _count(total[1]) + (len(fixed) if total[2] == "other " else 0)
    else:
        count = len(fixed) or (_count(first[1]) if (first := re.search(_NUMBER, text)) else 1)
    has_choice = any(f" or {name.lower()}" in text for name in attacks)
    return min(count, 10), fixed if 1 < len(fixed) == count <= 10 and not has_choice else []


def _count(word: str) -> int:
    return _NUMBERS.get(word) or int(word)


def _save(found: re.Match[str]) -> tuple[Ability, int]:
    name = found["of"] or found["ability"]
    return next(each for each in ABILITIES if each == name), int(found["dc"] or found["number"])


def _damage(text: str) -> list[Damage]:
    """The first damage named, and what is added to it with no condition."""
    parts: list[Damage] = []
    end = 0
    for found in _DAMAGE.finditer(text):
        added = re.fullmatch(r" damage,? (plus|and) ", text[end : found.start()])
        conditional = re.match(r" damage (if|when)", text[found.end() :])
        if parts and (not added or conditional):
            break
        parts.append(Damage.model_validate({"dice": (found[1] or found[2]).replace(" ", ""), "type": found[3]}))
        end = found.end()
    return parts[:4]
