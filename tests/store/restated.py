"""Other ways to type an overlap or a distance seek too, and give the rows and names that stock SQLite gives."""
import re
import sqlite3

from harness import SAMPLES, analyze, parse_csv

WORST = "WITH w AS MATERIALIZED (SELECT * FROM waits ORDER BY delay_ns DESC, id LIMIT 12)"
# With these, the rows of w touch those of t, so that a bound that is off by one shows.
CONDITIONS = [
    "t.start_ns <= w.end_ns AND t.start_ns + t.{length} >= w.end_ns",
    "w.end_ns<=t.start_ns+t.{length} /* AND */ AND (t.cpu >= 0 AND (w.end_ns >= t.start_ns))",
    "t.start_ns >= w.start_ns - 900000 AND t.start_ns + t.{length} <= w.end_ns",
    "t.start_ns >= w.start_ns AND w.end_ns + 2e6 > t.start_ns + t.{length}",
    "w.end_ns BETWEEN t.start_ns AND t.start_ns + t.{length}",
    "t.start_ns + t.{length} BETWEEN w.start_ns AND w.end_ns",
    "MAX(t.start_ns, w.start_ns) <= MIN(t.end_ns, w.end_ns)",
    "min(w.end_ns, t.end_ns) > max(w.start_ns, t.start_ns)",
    "min(t.end_ns, w.end_ns) - max(t.start_ns, w.start_ns) >= 0",
    "NOT (t.end_ns < w.start_ns OR t.start_ns > w.end_ns)",
    "NOT (t.start_ns >= w.end_ns OR t.end_ns <= w.start_ns)",
    "NOT (t.end_ns < w.start_ns OR w.end_ns < t.start_ns)",
    "NOT (w.start_ns > t.end_ns OR t.start_ns > w.end_ns)",
    "t.end_ns >= w.end_ns AND t.end_ns - w.end_ns < 1e6",
    "t.end_ns <= w.end_ns AND w.end_ns - t.end_ns <= 1000000.5",
    "t.end_ns - w.end_ns BETWEEN -1000000 AND 0",
    "w.end_ns - t.end_ns BETWEEN 0 AND 1000 * 1000",
    "abs(t.end_ns - w.end_ns) <= 500000",
    "abs(w.end_ns - t.end_ns) < 500000",
]
SUM = "start_ns + duration_ns > 21500000000"
# Here nothing may be added, or not in the obvious place.
TRAPS = [
    f"SELECT count(*) FROM (SELECT start_ns, duration_ns, 0 AS end_ns FROM timeline) WHERE {SUM}",
    f"WITH timeline AS (SELECT start_ns, duration_ns, 0 AS end_ns FROM main.timeline) SELECT count(*) FROM timeline "
    f"WHERE {SUM}",
    "SELECT count(*) FROM kwork WHERE start_ns + delay_ns > end_ns + 1000",
    "SELECT count(*) FROM timeline a JOIN timeline b ON b.start_ns = a.end_ns AND b.cpu = a.cpu AND a.cpu = 0 "
    "AND a.start_ns < 20900000000 WHERE a.start_ns + b.duration_ns > a.end_ns + 1",
    "SELECT count(*) FROM kwork WHERE NOT (cpu = 0 AND max(start_ns, delay_ns) < min(end_ns, 5))",
    "SELECT count(*) FROM kwork WHERE (max(start_ns, delay_ns) < min(end_ns, 5)) IS NULL",
    "SELECT count(*) FROM timeline WHERE cpu BETWEEN 0 AND start_ns + duration_ns < 1",
    "SELECT count(*) FROM timeline WHERE start_ns + duration_ns * 2 > end_ns + 1000",
    f"SELECT 'WHERE {SUM}', (SELECT count(*) FROM timeline WHERE {SUM} -- the rest\n) FROM cpus;",
    f"SELECT count(*) FROM timeline WHERE cpu = 1 OR CASE WHEN cpu AND {SUM} AND 1 THEN 1 END",
    "WITH r AS (SELECT *, random() AS x FROM kwork WHERE id < 9) SELECT count(*) FROM r a JOIN r b USING (id, x) "
    "WHERE a.start_ns BETWEEN b.start_ns AND b.start_ns",
    "CREATE TEMP VIEW task_states AS SELECT start_ns, duration_ns, 0 AS end_ns FROM timeline; "
    f"SELECT count(*) FROM task_states WHERE {SUM}",
]


def check_rows(sql: str) -> None:
    stock = sqlite3.connect("trace.db")
    *setup, question = sql.split("; ")
    stock.executescript(";".join(setup))
    rows = stock.execute(question)
    wanted = [{column[0]: str(cell) for column, cell in zip(rows.description, row)} for row in rows]
    assert all(value not in ("0", "None") for value in wanted[0].values()), (sql, wanted)
    assert parse_csv(analyze("sql", "--csv", "--no-formula-guard", sql, "trace.db")) == wanted, (sql, wanted)


def check_window(sql: str) -> None:
    """The plan ends with the comparisons that the table t is given, each as a column's number and a sign."""
    plan = analyze("sql", f"EXPLAIN QUERY PLAN {sql}", "trace.db")
    terms = re.search(r"SCAN t VIRTUAL TABLE INDEX 0:(.*)", plan)
    assert terms and re.search(r"\d[<L]", terms[1]) and re.search(r"\d[>G]", terms[1]), (sql, plan)


analyze("import", f"{SAMPLES}/x86-kwork.perf.data", "-o", "trace.db")
for number, condition in enumerate(CONDITIONS):
    views = [("timeline", "duration_ns"), ("slices", "run_ns"), ("waits", "delay_ns"), ("kwork", "runtime_ns")]
    for view, length in views if "{" in condition else views[number % 2:][:1]:
        sql = (f"{WORST} SELECT count(*), sum(t.end_ns % 1000 + 1) FROM w JOIN {view} AS t ON "
               + condition.format(length=length))
        if view != "kwork" or number > 1:
            check_rows(sql)
        check_window(sql)
TWICE = ("WITH s AS (SELECT * FROM kwork WHERE name IN ('TIMER', 'RCU')) SELECT count(*) FROM s AS a JOIN s AS b "
         "ON a.cpu < b.cpu AND a.start_ns < b.end_ns AND a.end_ns > b.start_ns")
assert "MATERIALIZE" not in analyze("sql", f"EXPLAIN QUERY PLAN {TWICE}", "trace.db")
BY_SECOND = TWICE.split(" ON ")[0] + " ON a.start_ns / 1000000000 = b.start_ns / 1000000000"
# That join is left to SQLite, whose choice depends on its version. A part that calls a function is never restated.
UNTOUCHED = BY_SECOND.replace("name IN", "upper(name) IN")
sqlite_copies = "MATERIALIZE s" in analyze("sql", f"EXPLAIN QUERY PLAN {UNTOUCHED}", "trace.db")
assert ("MATERIALIZE s" in analyze("sql", f"EXPLAIN QUERY PLAN {BY_SECOND}", "trace.db")) == sqlite_copies
for sql in TRAPS + [TWICE]:
    # An SQLite that makes no copy of a shared part calls random() anew for each use, so that query has no one answer.
    if sqlite_copies or "random()" not in sql:
        check_rows(sql)
