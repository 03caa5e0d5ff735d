"""`tablestage doctor`: what is installed, reachable and slow. It downloads nothing."""

import os
import platform
import shutil
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from importlib import metadata
from typing import Literal

from tablestage.config.errors import UserError
from tablestage.config.settings import DEFAULT_MODEL, EngineAddress, LaneName, Settings
from tablestage.gateway.cli.display import harmless
from tablestage.inference.embedded.files import model_path
from tablestage.inference.embedded.supervisor import EmbeddedServer, Launch
from tablestage.inference.fleet.asking import fleet_status
from tablestage.inference.fleet.cards import GIB, lack_of_room, take, visible_cards
from tablestage.inference.fleet.layout import choose, vllm_python
from tablestage.inference.fleet.plan import Plan, beside_a_host, prepare
from tablestage.inference.fleet.vllm import installed_version
from tablestage.inference.images.contract import ImageError
from tablestage.inference.images.painter import Painter
from tablestage.inference.lanes import Models
from tablestage.inference.requests import Call, Chat, ModelError, Request
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.play.shots import ShotPrompt
from tablestage.runtime.rules.engine import Engine
from tablestage.runtime.store.shelf import Shelf

Finding = tuple[Literal["ok", "note", "FAIL"], str]

_PACKAGES = ("tablestage", "ray", "duckdb", "fastapi", "xllamacpp", "faster-whisper")
_SLOW_TOKENS = 5
_DISK_FOR_MODEL = 6 * 2**30


async def examine(settings: Settings) -> AsyncIterator[Finding]:
    yield "ok", f"Python {platform.python_version()} on {platform.system()}, {os.cpu_count()} cores"
    for package in _PACKAGES:
        try:
            yield "ok", f"{package} {metadata.version(package)}"
        except metadata.PackageNotFoundError:
            yield "FAIL", f"{package} is not installed. Install Tablestage again."
    for label, folder in (("Worlds", settings.data_dir), ("Models", settings.cache_dir)):
        nearest = next(each for each in (folder, *folder.parents) if each.exists())
        free = shutil.disk_usage(nearest).free
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            yield "FAIL", f"{label}: can't write to {folder}."
        else:
            yield "ok" if free > _DISK_FOR_MODEL else "note", f"{label} go in {folder} ({free / 2**30:.0f} GiB free)"
    if settings.store_url:
        yield _database(settings)
    if settings.image_url:
        yield await _images(settings)
    if settings.engine_url:
        yield await _engine(EngineAddress(url=settings.engine_url, key=settings.engine_key))
    try:
        Prompts(settings)
        async for finding in _models(settings):
            yield finding
    except UserError as error:
        yield "FAIL", str(error)


def _database(settings: Settings) -> Finding:
    try:
        return "ok", f"PostgreSQL answers, and holds {len(Shelf.of(settings).names())} world(s)."
    except UserError as error:
        return "FAIL", harmless(str(error))


async def _images(settings: Settings) -> Finding:
    try:
        ShotPrompt(settings.images)
        await Painter(settings).check()
    except (ImageError, UserError) as error:
        return "FAIL", f"Pictures: {harmless(str(error))}"
    return "ok", f"The image server at {settings.image_url} answers. It was not asked for a picture."


async def _engine(address: EngineAddress) -> Finding:
    engine = Engine(address)
    try:
        return "ok", f"The rules engine at {address.url} is {harmless((await engine.describe()).name)}."
    except UserError as error:
        return "FAIL", f"{address.url}: {harmless(str(error))}"
    finally:
        await engine.close()


async def _models(settings: Settings) -> AsyncIterator[Finding]:
    async with AsyncExitStack() as stack:
        launch, model = None, settings.model or DEFAULT_MODEL
        for card in visible_cards():
            yield "ok", f"GPU {card.id}: {card.name}, {card.free / GIB:.1f} of {card.total / GIB:.1f} GiB free"
        if (choice := choose(settings)).passed_over:
            yield "note", f"The host will use the embedded server, and not vLLM: {choice.passed_over}."
        if choice.backend == "vllm":
            async for finding in _vllm(settings):
                yield finding
        elif settings.needs_embedded and not model_path(model, settings.cache_dir).exists():
            yield "note", f"The embedded model {model} is not on disk yet. The first `play` or `serve` fetches it."
        elif settings.needs_embedded:
            server = EmbeddedServer(launch := Launch.prepare(settings))
            stack.push_async_callback(server.stop)
            await server.start()
        models = Models(settings, launch.endpoint if launch else None)
        stack.push_async_callback(models.close)
        routes: dict[object, list[LaneName]] = {}
        for name, lane in settings.lanes:
            if launch or lane.url or settings.model_url:
                routes.setdefault(models.endpoint(name), []).append(name)  # type: ignore[arg-type]
        for lanes in routes.values():
            yield await _probe(models, lanes)


async def _vllm(settings: Settings) -> AsyncIterator[Finding]:
    """It starts no vLLM, which would take minutes and might download a model."""
    plan = prepare(settings)
    if not (joined := await beside_a_host(settings, plan)).groups:
        for replica in (each for server in (await fleet_status(joined.access)).servers for each in server.replicas):
            said = f"The running host's {replica.name} ({replica.model}) is {replica.state}. {replica.problem}"
            yield "FAIL" if replica.state == "failed" else "ok", harmless(said.strip())
        return
    if not settings.cluster.address and (python := vllm_python(settings)):
        yield "ok", f"vLLM {await installed_version(python)}, run by {python}"
        if lack := _lack_of_room(plan):
            yield "FAIL", lack
    yield "ok", f"The host will start {plan.description}."


def _lack_of_room(plan: Plan) -> str | None:
    cards = visible_cards()
    left = [1.0] * len(cards)
    for spec in sorted((spec for group in plan.groups for spec in group.specs), key=lambda spec: -spec.gpus):
        if spec.gpus and (lack := lack_of_room((cards[at] for at in take(left, spec.gpus) or ()), spec.memory)):
            return lack
    return None


async def _probe(models: Models, lanes: list[LaneName]) -> Finding:
    calls: list[Call] = []
    endpoint, first = models.endpoint(lanes[0]), None
    try:
        async for _ in models.stream(Request(lanes[0], (Chat("user", "Describe a harbour in twenty words."),)), calls):
            first = first or time.time()
        call, name = calls[-1], await models.server(endpoint).model()
    except ModelError as error:
        return "FAIL", f"{', '.join(lanes)}: {error}"
    if first is None or call.used_fallback:
        return (
            "FAIL",
            f"{', '.join(lanes)}: {endpoint.url} {'failed, and its fallback answered' if first else 'wrote nothing'}.",
        )
    speed = (call.output_tokens or 0) / max(call.ended - first, 1e-3)
    text = f"{', '.join(lanes)}: {name} starts a reply in {first - call.started:.1f} s"
    if not call.output_tokens:
        return "ok", text
    slow = speed < _SLOW_TOKENS
    return "note" if slow else "ok", f"{text}, and writes {speed:.0f} tokens/s{'. Turns will be slow.' if slow else ''}"
