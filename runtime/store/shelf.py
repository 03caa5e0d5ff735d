"""Where a host keeps its worlds: as DuckDB files in the data folder, or in PostgreSQL when `store_url` is set."""

import re
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from tablestage.config.errors import UserError
from tablestage.config.private import write_private
from tablestage.config.settings import Settings
from tablestage.runtime.store.duck import LOCK_PATIENCE, RESERVE, DuckStore, failure, must_have_room, wal_of
from tablestage.runtime.store.interface import Damaged, Lengths, Missing, Moved, Store, Taken
from tablestage.runtime.store.parcel import SUFFIX

LONGEST_NAME = 64


def checked(name: str) -> str:
    if not re.fullmatch(r"\w[\w -]*", name) or len(name) > LONGEST_NAME:
        raise UserError(f"{name!r} can't name a world. Use up to {LONGEST_NAME} letters, digits, spaces, - and _.")
    return name


@dataclass(frozen=True)
class Shelf:
    data_dir: Path

    @staticmethod
    def of(settings: Settings) -> "Shelf":
        if settings.store_url is None:
            return Shelf(settings.data_dir)
        from tablestage.runtime.store.postgres_shelf import PostgresShelf

        return PostgresShelf(settings.data_dir, settings.store_url, settings.host_id)

    @property
    def where(self) -> str:
        return str(self.data_dir)

    def check(self, room: int = RESERVE) -> None:
        """Raises `Unavailable` if a turn could not be stored."""
        folder = self.data_dir / "worlds"
        must_have_room(next(each for each in (folder, *folder.parents) if each.exists()), room)

    def path(self, name: str) -> Path:
        return self.data_dir / "worlds" / f"{checked(name)}.duckdb"

    @property
    def host_notes(self) -> Path:
        """Where each running host leaves its operator's address and token."""
        return self.data_dir / "hosts"

    def archive_of(self, name: str) -> Path:
        """Where the world lies if it has been archived, whichever the store."""
        return self.data_dir / "archive" / f"{checked(name)}{SUFFIX}"

    def names(self) -> list[str]:
        return sorted(file.stem for file in (self.data_dir / "worlds").glob("*.duckdb"))

    def exists(self, name: str) -> bool:
        return self.path(name).exists()

    def free_name(self, name: str, ending: str) -> str:
        endings = (f"{ending}{f'-{n}' if n > 1 else ''}" for n in count(1))
        names = (name[: LONGEST_NAME - len(each)] + each for each in endings)
        return next(each for each in names if not (self.exists(each) or self.archive_of(each).exists()))

    def open(self, name: str, patience: float = LOCK_PATIENCE) -> Store:
        if not self.exists(name):
            raise Missing.named(name, self.where)
        return DuckStore(self.path(name), patience=patience)

    def creating(self, name: str, seed: str) -> AbstractContextManager[Store]:
        """The world gets its name only if the block ends well. If the name has been taken by then, `Taken`."""
        return DuckStore.creating(self.path(name), seed)

    def delete(self, name: str, lengths: Lengths | None = None, patience: float = LOCK_PATIENCE) -> None:
        """With `lengths`, only if it has not been written to since they were taken."""
        with self._held(name, lengths, patience):
            self.path(name).unlink()
            wal_of(self.path(name)).unlink(missing_ok=True)
        self.clear_asides(name)

    def rename(self, name: str, to: str, lengths: Lengths | None = None, patience: float = LOCK_PATIENCE) -> None:
        old, new = self.path(name), self.path(to)
        with self._held(name, lengths, patience):
            if new.exists():
                raise Taken.by(to)
            wal_of(new).unlink(missing_ok=True)
            if wal_of(old).exists():  # It holds commits, so it is beside the file under either name.
                wal_of(new).write_bytes(wal_of(old).read_bytes())
            old.rename(new)
            wal_of(old).unlink(missing_ok=True)

    def withdraw(
        self, name: str, lengths: Lengths | None, kept_as: str | None, patience: float = LOCK_PATIENCE
    ) -> None:
        """Frees a name: its world is deleted, or kept under another."""
        if kept_as is None:
            self.delete(name, lengths, patience)
        else:
            self.rename(name, kept_as, lengths, patience)

    def set_aside(self, name: str, turn: int, body: str) -> None:
        try:
            write_private(self._asides / name / f"turn-{turn}.json", body)
        except OSError as error:
            raise failure(self._asides, error) from None

    def asides(self) -> list[str]:
        return [file.read_text("utf-8-sig", "replace") for file in sorted(self._asides.glob("*/turn-*.json"))]

    def clear_asides(self, name: str | None) -> None:
        """Without a name, every world's."""
        with suppress(FileNotFoundError):
            shutil.rmtree(self._asides if name is None else self._asides / checked(name))

    @contextmanager
    def _held(self, name: str, lengths: Lengths | None, patience: float) -> Iterator[None]:
        """No host can open it meanwhile. Nor can one ever open a damaged file."""
        with ExitStack() as locked:
            with suppress(*(() if lengths else (Damaged,))):
                store = locked.enter_context(closing(self.open(name, patience)))
                if lengths not in (None, store.lengths):
                    raise Moved.on(name)
            try:
                yield
            except OSError as error:
                raise failure(self.path(name).parent, error) from None

    @property
    def _asides(self) -> Path:
        return self.data_dir / "set-aside"
