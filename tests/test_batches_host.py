"""Batches on Ray, started as a researcher starts them."""

import os
import re
import subprocess
import sys
import time

import psutil
import pytest

from tablestage.config.loading import load_settings
from tablestage.gateway.research import Batch
from tests.batches import simulated, stories
from tests.conftest import MILL
from tests.hosts import ROOT, TABLESTAGE, is_alive, standin_process

pytestmark = pytest.mark.host

MINE = """
import pathlib, time

class Talker:
    def act(self, observation, seat):
        while seat.seed >= 2 and seat.outcome and pathlib.Path(__file__).with_name("hold").exists():
            time.sleep(0.05)
        return seat.random.choice(['"Ada, what news?"', '"Hello, everyone."', "I try to climb the wall"])

class Terse:
    async def reply(self, briefing, mind):
        return "*shrugs* " + await mind.usual(briefing)
"""


async def test_a_batch_that_is_killed_resumes_with_no_session_lost_or_doubled(tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "hold").touch()
    (file := tmp_path / "trial.toml").write_text(
        "player = 'mine.py:Talker'\npersona_policy = 'mine.py:Terse'\nsettings.pool.size = 1"
    )
    out, sizes = tmp_path / "out", ["--sessions", "5", "--turns", "3", "--seed", "0"]
    with standin_process() as url:
        shared = ["--out", out, "--data-dir", tmp_path / "data", "--model-url", url]
        command = [TABLESTAGE, "simulate", MILL, "--experiment", file, *sizes, *shared]
        with subprocess.Popen(command) as process:
            while len(list(out.glob("sessions/*.gz"))) < 2 and process.poll() is None:
                time.sleep(0.1)
            family = psutil.Process(process.pid).children(recursive=True)
            process.kill()
        try:
            kept = {each: each.stat().st_mtime_ns for each in out.glob("sessions/*.gz")}
            (tmp_path / "hold").unlink()
            resumed = subprocess.run(command, capture_output=True, text=True)
        finally:
            for each in filter(is_alive, family):  # Two of Ray's helpers would linger for a minute.
                each.kill()
        assert resumed.returncode == 0 and "Resuming: 2 of 5" in resumed.stderr, resumed.stderr
        assert len(kept) == 2 and all(each.stat().st_mtime_ns == written for each, written in kept.items())
        settings = load_settings(data_dir=tmp_path / "data", model_url=url)
        code = {"player": f"{tmp_path}/mine.py:Talker", "persona_policy": f"{tmp_path}/mine.py:Terse"}
        unbroken = await simulated(settings, tmp_path / "unbroken", sessions=5, turns=3, concurrency=1, **code)
    assert stories(Batch(out, settings)) == stories(unbroken)
    assert Batch(out, settings).query("SELECT count(*) n FROM turns") == [{"n": 15}]
    replayed = subprocess.run([TABLESTAGE, "simulate", "--replay", "all", *shared], capture_output=True, text=True)
    assert replayed.returncode == 0 and replayed.stdout.count("the same digest") == 5


def test_the_ten_lines_in_the_docs_work_where_a_loop_is_running(tmp_path):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/research.md").read_text(), re.DOTALL)[1]
    assert len([line for line in example.splitlines() if line]) <= 10
    notebook = f"import asyncio\nasync def cell():\n    exec({example!r}, globals())\nasyncio.run(cell())"
    with standin_process() as url:
        settings = {"MODEL_URL": url, "DATA_DIR": str(tmp_path / "data")}
        environment = os.environ | {f"TABLESTAGE_{name}": value for name, value in settings.items()}
        ran = subprocess.run(
            [sys.executable, "-c", notebook], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
    assert ran.returncode == 0, ran.stderr
    assert "'pairs': 3" in ran.stdout and ran.stdout.split()[-1] == "True"
    assert (tmp_path / "results/report.html").exists()
