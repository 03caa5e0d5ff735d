"""The life of a turn in the table log: input, attempts, steps, closed, and finished once narration is done.

What is in memory here is read back from that log when a table opens.
"""

import json
import math
import secrets
from collections.abc import Mapping, Sequence
from typing import Literal

from tablestage.config.settings import Play
from tablestage.inference.requests import Call
from tablestage.proto import messages as m
from tablestage.runtime.kernel.apply import LONG_WAIT
from tablestage.runtime.kernel.commands import Command
from tablestage.runtime.kernel.names import definite
from tablestage.runtime.kernel.things import Id, Subject
from tablestage.runtime.play.living.offstage import Offstage
from tablestage.runtime.play.outside.intents import STALE, Intent
from tablestage.runtime.play.reading.results import Reading
from tablestage.runtime.play.table.committing import commit_one
from tablestage.runtime.play.table.marshal import Marshal
from tablestage.runtime.play.table.orders import order_in
from tablestage.runtime.play.table.revising import Revising
from tablestage.runtime.play.table.table import Batch, Table
from tablestage.runtime.play.table.tickets import Closing, Committed, Input, OpenTurn, Receipt, Step, Superseded

MOST_TRIES = 2
MOST_WAITING = 16
_RECEIPTS_KEPT = 256
PLAYED = "played"  # The step after which only a fight is left to move on. It holds the turn's status.
FLAGGED = "flagged"  # A step of no turn. Its subject is the flag's mark, and its number the turn that it followed.
WHY = "why"  # The step that holds the refusal which ended an errand.

_STALE = "That question is no longer open, so the answer was not acted on. Say what you do, in full."
_QUEUED = "Your last turn is still running. This line is saved, and comes next."
_NUDGE = "The others have had the floor for a while. What does {} do?"
GAVE_UP = m.Error(code="turn_failed", text="The host failed twice at this turn. What you were shown stands; try again.")


class Turns:
    def __init__(self, table: Table, settings: Play) -> None:
        self.table, store = table, table.store
        self.last = table.last_turn()
        self.open: dict[int, OpenTurn] = {}
        self._receipts: dict[tuple[Id, str], Receipt] = {}
        self.revising, self.marshal = Revising(table), Marshal(table, settings)
        flags = store.entries("step", turn=0, key=FLAGGED, newest_first=True, limit=1)
        if flags and flags[0].number == self.last:  # Nobody has gone on since.
            self.marshal.stall(math.inf)
        self.offstage = Offstage(table, self.open)
        for entry in store.unfinished():
            steps = {step.key: step.body for step in store.entries("step", turn=entry.turn)}
            tries, closed = (len(store.entries(kind, turn=entry.turn)) for kind in ("begun", "closed"))
            self.open[entry.turn] = OpenTurn(Input.model_validate_json(entry.body), tries, steps, bool(closed))
        self.questions: dict[Id, tuple[str, str]] = {}
        for player in table.state.players:
            for entry in store.entries("question", subject=player, newest_first=True, limit=1):
                self.questions |= {player: (entry.key, entry.body)} if entry.key else {}

    def accept(
        self, subject: Id, input_id: str, line: m.PlayerInput, intent: Intent | None = None, later: bool = False
    ) -> int | m.Payload:
        """The turn's number, or what to tell the sender when there is no new turn."""
        if self.receipt(subject, input_id):
            return m.Accepted(input_id=input_id, text=line.text, repeat=True)
        self.table.store.must_have_room()
        self.table.mail.reveal(self.table.reader(subject))
        if self.marshal.is_stalled:
            self.marshal.stall(0)
        ahead = sum(
            each.input.subject == subject and not (each.closed or each.input.beat) for each in self.open.values()
        )
        if ahead >= MOST_WAITING:
            text = f"{MOST_WAITING} of your lines are already waiting. Send this one again when they are done."
            return m.Error(code="too_many_inputs", text=text, input_id=input_id)
        token, asked = self.questions.get(subject, ("", ""))
        answers = bool(line.token) and secrets.compare_digest((line.token or "").encode(), token.encode())
        stale = bool(line.token) and not answers
        accepted = Input(
            id=input_id,
            subject=subject,
            text=line.text,
            voice=line.voice,
            asked=Reading.model_validate_json(asked) if answers else None,
            intent=intent,
        )
        number = self.last = self.last + 1
        self._keep(subject, input_id, Receipt(number, self.table.mail.sequence(self.table.reader(subject))))
        self.open[number] = OpenTurn(accepted)
        with self.table.batch(number) as batch:
            batch.note("input", accepted.model_dump_json(), subject, input_id)
            batch.send(subject, m.Accepted(input_id=input_id, text=line.text, voice=line.voice))
            if intent and (intent.refused or intent.stale):
                why = m.Refused(text=intent.refused) if intent.refused else m.Error(code=STALE, text=intent.stale)
                self.end(batch, number, "refused", [why])
                return number
            if stale:
                self.end(batch, number, "refused", [m.Error(code="stale_answer", text=_STALE)])
                return number
            if (order := order_in(line.text)) and order.name == "ooc" and order.text:  # A note waits for no turn.
                batch.announce(m.Note(author=self.table.state.get(subject, Subject).name, text=order.text))
                self.end(batch, number, "completed", [])
                return number
            if token and (answers or not line.text.lstrip().startswith("/")):
                batch.note("question", subject=subject)
                del self.questions[subject]
            if ahead:
                batch.send(subject, m.Notice(text=_QUEUED))
            elif not later:  # Its first attempt can share this transaction.
                batch.note("begun")
                self.open[number].attempt, self.open[number].untried = 1, True
        return number

    def receipt(self, subject: Id, input_id: str) -> Receipt | None:
        if (subject, input_id) not in self._receipts:
            store, reader = self.table.store, self.table.reader(subject)
            for entry in store.entries("input", subject=subject, key=input_id):
                first = store.entries("message", subject=reader, turn=entry.turn, limit=1)
                self._keep(subject, input_id, Receipt(entry.turn, first[0].number - 1 if first else 0))
        return self._receipts.get((subject, input_id))

    def question(self, token: str, asked: str) -> m.Question:
        ask = Reading.model_validate_json(asked).ask
        assert ask is not None
        things = self.table.state.things
        options = [definite(things[id]) for id in ask.options[:12] if id in things]
        return m.Question(text=ask.text, token=token, options=["yes", "no"] if ask.act and not ask.role else options)

    def begin(self, number: int) -> OpenTurn | None:
        turn = self.open.get(number)
        if turn is None or turn.closed:
            return None
        if turn.untried:
            turn.untried = False
            return turn
        if turn.attempt >= MOST_TRIES:
            self.close(number, Closing("failed", [GAVE_UP]))
            return None
        turn.attempt += 1
        with self.table.batch(number) as batch:
            batch.note("begun")
        return turn

    def current(self, step: Step) -> OpenTurn:
        turn = self.open.get(step.turn)
        if turn is None or turn.closed or turn.attempt != step.attempt:
            raise Superseded
        return turn

    def commit(self, step: Step, name: str, commands: Sequence[Command], memos: Mapping[str, str]) -> Committed:
        """A command that may need a roll must come alone. `memos` are model results for a retry to reuse."""
        turn = self.current(step)
        if name in turn.steps:
            return Committed(turn.steps[name] == "committed")
        with self.table.batch(step.turn) as batch:
            _audit_cast(batch, turn)
            refusals = [refusal for command in commands if (refusal := commit_one(batch, turn, command))]
            if len(commands) == 1 and refusals and refusals[0].needs:
                return Committed(False, refusals[0].needs)
            if refusals and name.startswith("errand:"):
                memos = {**memos, WHY: str(refusals[0])}
            for key, body in {**memos, name: "refused" if refusals else "committed"}.items():
                if key not in turn.steps:
                    batch.note("step", turn.steps.setdefault(key, body), key=key)
        return Committed(not refusals)

    def beat(self, subject: Id) -> int:
        number = self.last = self.last + 1
        turn = self.open[number] = OpenTurn(
            Input(id="", subject=subject, text="", beat=True), steps={PLAYED: "completed"}
        )
        with self.table.batch(number) as batch:
            batch.note("input", turn.input.model_dump_json(), subject)
            batch.note("step", "completed", key=PLAYED)
        return number

    def close(self, number: int, closing: Closing, narrating: bool = False, *, for_now: bool = False) -> None:
        """With `for_now` the turn stays open, for a fight to be moved on in it."""
        turn, payloads, asked = self.open[number], closing.payloads, closing.asked
        subject = turn.input.subject
        with self.table.batch(number) as batch:
            _audit_cast(batch, turn)
            for command in closing.last_words:
                commit_one(batch, turn, command)
            record_calls(batch, closing.calls)
            if asked and asked.ask:
                token, body = self.questions[subject] = secrets.token_urlsafe(12), asked.model_dump_json()
                batch.note("question", body, subject, token)
                payloads = [*payloads, self.question(token, body)]
            for payload in payloads:
                if isinstance(payload, m.Question | m.Refused | m.Error):
                    batch.audit(
                        "play agent", payload.type, {"text": payload.text}, repr(turn.input.text), closing.status
                    )
            if not for_now:
                self._nudge(batch, turn)
                self.end(batch, number, closing.status, payloads, narrating)
                return
            for payload in payloads:
                batch.send(subject, payload)
            if PLAYED not in turn.steps:
                batch.note("step", turn.steps.setdefault(PLAYED, closing.status), key=PLAYED)

    def finish(self, number: int, prose: str | None, calls: Sequence[Call], *, tried: bool) -> None:
        turn = self.open.get(number)
        if turn is None or not turn.closed:
            return
        with self.table.batch(number) as batch:
            record_calls(batch, calls)
            # Its turn may have been taken back while it was being written.
            if prose and all(
                self.table.journal.stands(each.number)
                for each in self.table.store.entries("events", turn=number, limit=1)
            ):
                batch.send(turn.input.subject, m.Prose(text=prose))
            self._narrated(batch, number, "shown" if prose else "rejected" if tried else "skipped")

    def interrupt(self, batch: Batch) -> None:
        """Ends every open turn and question, so that nothing more of theirs can commit."""
        while self.questions:
            batch.note("question", subject=self.questions.popitem()[0])
        for number, turn in list(self.open.items()):
            batch.turn = number
            if turn.closed:
                self._narrated(batch, number, "skipped")
            else:
                self.end(batch, number, "interrupted", [])

    def end(
        self, batch: Batch, number: int, status: m.TurnStatus, payloads: Sequence[m.Payload], narrating: bool = False
    ) -> None:
        turn = self.open[number]
        closed = m.Closed(input_id=turn.input.id, status=status, narrating=narrating)
        for payload in () if turn.input.beat else (*payloads, closed):
            batch.send(turn.input.subject, payload)
        batch.note("closed", status)
        turn.closed, turn.waiting = True, ""
        if not narrating:
            batch.note("finished")
            del self.open[number]

    def wait_for(self, turn: OpenTurn, what: str) -> None:
        turn.waiting = what
        self.table.mail.wake()

    def waiting(self, reader: Id) -> m.Waiting:
        """A reader hears of another's turn only when it is being played where they are."""
        state = self.table.state
        place = state.get(reader, Subject).place if reader in state.players else None
        held = self.table.mail.ceiling(self.table.reader(reader)) is not None
        for turn in () if held else sorted(self.open.values(), key=lambda turn: turn.input.subject != reader):
            actor = state.get(turn.input.subject, Subject)
            if turn.waiting and (actor.id == reader or (place and actor.place == place and PLAYED in turn.steps)):
                return m.Waiting(text=turn.waiting)
            if turn.waiting and place and actor.place == place:
                return m.Waiting(text=turn.waiting, actor=actor.name)
        return m.Waiting(text="")

    def _keep(self, subject: Id, input_id: str, receipt: Receipt) -> None:
        self._receipts[subject, input_id] = receipt
        if len(self._receipts) > _RECEIPTS_KEPT:
            del self._receipts[next(iter(self._receipts))]

    def _narrated(self, batch: Batch, number: int, outcome: Literal["shown", "rejected", "skipped"]) -> None:
        turn = self.open.pop(number)
        batch.send(turn.input.subject, m.Narrated(input_id=turn.input.id, outcome=outcome))
        batch.note("finished")

    def _nudge(self, batch: Batch, turn: OpenTurn) -> None:
        state = self.table.state
        for player in state.party():
            if 0 <= state.minds[player.id].waited - LONG_WAIT < len(turn.verbs) and not state.fight_of(player.id):
                batch.send(player.id, m.Notice(text=_NUDGE.format(player.name)))


def _audit_cast(batch: Batch, turn: OpenTurn) -> None:
    if turn.cast:
        reason = "they were addressed or provoked" if turn.verbs else "the player let them go on"
        batch.audit("play agent", "dispatch", {"personas": turn.cast}, reason, "dispatched")
        turn.cast = []


def record_calls(batch: Batch, calls: Sequence[Call]) -> None:
    for call in calls:
        batch.note("call", json.dumps(vars(call)), key=call.lane)
