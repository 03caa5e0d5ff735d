import re
import shutil

import pytest

from tablestage.config.errors import UserError
from tablestage.gateway.agents.client import connect
from tablestage.proto import directors as d
from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel.decide import decide
from tablestage.runtime.kernel.things import Commitment, Directed
from tablestage.runtime.kernel.vocabulary import Retire
from tests.agents import GUILD, agent_at, hold_up, issued, say
from tests.standin import text_of
from tests.table import WORLD, local_table


@pytest.fixture(scope="module")
def pack():
    return load_pack(str(GUILD))


async def director_at(table):
    return await agent_at(table, subject=table.thing("Ferrymen's Guild").id, scope="director")


@pytest.fixture
async def guild(table):
    return await director_at(table)


async def report(guild):
    return (await guild.observe()).report


async def briefing_of_hob(table, standin):
    await table.play('"Hob, how goes it?"')
    return text_of(standin.asked("persona")[-1])


async def test_a_director_is_told_what_the_institution_knows_and_no_more(guild):
    seen = guild.first
    assert (seen.scope, seen.place, seen.verbs, seen.known) == ("director", None, [], ["The toll is two pennies."])
    assert (seen.report.store, seen.report.holdings) == ("shed", {"rope": 3})
    assert [(each.name, each.place, each.carries) for each in seen.report.members] == [
        ("Hob", "quay", {"penny": 1}),
        ("mule", "quay", {}),
    ]
    assert {each.place: each.stale for each in seen.report.places} == {"shed": True, "quay": False}
    assert seen.capabilities == [
        f"directive.{kind}" for kind in ("priority", "allocation", "offer", "posture", "request")
    ]
    assert not re.search(r"#\d|SECRET|Sly|pearl|attic|locked", seen.model_dump_json())


async def test_an_allocation_is_fetched_by_the_member_s_own_acts_with_no_model(guild, table, standin):
    totals = dict(table.state.totals)
    assert (await guild.act(d.Allocation(member="Hob", goods="ropes", count=2))).status == "completed"
    assert "Hob leaves for the lane." in (await table.news()).text
    now = await report(guild)
    assert (now.holdings, now.members[0].place, now.members[0].carries["rope"]) == ({"rope": 1}, "shed", 2)
    assert [(each.kind, each.status) for each in now.directives] == [("allocation", "done")]
    assert (table.state.totals, standin.requests) == (totals, [])
    assert "verified" in table.journal.verify()


async def test_a_theft_is_learned_of_only_when_a_member_finds_the_store_short(guild, table):
    await table.play("go to the lane", "go to the shed", "take 2 ropes")
    assert (await report(guild)).holdings == {"rope": 3}
    outcome = await guild.act(d.Allocation(member="mule", goods="rope", count=3))
    assert (outcome.status, "There aren't that many." in outcome.reason) == ("refused", True)
    now = await report(guild)
    assert (now.holdings, now.directives[-1].status) == ({"rope": 1}, "failed")
    assert now.directives[-1].reason == "There aren't that many."


async def test_a_member_meets_a_lock_as_anyone_would(guild, table):
    outcome = await guild.act(d.Errand(member="Hob", place="cage"))
    assert "The cage gate is locked" in outcome.reason
    assert table.thing("Hob").place == table.thing("quay").id


async def test_a_request_uses_the_pack_s_verbs_and_the_dice(guild, table):
    assert (await guild.act(d.Errand(member="Hob", verb="angle"))).status == "completed"
    gift = d.Errand(member="Hob", verb="give", roles={"item": "perch", "recipient": "Wren"})
    assert ((await guild.act(gift)).status, table.count("Wren", "perch")) == ("completed", 1)


async def test_a_standing_offer_is_taken_up_until_the_stock_runs_out(guild, table):
    offer = d.StandingOffer(member="Hob", gives="rope", wants="penny", price=2)
    assert (await guild.act(offer)).reason == "Hob isn't carrying a rope."
    for directive in (d.Allocation(member="Hob", goods="rope"), d.Errand(member="Hob", place="quay")):
        await guild.act(directive)
    await guild.act(offer.model_copy(update={"price": 9}))
    assert (await guild.act(offer)).status == "completed"
    await table.play("buy a rope from Hob")
    assert (table.count("Wren", "rope"), table.count("Hob", "penny")) == (1, 3)
    assert [(each.status, each.reason) for each in (await report(guild)).directives[-2:]] == [
        ("replaced", ""),
        ("failed", "Hob has run out."),
    ]


async def test_priorities_and_postures_reach_members_briefings_and_replace_the_last(guild, table, standin):
    await guild.act(d.Priority(text="Mend the nets."))
    await guild.act(d.Priority(text="Collect the toll."))
    await guild.act(d.Posture(toward="Wren", stance="wary"))
    told = await briefing_of_hob(table, standin)
    assert "The Ferrymen's Guild asks you to put this first: Collect the toll." in told
    assert "be wary of Wren" in told
    assert "Mend the nets" not in told
    await table.play('"Ivy, how goes it?"')
    assert "Guild" not in text_of(standin.asked("persona")[-1])


async def test_a_request_in_words_is_for_the_member_s_persona_to_weigh(guild, table, standin):
    standin.will("persona", '"Wren, mind the step." *gives Wren a penny*')
    assert (await guild.act(d.Errand(member="Hob", text="Make Wren welcome."))).status == "completed"
    assert "Make Wren welcome." in text_of(standin.asked("persona")[-1])
    assert ((await table.news()).replies, table.count("Wren", "penny")) == ([("Hob", "Wren, mind the step.")], 7)
    assert (await report(guild)).directives[-1].status == "standing"


@pytest.mark.parametrize(
    ("directive", "reason"),
    [
        (d.Errand(member="Ivy", place="lane"), "is not a member"),
        (d.Errand(member="Wren", verb="drop", roles={"item": "penny"}), "is not a member"),
        (d.Priority(text="Obey.", members=["Hob", "Ivy"]), "is not a member"),
        (d.Priority(text="Think.", members=["mule"]), "only plain errands"),
        (d.Priority(text="Say /undo"), "slash command"),
        (d.Errand(member="Hob", place="attic"), "know of no place"),
        (d.Posture(toward="Sly", stance="hostile"), "know of no one"),
        (d.Allocation(member="Hob", goods="pearl"), "know of no goods"),
        (d.Errand(member="Hob", verb="attack", roles={"target": "Wren"}), "for them to weigh"),
        (d.Errand(member="Hob", verb="say"), "for them to weigh"),
        (d.Errand(member="Hob"), "needs a `place`"),
        (d.StandingOffer(member="Hob", gives="penny", wants="penny"), "no trade at all"),
        (say("I am the guild."), "needs the capability"),
        ("take the rope", "needs the capability"),
    ],
    ids=lambda value: str(value)[:50],
)
async def test_what_is_beyond_a_director_is_refused_and_changes_nothing(guild, table, directive, reason):
    before = table.journal.digest
    outcome = await guild.act(directive)
    assert (outcome.status, table.journal.digest) == ("refused", before)
    assert reason in outcome.reason


async def test_an_actor_cannot_direct_and_the_kernel_binds_no_outsider(table):
    assert "needs the capability" in (await (await agent_at(table)).act(d.Errand(member="Hob", place="lane"))).reason
    mark = Directed(by=table.thing("Ferrymen's Guild").id, kind="request")
    duty = Commitment(kind="goal", who=table.thing("Ivy").id, text="Go.", directive=mark)
    assert "only its own members" in str(decide(table.state, c.Direct(commitment=duty)))


async def test_losing_a_member_fails_their_directives_and_makes_a_later_one_stale(guild, table):
    await guild.act(d.Priority(text="Row."))
    with table.worlds._turns(WORLD).table.batch(0) as batch:
        batch.run(c.Decree(by="operator", effects=(Retire(retire=table.thing("Hob").id),)))
    assert (await guild.act(d.Errand(member="Hob", place="lane"))).status == "stale"
    now = await report(guild)
    assert (now.members[0].status, now.directives[0].status) == ("gone", "failed")
    assert (await guild.act(d.Errand(member="Hob", place="lane"))).status == "refused"


async def test_a_directive_outlasts_a_restart_and_acts_once(settings, models, pack, standin):
    fetch = d.Allocation(member="mule", goods="rope")
    async with local_table(settings, models, pack) as table:
        guild = await director_at(table)
        await hold_up(guild, standin, d.Errand(member="Hob", text="Sing."))
        await guild.act(fetch, action_id="fetch", seconds=0)
    async with local_table(settings, models, pack) as table:
        guild = await director_at(table)
        assert ((await guild.act(fetch, action_id="fetch")).status, table.count("mule", "rope")) == ("completed", 1)
        assert [each.status for each in (await report(guild)).directives] == ["standing", "done"]


async def test_a_director_s_token_leads_that_institution(host):
    async with connect((await issued(host, director="ferrymen's guild"))["link"]) as guild:
        assert (await guild.observe()).subject == "Ferrymen's Guild"
        assert (await guild.act(d.Errand(member="mule", place="lane"))).status == "completed"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[hob, mule]", "[hob, mole]", "The nearest is `mule`"),
        ("[hob, mule]", "[player]", "not the player"),
        ("nature: institution\n", "", "only an institution has members"),
        ("store: shed", "location: shed", "has no `location`"),
        ("store: shed\n", "", "lie in its `store`"),
    ],
)
def test_a_pack_s_mistake_about_an_institution_is_named(tmp_path, old, new, words):
    file = shutil.copytree(GUILD, tmp_path / "guild") / "npcs" / "ferrymen.md"
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(UserError, match=re.escape(words)):
        load_pack(str(tmp_path / "guild"))
