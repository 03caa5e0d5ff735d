"""`tablestage world import`, `backup`, `restore`, `archive`, `unarchive`, `delete`, `recover` and `set-aside`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tablestage.config.errors import UserError
from tablestage.gateway.cli import options as o
from tablestage.gateway.cli.display import harmless

if TYPE_CHECKING:
    from tablestage.gateway.cli.keeper import Keeper

app = typer.Typer()

To = Annotated[str | None, typer.Option(metavar="NAME", help="Make it under this name.")]


def _keeper(context: typer.Context, data_dir: Path | None, config: Path | None) -> "Keeper":
    from tablestage.gateway.cli.keeper import Keeper

    return Keeper(o.settings_of(context, data_dir=data_dir, config=config))


@app.command("import")
def import_world(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="From `world export --out`, or a backup.")],
    to: To = None,
    no_players: Annotated[bool, typer.Option("--no-players", help="Admit none of its people.")] = False,
    data_dir: o.DataDir = None,
    config: o.Config = None,
) -> None:
    """Bring in a whole world from a file."""
    print(harmless(_keeper(context, data_dir, config).bring_in(file.expanduser(), to, players=not no_players)))


@app.command()
def backup(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="Without it, every world.")] = None,
    keep: Annotated[int | None, typer.Option(min=1, help="Then delete all but so many of its backups.")] = None,
    data_dir: o.DataDir = None,
    config: o.Config = None,
) -> None:
    """Copy a world to the data folder's `backups`. Play goes on meanwhile."""
    keeper, failed = _keeper(context, data_dir, config), []
    if name is not None:
        print(keeper.back_up(name, keep))
        return
    if not (names := keeper.shelf.names()):
        raise UserError(f"There are no worlds in {keeper.shelf.where} to back up.")
    for each in names:
        try:
            print(keeper.back_up(each, keep), flush=True)
        except UserError as error:
            failed.append(each)
            print(f"{each}: {error}", file=sys.stderr)
    if failed:
        raise UserError(f"Not backed up: {', '.join(failed)}.")


@app.command()
def restore(
    context: typer.Context,
    name: str,
    file: Annotated[Path | None, typer.Argument(help="Without it, the world's latest backup.")] = None,
    data_dir: o.DataDir = None,
    config: o.Config = None,
) -> None:
    """Put a world back as it was in a backup. What it replaces is kept under another name."""
    print(_keeper(context, data_dir, config).restore(name, file.expanduser() if file else None))


@app.command()
def archive(context: typer.Context, name: str, data_dir: o.DataDir = None, config: o.Config = None) -> None:
    """Move a world out of the store, to the data folder's `archive`."""
    print(_keeper(context, data_dir, config).archive(name))


@app.command()
def unarchive(
    context: typer.Context, name: str, to: To = None, data_dir: o.DataDir = None, config: o.Config = None
) -> None:
    """Bring an archived world back, with its players."""
    print(harmless(_keeper(context, data_dir, config).unarchive(name, to)))


@app.command()
def delete(
    context: typer.Context,
    name: str,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Don't ask.")] = False,
    data_dir: o.DataDir = None,
    config: o.Config = None,
) -> None:
    """Delete a world for good, with its seats, invites and agents' tokens. Its backups stay."""
    keeper = _keeper(context, data_dir, config)
    keeper.must_exist(name)
    if not (yes or (sys.stdin.isatty() and typer.confirm(f"Delete {name!r} for good?"))):
        raise UserError(f"Nothing was deleted. Add --yes to delete {name!r} for good, or use `world archive`.")
    print(keeper.delete(name))


@app.command()
def recover(
    context: typer.Context,
    name: str,
    to: Annotated[str | None, typer.Option(metavar="NAME", help="Defaults to NAME-recovered.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="The copy takes its name, so links still work.")] = False,
    data_dir: o.DataDir = None,
    config: o.Config = None,
) -> None:
    """Copy a damaged world up to its last good event. The original is kept."""
    if replace and to is not None:
        raise UserError("Give --to or --replace, not both.")
    print(_keeper(context, data_dir, config).recover(name, to, replace=replace))


@app.command("set-aside")
def show_set_aside(
    context: typer.Context,
    clear: Annotated[bool, typer.Option("--clear", help="Forget them.")] = False,
    data_dir: o.DataDir = None,
    config: o.Config = None,
) -> None:
    """Print, as JSON, the open turns that could not be read."""
    from tablestage.runtime.store.asides import set_aside
    from tablestage.runtime.store.shelf import Shelf

    settings = o.settings_of(context, data_dir=data_dir, config=config)
    if clear:
        Shelf.of(settings).clear_asides(None)
        print("No turn is set aside now.")
    else:
        print(json.dumps([each.model_dump() for each in set_aside(settings)], indent=2))
