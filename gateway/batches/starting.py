"""Runs a batch from its checks to its report. Whatever can be refused is refused before Ray starts."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from typing import Any, TypeVar, get_args

from tablestage.actors import joining
from tablestage.config.errors import UserError
from tablestage.config.settings import Endpoint, LaneName, Settings
from tablestage.gateway.batches.progress import Bar
from tablestage.gateway.hosting import cpus_reserved, engine_address
from tablestage.inference.fleet.plan import prepare
from tablestage.inference.lanes import Models
from tablestage.inference.requests import Chat, ModelError, Request
from tablestage.runtime.batches.conditions import Condition, conditions_of, metrics_of
from tablestage.runtime.batches.database import write_tables
from tablestage.runtime.batches.experiment import Experiment
from tablestage.runtime.batches.folder import Folder
from tablestage.runtime.batches.manifest import Manifest, manifest_of
from tablestage.runtime.batches.policies import Batched
from tablestage.runtime.batches.report import write_report
from tablestage.runtime.batches.running import Opener, run_sessions, seeds_left
from tablestage.runtime.rules.engine import Engine
from tablestage.runtime.rules.tools import installed_providers

T = TypeVar("T")
Venues = Callable[[Sequence[Condition], Folder], AbstractContextManager[Opener]]


@contextmanager
def on_ray(conditions: Sequence[Condition], folder: Folder) -> Iterator[Opener]:
    cpus = max(cpus_reserved(each.settings, each.settings.pool.size) for each in conditions)
    with joining.on_ray(conditions[0].settings, cpus):
        from tablestage.actors.batch import venue_on_ray  # This imports Ray, which must have its settings first.

        yield lambda each: venue_on_ray(each.settings, engine_address(each.settings), Batched(folder.path, each.policy))


def run_batch(
    experiment: Experiment, host: Settings, folder: Folder, *, progress: bool, venues: Venues = on_ray
) -> None:
    conditions, metrics = conditions_of(experiment, host), metrics_of(experiment)
    installed_providers()
    manifest = manifest_of(experiment, conditions, metrics)
    folder.earlier(manifest)
    left = {each.id: len(seeds_left(experiment, each, folder)) for each in conditions}
    served = blocking(_served([each for each in conditions if left[each.id]]))
    with folder.held():
        folder.begin(_continued(manifest, served, folder), host.data_dir / "tiers")
        if served:
            total = len(conditions) * len(experiment.all_seeds)
            with venues(conditions, folder) as opener, Bar(total - sum(left.values()), total, shown=progress) as bar:
                blocking(run_sessions(experiment, conditions, folder, opener, bar))
        write_tables(folder, metrics)
        write_report(folder)


def blocking(work: Coroutine[Any, Any, T]) -> T:
    """As `asyncio.run`, but also where a loop is already running, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        loop = None
    else:
        loop = asyncio.new_event_loop()
    if loop is None:
        return asyncio.run(work)
    task = loop.create_task(work)

    def run() -> T:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            return runner.get_loop().run_until_complete(task)

    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(run).result()
        except KeyboardInterrupt:
            with suppress(RuntimeError):  # It has just ended by itself.
                loop.call_soon_threadsafe(task.cancel)
            raise


def _continued(manifest: Manifest, served: dict[str, dict[str, str]], folder: Folder) -> Manifest:
    """A server may have been given another model since, and its sessions must not be mixed with the last one's."""
    earlier = folder.earlier(manifest)
    before = {each.condition: each.models for each in earlier.conditions} if earlier else {}
    for id in sorted(before.keys() & served.keys()):
        if lane := next((lane for lane, model in served[id].items() if before[id].get(lane, model) != model), None):
            raise folder.another(f"{id}.models.{lane}")
    models = before | served
    conditions = [each.model_copy(update={"models": models.get(each.condition, {})}) for each in manifest.conditions]
    runs = [*(earlier.runs if earlier else ()), *manifest.runs]
    return manifest.model_copy(update={"conditions": conditions, "runs": runs})


async def _served(conditions: Sequence[Condition]) -> dict[str, dict[str, str]]:
    """Each condition's models, by lane. Each server is asked for one token, to see that it answers."""
    names: dict[Endpoint, str] = {}
    served: dict[str, dict[str, str]] = {}
    for condition in conditions:
        settings, own = condition.settings, served.setdefault(condition.id, {})
        access = replace(prepare(settings).access, router=None)  # Nothing of ours runs yet.
        models = Models(settings, access)
        try:
            for name in get_args(LaneName):
                lane = settings.lanes.named(name)
                if name == "seed" or (name == "player" and condition.player.kind not in ("model", "python")):
                    continue
                if (
                    (endpoint := models.endpoint(name)) not in names
                    and endpoint not in access.own.values()
                    and not lane.fallback
                ):
                    await models.warm(Request(name, (Chat("user", "Hello."),)), [])
                    names[endpoint] = await models.server(endpoint).model()
                own[name] = names.get(endpoint) or endpoint.model or ""
        except ModelError as error:
            raise UserError(f"The {name} lane has no model ({condition.label}). {error}") from None
        finally:
            await models.close()
    for address in {engine_address(each.settings) for each in conditions if each.settings.engine_url}:
        engine = Engine(address)
        try:
            await engine.describe()
        finally:
            await engine.close()
    return served
