"""Carries out a table command when its turn comes. All close their turn but `/again`, which needs the play agent."""

import regex

from tablestage.proto import messages as m
from tablestage.runtime.play.portrayal import fault_in
from tablestage.runtime.play.table import deeds
from tablestage.runtime.play.table.evenings import end_evening
from tablestage.runtime.play.table.orders import Order
from tablestage.runtime.play.table.passages import AGAIN
from tablestage.runtime.play.table.revising import NotNow
from tablestage.runtime.play.table.table import Batch
from tablestage.runtime.play.table.turns import Turns

_NUMBERED = regex.compile(r"(?:#(\d{1,12})\b\s*)?(.*)", regex.DOTALL)


def obey(turns: Turns, number: int, order: Order) -> None:
    turn, revising = turns.open[number], turns.revising
    subject, running = turn.input.subject, {other for other, each in turns.open.items() if not each.closed}
    with turns.table.batch(number) as batch:
        narrating = False
        try:
            match order.name:
                case "again":
                    turn.steps[AGAIN] = revising.again(batch, subject, order.text, running).model_dump_json()
                    return
                case "undo":
                    revising.undo(batch, subject, running)
                case "yes" | "no":
                    revising.consent(batch, subject, agrees=order.name == "yes")
                case "end":
                    end_evening(batch, subject)
                case "reword":
                    narrating = _reword(turns, batch, order.text)
                case _:
                    raise NotNow("Put the note after it: /ooc back in five minutes.")
        except NotNow as refused:
            turns.end(batch, number, "refused", [m.Refused(text=str(refused))])
        else:
            turns.end(batch, number, "completed", [], narrating)


def _reword(turns: Turns, batch: Batch, text: str) -> bool:
    """Whether the model is to write the wording."""
    turn, parts = turns.open[batch.turn], _NUMBERED.match(text)
    assert parts is not None
    deed = deeds.deed_of(turns.table, turn.input.subject, int(parts[1]) if parts[1] else None)
    if not parts[2]:
        turn.deed = deed
        return True
    if fault := fault_in(parts[2], deed):
        raise NotNow(f"You can change the wording of “{deed.plain}”, and not the outcome: {fault}.")
    deeds.reword(batch, deed, parts[2], edited=True)
    return False
