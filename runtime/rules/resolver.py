"""The seam to a game's rules. The kernel never looks inside a sheet; whatever stands behind this does."""

from collections.abc import Sequence
from typing import Protocol

from tablestage.runtime.kernel.commands import Resolution, RollNeeded

DRAWS_A_ROLL = 4


class Resolver(Protocol):
    async def resolve(self, asked: RollNeeded, draws: Sequence[int]) -> Resolution:
        """Settle an attack or a skill check. All randomness comes from `draws`, each uniform below 2**48."""
        ...
