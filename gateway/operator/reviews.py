"""The panel's routes for imported characters, which nobody plays until the operator has approved them."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, ConfigDict, Field

from tablestage.config.errors import UserError
from tablestage.gateway.operator.desk import Desk
from tablestage.gateway.showing import entry_view
from tablestage.runtime.rules.characters import Characters
from tablestage.runtime.store.library import Entry, Library, Status

PAGE = 10


class Decision(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    status: Literal["approved", "rejected", "changes_requested"]
    comment: str = Field("", max_length=1000)


def review_routes(desk: Desk) -> APIRouter:
    router, library = APIRouter(prefix="/api/reviews"), Library.of(desk.settings)

    def found(id: str) -> Entry:
        if entry := library.entry(id):
            return entry
        raise HTTPException(404, "Its player has deleted that character, or put a new version in its place.")

    def view(entry: Entry) -> dict[str, Any]:
        person = desk.roster.person(entry.person)
        return entry_view(entry) | {
            "player": person.name if person else "",
            "tables": [each.world for each in desk.roster.members(person=entry.person)],
            "note": entry.note,
            "asking": desk.notes.is_asking(entry.id),
        }

    @router.get("")
    async def listed(
        status: Status = "pending_review", skip: Annotated[int, Query(ge=0, lt=2**31)] = 0
    ) -> dict[str, Any]:
        entries = library.with_status(status, skip, PAGE)
        return {"characters": list(map(view, entries)), "total": library.count(status), "page": PAGE}

    @router.get("/waiting")
    async def waiting() -> int:
        return library.count("pending_review")

    @router.get("/rules")
    async def rules() -> dict[str, Any]:
        characters = await Characters.of(desk.engine)
        return {"engine": characters.engine_name, "schema": await characters.schema()}

    @router.get("/{id}")
    async def one(id: str) -> dict[str, Any]:
        return view(found(id))

    @router.put("/{id}")
    async def decide(id: str, decision: Decision) -> dict[str, Any]:
        if decision.status == "changes_requested" and not decision.comment:
            raise UserError("Say in the comment what should change.")
        library.decide(id, decision.status, decision.comment)
        return view(found(id))

    @router.post("/{id}/note")
    async def ask_again(id: str) -> dict[str, Any]:
        if not (entry := found(id)).character.backstory.strip():
            raise UserError("That character has no backstory.")
        desk.notes.ask(id)
        return view(entry)

    return router
