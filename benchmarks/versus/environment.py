"""Concordia's own virtual environment, made once in the cache folder."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from tablestage.config.errors import UserError

PINS = Path(__file__).with_name("concordia-pins.txt")


def version() -> str:
    return next(pin for pin in PINS.read_text().splitlines() if pin.startswith("gdm-concordia==")).partition("==")[2]


def concordia_python(cache: Path, given: str | None) -> Path:
    folder = cache / "concordia" / hashlib.sha256(PINS.read_bytes()).hexdigest()[:12]
    python, whole = folder / "bin" / "python", folder / "whole"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not (whole.exists() and python.exists()):
            base = next(filter(_is_312, [given] if given else _candidates()), None)
            if base is None:
                fault = f"{given} is not Python 3.12" if given else "Python 3.12 was not found"
                raise UserError(f"{fault}, and Concordia needs it. Install it, and name it with --python.")
            print(f"Installing Concordia {version()} in {folder} (once).", file=sys.stderr)
            install = [python, "-m", "pip", "install", "--quiet", "--no-compile", "--no-deps", "-r", PINS]
            for command in ([base, "-m", "venv", "--clear", folder], install):
                done = subprocess.run(command, capture_output=True, text=True)
                if done.returncode:
                    reason = (done.stdout + done.stderr).strip().rpartition("\n")[2]
                    raise UserError(f"Concordia could not be installed ({reason}). Mend that and run this again.")
            whole.touch()
    return python


def _candidates() -> Iterator[str]:
    yield from (sys.executable, "python3.12")
    # pyenv's shim of that name works only while 3.12 is the chosen version.
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    yield from map(str, sorted(pyenv.glob("versions/3.12*/bin/python")))
    if uv := shutil.which("uv"):
        yield subprocess.run([uv, "python", "find", "3.12"], capture_output=True, text=True).stdout.strip()


def _is_312(python: str) -> bool:
    found = shutil.which(python)
    return bool(found and subprocess.run([found, "-V"], capture_output=True).stdout.startswith(b"Python 3.12."))
