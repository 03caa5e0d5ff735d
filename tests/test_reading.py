"""What code reads by itself, and what it does with a model that guesses wrong."""

import random

import pytest

from tablestage.runtime.content.verbs import built_in_verbs
from tablestage.runtime.kernel.quoting import is_quoted_from
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.play.reading.interpreter import Interpreter
from tests.scenes import scene_from

BARN = {
    "place": "barn",
    "people": [{"name": "Greta", "role": "farmer"}, {"name": "Ulf", "role": "guard"}],
    "carried": ["dagger", "silver coin", "apple"],
    "lying": ["lantern", "brass key", "iron key"],
    "closed": ["hatch", "tack chest"],
    "exits": ["north field", "loft"],
}


@pytest.fixture
def read(settings, models):
    async def read(line, focus=()):
        scene = scene_from(BARN, focus)
        names = {seen.id: seen.name for seen in scene.things}
        reading = await Interpreter(models, Prompts(settings), scene, built_in_verbs(), []).read(line)
        assert all(is_quoted_from(act.text, line) for act in reading.acts if act.verb == "say")
        acts = [" ".join([act.verb, *(names[id] for id in act.roles.values())]) for act in reading.acts]
        return "; ".join(
            [*acts, *(["ask"] if reading.ask else []), *([f"no {reading.absent.phrase}"] if reading.absent else [])]
        )

    return read


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("x lantren", "look lantern"),
        ("n", "go north field"),
        ("I climb the stairs", "go loft"),
        ("She picks the lamp up.", "take lantern"),
        ("get the lantern and the iron key", "take lantern; take iron key"),
        ("take the key", "ask"),
        ("take the gold key", "no gold key"),
        ("take the apple and give it to the watchman", "take apple; give apple Ulf"),
        ("I slide a coin across to Greta", "give silver coin Greta"),
        ("I lay my knife on the floor", "drop dagger"),
        ("I try the hatch", "open hatch"),
        ("*lunges at Ulf with the blade*", "attack Ulf dagger"),
        ("munch the apple", "use apple"),
        ("“Stay,” she tells the farmer.", "say Greta"),
        ("I ask Ulf where the horse went", "say Ulf"),
        ("move and I'll kill you, Ulf", "say Ulf"),
        ("*bows* good day to you", "emote; say"),
        ("I don't attack Ulf", "emote"),
        ("I'll stab Ulf tomorrow", "emote"),
        ("I give Greta a smile", "emote"),
        ("I shoot Ulf a glance", "emote"),
        ("I pick the lock of the chest", "attempt tack chest"),
        ("give it to him", "ask"),
    ],
)
async def test_code_reads_these_whatever_the_model_says(read, line, meant):
    assert await read(line) == meant


async def test_pronouns_follow_the_focus(read):
    assert await read("give it to him", ["apple", "Ulf"]) == "give apple Ulf"


@pytest.mark.parametrize(
    "line",
    ["I strike up a conversation with Ulf", "I shoot the breeze with Ulf", "I hit on Greta", "I tickle Ulf",
     "I show Greta the coin", "I hand Ulf my harmonica", "I give Ulf my sword", "I kick the habit",
     "fire my musket at Ulf"],
)  # fmt: skip
async def test_a_model_that_always_guesses_the_worst_does_no_harm(read, standin, line):
    async def worst(body):
        ((name, field),) = body["response_format"]["json_schema"]["schema"]["properties"].items()
        return {
            name: next((verb for verb in ("attack", "give", "drop", "use") if verb in field["enum"]), field["enum"][0])
        }

    standin.will("interpret", worst, worst)
    assert (await read(line)).partition(" ")[0] not in ("attack", "give", "drop", "use", "trade")


async def test_the_schema_holds_only_what_the_actor_perceives(read, standin):
    standin.will("interpret", {"same": "lantern"})
    assert await read("take the glim") == "take lantern"
    schema = standin.requests[0]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["same"]["enum"] == [*BARN["lying"], *BARN["closed"], "none"]


async def test_no_line_crashes_the_interpreter(read):
    chance = random.Random(0)
    words = "I take give the it to her Ulf Ulf's key and then a 3 10,000 ask say with my go up n try not é 漢"
    bits = [*words.split(), *",.?!\"“*'「\n"]
    for _ in range(600):
        assert await read(chance.choice((" ", " ", "")).join(chance.choices(bits, k=chance.randint(1, 9))))
