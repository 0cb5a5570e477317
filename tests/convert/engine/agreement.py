"""Perfetto's own engine finds our figures in the .pftrace of each trace, and no fault in that or in the JSON.

    agreement.py TRACE...
"""
import collections
import os
import sys

TRACES = [os.path.abspath(path) for path in sys.argv[1:]]

from harness import analyze, query, run  # noqa: E402  (It leaves the current folder.)
from perfetto_engine import Engine  # noqa: E402

STAND_INS = 1 << 30
HAS_TASKS = """(SELECT value FROM meta WHERE key = 'timeline_has_tasks')
    AND NOT (SELECT value FROM meta WHERE key = 'skewed')"""
FAULTS = "SELECT name, sum(value) FROM stats WHERE severity <> 'info' AND value GROUP BY name"


def ours(trace, sql, *options):
    return [tuple(int(cell) if cell.lstrip("-").isdigit() else cell or None for cell in row.values())
            for row in query(trace, sql, *options)]


def assert_same(what, theirs, expected):
    theirs, expected = collections.Counter(theirs), collections.Counter(expected)
    assert theirs == expected, (what, "only Perfetto:", list(theirs - expected)[:5],
                                "only ours:", list(expected - theirs)[:5])


def check_stats(engine, trace, *options):
    lossy = ours(trace, """SELECT 'ftrace_cpu_has_data_loss', count(DISTINCT c.cpu) AS cpus
        FROM selection, gaps AS g JOIN selected_cpus AS c ON coalesce(g.cpu, c.cpu) = c.cpu
        WHERE cause IN ('lost', 'overwritten', 'damaged') AND end_ns >= from_ns AND start_ns <= to_ns
        GROUP BY 1""", *options)
    assert_same("stats", engine.rows(FAULTS), lossy)


def check_cpus(engine, trace, *options):
    held = ours(trace, f"""SELECT cpu, tid, sum(duration_ns) FROM timeline WHERE tid > 0 AND cpu NOT NULL
        AND {HAS_TASKS} GROUP BY cpu, task""", *options)
    assert_same("time on CPUs", engine.rows(f"""SELECT cpu, tid, sum(dur) FROM sched JOIN thread USING (utid)
        WHERE tid BETWEEN 1 AND {STAND_INS - 1} GROUP BY cpu, utid HAVING sum(dur)"""), held)


def check_states(engine, trace):
    """After all unknown time, each wait is a runnable state with its waker; 1 ns late if it starts at a switch."""
    (since, until), = ours(trace, """SELECT coalesce(max(end_ns), 0), (SELECT value FROM meta WHERE key = 'last_ns')
        FROM (SELECT end_ns FROM gaps UNION ALL SELECT end_ns FROM timeline WHERE class = 'unknown')""")
    assert_same("waits", engine.rows(f"""
        SELECT t.tid, ts, dur, iif(irq_context, 'interrupt', k.tid) FROM thread_state JOIN thread AS t USING (utid)
        LEFT JOIN thread AS k ON k.utid = waker_utid
        WHERE state IN ('R', 'R+') AND dur > 0 AND ts > {since + 1} AND ts + dur < {until}
          AND (t.utid, ts + dur) IN (SELECT utid, ts FROM sched)"""), ours(trace, f"""
        SELECT t.tid, time_ns + late, duration_ns - late, iif(s.class <> 'workqueue', 'interrupt', k.tid)
        FROM (SELECT *, NOT preempted AND (task, time_ns) IN (SELECT prev_task, time_ns FROM switches) AS late
          FROM wait_facts WHERE time_ns + duration_ns < {until})
        JOIN tasks AS t ON t.id = task LEFT JOIN tasks AS k ON k.id = waker_task
        LEFT JOIN sources AS s ON s.id = waker_source
        WHERE duration_ns > late AND time_ns + late > {since + 1} AND t.tid > 0
          AND {HAS_TASKS}"""))


def check_slices(engine, trace, *options):
    """Every whole run, span and hcall is a slice of its name and length."""
    drawn = engine.rows("""
        SELECT CASE WHEN t.name GLOB 'SoftIrq *' THEN 'softirq' ELSE category END,
          iif(s.name GLOB 'IRQ (*)', substr(s.name, 6, length(s.name) - 6), s.name), ts, dur
        FROM slice AS s JOIN track AS t ON t.id = track_id
        WHERE category NOT IN ('gap', 'mark', 'throttled', 'inherited priority', 'unknown state', 'running')""")
    known = ours(trace, """
        SELECT class, ':' || coalesce(name, label), start_ns, runtime_ns FROM kwork WHERE runtime_ns NOT NULL
        UNION ALL SELECT class, ':' || coalesce(name, label), start_ns, runtime_ns FROM spans
          WHERE runtime_ns NOT NULL AND class <> 'cstate'
        UNION ALL SELECT class, ':' || coalesce(name, 'hcall ' || opcode), start_ns, coalesce(duration_ns, 0)
          FROM hcalls WHERE NOT incomplete""", *options)
    assert_same("slices", drawn, [(kind, name[1:], start, length) for kind, name, start, length in known])


def check_pftrace(trace, *options):
    analyze("convert", trace, "-o", "out.pftrace", *options)
    with Engine("out.pftrace") as engine:
        for check in check_stats, check_cpus, check_slices:
            check(engine, trace, *options)
        if not options:
            check_states(engine, trace)


def check_json(trace):
    analyze("convert", trace, "-o", "out.json.gz")
    with Engine("out.json.gz") as engine:
        assert_same("stats of the JSON", engine.rows(FAULTS), [])
        assert_same("runs in the JSON", engine.rows("SELECT ts, dur FROM slice WHERE category IN ('irq', 'softirq')"),
                    ours(trace, """SELECT start_ns, runtime_ns FROM kwork
                         WHERE class IN ('irq', 'softirq') AND runtime_ns NOT NULL AND cpu NOT NULL"""))


def check(trace):
    check_pftrace(trace)
    check_json(trace)
    return f"{os.path.getsize('out.pftrace') / os.path.getsize('out.json.gz'):.2f} of the JSON's size"


def check_cut(trace):
    cpus = ours(trace, "SELECT cpu FROM cpus WHERE cpu >= 0 LIMIT 1")
    check_pftrace(trace, "--time", "30%-60%", *(f"-C{cpu}" for cpu, in cpus))


failed = False
for path in TRACES:
    name = os.path.basename(path)
    if run("convert", path, "-o", "out.json.gz").returncode:
        print(f"SKIP: perfetto {name}")
        continue
    try:
        size = check(path)
        check_cut(path)
        print(f"PASS: perfetto {name}\n  {size}", flush=True)
    except AssertionError as fault:
        print(f"FAIL: perfetto {name}\n  {fault}", flush=True)
        failed = True
sys.exit(failed)
