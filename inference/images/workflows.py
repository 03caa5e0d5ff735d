"""A ComfyUI workflow in its API format, with blanks such as `{prompt}` in its nodes' inputs."""

import re
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from pydantic import BaseModel, ConfigDict, JsonValue, TypeAdapter, ValidationError

from tablestage.config.errors import UserError

_BLANK = re.compile(r"\{(prompt|avoid|tier|seed|width|height|model)\}")


class _Node(BaseModel):
    model_config = ConfigDict(extra="allow")

    class_type: str
    inputs: dict[str, JsonValue]


class Workflow:
    def __init__(self, file: Path | None) -> None:
        source = file or files(__package__).joinpath("workflow.json")
        try:
            self._nodes = TypeAdapter(dict[str, _Node]).validate_json(source.read_text(encoding="utf-8-sig"))
        except (OSError, UnicodeDecodeError) as error:
            raise UserError(f"The workflow {source} can't be read: {error}.") from None
        except ValidationError as error:
            first = error.errors()[0]
            problem = first["msg"] if first["type"] == "json_invalid" else "it is not in the API format"
            raise UserError(f"The workflow {source} can't be used: {problem}. Save it with Export (API).") from None
        texts = (each for node in self._nodes.values() for each in node.inputs.values() if isinstance(each, str))
        self.blanks = frozenset(blank for text in texts for blank in _BLANK.findall(text))
        if "prompt" not in self.blanks:
            raise UserError(f"The workflow {source} has no {{prompt}}. Write that where the scene's text belongs.")

    def filled(self, values: Mapping[str, str | int]) -> dict[str, JsonValue]:
        """What is filled in is never searched for blanks again. A blank that stands alone keeps its value's type."""

        def fill(given: JsonValue) -> JsonValue:
            if not isinstance(given, str):
                return given
            if alone := _BLANK.fullmatch(given):
                return values[alone[1]]
            return _BLANK.sub(lambda blank: str(values[blank[1]]), given)

        return {
            id: node.model_dump() | {"inputs": {name: fill(given) for name, given in node.inputs.items()}}
            for id, node in self._nodes.items()
        }
