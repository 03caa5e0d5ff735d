"""A command in progress: its draft of the state, the events so far, and what its roles stand for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import regex

from tablestage.runtime.kernel.apply import apply
from tablestage.runtime.kernel.commands import Act
from tablestage.runtime.kernel.events import Event
from tablestage.runtime.kernel.names import indefinite
from tablestage.runtime.kernel.perception import see
from tablestage.runtime.kernel.percepts import Mention, Percept
from tablestage.runtime.kernel.sightlines import strangers_to
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id, Resource, Subject
from tablestage.runtime.kernel.veiling import perceived

_SLOT = regex.compile(r"\{(\w+)\}")


def fill(wording: str, phrases: Mapping[str, str]) -> str:
    """Replace each `{role}` by plain lookup, in one pass. Anything else in braces stays as it is."""
    return _SLOT.sub(lambda slot: phrases.get(slot[1], slot[0]), wording)


def slots(wording: str) -> list[str]:
    return _SLOT.findall(wording)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


class Unbound(Exception):
    """A condition or effect names an optional role that this act left out."""


@dataclass
class Frame:
    state: State
    roles: dict[str, Id] = field(default_factory=dict)
    act: Act | None = None
    events: list[Event] = field(default_factory=list)
    ruling: bool = False
    lot: int | None = None  # A routine's own draw, which leaves the table's dice alone.

    def emit(self, *events: Event) -> None:
        for event in events:
            apply(self.state, event)
            self.events.append(event)

    def id(self, reference: str) -> Id:
        if reference.startswith("#"):
            return Id(reference)
        found = self.here() if reference == "here" else self.roles.get(reference)
        if found is None:
            raise Unbound
        return found

    def here(self) -> Id | None:
        return self.state.get(self.roles["actor"], Subject).place if "actor" in self.roles else None

    def count(self, reference: str, stated: int | None = None) -> int:
        return stated or (self.act.counts.get(reference, 1) if self.act else 1)

    def others(self) -> list[Id]:
        others = [each.id for each in self.state.present(self.here()) if each.id != self.roles["actor"]]
        return [id for id in others if self.roles["actor"] not in strangers_to(self.state, id)]

    def mentions(self, wording: str, *always: str) -> dict[str, Mention]:
        """Only the roles that the wording names, so a percept holds nothing that its witness wasn't shown."""
        bound = self.roles | ({"here": here} if (here := self.here()) else {})
        return {role: self._mention(role, bound[role]) for role in (*always, *slots(wording)) if role in bound}

    def worded(self, wording: str) -> str:
        phrases = {role: mention.phrase for role, mention in self.mentions(wording).items()}
        return fill(wording, phrases | {"text": self.act.text[:200] if self.act else ""})

    def show(self, witnesses: Iterable[Id], percept: Percept, seen_as: Percept | None = None) -> None:
        if living := tuple(id for id in witnesses if self.state.get(id, Subject).status != "retired"):
            self.emit(*perceived(self.state, living, percept, seen_as))

    def tell(self, witnesses: Iterable[Id], wording: str, seen_as: str = "") -> None:
        if wording:
            self.show(witnesses, self._telling(wording), self._telling(seen_as) if seen_as else None)

    def _telling(self, wording: str) -> Percept:
        text = self.act.text if self.act and "text" in slots(wording) else ""
        kind: Literal["ruling", "event"] = "ruling" if self.ruling else "event"
        return Percept(kind=kind, wording=wording, roles=self.mentions(wording), text=text)

    def _mention(self, role: str, id: Id) -> Mention:
        thing = self.state.things[id]
        several = isinstance(thing, Resource) and thing.value is not None and self.state.totals.get(id, 0) > 1
        if isinstance(thing, Resource) and (several or self.count(role) > 1):
            return Mention(id=id, phrase=indefinite(thing, self.count(role)))
        return Mention(id=id, phrase=see(thing).the, pronoun=see(thing).pronoun)
