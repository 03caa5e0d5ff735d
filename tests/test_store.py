import json
from contextlib import closing

import duckdb
import pytest

from tablestage.config.errors import UserError
from tablestage.runtime.play.table.reports import report
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.store import journal as journals
from tablestage.runtime.store.interface import Damaged, Entry, Fenced, Record
from tablestage.runtime.store.journal import Journal
from tablestage.runtime.store.shelf import Shelf
from tests.table import WORLD, local_table


@pytest.fixture
async def shelf(settings, models, pack, monkeypatch):
    monkeypatch.setattr(journals, "SNAPSHOT_EVERY", 30)
    async with local_table(settings, models, pack) as table:
        await table.play('"<b>Hello</b> [you](x)"', "fish", "attack Bo", "up", "take the key")
    return Shelf(settings.data_dir)


def alter(shelf, statement):
    with duckdb.connect(shelf.path(WORLD)) as db:
        db.execute(statement)


def read(shelf, kind):
    with closing(shelf.open(WORLD)) as store:
        return report(Table(store, WORLD), kind)


def test_a_world_opens_from_its_snapshot_and_verifies(shelf):
    with closing(shelf.open(WORLD)) as store:
        assert next(store.snapshots()).seq > 30
    assert "3 rolls verified" in read(shelf, "verify")


def test_a_damaged_snapshot_costs_only_a_replay(shelf):
    before = read(shelf, "json")
    alter(shelf, "UPDATE snapshots SET body = replace(body, 'Kit', 'Kat')")
    assert read(shelf, "json") == before


@pytest.mark.parametrize(
    ("statement", "complaint"),
    [
        ("UPDATE journal SET body = body || ' ' WHERE seq = 7", "event 7 is missing or has been changed"),
        ("UPDATE journal SET body = NULL WHERE seq = 7", "event 7 is missing"),
        ("DELETE FROM journal WHERE seq = 9", "event 9 is missing"),
        ("DELETE FROM journal WHERE seq = (SELECT max(seq) FROM journal)", "is missing"),
        ("DROP TABLE journal", "can't be read"),
        ("UPDATE meta SET format_version = 2", "from a newer Tablestage"),
        (None, "can't be read"),
    ],
)
async def test_a_damaged_journal_is_reported_and_left_untouched(shelf, settings, models, pack, statement, complaint):
    path = shelf.path(WORLD)
    alter(shelf, statement) if statement else path.write_bytes(path.read_bytes()[:5000])
    before = path.read_bytes()
    with pytest.raises(UserError, match=complaint):
        async with local_table(settings, models, pack):
            pass
    assert path.read_bytes() == before


def test_verify_checks_the_dice(shelf):
    alter(shelf, "UPDATE meta SET dice_seed = 'loaded'")
    with pytest.raises(Damaged, match="did not come from the world's dice"):
        read(shelf, "verify")


def test_an_append_needs_the_expected_sequence_and_the_latest_epoch(shelf):
    with closing(shelf.open(WORLD)) as store:
        seq = Journal(store).seq
        store.claim()
        with pytest.raises(Fenced):
            store.append([Record(seq + 2, "{}", "")], [Entry("step", 99)])
        alter_in_place = store._db.cursor()
        alter_in_place.execute("UPDATE meta SET epoch = epoch + 1").close()
        for records in ([], [Record(seq + 1, "{}", "")]):
            with pytest.raises(Fenced):
                store.append(records, [Entry("step", 99)])
        assert (store.first_break(), store.entries("step", turn=99)) == (None, [])


def test_exports_hold_the_state_and_the_story_with_text_kept_as_text(shelf):
    exported = json.loads(read(shelf, "json"))
    assert (exported["format_version"], exported["state"]["flags"]) == (1, {"sluice": "shut"})
    story = read(shelf, "markdown")
    assert r"**Kit:** \<b\>Hello\</b\> \[you\](x)" in story
    assert "You take the brass key." in story
    assert "NOTE-" not in story


@pytest.mark.parametrize("name", ["../up", "", "a/b", ".hidden", "x" * 65])
def test_a_world_s_name_cannot_leave_its_folder(tmp_path, name):
    with pytest.raises(UserError, match="can't name a world"):
        Shelf(tmp_path).path(name)
