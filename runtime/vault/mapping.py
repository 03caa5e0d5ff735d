"""Chooses the places, and finds the ways between them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tablestage.runtime.kernel.names import name_key
from tablestage.runtime.kernel.things import DIRECTIONS
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.amounts import NUMBER, value_of
from tablestage.runtime.vault.census import Census, Entry, cited
from tablestage.runtime.vault.goods import Stores
from tablestage.runtime.vault.ledger import Ledger
from tablestage.runtime.vault.markup import LINK
from tablestage.runtime.vault.notes import Passage

LISTED, NESTED, TOLD, MENTIONED = range(4)  # How sure a way is. The last is used only to join the map up.

_DOOR = re.compile(r"(?i)(?:\b(\w+) )?\b((?:trap)?door|gate|hatch|grate|grille|portcullis)\b")
_LOCKED = re.compile(r"(?i)(?<!never )(?<!not )(?<!n't )(?<!rarely )\b(?:pad)?locked\b")
_KEY = re.compile(r"(?i)\b(\w+ key)\b")
_LEADS = re.compile(r"(?i)\b(?:leads?|connects?|opens? (?:on|in)to|(?:goes|runs|climbs|drops) (?:\w+ )?(?:in)?to)\b")
_DIRECTION = re.compile(r"(?i)(?<![\w-])(north|south|east|west|up|down)(?:stairs|wards?)?(?![\w-]| of| from)")
_TIME = re.compile(rf"(?<!\w)({NUMBER})[ -]?(min|hour)")


@dataclass(frozen=True)
class Way:
    sureness: int
    start: Entry
    end: Entry
    passage: Passage | None = None


def ways_of(census: Census) -> list[Way]:
    """The surest first, and of those the ones with a lock or a door."""

    def rank(way: Way) -> tuple[bool, int, bool]:
        text = way.passage.text if way.passage and way.sureness < MENTIONED else ""
        return not _LOCKED.search(text), way.sureness, not _DOOR.search(text)

    return sorted((way for place in census.of("place") for way in _ways_from(census, place)), key=rank)


def _ways_from(census: Census, place: Entry) -> Iterator[Way]:
    for passage in (each for each in place.passages if not each.secrecy):
        ends = [each for each in census.linked(passage, "place") if each is not place]
        told = TOLD if _LEADS.search(passage.text) else MENTIONED
        yield from (Way({"ways": LISTED, "at": NESTED}.get(passage.slot, told), place, end, passage) for end in ends)
    outer = (census.named(folder) for folder in reversed(place.note.folders))
    if around := next((each for each in outer if each and each.kind == "place" and each is not place), None):
        yield Way(MENTIONED, place, around)


def choose_places(census: Census, ways: list[Way], start: Entry, most: int) -> list[Entry]:
    """Outwards from the start, the best-linked first, so that what is chosen hangs together."""
    rank = {place: number for number, place in enumerate(census.of("place"))}
    near = defaultdict[Entry, list[tuple[bool, Entry]]](list)
    for way in ways:
        near[way.start].append((way.sureness == MENTIONED, way.end))
        near[way.end].append((way.sureness == MENTIONED, way.start))
    chosen = {name_key(start.name): start}
    edge = [*near[start]]
    while len(chosen) < min(most, len(rank)):
        edge = [each for each in edge if name_key(each[1].name) not in chosen]
        options = edge or [(True, each) for each in rank if name_key(each.name) not in chosen]
        if not options:
            break
        place = min(options, key=lambda each: (each[0], rank[each[1]]))[1]
        chosen[name_key(place.name)] = place
        edge += near[place]
    return [*chosen.values()]


def lay_ways(ledger: Ledger, stores: Stores, ways: list[Way]) -> None:
    numbers, laid = ledger.numbers, set[frozenset[Entry]]()
    within = {(way.start, way.end) for way in ways if way.sureness == NESTED}
    group = {place: {place} for place in numbers}
    for way in (each for each in ways if each.start in numbers and each.end in numbers):
        ends = frozenset((way.start, way.end))
        # A room that lists its own ways isn't also one step from whatever it is part of.
        if ends in laid or (way.sureness in (NESTED, MENTIONED) and way.end in group[way.start]):
            continue
        details = _details(ledger, stores, way.passage) if way.passage and way.sureness in (LISTED, TOLD) else {}
        if (way.start, way.end) in within or (way.end, way.start) in within:
            details.setdefault("direction", "out" if (way.start, way.end) in within else "in")
        cite = cited(way.passage) if way.passage else None
        if ledger.add("way", numbers[way.start], cite, to=numbers[way.end], **details):
            laid.add(ends)
            joined = group[way.start] | group[way.end]
            group |= dict.fromkeys(joined, joined)


def _details(ledger: Ledger, stores: Stores, passage: Passage) -> dict[str, Any]:
    if len(ledger.census.linked(passage, "place")) > 1:
        return {}  # Which of them a door belongs to is anyone's guess.
    words = f"{passage.key} {re.sub(LINK, '', passage.span) if passage.line and not passage.key else passage.text}"
    for place in ledger.census.linked(passage, "place"):  # The North Gate is neither north nor a gate.
        words = words.replace(place.name, "")
    details: dict[str, Any] = {}
    if direction := _DIRECTION.search(words):
        details["direction"] = next(each for each in DIRECTIONS if each == direction[1].lower())
    if time := _TIME.search(words.lower()):
        minutes = value_of(time[1]) * (60 if time[2] == "hour" else 1)
        details |= {"minutes": int(minutes)} if minutes and minutes.denominator == 1 else {}
    if door := _DOOR.search(words):
        sort = (door[1] or "").lower()
        plain = not sort or sort in w.FUNCTION_WORDS or sort.endswith("locked")
        details["text"] = door[2].lower() if plain else door[0].lower()
    if _LOCKED.search(words):
        keys: list[Entry | str] = [*ledger.census.linked(passage, "thing")]
        keys += (each.lower() for each in _KEY.findall(passage.text) if each.split()[0].lower() not in w.FUNCTION_WORDS)
        details |= {"locked": True, "key": stores.thing(keys[0], passage) if keys else 0}
    return details
