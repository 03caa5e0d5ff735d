"""The Python API for batches. It blocks until it is done, in a script or in a notebook. See docs/research.md."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tablestage.config.errors import UserError
from tablestage.config.loading import load_settings
from tablestage.config.logs import configure_logs
from tablestage.config.settings import Settings
from tablestage.gateway.batches.starting import blocking, run_batch
from tablestage.proto.agents import Choice, Observation
from tablestage.runtime.batches.database import query
from tablestage.runtime.batches.experiment import Experiment, parsed, read_experiment
from tablestage.runtime.batches.folder import Folder
from tablestage.runtime.batches.manifest import Manifest
from tablestage.runtime.batches.players import Move, Player, Seat
from tablestage.runtime.batches.policies import Mind, PersonaPolicy
from tablestage.runtime.batches.records import Session
from tablestage.runtime.batches.replaying import Replay, replay
from tablestage.runtime.play.personas.briefing import Briefing
from tablestage.runtime.play.table.forking import Forked, fork

__all__ = [
    "Batch", "Briefing", "Choice", "Experiment", "Forked", "Manifest", "Mind", "Move", "Observation", "PersonaPolicy",
    "Player", "Replay", "Seat", "Session", "Settings", "UserError", "experiment", "fork", "load_settings",
    "read_experiment", "simulate",
]  # fmt: skip


class Batch:
    """The results in a folder."""

    def __init__(self, folder: str | Path, settings: Settings | None = None) -> None:
        self._folder, self._settings = Folder(Path(folder).expanduser().resolve()), _ready(settings)
        self.manifest: Manifest = self._folder.manifest()
        self.folder: Path = self._folder.path
        self.database: Path = self._folder.database
        self.report: Path = self._folder.report

    def query(self, sql: str, *values: object) -> list[dict[str, Any]]:
        return query(self._folder, sql, *values)

    def sessions(self) -> Iterator[Session]:
        return self._folder.sessions()

    def session(self, id: str) -> Session:
        if (session := self._folder.session(Path(id).name)) is None:
            example = f"c1-s{self.manifest.seeds[0]}"
            raise UserError(f"The batch in {self.folder} has no session {id!r}. They are named like {example}.")
        return session

    def replay(self, id: str, pack: str | Path | None = None) -> Replay:
        """Plays it again with no model, and none of your code. Give the pack if it has moved."""
        return blocking(replay(self._folder, self.session(id), self._settings, str(pack) if pack else None))

    def fork(self, id: str, at: int, to: str | None = None, *, keep_dice: bool = True) -> Forked:
        """A new world in the batch's folder, as that session's was after the turn."""
        return fork(
            self._settings.model_copy(update={"data_dir": self.folder, "store_url": None}),
            id,
            at,
            to,
            keep_dice=keep_dice,
        )


def experiment(**keys: Any) -> Experiment:
    """From the keys that a file would have. Classes and functions can stand for their names."""
    return parsed(Experiment, keys)


def simulate(
    experiment: Experiment | str | Path, out: str | Path, *, settings: Settings | None = None, progress: bool = True
) -> Batch:
    """Runs the experiment, or what is left of it. `settings` are the host's: the environment's, by default."""
    planned = experiment if isinstance(experiment, Experiment) else read_experiment(Path(experiment).expanduser())
    host, folder = _ready(settings), Folder(Path(out).expanduser().resolve())
    run_batch(planned, host, folder, progress=progress)
    return Batch(folder.path, host)


def _ready(settings: Settings | None) -> Settings:
    settings = settings or load_settings()
    configure_logs(level := settings.log_level or "warning", settings.log_file)
    return settings.model_copy(update={"log_level": level})
