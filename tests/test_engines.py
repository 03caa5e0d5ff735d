"""The seam: an engine that is down or wrong changes nothing, and a tool is held to a ruling's caps."""

import json
from importlib.metadata import EntryPoint

import pytest

from tablestage.config.errors import UserError
from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.play.table.reports import report
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.rules import tools
from tablestage.runtime.rules.serving import EngineServer
from tablestage.runtime.rules.srd.engine import SrdEngine
from tablestage.runtime.rules.starter import StarterEngine
from tablestage.runtime.store.shelf import Shelf
from tests.engines import address_of, served
from tests.fights import arena
from tests.table import WORLD, local_table


def on(settings, url):
    return settings.model_copy(update={"engine_url": url})


def _loaded(outcome):
    outcome.rolls[0].dice[0].value = outcome.rolls[0].dice[0].value % 6 + 1


SPOILERS = {
    "are not those that were drawn": _loaded,
    "doesn't add up": lambda outcome: setattr(outcome.rolls[0], "total", 99),
    "someone who isn't there": lambda outcome: setattr(outcome.changes[0], "id", "#999"),
    "JSON": lambda outcome: setattr(outcome.changes[0], "sheet_json", "{"),
    "own schema": lambda outcome: setattr(outcome.changes[0], "sheet_json", '{"health": "lots"}'),
    "state": lambda outcome: outcome.changes[0].ClearField("status"),
    "isn't carried": lambda outcome: outcome.items.add(holder=outcome.rolls[0].roller, item=pb.Item(id="#1", count=99)),
    "over a day": lambda outcome: setattr(outcome, "minutes", 10**6),
    "UNKNOWN": lambda outcome: 1 / 0,
}


@pytest.mark.parametrize("says", SPOILERS)
async def test_an_engine_that_answers_nonsense_changes_nothing(settings, models, pack, says):
    class Spoilt(StarterEngine):
        def Attack(self, request):
            SPOILERS[says](outcome := super().Attack(request))
            return outcome

    with served(Spoilt()) as address:
        async with local_table(on(settings, address.url), models, pack) as table:
            digest, played = table.journal.digest, await table.play("attack Bo")
            assert (played.status, table.journal.digest) == ("refused", digest)
            assert says in played.text


async def test_while_the_engine_is_down_talk_goes_on_and_a_fight_waits(settings, models, pack):
    server = EngineServer(StarterEngine())
    async with local_table(on(settings, address := f"127.0.0.1:{server.port}"), models, pack) as table:
        table.rules.engine._patience = 0.5
        await table.play("attack Bo")
        server.stop()
        digest = table.journal.digest
        for line in ("attack Bo", "I search the cobbles"):
            played = await table.play(line)
            assert (played.status, "doesn't answer. Nothing has changed." in played.text) == ("refused", True)
        assert table.journal.digest == digest
        assert (await table.play("Ada, hello")).replies
        assert "The fight waits" in (await table.play("wait")).text

        server = EngineServer(StarterEngine(), address)
        while "your turn" not in (await table.play('"Well?"')).text and table.state.fights:
            pass
        server.stop()
    store = Shelf(settings.data_dir).open(WORLD)  # Replay needs no engine.
    assert "rolls verified" in report(Table(store, WORLD), "verify")
    store.close()


async def test_a_world_stays_with_the_engine_that_made_its_sheets(settings, models, pack):
    async with local_table(settings, models, pack) as table:
        await table.play("I search the cobbles")
    async with local_table(on(settings, address_of(SrdEngine)), models, pack) as table:
        assert "under the rules '2d6'" in (await table.play("attack Bo")).text


async def test_the_lookup_answers_its_asker_alone_and_is_logged(settings, models, standin):
    async with arena(settings, models) as table:
        (result,) = (await table.kit.play("/rules prone")).of("tool.result")
        assert (result["tool"], "advantage" in result["text"]) == ("rules lookup", True)
        assert not (await table.ash.news()).of("tool.result")
        assert 'rules lookup({"words": "prone"})' in [each["reason"] for each in await table.worlds.audit(WORLD, None)]
        assert standin.requests == []


async def until_a_tool_answers(player, line):
    for _ in range(12):
        if (played := await player.play(line)).of("tool.result"):
            return played
    raise AssertionError(played.text)


async def test_generators_are_seeded_capped_and_seen_by_those_there(settings, models):
    async def found(folder):
        async with arena(settings.model_copy(update={"data_dir": settings.data_dir / folder}), models) as table:
            results = (await until_a_tool_answers(table.kit, "I search for treasure")).of("tool.result")
            assert (await table.ash.news()).of("tool.result") == results
            for _ in range(6):
                await table.kit.play("I search for treasure")
            assert 0 < table.state.ruled.goods <= table.state.campaign.rulings.days_wage
            await until_a_tool_answers(table.kit, "I try to hunt for wild beasts")
            made = [each for each in table.state.things.values() if each.invented and each.kind == "subject"]
            assert made
            assert all(each.hostile and each.controller == "rule" and each.standing for each in made)
            return results, table.journal.digest

    assert await found("a") == await found("b")


class Omens:
    result = pb.ToolResult(text="A crow.")

    async def tools(self):
        return [pb.Tool(name="omens", description="see an omen", cues=["omen"])]

    async def call(self, request):
        return self.result


def install(monkeypatch, target):
    monkeypatch.setattr(tools, "entry_points", lambda group: [EntryPoint("omens", target, group)])


@pytest.mark.parametrize(
    ("result", "says"),
    [
        (pb.ToolResult(text="A crow.", items=[pb.Item(name="feather", count=1)]), "A crow."),
        (pb.ToolResult(items=[pb.Item(name="crown", count=1, value=5)]), "more than a ruling can do"),
        (pb.ToolResult(characters=[pb.Character(name="crow", creature=True)] * 4), "more than a ruling can do"),
        (pb.ToolResult(characters=[pb.Character(name="crow", sheet_json='{"health": "x"}')]), "is not valid"),
        ("no result", "The tool “omens” failed"),
    ],
)
async def test_a_host_s_own_tool_passes_the_same_gates(settings, models, pack, monkeypatch, result, says):
    install(monkeypatch, "tests.test_engines:Omens")
    monkeypatch.setattr(Omens, "result", result)
    async with local_table(settings, models, pack) as table:
        made = table.state.made
        assert says in (await table.play("I try to divine an omen")).text
        assert table.state.made - made == (says == "A crow.")
        logged = json.dumps(await table.worlds.audit(WORLD, None))
        assert "omens(" in logged or says == "is not valid"


def test_a_provider_that_cannot_be_loaded_stops_the_host_with_its_name(monkeypatch):
    install(monkeypatch, "no_such_module:Omens")
    with pytest.raises(UserError, match="'omens' can't be loaded"):
        tools.installed_providers()
