"""The commands. Heavy modules are imported inside them, so that `--help` and mistakes answer at once."""

import asyncio
import os
import signal
import sys
import threading
import webbrowser
from contextlib import suppress
from functools import partial
from typing import Annotated

import typer

from tablestage.config.errors import UserError
from tablestage.gateway.cli import agents, batches, dice, engines, generating, packs, updating, vaults, worlds
from tablestage.gateway.cli import options as o

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
worlds.app.add_typer(updating.app)
packs.app.add_typer(generating.app)
app.add_typer(worlds.app, name="world")
worlds.app.add_typer(vaults.app)
app.add_typer(packs.app, name="pack")
app.add_typer(dice.app, name="dice")
app.add_typer(agents.app)
app.add_typer(batches.app)
app.add_typer(engines.app, name="engine")


@app.callback()
def shared(
    context: typer.Context,
    data_dir: o.DataDir = None,
    config: o.Config = None,
    model: o.Model = None,
    model_url: o.ModelUrl = None,
) -> None:
    """A self-hosted AI game master."""
    context.obj = {"data_dir": data_dir, "config": config, "model": model, "model_url": model_url}


@app.command()
def serve(
    context: typer.Context,
    pack: o.Pack = None,
    world: o.World = None,
    port: o.Port = None,
    listen: o.Listen = None,
    public_url: o.PublicUrl = None,
    open_browser: Annotated[bool, typer.Option("--open", help="Also print your own link, and open it.")] = False,
    data_dir: o.DataDir = None,
    config: o.Config = None,
    model: o.Model = None,
    model_url: o.ModelUrl = None,
) -> None:
    """Host tables. Prints the join link, then the operator link."""
    from tablestage.gateway.hosting import Host, keep_hosting

    def announce(host: Host) -> None:
        print(f"Join: {host.join_link()}\nOperator: {host.operator_link()}", flush=True)
        if open_browser:
            print(f"Play: {(own := host.own_link())}", flush=True)
            # A browser that runs in the terminal would block, and it couldn't run the client anyway.
            with suppress(webbrowser.Error):
                if type(browser := webbrowser.get()) is not webbrowser.GenericBrowser or "BROWSER" in os.environ:
                    threading.Thread(target=browser.open, args=[own], daemon=True).start()

    flags = {"port": port, "listen": listen, "public_url": public_url, "data_dir": data_dir, "config": config}
    load = partial(
        o.loaded_for, context, "warning" if open_browser else "info", model=model, model_url=model_url, **flags
    )
    with suppress(KeyboardInterrupt):
        keep_hosting(load, pack, world, announce)


@app.command()
def play(
    context: typer.Context,
    pack: o.Pack = None,
    world: o.World = None,
    join: Annotated[str | None, typer.Option(metavar="LINK", help="Play on a host that is already running.")] = None,
    name: Annotated[str, typer.Option(help="Your character's name, if you have none at this table yet.")] = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print each message as a line of JSON.")] = False,
    data_dir: o.DataDir = None,
    config: o.Config = None,
    model: o.Model = None,
    model_url: o.ModelUrl = None,
) -> None:
    """Play in the terminal. Piped input is one turn a line."""
    from tablestage.gateway.cli.terminal import play_at

    if join is not None:
        if pack or world or model or model_url:
            raise UserError("With --join, the host has chosen the pack, the world and the model. Leave those out.")
        links = o.settings_of(context, data_dir=data_dir, config=config).data_dir / "links"
        asyncio.run(play_at(join.removeprefix("Join:").strip(), name, links, as_json=as_json))
        return

    from tablestage.gateway.hosting import hosting

    flags = {"data_dir": data_dir, "config": config, "model": model, "model_url": model_url}
    settings = o.settings_of(context, "warning", port=0, listen="127.0.0.1", **flags)
    vaults.must_be_playable(settings, world)
    with hosting(settings, pack, world) as host:
        asyncio.run(play_at(host.own_link(), name, None, as_json=as_json))


@app.command()
def node(
    context: typer.Context,
    ip: Annotated[str | None, typer.Option(help="This machine's address in the cluster.")] = None,
    config: o.Config = None,
) -> None:
    """Run this machine's part of a cluster."""
    from tablestage.actors.node import run_node

    settings = o.settings_of(context, config=config, cluster=ip and {"ip": ip})
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        run_node(settings.cluster, partial(print, flush=True))


@app.command()
def doctor(
    context: typer.Context,
    data_dir: o.DataDir = None,
    config: o.Config = None,
    model: o.Model = None,
    model_url: o.ModelUrl = None,
) -> None:
    """Say what is installed, reachable and slow."""
    from tablestage.gateway.cli.doctor import examine

    async def failures() -> int:
        count = 0
        async for verdict, text in examine(settings):
            print(f"{verdict:<5}{text}", flush=True)
            count += verdict == "FAIL"
        return count

    settings = o.settings_of(context, "error", data_dir=data_dir, config=config, model=model, model_url=model_url)
    if asyncio.run(failures()):
        raise typer.Exit(1)


def main() -> None:
    # A closed terminal stops the host as Ctrl-C does. (Ray sees to SIGTERM.)
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # As it is under nohup.
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        app()
    except UserError as error:
        sys.exit(f"tablestage: {error}")
    except OSError as error:
        if error.filename is None:
            raise
        sys.exit(f"tablestage: Can't use {error.filename}: {error.strerror}.")
