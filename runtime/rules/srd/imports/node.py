"""A value in someone else's document, which knows its dotted path. So whatever is wrong with it names its field."""

import re
from collections.abc import Collection
from fractions import Fraction
from unicodedata import normalize

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_LONGEST_TEXT = 50_000
_MOST_ENTRIES = 1000


class Malformed(Exception):
    def __init__(self, field: str, text: str) -> None:
        super().__init__(f"{field}: {text}")
        self.field, self.text = field, text


class Node:
    """A missing value and a null are alike. Asking for either without a default is an error."""

    def __init__(self, value: object, path: str = "") -> None:
        self.value, self.path = value, path
        self._read: set[str] = set()

    def __bool__(self) -> bool:
        return self.value not in (None, "", [], {})

    def __getitem__(self, path: str) -> "Node":
        key, _, rest = path.partition(".")
        return self._child(key)[rest] if rest else self._child(key)

    def first(self, *paths: str) -> "Node":
        """For what has had several names. If it has none of them, the first is the one that is missing."""
        found = [self[path] for path in paths]
        return next(filter(None, found), found[0])

    def inner(self, *keys: str) -> "Node":
        """For a value that is sometimes wrapped in an object."""
        return self.first(*keys) if isinstance(self.value, dict) else self

    def wrong(self, text: str) -> Malformed:
        return Malformed(self.path, text if self else "This is required.")

    def each(self) -> list["Node"]:
        if self and not isinstance(self.value, list):
            raise self.wrong("This must be a list.")
        values = self.value if isinstance(self.value, list) else []
        if len(values) > _MOST_ENTRIES:
            raise self.wrong(f"This has over {_MOST_ENTRIES:,} entries.")
        return [Node(value, self._under(str(index))) for index, value in enumerate(values)]

    def several(self) -> list["Node"]:
        """For one value or a list of them."""
        return self.each() if isinstance(self.value, list) or not self else [self]

    def fields(self) -> dict[str, "Node"]:
        return {key: self._child(key) for key in self._object()}

    def unread(self, ignored: Collection[str]) -> list[str]:
        filled = [key for key, value in self._object().items() if value]
        return [key for key in filled if key not in self._read and key not in ignored]

    def text(self, default: str | None = "") -> str:
        if not self and default is not None:
            return default
        if not self or isinstance(self.value, dict | list | bool):
            raise self.wrong("This must be text.")
        if len(text := str(self.value)) > _LONGEST_TEXT:
            raise self.wrong(f"This is over {_LONGEST_TEXT:,} characters.")
        return normalize("NFC", _CONTROLS.sub("", text)).strip()

    def number(self, least: float, most: float, default: float | None = None) -> float:
        """Text may go on after the number, as in "15 (natural armor)"."""
        if not self and default is not None:
            return default
        written = re.match(r"\s*([+-]?\d{1,12}(/[1-9]\d?|\.\d{1,20})?)(?![\dde/])", str(self.value))
        if not written or not least <= (number := Fraction(written[1])) <= most:
            raise self.wrong(f"This must be a number from {least:,} to {most:,}.")
        return float(number)

    def integer(self, least: int, most: int, default: int | None = None) -> int:
        if (number := self.number(least, most, default)) % 1:
            raise self.wrong("This must be a whole number.")
        return int(number)

    def _object(self) -> dict[str, object]:
        if self and not isinstance(self.value, dict):
            raise self.wrong("This must be an object.")
        return self.value if isinstance(self.value, dict) else {}

    def _child(self, key: str) -> "Node":
        self._read.add(key)
        return Node(self._object().get(key), self._under(key))

    def _under(self, key: str) -> str:
        return f"{self.path}.{key[:80]}" if self.path else key[:80]
