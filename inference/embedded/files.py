"""Finds the GGUF file for a model's name, downloading and converting it once.

A file gets its final name only when it is whole, so an interrupted start leaves nothing that the next one trusts.
"""

import hashlib
import os
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock

from tablestage.config.errors import UserError

HUB_REPO = r"\w[\w.-]*/\w[\w.-]*"
_HUB_NAME = re.compile(rf"({HUB_REPO})(?:/(\w[\w./-]*\.gguf))?")
_ABANDONED_AFTER = 600


class NotInRepo(UserError):
    """The hub has the model, but not this file."""


def on_disk(model: str) -> Path:
    """Unlike `Path.expanduser`, this leaves a slip such as ~models/x as it is, to be refused as no file."""
    return Path(os.path.expanduser(model))  # noqa: PTH111


def model_path(model: str, cache: Path) -> Path:
    """Where the model's GGUF file is, or will be."""
    local = on_disk(model)
    try:
        if local.is_file():
            return local.resolve()
    except OSError as error:
        raise UserError(f"Can't look for the model {model!r}: {error.strerror}. Check its path.") from None
    if local.is_dir():
        weights = sorted((str(file.resolve()), file.stat().st_mtime_ns) for file in local.glob("*.safetensors"))
        return cache / "models" / f"{local.name}-{hashlib.sha256(repr(weights).encode()).hexdigest()[:12]}-Q8_0.gguf"
    if not (name := _HUB_NAME.fullmatch(model)) or ".." in model:
        raise UserError(f"The model {model!r} is not a file, a folder, or a hub name such as OWNER/REPO.")
    folder = cache / "models" / name[1].replace("/", "--")
    return folder / (name[2] or "Q8_0.gguf")


def ensure_model(model: str, cache: Path) -> Path:
    target = model_path(model, cache)
    if target.exists():
        return target
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if not target.exists():
                _make(model, target)
    except OSError as error:
        raise UserError(f"Can't prepare the model {model}: {error}. Check the disk and start again.") from None
    return target


def _make(model: str, target: Path) -> None:
    from tablestage.inference.embedded.convert import check_convertible, convert  # numpy is needed this once.

    folder = on_disk(model)
    if not folder.is_dir():
        print(f"Downloading {model} (once).", file=sys.stderr)
        name = _HUB_NAME.fullmatch(model)
        assert name is not None
        if name[2]:
            file = download(name[1], name[2])
            target.unlink(missing_ok=True)
            target.symlink_to(file.resolve())
            return
        for small in ("config.json", "tokenizer.json", "tokenizer_config.json"):
            folder = download(model, small).parent
        check_convertible(folder)
        download(model, "model.safetensors")
    partial = target.with_suffix(".partial")
    convert(folder, partial)
    with partial.open("rb") as written:
        os.fsync(written.fileno())
    partial.replace(target)


def download(
    repo: str,
    file: str,
    *,
    hub_cache: Path | None = None,
    progress: Callable[[float], None] | None = None,
    mend: str = "Check the name and the network, then start again.",
) -> Path:
    """One file at a time, because the hub client's thread pool would go on downloading after Ctrl-C."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import constants, errors, hf_hub_download

    # The hub client names each partial file anew, so one left by a killed process would stay for ever.
    stored = Path(hub_cache or constants.HF_HUB_CACHE, f"models--{repo.replace('/', '--')}")
    for partial in stored.glob("blobs/*.incomplete"):
        if partial.stat().st_mtime < time.time() - _ABANDONED_AFTER:
            partial.unlink(missing_ok=True)
    try:
        return Path(hf_hub_download(repo, file, cache_dir=hub_cache, tqdm_class=_bar(progress) if progress else None))
    except Exception as error:  # The client lets through the errors of whichever transport it used.
        # When the hub refuses, the client's own error says only that the file is not in the cache.
        cause = error.__cause__ if isinstance(error, errors.LocalEntryNotFoundError) else None
        reason = str(cause or error).strip().partition("\n")[0]
        kind = NotInRepo if isinstance(error, errors.RemoteEntryNotFoundError) else UserError
        raise kind(f"Can't download {repo}/{file} ({reason}). {mend}") from None


def _bar(progress: Callable[[float], None]) -> Any:
    """The hub client's progress bar, which also reports the fraction done, whether or not it is drawn."""
    from huggingface_hub.utils.tqdm import tqdm

    # Some downloads draw two bars, one for the network and one for the disk.
    furthest = 0.0

    class Bar(tqdm):
        done = 0.0

        def update(self, n: float | None = 1) -> None:
            nonlocal furthest
            super().update(n)
            self.done += n or 0
            if self.total:
                furthest = max(furthest, min(self.done / self.total, 1))
                progress(furthest)

    return Bar
