"""Where a world's two logs stood when a turn ended, and what has happened since that a fork must still honour.

Turns in different places interleave, so a cut is a moment and not a set of turns: the moment that one turn closed.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from tablestage.config.errors import UserError
from tablestage.proto import messages as m
from tablestage.runtime.kernel.things import Governance, Id
from tablestage.runtime.play.table.studio import WITHHELD
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.store.interface import Entry, Lengths, Logged, Store
from tablestage.runtime.store.paging import paged


@dataclass(frozen=True)
class Cut:
    """Logs only grow, so the original can play on while these stretches of it are read."""

    original: Store
    turn: int
    kept: Lengths
    whole: Lengths
    revealed: tuple[str, ...]  # The seeds that the original's players know by now.
    governance: Governance  # The present one: rewinding the story doesn't rewind what the table has agreed.


@dataclass
class Since:
    """What the original's later entries mean for a copy of its earlier ones."""

    flagged_turns: set[int] = field(default_factory=set)
    flagged_messages: set[tuple[str, int]] = field(default_factory=set)  # By reader and number.
    withheld_pictures: list[Entry] = field(default_factory=list)
    late_prose: dict[int, str] = field(default_factory=dict)  # Narration that came after the cut, by its turn.

    @classmethod
    def of(cls, copy: Table, later: Iterable[Logged]) -> "Since":
        """Nothing may have been added to the copy yet."""
        since, last = cls(), copy.last_turn()
        for entry in (each.entry for each in later):
            if (entry.kind, entry.key) == ("audit", m.SafetyFlag.type):
                since.flagged_turns.update(n for n in json.loads(entry.body)["arguments"]["turns"] if n <= last)
            elif (entry.kind, entry.key) == ("audit", WITHHELD):
                since.withheld_pictures.append(entry)
            elif _is(entry, m.Hidden) and (order := _payload(entry)).get("reason") == "flagged":
                latest = copy.mail.sequence(Id(entry.subject))
                since.flagged_messages.update((entry.subject, n) for n in order["sequences"] if n <= latest)
            elif _is(entry, m.Prose) and entry.turn <= last:
                since.late_prose[entry.turn] = _payload(entry)["text"]
        return since


def cut_at(table: Table, turn: int) -> Cut:
    """Turn 0 is the moment before the first line was typed."""
    state = table.state
    return Cut(table.store, turn, _end_of(table, turn), table.store.lengths, state.revealed, state.campaign.governance)


def _end_of(table: Table, turn: int) -> Lengths:
    store, last = table.store, table.last_turn()
    if not 0 <= turn <= last:
        raise UserError(f"The world {table.name!r} has no turn {turn}. Choose from 0, its start, to {last}.")
    if turn == 0:
        first = store.position("input")
        return Lengths(store.log(first - 1, first)[0].journal_seq, first - 1) if first else store.lengths
    if (end := store.position("closed", turn)) is None:
        raise UserError(f"Turn {turn} of {table.name!r} has not ended. Let it finish, or choose an earlier one.")
    head, later = store.log(end - 1, end)[0].journal_seq, paged(store.log, store.lengths.entries, end)
    narration = takewhile(lambda each: (each.entry.turn, each.journal_seq) == (turn, head), later)
    return Lengths(head, end + sum(1 for _ in narration))


def _is(entry: Entry, payload: type[m.Payload]) -> bool:
    return entry.kind == "message" and entry.key == payload.type


def _payload(message: Entry) -> dict[str, Any]:
    return m.Frame.model_validate_json(message.body).payload
