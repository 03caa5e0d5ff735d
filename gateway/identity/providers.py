"""The ways to sign in. A provider checks credentials, and says what they prove."""

import asyncio
from dataclasses import dataclass
from typing import Protocol

from fastapi import HTTPException
from pydantic import BaseModel, Field

from tablestage.gateway.throttle import Throttle
from tablestage.proto.messages import Role
from tablestage.runtime.store.roster import Roster

LONGEST_PASSWORD = 200


class Credentials(BaseModel):
    invite: str = Field(default="", max_length=200)
    table: str = Field(default="", max_length=200)
    password: str = Field(default="", max_length=LONGEST_PASSWORD)
    code: str = Field(default="", max_length=2000)  # From a provider that redirects.


@dataclass(frozen=True)
class Proof:
    """A right to a seat, an account elsewhere, or both."""

    world: str | None = None
    role: Role = "player"
    invite: str | None = None  # Used up by a new member.
    account: str | None = None
    name: str = ""


class Provider(Protocol):
    def redirect(self, state: str) -> str | None:
        """Where the browser must go for its credentials. None if the person has them already."""

    async def check(self, credentials: Credentials, address: str) -> Proof:
        """Raises HTTPException, with words for the person, if they prove nothing."""


class Invites:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster

    def redirect(self, state: str) -> None:
        return None

    async def check(self, credentials: Credentials, address: str) -> Proof:
        if invite := self._roster.invite(credentials.invite):
            return Proof(invite.world, invite.role, invite.code)
        raise HTTPException(403, "That invite is wrong, used up or revoked. Ask for a new link.")


class Passwords:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        # Ten, because a table of friends may share one address.
        self._by_address, self._by_table = Throttle(1 / 30, 10), Throttle(1 / 3, 40)

    def redirect(self, state: str) -> None:
        return None

    async def check(self, credentials: Credentials, address: str) -> Proof:
        if not (self._by_address.allows(address) and self._by_table.allows(credentials.table)):
            raise HTTPException(429, "Too many tries. Wait a minute, or ask for an invite link.")
        if await asyncio.to_thread(self._roster.is_password, credentials.table, credentials.password):
            return Proof(credentials.table)
        raise HTTPException(403, "That is not this table's password.")
