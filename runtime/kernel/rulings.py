"""The caps on a ruling. They are checked when its stakes are fixed, and again when its outcome commits."""

from collections.abc import Sequence
from contextlib import suppress

from tablestage.runtime.kernel import vocabulary as v
from tablestage.runtime.kernel.affordances import Stakes
from tablestage.runtime.kernel.commands import Refused
from tablestage.runtime.kernel.effects import bring_about
from tablestage.runtime.kernel.equipping import resource_for
from tablestage.runtime.kernel.events import Ruled, Staked
from tablestage.runtime.kernel.frame import Frame, Unbound
from tablestage.runtime.kernel.perception import scene_of
from tablestage.runtime.kernel.sheets import Goods
from tablestage.runtime.kernel.things import Id, Latched, Place, Resource, Subject

_BEYOND = "That is more than a ruling can do."
# These only show the actor what the other effects did.
_FREE = (v.Tell, v.Describe, v.Report)


def stake(frame: Frame, actor: Id, stakes: Stakes) -> None:
    for effects, won in ((stakes.success, True), (stakes.failure, False)):
        carry_out(Frame(frame.state.draft(), {"actor": actor}), effects, rolled=stakes.rolled and won)
    frame.emit(Staked(actor=actor, stakes=stakes))


def carry_out(frame: Frame, effects: Sequence[v.Effect], *, rolled: bool) -> None:
    """Bring about one outcome in the play authority's name."""
    state, actor = frame.state, frame.roles["actor"]
    limits, today = state.campaign.rulings, state.ruled_today()
    ruling = Frame(state.draft(), {"actor": actor}, ruling=True)
    goods = 0
    for effect in effects:
        with suppress(Unbound):
            goods += _cost(ruling, effect, rolled or limits.bypass_without_roll)
        bring_about(ruling, [effect])
    operations = sum(not isinstance(effect, _FREE) for effect in effects)
    if operations > limits.operations or goods > limits.days_wage or ruling.state.clock - state.clock > limits.minutes:
        raise Refused(_BEYOND)
    if today.operations + operations > limits.operations_a_day or today.goods + goods > limits.days_wage:
        raise Refused("Luck has done all that it will for today.")
    frame.emit(Ruled(actor=actor, operations=operations, goods=goods), *ruling.events)


def _cost(frame: Frame, effect: v.Effect, may_bypass: bool) -> int:
    """The worth of the goods that the effect brings. Refuses an effect that no ruling may have."""
    state, id, actor = frame.state, frame.id, frame.roles["actor"]
    near = {seen.id for seen in scene_of(state, actor).things} | {actor, id("here")}
    match effect:
        case v.Tell() | v.Describe() | v.Report() | v.StateFact() | v.Advance():
            allowed = True
        case v.Reveal():
            fact = state.facts.get(id(effect.reveal))
            sources = {id("here"), *(each.id for each in state.present(id("here")))}
            allowed = fact is not None and fact.found_at in sources and id(effect.to) == actor
        case v.Declare():
            kind = {"place": "place", "person": "subject", "thing": "resource"}.get(effect.declare)
            # A route to a written place could lead around its lock. A creature always gets a name of its own.
            allowed = kind is None or not state.is_written(kind, effect.name)
            if allowed and effect.build:
                return sum(_worth(frame, goods) for goods in effect.build.goods)
        case v.Supply():
            return _worth(frame, effect.supply)
        case v.Move():
            route = state.route(id("here"), state.get(id(effect.to), Place).id)
            allowed = id(effect.move) == actor and route is not None and _yields(route, may_bypass)
        case v.SetLatch():
            allowed = id(effect.latch) in near and _yields(state.get(id(effect.latch), Latched), may_bypass)
        case v.Mint():
            value = state.get(id(effect.mint), Resource).value
            if value is None:
                raise Refused(_BEYOND)
            return max(value, 1) * (effect.count or 1)
        case v.Transfer():
            return _transfer_cost(frame, effect, near, may_bypass)
        case v.Consume():
            allowed = id(effect.source) == actor and state.get(id(effect.consume), Resource).value is not None
        case v.Retire():
            victim = state.get(id(effect.retire), Subject)
            allowed = victim.id in near and may_bypass and (victim.invented or state.campaign.rulings.retire_named)
        case v.Grant(to=who) | v.Revoke(source=who) | v.Commit(who=who):
            allowed = id(who) == actor and (may_bypass or not isinstance(effect, v.Grant))
        case v.Discharge():
            allowed = id(effect.discharge) in state.minds[actor].commitments
        case _:
            allowed = False
    if not allowed:
        raise Refused(_BEYOND)
    return 0


def _worth(frame: Frame, goods: Goods) -> int:
    return max(resource_for(Frame(frame.state.draft()), goods).value or 0, 1) * goods.count


def _yields(latched: Latched, may_bypass: bool) -> bool:
    return latched.latch != "locked" or (may_bypass and not latched.sturdy)


def _transfer_cost(frame: Frame, effect: v.Transfer, near: set[Id], may_bypass: bool) -> int:
    resource, source = frame.state.get(frame.id(effect.transfer), Resource), frame.id(effect.source)
    own = source in (frame.roles["actor"], frame.id("here"))
    if not (
        resource.portable and resource.id in near and {source, frame.id(effect.to)} <= near and (own or may_bypass)
    ):
        raise Refused(_BEYOND)
    return 0 if own else (resource.value or 0) * (effect.count or 1)
