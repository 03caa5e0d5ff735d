"""A character's file: the engine's own document, with one more key for what only the host knows."""

import json
from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from tablestage.config.errors import UserError
from tablestage.runtime.kernel.things import Opaque
from tablestage.runtime.rules.characters import Characters, Dossier, Manner

LARGEST_FILE = 2 * 2**20
HOST_KEY = "x-tablestage"

_OBJECT = TypeAdapter(Opaque)


async def exported(characters: Characters, character: Dossier) -> str:
    document = await characters.write(character) | {HOST_KEY: character.manner.model_dump()}
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


async def imported(characters: Characters, file: bytes) -> tuple[str, list[Dossier]]:
    """The name of the format, and whoever is in the file."""
    try:
        text = file.decode(json.detect_encoding(file))
    except UnicodeDecodeError:
        raise UserError("The file isn't Unicode text. Save it as UTF-8.") from None
    if not text.strip():
        raise UserError("The file is empty.")
    text, manner = _without_manner(text)
    format, found = await characters.read(text)
    return format, [each.model_copy(update={"manner": manner}) for each in found]


def _without_manner(text: str) -> tuple[str, Manner]:
    document: Opaque = {}
    with suppress(ValidationError):  # What else it may be, or what is wrong with it, is for the engine to say.
        document = _OBJECT.validate_json(text) if HOST_KEY in text else {}
    if HOST_KEY not in document:
        return text, Manner()
    try:
        manner = Manner.model_validate(document.pop(HOST_KEY))
    except ValidationError as invalid:
        first = invalid.errors()[0]
        raise UserError(f"{'.'.join(map(str, (HOST_KEY, *first['loc'])))[:200]}: {first['msg']}.") from None
    return json.dumps(document, ensure_ascii=False), manner
