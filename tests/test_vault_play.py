"""From a vault to a table: the draft, its review, activation, and play."""

import json
import shutil
from contextlib import asynccontextmanager, closing

import pytest

from tablestage.config.errors import UserError
from tablestage.runtime.kernel import events as e
from tablestage.runtime.play.table import drafts
from tablestage.runtime.play.table.forking import fork
from tablestage.runtime.play.table.worlds import Worlds
from tablestage.runtime.store.shelf import Shelf
from tablestage.runtime.vault.lore import Lore
from tablestage.runtime.vault.revising import Revision
from tests.standin import text_of
from tests.table import WORLD, local_table
from tests.vaults import WITHY_FERRY, seeded, written


@asynccontextmanager
async def opened(settings):
    worlds = Worlds(settings)
    try:
        yield worlds
    finally:
        await worlds.shut()


async def activate(settings, *revisions):
    async with opened(settings) as worlds:
        for revision in revisions:
            await worlds.revise_draft(WORLD, Revision(**revision))
        await worlds.activate(WORLD)


def number(draft, kind, words):
    return str(next(each.number for each in draft.claims if each.kind == kind and words in each.text))


async def test_a_seeded_world_plays_without_its_vault(settings, models, standin, tmp_path):
    await seeded(settings, shutil.copytree(WITHY_FERRY, tmp_path / "vault"))
    shutil.rmtree(tmp_path / "vault")
    await activate(settings)
    standin.requests.clear()
    async with local_table(settings, models, None) as table:
        assert "bell-wright's journeyman" in (await table.history()).text
        assert (await table.play('"Widow Quill, what happened to the flood bell?"')).replies[0][0] == "Marta Quill"
        assert "silent since the clapper went missing" in text_of(standin.asked("persona")[0])
        await table.play("buy an eel pie")
        assert (table.count("Robin Tull", "eel pie"), table.count("Robin Tull", "silver piece")) == (1, 7)
        assert "Tarred Key" in (await table.play("go down")).texts("narrative.refusal")[0]
        await table.play("up", "take the tarred key", "down", "unlock the trapdoor", "down", "take the clapper")
        assert table.count("Robin Tull", "Bell Clapper") == 1
        assert "verified" in table.journal.verify()
    seen = "\n".join(text_of(each) for lane in ("persona", "narrate", "interpret") for each in standin.asked(lane))
    assert not [
        each for each in ("second ledger", "sawed the pin", "folds if anyone", "the reeve did it") if each in seen
    ]


async def test_rulings_search_the_rest_of_the_vault_in_a_fork_too(settings, models, standin):
    await seeded(settings, name="first")
    async with opened(settings) as worlds:
        await worlds.activate("first")
    fork(settings, "first", 0, WORLD)
    standin.requests.clear()
    async with local_table(settings, models, None) as table:
        played = await table.play("I try to swim in my armour")
        lore = table.worlds._turns(WORLD).table.lore
        assert lore.bearing_on("escape by balloon with the strongbox", "") == []
    assert "House rules: Swimming in armour is always hard." in text_of(standin.asked("rule")[-1])
    assert "always hard" not in played.text + "".join(map(text_of, standin.asked("persona")))


async def test_the_journal_cites_a_note_for_every_fact_and_quantity(settings, models):
    await seeded(settings)
    await activate(settings)
    async with local_table(settings, models, None, seated=False) as table:
        events = table.journal.standing(1, table.journal.seq)
    cited, source = [], ""
    for event in events:
        source = event.source if isinstance(event, e.Authorised) else source
        cited += [source] * isinstance(event, e.Established | e.Transferred | e.OffersSet)
    assert len(cited) > 70
    for source in cited:
        note, _, span = source.split(":", 2)
        assert span.strip() in (WITHY_FERRY / note).read_text(encoding="utf-8")


async def test_mends_and_drops_reach_the_world(settings, models):
    draft = await seeded(settings)
    pies = next(each for each in draft.standing("sells") if draft[each.to].text == "eel pie")
    await activate(
        settings,
        {"claims": ["Granny Eel", "Ferry Landing", number(draft, "secret", "long bundle")], "dropped": True},
        {"claims": ["Inky"], "text": "Pim Farley"},
        {"claims": [str(pies.number)], "count": 2},
        {"claims": [number(draft, "knows", "Guests sleep")], "text": "Guests sleep in the boat."},
    )
    async with local_table(settings, models, None) as table:
        names, facts = {each.name for each in table.state.things.values()}, table.state.facts.values()
        assert "Pim Farley" in names and names.isdisjoint({"Nan Sedge", "Ferry Landing", "Pim Varley"})
        assert table.thing("Tobias Renn").place == table.thing("Marta Quill").place  # His own place has gone.
        assert table.state.route(table.thing("Marta Quill").place, table.thing("Sluice Nº 3").id)
        assert table.count("Marta Quill", "eel pie") == 2
        assert not any("long bundle" in each.text for each in facts)
        assert [each.evidence for each in facts if "in the boat" in each.text] == ["mended in the draft"]


async def test_a_bad_revision_is_named_and_changes_nothing(settings):
    draft = await seeded(settings)
    loft = next(str(each.number) for each in draft.standing("way") if draft[each.to].text == "Net Loft")
    async with opened(settings) as worlds:
        before = await worlds.review_draft(WORLD)
        for revision, cause in [
            ({"claims": ["Wick", "Nobody"], "dropped": True}, "no entry 'Nobody'"),
            ({"claims": ["The Heron"], "dropped": True}, "story starts at"),
            ({"claims": ["1"], "dropped": True}, "can't do without"),
            ({"claims": [loft], "dropped": True}, "nothing would lead to Net Loft"),
            ({"claims": ["Wick"], "text": "Marta Quill"}, "same name"),
            ({"claims": ["Wick"], "count": 3}, "no count"),
            ({"claims": ["Wick"], "text": " "}, "needs a word"),
            ({"claims": ["Wick"]}, "Say what to change"),
        ]:
            with pytest.raises(UserError, match=cause):
                await worlds.revise_draft(WORLD, Revision(**revision))
        assert await worlds.review_draft(WORLD) == before
        await worlds.revise_draft(WORLD, Revision(claims=["Wick"], text="Toad"))
        with pytest.raises(UserError, match="name that Tobias Renn goes by"):
            await worlds.activate(WORLD)
        assert (await worlds.review_draft(WORLD)).is_draft


async def test_nobody_joins_a_draft_and_an_active_world_is_no_longer_one(settings):
    draft, shelf = await seeded(settings), Shelf.of(settings)
    with pytest.raises(UserError, match="still a draft"):
        drafts.must_be_playable(shelf, WORLD)
    async with opened(settings) as worlds:
        for refused in (worlds.seat_of(WORLD, "ann", "spectator"), worlds.welcome(WORLD, None)):
            with pytest.raises(UserError, match="still a draft"):
                await refused
        await worlds.govern(WORLD, {"lines": ["spiders"]})
        await worlds.activate(WORLD)
        assert (await worlds.governance(WORLD)).lines == ("spiders", "harm to children")
        assert json.loads(await worlds.report(WORLD, "json"))["state"]["phase"] == "active"
        for refused in (worlds.activate(WORLD), worlds.revise_draft(WORLD, Revision(claims=["Wick"], dropped=True))):
            with pytest.raises(UserError, match="already active"):
                await refused
    drafts.must_be_playable(shelf, WORLD)
    with pytest.raises(UserError, match="has been activated"):
        drafts.found_draft(settings, WORLD, draft, (), again=True)


async def test_a_passage_is_found_among_many_pages(settings, tmp_path):
    notes = {f"Lore/Book {book}.md": " ".join(f"It tells of w{book}x{n}." for n in range(900)) for book in range(3)}
    await seeded(settings, written(tmp_path / "vault", {"Places/Yard.md": "Mud.", **notes}), ())
    with closing(Shelf.of(settings).open(WORLD)) as store:
        found = [Lore(store).bearing_on(f"recall {word}", "the yard") for word in ("w0x0", "w2x899", "w3x0")]
    assert found == [["Book 0: It tells of w0x0."], ["Book 2: It tells of w2x899."], []]
