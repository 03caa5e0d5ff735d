"""Several players at one table, without sockets."""

import asyncio

import pytest

from tablestage.config.errors import UserError
from tablestage.proto import messages as m
from tests.standin import text_of
from tests.table import WORLD, local_table


@pytest.fixture
async def ash(table):
    return await table.join("Ash", pronoun="she", description="A tall scribe.")


async def test_the_first_to_join_makes_the_pack_s_character_their_own(settings, models, pack):
    async with local_table(settings, models, pack, seated=False) as table:
        assert (await table.worlds.welcome(WORLD, None)).ready_made.name == "Kit"
        zed = await table.join("Zoë", description="Freckled.")
        assert (len(table.state.players), table.count("Zoë", "axe")) == (1, 1)
        assert "You are Zoë. Freckled." in (await zed.play("/me")).text
        assert (await table.worlds.welcome(WORLD, None)).ready_made is None


async def test_a_newcomer_is_outfitted_and_placed_with_the_party(table):
    await table.play("up")
    ash = await table.join("Ash", description="A tall scribe.")
    assert "the flour is missing" in ash.opening.text
    assert "Here: Dot the clerk and Kit." in ash.opening.text
    assert "You carry 5 coins and an axe." in (await ash.play("i")).text
    assert "A tall scribe." in (await table.play("look at Ash")).text


@pytest.mark.parametrize(
    ("name", "complaint"), [("ada", "already goes by"), ("Kit", "already goes by"), ("...", "needs a word")]
)
async def test_a_name_must_tell_its_owner_apart(table, name, complaint):
    with pytest.raises(UserError, match=complaint):
        await table.join(name)


async def test_a_table_seats_eight_and_the_dead_can_bring_another(table):
    others = [await table.join(f"Guest {n}") for n in range(7)]
    with pytest.raises(UserError, match="table is full"):
        await table.join("Ninth")
    await others[0].play('"Remember the marzipan."')
    await table.worlds.retire(WORLD, "Guest 0")
    heir = await table.join("Heir", person="Guest 0")
    assert heir.player != others[0].player
    assert (await heir.history("marzipan")).texts("narrative.speech") == ["Remember the marzipan."]


async def test_simultaneous_lines_are_all_played_in_the_order_they_were_stored(table, ash):
    ids = await asyncio.gather(ash.send("take the lantern"), table.send("take the lantern"), ash.send("drop a coin"))
    assert (await table.finished(ids[1])).status == "refused"
    assert [each["status"] for each in (await ash.finished(ids[2])).of("turn.closed")] == ["completed"] * 2
    assert table.count("Ash", "lantern") == 1


async def test_an_open_question_blocks_nobody(table, ash):
    assert (await ash.play("give a coin")).of("narrative.question")[0]["options"] == ["Kit", "Ada", "Bo", "Cy"]
    assert (await table.play("take the lantern")).status == "completed"
    assert "You give a coin to Kit." in (await ash.play("Kit")).text


async def test_a_split_party_plays_in_parallel_and_waits_only_on_its_own_room(table, ash, standin):
    await ash.play("up")
    standin.will("persona", [held := asyncio.Event(), '"Yes, what is it?"'])
    slow = await table.send("Ada, a word?")
    while not standin.asked("persona"):
        await asyncio.sleep(0.01)
    assert table.worlds._turns(WORLD).waiting(ash.player) == m.Waiting(text="")
    assert (await ash.play("take the key", "down")).status == "completed"
    assert table.worlds._turns(WORLD).waiting(ash.player) == m.Waiting(text="Ada is thinking", actor="Kit")
    held.set()
    assert (await table.finished(slow)).replies[-1] == ("Ada", "Yes, what is it?")


@pytest.mark.parametrize(
    ("typed", "read", "seen"),
    [
        ("I grab teh lantern", "take the lantern", "Ash takes the lantern."),
        ("hand Kit two coins", "give 2 coins to Kit", "Ash gives 2 coins to you."),
        ("*I rub my eyes*", "gesture", "Ash rubs her eyes."),
        ("I greet Kit", "speak to Kit", "Ash greets Kit."),
        ("I ask Kit about the wheel", "ask Kit", "Ash asks you about the wheel."),
        ("Kit, i dunno lol", "say to Kit", "Kit, i dunno lol"),
    ],
)
async def test_others_read_the_third_person_and_the_author_how_it_was_read(table, ash, typed, read, seen):
    assert (await ash.play(typed)).texts("turn.read") == [read]
    assert [frame.payload.get("reported") or frame.payload["text"] for frame in await table.news()] == [seen]


async def test_a_deed_is_worded_in_its_character_s_manner_from_the_outcome_alone(table, standin):
    ash = await table.join("Ash", voice="a low rasp", mannerisms="tugs her ear")
    standin.will("narrate", "Tugging her ear, Ash takes it and runs.")
    await ash.play("I take the lantern, privately gloating")
    plain, worded = await table.news()
    assert worded.payload["text"] == "Tugging her ear, Ash takes the lantern."
    assert worded.payload["about"] == plain.sequence
    assert "tugs her ear" in text_of(standin.requests[0])
    assert "gloating" not in text_of(standin.requests[0])

    standin.will("narrate", "Drawing a sword.", "With a low chuckle.")
    assert "found no wording" in (await ash.play("/reword")).text
    await ash.play("/reword")
    assert (await table.news()).texts("narrative.wording") == ["With a low chuckle, Ash takes the lantern."]


@pytest.mark.parametrize(
    ("wording", "complaint"),
    [
        ("Ash snatches up the lamp with a grin.", None),
        ("Ash grins.", "must still name the lantern"),
        ("Ash takes the lantern and kills the miller.", "would change what happened"),
        ("Ash does not take the lantern.", "would change what happened"),
        ("Ash takes the lantern and a sword.", "was no part of it"),
        ("Ash takes the lantern, and Kit applauds.", "brings in Kit"),
        ('Ash takes the lantern. "Mine."', "no speech"),
    ],
)
async def test_an_author_edits_the_wording_and_never_the_outcome(table, ash, wording, complaint):
    turn = (await ash.play("take the lantern"))[0].turn
    await ash.play("drop a coin")
    digest = table.journal.digest
    edited = await ash.play(f"/reword #{turn} {wording}")
    seen = [(each["text"], each["plain"]) for each in (await table.news()).of("narrative.wording")]
    assert seen == ([] if complaint else [(wording, "Ash takes the lantern.")])
    assert (complaint or wording) in edited.text
    assert (await table.play(f"/reword #{turn} Ash drops the lantern.")).status == "refused"
    assert table.journal.digest == digest


async def test_a_note_reaches_every_player_at_once_and_stays_out_of_the_world(table, ash, standin):
    standin.will("persona", [held := asyncio.Event(), '"Yes, what is it?"'])
    slow = await table.send("Ada, a word?")
    assert (await ash.play("/ooc pizza is here")).status == "completed"
    held.set()
    assert (await table.finished(slow)).of("system.ooc") == [{"author": "Ash", "text": "pizza is here"}]
    await table.play("Ada, what is for dinner?")
    assert "pizza" not in repr(standin.requests) + await table.worlds.report(WORLD, "json")


@pytest.mark.parametrize(
    "line", ["/w ash Meet me at dusk", '/whisper to Ash: "Meet me at dusk"', "I whisper to Ash, Meet me at dusk"]
)
@pytest.mark.parametrize("knowledge", ["strict", "party_omniscient"])
async def test_a_whisper_is_for_its_listener_under_either_rule(table, ash, line, knowledge):
    await table.govern(shared_knowledge=knowledge)
    third, watcher = await table.join("Fen"), await table.watch()
    await table.play(line)
    assert (await ash.news()).replies == [("Kit", "Meet me at dusk")]
    for reader in (third, watcher):
        seen = (await reader.history()).text
        assert ("Kit whispers something to Ash." in seen, "dusk" in seen) == (
            reader is third or knowledge != "strict",
            False,
        )


async def test_a_whisper_to_nobody_is_not_said_aloud(table, ash):
    assert (await table.play("/whisper Dot the password is marzipan")).status == "refused"
    assert await ash.news() == []


async def test_omniscience_shows_each_scene_once_and_teaches_no_character(table, ash, standin):
    watcher = await table.watch()
    await table.play("up", "take the key")
    assert "key" not in (await ash.news()).text + (await watcher.news()).text
    await table.govern(shared_knowledge="party_omniscient")
    standin.will("persona", '"The accounts are cooked."')
    await table.play("drop the key", "Dot, any news?", "take the millstone")
    for reader in (ash, watcher):
        seen = [(frame.via, frame.payload["text"]) for frame in await reader.news() if frame.type != "system.notice"]
        assert seen == [
            ("Kit", "Kit puts down the brass key."),
            ("Kit", "Dot, any news?"),
            ("Kit", "The accounts are cooked."),
        ]
    assert "know nothing" in (await ash.play("/know accounts")).text
    assert (await ash.history("takes the brass key")) == []
    await table.play("down")
    await ash.news()
    await table.play("take the lantern")
    assert [(frame.via, frame.payload["text"]) for frame in await ash.news()] == [(None, "Kit takes the lantern.")]


async def test_under_strict_knowledge_a_spectator_sees_what_the_whole_party_does(table, ash):
    watcher = await table.watch()
    await table.play("take the lantern", "look at the lantern", "up", "take the key")
    assert (await watcher.news()).texts("narrative.event") == ["Kit takes the lantern.", "Kit leaves for the loft."]


async def test_the_spotlight_turns_once_to_whoever_has_waited_longest(table, ash, standin):
    fen = await table.join("Fen")
    await fen.play("*yawns*")
    await table.play("*nods*", "*shrugs*")
    assert standin.requests == []
    played = await table.play("*smiles*")
    assert "Ash has been quiet" in text_of(standin.requests[0])
    assert {each["listener"] for each in played.of("narrative.speech")} == {"Ash"}
    assert (await ash.news()).texts("system.notice") == ["The others have had the floor for a while. What does Ash do?"]
    await fen.play("*sighs*")
    assert len(standin.requests) == 1


@pytest.mark.parametrize(
    "line",
    [
        'I whisper to Fen, "I will rob Ash"',
        "I whisper to Fen I will rob Ash",
        "whisper to Fenn, rob Ash",
        'I whisper "rob him"',
    ],
)
async def test_a_whisper_never_falls_to_whoever_is_in_focus(table, ash, line):
    await (await table.join("Fen")).play("up")
    await table.play("Ash, hello")
    await ash.news()
    assert (await table.play(line)).status in ("refused", "asked")
    assert await ash.news() == []


@pytest.mark.parametrize(
    ("line", "heard"),
    [
        (
            "I whisper to Ash, meet me outside. Tell nobody. Take the lantern.",
            ["meet me outside. Tell nobody. Take the lantern."],
        ),
        ('I whisper to Ash "One." "Two."', ["One.", "Two."]),
        ("/whisper Ash to the loft", ["to the loft"]),
    ],
)
async def test_all_of_a_whisper_is_whispered(table, ash, line, heard):
    fen = await table.join("Fen")
    await table.play(line)
    assert (await ash.news()).texts("narrative.speech") == heard
    assert (await fen.news()).text == "Kit whispers something to Ash."


async def test_unquoted_speech_keeps_all_its_sentences(table, ash):
    await table.play("I say to Ash, meet me outside. I know who did it. I take the lantern.")
    assert (await ash.news()).text == "meet me outside. I know who did it.\nKit takes the lantern."


async def test_a_persona_whispers_back(table, ash, standin):
    standin.will("persona", '"It was Bo, I think. Keep it from Ash."')
    assert len((await table.play("/whisper Ada who took it?")).replies) == 2
    assert (await ash.news()).text == "Kit whispers something to Ada.\nAda whispers something to Kit."


@pytest.mark.parametrize("wording", ["Kit speaks to Ash, and Ash kneels.", "Kit speaks to Ash, who begs for mercy."])
async def test_a_wording_cannot_act_for_another(table, ash, wording):
    assert "has someone else act" in (await table.play("Ash, hello", f"/reword {wording}")).text


async def test_nobody_has_two_living_characters(table, ash):
    with pytest.raises(UserError, match="You play Ash"):
        await table.join("Bob", person="Ash")
