"""A database of schema 1 is left as it is, and answers what later versions add from its events."""
import gzip
import sqlite3
from pathlib import Path

from harness import SAMPLES, SOURCE, analyze, make_trace, query, run

SPANS = """SELECT start_ns, runtime_ns, cpu, name, task, comm, s.stack, address
           FROM spans AS s LEFT JOIN stacks USING (stack) ORDER BY s.id, depth"""


def objects_of(path: str) -> dict[str, str]:
    return dict(sqlite3.connect(path).execute("SELECT name, type FROM sqlite_schema WHERE name NOT GLOB 'ev_*'"))


def import_as_schema_1(trace: str) -> None:
    Path("old.db").unlink(missing_ok=True)
    analyze("import", trace, "-o", "old.db")
    drops = "".join(f"DROP {kind} {name};" for name, kind in later.items())
    sqlite3.connect("old.db").executescript(f"{drops} PRAGMA user_version = 1")


def same_as(trace: str, sql: str, *options: str) -> list[dict[str, str]]:
    rows = query("old.db", sql, *options)
    assert rows == query(trace, sql, *options), (trace, sql, options)
    return rows


released = gzip.decompress(Path(f"{SOURCE}/tests/compat/0.1/schema-1.db.gz").read_bytes())
Path("released.db").write_bytes(released)
analyze("import", f"{SAMPLES}/x86-kwork.perf.data", "-o", "new.db")
later = {name: kind for name, kind in objects_of("new.db").items() if name not in objects_of("released.db")}
assert "spans" in later
for name in later:
    query("released.db", f"SELECT * FROM {name}")
analyze("export", "released.db", "-o", "exported")
assert Path("exported/spans.csv").exists() and Path("released.db").read_bytes() == released

# Softirqs are recorded twice. The raises are alike too, but they are not copies of each other.
make_trace("twice.dat", "".join(f"""
{ms}000000 cpu=0 softirq_raise vec=3
{ms}200000 cpu=0 softirq_raise vec=3
{ms}400000 cpu=0 softirq_entry vec=3
{ms}400100 cpu=0 instance=b softirq_entry vec=3
{ms}500000 cpu=0 softirq_exit vec=3
{ms}500100 cpu=0 instance=b softirq_exit vec=3
""" for ms in range(1, 4)))
make_trace("chains.dat", """
comm 8 "eight"
1000 cpu=1 tid=7 stack=0x81000110,0x81000010 irq_handler_entry irq=24 name=eth0
2000 cpu=0 tid=8 stack=0x81000120 softirq_entry vec=3
2500 cpu=0 tid=8 softirq_exit vec=3
3000 cpu=0 tid=8 softirq_entry vec=3
4000 cpu=0 lost count=5
4000 cpu=0 tid=8 softirq_exit vec=3
""")
import_as_schema_1("twice.dat")
assert [row["seq"] for row in same_as("twice.dat", "SELECT * FROM _repeats")] == "4 6 10 12 16 18".split()

import_as_schema_1(f"{SAMPLES}/arm32-kwork.trace.dat")
for name in later:
    same_as(f"{SAMPLES}/arm32-kwork.trace.dat", f"SELECT * FROM {name}")

# The import's tasks, sources and call chains keep their ids, though the replay numbers its own.
for trace, pair in ((f"{SAMPLES}/arm32-kwork.trace.dat", "sched_waking,sched_switch,pid=next_pid"),
                    (f"{SAMPLES}/x86-kwork.perf.data", "irq_handler_entry,irq_handler_exit,cpu"),
                    ("chains.dat", "softirq_entry,softirq_exit,cpu")):
    import_as_schema_1(trace)
    for options in [], ["-C", "0"]:
        assert same_as(trace, SPANS, "--pair", pair, *options)
assert [(row["runtime_ns"], row["comm"], row["address"]) for row in query("old.db", SPANS, "--pair", pair)] == [
    ("500", "eight", str(0x81000120)), ("", "eight", ""), ("", "eight", "")]

# Version 0.1 took a CPU with no events for a recorded one.
import_as_schema_1(f"{SAMPLES}/x86-kwork.perf.data")
assert "import it again" not in run("sched-latency", "old.db").stderr
sqlite3.connect("old.db").executescript("DELETE FROM cpus WHERE cpu = 1")
assert "may be wrong; import it again" in run("sched-latency", "old.db").stderr

# An edited event that no trace could have had does no harm.
for edit in "common_cpu = 2000000000", "ts = -5", "ts = 9223372036854775807":
    import_as_schema_1("chains.dat")
    sqlite3.connect("old.db").executescript(f"UPDATE ev_irq_softirq_entry SET {edit}")
    assert len(query("old.db", "SELECT * FROM spans", "--pair", pair)) >= 2, edit
import_as_schema_1("chains.dat")

# The user was free to take a name that a later version has taken too.
sqlite3.connect("old.db").executescript("CREATE TABLE spans (mine); INSERT INTO spans VALUES (7)")
assert query("old.db", "SELECT * FROM spans") == [{"mine": "7"}]
sqlite3.connect("old.db").executescript("DROP TABLE spans; CREATE VIEW spans AS SELECT max(cpu) AS mine FROM kwork")
assert query("old.db", "SELECT * FROM spans", "-C", "0") == [{"mine": "0"}]

# perf's records of switches were not stored, so a replay cannot tell the states that rest on them.
RECORDS = "".join(f"{ms}000000 cpu=0 tid=7 switch_in other=-1\n{ms}400000 cpu=0 tid=7 SWITCH\n"
                  f"{ms}400100 cpu=0 tid=7 switch_out other=-1 preempted\n" for ms in range(1, 4))
HIST = "hist -k task --metric interruption"
for script in RECORDS.replace("SWITCH", "sched_switch prev_pid=7 next_pid=8"), RECORDS.replace("SWITCH", "cycles"):
    make_trace("records.data", "enable sched_waking\n" + script)
    import_as_schema_1("records.data")
    for command in "states", "interruptions -S", "critical-path -t 7", "convert --to folded --weight wall", HIST:
        assert analyze(*command.split(), "records.data")
        done = run(*command.split(), "old.db")
        assert done.returncode == 1 and "import the trace again" in done.stderr, (command, done)
for command in "states", "interruptions", "critical-path -n *":
    words = *command.split(), "--csv"
    assert analyze(*words, "released.db") == analyze(*words, f"{SOURCE}/tests/compat/0.1/ftrace.trace.dat")
