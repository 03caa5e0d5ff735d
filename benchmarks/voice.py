"""How well and how soon speech becomes text, with a real model and synthetic voices.

Synthetic speech is cleaner than a player's microphone, so expect more errors in play.
"""

import asyncio
import base64
import os
import statistics
import sys
import time
from typing import Any

import harness
import jiwer
import regex

from tablestage.config.errors import UserError
from tablestage.gateway.client import Client
from tablestage.inference.speech.jobs import Job
from tablestage.inference.speech.transcriber import Transcriber
from tablestage.proto import messages as m
from tests.hosts import serving
from tests.voices import VOICES, silence, speak

RATE = 48_000
PEOPLE = ("Maud", "Jory", "Tobin", "Pell", "Sable", "Wren", "Crane", "Hester", "Dunn", "Rowan")
THINGS = ("keeper's key", "taproom", "quay", "daybook", "strongbox", "ledger", "cutlass", "skiff", "handline")
NAMES = (*PEOPLE, *THINGS, "Drowned Bell", "lamp room", "cellar", "lighthouse", "lantern", "chapel")

LINES = (
    "Maud, who was drinking here on the night of the wreck?",
    "I buy a bottle of rum and slide it over to Jory.",
    "Jory, how did you come by the keeper's key?",
    "Tell me where Tobin is hiding.",
    "I walk down to the quay and look for Sable.",
    "Doctor Pell, may I see your daybook?",
    "I kneel beside Wren and ask what she saw.",
    "Crane, open the strongbox or I will.",
    "I show the ledger to Hester.",
    "Ask Dunn why nobody searched the lighthouse.",
    "I go back to the taproom and sit by the fire.",
    "I grab the cutlass and jump into the skiff.",
    "Does Sable ever drink at the Drowned Bell?",
    "I light the lantern and climb to the lamp room.",
    "My name is Rowan, and Maud sent me.",
    "Wren says that the light was out before midnight.",
    "I drop the handline into the water and wait.",
    "Did Pell sell anything to Crane last week?",
    "I follow Tobin down into the cellar.",
    "Hester, you have arrested the wrong man.",
    # Ordinary words that are close to names.
    "Who made up that story, and who will pay for it?",
    "When the rain is done I will search the mud by the stable.",
    "I put my pen on the table and ring the bell.",
    "Go north.",
)
FIVE_SECONDS = (
    "Maud, I know that Tobin came here after the wreck, so tell me where he is.",
    "I take the keeper's key from Jory and walk up the path to the lighthouse.",
    "Crane, your own ledger says that you paid Sable on the night of the storm.",
)


def plain(text: str) -> str:
    return " ".join(regex.findall(r"[\p{L}\p{N}']+", text.lower().replace("’", "'")))


def names_in(text: str) -> set[str]:
    return {name for name in NAMES if f" {plain(name)} " in f" {plain(text)} "}


async def accuracy(transcriber: Transcriber, names: tuple[str, ...]) -> dict[str, Any]:
    said, heard = [], []
    for voice in VOICES:
        for line in LINES:
            transcript = await transcriber.transcribe(Job("table", "player", speak(line, RATE, voice), RATE, names))
            assert transcript
            said.append(line)
            heard.append(transcript.text)
            if plain(transcript.text) != plain(line):
                print(f"{'biased' if names else 'unbiased'}, {voice}: {line!r} -> {transcript.text!r}", flush=True)
    pairs = [(names_in(one), names_in(other)) for one, other in zip(said, heard, strict=True)]
    spoken = sum(len(meant) for meant, _ in pairs)
    return {
        "word_error_rate": round(jiwer.wer(list(map(plain, said)), list(map(plain, heard))), 3),
        "name_accuracy": round(sum(len(meant & found) for meant, found in pairs) / spoken, 3),
        "names_spoken": spoken,
        "names_invented": sum(len(found - meant) for meant, found in pairs),
    }


async def release_to_final(link: str, utterances: list[bytes]) -> list[float]:
    """Seconds, through a whole host. Each utterance is sent as it would be spoken, a quarter of a second at a time."""
    client, finals = Client(link, view=True), asyncio.Queue[float]()

    async def listen() -> None:
        async for frame in client.frames():
            if frame.type == m.Error.type:
                sys.exit(f"voice: {frame.payload['text']}")
            if frame.type == m.AudioFinal.type:
                finals.put_nowait(time.perf_counter())

    listening, delays = asyncio.create_task(listen()), []
    await client.idle.wait()
    for number, pcm in enumerate([utterances[0], *utterances]):
        id, chunks = str(number), [pcm[at : at + RATE // 2] for at in range(0, len(pcm), RATE // 2)]
        await client.post(m.AudioStart(recording=id, sample_rate=RATE))
        for index, chunk in enumerate(chunks):
            await asyncio.sleep(0.25)
            await client.post(m.AudioChunk(recording=id, index=index, data=base64.b64encode(chunk).decode()))
        released = time.perf_counter()
        await client.post(m.AudioEnd(recording=id, chunks=len(chunks), correct_first=True))
        delays.append(await finals.get() - released)
    listening.cancel()
    return delays


def five_second_utterances() -> list[bytes]:
    spoken = [speak(line, RATE, voice) for voice in VOICES for line in FIVE_SECONDS]
    return [pcm + silence(max(0, 5 - len(pcm) / 2 / RATE), RATE) for pcm in spoken]


async def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--speech-model", help="a hub name or a folder; without it, the speech.model setting")
    args = parser.parse_args()
    chosen = {"speech": {"model": args.speech_model}} if args.speech_model else {}
    async with harness.scratch(args, **chosen) as settings:
        transcriber = Transcriber(settings)
        try:
            await transcriber.prepare()
        except UserError as error:
            raise UserError(f"{error} Here, --speech-model names another, such as openai/whisper-base.") from None
        unbiased, biased = await accuracy(transcriber, ()), await accuracy(transcriber, NAMES)
        utterances = five_second_utterances()
        os.environ["TABLESTAGE_SPEECH__MODEL"] = settings.speech.model
        with serving("--port", 0, "--data-dir", settings.data_dir, *harness.flags(args), log_level="error") as host:
            cold, *delays = await release_to_final(host.link, utterances * 2)
    median = statistics.median(delays)
    figures = {
        "utterances": len(LINES) * len(VOICES),
        "unbiased": unbiased,
        "biased": biased,
        "release_to_final_seconds": {"median": round(median, 2), "max": round(max(delays), 2)},
        "first_recording_seconds": round(cold, 2),
        "timed_utterance_seconds": round(statistics.mean(map(len, utterances)) / 2 / RATE, 1),
        "model": settings.speech.model,
        "real_model": True,
        "speech": f"synthetic (Piper: {', '.join(VOICES)})",
        "settings": settings.speech.model_dump(include={"language", "device", "threads"}) | {"sample_rate": RATE},
    }
    targets = {
        "1.5 s from release to final text": median <= 1.5,
        "biasing improves names": biased["name_accuracy"] > unbiased["name_accuracy"],
    }
    harness.report(args, figures, targets)


if __name__ == "__main__":
    try:
        asyncio.run(main())
    except UserError as error:
        sys.exit(f"voice: {error}")
