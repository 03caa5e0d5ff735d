"""One HTML file that needs nothing else: no script, no font, no request."""

from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

import jinja2

from tablestage.runtime.batches.database import query
from tablestage.runtime.batches.folder import Folder, session_id
from tablestage.runtime.batches.manifest import Manifest
from tablestage.runtime.batches.plots import LEFT, RIGHT, Axis, Interval, Intervals, figure
from tablestage.runtime.batches.records import Line, Session

MOST_TURNS_SHOWN = 5000  # In all transcripts together.
MOST_FAILURES = 50
MOST_DOTS = 200

_QUERIES = {
    "counts": """SELECT condition, count(*) FILTER (status = 'finished') finished,
        count(*) FILTER (status = 'failed') failed, sum(turns) turns FROM sessions GROUP BY 1""",
    "endings": """SELECT condition, coalesce(ending, stopped) ending, count(*) n FROM sessions WHERE status = 'finished'
        GROUP BY ALL ORDER BY 2""",
    "failures": f"SELECT session, error FROM sessions WHERE status = 'failed' LIMIT {MOST_FAILURES}",
    "broken": "SELECT name, count(*) n, min(error) error FROM metrics WHERE error NOTNULL GROUP BY 1 ORDER BY 1",
    "refusals": """SELECT reason, count(*) n, count(DISTINCT session) sessions, min(input) example FROM turns
        WHERE outcome != 'completed' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10""",
    "lanes": """SELECT condition, lane, model, count(*) calls, avg(prompt_tokens) prompt, avg(cached_tokens) cached,
        avg(output_tokens) output, median(c.seconds) AS seconds FROM model_calls c JOIN sessions USING (session)
        WHERE lane != 'policy' AND c.error ISNULL GROUP BY 1, 2, 3 ORDER BY length(condition), 1, 2""",
    "by_turn": """SELECT condition, turn, count(*) playing, avg((outcome = 'refused' AND question ISNULL)::INT) refused
        FROM turns JOIN sessions USING (session) WHERE status = 'finished' GROUP BY ALL ORDER BY 1, 2""",
    "means": "FROM means",
    "comparisons": "FROM comparisons",
    "dots": f"SELECT measure, condition, list(value ORDER BY seed)[:{MOST_DOTS}] dots FROM measures GROUP BY ALL",
}


def write_report(folder: Folder) -> None:
    manifest, found = folder.manifest(), {name: query(folder, sql) for name, sql in _QUERIES.items()}
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {"figure": figure, "joined": _joined}
    environment.globals |= {"LEFT": LEFT, "RIGHT": RIGHT, "axis_over": Axis.over}
    template = environment.from_string(files(__package__).joinpath("report.jinja").read_text(encoding="utf-8"))
    seeds = max(1, MOST_TURNS_SHOWN // (manifest.turns * len(manifest.conditions)))
    page = template.generate(
        found,
        manifest=manifest,
        colours=(colours := {each.condition: index % 8 for index, each in enumerate(manifest.conditions)}),
        plots=_plots(found, colours),
        sessions=_first_sessions(folder, manifest, seeds),
        seeds_shown=seeds,
    )
    partial = folder.path / ".report.partial"
    with partial.open("w", encoding="utf-8") as stream:
        stream.writelines(page)
    partial.replace(folder.report)


def _plots(found: dict[str, list[dict[str, Any]]], colours: dict[str, int]) -> dict[str, tuple[Intervals, Intervals]]:
    """For each measure, its means and its differences."""
    dots = {(row["measure"], row["condition"]): row["dots"] for row in found["dots"]}
    means, differences = defaultdict[str, list[Interval]](list), defaultdict[str, list[Interval]](list)
    for row in found["means"]:
        measure, id = row["measure"], row["condition"]
        means[measure].append(Interval(id, colours[id], row["mean"], row["low"], row["high"], dots[measure, id]))
    for row in found["comparisons"]:
        label, colour = f"{row['condition']} − {row['baseline']}", colours[row["condition"]]
        differences[row["measure"]].append(Interval(label, colour, row["difference"], row["low"], row["high"]))
    return {name: (Intervals(rows), Intervals(differences[name], from_zero=True)) for name, rows in means.items()}


def _first_sessions(folder: Folder, manifest: Manifest, seeds: int) -> Iterator[Session]:
    """Seed by seed, so that the sessions of a pair are neighbours."""
    ids = (session_id(each.condition, seed) for seed in manifest.seeds[:seeds] for each in manifest.conditions)
    return filter(None, map(folder.session, ids))


def _joined(lines: list[Line]) -> list[Line]:
    """A reply comes a sentence at a time, and reads better as one."""
    joined: list[Line] = []
    for line in lines:
        said, quote, words = line.text.partition(', "')
        last = joined[-1] if joined and line.speaker and quote else None
        if last and (last.turn, last.speaker) == (line.turn, line.speaker) and last.text.startswith(said + quote):
            joined[-1] = last.model_copy(update={"text": f"{last.text[:-1]} {words}"})
        else:
            joined.append(line)
    return joined
