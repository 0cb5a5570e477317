"""On a random machine, each task's states tile its life, and every state that is not unknown is the true one.

Arguments, for a longer run: FIRST_SEED SEEDS
"""

import sys
from bisect import bisect
from collections import Counter
from itertools import groupby

from harness import analyze, make_trace, parse_csv, query
from machine import CPUS, Machine, Phase
from selections import SELECTIONS, TICK_RANGE, events_of, perf_of_tasks

Row = dict[str, str]
Window = tuple[int, int]
known_ns: "Counter[str]" = Counter()


def phases_during(machine: Machine, tid: int, start: int, end: int) -> list[Phase]:
    life = machine.lives[tid]
    starts = [phase.start for phase in life]
    return life[bisect(starts, start) - 1:bisect(starts, end - 1)]


def check_row(machine: Machine, row: Row, is_whole: bool) -> None:
    for phase in phases_during(machine, int(row["tid"]), int(row["start_ns"]), int(row["end_ns"])):
        if row["state"] == "unknown":
            assert not (is_whole and phase.start), (row, phase)
            continue
        assert row["state"] == phase.state, (row, phase)
        cause = row["cause_class"], row["cause"]
        if is_whole and phase.state != "runnable":
            assert cause == (phase.cause or ("unknown", "not woken")), (row, phase)
        elif row["cause_class"] == "task" and cause != ("task", "t20"):
            # A work item whose start was not recorded looks like its worker, t20.
            assert cause == phase.cause, (row, phase)


def check_view(machine: Machine, rows: list[Row], window: Window, selection: str) -> None:
    for _, group in groupby(rows, lambda row: row["tid"]):
        life = list(group)
        assert [int(row["start_ns"]) for row in life] + [window[1]] == [window[0]] + [
            int(row["end_ns"]) for row in life], life
    for row in rows:
        check_row(machine, row, selection == "whole")
        known_ns[selection] += int(row["duration_ns"]) * (row["state"] != "unknown")


def totals(rows: list[Row], column: str, *keys: str) -> "Counter[tuple[str, ...]]":
    sums: Counter[tuple[str, ...]] = Counter()
    for row in rows:
        sums[tuple(row[key] for key in keys)] += int(row[column])
    return sums


def check_holders(machine: Machine, report: list[Row], window: Window) -> None:
    true: Counter[tuple[str, ...]] = Counter()
    for wait in machine.waits + list(machine.runnable.values()):
        start, end = max(wait.queued, window[0]), min(wait.end or machine.now, window[1])
        if wait.cls == "task" and end > start:
            for (cls, name), ns in machine.causes(wait, start, end).items():
                true[wait.name, cls, "" if cls == "idle" else name] += ns
    runnable = [row for row in report if row["state"] == "runnable"]
    assert totals(runnable, "total_ns", "comm", "cause_class", "cause") == true


def unbroken(rows: list[Row], states: set[str]) -> list[tuple[str, int, int]]:
    runs = (list(run) for (_, is_in), run in groupby(rows, lambda row: (row["tid"], row["state"] in states)) if is_in)
    return [(run[0]["tid"], int(run[0]["start_ns"]), int(run[-1]["end_ns"])) for run in runs]


def check_interruptions(trace: str, rows: list[Row], time: str) -> None:
    listed = parse_csv(analyze("interruptions", "--csv", "--time", time, trace))
    assert sorted((row["tid"], int(row["start_ns"]), int(row["end_ns"])) for row in listed) == sorted(
        unbroken(rows, {"interrupted", "runnable"}))
    summary = parse_csv(analyze("interruptions", "-S", "--csv", "--time", time, trace))
    keys = "tid", "cause_class", "cause"
    assert +totals(summary, "total_ns", *keys) == totals(listed, "duration_ns", *keys)
    cleans = unbroken(rows, {"running"})
    for row in summary:
        assert int(row["clean_ns"] or 0) == max([0] + [end - start for tid, start, end in cleans if tid == row["tid"]])


def check(machine: Machine, lines: list[str], trace: str, selection: str) -> None:
    symbols = [line for line in machine.lines if line.startswith("symbol")]
    make_trace(trace, "\n".join(symbols + lines) + "\n", "--cpus", str(CPUS))
    first, last = (int(row["value"]) for row in query(
        trace, "SELECT value FROM meta WHERE key IN ('first_ns', 'last_ns') ORDER BY key"))
    middle = (first + last) // 2
    for window in (first, last), (machine.random.randrange(first, middle), machine.random.randrange(middle, last)):
        time = ",".join(f"{ns // 10**9}.{ns % 10**9:09}" for ns in window)
        rows = query(trace, "SELECT * FROM task_states ORDER BY tid, start_ns", "--time", time)
        report = parse_csv(analyze("states", "--csv", "--time", time, trace))
        check_view(machine, rows, window, selection)
        assert totals(report, "total_ns", "tid", "state") == totals(rows, "duration_ns", "tid", "state")
        keys = "tid", "state", "cause_class", "cause"
        assert (totals([row for row in report if row["state"] != "runnable"], "total_ns", *keys)
                == totals([row for row in rows if row["state"] != "runnable"], "duration_ns", *keys))
        check_interruptions(trace, rows, time)
    if selection == "whole":
        check_holders(machine, report, window)


def main(first_seed: int = 0, seeds: int = 6) -> None:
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
    print(dict(known_ns))
    # Calling everything unknown would be true too, so a fair share must be known.
    assert known_ns["lost_stretches"] * 2 > known_ns["whole"]
    assert all(known_ns[select.__name__] * 20 > known_ns["whole"] for select in SELECTIONS)


main(*map(int, sys.argv[1:]))
