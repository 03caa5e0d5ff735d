"""Placement on a real, idle NVIDIA card, with real Ray. The server is the fake vLLM, which takes real memory.

It needs a CUDA build of torch in this environment. `make test` doesn't collect it: run `pytest -s tests/real_gpu.py`.
"""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tablestage.actors.joining import on_ray
from tablestage.config.loading import load_settings
from tablestage.inference.fleet.cards import GIB, visible_cards
from tablestage.inference.fleet.plan import beside_a_host, prepare
from tablestage.inference.lanes import Models
from tests.fleets import all_gone, eventually, fake_vllm, processes_of, router_of, tell
from tests.hosts import ROOT

OCCUPY = "import sys, torch; held = torch.empty(int(sys.argv[1]), dtype=torch.uint8, device='cuda'); print(); input()"


@contextmanager
def started(*arguments):
    """A Python process, once it has printed a line."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-u", *map(str, arguments)], cwd=ROOT, text=True, **pipes) as process:
        try:
            yield process, process.stdout.readline()
        finally:
            process.kill()


@pytest.fixture
def driver(tmp_path, monkeypatch):
    def start(**options):
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
        vllm = {"python": str(fake_vllm(tmp_path)), "env": {"FAKE_VLLM_TAKES_MEMORY": "1"}} | options
        monkeypatch.setenv("TABLESTAGE_VLLM", json.dumps(vllm))
        return started("-m", "tests.real_gpu", tmp_path)

    return start


async def used(part):
    """Waits until about that part of the card is in use."""
    await eventually(lambda: abs(1 - (card := visible_cards("0")[0]).free / card.total - part) < 0.04, 30)
    print(f"{visible_cards('0')[0].free / GIB:.1f} GiB free")


async def test_a_replica_takes_its_share_and_gives_it_back_however_it_ends(driver, tmp_path):
    with driver() as (host, said):
        print(visible_cards()[0].name, said)
        assert json.loads(said)["speech_cards"] == ["0"]
        fleet = router_of(tmp_path)
        replica = await fleet.reaches("main-1", "ready", cards=["0"], gpus=0.75)
        assert (await tell(replica, "about"))["env"]["CUDA_VISIBLE_DEVICES"] == "0"
        await used(0.675)
        await fleet.order("drain", "main-1")
        await used(0)

        with started("-c", OCCUPY, visible_cards("0")[0].total // 2) as (other, _):
            await fleet.reaches("main-1", "drained")
            await fleet.order("start", "main-1")
            print(problem := (await fleet.reaches("main-1", "failed")).problem)
            assert "GiB free, and the server needs" in problem and str(other.pid) in problem
            assert other.poll() is None
        replica = await fleet.reaches("main-1", "ready")

        for restarts, victim in enumerate((lambda server: server, lambda server: server.parent()), 1):
            processes = await processes_of(replica)
            victim(processes[0]).kill()
            await all_gone(processes)
            replica = await fleet.reaches("main-1", "ready", restarts=restarts)
            await used(0.675)

        await fleet.order("swap", "main-1", "fake/other")
        processes = await processes_of(await fleet.reaches("main-2", "ready"))
        await used(0.675)
        host.kill()
        await all_gone(processes)
        await used(0)


async def test_two_models_share_a_card_and_leave_it_when_idle(driver, tmp_path):
    servers = {"reader": {"model": "fake/a", "gpus": 0.25, "lanes": ["interpret"]}, "main": {"gpus": 0.5}}
    with driver(servers=servers, idle_minutes=0.25):
        fleet = router_of(tmp_path)
        await used(0.675)
        await used(0)
        await fleet.reaches("main-1", "asleep")
        settings = load_settings(data_dir=tmp_path)
        fleet.models = Models(settings, (await beside_a_host(settings, prepare(settings))).access)
        assert (await fleet.say("a")).complete
        await fleet.models.close()
        await used(0.45)


class Speech:
    def cards(self):
        import ray

        return ray.get_runtime_context().get_accelerator_ids()["GPU"]


def _drive(folder):
    """A host's models and the share for its speech, without its tables."""
    plan = prepare(settings := load_settings(data_dir=folder))
    with on_ray(settings, 2):
        import ray

        from tablestage.actors.models import ModelActors

        asyncio.run(ModelActors(settings, plan, start=None).ready())
        speech = ray.remote(num_gpus=plan.speech_share(settings, 1).gpus)(Speech).remote()
        print(json.dumps({"plan": plan.description, "speech_cards": ray.get(speech.cards.remote(), timeout=60)}))
        os.read(0, 1)


if __name__ == "__main__":
    _drive(Path(sys.argv[1]))
