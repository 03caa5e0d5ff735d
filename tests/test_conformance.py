"""The conformance suite catches each way of breaking the contract, and the `engine` commands work."""

import itertools
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tablestage.config.errors import UserError
from tablestage.config.settings import EngineAddress
from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.conformance import audits, characters, play, service
from tablestage.runtime.rules.conformance.suite import CHECKS
from tablestage.runtime.rules.conformance.trial import Failure, Trial
from tablestage.runtime.rules.engine import Engine, EngineError
from tablestage.runtime.rules.serving import EngineServer, Unreadable
from tablestage.runtime.rules.starter import StarterEngine, harm
from tests.engines import failures, running, served

TABLESTAGE = Path(sys.executable).with_name("tablestage")
SOUND = StarterEngine()
CALLS = itertools.count()


def broken(method, spoil):
    """The starter, but `spoil(request, reply)` alters or replaces what one call answers."""
    engine = StarterEngine()

    def answer(request):
        reply = getattr(SOUND, method)(request)
        return other if type(other := spoil(request, reply)) is type(reply) else reply

    setattr(engine, method, answer)
    return engine


def sets(pick=lambda reply: [reply], **fields):
    def spoil(_request, reply):
        for message, (name, value) in itertools.product(pick(reply), fields.items()):
            setattr(message, name, value)

    return spoil


def adds(field, **fields):
    return lambda _request, reply: reply.refusal or getattr(reply, field).add(**fields)


def clears(field):
    return lambda _request, reply: reply.ClearField(field)


def crashes(_request, _reply):
    raise NotImplementedError


def splashes(request, reply):
    for other in request.stage.others if reply.success else ():
        if other.id not in request.targets:
            harm(reply, other, 1)


def loses_what_it_lacks(request, reply):
    reply.items.add(holder=request.stage.actor.id, item=pb.Item(id="r0", name="arrow", count=1))


def loaded_dice(request, _reply):
    request.stage.draws[:2] = [5, 5]
    return SOUND.ResolveCheck(request)


def starts_again(request, reply):
    return SOUND.CreateCharacter(pb.CreationRequest(draws=request.draws)) if reply.HasField("character") else reply


def schema(**keywords):
    return sets(schema_json=json.dumps(keywords))


def lenient():
    def status(stage):
        try:
            return SOUND.GetStatus(stage)
        except Unreadable:
            return pb.Status(standing=pb.Status.ABLE)

    engine = StarterEngine()
    engine.GetStatus = status
    return engine


def generous(**result):
    engine = broken("Describe", sets(lambda reply: reply.tools, lookup=False))
    engine.CallTool = lambda _request: pb.ToolResult(**result)
    return engine


WOLF = SOUND.MakeCreature(pb.CreatureRequest())
DRAFT_7 = "http://json-schema.org/draft-07/schema#"
FAULTS = [
    (service.every_call, broken("EndFight", crashes), "EndFight gave the status UNKNOWN"),
    (service.every_call, broken("GetStatus", clears("standing")), "state"),
    (characters.description, broken("Describe", clears("name")), "no name"),
    (characters.description, broken("Describe", sets(schema_version=2)), "2 here and 1 there"),
    (characters.creatures, broken("MakeCreature", clears("warnings")), "no warning"),
    (characters.creation, broken("CreateCharacter", starts_again), "no character after"),
    (characters.creation, broken("CreateCharacter", clears("refusal")), "takes any answer"),
    (service.tools, generous(items=[pb.Item(name="pebble", count=1)]), "worth 1 on a budget of 0"),
    (service.tools, generous(characters=[WOLF, WOLF]), "2 things where 1"),
    (characters.validation, broken("Validate", clears("errors")), "no error"),
    (characters.round_trip, broken("FromJson", sets(lambda reply: reply.characters, backstory="")), "backstory"),
    (characters.round_trip, broken("ToJson", sets(text="{}")), "schema_version is None"),
    (characters.malformed_documents, broken("FromJson", clears("errors")), "an empty document"),
    (service.foreign_sheets, lenient(), "GetStatus accepted"),
    (service.foreign_effects, broken("ApplyEffect", clears("refusal")), "was accepted"),
    (play.checks, broken("ResolveCheck", sets(refusal="No.")), "Brannoch was refused"),
    (play.listed_actions, broken("ListActions", sets(lambda reply: reply.actions, unavailable="")), "'camp', in a f"),
    (play.listed_actions, broken("ListActions", sets(lambda reply: reply.actions, unavailable="No.")), "was taken"),
    (play.initiative, broken("RollInitiative", lambda _, reply: reply.ranks.pop("s5")), "no rank"),
    (play.fights, broken("StartTurn", sets(spent=True)), "still going"),
    (service.stream, broken("Attack", clears("events")), "no outcome had an event"),
    (audits.receipts, broken("ResolveCheck", loaded_dice), "not those that were drawn"),
    (audits.receipts, broken("Attack", sets(lambda reply: reply.rolls, total=40)), "doesn't add up"),
    (audits.sheets, broken("GetSchema", schema(type="thing")), "schema is invalid"),
    (audits.sheets, broken("GetSchema", schema(**{"$schema": DRAFT_7})), "dialect"),
    (audits.sheets, broken("GetSchema", schema(**{"$ref": "#/$defs/missing"})), r"\$ref"),
    (audits.sheets, broken("Attack", sets(lambda reply: reply.changes, sheet_json="{}")), "breaks the schema"),
    (audits.names, broken("Attack", adds("changes", id="ghost")), "'ghost', who is not on the stage"),
    (audits.bystanders, broken("Attack", splashes), "who was no target"),
    (audits.goods, broken("Attack", loses_what_it_lacks), "more of 'arrow'"),
    (audits.refusals, broken("Cast", sets(spent=True)), "refused, yet set spent"),
    (audits.limits, broken("Attack", sets(minutes=1)), "where 0 is the most"),
    (audits.limits, broken("Attack", adds("events", text="Ow. " * 6000)), "20,000 is the most"),
    (service.statelessness, broken("Attack", lambda _, reply: reply.events.add(text=str(next(CALLS)))), "differently"),
]


async def try_out(address, check, patience=8):
    """Enough play to give an audit something to read, and then one check."""
    trial = Trial(Engine(address), patience=patience)
    try:
        trial.description = await trial.ask("Describe", pb.DescribeRequest())
        if check.__module__ == audits.__name__ or check in (service.stream, service.statelessness):
            await service.every_call(trial)
            for _ in range(6):
                on = await service.duel(trial, 1)
                on.others.add(id="s3", name="the onlooker", sheet_json=WOLF.sheet_json)
                await trial.ask("Attack", pb.ActionRequest(stage=on, targets=["s2"]))
        await check(trial)
    finally:
        await trial.engine.close()


@pytest.mark.parametrize(("check", "engine", "complaint"), FAULTS, ids=[f"{c.__name__}: {m}" for c, _, m in FAULTS])
async def test_a_broken_engine_is_caught(check, engine, complaint):
    with served(engine) as address, pytest.raises((Failure, EngineError), match=complaint):
        await try_out(address, check)


def test_every_check_has_been_seen_to_fail():
    assert {check for check, _, _ in FAULTS} == {check.run for check in CHECKS}


async def test_a_stream_that_ends_or_stays_silent_is_caught(monkeypatch):
    events = EngineServer._events
    monkeypatch.setattr(EngineServer, "_events", lambda *_: iter(()))
    with served(SOUND) as address, pytest.raises(Failure, match="the stream ended"):
        await try_out(address, service.stream)
    monkeypatch.setattr(EngineServer, "_events", lambda *call: (each for each in events(*call) if not each.text))
    with served(SOUND) as address, pytest.raises(Failure, match="never came"):
        await try_out(address, service.stream, patience=2)


async def test_an_engine_that_answers_nothing_but_blanks_gets_verdicts_and_no_crash():
    class Blank:
        def __getattr__(self, name):
            reply = pb.DESCRIPTOR.services_by_name["SystemEngine"].methods_by_name[name].output_type.name
            return lambda _request: getattr(pb, reply)()

    with served(Blank()) as address:
        assert len(await failures(address)) > 10


async def test_an_engine_that_is_off_or_locked_is_one_error():
    with served(SOUND, key="sesame") as address, pytest.raises(UserError, match="wants its key"):
        await failures(EngineAddress(url=address.url))
    with socket.socket() as deaf, pytest.raises(UserError, match="No engine answers"):
        deaf.bind(("127.0.0.1", 0))
        await failures(EngineAddress(url=f"127.0.0.1:{deaf.getsockname()[1]}"), patience=0.1)


def tablestage(*words, **options):
    return subprocess.run([TABLESTAGE, "engine", *words], capture_output=True, text=True, **options)


def test_the_bundled_engine_conforms():
    done = tablestage("check")
    assert done.stdout.splitlines() == [f"ok   {check.claim}" for check in CHECKS]
    assert done.returncode == 0


def test_a_failure_is_one_line_with_its_mend_and_a_non_zero_exit():
    with served(broken("Cast", sets(minutes=5000))) as address:
        done = tablestage("check", address.url)
    lines = done.stdout.splitlines()
    assert (done.returncode, len(lines)) == (1, len(CHECKS))
    assert lines[-2].startswith("FAIL time and text keep to their limits: Cast")
    assert lines[-2].endswith("Pass no time in a fight, and keep events short.")


def test_a_mistyped_address_gets_one_line():
    done = tablestage("check", "localhost")
    assert done.returncode == 1
    assert done.stderr == "tablestage: 'localhost' is not an engine's address. Give one such as 127.0.0.1:50051.\n"


def test_a_served_engine_stays_on_loopback_keeps_its_key_and_can_be_checked_and_watched():
    environment = os.environ | {"TABLESTAGE_ENGINE_KEY": "sesame", "TABLESTAGE_LISTEN": "127.0.0.2"}
    with running(TABLESTAGE, "engine", "serve", "2d6", "--port", "0", env=environment) as server:
        url = server.stdout.readline().strip()
        assert url.startswith("grpc://127.0.0.1:")
        assert "wants its key" in tablestage("events", url).stderr
        with running(TABLESTAGE, "engine", "events", url, env=environment, stderr=subprocess.PIPE) as watcher:
            assert watcher.stderr.readline() == f"Listening to {url}\n"
            assert tablestage("check", url, env=environment).returncode == 0
            assert json.loads(watcher.stdout.readline()).keys() == {"kind", "subject", "text"}
