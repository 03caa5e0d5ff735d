"""What a turn left behind, read back from the table log."""

from collections.abc import Iterable
from dataclasses import dataclass

from tablestage.proto import messages as m
from tablestage.runtime.kernel.events import Event
from tablestage.runtime.kernel.things import Frozen, Id
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.store.interface import Entry

AGAIN = "again"  # The step that marks a turn as a second go at an earlier one's replies.
_STORY = ("narrative.", "roll.", "tool.")


class Again(Frozen):
    turns: tuple[int, ...]  # The first is the player's own, and the others were earlier goes.
    cast: tuple[Id, ...]


@dataclass(frozen=True)
class Passage:
    """Some turns' entries, in order."""

    table: Table
    entries: list[Entry]

    @classmethod
    def of(cls, table: Table, *turns: int) -> "Passage":
        return cls(table, [entry for turn in turns for entry in table.store.entries(None, turn=turn)])

    @property
    def stretches(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind == "events"]

    @property
    def story(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind == "message" and is_story(entry)]

    @property
    def lines(self) -> list[Entry]:
        """What only the author was shown: their own words, and how they were read."""
        return [e for e in self.entries if e.kind == "message" and e.key in (m.Accepted.type, m.Read.type)]

    @property
    def notices(self) -> list[Entry]:
        return [each for each in self.entries if each.kind == "message" and each.key in (m.Note.type, m.Notice.type)]

    def events(self) -> list[Event]:
        return [event for each in self.stretches for event in self.table.journal.standing(each.number, last_of(each))]

    def since(self, entry: Entry) -> "Passage":
        return Passage(self.table, self.entries[self.entries.index(entry) :])


def is_story(message: Entry) -> bool:
    return message.key.startswith(_STORY) and message.key != m.RollSeed.type


def last_of(stretch: Entry) -> int:
    return stretch.number + int(stretch.body) - 1


def with_second_goes(table: Table, turns: Iterable[int]) -> list[int]:
    """A turn and the later goes at its replies are one passage."""
    goes = ({*Again.model_validate_json(each.body).turns, each.turn} for each in table.store.entries("step", key=AGAIN))
    chains, found = list(goes), set(turns)
    for _ in range(2):  # From a go to its first turn, and from there to the other goes.
        found = found.union(*(chain for chain in chains if chain & found))
    return sorted(found)


def latest_turns(table: Table) -> tuple[int, ...]:
    """The turn that the journal ends with, and any later goes at its replies. Empty if it ends with something else."""
    for newest in table.store.entries("events", newest_first=True, limit=1):
        if last_of(newest) == table.journal.seq:
            earlier = table.store.entries("step", turn=newest.turn, key=AGAIN)
            return (*(Again.model_validate_json(earlier[0].body).turns if earlier else ()), newest.turn)
    return ()
