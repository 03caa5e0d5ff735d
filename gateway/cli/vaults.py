"""`tablestage world seed`, and the commands that review a draft and activate it."""

import asyncio
import json
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.gateway.cli import options as o
from tablestage.gateway.cli.display import harmless

if TYPE_CHECKING:
    from tablestage.runtime.vault.review import Line, Review

MOST = 200
MOST_WARNINGS = 20

app = typer.Typer()

Entry = Annotated[str, typer.Argument(help="A number from the review, or a name.")]


@app.command()
def seed(
    context: typer.Context,
    name: str,
    vault: Annotated[Path, typer.Option(metavar="DIR", help="An Obsidian vault. It is only read.")],
    only: Annotated[list[str] | None, typer.Option(metavar="FOLDER", help="Read only this. Can be repeated.")] = None,
    exclude: Annotated[list[str] | None, typer.Option(metavar="FOLDER", help="Keep this out. Can be repeated.")] = None,
    places: Annotated[int, typer.Option(min=1, max=MOST, help="How many places.")] = 12,
    people: Annotated[int, typer.Option(min=0, max=MOST, help="How many people.")] = 10,
    start: Annotated[str, typer.Option(metavar="PLACE", help="Where the story starts.")] = "",
    again: Annotated[bool, typer.Option("--again", help="Replace a draft of this name, mends and all.")] = False,
    data_dir: o.DataDir = None,
    config: o.Config = None,
    model: o.Model = None,
    model_url: o.ModelUrl = None,
) -> None:
    """Draft a world from an Obsidian vault. If it is interrupted, the same command goes on from there."""
    from tablestage.inference.requests import ModelError
    from tablestage.runtime.play.table.drafts import found_draft, must_be_free
    from tablestage.runtime.store.shelf import Shelf
    from tablestage.runtime.vault.asking import Asker
    from tablestage.runtime.vault.draft import Draft
    from tablestage.runtime.vault.drafting import Wanted, draft_from
    from tablestage.runtime.vault.folder import Vault
    from tablestage.runtime.vault.lore import lore_entries
    from tablestage.runtime.vault.review import review_of

    settings = o.settings_of(context, data_dir=data_dir, config=config, model=model, model_url=model_url)
    must_be_free(Shelf.of(settings), name, again=again)
    notes = Vault(vault, only or (), exclude or ())
    print(f"Read {len(notes.notes):,} notes, and left {len(notes.excluded):,} unopened.", file=sys.stderr)

    async def drafted() -> Draft:
        async with Asker(settings, _progress) as asker:
            draft = await draft_from(notes, asker, Wanted(places, people, start))
        print(f"Made {len(asker.calls)} model calls, and reused {asker.reused} answers.", file=sys.stderr)
        return draft

    kept = "The answers so far are kept: run the same command to go on."
    try:
        draft = asyncio.run(drafted())
        found_draft(settings, name, draft, lore_entries(notes), again=again)
    except ModelError as error:
        raise UserError(f"{error} {kept}") from None
    except KeyboardInterrupt:
        print(f"\nInterrupted. {kept}", file=sys.stderr)
        raise typer.Exit(130) from None
    except OSError as error:
        raise UserError(f"Can't write to {settings.data_dir}: {error.strerror}. Choose another --data-dir.") from None
    _sum_up(review_of(draft, is_draft=True), MOST_WARNINGS)
    quoted = shlex.quote(name)
    print(f"It is a draft. Read it with `tablestage world review {quoted}`, then `tablestage world activate {quoted}`.")


@app.command()
def review(
    context: typer.Context,
    name: str,
    part: Annotated[str, typer.Argument(help="Only the place, person or thing with this in its name.")] = "",
    spans: Annotated[bool, typer.Option("--spans", help="Also print the words that each entry cites.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON.")] = False,
    data_dir: o.DataDir = None,
    config: o.Config = None,
) -> None:
    """Print a seeded world's draft, with the note that each entry came from. It holds secrets."""
    from tablestage.gateway.cli.reaching import here_or_hosted
    from tablestage.runtime.kernel.names import fold
    from tablestage.runtime.play.table import drafts
    from tablestage.runtime.play.table.table import Table
    from tablestage.runtime.vault.review import Review

    def here(table: Table) -> str:
        return found.model_dump_json() if (found := drafts.review(table)) else "null"

    text = here_or_hosted(o.settings_of(context, data_dir=data_dir, config=config), name, here, "draft/review")
    if text == "null":
        raise UserError(f"The world {name!r} was not seeded from a vault, so it has no draft.")
    whole = Review.model_validate_json(text)
    sections = tuple(each for each in whole.sections if fold(part) in fold(each.head.says))
    if not sections:
        raise UserError(f"Nothing in the draft has {part!r} in its name.")
    if as_json:
        print(whole.model_copy(update={"sections": sections}).model_dump_json(indent=2))
        return
    for section in sections:
        for line in (section.head, *section.lines):
            _show(line, is_head=line is section.head, spans=spans)
        print()
    _sum_up(whole, None)


@app.command()
def drop(
    context: typer.Context,
    name: str,
    entries: Annotated[list[str], typer.Argument(help="Numbers from the review, or names.")],
    undo: Annotated[bool, typer.Option("--undo", help="Bring them back.")] = False,
    data_dir: o.DataDir = None,
    config: o.Config = None,
) -> None:
    """Drop entries from a draft."""
    _revise(o.settings_of(context, data_dir=data_dir, config=config), name, claims=entries, dropped=not undo)


@app.command()
def mend(
    context: typer.Context,
    name: str,
    entry: Entry,
    text: Annotated[str | None, typer.Option(help="Its words or its name. For a way, its door's name.")] = None,
    to: Annotated[str | None, typer.Option(metavar="PLACE", help="Where someone is, or a way leads.")] = None,
    count: Annotated[int | None, typer.Option(help="How many are held or for sale.")] = None,
    price: Annotated[int | None, typer.Option(help="What one costs.")] = None,
    locked: Annotated[bool | None, typer.Option("--locked/--unlocked", help="For a way.")] = None,
    key: Annotated[str | None, typer.Option(metavar="THING", help="What unlocks a way.")] = None,
    data_dir: o.DataDir = None,
    config: o.Config = None,
) -> None:
    """Change one entry of a draft."""
    settings = o.settings_of(context, data_dir=data_dir, config=config)
    _revise(settings, name, claims=[entry], text=text, to=to, count=count, price=price, locked=locked, key=key)


@app.command()
def activate(context: typer.Context, name: str, data_dir: o.DataDir = None, config: o.Config = None) -> None:
    """Make a draft a world that can be played."""
    from tablestage.gateway.cli.reaching import here_or_hosted
    from tablestage.runtime.play.table import drafts, founding
    from tablestage.runtime.play.table.table import Table

    settings = o.settings_of(context, data_dir=data_dir, config=config)

    def here(table: Table) -> str:
        table.store.claim()
        founding.bring_up_to_date(table, settings.data_dir)
        return json.dumps(drafts.activate(table))

    said = json.loads(here_or_hosted(settings, name, here, "draft/activate", b"{}"))
    print(harmless(f"{said} Play it with `tablestage play --world {shlex.quote(name)}`, or `serve` it."))


def must_be_playable(settings: Settings, world: str | None) -> None:
    from tablestage.runtime.play.table import drafts
    from tablestage.runtime.store.shelf import Shelf

    if world is not None:
        drafts.must_be_playable(Shelf.of(settings), world)


def _revise(settings: Settings, name: str, **fields: Any) -> None:
    from pydantic import ValidationError

    from tablestage.gateway.cli.reaching import here_or_hosted
    from tablestage.runtime.play.table import drafts
    from tablestage.runtime.play.table.table import Table
    from tablestage.runtime.vault.review import Review
    from tablestage.runtime.vault.revising import Revision

    try:
        revision = Revision(**fields)
    except ValidationError as error:
        raise UserError(f"{error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}.") from None

    def here(table: Table) -> str:
        table.store.claim()
        return drafts.revise(table, revision).model_dump_json()

    text = here_or_hosted(settings, name, here, "draft/revise", revision.model_dump_json().encode())
    print(harmless(f"Done. {Review.model_validate_json(text).summary}"))


def _progress(doing: str, done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"\r{doing}: {done} of {total}", end="\n" if done == total else "", file=sys.stderr, flush=True)
    elif done % 10 == 0 or done == total:
        print(f"{doing}: {done} of {total}", file=sys.stderr, flush=True)


def _show(line: "Line", *, is_head: bool, spans: bool) -> None:
    label = line.kind.upper() if is_head else f"  {line.kind}:"
    print(harmless(f"{line.number:>4} {label} {'' if line.stands else '(dropped) '}{line.says}  [{line.source}]"))
    if spans and line.span:
        print(harmless(f"{'':9}> {' '.join(line.span.split())}"))


def _sum_up(whole: "Review", most: int | None) -> None:
    for warning in whole.warnings[:most]:
        print(harmless(f"Warning: {warning}"))
    if most and len(whole.warnings) > most:
        print(f"The review has {len(whole.warnings) - most:,} more warnings.")
    print(harmless(whole.summary))
