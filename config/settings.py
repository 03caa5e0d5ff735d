"""Typed settings. `loading.py` says where they come from."""

import secrets
from typing import Annotated, Literal, get_args

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, JsonValue, PrivateAttr
from pydantic_settings import BaseSettings, SettingsConfigDict

from tablestage.config.addresses import GrpcUrl, HeadAddress, ImageUrl, IpAddress, Site, StoreUrl, Url
from tablestage.config.fleet import Admission, Vllm
from tablestage.config.ports import LOOPBACK
from tablestage.config.values import FullPath, Key, Section

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
DEFAULT_SPEECH_MODEL = "Systran/faster-whisper-base"

LaneName = Literal["interpret", "rule", "persona", "narrate", "seed", "player"]


class Endpoint(Section):
    """A server that speaks the OpenAI chat API. Without `model`, the one that it serves is used."""

    url: Url
    model: str | None = None
    key: Key | None = None


class EngineAddress(Section):
    url: GrpcUrl
    key: Key | None = None


class Lane(Section):
    """One kind of model call. Without `url`, it goes to the host's model."""

    url: Url | None = None
    model: str | None = None
    key: Key | None = None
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
    seed: Lane = Lane(max_tokens=160, timeout=600)
    player: Lane = Lane(temperature=0.8, top_p=0.9, max_tokens=48)

    def named(self, name: LaneName) -> Lane:
        """Without servers of their own, simulated players use the Personas' and seeding the rulings'."""
        lane: Lane = getattr(self, name)
        lender = {"player": self.persona, "seed": self.rule}.get(name)
        if lender and lane.url is None:
            server = {"model": lane.model or lender.model, "key": lane.key or lender.key}
            return lane.model_copy(update={"url": lender.url, **server})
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
    reveal_seconds: float = Field(12, ge=0, le=120)
    fight_turn_seconds: float = Field(180, gt=0)
    away_seconds: float = Field(30, gt=0)
    idle_seconds: float = Field(600, gt=0)


class Speech(Section):
    """Push to talk. `model` is a hub name or a folder. Without `language`, each recording's is detected."""

    enabled: bool = True
    model: str = Field(DEFAULT_SPEECH_MODEL, min_length=1)
    language: str | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: int | None = Field(None, ge=1)
    correct_first: bool = False


class Images(Section):
    """Pictures of scenes, once `image_url` is set."""

    model: str | None = None
    width: int = Field(1024, ge=64, le=4096)
    height: int = Field(1024, ge=64, le=4096)
    style: str = Field("A painted illustration, with no text or lettering.", max_length=300)
    template: FullPath | None = None
    workflow: FullPath | None = None  # ComfyUI's, in its API format.
    avoid_field: str | None = None  # Where an OpenAI-compatible server takes a negative prompt, if it does.
    avoid_in_words: bool = False  # For a model that follows instructions.
    extra: dict[str, JsonValue] = {}
    timeout: float = Field(180, gt=0)
    at_once: int = Field(1, ge=1, le=16)
    cache_mb: int = Field(256, ge=8)


class Pool(Section):
    size: int = Field(8, ge=1, le=256)
    dedicated: bool = False


class Share(Section):
    cpus: float = Field(0, ge=0, le=1024)
    gpus: float = Field(0, ge=0, le=64)


class Shares(Section):
    """What each kind of actor reserves from Ray."""

    world: Share = Share()
    play_agent: Share = Share()
    turn_clock: Share = Share()
    dice_authority: Share = Share()
    rules_engine: Share = Share()
    persona: Share = Share()
    gateway: Share = Share()
    model_server: Share = Share(cpus=1)
    speech_to_text: Share | None = None  # By the hardware.


class Cluster(Section):
    """A Ray cluster to join. Without `address`, the host starts a Ray of its own."""

    address: HeadAddress | None = None
    ip: IpAddress | None = None  # This machine's. By default, the head's.
    token: Annotated[Key, Field(min_length=16)] | None = None

    @property
    def own_ip(self) -> str:
        return (self.ip or self.address.partition(":")[0]) if self.address else LOOPBACK


class Gateway(Section):
    """A further listener for players."""

    port: int = Field(ge=1, le=65535)
    node: IpAddress | None = None  # By default, the host's own.
    listen: IpAddress | None = None  # By default its node's address, or else the host's `listen`.


class Discord(Section):
    client_id: str = Field(coerce_numbers_to_str=True)
    client_secret: Key
    url: Site = "https://discord.com"


class System(BaseModel):
    """The settings that the operator's panel can change."""

    model_config = ConfigDict(str_strip_whitespace=True, allow_inf_nan=False)

    model: str | None = None
    model_url: Url | None = None
    model_key: Key | None = None
    engine_url: GrpcUrl | None = None
    engine_key: Key | None = None
    image_provider: Literal["openai", "comfyui"] = "openai"
    image_url: ImageUrl | None = None
    image_key: Key | None = None
    listen: IpAddress = "127.0.0.1"
    port: int = Field(8765, ge=0, le=65535)
    public_url: Site | None = None


class Settings(System, BaseSettings):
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
    store_url: StoreUrl | None = None  # Without it, files in `data_dir`.
    operator_port: int = Field(0, ge=0, le=65535)
    metrics_key: Annotated[Key, Field(min_length=16)] | None = None
    stop_seconds: float = Field(60, ge=0)
    dev: bool = False  # Opens the development interface on the operator's listener.
    discord: Discord | None = None
    log_level: Literal["debug", "info", "warning", "error"] | None = None
    log_file: FullPath | None = None
    lanes: Lanes = Lanes()
    embedded: Embedded = Embedded()
    vllm: Vllm = Vllm()
    admission: Admission = Admission()
    play: Play = Play()
    speech: Speech = Speech()
    images: Images = Images()
    pool: Pool = Pool()
    shards: int = Field(1, ge=1, le=256)
    gateways: list[Gateway] = Field([], max_length=64)
    cluster: Cluster = Cluster()
    shares: Shares = Shares()

    _host_id: str = PrivateAttr(default_factory=lambda: secrets.token_hex(8))

    @property
    def host_id(self) -> str:
        """New at each loading, and the same in every copy. So a host's actors share it, and nobody else has it."""
        return self._host_id

    def speech_share(self, gpus: float) -> Share:
        on_gpu = gpus > 0 and self.speech.device != "cpu"
        return self.shares.speech_to_text or (Share(gpus=0.25) if on_gpu else Share(cpus=1))

    @property
    def needs_embedded(self) -> bool:
        return self.model_url is None and any(self.lanes.named(name).url is None for name in get_args(LaneName))
