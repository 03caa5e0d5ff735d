"""Writes a new pack, or one more part of one. Nothing reaches the folder until the whole passes `pack check`."""

import secrets
import shutil
import tempfile
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

from tablestage.config.errors import UserError
from tablestage.config.settings import Lanes, Settings
from tablestage.inference.lanes import Models
from tablestage.inference.requests import Call
from tablestage.runtime.content.checking import check_pack
from tablestage.runtime.content.documents import read_markdown
from tablestage.runtime.content.editions import edition_of
from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.content.tiers import tier_named
from tablestage.runtime.generating.asking import Asking
from tablestage.runtime.generating.drafting import COIN, Draft, Part
from tablestage.runtime.generating.fleshing import flesh_for, outline_for
from tablestage.runtime.generating.plans import plan_for
from tablestage.runtime.generating.progress import FILE, Progress
from tablestage.runtime.generating.vetting import Vetting
from tablestage.runtime.kernel.editions import Edition
from tablestage.runtime.kernel.names import definite
from tablestage.runtime.kernel.things import Governance, Id, Place, Resource, Route
from tablestage.runtime.kernel.vocabulary import End
from tablestage.runtime.play.prompting import Limits, Prompts
from tablestage.runtime.play.seeder import Seeder

LONGEST_PREMISE = 300
FIRST = "chapter-1"
NOTHING_USABLE = "The model wrote nothing usable for these, so write them yourself:"

Connect = Callable[[Settings], AbstractAsyncContextManager[Models]]


@dataclass(frozen=True)
class Written:
    title: str
    seed: int
    missing: list[str]
    calls: list[Call]


class Generator:
    """`connect` is called once the request is known to be sound, because starting a model takes a while."""

    def __init__(self, settings: Settings, connect: Connect, folder: Path, tell: Callable[[str], None]) -> None:
        self._settings, self._connect, self._folder, self._tell = _inventive(settings), connect, folder, tell

    async def begin(self, premise: str, seed: int | None, tier: str, chapters: int) -> Written:
        premise, folder, kept = _one_line(premise), self._folder, Progress.read(self._folder)
        if seed is None:
            seed = kept.seed if kept else secrets.randbelow(10**6)
        progress = Progress(premise=premise, seed=seed, tier=tier, chapters=chapters, part=FIRST)
        if kept and kept.part == FIRST:
            if (kept.premise, kept.seed, kept.tier, kept.chapters) != (premise, seed, tier, chapters):
                asked = f"{kept.premise!r} --seed {kept.seed} --tier {kept.tier} --chapters {kept.chapters}"
                raise UserError(f"{folder} holds an unfinished pack. Go on with {asked}, or choose another --out.")
            progress = kept
        elif folder.exists() and any(folder.iterdir()):
            raise UserError(f"{folder} isn't empty, and nothing is overwritten. Choose another --out.")
        return await self._write(progress, None, Governance(maturity_tier=tier), premise, seed)

    async def extend(self, side_quest: str | None, seed: int | None) -> Written:
        folder, progress = self._folder, Progress.read(self._folder)
        if progress and progress.part == FIRST:
            raise UserError(f"{folder} is unfinished. Run its `pack generate` command again first.")
        if progress and progress.unwritten:
            return self._finish(progress, [])
        if not folder.is_dir():
            raise UserError(f"There is no folder {folder}. Give the folder of a pack of your own.")
        pack = edition_of(load_pack(str(folder)))
        campaign = pack.campaign
        if side_quest is not None:
            ids = (f"side-quest-{number}" for number in count(1))
            part = Part(next(filter(self._is_unwritten, ids)), "", is_quest=True)
            # A pack that lists its side quests expects every tag to be in the list, and no file is rewritten.
            part, idea = replace(part, is_tagged=not self._front().get("side_quests")), _one_line(side_quest)
        elif progress and progress.chapters:
            part, idea = self._next_chapter(pack)
        else:
            raise UserError(f"{folder} has no {FILE} with an outline, so it takes only a --side-quest.")
        premise = (campaign.brief or campaign.title)[:LONGEST_PREMISE]
        progress = progress or Progress(premise=premise, seed=0, tier=campaign.governance.maturity_tier)
        seed = progress.seed if seed is None else seed
        if progress.part != (job := f"{part.id} {seed} {idea}"):
            progress.part, progress.answers = job, {}
        home = pack.things.get(campaign.ids.get(progress.homes.get(part.after, ""), Id("")))
        joins = home if isinstance(home, Place) else pack.things[campaign.outfit.start or Id("")]
        key = next(key for key, id in campaign.ids.items() if id == joins.id)
        part = replace(part, joins=key.removeprefix("place:"), joins_name=definite(joins))
        about = f"{progress.premise.rstrip('.')}. {idea}".strip()
        return await self._write(progress, (part, pack), campaign.governance, about, seed)

    def _is_unwritten(self, part: str) -> bool:
        return not any((self._folder / each / part).exists() for each in ("locations", "npcs", "encounters"))

    def _front(self) -> dict[str, Any]:
        return read_markdown(next(each for each in self._folder.iterdir() if each.name.lower() == "campaign.md")).data

    def _next_chapter(self, pack: Edition) -> tuple[Part, str]:
        """The outline is read from campaign.md, so its author's edits count."""
        file = self._folder / "campaign.md"
        listed = self._front().get("chapters")
        chapters = [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
        for number, chapter in enumerate(chapters[1:], 2):
            if chapter.get("id") != (id := f"chapter-{number}"):
                raise UserError(f"{file}: chapter {number} needs the id `{id}` in order to be generated.")
            if self._is_unwritten(id):
                finish = (each for each in pack.triggers if each.name == f"chapter-{number - 1}-finish")
                if any(isinstance(effect, End) for each in finish for effect in each.effects):
                    ends = self._folder / f"encounters/chapter-{number - 1}/finish.md"
                    raise UserError(f"{ends} ends the story before chapter {number}. Remove its `ending` first.")
                title, summary = (" ".join(str(chapter.get(key) or "").split()) for key in ("title", "summary"))
                part = Part(id, title or id, after=f"chapter-{number - 1}", is_last=number == len(chapters))
                return part, summary[:LONGEST_PREMISE]
        raise UserError(f"Every chapter that {file} outlines is written. Add one there, or ask for a --side-quest.")

    async def _write(
        self, progress: Progress, onto: tuple[Part, Edition] | None, conduct: Governance, about: str, seed: int
    ) -> Written:
        if progress.unwritten:
            return self._finish(progress, [])
        guidance = tier_named(self._settings.data_dir, conduct.maturity_tier).body
        prompts = Prompts(self._settings).within(Limits(guidance, conduct.lines, conduct.veils))
        part, pack = onto or (Part(FIRST, "", is_last=progress.chapters == 1), None)
        things = [each for each in pack.things.values() if not isinstance(each, Route)] if pack else []
        vetting = Vetting(about, [COIN, *(name for each in things for name in (each.name, *each.aliases))])
        has_coins = pack is None or isinstance(pack.things.get(pack.campaign.ids.get(COIN, Id(""))), Resource)
        dice = Random(f"{seed} {part.id}")
        plan = plan_for(dice, small=part.is_quest, has_coins=has_coins)
        progress.save(self._folder)
        async with self._connect(self._settings) as models:
            seeder = Seeder(models, prompts)
            ask = Asking(seeder, vetting, progress, self._folder, self._tell)
            outline = None if pack else await outline_for(ask, about, progress.chapters)
            title = outline.chapters[0][0] if outline else part.title
            title = title or await ask.name("the title", "title", f"Story: {about}", "An Errand")
            draft = Draft(replace(part, title=title), plan, await flesh_for(ask, plan, about), vetting, dice)
        files = draft.files() | ({"campaign.md": draft.campaign(about, outline, progress.tier)} if outline else {})
        self._check(files)
        if ask.missing:
            files[f"to-write/{part.id}.md"] = "\n- ".join((f"{NOTHING_USABLE}\n", *ask.missing)) + "\n"
        progress.missing = ask.missing
        progress.unwritten, progress.homes[part.id] = files, draft.home
        progress.title = outline.title if outline else title
        progress.save(self._folder)
        return replace(self._finish(progress, seeder.calls), seed=seed)

    def _check(self, files: dict[str, str]) -> None:
        with tempfile.TemporaryDirectory() as temporary:
            trial = shutil.copytree(self._folder, Path(temporary) / "pack", ignore=shutil.ignore_patterns(".*"))
            before = check_pack(str(trial), self._settings.data_dir).problems if "campaign.md" not in files else ()
            Progress(premise="", seed=0, tier="", unwritten=files).write_out(trial)
            problems = [each for each in check_pack(str(trial), self._settings.data_dir).problems if each not in before]
            if problems:
                problem = problems[0].replace(str(trial), str(self._folder))
                raise UserError(f"The new files don't fit the pack, so none was written. {problem}")

    def _finish(self, progress: Progress, calls: list[Call]) -> Written:
        progress.write_out(self._folder)
        return Written(progress.title, progress.seed, progress.missing, calls)


def _one_line(text: str) -> str:
    line = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    if not any(each.isalpha() for each in line) or len(line) > LONGEST_PREMISE:
        raise UserError(f'Give a few words, up to {LONGEST_PREMISE} characters, such as "a heist in a drowned city".')
    return line


def _inventive(settings: Settings) -> Settings:
    """The lane's defaults suit reading. Unless the host has changed them, writing gets variety and a short leash."""
    lane, usual = settings.lanes.seed, Lanes().seed
    wanted = {"temperature": 0.8, "top_p": 0.9, "max_tokens": 56}
    lane = lane.model_copy(
        update={key: new for key, new in wanted.items() if getattr(lane, key) == getattr(usual, key)}
    )
    return settings.model_copy(update={"lanes": settings.lanes.model_copy(update={"seed": lane})})
