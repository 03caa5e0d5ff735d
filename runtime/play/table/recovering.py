"""Copies what is sound of a damaged world. The original is only read.

The copy ends with the last commit that is whole in both logs. To end inside one would leave half an act.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import TypeVar

from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.runtime.play.table.cuts import Since
from tablestage.runtime.play.table.forking import honour_flags, readdressed
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.play.table.turns import Turns
from tablestage.runtime.play.table.unpacking import Made, start_afresh
from tablestage.runtime.play.table.unreadable import is_whole, set_aside_unreadable
from tablestage.runtime.store.interface import Damaged, Logged, Record, Store
from tablestage.runtime.store.journal import Journal, chained
from tablestage.runtime.store.memory import MemoryStore
from tablestage.runtime.store.paging import PAGE
from tablestage.runtime.store.shelf import Shelf

T = TypeVar("T")


@dataclass(frozen=True)
class Recovered:
    made: Made
    kept: int  # Events.
    held: int


def recover(settings: Settings, original: Store, name: str, *, stored_as: str) -> Recovered:
    records = list(_chained(_readable(original.records, original.lengths.events)))
    found = list(_readable(original.log, original.lengths.entries))
    log = [readdressed(each, name) for each in takewhile(is_whole, found)]
    if _is_sound(original, records, found):
        raise UserError(f"The world {original.name!r} is sound, so there is nothing to recover.")
    sound = _sound_start(original, records, log)
    with Shelf.of(settings).creating(stored_as, original.dice_seed) as store:
        store.restore(sound.records(), sound.log())
        since = Since.of(table := Table(store, name), log[sound.lengths.entries :])
        set_aside_unreadable(table, None)
        made, turns = Made.of(table), Turns(table, settings.play)
        start_afresh(turns, f"This table was recovered from damage, and goes on from turn {made.turn}.")
        honour_flags(turns, since, table.state.campaign.governance)
        table.journal.save_snapshot()
    return Recovered(made, sound.lengths.events, max(original.lengths.events, log[-1].journal_seq))


def _is_sound(original: Store, records: list[Record], log: list[Logged]) -> bool:
    with suppress(Damaged):
        Journal(original).verify()
        whole = all(is_whole(each) and readdressed(each, None) == each for each in log)
        return whole and (len(records), len(log)) == original.lengths
    return False


def _sound_start(original: Store, records: list[Record], log: list[Logged]) -> Store:
    """A chain can be whole, and yet hold an event that can't be replayed, or a roll that the dice didn't make."""
    good = len(records)
    while kept := list(takewhile(lambda each: each.journal_seq <= good, log)):  # noqa: B023
        store = MemoryStore(original.name, original.dice_seed)
        store.restore(records[: kept[-1].journal_seq], kept)
        try:
            Journal(store).verify()
        except Damaged as error:
            good = (error.event or 1) - 1
        else:
            return store
    raise UserError(f"The world {original.name!r} is damaged from its very start. Restore a backup.")


def _readable(read: Callable[[int, int], Iterable[T]], length: int) -> Iterator[T]:
    """Up to the first row that is missing, or that the store can't read."""
    at, step = 0, PAGE
    while at < length and step:
        upto, rows = min(at + step, length), []
        with suppress(Damaged):
            rows = list(read(at, upto))
        if len(rows) == upto - at:
            yield from rows
            at = upto
        else:
            step //= 2


def _chained(records: Iterable[Record]) -> Iterator[Record]:
    digest = ""
    for record in records:
        if record.digest != (digest := chained(digest, record.body or "")):
            return
        yield record
