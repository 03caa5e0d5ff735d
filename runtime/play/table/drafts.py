"""A seeded world before it is activated. Its draft is in the table log, and its journal holds only its founding."""

import secrets
from collections.abc import Iterable
from contextlib import closing, suppress

from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel.things import Campaign
from tablestage.runtime.kernel.vocabulary import Tell
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.play.table.tables import Tables
from tablestage.runtime.rules.dice import seed_digest
from tablestage.runtime.store.interface import Busy, Entry, Missing
from tablestage.runtime.store.roster import Roster
from tablestage.runtime.store.shelf import Shelf
from tablestage.runtime.vault.draft import Draft
from tablestage.runtime.vault.raising import PACK, Raising, authority
from tablestage.runtime.vault.review import Review, review_of
from tablestage.runtime.vault.revising import Revision, revised


class StillADraft(UserError):
    """Nobody can sit down yet."""


class Drafts(Tables):
    async def review_draft(self, world: str) -> Review | None:
        return review(self._turns(world).table)

    async def revise_draft(self, world: str, revision: Revision) -> Review:
        return revise(self._turns(world).table, revision)

    async def activate(self, world: str) -> str:
        return activate(self._turns(world).table)


def must_be_active(table: Table) -> None:
    if table.state.phase == "draft":
        raise _still_a_draft(table.name)


def must_be_playable(shelf: Shelf, name: str) -> None:
    """As `must_be_active`, without replaying the journal. A world that a host has open is that host's to refuse."""
    with suppress(Busy, Missing), closing(shelf.open(name, patience=0)) as store:
        if store.entries("draft", limit=1) and not store.entries("audit", key="activate", limit=1):
            raise _still_a_draft(name)


def _still_a_draft(name: str) -> UserError:
    return StillADraft(f"The world {name!r} is still a draft. Review it, then `tablestage world activate` it.")


def must_be_free(shelf: Shelf, name: str, *, again: bool) -> None:
    if not shelf.exists(name):
        return
    if not again:
        raise UserError(f"There is already a world named {name!r}. Choose another, or replace a draft with --again.")
    with closing(shelf.open(name, patience=0)) as store:
        if Table(store, name).state.phase != "draft":
            raise UserError(f"The world {name!r} has been activated, so it can't be seeded again. Choose another name.")


def found_draft(settings: Settings, name: str, draft: Draft, lore: Iterable[Entry], *, again: bool = False) -> None:
    shelf, seed, entries = Shelf.of(settings), secrets.token_hex(32), [*lore]
    must_be_free(shelf, name, again=again)
    # A draft that is replaced stays until the new one is whole.
    made = shelf.free_name(name, "-new") if shelf.exists(name) else name
    campaign = Campaign(pack=PACK, title=draft[1].text)
    with shelf.creating(made, seed) as store, Table(store, name).batch(0) as batch:
        batch.run(c.Found(**authority(draft[1]), campaign=campaign, seed_digest=seed_digest(seed)))
        batch.entries += entries
        batch.note("draft", draft.model_dump_json(exclude_defaults=True))
    if made != name:
        shelf.delete(name)
        shelf.rename(made, name)
    Roster.of(settings).forget_table(name)


def review(table: Table) -> Review | None:
    """None for a world that was not seeded from a vault."""
    draft = _latest(table)
    return review_of(draft, is_draft=table.state.phase == "draft") if draft else None


def revise(table: Table, revision: Revision) -> Review:
    draft = revised(_open_draft(table), revision)
    with table.batch(0) as batch:
        batch.note("draft", draft.model_dump_json(exclude_defaults=True))
        batch.audit("operator", "revise", revision.model_dump(exclude_none=True), "in the draft's review", "committed")
    return review_of(draft, is_draft=True)


def activate(table: Table) -> str:
    draft, state = _open_draft(table), table.state
    raising = Raising(draft)
    campaign = raising.campaign(state.campaign.governance)
    with table.batch(0) as batch:

        def must(command: c.Command) -> None:
            if refusal := batch.run(command):
                raise UserError(f"The world can't be activated: {refusal}")

        must(c.Found(**authority(draft[1]), campaign=campaign, seed_digest=state.seed_digest))
        for command in raising.commands:
            must(command)
        player = state.players[0]
        if campaign.opening:
            must(c.Decree(**authority(draft[1]), effects=(Tell(tell=campaign.opening, to=player),)))
        must(c.Activate(by="operator"))
        batch.run(c.Act(actor=player, verb="look"))
        batch.audit("operator", "activate", {}, "the draft was reviewed", "committed")
    return f"{campaign.title} is active."


def _latest(table: Table) -> Draft | None:
    entries = table.store.entries("draft", newest_first=True, limit=1)
    return Draft.model_validate_json(entries[0].body) if entries else None


def _open_draft(table: Table) -> Draft:
    if table.state.phase != "draft" or (draft := _latest(table)) is None:
        raise UserError(f"The world {table.name!r} is already active, and no longer a draft.")
    return draft
