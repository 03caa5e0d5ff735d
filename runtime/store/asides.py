"""Open turns that could not be read, and were set aside so that their tables could play on."""

from pydantic import BaseModel, JsonValue, ValidationError

from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.runtime.store.shelf import Shelf


class SetAside(BaseModel):
    world: str
    turn: int
    reason: str
    entries: list[dict[str, JsonValue]]  # All that the table log held of the turn.


def set_aside(settings: Settings) -> list[SetAside]:
    """Of every world, open or not, until the operator clears them."""
    try:
        return [SetAside.model_validate_json(body) for body in Shelf.of(settings).asides()]
    except ValidationError:
        raise UserError(
            "A turn that was set aside has been edited. Run `tablestage world set-aside --clear`."
        ) from None
