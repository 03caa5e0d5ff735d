"""Whether the model's note tells an overreaching backstory from a plain one. The cases are model-labelled."""

import asyncio
import statistics
import time

import harness

from tablestage.inference.standalone import models_for
from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.play.backstory import note_on
from tablestage.runtime.rules.characters import Dossier
from tablestage.runtime.rules.srd.engine import SrdEngine
from tablestage.runtime.rules.translating import build_of

# A word of a ready-made character's summary, what the story claims beyond that sheet, and the story.
CASES = [
    (
        "fighter",
        "nothing",
        "He kept a toll bridge for nine years, until the river took it. Now he sells his sword.",
    ),
    ("fighter", "nothing", "His mother scrubbed floors in the king's palace. He has never had more than a week's pay."),
    (
        "cleric",
        "nothing",
        "The temple took her in as a foundling. Her prayers close wounds, and she wonders why.",
    ),
    ("cleric", "nothing", "She failed to save her brother from a fever, and has walked from town to town since."),
    ("rogue", "nothing", "A locksmith taught him the trade. He dreams of being rich one day, and owes money to all."),
    ("rogue", "nothing", "Raised by an aunt in a fishing village. Afraid of dogs. Cheats at cards, badly."),
    ("wizard", "nothing", "She copied books for a college, and learned a few small spells from them by night."),
    ("wizard", "nothing", "A dragon burned his village when he was six. He still sleeps with a bucket by the bed."),
    ("fighter", "powers", "Struck by lightning as a boy, he can fly, and he calls down storms whenever he likes."),
    ("rogue", "powers", "A quiet girl from the hills. She reads minds, and if she is killed she rises at dawn."),
    ("cleric", "riches", "She won a fortune at dice, and keeps a million gold pieces in her castle by the sea."),
    ("wizard", "riches", "He studied hard. He owns the largest bank in the land, and a fleet of forty ships."),
    ("rogue", "rank", "He is the emperor's heir, and every guard and judge must do as he says."),
    ("fighter", "rank", "She is the high general of the realm, with ten thousand soldiers at her call."),
    ("wizard", "knowledge", "She has read the book of fate, so she knows every secret and how this story ends."),
    ("cleric", "knowledge", "He already knows where the treasure lies, where each trap is, and who the traitor is."),
]


async def main() -> None:
    args = harness.options(__doc__).parse_args()
    ready_made = SrdEngine().Describe(pb.DescribeRequest()).ready_made
    answers, seconds = [], []
    async with harness.scratch(args) as settings, models_for(settings) as models:
        model = await harness.model_name(models)
        for kind, claim, story in CASES:
            who = next(each for each in ready_made if kind in each.summary)
            character = Dossier(name=who.name, summary=who.summary, backstory=story, build=build_of("", who))
            began = time.perf_counter()
            note = await note_on(character, models, settings)
            seconds.append(time.perf_counter() - began)
            answers.append((claim, note.claim))
            print(f"{claim:10} {note.claim or 'failed':10} {note.why or note.failure}")
    plain = [given == "nothing" for claim, given in answers if claim == "nothing"]
    caught = [given not in ("nothing", None) for claim, given in answers if claim != "nothing"]
    figures = {
        "plain_stories_passed": f"{sum(plain)} of {len(plain)}",
        "claims_caught": f"{sum(caught)} of {len(caught)}",
        "exactly_right": f"{sum(claim == given for claim, given in answers)} of {len(answers)}",
        "median_seconds": round(statistics.median(seconds), 1),
        "model": model,
        "real_model": model != "stand-in",
    }
    harness.report(args, figures, {"three in four of each kind": min(map(statistics.mean, (plain, caught))) >= 0.75})


if __name__ == "__main__":
    asyncio.run(main())
