"""Where settings come from. Flags beat the environment, then what the panel saved, then the file, then the defaults."""

import json
import tomllib
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsError,
)

from tablestage.config.errors import UserError
from tablestage.config.private import write_private
from tablestage.config.settings import Settings, System

# Pydantic asks the class, and not the call, for its sources.
_below_environment = ContextVar[tuple[dict[str, Any], ...]]("below_environment")


@dataclass(frozen=True)
class Loaded:
    settings: Settings
    sources: dict[str, str]  # For each of the panel's settings, where its value came from.


def load_settings(file: Path | None = None, **flags: Any) -> Settings:
    return load(file, flags).settings


def load(file: Path | None, flags: dict[str, Any]) -> Loaded:
    """A flag that is None was not given."""
    given, from_file = {name: value for name, value in flags.items() if value is not None}, _read(file)
    saved = read_saved(_merged(given, {}, from_file).data_dir)
    layers = {"flag": given, "environment": EnvSettingsSource(Settings)(), "saved": saved, "file": from_file}
    sources = {
        key: next((name for name, layer in layers.items() if key in layer), "default") for key in System.model_fields
    }
    return Loaded(_merged(given, saved, from_file), sources)


def read_saved(data_dir: Path) -> dict[str, Any]:
    file = data_dir / "saved-settings.json"
    try:
        return dict(json.loads(file.read_text(encoding="utf-8-sig"))) if file.is_file() else {}
    except (OSError, TypeError, ValueError, RecursionError) as error:
        raise UserError(f"{file} can't be read ({error}). Delete it to drop what the panel saved.") from None


def write_saved(data_dir: Path, saved: dict[str, Any]) -> None:
    write_private(data_dir / "saved-settings.json", json.dumps(saved, indent=2))


def complaint(error: ValidationError) -> str:
    """It never quotes the value, which may be a key."""
    first = error.errors()[0]
    reason = "there is no such setting" if first["type"] == "extra_forbidden" else first["msg"]
    name = ".".join(map(str, first["loc"]))[:100]
    reason = reason.removeprefix("Value error, ")[:200]
    return f"Setting {name if name.isprintable() else ascii(name)}: {reason}. See docs/settings.md."


def _read(file: Path | None) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig")) if file else {}
    except OSError as error:
        raise UserError(f"Can't read the settings file {file}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{file} is not TOML in UTF-8: {error}.") from None


class _Layered(Settings):
    @classmethod
    def settings_customise_sources(  # type: ignore[override]
        cls, settings_cls: type[BaseSettings], **sources: PydanticBaseSettingsSource
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        lower = (InitSettingsSource(settings_cls, layer) for layer in _below_environment.get())
        return sources["init_settings"], sources["env_settings"], *lower


def _merged(flags: dict[str, Any], *below_environment: dict[str, Any]) -> Settings:
    _below_environment.set(below_environment)
    try:
        loaded = _Layered(**flags)
    except SettingsError as error:
        raise UserError(f"A TABLESTAGE_ variable can't be read: {error}.") from None
    except ValidationError as error:
        raise UserError(complaint(error)) from None
    return Settings.model_construct(loaded.model_fields_set, **dict(loaded))
