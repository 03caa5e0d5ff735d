"""Moves whole worlds between a store and files. Each step says what it did, and one that fails has lost nothing."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.gateway.cli.reaching import here_or_hosted, original, withdraw
from tablestage.runtime.play.table.recovering import recover
from tablestage.runtime.play.table.reports import report
from tablestage.runtime.play.table.unpacking import rehearse, unpack
from tablestage.runtime.store.company import Company, admit, company_of
from tablestage.runtime.store.interface import Busy, Lengths, Missing, Moved
from tablestage.runtime.store.parcel import SUFFIX, Label, opened_parcel, write_parcel
from tablestage.runtime.store.roster import Roster
from tablestage.runtime.store.shelf import Shelf, checked

ARCHIVE_TRIES = 3


class Keeper:
    def __init__(self, settings: Settings) -> None:
        self._settings, self.shelf = settings, Shelf.of(settings)
        self._archive = settings.data_dir / "archive"

    def must_exist(self, name: str) -> None:
        if not self.shelf.exists(name):
            archived = UserError(f"The world {name!r} is archived, as {self._archived(name)}.")
            raise archived if name in self.archived() else Missing.named(name, self.shelf.where)

    def archived(self) -> list[str]:
        return sorted(file.stem for file in self._archive.glob(f"*{SUFFIX}"))

    def export(self, name: str, file: Path) -> str:
        file = file / f"{checked(name)}{SUFFIX}" if file.is_dir() else file
        if file.exists():
            raise UserError(f"{file} is there already. Choose another name, or delete it.")
        return f"Wrote {file}, with {self._write(name, file).events} events. It holds the secrets and the dice seed."

    def bring_in(self, file: Path, to: str | None, *, players: bool = True, is_only_copy: bool = False) -> str:
        with opened_parcel(file) as parcel:
            label = parcel.label
            self._must_be_free(name := label.world if to is None else to)
            # Whoever played a copy with the same dice would learn the original's coming rolls.
            is_copy = not is_only_copy and label.world in (*self.shelf.names(), *self.archived())
            anew = f"This table is a copy of “{label.world}”." if is_copy else None
            self._roster.forget_table(name)
            made = unpack(self._settings, parcel, name, stored_as=name, anew=anew)
        admit(self._roster, name, made.title, label.company if players else Company())
        dice = "new dice, since its original is here too" if is_copy else "the same dice"
        return f"Brought in {name!r} ({made.title}) at turn {made.turn}, with {dice}."

    def back_up(self, name: str, keep: int | None) -> str:
        file = self._backups(name) / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}{SUFFIX}"
        self._write(name, file)
        for old in self._backups_of(name)[:-keep] if keep else ():
            old.unlink()
        return str(file)

    def restore(self, name: str, file: Path | None) -> str:
        """A world that is still here keeps its roster, so whoever has been kicked since stays out."""
        if not (file := file or next(reversed(self._backups_of(name)), None)):
            raise UserError(f"There is no backup in {self._backups(name)}. Give the file after the world's name.")
        replaces = self.shelf.exists(name)
        stored_as, kept_as = (self.shelf.free_name(name, each) for each in ("-restored", "-before-restore"))
        with opened_parcel(file) as parcel:
            label, when = parcel.label, f"{parcel.label.made:%Y-%m-%d %H:%M} UTC"
            if replaces and label.world != name:
                raise UserError(f"{file} holds {label.world!r}, not {name!r}. `tablestage world import` brings it in.")
            if not replaces:
                self._roster.forget_table(name)
            told = f"This table was restored from a backup of {when}."
            made = unpack(self._settings, parcel, name, stored_as=stored_as if replaces else name, anew=told)
        done = f"Restored {name!r} to turn {made.turn}, as of {when}, with new dice."
        if not replaces:
            admit(self._roster, name, made.title, label.company)
            return done
        self._swap(name, stored_as, kept_as)
        return f"{done} What it replaced is now {kept_as!r}."

    def archive(self, name: str) -> str:
        self.must_exist(name)
        if (file := self._archived(name)).exists():
            raise UserError(f"An earlier {name!r} is archived as {file}. Rename that file, or unarchive it with --to.")
        with self._unless_withdrawn(name, file):
            for _ in range(ARCHIVE_TRIES):
                label = self._write(name, file)
                with opened_parcel(file) as parcel:
                    rehearse(parcel)
                with suppress(Moved):
                    withdraw(self._settings, name, Lengths(label.events, label.entries))
                    break
            else:
                raise Moved.on(name)
        self._roster.forget_table(name)
        return f"Archived {name!r} as {file}. `tablestage world unarchive` brings it back."

    def unarchive(self, name: str, to: str | None) -> str:
        if not (file := self._archived(name)).exists():
            raise UserError(f"There is no {name!r} in {self._archive}. `tablestage world list` shows what is.")
        done = self.bring_in(file, name if to is None else to, is_only_copy=True)
        file.unlink()
        return done

    def delete(self, name: str) -> str:
        withdraw(self._settings, name)
        self._roster.forget_table(name)
        return f"Deleted {name!r}.{f' Its backups stay in {self._backups(name)}.' if self._backups_of(name) else ''}"

    def recover(self, name: str, to: str | None, *, replace: bool) -> str:
        self.must_exist(name)
        self._must_be_free(copy := self.shelf.free_name(name, "-recovered") if to is None else to)
        try:
            store = self.shelf.open(name, patience=0)
        except Busy:
            here_or_hosted(self._settings, name, lambda table: report(table, "verify"), "verify")
            raise UserError(f"The world {name!r} is in play, and its journal is sound. Nothing was copied.") from None
        self._roster.forget_table(copy)
        with closing(store):
            found = recover(self._settings, store, name if replace else copy, stored_as=copy)
        done = f"Recovered {found.kept} of {found.held} events, up to turn {found.made.turn}, with new dice."
        if replace:
            self._swap(name, copy, kept_as := self.shelf.free_name(name, "-damaged"))
            return f"{done} The damaged world is now {kept_as!r}."
        admit(self._roster, copy, found.made.title, company_of(self._roster, name))
        return f"{done} The copy is {copy!r}, with the same players."

    @property
    def _roster(self) -> Roster:
        return Roster.of(self._settings)

    def _write(self, name: str, file: Path) -> Label:
        self.must_exist(name)
        with original(self._settings, name) as world:
            return write_parcel(world, company_of(self._roster, name), file)

    def _swap(self, name: str, new: str, kept_as: str) -> None:
        try:
            self._roster.forget_table(kept_as)
            withdraw(self._settings, name, kept_as=kept_as)
        except UserError:
            self.shelf.delete(new)
            raise
        self.shelf.rename(new, name)

    @contextmanager
    def _unless_withdrawn(self, name: str, file: Path) -> Iterator[None]:
        """A withdrawal whose answer was lost may have happened, and then the file is all that is left."""
        try:
            yield
        except UserError:
            if self.shelf.exists(name):
                file.unlink(missing_ok=True)
            raise

    def _must_be_free(self, name: str) -> None:
        if self.shelf.exists(name):
            raise UserError(f"There is already a world named {name!r}. Choose another name with --to.")

    def _archived(self, name: str) -> Path:
        return self.shelf.archive_of(name)

    def _backups(self, name: str) -> Path:
        return self._settings.data_dir / "backups" / checked(name)

    def _backups_of(self, name: str) -> list[Path]:
        """The oldest first. A file that the operator has named is theirs."""
        return sorted(self._backups(name).glob(f"[0-9]*T*Z{SUFFIX}"))
