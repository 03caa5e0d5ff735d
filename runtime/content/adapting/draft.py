"""A whole pack while it is being rewritten."""

from dataclasses import dataclass, field
from functools import cached_property

import regex

from tablestage.runtime.content.adapting.entries import Entries, Entry, Problems
from tablestage.runtime.content.adapting.naming import calls
from tablestage.runtime.content.notes.addressing import naming


@dataclass
class Draft:
    problems: Problems
    campaign: Entry
    places: Entries
    people: Entries
    encounters: Entries
    triggers: list[Entry] = field(default_factory=list)  # Encounters that no file holds.

    @cached_property
    def anyone(self) -> regex.Pattern[str]:
        """Finds the name of any person."""
        return naming(name for person in self.people for name in calls(person))

    def place_of(self, entry: Entry) -> Entry | None:
        return self.places.get(entry.data.get("location"))

    def arm(self, cause: Entry, name: str, when: list[object], effects: list[object]) -> None:
        self.triggers.append(Entry(cause.spot.at("id"), {"id": name, "when": when, "effects": effects}))
