"""A character as either listener's pages are shown it."""

from typing import Any

from tablestage.runtime.rules.characters import Dossier
from tablestage.runtime.store.library import Entry


def character_view(character: Dossier) -> dict[str, Any]:
    return {
        **character.model_dump(mode="json", exclude={"manner", "build"}),
        **character.manner.model_dump(),
        **character.build.model_dump(mode="json", include={"engine", "sheet", "goods"}),
    }


def entry_view(entry: Entry) -> dict[str, Any]:
    """Without the model's note, which is the operator's alone."""
    return entry.model_dump(include={"id", "status", "source", "comment"}) | character_view(entry.character)
