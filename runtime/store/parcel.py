"""A whole world as one file, which any store can read: gzipped lines of JSON.

The first line is the label. Then come the journal's events and the table log's entries, as many as the label says.
"""

import gzip
import os
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, BinaryIO, Literal, Protocol, TypeVar

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from tablestage.config.errors import UserError
from tablestage.runtime.store.company import Company
from tablestage.runtime.store.duck import failure
from tablestage.runtime.store.interface import Damaged, Entry, Kind, Lengths, Logged, Record
from tablestage.runtime.store.journal import chained, damaged
from tablestage.runtime.store.paging import paged

T = TypeVar("T")

VERSION = 1
SUFFIX = ".tablestage"
LONGEST_LINE = 32 * 2**20

Count = Annotated[int, Field(ge=0, lt=2**62)]
_RECORD = TypeAdapter(tuple[Count, str, str])
_LOGGED = TypeAdapter(tuple[Kind, Count, str, str, str, Count, Count])
_MAKE_ONE = "`tablestage world export NAME --out FILE` makes one."


class Original(Protocol):
    """A store, or a running host's. Its logs only grow, so their start can be read during play."""

    name: str
    dice_seed: str
    lengths: Lengths

    def records(self, after: int, upto: int, /) -> Iterable[Record]: ...

    def log(self, after: int, upto: int, /) -> Iterable[Logged]: ...


class _Format(BaseModel):
    format: Literal["tablestage-world"]
    version: int


class Label(_Format):
    world: str
    made: datetime
    dice_seed: str = Field(pattern=r"^[^\x00]+$")
    events: Count = Field(gt=0)
    entries: Count
    company: Company


def write_parcel(original: Original, company: Company, file: Path) -> Label:
    """Only its owner may read the file. It is whole and on the disk, or as it was."""
    events, entries = original.lengths
    label = Label(
        format="tablestage-world", version=VERSION, world=original.name, made=datetime.now(UTC),
        dice_seed=original.dice_seed, events=events, entries=entries, company=company,
    )  # fmt: skip
    try:
        with _replacing(file) as raw, gzip.GzipFile("", "wb", 3, raw) as packed:
            packed.write(_as_line(label.model_dump_json().encode()))
            for record in _chain(original.name, paged(original.records, events), events):
                packed.write(_as_line(_RECORD.dump_json((record.seq, record.body, record.digest))))
            for each in paged(original.log, entries):
                e = each.entry
                row = e.kind, e.turn, e.body, e.subject, e.key, e.number, each.journal_seq
                packed.write(_as_line(_LOGGED.dump_json(row)))
                entries -= 1
            if entries:
                raise Damaged(f"The table log of {original.name!r} has gaps. Try `tablestage world recover`.")
    except OSError as error:
        raise failure(file.parent, error) from None
    return label


class Parcel:
    """To be read once: the records, and then the log."""

    def __init__(self, file: Path, stream: BinaryIO | gzip.GzipFile) -> None:
        self._file, self._stream, self._number = file, stream, 0
        first = self._line().removeprefix(b"\xef\xbb\xbf")
        try:
            version = _Format.model_validate_json(first).version
        except ValidationError:
            raise _no_world(file, _what_is(first)) from None
        if version > VERSION:
            raise UserError(f"{file} is from a newer Tablestage. Upgrade.")
        self.label = self._parsed(TypeAdapter(Label), first)

    def records(self) -> Iterator[Record]:
        digest = ""
        for seq in range(1, self.label.events + 1):
            record = Record(*self._parsed(_RECORD, self._line()))
            if (record.seq, record.digest) != (seq, digest := chained(digest, record.body)):
                raise self.damaged(f"event {seq} is missing or has been changed")
            yield record

    def log(self) -> Iterator[Logged]:
        for _ in range(self.label.entries):
            row = self._parsed(_LOGGED, self._line())
            if row[-1] > self.label.events:
                raise self.damaged(f"line {self._number} tells of events that it doesn't hold")
            yield Logged(Entry(*row[:-1]), row[-1])
        if self._line():  # Reading to the end checks gzip's sum too.
            raise self.damaged("it goes on after the world's end")

    def damaged(self, problem: str) -> UserError:
        return UserError(f"{self._file} is damaged: {problem}. Nothing was changed. Copy or export it again.")

    def _line(self) -> bytes:
        """The next that isn't blank. Empty at the end."""
        for _ in range(100):
            try:
                line = self._stream.readline(LONGEST_LINE + 1)
            except EOFError:
                raise self.damaged("it is cut short") from None
            except (OSError, zlib.error) as error:
                raise self.damaged(f"it can't be unpacked ({error})") from None
            self._number += 1
            if len(line) > LONGEST_LINE:
                raise self.damaged(f"line {self._number} is over {LONGEST_LINE // 2**20} MiB")
            if not line.isspace():
                return line
        return b""

    def _parsed(self, shape: TypeAdapter[T], line: bytes) -> T:
        try:
            return shape.validate_json(line)
        except ValidationError:
            raise self.damaged(f"line {self._number} can't be read" if line else "it is cut short") from None


@contextmanager
def opened_parcel(file: Path) -> Iterator[Parcel]:
    """Some browsers unpack what they download, so gzip is optional."""
    try:
        raw = file.open("rb")
    except OSError as error:
        raise UserError(f"Can't read {file}: {error.strerror}.") from None
    with raw:
        if (head := raw.peek(12))[8:12] == b"DUCK":  # A checksum comes first, which may look like anything.
            raise _no_world(file, "a DuckDB file, which belongs in a data folder's `worlds`")
        yield Parcel(file, gzip.GzipFile(fileobj=raw) if head.startswith(b"\x1f\x8b") else raw)


def _as_line(row: bytes) -> bytes:
    if len(row) >= LONGEST_LINE:
        raise UserError(f"The world has a row of over {LONGEST_LINE // 2**20} MiB, which no import would take.")
    return row + b"\n"


def _no_world(file: Path, what: str) -> UserError:
    return UserError(f"{file} is {what}, not a whole world. {_MAKE_ONE}")


def _what_is(first: bytes) -> str:
    if not first:
        return "empty"
    if first.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "text in UTF-16"
    return "a report of a state or a story" if first.strip() == b"{" or first.startswith(b"# ") else "another file"


def _chain(name: str, records: Iterable[Record], length: int) -> Iterator[Record]:
    """A backup that couldn't be restored would be worse than none."""
    seq, digest = 0, ""
    for record in records:
        if (record.seq, record.digest) != (seq + 1, digest := chained(digest, record.body or "")):
            break
        seq += 1
        yield record
    if seq < length:
        raise damaged(name, f"event {seq + 1} is missing or has been changed")


@contextmanager
def _replacing(file: Path) -> Iterator[BinaryIO]:
    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    handle, partial = tempfile.mkstemp(".partial", dir=file.parent)
    try:
        with os.fdopen(handle, "wb") as raw:
            yield raw
            raw.flush()
            os.fsync(handle)
        Path(partial).replace(file)
    finally:
        Path(partial).unlink(missing_ok=True)
    folder = os.open(file.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
