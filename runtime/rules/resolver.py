"""The seam to a game's rules. The kernel never looks inside a sheet; whatever stands behind this does."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from tablestage.runtime.kernel.fates import Party, Resolution, RollNeeded, Stage
from tablestage.runtime.kernel.sheets import Action, Build
from tablestage.runtime.kernel.things import Opaque


@dataclass(frozen=True)
class Repertoire:
    actions: tuple[Action, ...] = ()
    reserved: tuple[str, ...] = ()  # Words for what only an action can bring about.


@dataclass(frozen=True)
class Figure:
    label: str
    value: int
    most: int | None


@dataclass(frozen=True)
class Portrait:
    """A sheet, as its own player sees it."""

    schema: Opaque
    sheet: Opaque
    look: str
    figures: tuple[Figure, ...]
    actions: tuple[Action, ...]


class Resolver(Protocol):
    """Each call raises `EngineError` if the rules can't be reached, or answer nonsense."""

    async def resolve(self, asked: RollNeeded, draws: Sequence[int]) -> Resolution:
        """All randomness comes from `draws`, each uniform below 2**48."""
        ...

    async def repertoire(self, stage: Stage) -> Repertoire: ...

    async def portrait(self, stage: Stage) -> Portrait: ...

    async def build(self, party: Party) -> Build:
        """A sheet for someone who has only a pack's word for it."""
        ...
