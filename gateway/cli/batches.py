"""`tablestage simulate`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tablestage.config.errors import UserError
from tablestage.gateway.cli import options as o

if TYPE_CHECKING:
    from tablestage.gateway.research import Batch, Experiment

app = typer.Typer()


@app.command()
def simulate(
    context: typer.Context,
    pack: o.Pack = None,
    sessions: Annotated[int | None, typer.Option(help="For each condition. 10 by default.")] = None,
    turns: Annotated[int | None, typer.Option(help="The most in a session. 20 by default.")] = None,
    seed: Annotated[int | None, typer.Option(help="The first session's; the others count on. 0 by default.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For the results. Made if new, resumed if not.")
    ] = None,
    experiment: Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML experiment. Flags beat it.")] = None,
    player: Annotated[str | None, typer.Option(help="random (the default), model, FILE.txt or file.py:Class.")] = None,
    style: Annotated[str | None, typer.Option(help="How a model-driven player plays.")] = None,
    concurrency: Annotated[int | None, typer.Option(help="Sessions at once.")] = None,
    replay: Annotated[
        str | None, typer.Option(metavar="SESSION", help="Replay a session in --out, or all, with no model.")
    ] = None,
    world: Annotated[str | None, typer.Option(help="Names the batch, and without --out its folder.")] = None,
    data_dir: o.DataDir = None,
    config: o.Config = None,
    model: o.Model = None,
    model_url: o.ModelUrl = None,
) -> None:
    """Run a batch of simulated sessions. The same command resumes it."""
    from tablestage.gateway import research
    from tablestage.runtime.store.shelf import Shelf

    settings = o.settings_of(context, data_dir=data_dir, config=config, model=model, model_url=model_url)
    name = world or (experiment.stem if experiment else Path(pack or "").resolve().name if pack else "batch")
    out = out or settings.data_dir / "batches" / Shelf(settings.data_dir).path(name).stem
    if replay is not None:
        _replay(research.Batch(out, settings), replay, pack)
        return
    if style is not None and player not in (None, "model"):
        raise UserError("--style is for --player model.")
    flags = {"pack": _from_here(pack), "sessions": sessions, "turns": turns, "seed": seed, "name": world}
    chosen = _from_here(player) if style is None else {"kind": "model", "style": style}
    shared = context.find_root().obj or {}
    models = {
        key: getattr(settings, key)
        for key, own in {"model": model, "model_url": model_url}.items()
        if own or shared.get(key)
    }
    planned = research.read_experiment(experiment) if experiment else research.Experiment()
    try:
        planned = _flagged(planned, {**flags, "player": chosen, "concurrency": concurrency}, models)
        batch = research.simulate(planned, out, settings=settings)
    except KeyboardInterrupt:
        print("Stopped. The finished sessions are kept, and the same command resumes the batch.", file=sys.stderr)
        raise typer.Exit(130) from None
    _sum_up(batch)


def _flagged(planned: "Experiment", flags: dict[str, Any], models: dict[str, Any]) -> "Experiment":
    from tablestage.runtime.batches.experiment import BadExperiment
    from tablestage.runtime.batches.overriding import leaves

    given = {key: value for key, value in flags.items() if value is not None}
    for key, _ in leaves(planned.sweep):
        if key in given or key.removeprefix("settings.") in models:
            raise BadExperiment(f"sweep.{key}", "it is swept, so leave it off the command line")
    try:
        return planned.changed(**given, settings=planned.settings | models)
    except BadExperiment as error:
        flag = {"player.style": "style", "name": "world"}.get(error.key, error.key)
        raise UserError(f"--{flag}: {error.reason}.") from None


def _from_here(name: str | None) -> str | None:
    """A path on the command line starts from here, and not from the experiment's folder."""
    path = name and (name.rpartition(":")[0] or name)
    return str(Path.cwd() / name) if name and path and name not in ("random", "model") and Path(path).exists() else name


def _sum_up(batch: "Batch") -> None:
    counts = {row["status"]: row["n"] for row in batch.query("SELECT status, count(*) n FROM sessions GROUP BY 1")}
    broken = batch.query("SELECT name, count(*) n, min(error) error FROM metrics WHERE error NOTNULL GROUP BY 1")
    failed = f", and {counts['failed']} failed; the same command tries those again" if "failed" in counts else ""
    print(f"{counts.get('finished', 0)} sessions finished{failed}.\nReport: {batch.report}\nTables: {batch.database}")
    for row in broken:
        print(f"The metric {row['name']} failed for {row['n']} sessions: {row['error']}", file=sys.stderr)
    if failed or broken:
        raise typer.Exit(1)


def _replay(batch: "Batch", which: str, pack: str | None) -> None:
    ids = [each.id for each in batch.sessions() if each.summary.status == "finished"] if which == "all" else [which]
    if not ids:
        raise UserError(f"The batch in {batch.folder} has no finished session.")
    differ = False
    for id in ids:
        result = batch.replay(id, pack)
        why = result.problem or f"The digest was {result.recorded}, and is now {result.replayed}."
        print(f"{id}: the same digest, {result.replayed}" if result.same else f"{id}: differs. {why}", flush=True)
        differ |= not result.same
    if differ:
        raise typer.Exit(1)
