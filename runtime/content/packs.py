"""Finds a pack and reads its files."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from tablestage.config.errors import UserError
from tablestage.runtime.content.building import Builder, Sources
from tablestage.runtime.content.documents import Document, read_json, read_markdown
from tablestage.runtime.kernel.commands import Authored
from tablestage.runtime.kernel.things import Campaign

STARTER = "dark-light"


@dataclass(frozen=True)
class Pack:
    campaign: Campaign
    commands: tuple[Authored, ...]


def load_pack(name: str) -> Pack:
    """`name` is a folder, or a shipped pack's name."""
    root = _find(name)
    entries = {entry.name.lower(): entry for entry in root.iterdir()}
    if "campaign.md" not in entries:
        raise UserError(f"{root} has no campaign.md, so it is not a pack. See docs/packs.md.")
    sources = Sources(
        campaign=read_markdown(entries["campaign.md"]),
        locations=_folder(entries.get("locations")),
        npcs=_folder(entries.get("npcs")),
        encounters=_folder(entries.get("encounters")),
        state=read_json(entries["state.json"]) if "state.json" in entries else None,
    )
    builder = Builder(root)
    return Pack(builder.build(sources), tuple(builder.commands))


def packs_in(*folders: Path) -> dict[str, Path]:
    """The shipped packs and those in the folders, by the name of each one's own folder."""
    roots = (Path(str(files("tablestage.packs"))), *folders)
    found = (file for root in roots for file in sorted(root.glob("*/*")) if file.name.lower() == "campaign.md")
    return {file.parent.name: file.parent for file in found}


def _find(name: str) -> Path:
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    shipped = packs_in()
    if name not in shipped:
        raise UserError(f"There is no pack {name!r}. Give a pack's folder, or one of: {', '.join(sorted(shipped))}.")
    return shipped[name]


def _folder(folder: Path | None) -> list[Document]:
    found = sorted(folder.rglob("*"), key=lambda file: file.as_posix().lower()) if folder else []
    wanted = (file for file in found if file.suffix.lower() == ".md" and not file.name.startswith("."))
    return [read_markdown(file) for file in wanted if file.stem.lower() != "readme"]
