"""This machine's NVIDIA cards, and how shares of them fit together."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

GIB = 2**30
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Card:
    id: str  # As CUDA_VISIBLE_DEVICES and Ray name it.
    name: str
    total: int
    free: int
    holders: tuple[int, ...] = ()  # The processes that hold its memory.


def visible_cards(ids: Iterable[str] | None = None) -> list[Card]:
    """Without `ids`, those that this process may use. Empty on a machine with no NVIDIA driver."""
    import pynvml  # Most processes never ask.

    if ids is None and (listed := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        ids = [each.strip() for each in listed.split(",") if each.strip()]
    cards = list[Card]()
    with suppress(pynvml.NVMLError):  # As for CUDA, the list ends at the first card that doesn't exist.
        pynvml.nvmlInit()
        try:
            for id in map(str, range(pynvml.nvmlDeviceGetCount())) if ids is None else ids:
                cards.append(_read(pynvml, id))
        finally:
            pynvml.nvmlShutdown()
    return cards


def _read(nvml: Any, id: str) -> Card:
    handle = nvml.nvmlDeviceGetHandleByIndex(int(id)) if id.isdecimal() else nvml.nvmlDeviceGetHandleByUUID(id)
    memory, holders = nvml.nvmlDeviceGetMemoryInfo(handle), tuple[int, ...]()
    with suppress(nvml.NVMLError):  # A container may not be allowed to see them.
        holders = tuple(each.pid for each in nvml.nvmlDeviceGetComputeRunningProcesses(handle))
    return Card(id, nvml.nvmlDeviceGetName(handle), memory.total, memory.free, holders)


def lack_of_room(cards: Iterable[Card], part: float) -> str | None:
    """Why vLLM can't have that part of each card's memory."""
    for card in cards:
        if card.free < part * card.total:
            held = f" It is in use by process {', '.join(map(str, card.holders[:5]))}." if card.holders else ""
            return (
                f"GPU {card.id} ({card.name}) has {card.free / GIB:.1f} GiB free, and the server needs "
                f"{part * card.total / GIB:.1f}.{held} Free the card, or lower the server's `gpus` or `memory`."
            )
    return None


def take(left: list[float], share: float) -> list[int] | None:
    """Takes a share from what is left of each card, as Ray does: whole cards, or part of the fullest that has it."""
    part, count = min(share, 1), max(int(share), 1)
    chosen = sorted((at for at, room in enumerate(left) if room > part - _ROUNDING), key=left.__getitem__)[:count]
    if len(chosen) < count:
        return None
    for at in chosen:
        left[at] -= part
    return chosen


def fit(shares: Iterable[float], cards: int) -> bool:
    left = [1.0] * cards
    return all(take(left, share) for share in sorted(shares, reverse=True) if share)
