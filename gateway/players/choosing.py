"""Who someone sits down as, when they name a ready-made character or one from their library."""

import regex

from tablestage.config.errors import UserError
from tablestage.gateway.players.house import House
from tablestage.proto import messages as m
from tablestage.runtime.kernel.sheets import Build
from tablestage.runtime.rules.characters import Characters, Dossier
from tablestage.runtime.store.library import Entry, Library

_LONGEST_NAME, _LONGEST_DESCRIPTION = 40, 500  # What `m.CreateCharacter` takes.
_NOT_APPROVED = {
    "pending_review": "is still waiting for the operator's review",
    "changes_requested": "needs the changes that the operator asked for",
    "rejected": "was rejected by the operator",
}


async def chosen(house: House, person_id: str, made: m.CreateCharacter) -> tuple[m.CreateCharacter, Build | None]:
    """What the player left empty is filled in from the character."""
    if made.ready_made and made.library:
        raise UserError("Choose a ready-made character or one from your library, not both.")
    if made.library:
        entry = owned(house.library, person_id, made.library)
        character = entry.character
        if entry.status != "approved":
            raise UserError(f"{character.name} {_NOT_APPROVED[entry.status]}.")
        (await Characters.of(house.engine)).must_know(character)
    elif made.ready_made:
        character = _ready_made(await Characters.of(house.engine), made.ready_made)
    else:
        return made, None
    if character.creature:
        raise UserError(f"{character.name} is a creature, and not for a player to play.")
    if character.build.standing.state == "dead":
        raise UserError(f"{character.name} is dead, by their sheet.")
    given = {name: value for name, value in made.model_dump(exclude_unset=True).items() if value}
    return m.CreateCharacter.model_validate(seated(character) | given), character.build


def owned(library: Library, person_id: str, id: str) -> Entry:
    entry = library.entry(id)
    if entry is None or entry.person != person_id:
        raise UserError("Your library has no such character.")
    return entry


def seated(character: Dossier) -> dict[str, str]:
    """The character's words, as a table will take them. A file's can be longer, and hold anything."""
    name = regex.sub(r"[^\p{L}\p{M}\p{N} '’.-]", " ", character.name)
    return {
        "name": _cut(name, _LONGEST_NAME),
        "description": _cut(character.description, _LONGEST_DESCRIPTION),
        **character.manner.model_dump(),
    }


def _ready_made(characters: Characters, name: str) -> Dossier:
    offered = characters.ready_made()
    for character in offered:
        if character.name.casefold() == name.strip().casefold():
            return character
    names = ", ".join(each.name for each in offered) or "none"
    raise UserError(f"There is no ready-made character called {name}. These rules have: {names}.")


def _cut(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most + 1].rpartition(" ")[0] or text[:most]
