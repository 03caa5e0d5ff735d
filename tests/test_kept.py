"""What earlier versions stored, this one opens and plays on. `tests/keepsake.py` wrote each folder in `tests/kept`."""

import json
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from tablestage.gateway.cli.keeper import Keeper
from tablestage.runtime.store import interface, library, parcel, roster
from tablestage.runtime.store.shelf import Shelf
from tablestage.runtime.store.snapshots import state_from
from tests.fights import current
from tests.keepsake import known_of
from tests.table import WORLD, LocalTable, Player

KEPT = sorted((Path(__file__).parent / "kept").iterdir())


@pytest.fixture
def overrides():
    return {"engine_url": None}  # The bundled rules.


@pytest.fixture(params=KEPT, ids=lambda folder: folder.name)
def kept(request):
    return request.param


def known_in(kept):
    return json.loads((kept / "known.json").read_text(encoding="utf-8"))


@pytest.fixture
async def table(settings, models):
    """Nothing is resumed until the test has looked."""
    yield (table := LocalTable(settings, models))
    await table.clock.stop()
    await table.worlds.shut()
    await table.rules.engine.close()


async def is_as_it_was_and_plays_on(table, settings, known):
    people, world, members = known["people"], known["world"], roster.Roster.of(settings)
    assert (members.holder(people["key"]).name, members.invite(people["invite"]).role) == ("Ash", "spectator")
    assert members.grant(people["token"]).scope == "director"
    assert members.is_password(WORLD, "open sesame") and members.members(person="rex")[0].kicked

    table.player = await table.worlds.seat_of(WORLD, roster.HOST, "player")
    found, events = await known_of(table), world["counts"][0]
    # Opening may have added this version's built-in verbs.
    found["digest"], found["counts"][0] = next(table.journal.store.records(events - 1, events)).digest, events
    assert found == world
    assert (table.count("Kit", "bun"), table.state.campaign.governance.flagged) == (1, ("eels",))
    assert "offal" not in await table.worlds.report(WORLD, "markdown")
    assert "The day's orders" in await table.worlds.report(WORLD, "chronicle")

    table.heard = len(world["histories"][roster.HOST])
    await table.clock.resume(WORLD)
    assert (await table.finished("open")).of("roll.result")
    table.kit, table.ash = table, Player(table, await table.worlds.seat_of(WORLD, "ash", "player"))
    table.ash.heard = len(world["histories"]["ash"])
    rolls = table.state.rolls
    assert (await current(table)[0].play("attack the first rat")).status == "completed"
    assert table.state.rolls > rolls
    assert "verified" in table.journal.verify()


async def test_a_data_folder_opens(kept, table, settings):
    with tarfile.open(kept / "data.tar.xz") as archive:
        archive.extractall(settings.data_dir, filter="data")
    with closing(Shelf.of(settings).open(WORLD)) as store:
        assert [state_from(each.body).campaign.title for each in store.snapshots()] == ["The Hamlet"] * 2
    owned = library.Library.of(settings).owned_by("ash")
    assert [[each.character.name, each.status] for each in owned] == known_in(kept)["people"]["library"]
    await is_as_it_was_and_plays_on(table, settings, known_in(kept))
    assert "is active" in await table.worlds.activate("draft")


async def test_an_export_is_imported(kept, table, settings):
    assert "the same dice" in Keeper(settings).bring_in(kept / "world.tablestage", None)
    await is_as_it_was_and_plays_on(table, settings, known_in(kept))


def test_the_present_formats_have_been_kept():
    versions = interface.FORMAT_VERSION, parcel.VERSION, roster.FORMAT_VERSION, library.FORMAT_VERSION
    assert f"format-{'.'.join(map(str, versions))}" in [each.name for each in KEPT]
