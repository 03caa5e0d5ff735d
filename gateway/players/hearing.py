"""Push to talk on one connection. Audio and partial text live here only, and are dropped with the recording.

Transcribing runs beside the connection's other messages, so nothing typed ever waits for it.
"""

import asyncio
import base64
import binascii
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

import structlog
from fastapi import WebSocketDisconnect

from tablestage.config.errors import UserError
from tablestage.gateway.players.house import House
from tablestage.gateway.players.refusals import TurnedAway, refusal
from tablestage.inference.speech.jobs import MAX_SECONDS, Job
from tablestage.proto import messages as m
from tablestage.runtime.kernel.things import Id

MOST_RECORDINGS = 3  # Being spoken or transcribed, on one connection.
PARTIAL_EVERY = 0.8  # Seconds of new audio.
STALLED_AFTER = 15.0

_CONTAINERS = (b"RIFF", b"OggS", b"fLaC", b"\x1aE\xdf\xa3")
_FORMAT = "Send mono 16-bit little-endian samples (pcm_s16le), with no header."
_WORKER = "The speech recogniser stopped, and is starting again. Say it again, or type it."

log = structlog.get_logger()


@dataclass
class _Recording:
    job: Job
    pcm: bytearray = field(default_factory=bytearray)
    chunks: int = 0
    end: m.AudioEnd | None = None
    stirred: asyncio.Event = field(default_factory=asyncio.Event)

    def so_far(self, *, final: bool) -> Job:
        return replace(self.job, pcm=bytes(self.pcm), final=final)


class Hearing:
    def __init__(self, house: House, world: str, send: Callable[[m.Payload], Awaitable[None]]) -> None:
        self._house, self._world, self._send = house, world, send
        self._open: dict[str, tuple[_Recording, asyncio.Task[None]]] = {}
        self._dropped = deque[str](maxlen=16)  # The rest of their chunks are on the way, and need no error each.

    async def start(self, subject: Id, start: m.AudioStart) -> None:
        id, speech = start.recording, self._house.settings.speech
        self._drop(id)
        if not speech.enabled:
            raise TurnedAway("speech_unavailable", "This host has push to talk switched off. Type your line.", id)
        if len(self._open) >= MOST_RECORDINGS:
            raise TurnedAway(
                "too_many_inputs", "Your earlier recordings are still being transcribed. Wait for them.", id
            )
        if (start.encoding, start.channels) != ("pcm_s16le", 1):
            raise TurnedAway("audio_format", f"That audio format can't be used. {_FORMAT}", id)
        job = Job(self._world, subject, b"", start.sample_rate, language=start.language)
        try:
            job.check()
        except UserError as error:
            raise TurnedAway("audio_format", str(error), id) from None
        recording = _Recording(job)
        self._open[id] = recording, asyncio.create_task(self._follow(id, subject, recording))

    async def chunk(self, chunk: m.AudioChunk) -> None:
        if (recording := self._spoken(chunk.recording, chunk.index)) is None:
            return
        try:
            samples = base64.b64decode(chunk.data, validate=True)
        except (binascii.Error, ValueError):
            raise self._refused(chunk.recording, "audio_format", "The audio is not in base64.") from None
        if len(samples) % 2 or (not chunk.index and samples.startswith(_CONTAINERS)):
            raise self._refused(chunk.recording, "audio_format", f"That is not raw audio. {_FORMAT}")
        if len(recording.pcm) + len(samples) > 2 * recording.job.sample_rate * MAX_SECONDS:
            raise self._refused(
                chunk.recording, "audio_too_long", f"A recording can last {MAX_SECONDS} seconds. Say it in parts."
            )
        recording.pcm += samples
        recording.chunks += 1
        recording.stirred.set()

    async def end(self, end: m.AudioEnd) -> None:
        if recording := self._spoken(end.recording, end.chunks):
            recording.end = end
            recording.stirred.set()

    async def cancel(self, cancel: m.AudioCancel) -> None:
        self._drop(cancel.recording)

    def close(self) -> None:
        for id in list(self._open):
            self._drop(id)

    def _spoken(self, id: str, index: int) -> _Recording | None:
        if id not in self._open and id in self._dropped:
            return None
        if id not in self._open:
            raise self._refused(id, "audio_order", "That recording was not started on this connection. Say it again.")
        recording = self._open[id][0]
        if recording.end or index != recording.chunks:
            raise self._refused(
                id, "audio_order", "Part of the recording came out of order, or was lost. Say it again."
            )
        return recording

    def _refused(self, id: str, code: str, text: str) -> TurnedAway:
        self._drop(id)
        return TurnedAway(code, text, id)

    def _drop(self, id: str) -> None:
        self._dropped.append(id)
        if id in self._open:
            self._open.pop(id)[1].cancel()

    async def _follow(self, id: str, subject: Id, recording: _Recording) -> None:
        try:
            replies = await self._heard(id, subject, recording)
        except UserError as error:
            replies = refusal("speech_unavailable", f"{error} Typing still works.", id)
        except TimeoutError:
            replies = refusal("audio_order", "The recording stopped arriving. Say it again.", id)
        except Exception as error:
            log.error("a recording was lost", reason=type(error).__name__)  # A traceback could quote what was said.
            replies = refusal("speech_failed", _WORKER, id)
        del self._open[id]
        with suppress(WebSocketDisconnect, RuntimeError, TimeoutError):  # The speaker has gone meanwhile.
            for reply in replies:
                await self._send(reply)

    async def _heard(self, id: str, subject: Id, recording: _Recording) -> list[m.Payload]:
        house = self._house
        await self._ready(id)
        await house.clock.hush(self._world)
        recording.job = replace(recording.job, names=await house.front.names_known(self._world, subject))
        end = await self._previewed(id, recording)
        transcript = await house.speech.transcribe(recording.so_far(final=True))
        text = transcript.text.lstrip("/ ")[: m.MAX_LINE] if transcript else ""  # Nothing spoken is a slash command.
        corrects = house.settings.speech.correct_first if end.correct_first is None else end.correct_first
        await self._send(m.AudioFinal(recording=id, text=text, submitted=bool(text) and not corrects))
        if corrects or not text:
            return []
        line = m.PlayerInput(text=text, token=end.token, voice=True)
        reply = await asyncio.shield(house.clock.submit(self._world, subject, id, line))
        return refusal(reply.code, reply.text, id) if isinstance(reply, m.Error) else [reply] if reply else []

    async def _ready(self, id: str) -> None:
        speech, told = self._house.speech, ""
        preparing = asyncio.ensure_future(speech.prepare())
        try:
            while not (await asyncio.wait([preparing], timeout=0.4))[0]:
                if (status := await speech.status()) and status != told:
                    await self._send(m.AudioStatus(recording=id, text=(told := status)))
            await preparing
        finally:
            preparing.cancel()

    async def _previewed(self, id: str, recording: _Recording) -> m.AudioEnd:
        """Shows partial text until the player lets go."""

        async def preview(job: Job) -> None:
            if (partial := await self._house.speech.transcribe(job)) and partial.text:
                await self._send(m.AudioPartial(recording=id, text=partial.text))

        running, previewed = None, 0
        try:
            while recording.end is None:
                fresh = len(recording.pcm) - previewed >= 2 * recording.job.sample_rate * PARTIAL_EVERY
                if fresh and (running is None or running.done()):
                    if running:
                        running.result()
                    running, previewed = asyncio.create_task(preview(recording.so_far(final=False))), len(recording.pcm)
                recording.stirred.clear()
                await asyncio.wait_for(recording.stirred.wait(), STALLED_AFTER)
            return recording.end
        finally:
            if running:
                running.cancel()
