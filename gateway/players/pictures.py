"""A reader's picture of their scene: telling them of it, and serving it to them alone."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Response

from tablestage.gateway.gallery import Gallery
from tablestage.gateway.players.house import House
from tablestage.gateway.racing import first_of
from tablestage.inference.images.painter import MEDIA_TYPE
from tablestage.proto import messages as m
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.shots import Shot
from tablestage.runtime.play.table.studio import Studio
from tablestage.runtime.store.roster import Person


def picture_routes(house: House) -> APIRouter:
    router = APIRouter(prefix="/api")

    @router.get("/tables/{world}/pictures/{id}")
    async def picture(world: str, id: str, person: Annotated[Person, Depends(house.signed_in)]) -> Response:
        """The id opens nothing: the reader's scene is worked out again, and the id must be that scene's."""
        subject, gallery = await house.front.seat_of(world, person.id, house.seat(person, world).role), house.gallery
        shot = await house.front.shot_for(world, subject) if subject and gallery else None
        if not (gallery and shot and gallery.id_of(shot) == id and (data := gallery.read(shot))):
            raise HTTPException(404, "That is not a picture of your scene.")
        return Response(data, media_type=MEDIA_TYPE)

    return router


class Viewing:
    """Keeps one connection's picture in step with its scene."""

    def __init__(
        self, studio: Studio, gallery: Gallery, world: str, subject: Id, send: Callable[[m.Payload], Awaitable[None]]
    ) -> None:
        self._studio, self._gallery, self._world, self._subject, self._send = studio, gallery, world, subject, send
        self._shown: Shot | None = None

    async def follow(self, changed: asyncio.Event) -> None:
        while True:
            changed.clear()
            await self._catch_up(changed)
            await changed.wait()

    async def _catch_up(self, changed: asyncio.Event) -> None:
        shot = await self._shot()
        if self._shown and not (shot and self._shown.may_stand_for(shot)):
            await self._show(None)
        if shot and shot != self._shown:
            await first_of(self._outdated(shot, changed), self._await_picture(shot))
            if await self._shot() != shot:
                changed.set()

    async def _outdated(self, shot: Shot, changed: asyncio.Event) -> None:
        while True:
            await changed.wait()
            changed.clear()
            if await self._shot() != shot:
                return

    async def _await_picture(self, shot: Shot) -> None:
        await self._studio.after_turns(shot)
        if await self._shot() == shot:
            painted = await self._gallery.has(shot)
            if await self._shot() == shot:
                await self._show(shot if painted else None)

    async def _shot(self) -> Shot | None:
        return await self._studio.shot_for(self._world, self._subject)

    async def _show(self, shot: Shot | None) -> None:
        if shot != self._shown:
            picture = m.Picture(id=self._gallery.id_of(shot), alt=shot.alt) if shot else m.Picture()
            self._shown = shot
            await self._send(picture)
