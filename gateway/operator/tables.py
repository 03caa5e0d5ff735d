"""The panel's routes for one table: its campaign rules, its security, its people and its audit. All apply at once."""

import asyncio
from dataclasses import asdict, replace
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException
from pydantic import BaseModel, ConfigDict, Field

from tablestage.gateway.identity.providers import LONGEST_PASSWORD
from tablestage.gateway.operator.desk import Desk
from tablestage.proto.messages import Line, Role
from tablestage.runtime.kernel.things import Governance, PvpPolicy, SharedKnowledge
from tablestage.runtime.store.roster import HOST, Member, Person

Topics = Annotated[list[Annotated[Line, Field(min_length=1, max_length=200)]], Field(max_length=50)]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Campaign(_Body):
    """Whatever is left out stays as it is."""

    pvp_policy: PvpPolicy | None = None
    shared_knowledge: SharedKnowledge | None = None
    maturity_tier: str | None = None
    image_maturity_tier: str | None = None  # Empty to follow the text's.
    lines: Topics | None = None
    veils: Topics | None = None
    flagged: Topics | None = None
    content_warnings: Topics | None = None


class Password(_Body):
    password: str | None = Field(min_length=6, max_length=LONGEST_PASSWORD)


class NewInvite(_Body):
    role: Role = "player"
    hours: float | None = Field(default=None, gt=0, le=24 * 366)
    uses: int | None = Field(default=None, ge=1, le=10_000)


class Standing(_Body):
    kicked: bool | None = None
    may_host: bool | None = None


def table_routes(desk: Desk) -> APIRouter:
    roster, office = desk.roster, desk.office

    async def listed(world: str) -> None:
        if world not in roster.tables():
            roster.list_table(world, await office.open(world, None))

    async def member_of(world: str, person: str) -> Member:
        """A world that was copied from another host knows its seats, though this host has never met their people."""
        seated = person == HOST or any(each.person == person for each in await office.seated(world))
        member = next(iter(roster.members(world=world, person=person)), None)
        if member is None and not seated:
            raise HTTPException(404, "That person is not at this table.")
        if roster.person(person) is None:
            roster.save(Person(person, "", may_host=False))
        return member or Member(world, person, "player", kicked=False)

    router = APIRouter(prefix="/api/worlds/{world}", dependencies=[Depends(listed)])

    @router.get("")
    async def table(world: str) -> dict[str, Any]:
        seats = {each.person: each for each in await office.seated(world)}
        members, people = (
            {each.person: each for each in roster.members(world=world)},
            {p.id: p for p in roster.people()},
        )
        connected = await desk.connections.people(world)
        return {
            **asdict(roster.tables()[world]),
            "campaign": await office.governance(world),
            "invites": [asdict(each) | {"link": desk.site.link(invite=each.code)} for each in roster.invites(world)],
            "people": [
                {
                    "person": id,
                    "name": people[id].name if id in people else "",
                    "may_host": id in people and bool(people[id].may_host),
                    "character": seats[id].character if id in seats else None,
                    "status": seats[id].status if id in seats else None,
                    "role": members[id].role if id in members else "player",
                    "kicked": id in members and bool(members[id].kicked),
                    "connections": connected.count(id),
                }
                for id in dict.fromkeys((*seats, *connected, *members))
            ],
        }

    @router.patch("/campaign")
    async def campaign(world: str, changes: Campaign) -> Governance:
        return await office.govern(world, changes.model_dump(exclude_none=True))

    @router.put("/password", status_code=204)
    async def password(world: str, new: Password) -> None:
        await asyncio.to_thread(roster.set_password, world, new.password)

    @router.post("/invites")
    async def invite(world: str, new: NewInvite) -> dict[str, str]:
        made = roster.new_invite(world, new.role, new.hours, new.uses)
        return {"code": made.code, "link": desk.site.link(invite=made.code)}

    @router.delete("/invites/{code}", status_code=204)
    async def revoke(code: str) -> None:
        roster.revoke_invite(code)

    @router.patch("/people/{person}", status_code=204)
    async def standing(world: str, person: str, new: Standing) -> None:
        member = await member_of(world, person)
        if new.may_host is not None and (known := roster.person(person)):
            roster.save(replace(known, may_host=new.may_host))
        if new.kicked is not None:
            roster.set_member(replace(member, kicked=new.kicked))
        if new.kicked:
            await desk.connections.kick(world, person=person)

    @router.post("/people/{person}/link")
    async def link(world: str, person: str) -> dict[str, str]:
        """For someone who has lost their device."""
        roster.set_member(await member_of(world, person))
        return {"link": desk.site.link(key=roster.new_key(person), table=world)}

    @router.post("/people/{person}/retire", status_code=204)
    async def retire(world: str, person: str) -> None:
        await office.retire(world, person)

    @router.get("/audit")
    async def audit(world: str, turn: Annotated[int | None, Field(ge=0, lt=2**53)] = None) -> list[dict[str, Any]]:
        return await office.audit(world, turn)

    return router
