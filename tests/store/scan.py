"""The facts that C reads from a database's pages are those that SQLite reads, whatever was done to the file."""
import shutil
import sqlite3

from harness import SAMPLES, analyze, query

# Each window is a pass of one scan, so the later ones skip by what the earlier ones have noted.
WINDOWS = """windows AS MATERIALIZED (
    SELECT value AS number, first + (last - first) / 20 * (value * 7 % 20) AS from_ns,
        first + (last - first) / 20 * (value * 7 % 20 + 1 + value % 3) AS to_ns
    FROM generate_series(0, 19),
        (SELECT min(time_ns) AS first, max(time_ns) AS last FROM timeline_facts WHERE time_ns < 1e15))"""
SUMS = "count(*), sum(task), sum(start_ns % 1000003), sum(end_ns % 1000003), sum(cpu), sum(source), sum(level), " \
       "sum(absence)"
SCANNED = f"""WITH {WINDOWS} SELECT number, {SUMS} FROM windows
    CROSS JOIN _task_facts((SELECT json_group_array(id) FROM tasks), from_ns, to_ns) GROUP BY number"""
SELECTED = f"""WITH {WINDOWS} SELECT number, {SUMS} FROM windows, (
    SELECT task, time_ns AS start_ns, time_ns + duration_ns AS end_ns, cpu, source, level, NULL AS absence
    FROM timeline_facts
    UNION ALL SELECT task, time_ns, time_ns + duration_ns, cpu, NULL, NULL, id FROM _absence_facts)
    WHERE task IN (SELECT id FROM tasks) AND end_ns > from_ns AND start_ns < to_ns GROUP BY number"""
DEVICES = """SELECT device, sum(count) AS n FROM _sleep_sums((SELECT json_group_array(id) FROM tasks))
    JOIN _absence_facts ON id = absence GROUP BY device"""

analyze("import", f"{SAMPLES}/x86-rt-cyclictest.trace.dat", "-o", "whole.db")
assert int(query("whole.db", "SELECT count(*) AS n FROM timeline_facts")[0]["n"]) > 5000
for change in [
    "SELECT 1",
    "VACUUM",
    "PRAGMA page_size = 1024; VACUUM",
    "DELETE FROM timeline_facts WHERE id % 97 = 0 OR id BETWEEN 1000 AND 3000",
    "DELETE FROM blocks; UPDATE timeline_facts SET id = id + 100000000000 WHERE id > 2000",
    "UPDATE timeline_facts SET source = -(1 << id % 56), level = 1 << id % 50, prio = iif(id % 700, prio, 'high')",
    "UPDATE _absence_facts SET device = printf('%.*c', 1 + id % 5 * id % 7 * 900, 'd') WHERE id % 50 < 2",
    "UPDATE _absence_facts SET device = 'sd' || (id % 3)",
    # The connection stays open, so this change is only in the log.
    "PRAGMA journal_mode = WAL; UPDATE timeline_facts SET cpu = cpu + 1 WHERE id < 500",
]:
    shutil.copy("whole.db", "changed.db")
    editor = sqlite3.connect("changed.db")
    editor.executescript(change)
    scanned = query("changed.db", SCANNED)
    assert len(scanned) > 10 and scanned == query("changed.db", SELECTED), change
    assert query("changed.db", DEVICES) == query(
        "changed.db", "SELECT device, count(*) AS n FROM _absence_facts WHERE state > 0 GROUP BY device"), change
    editor.close()

# A second thread decodes ahead of a long scan of a raw trace, and leaves the rows that have a text to the first.
SLEEPS = 12_000
with open("disks.txt", "w") as text:
    for turn in range(SLEEPS):
        for step, (task, flags, event) in enumerate([
            ("dd-7", ".....", f"block_rq_issue: 8,{turn % 3} R 4096 () {8 * turn} + 8 [dd]"),
            ("dd-7", "d....", "sched_switch: prev_comm=dd prev_pid=7 prev_prio=120 prev_state=D ==> "
             "next_comm=swapper/0 next_pid=0 next_prio=120"),
            ("<idle>-0", "d.h..", "irq_handler_entry: irq=9 name=disk"),
            ("<idle>-0", "d.h..", f"block_rq_complete: 8,{turn % 3} R () {8 * turn} + 8 [0]"),
            ("<idle>-0", "d.h..", "sched_waking: comm=dd pid=7 prio=120 target_cpu=000"),
            ("<idle>-0", "d.h..", "irq_handler_exit: irq=9 ret=handled"),
            ("<idle>-0", "d....", "sched_switch: prev_comm=swapper/0 prev_pid=0 prev_prio=120 prev_state=R ==> "
             "next_comm=dd next_pid=7 next_prio=120"),
        ]):
            print(f"{task} [000] {flags} 1.{10 * turn + step:06}: {event}", file=text)
assert query("disks.txt", DEVICES) == [{"device": f"8,{disk}", "n": str(SLEEPS // 3)} for disk in range(3)]
