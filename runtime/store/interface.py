"""What a world needs from storage: two append-only logs that are written together."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, TypedDict, Unpack

from tablestage.config.errors import UserError

FORMAT_VERSION = 1

Kind = Literal[
    "input", "begun", "step", "events", "deed", "call", "audit", "message", "question", "closed", "finished", "seat",
    "seed", "draft", "lore",
]  # fmt: skip


class Damaged(UserError):
    problem = ""
    event: int | None = None  # The first bad one, if the fault is an event's.


class Busy(UserError):
    """Another process has the world open."""

    @classmethod
    def with_a_host(cls, name: str) -> "Busy":
        mend = "Stop that host, join it with --join, or choose another name with --world."
        return cls(f"The world {name!r} is open in another host. {mend}")


class Missing(UserError):
    @classmethod
    def named(cls, name: str, where: str) -> "Missing":
        return cls(f"There is no world {name!r} in {where}. `tablestage world list` shows them.")


class Taken(UserError):
    @classmethod
    def by(cls, name: str) -> "Taken":
        return cls(f"There is already a world named {name!r}. Choose another name.")


class Moved(UserError):
    """The world has been written to since it was read."""

    @classmethod
    def on(cls, name: str) -> "Moved":
        return cls(f"The world {name!r} has been played meanwhile, so nothing was changed. Try again when it is quiet.")


class Unavailable(UserError):
    """Storage has failed for now. The message is the operator's, and `told` is what players may read."""

    told = "The host can't reach its storage, so play is paused. It goes on once the storage is back."


class DiskFull(Unavailable):
    told = "The host's disk is full, so play is paused. It goes on once the operator has made room."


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
class Logged:
    """An entry, and how long the journal was once it had been stored."""

    entry: Entry
    journal_seq: int


@dataclass(frozen=True)
class Snapshot:
    seq: int
    body: str
    digest: str


class Lengths(NamedTuple):
    events: int
    entries: int


class Filters(TypedDict, total=False):
    """For entries of the table log. None is no filter."""

    turn: int | None
    subject: str | None
    key: str | None
    after: int | None  # These two bound the number.
    before: int | None
    saying: str | None  # Finds messages by their text, in any case and accents.
    limit: int | None
    newest_first: bool


class Store(Protocol):
    name: str
    lengths: Lengths
    dice_seed: str  # The first. Each later one is a `seed` entry.

    def claim(self) -> None:
        """Become the writer, under a new epoch. Until then nothing stored is touched.

        `Moved` means that the claim holds, but what was read before it is out of date.
        """

    def must_have_room(self) -> None:
        """Raises `DiskFull` if there is too little for another turn."""

    def append(self, records: Sequence[Record], entries: Sequence[Entry], snapshot: Snapshot | None = None) -> None:
        """All or nothing, and durable on return. The first record must follow the last one stored."""

    def records(self, after: int = 0, upto: int | None = None, starting: str = "") -> Iterator[Record]:
        """`starting` keeps only those whose body starts with it."""

    def first_break(self) -> int | None:
        """The first sequence number that is missing, or whose digest doesn't follow from the one before."""

    def snapshots(self) -> Iterator[Snapshot]:
        """The latest first. Two are kept, because a turn that is taken back may hold the latest."""

    def entries(self, kind: Kind | None, **filters: Unpack[Filters]) -> list[Entry]: ...

    def unfinished(self) -> list[Entry]:
        """The inputs whose turns have no `finished` entry."""

    def position(self, kind: Kind, turn: int | None = None) -> int | None:
        """How long the table log was once it held its first such entry."""

    def log(self, after: int = 0, upto: int | None = None) -> list[Logged]:
        """A stretch of the table log, in order."""

    def restore(self, records: Iterable[Record], log: Iterable[Logged]) -> None:
        """Fills a world that is being created with the start of another's two logs: first one, then the other."""

    def close(self) -> None: ...
