"""SQL on a raw trace gives what it gives on that trace's database, however it reaches a table."""
from harness import SAMPLES, SOURCE, analyze, make_trace, query

# Each reaches its table in a way of its own, and gives rows that a missing table would change.
STATEMENTS = [
    "SELECT count(*) FROM cpus JOIN run_facts USING (cpu)",
    "SELECT count(*) FROM selected_cpus NATURAL JOIN wait_totals",
    "SELECT count(*) FROM (SELECT 1 AS stack) JOIN kwork USING (stack)",
    "CREATE TEMP VIEW v AS SELECT prev_task FROM switches; SELECT count(*) FROM tasks WHERE id IN v",
    "SELECT (SELECT count(*) FROM timeline), EXISTS (SELECT 1 FROM aliases)",
    "WITH kwork AS (SELECT * FROM slices) SELECT count(*) FROM kwork",
    "CREATE TEMP TABLE t AS SELECT * FROM timeline; SELECT count(*) FROM t",
    "CREATE TEMP TABLE t(n); INSERT INTO t SELECT count(*) FROM kwork; SELECT * FROM t",
    'CREATE TEMP VIEW "a ""b" AS SELECT * FROM ev_sched_switch, (SELECT count(*) AS n FROM slices);\n'
    '--: rows\nSELECT max(n), count(*) FROM "a ""b"',
    "CREATE TEMP TABLE t(n); CREATE TEMP TRIGGER g AFTER INSERT ON t BEGIN\n"
    "UPDATE t SET n = (SELECT count(*) FROM slices); END;\n"
    "INSERT INTO t SELECT count(*) FROM ev_sched_switch; SELECT * FROM t",
    "CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 50000)\n"
    "SELECT i FROM n; SELECT count(*) FROM n JOIN run_facts ON id = i",
    "SELECT count(*) FROM \"RUN_FACTS\" JOIN [Timeline_Facts] USING (id) JOIN `aliases` USING (id), 'stacks'",
    "SELECT count(*) FROM ev_sched_switch JOIN 'switches' ON time_ns = ts",
    "SELECT count(*) FROM main.kwork",
    "SELECT sum(count), (SELECT sum(count) FROM run_totals) FROM \"main\" . run_totals",
    "SELECT count(*) FROM main.ev_sched_switch",
    "SELECT count(*) FROM temp.kwork",
    "SELECT name, rootpage, sql FROM sqlite_schema",
    "SELECT count(*) FROM (SELECT 'table' AS type) JOIN sqlite_master USING (type)",
    "PRAGMA table_info(ev_sched_switch)",
    "SELECT name FROM pragma_table_list ORDER BY 1",
    "SELECT ksym(0x81000110), ksym(0xffffffff81000210)",
]


def run(trace: str, sql: str, options: list[str]) -> str:
    return analyze("sql", "--csv", trace, sql, *options)


def compare(trace: str, sql: str, options: list[str]) -> bool:
    """Gives whether there was a row."""
    rows = run(trace, sql, options)
    assert rows == run("trace.db", sql, options), (trace, sql, options)
    return rows.count("\n") > 1


def middle_of_database() -> list[str]:
    first, last = (int(row["value"]) for row in query("trace.db", "SELECT value FROM meta WHERE key GLOB '*st_ns'"))
    edges = (first + (last - first) // 5, last - (last - first) // 5)
    return ["--time", ",".join(f"{ns // 10**9}.{ns % 10**9:09}" for ns in edges), "-C", "0"]


def compare_objects(trace: str, selects: bool) -> set[str]:
    """Compares each table and view, and gives those that had rows."""
    analyze("import", trace, "-o", "trace.db")
    options = middle_of_database() if selects else []
    names = [row["name"] for row in query("trace.db", "SELECT name FROM sqlite_schema")]
    events = [name for name in names if name.startswith("ev_")]
    return {name for name in names if name not in events[2:] and compare(trace, f"SELECT * FROM {name}", options)}


def script(name: str) -> str:
    with open(f"{SOURCE}/tests/formats/{name}.script") as file:
        return file.read()


make_trace("mixed.data", script("mixed") + script("mixed_perf"))
make_trace("chains.dat", """
symbol 0x81000100 handle_eth0
1000 cpu=0 tid=7 stack=0x81000110 sched_switch prev_pid=7 next_pid=8
2000 cpu=0 tid=8 stack=0x81000130 sched_waking pid=7
3000 cpu=0 tid=8 stack=0x81000120 irq_handler_entry irq=24 name=eth0
4000 cpu=0 tid=8 irq_handler_exit irq=24
5000 cpu=0 tid=8 sched_stat_runtime pid=8 runtime=900
6000 cpu=0 tid=8 sched_migrate_task pid=7 orig_cpu=0 dest_cpu=1
7000 cpu=0 tid=8 stack=0x81000140 sched_switch prev_pid=8 next_pid=7
8000 cpu=0 tid=9 workqueue_execute_start function=0x82000000
9000 cpu=0 tid=9 sched_switch prev_pid=9 next_pid=7
""")
had_rows = compare_objects("mixed.data", False)
had_rows |= compare_objects(f"{SAMPLES}/x86-leader.perf.data", True)
had_rows |= compare_objects(f"{SAMPLES}/ppc64le-hcall.trace.dat", True)
# Each event is the only one of its task, which must be in `tasks` whatever else is loaded.
LONERS = ["softirq_raise vec=1", "instance=b softirq_raise vec=1", "softirq_exit vec=3", "irq_handler_exit irq=2",
          "sched_stat_runtime pid=90 runtime=5", "sched_migrate_task pid=91", "sched_waking pid=92",
          "sched_process_exit pid=93", "sched_process_fork parent_pid=94 child_pid=95", "task_rename pid=96",
          "hcall_exit opcode=4", "workqueue_activate_work work=1", "sched_switch prev_pid=97 next_pid=98"]
for count in 2, len(LONERS) - 1, len(LONERS):
    make_trace("loners.dat", "".join(f"{i}00 cpu=0 tid={i} {event}\n" for i, event in enumerate(LONERS[:count], 10)))
    analyze("import", "loners.dat", "-o", "trace.db")
    assert compare("loners.dat", "SELECT * FROM tasks", [])

had_rows |= compare_objects("chains.dat", False)
assert had_rows >= {"aliases", "stacks", "binaries", "blocks", "block_totals", "warnings", "samples", "hcalls"}

for statement in STATEMENTS:
    assert compare("chains.dat", statement, []), statement
    compare("chains.dat", statement, ["--time", "0.0000035,", "-C", "0"])
