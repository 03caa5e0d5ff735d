import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis

from tablestage.config.logs import configure_logs
from tablestage.config.settings import Settings
from tablestage.inference.lanes import Models
from tablestage.runtime.content.packs import load_pack
from tests.engines import address_of
from tests.kernel import Bench
from tests.listeners import listening
from tests.standin import StandIn
from tests.table import found_by_copying, local_table

hypothesis.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis.load_profile("seeded")

MILL = Path(__file__).parent / "mill"


def pytest_collection_modifyitems(items):
    """The files that start hosts go first, so that no worker is left with a long one at the end."""
    long = {item.path for item in items if item.get_closest_marker("host")}
    items.sort(key=lambda item: item.path not in long)


def pytest_collection_finish():
    gc.freeze()  # As in an actor: what has been imported lasts, and need not be walked again and again.
    gc.set_threshold(10_000)


@pytest.fixture(autouse=True)
def isolated(request, monkeypatch):
    for name in [name for name in os.environ if name.startswith("TABLESTAGE_")]:
        monkeypatch.delenv(name)
    if request.node.get_closest_marker("host"):
        monkeypatch.setenv("TABLESTAGE_POOL__SIZE", "1")  # Each Persona is a process. A test that needs more asks.
    configure_logs("error", Path(os.devnull))


@pytest.fixture(scope="session")
def pack():
    return load_pack(str(MILL))


@pytest.fixture
def bench(pack):
    return Bench(pack)


@pytest.fixture
async def standin():
    async with StandIn().serving() as server:
        yield server


@pytest.fixture
def overrides(request):
    """Settings for one test: `@pytest.mark.parametrize("overrides", [{...}], indirect=True)`."""
    return getattr(request, "param", {})


@pytest.fixture
def settings(tmp_path, standin, overrides):
    chosen = {"engine_url": address_of(), "port": 0, **overrides}  # A real host may have the usual port.
    return Settings(data_dir=tmp_path / "data", model_url=standin.url, **chosen)


@pytest.fixture
async def models(settings):
    models = Models(settings)
    yield models
    await models.close()


@pytest.fixture
async def table(settings, models, pack):
    found_by_copying(settings, pack)
    async with local_table(settings, models, pack) as table:
        yield table


@pytest.fixture
async def host(table):
    async with listening(table) as listeners:
        yield listeners
