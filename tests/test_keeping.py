"""Exporting, importing, backing up, restoring, archiving, deleting and recovering worlds, on both stores."""

import asyncio
import gzip
import json
from contextlib import closing

import pytest
from typer.testing import CliRunner

from tablestage.config.errors import UserError
from tablestage.config.loading import load_settings
from tablestage.config.private import write_private
from tablestage.gateway.cli import keeper as keepers
from tablestage.gateway.cli.keeper import Keeper
from tablestage.gateway.cli.main import app
from tablestage.proto import messages as m
from tablestage.runtime.play.table.worlds import Worlds
from tablestage.runtime.store import parcel as parcels
from tablestage.runtime.store.asides import set_aside
from tablestage.runtime.store.interface import Record
from tablestage.runtime.store.journal import chained
from tablestage.runtime.store.roster import Member, Person, Roster
from tablestage.runtime.store.shelf import Shelf
from tests.listeners import OPERATOR_TOKEN, line, until
from tests.stores import alter, on_postgres, overrides, server, stranger  # noqa: F401
from tests.table import WORLD, local_table

on_duckdb = pytest.mark.parametrize("overrides", ["duckdb"], indirect=True)


async def world(settings, *arguments):
    """What the command printed. A user's mistake is raised."""
    env = {"TABLESTAGE_STORE_URL": settings.store_url and settings.store_url.get_secret_value()}
    arguments = ["world", *map(str, arguments), "--data-dir", str(settings.data_dir)]
    done = await asyncio.to_thread(CliRunner().invoke, app, arguments, env=env, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout.strip()


@pytest.fixture(autouse=True)
def logs_left_alone(monkeypatch):
    monkeypatch.setattr("tablestage.gateway.cli.options.configure_logs", lambda *_: None)


def contents(settings, name=WORLD):
    with closing(Shelf.of(settings).open(name)) as store:
        return store.dice_seed, list(store.records()), store.log()


@pytest.fixture
def hosted(host, settings):
    note = json.dumps({"url": host.panel.url, "token": OPERATOR_TOKEN})
    write_private(Shelf.of(settings).host_notes / "test.json", note)
    return host


@pytest.fixture
async def played(settings, models, pack):
    """No host has it open."""
    async with local_table(settings, models, pack) as table:
        await table.play("/ooc marzipan", "take the lantern", "/roll d20", "go up", "/roll d6")


@on_postgres
async def test_a_world_moves_to_the_other_store_and_back_with_its_people(hosted, table, settings, models, tmp_path):
    key, invite = await hosted.admitted(), hosted.invite("spectator")
    ann = hosted.roster.holder(key).id
    await table.join("Ann", ann)
    await table.play("take the lantern", "/roll d20", "/ooc nul \u2028 𝔁")
    hosted.roster.set_password(WORLD, "open sesame")
    hosted.roster.set_member(Member(WORLD, "rude", "player", kicked=True))
    token, grant = hosted.roster.new_grant(WORLD, "agent", "s1", "Bot", "actor")
    await world(settings, "export", WORLD, "--out", tmp_path)
    assert (tmp_path / "test.tablestage").stat().st_mode & 0o077 == 0

    other = settings.model_copy(update={"data_dir": tmp_path / "other", "store_url": None})
    assert "at turn 3, with the same dice" in await world(other, "import", tmp_path / "test.tablestage")
    assert contents(other) == contents(settings)
    roster = Roster.of(other)
    assert (roster.holder(key).id, roster.invite(invite).role, roster.grant(token)) == (ann, "spectator", grant)
    assert roster.is_password(WORLD, "open sesame") and roster.members(person="rude")[0].kicked
    assert roster.holder(hosted.key) is None
    async with local_table(other, models, None) as moved:
        assert await moved.worlds.seat_of(WORLD, ann, "player") == table.thing("Ann").id
        assert (await moved.play("drop the lantern")).status == "completed"

    await world(other, "export", WORLD, "-o", tmp_path / "back")
    assert "new dice" in await world(settings, "import", tmp_path / "back", "--to", "again")
    assert "1 rolls verified" in await world(settings, "verify", "again")
    assert await table.worlds.dice_seed("again") != await table.worlds.dice_seed(WORLD)
    assert hosted.roster.invite(invite).world == WORLD
    assert json.loads(await world(settings, "export", WORLD))["world"] == WORLD


async def test_a_backup_is_one_moment_of_play_and_restoring_keeps_what_it_replaces(
    hosted, table, settings, monkeypatch
):
    await table.play("take the lantern")
    loop, write = asyncio.get_running_loop(), keepers.write_parcel

    def while_playing(*arguments):
        asyncio.run_coroutine_threadsafe(table.play("drop the lantern"), loop).result()
        return write(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(keepers, "write_parcel", while_playing)
        await world(settings, "backup")
    hosted.roster.set_member(Member(WORLD, "rude", "player", kicked=True))
    async with hosted.socket() as socket:
        await until(socket, "system.welcome")
        said = await world(settings, "restore", WORLD)
        told = (await until(socket, "system.error"))[-1]["payload"]
        assert told["code"] == "table_unavailable" and "restoring it from a backup" in told["text"]
    assert "to turn 1" in said and "'test-before-restore'" in said
    assert table.count("Kit", "lantern") == 1 and await table.worlds.dice_seed(WORLD) != "seed"
    assert hosted.roster.members(person="rude")[0].kicked
    assert "2 turns" in await table.worlds.report("test-before-restore", "summary")
    async with hosted.socket() as socket:
        await socket.send(line("go up"))
        assert (await until(socket, "turn.closed"))[-1]["payload"]["status"] == "completed"
    assert "verified" in await world(settings, "verify", WORLD)


async def test_a_world_in_play_is_archived_brought_back_and_deleted(hosted, table, settings, monkeypatch):
    key, invite, loop, rehearse = await hosted.admitted(), hosted.invite(), asyncio.get_running_loop(), keepers.rehearse
    lines = ["take the lantern"] + ["/ooc more"] * keepers.ARCHIVE_TRIES

    def while_playing(parcel):
        if lines:
            asyncio.run_coroutine_threadsafe(table.play(lines.pop()), loop).result()
        rehearse(parcel)

    monkeypatch.setattr(keepers, "rehearse", while_playing)
    with pytest.raises(UserError, match="played meanwhile"):
        await world(settings, "archive", WORLD)
    assert Keeper(settings).archived() == []
    await world(settings, "archive", WORLD)
    assert await world(settings, "list") == "test\tarchived"
    assert (await hosted.player("GET", "lobby", key=key))[1]["tables"] == [] and not hosted.roster.invite(invite)

    await world(settings, "unarchive", WORLD)
    assert (table.count("Kit", "lantern"), await table.worlds.dice_seed(WORLD)) == (1, "seed")
    assert [each["table"] for each in (await hosted.player("GET", "lobby", key=key))[1]["tables"]] == [WORLD]
    assert hosted.roster.invite(invite) and Keeper(settings).archived() == []

    with pytest.raises(UserError, match="Add --yes"):
        await world(settings, "delete", WORLD)
    await world(settings, "delete", WORLD, "--yes")
    assert (Shelf.of(settings).names(), hosted.roster.members(), await table.worlds.opened()) == ([], [], [])


async def test_everything_works_without_a_host(played, settings, pack):
    before = contents(settings)
    backups = [await world(settings, "backup", WORLD, "--keep", 2) for _ in range(3)]
    assert sorted(map(str, (settings.data_dir / "backups" / WORLD).iterdir())) == backups[1:]
    await world(settings, "archive", WORLD)
    with pytest.raises(UserError, match=r"is archived.*unarchive"):
        await Worlds(settings).open(WORLD, pack)
    assert Shelf.of(settings).free_name("te", "st") == "test-2"
    await world(settings, "unarchive", WORLD)
    assert contents(settings) == before
    assert "backups stay" in await world(settings, "delete", WORLD, "-y")
    assert "to turn 5" in await world(settings, "restore", WORLD)
    assert "2 rolls verified" in await world(settings, "verify", WORLD)


@on_duckdb
async def test_a_file_is_taken_as_it_was_saved_or_refused_by_its_cause(played, settings, tmp_path, monkeypatch):
    roster = Roster.of(settings)
    roster.set_member(Member(WORLD, roster.save(Person("ann", "Ann", may_host=True)).id, "player", kicked=False))
    key = roster.new_key("ann")
    await world(settings, "export", WORLD, "-o", file := tmp_path / "w")
    packed, report = file.read_bytes(), await world(settings, "export", WORLD)
    plain, elsewhere = gzip.decompress(packed), Keeper(load_settings(data_dir=tmp_path / "elsewhere"))
    label, *rows = plain.splitlines(keepends=True)
    events = json.loads(label)["events"]
    digest = json.loads(rows[events - 2])[2]
    false = json.dumps(
        [events, body := json.loads(rows[events - 1])[1].replace('"type":"', '"type":"x'), chained(digest, body)]
    )
    monkeypatch.setattr(parcels, "LONGEST_LINE", 2**20)
    for cause, data in [
        ("is empty", b""),
        ("a report", report.encode()),
        ("DuckDB file", Shelf.of(settings).path(WORLD).read_bytes()),
        ("DuckDB file", b"\x1f\x8b\n" + Shelf.of(settings).path(WORLD).read_bytes()[3:]),
        ("cut short", packed[:-20]),
        ("cut short", label + b"".join(rows[:-1])),
        ("can't be unpacked", packed[:-8] + bytes(8)),
        ("has been changed", plain.replace(b"lantern", b"lanterm")),
        (
            f"event {events} can't be read",
            b"".join([label, *rows[: events - 1], false.encode(), b"\n", *rows[events:]]),
        ),
        ("did not come from the world's dice", plain.replace(b'"dice_seed":"seed"', b'"dice_seed":"mine"')),
        ("goes on after", plain + plain),
        ("newer", plain.replace(b'"version":1', b'"version":2', 1)),
        ("can't name a world", plain.replace(b'"world":"test"', b'"world":"../test"', 1)),
        ("over 1 MiB", gzip.compress(label + b"x" * 2**21)),
    ]:
        file.write_bytes(data)
        with pytest.raises(UserError, match=cause):
            elsewhere.bring_in(file, None)
        assert list(tmp_path.glob("elsewhere/worlds/*")) == []
    file.write_bytes(b"\xef\xbb\xbf" + plain.replace(b"\n", b"\r\n") + b"\r\n")
    other = load_settings(data_dir=tmp_path / "elsewhere")
    elsewhere.bring_in(file, "closed", players=False)
    assert Roster.of(other).holder(key) is None
    elsewhere.bring_in(file, None)
    assert contents(other) == contents(settings) and not Roster.of(other).holder(key).may_host
    with pytest.raises(UserError, match=r"already a world.*--to"):
        elsewhere.bring_in(file, None)

    known = load_settings(data_dir=tmp_path / "known")
    Roster.of(known).save(Person("ann", "Another Ann", may_host=True))
    Keeper(known).bring_in(file, None)
    assert Roster.of(known).holder(key) is None


def first_event_of(settings, turn):
    with closing(Shelf.of(settings).open(WORLD)) as store:
        return store.entries("events", turn=turn)[0].number


async def test_recovery_copies_up_to_the_last_whole_commit_and_honours_later_flags(settings, models, pack):
    async with local_table(settings, models, pack) as table:
        await table.play("/ooc marzipan", "take the lantern", "/roll d20", "drop the lantern", "go up")
        await table.clock.flag(WORLD, 1, None)
    with pytest.raises(UserError, match="is sound"):
        await world(settings, "recover", WORLD)
    Roster.of(settings).set_member(Member(WORLD, "ann", "player", kicked=False))
    bad = first_event_of(settings, 4) + 1
    alter(settings, WORLD, f"UPDATE journal SET body = body || ' ' WHERE seq = {bad}")
    before = contents(settings)
    with pytest.raises(UserError, match=f"event {bad} is missing or has been changed"):
        await world(settings, "backup", WORLD)

    assert f"Recovered {bad - 2} of {len(before[1])} events" in await world(settings, "recover", WORLD)
    assert "1 rolls verified" in await world(settings, "verify", "test-recovered")
    assert Roster.of(settings).members(world="test-recovered")[0].person == "ann"
    assert "'test-damaged'" in await world(settings, "recover", WORLD, "--replace")
    assert contents(settings, "test-damaged") == before
    async with local_table(settings, models, pack) as table:
        assert table.count("Kit", "lantern") == 1 and "marzipan" not in (await table.history()).text
        assert (await table.play("go up")).status == "completed"


@on_duckdb
async def test_recovery_stops_at_a_false_roll_a_gap_or_a_bad_block(played, settings):
    path = Shelf.of(settings).path(WORLD)
    sound, (seed, records, log), roll = path.read_bytes(), contents(settings), first_event_of(settings, 5)
    with Shelf.of(settings).creating("forged", seed) as store:
        digest, forged = "", []
        for each in records:
            body = each.body.replace('"draws":[', '"draws":[1,') if each.seq >= roll else each.body
            forged.append(Record(each.seq, body, digest := chained(digest, body)))
        store.restore(forged, log)
    assert f"Recovered {roll - 1} of" in await world(settings, "recover", "forged")

    alter(settings, WORLD, "DELETE FROM table_log WHERE kind = 'input' AND turn = 3")
    alter(settings, WORLD, "UPDATE table_log SET body = '{' WHERE kind = 'message' AND turn = 1")
    assert "up to turn 2" in await world(settings, "recover", WORLD, "--to", "gap")
    with closing(Shelf.of(settings).open("gap")) as store:
        assert "damaged in storage" in store.entries("message", turn=1)[0].body

    path.write_bytes(sound.replace(b'"type":"founded"', b'"type":"FOUNDED"'))
    with pytest.raises(UserError, match="backup"):
        await world(settings, "recover", WORLD)
    assert "Deleted" in await world(settings, "delete", WORLD, "-y")


async def test_an_unreadable_open_turn_is_set_aside_and_the_table_plays_on(settings, models, pack):
    async with local_table(settings, models, pack) as table:
        await table.worlds.accept(WORLD, table.player, "lost", m.PlayerInput(text="take the lantern"))
    alter(settings, WORLD, "UPDATE table_log SET body = '{\"id\": ' WHERE kind = 'input'")
    async with local_table(settings, models, pack) as table:
        told = await table.history()
        assert (told.status, told.of("system.error")[0]["code"]) == ("failed", "turn_set_aside")
        assert (await table.play("take the lantern")).status == "completed"
        assert [each.status for each in await table.worlds.latest_lines(WORLD, 9)] == ["completed", "failed"]
    (aside,) = json.loads(await world(settings, "set-aside"))
    assert (aside["world"], aside["turn"], aside["entries"][0]["body"]) == (WORLD, 1, '{"id": ')
    await world(settings, "set-aside", "--clear")
    assert set_aside(settings) == []
