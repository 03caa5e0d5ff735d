"""Fixtures that run a test once on DuckDB files and once on a real PostgreSQL server."""

import pytest

from tablestage.config.loading import load_settings
from tests.postgres import postgres

on_postgres = pytest.mark.parametrize("overrides", ["postgres"], indirect=True)


@pytest.fixture(scope="module")
def server():
    with postgres() as server:
        yield server


@pytest.fixture(params=["duckdb", "postgres"])
def overrides(request):
    """Stands in for conftest's, so that `settings`, `table` and `host` use the store."""
    return {"store_url": request.getfixturevalue("server").new_database()} if request.param == "postgres" else {}


def stranger(settings):
    """The settings of another host, or of a command, on the same store."""
    return load_settings(data_dir=settings.data_dir, store_url=settings.store_url)


def alter(settings, world, statement):
    """Behind the store's back."""
    if settings.store_url:
        import psycopg

        with psycopg.connect(settings.store_url.get_secret_value(), options="-c search_path=tablestage") as db:
            db.execute(statement)
    else:
        import duckdb

        with duckdb.connect(settings.data_dir / "worlds" / f"{world}.duckdb") as db:
            db.execute(statement)
