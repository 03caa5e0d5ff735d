"""The model servers' actors, and what the driver does for them."""

from collections.abc import Callable
from typing import Any

from tablestage.actors.remote import Shell, Starting, remote
from tablestage.config.settings import Settings
from tablestage.inference.embedded.supervisor import EmbeddedServer, Launch

NAME = "model-server"


class ModelServerActor(Shell):
    async def __init__(self, settings: Settings, launch: Launch) -> None:  # type: ignore[misc]
        super().__init__(settings)
        self._server = EmbeddedServer(launch)
        self.inner = Starting(self._server.start())

    async def stop(self) -> None:
        await self._server.stop()


class ModelActors:
    """`start` makes an actor from its class, name, share and arguments, and returns its handle."""

    def __init__(self, settings: Settings, launch: Launch | None, start: Callable[..., Any]) -> None:
        self._server = start(ModelServerActor, NAME, settings.shares.model_server, launch) if launch else None

    async def ready(self) -> None:
        if self._server:
            await remote(Starting, NAME).started()

    async def stop(self) -> None:
        if self._server:
            await self._server.stop.remote()


async def models_started(settings: Settings) -> None:
    """For any actor that must not call a model before there is one."""
    if settings.needs_embedded:
        await remote(Starting, NAME).started()
