"""A new pack, from the template."""

import json
from importlib.resources import files
from pathlib import Path

import regex

from tablestage.config.errors import UserError
from tablestage.runtime.kernel.names import fold


def start_pack(folder: Path) -> list[Path]:
    """Returns the files that it wrote."""
    template, name = Path(str(files(__package__))) / "template", folder.resolve().name
    id = "-".join(regex.findall("[a-z0-9]+", fold(name)))[:40] or "my-pack"  # It must do as a world's name.
    title = json.dumps(regex.sub("[-_]", " ", name).title(), ensure_ascii=False)
    written = []
    try:
        if folder.exists() and any(not entry.name.startswith(".") for entry in folder.iterdir()):
            raise UserError(f"{folder} is not empty. Give a new folder's name.")
        for source in sorted(template.rglob("*.md")):
            text = source.read_text(encoding="utf-8").replace("id: my-pack", f'id: "{id}"').replace('"My Pack"', title)
            written.append(file := folder / source.relative_to(template))
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UserError(f"{folder} can't be written to ({error.strerror}). Give another folder.") from None
    return written
