"""The two ends of a call between actors: a shell around a plain object, and a stand-in for that object elsewhere."""

import asyncio
import gc
import pickle
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar, cast

import ray
from ray.exceptions import RayActorError

from tablestage.actors.sharding import Sharded, named
from tablestage.config.logs import configure_logs
from tablestage.config.settings import Settings

T = TypeVar("T")

RESTART_PATIENCE = 60


class Shell:
    inner: Any

    def __init__(self, settings: Settings) -> None:
        configure_logs(settings.log_level or "info", settings.log_file)
        gc.freeze()  # What has been imported lasts, and a full collection that walked it would stall every table.
        gc.set_threshold(10_000)

    async def ready(self) -> None:
        """Answers once the process is up."""

    def failed(self, error: Exception) -> None:
        """Hears of each error before the caller does."""

    async def call(self, request: bytes) -> bytes:
        """Ray passes bytes as they are, which is much quicker than its own way with each argument."""
        method, arguments = pickle.loads(request)
        try:
            return pickle.dumps((await getattr(self.inner, method)(*arguments), None))
        except Exception as error:
            self.failed(error)
            # Ray would wrap it in a class of its own. Ours are part of the interface, so they travel as values.
            if type(error).__module__.startswith("tablestage."):
                return pickle.dumps((None, error))
            raise


class Starting:
    """Work that begins with the actor, so that a restart does it again, and that the driver can wait for."""

    def __init__(self, work: Any) -> None:
        self._task = asyncio.ensure_future(work)

    async def started(self) -> None:
        await self._task


class Remote:
    """Ray's own retries are off, because they could splice two replies. `repeatable` calls wait out a restart here."""

    def __init__(self, name: str, *, repeatable: bool) -> None:
        self._name, self._repeatable = name, repeatable

    @cached_property
    def _handle(self) -> Any:
        return ray.get_actor(self._name)

    def __getattr__(self, method: str) -> Callable[..., Awaitable[Any]]:
        if method.startswith("_"):
            raise AttributeError(method)
        return lambda *arguments: self._call(method, arguments)

    async def _call(self, method: str, arguments: tuple[Any, ...]) -> Any:
        while True:
            reference = self._handle.call.remote(pickle.dumps((method, arguments)))
            try:
                result, error = pickle.loads(await reference)
            except asyncio.CancelledError:
                ray.cancel(reference, recursive=False)
                raise
            except RayActorError:
                await self._restarted()
                if self._repeatable:
                    continue
                raise
            if error:
                raise error
            return result

    async def think(self, cue: Any) -> AsyncGenerator[Any]:
        if not cue.stream:  # One reply costs Ray far less than a stream does.
            for utterance in await self._call("think_through", (cue,)):
                yield utterance
            return
        references, ended = self._handle.think.remote(cue), False
        try:
            async for reference in references:
                yield await reference
            ended = True
        except RayActorError:
            await self._restarted()
            raise
        finally:
            if not ended:
                ray.cancel(references, recursive=False)

    async def _restarted(self) -> None:
        async with asyncio.timeout(RESTART_PATIENCE):
            while True:
                with suppress(RayActorError):
                    await self._handle.ready.remote()
                    return
                await asyncio.sleep(0.1)


def remote(kind: Callable[..., T], name: str, *, repeatable: bool = True) -> T:
    return cast(T, Remote(name, repeatable=repeatable))


def sharded(kind: Callable[..., T], name: str, shards: int) -> T:
    return cast(T, Sharded([remote(kind, named(name, shard)) for shard in range(shards)]))
