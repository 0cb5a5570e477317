"""On a random machine, a critical path tiles its window, and puts time only on tasks that were really awaited.

Arguments, for a longer run: FIRST_SEED SEEDS
"""

import sys
from bisect import bisect
from collections import Counter

from harness import analyze, make_trace, parse_csv, query
from machine import CPUS, WORK, WORKER, Machine, Phase
from selections import SELECTIONS, TICK_RANGE, events_of, perf_of_tasks

Row = dict[str, str]
KEYS = "rank", "tid", "state", "cause_class", "cause", "cause_tid"
followed_ns: "Counter[str]" = Counter()


class Truth:
    def __init__(self, machine: Machine) -> None:
        self.lives = machine.lives
        self.starts = {tid: [phase.start for phase in life] for tid, life in machine.lives.items()}
        self.changes = sorted({start for starts in self.starts.values() for start in starts})

    def moments(self, start: int, end: int) -> list[int]:
        """One moment of each stretch in which no task changes its state."""
        return [start] + self.changes[bisect(self.changes, start):bisect(self.changes, end - 1)]

    def phase(self, tid: int, time: int) -> Phase:
        return self.lives[tid][bisect(self.starts[tid], time) - 1]

    def awaited(self, tid: int, time: int) -> list[int]:
        """The task, the one that it waits for, and so on."""
        phase = self.phase(tid, time)
        if phase.state not in ("sleeping", "blocked") or not phase.cause or time >= phase.awaited_until:
            return [tid]
        if phase.cause == WORK:
            return [tid] + self.awaited(WORKER, time)
        return [tid] + (self.awaited(int(phase.cause[1][1:]), time) if phase.cause[0] == "task" else [])


def check_step(truth: Truth, root: int, step: Row, is_whole: bool) -> None:
    tid, depth = int(step["tid"]), int(step["depth"])
    for time in truth.moments(int(step["start_ns"]), int(step["end_ns"])):
        chain, phase = truth.awaited(root, time), truth.phase(tid, time)
        assert chain[depth:depth + 1] == [tid], (step, time, chain)
        assert step["state"] in (phase.state, "unknown"), (step, time, phase)
        if is_whole and chain[-1] != tid:
            # The path stops short only for a work item with no origin, or once a task has raised the softirq.
            assert step["cause_class"] in ("workqueue", "task"), (step, time, chain)


def totals(rows: list[Row], column: str) -> "Counter[tuple[str, ...]]":
    sums: Counter[tuple[str, ...]] = Counter()
    for row in rows:
        sums[tuple(row[key] for key in KEYS)] += int(row[column])
    return sums


def check(machine: Machine, lines: list[str], trace: str, selection: str) -> None:
    symbols = [line for line in machine.lines if line.startswith("symbol")]
    make_trace(trace, "\n".join(symbols + lines) + "\n", "--cpus", str(CPUS))
    first, last = (int(row["value"]) for row in query(
        trace, "SELECT value FROM meta WHERE key IN ('first_ns', 'last_ns') ORDER BY key"))
    middle, truth = (first + last) // 2, Truth(machine)
    for window in (first, last), (machine.random.randrange(first, middle), machine.random.randrange(middle, last)):
        time = ",".join(f"{ns // 10**9}.{ns % 10**9:09}" for ns in window)
        command = "critical-path", "-n", "t*", "--top", "9", "--time", time, trace
        shares, steps = parse_csv(analyze(*command, "--csv")), parse_csv(analyze(*command, "--csv", "--steps"))
        assert totals(shares, "total_ns") == totals(steps, "duration_ns")
        assert len(totals(shares, "total_ns")) == len(shares)
        roots = {row["rank"]: int(row["for_tid"]) for row in shares}
        assert analyze(*command, "--steps").count("Where the time went") == len(roots) > 0
        for rank, root in roots.items():
            path = [step for step in steps if step["rank"] == rank]
            assert [int(step["start_ns"]) for step in path] + [window[1]] == [window[0]] + [
                int(step["end_ns"]) for step in path], path
            for step in path:
                check_step(truth, root, step, selection == "whole")
                followed_ns[selection] += int(step["duration_ns"]) * (step["depth"] != "0")


def main(first_seed: int = 0, seeds: int = 4) -> None:
    for seed in range(first_seed, first_seed + seeds):
        machine = Machine(seed, 2000, False, TICK_RANGE)
        events = events_of(machine)
        trace = "random.dat" if seed % 2 else "random.data"
        print("seed", seed, flush=True)
        check(machine, [event.line for event in events], trace, "whole")
        for select in SELECTIONS:
            print(select.__name__, flush=True)
            check(machine, list(select(events, seed)), "random.data" if select is perf_of_tasks else trace,
                  select.__name__)
    print(dict(followed_ns))
    # A path that never left its task would be true too.
    assert followed_ns["lost_stretches"] * 3 > followed_ns["whole"] > 0


main(*map(int, sys.argv[1:]))
