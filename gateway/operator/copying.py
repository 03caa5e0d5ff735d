"""For `tablestage world export`, `backup`, `restore`, `archive` and `delete`, while this host has the world open."""

import asyncio
import time

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict

from tablestage.gateway.operator.desk import Desk
from tablestage.runtime.play.table.copying import Extent
from tablestage.runtime.store.interface import Lengths, Logged, Record
from tablestage.runtime.store.paging import PAGE
from tablestage.runtime.store.parcel import Count

LEAVING_PATIENCE = 5.0


class Withdrawal(BaseModel):
    model_config = ConfigDict(extra="forbid")

    lengths: Lengths | None
    kept_as: str | None


def copy_routes(desk: Desk) -> APIRouter:
    router, office = APIRouter(prefix="/worlds/{world}/copying"), desk.office

    @router.get("/extent")
    async def extent(world: str) -> Extent:
        await desk.must_have_open(world)
        return await office.extent(world)

    @router.get("/journal")
    async def journal(world: str, after: Count, upto: Count) -> list[Record]:
        return await office.journal_page(world, after, min(upto, after + PAGE))

    @router.get("/log")
    async def log(world: str, after: Count, upto: Count) -> list[Logged]:
        return await office.log_page(world, after, min(upto, after + PAGE))

    @router.post("/withdrawal", status_code=204)
    async def withdraw(world: str, asked: Withdrawal) -> None:
        """Its connections end when they find it gone, and must not find another world under its name instead."""
        await desk.must_have_open(world)
        await office.withdraw(world, asked.lengths, asked.kept_as)
        deadline = time.monotonic() + LEAVING_PATIENCE
        while desk.connections.at(world) and time.monotonic() < deadline:
            await asyncio.sleep(0.05)

    return router
