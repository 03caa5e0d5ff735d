"""One run of one replica, from its start to its end, wherever that is."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from tablestage.config.ports import LOOPBACK
from tablestage.inference.fleet.layout import Spec


@dataclass(frozen=True)
class Berth:
    """Where a run has been put."""

    name: str
    key: str
    cards: tuple[str, ...] = ()
    address: str = LOOPBACK
    home: Path | None = None  # Ray's processes have a temporary one, where downloads would be lost.


@dataclass(frozen=True)
class Serving:
    url: str
    cards: tuple[str, ...] = ()


class Run(Protocol):
    async def start(self) -> Serving:
        """Or a `UserError` that says why not."""

    async def ended(self) -> str:
        """Waits for the server to end or to stop answering, and says how."""

    async def stop(self) -> None:
        """Leaves nothing running, however far the start got."""


class Placer(Protocol):
    def cards(self) -> int: ...

    async def place(self, spec: Spec, name: str, key: str) -> Run:
        """The run holds its share of the cards until it is stopped."""
