import re

from tablestage.proto.messages import Frame
from tablestage.runtime.play.table.tickets import Heard
from tests.table import WORLD, local_table


async def test_thoughts_refused_acts_and_other_rooms_never_reach_the_player(table, standin):
    standin.will(
        "persona",
        'I must hide the locket. *hands Kit a crown* "Off I go." *goes up to the loft* "Dot, burn the books."',
    )
    played = await table.play("Ada, where are you going?")
    assert played.replies == [("Ada", "Off I go.")]
    assert played.texts("narrative.event") == ["Ada leaves for the loft."]
    assert not any(word in played.text for word in ("locket", "crown", "burn", "arrives"))


async def test_a_player_elsewhere_is_shown_nothing_of_it_live_or_in_history(table):
    ash = await table.join("Ash")
    await ash.play("up")
    await table.play("take the lantern", '"The word is marzipan."')
    for shown in (await ash.news(), await ash.history(), await ash.history("marzipan")):
        assert not re.search("takes? the lantern|marzipan", shown.text)
    assert "marzipan" in (await table.history()).text


async def test_a_whisper_to_another_is_seen_and_not_heard(table):
    ash = await table.join("Ash")
    await table.play('whisper to Ada "The word is marzipan."')
    for shown in (await ash.news(), await ash.history()):
        assert "Kit whispers something to Ada." in shown.text
        assert "marzipan" not in shown.text


async def test_a_persona_s_refusal_is_not_the_player_s_to_read(table, standin):
    standin.will("persona", '"Wait here." *walks into the vault*')
    played = await table.play("Ada, what is in there?")
    assert [each for each in await table.worlds.audit(WORLD, None) if each["result"].startswith("refused")]
    assert played.of("narrative.refusal") == []


async def test_narration_that_adds_an_event_is_not_shown(table, standin):
    standin.will("narrate", "A stranger hands you a sword.")
    played = await table.play("wait")
    assert played.of("narrative.prose") == []
    assert played.of("turn.narrated")[0]["outcome"] == "rejected"


async def test_nothing_is_shown_that_could_not_be_stored(table, monkeypatch):
    await table.play("look")
    store, append = table.journal.store, table.journal.store.append
    mail, tried = table.worlds._turns(WORLD).table.mail, []

    def full_for_events(records, *rest):
        if records:
            assert "lantern" not in "".join(each.body for each in mail.after(table.player, table.heard + 1))
            tried.append(records)
            raise OSError("disk full")
        append(records, *rest)

    monkeypatch.setattr(store, "append", full_for_events)
    played = await table.play("take the lantern")
    assert played.texts("narrative.event") == ["You take the lantern."]  # Once: from the second try, on a fresh store.
    assert (table.count("Kit", "lantern"), len(tried)) == (1, 1)


async def test_history_is_what_was_seen_live(settings, models, pack):
    async with local_table(settings, models, pack) as table:
        start = table.heard
        live = [frame for line in ("Ada, hello", "go vault", "up", "x Dot") * 8 for frame in await table.play(line)]
    async with local_table(settings, models, pack) as table:
        history = await table.worlds.hear(WORLD, table.player, Heard(start))
    assert [Frame.model_validate_json(frame) for frame in history.frames] == live
