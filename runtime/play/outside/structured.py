"""An agent's structured act as a reading. No model is asked, and the checks on a typed line still apply."""

from tablestage.proto import messages as m
from tablestage.runtime.kernel.commands import Act
from tablestage.runtime.play.outside.intents import STALE, Intent
from tablestage.runtime.play.reading.actions import act_of, action_in
from tablestage.runtime.play.reading.clauses import as_deed, as_gesture, clause_of
from tablestage.runtime.play.reading.grounding import Grounds
from tablestage.runtime.play.reading.results import Reading
from tablestage.runtime.play.table.tickets import View
from tablestage.runtime.play.turn import Turn


async def reading_of(turn: Turn, intent: Intent, view: View) -> Reading | None:
    """None when it is turned down, with the reason among the turn's notices."""
    act = intent.act
    assert act is not None
    if act.verb in ("emote", "attempt"):
        return await _in_words(turn, act, view)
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


async def _in_words(turn: Turn, act: Act, view: View) -> Reading | None:
    """A gesture can't claim a deed, and a ruling can't stand in for one of the rules' actions."""
    scene, verbs = view.scene, list(view.verbs)
    clause = clause_of(act.text, scene)
    deeds = [each for each in verbs if each.verb not in ("look", "wait", "attempt", "emote", "say")]
    if not clause.words:
        why = "Say what you do."
    elif action_in(clause, scene, verbs, await turn.repertoire(act.actor)):
        why = "That is for the rules. Choose one of their actions, if you have one for it."
    elif act.verb == "emote" and Grounds(clause, scene, deeds, act.text).shows_an_act():
        why = "That is more than a gesture. Choose its verb, or send it as prose."
    else:
        text = as_gesture(clause, scene.actor.pronoun) if act.verb == "emote" else as_deed(clause, verbs)
        return Reading(written=act.written, acts=(act.model_copy(update={"text": text}),))
    turn.notices.append(m.Refused(text=why))
    return None
