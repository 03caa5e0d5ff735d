"""A reader's maps: the feed on their connection, and the picture of their grid, served to them alone."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Response

from tablestage.gateway.players.house import House
from tablestage.gateway.players.painting import png_of
from tablestage.proto import messages as m
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.store.roster import Person

_PAUSE = 0.02  # A turn arrives in several commits.


def map_routes(house: House) -> APIRouter:
    router = APIRouter(prefix="/api")

    @router.get("/tables/{world}/map.png")
    async def picture(world: str, person: Annotated[Person, Depends(house.signed_in)]) -> Response:
        """Everyone asks at the same address, and the key alone says whose fog it is."""
        subject = await house.front.seat_of(world, person.id, house.seat(person, world).role)
        grid = (await house.front.maps_for(world, subject))[1] if subject else m.MapGrid()
        if not grid.rows:
            raise HTTPException(404, "There is a grid only while you are in a fight.")
        return Response(
            await asyncio.to_thread(png_of, grid), media_type="image/png", headers={"Vary": "Authorization"}
        )

    return router


async def feed(
    house: House, world: str, subject: Id, changed: asyncio.Event, send: Callable[[m.Payload], Awaitable[None]]
) -> None:
    sent: dict[str, m.Payload] = {}
    while True:
        changed.clear()
        for payload in await house.front.maps_for(world, subject):
            if sent.get(payload.type) != payload:
                sent[payload.type] = payload
                await send(payload)
        await changed.wait()
        await asyncio.sleep(_PAUSE)
