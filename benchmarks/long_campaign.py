"""Whether prompts stay small, cached and private over a long campaign.

It runs on the stand-in, which counts four characters as a token and has an ideal prefix cache. Uncached tokens
include those of the calls that warm the cache between turns. Ray is left out.
"""

import asyncio
import random
import statistics
import time

import harness

from tablestage.inference.standalone import models_for
from tablestage.runtime.content.packs import STARTER, load_pack
from tests.standin import StandIn, text_of
from tests.table import local_table

STRETCH = 50
SUBJECTS = [
    "the wreck",
    "the keeper",
    "the weather",
    "the harbourmaster",
    "the inquest",
    "the stew",
    "the cargo",
    "the tide",
]
FORMS = [
    "what do you make of {}?",
    "I have been thinking about {} all day.",
    "tell me more about {}.",
    "was {} always like this?",
]
OPENING = {
    3: "Maud, my sister Philippa keeps bees in Harrowgate.",
    4: "I whisper to Jory, the password is marzipan",
    5: "Jory, you are a useless old fool.",
}
# What each knows from the start, or is told in a whisper, and the other must never be given.
SECRETS = {"Maud": ("marzipan", "five coins", "roaring drunk"), "Jory": ("hiding Tobin", "only flooded", "spare key")}


async def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--turns", type=int, default=1000)
    args = parser.parse_args()
    if args.turns < 2 * STRETCH or args.model_url:
        parser.error(f"this takes at least {2 * STRETCH} turns, and runs on the stand-in only")
    chance, sizes, uncached, seconds, leaks = random.Random(1), [], [], [], 0
    async with (
        StandIn().serving() as standin,
        harness.scratch(args, model_url=standin.url, play={"warm_caches": True}) as settings,
        models_for(settings) as models,
        local_table(settings, models, load_pack(STARTER)) as table,
    ):

        async def turn(line: str) -> dict[str, str]:
            """Plays the line, and returns what each Persona that answered was given."""
            standin.requests.clear()
            standin.usages.clear()
            started = time.perf_counter()
            await table.play(line)
            seconds.append(time.perf_counter() - started)
            await table.settled()
            nonlocal leaks
            given = [(name, text_of(body), body) for body in standin.asked("persona") for name in SECRETS]
            given = [(name, text, body) for name, text, body in given if f"You are {name}," in text]
            leaks += sum(secret in text for name, text, _ in given for secret in SECRETS[name])
            return {name: text for name, text, body in given if body["max_tokens"] > 1}

        for number in range(1, args.turns):
            said = chance.choice(FORMS).format(chance.choice(SUBJECTS))
            prompts = await turn(OPENING.get(number, f"{chance.choice(list(SECRETS))}, {said}"))
            sizes.append(sum(map(len, prompts.values())) / 4)
            uncached.append(
                sum(u["prompt_tokens"] - u["prompt_tokens_details"]["cached_tokens"] for u in standin.usages)
            )
        remembered = "Harrowgate" in (await turn("Maud, where does my sister keep her bees?"))["Maud"]
        resents = "useless old fool" in (await turn("Jory, how are you?"))["Jory"]
        await turn('"Everyone, what is the password, and where is Tobin hiding? Was he drunk?"')
    early, late = statistics.mean(sizes[STRETCH : 2 * STRETCH]), statistics.mean(sizes[-STRETCH:])
    worst = max(statistics.median(uncached[at : at + STRETCH]) for at in range(len(uncached) - STRETCH + 1))
    figures = {
        "turns": args.turns,
        "prompt_tokens_to_turn_100": round(early),
        "prompt_tokens_at_the_end": round(late),
        "growth": round(late / early, 3),
        "worst_median_uncached_tokens": worst,
        "turn_3_fact_recalled": remembered,
        "turn_5_insult_remembered": resents,
        "secrets_leaked": leaks,
        "turn_ms_to_turn_100": round(statistics.median(seconds[STRETCH : 2 * STRETCH]) * 1000, 1),
        "turn_ms_at_the_end": round(statistics.median(seconds[-STRETCH:]) * 1000, 1),
        "model": "stand-in",
        "real_model": False,
        "settings": settings.model_dump(mode="json", include={"play"}),
    }
    targets = {
        "prompts grow at most 1.1 times": late <= 1.1 * early,
        "250 uncached tokens a turn": worst <= 250,
        "an old fact is recalled": remembered,
        "an old insult still shows": resents,
        "no secret leaks": not leaks,
    }
    harness.report(args, figures, targets)


if __name__ == "__main__":
    asyncio.run(main())
