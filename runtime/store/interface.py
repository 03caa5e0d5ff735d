"""What a world needs from storage: two append-only logs that are written together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from tablestage.config.errors import UserError

FORMAT_VERSION = 1

Kind = Literal["input", "begun", "step", "call", "message", "question", "closed", "finished"]


class Damaged(UserError):
    pass


class Busy(UserError):
    """Another process has the world open."""


class Fenced(Exception):
    """The append's epoch or expected sequence is out of date: someone else has written since."""


@dataclass(frozen=True)
class Record:
    """One event in the journal."""

    seq: int
    body: str
    digest: str


@dataclass(frozen=True)
class Entry:
    """One row of the table log."""

    kind: Kind
    turn: int
    body: str = ""
    subject: str = ""
    key: str = ""
    number: int = 0


@dataclass(frozen=True)
class Snapshot:
    seq: int
    body: str
    digest: str


class Store(Protocol):
    name: str
    dice_seed: str

    def claim(self) -> None:
        """Become the writer, under a new epoch. Until then nothing stored is touched."""

    def append(self, records: Sequence[Record], entries: Sequence[Entry], snapshot: Snapshot | None = None) -> None:
        """All or nothing, and durable on return. The first record must follow the last one stored."""

    def records(self, after: int = 0) -> Iterator[Record]: ...

    def first_break(self) -> int | None:
        """The first sequence number that is missing, or whose digest doesn't follow from the one before."""

    def snapshot(self) -> Snapshot | None: ...

    def entries(
        self, kind: Kind, *, turn: int | None = None, subject: str | None = None, key: str | None = None,
        after: int | None = None, limit: int | None = None, newest_first: bool = False,
    ) -> list[Entry]: ...  # fmt: skip

    def unfinished(self) -> list[Entry]:
        """The inputs whose turns have no `finished` entry."""

    def close(self) -> None: ...
