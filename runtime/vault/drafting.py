"""Drafts a world from a vault."""

from dataclasses import dataclass
from itertools import cycle

from tablestage.config.errors import UserError
from tablestage.runtime.kernel.names import name_key
from tablestage.runtime.vault.asking import HOME, Asker
from tablestage.runtime.vault.census import Census, Entry, cited
from tablestage.runtime.vault.conventions import label
from tablestage.runtime.vault.describing import describe_people, describe_places
from tablestage.runtime.vault.draft import RUMOUR, Draft
from tablestage.runtime.vault.folder import Vault
from tablestage.runtime.vault.goods import Stores
from tablestage.runtime.vault.ledger import Ledger
from tablestage.runtime.vault.mapping import choose_places, lay_ways, ways_of
from tablestage.runtime.vault.notes import Passage
from tablestage.runtime.vault.revising import joined_up

Home = tuple[Entry, Passage]


@dataclass(frozen=True)
class Wanted:
    places: int = 12
    people: int = 10
    start: str = ""


async def draft_from(vault: Vault, asker: Asker, wanted: Wanted) -> Draft:
    census = Census(vault)
    await census.complete(asker, wanted.places, wanted.people)
    if not census.of("place"):
        raise UserError("None of these notes is about a place. Tag some with #place, or put them in a folder Places.")
    ledger, homes, ways = Ledger(census), _homes(census), ways_of(census)
    overview, part = _overview(census), next(iter(census.of("player")), None)
    start, why = _start(census, wanted.start, overview, part, homes)
    places = choose_places(census, ways, start, wanted.places)
    people = _choose_people(census, homes, places, part)[: wanted.people]
    for chosen, most, what in ((places, wanted.places, "places"), (people, wanted.people, "people")):
        ledger.warnings += [f"You asked for {most} {what}, and the notes have {len(chosen)}."] * (len(chosen) < most)

    campaign = ledger.enter("campaign", overview) if overview else ledger.add("campaign", 0, None, text=vault.root.name)
    player = ledger.enter("player", part) if part else ledger.add("player", 0, None, text="Traveller")
    for entry in (*places, *people):
        ledger.enter("place" if entry.kind == "place" else "person", entry)
    ledger.add("at", player, cited(why) if why else None, to=ledger.numbers[start])
    where = await _settle(ledger, asker, people, places, homes)
    local = await describe_places(ledger, asker, places)
    await describe_people(ledger, asker, [*people, *filter(None, [part])])
    _inform(ledger, where, local)
    _frame(ledger, campaign, player, overview, start)

    stores = Stores(ledger)
    lay_ways(ledger, stores, ways)
    for entry in (*places, *people, *filter(None, [part])):
        sellers = [entry] if entry in people else [each for each in people if where[each] is entry]
        stores.stock(entry, ledger.numbers[sellers[0]] if sellers else 0)
    stores.place_the_rest()
    stores.fill_purse(player)
    claims, warnings = tuple(ledger.claims), tuple(ledger.warnings)
    return joined_up(Draft(vault=vault.root.name, notes=len(vault.notes), claims=claims, warnings=warnings))


def _overview(census: Census) -> Entry | None:
    titles = ("readme", "index", label(census.vault.root.name))
    named = [each for each in census.entries if not each.note.folders and label(each.note.title) in titles]
    candidates = [*census.of("campaign"), *(each for each in named if each.kind in ("", "aside", "lore"))]
    return min(candidates, key=lambda each: (not each.open("start"), len(each.note.folders)), default=None)


def _homes(census: Census) -> dict[Entry, Home]:
    """Where the notes say that people are: their own note first, then a place's list."""
    homes: dict[Entry, Home] = {}
    for person in (*census.of("person"), *census.of("player")):
        for passage in person.open("at"):
            for place in census.linked(passage, "place"):
                homes.setdefault(person, (place, passage))
    for place in census.of("place"):
        for passage in place.open("people", "owner"):
            for person in census.linked(passage, "person"):
                homes.setdefault(person, (place, passage))
    return homes


def _start(
    census: Census, given: str, overview: Entry | None, part: Entry | None, homes: dict[Entry, Home]
) -> tuple[Entry, Passage | None]:
    places = census.of("place")
    if given:
        if (place := census.named(given)) is None or place.kind != "place":
            raise UserError(f"No place is called {given!r}. There are: {', '.join(p.name for p in places[:20])}.")
        return place, None
    said = [(place, p) for p in (overview.open("start") if overview else ()) for place in census.linked(p, "place")]
    if said := said + ([homes[part]] if part in homes else []):
        return said[0]
    lived_in = {place for place, _ in homes.values()}
    return min(places, key=lambda each: each not in lived_in), None


def _choose_people(census: Census, homes: dict[Entry, Home], places: list[Entry], part: Entry | None) -> list[Entry]:
    """Someone at the start, then those who belong in the chosen places, the best-linked first."""
    people = [*{name_key(each.name): each for each in reversed(census.of("person"))}.values()][::-1]
    people = [each for each in people if name_key(each.name) != name_key(part.name if part else "Traveller")]
    first = next((each for each in people if each in homes and homes[each][0] is places[0]), None)
    return sorted(people, key=lambda each: (each is not first, each in homes and homes[each][0] not in places))


async def _settle(
    ledger: Ledger, asker: Asker, people: list[Entry], places: list[Entry], homes: dict[Entry, Home]
) -> dict[Entry, Entry]:
    census, numbers = ledger.census, ledger.numbers
    options: dict[Entry, dict[Entry, Passage | None]] = {}
    for person in people:
        own = {place: p for p in person.open("", "role") for place in census.linked(p, "place") if place in places}
        seen = {place: p for place in places for p in place.open("", "description") if person in census.linked(p)}
        stated = dict([homes[person]]) if person in homes and homes[person][0] in places else {}
        options[person] = dict([*(stated or own or seen).items()][:6]) or dict.fromkeys(places[:8])
    unsure = [each for each in people if len(options[each]) > 1]
    asked = [(f"{each.name}: {each.gist}", [place.name for place in options[each]]) for each in unsure]
    answers = dict(zip(unsure, await asker.ask(HOME, asked), strict=True))
    where = {}
    for person, each in options.items():
        place = where[person] = next(place for place in each if answers.get(person, place.name) == place.name)
        cite = cited(passage) if (passage := each[place]) else None
        origin = "model" if person in answers else "note" if cite else "default"
        ledger.add("at", numbers[person], cite, to=numbers[place], origin=origin)
    return where


def _inform(ledger: Ledger, where: dict[Entry, Entry], local: dict[Entry, list[Passage]]) -> None:
    """People know their own place, a little of what their notes link to, and a share of the rumours."""
    census = ledger.census
    for person, place in where.items():
        number = ledger.numbers[person]
        ledger.quote("knows", number, local[place], 500, about=place.name)
        linked = (each for passage in person.passages if not passage.secrecy for each in census.linked(passage))
        for other in [each for each in dict.fromkeys(linked) if each.kind in ("lore", "thing")][:4]:
            ledger.quote("knows", number, other.open("", "brief")[:2], 300, about=other.name)
    told = (entry.open("", "knows") for entry in census.of("rumour"))
    rumours = [each for lines in told for each in [line for line in lines if line.listed] or lines]
    for rumour, person in zip(rumours[: 3 * len(where)], cycle(where), strict=False):
        ledger.quote("knows", ledger.numbers[person], [rumour], 0, about=RUMOUR)


def _frame(ledger: Ledger, campaign: int, player: int, overview: Entry | None, start: Entry) -> None:
    if overview:
        ledger.quote("brief", campaign, overview.open("brief") or overview.open("description", "")[:2], 260)
        ledger.quote("opening", campaign, overview.open("opening") or overview.open("description"), 1200)
        ledger.quote("tone", campaign, overview.open("tone")[:1], 0)
        ledger.quote("line", campaign, overview.open("line"), 2000)
        ledger.quote("veil", campaign, overview.open("veil"), 2000)
    quests = [each for quest in ledger.census.of("quest") for each in quest.open("goal")[:1]]
    ledger.quote("goal", player, [*(overview.open("goal") if overview else ()), *quests][:2], 300)
    if not ledger.has("brief", campaign):
        ledger.add("brief", campaign, None)
    if not ledger.has("opening", campaign):
        ledger.add("opening", campaign, None, text=f"You are a stranger here, and have just come to {start.name}.")
    if not ledger.has("goal", player):
        ledger.add("goal", player, None, text="Meet the people here, and find out what troubles them.")
