"""`tablestage world ...`. While a host has a world open, these go through its operator listener."""

import enum
import json
import urllib.error
import urllib.parse
import urllib.request
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.gateway.cli import options as o
from tablestage.gateway.cli.display import harmless
from tablestage.runtime.play.table.reports import Report, report
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.store.duck import LOCK_PATIENCE
from tablestage.runtime.store.interface import Busy
from tablestage.runtime.store.shelf import Shelf

app = typer.Typer(help="List, check and export worlds.", no_args_is_help=True)


class Format(enum.StrEnum):
    json = "json"
    markdown = "markdown"


@app.command("list")
def list_worlds(context: typer.Context, data_dir: o.DataDir = None, config: o.Config = None) -> None:
    """List the worlds."""
    settings = o.settings_of(context, data_dir=data_dir, config=config)
    names = Shelf(settings.data_dir).names()
    for name in names:
        try:
            print(f"{name}\t{harmless(_report(settings, name, 'summary'))}")
        except UserError as error:
            print(f"{name}\t{error}")
    if not names:
        typer.echo(f"There are no worlds in {settings.data_dir} yet. `tablestage play` makes one.", err=True)


@app.command()
def verify(context: typer.Context, name: str, data_dir: o.DataDir = None, config: o.Config = None) -> None:
    """Replay a world's journal, and check its digests and dice."""
    print(_report(o.settings_of(context, data_dir=data_dir, config=config), name, "verify"))


@app.command()
def export(
    context: typer.Context,
    name: str,
    format: Annotated[Format, typer.Option(help="The state, with its secrets, or the story.")] = Format.json,
    data_dir: o.DataDir = None,
    config: o.Config = None,
) -> None:
    """Print a world's state as JSON, or its story as Markdown."""
    settings = o.settings_of(context, data_dir=data_dir, config=config)
    print(_report(settings, name, "json" if format is Format.json else "markdown"))


def _report(settings: Settings, name: str, kind: Report) -> str:
    shelf = Shelf(settings.data_dir)
    try:
        store = shelf.open(name, patience=0)
    except Busy:
        for note in shelf.host_notes.glob("*.json"):
            with suppress(OSError, json.JSONDecodeError):  # It is another world's host, or is starting or dying.
                return _from_host(note, name, kind)
        store = shelf.open(name, LOCK_PATIENCE)
    with closing(store):
        return report(Table(store, name), kind)


def _from_host(note: Path, name: str, kind: Report) -> str:
    host = json.loads(note.read_text())
    url = f"{host['url']}/worlds/{urllib.parse.quote(name)}/{kind}"
    request = urllib.request.Request(url, headers={"Authorization": f"Bearer {host['token']}"})
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=300) as response:
            return str(response.read().decode())
    except urllib.error.HTTPError as error:
        if error.code != 409:
            raise
        raise UserError(json.load(error)["detail"]) from None
