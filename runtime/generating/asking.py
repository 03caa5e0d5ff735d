"""Asks the model for one name or one sentence at a time, until it is usable, and keeps each answer."""

import zlib
from collections.abc import Callable
from pathlib import Path

from tablestage.config.errors import UserError
from tablestage.inference.requests import ModelError
from tablestage.runtime.generating.progress import Progress
from tablestage.runtime.generating.vetting import Naming, Telling, Vetting, questions
from tablestage.runtime.play.seeder import Seeder

TRIES = 4
_RESUME = "What was written is kept, and the same command goes on from there."


class Asking:
    def __init__(self, seeder: Seeder, vetting: Vetting, progress: Progress, folder: Path, tell: Callable[[str], None]):
        self._seeder, self._progress, self._folder, self._tell = seeder, progress, folder, tell
        self.vetting = vetting
        self.missing: list[str] = []  # What the model wrote nothing usable for.
        self.asked = 0

    async def name(self, slot: str, kind: Naming, given: str, plain: str) -> str:
        """`plain` stands in for a name that the model can't give, and is reported."""
        if name := await self._answer(slot, kind, given, lambda reply: self.vetting.name(kind, reply)):
            return name
        if kind not in ("title", "role"):
            plain = self.vetting.first_free([plain])
        self.missing[-1] += f" (“{plain}” is a placeholder)"
        return plain

    async def sentence(self, slot: str, kind: Telling, given: str, plain: str = "") -> str:
        if text := await self._answer(slot, kind, given, lambda reply: self.vetting.sentences(kind, reply, given)):
            return text
        self.missing[-1] += f" (“{plain}” is a placeholder)" if plain else " (left out)"
        return plain

    async def _answer(self, slot: str, kind: str, given: str, vet: Callable[[str], str | None]) -> str:
        progress, self.asked = self._progress, self.asked + 1
        kept = progress.answers.get(slot)
        answer = vet(kept) if kept else kept
        if answer is None:
            answer = progress.answers[slot] = await self._fresh(slot, kind, given, vet)
            progress.save(self._folder)
            self._tell(f"{self.asked:>3}. {slot}: {answer or '(nothing usable)'}")
        if not answer:
            self.missing.append(slot)
        if len(self.missing) > 3 + self.asked // 4:
            progress.answers = {key: each for key, each in progress.answers.items() if each}
            progress.failures += 1  # So the next run draws other samples.
            progress.save(self._folder)
            count = f"{len(self.missing)} of {self.asked} questions"
            raise UserError(f"The model wrote nothing usable for {count}. Try again, or another --model. {_RESUME}")
        return answer

    async def _fresh(self, slot: str, kind: str, given: str, vet: Callable[[str], str | None]) -> str:
        progress = self._progress
        for attempt in range(TRIES):
            seed = zlib.crc32(f"{progress.seed} {progress.part} {slot} {progress.failures} {attempt}".encode()) >> 1
            try:
                reply = await self._seeder.write(questions().questions[kind], given, seed)
            except ModelError as error:
                raise UserError(f"{error} {_RESUME}") from None
            if answer := vet(reply):
                return answer
        return ""
