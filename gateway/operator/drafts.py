"""A seeded world's draft: from the panel, and from `tablestage world ...` while this host has the world open."""

from fastapi import APIRouter, Depends

from tablestage.gateway.operator.desk import Desk
from tablestage.runtime.vault.review import Review
from tablestage.runtime.vault.revising import Revision


def draft_routes(desk: Desk) -> APIRouter:
    office = desk.office

    draft = APIRouter()

    @draft.get("/review")
    async def review(world: str) -> Review | None:
        return await office.review_draft(world)

    @draft.post("/revise")
    async def revise(world: str, revision: Revision) -> Review:
        return await office.revise_draft(world, revision)

    @draft.post("/activate")
    async def activate(world: str) -> str:
        text = await office.activate(world)
        desk.roster.list_table(world, await office.open(world, None))  # Its title may have been mended.
        return text

    router = APIRouter()
    router.include_router(draft, prefix="/api/worlds/{world}/draft")
    router.include_router(draft, prefix="/worlds/{world}/draft", dependencies=[Depends(desk.must_have_open)])
    return router
