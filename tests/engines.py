"""Rules engines on loopback."""

import subprocess
from contextlib import contextmanager

from tablestage.config.settings import EngineAddress
from tablestage.runtime.rules.conformance.suite import examine
from tablestage.runtime.rules.serving import EngineServer


@contextmanager
def served(engine, key=None):
    server = EngineServer(engine, key=key)
    try:
        yield EngineAddress(url=f"127.0.0.1:{server.port}", key=key)
    finally:
        server.stop()


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


async def failures(address, **options):
    return [str(verdict) async for verdict in examine(address, **options) if verdict.problem]
