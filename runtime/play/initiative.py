"""The turn clock's part in a fight: it plays everything between one player's turn and the next, with no model.

A Persona's turn is handed to the play agent. What is due is read from the state, so a restart goes on at the same turn.
"""

from dataclasses import dataclass

from tablestage.proto import messages as m
from tablestage.runtime.kernel.commands import Pass, Proceed
from tablestage.runtime.play.agent import PlayAgent
from tablestage.runtime.play.reading.actions import act_of
from tablestage.runtime.play.referee import Referee
from tablestage.runtime.play.table.tickets import Due, Step, Superseded
from tablestage.runtime.rules.engine import EngineError

MOST_STEPS = 400  # In one go. The clock takes up whatever is left.


@dataclass(frozen=True)
class Initiative:
    referee: Referee
    agent: PlayAgent

    async def run(self, step: Step) -> bool:
        """Closes the turn. Whether narration may be due."""
        worlds, stalled = self.referee.worlds, None
        try:
            try:
                for _ in range(MOST_STEPS):
                    if (due := await worlds.due(step)) is None:
                        break
                    await self._take(step, due)
            except EngineError as error:
                stalled = m.Error(code="rules_engine", text=f"{error} The fight waits for it.")
            return await worlds.conclude(step, stalled)
        except Superseded:
            return True

    async def _take(self, step: Step, due: Due) -> None:
        if due.kind == "rules":
            await self.referee.commit(step, due.key, Proceed(place=due.place), {})
            return
        if due.kind == "persona":
            await self.agent.fight(step, due)
        elif due.kind == "creature" and await self._strike(step, due):
            return
        await self.referee.worlds.commit(step, f"{due.key}:pass", [Pass(who=due.who, told=due.told)], {})

    async def _strike(self, step: Step, due: Due) -> bool:
        stage = await self.referee.worlds.stage(step.world, due.who)
        actions = (await self.referee.resolver.repertoire(stage)).actions if stage and due.foes else ()
        ready = [each for each in actions if not each.unavailable]
        # What is out of reach even after its move is refused. It tries its next best, and last of all a dash.
        tries = [*(each for each in ready if each.aim == "foe"), *(each for each in ready if each.extra_feet)]
        for number, action in enumerate(tries):
            act = act_of(action, due.who, due.foes[: action.most_targets])
            if await self.referee.commit(step, f"{due.key}:{number}", act, {}):
                return True
        return False
