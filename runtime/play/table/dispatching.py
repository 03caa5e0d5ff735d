"""What the World tells the play agent of the Personas who are to think."""

from collections.abc import Sequence

from tablestage.runtime.kernel.commands import Act
from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.kernel.perception import scene_of
from tablestage.runtime.kernel.sightlines import strangers_to
from tablestage.runtime.kernel.things import Id, Subject
from tablestage.runtime.play.outside.boardroom import briefed
from tablestage.runtime.play.personas.briefer import briefing_for
from tablestage.runtime.play.personas.briefing import Briefing
from tablestage.runtime.play.personas.casting import reactors, spotlight
from tablestage.runtime.play.table import slices
from tablestage.runtime.play.table.passages import AGAIN, Again
from tablestage.runtime.play.table.tables import Tables
from tablestage.runtime.play.table.tickets import Dispatch, Due, OpenTurn, Step
from tablestage.runtime.play.table.turns import Turns


class Dispatching(Tables):
    async def dispatch(self, step: Step, acts: Sequence[Act], only: Sequence[Id] | None = None) -> list[Dispatch]:
        turns, play = self._turns(step.world), self._settings.play
        table, turn = turns.table, turns.current(step)
        actor = turn.input.subject
        if turn.input.directs:
            return _sent(turns, turn, briefed(turns, turn))
        if only is None and AGAIN in turn.steps:
            only = Again.model_validate_json(turn.steps[AGAIN]).cast
        if only is None:
            cast = reactors(table.state, actor, acts)[: play.max_reactions]
        else:
            here = {each.id for each in table.state.present(table.state.get(actor, Subject).place)}
            cast = [id for id in only if id in here and table.state.phase == "active"]
        narrated, idle = play.personas_read == "narrated", not turn.input.text.strip()
        return _sent(turns, turn, [slices.dispatch_of(table, id, actor, narrated=narrated, idle=idle) for id in cast])

    async def dispatch_spotlight(self, step: Step) -> list[Dispatch]:
        """A Persona who is to turn to the player who has waited longest, if one has waited long."""
        turns = self._turns(step.world)
        turn = turns.current(step)
        due = spotlight(turns.table.state, turn.input.subject) if self._settings.play.max_reactions else None
        return _sent(turns, turn, [slices.spotlight_of(turns.table, *due)] if due else [])

    async def dispatch_fighter(self, step: Step, due: Due) -> Dispatch:
        turns = self._turns(step.world)
        dispatch = slices.dispatch_of(turns.table, due.who, (*due.foes, due.who)[0], narrated=False, idle=False)
        return _sent(turns, turns.current(step), [dispatch])[0]

    async def prefixes(self, world: str, player: Id) -> list[Briefing]:
        """What the Personas near a player will be told next, as far as that is known."""
        table = self._turns(world).table
        speakers = slices.likely_speakers(table, player)[:3] if table.state.phase == "active" else []
        return [briefing_for(table.state, table.recall, scene_of(table.state, id)) for id in speakers]


def _sent(turns: Turns, turn: OpenTurn, dispatches: list[Dispatch]) -> list[Dispatch]:
    if dispatches:
        turn.cast += (each.briefing.name for each in dispatches)
        who = f"{dispatches[0].scene.actor.the} is" if len(dispatches) == 1 else "they are"
        state, thinker = turns.table.state, dispatches[0].scene.actor.id
        who = "someone is" if any(thinker in strangers_to(state, each) for each in state.players) else who
        turns.wait_for(turn, capitalised(f"{who} thinking"))
    return dispatches
