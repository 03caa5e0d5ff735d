"""Making change: the actor's other coins become the kind that is owed, at equal worth."""

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd import tables
from tablestage.runtime.rules.srd.scene import Refusal, Scene

_CHANGE = (("Gold Piece", 100), ("Silver Piece", 10), ("Copper Piece", 1))


def make_change(scene: Scene, owed: pb.Item) -> None:
    worth = tables.coin(owed)
    if worth is None:
        raise Refusal("Only coins can be changed.")
    purse = sorted(((each, item) for item in scene.actor.items if (each := tables.coin(item))), key=lambda it: it[0])
    short = worth * (owed.count - sum(item.count for each, item in purse if each == worth))
    others = [(each, item) for each, item in purse if each != worth]
    spare = sum(each * item.count for each, item in others) - short
    if short <= 0:
        return
    if spare < 0:
        raise Refusal("You don't have enough money.")
    # Keep as many of the largest coins as can be spared, and hand over the rest.
    handed = 0
    for each, item in reversed(others):
        kept = min(item.count, spare // each)
        spare, handed = spare - kept * each, handed + (item.count - kept) * each
        if kept < item.count:
            scene.use_up(item, item.count - kept)
    count, rest = divmod(handed, worth)
    wanted = pb.Item(name=owed.name, count=count, stats_json=owed.stats_json, value=owed.value, plural=owed.plural)
    gained = [wanted]
    for name, each in _CHANGE:
        count, rest = divmod(rest, each)
        gained += [tables.goods(name, count)] if count else []
    scene.items += [pb.ItemChange(holder=scene.actor.id, item=item, gained=True) for item in gained]
