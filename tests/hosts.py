"""Whole hosts, started as a user starts them."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

TABLESTAGE = str(Path(sys.executable).with_name("tablestage"))
ROOT = Path(__file__).parent.parent
MILL = ROOT / "tests" / "mill"


@contextmanager
def standin_process(delay=0.0):
    command = [sys.executable, "-m", "tests.standin", str(delay)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


class Served:
    def __init__(self, process):
        self.process = process
        self.link, self.operator_link = (process.stdout.readline().partition(" ")[2].strip() for _ in range(2))
        if not self.link:
            raise RuntimeError(f"the host ended with status {process.wait()}")

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def actors(self, kind):
        return [each for each in self.family() if is_alive(each) and each.cmdline()[0].startswith(f"ray::{kind}Actor")]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE and bool(process.cmdline())
    return False


@contextmanager
def serving(*arguments, log_level="info", **options):
    options["env"] = os.environ | {"TABLESTAGE_LOG_LEVEL": log_level}
    # A shell's background job ignores Ctrl-C, and would pass that on to the host.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    command = [TABLESTAGE, "serve", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True, **options) as process:
        try:
            yield Served(process)
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(60)
            finally:
                process.kill()


def survivors(processes, seconds):
    deadline = time.monotonic() + seconds
    while (alive := list(filter(is_alive, processes))) and time.monotonic() < deadline:
        time.sleep(0.1)
    return alive
