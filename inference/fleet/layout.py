"""Chooses between vLLM and the embedded server, and lays the replicas out on the cards. It starts nothing."""

import importlib.util
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import get_args

from tablestage.config.errors import UserError
from tablestage.config.fleet import VllmServer
from tablestage.config.settings import LaneName, Settings
from tablestage.inference.fleet.access import Backend
from tablestage.inference.fleet.cards import GIB, Card, fit, visible_cards

LANES: tuple[LaneName, ...] = get_args(LaneName)
# By the GiB that vLLM gets, largest first. Each leaves room beside its weights for tables' prefixes.
RECOMMENDED = (
    (50, "Qwen/Qwen3-32B-FP8"),
    (26, "Qwen/Qwen3-32B-AWQ"),
    (15, "Qwen/Qwen3-14B-AWQ"),
    (10, "Qwen/Qwen3-8B-AWQ"),
    (5, "Qwen/Qwen3-4B-AWQ"),
)
_LENDERS: dict[LaneName, LaneName] = {"player": "persona", "seed": "rule"}


@dataclass(frozen=True)
class Spec:
    """What one replica runs."""

    backend: Backend
    model: str
    slots: int
    gpus: float = 0
    options: VllmServer = field(default_factory=VllmServer)

    @property
    def memory(self) -> float:
        """The part of each of its cards' memory that it takes."""
        return round(min(self.gpus, 1) * self.options.memory, 4)


@dataclass(frozen=True)
class Group:
    """A server, as the settings and the panel call it: replicas that answer the same lanes."""

    name: str
    lanes: tuple[LaneName, ...]
    specs: tuple[Spec, ...]


@dataclass(frozen=True)
class Choice:
    backend: Backend
    passed_over: str = ""  # Why not vLLM, on a machine where one might expect it.


def hosts_lanes(settings: Settings) -> tuple[LaneName, ...]:
    return tuple(name for name in LANES if settings.lanes.named(name).url is None)


def vllm_python(settings: Settings) -> Path | None:
    if settings.vllm.python:
        return settings.vllm.python
    if (made := Path(sys.prefix, "vllm", "bin", "python")).exists():  # By `make vllm`.
        return made
    return Path(sys.executable) if importlib.util.find_spec("vllm") else None


def choose(settings: Settings) -> Choice:
    if not settings.needs_embedded:
        return Choice("external")
    if not settings.vllm.enabled:
        return Choice("embedded")
    if settings.vllm.servers:
        return Choice("vllm")
    if not (cards := visible_cards()):
        return Choice("embedded", "no GPU was found" if vllm_python(settings) else "")
    if (settings.model or "").endswith(".gguf"):
        return Choice("embedded", "the model is a GGUF file")
    if not vllm_python(settings):
        return Choice("embedded", "it is not installed; see docs/gpus.md")
    if not (settings.model or recommended(cards, 1 - _speech_wants(settings) % 1, VllmServer().memory)):
        return Choice("embedded", f"the {min(cards, key=lambda card: card.total).name} has too little memory")
    return Choice("vllm")


def recommended(cards: Sequence[Card], gpus: float, memory: float) -> str | None:
    room = min((card.total for card in cards), default=0) * gpus * memory / GIB
    return next((model for needs, model in RECOMMENDED if room >= needs), None)


def lay_out(settings: Settings, cards: Sequence[Card], *, here: bool, speech: bool) -> tuple[list[Group], float]:
    """The servers, and the share left for speech. `here` says that these cards are all that there are."""
    python = vllm_python(settings)
    if here and not (python and python.is_file() and os.access(python, os.X_OK)):
        found = f"vllm.python is {python}, which is no program" if python else "vLLM is not installed"
        raise UserError(f"{found}. Run `make vllm`, or set vllm.python to a Python that has it.")
    servers = settings.vllm.servers or {"main": VllmServer()}
    lanes, wanted = _lanes_of(servers, hosts_lanes(settings)), _speech_wants(settings) if speech else 0
    groups = []
    for name, server in servers.items():
        if shares := lanes[name] and _shares(server, len(cards) if here and len(servers) == 1 else 1, wanted):
            if here and shares[0] and not cards:
                raise UserError(f"vllm.servers.{name} needs a GPU, and none was found. Try `nvidia-smi`.")
            model = server.model or settings.model or recommended(cards, min(shares), server.memory)
            if model is None:
                raise UserError(f"Name a model in vllm.servers.{name}.model: none can be recommended for its memory.")
            spec = Spec("vllm", model, server.slots, options=server)
            groups.append(Group(name, lanes[name], tuple(replace(spec, gpus=share) for share in shares)))
            _must_agree(settings, groups[-1])
    taken = [spec.gpus for group in groups for spec in group.specs]
    if here and not fit(taken, len(cards)):
        asked = " + ".join(f"{share:g}" for share in taken)
        raise UserError(f"The replicas need {asked} GPUs, which don't fit on {len(cards)}. Lower `replicas` or `gpus`.")
    if here and not fit([*taken, wanted], len(cards)):
        if settings.shares.speech_to_text:
            raise UserError("The replicas leave no room for shares.speech_to_text.gpus. Lower one or the other.")
        wanted = 0
    return groups, wanted


def _speech_wants(settings: Settings) -> float:
    return settings.speech_share(gpus=1).gpus if settings.speech.enabled else 0


def _shares(server: VllmServer, cards: int, speech: float) -> list[float]:
    """Left to itself a lone server takes every card, and its last replica leaves speech its share."""
    if server.gpus is not None:
        return [server.gpus] * (server.replicas or max(1, int(cards // max(server.gpus, 1)) if server.gpus else 1))
    free = max(1, cards - int(speech))
    shares = [1.0] * (server.replicas or free)
    if len(shares) >= free:
        shares[-1] -= speech % 1
    return shares


def _lanes_of(servers: dict[str, VllmServer], wanted: Sequence[LaneName]) -> dict[str, tuple[LaneName, ...]]:
    listed: dict[str, str] = {}
    for name, server in servers.items():
        for lane in server.lanes:
            if lane not in LANES:
                raise UserError(f"vllm.servers.{name}.lanes: there is no lane {lane!r}. They are {', '.join(LANES)}.")
            if listed.setdefault(lane, name) != name:
                raise UserError(f"The servers {listed[lane]} and {name} both list the {lane} lane. Keep it in one.")
    rest = [name for name, server in servers.items() if not server.lanes]
    if len(rest) > 1:
        raise UserError(f"The servers {rest[0]} and {rest[1]} both list no `lanes`. Only one can take the rest.")
    homes = {lane: listed.get(lane) or listed.get(_LENDERS.get(lane, lane)) or "".join(rest) for lane in wanted}
    if homeless := [lane for lane, name in homes.items() if not name]:
        raise UserError(f"No server has the {homeless[0]} lane. List it, or leave `lanes` out of one server.")
    return {name: tuple(lane for lane in wanted if homes[lane] == name) for name in servers}


def _must_agree(settings: Settings, group: Group) -> None:
    for lane in group.lanes:
        if getattr(settings.lanes, lane).model not in (None, group.specs[0].model):
            raise UserError(f"lanes.{lane}.model has no server. Add one under vllm.servers, and list the lane there.")
