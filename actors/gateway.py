"""The gateway's actor, which serves whatever apps it is handed."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import structlog
from ray.exceptions import RayActorError

from tablestage.actors.remote import Shell, Starting, remote
from tablestage.actors.sharding import named
from tablestage.actors.speech import SpeechOnDemand
from tablestage.config.ports import listen_on
from tablestage.config.settings import Settings
from tablestage.inference.speech.jobs import Ears
from tablestage.proto.messages import MAX_FRAME

if TYPE_CHECKING:
    import uvicorn

    from tablestage.runtime.play.clock import TurnClock
    from tablestage.runtime.play.table.worlds import Worlds

PEER_PATIENCE = 3

# Makes the ASGI app for each address and port. An app sets the event to have the driver restart the host.
AppFactory = Callable[["Worlds", "TurnClock", Ears, asyncio.Event, "Intercom"], dict[tuple[str, int], Any]]


def gateway_names(settings: Settings) -> list[str]:
    return [named("gateway", number) for number in range(1 + len(settings.gateways))]


class Intercom:
    """How a gateway reaches the others. `answerer` is what they reach in this one."""

    def __init__(self, number: int = 0, names: Sequence[str] = ()) -> None:
        self.number = number
        self.answerer: Any = None
        self._peers = {name: remote(_Desk, name, repeatable=False) for n, name in enumerate(names) if n != number}

    async def ask(self, method: str, *arguments: Any) -> list[Any]:
        """The answers of those that are up. One that is down has no connections to answer for."""

        async def one(name: str) -> list[Any]:
            try:
                return [await asyncio.wait_for(self._peers[name].answer(method, arguments), PEER_PATIENCE)]
            except (RayActorError, TimeoutError):
                structlog.get_logger().warning("a gateway did not answer", gateway=name, asked=method)
                return []

        return [answer for answers in await asyncio.gather(*map(one, self._peers)) for answer in answers]


class _Desk(Starting):
    def __init__(self, work: Any, intercom: Intercom) -> None:
        super().__init__(work)
        self._intercom = intercom

    async def answer(self, method: str, arguments: tuple[Any, ...]) -> Any:
        return getattr(self._intercom.answerer, method)(*arguments)


class GatewayActor(Shell):
    async def __init__(  # type: ignore[misc]
        self, settings: Settings, number: int, apps: AppFactory, worlds: "Worlds", clock: "TurnClock"
    ) -> None:
        super().__init__(settings)
        self._serving: dict[uvicorn.Server, asyncio.Task[None]] = {}
        self._restart, self._speech = asyncio.Event(), SpeechOnDemand()
        intercom = Intercom(number, gateway_names(settings))
        self.inner = _Desk(self._listen(apps(worlds, clock, self._speech, self._restart, intercom)), intercom)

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
