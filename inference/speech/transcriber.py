"""Turns recordings into text for any number of tables. Between calls it holds the loaded model and nothing else."""

import asyncio
import threading
from collections.abc import Callable
from typing import Protocol

from tablestage.config.settings import Settings
from tablestage.inference.speech.files import Report, ensure_speech_model
from tablestage.inference.speech.jobs import Job, Transcript
from tablestage.inference.speech.scheduling import Scheduler


class Recogniser(Protocol):
    def recognise(self, job: Job, unwanted: threading.Event) -> Transcript | None: ...


def load_whisper(settings: Settings, report: Report) -> Recogniser:
    folder = ensure_speech_model(settings.speech.model, settings.cache_dir, report)
    report("Loading the speech model")
    from tablestage.inference.speech.whisper import Whisper  # Slow to import, and unneeded where nobody speaks.

    return Whisper(folder, settings.speech)


class Transcriber:
    def __init__(self, settings: Settings, load: Callable[[Settings, Report], Recogniser] = load_whisper) -> None:
        self._settings = settings
        self._load = load
        self._loading: asyncio.Task[Recogniser] | None = None
        self._status = "The speech model is not loaded yet"
        self._scheduler = Scheduler(self._recognise)

    async def prepare(self) -> None:
        """Fetch, convert and load the model, unless that is done or under way. After a failure it tries again."""
        await self._recogniser()

    async def status(self) -> str:
        """Empty when ready, else a line for a player."""
        return self._status

    async def transcribe(self, job: Job) -> Transcript | None:
        """None only for a partial that gave way to a newer or a final job."""
        job.check()
        return await self._scheduler.submit(job)

    async def _recognise(self, job: Job, unwanted: threading.Event) -> Transcript | None:
        recogniser = await self._recogniser()
        return await asyncio.to_thread(recogniser.recognise, job, unwanted)

    async def _recogniser(self) -> Recogniser:
        if not self._loading:
            self._status = "Loading the speech model"
            self._loading = asyncio.create_task(asyncio.to_thread(self._load, self._settings, self._report))
            self._loading.add_done_callback(self._loaded)
        # One caller's giving up must not end the load for the others.
        return await asyncio.shield(self._loading)

    def _report(self, status: str) -> None:
        self._status = status

    def _loaded(self, loading: asyncio.Task[Recogniser]) -> None:
        if loading.cancelled() or loading.exception():
            self._loading, self._status = None, "The speech model could not be loaded"
        else:
            self._status = ""
