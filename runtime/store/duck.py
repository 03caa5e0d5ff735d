"""A world as one DuckDB file."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from tablestage.config.errors import UserError
from tablestage.runtime.store.interface import (
    FORMAT_VERSION,
    Busy,
    Damaged,
    Entry,
    Fenced,
    Kind,
    Logged,
    Record,
    Snapshot,
)

# The lock of a host that was killed is held for a few seconds more.
LOCK_PATIENCE = 6.0

_CONFIG: dict[str, Any] = {"threads": 1, "autoinstall_known_extensions": False, "autoload_known_extensions": False}
_SCHEMA = """
CREATE TABLE meta (format_version INTEGER, epoch BIGINT, dice_seed TEXT);
CREATE TABLE journal (seq BIGINT, body TEXT, digest TEXT);
CREATE TABLE snapshots (seq BIGINT, body TEXT, digest TEXT);
CREATE TABLE table_log (
    seq BIGINT, kind TEXT, turn BIGINT, body TEXT, subject TEXT, key TEXT, number BIGINT, journal_seq BIGINT
);
"""
# Rows travel as one JSON parameter: binding them one by one is some thirty times slower.
_ADD_RECORDS = """INSERT INTO journal SELECT unnest(from_json(?,
    '[{"seq": "BIGINT", "body": "TEXT", "digest": "TEXT"}]'), recursive := true) FROM meta WHERE epoch = ?"""
_ADD_ENTRIES = """INSERT INTO table_log SELECT unnest(from_json(?, '[{"seq": "BIGINT", "kind": "TEXT", "turn": "BIGINT",
    "body": "TEXT", "subject": "TEXT", "key": "TEXT", "number": "BIGINT"}]'), recursive := true), ?
    FROM meta WHERE epoch = ?"""
_SET_LENGTHS = """UPDATE table_log SET journal_seq = given.length FROM (SELECT unnest(from_json(?,
    '[{"seq": "BIGINT", "length": "BIGINT"}]'), recursive := true)) given WHERE table_log.seq = given.seq"""
_FIRST_BREAK = """
SELECT min(position) FROM (
    SELECT seq, digest, row_number() OVER w AS position, sha256(lag(digest, 1, '') OVER w || body) AS due
    FROM journal WINDOW w AS (ORDER BY seq)
) WHERE seq IS DISTINCT FROM position OR digest IS DISTINCT FROM due
"""
_ENTRY = "SELECT kind, turn, body, subject, key, number FROM table_log"
_SAYING = """CASE WHEN kind = 'message' THEN contains(
    lower(strip_accents(concat(body ->> '$.payload.speaker', ' ', body ->> '$.payload.text'))), lower(strip_accents(?))
) END"""


class DuckStore:
    def __init__(self, path: Path, *, patience: float = LOCK_PATIENCE) -> None:
        self.name, self._path, self._patience = path.stem, path, patience
        self._db = self._connect(read_only=True)
        self._epoch: int | None = None
        self._head = self._logged = 0
        try:
            version = self._one("SELECT format_version FROM meta")
            if version != FORMAT_VERSION:
                raise UserError(f"The world {self.name!r} has format {version}, from a newer Tablestage. Upgrade.")
            self.dice_seed: str = self._one("SELECT dice_seed FROM meta")
        except UserError:
            self.close()
            raise

    @staticmethod
    @contextmanager
    def creating(path: Path, dice_seed: str) -> Iterator["DuckStore"]:
        """The file gets its name only if the block ends well, so there is never half a world."""
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        partial = path.with_suffix(f".{os.getpid()}.partial")
        try:
            with duckdb.connect(partial, config=_CONFIG) as db:
                db.execute(_SCHEMA).execute("INSERT INTO meta VALUES (?, 0, ?)", [FORMAT_VERSION, dice_seed])
            store = DuckStore(partial)
            try:
                store.claim()
                yield store
            finally:
                store.close()
            if not path.exists():
                partial.rename(path)
        finally:
            partial.unlink(missing_ok=True)

    def claim(self) -> None:
        self._db.close()
        self._db = self._connect(read_only=False)
        self._epoch = self._one("UPDATE meta SET epoch = epoch + 1 RETURNING epoch")
        self._head, self._logged = (self._one(f"SELECT count(*) FROM {log}") for log in ("journal", "table_log"))

    def append(self, records: Sequence[Record], entries: Sequence[Entry], snapshot: Snapshot | None = None) -> None:
        # While the epoch is ours, nobody else has moved the journal's head.
        if records and records[0].seq != self._head + 1:
            raise Fenced(f"The journal of {self.name!r} is at {self._head}, not {records[0].seq - 1}.")
        db, head = self._db, self._head + len(records)
        rows = [{"seq": seq, **vars(entry)} for seq, entry in enumerate(entries, self._logged + 1)]
        db.begin()
        try:
            if records:
                self._expect(len(records), _ADD_RECORDS, json.dumps([vars(each) for each in records]), self._epoch)
            if rows:
                self._expect(len(rows), _ADD_ENTRIES, json.dumps(rows), head, self._epoch)
            if snapshot:
                db.execute("DELETE FROM snapshots WHERE seq < (SELECT max(seq) FROM snapshots)")
                db.execute("INSERT INTO snapshots VALUES (?, ?, ?)", [snapshot.seq, snapshot.body, snapshot.digest])
            db.commit()
        except BaseException:
            with suppress(duckdb.Error):  # A commit that failed has rolled back already.
                db.rollback()
            raise
        self._head, self._logged = head, self._logged + len(entries)

    def records(self, after: int = 0, upto: int | None = None, starting: str = "") -> Iterator[Record]:
        page = "SELECT seq, body, digest FROM journal WHERE seq > ? AND seq <= ? AND body ^@ ? ORDER BY seq LIMIT 5000"
        while rows := self._all(page, after, 2**62 if upto is None else upto, starting):
            yield from (Record(*row) for row in rows)
            after = rows[-1][0]

    def first_break(self) -> int | None:
        if broken := self._one(_FIRST_BREAK):
            return int(broken)
        # A chain that has lost its end is still a chain, but the table log knows how far it went.
        held, known = self._one("SELECT count(*) FROM journal"), self._one("SELECT max(journal_seq) FROM table_log")
        return int(held) + 1 if held < (known or 0) else None

    def snapshots(self) -> Iterator[Snapshot]:
        for (seq,) in self._all("SELECT seq FROM snapshots ORDER BY seq DESC"):
            yield Snapshot(*self._all("SELECT seq, body, digest FROM snapshots WHERE seq = ?", seq)[0])

    def entries(
        self, kind: Kind | None, *, turn: int | None = None, subject: str | None = None, key: str | None = None,
        after: int | None = None, before: int | None = None, saying: str | None = None, limit: int | None = None,
        newest_first: bool = False,
    ) -> list[Entry]:  # fmt: skip
        tests = {"kind = ?": kind, "turn = ?": turn, "subject = ?": subject, "key = ?": key}
        tests |= {"number > ?": after, "number < ?": before, _SAYING: saying}
        given = {test: value for test, value in tests.items() if value is not None}
        order = f"ORDER BY seq {'DESC' if newest_first else ''} {f'LIMIT {int(limit)}' if limit else ''}"
        return [Entry(*row) for row in self._all(f"{_ENTRY} WHERE {' AND '.join(given)} {order}", *given.values())]

    def unfinished(self) -> list[Entry]:
        done = "SELECT turn FROM table_log WHERE kind = 'finished'"
        return [
            Entry(*row) for row in self._all(f"{_ENTRY} WHERE kind = 'input' AND turn NOT IN ({done}) ORDER BY seq")
        ]

    def log(self) -> list[Logged]:
        rows = self._all("SELECT journal_seq, kind, turn, body, subject, key, number FROM table_log ORDER BY seq")
        return [Logged(Entry(*row[1:]), row[0]) for row in rows]

    def restore(self, records: Sequence[Record], log: Sequence[Logged]) -> None:
        """Fills a world that is being created with the start of another's two logs."""
        for start in range(0, max(len(records), len(log)), 5000):
            self.append(records[start : start + 5000], [each.entry for each in log[start : start + 5000]])
        lengths = json.dumps([{"seq": seq, "length": each.journal_seq} for seq, each in enumerate(log, 1)])
        self._expect(len(log), _SET_LENGTHS, lengths)

    def close(self) -> None:
        self._db.close()

    def _connect(self, *, read_only: bool) -> duckdb.DuckDBPyConnection:
        deadline = time.monotonic() + self._patience
        while True:
            try:
                return duckdb.connect(self._path, read_only=read_only, config=_CONFIG)
            except duckdb.Error as error:
                if "lock on file" not in str(error) and not isinstance(error, duckdb.ConnectionException):
                    raise self._damaged(error) from None
                if time.monotonic() >= deadline:
                    mend = "Stop that host, join it with --join, or choose another name with --world."
                    raise Busy(f"The world {self.name!r} is open in another host. {mend}") from None
                time.sleep(0.2)

    def _expect(self, rows: int, statement: str, *values: object) -> None:
        if self._db.execute(statement, values).fetchone() != (rows,):
            raise Fenced(f"The world {self.name!r} has been written to by someone else.")

    def _all(self, query: str, *values: object) -> list[tuple[Any, ...]]:
        try:
            return self._db.execute(query, values).fetchall()
        except duckdb.Error as error:
            raise self._damaged(error) from None

    def _one(self, query: str) -> Any:
        return next(iter(self._all(query)), (None,))[0]

    def _damaged(self, error: Exception) -> Damaged:
        reason = str(error).splitlines()[0]
        return Damaged(f"{self._path} can't be read ({reason}). It was left untouched; restore it from a copy.")
