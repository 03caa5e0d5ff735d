"""Finds a pack's files, in any letter case, and reads them. One that can't be read doesn't stop the rest."""

from collections.abc import Callable
from pathlib import Path
from unicodedata import normalize

from tablestage.config.errors import UserError
from tablestage.runtime.content.adapting.entries import Problems, slug
from tablestage.runtime.content.building import Sources
from tablestage.runtime.content.cards.casting import Found
from tablestage.runtime.content.cards.reading import SUFFIXES, read_card
from tablestage.runtime.content.documents import Document, PackError, Spot, read_json, read_markdown

_FOR_CARDS = ("cards", "characters", "lore", "lorebooks")


def read_folder(root: Path, problems: Problems) -> tuple[Sources, list[Found]]:
    entries = sorted(root.iterdir())

    def named(name: str, read: Callable[[Path], Document]) -> Document | None:
        files = [entry for entry in entries if entry.name.lower() == name]
        for twin in files[1:]:
            problems.errors.append(PackError(twin, 1, f"{files[0].name} is here too. Keep one of them."))
        return _read(files[0], read, problems) if files else None

    def below(*names: str) -> list[Path]:
        found = (file for entry in entries if entry.name.lower() in names for file in entry.rglob("*"))
        wanted = (file for file in found if not _is_stray(file.relative_to(root)) and not file.is_dir())
        return sorted(wanted, key=lambda file: normalize("NFC", file.as_posix().lower()))

    def documents(name: str) -> list[Document]:
        files = (file for file in below(name) if file.suffix.lower() in (".md", ".markdown"))
        return [_read(file, read_markdown, problems) for file in files]

    campaign = named("campaign.md", read_markdown)
    if campaign is None:
        raise UserError(f"{root} has no campaign.md, so it is not a pack. See docs/packs.md.")
    problems.forgiving = "start" not in campaign.data
    sources = Sources(campaign, *map(documents, ("locations", "npcs", "encounters")), named("state.json", read_json))  # type: ignore[call-arg,arg-type]
    loose = [entry for entry in entries if entry.name.lower() != "state.json" and not _is_stray(Path(entry.name))]
    cards = []
    for file, is_meant in (
        *((each, True) for each in below(*_FOR_CARDS)),
        *((each, False) for each in (*loose, *below("npcs"))),
    ):
        if file.suffix.lower() in SUFFIXES:
            try:
                cards.append(must_read_card(file))
            except _NoCard as error:
                problems.warnings += [error] * is_meant
            except PackError as error:
                (problems.errors if is_meant else problems.warnings).append(error)
    return sources, cards


def read_alone(file: Path) -> tuple[Sources, list[Found]]:
    """A card as a pack of its own."""
    found = must_read_card(file)
    return Sources(Document(found.spot, {"id": slug(file.stem)}), [], [], [], None), [found]


def must_read_card(file: Path) -> Found:
    if (content := read_card(file)) is None:
        raise _NoCard(file, 1, "it holds no character card or lorebook. Export it again, as PNG or JSON.")
    return Found(file, content)


class _NoCard(PackError):
    """Some other picture or JSON."""


def _is_stray(path: Path) -> bool:
    return path.name.lower().startswith("readme") or any(
        part.startswith((".", "~$", "__MACOSX")) for part in path.parts
    )


def _read(file: Path, read: Callable[[Path], Document], problems: Problems) -> Document:
    try:
        return read(file)
    except PackError as error:
        problems.errors.append(error)
        # Its id is most likely its name, and with that, what refers to it isn't reported as well.
        return Document(
            Spot(file, None, 1), {"id": file.stem} | ({"when": {"after": 0}} if "encounters" in file.parts else {})
        )
