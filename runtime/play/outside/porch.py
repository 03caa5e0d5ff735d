"""What the World does for outside agents. Each request costs one call, which answers with one subject's slice."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from tablestage.proto import agents as a
from tablestage.proto import messages as m
from tablestage.runtime.kernel.fates import Stage
from tablestage.runtime.kernel.resolving import stage_of
from tablestage.runtime.kernel.rounds import next_at
from tablestage.runtime.kernel.things import Id, Subject
from tablestage.runtime.play.outside import capabilities
from tablestage.runtime.play.outside.choosing import Backdrop
from tablestage.runtime.play.outside.intelligence import Intelligence, report_prose
from tablestage.runtime.play.outside.observing import events_in, facts_known, is_event, surroundings
from tablestage.runtime.play.outside.outcomes import is_pending, outcome_of
from tablestage.runtime.play.projector import clock_time
from tablestage.runtime.play.table.mail import LONGEST_POLL
from tablestage.runtime.play.table.slices import view_of
from tablestage.runtime.play.table.tables import Tables
from tablestage.runtime.play.table.tickets import Closing
from tablestage.runtime.play.table.turns import Turns
from tablestage.runtime.play.table.views import card_of, fight_for

FIRST_EVENTS = 64  # How far back a session's first observation goes.

_RELEASED = m.Error(code="released", text="It was released before its turn came.")


@dataclass(frozen=True)
class Look:
    """An observation, less what the rules add and the session withholds."""

    observation: a.Observation
    offered: list[a.Capability]
    backdrop: Backdrop
    stage: Stage | None
    card: m.Card
    open_actions: list[str]


class Porch(Tables):
    async def look(self, world: str, subject: Id, since: int | None) -> Look:
        table = self._turns(world).table
        # A member may be standing by a roll that its player has yet to reveal.
        for seat in table.everyone() if table.state.get(subject, Subject).members else [subject]:
            await table.mail.revealed(table.reader(seat))
        await self._turns(world).offstage.catch_up()
        turns = self._turns(world)
        table, state = turns.table, turns.table.state
        me, reader = state.get(subject, Subject), table.reader(subject)
        latest = table.mail.shown(reader)
        since = max(0, latest - FIRST_EVENTS) if since is None else min(since, latest)
        entries = table.mail.after(reader, since)
        view = view_of(table, subject) if me.place and me.status != "retired" else None
        observation = a.Observation(
            subject=me.name,
            tick=state.clock,
            time=clock_time(state.clock),
            status="dead" if me.dead and me.status == "down" else me.status,
            ending=state.ending,
            your_turn=_may_act(turns, subject),
            goals=[state.commitments[id].text for id in state.minds[subject].commitments],
            known=facts_known(state, subject),
            question=_question(turns, subject),
            events=events_in(entries),
            sequence=(sequence := entries[-1].number if entries else since),
            more_events=sequence < latest,
            fight=fight_for(state, subject),
            **(surroundings(state, view.scene, view.verbs) if view else {}),
        )
        offered, backdrop = capabilities.for_actor(view.verbs if view else (), state.gauges.values()), Backdrop()
        if me.members:
            report = Intelligence(state, me).report()
            observation = observation.model_copy(update={"report": report, "prose": report_prose(report)})
            offered = capabilities.for_director()
            backdrop = Backdrop(able=tuple(each.name for each in report.members if each.status == "able"))
        elif view:
            backdrop = Backdrop(view.scene, view.verbs)
        stage = stage_of(state, subject) if view else None
        return Look(observation, offered, backdrop, stage, card_of(state), _open_actions(turns, subject))

    async def linger(self, world: str, subject: Id) -> None:
        """Keeps a connected agent at the table for a while, as a player's open page does."""
        await self._until(world, subject, lambda _: False, LONGEST_POLL)

    async def outcome(self, world: str, subject: Id, action_id: str, seconds: float) -> a.Outcome:
        await self._until(world, subject, lambda turns: not is_pending(turns, subject, action_id), seconds)
        return outcome_of(self._turns(world), subject, action_id)

    async def release(self, world: str, subject: Id, action_id: str) -> a.Outcome:
        turns = self._turns(world)
        receipt = turns.receipt(subject, action_id)
        turn = turns.open.get(receipt.turn) if receipt else None
        if receipt and turn and not turn.closed and (turn.untried or not turn.attempt):
            turns.close(receipt.turn, Closing("interrupted", [_RELEASED]))
        outcome = outcome_of(turns, subject, action_id)
        too_late = {"reason": "It is under way, and can't be released."} if outcome.status == "accepted" else {}
        return outcome.model_copy(update=too_late)

    async def wait_for(self, world: str, subject: Id, since: int | None, seconds: float) -> a.Waited:
        """For an event after `since`, or without that for the subject's turn."""

        def has_come(turns: Turns) -> bool:
            if since is None:
                return _may_act(turns, subject)
            return any(map(is_event, turns.table.mail.after(turns.table.reader(subject), since)))

        await self._until(world, subject, lambda turns: has_come(turns) or _is_over(turns, subject), seconds)
        turns = self._turns(world)
        tick = turns.table.state.clock
        if has_come(turns):
            return a.Waited(ended_by="turn" if since is None else "event", tick=tick)
        return a.Waited(ended_by="over" if _is_over(turns, subject) else "timeout", tick=tick)

    async def _until(self, world: str, subject: Id, is_so: Callable[[Turns], bool], seconds: float) -> None:
        """Whoever waits here counts as being at the table."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not is_so(turns := self._turns(world)):
                    table = turns.table
                    await table.mail.wait(table.reader(subject), lambda: table.spoiled or is_so(turns), 0)  # noqa: B023


def _open_actions(turns: Turns, subject: Id) -> list[str]:
    own = (each for each in turns.open.values() if each.input.subject == subject)
    return [each.input.id for each in own if not (each.closed or each.input.beat)]


def _is_held(turns: Turns, subject: Id) -> bool:
    return turns.table.mail.ceiling(turns.table.reader(subject)) is not None


def _is_over(turns: Turns, subject: Id) -> bool:
    state = turns.table.state
    return not _is_held(turns, subject) and (state.phase == "ended" or state.get(subject, Subject).status == "retired")


def _may_act(turns: Turns, subject: Id) -> bool:
    if _is_held(turns, subject) or _is_over(turns, subject) or _open_actions(turns, subject):
        return False
    if (fight := turns.table.state.fight_of(subject)) is None:
        return True
    step = next_at(turns.table.state, fight.place)
    return step is not None and (step.step, step.who) == ("choice", subject)


def _question(turns: Turns, subject: Id) -> a.Question | None:
    if subject not in turns.questions:
        return None
    token, asked = turns.questions[subject]
    return a.Question(**turns.question(token, asked).model_dump())
