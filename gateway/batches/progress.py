"""A bar on a terminal or in a notebook. In a log, a line for each tenth of the batch."""

import time
from types import TracebackType
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from tablestage.runtime.batches.records import Session

MOST_FAILURES_SHOWN = 10


class Bar:
    def __init__(self, done: int, total: int, *, shown: bool) -> None:
        self._console = Console(
            stderr=True, quiet=not shown, markup=False, highlight=False, emoji=False, soft_wrap=True
        )
        self._done, self._total, self._failed, self._turns = done, total, 0, 0
        self._first_turn = 0.0
        self._live = shown and (self._console.is_terminal or self._console.is_jupyter)
        columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}")
        self._progress = Progress(
            *columns, TimeElapsedColumn(), TimeRemainingColumn(), console=self._console, disable=not self._live,
            refresh_per_second=2, speed_estimate_period=3600,
        )  # fmt: skip
        self._task = self._progress.add_task("sessions, starting", total=total, completed=done)

    def __enter__(self) -> Self:
        if self._done:
            self._console.print(f"Resuming: {self._done} of {self._total} sessions are finished.")
        if self._live:
            self._progress.start()
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if self._live:
            self._progress.stop()

    def turn_played(self) -> None:
        self._turns, self._first_turn = self._turns + 1, self._first_turn or time.monotonic()
        self._progress.update(self._task, description=self._words())

    def session_ended(self, session: Session) -> None:
        self._done, self._failed = self._done + 1, self._failed + bool(session.summary.error)
        if session.summary.error and self._failed <= MOST_FAILURES_SHOWN:
            self._console.print(f"{session.id} failed. {session.summary.error}")
        self._progress.update(self._task, completed=self._done, description=self._words())
        if not self._live and self._done * 10 // self._total > (self._done - 1) * 10 // self._total:
            self._console.print(f"{self._done}/{self._total} {self._words()}")

    def _words(self) -> str:
        words = f"sessions, {self._turns} turns" + (f", {self._failed} failed" if self._failed else "")
        if self._turns < 2:
            return words
        rate = (self._turns - 1) / (time.monotonic() - self._first_turn)
        return f"{words}, {rate:.1f} turns a second" if rate >= 1 else f"{words}, {1 / rate:.0f} s a turn"
