"""Draws docs/speed.svg from what versus_concordia.py and tables.py print with --json: a panel for each figure found."""

import argparse
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from tablestage.runtime.batches.plots import Axis, figure

WIDTH, HEIGHT = 380, 300  # Of one panel.
LEFT, RIGHT, TOP, BOTTOM = 62, 362, 78, 252
BLUE, ORANGE, GREY = "#1f6fb2", "#d9730d", "#59636e"


@dataclass(frozen=True)
class Panel:
    title: str
    note: str
    across: str
    lines: dict[str, list[tuple[float, float]]]  # At most two.
    logarithmic: bool = False


def panels(figures: dict[str, Any]) -> Iterator[Panel]:
    def systems(by_turn: dict[str, list[float]]) -> dict[str, list[tuple[float, float]]]:
        return {name.title(): list(enumerate(by_turn[name], 1)) for name in ("tablestage", "concordia")}

    if tokens := figures.get("uncached_tokens_by_turn"):
        yield Panel(
            "Uncached prompt tokens a turn", "Canned replies, an ideal cache; log scale", "Turn", systems(tokens), True
        )
    if seconds := figures.get("seconds_by_turn"):
        yield Panel("Seconds a turn", f"{figures['model']}".rpartition("/")[2], "Turn", systems(seconds))
    if steps := figures.get("steps"):
        names = {"Median": "added_p50_ms", "95th percentile": "added_p95_ms"}
        lines = {name: [(step["tables"], step[key]) for step in steps] for name, key in names.items()}
        yield Panel("Delay added to a turn, in ms", "Tablestage, on a stand-in model", "Tables", lines)


def text(x: float, y: float, words: str, anchor: str = "start", more: str = f'fill="{GREY}"') -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" {more}>{escape(words)}</text>'


def drawn(panel: Panel) -> Iterator[str]:
    def scaled(value: float) -> float:
        return math.log10(max(value, 1)) if panel.logarithmic else value

    points = [point for line in panel.lines.values() for point in line]
    across, heights = Axis.over([0, 4, *(x for x, _ in points)]), [scaled(y) for _, y in points]
    powers = tuple(range(math.floor(min(heights)), math.floor(max(heights)) + 2)) if panel.logarithmic else ()
    up = Axis(powers[0], powers[-1], powers) if powers else Axis.over([0, *heights])
    yield text(16, 24, panel.title, more='font-size="15" font-weight="600" fill="#1f2328"')
    yield text(16, 42, panel.note)
    for tick in up.ticks:
        y = up.at(tick, BOTTOM, TOP)
        yield f'<path d="M{LEFT} {y}H{RIGHT}" stroke="#e1e4e8"/>'
        yield text(LEFT - 6, y + 4, figure(10**tick if powers else tick), "end")
    yield from (text(across.at(tick, LEFT, RIGHT), BOTTOM + 18, figure(tick), "middle") for tick in across.ticks)
    yield text((LEFT + RIGHT) / 2, BOTTOM + 36, panel.across, "middle")
    for index, (name, line) in enumerate(panel.lines.items()):
        colour, key = (BLUE, ORANGE)[index], LEFT + 120 * index
        stroke = f'fill="none" stroke="{colour}" stroke-width="2"' + ' stroke-dasharray="6 2"' * index
        places = [(across.at(x, LEFT, RIGHT), up.at(scaled(y), BOTTOM, TOP)) for x, y in line]
        yield f'<polyline points="{" ".join(f"{x},{y}" for x, y in places)}" {stroke}/>'
        if len(places) <= 12:
            yield from (f'<circle cx="{x}" cy="{y}" r="3" fill="{colour}"/>' for x, y in places)
        yield f'<path d="M{key} 59h22" {stroke}/>'
        yield text(key + 28, 63, name)


def picture(shown: list[Panel]) -> str:
    size = f'width="{WIDTH * len(shown)}" height="{HEIGHT}" viewBox="0 0 {WIDTH * len(shown)} {HEIGHT}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" role="img">',
        f"<title>{escape('; '.join(panel.title for panel in shown))}</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
    ]
    for index, panel in enumerate(shown):
        parts += [f'<g transform="translate({WIDTH * index})">', *drawn(panel), "</g>"]
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path, help="files that hold the benchmarks' lines of JSON")
    parser.add_argument("--out", type=Path, default=Path(__file__).resolve().parent.parent / "docs/speed.svg")
    args = parser.parse_args()
    found: dict[str, Panel] = {}
    for path in args.results:
        try:
            lines = [line for line in path.read_text(encoding="utf-8-sig").splitlines() if line.startswith('{"')]
            here = {panel.title: panel for line in lines for panel in panels(json.loads(line))}
        except (OSError, ValueError, KeyError, TypeError) as error:
            parser.error(f"{path} can't be read as a benchmark's figures ({error!r})")
        if not here:
            parser.error(f"{path} has nothing to draw; give the output of versus_concordia.py or tables.py with --json")
        found |= here
    args.out.write_text(picture(list(found.values())), encoding="utf-8")
    print(f"Wrote {args.out}: {'; '.join(found)}.")


if __name__ == "__main__":
    main()
