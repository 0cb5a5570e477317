"""report --by, -t and -p give the sums of the single runs and spans, for any selection and input."""
import collections
import itertools
import random

from harness import analyze, make_trace, parse_csv, query

PROCESSES = {7: 7, 8: 7, 9: 9}
CGROUPS = {7: "/a", 8: "/b", 9: "/b"}

rng = random.Random(1)
lines = [f'comm {tid} t{tid} tgid={pid}\nstate cgroup {tid} {CGROUPS[tid]}' for tid, pid in PROCESSES.items()]
# There are more runs than one block of stored sums has, and many of equal length.
for start in range(1000, 5001000, 1000):
    where, end = f"cpu={rng.randrange(2)} tid={rng.choice(list(PROCESSES))}", start + rng.choice((100, 200, 700))
    irq, number = rng.randrange(2), rng.randrange(2)
    lines += [f"{start} {where} sys_enter id={number}",
              f"{start + 10} {where} irq_handler_entry irq={irq} name=dev{irq}",
              f"{end} {where} irq_handler_exit irq={irq} ret={rng.randrange(2)}",
              f"{end + 10} {where} sys_exit id={number} ret={rng.choice((0, -2))}"]
make_trace("calls.data", "\n".join(lines))
analyze("import", "calls.data", "-o", "calls.db")

KEYS = {"task": "tid", "process": "pid", "cgroup": "cgroup", "cpu": "cpu", "name": "class"}
ROWS = """SELECT class, name, cpu, tid, start_ns, runtime_ns, 0 AS result FROM kwork
          UNION ALL SELECT class, name, cpu, tid, start_ns, runtime_ns, result FROM spans ORDER BY start_ns"""
FILTERS = {(): set(PROCESSES), ("-t", "8,9"): {8, 9}, ("-p", "7"): {7, 8}}


def expected(rows: list[dict[str, str]], key: str) -> dict[tuple[str, str], tuple[int, ...]]:
    groups = collections.defaultdict(list)
    for row in rows:
        tid = int(row["tid"])
        groups[row["name"], (row | {"pid": str(PROCESSES[tid]), "cgroup": CGROUPS[tid]})[key]].append(row)
    return {group: (len(runs), sum(int(run["runtime_ns"]) for run in runs), sum(run["result"] == "-2" for run in runs),
                    int(max(runs, key=lambda run: int(run["runtime_ns"]))["start_ns"]))
            for group, runs in groups.items()}


for selection in (), ("--time", "0.00010005,0.00490005", "-C", "1"):
    everything = query("calls.data", ROWS, *selection)
    for classes, (by, key) in itertools.product(("irq", "syscall", "irq,syscall"), KEYS.items()):
        words, tids = rng.choice(list(FILTERS.items()))
        rows = [row for row in everything if row["class"] in classes and int(row["tid"]) in tids]
        for trace in "calls.data", "calls.db":
            report = parse_csv(analyze("report", "-k", classes, "--by", by, *words, *selection, "--csv", trace))
            got = {(row["name"], row[key]): (int(row["count"]), int(row["total_ns"]), int(row.get("errors", 0)),
                                             int(row["max_start_ns"])) for row in report}
            assert got == expected(rows, key), (trace, classes, by, words, selection, got)

# Intervals add up to the whole, though their edges cut runs.
for by in "task", "cgroup":
    report = parse_csv(analyze("report", "-k", "irq,syscall", "--by", by, "--interval=1000050ns", "--csv", "calls.db"))
    assert sum(int(row["count"]) for row in report) == 10000, by

listed = parse_csv(analyze("timehist", "-k", "irq,syscall", "-p", "9", "--csv", "calls.data"))
assert {row["comm"] for row in listed} == {"t9"} and [row["class"] for row in listed[:2]] == ["irq", "syscall"]
assert {row["error"] for row in listed} == {"", "ENOENT"}
assert list(parse_csv(analyze("timehist", "--with-task", "--csv", "calls.data"))[0])[-2:] == ["tid", "comm"]
