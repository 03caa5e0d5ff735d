"""Which shard has which world, and a stand-in for one kind of actor over all the shards."""

import asyncio
import zlib
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

_FOR_ALL = frozenset({"warn"})  # Their first argument is no world.


def named(kind: str, shard: int) -> str:
    return f"{kind}.{shard}" if shard else kind


def shard_of(world: str, shards: int) -> int:
    return zlib.crc32(world.encode(errors="replace")) % shards


class Sharded:
    """A call goes to the shard of the world that its first argument names or holds. One without goes to every shard."""

    def __init__(self, shards: Sequence[Any]) -> None:
        self._shards = shards

    def __getattr__(self, method: str) -> Callable[..., Awaitable[Any]]:
        if method.startswith("_"):
            raise AttributeError(method)
        return lambda *arguments: self._call(method, arguments)

    async def _call(self, method: str, arguments: tuple[Any, ...]) -> Any:
        if arguments and method not in _FOR_ALL:
            world = arguments[0] if isinstance(arguments[0], str) else arguments[0].world
            return await getattr(self._shards[shard_of(world, len(self._shards))], method)(*arguments)
        answers = await asyncio.gather(*(getattr(shard, method)(*arguments) for shard in self._shards))
        if isinstance(answers[0], list):
            return [each for answer in answers for each in answer]
        return None if answers[0] is None else all(answers)
