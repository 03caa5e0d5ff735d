"""The SQL database behind the roster or the library: an SQLite file, or PostgreSQL when `store_url` is set.

It is SQLite and not DuckDB, because several hosts may share a data folder. Statements keep to what both understand.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from pydantic import SecretStr

from tablestage.config.errors import UserError
from tablestage.runtime.store.duck import failure
from tablestage.runtime.store.interface import DiskFull

ROWID = "/* rowid */"  # In a schema, at the end of a table whose rows are read in order. SQLite has one unasked.


class Run(Protocol):
    def __call__(self, statement: str, /, *values: object) -> list[Any]: ...


@dataclass(frozen=True)
class Ledger:
    path: Path
    url: SecretStr | None
    version: int
    schema: str

    @property
    def is_unmade(self) -> bool:
        return self.url is None and not self.path.exists()

    def run(self, statement: str, *values: object) -> list[Any]:
        with self._postgres(self.url, exclusive=False) if self.url else self._sqlite() as run:
            return run(statement, *values)

    @contextmanager
    def writing(self) -> Iterator[Run]:
        """A transaction that no other overlaps: what is counted must still be so when the row goes in."""
        with self._postgres(self.url, exclusive=True) if self.url else self._sqlite() as run:
            if not self.url:
                run("BEGIN IMMEDIATE")
            yield run

    @contextmanager
    def _postgres(self, url: SecretStr, *, exclusive: bool) -> Iterator[Run]:
        from tablestage.runtime.store.database import database, run

        schema = self.schema.replace(ROWID, ", rowid BIGINT GENERATED ALWAYS AS IDENTITY")
        db = database(url).prepare(self.path.stem, self.version, schema)
        with db.exclusive(self.path.stem) if exclusive else db.connection() as connection:
            yield partial(run, connection)

    @contextmanager
    def _sqlite(self) -> Iterator[Run]:
        try:
            if not self.path.exists():
                self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                self.path.touch(mode=0o600)
        except OSError as error:
            raise failure(self.path.parent, error) from None
        try:
            with closing(sqlite3.connect(self.path)) as db, db:
                version = db.execute("PRAGMA user_version").fetchone()[0]
                if version > self.version:
                    raise UserError(f"The host's {self.path.name} is from a newer Tablestage. Upgrade.")
                if version < self.version:
                    db.executescript(f"{self.schema} PRAGMA user_version = {self.version};")
                yield lambda statement, *values: db.execute(statement, values).fetchall()
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", "") == "SQLITE_FULL":
                raise DiskFull("The host's disk is full. Make room on it, and try again.") from None
            raise UserError(f"The host's {self.path.name} can't be used ({error}). Restore it from a copy.") from None
