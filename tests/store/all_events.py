"""The view `events`: the rows of `script`, whatever is asked of it, and in stock SQLite too."""
import gzip
import sqlite3
from pathlib import Path

from harness import SAMPLES, SOURCE, analyze, parse_csv, query

TRACE = f"{SAMPLES}/arm32-kwork.trace.dat"
analyze("import", TRACE, "-o", "new.db")
COLUMNS = "ts, cpu, tid, event, text"


def tuples(rows):
    return [tuple(row.values()) for row in rows]


def events(trace, rest="", *options):
    return tuples(query(trace, f"SELECT {COLUMNS} FROM events {rest}", *options))


def script(trace, *options):
    return tuples(parse_csv(analyze("script", "--csv", "--no-formula-guard", "-F", "time,cpu,tid,event,trace",
                                    "-e", "*", trace, *options)))


every = script(TRACE)
middle = int(every[len(every) // 2][0])
assert len(every) > 5000 and len({row[3] for row in every}) > 10
for trace in TRACE, "new.db":
    assert events(trace) == every
    assert events(trace, "", "--time", "10%/3", "-C", "1") == script(TRACE, "--time", "10%/3", "-C", "1") != []
    assert events(trace, f"WHERE ts >= {middle} AND ts < {middle + 10**7} AND cpu = 0") == [
        row for row in every if middle <= int(row[0]) < middle + 10**7 and row[1] == "0"]
    assert events(trace, f"WHERE ts <= {middle} AND event = 'irq:softirq_raise' ORDER BY ts DESC LIMIT 3") == [
        row for row in every if int(row[0]) <= middle and row[3] == "irq:softirq_raise"][:-4:-1]
    assert events(trace, "WHERE event = 'IRQ:SOFTIRQ_RAISE' COLLATE NOCASE AND text LIKE '%NET_RX%'") == [
        row for row in every if row[3] == "irq:softirq_raise" and "NET_RX" in row[4]] != []
    assert events(trace, "ORDER BY cpu, seq") == sorted(every, key=lambda row: row[1])

# Stock SQLite reads the stored view, and so gives a second opinion on a join.
JOIN = """SELECT k.id, count(*), max(e.seq), min(e.comm)
          FROM (SELECT * FROM kwork ORDER BY runtime_ns DESC LIMIT 20) AS k
          JOIN events AS e ON e.cpu = k.cpu AND e.ts BETWEEN k.start_ns AND k.end_ns GROUP BY 1"""
stock = [tuple(map(str, row)) for row in sqlite3.connect("new.db").execute(JOIN)]
assert len(stock) == 20 and tuples(query("new.db", JOIN)) == tuples(query(TRACE, JOIN)) == stock

counters = f"{SAMPLES}/x86-leader.perf.data"
assert tuples(query(counters, "SELECT count(*), count(text) FROM events")) == tuples(
    query(counters, "SELECT sum(count), 0 FROM event_types"))

# A released database answers too, unless its owner has taken the name.
Path("old.db").write_bytes(gzip.decompress(Path(f"{SOURCE}/tests/compat/0.1/schema-1.db.gz").read_bytes()))
assert events("old.db") == script("old.db") != []
sqlite3.connect("old.db").executescript("CREATE TABLE events AS SELECT 7 AS mine")
assert query("old.db", "SELECT * FROM events") == [{"mine": "7"}]
assert query("new.db", "CREATE TEMP TABLE events AS SELECT 8 AS mine FROM ev_softirq_raise LIMIT 1;"
                       "SELECT * FROM events") == [{"mine": "8"}]

analyze("export", TRACE, "--table", "events", "-o", "folder")
assert len(parse_csv(Path("folder/events.csv").read_text())) == len(every)
