"""One recording through faster-whisper.

Its `transcribe` is made for long files: it encodes twice to detect the language, and can't be stopped. A recording
fits one window, so this drives the same model step by step: cut, encode once, decode greedily, doubt, mend.
"""

import os
import threading
from dataclasses import dataclass
from pathlib import Path

import ctranslate2
import numpy as np
import regex
import structlog
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio

from tablestage.config.errors import UserError
from tablestage.config.settings import Speech
from tablestage.inference.speech.audio import RATE, Samples, resampled, speech_in
from tablestage.inference.speech.jobs import MAX_SECONDS, NOTHING, Job, Transcript
from tablestage.inference.speech.mending import mended
from tablestage.inference.speech.sounds import letters
from tablestage.inference.speech.tidying import tidied

log = structlog.get_logger()

_NAME_TOKENS = 160
_FRAMES_A_SECOND = 100
# Encoding is most of the cost, and grows with the window. A short one hears a little worse, which a preview can bear.
_PREVIEW_SECONDS = 10
_PREVIEW_MARGIN = 3


@dataclass(frozen=True)
class _Guess:
    text: str
    log_probability: float
    no_speech: float

    @property
    def loops(self) -> bool:
        return bool(get_compression_ratio(self.text) > 2.4)

    @property
    def invented(self) -> bool:
        """The more Whisper thinks that nobody spoke, the surer it must be of its words. A chant is often a cough."""
        words = regex.findall(r"\w+", self.text.lower())
        least = -1.5 if len(words) > 2 and len({*words}) == 1 else -2
        return not self.text or self.log_probability < least + 3 * self.no_speech


class Whisper:
    def __init__(self, folder: Path, settings: Speech) -> None:
        self._model = _loaded(folder, settings)
        self._language = self._checked(settings.language)
        # Whole lower-case words have tokens of their own because they are common.
        tokens = self._model.hf_tokenizer.get_vocab()
        self._vocabulary = frozenset(token[1:] for token in tokens if regex.fullmatch(r"Ġ[a-z]+", token))
        speech_in(np.zeros(RATE, np.float32))  # Loads the voice detector.

    def recognise(self, job: Job, unwanted: threading.Event) -> Transcript | None:
        language = self._checked(job.language) or self._language
        speech = speech_in(resampled(job.pcm, job.sample_rate))
        if not speech.size:
            return NOTHING
        if unwanted.is_set():
            return None
        seconds = speech.size / RATE
        window = MAX_SECONDS if job.final else min(MAX_SECONDS, max(_PREVIEW_SECONDS, seconds + _PREVIEW_MARGIN))
        encoded = _encoded(self._model, speech, window)
        if unwanted.is_set():
            return None
        language = language or self._detected(encoded, seconds)
        guess = self._decoded(encoded, language, job.names, seconds)
        if job.names and (guess.loops or _may_echo(guess.text, job.names)):
            unbiased = self._decoded(encoded, language, (), seconds)
            if guess.loops or unbiased.invented or len(guess.text) > 2 * len(unbiased.text) + 4:
                guess = unbiased
        if guess.invented or guess.loops:
            return NOTHING
        return Transcript(mended(guess.text, job.names, self._vocabulary) if language == "en" else guess.text, language)

    def _checked(self, language: str | None) -> str | None:
        """Whisper's code for one such as "fr" or "en-GB"."""
        if not language:
            return None
        code = regex.split(r"[-_]", language.strip().lower())[0]
        if not self._model.model.is_multilingual and code != "en":
            raise UserError(f"The speech model knows only English, not {language!r}. Use another model or language.")
        if code not in self._model.supported_languages or self._model.hf_tokenizer.token_to_id(f"<|{code}|>") is None:
            raise UserError(f"The speech model knows no language {language!r}. Give a code such as en, fr or ja.")
        return code

    def _detected(self, encoded: ctranslate2.StorageView, seconds: float) -> str:
        if not self._model.model.is_multilingual:
            return "en"
        token, probability = self._model.model.detect_language(encoded)[0][0]
        # A lone name could be any language, and a wild guess would write it in another alphabet.
        return str(token[2:-2]) if probability >= (0.5 if seconds > 2 else 0.8) else "en"

    def _decoded(
        self, encoded: ctranslate2.StorageView, language: str, names: tuple[str, ...], seconds: float
    ) -> _Guess:
        tokenizer = Tokenizer(self._model.hf_tokenizer, self._model.model.is_multilingual, "transcribe", language)
        prompt = self._model.get_prompt(tokenizer, _name_tokens(tokenizer, names), without_timestamps=True)
        # Enough for fast speech in a script that takes several tokens a letter.
        budget = 24 + round(20 * seconds)
        result = self._model.model.generate(
            encoded,
            [prompt],
            beam_size=1,
            # CTranslate2 generates at most half of this.
            max_length=min(self._model.max_length, max(2 * budget, len(prompt) + budget)),
            return_scores=True,
            return_no_speech_prob=True,
        )[0]
        tokens = result.sequences_ids[0]
        # The score's mean leaves out the token that ends the text.
        log_probability = result.scores[0] * len(tokens) / (len(tokens) + 1)
        return _Guess(tidied(tokenizer.decode(tokens)), log_probability, result.no_speech_prob)


def _loaded(folder: Path, settings: Speech) -> WhisperModel:
    # Without this file, faster-whisper would fetch another model's.
    if not (folder / "tokenizer.json").is_file():
        raise UserError(f"The speech model in {folder} has no tokenizer.json. Copy it from the original model.")
    if settings.device == "cuda" or (settings.device == "auto" and ctranslate2.get_cuda_device_count()):
        try:
            model = WhisperModel(str(folder), device="cuda", compute_type="auto")
            _encoded(model, np.zeros(RATE, np.float32), MAX_SECONDS)  # A missing CUDA library shows only on first use.
            return model
        except (RuntimeError, ValueError) as error:
            if settings.device == "cuda":
                raise UserError(f"Can't run the speech model on a GPU ({error}). Set speech.device to cpu.") from None
            log.warning("the speech model can't use the GPU, so it runs on the CPU", reason=str(error))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    threads = settings.threads or min(cores, 4)
    try:
        return WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=threads)
    except Exception as error:  # The tokenizer's errors have no class of their own.
        mend = "Replace that folder, or delete it if it was downloaded."
        raise UserError(f"Can't load the speech model in {folder} ({error}). {mend}") from None


def _encoded(model: WhisperModel, speech: Samples, window: float) -> ctranslate2.StorageView:
    return model.encode(pad_or_trim(model.feature_extractor(speech), round(window) * _FRAMES_A_SECOND))


def _name_tokens(tokenizer: Tokenizer, names: tuple[str, ...]) -> list[int]:
    """As many whole names as fit, as a list that Whisper takes for what was said just before."""
    tokens: list[int] = []
    for name in dict.fromkeys(filter(letters, names)):
        more = [token for token in tokenizer.encode(" " + " ".join(name.split())) if token < tokenizer.eot]
        if len(tokens) + len(more) < _NAME_TOKENS:
            tokens += more + tokenizer.encode(",")
    # After a comma, it would go on with the list, in lower case.
    return [*tokens[:-1], *tokenizer.encode(".")] if tokens else []


def _may_echo(text: str, names: tuple[str, ...]) -> bool:
    """Whether the text is nothing but words of the names, as when Whisper reads its prompt back."""
    return set(map(letters, text.split())) <= {letters(word) for name in names for word in name.split()}
