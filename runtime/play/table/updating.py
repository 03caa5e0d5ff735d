"""Previews an update, and carries out the one that was previewed."""

import hashlib
import json
from itertools import dropwhile

from tablestage.config.errors import UserError
from tablestage.proto import messages as m
from tablestage.runtime.content.editions import founded_by
from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.commands import Refusal, Update
from tablestage.runtime.kernel.decide import decide
from tablestage.runtime.kernel.editions import Edition
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Frozen, Id
from tablestage.runtime.kernel.updating.merging import update
from tablestage.runtime.play.recall import Recall
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.store.journal import EVENT

_TOLD = m.Notice(text="The operator has updated the world from its pack.")


class Preview(Frozen):
    brought: tuple[str, ...]
    left: tuple[str, ...]
    follows: tuple[str, ...]  # What the update sets off.
    token: str  # Stands for the pack's content and for every line above.
    applied: bool = False


def run_update(table: Table, pack: Edition, token: str | None) -> Preview:
    """Without a token it changes nothing."""
    state = table.state
    command = Update(by="operator", source="world update", base=_base(table), pack=pack, played=_played(table))
    events = decide(state, command)
    if isinstance(events, Refusal):
        raise UserError(f"The world {table.name!r} can't be updated. {events}")
    ledger, follows = update(Frame(state.draft()), command), _follows(state, events)
    said = json.dumps([ledger.brought, ledger.left, follows, pack.model_dump(mode="json")])
    preview = Preview(
        brought=tuple(ledger.brought),
        left=tuple(ledger.left),
        follows=follows,
        token=hashlib.sha256(said.encode()).hexdigest()[:12],
    )
    if token is None or not preview.brought:
        return preview
    if token != preview.token:
        raise UserError("The pack or the world has changed since that preview, so nothing was done. Preview it again.")
    with table.batch(0) as batch:
        batch.announce(_TOLD)
        batch.carry_out(events)
        arguments = {"pack": pack.campaign.pack, "brought": preview.brought, "left": preview.left}
        batch.audit("operator", "update", arguments, f"preview {token}", "committed")
    table.recall = Recall(table.state)  # It has indexed the facts' old words.
    return preview.model_copy(update={"applied": True})


def _base(table: Table) -> Edition:
    for latest in reversed(list(table.store.records(starting='{"type":"updated"'))):
        return e.Updated.model_validate_json(latest.body).edition
    activated = next((each.seq for each in table.store.records(starting='{"type":"activated"')), None)
    return founded_by(EVENT.validate_json(each.body) for each in table.store.records(0, activated))


def _played(table: Table) -> frozenset[Id]:
    return frozenset(
        json.loads(record.body)[key]
        for kind, key in (("moved", "who"), ("latch_set", "thing"))
        for record in table.store.records(starting=f'{{"type":"{kind}"')
        if table.journal.stands(record.seq)
    )


def _follows(state: State, events: list[e.Event]) -> tuple[str, ...]:
    events = list(dropwhile(lambda each: not isinstance(each, e.Updated), events))
    lines = [f"The encounter `{each.trigger}` happens." for each in events if isinstance(each, e.Fired)]
    if any(isinstance(each, e.FightSet) and each.fight and not state.fight_at(each.place) for each in events):
        lines.append("A fight starts.")
    return (*lines, *(f"The story ends: {each.ending}." for each in events if isinstance(each, e.Ended)))
