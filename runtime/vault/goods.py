"""Things, how many there are, who has them, and their prices."""

import re
from collections import Counter
from dataclasses import dataclass

from tablestage.runtime.kernel.names import name_key, singular
from tablestage.runtime.play.reading.amounts import WHOLE, value_of
from tablestage.runtime.vault.census import LONGEST_NAME, Entry, cited
from tablestage.runtime.vault.ledger import Ledger
from tablestage.runtime.vault.notes import Passage

MOST_HELD = 12
PURSE = 10

_METALS = {"cp": "copper", "sp": "silver", "gp": "gold", "pp": "platinum"}
_UNIT = (
    r"(?P<unit>[csgp]p|(?:copper|silver|gold|platinum)(?: (?:piece|coin))?|coin|penny|pennie|pence|shilling|crown|mark"
    r"|florin|ducat|credit|dollar)s?\b"
)
_MONEY = re.compile(rf"(?i)(?<![\w.,/-])(?P<count>{WHOLE}) ?{_UNIT}")
_COUNT = re.compile(
    rf"(?i)^(?:an? )?(?P<a>{WHOLE})(?: ?[x×])? (?!ft|feet|foot|lb|pound|m\b)|(?<!\w)[x×] ?(?P<b>\d{{1,9}})\b"
    r"|\((?P<c>\d{1,9})(?: left| in stock)?\)"
)
_REMARK = re.compile(r" [-–—] |[(:;,.]| for | (?:in|on|under|behind|that|which) ")


@dataclass(frozen=True)
class Lot:
    name: str
    count: int = 1
    price: int = 0
    coin: str = ""


def lot_in(text: str) -> Lot:
    """From "3 candles", "eel pie x4 — 2 sp" or "12 gp". A lot of money has a `coin` and no name."""
    price, coin = 0, ""
    if (money := _MONEY.search(text)) and not re.match(r" (?!each|an? |per |in |apiece)\w", text[money.end() :]):
        unit = money["unit"].lower().split()[0]
        unit = _METALS.get(unit, unit)
        coin = f"{unit} piece" if unit in _METALS.values() else "penny" if unit.startswith("pen") else unit
        price, text = int(value_of(money["count"])), text[: money.start()] + ":" + text[money.end() :]
    counted = _COUNT.search(text)
    count = int(value_of(counted["a"] or counted["b"] or counted["c"])) if counted else 1
    name = _REMARK.split(_COUNT.sub("", text, 1).strip(), maxsplit=1)[0].strip(" -–—")
    name = re.sub(r"(?i)^(?:and )?(?:(?:an?|the|some|her|his|their) )?", "", name)
    if counted and counted["a"] and count > 1:
        head, of, tail = name.partition(" of ")
        before, space, noun = head.rpartition(" ")
        name = f"{before}{space}{singular(noun)}{of}{tail}"
    return Lot(name.lower() if name[1:].islower() else name, count, price, coin)


class Stores:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._things: dict[str, int] = {}
        self._placed: set[int] = set()

    def thing(self, what: Entry | str, passage: Passage | None) -> int:
        ledger = self._ledger
        if isinstance(what, str) and (known := ledger.census.named(what)) and known.kind == "thing":
            what = known
        key = name_key(what if isinstance(what, str) else what.name)
        if key not in self._things and isinstance(what, str):
            self._things[key] = ledger.add("thing", 0, cited(passage) if passage else None, text=what)
        elif key not in self._things and isinstance(what, Entry):
            number = self._things[key] = ledger.enter("thing", what)
            ledger.quote("description", number, what.open("description") or what.open("")[:2], 240)
            ledger.quote("note", number, [each for each in what.passages if each.secrecy and not each.key], 400)
        return self._things[key]

    def stock(self, entry: Entry, seller: int) -> None:
        """What a note lists. A place's wares are sold by whoever is there."""
        ledger, holder = self._ledger, self._ledger.numbers[entry]
        for passage in entry.open("has", "sells")[:MOST_HELD]:
            lot, linked = lot_in(passage.text), ledger.census.linked(passage, "thing")
            if lot.coin and not lot.name and not linked:
                ledger.add("holds", holder, cited(passage), to=self._coin(lot), count=lot.price)
                continue
            is_name = name_key(lot.name) not in ("", "none", "nothing") and len(lot.name.split()) <= 5
            if not (linked or (is_name and len(lot.name) <= LONGEST_NAME)) or not lot.count:
                continue
            if thing := self.thing(linked[0] if linked else lot.name, passage):
                self._placed.add(thing)
                if passage.slot == "sells" and lot.price and seller:
                    terms = {"count": lot.count, "price": lot.price, "coin": self._coin(lot)}
                    ledger.add("sells", seller, cited(passage), to=thing, **terms)
                else:
                    ledger.add("holds", holder, cited(passage), to=thing, count=lot.count)

    def place_the_rest(self) -> None:
        """The things whose own notes say where they are."""
        ledger, held = self._ledger, Counter[Entry]()
        for entry in ledger.census.of("thing"):
            said = ((each, p) for p in (*entry.open("owner"), *entry.open("at")) for each in ledger.census.linked(p))
            for holder, passage in [each for each in said if each[0] in ledger.numbers and each[0].kind != "thing"][:1]:
                held[holder] += 1
                if held[holder] <= MOST_HELD and (thing := self.thing(entry, passage)) not in self._placed:
                    ledger.add("holds", ledger.numbers[holder], cited(passage), to=thing)

    def fill_purse(self, player: int) -> None:
        """Nobody could trade without it. It cites nothing, so it is the operator's gift, and the review says so."""
        claims = self._ledger.claims
        coins = Counter(each.coin for each in claims if each.kind == "sells")
        if coins and not any(each.kind == "holds" and each.of == player and each.to in coins for each in claims):
            self._ledger.add("holds", player, None, to=coins.most_common(1)[0][0], count=PURSE)

    def _coin(self, lot: Lot) -> int:
        if name_key(lot.coin) not in self._things:
            self._things[name_key(lot.coin)] = self._ledger.add("thing", 0, None, text=lot.coin, about="money")
        return self._things[name_key(lot.coin)]
