"""One open world. Every change goes through a batch, which is stored whole before anyone hears of it."""

import asyncio
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tablestage.proto import messages as m
from tablestage.runtime.kernel.apply import apply
from tablestage.runtime.kernel.commands import Command, Refusal
from tablestage.runtime.kernel.decide import decide
from tablestage.runtime.kernel.events import Event, Perceived, Retired
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.projector import message
from tablestage.runtime.play.recall import Recall
from tablestage.runtime.play.table.tickets import Heard
from tablestage.runtime.store.interface import Entry, Kind, Store
from tablestage.runtime.store.journal import Journal

PAGE = 200
LONGEST_POLL = 20.0


class Table:
    def __init__(self, store: Store, name: str) -> None:
        self.name, self.store = name, store
        self.journal = Journal(store)
        self.state: State = self.journal.state
        self.recall = Recall(self.state)
        self.spoiled = False  # The state has run ahead of the store, so the table must be opened again.
        self._sent: dict[Id, deque[Entry]] = {}
        self._waiting: dict[Id, str] = {}
        self._news = asyncio.Event()

    @property
    def seed(self) -> int:
        """For sampling. It derives from the journal alone."""
        return int(self.journal.digest[:7], 16)

    @contextmanager
    def batch(self, turn: int) -> Iterator["Batch"]:
        batch = Batch(self, turn)
        try:
            yield batch
            if batch.events or batch.entries:
                self.journal.append(batch.events, batch.entries)
        except BaseException:
            self.spoiled = True
            raise
        finally:
            self._wake()
        for entry in batch.entries:
            if entry.kind == "message":
                self._latest(Id(entry.subject)).append(entry)

    def sequence(self, subject: Id) -> int:
        latest = self._latest(subject)
        return latest[-1].number if latest else 0

    def show_waiting(self, subject: Id, text: str) -> None:
        self._waiting[subject] = text
        self._wake()

    async def hear(self, subject: Id, after: int, waiting: str) -> Heard:
        """Waits for something that the caller doesn't have. Live play and history read the same stored frames."""
        with suppress(TimeoutError):
            async with asyncio.timeout(LONGEST_POLL):
                while (
                    self.sequence(subject) <= after and self._waiting.get(subject, "") == waiting and not self.spoiled
                ):
                    await self._news.wait()
        latest = self._latest(subject)
        if latest and latest[0].number > after + 1:
            entries = self.store.entries("message", subject=subject, after=after, limit=PAGE)
        else:
            entries = [entry for entry in latest if entry.number > after]
        last = entries[-1].number if entries else after
        return Heard(tuple(entry.body for entry in entries), last, self._waiting.get(subject, ""))

    def _latest(self, subject: Id) -> deque[Entry]:
        if subject not in self._sent:
            self._sent[subject] = deque(self.store.entries("message", subject=subject, newest_first=True, limit=1), 64)
        return self._sent[subject]

    def _wake(self) -> None:
        self._news.set()
        self._news = asyncio.Event()


class Batch:
    def __init__(self, table: Table, turn: int) -> None:
        self.events: list[Event] = []
        self.entries: list[Entry] = []
        self._table, self._turn = table, turn
        self._numbers: dict[Id, int] = {}

    def run(self, command: Command) -> Refusal | None:
        state = self._table.state
        events = decide(state, command)
        if isinstance(events, Refusal):
            return events
        for event in events:
            apply(state, event)
            self.events.append(event)
            if isinstance(event, Perceived):
                for player in (witness for witness in event.witnesses if witness in state.players):
                    if payload := message(event.percept, player):
                        self.send(player, payload)
            elif isinstance(event, Retired) and event.who in state.players:
                self.send(event.who, m.Notice(text="Your part in this story is over. Start another with --world NAME."))
        return None

    def send(self, subject: Id, payload: m.Payload) -> None:
        number = self._numbers[subject] = self._numbers.get(subject, self._table.sequence(subject)) + 1
        frame = m.Frame.of(payload, campaign_id=self._table.name, sequence=number, turn=self._turn)
        self.entries.append(Entry("message", self._turn, frame.model_dump_json(), subject, payload.type, number))

    def note(self, kind: Kind, body: str = "", subject: str = "", key: str = "") -> None:
        self.entries.append(Entry(kind, self._turn, body, subject, key))
