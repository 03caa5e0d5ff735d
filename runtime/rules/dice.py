"""Every draw is HMAC-SHA256(secret seed, "number:index"). A retry gets the same roll, and no caller can steer it."""

import hashlib
import hmac
from collections.abc import Awaitable, Callable

DRAWS_A_ROLL = 512


def seed_digest(seed: str) -> str:
    return hashlib.sha256(seed.encode()).hexdigest()


def draws(seed: str, number: int, count: int = DRAWS_A_ROLL) -> tuple[int, ...]:
    # Six bytes stay exact in any JSON reader, and bias a die of 1,000 sides by less than one part in 10**11.
    macs = (hmac.digest(seed.encode(), f"{number}:{index}".encode(), "sha256") for index in range(count))
    return tuple(int.from_bytes(mac[:6]) for mac in macs)


class DiceAuthority:
    def __init__(self, seed_of: Callable[[str], Awaitable[str]]) -> None:
        self._seed_of = seed_of

    async def draw(self, world: str, number: int) -> tuple[int, ...]:
        return draws(await self._seed_of(world), number)
