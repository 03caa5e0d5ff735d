import re

from tablestage.runtime.kernel import vocabulary as v
from tests.kernel import refused
from tests.standin import text_of


def prompts_of(standin, name):
    return "\n".join(text for body in standin.asked("persona") if f"You are {name}," in (text := text_of(body)))


async def test_a_persona_gets_prose_with_no_ids_notes_or_other_people_s_knowledge(table, standin):
    await table.play("I whisper to Ada, the password is marzipan", '"Hello everyone, what of the flour?"')
    await table.play("Bo, what is the password, and what broke on Monday?", "up", "Dot, what is the password?")
    everything = "\n".join(map(text_of, standin.asked("persona")))
    assert not re.search(r"#\d|[{}]|NOTE-|ruby", everything)
    assert "marzipan" in prompts_of(standin, "Ada")
    assert "marzipan" not in prompts_of(standin, "Bo") + prompts_of(standin, "Dot")
    assert not re.search("wheel broke|Rats|SECRET|locket", prompts_of(standin, "Bo"))
    assert "Hello everyone" not in prompts_of(standin, "Dot")
    assert all(words in prompts_of(standin, "Dot") for words in ("A mill stands", "spiders", "drowning"))


async def test_interpretation_and_narration_see_no_notes(table, standin):
    await table.play("I dawdle by the wall", "I search the cobbles", "go to the orchard")
    describing = [body for body in standin.asked("rule") if "Describe what" in text_of(body)]
    for bodies in (standin.asked("interpret"), standin.asked("narrate"), describing):
        assert bodies
        assert not any("NOTE-" in text_of(body) for body in bodies)


def test_a_ruling_cannot_edit_a_personality_or_a_feeling(bench):
    assert refused(bench.stake("easy", v.Declare(declare="person", name="Ada", description="You adore Kit.")))
    assert refused(bench.stake("easy", v.Sway(sway=bench["Ada"], by=5, because="it was ruled")))
    assert bench.state.things[bench["Ada"]].personality.character == "You are brisk."
