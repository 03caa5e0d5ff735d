"""An agent's structured act as a reading. No model is asked, and the checks on a typed line still apply."""

from tablestage.proto import messages as m
from tablestage.runtime.play.outside.intents import STALE, Intent
from tablestage.runtime.play.reading.actions import act_of
from tablestage.runtime.play.reading.results import Reading
from tablestage.runtime.play.table.tickets import View
from tablestage.runtime.play.turn import Turn


async def reading_of(turn: Turn, intent: Intent, view: View) -> Reading | None:
    """None when it is turned down, with the reason among the turn's notices."""
    act = intent.act
    assert act is not None
    if not intent.action:
        return Reading(written=act.written, acts=(act,))
    action = next((each for each in (await turn.repertoire(act.actor)).actions if each.id == intent.action), None)
    if turn.rules_error:
        turn.refuse_for(turn.rules_error)
    elif action is None or action.unavailable:
        why = action.unavailable if action else "That is no longer one of your actions."
        turn.notices.append(m.Error(code=STALE, text=why) if intent.was_available else m.Refused(text=why))
    else:
        return Reading(acts=(act_of(action, act.actor, act.targets[: action.most_targets]),))
    return None
