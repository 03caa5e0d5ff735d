"""Notation, exact distributions, receipts, seeds, and a roll that waits for its click."""

import asyncio
import hmac
import json
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from tablestage.config.errors import UserError
from tablestage.gateway.cli.main import app
from tablestage.proto import messages as m
from tablestage.runtime.kernel.events import Rolled
from tablestage.runtime.play.table.tickets import Heard
from tablestage.runtime.rules.checking import check
from tablestage.runtime.rules.dice import draws, seed_digest
from tablestage.runtime.rules.notation import parse
from tablestage.runtime.store.journal import EVENT
from tests.listeners import frame, line, until
from tests.table import WORLD


def totals(text, sides, count):
    notation = parse(text)
    return Counter(notation.roll(drawn).total for drawn in product(range(sides), repeat=count))


def test_plain_and_kept_dice_have_their_exact_distributions():
    assert totals("2d6+3", 6, 2) == {total + 3: 6 - abs(7 - total) for total in range(2, 13)}
    best_three = [1, 4, 10, 21, 38, 62, 91, 122, 148, 167, 172, 160, 131, 94, 54, 21]
    assert totals("4d6kh3", 6, 4) == totals("4d6dl1", 6, 4) == dict(zip(range(3, 19), best_three, strict=True))
    assert totals("1d20adv", 20, 2) == {face: 2 * face - 1 for face in range(1, 21)}
    assert totals("d20 dis", 20, 2) == totals("2d20kl1", 20, 2) == {face: 41 - 2 * face for face in range(1, 21)}
    assert totals("d%", 100, 1) == dict.fromkeys(range(1, 101), 1)
    assert totals("1d4-1d4", 4, 2) == {total: 4 - abs(total) for total in range(-3, 4)}


def test_rerolls_and_explosions_have_their_exact_distributions():
    def chances(text, count):
        return {total: Fraction(ways, 6**count) for total, ways in totals(text, 6, count).items()}

    once = {face: Fraction(1, 18) if face < 3 else Fraction(2, 9) for face in range(1, 7)}
    assert chances("1d6ro<=2", 3) == once
    assert chances("1d6r1", 4) == {1: Fraction(1, 1296), **dict.fromkeys(range(2, 7), Fraction(259, 1296))}
    exploded = {6 * sixes + face: Fraction(1, 6 ** (sixes + 1)) for sixes in range(3) for face in range(1, 6)}
    assert chances("1d6!", 3) == {**exploded, 18: Fraction(1, 216)}


def test_draws_are_the_documented_hmac():
    assert draws("seed", 3)[1] == int(hmac.new(b"seed", b"3:1", "sha256").hexdigest()[:12], 16)


@pytest.mark.parametrize(
    ("text", "label"),
    [("2D6 + 3", "2d6+3"), ("2d6+3 fire damage", "2d6+3 (fire damage)"), ("d8#2nd try", "d8 (2nd try)"),
     ("1d20 − 1 disarm", "1d20-1 (disarm)"), ("1d20+2 dodge", "1d20+2 (dodge)")],
)  # fmt: skip
def test_a_roll_is_read_as_people_type_it(text, label):
    assert parse(text).roll(draws("s", 0)).label == label


@pytest.mark.parametrize(
    ("text", "says"),
    [("", "Say what"), ("7", "not dice"), ("2d6*2", r"\*2"), ("2d6 1d4", "1d4"), ("2d6+", "not dice"),
     ("101d6", "100 dice"), ("d1001", "1,000 sides"), ("0d6", "at least one"), ("d1!", "never stop"),
     ("d6r<7", "never stop"), ("2d6kh3", "doesn't fit"), ("2d20adv", "one die"), ("d6+9999999", "1,000,000"),
     ("d6" + "+1" * 20, "20 terms"), ("d6 " + "x" * 200, "200 characters"), ("1d20+5 adv", "1d20adv")],
)  # fmt: skip
def test_a_bad_roll_is_refused_with_its_cause(text, says):
    with pytest.raises(UserError, match=says):
        parse(text)


@given(st.lists(st.sampled_from([*"dkhlro!<>=+-% #", "adv", "0", "1", "2", "6", "99"]), max_size=12).map("".join))
def test_any_text_is_refused_or_gives_a_receipt_that_checks(text):
    for typed in (text, f"99d{text}", f"3d6{text}"):
        try:
            notation = parse(typed)
        except UserError:
            continue
        assert notation.roll(drawn := draws("s", 1)).shows(drawn)


async def test_a_roll_is_public_or_private_and_no_character_sees_it(table, standin):
    ash = await table.join("Ash")
    await table.govern(shared_knowledge="party_omniscient")
    (public,) = (await table.play("/roll 2d6+3 luck")).of("roll.result")
    assert (public["total"], public["own"]) == (sum(public["dice"]) + 3, True)
    assert (await table.play("/proll d%")).of("roll.result")[0]["thrown"][0]["sides"] == 100
    assert [each["label"] for each in (await ash.news()).of("roll.result")] == ["2d6+3 (luck)"]
    assert (await table.play("/roll 2d")).status == "refused"
    assert (standin.requests, table.state.rolls) == ([], 2)


async def test_a_receipt_has_the_stakes_the_difficulty_and_each_modifier_s_source(table):
    (roll,) = (await table.play("I search the cobbles")).of("roll.result")
    assert roll["stakes"] == "Success: find something. Failure: time is lost."
    assert (roll["needed"], roll["modifiers"]) == (8, [{"source": "skill", "value": 12}])


async def test_an_export_can_be_checked_once_the_evening_ends_and_never_holds_the_seed_in_use(table, tmp_path):
    ash = await table.join("Ash")
    assert ash.opening.of("roll.seed")[0]["digest"] == seed_digest("seed")
    assert (await table.play("/end")).status == "refused"
    await table.play("fish", "/roll 4d6kh3", "/proll 3d6!", "attack Bo")
    sealed = await table.worlds.rolls(WORLD, ash.player)
    assert (check(sealed).fair, [each.seed for each in sealed.seeds]) == (0, [None])

    assert (await table.play("/end")).of("roll.seed")[0]["revealed"] == "seed"
    assert (await table.play("/undo")).status == "refused"
    await table.play("/roll d6")
    export, secret = await table.worlds.rolls(WORLD, ash.player), await table.worlds.dice_seed(WORLD)
    assert secret not in export.model_dump_json() + await table.worlds.report(WORLD, "json") + (await ash.news()).text
    assert (check(export).fair, check(export).sealed, check(export).faults) == (len(sealed.rolls), 1, [])
    assert "verified" in table.journal.verify()

    (file := tmp_path / "rolls.json").write_text(export.model_dump_json(), encoding="utf-8-sig")
    assert CliRunner().invoke(app, ["dice", "check", str(file)]).exit_code == 0
    forged = export.model_dump()
    die = forged["rolls"][0]["thrown"][0]
    die["value"] = die["value"] % die["sides"] + 1
    forged["rolls"][0] |= {"dice": [die["value"]], "total": die["value"]}
    file.write_text(json.dumps(forged))
    checked = CliRunner().invoke(app, ["dice", "check", str(file)])
    assert (checked.exit_code, "not the seed's" in checked.output) == (1, True)


def test_a_journal_with_one_roll_to_a_resolution_is_still_read():
    roll = {"dice": [{"sides": 6, "value": 2}], "modifier": 1, "needed": 6, "success": False}
    change = {"subject": "#1", "version": 0, "sheet": {}, "status": "able"}
    fate = {"number": 0, "draws": [1], "resolution": {"roll": roll, "changes": [change]}}
    event = EVENT.validate_python({"type": "rolled", "fate": fate})
    assert isinstance(event, Rolled)
    assert event.fate.resolution.rolls[0].total == 3


async def test_a_roll_and_all_that_follows_wait_for_its_player_s_click(host, table):
    ash = await table.join("Ash")
    async with host.socket(query="&reveal=true") as kit:
        await until(kit, "narrative.event")
        await kit.send(line("attack Bo with the axe"))
        pending = (await until(kit, "roll.pending"))[-1]["payload"]
        assert (pending["own"], pending["shapes"], pending["needed"]) == (True, [6], 6)
        await table.settled()
        assert table.thing("Bo").dead  # It is decided, and stored.
        heard = await table.worlds.hear(WORLD, ash.player, Heard(ash.heard))
        assert [json.loads(each)["type"] for each in heard.frames] == ["roll.pending"]
        peeks = [table.worlds.view_for(WORLD, ash.player), table.worlds.page(WORLD, ash.player, m.PageRequest())]
        peeks = [asyncio.ensure_future(each) for each in peeks]
        await table.worlds.reveal(WORLD, ash.player, pending["number"])  # It is not Ash's to reveal.
        await asyncio.sleep(0.05)
        assert not any(each.done() for each in peeks)

        await kit.send(frame("roll.reveal", number=pending["number"]))
        assert {each["type"] for each in await until(kit, "roll.result")} <= {"turn.waiting", "roll.result"}
        await asyncio.gather(*peeks)
        assert "Kit strikes Bo dead." in (await ash.news()).text


@pytest.mark.parametrize("overrides", [{"play": {"reveal_seconds": 0.05}}], indirect=True)
async def test_a_time_out_reveals_it_anyway(host):
    async with host.socket(query="&reveal=true") as kit:
        await until(kit, "narrative.event")
        await kit.send(line("/roll 3d8"))
        kinds = [each["type"] for each in await until(kit, "turn.closed")]
        assert [kind for kind in kinds if kind.startswith("roll.")] == ["roll.seed", "roll.pending", "roll.result"]


async def test_a_free_roll_cannot_use_up_one_that_was_foreseen(table):
    first = (await table.play("attack Bo")).of("roll.result")[0]
    assert (await table.play("/undo", "/proll d2", "attack Bo")).of("roll.result")[0] == first
    assert "verified" in table.journal.verify()


async def test_someone_who_walks_in_on_a_held_roll_waits_for_it_too(host, table):
    ash = await table.join("Ash")
    await ash.play("up")
    async with host.socket(query="&reveal=true") as kit:
        await until(kit, "narrative.event")
        await kit.send(line("attack Bo with the axe"))
        await until(kit, "roll.pending")
        await ash.send("down")
        await table.settled()
        assert "body" not in "".join((await table.worlds.hear(WORLD, ash.player, Heard(ash.heard))).frames)
