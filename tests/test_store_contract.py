"""What every store must do. The tests run on DuckDB, on a real PostgreSQL server and, where they can, in memory."""

# ruff: noqa: F811
import json
import pickle
from contextlib import closing
from dataclasses import replace

import pytest

from tablestage.config.errors import UserError
from tablestage.config.loading import load_settings
from tablestage.runtime.kernel.sheets import Build, Standing
from tablestage.runtime.rules.characters import Dossier
from tablestage.runtime.store import library as libraries
from tablestage.runtime.store.interface import Busy, Entry, Fenced, Logged, Missing, Moved, Record, Snapshot, Taken
from tablestage.runtime.store.journal import chained
from tablestage.runtime.store.library import Library
from tablestage.runtime.store.memory import MemoryStore
from tablestage.runtime.store.roster import HOST, MOST_DEVICES, Member, Person, Roster
from tablestage.runtime.store.shelf import Shelf
from tests.stores import overrides, server, stranger  # noqa: F401

ODD = 'it\'s "{a,b}" \\x ? $1 %s NULL 雨 🎲 \n\t'


@pytest.fixture
def settings(tmp_path, overrides):
    return load_settings(data_dir=tmp_path, **overrides)


@pytest.fixture
def shelf(settings):
    shelf = pickle.loads(pickle.dumps(Shelf.of(settings)))
    with shelf.creating("w", "seed"):
        pass
    return shelf


@pytest.fixture(params=["memory", "duckdb", "postgres"])
def store(request, tmp_path):
    if request.param == "memory":
        yield MemoryStore("w", "seed")
        return
    url = request.getfixturevalue("server").new_database() if request.param == "postgres" else None
    with Shelf.of(load_settings(data_dir=tmp_path, store_url=url)).creating("w", "seed") as store:
        yield store


def chain(*bodies):
    records = []
    for seq, body in enumerate(bodies, 1):
        records.append(Record(seq, body, chained(records[-1].digest if records else "", body)))
    return records


def said(turn, number, text, reader="#1"):
    return Entry("message", turn, json.dumps({"payload": {"speaker": "Ada", "text": text}}), reader, "speech", number)


def test_what_is_appended_is_read_back_exactly_and_in_order(store):
    records, odd = chain("a", ODD, "ab"), Entry("step", 1, ODD + "\0", "\0", "NULL", 2**40)
    store.append(records[:2], [odd])
    store.append([], [Entry("begun", 1)])
    store.append(records[2:], [Entry("closed", 1)])
    assert (store.lengths, store.first_break(), store.dice_seed) == ((3, 3), None, "seed")
    assert list(store.records()) == records
    assert list(store.records(1, 2)) == records[1:2]
    assert list(store.records(starting="a")) == records[::2]
    assert store.log() == [Logged(odd, 2), Logged(Entry("begun", 1), 2), Logged(Entry("closed", 1), 3)]
    assert store.log(1, 2) == [Logged(Entry("begun", 1), 2)]
    assert [store.position("closed", 1), store.position("begun"), store.position("closed", 2)] == [3, 2, None]


@pytest.mark.parametrize("later_turns", [0, 9])
def test_entries_are_found_by_every_filter_however_old_they_are(store, later_turns):
    first, second, other = said(1, 1, "To the Café!"), said(1, 2, "I’m 100% sure"), said(1, 1, "cafe", "#2")
    assert store.entries("input", subject="#1", key="a") == []
    store.append([], [line := Entry("input", 1, "", "#1", "a"), first, second, other])
    for turn in range(2, 2 + later_turns):
        store.append([], [Entry("input", turn, key=str(turn)), Entry("finished", turn)])
    assert store.entries(None, turn=1) == [line, first, second, other]
    assert store.entries("input", subject="#1", key="a") == store.unfinished() == [line]
    assert store.entries("input", subject="#2", key="a") == []
    for turn in (None, 1):
        assert store.entries("message", turn=turn, subject="#1", after=1) == [second]
        assert store.entries("message", turn=turn, before=2, newest_first=True, limit=1) == [other]
        assert store.entries("message", turn=turn, saying="CAFE") == [first, other]
        assert store.entries("message", turn=turn, saying="%") == [second]
        assert store.entries("message", turn=turn, saying="i'm") == [second]
        assert store.entries("message", turn=turn, saying="payload") == []


def test_an_append_out_of_sequence_writes_nothing(store):
    with pytest.raises(Fenced):
        store.append(chain("a", "b")[1:], [Entry("input", 1)], Snapshot(2, "s", "d"))
    assert (store.lengths, store.log(), store.entries(None, turn=1), list(store.snapshots())) == ((0, 0), [], [], [])


def test_a_broken_chain_is_found(store):
    first, second, third = chain("a", "b", "c")
    store.append([first, replace(second, body="x"), third], [])
    assert store.first_break() == 2


def test_the_latest_two_snapshots_are_kept(store):
    for record in chain("a", "b", "c"):
        store.append([record], [], Snapshot(record.seq, ODD, record.digest))
    assert [(each.seq, each.body) for each in store.snapshots()] == [(3, ODD), (2, ODD)]


def test_a_copy_keeps_how_long_the_journal_was_at_each_entry(store):
    records = chain(*("x" * 30_000 for _ in range(100)))
    log = [Logged(Entry("step", seq, "y" * 30_000), seq) for seq in range(100)]
    store.restore(iter(records), iter(log))
    assert (list(store.records()), store.log(), store.lengths) == (records, log, (100, 100))


def test_a_world_has_a_name_only_once_it_is_whole(shelf):
    with pytest.raises(ZeroDivisionError), shelf.creating("half", "s") as store:
        store.append(chain("a"), [])
        assert shelf.names() == ["w"]
        raise ZeroDivisionError
    with pytest.raises(Taken), shelf.creating("w", "other"):
        pass
    with closing(shelf.open("w")) as store:
        assert (shelf.names(), shelf.exists("half"), store.dice_seed) == (["w"], False, "seed")
    with pytest.raises(Missing):
        shelf.open("half")
    with pytest.raises(UserError, match="can't name"):
        shelf.exists("../w")


def test_only_a_claim_allows_writing_and_it_lasts_until_closing(shelf, settings):
    other = Shelf.of(stranger(settings))
    with closing(shelf.open("w")) as store:
        with pytest.raises(Fenced):
            store.append(chain("a"), [])
        store.claim()
        with pytest.raises(Busy), closing(other.open("w", 0)) as thief:
            thief.claim()
        with pytest.raises(Busy):
            other.delete("w", patience=0)
        store.append(chain("a"), [Entry("input", 1, key="k")])
    with closing(other.open("w", 0)) as heir:
        heir.claim()
        assert (list(heir.records()), len(heir.entries("input", key="k"))) == (chain("a"), 1)


def test_deleting_leaves_nothing_for_a_new_world_of_that_name(shelf):
    with closing(shelf.open("w")) as store:
        store.claim()
        store.append(chain("a"), [Entry("input", 1)], Snapshot(1, "s", "d"))
    shelf.set_aside("w", 1, "{}")
    with pytest.raises(Moved):
        shelf.delete("w", (0, 0))
    assert shelf.asides() == ["{}"]
    shelf.delete("w", (1, 1))
    assert (shelf.names(), shelf.asides()) == ([], [])
    with shelf.creating("w", "s") as store:
        assert (list(store.records()), store.log(), list(store.snapshots())) == ([], [], [])


def test_the_roster_keeps_people_keys_seats_invites_and_tokens(settings):
    roster = pickle.loads(pickle.dumps(Roster.of(settings)))
    ash = roster.save(replace(roster.save(Person("a", "", False)), name=ODD, may_host=True, account="d:1"))
    keys = [roster.new_key("a") for _ in range(MOST_DEVICES + 1)]
    assert (roster.holder(keys[0]), roster.holder(keys[-1]), roster.owner("d:1")) == (None, ash, ash)
    assert {each.id for each in roster.people()} == {HOST, "a"}
    for title in ("Old", "New"):
        roster.list_table("w", title)
        roster.set_member(Member("w", "a", "player", kicked=title == "New"))
    roster.set_password("w", "sésame")
    assert (roster.tables()["w"].title, roster.is_password("w", "sésame"), roster.is_password("w", "")) == ("New", 1, 0)
    assert roster.members(world="w") == roster.members(person="a") == [Member("w", "a", "player", kicked=True)]
    once, late = roster.new_invite("w", "player", 0.01, 1), roster.new_invite("w", "player", -1)
    assert (roster.invites("w"), roster.invite(late.code)) == ([once], None)
    assert [roster.use_invite(once.code) for _ in range(2)] == [True, False]
    assert roster.standing_invite("w", "player") == roster.standing_invite("w", "player")
    (token, grant), (_, revoked) = (roster.new_grant("w", "a", "#1", "Ash", "actor") for _ in range(2))
    assert (roster.revoke_grant("w", revoked.id), roster.grant(token), roster.grants("w")) == (True, grant, [grant])
    roster.forget_table("w")
    assert (roster.tables(), roster.members(), roster.invites("w"), roster.grant(token)) == ({}, [], [], None)
    assert roster.path.exists() == (settings.store_url is None)


def test_the_library_keeps_characters_reviews_and_drafts(settings, monkeypatch):
    library, build = pickle.loads(pickle.dumps(Library.of(settings))), Build(engine="e", sheet={}, standing=Standing())
    hound, eel = (
        libraries.Entry(person="a", character=Dossier(name=name, build=build, creature=True), status="pending_review")
        for name in ("Bog Hound", "Eel")
    )
    library.add([hound, eel])
    assert (library.owned_by("a"), library.with_status("pending_review", 1, 5)) == ([eel, hound], [eel])
    library.decide(hound.id, "approved", ODD)
    library.set_note(hound.id, note := libraries.Note(claim="rank"))
    assert library.entry(hound.id) == hound.model_copy(update={"status": "approved", "comment": ODD, "note": note})
    assert [library.creature("e", each) for each in ("bog hound, lame", "Eel", "")] == [build, None, None]
    monkeypatch.setattr(libraries, "MOST_WAITING", 0)
    with pytest.raises(UserError, match="wait for review"):
        library.add([eel.model_copy(update={"id": "new"})], replacing=eel.id)
    assert (library.entry(eel.id), library.count("pending_review")) == (eel, 1)
    library.delete(eel.id)
    draft = library.draft("a", "e")
    answered = draft.model_copy(update={"answers": ("x",)})
    assert [library.save_draft("a", draft, answered) for _ in range(2)] == [True, False]
    assert (library.draft("a", "e"), library.entry(eel.id)) == (answered, None)
