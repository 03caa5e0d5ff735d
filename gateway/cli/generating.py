"""`tablestage pack generate` and `pack extend`."""

import asyncio
import shlex
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.gateway.cli import options as o
from tablestage.gateway.cli.display import harmless

if TYPE_CHECKING:
    from tablestage.runtime.generating.generator import Generator, Written

app = typer.Typer()

Seed = Annotated[int | None, typer.Option(help="Decides the map and the plot, and the model's sampling.")]


@app.command()
def generate(
    context: typer.Context,
    premise: Annotated[str, typer.Argument(help='One line, such as "a heist in a drowned city".')],
    out: Annotated[Path | None, typer.Option(help="A new or empty folder. Defaults to the premise's words.")] = None,
    seed: Seed = None,
    tier: Annotated[str, typer.Option(help="The maturity tier.")] = "standard",
    chapters: Annotated[int, typer.Option(min=1, max=12, help="How many the outline has.")] = 3,
    data_dir: o.DataDir = None,
    config: o.Config = None,
    model: o.Model = None,
    model_url: o.ModelUrl = None,
) -> None:
    """Write a pack from one line: its outline and first chapter. The same command resumes an interrupted one."""
    from tablestage.runtime.generating.drafting import slug

    settings = o.settings_of(context, data_dir=data_dir, config=config, model=model, model_url=model_url)
    folder = (out or Path(slug(premise) or "pack")).expanduser()
    _run(settings, folder, lambda generator: generator.begin(premise, seed, tier, chapters))
    where = shlex.quote(str(folder))
    print(f"Play it: tablestage play {where}" + f"\nThe next chapter: tablestage pack extend {where}" * (chapters > 1))


@app.command()
def extend(
    context: typer.Context,
    pack: Annotated[Path, typer.Argument(help="The pack's folder.")],
    side_quest: Annotated[str | None, typer.Option(metavar="IDEA", help="Write this side quest instead.")] = None,
    seed: Seed = None,
    data_dir: o.DataDir = None,
    config: o.Config = None,
    model: o.Model = None,
    model_url: o.ModelUrl = None,
) -> None:
    """Write the next chapter of a generated pack, or a side quest for any pack."""
    settings = o.settings_of(context, data_dir=data_dir, config=config, model=model, model_url=model_url)
    _run(settings, pack.expanduser(), lambda generator: generator.extend(side_quest, seed))
    print(f"Bring it into a world: tablestage world update WORLD {shlex.quote(str(pack.expanduser()))}")


def _run(settings: Settings, folder: Path, job: Callable[["Generator"], Coroutine[Any, Any, "Written"]]) -> None:
    from tablestage.inference.standalone import models_for
    from tablestage.runtime.generating.generator import NOTHING_USABLE, Generator

    try:
        generator = Generator(settings, models_for, folder, lambda line: typer.echo(harmless(line), err=True))
        written = asyncio.run(job(generator))
    except KeyboardInterrupt:
        raise UserError("Stopped. What was written is kept, and the same command goes on from there.") from None
    except OSError as error:
        raise UserError(f"Can't write to {folder}: {error.strerror}. Choose another folder.") from None
    calls = written.calls
    read = sum((each.prompt_tokens or 0) - (each.cached_tokens or 0) for each in calls)
    tokens = f", {read:,} uncached prompt tokens, {sum(each.output_tokens or 0 for each in calls):,} output" * bool(
        read
    )
    print(harmless(f"Wrote “{written.title}” in {folder} (seed {written.seed}; {len(calls)} model calls{tokens})."))
    if written.missing:
        print(NOTHING_USABLE)
        print(*(f"  {harmless(each)}" for each in written.missing), sep="\n")
        print(f"This list is kept in {folder / 'to-write'}.")
