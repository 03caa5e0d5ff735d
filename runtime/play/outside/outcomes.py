"""How an agent's action stands, read from the messages that its sender has been shown, and so no sooner than those."""

from tablestage.proto import agents as a
from tablestage.proto import messages as m
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.outside.intents import STALE
from tablestage.runtime.play.outside.observing import events_in
from tablestage.runtime.play.table.turns import Turns
from tablestage.runtime.store.interface import Entry

_STATUSES: dict[str, a.Status] = {
    "completed": "completed", "refused": "refused", "asked": "refused", "failed": "interrupted",
    "interrupted": "interrupted",
}  # fmt: skip
_REASONS = (m.Refused.type, m.Error.type, m.Question.type)


def is_pending(turns: Turns, subject: Id, action_id: str) -> bool:
    mail, reader = turns.table.mail, turns.table.reader(subject)
    if (receipt := turns.receipt(subject, action_id)) is None:
        return False
    if receipt.turn in turns.open and not turns.open[receipt.turn].closed:
        return True
    if mail.ceiling(reader) is None:
        return False
    return all(each.key != m.Closed.type for each in _shown(turns, subject, action_id))


def outcome_of(turns: Turns, subject: Id, action_id: str) -> a.Outcome:
    outcome = a.Outcome(action_id=action_id, status="accepted", tick=turns.table.state.clock)
    if (receipt := turns.receipt(subject, action_id)) is None:
        return outcome.model_copy(update={"status": "refused", "reason": "You have sent no action with that id."})
    entries = _shown(turns, subject, action_id)
    effects = events_in(entries)
    outcome = outcome.model_copy(update={"turn": receipt.turn, "effects": effects})
    if is_pending(turns, subject, action_id):
        return outcome
    closed = (m.Frame.model_validate_json(each.body).payload["status"] for each in entries if each.key == m.Closed.type)
    status = _STATUSES[next(closed, None) or turns.table.store.entries("closed", turn=receipt.turn)[0].body]
    if any(each.payload.get("code") in (STALE, "stale_answer") for each in effects):
        status = "stale"
    reason = " ".join(each.text for each in effects if each.type in _REASONS and status != "completed")
    if status == "interrupted" and not reason:
        reason = "It was cut short."
    question = next((a.Question.model_validate(each.payload) for each in effects if each.type == m.Question.type), None)
    return outcome.model_copy(update={"status": status, "reason": reason, "question": question})


def _shown(turns: Turns, subject: Id, action_id: str) -> list[Entry]:
    mail, reader, receipt = turns.table.mail, turns.table.reader(subject), turns.receipt(subject, action_id)
    found: list[Entry] = []
    after = receipt.after if receipt else 0
    while receipt and (page := mail.after(reader, after)):
        found += (each for each in page if each.turn == receipt.turn)
        if any(each.key == m.Closed.type for each in found):
            break
        after = page[-1].number
    return found
