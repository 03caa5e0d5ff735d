"""An institution's daily council: the priorities that its leader has weighed since the last one come into force."""

from collections.abc import Sequence
from contextlib import suppress

from tablestage.runtime.kernel.commands import Direct, Refused
from tablestage.runtime.kernel.conditions import all_hold
from tablestage.runtime.kernel.directing import bind, first_among
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.life import Council, Policy, Resolved, Sitting
from tablestage.runtime.kernel.things import MINUTES_A_DAY, Subject
from tablestage.runtime.kernel.tidings import latest_news

DIRECTORS_TERM = 2 * MINUTES_A_DAY  # After so long without a directive, the leader chooses again.
MOST_NEWS = 3


def convene(frame: Frame, council: Council, at: int, choice: Sequence[str]) -> None:
    """`choice` goes to the top of the ranking. Without one, yesterday's ranking stands."""
    state, old = frame.state, frame.state.policies.get(council.name, Policy())
    if state.get(council.institution, Subject).status == "retired":
        frame.emit(Resolved(council=council.name, policy=Policy()))
        return
    holder = state.holders.get(council.leader)
    weighing = Frame(state.draft(), {"actor": holder} if holder else {})
    weighing.state.clock = at
    possible = tuple(each.name for each in council.priorities if all_hold(weighing, each.when))
    ranking = tuple(dict.fromkeys((*choice, *old.ranking, *(each.name for each in council.priorities))))
    in_force = tuple(name for name in ranking if name in possible)[: council.at_once]
    directed = old.directed_at is not None and at < old.directed_at + DIRECTORS_TERM
    leader, sitting = state.get(holder, Subject) if holder else None, None
    if leader and leader.controller == "persona" and leader.status == "able" and len(possible) > 1 and not directed:
        news = tuple(latest_news(state, leader.id)[:MOST_NEWS])
        sitting = Sitting(council=council.name, leader=leader.id, at=at, options=possible, news=news)
    policy = old.model_copy(update={"ranking": ranking, "in_force": in_force})
    frame.emit(Resolved(council=council.name, policy=policy, sitting=sitting))
    if in_force != old.in_force and not directed:
        _brief(frame, council, in_force)


def _brief(frame: Frame, council: Council, in_force: tuple[str, ...]) -> None:
    state, texts = frame.state, {each.name: each.text for each in council.priorities}
    institution = state.get(council.institution, Subject)
    text = " ".join(texts[name] for name in in_force) or "Go about your usual duties."
    for member in (state.get(id, Subject) for id in institution.members):
        if member.controller == "persona":
            with suppress(Refused):
                bind(frame, Direct(commitment=first_among(institution, member.id, text)))
