"""Places and encounters, from their notes: what shows, what can be found, and who or what turns up."""

from collections import defaultdict

import regex

from tablestage.runtime.content.adapting.draft import Draft
from tablestage.runtime.content.adapting.entries import Entry, listed, slug
from tablestage.runtime.content.adapting.naming import called, calls, title
from tablestage.runtime.content.adapting.parts import first_chapter, part_of, party_size
from tablestage.runtime.content.notes import cues
from tablestage.runtime.content.notes.addressing import addressed, naming
from tablestage.runtime.content.notes.creatures import Creatures, creatures_in, stat_block_named
from tablestage.runtime.content.notes.findings import findings_in, told
from tablestage.runtime.content.notes.scenery import NAMING
from tablestage.runtime.content.notes.sentences import Sentence, finished, has
from tablestage.runtime.content.notes.showing import Showing
from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.rules.srd import monsters

_THE_PARTY = regex.compile(r"(?i)\bthe (?:party|characters|adventurers|heroes)\b(?!['’] )")
_POINTER = regex.compile(r"^[^.;—]{0,60}\(see `?npcs/")  # It only says who is here.
_BY = regex.compile(r"\b(?:by|to|for|from) $")
_FROM_AFAR = regex.compile(
    r"['’]s\b| (?:wants|would|had|knows|hopes|needs|learns|hears|(?:has )?(?:sent|hired|paid))\b"
)
_LEAD_IN = regex.compile(r"(?i)(?:triggers?|fires|happens|occurs|begins)\b|(?:in|at) the [\w -]{1,30}\.$")


def furnish(draft: Draft, start: Entry) -> None:
    residents: defaultdict[Entry | None, list[Entry]] = defaultdict(list)
    for person in draft.people:
        residents[draft.place_of(person)].append(person)
    staged = {(draft.place_of(each), some.stat_block) for each in draft.encounters for some in _extras(draft, each)}
    for place in draft.places:
        if not place.is_derived or "description" in place.data:
            continue
        seen = _described(draft, place, residents[place])
        place.data["description"] = (
            " ".join(seen.values()) or f"You see nothing remarkable about {called(place, is_person=False)}."
        )
        if place.sentences and not seen:
            problem = "nothing in these notes is safe to show. Open them with what anyone sees, or add a `description`."
            draft.problems.warnings.append(place.spot.error(problem))
        rest = [each for each in place.sentences if seen.get(each) != finished(each.text)]
        rest = [each for each in rest if told(each.text) != seen.get(each) and not _POINTER.search(each.text)]
        findings = sorted(findings_in(rest), key=lambda each: not each.hidden)
        place.add("findable", *(each.as_fact() for each in findings))
        for person in residents[place]:
            person.add("knows", *(each.text for each in findings if has(each.text, cues.HEARSAY) and not each.hidden))
        known = {monsters.find(str(person.data.get("stat_block_ref", ""))) for person in residents[place]}
        for some in creatures_in(place.sentences) if place.sentences else ():
            if (place, some.stat_block) not in staged and (some.count > 1 or some.stat_block not in known):
                _inhabit(draft, place, some, is_start=place is start)


def _described(draft: Draft, place: Entry, residents: list[Entry]) -> dict[Sentence, str]:
    """People come and go, so it names only its own, and only if nothing else would do."""
    own = frozenset(word for word in slug(f"{place.data.get('name', '')} {place.id}").split("-") if len(word) > 3)
    seen = Showing((draft.anyone,), own_words=own).of(place.sentences)
    if seen or not residents or not place.sentences:
        return seen
    absent = naming(name for person in draft.people if person not in residents for name in calls(person))
    return Showing((absent,), own_words=own).of(place.sentences)


def _inhabit(draft: Draft, place: Entry, some: Creatures, *, is_start: bool) -> None:
    """Creatures that hide come out when they are found. Any others are there when the first player is."""
    name, text = f"{place.id}: {some.name}", some.sentence.text
    near = " ".join(each.text for each in place.sentences if each.paragraph == some.sentence.paragraph)
    fights = has(near, cues.FIGHT) and not has(near, cues.PARLEY)
    is_hidden = has(text, cues.SECRET, cues.CHECK, cues.UNSEEN, cues.HIDING, NAMING) or not some.sentence.is_open
    if is_hidden or not has(text, cues.PRESENT, cues.FIGHT):
        facts = [each for each in listed(place.data.get("findable")) if isinstance(each, dict)]
        if fact := next((each for each in facts if some.name[:-1] in str(each["text"]).lower()), None):
            draft.arm(
                place, name, [{"knows": fact.setdefault("id", name)}, {"at": place.id}], [*some.arrival(hostile=fights)]
            )
    else:
        hostile = fights and not is_start and not has(near, cues.CONDITION)
        draft.arm(place, name, [{"at": place.id}], [*some.arrival(hostile=hostile)])


def situate(draft: Draft) -> None:
    """An encounter with no place of its own happens where the first person in it stands, or where its notes say."""
    for encounter in draft.encounters:
        is_placed = not encounter.is_derived or encounter.data.keys() & {"location", "when"}
        encounter.is_derived &= not encounter.data.keys() & {"text", "effects", "ending"}
        if not is_placed:
            homes = (draft.place_of(person) for id in encounter.extras.involves if (person := draft.people.get(id)))
            said = f"-{slug(encounter.id)}-{slug(encounter.body)}-"
            mentioned = (place for place in draft.places if f"-{slug(place.id)}-" in said)
            if place := next(filter(None, homes), None) or next(mentioned, None):
                encounter.data["location"] = place.id
            elif draft.problems.forgiving:
                nowhere = encounter.spot.error("an encounter needs a `location` or a `when`.")
                draft.problems.doubt(nowhere, "Until then it never happens.")
                encounter.add("when", {"flag": f"start:{encounter.id}"})


def direct(draft: Draft, start: Entry) -> None:
    """Gives each encounter its conditions, its text and its arrivals."""
    first = first_chapter(draft)
    for encounter in draft.encounters:
        extras, place = encounter.extras, draft.place_of(encounter)
        if extras.min_players > extras.max_players > 0:
            never = encounter.spot.at("max_players").error("`max_players` is below `min_players`. Raise it.")
            draft.problems.doubt(never, "Until then the encounter never happens.")
        if encounter.data.keys() & {"location", "when"}:
            encounter.add("when", *party_size(encounter))
        _summon(draft, encounter, place)
        fights = has(f"{slug(encounter.id)} {encounter.body}", cues.FIGHT)
        is_calm = has(slug(encounter.id), cues.PARLEY) or (place is start and part_of(encounter) in ("", first))
        if encounter.is_derived:
            events = [each for each in encounter.sentences if not _LEAD_IN.match(each.text)]
            seen = Showing(is_event=True, worded=_to_the_party).of(events)
            if text := " ".join(seen.values()) or finished(title(encounter)) * (not has(title(encounter), cues.SECRET)):
                encounter.data["text"] = text
            if place and part_of(encounter) in ("", first, part_of(place)):
                checks = findings_in([each for each in encounter.sentences if _is_a_search(each)])
                place.add("findable", *(each.as_fact() for each in checks))
        for some in _extras(draft, encounter):
            waits = has(some.sentence.text, cues.PARLEY, cues.CONDITION) or some.sentence.under(cues.CONDITION)
            is_told = some.name[:-1] in str(encounter.data.get("text")).lower()
            encounter.add("effects", *some.arrival(hostile=fights and not is_calm and not waits)[is_told:])


def _summon(draft: Draft, encounter: Entry, place: Entry | None) -> None:
    """Those involved come from wherever they are, and are home again by the time that a player is."""
    for index, id in enumerate(_involved(draft, encounter)):
        if not draft.people.get(id) and (draft.places.get(id) or stat_block_named(id)):
            continue
        person = draft.people.find(encounter.spot.at("involves", index), id, "It goes ahead without them.")
        if person is None or "members" in person.data or (place and draft.place_of(person) is place):
            continue
        if encounter.is_derived and draft.place_of(person) and _is_only_behind_it(person, encounter):
            continue
        arrives = {"tell": capitalised(f"{called(person)} is here."), "to": "party"}
        came = {"flag": f"{encounter.id} brought {person.id}"}
        began, able = {"flag": f"{encounter.id} began"}, {"status": person.id, "is": "able"}
        encounter.add("effects", began)
        draft.arm(
            encounter,
            came["flag"],
            [began, able],
            [{"move": person.id, "to": place.id if place else "here"}, arrives, came],
        )
        if home := draft.place_of(person):
            back = [{"move": person.id, "to": home.id}, arrives]
            away = {"at": home.id, "who": person.id, "not": True}
            draft.arm(
                encounter, f"{person.id} returns from {encounter.id}", [came, {"at": home.id}, away, able], [*back]
            )


def _is_only_behind_it(person: Entry, encounter: Entry) -> bool:
    """The notes name them only as the one who sent the others, or who will hear of it."""
    text = " ".join(each.text for each in encounter.sentences)
    mentions = list(naming(calls(person)).finditer(text))
    return bool(mentions) and all(
        _BY.search(text, max(0, each.start() - 6), each.start()) or _FROM_AFAR.match(text, each.end())
        for each in mentions
    )


def _involved(draft: Draft, encounter: Entry) -> list[str]:
    ids = encounter.extras.involves
    return [each.strip() for each in ids[0].split(",")] if len(ids) == 1 and not draft.people.get(ids[0]) else ids


def _extras(draft: Draft, encounter: Entry) -> list[Creatures]:
    """The creatures in an encounter that have no file."""
    is_derived = encounter.is_derived
    ids = _involved(draft, encounter)
    people = filter(None, map(draft.people.get, ids))
    own = {monsters.find(str(person.data.get("stat_block_ref", ""))) for person in people} if is_derived else set()
    mentioned = creatures_in(encounter.sentences) if is_derived and encounter.sentences else []
    found = {some.stat_block: some for some in mentioned if some.count > 1 or some.stat_block not in own}
    for id in ids:
        if not draft.people.get(id) and (block := stat_block_named(id)):
            found.setdefault(block, Creatures.called(id, block))
    return list(found.values())


def _to_the_party(text: str) -> str:
    return addressed(text, _THE_PARTY)


def _is_a_search(sentence: Sentence) -> bool:
    return has(sentence.text, cues.CHECK) and bool(
        regex.search(r"\b(?:reveal|find|uncover|discover|turns up)", sentence.text)
    )
