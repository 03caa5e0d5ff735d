"""From a recording to the speech in it, as Whisper wants it."""

import av
import numpy as np
from faster_whisper.vad import VadOptions, get_speech_timestamps
from numpy.typing import NDArray

RATE = 16_000

Samples = NDArray[np.float32]

_VOICE = VadOptions(min_speech_duration_ms=120, min_silence_duration_ms=500, speech_pad_ms=250)


def resampled(pcm: bytes, rate: int, to: int = RATE) -> Samples:
    if not pcm:
        return np.zeros(0, np.float32)
    frame = av.AudioFrame.from_ndarray(np.frombuffer(pcm, "<i2").reshape(1, -1), format="s16", layout="mono")
    frame.sample_rate = rate
    resampler = av.AudioResampler(format="flt", layout="mono", rate=to)
    frames = [*resampler.resample(frame), *resampler.resample(None)]
    return np.concatenate([np.zeros(0), *(each.to_ndarray()[0] for each in frames)], dtype=np.float32)


def speech_in(samples: Samples) -> Samples:
    """Without the silence and noise before, between and after. Empty if nobody spoke."""
    spans = get_speech_timestamps(samples, _VOICE)
    return np.concatenate([samples[:0], *(samples[span["start"] : span["end"]] for span in spans)])
