"""What tables.py and soak.py share: a real host with many tables, a player at each, and its processes' costs."""

import argparse
import asyncio
import json
import os
import shutil
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import harness
import psutil
from turn import lines, write_pack

from tablestage.config.settings import Settings
from tablestage.gateway.client import Client
from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.play.table.founding import found
from tablestage.runtime.store.roster import HOST, Roster
from tablestage.runtime.store.shelf import Shelf
from tests.hosts import serving, standin_process

PERSONAS = 3
PATIENCE = 120  # For one turn.


@dataclass(frozen=True)
class Line:
    text: str
    calls_in_series: int


# Prose is interpreted by the model before the Personas answer, and quoted speech is not.
LINES = [Line(text, 1 if text.startswith('"') else 2) for text in lines(16)]


@dataclass(frozen=True)
class Venue:
    links: list[str]
    driver: psutil.Process

    def processes(self) -> Iterator[tuple[str, psutil.Process]]:
        """Every process of the host, Ray's own too, each with its kind."""
        yield "driver", self.driver
        for each in self.driver.children(recursive=True):
            with suppress(psutil.Error, IndexError):
                words = each.cmdline()
                name = next((word for word in words if word.endswith(".py")), words[0])
                yield Path(name).name.removeprefix("ray::").partition(".")[0].removesuffix("Actor"), each

    def megabytes(self) -> dict[tuple[str, int], float]:
        """By kind and process id. It is PSS, which counts a shared page once in all."""
        sizes = {}
        for kind, process in self.processes():
            with suppress(psutil.Error):
                sizes[kind, process.pid] = process.memory_full_info().pss / 1e6
        return sizes

    def cpu_seconds(self) -> dict[str, float]:
        spent = Counter[str]()
        for kind, process in self.processes():
            with suppress(psutil.Error):
                spent[kind] += sum(process.cpu_times()[:2])
        return spent


def parsed(parser: argparse.ArgumentParser) -> argparse.Namespace:
    if harness.flags(args := parser.parse_args()):
        parser.error("this runs on a stand-in, with settings of its own: leave out --model-url, --model and --config")
    return args


@contextmanager
def venue(settings: Settings, tables: int, delay: float, given: dict[str, object]) -> Iterator[Venue]:
    """`given` are the host's settings, by their names in the environment. The stand-in is no process of the host's."""
    pack = load_pack(str(write_pack(settings.data_dir / "hall", PERSONAS)))
    names = [f"table-{number}" for number in range(tables)]
    found(shelf := Shelf.of(settings), names[0], pack)
    for name in names[1:]:
        shutil.copy(shelf.path(names[0]), shelf.path(name))
    key = Roster.of(settings).new_key(HOST)
    os.environ.update({f"TABLESTAGE_{name.upper()}": json.dumps(value) for name, value in given.items()})
    with standin_process(delay) as url:
        flags = ("--world", names[0], "--port", 0, "--data-dir", settings.data_dir, "--model-url", url)
        with serving(*flags, log_level="error") as served:
            site = served.link.partition("#")[0]
            yield Venue([f"{site}#key={key}&table={name}" for name in names], psutil.Process(served.process.pid))


class Player:
    def __init__(self, link: str, *, view: bool) -> None:
        self._client = Client(link, view=view)
        self._closings: dict[str, asyncio.Future[tuple[str, int]]] = {}

    async def sit(self) -> None:
        frames = self._client.frames()
        await anext(frames)

        async def listen() -> None:
            async for frame in frames:
                if frame.type == "narrative.speech" and not frame.payload["own"]:
                    speakers.setdefault(frame.turn, set()).add(frame.payload["speaker"])
                elif frame.type == "system.error":
                    print(f"{frame.campaign_id}: {frame.payload['text']}", file=sys.stderr)
                elif frame.type == "turn.closed" and (closing := self._closings.pop(frame.payload["input_id"], None)):
                    closing.set_result((frame.payload["status"], len(speakers.pop(frame.turn, ()))))

        speakers: dict[int | None, set[str]] = {}
        self._listening = asyncio.create_task(listen())

    async def leave(self) -> None:
        self._listening.cancel()
        await asyncio.wait([self._listening])

    async def play(self, line: Line) -> float | None:
        """The seconds until its turn closed. None unless it was completed, with an answer from every Persona."""
        began = time.perf_counter()
        closing = self._closings[await self._client.send(line.text)] = asyncio.Future()
        await asyncio.wait([closing, self._listening], timeout=PATIENCE, return_when=asyncio.FIRST_COMPLETED)
        if self._listening.done():
            self._listening.result()
        return time.perf_counter() - began if closing.done() and closing.result() == ("completed", PERSONAS) else None


def by_kind(sizes: dict[tuple[str, int], float]) -> dict[str, int]:
    summed = Counter[str]()
    for (kind, _), size in sizes.items():
        summed[kind] += size
    return {kind: round(size) for kind, size in summed.most_common()}
