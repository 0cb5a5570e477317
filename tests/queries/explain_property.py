"""Checks explain against random machines. Arguments, for a longer run: FIRST_SEED SEEDS"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import groupby
from typing import Any

from machine import Machine

UNKNOWN = "unknown", "unknown"
Story = tuple[dict[str, Any], "Counter[Cause]"]

analyzer = os.environ["top_builddir"] + "/kwork-analyze"
mktrace = os.environ["top_builddir"] + "/tests/mktrace"
seen: "Counter[str]" = Counter()


def explain(trace: str, *options: str) -> list[Story]:
    command = [analyzer, "explain", "--json", "--top", "100000", *options, trace]
    rows = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    stories = []
    for _, group in groupby(rows, lambda row: row["rank"]):
        parts = list(group)
        wait = parts[0]
        assert sum(part["cause_ns"] for part in parts) == wait["latency_ns"], parts
        assert wait["latency_ns"] == wait["end_ns"] - wait["start_ns"], wait
        assert all(part["cause_ns"] > 0 for part in parts), parts
        shares = Counter({(part["cause_class"], part["cause"]): part["cause_ns"] for part in parts})
        assert len(shares) == len(parts), parts
        stories.append((wait, shares))
    return stories


def check_whole_trace(machine: Machine, trace: str) -> None:
    """Every wait is there, worst first, with exactly its causes."""
    stories = explain(trace)
    found = {(w["class"], w["name"], w["start_ns"], w["end_ns"]): shares for w, shares in stories}
    assert len(stories) == len(machine.waits)
    for wait in machine.waits:
        assert wait.end is not None
        shares = found[wait.cls, wait.name, wait.start, wait.end]
        assert shares == machine.causes(wait, wait.start, wait.end), (wait, shares)
        seen["migrated"] += len(wait.places) > 2
    seen["timed"] += sum(wait["timer_late_ns"] is not None for wait, _ in stories)
    latencies = [wait["latency_ns"] for wait, _ in stories]
    assert latencies == sorted(latencies, reverse=True)
    assert explain(trace, "--top", "7") == stories[:7]


def check_lossy_trace(machine: Machine, trace: str) -> None:
    """Time in which events were lost is unknown. No cause gains, but a task from a run that a gap cut."""
    ends = {(wait.cls, wait.name, wait.end): wait for wait in machine.waits}
    for told, shares in explain(trace):
        wait = ends[told["class"], told["name"], told["end_ns"]]
        assert told["start_ns"] >= wait.start, (told, wait)
        excess = shares - machine.causes(wait, told["start_ns"], told["end_ns"])
        excess -= machine.causes(wait, told["start_ns"], told["end_ns"], mistaken=True)
        assert set(excess) <= {UNKNOWN}, (told, wait, excess)
    for first, last in machine.losses:
        for told, shares in explain(trace, "-k", "task", "--at", f"{(first + last) // 2}ns"):
            assert told["ending"] == "gap", told
            inside = min(last, told["end_ns"]) - max(first, told["start_ns"])
            assert shares[UNKNOWN] >= max(inside, 0), (told, shares)
            seen["cut"] += inside > 0


def main(folder: str, first_seed: int = 0, seeds: int = 16) -> None:
    for seed in range(first_seed, first_seed + seeds):
        lossy = seed % 2 == 1
        trace = folder + ("/random.dat" if seed % 4 < 2 else "/random.data")
        # Long enough, now and then, to fill several blocks.
        machine = Machine(seed, 14000 if seed % 16 == 2 else 600, lossy)
        print("seed", seed, flush=True)
        subprocess.run([mktrace, "-o", trace], input="\n".join(machine.lines) + "\n", text=True, check=True)
        (check_lossy_trace if lossy else check_whole_trace)(machine, trace)
    print(dict(seen))
    assert min(seen[kind] for kind in ("migrated", "timed", "cut")) >= 10


with tempfile.TemporaryDirectory() as scratch:
    main(scratch, *map(int, sys.argv[1:]))
