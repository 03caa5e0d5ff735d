"""One turn, read back from the table log for the operator."""

import json
from dataclasses import dataclass
from datetime import datetime

from pydantic import ValidationError

from tablestage.config.errors import UserError
from tablestage.proto import dev
from tablestage.proto import messages as m
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.table.passages import Passage
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.play.table.tickets import Input
from tablestage.runtime.store.interface import Entry, Kind
from tablestage.runtime.store.journal import EVENT


@dataclass(frozen=True)
class TurnLine:
    turn: int
    who: str
    text: str | None  # None if it has been flagged or taken back.
    status: str


def latest_lines(table: Table, most: int) -> list[TurnLine]:
    """The newest first."""
    lines = []
    for entry in table.store.entries("input", newest_first=True, limit=most):
        typed, passage = _typed(entry), Passage.of(table, entry.turn)
        text = None if any(map(table.mail.is_hidden, passage.lines)) else typed.text
        lines.append(TurnLine(entry.turn, _name(table, typed.subject), text, _status(passage)))
    return lines


def turn_report(table: Table, turn: int | None) -> dev.TurnReport:
    inputs = table.store.entries("input", turn=turn, newest_first=True, limit=1)
    if not inputs:
        raise UserError(f"The world {table.name!r} has no turn {turn or 'yet'}.")
    typed, passage = _typed(inputs[0]), Passage.of(table, inputs[0].turn)
    calls, shown = [json.loads(each.body) for each in _of(passage, "call")], _shown(passage)
    return dev.TurnReport(
        world=table.name,
        turn=inputs[0].turn,
        subject=_name(table, typed.subject),
        text=typed.text,
        status=_status(passage),
        attempts=len(_of(passage, "begun")),
        seconds=next((each.seconds for each in shown if each.type == m.Closed.type), None),
        calls=[
            dev.ModelCall.model_validate(call | {"seconds": max(0, call["ended"] - call["started"])}) for call in calls
        ],
        steps={each.key: each.body for each in _of(passage, "step")},
        events=[EVENT.dump_python(event, mode="json", exclude_none=True) for event in passage.events()],
        audit=[json.loads(each.body) for each in _of(passage, "audit")],
        shown=shown,
    )


def _typed(entry: Entry) -> Input:
    try:
        return Input.model_validate_json(entry.body)
    except ValidationError:
        return Input(id=entry.key, subject=Id(entry.subject), text="(This line can't be read.)")


def _shown(passage: Passage) -> list[dev.Shown]:
    table, entries = passage.table, _of(passage, "message")
    frames = [m.Frame.model_validate_json(entry.body) for entry in entries]
    times = [datetime.fromisoformat(str(frame.timestamp)) for frame in frames]
    return [
        dev.Shown(
            reader=_name(table, Id(entry.subject)),
            type=frame.type,
            seconds=(sent - times[0]).total_seconds(),
            hidden=table.mail.is_hidden(entry),
            payload=frame.payload,
        )
        for entry, frame, sent in zip(entries, frames, times, strict=True)
    ]


def _of(passage: Passage, kind: Kind) -> list[Entry]:
    return [entry for entry in passage.entries if entry.kind == kind]


def _status(passage: Passage) -> str:
    return next((entry.body for entry in _of(passage, "closed")), "open")


def _name(table: Table, id: Id) -> str:
    return table.state.things[id].name if id in table.state.things else id
