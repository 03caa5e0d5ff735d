"""What the World does for the turn clock, which moves fights on."""

import typing

from tablestage.proto import messages as m
from tablestage.runtime.kernel.things import Subject
from tablestage.runtime.play.table.closing import close_turn
from tablestage.runtime.play.table.tables import Tables
from tablestage.runtime.play.table.tickets import Closing, Due, Step, Ticket
from tablestage.runtime.play.table.turns import PLAYED


class Fighting(Tables):
    async def due(self, step: Step) -> Due | None:
        """In the places where the turn has been, unless another turn is moving that fight on."""
        turns = self._turns(step.world)
        turn = turns.current(step)
        turn.places += filter(None, {turns.table.state.get(turn.input.subject, Subject).place} - {*turn.places})
        earlier = (each for number, each in turns.open.items() if number < step.turn and not each.closed)
        taken = {place for each in earlier if PLAYED in each.steps for place in each.places}
        due = next(filter(None, (turns.marshal.due(place) for place in turn.places if place not in taken)), None)
        if due:
            turns.wait_for(turn, "The fight goes on")
        return due

    async def conclude(self, step: Step, stalled: m.Error | None) -> bool:
        turns = self._turns(step.world)
        if stalled:
            turns.marshal.stall()
        status = typing.cast(m.TurnStatus, turns.current(step).steps[PLAYED])
        closing = Closing(status, [stalled] if stalled else [])
        return close_turn(turns, self._settings.play, step, closing, after_rounds=True)

    async def beats(self, world: str) -> list[Ticket] | None:
        """Turns for the fights that nobody's line is about to move on. None when no fight has anyone to see it."""
        turns = self._turns(world)
        marshal, state = turns.marshal, turns.table.state
        busy = {state.get(each.input.subject, Subject).place for each in turns.open.values() if not each.closed}
        watched = marshal.watched()
        due = [
            each for each in watched.items() if each[0] not in busy and not marshal.is_stalled and marshal.due(each[0])
        ]
        return [Ticket(world, turns.beat(player), player, place) for place, player in due] if watched else None
