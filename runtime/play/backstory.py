"""The model's note on an imported backstory. It is advice for the operator, and decides nothing."""

from importlib.resources import files
from pathlib import Path
from typing import get_args

from tablestage.config.settings import Lane, Lanes, Settings
from tablestage.inference.lanes import Models
from tablestage.inference.requests import ModelError, Request, choices
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.rules.characters import Dossier
from tablestage.runtime.store.library import Claim, Note

LONGEST_STORY = 3000  # With the examples, it fits a small model's window.
_TEMPLATE = Path(str(files(__package__).joinpath("prompts/review.jinja")))


async def note_on(character: Dossier, models: Models, settings: Settings) -> Note:
    # The rule lane's server, but never a host's own template for it, which knows only rulings.
    prompts = Prompts(settings.model_copy(update={"lanes": Lanes(rule=Lane(template=_TEMPLATE))}))
    story = " ".join(character.backstory.split())
    # Shown the whole sheet, a small model writes about that, and finds powers in every story.
    messages = prompts.render("rule", sheet=character.summary[:200] or "character", story=story[:LONGEST_STORY])
    schema = choices(why=None, claim=list(get_args(Claim)))
    try:
        reply = await models.json(Request("rule", messages, schema=schema), [])
    except ModelError as error:
        return Note(failure=error.text.removesuffix(" Try other words."))
    return Note(claim=reply["claim"], why=" ".join(reply["why"].split())[:400], partial=len(story) > LONGEST_STORY)
