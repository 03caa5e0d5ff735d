"""A researcher's own class or function: the thing itself, `file.py:Name` or `package.module:Name`."""

import hashlib
import importlib
import inspect
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from tablestage.config.errors import UserError


@dataclass(frozen=True)
class Code:
    """A reference stays one until it is loaded, so that another process can load it too."""

    target: str | Callable[..., Any]
    folder: Path = Path()  # What a file's path starts from.

    @property
    def name(self) -> str:
        if isinstance(self.target, str):
            return self.target.rpartition(":")[2]
        return getattr(self.target, "__name__", type(self.target).__name__)

    def load(self) -> Callable[..., Any]:
        if not isinstance(self.target, str):
            return self.target
        source, _, name = self.target.rpartition(":")
        if not source or not name.isidentifier():
            raise UserError(f"{self.target!r} names no code. Write file.py:Name or package.module:Name")
        file = located(self.folder, source) if source.endswith(".py") else None
        if file and not file.is_file():
            raise UserError(f"there is no file {file}")
        try:
            module = _from_file(file) if file else importlib.import_module(source)
        except (Exception, SystemExit) as error:
            raise UserError(f"{source} can't be imported ({explained(error)})") from None
        found: Callable[..., Any] | None = getattr(module, name, None)
        if not callable(found):
            raise UserError(f"{source} has no class or function {name}")
        return found

    def digest(self) -> str | None:
        """Of its source, if Python has that."""
        try:
            return hashlib.sha256(inspect.getsource(self.load()).encode()).hexdigest()[:16]
        except (OSError, TypeError):
            return None


def located(folder: Path, written: str) -> Path:
    """A path from an experiment. Nothing need be there yet."""
    try:
        with suppress(FileNotFoundError):
            (path := folder / Path(written).expanduser()).stat()
    except (OSError, RuntimeError, ValueError):
        raise UserError(f"{written[:80]!r} is no path that can be opened here") from None
    return path


def explained(error: BaseException) -> str:
    """On one line, with the place where it was raised."""
    frames = [each for each in traceback.extract_tb(error.__traceback__) if not each.filename.startswith("<frozen")]
    where = f", at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if len(frames) > 1 else ""
    text = f"{type(error).__name__}: {' '.join(str(error).split())[:500]}{where}"
    return text.encode(errors="backslashreplace").decode()  # Half a character could not be stored.


def _from_file(file: Path) -> ModuleType:
    """Once for each version of the file, so that a notebook sees an edit."""
    source = file.read_bytes()
    name = f"experiment_{hashlib.sha256(bytes(file.resolve()) + source).hexdigest()[:16]}"
    if name not in sys.modules:
        if (folder := str(file.resolve().parent)) not in sys.path:
            sys.path.append(folder)  # As for a script, so that it can import its neighbours.
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(file.resolve())
        try:
            exec(compile(source, module.__file__, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
