"""`tablestage mcp`, and the tokens of outside agents."""

import asyncio
import os
import signal
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tablestage.config.errors import UserError
from tablestage.gateway.cli import options as o
from tablestage.gateway.cli.display import harmless

if TYPE_CHECKING:
    from tablestage.gateway.agents.issuing import Issuer, NewAgent

app = typer.Typer()
tokens = typer.Typer(help="Issue, list and revoke outside agents' tokens, while a host runs.", no_args_is_help=True)
app.add_typer(tokens, name="agent")

Name = Annotated[str, typer.Option(help="The character's name. One name is one character, however many tokens it has.")]
ReadyMade = Annotated[str, typer.Option(help="One of the rules engine's ready-made characters.")]
Director = Annotated[str, typer.Option(metavar="INSTITUTION", help="Lead this institution, and play no character.")]


@app.command()
def mcp(
    context: typer.Context,
    pack: o.Pack = None,
    world: o.World = None,
    join: Annotated[
        str | None, typer.Option(metavar="LINK", help="An agent's link or token file, for a host that is running.")
    ] = None,
    name: Name = "",
    ready_made: ReadyMade = "",
    director: Director = "",
    data_dir: o.DataDir = None,
    config: o.Config = None,
    model: o.Model = None,
    model_url: o.ModelUrl = None,
) -> None:
    """Offer one seat to an MCP client, on standard input and output."""
    from tablestage.gateway.agents.issuing import Issuer
    from tablestage.gateway.agents.mcp import serve_mcp

    if join is not None:
        if pack or world or model or model_url or name or ready_made or director:
            raise UserError("With --join, the token has fixed the host, the world and the seat. Leave the rest out.")
        asyncio.run(serve_mcp(join))
        return

    from tablestage.gateway.hosting import hosting

    new = _wanted(name, ready_made, director).model_copy(update={"own": not director})
    flags = {"data_dir": data_dir, "config": config, "model": model, "model_url": model_url}
    settings = o.settings_of(context, "warning", port=0, listen="127.0.0.1", **flags)
    # A client gives up on a server that is slow to answer, so the tools are offered while the host starts.
    lent = Future[Path]()
    serving = threading.Thread(target=lambda: asyncio.run(serve_mcp(lent)), daemon=True)
    serving.start()
    try:
        with hosting(settings, pack, world) as host:
            file = settings.data_dir / "agents" / f"{host.world}.token"
            with Issuer(host.world, host.panel.url, host.panel.token).lending(new, file):
                lent.set_result(file)
                serving.join()
    except (UserError, KeyboardInterrupt) as cause:
        if isinstance(cause, UserError):
            print(f"tablestage: {cause}", file=sys.stderr, flush=True)
        # The host is down. The thread can't be stopped while it reads standard input, and would abort a usual exit.
        os._exit(1 if isinstance(cause, UserError) else 130)


@tokens.command()
def token(
    context: typer.Context,
    world: str,
    name: Name = "",
    ready_made: ReadyMade = "",
    director: Director = "",
    file: Annotated[
        Path | None, typer.Option(help="Lend it in this private file until interrupted, and then revoke it.")
    ] = None,
    data_dir: o.DataDir = None,
    config: o.Config = None,
) -> None:
    """Seat an agent, and print its link. The link is a secret, and is shown only once."""
    new = _wanted(name, ready_made, director)
    if file and file.exists():
        raise UserError(f"{file} exists, and would be lost. Choose another path, or remove it.")
    issuer = _issuer(context, world, data_dir, config)
    if file is None:
        issued = issuer.issue(new)
        typer.echo(f"Token {issued.id} is for {harmless(issued.subject)}, as {issued.scope}.", err=True)
        print(issued.link)
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), issuer.lending(new, file) as issued:
        print(f"{file} is for {harmless(issued.subject)}, as {issued.scope}, until this is interrupted.", flush=True)
        while True:
            signal.pause()


@tokens.command("list")
def list_tokens(context: typer.Context, world: str, data_dir: o.DataDir = None, config: o.Config = None) -> None:
    """List a world's tokens."""
    for each in _issuer(context, world, data_dir, config).issued():
        print(f"{each.id}\t{each.scope}\t{harmless(each.subject)}")


@tokens.command()
def revoke(context: typer.Context, world: str, id: str, data_dir: o.DataDir = None, config: o.Config = None) -> None:
    """Void a token, and close its connections. The character stays."""
    _issuer(context, world, data_dir, config).revoke(id)


def _wanted(name: str, ready_made: str, director: str) -> "NewAgent":
    from tablestage.gateway.agents.issuing import NewAgent

    if director and (name or ready_made):
        raise UserError("A director plays no character. Leave out --name and --ready-made.")
    return NewAgent(name=name, ready_made=ready_made, director=director)


def _issuer(context: typer.Context, world: str, data_dir: Path | None, config: Path | None) -> "Issuer":
    from tablestage.gateway.agents.issuing import Issuer

    return Issuer.running(o.settings_of(context, data_dir=data_dir, config=config), world)
