"""The part `growth`: traces of unusual shapes, each at one and at ten times the size."""
import shlex
from collections.abc import Iterator

from harness import MOST_MEGABYTES, Bench, measure, switch_line, verdict

FORMAT = """name: kind{number}
ID: {id}
format:
\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;
\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;

\tfield:int value;\toffset:8;\tsize:4;\tsigned:1;

print fmt: "value=%d", REC->value
"""
TASK_BUDGET = "task * delay p99 < 1s\n"
BUDGET = "softirq NET_RX runtime p99 < 1s\n" + TASK_BUDGET


def storm_of(tasks: int) -> Iterator[str]:
    """A script in which each task is forked, runs once, is interrupted, and exits."""
    for number in range(tasks):
        start, child = 10**9 + 10_000 * number, 1000 + number
        yield f"{start} cpu=0 tid=1 sched_process_fork parent_pid=1 child_pid={child}"
        yield f"{start + 500} cpu=0 tid=1 sched_wakeup_new pid={child}"
        yield switch_line(start + 1000, 1, 0, child)
        yield f"{start + 2000} cpu=0 softirq_entry vec=1"
        yield f"{start + 2500} cpu=0 softirq_exit vec=1"
        yield switch_line(start + 6000, child, 32, 1)


def names_of(tasks: int) -> Iterator[str]:
    """A script in which each task has a name of its own, and is forked, runs once and exits."""
    for number in range(tasks):
        start, child = 10**9 + 10_000 * number, 1000 + number
        yield f"{start} cpu=0 tid=1 sched_process_fork parent_pid=1 child_pid={child}"
        yield f"{start + 500} cpu=0 tid=1 sched_waking comm=t{child} pid={child} prio=120"
        yield switch_line(start + 1000, 1, 0, child).replace("next_comm=t", f"next_comm=t{child}")
        yield switch_line(start + 6000, child, 32, 1).replace("prev_comm=t", f"prev_comm=t{child}")


def types_of(bench: Bench, types: int) -> Iterator[str]:
    """A script with one softirq, and then one event of each of many types."""
    for number in range(types):
        path = bench.scratch / f"{number}.format"
        path.write_text(FORMAT.format(number=number, id=2000 + number))
        yield f'format many "{path}"'
    yield "1000 cpu=0 softirq_entry vec=1\n2000 cpu=0 softirq_exit vec=1"
    for number in range(types):
        yield f"{10**9 + number} cpu=0 kind{number} value={number}"


def compare(bench: Bench, shape: str, traces: list[str], jobs: tuple[str, ...], is_flat: bool = False) -> None:
    """In a job, TRACE stands for the trace, DB for its database, and OUT for a new name."""
    print(f"\n{shape}, against ten times as many; CPU time\n")
    for job in jobs:
        names = [{"TRACE": trace, "DB": f"{trace}.db", "OUT": f"{trace}.out", "BUDGET": str(bench.scratch / "budget")}
                 for trace in traces]
        small, large = (measure([*bench.ours, *(name.get(word, word) for word in shlex.split(job))]) for name in names)
        times = large.cpu_seconds / small.cpu_seconds
        most = min(1.5 * small.megabytes, MOST_MEGABYTES) if is_flat else MOST_MEGABYTES
        print(f"{job:45} {small.cpu_seconds:6.3f} s, {small.megabytes:3.0f} MB; ten times as many: {times:4.1f} times, "
              f"{large.megabytes:3.0f} MB  {verdict(times <= 13 and large.megabytes <= most)}", flush=True)


def growth(bench: Bench) -> None:
    (bench.scratch / "budget").write_text(BUDGET)
    compare(bench, "1,000,000 events",
            [bench.generate("small.dat", 1_000_000, 4), bench.generate("large.dat", 10_000_000, 4)],
            ("hist TRACE", "hist --field softirq_entry.vec TRACE", "hist -k task --metric interruption TRACE",
             "diff TRACE TRACE", "check BUDGET TRACE", "interruptions TRACE"), is_flat=True)
    compare(bench, "a fork storm of 100,000 tasks",
            [bench.make_trace("small.dat", storm_of(100_000)), bench.make_trace("large.dat", storm_of(1_000_000))],
            ("report TRACE", "timehist TRACE", "top TRACE", "sched-latency TRACE", "import TRACE -o DB"))
    compare(bench, "a fork storm of 20,000 tasks",
            [bench.make_trace("small.dat", storm_of(20_000)), bench.make_trace("large.dat", storm_of(200_000))],
            ("states TRACE",))
    compare(bench, "a fork storm of 10,000 names",
            [bench.make_trace("small.dat", names_of(10_000)), bench.make_trace("large.dat", names_of(100_000))],
            ("convert TRACE --to pftrace -o -",))
    (bench.scratch / "budget").write_text(TASK_BUDGET)
    compare(bench, "a fork storm of 40,000 names",
            [bench.make_trace("small.dat", names_of(40_000)), bench.make_trace("large.dat", names_of(400_000))],
            ("hist -k task TRACE", "check BUDGET TRACE", "diff TRACE TRACE"))
    compare(bench, "6,500 event types",
            [bench.make_trace("small.dat", types_of(bench, 6500)),
             bench.make_trace("large.dat", types_of(bench, 65_000))],
            ("report TRACE", "import TRACE -o DB", "report DB", "events DB", "script TRACE", "script DB",
             "script DB --time 1.0000001,", "sql DB 'SELECT count(*) FROM ev_kind5'",
             "sql DB 'SELECT count(*) FROM events'"))
    # An export makes a file for each type, which takes too long at the limit.
    compare(bench, "1,000 event types",
            [bench.make_trace("small.dat", types_of(bench, 1000)),
             bench.make_trace("large.dat", types_of(bench, 10_000))],
            ("export TRACE -f -o OUT", "export TRACE --time 1.0000001, -f -o OUT"))
