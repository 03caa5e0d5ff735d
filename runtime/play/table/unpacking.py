"""Makes a world from a parcel. It is replayed and checked before it gets its name."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pydantic import ValidationError

from tablestage.config.settings import Settings
from tablestage.proto import messages as m
from tablestage.runtime.play.table.forking import end_open_turns, readdressed
from tablestage.runtime.play.table.mail import AUDIENCE
from tablestage.runtime.play.table.reseeding import reseed
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.play.table.turns import Turns
from tablestage.runtime.play.table.unreadable import is_whole, set_aside_unreadable
from tablestage.runtime.store.interface import Damaged, Logged, Store
from tablestage.runtime.store.memory import MemoryStore
from tablestage.runtime.store.parcel import Parcel
from tablestage.runtime.store.shelf import Shelf


@dataclass(frozen=True)
class Made:
    title: str
    turn: int

    @classmethod
    def of(cls, table: Table) -> "Made":
        return cls(table.state.campaign.title, table.last_turn())


def unpack(settings: Settings, parcel: Parcel, name: str, *, stored_as: str, anew: str | None) -> Made:
    """With `anew`, which its players are told, it starts afresh from that moment. Otherwise it is an exact copy."""
    with Shelf.of(settings).creating(stored_as, parcel.label.dice_seed) as store, _blamed_on(parcel):
        table = _filled(store, parcel, name)
        if anew:
            set_aside_unreadable(table, None)
            start_afresh(Turns(table, settings.play), anew)
        table.journal.save_snapshot()
        return Made.of(table)


def rehearse(parcel: Parcel) -> Table:
    """In memory. It raises what unpacking it would."""
    with _blamed_on(parcel):
        return _filled(MemoryStore(parcel.label.world, parcel.label.dice_seed), parcel, parcel.label.world)


def start_afresh(turns: Turns, told: str) -> None:
    """For a world that has gone back in time: its players have seen the rolls that would come next."""
    end_open_turns(turns, m.Notice(text="This line was still being played then. What you were shown stands."), {})
    with turns.table.batch(0) as batch:
        batch.announce(m.Notice(text=f"{told} It has new dice."))
        reseed(batch, secrets.token_hex(32), "a copy", "The dice are sealed.", reveal=False)
        batch.audit("operator", "restore", {}, told, "committed")


def _filled(store: Store, parcel: Parcel, name: str) -> Table:
    store.restore(parcel.records(), (readdressed(_whole(each), name) for each in parcel.log()))
    table = Table(store, name)
    table.journal.verify()
    if not {*table.seats.values()} <= {*table.state.players, AUDIENCE}:
        raise Damaged("its table log seats someone who is no player")
    for reader in table.everyone():  # Without the orders that hide messages, nobody could be shown any.
        table.mail.page(table.reader(reader), m.PageRequest())
    return table


def _whole(logged: Logged) -> Logged:
    if not is_whole(logged):
        raise Damaged(f"its table log can't be read at turn {logged.entry.turn}")
    return logged


@contextmanager
def _blamed_on(parcel: Parcel) -> Iterator[None]:
    try:
        yield
    except Damaged as error:
        raise parcel.damaged(error.problem or str(error)) from None
    except ValidationError:
        raise parcel.damaged("its table log can't be read") from None
