"""The embedded model server's actor."""

from contextlib import suppress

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


async def models_started(settings: Settings) -> None:
    """For any actor that must not call a model before there is one. Behind a router, the call itself waits."""
    if settings.needs_embedded:
        with suppress(ValueError):  # There is no such actor.
            await remote(Starting, NAME).started()
