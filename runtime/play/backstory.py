"""The model's note on an imported backstory. It is advice for the operator, and decides nothing."""

from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from textwrap import shorten
from typing import get_args

from pydantic import JsonValue

from tablestage.config.settings import Lane, Lanes, Settings
from tablestage.inference.lanes import Models
from tablestage.inference.requests import ModelError, Request, choices
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.rules.characters import Dossier
from tablestage.runtime.store.library import Claim, Note

LONGEST_STORY = 3000  # With the examples and the sheet, it fits a small model's window.
_TEMPLATE = Path(str(files(__package__).joinpath("prompts/review.jinja")))


async def note_on(character: Dossier, models: Models, settings: Settings) -> Note:
    # The rule lane's server, but never a host's own template for it, which knows only rulings.
    prompts = Prompts(settings.model_copy(update={"lanes": Lanes(rule=Lane(template=_TEMPLATE))}))
    story = " ".join(character.backstory.split())
    messages = prompts.render("rule", sheet=_in_words(character), story=story[:LONGEST_STORY])
    schema = choices(why=None, claim=list(get_args(Claim)))
    try:
        reply = await models.json(Request("rule", messages, schema=schema), [])
    except ModelError as error:
        return Note(failure=error.text.removesuffix(" Try other words."))
    return Note(claim=reply["claim"], why=" ".join(reply["why"].split())[:400], partial=len(story) > LONGEST_STORY)


def _in_words(character: Dossier) -> str:
    """A small model makes nothing of a sheet's numbers, but can tell that a spell or a title isn't among its words."""
    has = ", ".join(dict.fromkeys(_words("", character.build.sheet)))
    goods = ", ".join(f"{each.count} {each.name}" for each in character.build.goods) or "nothing"
    parts = (character.summary, 200), (has and f"Has: {has}", 600), (f"Carries {goods}", 400)
    return " ".join(f"{shorten(text, most, placeholder='…').rstrip('.')}." for text, most in parts if text)


def _words(key: str, value: JsonValue) -> Iterator[str]:
    match value:
        case True:
            yield key.replace("_", " ")
        case str() if value:
            yield value
        case list():
            yield from (word for each in value for word in _words(key, each))
        case dict():
            yield from (word for name, each in value.items() for word in _words(name, each))
