"""The pack keys that make a world move. docs/living.md describes them."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from tablestage.runtime.content.specs import FactSpec, Key, Many, Spec, TimeOfDay
from tablestage.runtime.kernel.things import MINUTES_A_DAY

MOST_STEPS = 100  # In one routine, with `times` written out.

Amount = Annotated[int, Field(ge=1, le=10**9)] | Literal["all"]


class StepSpec(Spec):
    """Any other key is one of the verb's roles."""

    model_config = ConfigDict(extra="allow")

    go: Key | None = None
    do: Key | None = None
    stay: int = Field(0, ge=0, le=MINUTES_A_DAY)
    count: Amount | None = None
    counts: dict[str, Amount] = {}
    times: int = Field(1, ge=1, le=MOST_STEPS)
    optional: bool = False
    news: Key | None = None


class RoutineSpec(Spec):
    at: Many[TimeOfDay] = Field(min_length=1, max_length=48)
    steps: Many[Any] = Field(min_length=1)
    when: Many[Any] = []
    from_day: int = Field(1, ge=1, le=100_000)
    once: bool = False


class TaskSpec(RoutineSpec):
    who: Key


class PrioritySpec(Spec):
    id: Key
    text: str = Field(min_length=1, max_length=100)
    when: Many[Any] = []
    tasks: Many[TaskSpec] = []


class CouncilSpec(Spec):
    leader: Key
    at: TimeOfDay = 6 * 60
    at_once: int = Field(1, ge=1, le=3)
    priorities: Many[PrioritySpec] = Field(min_length=1, max_length=12)


class OfficeSpec(Spec):
    id: Key
    title: str = ""
    holder: Key | None = None
    heirs: Many[Key] = []
    grants: Many[Key] = []
    routines: Many[RoutineSpec] = []


class NewsSpec(FactSpec):
    id: Key = Field()
    among: Key | None = None
    known_by: Many[Key] = []


class RideSpec(Spec):
    thing: Key
    speed: float = Field(1, ge=0.1, le=1000)
    places: Many[Key] = []
    crosses: Many[Key] = []
