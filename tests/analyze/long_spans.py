"""Reports of a trace whose span, times its CPUs, passes 2^63 ns."""
import pathlib
import re

from harness import analyze, make_trace, parse_csv, query, run

HALF = 2 * 10**18


def switch(time, cpu, prev, next_tid):
    return (f"{time} cpu={cpu} sched_switch prev_comm=t prev_pid={prev} prev_prio=120 prev_state=1 "
            f"next_comm=t next_pid={next_tid} next_prio=120")


# Each of eight CPUs is in an irq for the first half. Six then run a task, and two idle. Eight more wait all along.
holders = [10, 11, 12, 13, 14, 15, 0, 0]
make_trace("long.data", "\n".join(line(cpu) for line in (
    lambda cpu: switch(0, cpu, 20 + cpu, holders[cpu]),
    lambda cpu: f"0 cpu={cpu} sched_waking comm=t pid={30 + cpu} prio=120 target_cpu={cpu}",
    lambda cpu: f"0 cpu={cpu} softirq_raise vec=3",
    lambda cpu: f"0 cpu={cpu} irq_handler_entry irq=3 name=eth0",
    lambda cpu: f"{HALF} cpu={cpu} irq_handler_exit irq=3 ret=1",
    lambda cpu: f"{HALF} cpu={cpu} softirq_entry vec=3",
    lambda cpu: f"{HALF} cpu={cpu} softirq_exit vec=3",
    lambda cpu: switch(2 * HALF, cpu, holders[cpu], 30 + cpu),
) for cpu in range(8)))

for command, *wanted in [
    ("top", "Total  : 32000000000000.000 ms, 8 cpus", "%Cpu(s):  12.50% id,  50.00% hi,   0.00% si"),
    ("top --by cgroup", "300.00  12000000000000.000 ms  unknown"),
    ("top long.data", "37.50%  long.data"),
    ("report -S", "(msec) : 16000000000000.000 (800.000% of one CPU)"),
    ("report long.data", "50.00%  long.data"),
    ("latency -S", "Total delay     (msec) : 16000000000000.000"),
    ("sched-latency", "TOTAL:                  | 24000000000.000 s  |        8 |"),
    ("states long.data", "57.14%  long.data"),
    ("info long.data", "0.00%  long.data"),
]:
    text = analyze(*command.split(), "long.data")
    assert all(words in text for words in wanted), (command, text)
group, = parse_csv(analyze("sched-latency", "--by", "cgroup", "--csv", "long.data"))
assert (int(group["avg_ns"]), float(group["total_ns"])) == (2 * HALF, 16 * HALF), group
shares = re.search(r'(?s)"shares":\{.*?\}', analyze("html", "long.data", "-o", "-"))[0]
assert all(row in shares for row in ('["idle",4e+18]', '["irq",1.6e+19]', '["task",1.2e+19]')), shares

# A sum is exact whenever it fits, also after a part of it has not.
MOST = 2**63 - 1
rows = query("long.data", f"""SELECT wide_sum(column2) OVER (ORDER BY column1 ROWS 1 PRECEDING) AS n
    FROM (VALUES (1, NULL), (2, {MOST}), (3, 1), (4, -3), (5, -{MOST}), (6, -1), (7, 0.5))""")
assert [row["n"] for row in rows] == [
    "", str(MOST), "9.2233720368547758e+18", "-2", "-9.2233720368547758e+18", str(-MOST - 1), "-0.5"], rows
assert query("long.data", "SELECT format_duration(1.6e19) AS t") == [{"t": "16000000000.000 s"}]

# A plain sum() is told why it fails.
pathlib.Path("own.sql").write_text("--: rows\nSELECT sum(total_ns) FROM timeline_totals;")
for words in (["top", "--query-file", "own.sql"], ["sql", "SELECT sum(duration_ns) FROM timeline"]):
    done = run(*words, "long.data")
    assert done.returncode == 1 and "integer overflow; the trace spans 127 years" in done.stderr, done.stderr
