"""Turns a second and memory of `tablestage simulate`: scripted players in the starter pack, on Ray.

The model is a stand-in that answers at once, on the same cores. The rate counts everything from the first world's
making to the last session's record. Memory is that of the command and all its processes.
"""

import json
import statistics
import subprocess
import tempfile
import time
from contextlib import nullcontext, suppress
from pathlib import Path

import harness
import psutil

from tablestage.gateway.research import Batch
from tests.hosts import TABLESTAGE, standin_process

# Talk, walking, goods and a ruling with a roll, as a player would type them.
SCRIPT = """\
"Maud, what do people say about the wreck?"
look at Jory
ask Jory about the keeper
"Does anyone here know where Tobin is?"
give a coin to Jory
I search behind the bar for anything hidden
out
look
east
"Wren, what did you see that night?"
Wren, will you come with me?
west
south
"Who was on the quay that night?"
drop my knife
take the knife
north
go to the taproom
"Thank you all. Is there anything more that I should know?"
wait ten minutes
"""


def family(process: subprocess.Popen[bytes]) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [root := psutil.Process(process.pid), *root.children(recursive=True)]
    return []


def watch(process: subprocess.Popen[bytes], out: Path) -> tuple[list[tuple[int, float]], dict[int, tuple[str, float]]]:
    """Megabytes by the number of sessions that had finished, and each process's name and CPU seconds in play."""
    memory, first, cpu = list[tuple[int, float]](), dict[int, float](), dict[int, tuple[str, float]]()
    while process.poll() is None:
        time.sleep(2)
        if not any(out.glob("worlds/*.duckdb")):
            continue
        done, held = len(list(out.glob("sessions/*.json.gz"))), 0
        for each in family(process):
            with suppress(psutil.Error, IndexError):
                usage, seconds = each.memory_full_info(), sum(each.cpu_times()[:2])
                held += getattr(usage, "pss", usage.uss)
                name = "driver" if each.pid == process.pid else each.cmdline()[0].partition(".")[0]
                name = name.removeprefix("ray::") if name == "driver" or name.endswith("Actor") else "Ray"
                cpu[each.pid] = cpu.get(each.pid, (name,))[0], seconds - first.setdefault(each.pid, seconds)
        memory.append((done, held / 2**20))
    return memory, cpu


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--sessions", type=int, default=200)
    parser.add_argument("--turns", type=int, default=20)
    parser.add_argument("--concurrency", type=int, default=8)
    args = parser.parse_args()
    with (
        tempfile.TemporaryDirectory(prefix="tablestage-") as scratch,
        nullcontext(args.model_url) if args.model_url else standin_process() as args.model_url,
    ):
        out, file = Path(scratch, "out"), Path(scratch, "experiment.toml")
        file.write_text(f"[player]\nkind = 'scripted'\nrepeat = true\nlines = {json.dumps(SCRIPT.splitlines())}\n")
        sizes = [f"--{name}={getattr(args, name)}" for name in ("sessions", "turns", "concurrency")]
        command = [TABLESTAGE, "simulate", "--experiment", file, "--out", out, "--data-dir", scratch, *sizes]
        started = time.time()
        with subprocess.Popen([*command, *harness.flags(args)], stdout=subprocess.DEVNULL) as process:
            memory, cpu = watch(process, out)
        whole, batch = time.time() - started, Batch(out)
        sessions = batch.query("SELECT session, turns, seconds FROM sessions WHERE status = 'finished'")
        ends = {each["session"]: (out / f"sessions/{each['session']}.json.gz").stat().st_mtime for each in sessions}
        playing = max(ends.values()) - min(ends[each["session"]] - each["seconds"] for each in sessions)
        (counts,) = batch.query("SELECT (SELECT count(*) FROM model_calls) calls, (SELECT count(*) FROM rolls) rolls")
        stored = sum(each.stat().st_size for each in out.rglob("*")) / 2**20
    turns, variant = sum(each["turns"] for each in sessions), batch.manifest.conditions[0]

    def megabytes(low: float, high: float) -> int | None:
        held = [each for done, each in memory if low <= done / args.sessions < high]
        return round(statistics.median(held)) if held else None

    early, late = megabytes(0.2, 0.4), megabytes(0.8, 1)
    kinds = sorted({name for name, _ in cpu.values()})
    figures = {
        "sessions_finished": len(sessions),
        "turns": turns,
        "turns_a_second": round(turns / playing, 1),
        "whole_command_seconds": round(whole, 1),
        "model_calls_a_turn": round(counts["calls"] / turns, 2),
        "rolls_a_turn": round(counts["rolls"] / turns, 2),
        "cpu_ms_a_turn": {
            kind: round(sum(seconds for name, seconds in cpu.values() if name == kind) * 1000 / turns, 1)
            for kind in kinds
        },
        "memory_mb": {"second_fifth": early, "last_fifth": late},
        "disk_mb": round(stored),
        "model": variant.models["persona"],
        "real_model": variant.models["persona"] != "stand-in",
        "settings": {"concurrency": args.concurrency, **{key: variant.settings[key] for key in ("play", "pool")}},
    }
    targets = {
        "every session finishes all its turns": turns == args.sessions * args.turns,
        "20 turns a second": figures["turns_a_second"] >= 20,
        "memory within 1.05 times": bool(early and late and late <= 1.05 * early),
    }
    harness.report(args, figures, targets)


if __name__ == "__main__":
    main()
