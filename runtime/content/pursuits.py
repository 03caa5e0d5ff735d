"""Reads a routine's, a task's or a goal's steps into a pursuit."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tablestage.runtime.content.documents import Spot
from tablestage.runtime.content.living_specs import MOST_STEPS, RoutineSpec, StepSpec
from tablestage.runtime.content.seeding import Seeding
from tablestage.runtime.content.specs import GoalSpec
from tablestage.runtime.kernel.affordances import Case
from tablestage.runtime.kernel.commands import Enliven
from tablestage.runtime.kernel.life import Deed, Pursuit
from tablestage.runtime.kernel.living import next_time
from tablestage.runtime.kernel.things import MINUTES_A_DAY, Commitment, Id
from tablestage.runtime.kernel.vocabulary import Condition

LEAST_RETRY = 30  # Minutes, however impatient someone is.

_INSTEAD = {
    "say": "only a Persona chooses its words. Use `news`",
    "emote": "only a Persona chooses its words. Give the pack a verb with that wording",
    "wait": "give `stay` and the minutes",
    "go": "give `go` and the place",
}


@dataclass(frozen=True)
class Pursuits:
    seeding: Seeding
    opens_at: int

    def routine(self, spot: Spot, spec: RoutineSpec, **whose: Any) -> None:
        times = tuple(sorted(set(spec.at)))
        first = next_time(times, max(self.opens_at + 1, (spec.from_day - 1) * MINUTES_A_DAY))
        deeds, when = self._deeds(spot, spec.steps), self.conditions(spot, spec.when)
        pursuit = Pursuit(deeds=deeds, when=when, first=first, times=times, once=spec.once, **whose)
        self.seeding.run(spot, Enliven, spring=pursuit)

    def goal(self, spot: Spot, spec: GoalSpec, goal: Commitment, name: str) -> None:
        if goal.due is None or not goal.urgency:
            raise spot.at("steps").error("steps are taken under pressure, so give `within`, and an `urgency` above 0.")
        bearable = math.ceil(60 * spec.patience / goal.urgency)
        pursuit = Pursuit(
            name=name,
            who=goal.who,
            deeds=self._deeds(spot, spec.steps),
            when=self.conditions(spot, spec.when),
            first=goal.due + max(bearable, 1),
            goal=goal.id,
            every=max(bearable, LEAST_RETRY),
        )
        self.seeding.run(spot, Enliven, spring=pursuit)

    def conditions(self, spot: Spot, raw: list[Any]) -> tuple[Condition, ...]:
        return spot.parse(Case, {"when": raw}, self.seeding.linker(())).when

    def _deeds(self, spot: Spot, steps: list[Any]) -> tuple[Deed, ...]:
        deeds: list[Deed] = []
        for index, raw in enumerate(steps):
            where = spot.at("steps", index)
            deeds += self._step(where, where.parse(StepSpec, raw))
            if len(deeds) > MOST_STEPS:
                raise where.error(f"that makes over {MOST_STEPS} steps. Split them between two routines.")
        return tuple(deeds)

    def _step(self, spot: Spot, step: StepSpec) -> Iterator[Deed]:
        id, state = self.seeding.id, self.seeding.state
        if (step.go and step.do) or not (step.go or step.do or step.stay):
            raise spot.error("a step needs one of `go` and `do`, or `stay` alone.")
        news = id(spot.at("news"), step.news, "fact") if step.news else None
        if news and news not in state.news:
            raise spot.at("news").error(f"`{step.news}` is no news. List it under `news` in campaign.md.")
        roles = self._roles(spot, step)
        counts = step.counts | ({next(iter(roles), "count"): step.count} if step.count else {})
        if stray := [role for role in counts if role not in roles]:
            raise spot.error(f"`{stray[0]}` has nothing to count. Name the thing first.")
        deed = Deed(
            go=id(spot.at("go"), step.go, "place") if step.go else None,
            verb=step.do or "",
            roles=roles,
            counts=counts,
            minutes=step.stay,
            optional=step.optional,
            news=news,
        )
        yield from [deed] * step.times

    def _roles(self, spot: Spot, step: StepSpec) -> dict[str, Id]:
        """In the verb's own order."""
        verbs, given = self.seeding.state.verbs, step.model_extra or {}
        if step.do in _INSTEAD:
            raise spot.at("do").error(f"`{step.do}` can't be a step: {_INSTEAD[step.do]}.")
        if step.do and step.do not in verbs:
            raise spot.at("do").error(f"there is no verb `{step.do}`. The verbs are: {', '.join(verbs)}.")
        if step.do and any(case.check for case in (verbs[step.do], *verbs[step.do].cases)):
            raise spot.at("do").error(f"`{step.do}` needs the rules, which a step can't ask. Use a verb with `bands`.")
        roles = verbs[step.do].roles if step.do else {}
        for key in (key for key in given if key not in roles):
            keys = ", ".join((*roles, *StepSpec.model_fields))
            raise spot.at(key).error(f"this step has no key `{key}`. Its keys are: {keys}.")
        for name in (name for name, role in roles.items() if not role.optional and name not in given):
            raise spot.error(f"`{step.do}` needs its `{name}`.")
        kinds = ("subject", "place", "resource", "route")
        return {name: self.seeding.id(spot.at(name), str(given[name]), *kinds) for name in roles if name in given}
