"""Turns as text in, text out, with no Ray."""

import asyncio

import pytest
from aiohttp import web

from tests.standin import text_of
from tests.table import local_table


def settings_with(**overrides):
    return pytest.mark.parametrize("overrides", [overrides], indirect=True)


async def test_a_spoken_exchange(table, standin):
    standin.will("persona", '*frowns* "It broke on Monday. Ask Bo."')
    played = await table.play("Ada, what happened to the wheel?")
    assert [frame.type for frame in played] == [
        "turn.accepted", "turn.read", "narrative.speech", "narrative.event", "narrative.speech", "narrative.speech",
        "turn.closed",
    ]  # fmt: skip
    assert played.replies == [("Ada", "It broke on Monday."), ("Ada", "Ask Bo.")]
    assert played.texts("narrative.event") == ["Ada frowns."]
    assert 'can say: "The wheel broke on Monday."' in text_of(standin.requests[0])
    assert len(standin.requests) == 1


async def test_the_first_reply_shows_while_it_is_still_being_written(table, standin):
    rest = asyncio.Event()
    standin.will("persona", ['"Let me think about it. ', rest, 'No, I think not."'])
    input_id = await table.send("Ada, will you help?")
    assert (await table.until(lambda frame: frame.payload.get("speaker") == "Ada")).replies == [
        ("Ada", "Let me think about it.")
    ]
    rest.set()
    assert (await table.finished(input_id)).replies == [("Ada", "No, I think not.")]


async def test_personas_think_at_once_and_commit_in_dispatch_order(table, standin):
    all_asked, names = asyncio.Barrier(3), ["Ada", "Bo", "Cy"]

    async def reply(body):
        await all_asked.wait()
        name = next(name for name in names if f"You are {name}," in text_of(body))
        await asyncio.sleep(0.1 * (2 - names.index(name)))
        return f'"{name} here."'

    standin.will("persona", reply, reply, reply)
    assert (await table.play('"Good morning, everyone."')).replies == [(name, f"{name} here.") for name in names]


@pytest.mark.parametrize(
    ("lines", "speakers"),
    [
        (["Bo, hello"], ["Bo"]),
        (["Bo, hello", "and how is the horse?"], ["Bo"]),
        (["Cy, where was Ada?"], ["Cy", "Ada"]),
        (["take the lantern"], []),
        (["up", '"Ada, can you hear me?"'], ["Dot"]),
        (["Ada, hello", ""], ["Bo", "Cy"]),
        (["wait two hours", "up"], ["Dot"]),
    ],
)
async def test_only_those_with_reason_react(table, lines, speakers):
    assert list(dict.fromkeys(name for name, _ in (await table.play(*lines)).replies)) == speakers


async def test_talking_to_an_empty_room_is_remarked_on(table):
    await table.play("go to the stable")
    assert (await table.play("Ada, are you there?")).texts("system.notice") == ["There is nobody here to answer."]


async def test_an_unclear_line_draws_a_question_changes_nothing_and_then_works(table):
    digest = table.journal.digest
    asked = await table.play("take the lantern and give it away")
    assert (asked.status, asked.texts("narrative.question")) == ("asked", ["Who do you give it to: Ada, Bo or Cy?"])
    assert table.journal.digest == digest
    assert (await table.play("the carter")).texts("narrative.event") == [
        "You take the lantern.",
        "You give the lantern to Bo.",
    ]


async def test_a_question_s_token_works_once_and_outlasts_a_restart(settings, models, pack):
    async with local_table(settings, models, pack) as table:
        token = (await table.play("give a coin")).of("narrative.question")[0]["token"]
    async with local_table(settings, models, pack) as table:
        assert (await table.finished(await table.send("Bo", token=token))).status == "completed"
        stale = await table.finished(await table.send("Ada", token=token))
        assert (stale.status, stale.of("system.error")[0]["code"]) == ("refused", "stale_answer")
        assert table.count("Kit", "coin") == 4


@pytest.mark.parametrize(("answer", "said"), [("never mind", "You let it go."), ("go up", "You go to the loft.")])
async def test_a_question_can_be_dropped(table, answer, said):
    assert said in (await table.play("attack", answer)).text
    assert table.state.rolls == 0


async def test_what_follows_a_walk_is_read_in_the_new_place(table):
    await table.play("go up and take the key, then go down and unlock the vault door")
    assert table.thing("vault door").latch == "open"


async def test_a_refusal_stops_the_rest_of_the_line(table):
    played = await table.play("take the millstone and drop the axe")
    assert (played.status, played.texts("narrative.refusal")) == ("refused", ["You can't carry the millstone."])
    assert table.count("Kit", "axe") == 1


async def test_a_second_input_during_a_turn_is_kept_and_played_next(table, standin):
    held = asyncio.Event()
    standin.will("persona", [held, '"Yes, what is it?"'])
    first, second = await table.send("Ada, a word?"), await table.send("take the lantern")
    await table.until(lambda frame: "comes next" in frame.payload.get("text", ""))
    assert table.count("Kit", "lantern") == 0
    held.set()
    assert [each["input_id"] for each in (await table.finished(second)).of("turn.closed")] == [first, second]
    assert table.count("Kit", "lantern") == 1


async def test_narration_follows_the_close_and_yields_to_new_input(table, standin):
    assert [frame.type for frame in await table.play("wait")][-3:] == [
        "turn.closed",
        "narrative.prose",
        "turn.narrated",
    ]
    standin.will("narrate", [asyncio.Event()])
    await table.send("wait")
    while len(standin.asked("narrate")) < 2:
        await asyncio.sleep(0.01)
    await table.send("take the lantern")
    assert (await table.until(lambda frame: frame.type == "turn.narrated"))[-1].payload["outcome"] == "skipped"


@pytest.mark.parametrize(
    ("lane", "line", "replies", "code"),
    [
        ("persona", "Ada, hello", [lambda: web.Response(status=503)], "model_refused"),
        ("persona", "Ada, hello", [lambda: web.Response(text="<html>")], "model_nonsense"),
        ("persona", "Ada, hello", [lambda: [asyncio.Event()]], "model_slow"),
        ("interpret", "I dawdle", [lambda: "banana", lambda: {"verb": "explode"}], "model_nonsense"),
        ("rule", "I search the cobbles", [lambda: web.Response(status=500)], "model_refused"),
    ],
)
@settings_with(lanes={"persona": {"timeout": 1}})
async def test_a_failing_model_ends_the_turn_visibly_and_play_goes_on(table, standin, lane, line, replies, code):
    standin.will(lane, *(reply() for reply in replies))
    played = await table.play(line)
    assert (played.status, played.of("system.error")[0]["code"]) == ("failed", code)
    assert (await table.play("Ada, hello again")).replies


@settings_with(play={"turn_deadline": 0.5})
async def test_a_turn_past_its_deadline_is_stopped(table, standin):
    standin.will("persona", [asyncio.Event()])
    assert (await table.play("Ada, hello")).of("system.error")[0]["code"] == "turn_deadline"


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("/help", "/inventory"),
        ("/look", "Here: Ada the miller"),
        ("/inventory", "You carry 5 coins and an axe."),
        ("i", "You carry 5 coins and an axe."),
        ("what can I do?", "take: the lantern"),
        ("what do I know about the wheel?", "You know nothing about that yet."),
        ("who am I?", "Find the flour."),
        ("/dance", "There is no command /dance"),
    ],
)
async def test_out_of_character_questions_need_no_model_and_change_nothing(table, standin, line, shown):
    digest = table.journal.digest
    assert shown in (await table.play(line)).texts("system.notice")[0]
    assert (table.journal.digest, standin.requests) == (digest, [])


async def test_a_player_remembers_what_they_were_told_and_gets_a_recap(table, standin):
    standin.will("persona", '"The wheel broke on Monday."')
    played = await table.play("Ada, any news?", "what do I know about the wheel?")
    assert 'Ada said: "The wheel broke on Monday."' in played.text
    assert "The wheel broke on Monday." in (await table.worlds.welcome("test", table.player)).recap


async def test_everything_is_what_can_be_carried(table):
    played = await table.play("take everything")
    assert (played.status, played.texts("turn.read")) == ("completed", ["take the lantern"])
    assert (await table.play("take it all")).texts("narrative.refusal") == ["You see no loose thing here."]
