"""Reaches a world: in its store, or through the operator listener of the host that has it open."""

import json
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.store.duck import LOCK_PATIENCE
from tablestage.runtime.store.interface import Busy
from tablestage.runtime.store.shelf import Shelf


def here_or_hosted(
    settings: Settings, name: str, here: Callable[[Table], str], route: str, body: bytes | None = None
) -> str:
    shelf = Shelf.of(settings)
    try:
        store = shelf.open(name, patience=0)
    except Busy:
        for note in shelf.host_notes.glob("*.json"):
            with suppress(OSError, json.JSONDecodeError):  # It is another world's host, or is starting or dying.
                return _from_host(note, name, route, body)
        store = shelf.open(name, LOCK_PATIENCE)
    with closing(store):
        return here(Table(store, name))


def _from_host(note: Path, name: str, route: str, body: bytes | None) -> str:
    host = json.loads(note.read_text())
    url = f"{host['url']}/worlds/{urllib.parse.quote(name)}/{route}"
    headers = {"Authorization": f"Bearer {host['token']}", "Content-Type": "application/json"}
    request = urllib.request.Request(url, body, headers)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=300) as response:
            return str(response.read().decode())
    except urllib.error.HTTPError as error:
        if error.code != 409:
            raise
        raise UserError(json.load(error)["detail"]) from None
