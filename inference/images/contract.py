"""What an image provider is asked, and what it answers. Cancelling the call withdraws the request."""

from dataclasses import dataclass
from typing import Protocol

# From rank 0 up, as the shipped tiers go. A tier's own text names what it bars, which a diffusion model would draw.
_MOODS = ("Gentle, wholesome and safe for work.", "Safe for work.", "Tasteful.")
_UNFIT = (("blood", "horror", "violence"), ("gore",), ("nudity", "sexual content"))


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

    @property
    def step(self) -> int:
        """The shipped rank that it is nearest to."""
        return min(max(self.rank, 0), len(_MOODS) - 1)


class Provider(Protocol):
    async def paint(self, prompt: str, context: Context, maturity: Maturity) -> bytes:
        """The server's own bytes, unchecked. Raises ImageError."""

    async def check(self) -> None:
        """Raises ImageError if the server could paint nothing. It asks for no picture, which might be billed."""


def negative_prompt(context: Context, maturity: Maturity) -> str:
    unfit = (word for words in reversed(_UNFIT[maturity.step :]) for word in words)
    return ", ".join(dict.fromkeys((*context.avoid, *unfit)))


def positive_prompt(prompt: str, context: Context, maturity: Maturity, *, in_words: bool) -> str:
    """What is barred is named only to a model that follows instructions. Any other would take it for a subject."""
    if in_words:
        return f"{prompt}\n{maturity.guidance}\nDo not show: {negative_prompt(context, maturity)}."
    return f"{prompt} {_MOODS[maturity.step]}"
