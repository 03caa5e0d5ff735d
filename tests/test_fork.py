"""Branching a world at the end of a turn."""

import asyncio
import copy
import json
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import expect

from tablestage.config.errors import UserError
from tablestage.config.private import write_private
from tablestage.runtime.play.table.forking import fork
from tablestage.runtime.rules.checking import check
from tablestage.runtime.store import journal as journals
from tablestage.runtime.store.roster import HOST, Member
from tablestage.runtime.store.shelf import Shelf
from tests import table as tables
from tests.browsers import CHROMIUM, PHONE, chromium
from tests.hosts import TABLESTAGE
from tests.listeners import OPERATOR_TOKEN, line, until
from tests.standin import text_of
from tests.table import WORLD, Player, local_table


@pytest.fixture
def sitting_at(settings, models):
    """The helpers play one world by name, so the original waits while its fork is played."""

    @asynccontextmanager
    async def sit(forked):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(tables, "WORLD", forked.name)
            async with local_table(settings, models, None, seated=False) as table:
                yield table
                assert "verified" in table.journal.verify()

    return sit


async def command(settings, *arguments):
    pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
    process = await asyncio.create_subprocess_exec(TABLESTAGE, *arguments, "--data-dir", settings.data_dir, **pipes)
    said = (await process.communicate())[0].decode()
    return process.returncode, said


@pytest.mark.parametrize("every", [1, 1000])
async def test_with_the_same_dice_a_fork_is_the_world_as_each_turn_left_it(
    settings, models, pack, sitting_at, monkeypatch, every
):
    monkeypatch.setattr(journals, "SNAPSHOT_EVERY", every)
    async with local_table(settings, models, pack) as table:
        stood = [(copy.deepcopy(table.state), table.journal.digest)]
        for text in ("take the lantern", "/undo", "Ada, hello", "/again", "fish", "/end", "/inventory", "go up"):
            await table.play(text)
            stood.append((copy.deepcopy(table.state), table.journal.digest))
            if text == "/end":
                await table.join("Ash")
    path = Shelf(settings.data_dir).path(WORLD)
    before = path.read_bytes()
    for turn, expected in enumerate(stood):
        async with sitting_at(fork(settings, WORLD, turn, keep_dice=True)) as branch:
            assert (branch.state, branch.journal.digest) == expected
    assert path.read_bytes() == before


async def test_a_fork_can_be_forked_at_a_turn_that_it_inherited(table, settings, sitting_at):
    await table.play("take the lantern")
    digest = table.journal.digest
    await table.play("go up")
    first = await table.worlds.fork(WORLD, 2)
    async with sitting_at(fork(settings, first.name, 1, keep_dice=True)) as second:
        assert second.journal.digest == digest


async def test_players_go_on_with_their_characters_history_and_numbering(table, sitting_at):
    ash = await table.join("Ash")
    await ash.play("take the lantern")
    seen = await ash.history()
    await ash.play("drop the lantern")
    await table.join("Late")
    async with sitting_at(await table.worlds.fork(WORLD, 1, "again")) as branch:
        assert await branch.worlds.seat_of("again", "Late", "player") is None
        ash = Player(branch, await branch.worlds.seat_of("again", "Ash", "player"))
        assert "You put down the lantern" in (await ash.play("drop the lantern")).text
        history = await ash.history()
        assert [each.payload for each in history[: len(seen)]] == [each.payload for each in seen]
        assert [each.sequence for each in history] == list(range(1, len(history) + 1))
        assert ({each.campaign_id for each in history}, history[-1].turn) == ({"again"}, 2)
        assert "a fork of “test”, as it stood at the end of turn 1. It has new dice." in history.text


async def test_only_a_fork_that_keeps_the_dice_rolls_as_the_original_did(table, sitting_at):
    async def rolled(table):
        return (await table.play("/roll 20d20")).of("roll.result")[0]["dice"]

    await rolled(table)
    second = await rolled(table)
    for keep_dice in (True, False):
        async with sitting_at(await table.worlds.fork(WORLD, 1, None, keep_dice)) as branch:
            assert (await rolled(branch) == second) is keep_dice


async def test_a_seed_that_the_original_still_uses_is_never_revealed(table, sitting_at):
    await table.play("/roll d20", "/end", "/roll d20")
    in_use = table.journal.seeds()[-1]
    async with sitting_at(forked := await table.worlds.fork(WORLD, 3)) as branch:
        await branch.play("/roll d20", "/end")
        export = await branch.worlds.rolls(forked.name, branch.player)
        assert vars(check(export)) == {"fair": 2, "sealed": 1, "faults": []}
        assert in_use not in export.model_dump_json() + repr(await branch.history()) + repr(branch.state)


async def test_a_seed_revealed_since_is_revealed_in_the_fork_and_later_ones_are_not_copied(table, sitting_at):
    await table.play("/roll d20", "/end")
    later = table.journal.seeds()[-1]
    async with sitting_at(forked := await table.worlds.fork(WORLD, 1)) as branch:
        assert vars(check(await branch.worlds.rolls(forked.name, branch.player)))["fair"] == 1
        assert later not in repr(branch.journal.store.log())


async def test_a_turn_that_was_running_elsewhere_is_cut_short_and_never_resumed(table, standin, sitting_at):
    ash = await table.join("Ash")
    await ash.play("go up")
    standin.will("persona", ['"First. And ', gate := asyncio.Event(), 'marzipan."'])
    slow = await table.send("Ada, hello")
    await table.until(lambda frame: frame.payload.get("speaker") == "Ada")
    await ash.play("take the brass key")
    with pytest.raises(UserError, match="Turn 2 of 'test' has not ended"):
        await table.worlds.fork(WORLD, 2)
    gate.set()
    await table.finished(slow)
    async with sitting_at(forked := await table.worlds.fork(WORLD, 3)) as branch:
        history = await branch.history()
        assert (forked.interrupted, history.status, history.replies) == ((2,), "interrupted", [("Ada", "First.")])
        assert await branch.worlds.unfinished(forked.name) == []
    async with sitting_at(await table.worlds.fork(WORLD, 2)) as branch:
        assert (branch.count("Ash", "brass key"), "marzipan" in (await branch.history()).text) == (1, True)


async def test_narration_that_came_after_another_turn_is_kept(table, standin, sitting_at):
    ash = await table.join("Ash")
    standin.will("narrate", [gate := asyncio.Event(), "The air is cold and smells of rain."])
    going = await table.send("go up")
    await table.until(lambda frame: frame.type == "turn.closed")
    await ash.play("take the lantern")
    gate.set()
    prose = (await table.finished(going)).texts("narrative.prose")
    async with sitting_at(await table.worlds.fork(WORLD, 1)) as branch:
        assert (await branch.history()).texts("narrative.prose") == prose != []
        assert branch.count("Ash", "lantern") == 0


async def test_a_fight_goes_on_in_the_fork(table, sitting_at):
    await table.play("I attack Bo")
    fights = table.state.fights
    await table.play("done")
    async with sitting_at(await table.worlds.fork(WORLD, 1)) as branch:
        assert branch.state.fights == fights != ()
        assert (await branch.play("done")).status == "completed"
        assert branch.state.fights != fights


async def test_a_question_that_was_open_can_be_answered_in_the_fork(table, sitting_at):
    await table.play("give a coin", "Bo")
    async with sitting_at(forked := await table.worlds.fork(WORLD, 1)) as branch:
        branch.token = (await branch.worlds.welcome(forked.name, branch.player)).question_token
        assert "You give a coin to Ada" in (await branch.play("Ada")).text


async def test_what_was_flagged_later_stays_out_of_every_fork(table, settings, standin, sitting_at):
    standin.will("persona", '"Marzipan is the word."')
    await table.play("Ada, hello", "/recap", "take the lantern", "wait")
    await table.clock.flag(WORLD, 1, "wasps")
    await table.clock.flag(WORLD, 4, "fire")
    await table.govern(veils=["storms"])
    first = await table.worlds.fork(WORLD, 3)
    for forked in (first, fork(settings, first.name, 1, keep_dice=True)):
        async with sitting_at(forked) as branch:
            await branch.play("Ada, what is the word?", "/recap")
            prompt = text_of(standin.asked("persona")[-1])
            assert "marzipan" not in (prompt + (await branch.history()).text).lower()
            assert (forked.flagged, [each for each in ("wasps", "fire", "storms") if each not in prompt]) == ((1,), [])


@pytest.mark.parametrize("overrides", [{"image_url": "http://127.0.0.1:9"}], indirect=True)
async def test_a_picture_that_a_later_flag_withdrew_stays_withdrawn(table):
    await table.play("take the lantern")
    before = await table.worlds.fork(WORLD, 1)
    await table.clock.flag(WORLD, None, None)
    after = await table.worlds.fork(WORLD, 1)
    assert await table.worlds.shot_for(before.name, table.player) is not None
    assert await table.worlds.shot_for(after.name, table.player) is None


async def test_members_are_admitted_the_kicked_stay_out_and_the_same_dice_admit_nobody(host, table):
    key = await host.admitted()
    async with host.socket(key) as socket:
        await socket.send(json.dumps({"type": "character.create", "payload": {"name": "Ash"}}))
        await until(socket, "narrative.event")
    host.roster.set_member(Member(WORLD, "rude", "player", kicked=True))
    host.roster.set_member(Member("test-at-1", "of a deleted world", "player", kicked=False))
    await table.play("take the lantern")
    made = await asyncio.gather(*(host.operator("POST", "worlds/test/forks", {"at": 1}) for _ in range(2)))
    assert sorted(body["name"] for _, body in made) == ["test-at-1", "test-at-1-2"]
    assert sorted(each.kicked for each in host.roster.members(world="test-at-1")) == [False, True]
    async with host.socket(key, table="test-at-1") as socket:
        assert (await until(socket, "system.welcome"))[-1]["payload"]["character"] == "Ash"
        await socket.send(line("/inventory"))
        assert (await until(socket, "turn.closed"))[-1]["turn"] == 2
    await host.operator("POST", "worlds/test/forks", {"at": 1, "to": "study", "keep_dice": True})
    assert host.roster.members(world="study") == []


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"at": 2}, 409, "no turn 2. Choose from 0, its start, to 1"),
        ({"at": -1}, 409, "no turn -1"),
        ({"at": "last"}, 422, "at: "),
        ({"at": 1, "to": "test"}, 409, "already a world named 'test'"),
        ({"at": 1, "to": "../out"}, 409, "can't name a world"),
        ({"at": 1, "to": "字" * 64 + "x"}, 409, "can't name a world"),
    ],
)
async def test_a_bad_request_names_its_cause_and_leaves_no_file(host, table, settings, body, status, cause):
    await table.play("take the lantern")
    answer = await host.operator("POST", "worlds/test/forks", body)
    assert (answer[0], cause in answer[1]["detail"]) == (status, True)
    assert {each.name.partition(".")[0] for each in (settings.data_dir / "worlds").iterdir()} == {WORLD}


async def test_the_command_works_through_a_host_and_without_one(host, table, settings):
    note = json.dumps({"url": host.panel.url, "token": OPERATOR_TOKEN})
    write_private(Shelf(settings.data_dir).host_notes / "test.json", note)
    await table.play("/roll d20")
    made = "Made 'test-at-1' from turn 1, with new dice and the same players.\n"
    assert await command(settings, "world", "fork", WORLD, "--at", "1") == (0, made)
    status, said = await command(settings, "world", "fork", WORLD, "--at", "9")
    assert (status, said.count("\n"), "no turn 9" in said) == (1, 1, True)
    assert (await command(settings, "world", "fork", "test-at-1", "--at", "1", "--to", "b", "--keep-dice"))[0] == 0
    assert "1 rolls verified" in (await command(settings, "world", "verify", "b"))[1]


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH, or in the variable CHROMIUM")
async def test_the_panel_forks_a_table_and_its_player_sits_down_there(host, table):
    await table.play("take the lantern", "/ooc <b>bold</b>", "/ooc marzipan", "go up")
    await table.clock.flag(WORLD, 3, None)
    async with chromium() as browser:
        panel = await browser.open(f"{host.panel.url}/?token={OPERATOR_TOKEN}")
        await panel.click("Fork")
        await expect(panel.page.get_by_role("cell", name="/ooc <b>bold</b>")).to_be_visible()
        await panel.never_sees("marzipan")
        await panel.click("Choose turn 1")
        await panel.page.get_by_label("The fork's name").fill("test")
        await panel.click("Make the fork")
        await expect(panel.page.get_by_role("status")).to_contain_text("already a world named")
        await panel.page.get_by_label("The fork's name").fill("second try")
        await panel.click("Make the fork")
        link = await panel.page.get_by_label("The fork's link").input_value()
        await expect(panel.page.locator("option", has_text="second try")).to_have_count(1)

        kit = await browser.open(f"{link}&key={host.roster.new_key(HOST)}", PHONE)
        await kit.sees("a fork of “test”")
        await kit.type("drop the lantern")
        await kit.sees("You put down the lantern")
        await kit.never_sees("Dust and rafters")
