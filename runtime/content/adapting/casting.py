"""People: where they stand, and the Personas that their notes make of them."""

from collections import defaultdict

import regex

from tablestage.runtime.content.adapting.draft import Draft
from tablestage.runtime.content.adapting.entries import Entry
from tablestage.runtime.content.adapting.naming import called, calls
from tablestage.runtime.content.adapting.parts import part_of
from tablestage.runtime.content.notes.addressing import naming, pronoun_of
from tablestage.runtime.content.notes.people import appearance, persona, tasks
from tablestage.runtime.content.notes.sentences import finished
from tablestage.runtime.kernel.frame import capitalised


def lodge(draft: Draft) -> None:
    """Leaves only the locations that exist."""
    for entry in (*draft.people, *draft.encounters):
        if "location" in entry.data:
            spot = entry.spot.at("location")
            if place := draft.places.find(spot, entry.data.pop("location"), "Until then it is ignored."):
                entry.data["location"] = place.id


def house(draft: Draft, start: Entry) -> None:
    """Someone with no place, whom no encounter brings on, stands where the notes mention them, or else at the start."""
    involved = {
        draft.people.get(id) for each in draft.encounters if "location" in each.data for id in each.extras.involves
    }
    strays = [each for each in draft.people if not each.data.keys() & {"location", "members", "hostile", "nameless"}]
    by_name = {name: person for person in strays if person not in involved for name in calls(person)}
    anyone, firsts = naming(by_name), dict[str, Entry]()
    for place in draft.places:
        firsts.setdefault(part_of(place), place)
        for found in anyone.finditer(place.body):
            if person := by_name.get(found[0]) or by_name.get(found[0][4:]):
                person.data.setdefault("location", place.id)
    for person in by_name.values():
        person.data.setdefault("location", (firsts.get(part_of(person), start) if part_of(person) else start).id)


def embody(draft: Draft) -> None:
    people = [each for each in draft.people if each.is_derived]
    names: defaultdict[str, list[str]] = defaultdict(list)
    for person in people:
        if (pronoun := pronoun_of(person.body)) != "they":
            person.data.setdefault("pronoun", pronoun)
        names[person.data.get("pronoun", "they")] += calls(person)
    alike = {pronoun: naming(each) for pronoun, each in names.items()}
    for person in people:
        data, name = person.data, naming(calls(person))
        if "voice" in data and not regex.match(r"(?i)your?\b", str(data["voice"])):
            data["voice"] = finished(f"How you talk: {data['voice']}")
        if "character" in data:
            continue
        pronoun = data.get("pronoun", "they")
        made = persona(person.sentences, capitalised(called(person)), name, pronoun, alike[pronoun])
        for key, value in (
            ("character", made.pop("character")),
            ("description", appearance(person.sentences, called(person))),
        ):
            if value:
                data.setdefault(key, value)
        person.add("knows", *tasks(draft.campaign.sentences, name, pronoun))
        for key, values in made.items():
            person.add(key, *values)
