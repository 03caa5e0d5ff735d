"""Takes the place of NVIDIA's library. FAKE_CARDS lists each card's free and total GiB, as in `24/24,3/24`."""

import os
from types import SimpleNamespace

HOLDER = 4242


class NVMLError(Exception):
    pass


def _cards():
    return [[int(gib) * 2**30 for gib in card.split("/")] for card in os.environ["FAKE_CARDS"].split(",") if card]


def nvmlInit():
    if not _cards():
        raise NVMLError("Driver Not Loaded")


def nvmlShutdown():
    pass


def nvmlDeviceGetCount():
    return len(_cards())


def nvmlDeviceGetHandleByIndex(index):
    if index >= len(_cards()):
        raise NVMLError("Invalid Argument")
    free, total = _cards()[index]
    return SimpleNamespace(free=free, total=total)


def nvmlDeviceGetMemoryInfo(handle):
    return handle


def nvmlDeviceGetName(handle):
    return "Test Card"


def nvmlDeviceGetComputeRunningProcesses(handle):
    return [SimpleNamespace(pid=HOLDER)] if handle.free < handle.total else []
