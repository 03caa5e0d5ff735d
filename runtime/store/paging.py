"""Reading and writing a long log a page at a time. Logs only grow, so the start of one can be copied during play."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

PAGE = 500
_LARGEST_PAGE = 2_000_000  # In characters, for writing.


def paged(read: Callable[[int, int], Iterable[T]], length: int, after: int = 0) -> Iterator[T]:
    for start in range(after, length, PAGE):
        yield from read(start, min(start + PAGE, length))


def pages(rows: Iterable[T], size: Callable[[T], int]) -> Iterator[Sequence[T]]:
    page, held = [], 0
    for row in rows:
        page.append(row)
        if (held := held + size(row) + 100) >= _LARGEST_PAGE:
            yield page
            page, held = [], 0
    if page:
        yield page
