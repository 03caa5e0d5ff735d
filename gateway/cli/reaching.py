"""Reaches a world: in its store, or through the operator listener of the host that has it open."""

import json
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPException
from typing import TypeVar

from pydantic import TypeAdapter

from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.runtime.play.table.copying import Extent
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.store.duck import LOCK_PATIENCE
from tablestage.runtime.store.interface import Busy, Lengths, Logged, Moved, Record
from tablestage.runtime.store.parcel import Original
from tablestage.runtime.store.shelf import Shelf

T = TypeVar("T")


@dataclass(frozen=True)
class _Host:
    url: str
    token: str
    world: str

    def ask(self, route: str, body: bytes | None = None) -> str:
        url = f"{self.url}/worlds/{urllib.parse.quote(self.world)}/{route}"
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        request = urllib.request.Request(url, body, headers)
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=300) as response:
                return str(response.read().decode())
        except urllib.error.HTTPError as error:
            if error.code != 409:
                raise
            detail = json.load(error)["detail"]
            raise (Moved if detail == str(Moved.on(self.world)) else UserError)(detail) from None


class _Hosted:
    """A host's open world, as an `Original`."""

    def __init__(self, host: _Host) -> None:
        extent = TypeAdapter(Extent).validate_json(host.ask("copying/extent"))
        self._host, self.name, self.dice_seed, self.lengths = host, host.world, extent.dice_seed, extent.lengths
        self._records, self._log = TypeAdapter(list[Record]), TypeAdapter(list[Logged])

    def records(self, after: int, upto: int) -> list[Record]:
        return self._records.validate_json(self._page("journal", after, upto))

    def log(self, after: int, upto: int) -> list[Logged]:
        return self._log.validate_json(self._page("log", after, upto))

    def _page(self, part: str, after: int, upto: int) -> str:
        try:
            return self._host.ask(f"copying/{part}?after={after}&upto={upto}")
        except (OSError, HTTPException):
            raise UserError(f"The host stopped while {self.name!r} was being read. Try again.") from None


def here_or_hosted(
    settings: Settings, name: str, here: Callable[[Table], str], route: str, body: bytes | None = None
) -> str:
    def in_store(patience: float) -> str:
        with closing(Shelf.of(settings).open(name, patience)) as store:
            return here(Table(store, name))

    return _reach(settings, name, in_store, lambda host: host.ask(route, body))


@contextmanager
def original(settings: Settings, name: str) -> Iterator[Original]:
    """The world as it is at this moment, whatever is played while it is read."""
    with ExitStack() as held:

        def in_store(patience: float) -> Original:
            return held.enter_context(closing(Shelf.of(settings).open(name, patience)))

        yield _reach(settings, name, in_store, _Hosted)


def withdraw(settings: Settings, name: str, lengths: Lengths | None = None, kept_as: str | None = None) -> None:
    """As `Shelf.withdraw`. Whoever is at the table is disconnected."""

    def through(host: _Host) -> None:
        host.ask("copying/withdrawal", json.dumps({"lengths": lengths, "kept_as": kept_as}).encode())

    _reach(settings, name, lambda patience: Shelf.of(settings).withdraw(name, lengths, kept_as, patience), through)


def _reach(settings: Settings, name: str, in_store: Callable[[float], T], through: Callable[[_Host], T]) -> T:
    """A file is busy when it is opened, and a world in PostgreSQL when it is claimed."""
    with suppress(Busy):
        return in_store(0)
    for note in Shelf.of(settings).host_notes.glob("*.json"):
        with suppress(OSError, HTTPException, json.JSONDecodeError):  # It is another world's host, or is dying.
            host = json.loads(note.read_text())
            return through(_Host(host["url"], host["token"], name))
    try:
        return in_store(LOCK_PATIENCE)
    except Busy:
        mend = "Run this on that host's machine, with its data folder, or stop it first."
        raise Busy(f"The world {name!r} is open in another host, which can't be reached from here. {mend}") from None
