"""DuckDB loads an export by its schema, and reads a fleet's folder as one table."""
import json
import shutil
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
