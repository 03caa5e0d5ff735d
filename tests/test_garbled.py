"""Whatever reads a frame, a request, a model's reply or a host's file gives a clear error for a spoiled one."""

import asyncio
import base64
import contextlib
import json
import logging
from importlib.resources import files
from random import Random

import pytest
from websockets.asyncio.client import connect

from tablestage.config.errors import UserError
from tablestage.config.loading import load_settings
from tablestage.config.logs import configure_logs
from tablestage.gateway.hosting import cpus_reserved
from tablestage.gateway.throttle import Throttle
from tablestage.inference.chunks import ChunkReader
from tablestage.inference.complaints import Complaint
from tablestage.inference.dialect import Dialect
from tablestage.inference.images.workflows import Workflow
from tablestage.inference.requests import Call, ModelError
from tablestage.inference.speech.jobs import Transcript
from tablestage.inference.speech.transcriber import Transcriber
from tablestage.runtime.store.roster import HOST
from tests.garbling import ODD, garbled, rounds, spoiled, torn
from tests.listeners import OPERATOR_TOKEN, frame, listening, until
from tests.table import WORLD

SAMPLES = base64.b64encode(bytes(3200)).decode()
PAYLOADS = {
    "narrative.player_input": {"text": "/time", "token": None, "voice": False},
    "character.create": {"name": "Ash", "description": "Tall.", "pronoun": "she", "ready_made": None, "library": None},
    "safety.flag": {"topic": None, "turn": 1},
    "log.request": {"before": 9, "search": "mill"},
    "roll.reveal": {"number": 0},
    "token.move_request": {"x": 1, "y": 1, "token": "", "dash": False},
}
RECORDING = {
    "audio.start": {"recording": "r", "sample_rate": 16000, "encoding": "pcm_s16le", "channels": 1, "language": "en"},
    "audio.chunk": {"recording": "r", "index": 0, "data": SAMPLES},
    "audio.end": {"recording": "r", "chunks": 1, "token": None, "correct_first": True},
}
REQUESTS = [
    {"type": "hello", "capabilities": ["go"], "protocol": "tablestage-player/1", "session": None, "scope": "actor"},
    {"type": "observe", "since": 0, "subject": None},
    {"type": "act", "message_id": "a", "based_on": 1, "prose": "/time", "answers": None},
    {"type": "act", "based_on": 1, "affordance": {"verb": "drop", "roles": {"item": "coin"}, "counts": {"item": 1}}},
    {"type": "act", "based_on": 1, "affordance": {"verb": "say", "text": "Hm.", "targets": [], "minutes": 1}},
    {"type": "wait", "until": "event", "since": 0, "action_id": "a", "seconds": 0},
    {"type": "action_status", "action_id": "a"},
    {"type": "release", "action_id": "a"},
]
TABLE = f"api/worlds/{WORLD}"
OPERATOR_CALLS = [
    ("PATCH", f"{TABLE}/campaign", {"maturity_tier": "mature", "image_maturity_tier": "", "lines": ["eels"]}),
    ("PUT", f"{TABLE}/password", {"password": None}),
    ("POST", f"{TABLE}/invites", {"role": "player", "hours": 1, "uses": 1}),
    ("PATCH", f"{TABLE}/people/{HOST}", {"kicked": False, "may_host": True}),
    ("POST", f"{TABLE}/forks", {"at": 99, "to": "twin"}),
    ("POST", f"{TABLE}/corrections/fact", {"fact": "x", "text": "So.", "about": ["a"], "cover": "", "reason": ""}),
    ("POST", f"{TABLE}/corrections/persona", {"who": "x", "role": "cook", "goals": {"x": "Rest."}}),
    ("POST", f"{TABLE}/corrections/goods", {"holder": "x", "goods": "coin", "was": 0, "count": 1}),
    ("POST", f"{TABLE}/agents", {"name": "Bot", "ready_made": "Nobody", "director": ""}),
    ("POST", f"{TABLE}/draft/revise", {"claims": ["1"], "text": "So.", "count": 1}),
    ("PUT", "api/reviews/x", {"status": "rejected", "comment": "No."}),
    ("POST", "api/models", {"action": "add", "name": "main", "model": "a/b"}),
    ("POST", "dev", {"verb": "dev.inspect_state", "world": WORLD, "parts": ["clock"]}),
    ("POST", "dev", {"verb": "dev.inspect_turn", "world": WORLD, "turn": 1}),
    ("POST", "dev", {"verb": "dev.move_subject", "world": WORLD, "subject": "Ada", "to": "nowhere"}),
]
PLAYER_CALLS = [
    ("POST", "api/sign-in/invite", {"invite": "x"}),
    ("POST", "api/sign-in/password", {"table": WORLD, "password": "x"}),
    ("POST", "api/preview", {"table": WORLD, "invite": "x"}),
    ("POST", "api/tables", {"pack": "nowhere", "name": "twin"}),
    ("POST", "api/draft/answer", {"step": 0, "option": "x"}),
    ("POST", "api/draft/back", {"step": 0}),
    ("POST", "api/draft/finish", {"name": "Ash", "voice": "low"}),
]
SETTINGS = {
    "model_url": "http://127.0.0.1:8000/v1",
    "image_url": "http://127.0.0.1:8188",
    "engine_url": "127.0.0.1:50051",
    "public_url": "https://games.example.org",
    "model_key": "secret",
    "cache_dir": "cache",
    "listen": "::1",
    "port": 1,
    "stop_seconds": 1,
    "lanes": {"persona": {"timeout": 9, "template": "t", "fallback": {"url": "http://127.0.0.1:8"}, "extra": {"a": 1}}},
    "shares": {"persona": {"cpus": 0.5}},
    "vllm": {"python": "python", "servers": {"main": {"gpus": 1, "args": ["--a"]}}},
    "gateways": [{"port": 2, "node": "127.0.0.2"}],
    "cluster": {"address": "127.0.0.2:6380"},
}


class Deaf:
    def recognise(self, job, unwanted):
        return Transcript("", None)


@pytest.fixture
async def host(table, tmp_path, monkeypatch, caplog):
    """It fails the test if anything is logged as an error."""
    monkeypatch.setattr(Throttle, "allows", lambda *_: True)
    configure_logs("error", log := tmp_path / "errors.log")
    async with listening(table, speech=Transcriber(table.settings, lambda *_: Deaf())) as listeners:
        yield listeners
        await table.settled()
    assert log.read_text() == ""
    assert [each.message for each in caplog.get_records("call") if each.levelno >= logging.ERROR] == []


async def test_a_player_s_frames(host):
    chance, codes = Random(1), set()
    async with host.socket() as socket:
        for _ in rounds(40):
            kinds = RECORDING if chance.random() < 0.3 else dict([chance.choice([*PAYLOADS.items()])])
            victim = chance.choice([*kinds])
            for type, payload in kinds.items():
                whole = {"type": type, "payload": payload} | chance.choice([{}, {}, {"message_id": "m", "turn": 1}])
                await socket.send(spoiled(whole, chance) if type == victim else json.dumps(whole))
            await socket.send(frame("log.request", search="the last of the round"))
            while (seen := (await until(socket, None))[0])["payload"].get("search") != "the last of the round":
                codes.add(seen["payload"].get("code"))
    assert "malformed_frame" in codes and not codes & {"not_stored", "turn_failed", "speech_failed"}


async def test_an_agent_s_requests(host):
    chance, codes = Random(2), set()
    link = (await host.operator("POST", f"worlds/{WORLD}/agents", {"name": "Bot"}))[1]["link"]
    async with connect(f"ws://127.0.0.1:{host.site.port}/ws/agent?token={link.split('=')[1]}", proxy=None) as socket:
        for _ in rounds(15):
            for data in ('{"type": "hello"}', '{"type": "observe"}', *[None] * 3):
                request = chance.choice(REQUESTS)
                await socket.send(data or spoiled(request, chance))
                with contextlib.suppress(TimeoutError):  # A wait that has lost its `seconds` takes thirty.
                    reply = json.loads(await asyncio.wait_for(socket.recv(), 0.5 if request["type"] == "wait" else 60))
                    codes.add(reply.get("code"))
    assert "malformed" in codes and "host_failed" not in codes


@pytest.mark.parametrize("overrides", [{"dev": True}], indirect=True)
async def test_the_bodies_of_both_listeners(host):
    chance, faults = Random(3), {}
    calls = [(host.panel.url, OPERATOR_TOKEN, *each) for each in OPERATOR_CALLS]
    calls += [(host.site.url, host.key, *each) for each in PLAYER_CALLS]
    for _ in rounds(3):
        for site, key, method, path, body in calls:
            headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
            data = spoiled(body, chance)
            async with host.http.request(method, f"{site}/{path}", data=data, headers=headers) as response:
                if not response.ok and (
                    response.status >= 500 or not isinstance((await response.json())["detail"], str)
                ):
                    faults.setdefault(path, []).append(data[:200])
    assert faults == {}


def test_a_model_s_stream():
    chance, outcomes = Random(4), set()
    usage = {"prompt_tokens": 9, "completion_tokens": 1, "prompt_tokens_details": {"cached_tokens": 8}}
    chunks = [
        {"choices": [{"delta": {"content": "Hi", "reasoning": None}, "finish_reason": None}], "error": None},
        {"choices": [], "timings": {"prompt_n": 1, "cache_n": 8, "predicted_n": 1}},
        {"choices": [{"delta": {}, "finish_reason": "stop"}], "usage": usage},
    ]
    for _ in rounds(500):
        victim = chance.choice(chunks)
        data = b"".join(
            b"data: %s\n\n" % (spoiled(each, chance) if each is victim else json.dumps(each).encode())
            for each in chunks
        )
        reader, cut = ChunkReader(call := Call("persona", 0)), chance.randrange(len(data))
        try:
            text = reader.feed(data[:cut]) + reader.feed(data[cut:]) + reader.finish()
        except (ModelError, Complaint, ValueError):  # The client words each of these for the player.
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert text.encode() == call.reply.encode()
            assert all(
                0 <= (each or 0) < 2**31 for each in (call.prompt_tokens, call.cached_tokens, call.output_tokens)
            )
    assert outcomes == {"refused", "read"}


def test_a_model_server_s_complaints():
    chance = Random(5)
    body = {"error": {"message": "Unsupported: 'seed'", "type": "invalid", "param": "seed", "code": 400}}
    headers = {"Retry-After": "Tue, 29 Dec 2026 08:00:09 GMT", "Date": "Tue, 29 Dec 2026 08:00:00 GMT"}
    for _ in rounds(500):
        name = chance.choice([*headers, "retry-after-ms"])
        odd = torn(headers.get(name, "1500").encode(), chance).decode("latin-1")
        complaint = Complaint.of_body(chance.choice([400, 429, 503]), spoiled(body, chance), headers | {name: odd})
        assert str(complaint.worded()).startswith("The model server answered with HTTP")
        assert (complaint.wait(0) or 0) >= 0
        assert Dialect().after(complaint, {"seed": 1}).left_out <= {"seed"}


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml, value))}]"
    return str(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def test_a_settings_file(tmp_path):
    chance, file, loaded = Random(6), tmp_path / "settings.toml", 0
    odd = [each for each in ODD if "ud800" not in ascii(each) and "None" not in ascii(each)]
    for _ in rounds(25):
        key = chance.choice([*SETTINGS])
        data = f"{key} = {toml(garbled(SETTINGS[key], chance, odd))}".encode()
        file.write_bytes(torn(data, chance) if chance.random() < 0.15 else data)
        try:
            settings = load_settings(file, data_dir=tmp_path)
        except UserError as error:
            assert str(error).isprintable() and len(str(error)) < 500, data
        else:
            loaded += 1
            assert cpus_reserved(settings, 8) < 10**6, data
            assert not settings.model_key or settings.model_key.get_secret_value().isprintable(), data
    assert loaded


def test_a_workflow(tmp_path):
    chance, file, loaded = Random(7), tmp_path / "workflow.json", 0
    nodes = json.loads(files("tablestage.inference.images").joinpath("workflow.json").read_text())
    for _ in rounds(40):
        file.write_bytes(spoiled(nodes, chance))
        with contextlib.suppress(UserError):
            workflow = Workflow(file)
            assert "a mill" in json.dumps(workflow.filled(dict.fromkeys(workflow.blanks, "a mill")))
            loaded += 1
    assert loaded
