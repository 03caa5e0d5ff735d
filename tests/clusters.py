"""A cluster on one machine, in a network namespace that has several addresses and no way out."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress

import psutil

from tests.hosts import ROOT, TABLESTAGE, is_alive
from tests.postgres import postgres

HEAD, WORKER, STORE = "10.77.0.1", "10.77.0.2", "10.77.0.3"
TOKEN = "the-secret-of-one-test-cluster"
_SEALING = "ip link set lo up && " + "".join(f"ip addr add {ip}/32 dev lo && " for ip in (HEAD, WORKER, STORE))


def can_seal():
    tools = shutil.which("unshare") and shutil.which("ip")
    return bool(tools) and subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode == 0


def is_sealed():
    addresses = {each.address for card in psutil.net_if_addrs().values() for each in card}
    return HEAD in addresses and [name for name, card in psutil.net_if_stats().items() if card.isup] == ["lo"]


def sealed(*arguments, **options):
    """Runs Python in a namespace of its own."""
    command = ["unshare", "--net", "sh", "-c", f'{_SEALING}exec "$@"', "sh", sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, text=True, **options)


class Node:
    def __init__(self, ip, environment, log):
        self.ip, self._environment, self._log = ip, environment, log

    def start(self):
        self.process = subprocess.Popen(
            [TABLESTAGE, "node", "--ip", self.ip],
            env=self._environment,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
            start_new_session=True,
        )
        with self.process.stdout:
            assert "the cluster at" in self.process.stdout.readline(), f"the node {self.ip} did not start"

    def family(self):
        own = psutil.Process(self.process.pid)
        return [own, *own.children(recursive=True)]

    def kill(self):
        """As when the machine loses its power."""
        signal_all(family := self.family(), signal.SIGSTOP)
        signal_all(family, signal.SIGKILL)
        self.process.wait()

    def stop(self):
        if self.process.poll() is None:
            family = self.family()
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(60)
            signal_all(filter(is_alive, family), signal.SIGKILL)


def signal_all(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


@contextmanager
def cluster(log=None):
    """Yields the two nodes, and the settings of a host on the first, as environment variables."""
    assert is_sealed(), "a cluster's Ray is not bound to loopback, so it may run only where there is no way out"
    with ExitStack() as stack:
        settings = {
            "TABLESTAGE_CLUSTER__ADDRESS": f"{HEAD}:6380",
            "TABLESTAGE_CLUSTER__TOKEN": TOKEN,
            "TABLESTAGE_STORE_URL": stack.enter_context(postgres(STORE)).url,
        }
        # A node that is killed can't clear up its own folder.
        scratch = {"TMPDIR": stack.enter_context(tempfile.TemporaryDirectory(prefix="n", dir="/tmp"))}
        nodes = [Node(ip, os.environ | settings | scratch, log) for ip in (HEAD, WORKER)]
        for node in nodes:
            node.start()
            stack.callback(node.stop)
        yield nodes, settings
