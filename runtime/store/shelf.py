"""Where a host keeps its worlds: as DuckDB files in the data folder, or in PostgreSQL when `store_url` is set."""

import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.runtime.store.duck import LOCK_PATIENCE, DuckStore
from tablestage.runtime.store.interface import Store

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
        return Shelf(settings.data_dir)

    def path(self, name: str) -> Path:
        return self.data_dir / "worlds" / f"{checked(name)}.duckdb"

    @property
    def host_notes(self) -> Path:
        """Where each running host leaves its operator's address and token."""
        return self.data_dir / "hosts"

    def names(self) -> list[str]:
        return sorted(file.stem for file in (self.data_dir / "worlds").glob("*.duckdb"))

    def exists(self, name: str) -> bool:
        return self.path(name).exists()

    def open(self, name: str, patience: float = LOCK_PATIENCE) -> Store:
        if not self.exists(name):
            raise UserError(f"There is no world {name!r} in {self.data_dir}. `tablestage world list` shows them.")
        return DuckStore(self.path(name), patience=patience)

    def creating(self, name: str, seed: str) -> AbstractContextManager[Store]:
        """The world gets its name only if the block ends well."""
        return DuckStore.creating(self.path(name), seed)

    def delete(self, name: str) -> None:
        self.open(name).close()
        self.path(name).unlink()
        self.path(name).with_suffix(".duckdb.wal").unlink(missing_ok=True)
