"""Counts and lengths of time, as players write them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablestage.runtime.content.verbs import built_in_verbs
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.play.reading.amounts import amount_around
from tablestage.runtime.play.reading.durations import minutes_in
from tablestage.runtime.play.reading.interpreter import Interpreter
from tests.scenes import scene_from

COUNTS = {
    "25 coins": 25,
    "twenty five coins": 25,
    "Twenty-Five of my coins": 25,
    "thirteen coins": 13,
    "sixty  silver coins": 60,
    "a hundred and five coins": 105,
    "two thousand three hundred coins": 2300,
    "1,200 coins": 1200,
    "two dozen coins": 24,
    "half a dozen coins": 6,
    "2x coins": 2,
    "2 x coins": 2,
    "coins x2": 2,
    "two more coins": 2,
    "two of my 200 coins": 2,
    "a couple of coins": 2,
    "a couple coins": 2,
    "a few coins": 3,
    "several of the coins": 3,
    "a handful of coins": 4,
    "half my coins": 100,
    "half of the coins": 100,
    "1/2 my coins": 100,
    "a quarter of my coins": 50,
    "two thirds of my coins": 133,
    "most of my coins": 150,
    "10% of my coins": 20,
    "all my coins": 200,
    "the shiny coins": 200,
    "silver coins": 200,
    "a coin": 1,
    "the 10 foot pole": 1,
    "half the apple": 1,
    "a few apples": 1,
    "two pieces of chalk": 2,
    **dict.fromkeys(("0 coins", "1.5 coins", "1,5 coins", "1.000 coins", "1/2 coin", "-1 coins"), "asked"),
    **dict.fromkeys(("2-3 coins", "one or two coins", "99999999999 coins", "coins x0"), "asked"),
    **dict.fromkeys(("all but 2 coins", "3 lovely coins", "thre coins", "fourty coins"), "asked"),
}


async def test_a_count_is_what_was_written_or_is_asked_for(settings, models):
    carried = ["silver coin"] * 200 + ["apple", "10 foot pole", "chalk", "chalk"]
    scene = scene_from({"place": "barn", "people": [{"name": "Ulf"}], "carried": carried})
    interpreter = Interpreter(models, Prompts(settings), scene, built_in_verbs(), [])

    async def count(line):
        reading = await interpreter.read(line)
        return "asked" if reading.ask else [act.counts.get("item", 1) for act in reading.acts if act.roles] or reading

    for line in ("give Ulf {}", "I hand {} to Ulf.", "drop {}"):
        read = {words: await count(line.format(words)) for words in COUNTS}
        assert read == {words: each if each == "asked" else [each] for words, each in COUNTS.items()}, line


LENGTHS = {
    "1.5 hours": 90,
    "1,5 hours": 90,
    ".5 hours": 30,
    "135.0 minutes": 135,
    "1/2 hour": 30,
    "1 1/2 hours": 90,
    "1½ hours": 90,
    "an hour and a half": 90,
    "two and a half hours": 150,
    "half an hour": 30,
    "a half-hour": 30,
    "three quarters of an hour": 45,
    "two hours and 15 minutes": 135,
    "twenty-five minutes": 25,
    "a couple of hours": 120,
    "a few more minutes": 3,
    "2h": 120,
    "30m": 30,
    "1h30": 90,
    "1h 30m": 90,
    "30 seconds": 1,
    "a day": 1440,
    "until midday": 240,
    "until 14:30": 390,
    "until 3.30pm": 450,
    "till 3 PM.": 420,
    "until 7 o'clock": 660,
    "until 07:00": 1380,
    "until seven in the morning": 1380,
    "until 12am": 960,
    "until 12 at night": 960,
    "until ten": 120,
    **dict.fromkeys(("until one of them leaves", "until Monday", "for the second bell", "until 99", "here"), None),
}


def test_a_wait_is_as_long_as_was_written():
    assert {words: minutes_in(f"wait {words}", 8 * 60) for words in LENGTHS} == LENGTHS


@pytest.mark.parametrize(
    ("line", "minutes", "read_as"),
    [("wait 1.5 hours", 90, "1 hour 30 minutes"), ("rest for two hours and 1 minute", 121, "2 hours 1 minute")],
)
async def test_the_player_is_told_how_long(table, line, minutes, read_as):
    before, played = table.state.clock, await table.play(line)
    assert (table.state.clock - before, played.text.splitlines()[0]) == (minutes, f"wait for {read_as}")


PIECES = "0 1 12 000 ٣ ² ½ / . , - : % x h pm of and a half one twenty dozen million until hours quarter ı İ".split()  # noqa: SIM905


@given(st.lists(st.sampled_from([*PIECES, *" " * 12]), min_size=30, max_size=60).map("".join))
def test_any_jumble_of_numbers_reads_as_nothing_or_as_one_or_more(text):
    for end in range(len(text)):
        amount = amount_around(f"{text[:end]} coins", end + 1, end + 6)
        assert (amount and amount.out_of(5)) != 0
        for line in (f"wait {text[:end]} hours", f"wait until {text[end:][:6]}"):
            assert (minutes := minutes_in(line, 0)) is None or minutes >= 1
