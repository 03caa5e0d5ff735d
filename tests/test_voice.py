"""Push to talk over the socket, with a recogniser that spells out its samples. The real one is in a browser test."""

import asyncio
import base64
import json
import threading

import pytest

from tablestage.config.errors import UserError
from tablestage.config.loading import load_settings
from tablestage.config.settings import Share
from tablestage.gateway.players import hearing
from tablestage.inference.speech.jobs import Transcript
from tablestage.inference.speech.transcriber import Transcriber
from tests.listeners import frame, line, listening, until
from tests.table import WORLD
from tests.test_contract import problems

SECOND = bytes(16_000)


class Speller:
    def __init__(self):
        self.jobs, self.may_load, self.may_finish, self.fault = [], threading.Event(), threading.Event(), None
        self.may_load.set()
        self.may_finish.set()

    def load(self, settings, report):
        report("Downloading the speech model: 40%")
        self.may_load.wait()
        if isinstance(self.fault, UserError):
            raise self.fault
        return self

    def recognise(self, job, unwanted):
        self.jobs.append(job)
        self.may_finish.wait()
        if self.fault:
            raise self.fault
        return Transcript(job.pcm.replace(b"\0", b"").decode().strip(), "en")


@pytest.fixture
def speller():
    yield (speller := Speller())
    speller.may_load.set()
    speller.may_finish.set()


@pytest.fixture
async def host(table, speller):
    async with listening(table, speech=Transcriber(table.settings, speller.load)) as host:
        yield host


def start(**changes):
    return frame("audio.start", **{"recording": "r", "sample_rate": 8000} | changes)


def chunk(index, data):
    return frame("audio.chunk", recording="r", index=index, data=base64.b64encode(data + bytes(len(data) % 2)).decode())


def end(chunks, **more):
    return frame("audio.end", recording="r", chunks=chunks, **more)


async def send(socket, *frames):
    for each in frames:
        assert problems(json.loads(each), "fromPlayer") == []
        await socket.send(each)


async def test_speech_is_previewed_to_its_speaker_alone_and_only_the_final_text_is_stored(host, table, speller):
    ash = await table.join("Ash")
    speller.may_load.clear()
    async with host.socket() as socket:
        await send(socket, start(language="en"), chunk(0, b"Take the" + SECOND))
        heard = await until(socket, "audio.status")
        assert heard[-1]["payload"]["text"] == "Downloading the speech model: 40%"
        speller.may_load.set()
        heard += await until(socket, "audio.partial")
        assert heard[-1]["payload"]["text"] == "Take the"
        await send(socket, chunk(1, b" lantern."), end(2))
        heard += await until(socket, "turn.closed")
    assert [problem for each in heard for problem in problems(each, "toPlayer")] == []
    assert {"input_id": "r", "text": "Take the lantern.", "repeat": False, "voice": True} in [
        each["payload"] for each in heard
    ]
    assert (await ash.news()).text == "Kit takes the lantern."
    stored = repr(table.journal.store._all("SELECT body FROM table_log"))
    assert ("audio" in stored, 'Take the"' in stored, speller.jobs[-1].language) == (False, False, "en")


async def test_recognition_is_biased_by_the_names_that_this_speaker_knows(table, standin):
    ash = await table.join("Ash")
    standin.will("persona", '"Ask after Ferelith in Harrowgate."')
    await ash.play("up", "Dot, any news?", "down")
    kit, ashs = [set(await table.worlds.names_known(WORLD, each.player)) for each in (table, ash)]
    assert {"Kit", "Ash", "Ada", "lantern", "loft"} <= kit
    assert ashs - kit == {"Dot", "Ferelith", "Harrowgate"}
    assert not {"locket", "brass key"} & kit


@pytest.mark.parametrize(("said", "options", "text"), [(b"", {}, ""), (b"/undo", {"correct_first": True}, "undo")])
async def test_silence_and_text_to_correct_take_no_turn(host, table, said, options, text):
    async with host.socket() as socket:
        await send(socket, start(), chunk(0, said + SECOND), end(1, **options))
        assert (await until(socket, "audio.final"))[-1]["payload"] == {
            "recording": "r",
            "text": text,
            "submitted": False,
        }
    assert table.journal.store.entries("input") == []


async def test_a_spoken_answer_meets_its_question(host, table):
    token = (await table.play("give a coin")).of("narrative.question")[0]["token"]
    async with host.socket() as socket:
        await send(socket, start(), chunk(0, b"Bo."), end(1, token=token))
        assert (await until(socket, "narrative.event"))[-1]["payload"]["text"] == "You give a coin to Bo."


async def test_a_typed_turn_never_waits_for_a_transcription(host, speller):
    speller.may_finish.clear()
    async with host.socket() as socket:
        await send(socket, start(), chunk(0, b"Wait."), end(1), line("take the lantern"))
        assert "audio.final" not in [each["type"] for each in await until(socket, "turn.closed")]


@pytest.mark.parametrize(
    ("frames", "fault", "code"),
    [
        ([start(encoding="opus"), chunk(0, SECOND), end(1)], None, "audio_format"),
        ([start(channels=2)], None, "audio_format"),
        ([start(sample_rate=100)], None, "audio_format"),
        ([start(), chunk(0, b"RIFF" + SECOND), end(1)], None, "audio_format"),
        ([start(), frame("audio.chunk", recording="r", index=0, data="né!")], None, "audio_format"),
        ([start(), *(chunk(n, SECOND * 8) for n in range(5)), end(5)], None, "audio_too_long"),
        ([start(), chunk(1, SECOND), chunk(0, SECOND), end(2)], None, "audio_order"),
        ([start(), chunk(0, b"Wait."), end(2)], None, "audio_order"),
        ([chunk(3, SECOND), end(4)], None, "audio_order"),
        ([start(), chunk(0, b"Wait.")], None, "audio_order"),
        ([start(), chunk(0, b"Wait."), end(1)], UserError("Can't download it."), "speech_unavailable"),
        ([start(), chunk(0, b"Wait."), end(1)], MemoryError(), "speech_failed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_bad_audio_gets_one_error_and_typing_still_works(host, table, speller, monkeypatch, frames, fault, code):
    monkeypatch.setattr(hearing, "STALLED_AFTER", 1)
    speller.fault = fault
    async with host.socket() as socket:
        await send(socket, *frames)
        heard = await until(socket, "turn.closed")
        await send(socket, line("take the lantern"))
        heard += await until(socket, "turn.closed")
    assert [each["payload"]["code"] for each in heard if each["type"] == "system.error"] == [code]
    assert (len(table.journal.store.entries("input")), table.count("Kit", "lantern")) == (1, 1)


@pytest.mark.parametrize("last", [None, frame("audio.cancel", recording="r")])
async def test_a_recording_that_is_cut_off_or_cancelled_takes_no_turn(host, table, speller, last):
    speller.may_finish.clear()
    async with host.socket() as socket:
        await send(socket, start(), chunk(0, b"Wait."), end(1))
        while not speller.jobs:
            await asyncio.sleep(0.01)
        if last:
            await send(socket, last, line("/time"))
            await until(socket, "turn.closed")
            speller.may_finish.set()
            await asyncio.sleep(0.2)
    await asyncio.sleep(0.2)
    speller.may_finish.set()
    await asyncio.sleep(0.2)
    assert "Wait." not in repr(table.journal.store.entries("input"))


@pytest.mark.parametrize(
    ("given", "gpus", "share"),
    [
        ({}, 0, Share(cpus=1)),
        ({}, 2, Share(gpus=0.25)),
        ({"speech": {"device": "cpu"}}, 2, Share(cpus=1)),
        ({"shares": {"speech_to_text": {"gpus": 1}}}, 2, Share(gpus=1)),
    ],
)
def test_speech_takes_part_of_a_gpu_or_a_cpu_slot(tmp_path, given, gpus, share):
    assert load_settings(data_dir=tmp_path, **given).speech_share(gpus) == share
