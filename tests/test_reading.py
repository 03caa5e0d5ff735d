"""What code reads by itself, and what it does with a model that guesses wrong."""

import random

import pytest

from tablestage.runtime.content.verbs import built_in_verbs
from tablestage.runtime.kernel.affordances import Affordance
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
        ("grab everything", "take lantern; take brass key; take iron key"),
        ("take the lantern n go to the loft", "take lantern; go loft"),
        ("look under the lantern", "attempt lantern"),
        ("cmon ulf, come with me", "say Ulf"),
        ("alright greta, hand it over", "say Greta"),
        ("come with me ulf", "say Ulf"),
        ("come along with us", "say"),
        ("go with Ulf", "follow Ulf"),
        ("I offer Greta my apple in exchange for the lantern", "trade lantern apple Greta"),
        ("give ulf the coin for his trouble", "give silver coin Ulf"),
        ("give greta the apple for the loft", "give apple Greta"),
        ("shut up and give me the apple", "say"),
        ("give me all your money ulf", "say Ulf"),
        ("drop the apple into ulfs hands", "give apple Ulf"),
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
        ("I say good evening Greta and then I take the lantern.", "say Greta; take lantern"),
        ("I tell Ulf he pays and then I kill him.", "say Ulf"),
        ("I want to kill Ulf", "ask"),
        ("the apple is for one of the men, I hand it over", "ask"),
        ("Draw my pistol and fire at Ulf.", "no pistol"),
        ("head to teh lotf", "go loft"),
        ("look arond", "look"),
        ("go thru the north field", "go north field"),
        ("I'll take the lantern. *picks it up*", "take lantern"),
        ("take the lid off the chest", "open tack chest"),
        ("I give Ulf a good once-over", "look Ulf"),
        ("I didn't take it, Mother Greta, I swear it", "say Greta"),
        ('"Cold," I remark, turning to the guard.', "say Ulf"),
        ("swipe the lantern before Ulf turns round", "take lantern"),
        ("dont need it anymore, drop the dagger", "drop dagger"),
        ("had enough of this, im going to the loft", "go loft"),
        ("I want to attack Ulf", "attack Ulf"),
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


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("Ro reaches over and lifts the lamp off the floor.", "take lantern"),
        ("I walk over to the table and pick up the lantern", "take lantern"),
        ("I turn to Greta and say, “Good day.”", "say Greta"),
        ("I look at Ulf and ask where the horse went", "say Ulf"),
        ("I draw my knife and stab Ulf", "attack Ulf"),
        ("*punches Ulf and stands over him*", "attack Ulf"),
        ("I raise the apple and eat", "use apple"),
        ("I smile and hand Greta the coin", "emote; give silver coin Greta"),
        ("I sit down. I yawn.", "emote"),
        ("I hide in the hay and listen", "attempt"),
        ("try and charm Greta", "attempt Greta"),
        ("look Ulf up and down", "look Ulf"),
        ("I go up and take the lamp", "go loft"),
    ],
)
async def test_clauses_that_describe_one_act_are_one_act(read, line, meant):
    assert await read(line) == meant


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("I mention to the farmer that it rains", "say Greta"),
        ("I let Ulf know that I will drop the dagger", "say Ulf"),
        ("greta mind if i borrow the lamp", "say Greta"),
        ("Drop the dagger Ulf", "say Ulf"),
        ("drop the dagger or I shoot", "say"),
        ("It's alright Ulf, I won't hurt anybody", "say Ulf"),
        ("not a chance", "say"),
        ("Enough of this hay.", "say"),
    ],
)
async def test_unquoted_talk_is_speech(read, line, meant):
    assert await read(line) == meant


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("have a look about the barn", "look"),
        ("take a good long look at Ulf", "look Ulf"),
        ("examine the dent on the lantern", "look lantern"),
        ("apple to Greta", "give apple Greta"),
        ("I make Greta a present of my coin", "give silver coin Greta"),
        ("I count a coin into Ulf's hand", "give silver coin Ulf"),
        ("I drop a coin into Ulf's hand", "give silver coin Ulf"),
        ("I pay Ulf with a gold crown", "no gold crown"),
        ("I gaze at the sky", "look"),
        ("I tear off a piece of the apple and eat it", "use apple"),
        ("I climb the ladder to the field", "go north field"),
        ("I set the apple on top of a crate", "drop apple"),
        ("I walk behind the hay bales", "attempt"),
        ("I lie down", "emote"),
        ("here you go, I pass Greta the apple", "give apple Greta"),
        ("I decide not to hit Ulf", "emote"),
        ("I unwrap the apple and take a bite", "use apple"),
        ("soak for half an hour", "wait"),
        ("I toss Ulf the sapphire", "no sapphire"),
        ("I nibble on the apple", "use apple"),
        ("eat a slice of the apple", "use apple"),
        ("Ro drinks the apple", "use apple"),
        ("I leave my knife lying here", "drop dagger"),
        ("I go for Ulf with my dagger", "attack Ulf dagger"),
        ("*kicks Ulf hard in the shin*", "attack Ulf"),
        ("I open fire on Ulf", "attack Ulf"),
        ("shoot someone", "ask"),
        ("I wander out into the wheat", "go north field"),
        ("I walk over to the window", "emote"),
        ("*gulps nervously*", "emote"),
        ("I clear the rubble", "attempt"),
        ("Tempting as it is, I don't eat the apple", "emote"),
        ("For a second I consider opening the hatch", "emote"),
    ],
)
async def test_the_shape_of_a_clause_outweighs_its_first_word(read, line, meant):
    assert await read(line) == meant


@pytest.mark.parametrize(("line", "meant"), [("decades ago", "say"), ("I lacquer the lantern", "attempt lantern")])
async def test_a_guess_of_gesture_needs_a_clause_that_could_be_one(read, standin, line, meant):
    standin.will("interpret", {"verb": "gesture"})
    assert await read(line) == meant


async def test_a_foreign_command_is_read_by_its_verb_and_a_cognate(read, standin):
    standin.will("interpret", {"verb": "take", "object": "iron key"})
    assert await read("cojo la linterna") == "take lantern"


@pytest.mark.parametrize(
    ("line", "verb"), [("I examine the valve of the great pump", "attempt"), ("examine the valve of the boiler", None)]
)
async def test_a_part_of_the_described_scenery_can_be_examined(settings, models, standin, line, verb):
    standin.will("interpret", {"same": "none"})
    scene = scene_from(BARN).model_copy(update={"description": "A great pump stands among the stalls."})
    reading = await Interpreter(models, Prompts(settings), scene, built_in_verbs(), []).read(line)
    assert [act.verb for act in reading.acts] == ([verb] if verb else [])
    assert bool(reading.absent) == (verb is None)


@pytest.mark.parametrize("holder", ["carried", "lying"])
@pytest.mark.parametrize(
    ("line", "verb"),
    [
        ("I examine the valve of the great lamp", "attempt"),
        ("look at the great lamp", "attempt"),
        ("look at the lamp", "look"),
        ("look at the great lantern", "look"),
        ("look at the battered lamp", "look"),
    ],
)
async def test_scenery_named_in_the_words_of_the_place_is_not_taken_for_a_synonym(settings, models, holder, line, verb):
    scene = scene_from({"place": "lamp room", holder: ["lantern"]})
    scene = scene.model_copy(update={"description": "A great lens stands in the middle."})
    reading = await Interpreter(models, Prompts(settings), scene, built_in_verbs(), []).read(line)
    assert [act.verb for act in reading.acts] == [verb]


async def test_another_word_is_no_slip_for_a_short_name(settings, models, standin):
    standin.will("interpret", {"same": "none"})
    scene = scene_from({"place": "bridge", "people": [{"name": "Hob", "role": "toll keeper"}]})
    reading = await Interpreter(models, Prompts(settings), scene, built_in_verbs(), []).read("I attack the troll")
    assert reading.absent
    assert not reading.acts


@pytest.mark.parametrize(("then", "left"), [("lift the lid", 0), ("open it", 0), ("open the hatch", 1)])
async def test_unlocking_and_opening_one_thing_is_one_act(settings, models, then, left):
    interpreter = Interpreter(models, Prompts(settings), scene_from(BARN), built_in_verbs(), [])
    reading = await interpreter.read(f"unlock the chest and {then}")
    assert ([act.verb for act in reading.acts], len(reading.rest)) == (["open"], left)


async def test_pronouns_follow_the_focus(read):
    assert await read("give it to him", ["apple", "Ulf"]) == "give apple Ulf"


@pytest.mark.parametrize(
    "line",
    ["I strike up a conversation with Ulf", "I shoot the breeze with Ulf", "I hit on Greta", "I tickle Ulf",
     "I show Greta the coin", "I hand Ulf my harmonica", "I give Ulf my sword", "I kick the habit",
     "fire my musket at Ulf", "I aim my dagger at Ulf", "I show Ulf my dagger", "I polish my dagger",
     "I tuck the coin in my boot", "I lean on my dagger", "I catch Ulf's eye", "show apple to Greta",
     "I take note of the lantern", "I cut Ulf off", "I hold the dagger to Ulf's throat", "I put the dagger away",
     "I killed Ulf's brother", "I slap Ulf on the back", "I draw my dagger and face Ulf", "I cut the apple for Greta",
     "I place a bet on the coin"],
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
    words += " sell two coins apple everything but except each instead"
    bits = [*words.split(), *",.?!\"“*'「\n"]
    for _ in range(600):
        assert await read(chance.choice((" ", " ", "")).join(chance.choices(bits, k=chance.randint(1, 9))))


async def test_a_verb_of_aiming_is_no_attack_on_its_object(read, standin):
    standin.will("interpret", {"verb": "attack"})
    assert await read("I fire Ulf") == "ask"


async def test_it_is_what_the_line_has_just_taken_and_not_what_was_carried_before(read):
    line = "take the lantern and give it to Greta"
    assert await read(line, ["silver coin"]) == "take lantern; give lantern Greta"


async def test_a_verb_with_no_roles_and_no_words_answers_to_its_name(settings, models, standin):
    verbs = [*built_in_verbs(), Affordance(verb="whistle")]
    reading = await Interpreter(models, Prompts(settings), scene_from(BARN, ()), verbs, []).read("i whistle")
    assert ([act.verb for act in reading.acts], standin.requests) == (["whistle"], [])


@pytest.mark.parametrize(
    ("line", "pies", "coins"),
    [
        ("give Ada two coins for a pie", 1, 3),
        ("buy a pie with my coins", 1, 3),
        ("give Ada a coin for a pie", 0, 5),
        ("trade one coin for the pie", 0, 5),
    ],
)
async def test_goods_for_goods_are_a_trade_and_nobody_pays_more_than_they_said(table, line, pies, coins):
    await table.play(line)
    assert (table.count("Kit", "pie"), table.count("Kit", "coin")) == (pies, coins)
