"""Seeking gives the rows of a plain scan.

Seeded random statements run once on the seeking tables, and once on copies of the plain views. One
trace is long enough for many blocks, and has rows that last for most of it.
"""
import os
import random
import re
from pathlib import Path

from harness import analyze, make_trace

SEED = int(os.environ.get("SEED", "1"))
STATEMENTS = int(os.environ.get("STATEMENTS", "120"))
SPANS = ["start_ns", "end_ns"]
# For each table: its columns of time, some keys, and what orders its rows completely.
TABLES = {
    "timeline": (SPANS, ["cpu", "task", "class", "comm"], "cpu, start_ns"),
    "kwork": (SPANS, ["cpu", "tid", "class", "name", "id"], "id"),
    "delays": (SPANS, ["cpu", "num", "name"], "id"),
    "slices": (SPANS, ["cpu", "tid", "state", "id"], "id"),
    "waits": (SPANS, ["cpu", "task", "comm"], "id"),
    "wakeups": (SPANS, ["cpu", "tid", "waker"], "id"),
    "task_states": (SPANS, ["cpu", "task", "state"], "task, start_ns"),
    "events": (["ts"], ["cpu", "tid", "event", "comm", "seq"], "seq"),
    "switches": (["time_ns"], ["cpu", "next_tid", "prev_comm", "id"], "id"),
    "ev_softirq_entry": (["ts"], ["common_cpu", "vec", "common_seq"], "common_seq"),
    "ev_sched_sched_switch": (["ts"], ["common_cpu", "next_pid", "next_comm"], "common_seq"),
}


def long_script(chance: random.Random) -> str:
    """CPU 2 runs one task and one work item from near the start to near the end. Many times are equal."""
    lines = ["1000 cpu=2 sched_switch prev_pid=0 next_pid=50 next_comm=long",
             "1000 cpu=2 workqueue_execute_start work=1 function=0xffffffff81000100"]
    time, running = 1000, [0, 0]
    for _ in range(9000):
        cpu = chance.randrange(2)
        task = 10 * (cpu + 1) + chance.choice([n for n in range(3) if 10 * (cpu + 1) + n != running[cpu]])
        name = ["007", "Work", "work"][task % 10]
        vector = f"vec={chance.choice([1, 3])}"
        events = [f"softirq_raise {vector}", f"softirq_entry {vector}", f"sched_wakeup pid={task} target_cpu={cpu}",
                  f"softirq_exit {vector}",
                  f"sched_switch prev_pid={running[cpu]} prev_state=1 next_pid={task} next_comm={name} "
                  f"prev_comm={['007', 'Work', 'work'][running[cpu] % 10]}"]
        for event in events:
            time += chance.choice([0, 0, 10, 100])
            if "softirq" not in event or chance.random() > 0.02:
                lines.append(f"{time} cpu={cpu} {event}")
        running[cpu] = task
    return "\n".join([*lines, f"{time} cpu=2 workqueue_execute_end work=1",
                      f"{time} cpu=2 sched_switch prev_pid=50 next_pid=0", ""])


class Statements:
    """Makes statements in which @ stands before each table's name."""

    def __init__(self, chance: random.Random, times: list[int]) -> None:
        self.chance = chance
        self.times = times

    def disguised(self, value: str) -> str:
        return self.chance.choice(["{}"] * 8 + ["{} + 0.5", "{} - 0.5", "{} * 1.0", "CAST({} AS TEXT)"]).format(value)

    def literal(self) -> str:
        odd = ["NULL", "'soon'", "x'00'", "1e30", "-1e30", "9223372036854775807", "-9223372036854775808"]
        return self.chance.choice(odd) if self.chance.random() < 0.06 else self.disguised(
            str(self.chance.choice(self.times)))

    def alone(self, table: str) -> str:
        times, keys, unique = TABLES[table]
        pick = self.chance.choice
        terms = [f"{pick(times)} {pick(['<', '<=', '>', '>=', '>', '<', '=', 'IS'])} {self.literal()}"
                 for _ in range(pick([1, 1, 2]))]
        terms += pick([[], [], [f"{keys[0]} = 1"], [f"{keys[0]} IN (0, 2)"], [f"{keys[-1]} = 7"],
                       [f"{keys[-1]} = 'WORK' COLLATE NOCASE"], [f"{times[0]} IS NULL"]])
        where = pick([" AND ", " AND ", " AND ", " OR "]).join(terms)
        time, way = pick(times), pick(["", " DESC"])
        order = pick([f"{time}{way}, {unique}", f"{time}{way}, {unique} DESC", f"{unique}{way}"])
        return pick([f"SELECT count(*), sum({time} % 9973), min({time}), max({keys[-1]}) FROM @{table} WHERE {where}",
                     f"SELECT {pick(['min', 'max'])}({time}) FROM @{table} WHERE {where}",
                     f"SELECT * FROM @{table} WHERE {where} ORDER BY {order} LIMIT 3 OFFSET {pick([0, 0, 700, 5000])}"])

    def joined(self, table: str) -> str:
        times, keys, unique = TABLES[table]
        pick = self.chance.choice
        key, time = pick(keys), pick(times)
        # The rows of the outer loop come from the same table, so that they often match.
        outer = (f"WITH o AS MATERIALIZED (SELECT {times[0]} AS a, {times[-1]} + {pick([0, 0, 300])} AS z, {key} AS k "
                 f"FROM plain_{table} ORDER BY {pick([unique, f'{time} % 101, {unique}'])} LIMIT {pick([3, 40])}) ")
        low, high, value = self.disguised("o.a"), self.disguised("o.z"), pick(["o.k", "o.k", "o.k || ''", "o.k + 0"])
        on_key = pick(["", f" AND t.{key} = {value}", f" AND t.{key} IS {value}", f" AND t.{keys[0]} = 1"])
        window = pick([f"t.{times[0]} < {high} AND t.{times[-1]} > {low}", f"t.{time} BETWEEN {low} AND {high}",
                       f"t.{time} = {high}", f"t.{key} = {value}"]) + on_key
        sums = f"count(*), sum(t.{time} % 9973), max(t.{keys[-1]})"
        before, after = f"t.{time} <= {low}{on_key}", f"t.{time} > {low}{on_key}"
        return outer + pick([
            f"SELECT {sums} FROM o {pick(['', 'LEFT', 'CROSS'])} JOIN @{table} AS t ON {window}",
            f"SELECT {sums} FROM @{table} AS t JOIN o ON {window}",
            f"SELECT count(*) FROM o WHERE EXISTS (SELECT 1 FROM @{table} AS t WHERE {window})",
            f"SELECT total((SELECT min(t.{time}) FROM @{table} AS t WHERE {after})) FROM o",
            f"SELECT total((SELECT t.{time} + t.{keys[0]} FROM @{table} AS t WHERE {before} "
            f"ORDER BY t.{time} DESC, {unique} LIMIT 1)) FROM o"])

    def make(self) -> str:
        return self.chance.choice([self.alone, self.joined])(self.chance.choice(list(TABLES)))


def answers(source: str, options: list[str], statements: list[str]) -> list[str]:
    Path("script.sql").write_text("".join(f"SELECT 'mark' AS x;\n{statement};\n" for statement in statements))
    results = analyze("sql", "--csv", *options, "script.sql", source).split("x\nmark\n")[1:]
    assert len(results) == len(statements)
    return results


def check(source: str, options: list[str], times: list[int]) -> None:
    plans = [f"EXPLAIN QUERY PLAN SELECT * FROM {table} WHERE {TABLES[table][0][0]} > 5" for table in TABLES]
    assert all("VIRTUAL TABLE" in plan for plan in answers(source, options, plans))
    # The stored views ignore the options, and that of events has no text.
    copies = [f"CREATE TEMP TABLE plain_{table} AS SELECT * FROM "
              f"{'' if options or table == 'events' else 'main.'}{table}" for table in TABLES]
    statements = [Statements(chance, times).make() for _ in range(STATEMENTS)]
    sought, scanned = (answers(source, options, copies + [one.replace("@", prefix) for one in statements])[len(copies):]
                       for prefix in ("", "plain_"))
    for statement, ours, theirs in zip(statements, sought, scanned):
        assert ours == theirs.replace("plain_", ""), (SEED, source, options, statement, ours, theirs)


chance = random.Random(SEED)
make_trace("long.dat", long_script(chance))
analyze("import", "long.dat", "-o", "long.db")
switches = [int(line) for line in analyze("sql", "--csv", "SELECT time_ns FROM switch_facts", "long.db").split()[1:]]
inside = switches[len(switches) // 3:len(switches) // 2]
window = ["-C", "0,2", "--time", f"{inside[0] / 1e9:.9f},{inside[-1] / 1e9:.9f}"]
check("long.db", [], switches)
check("long.dat", [], switches)
check("long.db", window, inside)

# SQL that names no time seeks only in a narrow window of a database, so the raw trace gives the plain rows.
whole = [f"SELECT * FROM {table}" for table in TABLES]
assert answers("long.db", window, whole) == answers("long.dat", window, whole)
explained = ["EXPLAIN QUERY PLAN SELECT * FROM timeline"]
assert ["VIRTUAL" in answers(source, window, explained)[0] for source in ("long.db", "long.dat")] == [True, False]

# Rows of equal time keep their stored order, and so do the rows of a statement that asks for none.
for statement in ("SELECT * FROM @ev_softirq_entry WHERE ts > 0 ORDER BY ts DESC",
                  "SELECT * FROM @kwork WHERE start_ns > 0 ORDER BY start_ns",
                  "SELECT * FROM @timeline WHERE end_ns > 0 AND start_ns < 1e9",
                  "SELECT rowid + 0 FROM @ev_irq_softirq_entry WHERE ts > 0 AND rowid < 99"):
    assert len(set(answers("long.db", [], [statement.replace("@", prefix) for prefix in ("", "main.")]))) == 1

# A union seeks as one table, also under an aggregate or a LEFT JOIN, and gives an order without a sort.
for table, time in ("task_states", "start_ns"), ("events", "ts"):
    for prefix in "", "base.":
        for plan in answers("long.db", ["--attach", "base=long.db"], [
                f"EXPLAIN QUERY PLAN SELECT count(*) FROM waits AS w LEFT JOIN {prefix}{table} AS t "
                f"ON t.task = w.task AND t.{time} BETWEEN w.start_ns AND w.end_ns",
                f"EXPLAIN QUERY PLAN SELECT * FROM {prefix}{table} WHERE {time} < 5000 ORDER BY {time} DESC LIMIT 1"]):
            assert "MATERIALIZE" not in plan and "B-TREE" not in plan and re.search(" 1[<L]", plan), plan

# The parts of task_states have the same rowids, by which SQLite tells the rows of an OR apart.
EITHER = """SELECT count(*) FROM (SELECT * FROM waits LIMIT 9) AS w CROSS JOIN @task_states AS t
  ON t.start_ns BETWEEN w.start_ns AND w.start_ns + 9000 OR t.end_ns BETWEEN w.end_ns AND w.end_ns + 90000"""
plan, ours, theirs = answers("long.db", [], ["EXPLAIN QUERY PLAN " + EITHER.replace("@", ""), EITHER.replace("@", ""),
                                             EITHER.replace("@", "main.")])
assert "MULTI-INDEX OR" in plan and ours == theirs, (plan, ours, theirs)

# min() is asked for in order, under its own name, and only where its argument is the table's own column.
plan, named, inner, text = answers("long.db", [], [
    "EXPLAIN SELECT min(start_ns) FROM kwork WHERE start_ns > 5000",
    "SELECT min( k.start_ns ) FROM kwork AS k WHERE start_ns > 5000",
    "WITH own(start_ns) AS (VALUES (7)) SELECT (SELECT min(start_ns) FROM own) AS x FROM kwork LIMIT 1",
    "SELECT 'min(start_ns)' AS x FROM kwork LIMIT 1"])
assert " 0 2 0 0 2>" in plan, plan
assert [named] == answers("long.db", [], ["SELECT min( k.start_ns ) FROM main.kwork AS k WHERE start_ns > 5000"])
assert (inner.split(), text.split()) == (["x", "7"], ["x", "min(start_ns)"])

# A seeking table gives way to the user's own object, as the view or the stored table would.
assert answers("long.db", [], ["DROP VIEW kwork", "CREATE TEMP VIEW kwork AS SELECT 1 AS start_ns",
                               "CREATE TEMP TABLE ev_softirq_entry AS SELECT 2 AS ts",
                               "SELECT * FROM kwork, ev_softirq_entry"])[-1].split() == ["start_ns,ts", "1,2"]

# Every column of a view has a type, which a copy keeps, so that an index on the copy serves a join.
for view in analyze("sql", "--csv", "SELECT name FROM sqlite_schema WHERE type = 'view' AND name NOT GLOB 'ev_*' "
                    "AND name NOT GLOB '_*'", "long.db").split()[1:]:
    untyped = answers("long.db", [], [f"CREATE TEMP TABLE copy AS SELECT * FROM main.{view} LIMIT 0",
                                      "SELECT name FROM pragma_table_info('copy') WHERE type = ''"])[-1]
    assert untyped.split()[1:] == [], (view, untyped)
