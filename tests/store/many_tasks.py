"""Figures stay exact with more tasks than stay in memory, also for those that come back long after."""
import os

from harness import analyze, make_trace, parse_csv, query, run

TASKS = 70_000
RETURNING = range(0, TASKS, 997)
lines, runs = [], {}


def tid_of(task):
    """The last tids are past the kernel's limit."""
    return (1 << 22) - TASKS + 500 + task


def switch(time, prev, following):
    lines.append(f"{time} cpu=0 sched_switch prev_pid={prev} prev_comm=t{prev % 7} prev_state=1 "
                 f"next_pid={following} next_comm=t{following % 7}")


for turn, task in enumerate([*range(TASKS), *RETURNING]):
    start, length = 1000 * (turn + 1), 100 + turn % 601
    if turn < TASKS:
        lines.append(f"{start - 1} cpu=0 tid=1 sched_process_fork parent_pid=1 child_pid={tid_of(task)}")
    switch(start, 1, tid_of(task))
    switch(start + length, tid_of(task), 1)
    runs.setdefault(tid_of(task), []).append((start, length))
make_trace("storm.dat", "\n".join(lines))
assert run("import", "storm.dat", "-o", "storm.db").returncode == 0

SQL = ("SELECT printf('%d %s %d %d %d %d %d', tid, comm, count, total_ns, min_ns, max_ns, max_start_ns) AS sums "
       "FROM slice_totals JOIN tasks ON id = task WHERE tid > 1 ORDER BY slice_totals.rowid")


def check(trace, first, *options):
    wanted = []
    for tid, stays in runs.items():
        if stays := [(start, length) for start, length in stays if start >= first]:
            lengths = [length for _, length in stays]
            wanted.append(f"{tid} t{tid % 7} {len(stays)} {sum(lengths)} {min(lengths)} {max(lengths)} "
                          f"{stays[lengths.index(max(lengths))][0]}")
    assert [row["sums"] for row in query(trace, SQL, *options)] == wanted, (trace, options)


for trace in "storm.dat", "storm.db":
    check(trace, 0)
    check(trace, 5_000_900, "--time", "0.005000900,")
# A block ends when it has many tasks, so that a window need not read them all.
assert int(query("storm.db", "SELECT count(*) AS n FROM blocks WHERE totals = 'slice_totals'")[0]["n"]) >= 3

# There are more waits and sleeps than are summed at a time. Task 5 waits from the start to the end.
lines = []
for turn in range(TASKS):
    start = 1000 * (turn + 1)
    switch(start, 3, 2)
    lines.append(f"{start + 10} cpu=0 sched_waking pid={10 + turn} target_cpu=0")
    switch(start + 20 + turn % 7, 2, 10 + turn)
    switch(start + 500, 10 + turn, 3)
make_trace("waits.dat", "\n".join(["500 cpu=0 sched_waking pid=5 target_cpu=0", *lines,
                                   f"{1000 * TASKS + 600} cpu=0 sched_switch prev_pid=3 prev_state=1 next_pid=5"]))
EVERY_TASK = "((SELECT json_group_array(id) FROM tasks))"
shares = query("waits.dat", "SELECT w.tid, h.tid AS holder, sum(count) AS count, sum(total_ns) AS ns "
               f"FROM _wait_shares{EVERY_TASK} JOIN tasks AS w ON w.id = task JOIN tasks AS h ON h.id = holder "
               "WHERE w.tid >= 10 OR w.tid = 5 AND h.tid = 2 GROUP BY 1, 2")
assert [tuple(map(int, row.values())) for row in shares] == [
    (5, 2, TASKS, sum(20 + turn % 7 for turn in range(TASKS))),
    *((10 + turn, 2, 1, 10 + turn % 7) for turn in range(TASKS))]
assert query("waits.dat", f"SELECT sum(count) AS count, sum(total_ns) AS ns FROM _sleep_sums{EVERY_TASK}") == query(
    "waits.dat", "SELECT count(*) AS count, sum(duration_ns) AS ns FROM _absence_facts WHERE state AND duration_ns")

# Task 5's one interruption lasts through all the spans in which the causes are found.
causes = query("waits.dat", "SELECT w.tid, h.tid AS holder, holder_ns FROM _interruptions((SELECT json_group_array(id) "
               "FROM tasks), 1) JOIN tasks AS w ON w.id = task JOIN tasks AS h ON h.id = holder "
               "WHERE w.tid >= 10 OR w.tid = 5 ORDER BY 1")
assert [tuple(map(int, row.values())) for row in causes] == [
    (5, 3, 500 * TASKS + 100), *((10 + turn, 2, 10 + turn % 7) for turn in range(TASKS))], causes[:2]

# This task has more interruptions than stay in memory.
LOSSES = 100_000
lines = [f"{1000 * i} cpu=0 tid=1 softirq_entry vec=1\n{1000 * i + 1 + i % 500} cpu=0 tid=1 softirq_exit vec=1"
         for i in range(1, LOSSES + 1)]
switch(1000 * LOSSES + 900, 1, 2)
make_trace("noisy.dat", "\n".join(["100 cpu=0 tid=2 sched_waking pid=1",
                                   "100 cpu=0 sched_switch prev_pid=2 prev_state=1 next_pid=1", *lines]))
found = parse_csv(analyze("interruptions", "--csv", "-t", "1", "noisy.dat"))
assert sorted((int(row["start_ns"]), int(row["duration_ns"]), row["cause"]) for row in found) == [
    (1000 * i, 1 + i % 500, "TIMER") for i in range(1, LOSSES + 1)]

os.environ["TMPDIR"] = "missing"
for words in ("import", "storm.dat", "-o", "other.db"), ("top", "storm.db", "--time", "0.005,"):
    refused = run(*words)
    assert refused.returncode == 1 and "cannot write a temporary file in missing" in refused.stderr, refused
assert not os.path.exists("other.db")
