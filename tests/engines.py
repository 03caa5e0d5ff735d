"""Rules engines on loopback."""

import subprocess
from contextlib import contextmanager
from functools import cache
from types import SimpleNamespace

from tablestage.config.settings import EngineAddress
from tablestage.runtime.rules.conformance.suite import examine
from tablestage.runtime.rules.engine import Engine
from tablestage.runtime.rules.serving import SERVICE, EngineServer
from tablestage.runtime.rules.starter import StarterEngine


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


@cache
def _server(kind):
    return EngineServer(kind())


def address_of(kind=StarterEngine):
    """Of one that serves for the whole run."""
    return f"127.0.0.1:{_server(kind).port}"


class Direct(Engine):
    """Calls an engine with no gRPC between."""

    def __init__(self, engine):
        self.stub = SimpleNamespace(**{m.name: getattr(engine, m.name, None) for m in SERVICE.methods})

    async def call(self, method, request):
        return method(request)
