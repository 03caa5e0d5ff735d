"""Typed settings. Flags beat the environment, which beats the file, which beats the defaults."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue, SecretStr, ValidationError
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from tablestage.config.errors import UserError

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

LaneName = Literal["interpret", "rule", "persona", "narrate"]


def _api_root(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("give an address such as http://127.0.0.1:8000/v1")
    if parts.username or parts.query:
        raise ValueError("the address can't hold a password or a query; put the key in TABLESTAGE_MODEL_KEY")
    root = url.rstrip("/").removesuffix("/chat/completions")
    return root if parts.path.strip("/") else f"{root}/v1"


Url = Annotated[str, AfterValidator(_api_root)]
# Absolute, because Ray's processes have another home folder.
FullPath = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Endpoint(Section):
    """A server that speaks the OpenAI chat API. Without `model`, the one that it serves is used."""

    url: Url
    model: str | None = None
    key: SecretStr | None = None


class Lane(Section):
    """One kind of model call. Without `url`, it goes to the host's model."""

    url: Url | None = None
    model: str | None = None
    key: SecretStr | None = None
    fallback: Endpoint | None = None
    temperature: float = Field(0, ge=0, le=2)
    top_p: float = Field(1, gt=0, le=1)
    max_tokens: int = Field(96, ge=1)
    timeout: float = Field(120, gt=0)
    template: FullPath | None = None
    extra: dict[str, JsonValue] = {}


class Lanes(Section):
    interpret: Lane = Lane(max_tokens=160)
    rule: Lane = Lane(max_tokens=120)
    persona: Lane = Lane(temperature=0.6, top_p=0.9, max_tokens=70)
    narrate: Lane = Lane(temperature=0.4, top_p=0.9, max_tokens=60)

    def named(self, name: LaneName) -> Lane:
        lane: Lane = getattr(self, name)
        return lane


class Embedded(Section):
    slots: int = Field(4, ge=1, le=64)
    context: int = Field(2560, ge=512)
    cache_mb: int = Field(3072, ge=0)
    threads: int | None = Field(None, ge=1)


class Play(Section):
    narration: bool = True
    personas_read: Literal["plain", "narrated"] = "plain"
    style: str = Field("", max_length=500)
    max_reactions: int = Field(8, ge=0, le=64)
    turn_deadline: float = Field(300, gt=0)
    warm_caches: bool | None = None


class Pool(Section):
    size: int = Field(8, ge=1, le=256)
    dedicated: bool = False


class Share(Section):
    cpus: float = Field(0, ge=0)
    gpus: float = Field(0, ge=0)


class Shares(Section):
    """What each kind of actor reserves from Ray."""

    world: Share = Share()
    play_agent: Share = Share()
    turn_clock: Share = Share()
    dice_authority: Share = Share()
    persona: Share = Share()
    gateway: Share = Share()
    model_server: Share = Share(cpus=1)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TABLESTAGE_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        nested_model_default_partial_update=True,
        extra="forbid",
        frozen=True,
    )

    data_dir: FullPath = Field(default_factory=lambda: platformdirs.user_data_path("tablestage"))
    cache_dir: FullPath = Field(default_factory=lambda: platformdirs.user_cache_path("tablestage"))
    model: str | None = None
    model_url: Url | None = None
    model_key: SecretStr | None = None
    port: int = Field(8765, ge=0, le=65535)
    log_level: Literal["debug", "info", "warning", "error"] | None = None
    log_file: FullPath | None = None
    lanes: Lanes = Lanes()
    embedded: Embedded = Embedded()
    play: Play = Play()
    pool: Pool = Pool()
    shares: Shares = Shares()

    @property
    def needs_embedded(self) -> bool:
        return self.model_url is None and any(lane.url is None for _, lane in self.lanes)


def load_settings(file: Path | None = None, **flags: Any) -> Settings:
    """Read the settings. A flag that is None was not given."""
    from_file: dict[str, Any] = {}
    if file:
        try:
            from_file = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise UserError(f"Can't read the settings file {file}: {error.strerror}.") from None
        except ValueError as error:
            raise UserError(f"{file} is not TOML in UTF-8: {error}.") from None

    class WithFile(Settings):
        @classmethod
        def settings_customise_sources(  # type: ignore[override]
            cls, settings_cls: type[BaseSettings], **sources: PydanticBaseSettingsSource
        ) -> tuple[PydanticBaseSettingsSource, ...]:
            return sources["init_settings"], sources["env_settings"], InitSettingsSource(settings_cls, from_file)

    try:
        loaded = WithFile(**{name: value for name, value in flags.items() if value is not None})
    except SettingsError as error:
        raise UserError(f"A TABLESTAGE_ variable can't be read: {error}.") from None
    except ValidationError as error:
        first = error.errors()[0]
        reason = "there is no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        where = ".".join(map(str, first["loc"]))
        raise UserError(f"Setting {where}: {reason.removeprefix('Value error, ')}. See docs/settings.md.") from None
    return Settings.model_construct(loaded.model_fields_set, **dict(loaded))
