"""A troupe for a batch: a host's actors, less the gateway."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from ray.exceptions import RayActorError

from tablestage.actors.remote import sharded
from tablestage.actors.wiring import Troupe
from tablestage.config.errors import UserError
from tablestage.config.settings import EngineAddress, Settings
from tablestage.inference.fleet.plan import beside_a_host, prepare
from tablestage.inference.recording import Recorded
from tablestage.runtime.batches.playing import Venue
from tablestage.runtime.batches.policies import Batched
from tablestage.runtime.batches.shard import BatchClock, BatchEngine, BatchWorlds
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.rules.remote import RemoteResolver
from tablestage.runtime.store.library import Library


@asynccontextmanager
async def venue_on_ray(settings: Settings, engine: EngineAddress, batch: Batched) -> AsyncIterator[Venue]:
    plan = await beside_a_host(settings, prepare(settings, batch=True))
    troupe = Troupe(settings, plan, engine, batch, [], settings.pool.size)
    models = Recorded(settings, plan.access)
    rules = RemoteResolver(BatchEngine(engine), Library.of(settings).creature)
    async with AsyncExitStack() as stack:
        for close in (troupe.disband, models.close, rules.engine.close):
            stack.push_async_callback(close)
        try:
            await troupe.ready()
        except RayActorError as error:
            raise UserError(f"An actor could not start: {str(error).strip().splitlines()[-1]}") from None
        worlds, clock = (
            sharded(BatchWorlds, "world", settings.shards),
            sharded(BatchClock, "turn-clock", settings.shards),
        )
        yield Venue(worlds, clock, rules, models, Prompts(settings))
