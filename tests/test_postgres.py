"""What only a shared database needs: takeovers, fencing, few connections, and a server that goes away."""

# ruff: noqa: F811
import subprocess
import sys
import time
from contextlib import ExitStack, closing

import psycopg
import pytest

from tablestage.config.errors import UserError
from tablestage.config.loading import load_settings
from tablestage.runtime.play.table.founding import found, open_table
from tablestage.runtime.store.database import RETRY_AFTER
from tablestage.runtime.store.interface import Busy, Entry, Fenced, Unavailable
from tablestage.runtime.store.postgres import PostgresStore
from tablestage.runtime.store.roster import Roster
from tablestage.runtime.store.shelf import Shelf
from tests.stores import alter, server, stranger  # noqa: F401

HOLDER = """
import sys
from tablestage.config.loading import load_settings
from tablestage.runtime.store.shelf import Shelf
Shelf.of(load_settings(data_dir=sys.argv[1], store_url=input())).open("w").claim()
print(flush=True)
input()
"""


@pytest.fixture
def url(server):
    return server.new_database()


@pytest.fixture
def settings(tmp_path, url):
    return load_settings(data_dir=tmp_path, store_url=url)


@pytest.fixture
def shelf(settings, pack):
    found(shelf := Shelf.of(settings), "w", pack)
    return shelf


def test_a_takeover_reads_the_old_writer_s_last_word_and_then_fences_it(shelf, monkeypatch):
    old, claim = open_table(shelf, "w"), PostgresStore.claim

    def after_one_more(store):
        with old.batch(0) as batch:
            batch.note("seat", subject="#9", key="late")
            batch.rewind(old.journal.seq)
        claim(store)

    monkeypatch.setattr(PostgresStore, "claim", after_one_more)
    new = open_table(shelf, "w")
    assert (new.journal.digest, new.seats) == (old.journal.digest, {"late": "#9"})
    with pytest.raises(Fenced), old.batch(0) as batch:
        batch.note("step", key="stale")
    old.store.close()
    new.store.append([], [fresh := Entry("step", 0, key="fresh")])
    assert shelf.open("w").entries("step") == [fresh]


def test_a_reader_sees_one_moment_of_a_world_in_play(shelf, settings):
    writer, reader = open_table(shelf, "w"), Shelf.of(stranger(settings)).open("w")
    before = reader.log(), list(reader.records())
    with writer.batch(1) as batch:
        batch.rewind(3)
    assert (reader.log(), list(reader.records()), reader.first_break()) == (*before, None)


def test_a_writer_that_stops_in_mid_transaction_is_ended_by_its_heir_alone(shelf, settings, url):
    open_table(shelf, "w")
    with closing(psycopg.connect(url)) as frozen:
        frozen.execute("UPDATE tablestage.worlds SET entries = entries + 1")
        with pytest.raises(Busy):
            Shelf.of(stranger(settings)).open("w", 0).claim()
        frozen.execute("SELECT 1")
        heir = open_table(shelf, "w")
        with pytest.raises(psycopg.OperationalError):
            frozen.commit()
    assert heir.store.lengths.entries == len(heir.store.log())


def test_a_killed_host_s_worlds_are_free_for_anyone(shelf, settings, url):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HOLDER, settings.data_dir], **pipes) as holder:
        print(url, file=holder.stdin, flush=True)
        assert holder.stdout.readline() == "\n"
        with pytest.raises(Busy):
            shelf.open("w", 0).claim()
        holder.kill()
    assert open_table(shelf, "w").state.phase == "active"


def test_many_open_worlds_share_two_connections(settings, url):
    with ExitStack() as worlds:
        for number in range(30):
            worlds.enter_context(Shelf.of(settings).creating(f"w{number}", "s")).append([], [Entry("step", 0)])
        with psycopg.connect(url) as db:
            ours = "application_name = 'tablestage' AND datname = current_database()"
            assert db.execute(f"SELECT count(*) FROM pg_stat_activity WHERE {ours}").fetchone() == (2,)


def test_a_crashed_server_is_named_and_then_everything_goes_on(shelf, settings, server):
    store, roster = open_table(shelf, "w").store, Roster.of(settings)
    store.append([], [kept := Entry("step", 0, key="kept")])
    server.stop()
    try:
        for call in (lambda: store.append([], [Entry("step", 0)]), roster.people, shelf.check):
            with pytest.raises(Unavailable, match=r"PostgreSQL can't be used.*store_url"):
                call()
    finally:
        server.start()
    time.sleep(RETRY_AFTER)
    with pytest.raises(Busy):
        Shelf.of(stranger(settings)).open("w", 5).claim()
    store.append([], [kept])
    assert (store.entries("step"), len(roster.people())) == ([kept, kept], 1)


@pytest.mark.parametrize(
    ("password", "cause"), [("s3cret", "password authentication"), ("s3cret%zz", "percent"), ("x@s3cret", "percent")]
)
def test_a_bad_url_is_named_without_its_password(server, tmp_path, password, cause):
    url = f"postgresql://tablestage:{password}@{server.address}:{server.port}/postgres"
    with pytest.raises(UserError, match=cause) as refused:
        Shelf.of(load_settings(data_dir=tmp_path, store_url=url)).names()
    assert "s3cret" not in str(refused.value)


def test_a_newer_database_is_left_alone(shelf, settings, url, tmp_path):
    alter(settings, "w", "UPDATE formats SET version = 2")
    with pytest.raises(UserError, match="newer Tablestage"):
        Shelf.of(load_settings(data_dir=tmp_path, store_url=f"{url}?connect_timeout=3")).names()
