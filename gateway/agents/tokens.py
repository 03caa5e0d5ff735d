"""Issuing and revoking agents' tokens. These routes are the operator's, and are on that listener alone."""

import hashlib
from typing import Annotated

from fastapi import APIRouter, Body, HTTPException
from pydantic import ValidationError

from tablestage.config.errors import UserError
from tablestage.gateway.agents.issuing import Issued, NewAgent
from tablestage.gateway.players.choosing import chosen
from tablestage.gateway.players.house import House
from tablestage.proto import messages as m
from tablestage.runtime.kernel.names import name_key
from tablestage.runtime.play.table.worlds import Worlds
from tablestage.runtime.store.roster import HOST, Grant, Member, Person


def token_routes(house: House, worlds: Worlds) -> APIRouter:
    router, roster = APIRouter(prefix="/api/worlds/{world}/agents"), house.roster

    async def seated(world: str, new: NewAgent) -> tuple[str, str, str]:
        """The person, their subject and its name. One name is one person, so a second token plays the same subject."""
        if new.director:
            subject, name = await worlds.institution(world, new.director)
            return _person_for(subject), subject, name
        try:
            made = m.CreateCharacter(name=new.name, ready_made=new.ready_made or None)
        except ValidationError as invalid:
            raise UserError(
                f"The name can't be used: {invalid.errors()[0]['msg'].removeprefix('Value error, ')}."
            ) from None
        character, build = await chosen(house, HOST, made)
        person = HOST if new.own else _person_for(name_key(character.name))
        await worlds.join(
            world, person, character, build or await house.rules.build(await worlds.newcomer(world)), not new.own
        )
        seat = await worlds.seat_of(world, person, "player")
        assert seat is not None
        return person, seat, next(each.character for each in await worlds.seated(world) if each.person == person)

    @router.post("")
    async def issue(world: str, new: Annotated[NewAgent, Body()]) -> Issued:
        roster.list_table(world, await worlds.open(world, None))
        person, subject, name = await seated(world, new)
        if person != HOST:
            roster.save(Person(person, "An agent" if not new.director else f"The director of {name}", may_host=False))
        roster.set_member(Member(world, person, "player", kicked=False))
        token, grant = roster.new_grant(world, person, subject, name, "director" if new.director else "actor")
        return Issued(id=grant.id, subject=name, scope=grant.scope, link=house.site.link(local=new.local, agent=token))

    @router.get("")
    async def issued(world: str) -> list[Issued]:
        return [_shown(each) for each in roster.grants(world)]

    @router.delete("/{id}", status_code=204)
    async def revoke(world: str, id: str) -> None:
        if not roster.revoke_grant(world, id):
            raise HTTPException(409, f"The world {world!r} has no token {id!r}. `tablestage agent list` shows them.")
        await house.connections.kick(world, grant=id)

    return router


def _person_for(key: str) -> str:
    return f"agent-{hashlib.sha256(key.encode()).hexdigest()[:16]}"


def _shown(grant: Grant) -> Issued:
    return Issued(id=grant.id, subject=grant.name, scope=grant.scope)
