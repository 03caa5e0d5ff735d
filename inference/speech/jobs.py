"""What the transcriber is asked, and what it answers."""

from dataclasses import dataclass, field
from typing import Protocol

from tablestage.config.errors import UserError

# Whisper's window.
MAX_SECONDS = 30
MIN_SAMPLE_RATE = 8000
MAX_SAMPLE_RATE = 192_000


@dataclass(frozen=True)
class Job:
    """All of one recording so far, as mono 16-bit little-endian samples.

    `names` are those that the speaker knows, likeliest first. Without `language`, the host's setting applies.
    """

    table: str
    speaker: str
    pcm: bytes = field(repr=False)
    sample_rate: int
    names: tuple[str, ...] = field(default=(), repr=False)
    language: str | None = None
    final: bool = True

    def check(self) -> None:
        if not MIN_SAMPLE_RATE <= self.sample_rate <= MAX_SAMPLE_RATE:
            rates = f"{MIN_SAMPLE_RATE} to {MAX_SAMPLE_RATE} Hz"
            raise UserError(f"Audio at {self.sample_rate} Hz can't be used. Record at {rates}.")
        if len(self.pcm) % 2:
            raise UserError("The audio ends in the middle of a sample. Send mono 16-bit little-endian PCM.")
        if len(self.pcm) > 2 * self.sample_rate * MAX_SECONDS:
            raise UserError(f"The recording is longer than {MAX_SECONDS} seconds. Say it in shorter pieces.")


@dataclass(frozen=True)
class Transcript:
    """When nothing was said, `text` is empty and `language` is None."""

    text: str = field(repr=False)
    language: str | None


NOTHING = Transcript("", None)


class Ears(Protocol):
    """A `Transcriber`, here or in another process."""

    async def prepare(self) -> None: ...

    async def status(self) -> str: ...

    async def transcribe(self, job: Job) -> Transcript | None: ...
