"""A full disk, and a database that goes away: players are told, nothing is damaged, and play goes on afterwards."""

# ruff: noqa: F811
import asyncio
import errno
import os
import resource
import subprocess
from contextlib import contextmanager

import pytest
from websockets.exceptions import ConnectionClosed

from tablestage.config.errors import UserError
from tablestage.gateway import outages
from tablestage.gateway.cli.keeper import Keeper
from tablestage.runtime.store.interface import DiskFull, Unavailable
from tablestage.runtime.store.shelf import Shelf
from tests.listeners import line, listening, until
from tests.stores import on_postgres, overrides, server  # noqa: F401
from tests.table import WORLD, local_table

on_duckdb = pytest.mark.parametrize("overrides", ["duckdb"], indirect=True)


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(outages, "RETRY_SECONDS", 0.05)


@pytest.fixture
def small_disk(settings):
    settings.data_dir.mkdir()
    try:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", settings.data_dir], check=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("A small tmpfs can't be mounted here. That takes root, or `unshare -rm pytest`.")
    yield settings.data_dir
    subprocess.run(["umount", "--lazy", settings.data_dir], check=True)


@contextmanager
def filled(folder, leaving=0):
    with (folder / "ballast").open("wb", buffering=0) as ballast:
        with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
            while True:
                ballast.write(bytes(2**16))
        ballast.truncate(ballast.tell() - leaving)
    try:
        yield
    finally:
        (folder / "ballast").unlink()


async def error(socket):
    return (await until(socket, "system.error"))[-1]["payload"]


async def closed(socket, input_id):
    while (payload := (await until(socket, "turn.closed"))[-1]["payload"])["input_id"] != input_id:
        pass
    return payload["status"]


async def outage_in_mid_turn(host, table, monkeypatch, outage, told):
    """Storage fails after a line has been acknowledged, and before its act commits."""
    go, commit = asyncio.Event(), table.worlds.commit

    async def held(*arguments):
        await go.wait()
        return await commit(*arguments)

    monkeypatch.setattr(table.worlds, "commit", held)
    async with host.socket() as socket:
        await socket.send(line("take the lantern", message_id="before"))
        await until(socket, "turn.accepted")
        with outage:
            go.set()
            assert await error(socket) == {"code": "storage_unavailable", "text": told, "input_id": None}
            await socket.send(line("drop the lantern", message_id="during"))
            refused = await error(socket)
            assert (refused["code"], told in refused["text"]) == ("not_stored", True)
            assert await closed(socket, "during") == "refused"
            async with host.socket() as newcomer:
                assert (await error(newcomer))["text"] == told
                with pytest.raises(ConnectionClosed, match="1013"):
                    await newcomer.recv()
            assert await host.player("GET", f"tables/{WORLD}/story", key=host.key) == (503, {"detail": told})
        assert await closed(socket, "before") == "completed"
        assert table.count("Kit", "lantern") == 1
        await socket.send(line("drop the lantern", message_id="during"))
        assert await closed(socket, "during") == "completed"
    assert table.count("Kit", "lantern") == 0
    assert "verified" in await table.worlds.report(WORLD, "verify")


@on_duckdb
async def test_a_full_disk_refuses_input_and_play_goes_on_when_there_is_room(
    small_disk, settings, models, pack, monkeypatch
):
    async with local_table(settings, models, pack) as table, listening(table) as host:
        with filled(small_disk, leaving=4 * 2**20):
            async with host.socket() as socket:
                await socket.send(line("go up"))
                assert DiskFull.told in (await error(socket))["text"]
            assert table.journal.store.entries("input") == []
        await outage_in_mid_turn(host, table, monkeypatch, filled(small_disk), DiskFull.told)
    keeper = Keeper(settings)
    backup = keeper.back_up(WORLD, None)
    with filled(small_disk):
        for step in (
            lambda: keeper.archive(WORLD),
            lambda: keeper.back_up(WORLD, 1),
            lambda: keeper.restore(WORLD, None),
        ):
            with pytest.raises(UserError, match="is full"):
                step()
    assert sorted(map(str, small_disk.glob("*/**/*.*"))) == [backup, str(Shelf.of(settings).path(WORLD))]


@on_duckdb
async def test_a_write_that_is_cut_off_at_any_byte_is_all_or_nothing(table, settings):
    """A limit on the size of files needs no root."""
    wal, limits = settings.data_dir / "worlds" / f"{WORLD}.duckdb.wal", resource.getrlimit(resource.RLIMIT_FSIZE)
    for room in (1, 100, 700):
        await table.play(f"/ooc kept {room}")
        resource.setrlimit(resource.RLIMIT_FSIZE, (wal.stat().st_size + room, limits[1]))
        try:
            with pytest.raises(DiskFull):
                await table.send("/ooc lost")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (await table.play("take the lantern")).status == "completed"
    assert (await table.history()).texts("system.ooc") == ["kept 1", "kept 100", "kept 700"]
    assert "verified" in await table.worlds.report(WORLD, "verify")


@on_postgres
async def test_play_goes_on_when_the_database_is_back(host, table, server, monkeypatch):
    @contextmanager
    def away():
        server.stop()
        try:
            yield
        finally:
            server.start()

    await outage_in_mid_turn(host, table, monkeypatch, away(), Unavailable.told)
