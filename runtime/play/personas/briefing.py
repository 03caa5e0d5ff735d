"""All that a Persona is told. It is prose, with no id, note or structure from the kernel."""

from dataclasses import dataclass

from tablestage.runtime.play.prompting import Limits


@dataclass(frozen=True)
class Briefing:
    """The fields that reach the prompt run from stable to volatile."""

    name: str
    brief: str
    limits: Limits
    identity: str
    exchanges: tuple[tuple[str, str], ...]  # What it perceived, and what it replied.
    scene: str  # Where it is and with whom; on a second line, what it feels and owes.
    news: tuple[str, ...] = ()  # What it has perceived since its last reply.
    in_mind: tuple[str, ...] = ()  # What that brings to mind.
    others: tuple[str, ...] = ()  # Who it must not speak for.
    stale: tuple[str, ...] = ()  # Sentences that would be a repeat.
    addressed: bool = False
