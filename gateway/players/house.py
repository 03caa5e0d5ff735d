"""What the players' listener is given to work with."""

from dataclasses import dataclass, field
from functools import cached_property

from fastapi import HTTPException, Request

from tablestage.config.settings import Settings
from tablestage.gateway.connections import Connections
from tablestage.gateway.gallery import Gallery
from tablestage.gateway.identity.signing_in import bearer
from tablestage.gateway.notes import Notes
from tablestage.gateway.site import Site
from tablestage.gateway.throttle import Throttle
from tablestage.inference.speech.jobs import Ears
from tablestage.proto import messages as m
from tablestage.runtime.play.clock import TurnClock
from tablestage.runtime.play.table.studio import Studio
from tablestage.runtime.rules.engine import Engine
from tablestage.runtime.rules.remote import RemoteResolver
from tablestage.runtime.store.library import Library
from tablestage.runtime.store.roster import HOST, Member, Person, Roster
from tablestage.runtime.store.shelf import Shelf


@dataclass(frozen=True)
class House:
    settings: Settings
    site: Site
    roster: Roster
    connections: Connections
    front: Studio
    clock: TurnClock
    speech: Ears
    engine: Engine
    notes: Notes
    frames: Throttle = field(default_factory=lambda: Throttle(m.FRAMES_A_SECOND, m.FRAMES_AT_ONCE))

    @cached_property
    def rules(self) -> RemoteResolver:
        return RemoteResolver(self.engine)

    @cached_property
    def gallery(self) -> Gallery | None:
        return Gallery(self.settings, self.front) if self.settings.image_url else None

    @property
    def library(self) -> Library:
        return Library.of(self.settings)

    async def signed_in(self, request: Request) -> Person:
        if person := bearer(request, self.roster):
            return person
        raise HTTPException(401, "Open your invite link, or sign in.")

    def seats(self, person: Person) -> dict[str, Member]:
        """The host's own player may sit down at any world in the data folder."""
        worlds = Shelf.of(self.settings).names()
        own = {world: Member(world, HOST, "player", kicked=False) for world in worlds if person.id == HOST}
        return own | {each.world: each for each in self.roster.members(person=person.id) if each.world in worlds}

    def seat(self, person: Person, world: str) -> Member:
        member = self.seats(person).get(world)
        if member is None or member.kicked:
            raise HTTPException(403, "You are not at that table.")
        return member
