"""`tablestage pack ...`: writing packs."""

import json
from typing import Annotated

import typer

from tablestage.gateway.cli import options as o
from tablestage.gateway.cli.display import harmless

app = typer.Typer(help="Start a pack, and check one.", no_args_is_help=True)


@app.callback()
def packs() -> None:
    """Start a pack, and check one."""


@app.command()
def check(
    context: typer.Context,
    pack: Annotated[str, typer.Argument(metavar="PATH", help="A pack's folder, or a shipped pack's name.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the counts and the problems as JSON.")] = False,
    data_dir: o.DataDir = None,
    config: o.Config = None,
) -> None:
    """Report everything that is wrong with a pack. It needs no model."""
    from tablestage.runtime.content.checking import check_pack

    report = check_pack(pack, o.settings_of(context, data_dir=data_dir, config=config).data_dir)
    counts = {"places": report.places, "subjects": report.subjects, "encounters": report.encounters}
    if as_json:
        print(json.dumps(counts | {"warnings": report.problems}))
    else:
        print(harmless("\n".join([*report.problems, ", ".join(f"{name}: {count}" for name, count in counts.items())])))
    if report.errors:
        raise typer.Exit(1)
