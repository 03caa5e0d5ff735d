"""What the World does when a reader raises a safety flag."""

import math

from tablestage.runtime.play.table.safety import raise_flag
from tablestage.runtime.play.table.studio import Studio
from tablestage.runtime.play.table.turns import FLAGGED


class Flagging(Studio):
    async def flag(self, world: str, turn: int | None, topic: str | None, mark: str = "") -> bool:
        """False for a repeat: a flag with this `mark` has been raised before. A mark must not tell who sent it."""
        turns = self._turns(world)
        if mark and turns.table.store.entries("step", turn=0, key=FLAGGED, subject=mark, limit=1):
            return False
        running = [number for number, each in turns.open.items() if each.waiting]
        with turns.table.batch(0) as batch:
            batch.note("step", subject=mark, key=FLAGGED, number=turns.last)
            self._withdraw_pictures(batch, turn)
            raise_flag(batch, sorted({*running, *filter(None, [turn])}), topic)
            turns.interrupt(batch)
        turns.table.mail.reveal(None)
        turns.marshal.stall(math.inf)  # A stopped fight goes on only when a player does.
        return True
