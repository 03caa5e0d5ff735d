"""The worlds in a PostgreSQL database. Only a host that has `store_url` set imports this."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass

from psycopg import errors
from pydantic import SecretStr

from tablestage.config.errors import UserError
from tablestage.runtime.store.database import Database, database, run
from tablestage.runtime.store.duck import LOCK_PATIENCE
from tablestage.runtime.store.interface import FORMAT_VERSION, Lengths, Missing, Moved, Store, Taken
from tablestage.runtime.store.postgres import SCHEMA, UNHELD, PostgresStore
from tablestage.runtime.store.shelf import Shelf, checked

_PARTS = ("journal", "table_log", "snapshots", "asides")


@dataclass(frozen=True)
class PostgresShelf(Shelf):
    url: SecretStr
    host: str

    @property
    def where(self) -> str:
        return "the database"

    def check(self, room: int = 0) -> None:
        self._db.run("SELECT 1")

    def names(self) -> list[str]:
        return sorted(name for (name,) in self._db.run("SELECT name FROM worlds WHERE name IS NOT NULL"))

    def exists(self, name: str) -> bool:
        return bool(self._db.run("SELECT 1 FROM worlds WHERE name = ?", checked(name)))

    def open(self, name: str, patience: float = LOCK_PATIENCE) -> PostgresStore:
        """Anyone may read. It is `claim` that finds a world busy."""
        if not (found := self._db.run("SELECT id FROM worlds WHERE name = ?", checked(name))):
            raise Missing.named(name, self.where)
        return PostgresStore(self._db, found[0][0], name, self.host, patience)

    @contextmanager
    def creating(self, name: str, seed: str) -> Iterator[Store]:
        checked(name)
        db = self._db
        for (abandoned,) in db.run(f"SELECT id FROM worlds WHERE name IS NULL AND {UNHELD}"):
            self._drop(abandoned)
        new = "INSERT INTO worlds (dice_seed, host, presence, claimed) VALUES (?, ?, ?, now()) RETURNING id"
        ((id,),) = db.run(new, seed, self.host, db.presence())
        try:
            with closing(PostgresStore(db, id, name, self.host, 0)) as store:
                store.claim()
                yield store
                db.run("UPDATE worlds SET name = ? WHERE id = ?", name, id)
        except BaseException as error:
            with suppress(UserError):  # The next world to be made clears it away.
                if db.run("SELECT 1 FROM worlds WHERE id = ? AND name IS NULL", id):
                    self._drop(id)
            if isinstance(error, errors.UniqueViolation):
                raise Taken.by(name) from None
            raise

    def delete(self, name: str, lengths: Lengths | None = None, patience: float = LOCK_PATIENCE) -> None:
        with self._claimed(name, lengths, patience) as id:
            self._drop(id)

    def rename(self, name: str, to: str, lengths: Lengths | None = None, patience: float = LOCK_PATIENCE) -> None:
        with self._claimed(name, lengths, patience) as id:
            try:
                self._db.run("UPDATE worlds SET name = ? WHERE id = ?", checked(to), id)
            except errors.UniqueViolation:
                raise Taken.by(to) from None

    def set_aside(self, name: str, turn: int, body: str) -> None:
        statement = "INSERT INTO asides SELECT id, ?, ? FROM worlds WHERE name = ? ON CONFLICT DO NOTHING"
        self._db.run(statement, turn, body, name)

    def asides(self) -> list[str]:
        return [body for (body,) in self._db.run("SELECT body FROM asides ORDER BY world, turn")]

    def clear_asides(self, name: str | None) -> None:
        self._db.run("DELETE FROM asides USING worlds WHERE world = id AND name = coalesce(?, name)", name)

    @contextmanager
    def _claimed(self, name: str, lengths: Lengths | None, patience: float) -> Iterator[int]:
        with closing(self.open(name, patience)) as store:
            with suppress(Moved):
                store.claim()
            if lengths not in (None, store.lengths):
                raise Moved.on(name)
            yield store.id

    def _drop(self, id: int) -> None:
        with self._db.connection() as db, db.transaction():
            run(db, "DELETE FROM worlds WHERE id = ?", id)
            for part in _PARTS:
                run(db, f"DELETE FROM {part} WHERE world = ?", id)

    @property
    def _db(self) -> Database:
        return database(self.url).prepare("worlds", FORMAT_VERSION, SCHEMA)
