"""A state as text. A large table's values stay text until they are asked for.

So a large world opens without building all that is in it, the next snapshot encodes only what has been touched since,
and the garbage collector has little to walk. The first line is the state without its large tables. Each of those
follows, as a line with its name and keys, and then a line for each value. If there are any, it is all
deflated, and in Base64.
"""

import base64
import json
import zlib
from collections.abc import Iterable, Iterator, MutableMapping
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any, get_args, get_origin, get_type_hints

from pydantic import TypeAdapter

from tablestage.runtime.kernel.state import State

LARGE = 500  # Keys.

STATE = TypeAdapter(State)
_HEADING: TypeAdapter[Any] = TypeAdapter(tuple[str, list[str | int]])
_TABLES = {
    name: get_args(hint)[1]
    for name, hint in get_type_hints(State, include_extras=True).items()
    if get_origin(hint) is MutableMapping
}


@cache
def _values_of(table: str) -> TypeAdapter[Any]:
    return TypeAdapter(_TABLES[table])


class _Dormant(MutableMapping[str, Any]):
    """A value that is bytes is still JSON."""

    def __init__(self, name: str, held: dict[str, Any]) -> None:
        self._name, self._held = name, held

    def __getitem__(self, key: str) -> Any:
        if type(value := self._held[key]) is bytes:
            value = self._held[key] = _values_of(self._name).validate_json(value)
        return value

    def __setitem__(self, key: str, value: Any) -> None:
        self._held[key] = value

    def __delitem__(self, key: str) -> None:
        del self._held[key]

    def __contains__(self, key: object) -> bool:
        return key in self._held

    def __iter__(self) -> Iterator[str]:
        return iter(self._held)

    def __reversed__(self) -> Iterator[str]:
        return reversed(self._held)

    def __len__(self) -> int:
        return len(self._held)

    def lines(self) -> list[bytes]:
        """Every value is text again afterwards."""
        held, dump = self._held, _values_of(self._name).dump_json
        held.update({key: dump(value) for key, value in held.items() if type(value) is not bytes})
        return [json.dumps([self._name, list(held)]).encode(), *held.values()]


def text_of(state: State) -> str:
    """It leaves the state's large tables dormant."""
    lines: list[bytes] = []
    emptied: dict[str, Any] = {}
    for name in _TABLES:
        if isinstance(table := getattr(state, name), dict) and len(table) >= LARGE:
            setattr(state, name, table := _Dormant(name, table))
        if isinstance(table, _Dormant):
            lines += table.lines()
            emptied[name] = {}
    text = b"\n".join([STATE.dump_json(replace(state, **emptied)), *lines])
    return (base64.b64encode(zlib.compress(text, 1)) if lines else text).decode()


def state_from(text: str) -> State:
    """Raises `ValueError` for what this version didn't write. A large table's values are taken on the digest's word."""
    try:
        lines = iter([text.encode()] if text.startswith("{") else zlib.decompress(base64.b64decode(text)).split(b"\n"))
    except zlib.error as error:
        raise ValueError(error) from None
    state = STATE.validate_json(next(lines))
    for line in lines:
        name, keys = _HEADING.validate_json(line)
        if name not in _TABLES:
            raise ValueError(f"A state has no table {name!r}.")
        setattr(state, name, _Dormant(name, dict(zip(keys, islice(lines, len(keys)), strict=True))))
    return state


def plain(state: State, parts: Iterable[str] = ()) -> Any:
    """As the lists and dictionaries of its JSON. With `parts`, only those fields."""
    wanted = set(parts) or None
    tables: dict[str, Any] = {name: dict(getattr(state, name)) for name in _TABLES if not wanted or name in wanted}
    return STATE.dump_python(replace(state, **tables), mode="json", include=wanted)
