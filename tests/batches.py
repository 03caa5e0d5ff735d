"""Whole batches in one process, with the actors' own objects and no Ray."""

import asyncio
from contextlib import nullcontext

from tablestage.gateway import research
from tablestage.gateway.batches.starting import run_batch
from tablestage.inference.recording import Recorded
from tablestage.runtime.batches.folder import Folder
from tablestage.runtime.batches.replaying import venue_here
from tests.conftest import MILL

# What depends on when things ran.
TIMED = {
    "summary": {"seconds"},
    "turns": {"__all__": {"seconds"}},
    "model_calls": {"__all__": {"started", "seconds", "cached_tokens"}},
}


def without_ray(conditions, folder):
    def opened(each):
        return venue_here(each.settings, folder.path, Recorded(each.settings), each.policy and each.policy.load())

    return nullcontext(opened)


async def simulated(settings, out, /, **keys):
    """In a thread, so that the stand-in can answer from the test's own loop."""
    swept = "pack" in keys.get("sweep", ())
    experiment = research.experiment(**({} if swept else {"pack": MILL}) | {"sessions": 2, "turns": 4} | keys)
    await asyncio.to_thread(run_batch, experiment, settings, Folder(out), progress=False, venues=without_ray)
    return research.Batch(out, settings)


def scripted(*lines):
    return {"kind": "scripted", "lines": lines}


def stories(batch):
    return {each.id: each.model_dump(exclude=TIMED) for each in batch.sessions()}
