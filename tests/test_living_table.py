"""A world that moves, at a table."""

import asyncio
import copy

import pytest
from aiohttp import web
from typer.testing import CliRunner

from tablestage.gateway.cli.main import app
from tablestage.proto import agents as a
from tablestage.proto import directors as d
from tablestage.runtime.content.editions import edition_of
from tablestage.runtime.content.packs import STARTER, load_pack
from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.agenda import BUDGET, due
from tablestage.runtime.kernel.life import Lived
from tablestage.runtime.play.living import offstage
from tablestage.runtime.play.table.forking import fork
from tablestage.runtime.store import journal as journals
from tests import table as tables
from tests.agents import agent_at, hold_up, say
from tests.hamlets import GATE, HAMLET, REST, TITHE, edited, knowers, place_of
from tests.standin import text_of
from tests.table import WORLD, local_table


@pytest.fixture(scope="module")
def pack():
    return load_pack(str(HAMLET))


def councils(standin):
    return [body for body in standin.asked("persona") if "response_format" in body]


def will_order(standin, *orders):
    standin.will("persona", *({"order": each} for each in orders))


def will_dither(standin, order=TITHE):
    """The leader's next answer waits for the second event. The first is set once it has been asked for."""
    asked, go_on = asyncio.Event(), asyncio.Event()

    async def reply(_):
        asked.set()
        await go_on.wait()
        return {"order": order}

    standin.will("persona", reply)
    return asked, go_on


async def closed(table, line):
    id = await table.send(line)
    return await table.until(lambda frame: frame.type == "turn.closed" and frame.payload["input_id"] == id)


async def choices_made(table):
    audit = reversed(await table.worlds.audit(WORLD, None))
    return [(each["arguments"]["priorities"], each["result"]) for each in audit if each["action"] == "set priorities"]


async def test_travel_rest_and_waiting_pass_time_and_the_world_keeps_up(table):
    for line, minutes, ann in (("go to the field", 10, "green"), ("rest for 2 hours", 120, "field")):
        before = table.state.clock
        await table.play(line)
        assert (table.state.clock - before, place_of(table.state, "Ann")) == (minutes, ann)
    played = await table.play("wait until noon")
    assert table.state.clock == 12 * 60
    assert "Ann leaves for the green." in played.text


async def test_the_leader_is_asked_once_a_day_in_prose_and_members_act_on_it(table, standin):
    will_order(standin, TITHE, GATE)
    await table.play("wait 2 hours", "wait 2 hours", "wait 2 hours")
    first, second = councils(standin)
    offered = [body["response_format"]["json_schema"]["schema"]["properties"]["order"] for body in (first, second)]
    assert [each["enum"] for each in offered] == [[REST, TITHE, GATE], [REST, GATE]]
    assert "A thief is expected" in text_of(first)
    assert not any(word in text_of(first) for word in ("#", "SECRET", "NOTE", "bridge"))
    assert len(text_of(first)) < 700
    await table.play("wait a day", "wait 2 hours")
    assert (table.count("post", "sheaf"), len(councils(standin))) == (1, 4)
    assert (await choices_made(table))[0] == (["tithe", "gate", "rest"], "chosen")
    await table.play("go to the post", "Dob, hello")
    assert f"put this first: {TITHE}" in text_of(standin.asked("persona")[-1])


async def test_a_model_that_fails_leaves_yesterday_s_priorities_and_says_so(table, standin):
    standin.will("persona", web.json_response({"error": {"message": "no"}}, status=400))
    assert (await table.play("wait a day")).status == "completed"
    ((chosen, result),) = await choices_made(table)
    assert (chosen, "yesterday's priorities stand" in result) == ([], True)


async def test_no_line_waits_for_a_leader_who_never_answers(table, standin):
    for line in ("wait a day", "take the pony", "wait a day"):
        asked, _ = will_dither(standin)
        assert (await closed(table, line)).status == "completed"
        await asked.wait()
    assert (await closed(table, "dismount")).status == "completed"
    await table.settled()
    assert due(table.state) is None
    assert "The next line came before" in (await choices_made(table))[0][1]


async def test_a_turn_closes_before_any_off_screen_step_is_taken(table):
    frames = await table.play("wait 4 hours")
    leaving = next(frame for frame in frames if frame.payload.get("text") == "Ann leaves for the field.")
    assert [frame.type for frame in frames[: frames.index(leaving)]].count("turn.closed") == 1


BUSY = ("npcs/hugh.md", "isle", "isle\nroutines: [{at: ['06:00', '09:00', '12:00'], steps: {stay: 1, times: 100}}]")


def steps_in(table):
    return sum(isinstance(each, Lived) for each in table.journal.standing(1, table.journal.seq))


async def test_off_screen_work_stops_at_its_budget_and_goes_on_after_the_next_act(settings, models, tmp_path):
    async with local_table(settings, models, edited(tmp_path, BUSY)) as table:
        await table.play("wait 12 hours")
        assert steps_in(table) == BUDGET
        assert due(table.state, None)
        await table.play("take the pony")
        assert due(table.state, None) is None


async def test_a_line_typed_ahead_goes_before_the_rest_of_the_gap(settings, models, tmp_path, monkeypatch):
    async def not_yet(self, budget=None):
        pass

    async with local_table(settings, models, edited(tmp_path, BUSY)) as table:
        with monkeypatch.context() as patch:
            patch.setattr(offstage.Offstage, "work", not_yet)
            await table.play("wait 12 hours", "take the pony")
        assert steps_in(table) == offstage.SLICE
        await table.play("dismount", "take the pony")
        assert due(table.state, None) is None
        table.journal.verify()


async def test_nobody_walks_off_in_the_middle_of_another_player_s_turn(table, standin):
    agent = await agent_at(table, "Zed")
    await table.play("go to the barn")
    _, go_on = await hold_up(agent, standin, say("A word.", "Ann"))
    await table.play("wait 3 hours")
    assert place_of(table.state, "Ann") == "green"
    go_on.set()
    await table.settled()
    assert place_of(table.state, "Ann") == "field"


async def test_a_player_comes_back_to_a_changed_place_and_learns_why_only_by_asking(table, standin):
    will_order(standin, TITHE, GATE)
    await table.play("go to the fair", "wait a day", "wait 8 hours", "go to the green")
    assert "sheaf" in (await table.play("go to the post")).text
    assert "tithe" not in (await table.history()).text + (await table.play("/know")).text
    assert "Kit" not in knowers(table.state, "tithe")
    await table.play("go to the green", "go to the barn", "Ben, good evening.")
    assert "tithe" not in text_of(standin.asked("persona")[-1])
    for question in ("Ben, why is a sheaf missing?", "Ben, any news?"):
        await table.play(question)
        assert "can say: " in (mind := text_of(standin.asked("persona")[-1]).splitlines()[-1])
        assert "tithe" in mind or ("news" in question and "bridge" in mind)


async def test_an_outside_director_sets_the_priorities_in_the_leader_s_place(table, standin):
    watch = await agent_at(table, subject=table.thing("watch").id, scope="director")
    assert watch.first.report.priorities == {"rest": REST, "tithe": TITHE, "gate": GATE}
    assert (await watch.act(d.Priority(text="tithe"))).status == "completed"
    await table.play("wait a day", "wait a day")
    report = (await watch.observe()).report
    assert (report.in_force, report.holdings, councils(standin)) == (["tithe"], {"sheaf": 2}, [])
    await table.play("wait a day")
    assert councils(standin)


async def test_where_only_agents_play_a_slow_leader_changes_nothing(settings, models, pack, standin):
    async with local_table(settings, models, pack, seated=False) as table:
        agent = await agent_at(table, "Zed")
        for _ in range(2):
            asked, _ = will_dither(standin)
            await agent.act(a.Choice(verb="wait", minutes=24 * 60))
            await asked.wait()
            await agent.observe()
        will_order(standin, TITHE, GATE)
        await agent.do("look")
        assert table.count("post", "sheaf") == 1


LINES = ("wait a day", "wait a day", "go to the barn")


async def test_a_crash_among_the_steps_changes_nothing_in_the_journal(settings, models, pack, monkeypatch):
    monkeypatch.setattr(journals, "SNAPSHOT_EVERY", 50)
    async with local_table(settings, models, pack) as table:
        await table.play(*LINES)
        expected = table.journal.digest
    elsewhere, stopped = settings.model_copy(update={"data_dir": settings.data_dir / "other"}), asyncio.Event()

    async def crash(self, budget):
        self._work(5, budget)
        stopped.set()
        await asyncio.Event().wait()

    for line in LINES[:2]:
        async with local_table(elsewhere, models, pack, seated=not stopped.is_set()) as table:
            await table.settled()
            stopped.clear()
            with monkeypatch.context() as patch:
                patch.setattr(offstage.Offstage, "work", crash)
                await table.send(line)
                await stopped.wait()
            assert due(table.state)
    async with local_table(elsewhere, models, pack, seated=False) as table:
        await table.settled()
        await table.play(LINES[2])
        assert table.journal.digest == expected
        table.journal.verify()


async def test_undo_takes_back_all_that_a_wait_set_off_and_it_comes_out_the_same_again(table, standin):
    await table.play("wait a day")
    before = copy.deepcopy(table.state)
    await table.play("wait a day")
    after, asked = copy.deepcopy(table.state), len(councils(standin))
    assert "taken back" in (await table.play("/undo")).text
    assert table.state == before != after
    await table.play("wait a day")
    assert (table.state, len(councils(standin))) == (after, asked)
    table.journal.verify()


async def test_a_fork_from_a_wait_lives_the_same_days(settings, models, pack, monkeypatch):
    async with local_table(settings, models, pack) as table:
        await table.play(*LINES)
        expected = table.journal.digest
    monkeypatch.setattr(tables, "WORLD", fork(settings, WORLD, 2, keep_dice=True).name)
    async with local_table(settings, models, None, seated=False) as branch:
        await branch.play(LINES[2])
        assert branch.journal.digest == expected


async def test_a_hostile_patrol_that_walks_in_starts_a_fight_and_stays_for_it(settings, models, tmp_path):
    wolf = "---\nid: wolf\nlocation: field\nnameless: true\nhostile: true\n"
    wolf += "routines: {at: '05:30', steps: [{go: green}, {go: barn}]}\n---\n"
    async with local_table(settings, models, edited(tmp_path, ("npcs/wolf.md", "", wolf))) as table:
        await table.play("wait 50 minutes")
        assert table.state.fight_of(table.player)
        assert place_of(table.state, "wolf") == "green"


async def test_a_ride_and_a_stash_in_a_player_s_own_words(table):
    start = table.state.clock
    await table.play("I get on the pony", "ride to the field", "ride back to the green", "dismount")
    assert (table.state.clock - start, table.count("green", "pony")) == (8, 1)
    await table.play("go to the barn", "open the tin box", "put 2 coins in the tin box", "close the tin box")
    await table.play("go to the green", "wait a day")
    assert "coin" not in (await table.play("go to the barn")).text
    await table.play("open the tin box", "take 2 coins")
    assert (table.count("tin box", "coin"), table.count("Kit", "coin")) == (0, 3)


async def test_an_update_brings_new_routines_and_stops_removed_ones(table, tmp_path):
    await table.play("wait a day")
    abe = "---\nid: abe\nname: Abe\nlocation: field\ncan: reap\nroutines: {at: '06:00', steps: {do: reap, times: 9}}\n"
    abe += "goals: {text: You must go., within: 600, steps: {go: fair}}\n---\n"
    edits = (
        ("npcs/abe.md", "", abe),
        ("npcs/pia.md", "", "---\nid: pia\nname: Pia\nlocation: fair\n---\n"),
        ("npcs/watch.md", "grants: unbar", "grants: [unbar, reap]"),
        ("npcs/watch.md", REST, "Do nothing."),
    )
    edition = edition_of(edited(tmp_path, *edits))
    done = await table.worlds.update(WORLD, edition, (await table.worlds.update(WORLD, edition, None)).token)
    assert (done.left, (await table.worlds.update(WORLD, edition, None)).brought) == ((), ())
    assert table.state.minds[table.thing("Cass").id].permits["reap"]
    assert [each.priorities[0].text for each in table.state.councils.values()] == ["Do nothing."]
    await table.play("wait 10 hours")
    assert (place_of(table.state, "Abe"), place_of(table.state, "Pia")) == ("field", "fair")
    await table.play("wait 2 hours")
    assert (place_of(table.state, "Abe"), table.count("Abe", "sheaf") > 0) == ("fair", True)
    table.journal.verify()


async def test_a_week_in_the_starter_pack_comes_to_a_head_unhelped_and_replays(settings, models):
    async with local_table(settings, models, load_pack(STARTER)) as table:
        await table.play("go to the attic")
        start = table.journal.seq
        await table.play(*["wait a day"] * 7)
        events, state = table.journal.standing(start + 1, table.journal.seq), table.state
        assert {each.verb for each in events if isinstance(each, e.Acted) and each.actor == table.player} == {"wait"}
        assert (place_of(state, "Tobin"), place_of(state, "Orla")) == ("lock-up", "taproom")
        assert table.count("Ned", "silver bar") == 8
        assert {"Ned", "Maud", "Wren", "Orla"} <= knowers(state, "bone dry")
        assert "verified" in table.journal.verify()
    told = CliRunner().invoke(app, ["world", "chronicle", WORLD, "--data-dir", str(settings.data_dir)])
    assert "07:08  Orla arrests Tobin" in told.output
