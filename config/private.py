"""Files that only their owner may read."""

import tempfile
from pathlib import Path


def write_private(file: Path, text: str) -> None:
    """The file is whole or as it was, never in between."""
    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=file.parent, delete=False) as partial:  # Mode 0600.
        partial.write(text)
    Path(partial.name).replace(file)
