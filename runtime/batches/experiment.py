"""An experiment as a researcher writes it, in a TOML file or in Python. Every refusal names its key."""

import difflib
import tomllib
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, ValidationError, model_validator

from tablestage.config.errors import UserError
from tablestage.runtime.content.packs import STARTER

MOST_BYTES = 1_000_000
MOST_SESSIONS = 100_000
MOST_TURNS = 10_000
MOST_CONDITIONS = 256

M = TypeVar("M", bound=BaseModel)


class BadExperiment(UserError):
    def __init__(self, key: str, reason: str) -> None:
        super().__init__(key, reason)
        self.key, self.reason = key, reason.rstrip(".")

    def __str__(self) -> str:
        return f"In the experiment, `{self.key}`: {self.reason}. See docs/research.md."


def _code(value: object) -> object:
    if not (isinstance(value, str) or callable(value)):
        raise ValueError("write file.py:Name or package.module:Name")
    return value


def _player(value: object) -> object:
    """The short forms."""
    if value in ("random", "model"):
        return {"kind": value}
    if isinstance(value, Path) or (isinstance(value, str) and value.lower().endswith(".txt")):
        return {"kind": "scripted", "script": value}
    if callable(value) or (isinstance(value, str) and ":" in value):
        return {"kind": "python", "use": value}
    if not isinstance(value, Mapping | BaseModel):
        raise ValueError('write "random", "model", a script\'s FILE.txt, file.py:Class, or a table with a `kind`')
    return value


CodeRef = Annotated[str | Callable[..., Any], PlainValidator(_code)]
Text = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, Path) else value)]
Seed = Annotated[int, Field(strict=True, ge=0, lt=2**53)]


class PlayerSpec(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: Literal["scripted", "random", "model", "python"]
    name: str = Field("", max_length=80)
    lines: tuple[str, ...] = ()
    script: Text = ""
    repeat: bool = Field(False, strict=True)
    style: str = Field("", max_length=500)
    use: CodeRef = ""
    options: dict[str, Any] = {}


Player = Annotated[PlayerSpec, BeforeValidator(_player)]


class Experiment(BaseModel):
    """`sweep` maps `pack`, `player`, `persona_policy` or `settings.KEY` to its values. Every combination is run."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field("", max_length=200)
    pack: Text = Field(STARTER, min_length=1)
    player: Player = PlayerSpec(kind="random")
    persona_policy: CodeRef = "model"
    turns: int = Field(20, strict=True, ge=1, le=MOST_TURNS)
    sessions: int = Field(10, strict=True, ge=1, le=MOST_SESSIONS)
    seed: Seed = 0
    seeds: tuple[Seed, ...] | None = Field(None, min_length=1, max_length=MOST_SESSIONS)
    metrics: tuple[CodeRef, ...] = ()
    settings: dict[str, Any] = {}
    sweep: dict[str, Any] = {}
    concurrency: int | None = Field(None, strict=True, ge=1, le=256)
    folder: Path = Field(default_factory=Path.cwd)  # What its paths start from.

    @model_validator(mode="after")
    def _one_way_to_seed(self) -> Self:
        if self.seeds and (other := {"seed", "sessions"} & self.model_fields_set):
            raise BadExperiment("seeds", f"it lists the sessions' seeds, so leave out `{min(other)}`")
        if twice := [seed for seed, count in Counter(self.seeds or ()).items() if count > 1]:
            raise BadExperiment("seeds", f"{twice[0]} is there twice")
        return self

    @property
    def all_seeds(self) -> tuple[int, ...]:
        return self.seeds or tuple(range(self.seed, self.seed + self.sessions))

    def changed(self, **changes: Any) -> "Experiment":
        kept = self.model_fields_set | {"folder"}
        if "seeds" in changes:
            kept -= {"seed", "sessions"}
        elif {"seed", "sessions"} & changes.keys():
            kept -= {"seeds"}
        return parsed(Experiment, {key: getattr(self, key) for key in kept} | changes)


def read_experiment(file: Path) -> Experiment:
    text = read_text(file)
    try:
        written = tomllib.loads(text)
    except ValueError as error:  # A number with thousands of digits is no `TOMLDecodeError`.
        raise UserError(f"{file} is not TOML: {error}. See docs/research.md.") from None
    except RecursionError:
        raise UserError(f"{file} is nested too deeply.") from None
    if not written:
        raise UserError(f"{file} is empty. See docs/research.md.")
    if "folder" in written:
        raise BadExperiment("folder", "there is no such key")
    return parsed(Experiment, {"name": file.stem, **written, "folder": file.resolve().parent})


def read_text(file: Path) -> str:
    try:
        if file.stat().st_size > MOST_BYTES:
            raise UserError(f"{file} is over {MOST_BYTES:,} bytes.")
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UserError(f"Can't read {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None


def parsed(kind: type[M], written: Mapping[str, Any], under: str = "") -> M:
    """A refusal never quotes the value, which may be a key."""
    try:
        return kind(**written)
    except ValidationError as error:
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"])
        reason = first["msg"].removeprefix("Value error, ").replace("valid tuple", "list")
        reason = reason.replace("valid dictionary", "table").partition(" or instance of")[0]
        if first["type"] == "extra_forbidden":
            reason = no_such_key(str(first["loc"][-1]), _keys_at(kind, first["loc"][:-1]))
        raise BadExperiment((under + key).lstrip("."), reason[0].lower() + reason[1:]) from None


def no_such_key(key: str, known: list[str]) -> str:
    near = difflib.get_close_matches(key, known, 1)
    return "there is no such key" + (f"; use `{near[0]}`" if near else f"; use one of {', '.join(known)}" * bool(known))


def _keys_at(kind: Any, path: tuple[int | str, ...]) -> list[str]:
    for part in path:
        kind = getattr(getattr(kind, "model_fields", {}).get(part), "annotation", None)
    return [key for key in getattr(kind, "model_fields", ()) if key != "folder"]
