"""Our own JSON. It holds all of a character that isn't worked out from the rest."""

import json

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.serving import Unreadable
from tablestage.runtime.rules.srd.characters import character
from tablestage.runtime.rules.srd.imports.draft import MOST_ITEMS
from tablestage.runtime.rules.srd.imports.node import Node
from tablestage.runtime.rules.srd.sheet import SCHEMA_VERSION, Sheet
from tablestage.runtime.rules.srd.validation import concerns, problems

FORMAT = "tablestage/srd"


class _Item(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(min_length=1, max_length=80)
    count: int = Field(default=1, ge=1, le=10**9)
    stats: dict[str, JsonValue] = {}
    value: int = Field(default=0, ge=0, lt=2**32)
    plural: str = Field(default="", max_length=80)


class _Saved(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: str = FORMAT
    schema_version: int
    name: str = ""
    description: str = ""
    backstory: str = ""
    creature: bool = False
    sheet: Sheet
    items: list[_Item] = Field(default=[], max_length=MOST_ITEMS)


def write(whom: pb.Character) -> pb.Document:
    try:
        items = [
            {"stats": json.loads(item.stats_json or "{}")}
            | {field: getattr(item, field) for field in ("name", "count", "value", "plural")}
            for item in whom.items
        ]
        told = {field: getattr(whom, field) for field in ("name", "description", "backstory", "creature")}
        sheet = json.loads(whom.sheet_json)
        saved = _Saved.model_validate({"schema_version": SCHEMA_VERSION, "sheet": sheet, "items": items, **told})
    except ValidationError as invalid:
        first = problems(invalid)[0]
        raise Unreadable(f"{first.field}: {first.text}") from None
    except (ValueError, RecursionError):
        raise Unreadable("The sheet, or an item's stats, is not JSON.") from None
    return pb.Document(text=saved.model_dump_json(indent=2) + "\n")


def read(document: Node) -> list[pb.Character]:
    if document["format"].text(FORMAT) != FORMAT:
        raise document["format"].wrong(f"This character is for other rules. These read {FORMAT!r}.")
    if (version := document["schema_version"].integer(1, 10**9)) > SCHEMA_VERSION:
        raise document["schema_version"].wrong(
            f"This file has version {version}, and these rules read up to {SCHEMA_VERSION}. Update Tablestage."
        )
    saved = _Saved.model_validate(document.value, strict=True)
    items = [
        pb.Item(**item.model_dump(exclude={"stats"}), stats_json=json.dumps(item.stats) if item.stats else "")
        for item in saved.items
    ]
    told = saved.model_dump(include={"name", "description", "backstory", "creature"})
    return [character(saved.sheet, items, **told, warnings=concerns(saved.sheet, items, saved.creature))]
