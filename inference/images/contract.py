"""What an image provider is asked, and what it answers. Cancelling the call withdraws the request."""

from dataclasses import dataclass
from typing import Protocol

# By the rank of the shipped tiers. A tier's own text is prose, which a negative prompt can't use.
_UNFIT = ((2, ("nudity", "sexual content")), (1, ("gore",)), (0, ("blood", "horror", "violence")))


class ImageError(Exception):
    """The provider gave no picture. The text is for the host's log."""


@dataclass(frozen=True)
class Context:
    avoid: tuple[str, ...] = ()  # Topics that the picture must not show.
    seed: int = 0


@dataclass(frozen=True)
class Maturity:
    id: str
    rank: int
    guidance: str


class Provider(Protocol):
    async def paint(self, prompt: str, context: Context, maturity: Maturity) -> bytes:
        """The server's own bytes, unchecked. Raises ImageError."""


def negative_prompt(context: Context, maturity: Maturity) -> str:
    unfit = (word for rank, words in _UNFIT if min(maturity.rank, _UNFIT[0][0]) <= rank for word in words)
    return ", ".join((*context.avoid, *unfit))


def with_limits(prompt: str, context: Context, maturity: Maturity) -> str:
    """For a model that takes no negative prompt, and so must be told in words."""
    return f"{prompt}\n{maturity.guidance}\nDo not show: {negative_prompt(context, maturity)}."
