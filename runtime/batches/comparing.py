"""Each finished session's measures, their means, and the differences between conditions, seed by seed."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tablestage.runtime.batches.manifest import Variant
from tablestage.runtime.batches.records import Metric, Row, Session
from tablestage.runtime.batches.statistics import difference_of, mean_of

BUILT_IN = (
    "reached_ending", "goals_met", "turns", "refusal_rate", "question_rate", "replies_a_turn", "model_calls_a_turn",
    "tokens_a_turn", "seconds_a_turn",
)  # fmt: skip

_ANY = -math.inf, math.inf
_RANGES = dict.fromkeys(BUILT_IN, (0.0, math.inf)) | dict.fromkeys(("refusal_rate", "question_rate"), (0.0, 1.0))
_Values = dict[str, dict[str, dict[int, float]]]  # By measure, condition and seed.


class Measure(Row):
    """The numbers that the report compares, the researcher's among them. Finished sessions only."""

    condition: str
    """Its row in `conditions`."""
    seed: int
    """What pairs it with other conditions' sessions."""
    measure: str
    """Its name."""
    value: float
    """For this session."""


class Mean(Row):
    """Each measure's mean in each condition."""

    measure: str
    """Its name."""
    condition: str
    """Its row in `conditions`."""
    sessions: int
    """How many have a value."""
    mean: float
    """Over those."""
    low: float | None
    """Of the 95% confidence interval. Empty with one session."""
    high: float | None
    """Its other end."""


class Comparison(Row):
    """Paired differences between conditions that differ in one swept key."""

    measure: str
    """Its name."""
    condition: str
    """Its row in `conditions`."""
    baseline: str
    """The same condition, but with that key's first value."""
    key: str
    """The swept key."""
    pairs: int
    """Seeds that have a value in both."""
    difference: float
    """The mean of condition less baseline."""
    low: float | None
    """Of the 95% confidence interval. Empty with one pair."""
    high: float | None
    """Its other end."""


def measures_of(session: Session, metrics: Iterable[Metric]) -> list[Measure]:
    summary, calls = session.summary, [each for each in session.model_calls if each.lane != "policy"]
    values: dict[str, float | None] = {
        "reached_ending": summary.ending is not None,
        "goals_met": summary.goals_met if summary.goals else None,
        "turns": summary.turns,
    }
    counted = all(each.output_tokens is not None for each in calls if not each.error)
    totals = {
        "refusal_rate": summary.refusals,
        "question_rate": sum(each.question is not None for each in session.turns),
        "replies_a_turn": len(
            {(each.turn, each.actor) for each in session.acts if each.verb == "say" and not each.by_player}
        ),
        "model_calls_a_turn": len(calls),
        "tokens_a_turn": sum((each.prompt_tokens or 0) + (each.output_tokens or 0) for each in calls)
        if counted
        else None,
        "seconds_a_turn": sum(each.seconds for each in session.turns),
    }
    values |= {name: total / summary.turns for name, total in totals.items() if summary.turns and total is not None}
    values |= {each.name: each.value for each in metrics if not each.error}
    return [
        Measure(condition=summary.condition, seed=summary.seed, measure=name, value=value)
        for name, value in values.items()
        if value is not None and summary.status == "finished"
    ]


def means(measures: Iterable[Measure]) -> Iterator[Mean]:
    for measure, conditions in _grouped(measures).items():
        share = _is_share(measure, conditions)
        for condition, values in conditions.items():
            found = mean_of(list(values.values()), share=share).within(*_RANGES.get(measure, _ANY))
            yield Mean(
                measure=measure,
                condition=condition,
                sessions=found.count,
                mean=found.mean,
                low=found.low,
                high=found.high,
            )


def comparisons(measures: Iterable[Measure], variants: Sequence[Variant]) -> Iterator[Comparison]:
    contrasts = [
        (each.condition, other.condition, key)
        for key, first in variants[0].varied.items()
        for each in variants
        for other in variants
        if each.varied[key] != first and other.varied == each.varied | {key: first}
    ]
    for measure, conditions in _grouped(measures).items():
        share, (least, most) = _is_share(measure, conditions), _RANGES.get(measure, _ANY)
        for condition, baseline, key in contrasts:
            own, theirs = conditions.get(condition, {}), conditions.get(baseline, {})
            if pairs := [(value, theirs[seed]) for seed, value in own.items() if seed in theirs]:
                found = difference_of(pairs, share=share).within(least - most, most - least)
                yield Comparison(
                    measure=measure, condition=condition, baseline=baseline, key=key, pairs=found.count,
                    difference=found.mean, low=found.low, high=found.high,
                )  # fmt: skip


def _grouped(measures: Iterable[Measure]) -> _Values:
    values: _Values = defaultdict(dict)
    for each in measures:
        values[each.measure].setdefault(each.condition, {})[each.seed] = each.value
    return values


def _is_share(measure: str, conditions: dict[str, dict[int, float]]) -> bool:
    yes_or_no = all(value in (0, 1) for values in conditions.values() for value in values.values())
    return yes_or_no and measure not in BUILT_IN[2:]
