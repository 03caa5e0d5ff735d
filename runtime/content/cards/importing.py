"""Puts cards and lorebooks into a pack's folder."""

import json
import shutil
from pathlib import Path

from tablestage.config.errors import UserError
from tablestage.runtime.content.adapting.entries import slug
from tablestage.runtime.content.cards.casting import name_of
from tablestage.runtime.content.cards.reading import Card
from tablestage.runtime.content.finding import must_read_card
from tablestage.runtime.content.packs import load_pack


def import_cards(pack: Path, files: list[Path], place: str | None) -> list[str]:
    """Says what each became. A new folder becomes a pack. If the result wouldn't load, nothing is changed."""
    cards = {file: must_read_card(file).content for file in files}
    made: list[Path] = []
    said = []

    def claim(file: Path) -> Path:
        if file.exists():
            raise UserError(f"{file} is there already. Delete it to import this again.")
        for folder in reversed([each for each in file.parents if not each.exists()]):
            folder.mkdir()
            made.append(folder)
        made.append(file)
        return file

    try:
        if not any(entry.name.lower() == "campaign.md" for entry in pack.glob("*")):
            claim(pack / "campaign.md").write_text(_front_matter(id=slug(pack.resolve().name)), encoding="utf-8")
        elif place and ("place", place.casefold()) not in (ids := load_pack(str(pack)).ids):
            places = ", ".join(key for kind, key in ids if kind == "place")
            raise UserError(f"The pack has no place {place!r}. Its places are: {places}.")
        for file, card in cards.items():
            if isinstance(card, Card):
                id = slug(name := name_of(file, card))
                shutil.copyfile(file, claim(pack / "cards" / f"{id}{file.suffix.lower()}"))
                if place:
                    claim(pack / "npcs" / f"{id}.md").write_text(_front_matter(id=id, location=place), encoding="utf-8")
                said.append(f"{name} is now a Persona, with {len(card.character_book.entries)} entries of lore.")
            else:
                shutil.copyfile(file, claim(pack / "lore" / file.name))
                said.append(f"{file.name} is now lore, with {len(card.entries)} entries.")
        load_pack(str(pack))
    except (UserError, OSError) as error:
        for path in reversed(made):
            path.rmdir() if path.is_dir() else path.unlink(missing_ok=True)
        problem = f"{error.filename} can't be written ({error.strerror})." if isinstance(error, OSError) else error
        raise UserError(f"Nothing was imported. {problem}") from None
    return said


def _front_matter(**keys: str) -> str:
    return "\n".join(
        ["---", *(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items()), "---\n"]
    )
