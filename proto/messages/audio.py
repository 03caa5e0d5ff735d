"""`audio.`: push to talk."""

from typing import Annotated

from pydantic import Field

from tablestage.proto.messages.envelope import Number, Payload

Recording = Annotated[str, Field(min_length=1, max_length=128)]


class AudioStart(Payload):
    """Begins a recording. Its id is the `input_id` of the turn that it becomes, and of any error about it."""

    type = "audio.start"
    recording: Recording
    sample_rate: int
    encoding: str = Field(default="pcm_s16le", max_length=40)
    channels: int = 1
    language: str | None = Field(default=None, max_length=20)
    """A code such as `fr`. Without it, the host's setting applies, or the language is detected."""


class AudioChunk(Payload):
    """The next piece of a recording."""

    type = "audio.chunk"
    recording: Recording
    index: Number
    """From 0."""
    data: str = Field(repr=False)
    """Mono 16-bit little-endian samples, in base64."""


class AudioEnd(Payload):
    """The player has let go."""

    type = "audio.end"
    recording: Recording
    chunks: Number
    """How many were sent."""
    token: str | None = Field(default=None, max_length=128)
    """Of the question that this answers."""
    correct_first: bool | None = None
    """Whether the text only comes back, for the player to send. Without it, the host's setting applies."""


class AudioCancel(Payload):
    """Drops a recording."""

    type = "audio.cancel"
    recording: Recording


class AudioStatus(Payload):
    """What the speech model is being waited for. For the speaker alone, and not stored."""

    type = "audio.status"
    recording: str
    text: str


class AudioPartial(Payload):
    """What has been heard so far. For the speaker alone, and not stored."""

    type = "audio.partial"
    recording: str
    text: str


class AudioFinal(Payload):
    """What was heard: nothing, if nobody spoke."""

    type = "audio.final"
    recording: str
    text: str
    submitted: bool
    """Whether it goes on to be a turn."""
