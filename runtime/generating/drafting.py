"""Writes a part's files. The sentences that a player needs in order to finish are code's, around the model's names."""

from dataclasses import dataclass
from itertools import chain, count
from random import Random
from typing import Any

import regex
import yaml

from tablestage.runtime.generating.fleshing import Described, Flesh, Outline, Person
from tablestage.runtime.generating.plans import Plan
from tablestage.runtime.generating.vetting import Vetting
from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.kernel.names import fold, singular

COIN = "coin"
Data = dict[str, Any]

_WORN = ("battered", "dented", "dusty", "scratched", "stained", "heavy")
_BOXES = ("chest", "crate", "locker", "trunk", "box")


@dataclass(frozen=True)
class Part:
    id: str
    title: str
    is_quest: bool = False
    after: str = ""  # The chapter that must be finished first.
    joins: str = ""  # The id of the place that leads here. The first chapter has none.
    joins_name: str = ""
    is_last: bool = False
    is_tagged: bool = True


def slug(text: str) -> str:
    return "-".join(regex.findall(r"[\p{L}\p{N}]+", fold(text).replace("'", "")))[:48].strip("-")


def document(data: Data, body: str = "") -> str:
    front = yaml.safe_dump(_pruned(data), sort_keys=False, allow_unicode=True, width=116, default_flow_style=False)
    return f"---\n{front}---\n{body}".rstrip() + "\n"


def _pruned(value: Any) -> Any:
    """Without empty keys. It is a copy, so YAML finds nothing to write as an alias."""
    if isinstance(value, dict):
        return {key: _pruned(each) for key, each in value.items() if each or (key, each) == ("portable", False)}
    return [_pruned(each) for each in value] if isinstance(value, list) else value


def _joined(*sentences: str) -> str:
    return " ".join(capitalised(each) for each in sentences if each)


class Draft:
    def __init__(self, part: Part, plan: Plan, flesh: Flesh, vetting: Vetting, dice: Random) -> None:
        self._part, self._plan, self._flesh = part, plan, flesh
        self._places, self._prize = flesh.places, flesh.prize
        self._home, self._sanctum, self._cache = flesh.places[0], flesh.places[-1], flesh.places[plan.cache]
        self._patron, self._keeper = flesh.people[:2]
        self._key = Described(f"{self._sanctum.name} key".lower(), f"It is cut for the door of {self._sanctum.the}.")
        boxes, notes = [f"{worn} {box}" for worn in _WORN for box in _BOXES], [f"{worn} note" for worn in _WORN[2:5]]
        self._box, self._note = (vetting.first_free(dice.sample(names, len(names))) for names in (boxes, notes))
        self._ids: dict[str, str] = {}
        self.home = self._id(self._home.name)

    @property
    def task(self) -> str:
        fetch = f"get {self._prize.the} out of {self._sanctum.the}"
        if self._plan.altar is None:
            return f"{fetch}, and bring it to {self._home.the}"
        return f"{fetch}, and use it at {self._places[self._plan.altar].the}"

    @property
    def hook(self) -> str:
        patron, keeper = self._patron, self._keeper
        lead = f"The way in is locked, and {keeper.name}, at {self._places[keeper.figure.at].the}, knows about the key."
        return _joined(f"{patron.name}, the {patron.role}, needs you to {self.task}.", self._flesh.stakes, lead)

    def campaign(self, premise: str, outline: Outline, tier: str) -> str:
        chapters = [
            {
                "id": f"chapter-{n}",
                "title": title,
                "summary": summary,
                "when": [{"flag": f"chapter-{n}-begun"}] * (n > 1),
            }
            for n, (title, summary) in enumerate(outline.chapters, 1)
        ]
        player = {"name": "Traveller", "role": "adventurer", "stat_block_ref": "Level 1 rogue"}
        player_has = {
            "things": [{"id": COIN, "count": 5}],
            "goals": [{"id": self._own("task"), "text": f"{capitalised(self.task)}."}],
        }
        data = {
            "id": slug(outline.title) or "campaign",
            "title": outline.title,
            "brief": outline.brief,
            "opening": _joined(outline.brief, self.hook),
            "maturity_tier": tier,
            "start": self.home,
            "chapters": chapters,
            "player": player | player_has,
            "things": [{"id": COIN, "name": COIN, "value": 1, "concealed": True}],
        }
        return document(data, f"The premise: {premise}")

    def files(self) -> dict[str, str]:
        part = self._part
        # A side quest is announced by its tag.
        tag = {"side_quest": (slug(part.title) or part.id) * part.is_tagged} if part.is_quest else {"chapter": part.id}
        found = [("locations", self._place(number)) for number in range(len(self._places))]
        found += [("npcs", self._person(each)) for each in self._flesh.people]
        found += [("encounters", each) for each in self._encounters()]
        found = [(folder, {"id": data["id"]} | tag | data) for folder, data in found]
        found += [("encounters", self._opening())] if part.after else []  # It is no part of the chapter that it opens.
        return {
            f"{folder}/{part.id}/{data['id'].removeprefix(f'{part.id}-')}.md": document(data) for folder, data in found
        }

    def _id(self, name: str) -> str:
        if name not in self._ids:
            stem = f"{self._part.id}-{slug(name)}"
            ids = chain([stem], (f"{stem}-{number}" for number in count(2)))
            self._ids[name] = next(id for id in ids if id not in self._ids.values())
        return self._ids[name]

    def _own(self, word: str) -> str:
        """The id of something that has no name."""
        return self._id(f":{word}")

    def _goods(self, thing: Described) -> Data:
        """So that it is "some doubloons", and not "a doubloons"."""
        head = fold(thing.name.partition(" of ")[0].split()[-1])
        return self._thing(thing) | {"plural": thing.name * (singular(head) != head)}

    def _thing(self, thing: Described) -> Data:
        return {"id": self._id(thing.name), "name": thing.name, "description": thing.description}

    @property
    def _clue(self) -> str:
        keeper, box = self._keeper.name, f"the {self._box} at {self._cache.the}"
        if self._flesh.lost:
            lost = self._flesh.lost.the
            return f"{keeper} has {self._key.the}, and will give it for {lost}, which was last seen in {box}."
        if self._plan.way == "price":
            return (
                f"{keeper} sells {self._key.the} for {self._plan.price} coins. There is said to be that much in {box}."
            )
        return f"{keeper} has hidden {self._key.the} in {box}."

    def _place(self, number: int) -> Data:
        place, part, is_sanctum = self._places[number], self._part, number == len(self._places) - 1
        links: list[Data] = [
            {"to": self._id(self._places[each.to].name), "direction": each.direction, "minutes": each.minutes}
            for each in self._plan.sites[number].links
        ]
        if is_sanctum:
            hint = f"{self._keeper.name}, at {self._places[self._keeper.figure.at].the}, knows about its key."
            links[0] |= {"door": f"{place.name} door".lower(), "key": self._id(self._key.name), "locked_hint": hint}
        if number == 0 and part.joins:
            gate = {"id": self._own("gate"), "door": f"{place.name} gate".lower(), "latch": "locked", "sturdy": True}
            gate |= {"locked_hint": "It will open when your present task is done."}
            links.append({"to": part.joins, "minutes": 15} | (gate if part.after else {}))
        things = [self._prize_thing()] if is_sanctum else [self._box_thing()] if number == self._plan.cache else []
        if self._plan.way == "hidden" and number == self._keeper.figure.at:
            things.append(
                self._thing(
                    Described(self._note, f"It says that {self._key.the} is in the {self._box} at {self._cache.the}.")
                )
            )
        findable = [{"text": self._clue, "about": ["key", "clue"]}] * (number == self._keeper.figure.at)
        return self._thing(place) | {
            "proper": place.is_proper,
            "connections": links,
            "things": things,
            "findable": findable,
        }

    def _box_thing(self) -> Data:
        inside = (
            {"id": COIN, "count": self._plan.price}
            if self._plan.way == "price"
            else self._goods(self._flesh.lost or self._key)
        )
        return {"id": self._id(self._box), "name": self._box, "portable": False, "things": [inside]}

    def _prize_thing(self) -> Data:
        if self._plan.altar is None:
            return self._goods(self._prize)
        altar = self._places[self._plan.altar]
        use = {
            "requires": [{"at": self._id(altar.name), "else": f"It is needed at {altar.the}."}],
            "wording": {"actor": "You put {item} to use.", "others": "{actor} puts {item} to use."},
            "effects": [{"flag": f"{self._part.id}-used"}],
        }
        return self._goods(self._prize) | {"cases": {"use": [use]}}

    def _person(self, person: Person) -> Data:
        figure, key, prize = person.figure, self._id(self._key.name), self._prize
        knows = {
            "patron": f"You need someone to {self.task}. {self._keeper.name} knows about the key.",
            "keeper": self._clue.replace(f"{person.name} has", "You have", 1).replace(
                f"{person.name} sells", "You sell", 1
            ),
            "witness": self._clue,
            "rival": f"You don't want {self._patron.name} to have {prize.the}, which is kept in {self._sanctum.the}.",
        }
        data: Data = {
            "id": self._id(person.name),
            "name": person.name,
            "role": person.role,
            "pronoun": figure.pronoun,
            "location": self._id(self._places[figure.at].name),
            "description": person.description,
            "character": person.character,
            "samples": [{"heard": "Hello.", "reply": f'"{person.greeting}"'}] * bool(person.greeting),
            "goals": [person.goal],
            "knows": [{"text": knows[figure.part], "about": ["key", "help", "job", "work"]}],
            "secrets": [
                {"text": person.secret, "about": ["secret", "hiding"], "trust": 2, "until": f"{self._part.id}-done"}
            ],
        }
        if figure.part != "keeper" or self._plan.way == "hidden":
            return data
        lost = self._flesh.lost and self._id(self._flesh.lost.name)
        data |= {
            "things": [self._thing(self._key)],
            "offers": [{"gives": key, "wants": lost or COIN, "price": 1 if lost else self._plan.price}],
        }
        handed = [
            {"transfer": key, "from": data["id"], "to": "actor"},
            {"tell": f"{person.name} hands over {self._key.the}."},
        ]
        swap = {"when": [{"same": "item", "as": lost}, {"holds": key, "who": data["id"]}], "effects": handed}
        return data | ({"cases": {"give": [swap]}} if lost else {})

    def _encounters(self) -> list[Data]:
        part, flesh, prize = self._part, self._flesh, self._id(self._prize.name)
        is_hidden, at_keeper = self._plan.way == "hidden", self._id(self._places[self._keeper.figure.at].name)
        lead = (
            f"{self._keeper.name} has left the {self._note} lying where anyone could read it."
            if is_hidden
            else self._clue
        )
        back = [{"holds": prize}, {"at": self.home}]
        finish: Data = {
            "id": self._own("finish"),
            "when": back if self._plan.altar is None else [{"flag": f"{part.id}-used"}],
            "text": _joined(
                flesh.ending,
                f"You have done what {self._patron.name} asked.",
                "" if part.is_last else f"Here ends “{part.title}”.",
            ),
            "effects": [{"flag": f"{part.id}-done"}, *([] if part.joins else [{"discharge": self._own("task")}])],
            "ending": part.title if part.is_last else "",
        }
        onward = (
            f"bring it to {self._home.the}"
            if self._plan.altar is None
            else f"use it at {self._places[self._plan.altar].the}"
        )
        meeting = {
            "id": self._own("meeting"),
            "location": self.home,
            "text": self.hook,
            "effects": [{"state": f"You are to {self.task}."}],
        }
        return [
            *([meeting] if part.joins else []),
            {"id": self._own("lead"), "location": at_keeper, "text": lead},
            {
                "id": self._own("omen"),
                "location": self._id(self._cache.name),
                "text": _joined(flesh.omen, f"The {self._box} catches your eye."),
            },
            {"id": self._own("alarm"), "when": [{"holds": prize}], "text": _joined(flesh.alarm, f"Now {onward}.")},
            *(self._challenge(each) for each in flesh.people if each.figure.part == "rival"),
            finish,
        ]

    def _challenge(self, rival: Person) -> Data:
        who, prize = self._id(rival.name), self._prize
        return {
            "id": self._own("challenge"),
            "location": self._id(self._sanctum.name),
            "when": [{"holds": self._id(prize.name)}, {"status": who, "is": "able"}],
            "text": f"{rival.name}, the {rival.role}, sees you, and wants {prize.the} kept from {self._patron.name}.",
            "effects": [{"move": who, "to": "here"}, {"sway": who, "by": -2, "because": f"took {prize.the}"}],
        }

    def _opening(self) -> Data:
        part = self._part
        return {
            "id": self._own("way-opens"),
            "when": [{"flag": f"{part.after}-done"}],
            "text": f"Word comes from {self._patron.name}. The way from {part.joins_name} to {self._home.the} is open.",
            "effects": [{"latch": self._own("gate"), "to": "open"}, {"flag": f"{part.id}-begun"}],
        }
