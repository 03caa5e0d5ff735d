"""A pack's edition, read from the events that found a world: those that it would lead to, or those in a journal."""

from collections.abc import Iterable, Iterator
from itertools import takewhile

from tablestage.runtime.content.packs import Pack
from tablestage.runtime.content.verbs import built_in_verbs
from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel import life
from tablestage.runtime.kernel.apply import apply
from tablestage.runtime.kernel.commands import Found, Refusal
from tablestage.runtime.kernel.decide import decide
from tablestage.runtime.kernel.editions import Edition, Extra
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id

_CARRIED = (
    e.Authorised, e.Founded, e.Declared, e.Established, e.Learned, e.Committed, e.Transferred, e.OffersSet, e.Defined,
    e.Gauged, e.Specialised, e.Armed, e.FlagSet, e.Retired, e.Perceived,
    e.Permitted, life.Enlivened, life.Scheduled, life.Appointed,
)  # fmt: skip


def edition_of(pack: Pack) -> Edition:
    return founded_by(_events(pack))


def founded_by(events: Iterable[e.Event]) -> Edition:
    state, source = State(), ""
    sources: dict[Id, str] = {}
    extras: list[Extra] = []
    for event in takewhile(lambda each: not isinstance(each, e.Activated), events):
        source, id = event.source if isinstance(event, e.Authorised) else source, state.next_id()
        apply(state, event)
        sources |= {id: source} if state.next_id() != id else {}
        if not isinstance(event, _CARRIED):
            fields = event.model_dump(mode="json", exclude_defaults=True)
            extras.append(Extra(source=source, event=fields | {"type": event.type}))
    knowers: dict[Id, tuple[Id, ...]] = {}
    for who, known in state.knowledge.items():
        knowers |= {fact: (*knowers.get(fact, ()), who) for fact in known}
    goods: dict[Id, dict[Id, int]] = {}
    for holder, held in state.holdings.items():
        for resource, count in held.items():
            goods.setdefault(resource, {})[holder] = count
    built_in = {each.verb for each in built_in_verbs()}
    return Edition(
        campaign=state.campaign,
        things=dict(state.things),
        facts=dict(state.facts),
        goals=dict(state.commitments),
        sources=sources,
        knowers=knowers,
        goods=goods,
        offers=dict(state.offers),
        cases=dict(state.cases),
        verbs=tuple(verb for name, verb in state.verbs.items() if name not in built_in),
        gauges=tuple(state.gauges.values()),
        triggers=tuple(state.triggers.values()),
        flags=dict(state.flags),
        pursuits=tuple(state.pursuits.values()),
        offices=dict(state.offices),
        councils=dict(state.councils),
        news=dict(state.news),
        rides=dict(state.rides),
        permits={who: verbs for who in state.minds if (verbs := _own_verbs(state, who))},
        extras=tuple(extras),
    )


def _own_verbs(state: State, who: Id) -> tuple[str, ...]:
    lent = {verb for name in state.titles.get(who, ()) for verb in state.offices[name].grants}
    return tuple(verb for verb, allowed in state.minds[who].permits.items() if allowed and verb not in lent)


def _events(pack: Pack) -> Iterator[e.Event]:
    state = State()
    for command in (Found(by="seed", source="campaign.md", campaign=pack.campaign, seed_digest=""), *pack.commands):
        events = decide(state, command)  # type: ignore[arg-type]
        assert not isinstance(events, Refusal)  # Loading the pack has run each of them.
        for event in events:
            apply(state, event)
        yield from events
