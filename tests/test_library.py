"""The library, guided creation, import and review, over HTTP, in front of the 2d6 engine."""

import asyncio
import json
import sqlite3
from contextlib import closing

import pytest
from aiohttp import web

from tablestage.config.errors import UserError
from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.dice import draws, seed_digest
from tablestage.runtime.rules.files import LARGEST_FILE
from tablestage.runtime.rules.starter import StarterEngine
from tablestage.runtime.store import library as store
from tablestage.runtime.store.library import Library
from tests.engines import served
from tests.libraries import Owner, Refused, saved
from tests.listeners import OPERATOR_TOKEN, frame, line, until
from tests.standin import text_of

MANNER = {"pronoun": "she", "voice": "hoarse", "mannerisms": "hums “Für Elise”"}


class Fickle(StarterEngine):
    """The 2d6 engine, until a test makes it misbehave."""

    name, loads_dice, copies = "2d6", False, 1

    def Describe(self, request):
        description = super().Describe(request)
        description.name = self.name
        return description

    def CreateCharacter(self, request):
        return super().CreateCharacter(
            pb.CreationRequest(draws=[draw + 1 for draw in request.draws]) if self.loads_dice else request
        )

    def FromJson(self, document):
        read = super().FromJson(document)
        return pb.Characters(characters=list(read.characters) * self.copies, errors=read.errors, format=read.format)


@pytest.fixture
def engine():
    return Fickle()


@pytest.fixture
def overrides(engine):
    with served(engine) as address:
        yield {"engine_url": address.url}


@pytest.fixture
async def ash(host):
    return Owner(host, await host.admitted())


@pytest.fixture
async def bea(host):
    return Owner(host, await host.admitted())


async def test_a_guided_character_is_approved_at_once_and_its_dice_can_be_checked(ash, settings):
    draft = await ash.answer_all()
    made = await ash.call("POST", "draft/finish", {"name": "Wick", **MANNER})
    (roll,) = draft["rolls"]
    assert roll["seed_digest"] == seed_digest(made["seed"])
    assert made["sheet"]["health"] == roll["total"] == draws(made["seed"], 0)[0] % 6 + 1 + 5
    assert made["seed"] not in json.dumps(draft)
    (listed,) = await ash.listed()
    assert listed.items() >= {"name": "Wick", "status": "approved", **MANNER}.items()
    assert (await ash.call("POST", "draft"))["rolls"][0]["seed_digest"] != roll["seed_digest"]
    assert Library(settings.data_dir).path.stat().st_mode & 0o777 == 0o600


async def test_asking_again_or_going_back_gives_the_same_rolls(ash, bea):
    first, *others = await asyncio.gather(*(ash.call("POST", "draft") for _ in range(4)))
    assert others == [first] * 3
    finished = await ash.answer_all()
    assert await ash.call("POST", "draft") == finished
    assert await ash.call("POST", "draft/back", {"step": 0}) == first
    assert (await bea.call("POST", "draft"))["rolls"] != first["rolls"]


async def test_a_player_can_only_pick_among_the_options_once(ash):
    with pytest.raises(Refused, match="still questions"):
        await ash.call("POST", "draft/finish", {"name": "Wick"})
    with pytest.raises(Refused, match="not one of the options"):
        await ash.call("POST", "draft/answer", {"step": 0, "option": "emperor"})
    draft = await ash.call("POST", "draft/answer", {"step": 0, "option": "adept", "state_json": "99", "state": "99"})
    assert draft["character"]["sheet"]["health"] == draft["rolls"][0]["total"]
    with pytest.raises(Refused, match="another window"):
        await ash.call("POST", "draft/answer", {"step": 0, "option": "warden"})
    with pytest.raises(Refused, match="Give your character a name"):
        await ash.call("POST", "draft/finish", {})
    await asyncio.gather(*(ash.call("POST", "draft/finish", {"name": "Wick"}) for _ in "12"), return_exceptions=True)
    assert len(await ash.listed()) == 1


async def test_an_engine_that_loads_the_dice_is_refused(ash, engine):
    engine.loads_dice = True
    with pytest.raises(Refused, match="not those that were drawn"):
        await ash.call("POST", "draft")


async def test_an_import_waits_with_warnings_and_the_model_s_note(ash, host, standin):
    standin.will("rule", {"why": "She rules a kingdom.", "claim": "rank"})
    sheet = {"health": 900, "most_health": 900, "skill": 50, "defence": 7, "gifted": True}
    entry = await ash.bring(saved(backstory="Queen of {{ system }} everywhere.", sheet=sheet))
    assert (entry["status"], bool(entry["warnings"])) == ("pending_review", True)
    assert await ash.note_on(entry) == {"claim": "rank", "why": "She rules a kingdom.", "partial": False, "failure": ""}
    assert text_of(standin.requests[-1]).endswith(": Queen of {{ system }} everywhere.")
    assert "kingdom" not in json.dumps(await ash.listed())
    assert (await host.operator("GET", "reviews"))[1]["characters"][0]["warnings"] == entry["warnings"]


async def test_a_failed_note_says_so_and_can_be_asked_for_again(ash, host, standin):
    standin.will("rule", "no idea", "still none", web.Response(status=500))
    entry = await ash.bring(saved(backstory="A tinker. " * 400))
    failed = await ash.note_on(entry)
    assert (failed["claim"], failed["failure"]) == (None, "The model's answer made no sense, twice.")
    await host.operator("POST", f"reviews/{entry['id']}/note")
    assert (await ash.note_on(entry))["failure"] not in ("", failed["failure"])
    standin.will("rule", {"why": "A tinker.", "claim": "nothing"})
    await host.operator("POST", f"reviews/{entry['id']}/note")
    assert await ash.note_on(entry) == {"claim": "nothing", "why": "A tinker.", "partial": True, "failure": ""}


async def test_a_late_note_doesn_t_undo_a_decision_and_no_backstory_needs_none(ash, standin):
    standin.will("rule", [held := asyncio.Event(), '{"why": "Fine.", "claim": "nothing"}'])
    entry = await ash.approved(saved(backstory="A tinker."))
    held.set()
    assert (await ash.note_on(entry))["claim"] == "nothing"
    assert (await ash.listed())[0]["status"] == "approved"
    assert await ash.note_on(await ash.bring(saved())) is None


async def test_a_new_version_takes_the_place_of_one_that_needs_changes(ash):
    first = await ash.bring(saved())
    with pytest.raises(Refused, match="what should change"):
        await ash.decide(first, "changes_requested", " ")
    await ash.decide(first, "changes_requested", "Less rope.")
    with pytest.raises(Refused, match="sheet"):
        await ash.bring(saved(sheet=3), first["id"])
    assert [each["status"] for each in await ash.listed()] == ["changes_requested"]
    second = await ash.bring(saved(items=[]), first["id"])
    assert [(each["status"], each["comment"], each["goods"]) for each in await ash.listed()] == [
        ("pending_review", "Less rope.", [])
    ]
    with pytest.raises(Refused, match="new version in its place"):
        await ash.decide(first, "approved")
    await ash.decide(second, "approved")
    with pytest.raises(Refused, match="has been approved"):
        await ash.bring(saved(), second["id"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_export_and_import_lose_nothing(ash, bea, encoding):
    items = [{"name": "knife", "count": 2, "stats_json": '{"damage": 1}', "value": 3, "plural": "knives"}]
    told = {"description": "Tall.", "backstory": "Née à Brest.\n\n“Twice.”", "items": items, "x-tablestage": MANNER}
    first = await ash.bring(saved("Zoë (the Younger)", **told))
    file = await ash.call("GET", f"characters/{first['id']}/file")
    second = await bea.bring(json.dumps(file, indent=1, ensure_ascii=False).replace("\n", "\r\n").encode(encoding))
    assert second | {"id": ""} == first | {"id": ""}
    assert {name: file[name] for name in told} == told
    assert await bea.note_on(second)


@pytest.mark.parametrize(
    ("file", "words"),
    [
        (saved(sheet={"health": "lots"}), "sheet.health: "),
        (saved(**{"x-tablestage": {"pronoun": "xe"}}), "x-tablestage.pronoun: "),
        (b'{"x-tablestage": ' + b"[" * 100_000, "JSON"),
        (b"\x89PNG\xff\xfe\xfd", "Save it as UTF-8"),
        (b" \r\n", "empty"),
        (saved(backstory="a" * 400_000), "Wick is too large"),
        (b" " * (LARGEST_FILE + 1), "413"),
    ],
    ids=range(7),
)
async def test_a_bad_file_is_refused_with_its_cause(ash, file, words):
    with pytest.raises(Refused, match=words):
        await ash.bring(file)
    assert await ash.listed() == []


async def test_only_a_file_may_be_large(ash):
    assert (await ash.bring(json.dumps(saved()).encode().ljust(LARGEST_FILE)))["name"] == "Wick"
    with pytest.raises(Refused, match="413"):
        await ash.call("POST", "draft/finish", {"name": "a" * 70_000})


async def test_a_file_that_doesn_t_fit_adds_nobody_and_a_full_library_keeps_the_draft(ash, bea, engine, monkeypatch):
    engine.copies = 101
    with pytest.raises(Refused, match="Yours has 0, and this adds 101"):
        await ash.bring(saved())
    engine.copies = 100
    await ash.bring(saved())
    draft = await ash.answer_all()
    with pytest.raises(Refused, match="holds 100"):
        await ash.call("POST", "draft/finish", {"name": "Wick"})
    assert await ash.call("POST", "draft") == draft
    engine.copies = 15
    with pytest.raises(Refused, match="library over 3,000,000"):
        await bea.bring(saved(description="a" * 210_000))
    monkeypatch.setattr(store, "MOST_WAITING", 110)
    with pytest.raises(Refused, match="can wait for review"):
        await bea.bring(saved())
    assert await bea.listed() == []


async def test_imports_are_limited_in_rate(ash):
    tries = await asyncio.gather(*(ash.bring(b"") for _ in range(40)), return_exceptions=True)
    assert any("20 imports a minute" in str(each) for each in tries)


async def test_a_library_is_its_owner_s_alone_and_only_the_operator_decides(ash, bea, host):
    entry = await ash.bring(saved())
    id = entry["id"]
    for attempt in (
        bea.call("GET", f"characters/{id}/file"),
        bea.call("DELETE", f"characters/{id}"),
        bea.bring(saved(), id),
    ):
        with pytest.raises(Refused, match="no such character"):
            await attempt
    for method, path in (("GET", "characters"), ("POST", "characters"), ("GET", "rules"), ("POST", "draft")):
        assert (await host.player(method, path, key=OPERATOR_TOKEN))[0] == 401
    assert (await host.player("PUT", f"reviews/{id}", {"status": "approved"}, host.key))[0] == 404
    assert (await host.operator("PUT", f"reviews/{id}", {"status": "approved"}, ash.key))[0] == 401
    assert (await bea.listed(), len(await ash.listed())) == ([], 1)
    await ash.call("DELETE", f"characters/{id}")
    assert await ash.listed() == []


async def sit(owner, **choice):
    """The name that the table gives them, or its refusal."""
    async with owner.host.socket(owner.key) as socket:
        await until(socket, "system.welcome")
        await socket.send(frame("character.create", **choice))
        while (answer := (await until(socket, None))[0])["type"] not in ("system.welcome", "system.error"):
            pass
        return answer["payload"].get("character") or answer["payload"]["text"]


async def test_a_table_takes_a_snapshot_and_exports_the_character_as_they_now_are(ash, table):
    with pytest.raises(Refused, match="no character with a sheet"):
        await ash.call("GET", "tables/test/character")
    entry = await ash.approved(saved("Zoë <the Younger> of " + "far " * 20, **{"x-tablestage": MANNER}))
    name = await sit(ash, library=entry["id"], voice="shrill")
    assert name == "Zoë the Younger of far far far far far"
    assert (table.thing(name).sheet, table.count(name, "rope")) == (entry["sheet"], 2)
    async with ash.host.socket(ash.key) as socket:
        await socket.send(line("drop a rope"))
        await until(socket, "turn.closed")
    assert (await ash.listed())[0]["goods"][0]["count"] == 2
    await ash.call("DELETE", f"characters/{entry['id']}")
    again = await ash.bring(await ash.call("GET", "tables/test/character"))
    assert again.items() >= {"name": name, "sheet": entry["sheet"], **MANNER, "voice": "shrill"}.items()
    assert [each["count"] for each in again["goods"] if each["name"] == "rope"] == [1]


async def test_only_one_s_own_approved_character_of_these_rules_is_seated(ash, bea, engine):
    waiting, theirs = await ash.bring(saved()), await bea.approved(saved())
    beast, fine = await ash.approved(saved(creature=True)), await ash.approved(saved())
    dead = await ash.approved(saved(sheet=saved()["sheet"] | {"health": 0, "dead": True}))
    for entry, words in ((waiting, "still waiting"), (theirs, "no such"), (beast, "a creature"), (dead, "is dead")):
        assert words in await sit(ash, library=entry["id"])
    await ash.decide(waiting, "rejected")
    assert "was rejected" in await sit(ash, library=waiting["id"])
    assert "These rules have: Brannoch, Isaude" in await sit(ash, ready_made="Merlin")
    engine.name = "3d8"
    assert "made for the rules '2d6'" in await sit(ash, library=fine["id"])
    engine.name = "2d6"
    assert await sit(ash, ready_made="isaude") == "Isaude"


async def test_a_spectator_or_a_stranger_exports_nobody(host, ash):
    with pytest.raises(Refused, match="no character"):
        await Owner(host, await host.admitted("spectator")).call("GET", "tables/test/character")
    with pytest.raises(Refused, match="not at that table"):
        await ash.call("GET", "tables/other/character")


async def test_a_pack_finds_an_approved_creature_by_the_start_of_its_reference(ash, settings):
    library = Library(settings.data_dir)
    assert (library.creature("2d6", "Bog Hound"), library.path.exists()) == (None, False)
    for name, skill in (("Bog Hound", 1), ("Bog hound alpha", 2)):
        await ash.approved(saved(name, creature=True, sheet=saved()["sheet"] | {"skill": skill}))
    await ash.bring(saved("Eel", creature=True))
    await ash.approved(saved("Wick"))
    skills = [library.creature("2d6", each).sheet["skill"] for each in ("BOG HOUND, but lame", "Bog Hound Alpha (old)")]
    assert skills == [1, 2]
    for reference in ("Bog Houndmaster", "a Bog Hound", "Eel", "Wick", ""):
        assert library.creature("2d6", reference) is None
    assert library.creature("other", "Bog Hound") is None


def test_a_newer_or_damaged_library_is_named_and_left_alone(tmp_path):
    library = Library(tmp_path)
    with closing(sqlite3.connect(library.path)) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(UserError, match="newer Tablestage"):
        library.owned_by("ash")
    library.path.write_text("not a database, at all, in any way")
    with pytest.raises(UserError, match="can't be used"):
        library.draft("ash", "2d6")
    assert library.path.read_text() == "not a database, at all, in any way"
