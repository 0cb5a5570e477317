"""Leaves CPUs, tasks or stretches out of a random machine's trace. Every figure that remains is true of the whole.

Arguments, for a longer run: FIRST_SEED SEEDS
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from machine import CPUS, PINNED, Machine

# A step takes as long as on a real machine, where no task runs elsewhere and is back in a few microseconds.
TICK_RANGE = 30_000, 90_000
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


class Event(NamedTuple):
    time: int
    cpu: int
    tid: int
    name: str
    fields: dict[str, str]
    line: str

    def names(self, field: str, tids: set[int]) -> bool:
        return int(self.fields.get(field, -1)) in tids


def events_of(machine: Machine) -> list[Event]:
    matches = (re.fullmatch(r"(\d+) cpu=(\d+) tid=(\d+) (?:flags=\d+ )?(\w+) (.*)", line) for line in machine.lines)
    return [Event(int(m[1]), int(m[2]), int(m[3]), m[4], dict(word.split("=") for word in m[5].split()), m[0])
            for m in matches if m]


def some_cpus(events: list[Event], seed: int) -> Iterator[str]:
    """As with -C. Half of the files say so."""
    cpus = [[0], [1], [0, 1]][seed % 3]
    if seed % 4 < 2:
        yield "cover cpus=" + ",".join(map(str, cpus))
    yield from (event.line for event in events if event.cpu in cpus)


def pid_filter(events: list[Event], seed: int) -> Iterator[str]:
    """As with set_event_pid: all that happens in the chosen tasks, and the switches to them and their wakeups."""
    tids = [{11}, {12, 14}, {11, 13, 15}][seed % 3]
    for event in events:
        is_wakeup = event.name == "sched_wakeup" and event.names("pid", tids)
        if event.tid in tids or event.names("next_pid", tids) or is_wakeup:
            yield event.line


def perf_of_tasks(events: list[Event], seed: int) -> Iterator[str]:
    """As with perf record --switch-events -t: the switches to the chosen tasks show only as records."""
    tids = [{11}, {12, 14}, {11, 13, 15}][seed % 3]
    for event in events:
        if event.tid in tids or (event.name == "sched_wakeup" and event.names("pid", tids)):
            yield event.line
        if event.names("prev_pid", tids):
            yield f"{event.time} cpu={event.cpu} tid={event.tid} switch_out other=-1"
        if event.names("next_pid", tids):
            yield f"{event.time} cpu={event.cpu} tid={event.fields['next_pid']} switch_in other=-1"


def lost_stretches(events: list[Event], seed: int) -> Iterator[str]:
    """Now and then one CPU loses its events. A loss here ends outside any interrupt."""
    losing, lost, depth = -1, 0, [0] * CPUS
    for index, event in enumerate(events):
        if index % 200 == 100 + seed % 50 and losing < 0 and index < len(events) - 300:
            losing = event.cpu
        if event.cpu == losing and lost > 5 and not depth[losing]:
            yield f"{event.time} cpu={losing} lost count={lost}"
            losing, lost = -1, 0
        depth[event.cpu] += event.name.endswith("_entry") - event.name.endswith("_exit")
        if event.cpu == losing:
            lost += 1
        else:
            yield event.line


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
    selections: list[Callable[[list[Event], int], Iterator[str]]] = [
        some_cpus, pid_filter, perf_of_tasks, lost_stretches]
    for seed in range(first_seed, first_seed + seeds):
        machine = Machine(seed, 3000, False, TICK_RANGE)
        events = events_of(machine)
        trace = folder + ("/random.dat" if seed % 2 else "/random.data")
        whole = analyze(trace, machine, [event.line for event in events])
        check(machine, whole, whole, "whole")
        assert ({(key[1], figures[0]) for (kind, key), figures in whole.items() if kind == "wait"}
                == {(wait.end, (wait.end or 0) - wait.queued) for wait in machine.waits if wait.cls == "task"})
        for select in selections:
            print("seed", seed, select.__name__, flush=True)
            path = folder + "/random.data" if select is perf_of_tasks else trace
            check(machine, whole, analyze(path, machine, list(select(events, seed))), select.__name__)
    print(dict(kept))
    # Saying nothing would be true too, so a fair share of the figures must remain.
    for select in selections:
        for kind in "wait", "pinned wait", "slice", "run", "stretch":
            assert kept[select.__name__, kind] * 20 >= kept["whole", kind], (select.__name__, kind)


with tempfile.TemporaryDirectory() as scratch:
    main(scratch, *map(int, sys.argv[1:]))
