"""DuckDB loads an export by its schema, and reads a fleet's folder as one table."""
import json
import os
import shutil
import sqlite3
import subprocess
import sys

from harness import AWKWARD_NAMES, SAMPLES, analyze, query

if not shutil.which("duckdb"):
    sys.exit(77)
TRACES = [f"{SAMPLES}/x86-kwork.perf.data", f"{SAMPLES}/arm32-kwork.trace.dat"]


def duckdb(sql: str) -> list[dict]:
    return json.loads(subprocess.run(["duckdb", "-bail", "-json"], input=sql.encode(), stdout=subprocess.PIPE,
                                     check=True).stdout)


analyze("export", TRACES[0], "-o", "one")
with open("one/schema.sql") as file:
    schema = file.read()
tables = [line.split('"')[1] for line in schema.splitlines() if line.startswith("CREATE")]
copies = "".join(f"COPY \"{table}\" FROM 'one/{table}.csv' (HEADER);\n" for table in tables)
names = {task["comm"] for task in query(TRACES[0], "SELECT comm FROM tasks WHERE comm <> ''")}
assert AWKWARD_NAMES <= names
analyze("sql", TRACES[0], "SELECT comm FROM tasks", "--json", "-o", "tasks.json")
for before, source in (schema + copies, "tasks"), ("", "'one/tasks.csv'"), ("", "'tasks.json'"):
    assert {task["comm"] for task in duckdb(f"{before} SELECT comm FROM {source} WHERE comm <> '';")} == names

analyze("export", *TRACES, "--table", "kwork", "--compression", "zstd", "-o", "fleet")
totals = duckdb("SELECT trace, sum(runtime_ns)::BIGINT AS ns FROM 'fleet/kwork/*/*.csv.zst' GROUP BY trace;")
assert {row["trace"]: row["ns"] for row in totals} == {
    trace.split("/")[-1]: int(query(trace, "SELECT sum(runtime_ns) AS ns FROM kwork")[0]["ns"]) for trace in TRACES}


def views(folder: str, sql: str, before: str = "") -> list[dict]:
    with open(f"{folder}/duckdb.sql") as file:
        return duckdb(before + file.read() + sql)


# Every view gives the table's rows, with numbers as numbers.
counts = " UNION ALL ".join(f"SELECT '{table}' AS name, count(*) AS n FROM \"{table}\"" for table in tables)
assert {row["name"]: str(row["n"]) for row in views("one", counts)} == {
    row["name"]: row["n"] for row in query(TRACES[0], counts)}

# Awkward values, names and paths, in partitions that differ in their columns and compression.
TEXTS = ["", None, 'a,"b"\nc', "x\r\ny", " NULL ", "\\N", "#"]
FOLDER = "it's \"a\" [b]*/trace=x"
os.makedirs(FOLDER)
analyze("import", TRACES[1], "-o", "own.db")
db = sqlite3.connect("own.db", isolation_level=None)
db.execute('CREATE TABLE ev_order ("select" TEXT, n INTEGER)')
db.execute("CREATE TABLE ev_unused (n INTEGER)")
db.executemany('INSERT INTO ev_order VALUES (?, ?)', [(text, n) for n, text in enumerate(TEXTS)])
analyze("export", "own.db", "-o", f"{FOLDER}/plain")
assert [row["select"] for row in views(f"{FOLDER}/plain", 'FROM ev_order ORDER BY n')] == TEXTS
for name, compression in ("007", "gzip"), ("NULL", "none"), ("1e3", "zstd"):
    analyze("export", "own.db", "--table", "ev_order,ev_unused", "--trace-name", name, "--compression", compression,
            "-o", f"{FOLDER}/fleet")
    db.execute(f'ALTER TABLE ev_order ADD "it\'s {name}" INTEGER DEFAULT 10')
with open(f"{FOLDER}/fleet/ev_order/trace=007/data.csv.gz.1.part", "w") as file:
    file.write("unfinished\n")
expected = [{"select": text, "n": n, "it's 007": first, "it's NULL": second, "trace": name}
            for name, first, second in [("007", None, None), ("1e3", 10, 10), ("NULL", 10, None)]
            for n, text in enumerate(TEXTS)]
assert views(f"{FOLDER}/fleet", 'FROM ev_order ORDER BY trace, n') == expected
assert views(f"{FOLDER}/fleet", "SELECT count(n) AS n, count(trace) AS t FROM ev_unused") == [{"n": 0, "t": 0}]
os.rename(f"{FOLDER}/fleet", "moved")
assert views("moved", 'FROM ev_order ORDER BY trace, n', "SET VARIABLE kwork_folder = 'moved';") == expected
