"""The lobby: one's own tables, a look at a table before joining it, and making one for those who may."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, Field

from tablestage.config.errors import UserError
from tablestage.gateway.identity.providers import Credentials, Invites
from tablestage.gateway.identity.signing_in import address_of, bearer
from tablestage.gateway.players.house import House
from tablestage.proto import messages as m
from tablestage.proto.rolls import Rolls
from tablestage.runtime.content.packs import load_pack, packs_in
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.store.roster import Member, Person
from tablestage.runtime.store.shelf import Shelf


class NewTable(BaseModel):
    pack: str = Field(max_length=200)
    name: m.Line = Field(max_length=200)


class NewInvite(BaseModel):
    role: m.Role = "player"


def lobby_routes(house: House, providers: list[str]) -> APIRouter:
    router, roster, shelf = APIRouter(prefix="/api"), house.roster, Shelf.of(house.settings)
    making = asyncio.Lock()

    async def allowed_to_host(person: Annotated[Person, Depends(house.signed_in)]) -> Person:
        if not person.may_host:
            raise HTTPException(403, "Only the operator, and those whom they allow, can do that.")
        return person

    @router.get("/lobby")
    async def lobby(request: Request) -> dict[str, Any]:
        person, listed = bearer(request, roster), roster.tables()
        seats = [each for each in house.seats(person).values() if not each.kicked] if person else []
        return {
            "person": person
            and {"name": person.name, "may_host": bool(person.may_host), "has_account": bool(person.account)},
            "tables": [
                {
                    "table": each.world,
                    "title": listed[each.world].title if each.world in listed else "",
                    "role": each.role,
                }
                for each in seats
            ],
            "with_password": [
                {"table": each.world, "title": each.title} for each in listed.values() if each.has_password
            ],
            "providers": providers,
        }

    @router.post("/preview")
    async def preview(credentials: Credentials, request: Request) -> dict[str, Any]:
        """What someone should know before they join."""
        listing = roster.tables().get(credentials.table)
        if listing and listing.has_password:
            return {"table": listing.world, "role": "player", "card": await house.front.card(listing.world)}
        proof = await Invites(roster).check(credentials, address_of(request))
        return {"table": proof.world, "role": proof.role, "card": await house.front.card(proof.world or "")}

    @router.post("/device-link")
    async def device_link(person: Annotated[Person, Depends(house.signed_in)]) -> dict[str, str]:
        return {"link": house.site.link(key=roster.new_key(person.id))}

    @router.get("/packs", dependencies=[Depends(allowed_to_host)])
    def packs() -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = []
        for name, folder in packs_in(shelf.data_dir / "packs").items():
            try:
                campaign = load_pack(str(folder)).campaign
            except UserError as error:
                found.append({"pack": name, "title": name, "problem": str(error).replace(str(folder), name)})
            else:
                warnings = campaign.governance.content_warnings
                found.append(
                    {"pack": name, "title": campaign.title, "brief": campaign.brief, "content_warnings": warnings}
                )
        return found

    @router.post("/tables")
    async def make_table(new: NewTable, person: Annotated[Person, Depends(allowed_to_host)]) -> dict[str, str]:
        folder = packs_in(shelf.data_dir / "packs").get(new.pack)  # By name alone: a path would read the host's files.
        if folder is None:
            raise HTTPException(404, "This host has no such pack.")
        async with making:
            if shelf.exists(new.name):
                raise HTTPException(409, "There is already a table of that name. Choose another.")
            pack = await asyncio.to_thread(load_pack, str(folder))
            roster.forget_table(new.name)
            roster.list_table(new.name, await house.front.open(new.name, pack))
        roster.set_member(Member(new.name, person.id, "player", kicked=False))
        return {"table": new.name}

    @router.post("/tables/{world}/invites")
    async def invite(world: str, new: NewInvite, person: Annotated[Person, Depends(allowed_to_host)]) -> dict[str, str]:
        if house.seat(person, world).role != "player":
            raise HTTPException(403, "A spectator can't invite anyone.")
        return {"link": house.site.link(invite=roster.standing_invite(world, new.role).code)}

    async def reader(world: str, person: Annotated[Person, Depends(house.signed_in)]) -> Id:
        subject = await house.front.seat_of(world, person.id, house.seat(person, world).role)
        if subject is None:
            raise HTTPException(409, "You have no character at that table yet.")
        return subject

    @router.get("/tables/{world}/story", response_class=PlainTextResponse)
    async def story(world: str, subject: Annotated[Id, Depends(reader)]) -> str:
        return await house.front.story(world, subject)

    @router.get("/tables/{world}/rolls")
    async def rolls(world: str, subject: Annotated[Id, Depends(reader)]) -> Rolls:
        return await house.front.rolls(world, subject)

    return router
