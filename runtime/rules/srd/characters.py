"""The contract's `Character` for a sheet, with what the engine fills in."""

from collections.abc import Sequence

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd.monsters import rating
from tablestage.runtime.rules.srd.sheet import Sheet
from tablestage.runtime.rules.srd.status import status_of


def character(
    sheet: Sheet,
    items: Sequence[pb.Item] = (),
    *,
    name: str = "",
    description: str = "",
    backstory: str = "",
    creature: bool = False,
    warnings: Sequence[pb.Finding] = (),
) -> pb.Character:
    return pb.Character(
        name=name,
        description=description,
        backstory=backstory,
        sheet_json=sheet.model_dump_json(),
        items=items,
        creature=creature,
        summary=summary(sheet),
        status=status_of(sheet, items),
        warnings=warnings,
    )


def summary(sheet: Sheet) -> str:
    if sheet.character_class or sheet.level:
        return " ".join(filter(None, (f"Level {sheet.level}", sheet.species, sheet.character_class or "adventurer")))
    kind = f"{sheet.size.capitalize()} {sheet.creature_type}"
    return kind if sheet.challenge is None else f"{kind}, challenge {rating(sheet.challenge)}"
