"""A process's few connections to PostgreSQL, which all of its worlds share.

One more connection holds an advisory lock for as long as the process lives. A world names that lock when it is claimed,
so anyone can tell whether its writer is still there.
"""

import re
import secrets
import select
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from itertools import count
from typing import Any

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict
from pydantic import SecretStr

from tablestage.config.errors import UserError
from tablestage.runtime.store.interface import Damaged, DiskFull, Unavailable

MOST_CONNECTIONS = 4
RETRY_AFTER = 0.5

Connection = psycopg.Connection[tuple[Any, ...]]

# The URL can overrule these. They bound the wait for a server whose machine has gone.
_CLIENT = {
    "connect_timeout": 2, "tcp_user_timeout": 5000, "keepalives_idle": 3, "keepalives_interval": 1,
    "keepalives_count": 3, "application_name": "tablestage", "client_encoding": "utf8",
}  # fmt: skip
# And these, the server's wait for a client whose machine has gone.
_SESSION = """
SET search_path = tablestage; SET default_transaction_isolation = 'read committed'; SET lock_timeout = '5s';
SET idle_in_transaction_session_timeout = '3s'; SET idle_session_timeout = 0; SET tcp_user_timeout = 10000;
SET tcp_keepalives_idle = 4; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3;
SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
"""
_BAD_URL = "Setting store_url can't be read. Write postgresql://user:password@host:5432/database, percent-encoded."


@cache
def database(url: SecretStr) -> "Database":
    return Database(url)


@lru_cache(maxsize=1024)
def _numbered(statement: str) -> str:
    """Statements are written with SQLite's `?` and `?1`."""
    numbers = count(1)
    return re.sub(r"\?(\d*)", lambda found: f"${found[1] or next(numbers)}", statement)


def run(connection: Connection, statement: str, *values: object) -> list[Any]:
    cursor = connection.execute(_numbered(statement), values)
    return cursor.fetchall() if cursor.description else []


class Database:
    def __init__(self, url: SecretStr) -> None:
        try:
            self._options: dict[str, Any] = _CLIENT | conninfo_to_dict(url.get_secret_value())
        except psycopg.Error:  # Its message may quote the password.
            raise UserError(_BAD_URL) from None
        host, port = (str(self._options.get(part, "")) for part in ("host", "port"))
        if "@" in host or not re.fullmatch(r"[\d,]*", port):
            raise UserError(_BAD_URL)
        self._idle: list[Connection] = []
        self._slots, self._starting = threading.Semaphore(MOST_CONNECTIONS), threading.Lock()
        self._prepared: set[str] = set()
        self._refused = float("-inf"), ""
        self._presence: int | None = None

    def run(self, statement: str, *values: object) -> list[Any]:
        with self.connection() as connection:
            return run(connection, statement, *values)

    @contextmanager
    def exclusive(self, name: str) -> Iterator[Connection]:
        """A transaction that overlaps no other of that name."""
        with self.connection() as connection, connection.transaction():
            run(connection, "SELECT pg_advisory_xact_lock(hashtext('tablestage'), hashtext(?))", name)
            yield connection

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        with self._slots, _worded():
            connection = self._take()
            try:
                yield connection
            finally:
                if connection.info.transaction_status == psycopg.pq.TransactionStatus.IDLE:
                    self._idle.append(connection)
                else:
                    connection.close()

    def prepare(self, part: str, version: int, schema: str) -> "Database":
        """Makes a part's tables, if this is the first process to want them."""
        if part not in self._prepared:
            with self.exclusive("schema") as db:
                if db.info.parameter_status("server_encoding") != "UTF8":
                    raise UserError("The database at store_url must be in UTF8. Make one with `createdb -E UTF8`.")
                if run(db, "SELECT to_regnamespace('tablestage')") == [(None,)]:
                    db.execute("CREATE SCHEMA tablestage")
                db.execute("CREATE TABLE IF NOT EXISTS formats (part TEXT PRIMARY KEY, version INTEGER)")
                if not (found := run(db, "SELECT version FROM formats WHERE part = ?", part)):
                    db.execute(schema)
                    run(db, "INSERT INTO formats VALUES (?, ?)", part, version)
                elif found[0][0] > version:
                    raise UserError("The database at store_url is from a newer Tablestage. Upgrade.")
            self._prepared.add(part)
        return self

    def presence(self) -> int:
        """The key of this process's advisory lock."""
        with self._starting, _worded():
            if self._presence is None:
                key = secrets.randbits(63)
                threading.Thread(target=self._stay, args=(key, self._present(key)), daemon=True).start()
                self._presence = key
            return self._presence

    def _present(self, key: int) -> Connection:
        connection = self._connect()
        try:
            run(connection, "SELECT pg_advisory_lock(?)", key)
        except psycopg.Error:
            connection.close()
            raise
        return connection

    def _stay(self, key: int, connection: Connection) -> None:
        while True:
            with suppress(psycopg.Error, Unavailable):
                if connection.closed:
                    connection = self._present(key)
                _has_news(connection, None)
                connection.execute("SELECT 1")
            time.sleep(RETRY_AFTER)

    def _take(self) -> Connection:
        with suppress(IndexError):
            while _has_news(connection := self._idle.pop(), 0):
                connection.close()
            return connection
        return self._connect()

    def _connect(self) -> Connection:
        when, why = self._refused
        if time.monotonic() - when < RETRY_AFTER:  # Or each of many callers would wait out the time-out in turn.
            raise Unavailable(why)
        try:
            connection = psycopg.connect(autocommit=True, cursor_factory=psycopg.RawCursor, **self._options)
        except psycopg.Error as error:
            self._refused = time.monotonic(), str(unavailable := _unavailable(error))
            raise unavailable from None
        connection.execute(_SESSION)
        return connection


def _has_news(connection: Connection, wait_ms: int | None) -> bool:
    """A server speaks to an idle connection only to end it."""
    watch = select.poll()
    watch.register(connection.fileno(), select.POLLIN)
    return bool(watch.poll(wait_ms))


def _reason(error: psycopg.Error) -> str:
    return str(error).partition("\n")[0].rpartition("failed: ")[2].strip()


def _unavailable(error: psycopg.Error) -> Unavailable:
    return Unavailable(f"PostgreSQL can't be used ({_reason(error)}). Check the server, and the setting store_url.")


@contextmanager
def _worded() -> Iterator[None]:
    try:
        yield
    except errors.DiskFull:
        raise DiskFull("The PostgreSQL server's disk is full. Make room on it, and try again.") from None
    except (errors.DataCorrupted, errors.IndexCorrupted) as error:
        raise Damaged(f"The database is damaged ({_reason(error)}). Restore it from a backup.") from None
    except (psycopg.DataError, errors.ProgramLimitExceeded) as error:
        raise UserError(f"PostgreSQL can't take that ({_reason(error)}).") from None
    except (errors.InsufficientPrivilege, errors.UndefinedObject) as error:
        mend = "store_url needs PostgreSQL 14 or later, and a user who owns the database."
        raise UserError(f"PostgreSQL refuses ({_reason(error)}). {mend}") from None
    except (psycopg.OperationalError, errors.ReadOnlySqlTransaction, errors.IdleInTransactionSessionTimeout) as error:
        raise _unavailable(error) from None
