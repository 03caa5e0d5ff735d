"""Settings for the vLLM servers that a host runs, and for the queue in front of its model."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from tablestage.config.values import Program, Section

MOST_REPLICAS = 64
_HOSTS_OWN = ("--host", "--port", "--uds", "--api-key", "--model", "--served-model-name", "--tensor-parallel-size")


def _model_name(model: str) -> str:
    if not model.strip() or len(model) > 500 or not model.isprintable():
        raise ValueError("give a hub name such as OWNER/REPO, or a folder")
    return model.strip()


def _server_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][\w-]{0,31}", name, re.ASCII):
        raise ValueError("a server's name is up to 32 letters, digits, hyphens and underscores, a letter first")
    return name


def _cards(gpus: float) -> float:
    if gpus > 1 and not gpus.is_integer():
        raise ValueError("give a part of one GPU, such as 0.5, or a whole number of them")
    return gpus


def _further_flags(args: tuple[str, ...]) -> tuple[str, ...]:
    for flag in (arg.partition("=")[0].replace("_", "-") for arg in args):
        if flag in (*_HOSTS_OWN, "-tp"):
            raise ValueError(f"the host sets {flag} itself; leave it out")
    return args


ModelName = Annotated[str, AfterValidator(_model_name)]


class VllmServer(Section):
    """One model, served by one or more replicas. What is left out is chosen by the cards."""

    model: ModelName | None = None
    lanes: tuple[str, ...] = ()  # Without any, those that no other server lists.
    replicas: int | None = Field(None, ge=1, le=MOST_REPLICAS)
    gpus: Annotated[float, Field(ge=0, le=64), AfterValidator(_cards)] | None = None  # For each replica.
    memory: float = Field(0.9, gt=0, le=1)  # The part of its share's memory that vLLM takes.
    context: int = Field(8192, ge=512)
    slots: int = Field(32, ge=1, le=1024)
    args: Annotated[tuple[str, ...], AfterValidator(_further_flags)] = ()


class Vllm(Section):
    enabled: bool = True
    python: Program | None = None
    servers: dict[Annotated[str, AfterValidator(_server_name)], VllmServer] = {}
    env: dict[str, str] = {}
    start_seconds: float = Field(3600, gt=0)  # The first start downloads the model.
    idle_minutes: float | None = Field(None, gt=0)


class Admission(Section):
    """vLLM always has a queue. Another server gets one when `at_once` or `tables` is set."""

    at_once: int | None = Field(None, ge=1, le=4096)
    tables: int | None = Field(None, ge=1)
    full_after: float = Field(5, gt=0)
    longest_wait: float = Field(30, gt=0)
    move_after: float = Field(1, ge=0)
    patience: float = Field(240, ge=0)  # For a server of the host's own that is starting, or starting again.

    @property
    def limits(self) -> bool:
        return self.at_once is not None or self.tables is not None
