"""With so many names of tasks that their distributions are packed in batches, each still has its own figures."""
import csv
import io

from harness import make_trace, run

TASKS = 9000
TURNS = 3


def delay_of(tid, turn):
    return 100 + (tid * 7 + turn * 311) % 800


def runtime_of(tid, turn):
    return 1000 + (tid * 13 + turn * 1777) % 5000


def switch(time, prev, next_tid):
    return (f"{time} cpu=0 sched_switch prev_comm=n{prev} prev_pid={prev} prev_prio=120 prev_state={int(prev > 0)} "
            f"next_comm=n{next_tid} next_pid={next_tid} next_prio=120\n")


def script():
    for turn in range(TURNS):
        for tid in range(1, TASKS + 1):
            woken = 10_000 * (turn * TASKS + tid)
            start = woken + delay_of(tid, turn)
            yield f"{woken} cpu=0 sched_waking comm=n{tid} pid={tid} prio=120\n"
            yield switch(start, 0, tid) + switch(start + runtime_of(tid, turn), tid, 0)


make_trace("names.dat", "".join(script()))
for options, length_of in [(["-k", "task"], runtime_of), (["-k", "task", "--delay"], delay_of),
                           (["-k", "wakeup"], delay_of)]:
    result = run("hist", "--csv", *options, "names.dat")
    assert result.returncode == 0, result
    found = {(row["name"], *(int(row[column]) for column in ("count", "min_ns", "p50_ns", "max_ns")))
             for row in csv.DictReader(io.StringIO(result.stdout))}
    assert found == {(f"n{tid}", TURNS, *sorted(length_of(tid, turn) for turn in range(TURNS)))
                     for tid in range(1, TASKS + 1)}, options

# diff carries every name of A over to B. Here the two are the first turn and the last.
TURN_NS = 10_000 * TASKS
first, last = (f"{(turn * TURN_NS + 9000) / 1e9:.9f},{((turn + 1) * TURN_NS + 9000) / 1e9:.9f}" for turn in (0, 2))
result = run("diff", "--csv", "-k", "wakeup", "--time", first, "--time-b", last, "names.dat", "names.dat")
assert result.returncode == 0, result
found = {(row["name"], row["status"], int(row["a_max_ns"]), int(row["b_p99_ns"]))
         for row in csv.DictReader(io.StringIO(result.stdout))}
assert found == {(f"n{tid}", "both", delay_of(tid, 0), delay_of(tid, 2)) for tid in range(1, TASKS + 1)}
