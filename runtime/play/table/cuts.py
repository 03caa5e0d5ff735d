"""Where a world's two logs stood when a turn ended, and what has happened since that a fork must still honour.

Turns in different places interleave, so a cut is a moment and not a set of turns: the moment that one turn closed.
"""

import json
from dataclasses import dataclass
from typing import Any

from tablestage.config.errors import UserError
from tablestage.proto import messages as m
from tablestage.runtime.kernel.things import Governance
from tablestage.runtime.play.table.studio import WITHHELD
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.store.interface import Entry, Logged, Record


@dataclass(frozen=True)
class Cut:
    """It holds nothing of the open world, which can play on while the fork is written."""

    world: str
    turn: int
    records: list[Record]
    log: list[Logged]
    first_seed: str
    revealed: tuple[str, ...]  # The seeds that the original's players know by now.
    governance: Governance  # The present one: rewinding the story doesn't rewind what the table has agreed.
    flagged_turns: frozenset[int]  # By flags raised since.
    flagged_messages: list[Entry]  # Those before the cut, whenever they were flagged.
    withheld_pictures: list[Entry]  # By flags raised since.
    late_prose: dict[int, str]  # Narration that arrived after the cut, by its turn.


def cut_at(table: Table, turn: int) -> Cut:
    """Turn 0 is the moment before the first line was typed."""
    log = table.store.log()
    return cut_after(table, log, *_end_of(table, log, turn), turn)


def cut_after(table: Table, log: list[Logged], length: int, head: int, turn: int = 0) -> Cut:
    """After so many entries of the table log, and so many events."""
    kept, later = log[:length], [each.entry for each in log[length:]]
    turns = {each.entry.turn for each in kept if each.entry.kind == "input"}
    flags = (json.loads(each.body) for each in later if each.kind == "audit" and each.key == m.SafetyFlag.type)
    hidings = ((each.entry.subject, _payload(each.entry)) for each in log if _is(each.entry, m.Hidden))
    flagged = {(who, n) for who, order in hidings if order.get("reason") == "flagged" for n in order["sequences"]}
    return Cut(
        world=table.name,
        turn=turn,
        records=list(table.store.records(upto=head)),
        log=kept,
        first_seed=table.store.dice_seed,
        revealed=table.state.revealed,
        governance=table.state.campaign.governance,
        flagged_turns=frozenset(turns.intersection(each for flag in flags for each in flag["arguments"]["turns"])),
        flagged_messages=[
            entry
            for each in kept
            if (entry := each.entry).kind == "message" and (entry.subject, entry.number) in flagged
        ],
        withheld_pictures=[each for each in later if each.kind == "audit" and each.key == WITHHELD],
        late_prose={each.turn: _payload(each)["text"] for each in later if each.turn in turns and _is(each, m.Prose)},
    )


def _end_of(table: Table, log: list[Logged], turn: int) -> tuple[int, int]:
    """The lengths of the table log and the journal."""
    inputs = [at for at, each in enumerate(log) if each.entry.kind == "input"]
    last = log[inputs[-1]].entry.turn if inputs else 0
    if not 0 <= turn <= last:
        raise UserError(f"The world {table.name!r} has no turn {turn}. Choose from 0, its start, to {last}.")
    if turn == 0:
        return (inputs[0], log[inputs[0]].journal_seq) if inputs else (len(log), table.journal.seq)
    end = next((at for at, each in enumerate(log) if (each.entry.kind, each.entry.turn) == ("closed", turn)), None)
    if end is None:
        raise UserError(f"Turn {turn} of {table.name!r} has not ended. Let it finish, or choose an earlier one.")
    head = log[end].journal_seq
    while end < len(log) and (log[end].entry.turn, log[end].journal_seq) == (turn, head):  # Its narration.
        end += 1
    return end, head


def _is(entry: Entry, payload: type[m.Payload]) -> bool:
    return entry.kind == "message" and entry.key == payload.type


def _payload(message: Entry) -> dict[str, Any]:
    return m.Frame.model_validate_json(message.body).payload
