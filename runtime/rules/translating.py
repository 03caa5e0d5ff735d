"""Between the contract's messages and the kernel's values. What comes from an engine is checked on the way in."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pydantic import TypeAdapter, ValidationError

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.kernel.boards import FEET, Spot
from tablestage.runtime.kernel.percepts import Die, Modifier, Roll
from tablestage.runtime.kernel.sheets import Build, Goods
from tablestage.runtime.kernel.things import Id, Opaque, Standing
from tablestage.runtime.rules.engine import nonsense

LARGEST_SHEET = 200_000

_OBJECT = TypeAdapter(Opaque)
_STANDINGS = {pb.Status.ABLE: "able", pb.Status.DOWN: "down", pb.Status.DEAD: "dead"}


@contextmanager
def checked() -> Iterator[None]:
    try:
        yield
    except ValidationError as invalid:
        first = invalid.errors()[0]
        raise nonsense(f"{'.'.join(map(str, first['loc'])) or 'a sheet'}: {first['msg']}") from None


def object_of(text: str) -> Opaque:
    if len(text) > LARGEST_SHEET:
        raise nonsense(f"a sheet is over {LARGEST_SHEET:,} characters")
    with checked():
        return _OBJECT.validate_json(text)


def standing_of(status: pb.Status) -> Standing:
    flags = {
        name: getattr(status, name) for name in ("dying", "cannot_act", "cannot_move", "look", "extra_feet", "threat")
    }
    flags["speed"] = status.speed if status.HasField("speed") else None
    with checked():
        return Standing.model_validate({"state": _STANDINGS.get(status.standing), **flags})


def spot_of(spot: Spot | None) -> pb.Spot | None:
    if spot is None or spot.at is None:
        return None if spot is None else pb.Spot()
    return pb.Spot(in_sight=True, distance=spot.feet, x=spot.at[0] * FEET, y=spot.at[1] * FEET)


def goods_of(item: pb.Item) -> Goods:
    stats = object_of(item.stats_json or "{}")
    with checked():
        return Goods(name=item.name, count=item.count, stats=stats, value=item.value, plural=item.plural)


def item_of(goods: Goods, id: str = "") -> pb.Item:
    stats = json.dumps(goods.stats) if goods.stats else ""
    return pb.Item(id=id, name=goods.name, count=goods.count, stats_json=stats, value=goods.value, plural=goods.plural)


def build_of(engine: str, character: pb.Character) -> Build:
    sheet, goods = object_of(character.sheet_json), tuple(map(goods_of, character.items))
    return Build(engine=engine, sheet=sheet, standing=standing_of(character.status), goods=goods)


def rolls_of(rolls: Sequence[pb.Roll], draws: Sequence[int]) -> list[Roll]:
    """An engine can't choose a die: each must show its draw, and each total must add up."""
    receipts, used = [], 0
    for roll in rolls:
        with checked():
            receipt = Roll(
                roller=Id(roll.roller),
                label=roll.label,
                first=used,
                dice=tuple(Die(sides=die.sides, value=die.value, dropped=die.dropped) for die in roll.dice),
                modifiers=tuple(Modifier(source=each.source, value=each.value) for each in roll.modifiers),
                modifier=sum(each.value for each in roll.modifiers),
                needed=roll.needed if roll.HasField("needed") else None,
                success=roll.success if roll.HasField("success") else None,
                note=roll.note,
            )
        if not receipt.shows(draws):
            raise nonsense(f"the dice for {roll.label!r} are not those that were drawn")
        if receipt.total != roll.total:
            raise nonsense(f"the roll for {roll.label!r} doesn't add up")
        receipts.append(receipt)
        used += len(roll.dice)
    return receipts
