"""Branches a world at the end of a turn. The original is only read.

A fork is the start of the original's two logs, and then whatever it takes to make that safe to play on from.
"""

import secrets
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, replace

from pydantic import ValidationError

from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.proto import messages as m
from tablestage.runtime.kernel.commands import Govern
from tablestage.runtime.kernel.things import Governance
from tablestage.runtime.play.table.cuts import Cut, Since, cut_at
from tablestage.runtime.play.table.reseeding import reseed
from tablestage.runtime.play.table.safety import raise_flag
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.play.table.turns import Turns
from tablestage.runtime.play.table.unreadable import set_aside_unreadable
from tablestage.runtime.store.interface import Entry, Logged
from tablestage.runtime.store.paging import paged
from tablestage.runtime.store.roster import Roster
from tablestage.runtime.store.shelf import Shelf

_CUT_SHORT = m.Notice(text="This line was still being played when the story was forked. What you were shown stands.")
_LOST = m.Notice(text="A message here was damaged in storage, and is lost.")


@dataclass(frozen=True)
class Forked:
    name: str
    turn: int
    keep_dice: bool
    interrupted: tuple[int, ...]  # Turns that were running or waiting at that moment.
    flagged: tuple[int, ...]  # Turns that have been flagged since, and are hidden in the fork too.

    @property
    def text(self) -> str:
        dice = "the same dice, so no player is admitted" if self.keep_dice else "new dice and the same players"
        notes = {"Cut short, being open then": self.interrupted, "Hidden, being flagged since": self.flagged}
        told = (f" {note}: turn {', '.join(map(str, turns))}." for note, turns in notes.items() if turns)
        return f"Made {self.name!r} from turn {self.turn}, with {dice}.{''.join(told)}"


def fork(settings: Settings, world: str, at: int, to: str | None = None, *, keep_dice: bool = False) -> Forked:
    """For a world that no host has open. Otherwise it raises `Busy`, and that host's `Office.fork` is the way."""
    with closing(Shelf.of(settings).open(world, patience=0)) as store:
        return write_fork(settings, cut_at(Table(store, world), at), to, keep_dice=keep_dice)


def write_fork(settings: Settings, cut: Cut, to: str | None, *, keep_dice: bool) -> Forked:
    shelf, original = Shelf.of(settings), cut.original
    name = shelf.free_name(original.name, f"-at-{cut.turn}") if to is None else to
    _must_be_free(shelf, name)
    try:
        roster = Roster.of(settings)
        with shelf.creating(name, original.dice_seed) as store:
            log = (readdressed(each, name) for each in paged(original.log, cut.kept.entries))
            store.restore(original.records(0, cut.kept.events), log)
            since = Since.of(table := Table(store, name), paged(original.log, cut.whole.entries, cut.kept.entries))
            set_aside_unreadable(table, None)
            turns = Turns(table, settings.play)
            interrupted = end_open_turns(turns, _CUT_SHORT, since.late_prose)
            honour_flags(turns, since, cut.governance)
            _announce(turns.table, cut, keep_dice=keep_dice)
            _must_be_free(shelf, name)  # A long world takes a while, and the lobby makes tables too.
            roster.forget_table(name)
    except OSError as error:
        raise UserError(f"Can't write the fork to {settings.data_dir}: {error.strerror}.") from None
    roster.list_table(name, turns.table.state.campaign.title)
    # Whoever plays with the same dice learns the original's coming rolls.
    for member in () if keep_dice else roster.members(world=original.name):
        roster.set_member(replace(member, world=name))
    return Forked(name, cut.turn, keep_dice, interrupted, tuple(sorted(since.flagged_turns)))


def _must_be_free(shelf: Shelf, name: str) -> None:
    if shelf.exists(name):
        raise UserError(f"There is already a world named {name!r}. Choose another name for the fork.")


def readdressed(logged: Logged, world: str | None) -> Logged:
    """Without a world, to the one that it had. A message that can't be read keeps its number, as a notice."""
    if (entry := logged.entry).kind != "message":
        return logged
    try:
        frame = m.Frame.model_validate_json(entry.body)
        if world in (None, frame.campaign_id):
            return logged
    except ValidationError:
        frame = m.Frame.of(_LOST, sequence=entry.number, turn=entry.turn)
        entry = replace(entry, key=_LOST.type)
    return replace(logged, entry=replace(entry, body=frame.model_copy(update={"campaign_id": world}).model_dump_json()))


def end_open_turns(turns: Turns, told: m.Notice, late_prose: Mapping[int, str]) -> tuple[int, ...]:
    """Otherwise the copy's host would resume them, and play lines that nobody typed there."""
    running = tuple(number for number, turn in turns.open.items() if not turn.closed)
    for number in list(turns.open):
        if number in running:
            with turns.table.batch(number) as batch:
                turns.end(batch, number, "interrupted", [told])
        else:
            turns.finish(number, late_prose.get(number), (), tried=False)
    turns.offstage.finish_gap()  # The cut comes before the steps that its last turn made due.
    return running


def honour_flags(turns: Turns, since: Since, governance: Governance) -> None:
    table = turns.table
    with table.batch(0) as batch:
        flagged = (Entry("message", 0, subject=reader, number=n) for reader, n in sorted(since.flagged_messages))
        batch.hide(flagged, "flagged")
        batch.entries += since.withheld_pictures
        if governance != table.state.campaign.governance:
            batch.run(Govern(by="operator", source="a fork", governance=governance))
    if since.flagged_turns:
        with table.batch(0) as batch:
            raise_flag(batch, since.flagged_turns, None)
            turns.interrupt(batch)


def _announce(table: Table, cut: Cut, *, keep_dice: bool) -> None:
    world = cut.original.name
    when = f"the end of turn {cut.turn}" if cut.turn else "its start"
    dice = "It has the same dice, so its rolls can be foreseen." if keep_dice else "It has new dice."
    with table.batch(0) as batch:
        batch.announce(m.Notice(text=f"This table is a fork of “{world}”, as it stood at {when}. {dice}"))
        if not keep_dice:
            is_known = table.journal.seeds()[-1] in cut.revealed
            reseed(batch, secrets.token_hex(32), "a fork", "The dice are sealed.", reveal=is_known)
        arguments = {"world": world, "turn": cut.turn, "keep_dice": keep_dice}
        batch.audit("operator", "fork", arguments, "the operator asked", "committed")
