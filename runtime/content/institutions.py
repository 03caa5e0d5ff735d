"""An institution's keys in a pack: who its members are, and where it keeps what it holds."""

from typing import Any

from tablestage.runtime.content.documents import Spot
from tablestage.runtime.content.seeding import Seeding
from tablestage.runtime.content.specs import NpcSpec
from tablestage.runtime.kernel.things import Subject


def charter(seeding: Seeding, spot: Spot, npc: NpcSpec) -> dict[str, Any]:
    """The subject's fields that make it one that can be directed. Its members must have been introduced."""
    if not npc.members:
        if npc.store:
            raise spot.at("store").error("only an institution with `members` has a store.")
        return {"members": (), "store": None}
    if npc.nature != "institution":
        raise spot.at("members").error("only an institution has members. Add `nature: institution`.")
    if bodily := [key for key in ("location", "offers", "hostile", "nameless", "count") if key in npc.model_fields_set]:
        raise spot.at(bodily[0]).error(f"an institution with members acts through them, so it has no `{bodily[0]}`.")
    if npc.things and not npc.store:
        raise spot.at("things").error("an institution's things lie in its `store`. Give the id of a place.")
    members = [seeding.id(spot.at("members", index), key, "subject") for index, key in enumerate(npc.members)]
    for index, id in enumerate(members):
        if id in seeding.state.players or seeding.state.get(id, Subject).nature != "person":
            raise spot.at("members", index).error("a member must be a person, and not the player.")
    store = seeding.id(spot.at("store"), npc.store, "place") if npc.store else None
    return {"members": tuple(dict.fromkeys(members)), "store": store, "controller": "rule"}
