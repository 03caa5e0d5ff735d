"""Models for a command that needs no host: it starts the embedded server itself, if a lane has no other."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from tablestage.config.settings import Settings
from tablestage.inference.embedded.supervisor import EmbeddedServer, Launch
from tablestage.inference.lanes import Models


@asynccontextmanager
async def models_for(settings: Settings) -> AsyncIterator[Models]:
    launch = Launch.prepare(settings) if settings.needs_embedded else None
    server = EmbeddedServer(launch) if launch else None
    models = Models(settings, launch.endpoint if launch else None)
    try:
        if server:
            await server.start()
        yield models
    finally:
        await models.close()
        if server:
            await server.stop()
