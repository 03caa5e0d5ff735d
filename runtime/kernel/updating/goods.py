"""Brings in the difference between two editions' goods. What play has taken is never put back, or made twice."""

from tablestage.runtime.kernel.events import Transferred
from tablestage.runtime.kernel.things import Id, Resource, Subject
from tablestage.runtime.kernel.updating.ledger import CHANGED_SINCE, Ledger


def restock(ledger: Ledger, added: set[Id]) -> dict[Id, dict[Id, int]]:
    """Returns the goods that the next update is to compare with."""
    resources = dict.fromkeys((*ledger.base.goods, *ledger.pack.goods))
    return {id: _restock(ledger, ledger.frame.state.get(id, Resource), added) for id in resources}


def _restock(ledger: Ledger, resource: Resource, added: set[Id]) -> dict[Id, int]:
    state, id = ledger.frame.state, resource.id
    old, new = ledger.base.goods.get(id, {}), ledger.pack.goods.get(id, {})
    written, name = dict(new), resource.name
    fewer = {holder: count - new.get(holder, 0) for holder, count in old.items() if count > new.get(holder, 0)}
    more = {holder: count - old.get(holder, 0) for holder, count in new.items() if count > old.get(holder, 0)}

    def hindrance(holder: Id) -> str:
        who = state.things[holder]
        if holder in state.players:
            return "a player's goods are their own"
        if isinstance(who, Subject) and who.status == "retired" and holder not in added:
            return f"{who.name} has left the story"
        return "that is no container" if isinstance(who, Resource) and not who.latch else ""

    for source, spare in fewer.items():
        reason = hindrance(source) or (CHANGED_SINCE if state.count(source, id) != old[source] else "")
        for to in (each for each in more if more[each] and spare):
            count = min(spare, more[to])
            spare, more[to] = spare - count, more[to] - count
            move = f"{count} × {name} from {ledger.name(source)} to {ledger.name(to)}"
            if why := reason or hindrance(to):
                ledger.left.append(f"Moving {move}: {why}.")
            else:
                ledger.frame.emit(Transferred(resource=id, count=count, source=source, to=to))
                ledger.brought.append(f"Move {move}.")
        if spare and (source not in ledger.pack.things or id not in ledger.pack.things):
            written[source] = spare  # What is gone from the pack stays in the world, with its goods.
        elif spare and (why := reason or ("it isn't empty" if state.holdings.get(id) else "")):
            ledger.left.append(f"Taking {spare} × {name} from {ledger.name(source)}: {why}.")
        elif spare:
            ledger.frame.emit(Transferred(resource=id, count=spare, source=source, to=None))
            ledger.brought.append(f"Take {spare} × {name} from {ledger.name(source)}.")
    for to, count in more.items():
        if not count or state.count(to, id) == new[to]:
            continue
        # It has no value, so it is one of a kind, and play has handed it out before the pack placed it.
        is_out = id not in added and not old and resource.value is None and state.totals.get(id, 0) > 0
        is_single = resource.latch and state.totals.get(id, 0) + count > 1
        if why := hindrance(to) or ("it is in play already" if is_out or is_single else ""):
            ledger.left.append(f"Putting {count} × {name} with {ledger.name(to)}: {why}.")
        else:
            ledger.frame.emit(Transferred(resource=id, count=count, source=None, to=to))
            ledger.brought.append(f"Put {count} × {name} with {ledger.name(to)}.")
    return written
