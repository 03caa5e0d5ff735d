"""Lines that name several things, set some aside, or take a deed back."""

from unittest.mock import Mock

import pytest

from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.content.verbs import built_in_verbs
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.play.reading import parts
from tablestage.runtime.play.reading.asides import aside_in
from tablestage.runtime.play.reading.interpreter import Interpreter
from tests.scenes import scene_from
from tests.table import local_table

BARN = {
    "place": "barn",
    "people": [{"name": "Greta", "role": "farmer"}, {"name": "Ulf"}],
    "carried": ["dagger", "apple", "rope", *["coin"] * 5],
    "lying": ["lantern", "brass key", "iron key"],
    "closed": ["hatch", "chest"],
    "exits": ["north field", "loft"],
}


@pytest.fixture
def read(settings, models):
    scene = scene_from(BARN)
    names = {seen.id: seen.name for seen in scene.things}

    async def read(line):
        reading = await Interpreter(models, Prompts(settings), scene, built_in_verbs(), []).read(line)
        acts = [
            " ".join([act.verb, *map(str, act.counts.values()), *map(names.get, act.roles.values())]).replace(" 1", "")
            for act in reading.acts
        ]
        ends = ["ask"] if reading.ask else [f"no {reading.absent.phrase}"] if reading.absent else []
        return "; ".join([*acts, *ends, *(f"then {part.text}" for part in reading.rest)])

    return read


SET_ASIDE = {
    "drop everything but the dagger": "ask",
    "drop everything save the dagger and the rope": "ask",
    "give Ulf everything except the dagger": "ask",
    "take everything but the lantern": "take brass key; take iron key",
    "take all except the keys": "take lantern",
    "take everything, except for the brass key and the lantern": "take iron key",
    "grab everything apart from the lamp and go to the loft": "take brass key; take iron key; then go to the loft",
    "take the lantern and not the brass key": "take lantern",
    "give Ulf not the coins but the dagger": "give dagger Ulf",
    "give Ulf the dagger, not the coins": "give dagger Ulf",
    "give the apple not to Ulf but to Greta": "give apple Greta",
    "give, instead of the dagger, to Ulf": "ask",
    "go anywhere but north": "ask",
}
LISTS = {
    "give Ulf a coin and the dagger": "give coin Ulf; give dagger Ulf",
    "give a coin and the dagger to Ulf": "give coin Ulf; give dagger Ulf",
    "I hand Ulf the apple, the rope and two coins.": "give apple Ulf; give rope Ulf; give 2 coin Ulf",
    "I slide Ulf a coin and the apple": "give coin Ulf; give apple Ulf",
    "give a coin to Ulf and Greta": "give coin Ulf; give coin Greta",
    "give two coins each to Ulf and to Greta": "give 2 coin Ulf; give 2 coin Greta",
    "give Ulf a coin and Greta the dagger": "give coin Ulf; give dagger Greta",
    "give a coin to Ulf and the dagger to Greta": "give coin Ulf; give dagger Greta",
    "give Ulf a coin and Greta two coins": "give coin Ulf; give 2 coin Greta",
    "give Ulf the apple and the sword": "give apple Ulf; no sword",
    "drop the rope & coins x2": "drop rope; drop 2 coin",
    "drop rope, apple, dagger": "drop rope; drop apple; drop dagger",
    "pick the lantern and the iron key up": "take lantern; take iron key",
    "open the hatch and the chest": "open hatch; then open the chest",
    "put the rope and the apple in the chest": "drop rope chest; drop apple chest",
    "leave the rope and the apple here": "drop rope; drop apple",
    "throw the dagger and the apple at Ulf": "attack Ulf dagger",
    "I offer Ulf the rope and the apple for the lantern": "ask",
    "I hold the rope and the dagger to Ulf's throat": "emote",
    "look at Ulf and Greta": "look Ulf; look Greta",
    "sell the apple to two farmers": "ask",
    "give Ulf and Greta 4 coins": "ask",
    "give my coins to Ulf and Greta": "ask",
    "trade the dagger and a coin for the lantern with Greta": "ask",
    "give Ulf the apple but keep the dagger and the rope": "ask",
    "I give Greta a coin and Ulf takes the apple": "ask",
    "I give Greta the apple and the dagger to myself": "ask",
    "I take the lantern and Ulf the iron key": "take lantern",
    "I drop the rope and Ulf drops the apple": "drop rope",
    "give Ulf the apple and a smile": "give apple Ulf",
    "give Ulf a coin, the dagger stays with me": "give coin Ulf",
    "give Ulf a coin, the dagger in my other hand": "give coin Ulf",
    "give the apple to Greta, the farmer": "give apple Greta",
    "drop the rope between the apple and the dagger": "drop rope",
}
TAKEN_BACK = {
    "attack Ulf lol jk": "ask",
    "give Ulf the dagger. actually no": "ask",
    "give Ulf the dagger, no wait, the apple": "ask",
    "attack Ulf, I mean Greta": "ask",
    "go to the loft, no, the field": "ask",
    "attack Ulf, I mean it": "attack Ulf",
    "no wait, drop the rope": "drop rope",
    "take the lantern, never mind the rope": "take lantern",
    "I'll kill you Ulf, just kidding": "say Ulf",
    "I drop the rope and say just kidding": "drop rope; say",
    'I drop the rope. "No wait, come back"': "drop rope; say",
    "*drops the rope* No wait, come back!": "drop rope; say",
}


@pytest.mark.parametrize("meanings", [SET_ASIDE, LISTS, TAKEN_BACK], ids=["set aside", "lists", "taken back"])
async def test_what_is_done_is_all_that_was_meant_and_no_more(read, meanings):
    assert {line: await read(line) for line in meanings} == meanings


async def test_the_readings_of_a_sentence_stop_growing_with_its_commas(read, monkeypatch):
    monkeypatch.setattr(parts, "clause_of", counted := Mock(wraps=parts.clause_of))
    readings = []
    for pairs in (50, 150):
        counted.reset_mock()
        assert await read(f"drop {'rope, apple, ' * pairs}dagger") == "ask"
        readings.append(counted.call_count)
    assert readings[0] == readings[1]


@pytest.mark.parametrize("line", ["undo", "Quit", "save game"])
def test_a_word_for_the_program_gets_help_and_is_not_said_aloud(line):
    assert aside_in(line).topic == "help"


async def test_several_wares_are_each_bought_and_each_deed_is_read_back(settings, models):
    async with local_table(settings, models, load_pack("dark-light")) as table:
        read = [(await table.play(line)).texts("turn.read") for line in ("buy stew and rum", "show Maud my knife")]
        assert read == [
            ["trade the coin for the bowl of stew with Maud", "trade 2 coins for the bottle of rum with Maud"],
            ["show the knife to Maud"],
        ]
