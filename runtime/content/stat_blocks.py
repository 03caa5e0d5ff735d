"""What in a pack the bundled rules would pass over in play, with no word but in the host's log."""

import json
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.content.building import Sources
from tablestage.runtime.content.documents import PackError, Spot, mappings_in
from tablestage.runtime.rules.srd.creatures import make
from tablestage.runtime.rules.srd.pack_effects import PackEffect
from tablestage.runtime.rules.srd.scene import fault


def unplayable(sources: Sources) -> Iterator[PackError]:
    for document in (sources.campaign, *sources.locations, *sources.npcs, *sources.encounters):
        for spot, keys in mappings_in(document.spot, document.data):
            if keys.keys() & {"stat_block_ref", "sheet"}:
                yield from _of_sheet(spot, keys)
            if isinstance(effect := keys.get("rules"), dict):
                try:
                    PackEffect.model_validate(effect)
                except ValidationError as invalid:
                    problem = f"the rules can't read this effect ({fault(invalid)}), so it does nothing."
                    yield spot.at("rules").error(f"{problem} See docs/rules.md.")


def _of_sheet(spot: Spot, keys: dict[str, Any]) -> Iterator[PackError]:
    reference = str(keys.get("stat_block_ref", "")).encode(errors="replace").decode()  # YAML can spell a surrogate.
    overrides, is_player = json.dumps(keys.get("sheet", {})), spot.where == ("player",)
    for each in make(pb.CreatureRequest(reference=reference, overrides_json=overrides, player=is_player)).warnings:
        mend = (
            "Correct it, unless the host has imported that creature" if each.field == "stat_block_ref" else "Correct it"
        )
        yield spot.at(*each.field.split(".")).error(f"`{each.field}`: {each.text} {mend}.")
