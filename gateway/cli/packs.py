"""`tablestage pack ...`: writing packs."""

import json
import shlex
from pathlib import Path
from typing import Annotated

import typer

from tablestage.gateway.cli import options as o
from tablestage.gateway.cli.display import harmless

Folder = Annotated[Path, typer.Argument(metavar="PATH", help="The pack's folder.")]
AnyPack = Annotated[str, typer.Argument(metavar="PATH", help="A pack's folder, a shipped pack's name, or a card.")]

app = typer.Typer(help="Write packs: start one, check it, and add character cards.", no_args_is_help=True)


@app.command()
def new(folder: Folder) -> None:
    """Write a small, commented pack to make your own."""
    from tablestage.runtime.content.starting import start_pack

    print(*start_pack(folder := folder.expanduser()), sep="\n")
    print(f"Play it with: tablestage play {shlex.quote(str(folder))}")


@app.command()
def check(
    context: typer.Context,
    pack: AnyPack,
    as_json: Annotated[bool, typer.Option("--json", help="Print the counts and the problems as JSON.")] = False,
    data_dir: o.DataDir = None,
    config: o.Config = None,
) -> None:
    """Report everything that is wrong with a pack. It needs no model."""
    from tablestage.runtime.content.checking import check_pack

    settings = o.settings_of(context, data_dir=data_dir, config=config)
    report = check_pack(pack, settings.data_dir, bundled_rules=not settings.engine_url)
    counts = {"places": report.places, "subjects": report.subjects, "encounters": report.encounters}
    if as_json:
        print(json.dumps(counts | {"warnings": report.problems}))
    else:
        lines = [*(f"error: {each}" for each in report.errors), *(f"warning: {each}" for each in report.warnings)]
        verdict = "It won't load until the errors are mended." if report.errors else f"It starts at `{report.start}`."
        lines.append(f"{', '.join(f'{name}: {count}' for name, count in counts.items()).capitalize()}. {verdict}")
        if report.is_derived and not report.errors:
            lines.append(
                "Its descriptions were cut from its notes. Read them for spoilers with `tablestage pack show`."
            )
        print(harmless("\n".join(lines)))
    if report.errors:
        raise typer.Exit(1)


@app.command()
def show(pack: AnyPack) -> None:
    """Print what players are shown, what they can find, and what each Persona is told. It spoils the pack."""
    from tablestage.runtime.content.packs import load_pack
    from tablestage.runtime.content.previewing import preview

    print(harmless("\n".join(preview(load_pack(pack)))))


@app.command("import")
def import_(
    folder: Folder,
    files: Annotated[list[Path], typer.Argument(help="SillyTavern cards (PNG or JSON) and lorebooks.")],
    at: Annotated[str | None, typer.Option(metavar="PLACE", help="Where they stand. By default, at the start.")] = None,
) -> None:
    """Add character cards and lorebooks to a pack, which is made if it is new."""
    from tablestage.runtime.content.cards.importing import import_cards

    print(harmless("\n".join(import_cards(folder.expanduser(), files, at))))
