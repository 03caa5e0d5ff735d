"""A batch's folder. A session counts once its record has its name there, which it gets in one step."""

import gzip
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from tablestage.config.errors import UserError
from tablestage.runtime.batches.manifest import FORMAT_VERSION, Manifest
from tablestage.runtime.batches.records import Session

_LOCK = ".lock"


def session_id(condition: str, seed: int) -> str:
    return f"{condition}-s{seed}"


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def database(self) -> Path:
        return self.path / "batch.duckdb"

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    @property
    def manifest_file(self) -> Path:
        return self.path / "manifest.json"

    @contextmanager
    def held(self) -> Iterator[None]:
        lock = FileLock(self.path / _LOCK, thread_local=False)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=0)
        except Timeout:
            raise UserError(f"A batch is running in {self.path}. Wait for it, or choose another with --out.") from None
        except OSError as error:
            raise UserError(f"Can't write to {self.path}: {error.strerror}. Choose another with --out.") from None
        try:
            yield
        finally:
            lock.release()

    def manifest(self) -> Manifest:
        try:
            manifest = Manifest.model_validate_json(self.manifest_file.read_bytes())
        except OSError:
            raise UserError(f"{self.path} holds no batch: it has no manifest.json.") from None
        except ValidationError:
            raise UserError(f"{self.manifest_file} is not a batch's manifest. Choose another folder.") from None
        if manifest.format_version != FORMAT_VERSION:
            raise UserError(f"The batch in {self.path} is from a newer Tablestage. Upgrade.")
        return manifest

    def earlier(self, wanted: Manifest) -> Manifest | None:
        """The manifest of the batch to resume, if there is one."""
        if not self.manifest_file.exists():
            if self.path.is_dir() and any(not each.name.startswith(".") for each in self.path.iterdir()):
                raise UserError(f"{self.path} holds other files. Choose a new or empty folder with --out.")
            return None
        earlier = self.manifest()
        if key := earlier.difference(wanted):
            raise self.another(key)
        return earlier

    def another(self, key: str) -> UserError:
        mend = "Run the same experiment to resume it, or choose another folder with --out."
        return UserError(f"{self.path} holds another experiment: `{key}` differs from its manifest.json. {mend}")

    def begin(self, manifest: Manifest, tiers: Path) -> None:
        write_whole(self.manifest_file, manifest.model_dump_json(indent=2).encode())
        (self.path / "sessions").mkdir(exist_ok=True)
        for abandoned in (self.path / "worlds").glob("*.partial*"):
            abandoned.unlink(missing_ok=True)
        if tiers.is_dir():  # The folder is also a data folder, in which its worlds can be played on.
            shutil.copytree(tiers, self.path / "tiers", dirs_exist_ok=True)

    def is_finished(self, id: str) -> bool:
        return self._file(id, "finished").exists()

    def keep(self, session: Session) -> None:
        packed = gzip.compress(session.model_dump_json().encode(), compresslevel=3)
        write_whole(self._file(session.id, session.summary.status), packed)
        if session.summary.status == "finished":
            self._file(session.id, "failed").unlink(missing_ok=True)

    def session(self, id: str) -> Session | None:
        for file in (self._file(id, "finished"), self._file(id, "failed")):
            if file.exists():
                try:
                    return Session.model_validate_json(gzip.decompress(file.read_bytes()))
                except Exception:  # gzip alone has three kinds.
                    raise UserError(f"{file} is damaged. Delete it, and the session will be run again.") from None
        return None

    def sessions(self) -> Iterator[Session]:
        """One at a time, in the experiment's order."""
        manifest = self.manifest()
        ids = (session_id(each.condition, seed) for each in manifest.conditions for seed in manifest.seeds)
        return filter(None, map(self.session, ids))

    def _file(self, id: str, status: str) -> Path:
        return self.path / "sessions" / f"{id}{'.failed' * (status == 'failed')}.json.gz"


def write_whole(file: Path, content: bytes) -> None:
    partial = file.with_name(f".{file.name}.partial")
    try:
        with partial.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(file)
    except OSError as error:
        raise UserError(f"Can't write {file}: {error.strerror}. The same command resumes the batch.") from None
