"""Synthetic speech for tests and benchmarks, from Piper. A line always gives the same audio."""

import wave
from functools import cache
from pathlib import Path

import numpy as np

from tablestage.inference.embedded.files import download

# Importing this package switches off ONNX Runtime's telemetry, so it comes before Piper is loaded.
from tablestage.inference.speech.audio import resampled

VOICES = ("en_US-ljspeech-medium", "en_US-john-medium")
# The speech model that tests use.
WHISPER = "openai/whisper-base"


@cache
def _piper(voice: str):
    from piper import PiperVoice

    locale, name, quality = voice.split("-")
    file = f"{locale[:2]}/{locale}/{name}/{quality}/{voice}.onnx"
    return PiperVoice.load(download("rhasspy/piper-voices", file), download("rhasspy/piper-voices", f"{file}.json"))


@cache
def _spoken(text: str, voice: str) -> tuple[bytes, int]:
    from piper import SynthesisConfig

    piper = _piper(voice)
    sentences = piper.synthesize(text, SynthesisConfig(noise_scale=0, noise_w_scale=0, volume=0.7))
    pause = silence(0.25, piper.config.sample_rate)
    return pause + b"".join(each.audio_int16_bytes + pause for each in sentences), piper.config.sample_rate


def speak(text: str, sample_rate: int = 16_000, voice: str = VOICES[0]) -> bytes:
    """Mono 16-bit little-endian samples, with a quarter of a second of silence at each end."""
    return pcm_of(resampled(*_spoken(text, voice), to=sample_rate))


def silence(seconds: float, sample_rate: int = 16_000) -> bytes:
    return bytes(2 * round(seconds * sample_rate))


def pcm_of(samples: np.ndarray) -> bytes:
    return (np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes()


def write_wav(path: Path, pcm: bytes, rate: int) -> None:
    with wave.open(str(path), "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(2)
        file.setframerate(rate)
        file.writeframes(pcm)
