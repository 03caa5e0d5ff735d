"""How busy the host is: `/metrics`, and the panel's Load section."""

import asyncio
import math
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from tablestage.actors.census import census
from tablestage.config.errors import UserError
from tablestage.gateway.operator.metrics import Figures
from tablestage.gateway.readiness import PATIENCE, Readiness
from tablestage.inference.fleet.access import ServerStatus
from tablestage.inference.fleet.asking import fleet_status
from tablestage.runtime.play.load import LaneLoad, ShardLoad, Timings


def load_routes(readiness: Readiness) -> APIRouter:
    """A part that is down is left out, and the verdict says so: the rest matters most just then."""
    router = APIRouter()

    async def shards() -> list[ShardLoad]:
        with suppress(Exception):  # Whatever it is, readiness meets it too, and logs it.
            return await asyncio.wait_for(readiness.clock.load(), PATIENCE)
        return []

    async def servers() -> list[ServerStatus]:
        with suppress(UserError):
            return (await fleet_status(readiness.access)).servers if readiness.access.router else []
        return []

    @router.get("/metrics")
    async def metrics() -> Response:
        figures = Figures(*await asyncio.gather(readiness.verdict(), shards(), servers(), asyncio.to_thread(census)))
        return Response(generate_latest(figures), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @router.get("/api/load")
    async def load() -> dict[str, Any]:
        verdict, loads = await asyncio.gather(readiness.verdict(), shards())
        lanes = [lane for each in loads for lane in each.world.lanes.items()]
        return verdict.model_dump() | {
            "shards": [
                {name: getattr(each.world, name) for name in ("open", "at_play", "unloaded")}
                | {name: getattr(each.clock, name) for name in ("playing", "queued", "narrating")}
                | {"pool": asdict(each.pool)}
                for each in loads
            ],
            "closed": sum((each.world.closed for each in loads), Counter()),
            "turns": _recent(each.clock.turns for each in loads),
            "waits": _recent(each.clock.waits for each in loads),
            "lanes": {name: _summed([lane for its, lane in lanes if its == name]) for name in sorted(dict(lanes))},
        }

    return router


def _summed(lanes: list[LaneLoad]) -> dict[str, float | None]:
    counts = ("failed", "prompt_tokens", "cached_tokens", "output_tokens")
    return _recent(each.calls for each in lanes) | {key: sum(getattr(each, key) for each in lanes) for key in counts}


def _recent(timings: Iterable[Timings]) -> dict[str, float | None]:
    """The count is of all, and the quantiles are of the latest."""
    timings = list(timings)
    ordered = sorted(seconds for each in timings for seconds in each.recent)
    median, p95 = (ordered[math.ceil(share * len(ordered)) - 1] if ordered else None for share in (0.5, 0.95))
    return {"count": sum(sum(each.counts) for each in timings), "median": median, "p95": p95}
