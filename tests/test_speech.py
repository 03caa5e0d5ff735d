import asyncio
import json
import os
import queue
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import httpx2
import numpy as np
import pytest
import regex
from huggingface_hub.errors import RemoteEntryNotFoundError

from tablestage.config.errors import UserError
from tablestage.config.loading import load_settings
from tablestage.config.settings import Speech
from tablestage.inference.speech import files, whisper
from tablestage.inference.speech.jobs import MAX_SECONDS, NOTHING, Job, Transcript
from tablestage.inference.speech.mending import mended
from tablestage.inference.speech.tidying import tidied
from tablestage.inference.speech.transcriber import Transcriber, load_whisper
from tests.voices import VOICES, WHISPER, pcm_of, silence, speak

PEOPLE = ("Maud", "Jory", "Tobin", "Pell", "Sable", "Wren", "Edmund Crane", "Hester", "Dunn", "Zoë")
NAMES = (*PEOPLE, "keeper's key", "the taproom", "daybook", "lamp room", "cellar door", "notice", "ledger", "quay")
VOCABULARY = frozenset(
    regex.findall(
        r"\w+",
        """made story mod ren done rain stable table crane bell room book lamp keeper seller door jury mode give tell
        take read open pull search ring noticed cellar notice doctor""",
    )
)


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        ("Mod, where is he?", "Maud, where is he?"),
        ("Mod where is he?", "Maud where is he?"),
        ("I ask Maude and Jorie.", "I ask Maud and Jory."),
        ("Mord sent me to Ren.", "Maud sent me to Wren."),
        ("I take Jorie's cap.", "I take Jory's cap."),
        ("Give it to Jury.", "Give it to Jory."),
        ("Is Toben with Sabel or Ester?", "Is Tobin with Sable or Hester?"),
        ("tell tobin and Zoe", "tell Tobin and Zoë"),
        ("I follow Edmond Crain.", "I follow Edmund Crane."),
        ("Doctor Pel, open the day book.", "Doctor Pell, open the daybook."),
        ("Tap room. I go to the tap-room.", "Taproom. I go to the taproom."),
        ("I climb to the lamproom.", "I climb to the lamp room."),
        ("I take the keepers key.", "I take the keeper's key."),
        ("I open the seller door.", "I open the cellar door."),
    ],
)
def test_a_near_miss_becomes_the_name(heard, meant):
    assert mended(heard, NAMES, VOCABULARY) == meant


@pytest.mark.parametrize(
    "text",
    [
        "Who made up that story, and who will pay?",
        "Made it. Story time. Pay up. Done. Well, tell me. Mud!",
        "When the rain is done I search the mud by the stable.",
        "A crane flies over the jury.",
        "I want to bin it, and that is not ice.",
        "I tap, room by room.",
        "The lodger noticed the ledgers and the key.",
        "I ask Maud a question about Tobin's cap and the keeper's key.",
        "My name is Marcus, from Dover.",
        "地下室に行く。",
        "",
    ],
)
def test_ordinary_words_and_other_names_stay(text):
    assert mended(text, NAMES, VOCABULARY) == text


def test_only_a_known_name_is_mended_and_only_when_no_other_is_as_near():
    assert mended("I ask Maude.", ("Jory", "", "?"), VOCABULARY) == "I ask Maude."
    assert mended("I ask Jary.", ("Jory", "Jery"), VOCABULARY) == "I ask Jary."
    assert mended("I ask Jon.", ("John", "Jon"), VOCABULARY) == "I ask Jon."


@pytest.mark.parametrize(
    ("written", "said"),
    [
        (' "I open the door."', "I open the door."),
        ("I say “don't” to the sailors' cook.", "I say don't to the sailors' cook."),
        ("'It's late.'", "It's late."),
        (" - [coughs] Go north (wind howling). *sighs*", "Go north."),
        ("「北へ行く」（笑）", "北へ行く"),
        ("Um, take the, uh, lantern.", "take the lantern."),
        ("Er kommt um acht.", "Er kommt um acht."),
        ("[BLANK_AUDIO]", ""),
        ("♪ la la ♪ ...", ""),
    ],
)
def test_marks_that_nobody_said_are_removed(written, said):
    assert tidied(written) == said


class Slow:
    """Hears a job's bytes as its text, and finishes a job only when the test lets it."""

    def __init__(self):
        self.started = queue.Queue()
        self.allowed = threading.Semaphore(0)
        self.heard = []
        self.transcriber = Transcriber(load_settings(), lambda settings, report: self)

    def recognise(self, job, unwanted):
        text = job.pcm.decode()
        self.started.put(text)
        assert self.allowed.acquire(timeout=30)
        if text == "!!":
            raise RuntimeError("out of memory")
        if unwanted.is_set():
            return None
        self.heard.append(text)
        return Transcript(text, "en")

    async def send(self, text, speaker="ann", final=True):
        """The text's first letter names the table."""
        task = asyncio.create_task(self.transcriber.transcribe(Job(text[0], speaker, text.encode(), 8000, final=final)))
        await asyncio.sleep(0)
        return task

    async def begin(self, text, **job):
        task = await self.send(text, **job)
        assert await asyncio.to_thread(self.started.get, timeout=30) == text
        return task

    async def finish(self, *tasks):
        self.allowed.release(99)
        return [answer and answer.text for answer in await asyncio.gather(*tasks)]


async def test_tables_take_turns_and_finals_go_before_partials():
    slow = Slow()
    tasks = [await slow.begin("a1"), await slow.send("d1", final=False)]
    tasks += [await slow.send(text) for text in ("a2", "a3", "b1", "b2", "c1")]
    assert await slow.finish(*tasks) == ["a1", "d1", "a2", "a3", "b1", "b2", "c1"]
    assert slow.heard == ["a1", "b1", "c1", "a2", "b2", "a3", "d1"]


async def test_a_waiting_partial_gives_way_only_to_its_own_speaker():
    slow = Slow()
    running = await slow.begin("c1")
    others = [await slow.send("a1", "bo", final=False), await slow.send("b1", final=False)]
    older, newer = await slow.send("a2", final=False), await slow.send("a3", final=False)
    final = await slow.send("a4")
    assert [await older, await newer] == [None, None]
    assert await slow.finish(running, final, *others) == ["c1", "a4", "a1", "b1"]


@pytest.mark.parametrize(("final", "texts"), [(True, [None, "a2"]), (False, ["a1", "a2"])])
async def test_a_running_partial_stops_for_a_final_but_not_for_a_partial(final, texts):
    slow = Slow()
    assert await slow.finish(await slow.begin("a1", final=False), await slow.send("a2", final=final)) == texts


async def test_a_cancelled_caller_s_job_is_dropped():
    slow = Slow()
    running, waiting, kept = await slow.begin("a1"), await slow.send("b1"), await slow.send("c1")
    running.cancel()
    waiting.cancel()
    await asyncio.wait([running, waiting])
    assert await slow.finish(kept) == slow.heard == list(slow.started.queue) == ["c1"]


async def test_a_job_that_fails_fails_alone():
    slow = Slow()
    failing, following = await slow.begin("!!"), await slow.send("a1")
    assert await slow.finish(following) == ["a1"]
    with pytest.raises(RuntimeError, match="out of memory"):
        await failing


async def test_callers_share_one_load_that_reports_its_progress_and_can_be_retried():
    slow, outcomes = Slow(), [UserError("The network is down."), None]

    def load(settings, report):
        report("Downloading the speech model: 40%")
        slow.started.put("load")
        assert slow.allowed.acquire(timeout=30)
        if error := outcomes.pop(0):
            raise error
        return slow

    transcriber = Transcriber(load_settings(), load)
    impatient, *callers = [asyncio.create_task(transcriber.prepare()) for _ in range(3)]
    await asyncio.to_thread(slow.started.get, timeout=30)
    assert await transcriber.status() == "Downloading the speech model: 40%"
    impatient.cancel()
    slow.allowed.release(2)
    assert list(map(str, await asyncio.gather(*callers, return_exceptions=True))) == ["The network is down."] * 2
    assert await transcriber.status() == "The speech model could not be loaded"
    await transcriber.prepare()
    await transcriber.prepare()
    assert (await transcriber.status(), outcomes) == ("", [])


@pytest.mark.parametrize(
    ("size", "rate", "complaint"),
    [
        (2, 7999, "Record at 8000 to 192000 Hz"),
        (2, 192_001, "Record at"),
        (3, 16_000, "16-bit"),
        (2 * 8000 * MAX_SECONDS + 2, 8000, "longer than 30 seconds"),
    ],
)
async def test_bad_audio_is_refused(size, rate, complaint):
    with pytest.raises(UserError, match=complaint):
        await Slow().transcriber.transcribe(Job("a", "ann", bytes(size), rate))


def test_importing_the_transcriber_loads_nothing_heavy_and_switches_telemetry_off():
    code = """
import os, sys, tablestage.inference.speech.transcriber
print({"av", "ctranslate2", "numpy", "onnxruntime", "torch"} & set(sys.modules), os.environ["ORT_DISABLE_TELEMETRY"])
"""
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == "set() 1\n"


READY_MADE = {"config.json": '{"suppress_ids": []}', "tokenizer.json": "{}", "vocabulary.json": "[]", "model.bin": "01"}


@pytest.fixture
def hub(monkeypatch):
    """The files of the one model on a fake hub. An exception in place of a file is raised."""
    stored = {}

    def hf_hub_download(repo, file, cache_dir, tqdm_class):
        if file not in stored:
            response = httpx2.Response(404, request=httpx2.Request("HEAD", "http://127.0.0.1"))
            raise RemoteEntryNotFoundError("404", response=response)
        if isinstance(stored[file], Exception):
            raise stored[file]
        if tqdm_class:
            with tqdm_class(total=5, disable=True) as bar:
                bar.update(2)
                bar.update(3)
        cache_dir.mkdir(exist_ok=True)
        (cache_dir / file).write_text(stored[file])
        return cache_dir / file

    monkeypatch.setattr("huggingface_hub.hf_hub_download", hf_hub_download)
    return stored


def test_a_ready_made_model_is_downloaded_once_with_progress_even_after_a_broken_try(hub, tmp_path):
    hub.update(READY_MADE | {"model.bin": ConnectionError("peer closed connection")})
    with pytest.raises(UserError, match=r"owner/model/model.bin \(peer closed connection\).*speech\.model"):
        files.ensure_speech_model("owner/model", tmp_path, print)
    hub.update(READY_MADE)
    reports = []
    folder = files.ensure_speech_model("owner/model", tmp_path, reports.append)
    assert {file.name: file.read_text() for file in folder.iterdir()} == READY_MADE
    assert reports[-2:] == ["Downloading the speech model: 40%", "Downloading the speech model: 100%"]
    hub.clear()
    assert files.ensure_speech_model("owner/model", tmp_path, print) == folder


@pytest.mark.parametrize(
    ("model", "kind", "complaint"),
    [
        ("base", "whisper", "no speech model 'base'"),
        (str(Path(__file__).parent), "whisper", "holds no Whisper model"),
        ("owner/model", "llama", "not a Whisper model"),
        ("owner/model", "whisper", "whisper-convert"),
    ],
)
def test_a_model_that_cannot_be_used_is_refused_before_its_weights_are_fetched(
    hub, tmp_path, monkeypatch, model, kind, complaint
):
    monkeypatch.setattr(files, "find_spec", lambda name: None)
    hub["config.json"] = json.dumps({"model_type": kind})
    with pytest.raises(UserError, match=complaint):
        files.ensure_speech_model(model, tmp_path, print)


def test_a_conversion_that_fails_leaves_nothing_that_the_next_trusts(tmp_path, monkeypatch):
    statuses = [1, 0]

    def converting(command, **_):
        target = Path(command[command.index("--output_dir") + 1])
        target.mkdir()
        (target / "model.bin").write_text("half" if statuses[0] else "whole")
        return subprocess.CompletedProcess(command, statuses.pop(0), stderr="Traceback\nMemoryError\n")

    monkeypatch.setattr(files, "find_spec", lambda name: True)
    monkeypatch.setattr(subprocess, "run", converting)
    (source := tmp_path / "mine").mkdir()
    (source / "config.json").write_text('{"model_type": "whisper"}')
    with pytest.raises(UserError, match=r"Can't convert .*\(MemoryError\)"):
        files.ensure_speech_model(str(source), tmp_path, print)
    folders = [files.ensure_speech_model(str(source), tmp_path, print) for _ in range(2)]
    assert [(folder / "model.bin").read_text() for folder in folders] == ["whole"] * 2


@pytest.mark.parametrize(("missing", "complaint"), [("tokenizer.json", "no tokenizer.json"), (None, "Can't load")])
async def test_a_damaged_model_folder_is_named(tmp_path, missing, complaint):
    for file in READY_MADE.keys() - {missing}:
        (tmp_path / file).write_text("")
    with pytest.raises(UserError, match=complaint):
        await Transcriber(load_settings(speech={"model": str(tmp_path), "device": "cpu"})).prepare()


@pytest.fixture(scope="module")
def recogniser():
    return load_whisper(load_settings(speech=Speech(model=WHISPER, threads=1)), print)


@pytest.fixture
def hear(recogniser):
    transcriber = Transcriber(load_settings(), lambda settings, report: recogniser)
    return lambda pcm, rate=16_000, **job: transcriber.transcribe(replace(Job("a", "ann", pcm, rate, NAMES), **job))


def words(text):
    return regex.findall(r"[\w']+", text)


@pytest.mark.real_model
@pytest.mark.parametrize(
    ("rate", "voice", "final"), [(8000, 1, True), (16_000, 0, False), (44_100, 0, True), (192_000, 1, True)]
)
async def test_speech_becomes_text_with_its_names(hear, rate, voice, final):
    line = "Maud, did Jory take the keeper's key to the taproom?"
    transcript = await hear(silence(3, rate) + speak(line, rate, VOICES[voice]) + silence(3, rate), rate, final=final)
    assert (words(transcript.text), transcript.language) == (words(line), "en")


@pytest.mark.real_model
@pytest.mark.parametrize("line", ["Yes.", "Maud?", "Who made up that story, and who will pay for it?"])
async def test_one_word_is_heard_and_ordinary_words_are_not_made_names(hear, line):
    assert words((await hear(speak(line))).text) == words(line)


@pytest.mark.real_model
async def test_the_longest_recording_is_heard_to_its_end(hear):
    lines = (
        "I walk along the beach until I reach the wreck, and then I search every broken crate for silver.",
        "If nobody is watching, I climb the cliff path, and look for tracks in the mud beside the old wall.",
        "After that I knock on the door three times, wait for a minute, and try the handle as quietly as I can.",
        "Whoever answers, I tell them that the doctor has sent me with a bottle of medicine for the morning.",
    )
    last = speak("Then I go home.")
    pcm = (speak(" ".join(lines)) + silence(MAX_SECONDS))[: 2 * 16_000 * MAX_SECONDS - len(last)] + last
    assert words((await hear(pcm)).text)[-3:] == ["I", "go", "home"]


SECONDS = np.arange(3 * 16_000) / 16_000


def cough(seed):
    """Three decaying bursts of breath and voice, through a throat's resonances."""
    random = np.random.default_rng(seed)
    bursts = sum(np.exp(-(SECONDS - start) / 0.12) * (start < SECONDS) for start in (0.5, 0.9, 1.4))
    cycles = np.cumsum(random.uniform(110, 260) * (1 + 0.3 * bursts) + random.normal(0, 30, SECONDS.size)) / 16_000
    source = random.normal(0, 1, SECONDS.size) + 6 * (cycles % 1 - 0.5)
    pitches = np.fft.rfftfreq(SECONDS.size, 1 / 16_000)
    throat = sum(1 / (1 + ((pitches - peak) / width) ** 2) for peak, width in ((600, 120), (1400, 200), (2600, 300)))
    sound = np.fft.irfft(np.fft.rfft(source) * throat)
    return 0.8 * bursts * sound / abs(sound).max()


NOT_SPEECH = {
    "nothing": SECONDS[:0],
    "one sample": SECONDS[:1],
    "silence": 0 * SECONDS,
    "white noise": np.random.default_rng(0).normal(0, 0.2, SECONDS.size),
    "hum": sum(0.2 / harmonic * np.sin(2 * np.pi * 60 * harmonic * SECONDS) for harmonic in range(1, 9)),
    "clicks": 0.9 * (SECONDS % 0.25 < 0.0005),
    "cough": cough(0),
    "another cough": cough(1),
}


@pytest.mark.real_model
@pytest.mark.parametrize("sound", NOT_SPEECH)
async def test_what_is_not_speech_gives_no_text(hear, sound):
    assert [await hear(pcm_of(NOT_SPEECH[sound]), final=final) for final in (False, True)] == [NOTHING] * 2


@pytest.mark.real_model
@pytest.mark.parametrize("sound", ["white noise", "hum", "cough"])
async def test_noise_that_passes_for_a_voice_gives_no_phrase_and_no_echo_of_the_names(hear, monkeypatch, sound):
    monkeypatch.setattr(whisper, "speech_in", lambda samples: samples)
    assert await hear(pcm_of(NOT_SPEECH[sound])) == NOTHING


@pytest.mark.real_model
async def test_a_language_can_be_set_and_an_unknown_one_is_refused(hear):
    assert await hear(speak("Where is the door?"), language="en-GB") == Transcript("Where is the door?", "en")
    assert (await hear(speak("Guten Morgen."), language="DE")).language == "de"
    with pytest.raises(UserError, match="knows no language 'elvish'"):
        await hear(silence(1), language="elvish")


@pytest.mark.real_model
def test_a_job_that_nobody_wants_stops_early(recogniser):
    (unwanted := threading.Event()).set()
    assert recogniser.recognise(Job("a", "ann", speak("I open the door."), 16_000, final=False), unwanted) is None
