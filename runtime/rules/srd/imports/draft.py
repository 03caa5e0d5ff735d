"""A character on its way in from another program. What a sheet can't hold is noted here, and becomes a warning."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from pydantic import ValidationError

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd import monsters, prose, tables
from tablestage.runtime.rules.srd.characters import character
from tablestage.runtime.rules.srd.classes import CLASSES
from tablestage.runtime.rules.srd.imports import casting
from tablestage.runtime.rules.srd.imports.node import Malformed, Node
from tablestage.runtime.rules.srd.levelling import grant
from tablestage.runtime.rules.srd.sheet import Attack, HitPoints, Pool, SaveAction, Sheet
from tablestage.runtime.rules.srd.terms import ABILITIES, CONDITIONS, DAMAGE_TYPES, SIZES, SKILLS, proficiency
from tablestage.runtime.rules.srd.validation import concerns, listed, problems

MOST_ITEMS = 500
LEFT_OUT = "A sheet has no place for these, so they are left out"
NAME_ONLY = "Only the names of these are kept"
_SIZES = {size[0]: size for size in SIZES}


class Draft:
    def __init__(self, source: Node, *, creature: bool) -> None:
        self.source, self.creature = source, creature
        self.name = " ".join(source["name"].text(None).split())
        if not 0 < len(self.name) <= 80:
            raise Malformed(source["name"].path, "A name has 1 to 80 characters.")
        self.description = self.backstory = ""
        self.sheet = Sheet(hit_points=HitPoints(current=1, maximum=1), stat_block=self.name if creature else "")
        self.items: list[pb.Item] = []
        self._multiattack = ""
        self._notes: dict[str, list[str]] = defaultdict(list)

    def note(self, what: str, *names: str) -> None:
        self._notes[what] += names

    def scores(self, node: Node, inner: str = "") -> None:
        for ability in ABILITIES:
            long_first = isinstance(node.value, dict) and "strength" in node.value
            score = node.first(ability, ability[:3]) if long_first else node.first(ability[:3], ability)
            setattr(self.sheet.abilities, ability, (score[inner] if inner else score).integer(1, 30))

    def hit_points(self, maximum: int, current: int | None = None, temporary: int = 0) -> None:
        if current is not None and not 0 <= current <= maximum:
            self.note("Current hit points were brought within the maximum, from", str(current))
        current = maximum if current is None else min(max(current, 0), maximum)
        self.sheet.hit_points = HitPoints(current=current, maximum=maximum, temporary=temporary)

    def kind(self, size: Node, creature_type: Node) -> None:
        if (found := _SIZES.get(size.text("medium")[:1].lower())) is None:
            raise size.wrong(f"This must be one of {', '.join(SIZES)}.")
        self.sheet.size = found
        self.sheet.creature_type = prose.plain_name(creature_type.text("humanoid").partition(",")[0]).lower()

    def challenge(self, node: Node) -> None:
        rating = self.sheet.challenge = node.number(0, 30, 0)
        self.sheet.worth, self.sheet.proficiency_bonus = monsters.worth(rating), proficiency(int(rating))

    def speed(self, speeds: Mapping[str, int]) -> None:
        """A creature goes at its fastest, since nothing else about movement is played."""
        given = {way: feet for way, feet in speeds.items() if feet}
        self.sheet.speed = max(given.values(), default=0) if self.creature else given.get("walk", 30)
        self.note(LEFT_OUT, *(f"{way} speed" for way in given if way != "walk"))

    def bonus(self, name: str, node: Node) -> None:
        """For a saving throw or a skill."""
        key = tables.key(name)
        if ability := next((each for each in ABILITIES if key in (each, each[:3])), None):
            self.sheet.save_bonuses[ability] = node.integer(-20, 40)
        elif skill := next((each for each in SKILLS if tables.key(each) == key), None):
            self.sheet.skill_bonuses[skill] = node.integer(-20, 40)
        else:
            self.note(LEFT_OUT, name)

    def defences(self, field: str, texts: Iterable[str]) -> None:
        """A qualifier, such as "from nonmagical attacks", is dropped with a warning."""
        known = CONDITIONS if field == "condition_immunities" else DAMAGE_TYPES
        kept: list[str] = getattr(self.sheet, field)
        for clause in (clause.strip() for text in texts for clause in text.lower().split(";")):
            words = re.findall(r"\w+", clause)
            kept += [word for word in dict.fromkeys(words) if word in known and word not in kept]
            if set(words) - {*known, "and", "damage"}:
                self.note(f"Only the plain {field.replace('_', ' ')} in these are kept, and always apply", clause)

    def trait(self, name: str, text: str = "") -> None:
        try:
            if "spellcasting" in name.lower() and casting.read(self.sheet, text):
                return
        except ValidationError:
            self.note("These have figures past what a sheet holds", name)
        if (name := prose.plain_name(name)) not in self.sheet.features:
            self.sheet.features.append(name)
            self.note(NAME_ONLY, name)

    def action(self, name: str, text: str) -> None:
        if name.lower().startswith("multiattack"):
            self._multiattack = text
            if re.search(r"\. \w|\buses\b|, or\b", text):
                self.note("Only the first list of attacks is kept from", "Multiattack")
            return
        try:
            self.add(name, prose.action(name, text), text)
        except ValidationError:
            self.note("These have figures past what a sheet holds", name)
            self.trait(name)

    def add(self, name: str, action: Attack | SaveAction | None, text: str) -> None:
        if action is None:
            self.trait(name, text)
            return
        daily = re.search(r"(\d\d?)/day|recharges after", name.lower())
        if isinstance(action, Attack):
            self.sheet.attacks.append(action)
        else:
            self.sheet.save_actions.append(action)
            if daily:
                self.sheet.uses.append(Pool(name=action.name, left=int(daily[1] or 1), most=int(daily[1] or 1)))
        limited = isinstance(action, Attack) and (daily or prose.recharge(name))
        if limited or prose.says_more(text, action):
            self.note("These keep their damage and first condition, but their text may say more", action.name)

    def carry(self, name: str, count: int, value: int = 0, base: str = "") -> None:
        """`base` is the SRD's name for a thing that has one of its own."""
        if len(self.items) >= MOST_ITEMS:
            raise Malformed(self.source.path, f"{self.name} carries over {MOST_ITEMS} kinds of things.")
        if not count:
            return
        entry = tables.named(base) or tables.named(name)
        item = pb.Item(name=name.lower()[:80] or "thing", count=count, value=value)
        if entry:
            bonus = getattr(entry, "bonus", 0)
            usual = tables.goods(f"+{bonus} {entry.name}" if bonus else entry.name, count)
            has_own_name = entry.kind in ("weapon", "armour") and tables.key(name) != tables.key(entry.name)
            item.stats_json, item.value = usual.stats_json, max(value, usual.value)
            item = item if has_own_name else usual
        if same := next(
            (each for each in self.items if (each.name, each.stats_json) == (item.name, item.stats_json)), None
        ):
            same.count = min(10**9, same.count + count)
        else:
            self.items.append(item)

    def of_class(self, name: str, level: int) -> None:
        """Gives what the class brings at that level, but for spells where the sheet has its own."""
        sheet = self.sheet
        sheet.character_class, sheet.level = name.lower()[:80], level
        sheet.proficiency_bonus = proficiency(level)
        if sheet.character_class in CLASSES:
            own = list(sheet.spellcasting.spells) if sheet.spellcasting else []
            sheet.saves = sheet.saves or list(CLASSES[sheet.character_class].saves)
            grant(sheet)
            if sheet.spellcasting and own:
                sheet.spellcasting.spells = own
            elif sheet.spellcasting:
                self.note("No spells were listed, so it has the usual ones", *sheet.spellcasting.spells)

    def finish(self, bookkeeping: Collection[str] = ()) -> pb.Character:
        """`bookkeeping` are the source's keys that say nothing about the character, or repeat other keys."""
        sheet = self.sheet
        if self._multiattack:
            names = [attack.name for attack in sheet.attacks]
            sheet.attacks_per_action, sheet.multiattack = prose.multiattack(self._multiattack, names)
        self.note(LEFT_OUT, *self.source.unread(bookkeeping))
        try:
            sheet = Sheet.model_validate(sheet.model_dump())
        except ValidationError as invalid:
            first = problems(invalid)[0]
            raise Malformed(
                self.source.path, f"{self.name} doesn't fit a sheet, at {first.field}: {first.text}"
            ) from None
        warnings = [
            pb.Finding(field=self.source.path, text=f"{what}: {listed(list(dict.fromkeys(names)))}.")
            for what, names in self._notes.items()
            if names
        ]
        return character(
            sheet,
            self.items,
            name=self.name,
            description=self.description,
            backstory=self.backstory,
            creature=self.creature,
            warnings=warnings + concerns(sheet, self.items, self.creature),
        )
