"""Each reader's numbered messages. Live play, history, search and export all read them here, so they agree."""

import asyncio
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from tablestage.proto import messages as m
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.store.interface import Entry, Store

AUDIENCE = Id("audience")  # The one reader that all spectators share.
PAGE = 200
LONGEST_POLL = 20.0
# A connection asks again as soon as it has been answered, so a longer gap means that it has gone.
_GONE_AFTER = 2.0


@dataclass(eq=False)
class Hold:
    """A roll that is stored and not yet shown. Each reader's messages stop at their ceiling until it is."""

    roller: Id
    number: int
    place: Id | None
    ceilings: dict[Id, int] = field(default_factory=dict)


class Mail:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._latest: dict[Id, deque[Entry]] = {}
        self._hidden: dict[Id, dict[int, m.Hidden]] = {}
        self._news = asyncio.Event()
        self._polls = Counter[Id]()
        self._polled: dict[Id, float] = {}
        self._left = defaultdict[Id, float](time.monotonic)
        self._reveals: dict[Id, tuple[float, float]] = {}  # Their seconds, and when a client last said so.
        self._holds: list[Hold] = []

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

    @property
    def is_awaited(self) -> bool:
        """Whether anyone is connected, or a roll is still to be shown."""
        return bool(self._holds) or any(map(self.is_online, self._polls))

    def away_for(self, reader: Id) -> float:
        return 0 if self._polls[reader] else time.monotonic() - self._left[reader]

    def time_to_reveal(self, reader: Id) -> float:
        """0 unless the reader has a client open that reveals rolls."""
        seconds, said = self._reveals.get(reader, (0, 0))
        return seconds if self.is_online(reader) and time.monotonic() - said < LONGEST_POLL + _GONE_AFTER else 0

    def hold(self, roller: Id, number: int, place: Id | None) -> Hold:
        self._holds.append(hold := Hold(roller, number, place))
        asyncio.get_running_loop().call_later(self.time_to_reveal(roller), self._release, lambda each: each is hold)
        return hold

    def holds_at(self, place: Id | None) -> list[Hold]:
        return [hold for hold in self._holds if hold.place == place]

    def reveal(self, roller: Id | None, number: int | None = None) -> None:
        """Without a number, all of the roller's. Without a roller, everyone's."""
        self._release(lambda hold: roller in (None, hold.roller) and number in (None, hold.number))

    def ceiling(self, reader: Id) -> int | None:
        return min((hold.ceilings[reader] for hold in self._holds if reader in hold.ceilings), default=None)

    def shown(self, reader: Id) -> int:
        return self.sequence(reader) if (ceiling := self.ceiling(reader)) is None else ceiling

    async def revealed(self, reader: Id) -> None:
        """Whatever is read from the state waits here, or it would give a roll away."""
        while self.ceiling(reader) is not None:
            await self._news.wait()

    def _release(self, meant: Callable[[Hold], bool]) -> None:
        if any(map(meant, self._holds)):
            self._holds = [hold for hold in self._holds if not meant(hold)]
            self.wake()

    async def wait(self, reader: Id, has_news: Callable[[], bool], reveals: float) -> None:
        self._polls[reader] += 1
        self._reveals |= {reader: (reveals, time.monotonic())} if reveals else {}
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(LONGEST_POLL):
                    while not has_news():
                        await self._news.wait()
            self._polled[reader] = time.monotonic()
        finally:
            self._polls[reader] -= 1
            self._left[reader] = time.monotonic()

    def after(self, reader: Id, sequence: int) -> list[Entry]:
        entries: Sequence[Entry] = self._recent(reader)
        if entries and entries[0].number > sequence + 1:
            entries = self._store.entries("message", subject=reader, after=sequence, limit=PAGE)
        shown = self.shown(reader)
        return self._masked(reader, [entry for entry in entries if sequence < entry.number <= shown])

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
