"""The speech-to-text actor. It costs a process and a model, so the driver starts it when it is first needed."""

import asyncio
import os

import ray

from tablestage.actors.remote import Shell, remote
from tablestage.config.settings import Settings
from tablestage.inference.speech.jobs import Job, Transcript
from tablestage.inference.speech.transcriber import Transcriber

NAME = "speech-to-text"
START_PATIENCE = 120


class SpeechToTextActor(Shell):
    async def __init__(self, settings: Settings) -> None:  # type: ignore[misc]
        super().__init__(settings)
        os.nice(5)  # When the cores are full, a typed turn goes first.
        self.inner = Transcriber(settings)


class SpeechOnDemand:
    def __init__(self) -> None:
        self.wanted = asyncio.Event()
        self._up = False
        # A recording that may have crashed the actor is not tried again. Loading waits out a restart.
        self._once, self._patient = remote(Transcriber, NAME, repeatable=False), remote(Transcriber, NAME)

    async def prepare(self) -> None:
        self.wanted.set()
        async with asyncio.timeout(START_PATIENCE):
            while not self._up:
                if NAME in await asyncio.to_thread(ray.util.list_named_actors):
                    await self._patient.status()  # It answers once its process is up.
                    self._up = True
                await asyncio.sleep(0.05)
        await self._patient.prepare()

    async def status(self) -> str:
        return await self._patient.status() if self._up else "Starting the speech recogniser"

    async def transcribe(self, job: Job) -> Transcript | None:
        return await self._once.transcribe(job)
