"""The play agent's part in a director's turn: a member's own acts, one at a time, until done or refused."""

from tablestage.inference.requests import ModelError
from tablestage.proto import messages as m
from tablestage.runtime.play.personas.reactions import react
from tablestage.runtime.play.table.tickets import Closing, Step
from tablestage.runtime.play.turn import Turn
from tablestage.runtime.rules.engine import EngineError

_STANDS = m.Notice(text="The request stands, for them to take up in their own way.")


async def run_errand(turn: Turn) -> bool | Step:
    worlds, trouble = turn.crew.worlds, ""
    while isinstance(next_up := await worlds.errand(turn.step, trouble), tuple):
        try:
            await turn.crew.referee.commit(turn.step, *next_up, {})
        except EngineError as error:
            trouble = str(error)
    if next_up:
        return await worlds.close(turn.step, next_up)
    try:
        await react(turn, (), has_company=False)
    except ModelError as error:
        turn.errors.append(error)
    errors = turn.complaints()
    closing = Closing("failed" if errors else "completed", [_STANDS, *errors], turn.held, turn.calls)
    return await worlds.close(turn.step, closing)
