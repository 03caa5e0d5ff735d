"""A world as one DuckDB file.

A host keeps hundreds open, so each has no threads, small blocks and little in memory. Checkpoints are ours to make,
after a commit and never in one: a checkpoint that fails must not make a stored commit look lost.
"""

import errno
import secrets
import shutil
import threading
import time
from array import array
from bisect import bisect_left, insort
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
import structlog

from tablestage.config.errors import UserError
from tablestage.runtime.store.interface import (
    FORMAT_VERSION,
    Busy,
    Damaged,
    DiskFull,
    Entry,
    Fenced,
    Kind,
    Lengths,
    Logged,
    Moved,
    Record,
    Snapshot,
    Taken,
    Unavailable,
)
from tablestage.runtime.store.rows import Rows
from tablestage.runtime.store.tail import Tail, Wanted

# The lock of a host that was killed is held for a few seconds more.
LOCK_PATIENCE = 6.0
RESERVE = 8 * 2**20  # With less free than this, no turn starts, so that those under way can end.
CHECKPOINT_EVERY = 500_000  # In characters stored.

_CONFIG: dict[str, Any] = {
    "threads": 1,
    "async_threads": 0,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "default_block_size": 16384,
    "force_compression": "uncompressed",  # Choosing and applying one is most of a checkpoint's time.
    "checkpoint_threshold": "1TB",
    "max_vacuum_tasks": 0,  # Merging row groups would rewrite ever more of the log.
}
_SCHEMA = """
CREATE TABLE meta (format_version INTEGER, epoch BIGINT, dice_seed TEXT);
CREATE TABLE journal (seq BIGINT, body TEXT, digest TEXT);
CREATE TABLE snapshots (seq BIGINT, body TEXT, digest TEXT);
CREATE TABLE table_log (
    seq BIGINT, kind TEXT, turn BIGINT, body TEXT, subject TEXT, key TEXT, number BIGINT, journal_seq BIGINT
);
"""
_FIRST_BREAK = """
SELECT min(position) FROM (
    SELECT seq, digest, row_number() OVER w AS position, sha256(lag(digest, 1, '') OVER w || body) AS due
    FROM journal WINDOW w AS (ORDER BY seq)
) WHERE seq IS DISTINCT FROM position OR digest IS DISTINCT FROM due
"""
_ENTRY = "SELECT kind, turn, body, subject, key, number FROM table_log"
_FOLDED = "replace(lower(strip_accents({})), '’', '''')"
_WORDS = _FOLDED.format("concat(body ->> '$.payload.speaker', ' ', body ->> '$.payload.text')")
_SAYING = f"CASE WHEN kind = 'message' THEN contains({_WORDS}, {_FOLDED.format('?')}) END"
_NO_ROOM = ("No space left", "quota exceeded", "File too large")

log = structlog.get_logger()


def must_have_room(folder: Path, room: int = RESERVE) -> None:
    if shutil.disk_usage(folder).free < room:
        raise _full(folder)


def failure(folder: Path, error: OSError) -> UserError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return _full(folder)
    return UserError(f"Can't write to {folder}: {error.strerror}.")


def _full(folder: Path) -> DiskFull:
    return DiskFull(f"The disk that holds {folder} is full. Make room on it, and try again.")


class DuckStore(Rows):
    def __init__(self, path: Path, *, patience: float = LOCK_PATIENCE) -> None:
        self.name, self._path, self._patience = path.name.partition(".")[0], path, patience
        self._lock = threading.RLock()  # A fork reads from another thread.
        self._db = self._connect(read_only=True)
        self._epoch: int | None = None
        self._tail, self._unsaved = Tail(), 0
        self._inputs: array[int] | None = None  # Sorted hashes of their ids, so that a new one is known for new.
        try:
            version = self._one("SELECT format_version FROM meta")
            if version != FORMAT_VERSION:
                raise UserError(f"The world {self.name!r} has format {version}, from a newer Tablestage. Upgrade.")
            self.dice_seed: str = self._one("SELECT dice_seed FROM meta")
            self.lengths = self._measure()
        except UserError:
            self.close()
            raise

    @staticmethod
    @contextmanager
    def creating(path: Path, dice_seed: str) -> Iterator["DuckStore"]:
        """The file gets its name only if the block ends well, so there is never half a world."""
        partial = path.with_suffix(f".{secrets.token_hex(4)}.partial")
        try:
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        except OSError as error:
            raise failure(path.parent, error) from None
        try:
            with _writing(path), duckdb.connect(partial, config=_CONFIG) as db:
                db.execute(_SCHEMA).execute("INSERT INTO meta VALUES (?, 0, ?)", [FORMAT_VERSION, dice_seed])
            with closing(DuckStore(partial)) as store:
                store.claim()
                yield store
                with _writing(path):  # Closing would keep quiet about a failure, and leave the rest in the WAL.
                    store._db.execute("CHECKPOINT")
            if path.exists():
                raise Taken.by(store.name)
            wal_of(path).unlink(missing_ok=True)
            partial.rename(path)
        finally:
            partial.unlink(missing_ok=True)
            wal_of(partial).unlink(missing_ok=True)

    def claim(self) -> None:
        with self._lock, _writing(self._path):
            self._db.close()
            self._db = self._connect(read_only=False)
            (self._epoch,) = self._db.execute("UPDATE meta SET epoch = epoch + 1 RETURNING epoch").fetchall()[0]
            self._begin, self._check, self._commit = self._db.extract_statements(
                "BEGIN; SELECT epoch FROM meta; COMMIT"
            )
            self._journal, self._log = self._db.appender("journal"), self._db.appender("table_log")
            read, self.lengths = self.lengths, self._measure()
            self._tail, self._inputs = Tail(), None
            self._shrink()
        if self.lengths != read:
            raise Moved.on(self.name)

    def must_have_room(self) -> None:
        must_have_room(self._path.parent)

    def first_break(self) -> int | None:
        try:
            with self._lock:
                own = self._db.cursor()  # So that the world can be read meanwhile.
            with own:
                ((broken,),) = own.execute(_FIRST_BREAK).fetchall()
        except duckdb.Error as error:
            raise self._unreadable(error) from None
        if broken:
            return int(broken)
        # A chain that has lost its end is still a chain, but the table log knows how far it went.
        held, known = self.lengths.events, self._one("SELECT max(journal_seq) FROM table_log")
        return held + 1 if held < (known or 0) else None

    def snapshots(self) -> Iterator[Snapshot]:
        for (seq,) in self._all("SELECT seq FROM snapshots ORDER BY seq DESC"):
            yield Snapshot(*self._all("SELECT seq, body, digest FROM snapshots WHERE seq = ?", seq)[0])

    def position(self, kind: Kind, turn: int | None = None) -> int | None:
        found = self._all("SELECT min(seq) FROM table_log WHERE kind = ? AND turn = coalesce(?, turn)", kind, turn)
        return found[0][0] or None

    def log(self, after: int = 0, upto: int | None = None) -> list[Logged]:
        query = f"{_ENTRY.replace('SELECT', 'SELECT journal_seq,')} WHERE seq > ? AND seq <= ? ORDER BY seq"
        rows = self._all(query, after, self.lengths.entries if upto is None else upto)
        return [Logged(Entry(*row[1:]), row[0]) for row in rows]

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def _journal_rows(self, after: int, upto: int, starting: str) -> list[Any]:
        query = "SELECT seq, body, digest FROM journal WHERE seq > ? AND seq <= ? AND body ^@ ? ORDER BY seq"
        return self._all(query, after, upto, starting)

    def _select(self, wanted: Wanted) -> list[Entry]:
        if wanted.kind == "input" and wanted.key is not None and not self._may_know(wanted.key):
            return []
        tests = wanted.tests(_SAYING)
        query = f"{_ENTRY} WHERE {' AND '.join(tests) or 'true'} {wanted.order}"
        return [Entry(*row) for row in self._all(query, *tests.values())]

    def _unfinished_turns(self) -> list[Any]:
        turns = "SELECT turn FROM table_log WHERE kind = "
        return self._all(f"{turns} 'input' EXCEPT {turns} 'finished'")

    def _write(self, records: Sequence[Record], log: Sequence[Logged], snapshot: Snapshot | None = None) -> None:
        if self._epoch is None:
            raise Fenced(f"The world {self.name!r} has not been claimed.")
        rows = [
            (seq, *vars(each.entry).values(), each.journal_seq)
            for seq, each in enumerate(log, self.lengths.entries + 1)
        ]
        with self._lock, _writing(self._path):
            try:
                if self._db.execute(self._begin).execute(self._check).fetchall() != [(self._epoch,)]:
                    raise Fenced(f"The world {self.name!r} has been written to by someone else.")
                self._journal.append_rows((each.seq, each.body, each.digest) for each in records)
                self._log.append_rows(rows)
                self._journal.flush()
                self._log.flush()
                if snapshot:
                    self._db.execute("DELETE FROM snapshots WHERE seq < (SELECT max(seq) FROM snapshots)")
                    self._db.execute("INSERT INTO snapshots VALUES (?, ?, ?)", [*vars(snapshot).values()])
                self._db.execute(self._commit)
            except BaseException:
                for undo in (self._journal.clear, self._log.clear, self._db.rollback):
                    with suppress(duckdb.Error):  # A commit that failed has rolled back already.
                        undo()
                raise
            self.lengths = Lengths(self.lengths.events + len(records), self.lengths.entries + len(log))
            for each in log:
                if each.entry.kind == "input" and self._inputs is not None:
                    insort(self._inputs, hash(each.entry.key))
            bodies = [each.body for each in (*records, *(each.entry for each in log), snapshot) if each]
            self._unsaved += sum(len(body) + 100 for body in bodies)
            if self._unsaved >= CHECKPOINT_EVERY:
                self._checkpoint()

    def _checkpoint(self) -> None:
        """It can wait for room, because the WAL holds everything."""
        if shutil.disk_usage(self._path.parent).free >= RESERVE + 2 * self._unsaved:
            self._unsaved = 0
            try:
                self._db.execute("CHECKPOINT")
            except duckdb.Error as error:
                log.warning("a checkpoint failed", world=self.name, reason=str(error))
            self._shrink()

    def _shrink(self) -> None:
        """DuckDB caches blocks up to its limit, and a limit that stayed low would fail a large world's queries."""
        for statement in ("SET memory_limit = '1MB'", "RESET memory_limit"):
            with suppress(duckdb.Error):
                self._db.execute(statement)

    def _may_know(self, input_id: str) -> bool:
        if self._inputs is None:
            keys = self._all("SELECT key FROM table_log WHERE kind = 'input'")
            self._inputs = array("q", sorted(hash(key) for (key,) in keys))
        at = bisect_left(self._inputs, hash(input_id))
        return at < len(self._inputs) and self._inputs[at] == hash(input_id)

    def _measure(self) -> Lengths:
        return Lengths(*(self._one(f"SELECT max(seq) FROM {log}") or 0 for log in ("journal", "table_log")))

    def _connect(self, *, read_only: bool) -> duckdb.DuckDBPyConnection:
        deadline = time.monotonic() + self._patience
        while True:
            try:
                return duckdb.connect(self._path, read_only=read_only, config=_CONFIG)
            except duckdb.Error as error:
                if "lock on file" not in str(error) and not isinstance(error, duckdb.ConnectionException):
                    raise self._unreadable(error) from None
                if time.monotonic() >= deadline:
                    raise Busy.with_a_host(self.name) from None
                time.sleep(0.2)

    def _all(self, query: str, *values: object) -> list[tuple[Any, ...]]:
        try:
            with self._lock:
                return self._db.execute(query, values).fetchall()
        except duckdb.Error as error:
            raise self._unreadable(error) from None

    def _one(self, query: str) -> Any:
        return next(iter(self._all(query)), (None,))[0]

    def _unreadable(self, error: Exception) -> UserError:
        if any(words in str(error) for words in _NO_ROOM):
            return _full(self._path.parent)
        if isinstance(error, duckdb.ConnectionException):
            return Unavailable(f"The world {self.name!r} was closed while it was being read. Try again.")
        mend = "It was left untouched; restore it from a backup, or try `tablestage world recover`."
        return Damaged(f"{self._path} can't be read ({str(error).splitlines()[0]}). {mend}")


def wal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.wal")


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (duckdb.OperationalError, duckdb.FatalException) as error:
        if any(words in str(error) for words in _NO_ROOM):
            raise _full(path.parent) from None
        raise Unavailable(f"Can't write to {path} ({str(error).splitlines()[0]}). Check its disk.") from None
