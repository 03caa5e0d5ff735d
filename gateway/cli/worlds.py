"""`tablestage world ...`. While a host has a world open, these go through its operator listener."""

import enum
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.gateway.cli import keeping
from tablestage.gateway.cli import options as o
from tablestage.gateway.cli.display import harmless

if TYPE_CHECKING:
    from tablestage.runtime.play.table.reports import Report

app = typer.Typer(help="List, check, fork, move, back up and delete worlds.", no_args_is_help=True)
app.add_typer(keeping.app)


class Format(enum.StrEnum):
    json = "json"
    markdown = "markdown"


@app.command("list")
def list_worlds(context: typer.Context, data_dir: o.DataDir = None, config: o.Config = None) -> None:
    """List the worlds."""
    from tablestage.gateway.cli.keeper import Keeper

    settings = o.settings_of(context, data_dir=data_dir, config=config)
    keeper = Keeper(settings)
    names, archived = keeper.shelf.names(), keeper.archived()
    for name in names:
        try:
            print(f"{name}\t{harmless(_report(settings, name, 'summary'))}")
        except UserError as error:
            print(f"{name}\t{error}")
    for name in archived:
        print(f"{harmless(name)}\tarchived")
    if not (names or archived):
        typer.echo(f"There are no worlds in {keeper.shelf.where} yet. `tablestage play` makes one.", err=True)


@app.command()
def verify(context: typer.Context, name: str, data_dir: o.DataDir = None, config: o.Config = None) -> None:
    """Replay a world's journal, and check its digests and dice."""
    print(_report(o.settings_of(context, data_dir=data_dir, config=config), name, "verify"))


@app.command()
def chronicle(context: typer.Context, name: str, data_dir: o.DataDir = None, config: o.Config = None) -> None:
    """Print what has happened off screen, day by day, secrets included."""
    print(harmless(_report(o.settings_of(context, data_dir=data_dir, config=config), name, "chronicle")))


@app.command()
def export(
    context: typer.Context,
    name: str,
    format: Annotated[Format | None, typer.Option(help="The state, with its secrets, or the story.")] = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Write the whole world here instead.")] = None,
    data_dir: o.DataDir = None,
    config: o.Config = None,
) -> None:
    """Print a world's state as JSON, or its story as Markdown. With --out, write all of it, for `world import`."""
    from tablestage.gateway.cli.keeper import Keeper

    settings = o.settings_of(context, data_dir=data_dir, config=config)
    if out and format:
        raise UserError("--out writes the whole world, which has one format. To save a report, use > FILE.")
    if out:
        print(Keeper(settings).export(name, out.expanduser()))
    else:
        print(_report(settings, name, "markdown" if format is Format.markdown else "json"))


@app.command()
def fork(
    context: typer.Context,
    name: str,
    at: Annotated[int, typer.Option(help="The fork goes on from the end of this turn. 0 is the story's start.")],
    to: Annotated[str | None, typer.Option(help="The fork's name. Defaults to NAME-at-TURN.")] = None,
    keep_dice: Annotated[bool, typer.Option("--keep-dice", help="Keep the same dice, and admit no players.")] = False,
    data_dir: o.DataDir = None,
    config: o.Config = None,
) -> None:
    """Branch a world as it stood at the end of a turn. The original stays as it is."""
    from tablestage.gateway.cli.reaching import here_or_hosted
    from tablestage.runtime.play.table.cuts import cut_at
    from tablestage.runtime.play.table.forking import write_fork
    from tablestage.runtime.play.table.table import Table

    settings = o.settings_of(context, data_dir=data_dir, config=config)

    def here(table: Table) -> str:
        return write_fork(settings, cut_at(table, at), to, keep_dice=keep_dice).text

    body = json.dumps({"at": at, "to": to, "keep_dice": keep_dice}).encode()
    print(here_or_hosted(settings, name, here, "fork", body))


def _report(settings: Settings, name: str, kind: "Report") -> str:
    from tablestage.gateway.cli.reaching import here_or_hosted
    from tablestage.runtime.play.table.reports import report

    return here_or_hosted(settings, name, lambda table: report(table, kind), kind)
