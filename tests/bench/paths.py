"""The part `paths`: the commands that follow one task."""
from collections.abc import Callable, Iterator

from harness import Bench, in_turn, output, switch_line, verdict
from questions import QUESTION_VALUES

TASK_JOBS = "critical-path -t TID", "critical-path -t TID --steps", "states", "interruptions", "explain --top 200"
PAGE_JOBS = "diagnose", "html -o -"
GAP_JOBS = "explain --at 50%", "explain --at 50% --top 200", "top"


def chain_of(tasks: int) -> Iterator[str]:
    """A script for mktrace in which all tasks go to sleep, and then each wakes the next."""
    for tid in range(tasks, 1, -1):
        yield switch_line(1000 * (tasks - tid + 1), tid, 1, tid - 1)
    for tid in range(1, tasks):
        time = 1000 * (3 * tasks + tid)
        yield f"{time} cpu=0 sched_waking comm=t pid={tid + 1} prio=120"
        yield switch_line(time + 500, tid, 1, tid + 1)


def run_queue_of(tasks: int) -> Iterator[str]:
    """A script in which all tasks take ten turns on one CPU."""
    for turn in range(10 * tasks):
        yield switch_line(10_000 * (turn + 1), turn % tasks + 1, 0, (turn + 1) % tasks + 1)


def quota_of(periods: int) -> Iterator[str]:
    """A script in which one task is throttled for most of each period."""
    yield from ("symbol 0x1000 sched_cfs_period_timer", "symbol 0x2000 end")
    for start in range(10**8, (periods + 1) * 10**8, 10**8):
        yield switch_line(start, 0, 0, 1)
        yield switch_line(start + 10**7, 1, 0, 0)
        yield f"{start + 99 * 10**6} cpu=0 hrtimer_expire_entry hrtimer=1 function=0x1000"
        yield f"{start + 99 * 10**6 + 10} cpu=0 hrtimer_expire_exit hrtimer=1"


def losses_of(gaps: int) -> Iterator[str]:
    """A script in which two tasks take turns, and lost events cut every other wait short."""
    for start in range(10**6, (gaps + 1) * 10**6, 10**6):
        yield switch_line(start, 1, 1, 2)
        yield f"{start + 1000} cpu=0 sched_waking comm=t pid=1 prio=120"
        yield switch_line(start + 200_000, 2, 0, 1)
        yield f"{start + 300_000} cpu=0 softirq_raise vec=3"
        yield f"{start + 900_000} cpu=0 lost count=5"


def outages_of(gaps: int) -> Iterator[str]:
    """A script in which a second CPU goes offline again and again, and each time one more task waits for good."""
    for number in range(gaps):
        start = 10**6 * (number + 1)
        yield switch_line(start, 1 + number % 2, 0, 2 - number % 2)
        yield f"{start + 1000} cpu=0 sched_waking comm=t pid={10 + number} prio=120"
        yield f"{start + 300_000} cpu=1 offline"
        yield f"{start + 900_000} cpu=1 online"


def scale_tasks(bench: Bench, shape: str, script: Callable[[int], Iterator[str]], size: int,
                jobs: tuple[str, ...] = TASK_JOBS, most_runs: int = 3) -> None:
    """The path is that of the task with the highest tid, which ends a chain."""
    traces = [bench.make_trace("small.dat", script(size)), bench.make_trace("large.dat", script(10 * size))]
    tids = [bench.rows("sql", trace, "SELECT max(tid) AS tid FROM tasks")[0]["tid"] for trace in traces]
    print(f"\n{shape.format(size)}, against ten times as many; CPU time\n")
    for job in jobs:
        small, large = in_turn([[*bench.ours, *job.replace("TID", tid).split(), trace]
                                for tid, trace in zip(tids, traces)], min(bench.runs, most_runs))
        growth = large.cpu_seconds / small.cpu_seconds
        print(f"{job:29} {small.cpu_seconds:6.3f} s; ten times as many: {growth:4.1f} times, "
              f"{large.megabytes:.0f} MB  {verdict(growth <= 13)}", flush=True)


def follow_path(bench: Bench, perf_data: str) -> None:
    """The path is that of the task with the most switches, over the second in the middle of the trace."""
    importing = [*bench.ours, "import", perf_data, "-o", bench.database]
    output(importing)
    values = bench.rows("sql", bench.database, QUESTION_VALUES)[0]
    start = int(values["middle"]) / 1e9 - 0.5
    path, load = in_turn([[*bench.ours, "critical-path", "-t", values["tid"], "--time",
                           f"{start:.6f},{start + 1:.6f}", bench.database], importing], bench.runs)
    print(f"\ncritical-path over one second of the database: {path.cpu_seconds:.3f} s of CPU time, "
          f"{path.cpu_seconds / load.cpu_seconds:.2f} of the import's  "
          f"{verdict(path.cpu_seconds < load.cpu_seconds)}", flush=True)


def paths(bench: Bench, perf_data: str) -> None:
    follow_path(bench, perf_data)
    scale_tasks(bench, "a chain of {} tasks", chain_of, 10_000, most_runs=1)
    scale_tasks(bench, "a run queue of {} tasks", run_queue_of, 5_000, TASK_JOBS + PAGE_JOBS, 1)
    scale_tasks(bench, "{} periods of a CPU quota", quota_of, 2_000)
    scale_tasks(bench, "{} gaps of lost events", losses_of, 1_000, GAP_JOBS + TASK_JOBS + PAGE_JOBS)
    scale_tasks(bench, "{} outages of a CPU", outages_of, 1_000, GAP_JOBS + TASK_JOBS + PAGE_JOBS)
