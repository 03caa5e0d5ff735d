"""`tablestage dice ...`: a player's check of their own rolls."""

import urllib.request
from http.client import HTTPException
from pathlib import Path
from typing import Annotated
from urllib.parse import parse_qsl, quote

import typer
from pydantic import ValidationError

from tablestage.config.errors import UserError
from tablestage.gateway.cli.display import harmless

LARGEST_EXPORT = 2**27

app = typer.Typer(help="Export your rolls, and check them against the revealed seeds.", no_args_is_help=True)


@app.command()
def export(link: Annotated[str, typer.Argument(help="Your personal link, with its key and table.")]) -> None:
    """Print the rolls that you were shown, as JSON."""
    site, _, fragment = link.partition("#")
    fields = dict(parse_qsl(fragment))
    if not site.startswith(("http://", "https://")) or not {"key", "table"} <= fields.keys():
        raise UserError("That is not a personal link. One looks like http://127.0.0.1:8765/#key=...&table=...")
    url = f"{site.rstrip('/')}/api/tables/{quote(fields['table'], safe='')}/rolls"
    try:
        request = urllib.request.Request(url)
        request.add_unredirected_header("Authorization", f"Bearer {quote(fields['key'])}")
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as response:
            print(response.read().decode())
    except (OSError, HTTPException, ValueError) as error:
        raise UserError(f"The host gave no rolls for that link ({error}).") from None


@app.command()
def check(file: Path) -> None:
    """Check every roll in an export whose seed has been revealed."""
    from tablestage.proto.rolls import Rolls
    from tablestage.runtime.rules.checking import check as check_rolls

    try:
        if file.stat().st_size > LARGEST_EXPORT:
            raise UserError(f"{file} is over {LARGEST_EXPORT:,} bytes, so it is no export of rolls.")
        verdict = check_rolls(Rolls.model_validate_json(file.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise UserError(f"{file} can't be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8. Save the export again, unchanged.") from None
    except ValidationError as error:
        first = error.errors()[0]
        problem = ": ".join(filter(None, (".".join(map(str, first["loc"])), first["msg"])))
        raise UserError(f"{file} is not an export of rolls ({problem}). Save the export again, unchanged.") from None
    for fault in verdict.faults:
        print(harmless(fault))
    sealed = f" {verdict.sealed} are under a secret seed: /end reveals the one in use." if verdict.sealed else ""
    print(f"{verdict.fair} rolls match their seeds, with {len(verdict.faults)} faults.{sealed}")
    if verdict.faults:
        raise typer.Exit(1)
