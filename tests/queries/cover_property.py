"""Leaves CPUs, tasks or stretches out of a random machine's trace. Every figure that remains is true of the whole.

Arguments, for a longer run: FIRST_SEED SEEDS
"""

import json
import os
import subprocess
import sys
import tempfile
from bisect import bisect
from collections import Counter
from typing import Any

from machine import CPUS, PINNED, Machine
from selections import SELECTIONS, TICK_RANGE, events_of, perf_of_tasks

# The figures of these rows must also be those of the whole trace. NULL claims nothing.
FIGURES = """
SELECT 'wait' AS kind, json_array(tid, end_ns) AS key,
  json_array(delay_ns, cpu, waker_cpu, waker_class IN ('task', 'workqueue'), timer_expiry_ns) AS figures
  FROM waits WHERE delay_ns NOT NULL
UNION ALL SELECT 'slice', json_array(cpu, end_ns), json_array(run_ns, wait_ns, delay_ns, migrated) FROM slices
UNION ALL SELECT 'run', json_array(cpu, class, end_ns), json_array(runtime_ns, self_ns, last_delay_ns, delay_ns)
  FROM kwork WHERE runtime_ns NOT NULL
UNION ALL SELECT 'stretch', json_array(cpu, start_ns, end_ns), json_array(class, name) FROM timeline
  WHERE class <> 'unknown'"""

analyzer = os.environ["top_builddir"] + "/kwork-analyze"
mktrace = os.environ["top_builddir"] + "/tests/mktrace"
kept: "Counter[tuple[str, str]]" = Counter()

Figures = dict[tuple[str, tuple[Any, ...]], list[Any]]


def analyze(trace: str, machine: Machine, lines: list[str]) -> Figures:
    symbols = [line for line in machine.lines if line.startswith("symbol")]
    subprocess.run([mktrace, "--cpus", str(CPUS), "-o", trace], input="\n".join(symbols + lines) + "\n", text=True,
                   check=True)
    done = subprocess.run([analyzer, "sql", "--json", FIGURES, trace], check=True, capture_output=True)
    return {(row["kind"], tuple(json.loads(row["key"]))): json.loads(row["figures"]) for row in json.loads(done.stdout)}


def check_stretch(machine: Machine, key: tuple[Any, ...], figures: list[Any], may_lack_work: bool) -> None:
    cpu, start, end = key
    holders = machine.cpus[cpu].holders
    during = holders[max(bisect(holders, (start + 1,)) - 1, 0):bisect(holders, (end,))]
    kind, name = figures
    for _, (true_kind, true_name), _ in during:
        # A work item whose start was not recorded counts as its worker's own time.
        if not (may_lack_work and true_kind == "workqueue" and kind == "task"):
            assert kind == true_kind and (kind != "task" or name == true_name), (key, figures, during)


def check(machine: Machine, whole: Figures, part: Figures, selection: str) -> None:
    for (kind, key), figures in part.items():
        if kind == "stretch":
            check_stretch(machine, key, figures, selection != "whole")
        else:
            truths = whole[kind, key]
            assert all(figure in (None, truth) for figure, truth in zip(figures, truths)), (kind, key, figures, truths)
        kept[selection, kind] += figures[0] is not None
        kept[selection, "pinned wait"] += kind == "wait" and key[0] in PINNED


def main(folder: str, first_seed: int = 0, seeds: int = 12) -> None:
    for seed in range(first_seed, first_seed + seeds):
        machine = Machine(seed, 3000, False, TICK_RANGE)
        events = events_of(machine)
        trace = folder + ("/random.dat" if seed % 2 else "/random.data")
        whole = analyze(trace, machine, [event.line for event in events])
        check(machine, whole, whole, "whole")
        assert ({(key[1], figures[0]) for (kind, key), figures in whole.items() if kind == "wait"}
                == {(wait.end, (wait.end or 0) - wait.queued) for wait in machine.waits if wait.cls == "task"})
        for select in SELECTIONS:
            print("seed", seed, select.__name__, flush=True)
            path = folder + "/random.data" if select is perf_of_tasks else trace
            check(machine, whole, analyze(path, machine, list(select(events, seed))), select.__name__)
    print(dict(kept))
    # Saying nothing would be true too, so a fair share of the figures must remain.
    for select in SELECTIONS:
        for kind in "wait", "pinned wait", "slice", "run", "stretch":
            assert kept[select.__name__, kind] * 20 >= kept["whole", kind], (select.__name__, kind)


with tempfile.TemporaryDirectory() as scratch:
    main(scratch, *map(int, sys.argv[1:]))
