"""Batches, played without Ray."""

import asyncio
import json
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import duckdb
import pytest
from aiohttp import web

from tablestage.config.errors import UserError
from tablestage.config.settings import Endpoint
from tablestage.gateway.research import Batch, Choice, fork
from tablestage.inference.embedded.supervisor import Launch
from tablestage.inference.recording import Recorded
from tablestage.runtime.batches.database import ALL_TABLES
from tablestage.runtime.batches.folder import Folder
from tablestage.runtime.batches.players import ScriptedPlayer
from tablestage.runtime.batches.playing import Plan, play_session
from tablestage.runtime.batches.replaying import venue_here
from tablestage.runtime.play.table.founding import fill
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.store.duck import DuckStore
from tablestage.runtime.store.interface import Entry
from tablestage.runtime.store.journal import Journal
from tablestage.runtime.store.memory import MemoryStore
from tablestage.runtime.store.shelf import Shelf
from tests.batches import scripted, simulated, stories
from tests.standin import StandIn, text_of

TALK = scripted('"Ada, where is the flour?"', "fish", "take the millstone", "up")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out [it's] *"


async def test_a_batch_records_what_was_played(settings, out):
    batch = await simulated(settings, out, player=TALK, seed=7)
    columns = "session, seed, status, stopped, turns, refusals, place, minutes > 0 AS late"
    assert batch.query(f"SELECT {columns} FROM sessions") == [
        {"session": f"c1-s{seed}", "seed": seed, "status": "finished", "stopped": "turn_limit", "turns": 4,
         "refusals": 1, "place": "loft", "late": True}
        for seed in (7, 8)
    ]  # fmt: skip
    session = batch.session("c1-s7")
    assert [each.outcome for each in session.turns] == ["completed", "completed", "refused", "completed"]
    assert [(each.turn, each.verb, bool(each.refusal)) for each in session.acts if each.by_player] == [
        (1, "say", False), (2, "fish", False), (3, "take", True), (4, "go", False),
    ]  # fmt: skip
    assert {each.actor for each in session.acts if each.turn == 1} == {"Kit", "Ada"}
    assert [(each.turn, each.label) for each in session.rolls] == [(2, "bands")]
    assert [each.body["place"]["name"] for each in session.observations] == ["yard"] * 4 + ["loft"]
    assert (4, "narrative.prose") in [(each.turn, each.kind) for each in session.transcript]
    call = session.model_calls[0]
    assert (call.lane, call.model, call.turn) == ("persona", "stand-in", 1)
    assert call.prompt_tokens and call.output_tokens and "where is the flour" in call.prompt[-1]["content"]
    store = Shelf(out).open("c1-s7")
    assert session.summary.digest in Journal(store).verify()
    store.close()


async def test_every_table_is_also_parquet_and_every_column_is_commented(settings, out):
    batch = await simulated(settings, out.parent / "plain", player=TALK)
    for table in ALL_TABLES:
        copied = duckdb.read_parquet(str(batch.folder / f"tables/{table}.parquet")).fetchall()
        assert copied == [tuple(row.values()) for row in batch.query(f"FROM {table}")]
    assert (
        batch.query("SELECT column_name FROM duckdb_columns() WHERE NOT internal AND coalesce(comment, '') = ''") == []
    )


async def test_a_batch_is_read_and_run_again_while_a_notebook_has_its_database_open(settings, out):
    batch = await simulated(settings, out, sessions=1, player=TALK)
    with duckdb.connect(batch.database, read_only=True):
        assert batch.query("SELECT count(*) n FROM turns WHERE outcome = ?", "refused") == [{"n": 1}]
        await simulated(settings, out, sessions=1, player=TALK, metrics=[lambda session: 3])
        assert batch.query("SELECT value FROM metrics") == [{"value": 3}]


async def test_an_ending_stops_the_session_and_a_discharged_goal_is_met(settings, out, tmp_path):
    (pack := tmp_path / "errand").mkdir()
    for name, text in {
        "campaign.md": "id: errand\nstart: room\nplayer: {goals: [{id: fetch, text: Get the cup.}, Grow wise.]}",
        "locations/room.md": "id: room\nthings: [{id: cup, name: cup}]",
        "encounters/done.md": "id: done\nending: Tea\nwhen: [{holds: cup}]\neffects: [{discharge: fetch}]",
    }.items():
        (pack / name).parent.mkdir(exist_ok=True)
        (pack / name).write_text(f"---\n{text}\n---\n")
    batch = await simulated(settings, out, pack=pack, sessions=1, player=scripted("look", "take the cup", "look"))
    assert batch.query("SELECT stopped, ending, turns, goals, goals_met, inventory FROM sessions") == [
        {"stopped": "ending", "ending": "Tea", "turns": 2, "goals": 2, "goals_met": 1, "inventory": '{"cup":1}'}
    ]
    assert [(each.goal, each.met_at) for each in batch.session("c1-s0").goals] == [
        ("Get the cup.", 2),
        ("Grow wise.", None),
    ]


async def test_a_seed_gives_the_same_tables_at_any_concurrency_and_speed(settings, standin, tmp_path):
    asked = scripted("give", "Ada", "I try to climb the wall", "up", '"Anyone here?"', "down")
    keys = {"sessions": 3, "turns": 6, "sweep": {"player": ["random", "model", asked]}}
    alone = stories(await simulated(settings, tmp_path / "alone", concurrency=1, **keys))
    standin.delay = 0.01
    assert stories(await simulated(settings, tmp_path / "together", concurrency=9, **keys)) == alone
    assert {each["summary"]["status"] for each in alone.values()} == {"finished"}
    assert alone["c3-s0"]["turns"][0]["question"]
    assert len({json.dumps(alone[f"c1-s{seed}"]["turns"]) for seed in range(3)}) == 3


async def test_a_reply_that_arrives_in_pieces_is_recorded_whole(settings, standin, out):
    later = asyncio.Event()

    async def slowly(body):
        asyncio.get_running_loop().call_later(0.05, later.set)
        return ['"One is for you. Two is for me. Three is for him. ', later, 'Four is too many."']

    standin.will("persona", slowly)
    batch = await simulated(settings, out, sessions=1, player=scripted('"Ada, count."'))
    (call,) = batch.session("c1-s0").model_calls
    assert call.reply.endswith('too many."') and call.output_tokens


async def test_a_fight_plays_the_same_however_long_the_player_thinks(settings, tmp_path):
    class Brawler:
        def __init__(self, pause):
            self.pause = pause

        async def act(self, observation, seat):
            await asyncio.sleep(self.pause)
            return Choice(verb="attack", roles={"target": "Bo"}) if seat.outcome is None else "done"

    players = [{"kind": "python", "use": Brawler, "options": {"pause": pause}} for pause in (0, 0.1)]
    hurried = {"play": {"fight_turn_seconds": 0.01, "away_seconds": 0.01}}
    batch = await simulated(settings, tmp_path / "out", sessions=1, settings=hurried, sweep={"player": players})
    quick, slow = batch.sessions()
    assert any(each.body["fight"] for each in quick.observations) and len(quick.rolls) > 2
    assert quick.summary.digest == slow.summary.digest and quick.transcript == slow.transcript


async def test_a_session_replays_to_its_digest_with_no_model(settings, standin, out):
    standin.will("persona", '"Only once will I say this." *takes the lantern*')
    sweep = {"player": [TALK, "random", "model"]}
    batch = await simulated(settings, out, sessions=1, concurrency=1, sweep=sweep)
    asked = len(standin.requests)
    for session in batch.sessions():
        result = batch.replay(session.id)
        assert result.same and result.replayed == session.summary.digest
    assert len(standin.requests) == asked


async def test_a_replay_notices_a_changed_recording(settings, out):
    batch = await simulated(settings, out, sessions=1, player=TALK)
    session = batch.session("c1-s0")
    first, *others = session.model_calls
    forged = first.model_copy(update={"reply": '"I never said that at all."'})
    Folder(out).keep(session.model_copy(update={"model_calls": [forged, *others]}))
    assert not batch.replay("c1-s0").same
    with pytest.raises(UserError, match="not as it was"):
        batch.replay("c1-s0", pack="salt-barrow")


async def test_a_reply_from_the_fallback_counts_and_replays(settings, standin, out):
    async with StandIn().serving() as spare:
        standin.will("persona", web.Response(status=503))
        lanes = {"lanes.persona.fallback": {"url": spare.url}}
        batch = await simulated(settings, out, sessions=1, player=TALK, settings=lanes)
    assert [each.used_fallback for each in batch.session("c1-s0").model_calls[:2]] == [False, True]
    assert batch.replay("c1-s0").same


class Echo:
    async def reply(self, briefing, mind):
        if briefing.name == "Ada":
            return f'*nods* "You said {len(briefing.news)} things to {briefing.name}."'
        return await mind.usual(replace(briefing, in_mind=("Be brief.",)))


async def test_a_policy_replaces_the_personas_model_and_replays_without_its_code(settings, standin, out):
    player = scripted('"Ada, hello."', '"Bo, hello."')
    batch = await simulated(settings, out, sessions=1, player=player, persona_policy=Echo)
    session = batch.session("c1-s0")
    assert any(each.speaker == "Ada" and "things to Ada" in each.text for each in session.transcript)
    assert [(each.turn, each.lane) for each in session.model_calls] == [(1, "policy"), (2, "policy"), (2, "persona")]
    assert "Be brief." in text_of(standin.asked("persona")[0]) and "spiders" in text_of(standin.asked("persona")[0])
    assert batch.replay("c1-s0").same


async def test_a_policy_that_raises_fails_its_session_with_the_reason(settings, out):
    class Broken:
        def reply(self, briefing, mind):
            return 1 / 0

    summary = (await simulated(settings, out, sessions=1, player=TALK, persona_policy=Broken)).session("c1-s0").summary
    assert summary.status == "failed" and "ZeroDivisionError" in summary.error and "test_batches.py" in summary.error


async def test_a_model_driven_player_picks_from_a_menu_and_speaks_its_own_words(settings, standin, out):
    spoken = 'Sure! I would say: "Where is the flour? Tell me. Now or /never'
    standin.will("player", {"do": "talk"}, {"do": "talk to Ada"}, spoken, {"do": "talk"})
    player = {"kind": "model", "style": "Blunt and hasty."}
    session = (await simulated(settings, out, sessions=1, turns=2, player=player)).session("c1-s0")
    said = {"verb": "say", "roles": {"listener": "Ada"}, "text": "Where is the flour? Tell me."}
    assert session.turns[0].sent == {"affordance": said}
    first, whom, _, _, again, *_ = standin.asked("player")
    menus = [
        each["response_format"]["json_schema"]["schema"]["properties"]["do"]["enum"] for each in (first, whom, again)
    ]
    assert {"go", "talk"} < set(menus[0]) and set(menus[1]) == {"talk to Ada", "talk to Bo", "talk to Cy"}
    assert set(menus[2]) == {"talk to Bo", "talk to Cy"}
    assert all(words in text_of(first) for words in ("Blunt and hasty.", "Find the flour.", "spiders"))
    assert "NOTE-" not in text_of(first) and len(text_of(first)) < 1600


async def test_failed_sessions_stop_no_others_and_only_they_are_run_again(settings, out):
    played, unlucky = [], {1}

    class Moody:
        def act(self, observation, seat):
            played.append(seat.seed)
            if seat.seed in unlucky and seat.outcome:
                raise RuntimeError("not today")
            return "look"

    batch = await simulated(settings, out, sessions=3, turns=2, player=Moody)
    assert [each.summary.status for each in batch.sessions()] == ["finished", "failed", "finished"]
    assert batch.session("c1-s1").summary.error.startswith("Turn 2: RuntimeError: not today")
    assert batch.query("SELECT DISTINCT seed FROM measures ORDER BY 1") == [{"seed": 0}, {"seed": 2}]
    played.clear(), unlucky.clear()
    batch = await simulated(settings, out, sessions=3, turns=2, player=Moody)
    assert played == [1, 1] and len(batch.manifest.runs) == 2
    assert batch.query("SELECT count(*) n, count(DISTINCT (session, turn)) own FROM turns") == [{"n": 6, "own": 6}]


@pytest.mark.parametrize("lane", ["persona", "narrate"])
async def test_a_time_out_fails_the_session_rather_than_change_its_story(settings, standin, out, lane):
    standin.will(lane, [asyncio.Event()])
    keys = {"sessions": 1, "player": TALK}
    batch = await simulated(settings, out, settings={f"lanes.{lane}.timeout": 1}, **keys)
    assert batch.session("c1-s0").summary.status == "failed" and lane in batch.session("c1-s0").summary.error
    assert (await simulated(settings, out, **keys)).session("c1-s0").summary.status == "finished"


async def test_a_folder_refuses_another_experiment_and_keeps_its_own(settings, standin, out):
    before = stories(await simulated(settings, out, sessions=1, player=TALK))
    for change, key in [
        ({"turns": 5}, "turns"),
        ({"seed": 1}, "seeds"),
        ({"player": scripted("look")}, "c1.player.lines"),
        ({"pack": "salt-barrow"}, "c1.pack"),
        ({"settings": {"play": {"narration": False}}}, "c1.settings.play.narration"),
        ({"sweep": {"persona_policy": ["model", Echo]}}, "sweep"),
    ]:
        with pytest.raises(UserError, match=f"another experiment: `{key}` differs"):
            await simulated(settings, out, **{"sessions": 1, "player": TALK} | change)
    asked = len(standin.requests)
    assert stories(await simulated(settings, out, sessions=1, player=TALK, concurrency=3)) == before
    assert len(standin.requests) == asked


async def test_a_batch_is_not_resumed_on_another_model(settings, out):
    await simulated(settings, out, player=TALK)
    manifest = out / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"stand-in"', '"an older model"'))
    (out / "sessions/c1-s1.json.gz").unlink()
    with pytest.raises(UserError, match=r"`c1\.models\.interpret` differs"):
        await simulated(settings, out, player=TALK)


async def test_a_folder_that_is_in_use_or_holds_other_files_is_refused(settings, out):
    with Folder(out).held(), pytest.raises(UserError, match="A batch is running"):
        await simulated(settings, out)
    (out / "thesis.txt").write_text("Mine.")
    with pytest.raises(UserError, match="holds other files"):
        await simulated(settings, out)


async def test_a_server_that_refuses_is_reported_before_anything_is_written(settings, standin, out):
    standin.key = "right"
    with pytest.raises(UserError, match=r"interpret lane has no model.*Check the key"):
        await simulated(settings, out)
    assert not out.exists()


async def test_lanes_are_swept_across_servers_and_no_key_is_written_down(settings, standin, out):
    async with StandIn().serving() as other:
        other.key = "sk-very-secret"
        lanes = [{"model": "small"}, {"url": other.url, "model": "large", "key": other.key}]
        batch = await simulated(settings, out, sessions=1, player=TALK, sweep={"settings.lanes.persona": lanes})
    used = batch.query("SELECT DISTINCT session, model FROM model_calls WHERE lane = 'persona' ORDER BY 1")
    assert used == [{"session": "c1-s0", "model": "small"}, {"session": "c2-s0", "model": "large"}]
    assert len(other.asked("persona")) == 1
    written = [batch.report.read_text(), (out / "manifest.json").read_text(), str(batch.query("FROM conditions"))]
    assert all("large" in text and "very-secret" not in text for text in written)


async def test_metrics_are_compared_and_a_broken_one_costs_no_session(settings, standin, out):
    def eels(session):
        return {"coins": session.summary.inventory.get("coin", 0), "nothing": None}

    def broken(session):
        return "many"

    sweep = {"player": [scripted("look"), scripted("drop 2 coins")]}
    batch = await simulated(settings, out, sweep=sweep, metrics=[broken])
    assert all("not str" in row["error"] for row in batch.query("FROM metrics"))
    (out / "worlds/c1-s0.duckdb").unlink()
    batch = await simulated(settings, out, sweep=sweep, metrics=[eels])
    assert not (out / "worlds/c1-s0.duckdb").exists()
    assert batch.query("SELECT * EXCLUDE (measure) FROM comparisons WHERE measure IN ('coins', 'nothing')") == [
        {"condition": "c2", "baseline": "c1", "key": "player", "pairs": 2, "difference": -2, "low": -2, "high": -2}
    ]


async def test_a_sessions_world_forks_at_a_turn(settings, out):
    batch = await simulated(settings, out, sessions=1, player=TALK)
    short = await simulated(settings, out.parent / "short", sessions=1, turns=2, player=TALK)
    store = Shelf(out).open(batch.fork("c1-s0", at=2).name)
    assert Journal(store).digest == short.session("c1-s0").summary.digest
    store.close()
    with pytest.raises(UserError, match="no world"):
        fork(settings, "c1-s0", 2)


async def test_a_finished_world_is_forgotten_everywhere(settings, pack, out):
    async with venue_here(settings, out, Recorded(settings)) as venue:
        for lines in (TALK["lines"], ["look", 5]):
            await play_session(venue, Plan("c1", 0, 4, pack, lambda: ScriptedPlayer(lines)))  # noqa: B023
            held = {**vars(venue.worlds), **vars(venue.clock)}
            assert {name: value for name, value in held.items() if isinstance(value, dict | set) and value} == {}


async def test_a_session_on_the_embedded_server_replays_with_its_personas_taking_turns(
    settings, standin, out, monkeypatch
):
    """There the first Persona answers alone, and the others hear it, so their prompts differ from a server's."""
    endpoint = Endpoint(url=standin.url, model="small")
    monkeypatch.setattr(Launch, "prepare", lambda _: SimpleNamespace(endpoint=endpoint))
    monkeypatch.setattr("tests.batches.Recorded", partial(Recorded, access=endpoint))
    embedded = settings.model_copy(update={"model_url": None})
    batch = await simulated(embedded, out, sessions=1, player=scripted('"Hello, everyone."'))
    first, second, *_ = batch.session("c1-s0").model_calls
    assert first.reply[1:20] in second.prompt[-1]["content"]
    assert batch.manifest.conditions[0].models["persona"] == "small"
    assert Batch(out, settings).replay("c1-s0").same


def test_a_world_in_memory_answers_as_its_file_does(pack, tmp_path):
    fill(Table(memory := MemoryStore("twin", "seed"), "twin"), pack)
    memory.append([], [Entry("input", 1, key="a"), Entry("input", 2, key="b"), Entry("finished", 1)])
    memory.save(tmp_path / "twin.duckdb")
    file = DuckStore(tmp_path / "twin.duckdb")
    for question in (
        lambda store: (store.log(), store.unfinished(), store.first_break()),
        lambda store: list(store.records(3, 40, '{"type":"declared"')),
        lambda store: store.entries("message", after=1, newest_first=True, limit=1),
        lambda store: store.entries("message", before=9, saying="CAFE"),
        lambda store: store.entries(None, turn=1, key="a"),
    ):
        assert question(memory) == question(file) != []
    file.close()
