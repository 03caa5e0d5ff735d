"""What the driver does for the model servers: it starts the embedded one's actor, or runs the replicas' router."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from tablestage.actors.embedded import NAME, ModelServerActor
from tablestage.actors.remote import Starting, remote
from tablestage.config.settings import Settings
from tablestage.inference.fleet.plan import Plan, leave_note, take_note_back


class ModelActors:
    """`start` makes an actor from its class, name, share and arguments, and returns its handle."""

    def __init__(self, settings: Settings, plan: Plan, start: Callable[..., Any]) -> None:
        launch = plan.launch
        self._server = start(ModelServerActor, NAME, settings.shares.model_server, launch) if launch else None
        self._router = _RouterThread(settings, plan) if plan.groups else None

    async def ready(self) -> None:
        if self._server:
            await remote(Starting, NAME).started()
        if self._router:
            await self._router.begin()

    async def stop(self) -> None:
        if self._server:
            await self._server.stop.remote()
        if self._router:
            await self._router.end()


class _RouterThread:
    """The router makes actors, so it lives in the driver. It has a thread, because it outlasts the driver's loops."""

    def __init__(self, settings: Settings, plan: Plan) -> None:
        self._settings, self._plan = settings, plan
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), name="router", daemon=True)
        self._up: Future[None] = Future()
        self._cancel: Future[Callable[[], object]] = Future()

    async def begin(self) -> None:
        self._up.set_running_or_notify_cancel()
        self._thread.start()
        try:
            await asyncio.wrap_future(self._up)
        except BaseException:
            await self.end()
            raise

    async def end(self) -> None:
        if self._thread.is_alive():
            with suppress(RuntimeError):  # It has just ended by itself.
                self._cancel.result()()
            await asyncio.to_thread(self._thread.join)

    async def _serve(self) -> None:
        loop, task, access = asyncio.get_running_loop(), asyncio.current_task(), self._plan.access
        assert task and access.router
        self._cancel.set_result(lambda: task.cancelling() or loop.call_soon_threadsafe(task.cancel))
        try:
            # Most hosts have no router, and no need of these.
            from tablestage.actors.replicas import RayPlacer
            from tablestage.inference.fleet.router import routing

            async with routing(self._settings, self._plan, RayPlacer(self._settings)):
                if not access.batch:
                    leave_note(self._settings, access.router)
                self._up.set_result(None)
                await asyncio.Event().wait()
        except asyncio.CancelledError:
            pass
        except Exception as error:
            self._up.set_exception(error)
        finally:
            take_note_back(self._settings, access.router)
