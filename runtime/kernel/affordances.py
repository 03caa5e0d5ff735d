"""Verbs and triggers, as data. The kernel itself knows no verb."""

from typing import Literal

from pydantic import Field

from tablestage.runtime.kernel.things import Frozen
from tablestage.runtime.kernel.vocabulary import Condition, Effect

# Where in a scene something is. A thing can be in several groups: a chest is `lying` and `closable`.
Group = Literal["people", "bodies", "carried", "lying", "held", "wares", "closable", "exits"]
Difficulty = Literal["easy", "medium", "hard"]

# Bound by the kernel for every act, where they make sense.
DERIVED_ROLES = frozenset(("actor", "here", "origin", "door", "key", "lock", "holder", "new"))


class Role(Frozen):
    among: tuple[Group, ...] = Field(min_length=1)
    optional: bool = False
    after: tuple[str, ...] = ()  # Prepositions that introduce it.
    ask: str = ""  # The question, when a line leaves it open.


class Wording(Frozen):
    """How an act reads. `{role}` is filled by plain lookup, with "you" for the reader."""

    actor: str = ""
    others: str = ""


class Outcome(Frozen):
    wording: Wording | None = None
    effects: tuple[Effect, ...] = ()


class Band(Outcome):
    weight: int = Field(ge=1)


class Check(Frozen):
    """An outcome that hangs on the rules. `stakes` takes the difficulty and outcomes from the actor's ruling."""

    kind: Literal["attack", "skill", "stakes", "action"]
    difficulty: Difficulty = "medium"
    skill: str = ""  # In the rules' own terms. Without it they go by the verb.
    success: Outcome = Outcome()
    failure: Outcome = Outcome()
    decisive: Outcome | None = None  # In place of success, when it kills.


class Case(Outcome):
    when: tuple[Condition, ...] = ()
    requires: tuple[Condition, ...] = ()
    bands: tuple[Band, ...] = ()
    check: Check | None = None


class Affordance(Case):
    """The definition always applies. So does its first matching case, then the first that a bound thing brings."""

    verb: str
    hint: str = ""
    words: tuple[str, ...] = ()  # Ways to type it that mean nothing else.
    cues: tuple[str, ...] = ()  # Words that support it, but need a model to be sure.
    roles: dict[str, Role] = {}
    cases: tuple[Case, ...] = ()
    otherwise: str = ""  # With this refusal, some case must match.
    grave: bool = False  # It harms or can't be undone, so a doubtful reading becomes a question.
    provokes: Literal["nobody", "target", "everyone"] = "target"
    restricted: bool = False  # Only for those who have been granted it.
    while_down: bool = False
    # `free` at any time; `turn` on one's own; `action` uses up its action; `last` ends it, and may follow the action.
    in_fight: Literal["free", "turn", "action", "last"] = "action"


class Trigger(Frozen):
    """Fires once, when its conditions first hold with some player as `actor`."""

    name: str
    when: tuple[Condition, ...] = Field(min_length=1)
    effects: tuple[Effect, ...]


class Stakes(Frozen):
    """A ruling on an attempt, fixed before the roll."""

    verdict: Literal["certain", "impossible"] | Difficulty
    success: tuple[Effect, ...] = ()
    failure: tuple[Effect, ...] = ()
    told: str = ""  # Both outcomes in words that give no secret away, for the receipt.

    @property
    def rolled(self) -> bool:
        return self.verdict not in ("certain", "impossible")
