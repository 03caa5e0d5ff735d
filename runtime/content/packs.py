"""Finds a pack, and builds it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import regex

from tablestage.config.errors import UserError
from tablestage.runtime.content.adapting.adapting import Adapted, adapted, drafted
from tablestage.runtime.content.adapting.draft import Draft
from tablestage.runtime.content.adapting.entries import Problems
from tablestage.runtime.content.building import Builder, Sources
from tablestage.runtime.content.cards.casting import Found, cast, opening_of, teach, user_of
from tablestage.runtime.content.cards.reading import SUFFIXES, Card, Lorebook
from tablestage.runtime.content.documents import PackError
from tablestage.runtime.content.finding import read_alone, read_folder
from tablestage.runtime.kernel.commands import Authored
from tablestage.runtime.kernel.things import Campaign, Id

STARTER = "dark-light"


@dataclass(frozen=True)
class Pack:
    campaign: Campaign
    commands: tuple[Authored, ...]
    warnings: tuple[str, ...] = field(default=(), compare=False)
    ids: dict[tuple[str, str], Id] = field(default_factory=dict, compare=False)  # By kind and the pack's own id.


@dataclass(frozen=True)
class Loading:
    """All that came of reading a pack. With errors there is no pack."""

    pack: Pack | None
    adapted: Adapted
    problems: Problems


def load_pack(name: str) -> Pack:
    """`name` is a folder, a shipped pack's name, or a character card."""
    loading = try_to_load(name)
    if loading.pack is None:
        first, *others = loading.problems.errors
        more = f" `tablestage pack check` lists {len(others)} more." if others else ""
        raise PackError(first.file, first.line, first.problem + more)
    return loading.pack


def try_to_load(name: str) -> Loading:
    path, problems = _find(name), Problems()
    sources, cards = read_folder(path, problems) if path.is_dir() else read_alone(path)
    draft = drafted(sources, problems)
    _cast(draft, cards)
    result = adapted(draft, sources.state)
    builder, pack = Builder(path if path.is_dir() else path.parent), None
    try:
        campaign = builder.build(result.sources)
        for found in cards:
            if isinstance(found.content, Lorebook):
                teach(builder, found, found.content, user_of(draft))
        pack = Pack(campaign, tuple(builder.commands), ids=builder.ids)
    except PackError as error:
        builder.errors.append(error)
    problems.errors += _causes(builder, [sources, result.sources], is_first=not problems.errors)
    warnings = tuple(map(str, problems.warnings))
    return Loading(replace(pack, warnings=warnings) if pack and not problems.errors else None, result, problems)


def packs_in(*folders: Path) -> dict[str, Path]:
    """The shipped packs and those in the folders, by the name of each one's own folder."""
    roots = (Path(str(files("tablestage.packs"))), *folders)
    found = (file for root in roots for file in sorted(root.glob("*/*")) if file.name.lower() == "campaign.md")
    return {file.parent.name: file.parent for file in found}


def _find(name: str) -> Path:
    if (folder := Path(name).expanduser()).is_dir() or _is_card(folder):
        return folder
    shipped = packs_in()
    if name not in shipped:
        raise UserError(f"There is no pack {name!r}. Give a pack's folder, or one of: {', '.join(sorted(shipped))}.")
    return shipped[name]


def _is_card(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in SUFFIXES


def _cast(draft: Draft, cards: list[Found]) -> None:
    start = draft.campaign.data.get("start")
    for found in cards:
        if isinstance(card := found.content, Card):
            cast(draft, found, card, start if draft.places.get(start) else None)
            if not draft.places and not draft.campaign.body and (opening := opening_of(found, card, user_of(draft))):
                draft.campaign.data.setdefault("opening", opening)


def _causes(builder: Builder, sources: list[Sources], *, is_first: bool) -> Iterator[PackError]:
    """The builder's errors, less those that only say that something with a mistake of its own wasn't built."""
    data = (
        [each.data for one in sources for each in (one.campaign, *one.locations, *one.npcs)] if builder.errors else []
    )
    unbuilt = set(_ids_in(data)) - {key for _, key in builder.ids}
    for index, error in enumerate(dict.fromkeys(builder.errors)):
        missing = regex.search(r"has the id `(.*?)`", error.problem)
        if (is_first and not index) or not missing or missing[1].casefold() not in unbuilt:
            yield error


def _ids_in(data: Any) -> Iterator[str]:
    if isinstance(data, dict) and "id" in data and data.keys() != {"id", "count"}:
        yield str(data["id"]).casefold()
    for each in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _ids_in(each)
