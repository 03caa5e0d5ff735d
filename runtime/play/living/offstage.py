"""The World's part in off-screen work.

A gap's steps come after the turn that opened it. A leader's answer waits in the table log until the council that needs
it, a fictional day after it was asked for. A person's line waits neither for the rest of a gap nor for a leader.
"""

import asyncio
import json
from collections.abc import Mapping

from tablestage.runtime.kernel.agenda import BUDGET, due, sitting_of
from tablestage.runtime.kernel.commands import Live
from tablestage.runtime.kernel.life import Sitting
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.living.questions import Answer, Question, question_for
from tablestage.runtime.play.table.passages import latest_turns
from tablestage.runtime.play.table.table import Batch, Table
from tablestage.runtime.play.table.tickets import OpenTurn

SLICE = 8  # Steps in one transaction, between which the World serves other calls.

_TOO_LATE = "The next line came before the model had answered."


class Offstage:
    def __init__(self, table: Table, turns: Mapping[int, OpenTurn]) -> None:
        self._table, self._turns = table, turns
        self._answered: tuple[Sitting, ...] = ()  # So that a quiet turn asks the store nothing.

    @property
    def is_stirring(self) -> bool:
        return due(self._table.state) is not None or bool(self._unanswered())

    def questions(self) -> list[Question]:
        return [question_for(self._table.state, each) for each in self._unanswered()]

    async def catch_up(self) -> list[Question]:
        """A line has come. Where people play, one slice goes before it, so that haste can't stop the world.

        Where only agents play, the whole gap does, and this returns the questions that hold it up. So timing can't
        change a batch's story.
        """
        if not self._is_due(BUDGET):
            return []
        if all(each.controller == "agent" for each in self._table.state.party()):
            await self.work()
            return self.questions() if self._is_due(BUDGET) and self._awaited() else []
        if late := self._awaited():
            with self._table.batch(0) as batch:
                self.record(batch, Answer(late.key, failure=_TOO_LATE))
        self._work(SLICE, BUDGET)
        return []

    async def work(self, budget: int | None = BUDGET) -> None:
        while not self._table.spoiled and self._work(SLICE, budget):
            await asyncio.sleep(0)

    def finish_gap(self) -> None:
        """In one go, for a world that nobody is at."""
        self._work(BUDGET, BUDGET)

    def record(self, batch: Batch, answer: Answer) -> None:
        """The first answer to a question stands, also when its turn is taken back and played again."""
        state = self._table.state
        for sitting in (each for each in self._unanswered() if each.key == answer.key):
            leader, institution = state.things[sitting.leader].name, state.things[Id(sitting.council)].name
            result = f"yesterday's priorities stand: {answer.failure}" if answer.failure else "chosen"
            arguments = {"institution": institution, "priorities": answer.choice}
            batch.audit(leader, "set priorities", arguments, "its daily council", result)
            batch.turn = 0  # It is no turn's step.
            batch.note("step", json.dumps(answer.choice), key=f"council:{answer.key}")

    def _work(self, most: int, budget: int | None) -> bool:
        """Whether there may be more to do."""
        table = self._table
        if not self._is_due(budget) or self._next(budget) is None:
            return False
        # The steps belong to the turn that made them due, so they are taken back or flagged with it.
        with table.batch((0, *latest_turns(table))[-1]) as batch:
            for _ in range(most):
                if (step := self._next(budget)) is None or batch.run(step):
                    return False
        return True

    def _is_due(self, budget: int | None) -> bool:
        """Nobody walks off in the middle of a turn."""
        under_way = (not each.closed and (each.steps or each.waiting) for each in self._turns.values())
        return due(self._table.state, budget) is not None and not any(under_way)

    def _next(self, budget: int | None) -> Live | None:
        if (name := due(self._table.state, budget)) is None:
            return None
        choice = self._choice(sitting) if (sitting := sitting_of(self._table.state, name)) else ()
        return None if choice is None else Live(choice=choice)

    def _awaited(self) -> Sitting | None:
        """The sitting whose answer the next step lacks."""
        sitting = sitting_of(self._table.state, due(self._table.state))
        return sitting if sitting and self._choice(sitting) is None else None

    def _unanswered(self) -> list[Sitting]:
        state = self._table.state
        if state.sittings is self._answered or state.phase != "active":
            return []
        waiting = [each for each in state.sittings if self._choice(each) is None]
        self._answered = () if waiting else state.sittings
        return waiting

    def _choice(self, sitting: Sitting) -> tuple[str, ...] | None:
        stored = self._table.store.entries("step", turn=0, key=f"council:{sitting.key}", limit=1)
        return tuple(json.loads(stored[0].body)) if stored else None
