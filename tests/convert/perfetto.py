"""The file for Perfetto has every run, nests on each track, and joins each arrow's ends."""
import collections
import decimal
import gzip
import json

from harness import AWKWARD_NAMES, SAMPLES, analyze, make_trace, query, run


def events_of(trace: str, *options: str) -> list[dict]:
    analyze("convert", trace, "-o", "out.json.gz", *options)
    with gzip.open("out.json.gz") as file:
        events = json.load(file, parse_float=decimal.Decimal)["traceEvents"]
    for event in events:
        event.update({key: int(event[key] * 1000) for key in ("ts", "dur") if key in event})
    return events


def check_tracks(events: list[dict]) -> None:
    named = {(event["pid"], event["tid"]) for event in events if event["name"] == "thread_name"}
    open_ends = collections.defaultdict(list)
    for event in sorted((event for event in events if event["ph"] == "X"), key=lambda e: (e["ts"], -e["dur"])):
        track = event["pid"], event["tid"]
        ends = open_ends[track]
        while ends and ends[-1] <= event["ts"]:
            ends.pop()
        assert track in named and (not ends or event["ts"] + event["dur"] <= ends[-1]), event
        ends.append(event["ts"] + event["dur"])


def check_arrows(events: list[dict]) -> None:
    starts = {event["bind_id"]: event for event in events if event.get("flow_out")}
    ends = [event for event in events if event.get("flow_in")]
    assert len(ends) > 50
    for end in ends:
        start = starts[end["bind_id"]]
        assert start["args"]["tid"] == end["args"]["tid"] and end["ts"] - start["ts"] == end["args"]["delay_ns"], end


for name, options in ("x86-rt-cyclictest.trace.dat", ["--time", "17.2,17.8"]), ("ppc64le-hcall.trace.dat", []):
    trace = f"{SAMPLES}/{name}"
    events = events_of(trace, *options)
    check_tracks(events)
    check_arrows(events)
    runs = query(trace, """SELECT class, cpu, start_ns, runtime_ns FROM kwork WHERE runtime_ns NOT NULL
        UNION ALL SELECT class, cpu, start_ns, duration_ns FROM hcalls WHERE NOT incomplete""", *options)
    assert sorted(tuple(row.values()) for row in runs) == sorted(
        (event["cat"], str(event["pid"] - 1), str(event["ts"]), str(event["dur"]))
        for event in events if event["ph"] == "X" and event["cat"] not in ("task", "wakeup"))
assert AWKWARD_NAMES <= {event["name"] for event in events}

make_trace("small.data", """
comm 7 "hog"
1000 cpu=0 tid=7 period=40 cycles
2000 cpu=0 sched_switch prev_pid=7 prev_comm=hog next_pid=8 next_comm=next
3001 cpu=0 sched_switch prev_pid=8 prev_comm=next next_pid=0
5000 cpu=0 lost count=9
5000 cpu=0 softirq_raise vec=1
""")
shown = [(e["ph"], e["name"], e["ts"], e.get("dur"), e["args"].get("count", e["args"].get("lost_events")))
         for e in events_of("small.data") if e["ph"] != "M"]
assert sorted(shown) == [("C", "cycles", 1000, None, 40), ("X", "hog", 1000, 1000, None), ("X", "lost", 3001, 1999, 9),
                         ("X", "next", 2000, 1001, None)], shown

analyze("import", "small.data", "-o", "small.db")
assert events_of("small.db") == events_of("small.data")

# A reader that takes numbers as doubles gets every nanosecond, also after 200 days. Perfetto truncates lengths.
LATE = 200 * 86400 * 10**9
make_trace("late.dat", "".join(f"""{LATE + i * 100001} cpu=0 irq_handler_entry irq=3 name=disk
{LATE + i * 100001 + 64000 + i} cpu=0 irq_handler_exit irq=3 ret=1\n""" for i in range(1000)))
done = run("convert", "late.dat", "--to", "perfetto")
events = json.loads(done.stdout)["traceEvents"]
origin, = (event["args"]["seconds"] for event in events if event["name"] == "time_origin")
assert origin == 17000000 and "count from 17000000 s" in done.stderr, done.stderr
assert [(origin * 10**9 + int(e["ts"] * 1000), int(e["dur"] * 1000)) for e in events if e["ph"] == "X"] == [
    (LATE + i * 100001, 64000 + i) for i in range(1000)]

# While a clock stands still, many waits end at one time. No two arrows may share an id.
make_trace("still.dat", "500 cpu=0 sched_switch prev_pid=0 next_pid=7\n" + """1000 cpu=0 sched_waking pid=8
1000 cpu=0 sched_switch prev_pid=7 next_pid=8
1000 cpu=0 sched_switch prev_pid=8 prev_state=1 next_pid=7
""" * 3 + """1100 cpu=0 sched_waking pid=8
1100 cpu=0 sched_waking pid=9
2000 cpu=0 sched_switch prev_pid=7 next_pid=8
2000 cpu=0 sched_switch prev_pid=8 prev_state=1 next_pid=9
3000 cpu=0 sched_switch prev_pid=9 prev_state=1 next_pid=7
""")
arrows = [event["bind_id"] for event in events_of("still.dat") if event.get("flow_out")]
assert len(set(arrows)) == len(arrows) == 2, arrows
