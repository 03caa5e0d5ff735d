"""The development interface's two routes. They exist only while the `dev` setting is on."""

import asyncio
from typing import Annotated, assert_never

from fastapi import APIRouter, Body
from pydantic import TypeAdapter

from tablestage.actors.census import census
from tablestage.proto import dev
from tablestage.runtime.play.clock import TurnClock
from tablestage.runtime.play.table.workshop import Workshop


def dev_routes(workshop: Workshop, clock: TurnClock) -> APIRouter:
    router = APIRouter(prefix="/dev")

    @router.get("")
    async def greeting() -> dev.Greeting:
        return dev.Greeting(request_schema=TypeAdapter(dev.Request).json_schema())

    @router.post("", response_model=None)
    async def answer(asked: Annotated[dev.Request, Body(discriminator="verb")]) -> dev.Message:
        match asked:
            case dev.InspectState():
                return await workshop.inspect_state(asked)
            case dev.InspectActors():
                return dev.ActorsReport(actors=await asyncio.to_thread(census))
            case dev.InspectTurn():
                return await workshop.inspect_turn(asked)
            case dev.MoveSubject():
                return await workshop.move_subject(asked)
            case dev.AdvanceTime():
                await workshop.advance_time(asked)
                await clock.catch_up(asked.world)
                return await workshop.head(asked.world)
            case dev.FixSeed():
                return await workshop.fix_seed(asked)
            case _:
                assert_never(asked)

    return router
