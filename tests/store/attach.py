"""--attach: a second trace answers under its schema as it does alone."""
import gzip
import shutil
import sqlite3
from pathlib import Path

from harness import SAMPLES, SOURCE, analyze, query, run

FIRST, SECOND = f"{SAMPLES}/x86-kwork.perf.data", f"{SAMPLES}/ppc64le-hcall.trace.dat"
analyze("import", FIRST, "-o", "first.db")
analyze("import", SECOND, "-o", "a=b?.db")
Path("old.db").write_bytes(gzip.decompress(Path(f"{SOURCE}/tests/compat/0.1/schema-1.db.gz").read_bytes()))

QUESTIONS = [
    "SELECT class, count(*) AS n, sum(runtime_ns) AS ns FROM {0}kwork GROUP BY 1",
    "SELECT state, sum(duration_ns) AS ns FROM {0}task_states GROUP BY 1",
    "SELECT count(*) AS n FROM {0}task_states WHERE end_ns > '5'",
    "SELECT sum(total_ns) AS ns FROM {0}run_totals",
    "SELECT ts, text FROM {0}events LIMIT 5",
    "SELECT count(*) AS n FROM {0}ev_softirq_entry",
    """SELECT count(*) AS n FROM {0}waits AS w JOIN {0}timeline AS t
       ON t.cpu = w.cpu AND t.start_ns < w.end_ns AND t.end_ns > w.start_ns""",
]
for first, second in (FIRST, SECOND), ("first.db", "a=b?.db"), (FIRST, "old.db"):
    for window in [], ["--time", "50%/2"]:
        for question in QUESTIONS:
            attach = "--attach", f"base={second}"
            assert query(first, question.format("base."), *attach, *window) == query(
                second, question.format(""), *window) != [], (first, second, question)
        assert query(first, QUESTIONS[0].format(""), *attach, *window) == query(first, QUESTIONS[0].format(""), *window)

assert query(FIRST, "SELECT (SELECT count(*) FROM a.hcalls) AS a, (SELECT count(*) FROM b.hcalls) AS b",
             "--attach", f"a={SECOND}", "--attach", f"b={FIRST}") == [{"a": "1198", "b": "0"}]

# The user's own tables come along, with their collations, and need no rowids.
sqlite3.connect("first.db").executescript("""
    CREATE TABLE notes (name TEXT COLLATE NOCASE PRIMARY KEY, note) WITHOUT ROWID;
    INSERT INTO notes VALUES ('NET_RX', 'busy'), ('TIMER', 'calm')""")
assert query(FIRST, "SELECT note FROM base.notes WHERE name = 'timer'", "--attach", "base=first.db") == [
    {"note": "calm"}]

shutil.copy(SECOND, "kept.dat")
for status, cause, sql, *options in (
    (1, "no such table", "SELECT * FROM ev_hcall_entry", "--attach", "base=kept.dat"),
    (1, "did you mean kwork?", "SELECT * FROM base.kwrok", "--attach", "base=kept.dat"),
    (1, "missing.dat", "SELECT 1", "--attach", "base=missing.dat"),
    (1, "kept.dat: --time", "SELECT 1", "--attach", "base=kept.dat", "--time", "9000,"),
    (1, "too many attached", "ATTACH 'new.db' AS more", "--attach", "base=kept.dat"),
    (1, "kept.dat", "SELECT 1", "--attach", "base=kept.dat", "-o", "kept.dat"),
    (2, "NAME=FILE", "SELECT 1", "--attach", "kept.dat"),
    (2, "is taken", "SELECT 1", "--attach", "Main=kept.dat"),
    (2, "is taken", "SELECT 1", "--attach", "a=kept.dat", "--attach", "A=kept.dat"),
):
    done = run("sql", sql, FIRST, *options)
    assert done.returncode == status and cause in done.stderr, done
assert Path("kept.dat").read_bytes() == Path(SECOND).read_bytes() and not Path("new.db").exists()
