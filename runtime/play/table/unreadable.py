"""What can't be read in a table log.

An open turn's input would keep its whole table from opening. So it is set aside, and closed.
"""

import json
from typing import get_args

import structlog
from pydantic import ValidationError

from tablestage.proto import messages as m
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.reading.results import Reading
from tablestage.runtime.play.table.passages import AGAIN, Again
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.play.table.tickets import Input
from tablestage.runtime.store.asides import SetAside
from tablestage.runtime.store.interface import Entry, Kind, Logged
from tablestage.runtime.store.shelf import Shelf

_KINDS = frozenset(get_args(Kind))
_TOLD = "The host could not read this line back, and has set it aside. What you were shown stands; send it again."

log = structlog.get_logger()


def is_whole(logged: Logged) -> bool:
    """Whether a copy can play on with it. An input or a message has its own remedy."""
    entry = logged.entry
    if entry.kind not in _KINDS or None in (logged.journal_seq, *vars(entry).values()):
        return False
    try:
        match entry.kind:
            case "audit":
                return "arguments" in json.loads(entry.body)
            case "events":
                return int(entry.body) >= 0
            case "question" if entry.key:
                return Reading.model_validate_json(entry.body).ask is not None
            case "step" if entry.key == AGAIN:
                return bool(Again.model_validate_json(entry.body).turns)
            case _:
                return True
    except (ValueError, TypeError):
        return False


def set_aside_unreadable(table: Table, shelf: Shelf | None) -> None:
    """A copy needs no shelf: its original has the turn."""
    for entry in table.store.unfinished():
        if reason := _fault_in(table, entry):
            log.warning("an open turn can't be read, and is set aside", world=table.name, turn=entry.turn)
            held = table.store.entries(None, turn=entry.turn)
            aside = SetAside(world=table.name, turn=entry.turn, reason=reason, entries=[vars(each) for each in held])
            if shelf:
                shelf.set_aside(table.name, entry.turn, aside.model_dump_json(indent=2))
            _close(table, entry, reason, was_closed=any(each.kind == "closed" for each in held))


def _fault_in(table: Table, entry: Entry) -> str | None:
    try:
        subject = Input.model_validate_json(entry.body).subject
    except ValidationError as invalid:
        first = invalid.errors()[0]
        return f"{'.'.join(map(str, first['loc'])) or 'input'}: {first['msg']}"
    return None if subject in table.state.minds else "subject: there is no such subject"


def _close(table: Table, entry: Entry, reason: str, *, was_closed: bool) -> None:
    told: list[m.Payload] = [m.Narrated(input_id=entry.key or "", outcome="skipped")]
    if not was_closed:
        error = m.Error(code="turn_set_aside", text=_TOLD, input_id=entry.key)
        told = [error, m.Closed(input_id=entry.key or "", status="failed")]
    with table.batch(entry.turn) as batch:
        for payload in told if entry.key and entry.subject in table.state.minds else ():  # A beat has no sender.
            batch.send(Id(entry.subject), payload)
        if not was_closed:
            batch.note("closed", "failed")
        batch.note("finished")
        batch.audit("host", "set_aside", {}, reason, "failed")
