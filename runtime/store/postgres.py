"""A world as rows in PostgreSQL.

An append is one statement, whose first part moves the world's lengths if the epoch is still the writer's. So it needs
one round trip, and no transaction waits on the writer's machine. A store reads no further than the lengths that it
knows, so a reader sees one moment of a world that is in play.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from psycopg import errors

from tablestage.config.errors import UserError
from tablestage.runtime.kernel.names import fold
from tablestage.runtime.store.database import Database, run
from tablestage.runtime.store.interface import (
    Busy,
    Entry,
    Fenced,
    Kind,
    Lengths,
    Logged,
    Missing,
    Moved,
    Record,
    Snapshot,
)
from tablestage.runtime.store.rows import Rows
from tablestage.runtime.store.tail import Tail, Wanted, words_of

# The table log is in bytes, because a client's text may hold a NUL, and TEXT can't. A world has no name until it is
# whole. There are no foreign keys: they would cost a query a row.
SCHEMA = """
CREATE TABLE worlds (
    id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name TEXT UNIQUE, dice_seed TEXT NOT NULL,
    epoch BIGINT NOT NULL DEFAULT 0, events BIGINT NOT NULL DEFAULT 0, entries BIGINT NOT NULL DEFAULT 0,
    host TEXT, presence BIGINT, claimed TIMESTAMPTZ
);
CREATE TABLE journal (world BIGINT, seq BIGINT, body TEXT, digest TEXT, PRIMARY KEY (world, seq));
CREATE TABLE snapshots (world BIGINT, seq BIGINT, body TEXT, digest TEXT);
CREATE INDEX ON snapshots (world, seq);
CREATE TABLE table_log (
    world BIGINT, seq BIGINT, kind TEXT, turn BIGINT, body BYTEA, subject BYTEA, key BYTEA, number BIGINT,
    journal_seq BIGINT, words BYTEA, PRIMARY KEY (world, seq)
);
CREATE INDEX ON table_log (world, turn);
CREATE INDEX ON table_log (world, kind, key, subject);
CREATE TABLE asides (world BIGINT, turn BIGINT, body TEXT, PRIMARY KEY (world, turn));
"""
# A server that has just restarted has no locks yet, so writers get a few seconds to take theirs again.
UNHELD = """(presence IS NULL OR (pg_try_advisory_xact_lock_shared(presence)
    AND NOT (claimed < pg_postmaster_start_time() AND now() < pg_postmaster_start_time() + interval '4 s')))"""
_CLAIM = f"""UPDATE worlds SET epoch = epoch + 1, host = ?2, presence = ?3, claimed = now()
    WHERE id = ?1 AND (host = ?2 OR {UNHELD}) RETURNING epoch, events, entries"""
_END_HOLDER = f"""SELECT pg_terminate_backend(pid) FROM pg_stat_activity, worlds
    WHERE id = ?1 AND backend_xid = worlds.xmax AND usename = current_user AND (host = ?2 OR {UNHELD})"""
_APPEND = """
WITH ours AS (
    UPDATE worlds SET events = ?5, entries = ?6 WHERE id = ?1 AND epoch = ?2 AND events = ?3 AND entries = ?4
    RETURNING id
), records AS (
    INSERT INTO journal SELECT * FROM ours, unnest(?7::BIGINT[], ?8::TEXT[], ?9::TEXT[])
), entries AS (
    INSERT INTO table_log SELECT * FROM ours, unnest(
        ?10::BIGINT[], ?11::TEXT[], ?12::BIGINT[], ?13::BYTEA[], ?14::BYTEA[], ?15::BYTEA[], ?16::BIGINT[],
        ?17::BIGINT[], ?18::BYTEA[]
    )
){} SELECT id FROM ours"""
_SNAPSHOT = """, old AS (
    DELETE FROM snapshots USING ours WHERE world = id AND seq < (SELECT max(seq) FROM snapshots WHERE world = ?1)
), new AS (INSERT INTO snapshots SELECT id, ?19::BIGINT, ?20::TEXT, ?21::TEXT FROM ours)"""
_FIRST_BREAK = """
SELECT min(position) FILTER (WHERE seq <> position OR digest IS DISTINCT FROM due), count(*) FROM (
    SELECT seq, digest, row_number() OVER w AS position,
        encode(sha256(convert_to(lag(digest, 1, '') OVER w || body, 'UTF8')), 'hex') AS due
    FROM journal WHERE world = ? AND seq <= ? WINDOW w AS (ORDER BY seq)
) chain"""
_OURS = "FROM table_log WHERE world = ? AND seq <= ?"
_ENTRY = f"SELECT kind, turn, body, subject, key, number, journal_seq {_OURS}"


class PostgresStore(Rows):
    def __init__(self, db: Database, id: int, name: str, host: str, patience: float) -> None:
        self.id, self.name = id, name
        self._db, self._host, self._patience = db, host, patience
        self._epoch: int | None = None
        self._tail = Tail()
        self.dice_seed, *lengths = self._row("dice_seed, events, entries")
        self.lengths = Lengths(*lengths)

    def claim(self) -> None:
        deadline = time.monotonic() + self._patience
        while not (claimed := self._try_to_claim()):
            self._row("id")
            if time.monotonic() >= deadline:
                raise Busy.with_a_host(self.name)
            time.sleep(0.2)
        read, self._epoch, self.lengths, self._tail = self.lengths, claimed[0][0], Lengths(*claimed[0][1:]), Tail()
        if self.lengths != read:
            raise Moved.on(self.name)

    def must_have_room(self) -> None:
        """Only the server knows, and it says so when it is written to."""

    def first_break(self) -> int | None:
        broken, held = self._db.run(_FIRST_BREAK, self.id, self.lengths.events)[0]
        return broken or (held + 1 if held < self.lengths.events else None)

    def snapshots(self) -> Iterator[Snapshot]:
        query = "SELECT seq, body, digest FROM snapshots WHERE world = ? AND seq < ? ORDER BY seq DESC LIMIT 1"
        before = self.lengths.events + 1
        while found := self._db.run(query, self.id, before):
            yield Snapshot(*found[0])
            before = found[0][0]

    def position(self, kind: Kind, turn: int | None = None) -> int | None:
        query = f"SELECT min(seq) {_OURS} AND kind = ? AND turn = coalesce(?::BIGINT, turn)"
        return self._db.run(query, self.id, self.lengths.entries, kind, turn)[0][0] or None

    def log(self, after: int = 0, upto: int | None = None) -> list[Logged]:
        return self._logged("seq > ? AND seq <= ? ORDER BY seq", after, self.lengths.entries if upto is None else upto)

    def close(self) -> None:
        epoch, self._epoch = self._epoch, None
        if epoch is not None:
            with suppress(UserError):  # Then it is free once this process ends, and to this host at once.
                query = "UPDATE worlds SET host = NULL, presence = NULL WHERE id = ? AND epoch = ?"
                self._db.run(query, self.id, epoch)

    def _try_to_claim(self) -> list[Any]:
        presence = self._db.presence()
        with self._db.connection() as db:
            with suppress(errors.LockNotAvailable), db.transaction():
                db.execute("SET LOCAL lock_timeout = '1s'")
                return run(db, _CLAIM, self.id, self._host, presence)
            # The old writer has stopped in the middle of a write, and the server hasn't yet noticed.
            run(db, _END_HOLDER, self.id, self._host)
            return run(db, _CLAIM, self.id, self._host, presence)

    def _journal_rows(self, after: int, upto: int, starting: str) -> list[Any]:
        page = "SELECT seq, body, digest FROM journal WHERE world = ? AND seq > ? AND seq <= ? AND body ^@ ? ORDER BY 1"
        return self._db.run(page, self.id, after, upto, starting)

    def _select(self, wanted: Wanted) -> list[Entry]:
        tests = replace(wanted, saying=wanted.saying and fold(wanted.saying)).tests("position(?::BYTEA IN words) > 0")
        values = (
            each.encode() if isinstance(each, str) and test != "kind = ?" else each for test, each in tests.items()
        )
        return [each.entry for each in self._logged(f"{' AND '.join(tests) or 'true'} {wanted.order}", *values)]

    def _unfinished_turns(self) -> list[Any]:
        query = f"SELECT turn {_OURS} AND kind IN ('input', 'finished') GROUP BY turn HAVING every(kind = 'input')"
        return self._db.run(query, self.id, self.lengths.entries)

    def _write(self, records: Sequence[Record], log: Sequence[Logged], snapshot: Snapshot | None = None) -> None:
        old = self.lengths
        new = Lengths(old.events + len(records), old.entries + len(log))
        rows = [_row(seq, each) for seq, each in enumerate(log, old.entries + 1)]
        values = [*_columns([(each.seq, each.body, each.digest) for each in records], 3), *_columns(rows, 9)]
        values += vars(snapshot).values() if snapshot else ()
        if not self._db.run(_APPEND.format(_SNAPSHOT if snapshot else ""), self.id, self._epoch, *old, *new, *values):
            raise Fenced(f"The world {self.name!r} has been written to by someone else.")
        self.lengths = new

    def _logged(self, where: str, *values: object) -> list[Logged]:
        rows = self._db.run(f"{_ENTRY} AND {where}", self.id, self.lengths.entries, *values)
        return [
            Logged(Entry(kind, turn, _text(body), _text(subject), _text(key), number), journal_seq)
            for kind, turn, body, subject, key, number, journal_seq in rows
        ]

    def _row(self, columns: str) -> Any:
        if not (found := self._db.run(f"SELECT {columns} FROM worlds WHERE id = ?", self.id)):
            raise Missing.named(self.name, "the database")
        return found[0]


def _row(seq: int, logged: Logged) -> tuple[object, ...]:
    entry = logged.entry
    texts = entry.body.encode(), entry.subject.encode(), entry.key.encode()
    words = words_of(entry).encode() if entry.kind == "message" else None
    return seq, entry.kind, entry.turn, *texts, entry.number, logged.journal_seq, words


def _columns(rows: Sequence[tuple[object, ...]], width: int) -> list[object]:
    return [[row[at] for row in rows] for at in range(width)]


def _text(stored: bytes | None) -> str:
    return (stored or b"").decode(errors="replace")
