"""The routes that turn a provider's proof into a person, a seat and a key."""

import hmac
import secrets
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Cookie, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from tablestage.config.settings import Settings
from tablestage.gateway.identity.providers import Credentials, Invites, Passwords, Proof, Provider
from tablestage.gateway.site import Site
from tablestage.runtime.store.roster import MOST_MEMBERS, Member, Person, Roster

_STATE_SECONDS = 600
_MOST_STATES = 1000


def providers_for(settings: Settings, site: Site, roster: Roster) -> dict[str, Provider]:
    providers: dict[str, Provider] = {"invite": Invites(roster), "password": Passwords(roster)}
    if settings.discord:
        from tablestage.gateway.identity.discord import DiscordAccounts  # Slow to import.

        providers["discord"] = DiscordAccounts(settings.discord, f"{site.url}/api/sign-in/discord/callback")
    return providers


def bearer(request: Request, roster: Roster) -> Person | None:
    key = request.headers.get("Authorization", "").removeprefix("Bearer ")
    return roster.holder(key) if key else None


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


def sign_in_routes(providers: Mapping[str, Provider], site: Site, roster: Roster) -> APIRouter:
    router = APIRouter(prefix="/api/sign-in/{name}")
    started: dict[str, tuple[float, str | None]] = {}  # By state: when, and who was signed in.

    def provider(name: str) -> Provider:
        if name not in providers:
            raise HTTPException(404, "This host has no such way to sign in.")
        return providers[name]

    @router.post("")
    async def sign_in(
        name: str, credentials: Credentials, request: Request, response: Response
    ) -> dict[str, str | None]:
        known, state = bearer(request, roster), secrets.token_urlsafe(24)
        if url := provider(name).redirect(state):
            started[state] = time.monotonic(), known.id if known else None
            if len(started) > _MOST_STATES:
                del started[next(iter(started))]
            # The cookie ties the answer to this browser, so nobody can be signed in as someone else by a link.
            response.set_cookie("sign_in", state, _STATE_SECONDS, secure=site.url.startswith("https"), httponly=True)
            return {"redirect": url}
        proof = await provider(name).check(credentials, address_of(request))
        person = _admit(roster, proof, known)
        return {"key": None if known else roster.new_key(person.id), "table": proof.world}

    @router.get("/callback")
    async def callback(
        name: str, request: Request, state: str = "", code: str = "", sign_in: Annotated[str, Cookie()] = ""
    ) -> RedirectResponse:
        since, known = started.pop(state, (float("-inf"), None))
        if time.monotonic() - since > _STATE_SECONDS or not hmac.compare_digest(state.encode(), sign_in.encode()):
            return RedirectResponse(site.link(failed="expired"), 303)
        if not code:
            return RedirectResponse(site.link(failed="declined"), 303)
        try:
            proof = await provider(name).check(Credentials(code=code[:2000]), address_of(request))
            person = _admit(roster, proof, roster.person(known) if known else None)
        except HTTPException:
            return RedirectResponse(site.link(failed="unconfirmed"), 303)
        return RedirectResponse(site.link(key=roster.new_key(person.id)), 303)

    return router


def _admit(roster: Roster, proof: Proof, known: Person | None) -> Person:
    person = known or Person(secrets.token_hex(8), "", may_host=False)
    if proof.account:
        # A new account takes over the seats of the person who was signed in here without one.
        unclaimed = Person(secrets.token_hex(8), "", may_host=False) if person.account else person
        person = replace(roster.owner(proof.account) or unclaimed, account=proof.account, name=proof.name)
    if proof.world:
        members = roster.members(world=proof.world)
        before = next((each for each in members if each.person == person.id), None)
        if before and before.kicked:
            raise HTTPException(403, "The operator has removed you from this table.")
        if not before and len(members) >= MOST_MEMBERS:
            raise HTTPException(403, f"This table has admitted its limit of {MOST_MEMBERS} people.")
        if not before or (before.role, proof.role) == ("spectator", "player"):
            if proof.invite and not roster.use_invite(proof.invite):
                raise HTTPException(403, "That invite has just been used up. Ask for another.")
            roster.set_member(Member(proof.world, person.id, proof.role, kicked=False))
    return roster.save(person)
