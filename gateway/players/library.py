"""One's own library: looking, importing, exporting and deleting."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response

from tablestage.config.errors import UserError
from tablestage.gateway.players.choosing import owned, seated
from tablestage.gateway.players.house import House
from tablestage.gateway.showing import character_view, entry_view
from tablestage.gateway.throttle import Throttle
from tablestage.runtime.rules.characters import LONGEST_TRAIT, Characters, Dossier, Manner
from tablestage.runtime.rules.files import LARGEST_FILE, exported, imported
from tablestage.runtime.store.library import MOST_CHARACTERS, Entry
from tablestage.runtime.store.roster import Person

IMPORTS_A_MINUTE = 20  # By one person.


def library_routes(house: House) -> APIRouter:
    router, library = APIRouter(prefix="/api"), house.library
    imports = Throttle(IMPORTS_A_MINUTE / 60, IMPORTS_A_MINUTE)

    async def file_of(character: Dossier) -> Response:
        return Response(await exported(await Characters.of(house.engine), character), media_type="application/json")

    @router.get("/rules", dependencies=[Depends(house.signed_in)])
    async def rules() -> dict[str, Any]:
        characters = await Characters.of(house.engine)
        return {
            "engine": characters.engine_name,
            "title": characters.title,
            "schema": await characters.schema(),
            "ready_made": [character_view(each) | {"seated": seated(each)} for each in characters.ready_made()],
        }

    @router.get("/characters")
    async def listed(person: Annotated[Person, Depends(house.signed_in)]) -> dict[str, Any]:
        return {
            "characters": [
                entry_view(each) | {"seated": seated(each.character)} for each in library.owned_by(person.id)
            ],
            "most": MOST_CHARACTERS,
            "largest_file": LARGEST_FILE,
        }

    @router.post("/characters", max_body_size=LARGEST_FILE)
    async def bring(
        request: Request, person: Annotated[Person, Depends(house.signed_in)], replacing: str | None = None
    ) -> dict[str, Any]:
        if not imports.allows(person.id):
            raise HTTPException(429, f"{IMPORTS_A_MINUTE} imports a minute are the most. Wait a little.")
        comment = owned(library, person.id, replacing).comment if replacing else ""
        file = await request.body()
        source, found = await imported(await Characters.of(house.engine), file)
        if replacing and len(found) > 1:
            raise UserError(f"A new version is one character, and this file has {len(found)}.")
        # A new version gets a new id, so a decision on the one that the operator was reading can't approve it.
        entries = [
            Entry(person=person.id, character=each, status="pending_review", source=source, comment=comment)
            for each in found
        ]
        library.add(entries, replacing=replacing)
        for entry in entries:
            if entry.character.backstory.strip() and not entry.character.creature:
                house.notes.ask(entry.id)
        return {"characters": list(map(entry_view, entries))}

    @router.get("/characters/{id}/file")
    async def export(id: str, person: Annotated[Person, Depends(house.signed_in)]) -> Response:
        return await file_of(owned(library, person.id, id).character)

    @router.get("/tables/{world}/character")
    async def export_played(world: str, person: Annotated[Person, Depends(house.signed_in)]) -> Response:
        playing = house.seat(person, world).role == "player"
        subject = await house.front.seat_of(world, person.id, "player") if playing else None
        played = await house.front.played(world, subject) if subject else None
        if played is None:
            raise HTTPException(409, "You have no character with a sheet at that table yet.")
        who, build = played
        voice, mannerisms = (text[:LONGEST_TRAIT] for text in (who.personality.voice, who.personality.mannerisms))
        manner = Manner(pronoun=who.pronoun, voice=voice, mannerisms=mannerisms)
        return await file_of(Dossier(name=who.name, description=who.description, manner=manner, build=build))

    @router.delete("/characters/{id}", status_code=204)
    async def delete(id: str, person: Annotated[Person, Depends(house.signed_in)]) -> None:
        library.delete(owned(library, person.id, id).id)

    return router
