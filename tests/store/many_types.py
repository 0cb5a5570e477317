"""Traces with as many event types as a database takes, and with more."""
import contextlib
import os
import sqlite3

from harness import analyze, query, run

LIMIT = 65_536


def write_trace(path, names):
    with open(path, "w") as trace:
        trace.write("# tracer: nop\n")
        for i, name in enumerate(names):
            trace.write(f"  sh-100 [000] ..... 1.{i:06}: {name}: a={i} b{i % 3}=2\n")


write_trace("most.txt", [f"kind{i}" for i in range(LIMIT)])
analyze("import", "most.txt", "-o", "most.db")
assert query("most.db", "SELECT a FROM ev_kind65535") == [{"a": "65535"}]
os.remove("most.db")

write_trace("more.txt", [f"kind{i}" for i in range(LIMIT + 1)])
refused = run("import", "more.txt", "-o", "more.db")
assert refused.returncode == 1 and f"limit of {LIMIT}" in refused.stderr, refused
assert not os.path.exists("more.db")

# With so many, the stored view `events` is loaded only on demand, and a merge keeps few statements.
kinds = [f"kind{i % 2500}" for i in range(6000)]
write_trace("many.txt", kinds)
analyze("import", "many.txt", "-o", "many.db")
for options, wanted in ((), "4999"), (("--time", "1.004999,"), "4999"), (("--time", ",1.002498"), ""):
    assert query("many.db", "SELECT max(a) AS a, 0 FROM ev_kind2499 WHERE ts > 0", *options)[0]["a"] == wanted
for options, numbers in ((), range(6000)), (("--time", "1.0024,1.0052"), range(2400, 5201)):
    assert [" ".join(line.split()[-3:-1]) for line in analyze("script", "many.db", *options).splitlines()] == [
        f"{kinds[i]}: a={i}" for i in numbers]
for order, step in ("seq", 1), ("ts DESC, seq DESC", -1):
    rows = query("many.db", "SELECT event || ': ' || text AS line FROM events "
                 f"WHERE ts BETWEEN 1001200000 AND 1005200000 AND cpu = 0 ORDER BY {order}")
    assert [row["line"] for row in rows] == [f"{kinds[i]}: a={i} b{i % 3}=2" for i in range(1200, 5201)][::step], order
assert [row["event"] for row in query("many.db", "SELECT event FROM generate_series(2400, 5400, 1000) "
                                      "CROSS JOIN events WHERE ts = 1000000000 + 1000 * value")] == kinds[2400::1000]
for sql, wanted in (("events", 6000), ("main.events", 6000), ("sqlite_master WHERE name GLOB 'ev_kind*'", 2500),
                    ("sqlite_master AS m, pragma_table_info(m.name, 'ma' || 'in') WHERE m.name = 'events'", 9)):
    assert query("many.db", f"SELECT count(*) AS n FROM {sql}") == [{"n": str(wanted)}], sql
with contextlib.closing(sqlite3.connect("many.db")) as stock:
    assert stock.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert stock.execute("SELECT a FROM ev_kind2499").fetchall() == [(2499,), (4999,)]

# Leaving that view out must not hide damage to another object.
with open("many.db", "rb") as sound, open("damaged.db", "wb") as damaged:
    damaged.write(sound.read().replace(b"CREATE TABLE ev_kind2499 (", b"CREATE TABLE ev_kind2499 )"))
refused = run("events", "damaged.db")
assert refused.returncode == 1 and "ev_kind2499" in refused.stderr, refused

# Among so many tables, those with few rows are read afresh at each turn. One has many.
kinds = [f"kind{i * 7 % 200}" if i % 3 else "common" for i in range(1500)]
write_trace("mixed.txt", kinds)
analyze("import", "mixed.txt", "-o", "mixed.db")
for trace in "mixed.txt", "mixed.db":
    for options, numbers in ((), range(1500)), (("--time", "1.0004,1.0006"), range(400, 601)):
        wanted = [f"{kinds[i]}: a={i} b{i % 3}=2" for i in numbers]
        assert [" ".join(line.split()[-3:]) for line in analyze("script", trace, *options).splitlines()] == wanted
        for order, step in ("seq", 1), ("ts", 1), ("ts DESC, seq DESC", -1), ("ts DESC", -1):
            rows = query(trace, f"SELECT event || ': ' || text AS line FROM events ORDER BY {order}", *options)
            assert [row["line"] for row in rows] == wanted[::step], (trace, options, order)

# These names differ only in case, or are those that a clash would give.
write_trace("clash.txt", ["abc", "abc_3", "Abc", "aBc", "abC", "abc_2"])
analyze("import", "clash.txt", "-o", "clash.db")
tables = [row["table_name"] for row in query("clash.db", "SELECT table_name FROM event_types ORDER BY id")]
assert tables == ["ev_abc", "ev_abc_3", "ev_Abc_2", "ev_aBc_4", "ev_abC_5", "ev_abc_2_2"], tables
assert [row["text"] for row in query("clash.db", "SELECT text FROM events ORDER BY seq")] == [
    f"a={i} b{i % 3}=2" for i in range(6)]
