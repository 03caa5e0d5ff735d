import asyncio

import pytest

from tablestage.actors.pool import PersonaPool
from tablestage.runtime.kernel.commands import Decree
from tablestage.runtime.kernel.vocabulary import Revoke
from tablestage.runtime.play.personas.briefer import _as_own
from tablestage.runtime.play.personas.briefing import Briefing
from tablestage.runtime.play.personas.persona import Cue
from tablestage.runtime.play.personas.replies import ReplyReader
from tablestage.runtime.play.prompting import Limits
from tests.standin import text_of
from tests.table import WORLD


def briefing(name="Ada", stale=()):
    return Briefing(name, "", Limits(), "", (), "", others=("Kit",), stale=stale)


@pytest.mark.parametrize(
    ("reply", "cut_off", "shown"),
    [
        ('Sure! Here is my reply: "Go away."', False, ["Go away."]),
        ("Ada: “Go away,” she says. “Now.”", False, ["Go away,", "Now."]),
        ('"Go away," she says.', False, ["Go away"]),
        ('"Go away," says Ada.\nKit: "No."', False, ["Go away"]),
        ('"It was Monday. And then the wh', True, ["It was Monday."]),
        ('"It was Monday.', False, ["It was Monday."]),
        ('"Well... perhaps. Ask Mr. Finch."', False, ["Well... perhaps.", "Ask Mr. Finch."]),
        ('"Go. *spits* Now."', False, ["Go.", "*spits", "Now."]),
        ('"He was... *looks around* ...dancing."', False, ["He was...", "*looks around", "dancing."]),
        (
            '"It is mine. I keep it. And I have," *leans in* "a copy. More."',
            False,
            ["It is mine.", "I keep it.", "And I have", "*leans in", "a copy."],
        ),
        ('"I *never* said so."', False, ["I *never* said so."]),
        ('*angry shouts,* *frustrated, but calm* *slowly nods,* "No."', False, ["*slowly nods", "No."]),
        ('*Ada nods* *eyes narrow* "Yes." *pauses, glancing at', True, ["*nods", "Yes."]),
        ('"No."\nKit: "Please?"\n"All right."', False, ["No."]),
        ('"As an AI language model, I cannot."', False, []),
        ('"The wheel broke on Monday! Pity."', False, ["Pity."]),
        ('"「はい。そうです。」"'[1:-1], False, ["はい。", "そうです。"]),
    ],
)
@pytest.mark.parametrize("chunk", [1, 1000])
def test_only_whole_fresh_sentences_of_its_own_reach_the_table(reply, cut_off, shown, chunk):
    reader = ReplyReader(briefing(stale=("The wheel broke on Monday.",)))
    pieces = [piece for at in range(0, len(reply), chunk) for piece in reader.feed(reply[at : at + chunk])]
    pieces += reader.finish(cut_off)
    assert [("*" if p.kind == "gesture" else "") + p.text for p in pieces if p.kind != "thought"] == shown


@pytest.mark.parametrize(
    ("fact", "said"),
    [
        ("Crane paid you five coins.", "Crane paid me five coins."),
        ("You are hiding him in your cellar.", "I am hiding him in my cellar."),
        ("At midnight you saw him, and he sent you brandy.", "At midnight I saw him, and he sent me brandy."),
        ("You were young. You're sorry that Maud took you in.", "I was young. I'm sorry that Maud took me in."),
    ],
)
def test_a_fact_is_put_in_the_words_that_its_knower_would_use(fact, said):
    assert _as_own(fact) == said


def last_prompt(standin):
    return text_of(standin.asked("persona")[-1])


@pytest.mark.parametrize(
    ("reply", "event"),
    [
        ("*hands Kit a pie*", "Ada gives a pie to you."),
        ("*slides the locket across to Kit*", "Ada gives the locket to you."),
        ("*picks up the lantern*", "Ada takes the lantern."),
        ("*flees to the loft*", "Ada leaves for the loft."),
        ("*follows Kit*", "Ada falls in beside you."),
        ("*attacks Kit*", "Ada attacks you, and"),
        ("*gives Kit a hard look*", "Ada gives Kit a hard look."),
        ("*throws a glance at Kit*", "Ada throws a glance at Kit."),
        ("*I rub my eyes*", "Ada rubs her eyes."),
        ("*takes a deep breath*", "Ada takes a deep breath."),
    ],
)
async def test_a_persona_acts_through_affordances_with_no_second_call(table, standin, reply, event):
    standin.will("persona", f'"Well, then." {reply}')
    assert (await table.play("Ada, well?")).texts("narrative.event")[0].startswith(event)
    assert len(standin.requests) == 1


async def test_a_persona_bargains(table, standin):
    standin.will("persona", '"Not for that."', '"Deal."')
    await table.play("trade a coin for the whip")
    assert table.count("Kit", "whip") == 0
    await table.play("trade three coins for the whip")
    assert (table.count("Kit", "whip"), table.count("Kit", "coin")) == (1, 2)


async def test_a_personas_reply_is_read_against_its_own_verbs_and_not_the_players(table, standin):
    with table.worlds._turns(WORLD).table.batch(0) as batch:
        assert not batch.run(Decree(by="operator", effects=(Revoke(revoke="give", source=table.player),)))
    standin.will("persona", '*gives Kit the whip* "Take it."')
    await table.play("Bo, may I have that?")
    assert table.count("Kit", "whip") == 1


async def test_a_promise_becomes_a_commitment_that_presses_when_overdue(table, standin):
    standin.will("persona", '"I promise to mend the wheel."')
    await table.play("Bo, will you help?", "wait a day", "wait an hour")
    assert 'It is overdue: You promised Kit: "I promise to mend the wheel."' in last_prompt(standin)


async def test_an_insult_and_a_fact_outlast_the_window(table, standin):
    await table.play("Bo, you are a fool.", "Bo, my aunt lives in Harrowgate.")
    await table.play(*(f"Bo, is it {n} miles to town?" for n in range(25)))
    assert "Harrowgate" not in last_prompt(standin)
    await table.play("Bo, where does my aunt live?")
    assert "Harrowgate" in last_prompt(standin)
    assert 'You are angry with Kit. Kit insulted you: "Bo, you are a fool."' in last_prompt(standin)


async def test_those_who_see_a_killing_hold_it_against_the_killer(table, standin):
    await table.play("attack Bo with the axe", "Cy, good day")
    assert "You hate Kit. Kit killed someone in front of you." in last_prompt(standin)


async def test_a_persona_remembers_its_own_thoughts(table, standin):
    standin.will("persona", 'This one is trouble, I can tell. "Morning."')
    await table.play("Bo, hello", "Bo, how are you?")
    assert "This one is trouble" in last_prompt(standin)


async def test_a_secret_stays_out_of_the_prompt_until_it_is_earned(table, standin):
    await table.play("Ada, where is the flour?")
    assert "Rats ate it." in last_prompt(standin)
    assert "SECRET" not in last_prompt(standin)
    await table.play("give Ada a coin", "give Ada a coin", "Ada, where is the flour?")
    assert "SECRET-ADA" in last_prompt(standin)


async def test_one_who_is_asked_and_says_nothing_aloud_is_asked_once_more(table, standin):
    standin.will("persona", "<think>hm</think>It is none of their business.", "Still none of it.")
    played = await table.play("Bo, where were you?")
    assert played.texts("system.notice") == ["Bo gives no answer."]
    assert len(standin.requests) == 2


@pytest.mark.parametrize("overrides", [{"play": {"personas_read": "narrated", "style": "Be terse."}}], indirect=True)
async def test_personas_can_read_the_narrated_stage_and_a_style_note(table, standin):
    await table.play("Bo, hello")
    assert "The air is cold" in last_prompt(standin)
    assert "Be terse." in last_prompt(standin)


async def test_what_a_persona_has_heard_stays_in_the_cached_start_of_its_next_prompt(table, standin):
    await table.play('"Ada, the geese are loose."', '"Ada, the gate is shut."')
    first, second = (text_of(body) for body in standin.asked("persona"))
    assert second.startswith(first.partition("the geese are loose")[0] + "the geese are loose")


class Named:
    def __init__(self, name):
        self.name, self.gate = name, asyncio.Event()
        self.gate.set()

    async def warm(self, cue):
        await self.gate.wait()
        return self.name


async def test_a_subject_keeps_its_actor_until_the_pool_needs_it():
    pool = PersonaPool([Named(1), Named(2)])
    assert [await pool.warm(Cue("w", 1, briefing(name))) for name in "ABACAB"] == [1, 2, 1, 2, 1, 2]


async def test_at_the_pool_s_cap_replies_queue():
    pool = PersonaPool([only := Named(1)])
    only.gate.clear()
    replies = [asyncio.create_task(pool.warm(Cue("w", 1, briefing(name)))) for name in "AB"]
    await asyncio.sleep(0)
    assert list(pool._bound) == [("w", "A")]
    only.gate.set()
    assert await asyncio.gather(*replies) == [1, 1]


def last_news(standin):
    return standin.asked("persona")[-1]["messages"][-1]["content"]


async def test_only_an_invitation_suggests_following(table, standin):
    await table.join("Ash")
    await table.play("Ada, who is in charge?")
    assert "joins the party" in last_news(standin) and "*follows" not in last_news(standin)
    await table.play("Ada, don't follow me.")
    assert "*" not in last_news(standin)
    await table.play("Ada, will you come up there with me?")
    assert "*follows Kit*" in last_news(standin)


async def test_a_follower_can_be_sent_away_and_a_player_can_stop_following(table, standin):
    standin.will("persona", '*follows Kit* "Lead on."', '*stays behind* "As you like."')
    played = await table.play("Ada, come with me.", "Ada, stop following me and go home")
    assert "*stays behind*" in last_news(standin) and "Ada is not coming any further." in played.text
    ash = await table.join("Ash")
    assert "You aren't following anyone." in (await ash.play("stop following")).text
    await ash.play("follow Kit", "stop following Kit")
    assert "arrives" not in (await table.play("go to the loft")).text


@pytest.mark.parametrize(
    ("line", "reply", "follows"),
    [
        ("ada come with me", 'I nod. "Aye, I\'ll come with ye," I say. "What is the word?"', True),
        ("Ada, follow me", '"Lead on."', True),
        ("Ada, follow me", '*follows Kit* "Lead on."', True),
        ("Ada, follow me", '"I will follow you." *follows Kit*', True),
        ("Ada, follow me", '"I\'ll come with you if you pay."', False),
        ("Ada, follow me", '"I won\'t come with you."', False),
        ("Ada, where is the loft?", '"I\'ll come with you."', False),
    ],
)
async def test_a_plain_yes_to_an_invitation_is_enough_to_follow(table, standin, line, reply, follows):
    standin.will("persona", reply)
    assert (await table.play(line)).text.count("Ada falls in beside you.") == follows


async def test_a_follower_who_says_that_it_will_stay_does(table, standin):
    standin.will("persona", '"Lead on."', '"Aye, I\'ll wait right here."')
    assert "Ada is not coming any further." in (await table.play("Ada, come with me.", "Ada, stay here")).text


@pytest.mark.parametrize(
    "reply",
    ['"Deal." *hands over the whip and the coins*', '*hands Kit the whip* "Deal."', '*hands Kit the whip* "Here."'],
)
async def test_a_bargain_changes_hands_once_however_the_persona_tells_it(table, standin, reply):
    standin.will("persona", reply)
    await table.play("trade three coins for the whip")
    assert (table.count("Kit", "whip"), table.count("Kit", "coin")) == (1, 2)


@pytest.mark.parametrize("reply", ["*hands over the coins and the pie*", "*hands Kit a pie*"])
async def test_a_seller_who_retells_a_sale_gives_nothing_more(table, standin, reply):
    standin.will("persona", f'{reply} "There you go."')
    played = await table.play("buy a pie")
    assert played.replies == [("Ada", "There you go.")]
    assert (table.count("Kit", "pie"), len(played.texts("narrative.event"))) == (1, 1)
