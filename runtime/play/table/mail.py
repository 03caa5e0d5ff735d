"""Each reader's numbered messages. Live play, history, search and export all read them here, so they agree."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable
from contextlib import suppress

from tablestage.proto import messages as m
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.store.interface import Entry, Store

AUDIENCE = Id("audience")  # The one reader that all spectators share.
PAGE = 200
LONGEST_POLL = 20.0
# A connection asks again as soon as it has been answered, so a longer gap means that it has gone.
_GONE_AFTER = 2.0


class Mail:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._latest: dict[Id, deque[Entry]] = {}
        self._hidden: dict[Id, dict[int, m.Hidden]] = {}
        self._news = asyncio.Event()
        self._polls = Counter[Id]()
        self._polled: dict[Id, float] = {}

    def post(self, entries: Iterable[Entry]) -> None:
        """Takes in messages that have been stored."""
        for entry in entries:
            if entry.kind == "message":
                self._recent(Id(entry.subject)).append(entry)
                if entry.key == m.Hidden.type:
                    self._hidden.pop(Id(entry.subject), None)

    def wake(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    def sequence(self, reader: Id) -> int:
        recent = self._recent(reader)
        return recent[-1].number if recent else 0

    def is_online(self, reader: Id) -> bool:
        return self._polls[reader] > 0 or time.monotonic() - self._polled.get(reader, float("-inf")) < _GONE_AFTER

    async def wait(self, reader: Id, has_news: Callable[[], bool]) -> None:
        self._polls[reader] += 1
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(LONGEST_POLL):
                    while not has_news():
                        await self._news.wait()
            self._polled[reader] = time.monotonic()
        finally:
            self._polls[reader] -= 1

    def after(self, reader: Id, sequence: int) -> list[Entry]:
        recent = self._recent(reader)
        if recent and recent[0].number > sequence + 1:
            return self._masked(reader, self._store.entries("message", subject=reader, after=sequence, limit=PAGE))
        return self._masked(reader, [entry for entry in recent if entry.number > sequence])

    def story(self, reader: Id) -> list[Entry]:
        return self._masked(reader, self._store.entries("message", subject=reader))

    def page(self, reader: Id, asked: m.PageRequest) -> m.Page:
        found = self._store.entries(
            "message", subject=reader, before=asked.before, saying=asked.search or None, newest_first=True, limit=PAGE
        )[::-1]
        shown = [entry for entry in self._masked(reader, found) if not (asked.search and entry.key == m.Hidden.type)]
        frames = [m.Frame.model_validate_json(entry.body) for entry in shown]
        return m.Page(frames=frames, search=asked.search, before=found[0].number if len(found) == PAGE else None)

    def is_hidden(self, entry: Entry) -> bool:
        return entry.number in self._hidden_from(Id(entry.subject))

    def _masked(self, reader: Id, entries: list[Entry]) -> list[Entry]:
        """A hidden message keeps its number, so that a client can still tell that it has missed nothing."""
        hidden, masked = self._hidden_from(reader), []
        for entry in entries:
            if entry.number in hidden:
                gap = m.Hidden(sequences=[entry.number], reason=hidden[entry.number].reason)
                frame = m.Frame.of(gap, campaign_id=self._store.name, sequence=entry.number, turn=entry.turn)
                entry = Entry("message", entry.turn, frame.model_dump_json(), reader, gap.type, entry.number)
            masked.append(entry)
        return masked

    def _hidden_from(self, reader: Id) -> dict[int, m.Hidden]:
        if reader not in self._hidden:
            stored = self._store.entries("message", subject=reader, key=m.Hidden.type)
            orders = (m.Hidden.model_validate(m.Frame.model_validate_json(entry.body).payload) for entry in stored)
            self._hidden[reader] = {number: order for order in orders for number in order.sequences}
        return self._hidden[reader]

    def _recent(self, reader: Id) -> deque[Entry]:
        if reader not in self._latest:
            self._latest[reader] = deque(self._store.entries("message", subject=reader, newest_first=True, limit=1), 64)
        return self._latest[reader]
