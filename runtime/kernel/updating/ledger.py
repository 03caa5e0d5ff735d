"""An update in progress: the three parties, and an account of it in words."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from textwrap import shorten
from typing import Any, TypeVar

from tablestage.runtime.kernel.editions import Edition
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.things import Frozen, Id, Personality, Route, Subject

F = TypeVar("F", bound=Frozen)

CHANGED_SINCE = "play or the operator has changed it"
NOT_CARRIED = "an update doesn't carry that"
STAYS = "it is gone from the pack, and an update deletes nothing"
_CALLED = {"subject": "person", "resource": "thing", "place": "place"}
_KEYS = {"place": "location", "parent": "within", "found_at": "place", "due": "within", "outfit": "player"}


@dataclass
class Ledger:
    frame: Frame
    base: Edition
    pack: Edition  # With the world's ids.
    brought: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)

    def name(self, id: Id) -> str:
        return self.frame.state.things[id].name

    def is_retired(self, id: Id) -> bool:
        return self.frame.state.get(id, Subject).status == "retired"

    def called(self, id: Id) -> str:
        state = self.frame.state
        if thing := state.things.get(id):
            if isinstance(thing, Route):
                return f"way from {self.name(thing.ends[0])} to {self.name(thing.ends[1])}"
            return f"{_CALLED[thing.kind]} {thing.name}"
        if fact := state.facts.get(id):
            return f"fact “{shorten(fact.text, 70, placeholder='…')}”"
        goal = state.commitments[id]
        return f"goal of {self.name(goal.who)} “{shorten(goal.text, 70, placeholder='…')}”"

    def merged(self, called: str, sides: tuple[F, F, F], carried: Collection[str], held: Mapping[str, str] = {}) -> F:
        """The world's value, with the pack's edits to the fields that are `carried` and not `held` for a reason."""
        base, pack, world = sides
        taken: dict[str, Any] = {}
        for key, new in pack:
            old, now = getattr(base, key), getattr(world, key)
            if new in (old, now) or key in ("id", "ids", "evidence", "invented"):
                continue
            word = _KEYS.get(key, key)
            if isinstance(new, Personality):
                taken[key] = self.merged(called, (old, new, now), Personality.model_fields)
            elif reason := held.get(key) or (NOT_CARRIED if key not in carried else now != old and CHANGED_SINCE):
                self.left.append(f"The new `{word}` of the {called}: {reason}.")
            else:
                taken[key] = new
                self.brought.append(f"Change the `{word}` of the {called}{self._shown(new)}.")
        return world.model_copy(update=taken)

    def _shown(self, value: object) -> str:
        if not isinstance(value, str | int):
            return ""
        known = self.frame.state.things.get(Id(str(value)))
        return f" to “{known.name if known else shorten(str(value), 90, placeholder='…')}”"
