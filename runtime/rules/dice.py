"""Every draw is HMAC-SHA256(secret seed, "number:index"). A retry gets the same roll, and no caller can steer it."""

import hashlib
import hmac
from collections.abc import Awaitable, Callable

from tablestage.runtime.rules.resolver import DRAWS_A_ROLL


def seed_digest(seed: str) -> str:
    return hashlib.sha256(seed.encode()).hexdigest()


def draws(seed: str, number: int) -> tuple[int, ...]:
    # Six bytes stay exact in any JSON reader, and bias a die by less than one part in 10**12.
    macs = (hmac.digest(seed.encode(), f"{number}:{index}".encode(), "sha256") for index in range(DRAWS_A_ROLL))
    return tuple(int.from_bytes(mac[:6]) for mac in macs)


class DiceAuthority:
    def __init__(self, seed_of: Callable[[str], Awaitable[str]]) -> None:
        self._seed_of = seed_of

    async def draw(self, world: str, number: int) -> tuple[int, ...]:
        return draws(await self._seed_of(world), number)
