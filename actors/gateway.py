"""The gateway's actor, which serves whatever apps it is handed."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tablestage.actors.remote import Shell, Starting
from tablestage.actors.speech import SpeechOnDemand
from tablestage.config.ports import listen_on
from tablestage.config.settings import Settings
from tablestage.inference.speech.jobs import Ears
from tablestage.proto.messages import MAX_FRAME

if TYPE_CHECKING:
    import uvicorn

    from tablestage.runtime.play.clock import TurnClock
    from tablestage.runtime.play.table.worlds import Worlds

# Makes the ASGI app for each address and port. An app sets the event to have the driver restart the host.
AppFactory = Callable[["Worlds", "TurnClock", Ears, asyncio.Event], dict[tuple[str, int], Any]]


class GatewayActor(Shell):
    async def __init__(self, settings: Settings, apps: AppFactory, worlds: "Worlds", clock: "TurnClock") -> None:  # type: ignore[misc]
        super().__init__(settings)
        self._serving: dict[uvicorn.Server, asyncio.Task[None]] = {}
        self._restart, self._speech = asyncio.Event(), SpeechOnDemand()
        self.inner = Starting(self._listen(apps(worlds, clock, self._speech, self._restart)))

    async def stop(self) -> None:
        """Frees the ports now. A killed process may hold them for a moment, and a restart needs them."""
        for listener in (listener for server in self._serving for listener in server.servers):
            listener.close()

    async def restart_wanted(self) -> None:
        await self._restart.wait()

    async def speech_wanted(self) -> None:
        await self._speech.wanted.wait()

    async def _listen(self, apps: dict[tuple[str, int], Any]) -> None:
        import uvicorn  # The driver has no need of it.

        for (address, port), app in apps.items():
            config = uvicorn.Config(app, log_config=None, access_log=False, lifespan="off", ws_max_size=MAX_FRAME)
            config.load()
            server = uvicorn.Server(config)
            self._serving[server] = asyncio.create_task(server.serve([listen_on(port, address)]))
