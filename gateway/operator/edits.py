"""Corrections from the panel, and `tablestage world update` while this host has the world open."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from tablestage.gateway.operator.desk import Desk
from tablestage.runtime.content.editions import edition_of
from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.kernel.commands import CorrectFact, CorrectPersona
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.table.editing import PANEL, Found
from tablestage.runtime.play.table.updating import Preview

Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
Count = Annotated[int, Field(ge=0, le=10**9, strict=True)]


class NewUpdate(BaseModel):
    model_config = ConfigDict(extra="forbid")

    pack: str
    token: str | None = None


class _Correction(BaseModel):
    """Whatever is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    reason: Text = ""


class FactCorrection(_Correction):
    fact: Id
    text: Words | None = None
    about: Annotated[tuple[Words, ...], Field(max_length=50)] | None = None
    cover: Text | None = None


class PersonaCorrection(_Correction):
    who: Id
    role: Text | None = None
    description: Text | None = None
    character: Text | None = None
    voice: Text | None = None
    mannerisms: Text | None = None
    goals: dict[Id, Words] = {}


class GoodsCorrection(_Correction):
    holder: Id
    goods: Words
    was: Count
    count: Count


def edit_routes(desk: Desk) -> APIRouter:
    router, office = APIRouter(), desk.office

    @router.post("/worlds/{world}/update")
    async def update(world: str, new: NewUpdate) -> Preview:
        await desk.must_have_open(world)
        edition = await asyncio.to_thread(lambda: edition_of(load_pack(new.pack)))
        return await office.update(world, edition, new.token)

    @router.get("/api/worlds/{world}/corrections")
    async def search(world: str, search: Annotated[str, Query(max_length=200)] = "") -> Found:
        return await office.correctable(world, search)

    @router.post("/api/worlds/{world}/corrections/fact", status_code=204)
    async def fact(world: str, new: FactCorrection) -> None:
        command = CorrectFact(by="operator", source=PANEL, **new.model_dump(exclude={"reason"}))
        await office.correct(world, command, new.reason)

    @router.post("/api/worlds/{world}/corrections/persona", status_code=204)
    async def persona(world: str, new: PersonaCorrection) -> None:
        command = CorrectPersona(by="operator", source=PANEL, **new.model_dump(exclude={"reason"}))
        await office.correct(world, command, new.reason)

    @router.post("/api/worlds/{world}/corrections/goods", status_code=204)
    async def goods(world: str, new: GoodsCorrection) -> None:
        await office.correct_goods(world, new.holder, new.goods, new.was, new.count, new.reason)

    return router
