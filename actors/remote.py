"""The two ends of a call between actors: a shell around a plain object, and a stand-in for that object elsewhere."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import ray
from ray.exceptions import RayActorError

from tablestage.config.logs import configure_logs
from tablestage.config.settings import Settings

T = TypeVar("T")

RESTART_PATIENCE = 60


@dataclass(frozen=True)
class _Raised:
    error: Exception


class Shell:
    inner: Any

    def __init__(self, settings: Settings) -> None:
        configure_logs(settings.log_level or "info", settings.log_file)

    async def ready(self) -> None:
        """Answers once the process is up."""

    async def call(self, method: str, *arguments: Any) -> Any:
        try:
            return await getattr(self.inner, method)(*arguments)
        except Exception as error:
            # Ray would wrap it in a class of its own. Ours are part of the interface, so they travel as values.
            if type(error).__module__.startswith("tablestage."):
                return _Raised(error)
            raise


class Remote:
    """Ray's own retries are off, because they could splice two replies. `repeatable` calls wait out a restart here."""

    def __init__(self, handle: Any, *, repeatable: bool) -> None:
        self._handle, self._repeatable = handle, repeatable

    def __getattr__(self, method: str) -> Callable[..., Awaitable[Any]]:
        if method.startswith("_"):
            raise AttributeError(method)
        return lambda *arguments: self._call(method, arguments)

    async def _call(self, method: str, arguments: tuple[Any, ...]) -> Any:
        while True:
            reference = self._handle.call.remote(method, *arguments)
            try:
                result = await reference
            except asyncio.CancelledError:
                ray.cancel(reference, recursive=False)
                raise
            except RayActorError:
                await self._restarted()
                if self._repeatable:
                    continue
                raise
            if isinstance(result, _Raised):
                raise result.error
            return result

    async def think(self, cue: Any) -> AsyncGenerator[Any]:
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


def remote(kind: Callable[..., T], handle: Any, *, repeatable: bool = True) -> T:
    return cast(T, Remote(handle, repeatable=repeatable))
