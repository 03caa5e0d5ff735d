"""The host's pictures: each scene is painted once, however many look, and kept on disk up to a limit."""

import asyncio
import hashlib
import hmac
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import structlog

from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.gateway.racing import first_of
from tablestage.inference.images.contract import Context, ImageError
from tablestage.inference.images.painter import Painter
from tablestage.runtime.play.shots import Shot, ShotPrompt
from tablestage.runtime.play.table.studio import Studio

FIRST_RETRY = 30.0  # Seconds. It doubles with each failure of the same scene.
_MOST_FAILURES = 1000

log = structlog.get_logger()


@dataclass
class _Job:
    task: asyncio.Task[None]
    viewers: int = 0


class Gallery:
    def __init__(self, settings: Settings, studio: Studio) -> None:
        self._settings, self._studio, self._folder = settings, studio, settings.data_dir / "pictures"
        self._prompt, self._painter = ShotPrompt(settings.images), Painter(settings)
        self._easels = asyncio.Semaphore(settings.images.at_once)
        self._jobs: dict[Path, _Job] = {}
        self._failures: dict[Path, tuple[float, float]] = {}  # When it last failed, and how long to leave it.
        self._manner, self._salt = _manner(settings), secrets.token_bytes(32)

    def id_of(self, shot: Shot) -> str:
        """Salted, or a player could test guesses at the flagged topics against it."""
        return hmac.new(self._salt, self._file(shot).name.encode(), "sha256").hexdigest()[:32]

    def read(self, shot: Shot) -> bytes | None:
        with suppress(OSError):
            return self._file(shot).read_bytes()
        return None

    async def has(self, shot: Shot) -> bool:
        """Paints it if need be. Once begun, that goes on without the caller: it is paid for, and they may be back."""
        file = self._file(shot)
        failed, pause = self._failures.get(file, (0, 0))
        if file.exists():
            file.touch()
        elif time.monotonic() >= failed + pause:
            if file not in self._jobs:
                self._jobs[file] = _Job(asyncio.create_task(self._run(shot, file)))
            job = self._jobs[file]
            job.viewers += 1
            try:
                await asyncio.shield(job.task)
            finally:
                job.viewers -= 1
        return file.exists()

    async def _run(self, shot: Shot, file: Path) -> None:
        try:
            async with self._easels:
                if self._jobs[file].viewers:
                    await first_of(self._studio.withdrawn(shot), self._paint(shot, file))
        except (ImageError, UserError, OSError) as error:
            log.warning("a scene has no picture", world=shot.world, place=shot.place, reason=str(error))
            self._failed(file)
        except Exception:
            log.exception("a scene has no picture", world=shot.world, place=shot.place)
            self._failed(file)
        finally:
            del self._jobs[file]

    async def _paint(self, shot: Shot, file: Path) -> None:
        context = Context(shot.avoid, seed=int(file.stem[:7], 16))
        picture = await self._painter.paint(self._prompt.render(shot), context, shot.maturity)
        await asyncio.to_thread(self._keep, file, picture)

    def _failed(self, file: Path) -> None:
        _, pause = self._failures.pop(file, (0, 0))
        self._failures[file] = time.monotonic(), 2 * pause or FIRST_RETRY
        if len(self._failures) > _MOST_FAILURES:
            del self._failures[next(iter(self._failures))]

    def _keep(self, file: Path, picture: bytes) -> None:
        """Those shown longest ago make room for it."""
        self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        room, kept = self._settings.images.cache_mb * 2**20 - len(picture), []
        for each in self._folder.glob("*.jpg"):
            with suppress(FileNotFoundError):  # Another picture is making room too.
                kept.append((each.stat(), each))
        for stat, each in sorted(kept, key=lambda pair: -pair[0].st_mtime):
            room -= stat.st_size
            if room < 0:
                each.unlink(missing_ok=True)
        partial = file.with_suffix(".partial")
        partial.write_bytes(picture)
        partial.replace(file)

    def _file(self, shot: Shot) -> Path:
        asked = (shot.world, shot.where, self._prompt.render(shot), shot.avoid, shot.maturity, self._manner)
        return self._folder / f"{hashlib.sha256(repr(asked).encode()).hexdigest()}.jpg"


def _manner(settings: Settings) -> tuple[str, str, bytes]:
    """The settings that change how a picture looks."""
    looks = settings.images.model_dump_json(exclude={"template", "workflow", "timeout", "at_once", "cache_mb"})
    workflow = settings.images.workflow if settings.image_provider == "comfyui" else None
    return settings.image_provider, looks, workflow.read_bytes() if workflow else b""
