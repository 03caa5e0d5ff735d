"""Packs written inside a test."""

from pathlib import Path


def write_pack(folder, files):
    """Each file is its body, or its keys and its body with `---` between. Its name is its id."""
    for name, text in ({"campaign": ""} | files).items():
        keys, _, body = f"\n{text}".partition("\n---\n") if "\n---\n" in text else ("", "", text)
        (file := Path(folder, f"{name}.md")).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"---\nid: {file.stem}{keys}\n---\n{body}", encoding="utf-8")
    return str(folder)
