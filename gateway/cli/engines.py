"""`tablestage engine ...`, for those who write a rules engine or run one apart from the host."""

import asyncio
import enum
import json
import sys
from contextlib import ExitStack, suppress
from typing import Annotated

import typer
from pydantic import ValidationError

from tablestage.config.errors import UserError
from tablestage.config.settings import EngineAddress, Settings
from tablestage.gateway.cli import options as o

app = typer.Typer(help="Check, serve and watch rules engines.", no_args_is_help=True)

_ADDRESS = "Such as 127.0.0.1:50051, or grpcs://rules.example.org:443 for TLS."


class Shipped(enum.StrEnum):
    srd5 = "srd5"
    two_dice = "2d6"


@app.command()
def check(
    context: typer.Context,
    address: Annotated[str | None, typer.Argument(help=f"{_ADDRESS} Without one, the bundled engine.")] = None,
    seed: Annotated[int, typer.Option(help="Another seed rolls other dice, and makes other choices.")] = 0,
    config: o.Config = None,
) -> None:
    """Try an engine against the contract. Prints a line for each check."""
    from tablestage.runtime.rules.conformance.suite import examine
    from tablestage.runtime.rules.serving import EngineServer

    async def failures(at: EngineAddress) -> int:
        count = 0
        async for verdict in examine(at, seed):
            print(verdict, flush=True)
            count += bool(verdict.problem)
        return count

    settings = o.settings_of(context, "error", config=config)
    with ExitStack() as stack:
        if address is None:
            server = EngineServer(_engine(Shipped.srd5))
            stack.callback(server.stop)
            address = f"127.0.0.1:{server.port}"
        if asyncio.run(failures(_address(address, settings))):
            raise typer.Exit(1)


@app.command()
def serve(
    context: typer.Context,
    system: Annotated[Shipped, typer.Argument(help="The bundled engine, or the starter.")] = Shipped.srd5,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 50051,
    listen: Annotated[str, typer.Option(help="The IP address that hosts connect to.")] = "127.0.0.1",
    config: o.Config = None,
) -> None:
    """Serve an engine that comes with Tablestage. Prints its address."""
    from tablestage.runtime.rules.serving import EngineServer

    # The flag always wins, so the setting that opens a host to its players doesn't open this too.
    settings = o.settings_of(context, config=config, listen=listen)
    ip = f"[{settings.listen}]" if ":" in settings.listen else settings.listen
    key = settings.engine_key.get_secret_value() if settings.engine_key else None
    server = EngineServer(_engine(system), f"{ip}:{port}", key)
    try:
        with suppress(KeyboardInterrupt):
            print(f"grpc://{ip}:{server.port}", flush=True)
            server.wait()
    finally:
        server.stop()


@app.command()
def events(
    context: typer.Context, address: Annotated[str, typer.Argument(help=_ADDRESS)], config: o.Config = None
) -> None:
    """Print an engine's events as they happen, each as a line of JSON."""
    from tablestage.runtime.rules.listening import events_at

    async def watch(at: EngineAddress) -> None:
        async for event in events_at(at, lambda: print(f"Listening to {at.url}", file=sys.stderr, flush=True)):
            print(json.dumps({"kind": event.kind, "subject": event.subject, "text": event.text}), flush=True)

    with suppress(KeyboardInterrupt):
        asyncio.run(watch(_address(address, o.settings_of(context, config=config))))


def _address(text: str, settings: Settings) -> EngineAddress:
    try:
        return EngineAddress(url=text.strip(), key=settings.engine_key)
    except ValidationError:
        raise UserError(f"{text!r} is not an engine's address. Give one such as 127.0.0.1:50051.") from None


def _engine(system: Shipped) -> object:
    if system is Shipped.two_dice:
        from tablestage.runtime.rules.starter import StarterEngine

        return StarterEngine()
    from tablestage.runtime.rules.srd.engine import SrdEngine

    return SrdEngine()
