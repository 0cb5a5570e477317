"""An export has every table as the database has it, and several traces share one folder."""
import glob
import gzip
import json
import os
import sqlite3

from harness import AWKWARD_NAMES, SAMPLES, analyze, make_trace, parse_csv, query

TRACE = f"{SAMPLES}/x86-kwork.perf.data"


def read(path: str) -> list[dict[str, str]]:
    with (gzip.open if path.endswith(".gz") else open)(path, "rb") as file:
        return parse_csv(file.read().decode())


def as_field(value) -> str:
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else value.hex() if isinstance(value, bytes) else str(value)


def columns_in(folder: str) -> dict[str, dict[str, str]]:
    db = sqlite3.connect(":memory:")
    with open(f"{folder}/schema.sql") as file:
        db.executescript(file.read())
    return {table: dict(db.execute("SELECT name, type FROM pragma_table_info(?)", [table]))
            for table, in db.execute("SELECT name FROM sqlite_schema").fetchall()}


analyze("export", TRACE, "-o", "all")
analyze("import", TRACE, "-o", "trace.db")
stored = sqlite3.connect("trace.db")
schema = columns_in("all")
tables = {name for name, in stored.execute("""SELECT name FROM (SELECT * FROM sqlite_schema WHERE name NOT GLOB '_*')
    WHERE name <> 'events' AND
    name NOT IN (SELECT short_name FROM event_types WHERE short_name NOT NULL)""")}
assert tables == set(schema) == {name[:-4] for name in os.listdir("all") if not name.endswith(".sql")}
for table in tables:
    rows = stored.execute(f"SELECT * FROM {table}").fetchall()
    expected = [[as_field(value) for value in row] for row in rows]
    assert [list(row.values()) for row in read(f"all/{table}.csv")] == expected, table
    for values, kind in zip(zip(*rows), schema[table].values()):
        assert kind == "VARCHAR" or all(value is None or isinstance(value, int) for value in values), table
assert schema["kwork"]["runtime_ns"] == schema["hcalls"]["start_ns"] == "BIGINT"
assert schema["kwork"]["name"] == schema["samples"]["comm"] == "VARCHAR"

assert AWKWARD_NAMES <= {task["comm"] for task in read("all/tasks.csv")}
assert AWKWARD_NAMES <= {task["comm"] for task in json.loads(analyze("sql", "--json", TRACE, "SELECT comm FROM tasks"))}

# Chosen tables honour the selection.
analyze("export", "trace.db", "--table", "kwork,ev_softirq_entry", "-C", "1", "--compression", "gzip", "-o", "some")
assert sorted(os.listdir("some")) == ["duckdb.sql", "ev_softirq_entry.csv.gz", "kwork.csv.gz", "meta.csv.gz",
                                      "schema.sql", "spark.sql"]
assert read("some/kwork.csv.gz") == query(TRACE, "SELECT * FROM kwork WHERE cpu = 1")
assert {row["common_cpu"] for row in read("some/ev_softirq_entry.csv.gz")} == {"1"}

# Traces of one name go by their paths. A later one joins them, and its tables join the schema.
for host in "a", "b":
    os.mkdir(host)
    make_trace(f"{host}/perf.data", f'feature 3 "{host}"\n1 cpu=0 softirq_entry vec=3\n5 cpu=0 softirq_exit vec=3\n')
make_trace("c.dat", "1 cpu=0 irq_handler_entry irq=1 name=x\n5 cpu=0 irq_handler_exit irq=1\n")
analyze("export", "a/perf.data", "b/perf.data", "-o", "fleet")
analyze("export", "c.dat", "--trace-name", "c", "-o", "fleet")
assert sorted(os.listdir("fleet/kwork")) == ["trace=a_perf.data", "trace=b_perf.data", "trace=c"]
assert {"key": "hostname", "value": "b"} in read("fleet/meta/trace=b_perf.data/data.csv")
schema = columns_in("fleet")
assert schema["ev_irq_softirq_entry"]["vec"] == "BIGINT" and schema["ev_irq_irq_handler_entry"]["name"] == "VARCHAR"
assert list(schema["kwork"]) == [*read("fleet/kwork/trace=c/data.csv")[0], "trace"]

# Exporting a name again leaves nothing of its old files.
analyze("export", "a/perf.data", "--trace-name", "c", "--table", "kwork", "--compression", "gzip", "-o", "fleet")
assert sorted(glob.glob("fleet/*/trace=c/*")) == ["fleet/kwork/trace=c/data.csv.gz", "fleet/meta/trace=c/data.csv.gz"]
