"""A pack's own observations: something that a player can always tell, and how it reads."""

from pydantic import Field

from tablestage.runtime.kernel.things import Frozen
from tablestage.runtime.kernel.vocabulary import Condition


class Level(Frozen):
    when: tuple[Condition, ...] = ()
    text: str = Field(min_length=1)


class Gauge(Frozen):
    """It gives the first reading whose conditions hold, with the observer as `actor`, or none."""

    name: str = Field(min_length=1, max_length=80)
    hint: str = ""
    readings: tuple[Level, ...] = Field(min_length=1)
