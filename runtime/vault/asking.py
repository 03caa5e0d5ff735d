"""What the vault's structure leaves open is put to the model, as a choice from a short list. It never writes.

Each answer is on disk before it is used, so a run that is interrupted goes on without repeating a call.
"""

import asyncio
import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass

from tablestage.config.settings import Settings
from tablestage.inference.lanes import Models
from tablestage.inference.requests import Call, choices
from tablestage.inference.standalone import models_for
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.play.seeder import Example, Question, Seeder

LONGEST_GIVEN = 160
AT_ONCE, AT_ONCE_ON_CPU = 8, 2  # Each of a CPU server's slots has to read the examples for itself.

Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Topic:
    doing: str
    instruction: str
    field: str
    examples: dict[str, str]

    @property
    def question(self) -> Question:
        answers = (
            (given, json.dumps({self.field: each}, separators=(",", ":"))) for given, each in self.examples.items()
        )
        return Question(instruction=self.instruction, examples=tuple(Example(given=g, answer=a) for g, a in answers))


KIND = Topic(
    "Sorting notes",
    "Say what the note is about: a person, a place, an object or other.",
    "is",
    {
        "Red Barn: Stands empty at the end of the lane.": "place",
        "The Long Frost: It lasted three years.": "other",
        "Anna Pike: Mends nets, and hates the mayor.": "person",
        "Moon Cup: Silver, with a dented rim.": "object",
        "Ideas: Maybe add a chase next week.": "other",
    },
)
OF_PERSON = Topic(
    "Reading about people",
    "Say what the sentence tells of a person: looks, temper, wish or history.",
    "tells",
    {
        "She came here after the war.": "history",
        "A thin man in a green coat.": "looks",
        "He would give anything to see his son again.": "wish",
        "She is proud, and slow to forgive.": "temper",
        "He buys his flour from the abbey.": "history",
    },
)
OF_PLACE = Topic(
    "Reading about places",
    "Say what the sentence tells of a place: scenery that a visitor sees, or history.",
    "tells",
    {
        "Ivy covers the walls, and the air is damp.": "scenery",
        "The duke sold it to pay his debts.": "history",
        "A long hall with a fire at one end.": "scenery",
        "People say that a thief died here.": "history",
    },
)
HOME = Topic(
    "Placing people",
    "Say where the person spends the day.",
    "at",
    {"Anna: Bakes all the town's bread.": "bakery", "Tom: A priest who never visits the docks.": "chapel"},
)
MANNER = Topic(
    "Finding voices",
    "Say how the person would talk: blunt, warm, formal, nervous or sly.",
    "talks",
    {
        "An old soldier with no patience.": "blunt",
        "A clerk who loves rules.": "formal",
        "She feeds every stray in town.": "warm",
        "He sells stolen watches.": "sly",
        "A boy who jumps at shadows.": "nervous",
    },
)


class Asker(AsyncExitStack):
    """The model is started only when there is a question that has never been answered."""

    def __init__(self, settings: Settings, progress: Progress, models: Models | None = None) -> None:
        super().__init__()
        self._settings, self._progress, self._models = settings, progress, models
        self._prompts = Prompts(settings)
        self._file = settings.data_dir / "seeding" / "answers.jsonl"
        self._answers: dict[str, str] = {}
        self.calls: list[Call] = []
        self.reused = 0
        for line in self._file.read_bytes().splitlines() if self._file.exists() else ():
            with suppress(ValueError, TypeError):  # The line that was being written when the run was killed.
                self._answers.update([json.loads(line)])

    async def ask(self, topic: Topic, asked: Sequence[tuple[str, Sequence[str]]]) -> list[str]:
        """For each text, one of its options."""
        cut = [(given[:LONGEST_GIVEN], [*options]) for given, options in asked]
        keys = [self._key(topic, *each) for each in cut]
        fresh = {key: each for key, each in zip(keys, cut, strict=True) if self._answers.get(key) not in each[1]}
        self.reused += len({*keys}) - len(fresh)
        if fresh:
            self._progress(topic.doing, len(keys) - len(fresh), len(keys))
            await self._ask(topic, fresh, len(keys))
        return [self._answers[key] for key in keys]

    async def _ask(self, topic: Topic, fresh: dict[str, tuple[str, list[str]]], total: int) -> None:
        self._models = self._models or await self.enter_async_context(models_for(self._settings))
        seeder, waiting, done = Seeder(self._models, self._prompts), iter(fresh.items()), total - len(fresh)
        seeder.calls = self.calls
        self._file.parent.mkdir(parents=True, exist_ok=True)

        async def work() -> None:
            nonlocal done
            for key, (given, options) in waiting:
                reply = await seeder.choose(topic.question, given, choices(**{topic.field: options}))
                self._answers[key] = reply[topic.field]
                with self._file.open("a", encoding="utf-8") as file:
                    file.write(f"\n{json.dumps([key, reply[topic.field]])}")
                self._progress(topic.doing, done := done + 1, total)

        # When one call fails, those beside it are let finish, so their answers are kept.
        workers = (work() for _ in range(AT_ONCE_ON_CPU if self._models.on_cpu("seed") else AT_ONCE))
        for failure in await asyncio.gather(*workers, return_exceptions=True):
            if failure:
                raise failure

    def _key(self, topic: Topic, given: str, options: list[str]) -> str:
        settings, lane = self._settings, self._settings.lanes.named("seed")
        prompt = self._prompts.render("seed", question=topic.question, given=given)
        asked = [
            lane.url or settings.model_url,
            lane.model or settings.model,
            [each.content for each in prompt],
            options,
        ]
        return hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:32]
