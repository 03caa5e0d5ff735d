"""Kills a host's parts at random while three clients play at two tables, and then audits the worlds.

Half of the kills fall on one machine with DuckDB. The others fall on a cluster of two nodes with PostgreSQL, in a
network namespace, which takes the right to make one. The model is a stand-in, run by the vLLM supervisor.
"""

import asyncio
import json
import random
import statistics
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import harness

from tablestage.config.logs import configure_logs
from tests import clusters
from tests.chaos.run import run
from tests.chaos.stage import ACTORS, HOST, NODE, SERVER, SPEECH


def schedule(kills: int, seed: int, *, clustered: bool) -> list[str]:
    """Every kind comes up in each round of about twenty."""
    kinds = [*ACTORS, *ACTORS[:6], *ACTORS[:3], SPEECH, SERVER, HOST, *([NODE] * clustered)]
    chance = random.Random(f"{seed} {clustered}")
    return [kind for _ in range(kills) for kind in chance.sample(kinds, len(kinds))][:kills]


def half(kills: int, seed: int, *, clustered: bool) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="tablestage-") as folder:
        kinds = schedule(kills, seed, clustered=clustered)
        try:
            outcome = asyncio.run(
                run(Path(folder), kinds, seed, clustered=clustered, tell=lambda line: print(line, file=sys.stderr))
            )
        except BaseException:
            print(Path(folder, "host.log").read_text()[-20_000:], file=sys.stderr)
            raise
    return vars(outcome)


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=("machine", "cluster"))
    args = parser.parse_args()
    configure_logs("error")
    if clusters.is_sealed():
        print(json.dumps(half(args.kills, args.seed, clustered=True)))
        return
    clustered = 0 if args.only == "machine" else args.kills if args.only else args.kills // 2
    if clustered and not clusters.can_seal():
        sys.exit("The cluster needs the right to make a network namespace. Run as root, or give --only machine.")
    halves = [half(args.kills - clustered, args.seed, clustered=False)] if args.kills > clustered else []
    if clustered:
        done = clusters.sealed(__file__, "--kills", clustered, "--seed", args.seed, stdout=subprocess.PIPE, check=True)
        halves.append(json.loads(done.stdout))
    seconds = defaultdict(list)
    for kind, took in (each for outcome in halves for each in outcome["resumed"]):
        seconds[kind].append(took)
    faults = [fault for outcome in halves for fault in outcome["faults"]]
    figures = {
        "kills": args.kills,
        "turns": dict(sum((Counter(outcome["statuses"]) for outcome in halves), Counter())),
        "faults": faults,
        "seconds_to_resume": {
            kind: {"kills": len(each), "median": round(statistics.median(each), 1), "most": round(max(each), 1)}
            for kind, each in sorted(seconds.items())
        },
        "model": "stand-in",
        "real_model": False,
        "settings": {"seed": args.seed, "kills_on_the_cluster": clustered},
    }
    slowest = max(took for kind, each in seconds.items() if kind not in (HOST, NODE) for took in each)
    targets = {
        "nothing lost or applied twice": not faults,
        "play resumes within 10 s of an actor's death": slowest <= 10,
    }
    harness.report(args, figures, targets)


if __name__ == "__main__":
    main()
