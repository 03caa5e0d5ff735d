"""Whose recording is transcribed next.

One job runs at a time. Finals go before partials, and tables take turns. A partial is only a preview, so it gives
way: a waiting one to a newer job of its speaker, and a running one to any final.
"""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from tablestage.inference.speech.jobs import Job, Transcript

# The event is set when nobody wants the answer any more. The work may then stop early and return None.
Work = Callable[[Job, threading.Event], Awaitable[Transcript | None]]


@dataclass(frozen=True, eq=False)
class _Ticket:
    job: Job
    answer: asyncio.Future[Transcript | None]
    unwanted: threading.Event = field(default_factory=threading.Event)


class Scheduler:
    def __init__(self, work: Work) -> None:
        self._work = work
        self._waiting: list[_Ticket] = []
        self._running: _Ticket | None = None
        self._worker: asyncio.Task[None] | None = None

    async def submit(self, job: Job) -> Transcript | None:
        for older in self._waiting:
            same_speaker = (older.job.table, older.job.speaker) == (job.table, job.speaker)
            if same_speaker and not older.job.final and not older.answer.done():
                older.answer.set_result(None)
        if job.final and self._running and not self._running.job.final:
            self._running.unwanted.set()
        ticket = _Ticket(job, asyncio.get_running_loop().create_future())
        self._waiting.append(ticket)
        if not self._worker or self._worker.done():
            self._worker = asyncio.create_task(self._drain())
        try:
            return await ticket.answer
        finally:
            ticket.unwanted.set()
            if ticket in self._waiting:
                self._waiting.remove(ticket)

    async def _drain(self) -> None:
        while ticket := self._next():
            self._running = ticket
            try:
                transcript = await self._work(ticket.job, ticket.unwanted)
            except Exception as error:
                if not ticket.answer.done():
                    ticket.answer.set_exception(error)
            else:
                if not ticket.answer.done():
                    ticket.answer.set_result(transcript)
            finally:
                self._running = None
            self._send_to_back(ticket.job)

    def _next(self) -> _Ticket | None:
        self._waiting = [ticket for ticket in self._waiting if not ticket.answer.done()]
        if ticket := min(self._waiting, key=lambda ticket: not ticket.job.final, default=None):
            self._waiting.remove(ticket)
        return ticket

    def _send_to_back(self, served: Job) -> None:
        """A preview does not use up the table's turn for a final."""
        self._waiting.sort(key=lambda ticket: ticket.job.table == served.table and ticket.job.final == served.final)
