"""Where a host keeps its worlds."""

import re
from dataclasses import dataclass
from pathlib import Path

from tablestage.config.errors import UserError
from tablestage.runtime.store.duck import LOCK_PATIENCE, DuckStore

LONGEST_NAME = 64


@dataclass(frozen=True)
class Shelf:
    data_dir: Path

    def path(self, name: str) -> Path:
        if not re.fullmatch(r"\w[\w -]*", name) or len(name) > LONGEST_NAME:
            raise UserError(f"{name!r} can't name a world. Use up to {LONGEST_NAME} letters, digits, spaces, - and _.")
        return self.data_dir / "worlds" / f"{name}.duckdb"

    @property
    def host_notes(self) -> Path:
        """Where each running host leaves its operator's address and token."""
        return self.data_dir / "hosts"

    def names(self) -> list[str]:
        return sorted(file.stem for file in (self.data_dir / "worlds").glob("*.duckdb"))

    def open(self, name: str, patience: float = LOCK_PATIENCE) -> DuckStore:
        if not self.path(name).exists():
            raise UserError(f"There is no world {name!r} in {self.data_dir}. `tablestage world list` shows them.")
        return DuckStore(self.path(name), patience=patience)
