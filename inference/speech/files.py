"""Finds the folder for a speech model's name, downloading and converting it once.

A folder gets its final name only when it is whole. Everything stays under the cache that is passed in, since the
hub client's own is under the home folder, and an actor's home is temporary.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from tablestage.config.errors import UserError
from tablestage.inference.embedded.files import HUB_REPO, NotInRepo, download, on_disk

Report = Callable[[str], None]

_COPIED = ("tokenizer.json", "preprocessor_config.json")


def ensure_speech_model(model: str, cache: Path, report: Report) -> Path:
    """A folder that faster-whisper can load. `report` is told what is going on, in words for a player."""
    try:
        local = on_disk(model)
        if (local / "model.bin").is_file():
            return local
        target = cache / "speech" / _folder_name(model, local)
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{target}.lock"):
                if not target.exists():
                    _make(model, local, target, report)
    except OSError as error:
        raise UserError(f"Can't prepare the speech model {model}: {error}. Check the disk and try again.") from None
    return target


def _folder_name(model: str, local: Path) -> str:
    if local.is_dir():
        if not _is_transformers_whisper(local):
            raise UserError(f"{model} holds no Whisper model. Set speech.model to a model's folder or hub name.")
        weights = sorted((str(file.resolve()), file.stat().st_mtime_ns) for file in local.iterdir())
        return f"{local.name}-{hashlib.sha256(repr(weights).encode()).hexdigest()[:12]}"
    if not re.fullmatch(HUB_REPO, model) or ".." in model:
        raise UserError(f"There is no speech model {model!r}. Set speech.model to a folder or to OWNER/REPO.")
    return model.replace("/", "--")


def _config(folder: Path) -> dict[str, object]:
    with suppress(FileNotFoundError, ValueError):
        if isinstance(config := json.loads((folder / "config.json").read_bytes()), dict):
            return config
    return {}


def _is_transformers_whisper(folder: Path) -> bool:
    return _config(folder).get("model_type") == "whisper"


def _make(model: str, local: Path, target: Path, report: Report) -> None:
    partial, downloads = Path(f"{target}.partial"), Path(f"{target}.downloads")
    shutil.rmtree(partial, ignore_errors=True)
    source = local if local.is_dir() else _fetch(model, downloads, report)
    if _is_transformers_whisper(source):
        report("Converting the speech model")
        _convert(model, source, partial)
    else:
        shutil.copytree(source, partial)
    for file in partial.iterdir():
        with file.open("rb") as written:
            os.fsync(written.fileno())
    partial.replace(target)
    shutil.rmtree(downloads, ignore_errors=True)


def _fetch(repo: str, downloads: Path, report: Report) -> Path:
    def get(file: str, progress: Callable[[float], None] | None = None) -> Path:
        mend = "Check the network, or set speech.model to another model or a folder."
        return download(repo, file, hub_cache=downloads, progress=progress, mend=mend)

    print(f"Downloading {repo} (once).", file=sys.stderr)
    report("Downloading the speech model")
    folder = get("config.json").parent
    if _is_transformers_whisper(folder):
        _require_converter(repo)
        weights = "model.safetensors"
        for file in (*_COPIED, "tokenizer_config.json", "generation_config.json"):
            get(file)
    elif "suppress_ids" in _config(folder):
        weights = "model.bin"
        get("tokenizer.json")
        with suppress(NotInRepo):
            get("preprocessor_config.json")
        try:
            get("vocabulary.txt")
        except NotInRepo:
            get("vocabulary.json")
    else:
        raise UserError(f"{repo} is not a Whisper model. Set speech.model to one that is.")
    get(weights, lambda done: report(f"Downloading the speech model: {done:.0%}"))
    return folder


def _require_converter(model: str) -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise UserError(
            f"The speech model {model} must be converted once, which needs the whisper-convert extra. "
            "Run `pip install '.[whisper-convert]'` in Tablestage's folder, "
            "or set speech.model to a faster-whisper model."
        )


def _convert(model: str, source: Path, target: Path) -> None:
    """In a process of its own, so that the transcriber never holds torch's memory or threads."""
    _require_converter(model)
    command = [sys.executable, "-m", "ctranslate2.converters.transformers", "--model", str(source.resolve())]
    command += ["--output_dir", str(target), "--quantization", "float16", "--copy_files", *_COPIED]
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    done = subprocess.run(command, env=offline, stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}"
        raise UserError(f"Can't convert the speech model {model} ({reason}). Set speech.model to another.")
