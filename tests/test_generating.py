import asyncio
import os
import random
import re
import shutil
from contextlib import asynccontextmanager

import pytest
from aiohttp import web
from typer.testing import CliRunner

from tablestage.config.errors import UserError
from tablestage.gateway.cli.main import app
from tablestage.inference.requests import ModelError
from tablestage.runtime.content.checking import check_pack
from tablestage.runtime.content.editions import edition_of
from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.generating.generator import Generator
from tablestage.runtime.generating.plans import plan_for
from tablestage.runtime.generating.vetting import Vetting, questions
from tablestage.runtime.kernel.things import Place, Route
from tests.conftest import MILL
from tests.standin import text_of
from tests.table import WORLD, local_table

PREMISE = "a heist in a drowned city"
IT = "(?:the )?(.+?)"
JUNK = [
    "", "---\nid: x\n---", "{actor} takes {item}.", "Gandalf", "Wax Pressing Shed", "north", "null", "\x1b[2J", "#12",
    "Sure! Here is a name:", "the the the the the the the the.", "word " * 500, "Mar'a", "Mara", "Lead", "Coin",
    "水 門", "You <b>want</b> it all, now.", "You want: a, [b] and *c* & d.", "Yes", "Key", "Finish", "Off",
]  # fmt: skip
AWKWARD = """
    then of from two second north take say not light seal watch exchange lock pass head call drink pay fight pocket
    key keys door gate chest box note coin coins market hall room way exit me mara mara's rest sea-wall café old 水
""".split()  # noqa: SIM905


def reply_to(prompt, seed):
    """It is no model: made-up words, in the shape that was asked for."""
    dice = random.Random(seed)
    words = ["".join(dice.choice("bdfgklmnprtv") + dice.choice("aiou") for _ in range(3)) for _ in range(8)]
    if "sentence" in prompt or "spoken line" in prompt:
        return f"You want {' '.join(words)}. And then it rambles on until it is cut"
    return words[0].title() if "first name" in prompt else f"{words[0]} {words[1]}".title()


def awkward_name(dice):
    """Made of the words that commands are made of."""
    return " ".join(dice.choices(AWKWARD, k=dice.choice((1, 2, 2, 3)))).title().replace("'S", "'s")


class Scribe:
    def __init__(self, junk=0.0, fails_at=None, awkward=False):
        self.junk, self.fails_at, self.awkward, self.asked = junk, fails_at, awkward, 0

    async def text(self, request, calls):
        self.asked += 1
        if self.asked == self.fails_at:
            raise ModelError("model_down", "The model server can't be reached.")
        dice = random.Random(-request.seed - 1)
        reply = reply_to(request.messages[0].content, request.seed)
        if dice.random() < self.junk:
            return dice.choice(JUNK)
        return awkward_name(dice) if self.awkward and "." not in reply else reply

    def at(self, settings, folder):
        @asynccontextmanager
        async def connect(_):
            yield self

        return Generator(settings, connect, folder, lambda line: None)


def files(folder):
    return {path.relative_to(folder): path.read_text() for path in folder.rglob("*.md")}


async def walk(table, name):
    """By the shortest way, which the player finds by trying the exits that they are shown."""
    state = table.state
    paths = [[state.things[table.player].place]]
    for path in paths:
        if state.things[path[-1]].name == name:
            return "\n".join([(await table.play(f"go to {state.things[id].name}")).text for id in path[1:]])
        beyond = (state.things[id].far_end(path[-1]) for id in state.routes[path[-1]])
        paths += [[*path, id] for id in beyond if id not in path]
    raise AssertionError(f"There is no way to {name}.")


async def follow_the_clues(table, hook):
    """Knows nothing of the plot but what the player is told."""
    prize, sanctum, deed, goal = re.search(rf"get {IT} out of {IT}, and (bring|use) it \w+ {IT}\.", hook).groups()
    keeper, lair = re.search(f"locked, and (.+?), at {IT}, knows", hook).groups()
    clue = await walk(table, lair)
    if note := re.search(r"has left the (.+?) lying", clue):
        clue = (await table.play(f"read the {note[1]}")).text
    box, cache = re.search(rf" in the (\w+ \w+) at {IT}\.", clue).groups()
    await walk(table, cache)
    await table.play(f"open the {box}")
    if lost := re.search(r"give it for the (.+?),", clue):
        await table.play(f"take the {lost[1]}")
        await walk(table, lair)
        await table.play(f"give the {lost[1]} to {keeper}")
    elif price := re.search(r"sells the (.+?) for (\d+) coins", clue):
        await table.play(f"take {price[2]} coins")
        await walk(table, lair)
        await table.play(f"buy the {price[1]} from {keeper}")
    else:
        await table.play(f"take the {re.search('says that the (.+?) is in', clue)[1]}")
    await walk(table, sanctum)
    await table.play(f"take the {prize}")
    told = await walk(table, goal)
    return (await table.play(f"use the {prize}")).text if deed == "use" else told


def seed_for(way, *, brings):
    plans = ((seed, plan_for(random.Random(f"{seed} chapter-1"), small=False, has_coins=True)) for seed in range(99))
    return next(seed for seed, plan in plans if plan.way == way and (plan.altar is None) == brings)


@pytest.mark.parametrize("overrides", [{"play": {"narration": False, "max_reactions": 0}}], indirect=True)
class TestPlaying:
    @pytest.mark.parametrize(("way", "brings"), [("favour", True), ("price", False), ("hidden", True)])
    async def test_a_player_who_follows_the_clues_reaches_the_end(self, settings, models, tmp_path, way, brings):
        await Scribe().at(settings, tmp_path / "pack").begin(PREMISE, seed_for(way, brings=brings), "standard", 1)
        async with local_table(settings, models, load_pack(str(tmp_path / "pack"))) as table:
            assert "You have done what" in await follow_the_clues(table, (await table.history()).text)
            assert table.state.phase == "ended"

    @pytest.mark.parametrize("seed", range(int(os.environ.get("GENERATING_SEEDS", 4))))
    async def test_it_can_be_finished_whatever_the_model_calls_things(self, settings, models, tmp_path, seed):
        await Scribe(junk=0.2, awkward=True).at(settings, tmp_path / "pack").begin(PREMISE, seed, "standard", 1)
        async with local_table(settings, models, load_pack(str(tmp_path / "pack"))) as table:
            await follow_the_clues(table, (await table.history()).text)
            assert table.state.phase == "ended", (await table.history()).text

    async def test_a_side_quest_and_a_later_chapter_come_into_a_running_world(self, settings, models, tmp_path):
        async def update():
            edition = edition_of(load_pack(str(folder)))
            done = await table.worlds.update(WORLD, edition, (await table.worlds.update(WORLD, edition, None)).token)
            assert (done.applied, done.left) == (True, ())
            return (await table.news()).text

        generator = Scribe().at(settings, folder := tmp_path / "pack")
        await generator.begin(PREMISE, 5, "standard", 2)
        async with local_table(settings, models, load_pack(str(folder))) as table:
            assert "Here ends" in await follow_the_clues(table, (await table.history()).text)
            before, known = files(folder), set(table.state.things)
            await generator.extend("a missing ferry", None)
            await update()
            first = next(
                each
                for id, each in table.state.things.items()
                if id not in known and isinstance(each, Route) and known & {*each.ends}
            )
            (there,) = (table.state.things[id].name for id in first.ends if id not in known)
            assert "Here ends" in await follow_the_clues(table, await walk(table, there))
            await generator.extend(None, None)
            there = re.search(r" to the (.+?) is open", await update())[1]
            await follow_the_clues(table, await walk(table, there))
            assert table.state.phase == "ended"
            table.journal.verify()
        assert before.items() < files(folder).items()
        with pytest.raises(UserError, match="Every chapter"):
            await generator.extend(None, None)
        campaign = folder / "campaign.md"
        campaign.write_text(campaign.read_text().replace("\nplayer:", "\n- id: chapter-3\nplayer:"))
        with pytest.raises(UserError, match=r"finish\.md ends the story before chapter 3"):
            await generator.extend(None, None)


@pytest.mark.parametrize("listed", ["", "side_quests: [eels]\n"])
async def test_a_side_quest_fits_a_pack_in_the_common_shape(settings, tmp_path, listed):
    campaign = shutil.copytree(MILL.with_name("heron-weir"), folder := tmp_path / "pack") / "campaign.md"
    campaign.write_text(campaign.read_text().replace("chapters:", f"{listed}chapters:"))
    before = check_pack(str(folder), settings.data_dir)
    await Scribe().at(settings, folder).extend("a missing ferry", 1)
    after = check_pack(str(folder), settings.data_dir)
    assert (after.places, after.problems, after.start) == (before.places + 4, before.problems, before.start)


@pytest.mark.parametrize("seed", range(4))
async def test_a_pack_passes_the_check_though_the_model_writes_much_junk(settings, tmp_path, seed):
    generator = Scribe(junk=0.55).at(settings, tmp_path / "pack")
    await generator.begin("--- {actor}: a 'heist' #1\n水", seed, "family_friendly", 3)
    report, pack = check_pack(str(tmp_path / "pack"), settings.data_dir), edition_of(load_pack(str(tmp_path / "pack")))
    assert report.problems == ()
    assert (report.places >= 6, report.subjects, report.encounters >= 3) == (True, 4, True)
    people = {id for id, each in pack.things.items() if getattr(each, "controller", "") == "persona"}
    assert people <= {goal.who for goal in pack.goals.values()}
    assert people == {pack.knowers[id][0] for id, fact in pack.facts.items() if fact.secret}
    assert all(each.description for each in pack.things.values() if isinstance(each, Place))
    assert not re.search("Gandalf|Wax|<b>", "".join(files(tmp_path / "pack").values()))


def test_every_map_is_connected_and_only_the_prize_is_behind_the_lock():
    plans = [plan_for(random.Random(seed), small=seed % 4 == 0, has_coins=True) for seed in range(200)]
    for plan in plans:
        last = len(plan.sites) - 1
        assert all(site.links and all(link.to < at for link in site.links) for at, site in enumerate(plan.sites) if at)
        assert len(plan.sites[last].links) == 1
        assert last not in (plan.cache, plan.altar, plan.figures[1].at)
    assert len({plan.sites for plan in plans}) == len(plans)


async def test_an_interrupted_pack_resumes_where_it_stopped(settings, tmp_path):
    await (whole := Scribe()).at(settings, tmp_path / "whole").begin(PREMISE, 3, "standard", 3)
    with pytest.raises(UserError, match=r"can't be reached.*same command"):
        await Scribe(fails_at=21).at(settings, tmp_path / "cut").begin(PREMISE, 3, "standard", 3)
    assert files(tmp_path / "cut") == {}
    with pytest.raises(UserError, match="unfinished pack"):
        await Scribe().at(settings, tmp_path / "cut").begin("another story", None, "standard", 3)
    await (rest := Scribe()).at(settings, tmp_path / "cut").begin(PREMISE, None, "standard", 3)
    assert (files(tmp_path / "cut"), rest.asked) == (files(tmp_path / "whole"), whole.asked - 20)
    with pytest.raises(UserError, match="nothing is overwritten"):
        await Scribe().at(settings, tmp_path / "cut").begin(PREMISE, 3, "standard", 3)


async def test_a_model_that_writes_nothing_usable_gives_no_pack(settings, tmp_path):
    with pytest.raises(UserError, match="wrote nothing usable"):
        await Scribe(junk=1).at(settings, tmp_path / "pack").begin(PREMISE, 1, "standard", 3)
    assert files(tmp_path / "pack") == {}


@pytest.mark.parametrize(
    ("kind", "reply", "name"),
    [
        ("place", '**"The Sunken Exchange"** - a hall where brokers meet', "Sunken Exchange"),
        ("place", "Sure! Here is a name:\n\n1. Eel Stairs\n2. Low Bridge", "Eel Stairs"),
        ("thing", "Object: A Pearl Astrolabe.", "pearl astrolabe"),
        ("person", "Oda is a good name.", "Oda"),
        ("place", "Markets", None),
        ("place", "Salt and Iron", None),
        ("thing", "Eye of the Eel", "eye of the eel"),
        ("place", "Hogwarts Hall", None),
        ("place", "Honey Market", None),
        ("role", "A person who dives for the things that were lost", None),
    ],
)
def test_a_name_is_cut_out_of_a_reply_or_refused(kind, reply, name):
    assert Vetting(PREMISE, ["Fish Market"]).name(kind, reply) == name


def test_nothing_of_the_examples_gets_through_and_nothing_twice():
    vetting = Vetting(PREMISE, [])
    for kind, question in questions().questions.items():
        for answer in (each.answer for each in question.examples if each.answer != "cook"):
            assert not (vetting.sentences(kind, answer, "") if answer[-1] == "." else vetting.name(kind, answer))
    said = "Green water laps at the stairs. A bell"
    assert [vetting.sentences("scene", said, "") for _ in range(2)] == ["Green water laps at the stairs.", None]
    assert Vetting("a honey heist", []).name("place", "Honey Market") == "Honey Market"


async def test_the_command_says_what_the_model_did_not_write(settings, standin, tmp_path):
    async def reply(body):
        return "" if "precious object" in text_of(body) else reply_to(body["messages"][0]["content"], body["seed"])

    async def command(*arguments):
        arguments = ["pack", *arguments, "--model-url", standin.url, "--data-dir", str(settings.data_dir)]
        return await asyncio.to_thread(CliRunner().invoke, app, arguments)

    standin.will("rule", web.Response(status=401), *[reply] * 200)
    generate = ["generate", PREMISE, "--out", str(tmp_path / "pack"), "--tier", "family_friendly"]
    assert isinstance((await command(*generate)).exception, UserError)
    assert "the prize (“prize” is a placeholder)" in (await command(*generate)).stdout
    assert "- the prize (" in (tmp_path / "pack/to-write/chapter-1.md").read_text()
    assert load_pack(str(tmp_path / "pack")).campaign.governance.maturity_tier == "family_friendly"
    assert "world update" in (await command("extend", str(tmp_path / "pack"))).stdout
    assert check_pack(str(tmp_path / "pack"), settings.data_dir).problems == ()


@pytest.mark.parametrize(
    ("reply", "fits"),
    [("A hunched woman with grey hair.", False), ("His coat is long and blue.", True), ("Tall, in a blue coat.", True)],
)
def test_a_description_agrees_with_its_person_s_pronoun(reply, fits):
    given = "Story: a lady's revenge\nDescribe an old man, a porter."
    assert Vetting("", []).sentences("looks", reply, given) == (reply if fits else None)
