"""Making a world from a pack, and opening one."""

import secrets
from contextlib import ExitStack, suppress
from pathlib import Path

from tablestage.config.errors import UserError
from tablestage.runtime.content.image_tiers import with_image_tier
from tablestage.runtime.content.packs import Pack
from tablestage.runtime.content.tiers import load_tiers, tier_named
from tablestage.runtime.content.verbs import built_in_verbs
from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel.vocabulary import Tell
from tablestage.runtime.play.table.table import Batch, Table
from tablestage.runtime.play.table.unreadable import set_aside_unreadable
from tablestage.runtime.rules.dice import seed_digest
from tablestage.runtime.store.interface import Moved, Taken
from tablestage.runtime.store.shelf import Shelf

_ROOM_TO_OPEN = 2**20


def must_suit(data_dir: Path, pack: Pack) -> None:
    """Refuses a pack whose tiers this host can't honour."""
    tier_named(data_dir, pack.campaign.governance.maturity_tier)
    with_image_tier(data_dir, pack.campaign.governance)


def found(shelf: Shelf, name: str, pack: Pack, dice_seed: str | None = None) -> None:
    if shelf.archive_of(name).exists():
        mend = "`tablestage world unarchive` brings it back. For a new one, choose another name."
        raise UserError(f"The world {name!r} is archived. {mend}")
    must_suit(shelf.data_dir, pack)
    with suppress(Taken), shelf.creating(name, dice_seed or secrets.token_hex(32)) as store:
        fill(Table(store, name), pack)


def fill(table: Table, pack: Pack) -> None:
    digest = seed_digest(table.store.dice_seed)
    with table.batch(0) as batch:
        _must(batch, c.Found(by="seed", source="campaign.md", campaign=pack.campaign, seed_digest=digest))
        for command in pack.commands:
            _must(batch, command)  # type: ignore[arg-type]
        for player in table.state.players:
            opening = Tell(tell=pack.campaign.opening, to=player)
            _must(batch, c.Decree(by="seed", source="campaign.md", effects=(opening,)))
        _must(batch, c.Activate(by="operator"))
        for player in table.state.players:
            batch.run(c.Act(actor=player, verb="look"))


def open_table(shelf: Shelf, name: str) -> Table:
    """The world is written to only after its journal has been checked."""
    shelf.check(_ROOM_TO_OPEN)  # Clients keep asking while storage is down, and reading a world isn't cheap.
    with ExitStack() as on_failure:
        store = shelf.open(name)
        on_failure.callback(store.close)
        table = Table(store, name)
        try:
            store.claim()
        except Moved:  # Its last writer got one more in. Now that it is fenced, it can't again.
            table = Table(store, name)
        set_aside_unreadable(table, shelf)
        bring_up_to_date(table, shelf.data_dir)
        on_failure.pop_all()
    return table


def bring_up_to_date(table: Table, data_dir: Path) -> None:
    # A world holds its own copy of the built-in verbs, so that it replays the same under any later version.
    with table.batch(0) as batch:
        for affordance in built_in_verbs():
            if table.state.verbs.get(affordance.verb) != affordance:
                _must(batch, c.Define(by="operator", affordance=affordance))
        governance = table.state.campaign.governance
        tier = load_tiers(data_dir).get(governance.maturity_tier)
        if tier and tier.body != governance.guidance:  # If its file has gone, the world's own copy stands.
            _must(batch, c.Govern(by="operator", governance=governance.model_copy(update={"guidance": tier.body})))


def _must(batch: Batch, command: c.Command) -> None:
    if refusal := batch.run(command):
        raise UserError(f"The world can't be set up: {refusal}")
