"""What a vault's notes become, and what the model is asked."""

import asyncio

import pytest
from aiohttp import web

from tablestage.config.errors import UserError
from tablestage.inference.requests import ModelError
from tablestage.runtime.vault.draft import Citation, Claim, is_supported
from tablestage.runtime.vault.folder import Vault
from tablestage.runtime.vault.goods import Lot, lot_in
from tablestage.runtime.vault.raising import Raising
from tablestage.runtime.vault.review import review_of
from tablestage.runtime.vault.revising import reached
from tablestage.runtime.vault.wording import as_told
from tests.standin import text_of
from tests.vaults import SPOILERS, WITHY_FERRY, drafted, written


@pytest.fixture(scope="module")
def withy():
    return Vault(WITHY_FERRY, exclude=[SPOILERS])


def names(draft, kind, of=""):
    return [each.text for each in draft.standing(kind) if not of or draft[each.of].text == of]


async def test_the_whole_vault_merges_its_nicknames_and_keeps_spoilers_out(settings, standin, withy):
    draft = await drafted(settings, withy, places=50, people=50)
    assert len(withy.notes) >= 60
    assert names(draft, "alias", "Tobias Renn") == ["Toad"] and "Toad" not in names(draft, "person")
    assert [names(draft, "alias", who) for who in ("Pim Varley", "Nan Sedge", "Ilse Brandt")] == [
        ["Inky"],
        ["Granny Eel"],
        ["Ilse"],
    ]
    assert {"Heron cellar", "Reeve's House cellar", "Osier Beds"} <= {*names(draft, "place")}
    assert reached(draft.start, draft.standing("way")) == {each.number for each in draft.standing("place")}
    assert all(each.cite for each in draft.standing("knows", "secret", "clue", "holds", "sells"))
    assert [each[:16] for each in draft.warnings] == ["You asked for 50"] * 2
    everything = draft.model_dump_json() + "".join(map(text_of, standin.requests))
    assert not [
        each for each in ("balloon", "Undercroft", "drowns the", "Grey Lady", "otters", "{{") if each in everything
    ]
    assert names(draft, "secret", "Ilse Brandt") == []  # She has no idea of hers.
    assert Raising(draft).commands


async def test_the_owner_chooses_how_many_and_where_it_starts(settings, withy):
    draft = await drafted(settings, withy, places=3, people=2, start="the chapel")
    assert (draft[draft.start].text, len(names(draft, "place"))) == ("St Orrin’s Chapel", 3)
    assert names(draft, "person")[0] == "Sister Agnès" and len(names(draft, "person")) == 2
    with pytest.raises(UserError, match=r"No place is called 'Atlantis'. There are: .*Eel Market"):
        await drafted(settings, withy, start="Atlantis")


async def test_structure_is_used_before_the_model(settings, standin, tmp_path):
    notes = {
        "Places/Yard.md": "## Description\nMud.\n## Exits\n- [[Barn]] (north, locked door, takes the iron key)",
        "Places/Barn.md": "Straw.",
        "People/Ada.md": 'Location: [[Yard]]\nLooks: Tall.\nPersonality: Calm.\nGoal: Rest.\n\n> "Mind the geese."',
    }
    draft = await drafted(settings, Vault(written(tmp_path / "vault", notes)), places=2, people=1)
    (way,) = draft.standing("way")
    assert (way.direction, way.locked, draft[way.key].text, standin.requests) == ("north", True, "iron key", [])
    assert "No key within reach" in review_of(draft, is_draft=True).warnings[0]


@pytest.mark.parametrize(("time", "minutes"), [("twenty-five minutes", 25), ("1.5 hours", 90), ("2-3 hours", 180)])
async def test_a_way_takes_as_long_as_its_note_says(settings, tmp_path, time, minutes):
    notes = {"Places/Yard.md": f"Mud.\n## Exits\n- [[Barn]], north, {time}", "Places/Barn.md": "Straw."}
    notes["People/Ada.md"] = "Location: [[Yard]]"
    draft = await drafted(settings, Vault(written(tmp_path / "vault", notes)), places=2, people=1)
    assert [way.minutes for way in draft.standing("way")] == [minutes]


async def test_the_model_sorts_a_vault_that_has_no_structure(settings, standin, tmp_path):
    notes = {"Ada.md": "Grinds corn for the vale.", "Mill.md": "Stands by the race.", "Moor.md": "Lies far away."}

    async def sort(body):
        return {"is": "person" if body["messages"][-1]["content"].startswith("Ada") else "place"}

    standin.will("rule", *[sort] * 3)
    draft = await drafted(settings, Vault(written(tmp_path / "vault", notes)))
    assert (names(draft, "person"), names(draft, "place")) == (["Ada"], ["Mill", "Moor"])
    assert [(way.cite, way.origin) for way in draft.standing("way")] == [(None, "default")]


async def test_calls_run_together_and_an_interrupted_run_repeats_none(settings, standin, withy):
    together, progress = asyncio.Barrier(4), []

    async def answer(body):
        await together.wait()
        return {"tells": "scenery"}

    standin.will("rule", {"at": "Sluice Nº 3"}, *[answer] * 4)
    standin.will("rule", *[lambda _: asyncio.sleep(0, web.Response(status=400)) for _ in range(60)])
    with pytest.raises(ModelError):
        await drafted(settings, withy, lambda *step: progress.append(step))
    assert progress[-1][:2] == ("Reading about places", 4)
    answered = {text_of(each) for each in standin.requests[:5]}
    with (settings.data_dir / "seeding/answers.jsonl").open("a") as file:
        file.write('\n["cut off by a ki')
    standin.script.clear()
    standin.requests.clear()
    draft = await drafted(settings, withy)
    assert standin.requests and answered.isdisjoint(map(text_of, standin.requests))
    standin.requests.clear()
    assert (await drafted(settings, withy), standin.requests) == (draft, [])


@pytest.mark.parametrize(
    ("span", "fields", "stands"),
    [
        ("She did **not** take [[Coin|the coins]].", {"text": "She did not take the coins."}, True),
        ("She did **not** take [[Coin|the coins]].", {"text": "She did take the coins."}, False),
        ("She took the coins.", {"text": "She took the coins."}, False),
        ("twelve pies for 2 sp", {"kind": "sells", "count": 12, "price": 2}, True),
        ("twelve pies for 2 sp", {"kind": "sells", "count": 20, "price": 2}, False),
    ],
)
def test_a_claim_needs_a_span_that_is_in_the_note_and_bears_it_out(span, fields, stands):
    claim = Claim(**{"number": 2, "of": 1, "kind": "knows", **fields}, cite=Citation(note="a.md", line=1, span=span))
    assert is_supported(claim, "She did **not** take [[Coin|the coins]].\n- twelve pies for 2 sp") == stands


@pytest.mark.parametrize(
    ("text", "lot"),
    [
        ("3 tallow candles", Lot("tallow candle", 3)),
        ("Eel pie x4 — 2 sp", Lot("eel pie", 4, 2, "silver piece")),
        ("1,200 gold pieces", Lot("", 1, 1200, "gold piece")),
        ("two silver spoons", Lot("silver spoon", 2)),
        ("50 ft rope", Lot("50 ft rope")),
        ("Twenty-five nails, sixty gp", Lot("nail", 25, 60, "gold piece")),
        ("two hundred gold pieces", Lot("", 1, 200, "gold piece")),
    ],
)
def test_quantities_and_prices(text, lot):
    assert lot_in(text) == lot


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("Ada is proud and keeps her word.", "You are proud and keep your word."),
        ("Wants to clear her debt.", "You want to clear your debt."),
        ("She is a clerk, and drinks alone.", "You are a clerk, and drink alone."),
        ("She sells eels, rope, and nails.", "You sell eels, rope, and nails."),
        ("Her brother drowned, and she blames herself.", "Your brother drowned, and you blame yourself."),
        ("She mends nets and mutters the prayers.", "You mend nets and mutter the prayers."),
        ("Ada hates Tom Ada and her dog.", "You hate Tom Ada and her dog."),
        ("The reeve paid her.", "The reeve paid her."),
    ],
)
def test_a_persona_is_told_of_itself_as_you(text, told):
    assert as_told(text, ["Ada"], "she") == told
