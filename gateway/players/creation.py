"""Guided creation. The engine asks, the player picks an option, and the state and the dice stay on the host."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends
from pydantic import BaseModel, ConfigDict, Field

from tablestage.config.errors import UserError
from tablestage.gateway.players.house import House
from tablestage.gateway.showing import character_view, entry_view
from tablestage.proto import messages as m
from tablestage.runtime.rules.characters import Characters, Manner
from tablestage.runtime.rules.dice import draws, seed_digest
from tablestage.runtime.rules.engine import nonsense
from tablestage.runtime.store.library import Draft, Entry
from tablestage.runtime.store.roster import Person

MOST_STEPS = 100
_MOVED_ON = "This character has been changed in another window. Load the page again."


class Answer(BaseModel):
    step: int = Field(ge=0)  # So that an answer which is sent twice doesn't answer the next question too.
    option: str = Field(max_length=200)


class Back(BaseModel):
    step: int = Field(ge=0)


class Told(m.CreateCharacter):
    model_config = ConfigDict(defer_build=False)  # FastAPI warns of a body that is built late.


def creation_routes(house: House) -> APIRouter:
    router, library = APIRouter(prefix="/api/draft"), house.library

    async def begun(person: Person) -> tuple[Characters, Draft]:
        characters = await Characters.of(house.engine)
        draft = library.draft(person.id, characters.engine_name)
        if not draft.steps:
            first = await characters.step("", "", draws(draft.seed, 0))
            library.save_draft(person.id, draft, draft.model_copy(update={"steps": (first,)}))
            draft = library.draft(person.id, characters.engine_name)
        return characters, draft

    def saved(person: Person, was: Draft, **changes: object) -> dict[str, Any]:
        now = was.model_copy(update=changes)
        if not library.save_draft(person.id, was, now):
            raise UserError(_MOVED_ON)
        return _view(now)

    @router.post("")
    async def begin(person: Annotated[Person, Depends(house.signed_in)]) -> dict[str, Any]:
        """Or go on with the one that is unfinished."""
        return _view((await begun(person))[1])

    @router.post("/answer")
    async def answer(given: Answer, person: Annotated[Person, Depends(house.signed_in)]) -> dict[str, Any]:
        characters, draft = await begun(person)
        asked, number = draft.steps[-1], len(draft.steps)
        if given.step != number - 1:
            raise UserError(_MOVED_ON)
        option = next((each for each in asked.options if each.id == given.option), None)
        if option is None or asked.character:
            raise UserError("That is not one of the options.")
        if number >= MOST_STEPS:
            raise nonsense(f"it asks more than {MOST_STEPS} questions")
        step = await characters.step(asked.state, option.id, draws(draft.seed, number))
        return saved(person, draft, steps=(*draft.steps, step), answers=(*draft.answers, option.label))

    @router.post("/back")
    async def back(to: Back, person: Annotated[Person, Depends(house.signed_in)]) -> dict[str, Any]:
        _, draft = await begun(person)
        return saved(person, draft, steps=draft.steps[: to.step + 1], answers=draft.answers[: to.step])

    @router.post("/finish")
    async def finish(told: Told, person: Annotated[Person, Depends(house.signed_in)]) -> dict[str, Any]:
        _, draft = await begun(person)
        made = draft.steps[-1].character
        if made is None:
            raise UserError("There are still questions to answer.")
        if not told.name:
            raise UserError("Give your character a name.")
        manner = Manner(pronoun=told.pronoun, voice=told.voice, mannerisms=told.mannerisms)
        words = {"name": told.name, "description": told.description or made.description, "manner": manner}
        entry = Entry(person=person.id, character=made.model_copy(update=words), status="approved")
        library.add([entry], ending=draft)
        return entry_view(entry) | {"seed": draft.seed}  # It is spent, so the player may now check the receipts.

    return router


def _view(draft: Draft) -> dict[str, Any]:
    last = draft.steps[-1]
    return {
        "step": len(draft.steps) - 1,
        "question": last.question,
        "options": last.options,
        "character": last.character and character_view(last.character),
        "answered": [
            {"question": step.question, "answer": answer}
            for step, answer in zip(draft.steps, draft.answers, strict=False)
        ],
        "rolls": [
            roll.model_dump()
            | {"total": roll.total, "private": True, "number": number, "seed_digest": seed_digest(draft.seed)}
            for number, step in enumerate(draft.steps)
            for roll in step.rolls
        ],
    }
