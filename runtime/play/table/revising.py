"""Taking back the latest turn, and having its replies written again.

The journal only grows: a `Rewound` event voids what is taken back. The count of rolls goes back with the state, so the
next roll is the same roll.
"""

from dataclasses import dataclass
from itertools import pairwise

from tablestage.proto import messages as m
from tablestage.runtime.kernel.events import Acted, FightSet, Perceived, Rolled, SeedReplaced
from tablestage.runtime.kernel.names import name_words
from tablestage.runtime.kernel.things import Id, Subject
from tablestage.runtime.play.projector import listed
from tablestage.runtime.play.table.passages import AGAIN, Again, Passage, last_of, latest_turns
from tablestage.runtime.play.table.table import Batch, Table


class NotNow(Exception):
    """A table command can't be carried out. The text says why."""


@dataclass
class Request:
    """A wish to take a turn back. It lapses when the journal moves on, or the host restarts."""

    by: Id
    head: int
    awaited: set[Id]


class Revising:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._request: Request | None = None

    def asker(self, subject: Id) -> Id | None:
        """Who is waiting for this player's consent."""
        request = self._request
        return (
            request.by if request and request.head == self._table.journal.seq and subject in request.awaited else None
        )

    def undo(self, batch: Batch, subject: Id, unfinished: set[int]) -> None:
        table = self._table
        _, passage = self._latest(subject, unfinished)
        events = passage.events()
        # Off-screen steps may have followed an evening's end, and a seed that has been revealed can't come back.
        if not any(isinstance(each, Acted) for each in events) or any(
            isinstance(each, SeedReplaced) for each in events
        ):
            stands = " A roll that you asked for stands, and so does what came before it."
            raise NotNow("There is no turn to take back." + stands * any(isinstance(each, Rolled) for each in events))
        witnesses = {id for event in events if isinstance(event, Perceived) for id in event.witnesses}
        # Someone who has dropped out must not hold up the rest, and an agent has no way to answer.
        there = (id for id in table.everyone() if id in witnesses and table.mail.is_online(table.reader(id)))
        others = {id for id in there if table.state.get(id, Subject).controller == "human"} - {subject}
        if not others:
            self._take_back(batch, subject, passage)
            return
        self._request = Request(subject, table.journal.seq, others)
        batch.send(subject, m.Notice(text=f"Asking {listed(self._name(id) for id in sorted(others))} to agree."))
        for other in sorted(others):
            batch.send(other, m.Notice(text=f"{self._name(subject)} asks to take back their turn. Answer /yes or /no."))

    def consent(self, batch: Batch, subject: Id, *, agrees: bool) -> None:
        request = self._request
        if request is None or not self.asker(subject):
            raise NotNow("Nobody is waiting for your consent.")
        request.awaited = {
            id for id in request.awaited - {subject} if self._table.mail.is_online(self._table.reader(id))
        }
        if not agrees:
            self._request = None
            for id in sorted({request.by, subject, *request.awaited}):
                batch.send(id, m.Notice(text=f"{self._name(subject)} would rather the turn stood, so it does."))
        elif request.awaited:
            batch.send(subject, m.Notice(text="You agree. The others have yet to."))
        else:
            self._take_back(batch, request.by, Passage.of(self._table, *latest_turns(self._table)))

    def again(self, batch: Batch, subject: Id, name: str, unfinished: set[int]) -> Again:
        """Voids one Persona's reply and those after it, and says who is to be asked again."""
        table = self._table
        turns, passage = self._latest(subject, unfinished)
        if any(isinstance(event, FightSet) for event in passage.events()):
            raise NotNow("Replies in a fight can't be written again.")
        replies = [
            stretch
            for stretch in passage.stretches
            if stretch.subject and stretch.subject not in table.state.players and table.journal.stands(stretch.number)
        ]
        steps = (each for each in reversed(passage.entries) if each.kind == "step" and each.key == AGAIN)
        # After a go that the model failed at, those who were asked still owe their replies.
        owed = next((Again.model_validate_json(each.body).cast for each in steps), ())
        speakers = list(dict.fromkeys((*(Id(each.subject) for each in replies), *owed)))
        named = [id for id in speakers if set(name_words(name)) <= set(name_words(self._name(id)))]
        if not named:
            raise NotNow(f"Your latest turn has no reply{' by that name' if name else ''}.")
        again = Again(turns=turns, cast=tuple(speakers[speakers.index(named[-1]) :]))
        first = next((each for each in replies if each.subject in again.cast), None)
        replaced = passage.since(first).story if first else []
        batch.hide((each for each in replaced if each.key not in (m.Wording.type, m.Prose.type)), "taken_back")
        for reader in sorted({Id(each.subject) for each in replaced} - {table.reader(subject)}):
            batch.send(reader, m.Notice(text=f"{self._name(subject)} has asked for that reply to be written again."))
        batch.note("step", again.model_dump_json(), key=AGAIN)
        batch.audit(self._name(subject), "again", {"turn": turns[0]}, "the player asked", "committed")
        batch.rewind(first.number - 1 if first else table.journal.seq)
        return again

    def _latest(self, subject: Id, unfinished: set[int]) -> tuple[tuple[int, ...], Passage]:
        turns = latest_turns(self._table)
        passage = Passage.of(self._table, *turns)
        stretches = passage.stretches
        unbroken = all(last_of(one) + 1 == other.number for one, other in pairwise(stretches))
        if not turns or not unbroken or unfinished.intersection(turns):
            raise NotNow(
                "Only the table's latest turn can be changed, and something else has happened since or beside it."
            )
        if self._table.store.entries("input", turn=turns[0])[0].subject != subject:
            raise NotNow("Only the table's latest turn can be changed, and that was someone else's.")
        return turns, passage

    def _take_back(self, batch: Batch, subject: Id, passage: Passage) -> None:
        self._request = None
        batch.hide([*passage.lines, *passage.story, *passage.notices], "taken_back")
        for reader in sorted({self._table.reader(subject), *(Id(each.subject) for each in passage.story)}):
            batch.send(
                reader, m.Notice(text=f"{self._name(subject)}'s turn has been taken back. The dice stay as they fell.")
            )
        batch.audit(self._name(subject), "undo", {"turn": passage.entries[0].turn}, "the player asked", "committed")
        batch.rewind(passage.stretches[0].number - 1)

    def _name(self, subject: Id) -> str:
        return self._table.state.get(subject, Subject).name
