"""The AsyncAPI file."""

import json
import shutil
import subprocess
from contextlib import AsyncExitStack

import jsonschema
import pytest

from tablestage.proto import messages as m
from tablestage.proto.asyncapi import document
from tablestage.proto.rolls import Rolls
from tests.easels import Easel
from tests.hosts import ROOT
from tests.listeners import until

FILE = ROOT / "proto/asyncapi.json"
PARSER = ROOT / "tests/asyncapi"


@pytest.fixture
async def overrides():
    async with Easel().serving() as easel:
        yield {"image_url": easel.url, "images": {"width": 64, "height": 64}}


def problems(frame, operation):
    contract = json.loads(FILE.read_text())
    reference = f"#/channels/table/messages/{frame['type']}"
    assert {"$ref": reference} in contract["operations"][operation]["messages"]
    return [
        each.message
        for each in jsonschema.Draft7Validator(contract | {"$ref": f"{reference}/payload"}).iter_errors(frame)
    ]


def test_the_file_is_what_the_models_generate():
    assert json.loads(FILE.read_text()) == document(), "Run: make contract"


@pytest.mark.skipif(not shutil.which("npm"), reason="needs Node.js")
def test_the_official_parser_accepts_it():
    if not (PARSER / "node_modules").exists():
        subprocess.run(["npm", "ci", "--silent", "--ignore-scripts"], cwd=PARSER, check=True)

    def complaints(text):
        return json.loads(subprocess.check_output(["node", "check.mjs"], input=text, text=True, cwd=PARSER))

    assert complaints(FILE.read_text()) == []
    assert complaints(FILE.read_text().replace('"action": "send"', '"action": "shout"'))


async def test_real_traffic_of_every_kind_fits_it(host, table, standin):
    sent, received = [], []
    async with AsyncExitStack() as stack:
        socket = await stack.enter_async_context(host.socket(await host.admitted(), "&view=true&reveal=true&map=true"))

        async def exchange(payload, ends="turn.closed"):
            sent.append(m.Frame.of(payload, sender_id="player").model_dump(mode="json"))
            await socket.send(json.dumps(sent[-1]))
            received.extend(await until(socket, ends))

        await exchange(m.CreateCharacter(name="Ash"), "character.view")
        standin.delay = 0.05
        await exchange(m.PlayerInput(text="/roll 2d6"), "roll.pending")
        await exchange(m.RollReveal(number=received[-1]["payload"]["number"]))
        await exchange(m.PlayerInput(text="/rules attack"))
        for text in ("give a coin", "Ada, hello", "take the millstone", "/ooc hello", "/time", "a" * 4001):
            await exchange(m.PlayerInput(text=text))
        await exchange(m.PlayerInput(text="I search the cobbles"), "roll.pending")
        await exchange(m.RollReveal(number=received[-1]["payload"]["number"]), "turn.narrated")
        while not {"image.scene", "character.sheet"} <= {each["type"] for each in received}:
            received.extend(await until(socket, None))
        await exchange(m.MoveRequest(x=1, y=1))
        await exchange(m.SafetyFlag(topic="eels"), "safety.interrupted")
        await exchange(m.PageRequest(), "log.page")
    assert {each["type"] for each in sent + received} == {
        kind.type for kind in (*m.FROM_PLAYER, *m.FROM_HOST) if "audio." not in kind.type
    }  # test_voice.py has those.
    assert [problem for each in sent for problem in problems(each, "fromPlayer")] == []
    assert [problem for each in received for problem in problems(each, "toPlayer")] == []
    assert problems(received[0] | {"payload": {"title": 7}}, "toPlayer")


async def test_a_player_downloads_their_own_rolls(host, table):
    await table.play("/roll 2d6")
    status, export = await host.player("GET", "tables/test/rolls", key=host.key)
    assert (status, [len(each.dice) for each in Rolls.model_validate(export).rolls]) == (200, [2])
    assert (await host.player("GET", "tables/test/rolls"))[0] == 401
    assert (await host.player("GET", "tables/test/rolls", key=await host.admitted()))[0] == 409
