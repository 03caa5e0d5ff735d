"""The researcher's own measures. They are taken from the records, so a mistake in one costs no session."""

import math
from collections.abc import Mapping, Sequence
from typing import SupportsFloat

from tablestage.runtime.batches.code import Code, explained
from tablestage.runtime.batches.comparing import BUILT_IN
from tablestage.runtime.batches.records import Metric, Session


def measured_by(metrics: Sequence[Code], session: Session) -> list[Metric]:
    rows: list[Metric] = []
    for metric in metrics if session.summary.status == "finished" else ():
        try:
            result = metric.load()(session)
            named = result if isinstance(result, Mapping) else {metric.name: result}
            if taken := named.keys() & {*BUILT_IN, *(each.name for each in rows)}:
                raise ValueError(f"another measure is named {min(taken)}")
            rows += [Metric(name=str(name), value=_number(value)) for name, value in named.items()]
        except Exception as error:
            rows.append(Metric(name=metric.name, value=None, error=explained(error)))
    return rows


def _number(value: object) -> float | None:
    if value is not None and not isinstance(value, SupportsFloat):
        raise TypeError(f"a metric is a number or None, not {type(value).__name__}")
    return float(value) if value is not None and math.isfinite(value) else None
