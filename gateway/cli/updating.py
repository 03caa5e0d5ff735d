"""`tablestage world update`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from tablestage.gateway.cli import options as o
from tablestage.gateway.cli.display import harmless

app = typer.Typer()


@app.command()
def update(
    context: typer.Context,
    name: str,
    pack: Annotated[str, typer.Argument(help="The pack's folder, or a shipped pack's name.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Apply the preview without asking.")] = False,
    apply: Annotated[str | None, typer.Option(metavar="CODE", help="Apply the preview that gave this code.")] = None,
    data_dir: o.DataDir = None,
    config: o.Config = None,
) -> None:
    """Bring a pack's new chapters and edits into a world, after a preview."""
    from tablestage.gateway.cli.reaching import here_or_hosted
    from tablestage.runtime.content.editions import edition_of
    from tablestage.runtime.content.packs import load_pack
    from tablestage.runtime.play.table.table import Table
    from tablestage.runtime.play.table.updating import Preview, run_update

    settings, edition = o.settings_of(context, data_dir=data_dir, config=config), edition_of(load_pack(pack))
    where = str(folder.resolve()) if (folder := Path(pack).expanduser()).is_dir() else pack

    def run(token: str | None) -> Preview:
        def here(table: Table) -> str:
            if token:
                table.store.claim()
            return run_update(table, edition, token).model_dump_json()

        body = json.dumps({"pack": where, "token": token}).encode()
        return Preview.model_validate_json(here_or_hosted(settings, name, here, "update", body))

    preview = run(apply)
    parts = {"To bring in": preview.brought, "Then, at once": preview.follows, "Not brought in": preview.left}
    for heading, lines in parts.items():
        if lines:
            print(f"{heading}:", *(f"  {harmless(line)}" for line in lines), sep="\n", flush=True)
    if not preview.brought:
        print(f"There is nothing to bring into {name!r}.")
    elif preview.applied or yes or (sys.stdin.isatty() and typer.confirm("Apply this?")):
        if not preview.applied:
            run(preview.token)
        print(f"Updated {name!r}.")
    else:
        print(f"Nothing was changed. To apply just this, add --apply {preview.token}")
