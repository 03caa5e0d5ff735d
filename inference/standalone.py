"""Models for a command that needs no host. It joins a running host's queue, or else starts the servers itself."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from tablestage.config.settings import Settings
from tablestage.inference.embedded.supervisor import EmbeddedServer
from tablestage.inference.fleet.local import LocalPlacer
from tablestage.inference.fleet.plan import beside_a_host, prepare
from tablestage.inference.fleet.router import routing
from tablestage.inference.lanes import Models


@asynccontextmanager
async def models_for(settings: Settings) -> AsyncIterator[Models]:
    plan = await beside_a_host(settings, prepare(settings, alone=True))
    async with AsyncExitStack() as stack:
        if plan.launch:
            stack.push_async_callback((server := EmbeddedServer(plan.launch)).stop)
            await server.start()
        elif plan.groups:
            await stack.enter_async_context(routing(settings, plan, LocalPlacer(settings)))
        stack.push_async_callback((models := Models(settings, plan.access)).close)
        yield models
