"""The life of a turn in the table log: input, attempts, steps, closed, and finished once narration is done.

What is in memory here is read back from that log when a table opens.
"""

import json
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tablestage.inference.requests import Call
from tablestage.proto import messages as m
from tablestage.runtime.kernel.commands import Act, Command, Stake
from tablestage.runtime.kernel.events import Perceived
from tablestage.runtime.kernel.percepts import Percept
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.reading.results import Reading
from tablestage.runtime.play.table.table import Batch, Table
from tablestage.runtime.play.table.tickets import Closing, Committed, Input, Step, Superseded

MOST_TRIES = 2
MOST_WAITING = 16

_STALE = "That question is no longer open, so the answer was not acted on. Say what you do, in full."
READING = "Reading your line"
_QUEUED = "Your last turn is still running. This line is saved, and comes next."
GAVE_UP = m.Error(code="turn_failed", text="The host failed twice at this turn. What you were shown stands; try again.")


@dataclass
class OpenTurn:
    input: Input
    attempt: int = 0
    steps: dict[str, str] = field(default_factory=dict)
    closed: bool = False
    untried: bool = False  # Its attempt is stored, and nobody has taken it up.
    shown: list[Percept] = field(default_factory=list)  # For narration, which a restart may skip.
    verbs: list[str] = field(default_factory=list)


class Turns:
    def __init__(self, table: Table) -> None:
        self.table, store = table, table.store
        self.last = next((entry.turn for entry in store.entries("input", newest_first=True, limit=1)), 0)
        self.open: dict[int, OpenTurn] = {}
        for entry in store.unfinished():
            steps = {step.key: step.body for step in store.entries("step", turn=entry.turn)}
            tries, closed = (len(store.entries(kind, turn=entry.turn)) for kind in ("begun", "closed"))
            self.open[entry.turn] = OpenTurn(Input.model_validate_json(entry.body), tries, steps, bool(closed))
        self.questions: dict[Id, tuple[str, str]] = {}
        for player in table.state.players:
            for entry in store.entries("question", subject=player, newest_first=True, limit=1):
                self.questions |= {player: (entry.key, entry.body)} if entry.key else {}

    def accept(self, subject: Id, input_id: str, line: m.PlayerInput) -> int | m.Payload:
        """The turn's number, or what to tell the sender when there is no new turn."""
        if self.table.store.entries("input", subject=subject, key=input_id):
            return m.Accepted(input_id=input_id, text=line.text, repeat=True)
        ahead = sum(turn.input.subject == subject and not turn.closed for turn in self.open.values())
        if ahead >= MOST_WAITING:
            text = f"{MOST_WAITING} of your lines are already waiting. Send this one again when they are done."
            return m.Error(code="too_many_inputs", text=text, input_id=input_id)
        token, asked = self.questions.get(subject, ("", ""))
        answers = bool(line.token) and secrets.compare_digest((line.token or "").encode(), token.encode())
        stale = bool(line.token) and not answers
        accepted = Input(
            id=input_id, subject=subject, text=line.text, asked=Reading.model_validate_json(asked) if answers else None
        )
        number = self.last = self.last + 1
        self.open[number] = OpenTurn(accepted)
        with self.table.batch(number) as batch:
            batch.note("input", accepted.model_dump_json(), subject, input_id)
            batch.send(subject, m.Accepted(input_id=input_id, text=line.text))
            if stale:
                self._close(batch, number, "refused", [m.Error(code="stale_answer", text=_STALE)])
                return number
            if token and (answers or not line.text.lstrip().startswith("/")):
                batch.note("question", subject=subject)
                del self.questions[subject]
            if ahead:
                batch.send(subject, m.Notice(text=_QUEUED))
            else:  # It starts at once, so its first attempt can share this transaction.
                batch.note("begun")
                self.open[number].attempt, self.open[number].untried = 1, True
                self.table.show_waiting(subject, READING)
        return number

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
            self.table.show_waiting(turn.input.subject, READING)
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
            ok = True
            for command in commands:
                refusal = batch.run(command)
                if refusal and refusal.needs and len(commands) == 1:
                    return Committed(False, refusal.needs)
                own = isinstance(command, Act | Stake) and command.actor == turn.input.subject
                if refusal and own:
                    batch.send(turn.input.subject, m.Refused(text=str(refusal)))
                elif own and isinstance(command, Act):
                    turn.verbs.append(command.verb)
                ok &= refusal is None
            for key, body in {**memos, name: "committed" if ok else "refused"}.items():
                batch.note("step", turn.steps.setdefault(key, body), key=key)
        perceived = (event for event in batch.events if isinstance(event, Perceived))
        turn.shown += (event.percept for event in perceived if turn.input.subject in event.witnesses)
        return Committed(ok)

    def close(self, number: int, closing: Closing, narrating: bool = False) -> None:
        subject, payloads, asked = self.open[number].input.subject, closing.payloads, closing.asked
        with self.table.batch(number) as batch:
            for command in closing.last_words:
                batch.run(command)
            _record(batch, closing.calls)
            if asked and asked.ask:
                token, body = self.questions[subject] = secrets.token_urlsafe(12), asked.model_dump_json()
                batch.note("question", body, subject, token)
                payloads = [*payloads, m.Question(text=asked.ask.text, token=token)]
            self._close(batch, number, closing.status, payloads, narrating)

    def finish(self, number: int, prose: str | None, calls: Sequence[Call], *, tried: bool) -> None:
        turn = self.open.get(number)
        if turn is None or not turn.closed:
            return
        with self.table.batch(number) as batch:
            _record(batch, calls)
            if prose:
                batch.send(turn.input.subject, m.Prose(text=prose))
            narrated = m.Narrated(
                input_id=turn.input.id, outcome="shown" if prose else "rejected" if tried else "skipped"
            )
            batch.send(turn.input.subject, narrated)
            batch.note("finished")
        del self.open[number]

    def _close(
        self, batch: Batch, number: int, status: m.TurnStatus, payloads: Sequence[m.Payload], narrating: bool = False
    ) -> None:
        turn = self.open[number]
        for payload in (*payloads, m.Closed(input_id=turn.input.id, status=status, narrating=narrating)):
            batch.send(turn.input.subject, payload)
        batch.note("closed", status)
        turn.closed = True
        self.table.show_waiting(turn.input.subject, "")
        if not narrating:
            batch.note("finished")
            del self.open[number]


def _record(batch: Batch, calls: Sequence[Call]) -> None:
    for call in calls:
        batch.note("call", json.dumps(vars(call)), key=call.lane)
