"""The roster's part of one world, as it travels with that world: who may sit there, and how they prove it.

A file changes nobody whom the host already knows, and lets nobody make tables.
"""

import time
from typing import Annotated

from pydantic import BaseModel, Field

from tablestage.proto.agents import Scope
from tablestage.proto.messages import Role
from tablestage.runtime.store.roster import BY_WORLD, HOST, Roster

Text = Annotated[str, Field(max_length=2000, pattern=r"^[^\x00]*$")]


class Guest(BaseModel):
    id: Text
    name: Text
    account: Text | None
    role: Role
    kicked: bool
    keys: list[Text]  # Their digests.


class Company(BaseModel):
    guests: list[Guest] = []
    password: Text | None = None  # Its hash.
    invites: list[tuple[Text, Role, float | None, Annotated[int, Field(ge=0, lt=2**62)] | None]] = []
    grants: list[tuple[Text, Text, Text, Text, Scope]] = []


def company_of(roster: Roster, world: str) -> Company:
    run, guests = roster.ledger.run, []
    for member in roster.members(world=world):
        person = roster.person(member.person)
        keys = [digest for (digest,) in run("SELECT digest FROM keys WHERE person = ?", member.person)]
        guest = Guest(
            id=member.person, name=person.name if person else "", account=person.account if person else None,
            role=member.role, kicked=member.kicked, keys=[] if member.person == HOST else keys,
        )  # fmt: skip
        guests.append(guest)
    return Company(
        guests=guests,
        password=next((each for (each,) in run("SELECT password FROM tables WHERE world = ?", world)), None),
        invites=[(each.code, each.role, each.expires, each.uses) for each in roster.invites(world)],
        grants=run("SELECT digest, person, subject, name, scope FROM grants WHERE world = ?", world),
    )


def admit(roster: Roster, world: str, title: str, company: Company) -> None:
    """In place of whoever the roster had under that name. An invite or a token that is in use stays with its world."""
    with roster.ledger.writing() as run:

        def add(table: str, *row: object) -> bool:
            marks = ", ".join("?" * len(row))
            return bool(run(f"INSERT INTO {table} VALUES ({marks}) ON CONFLICT DO NOTHING RETURNING 1", *row))

        for table in BY_WORLD:
            run(f"DELETE FROM {table} WHERE world = ?", world)
        add("tables", world, title, company.password)
        for guest in company.guests:
            # The account may be someone's here already. Then the guest is known by their devices alone.
            if any(add("people", guest.id, guest.name, 0, account) for account in (guest.account, None)):
                for digest in guest.keys:
                    add("keys", digest, guest.id, time.time())
            add("members", world, guest.id, guest.role, int(guest.kicked))
        for code, *terms in company.invites:
            add("invites", code, world, *terms)
        for digest, *bound in company.grants:
            add("grants", digest, world, *bound)
