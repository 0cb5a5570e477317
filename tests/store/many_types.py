"""Traces with as many event types as a database takes, and with more."""
import os

from harness import analyze, query, run

LIMIT = 10_000


def write_trace(path, names):
    with open(path, "w") as trace:
        trace.write("# tracer: nop\n")
        for i, name in enumerate(names):
            trace.write(f"  sh-100 [000] ..... 1.{i:06}: {name}: a={i} b{i % 3}=2\n")


write_trace("most.txt", [f"kind{i}" for i in range(LIMIT)])
analyze("import", "most.txt", "-o", "most.db")
for options, wanted in ((), "9999"), (("--time", "1.009999,"), "9999"), (("--time", ",1.009998"), ""):
    assert query("most.db", "SELECT max(a) AS a, 0 FROM ev_kind9999 WHERE ts > 0", *options)[0]["a"] == wanted

write_trace("more.txt", [f"kind{i}" for i in range(LIMIT + 1)])
for words in ("import", "more.txt", "-o", "more.db"), ("sql", "more.txt", "SELECT count(*) FROM events"):
    refused = run(*words)
    assert refused.returncode == 1 and f"more event types than the limit of {LIMIT}" in refused.stderr, refused
assert not os.path.exists("more.db")
assert query("more.txt", "SELECT a FROM ev_kind10000") == [{"a": "10000"}]
assert len(analyze("events", "--csv", "more.txt").splitlines()) == 1 + LIMIT + 1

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
