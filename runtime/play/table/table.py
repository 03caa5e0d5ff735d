"""One open world. Every change goes through a batch, which is stored whole before anyone hears of it."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any, Literal

from tablestage.proto import messages as m
from tablestage.runtime.kernel.apply import apply
from tablestage.runtime.kernel.commands import Command, Refusal
from tablestage.runtime.kernel.decide import decide
from tablestage.runtime.kernel.events import Event, Retired, Rewound, SheetSet
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id, Subject
from tablestage.runtime.play.projector import message
from tablestage.runtime.play.recall import Recall
from tablestage.runtime.play.receipts import pending
from tablestage.runtime.play.table.delivery import Delivery, deliveries
from tablestage.runtime.play.table.mail import AUDIENCE, Hold, Mail
from tablestage.runtime.store.interface import Entry, Kind, Store
from tablestage.runtime.store.journal import Journal
from tablestage.runtime.vault.lore import Lore

_PART_OVER = m.Notice(text="This character's part in the story is over. You can bring another with /new NAME.")
_DEAD = m.Notice(text="Your character is dead. Wait to be revived, or retire them and bring another with /new NAME.")


class Table:
    def __init__(self, store: Store, name: str) -> None:
        self.name, self.store = name, store
        self.journal = Journal(store)
        self.mail = Mail(store)
        self.recall = Recall(self.state)
        self.lore = Lore(store)
        self.spoiled = False  # The state has run ahead of the store, so the table must be opened again.
        self.on_stored: Callable[[list[Entry]], None] = lambda _: None
        self.seats: dict[str, Id] = {}  # Each person's latest character.
        self._heirs: dict[Id, Id] = {}
        for entry in store.entries("seat"):
            self.seat(entry.key, Id(entry.subject))

    @property
    def state(self) -> State:
        return self.journal.state

    @property
    def seed(self) -> int:
        """For sampling. It derives from the journal alone."""
        return int(self.journal.digest[:7], 16)

    def last_turn(self) -> int:
        return next((entry.turn for entry in self.store.entries("input", newest_first=True, limit=1)), 0)

    def seat(self, person: str, subject: Id) -> None:
        if person in self.seats:
            self._heirs[subject] = self.reader(self.seats[person])
        self.seats[person] = subject

    def reader(self, subject: Id) -> Id:
        """Whose numbering a character's messages follow. A player's history goes on from one character to the next."""
        return self._heirs.get(subject, subject)

    def everyone(self) -> list[Id]:
        """Each player's latest character, and the audience once there has been a spectator."""
        players = {self.reader(player): player for player in self.state.players}
        return [*players.values(), *([AUDIENCE] if AUDIENCE in self.seats else [])]

    @contextmanager
    def batch(self, turn: int) -> Iterator["Batch"]:
        batch, state = Batch(self, turn), self.state
        try:
            yield batch
            if batch.events or batch.entries:
                self.journal.append(batch.events, batch.entries)
        except BaseException:
            self.spoiled = True
            raise
        finally:
            self.mail.wake()
        self.mail.post(batch.entries)
        self.on_stored(batch.entries)
        if self.state is not state:
            self.recall = Recall(self.state)


class Batch:
    def __init__(self, table: Table, turn: int) -> None:
        self.events: list[Event] = []
        self.entries: list[Entry] = []
        self.table, self.turn = table, turn
        self._numbers: dict[Id, int] = {}

    def run(self, command: Command) -> Refusal | None:
        events = decide(self.table.state, command)
        if isinstance(events, Refusal):
            return events
        self.carry_out(events)
        return None

    def carry_out(self, events: list[Event], actor: str = "") -> list[tuple[Delivery, int]]:
        """Applies what the kernel has decided. Returns what was shown to whom, each with its message's number."""
        state, shown = self.table.state, []
        dying = [each.id for each in state.party() if not each.dead]
        self._journal(events, actor)
        for event in events:
            apply(state, event)
        delivered, hold = list(deliveries(state, events, self.table.everyone())), None
        for each in delivered:
            hold = hold or (self._hold(delivered, actor) if each.percept.roll else None)
            # Whoever walks in on a roll that is still held would see what came of it.
            met = self.table.mail.holds_at(state.get(each.to, Subject).place) if each.to in state.players else []
            for held in filter(None, (hold, *met)):
                held.ceilings.setdefault(reader := self.table.reader(each.to), self._number(reader))
            if payload := message(each.percept, each.to):
                shown.append((each, self.send(each.to, payload, via=each.via)))
        for event in events:
            if isinstance(event, Retired) and event.who in state.players and event.who in self.table.everyone():
                self.send(event.who, _PART_OVER)
            elif isinstance(event, SheetSet) and event.who in dying and state.get(event.who, Subject).dead:
                self.send(event.who, _DEAD)
        return shown

    def rewind(self, to: int) -> None:
        """No command may follow it in the batch: the state goes back only once it is stored."""
        self._journal([Rewound(to=to)], "")

    def send(self, subject: Id, payload: m.Payload, *, via: str | None = None, turn: int | None = None) -> int:
        reader, turn = self.table.reader(subject), turn or self.turn
        number = self._numbers[reader] = self._number(reader) + 1
        frame = m.Frame.of(payload, campaign_id=self.table.name, sequence=number, turn=turn, via=via)
        self.entries.append(Entry("message", turn, frame.model_dump_json(), reader, payload.type, number))
        return number

    def announce(self, payload: m.Payload) -> None:
        for subject in self.table.everyone():
            self.send(subject, payload)

    def hide(self, messages: Iterable[Entry], reason: Literal["flagged", "taken_back"]) -> None:
        shown = (entry for entry in messages if not self.table.mail.is_hidden(entry))
        for reader, own in groupby(sorted(shown, key=lambda entry: entry.subject), key=lambda entry: entry.subject):
            self.send(Id(reader), m.Hidden(sequences=[entry.number for entry in own], reason=reason))

    def audit(self, caller: str, action: str, arguments: dict[str, Any], reason: str, result: str) -> None:
        record = {"caller": caller, "action": action, "arguments": arguments, "reason": reason, "result": result}
        self.note("audit", json.dumps(record), key=action)

    def note(self, kind: Kind, body: str = "", subject: str = "", key: str = "", number: int = 0) -> None:
        self.entries.append(Entry(kind, self.turn, body, subject, key, number))

    def _number(self, reader: Id) -> int:
        return self._numbers.get(reader, self.table.mail.sequence(reader))

    def _hold(self, delivered: list[Delivery], actor: str) -> Hold | None:
        """A player's own roll waits for their click, and so does all that follows. One of a crowd's doesn't."""
        rolls = [each.percept.roll for each in delivered if each.percept.roll and each.percept.roll.dice]
        rollers = {roll.roller for roll in rolls}
        roll = next((each for each in rolls if each.roller == actor or len(rollers) == 1), None)
        mail = self.table.mail
        if roll is None or not (seconds := mail.time_to_reveal(self.table.reader(roll.roller))):
            return None
        for each in (each for each in delivered if each.percept.roll == roll):
            self.send(each.to, pending(each.percept, each.to, seconds), via=each.via)
        return mail.hold(self.table.reader(roll.roller), roll.number, self.table.state.get(roll.roller, Subject).place)

    def _journal(self, events: list[Event], actor: str) -> None:
        """The table log says which events were whose in which turn, ahead of the messages that they led to."""
        first = self.table.journal.seq + len(self.events) + 1
        self.events += events
        if self.turn:
            self.note("events", str(len(events)), actor, number=first)
