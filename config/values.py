"""What every section of the settings is made of."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, SecretStr


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True, allow_inf_nan=False)


def _key(key: SecretStr) -> SecretStr:
    """It goes in a header. One that was read from a file often ends in a line break."""
    text = key.get_secret_value().strip()
    if not (text.isascii() and text.isprintable()):
        raise ValueError("a key is one line of ASCII; copy it again")
    return SecretStr(text)


def _expanded(path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:
        raise ValueError("it starts with the home folder of nobody here; write ~/ for your own") from None


Key = Annotated[SecretStr, AfterValidator(_key)]
# Absolute, because Ray's processes have another home folder.
FullPath = Annotated[Path, AfterValidator(lambda path: _expanded(path).resolve())]
# Not resolved: a virtual environment's Python is a link, and what it links to has none of its packages.
Program = Annotated[Path, AfterValidator(lambda path: _expanded(path).absolute())]
