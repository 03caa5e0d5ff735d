"""A Foundry creature's weapon or feature as an action. Since dnd5e 4.0 its figures are in the item's `activities`."""

import re

from pydantic import ValidationError

from tablestage.runtime.rules.srd import prose
from tablestage.runtime.rules.srd.imports.draft import Draft
from tablestage.runtime.rules.srd.imports.markup import from_html
from tablestage.runtime.rules.srd.imports.node import Node
from tablestage.runtime.rules.srd.sheet import Attack, Damage, SaveAction, Sheet
from tablestage.runtime.rules.srd.terms import ABILITIES, Ability

_ABILITY = {ability[:3]: ability for ability in ABILITIES}
_ATTACKS = ("mwak", "rwak", "msak", "rsak")


class _Unplayable(Exception):
    """A formula that needs Foundry to work it out."""


def system_of(document: Node) -> Node:
    return document.first("system", "data")


def add(draft: Draft, item: Node) -> None:
    about = system_of(item)
    name, text = item["name"].text(None) + _limit(about), from_html(about["description.value"].text())
    if name.lower().startswith("multiattack"):
        draft.action(name, re.sub(r"\[\[/item ([^][]*)\]\]", r"\1", text))
    elif "spellcasting" in name.lower() and draft.sheet.spellcasting:
        draft.trait(name)
    else:
        try:
            action = _Figures(draft.sheet, about).action(name, text)
        except (_Unplayable, ValidationError):
            draft.action(name, text)
        else:
            draft.add(name, action, text)


def _limit(about: Node) -> str:
    recoveries = about["uses.recovery"].each() if isinstance(about["uses.recovery"].value, list) else []
    rolled = next((each["formula"] for each in recoveries if each["period"].text() == "recharge"), None)
    if least := (rolled or about["recharge.value"]).text():
        return f" (Recharge {least})"
    return f" ({uses}/Day)" if (uses := about["uses.max"].text()) not in ("", "0") else ""


class _Figures:
    def __init__(self, sheet: Sheet, about: Node) -> None:
        self._sheet, self._about = sheet, about
        activities = {each["type"].text(): each for each in reversed(about["activities"].fields().values())}
        old = about["actionType"].text()
        self._attack = activities.get("attack") or (about if old in _ATTACKS else None)
        self._saving = activities.get("save") or (about if about["save.ability"] else None)
        reach = self._attack["attack.type.value"].text() if self._attack else ""
        kind = about.first("type.value", "weaponType").text()
        self._ranged = reach == "ranged" or old in ("rwak", "rsak") or (not reach and kind.endswith("R"))

    def action(self, name: str, text: str) -> Attack | SaveAction | None:
        main = self._attack or self._saving
        if not main or main["activation.type"].text("action") not in ("action", "attack"):
            return None
        title, (save, dc) = prose.plain_name(name), self._save()
        damage = self._damage(main)
        riders = (prose.riders_of_a_hit if self._attack else prose.riders)(text, save, dc)
        if self._attack:
            bonus = self._sum(main.first("attack.bonus", "attackBonus").text())[1]
            if not main["attack.flat"].value:
                trained = self._about["proficient"].value not in (0, False)
                bonus += self._modifier() + self._magic() + self._sheet.proficiency_bonus * trained
            attack = Attack(name=title, bonus=bonus, damage=damage, ranged=self._ranged, riders=riders)
            attack.reach = prose.feet(self._about["range.value" if self._ranged else "range.reach"].value)
            attack.long_range = prose.feet(self._about["range.long"].value) if self._ranged else None
            return attack
        if not (save and dc and (damage or riders)) or prose.needs_a_victim(text):
            return None
        shape = main.first("target.template.type", "target.type").text()
        return SaveAction(
            name=title,
            save=save,
            dc=dc,
            damage=damage,
            half=bool(damage) and (main["damage.onSave"].text() == "half" or "half" in text.lower()),
            riders=riders,
            targets=1 if shape in ("", "creature", "enemy", "self") else prose.AREA_TARGETS,
            recharge=prose.recharge(name),
        )

    def _modifier(self) -> int:
        scores, properties = self._sheet.abilities, self._about["properties"]
        named = (self._attack or self._about).first("attack.ability", "ability").text()
        if named == "none":
            return 0
        if named in _ABILITY:
            return scores.modifier(_ABILITY[named])
        if (named == "spellcasting" or self._about["actionType"].text().endswith("sak")) and self._sheet.spellcasting:
            return scores.modifier(self._sheet.spellcasting.ability)
        listed = isinstance(properties.value, list)
        if any(each.value == "fin" for each in properties.each()) if listed else properties["fin"].value:
            return max(scores.modifier("strength"), scores.modifier("dexterity"))
        return scores.modifier("dexterity" if self._ranged else "strength")

    def _magic(self) -> int:
        return self._sum(self._about["magicalBonus"].text())[1]

    def _save(self) -> tuple[Ability | None, int | None]:
        abilities = self._saving["save.ability"].several() if self._saving else []
        if not (self._saving and abilities):
            return None, None
        save = self._saving["save"]
        newer = isinstance(save["dc"].value, dict)
        way, casting = save["dc.calculation" if newer else "scaling"].text(), self._sheet.spellcasting
        basis = casting.ability if casting and way.startswith("spell") else _ABILITY.get(way)
        if basis:
            dc = 8 + self._sheet.proficiency_bonus + self._sheet.abilities.modifier(basis)
        else:
            dc = self._sum(save["dc"].inner("formula").text())[1]
        if not dc:
            raise _Unplayable
        return _ABILITY.get(abilities[0].text()), dc

    def _damage(self, main: Node) -> list[Damage]:
        parts = [self._part(each) for each in main["damage.parts"].each()]
        if main["damage.includeBase"].value and (base := self._part(self._about["damage.base"]))[0]:
            adds_ability = "d" in base[0].partition("@")[0] and "@mod" not in base[0]
            parts.insert(0, (f"{base[0]}+{self._magic()}" + "+@mod" * adds_ability, base[1]))
        damage = []
        for formula, kind in parts:
            dice, bonus = self._sum(formula)
            written = f"{dice}{bonus:+}".removesuffix("+0") if dice else str(bonus)
            damage.append(Damage.model_validate({"dice": written, "type": kind}))
        return damage

    def _part(self, part: Node) -> tuple[str, str]:
        if isinstance(part.value, list):
            formula, kind, *_ = [each.text() for each in part.each()] + ["", ""]
            return formula, kind
        kind = next((each.text() for each in part["types"].each()), "")
        if part["custom.enabled"].value:
            return part["custom.formula"].text(), kind
        dice = f"{part['number'].text('1')}d{part['denomination'].text()}" if part["denomination"].value else ""
        return "+".join(filter(None, (dice, part["bonus"].text()))), kind

    def _sum(self, formula: str) -> tuple[str, int]:
        """Its dice, and the rest added up."""
        known = {f"@abilities.{short}.mod": self._sheet.abilities.modifier(each) for short, each in _ABILITY.items()}
        known |= {"@mod": self._modifier(), "@prof": self._sheet.proficiency_bonus}
        dice, total = "", 0
        for term in filter(None, re.sub(r"\[[^][]*\]|\s", "", formula).replace("-", "+-").split("+")):
            sign, term = (-1, term[1:]) if term.startswith("-") else (1, term)
            if re.fullmatch(r"\d+d\d+", term) and sign > 0 and not dice:
                dice = term
            elif term in known or re.fullmatch(r"[0-9]{1,3}", term):
                total += sign * (known[term] if term in known else int(term))
            else:
                raise _Unplayable
        return dice, total
