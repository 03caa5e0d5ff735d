"""The World's calls for off-screen work."""

from collections.abc import Sequence

from tablestage.runtime.kernel.agenda import BUDGET
from tablestage.runtime.play.living.questions import Answer, Question
from tablestage.runtime.play.table.tables import Tables
from tablestage.runtime.play.table.turns import record_calls


class Backstage(Tables):
    async def stir(self, world: str, answers: Sequence[Answer], whole: bool) -> list[Question]:
        """Stores the answers, does what is due, and returns what is still to be asked. `whole` lifts the budget."""
        turns = self._turns(world)
        for answer in answers:
            with turns.table.batch(turns.last) as batch:
                record_calls(batch, answer.calls)
                turns.offstage.record(batch, answer)
        await turns.offstage.work(None if whole else BUDGET)
        return self._turns(world).offstage.questions()
