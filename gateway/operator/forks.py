"""Forking a world: from the panel, and from `tablestage world fork` while this host has the world open."""

from dataclasses import asdict
from typing import Any

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, ConfigDict, Field

from tablestage.gateway.operator.desk import Desk
from tablestage.runtime.play.table.inspecting import TurnLine

MOST_LINES = 30


class NewFork(BaseModel):
    model_config = ConfigDict(extra="forbid")

    at: int = Field(strict=True)
    to: str | None = None
    keep_dice: bool = False


def fork_routes(desk: Desk) -> APIRouter:
    router, office = APIRouter(), desk.office

    @router.get("/api/worlds/{world}/turns")
    async def turns(world: str) -> list[TurnLine]:
        return await office.latest_lines(world, MOST_LINES)

    @router.post("/api/worlds/{world}/forks")
    async def from_panel(world: str, new: NewFork) -> dict[str, Any]:
        forked = await office.fork(world, new.at, new.to, new.keep_dice)
        return asdict(forked) | {"text": forked.text, "link": desk.site.link(table=forked.name)}

    @router.post("/worlds/{world}/fork", response_class=PlainTextResponse)
    async def from_command_line(world: str, new: NewFork) -> str:
        await desk.must_have_open(world)
        return (await office.fork(world, new.at, new.to, new.keep_dice)).text

    return router
