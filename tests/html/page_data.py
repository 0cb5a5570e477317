"""The data in the HTML page are the reports' own figures. tests/html/browser tests what the page does with them."""
import collections
import json
import re

from harness import SAMPLES, analyze, make_trace, parse_csv, query

TRACE = f"{SAMPLES}/x86-rt-cyclictest.trace.dat"
KINDS = {"task": 0, "workqueue": 1, "idle": 4, "unknown": 5}


def page_of(*words: str) -> dict[str, list[dict]]:
    text = analyze("html", "-o", "-", *words)
    assert not re.search(r'https?:|src=|^import ', text, re.MULTILINE) and text.count("</script") == 2
    data = json.loads(re.search(r'id="data">(.*?)</script>', text, re.DOTALL)[1])
    return {name: [dict(zip(part["columns"], row)) for row in part["rows"]] for name, part in data.items()}


def stretches_of(page: dict[str, list[dict]]) -> list[tuple[int, int, int]]:
    found = []
    for run in page["detail"]:
        start = int(page["window"][0]["origin"]) + run["start_ns"]
        for duration in run["durations_and_holders"][::2]:
            found.append((run["cpu"], start, duration))
            start += duration
    return found


window = ["--time", "17.2,18.5"]
page = page_of(TRACE, *window)
assert page["window"][0]["origin"] == "17200000000"
for name, options in ("report", ["-k", "all"]), ("sched-latency", []):
    assert [(row["count"], row["total_ns"], row["max_start_ns"] + 17_200_000_000) for row in page[name]] == [
        (int(row["count"]), int(row["total_ns"]), int(row["max_start_ns"]))
        for row in parse_csv(analyze(name, "--csv", TRACE, *window, *options))]
assert [wait["latency_ns"] for wait in page["waits"]] == list({
    row["rank"]: int(row["latency_ns"]) for row in parse_csv(analyze("explain", "--csv", "-T", "10", TRACE, *window))
}.values())

runs = query(TRACE, "SELECT source, runtime_ns FROM kwork WHERE runtime_ns NOT NULL", *window)
assert {(row["key"], row["bucket"]): row["count"] for row in page["run_histograms"]} == collections.Counter(
    (int(run["source"]), int(run["runtime_ns"]).bit_length()) for run in runs)

timeline = query(TRACE, "SELECT cpu, start_ns, duration_ns, class FROM timeline ORDER BY 1, 2", *window)
whole = [(int(row["cpu"]), int(row["start_ns"]), int(row["duration_ns"])) for row in timeline]
assert stretches_of(page) == whole
grid = page["grid"][0]
for name in "task", "idle":
    exact = sum(int(row["duration_ns"]) for row in timeline if row["class"] == name)
    binned = sum(sum(lane["shares"][KINDS[name]::5]) for lane in page["bins"]) * grid["bin_ns"] / grid["whole_share"]
    assert abs(binned - exact) < 2 * grid["bin_ns"], (name, binned, exact)

# With little room, what is kept is true, and covers the worst waits.
small = page_of(TRACE, "--detail", "500", *window)
kept = stretches_of(small)
assert set(kept) < set(whole) and 300 < len(kept) <= 500 and small["bins"] == page["bins"]
for wait in small["waits"]:
    start, end = wait["start_ns"] + 17_200_000_000, wait["end_ns"] + 17_200_000_000
    assert all(each in kept for each in whole if each[0] == wait["cpu"] and each[1] < end and each[1] + each[2] > start)

assert {wait["tid"] for wait in page_of(TRACE, "-t", "751")["waits"]} == {751}

make_trace("lost.dat", """
1000 cpu=0 sched_switch prev_pid=0 next_pid=7 next_comm="</script><!--"
2000 cpu=0 softirq_raise vec=1
5000 cpu=0 lost count=9
5000 cpu=0 softirq_raise vec=1
""")
page = page_of("lost.dat")
assert page["cpus"] == [{"cpu": 0, "gaps": 1, "lost_ns": 3000}]
assert "</script><!--" in {holder["name"] for holder in page["holders"]}
analyze("import", "lost.dat", "-o", "lost.db")
assert json.dumps(page_of("lost.db")).replace("lost.db", "lost.dat") == json.dumps(page)
assert page_of(f"{SAMPLES}/x86-leader.perf.data")["counters"]


def states_of(page: dict[str, list[dict]]) -> set[tuple[int, int, int, str]]:
    found = set()
    for task in page["tasks"]:
        start, numbers = int(page["window"][0]["origin"]), iter(json.loads(f"[{task['pieces'] or ''}]"))
        for duration in numbers:
            if duration > 0:
                found.add((task["tid"], start, duration, page["state_words"][next(numbers)]["state"]))
            start += abs(duration)
    return found


# The tasks' lanes are task_states. With little room they are a part of it, which has the worst waits.
states = {(int(row["tid"]), int(row["start_ns"]), int(row["duration_ns"]), row["state"])
          for row in query(TRACE, "SELECT tid, start_ns, duration_ns, state FROM task_states", *window)}
assert states_of(page_of(TRACE, *window)) == states
small = page_of(TRACE, "--detail", "2000", *window)
assert states_of(small) < states and len(states_of(small)) <= 2000
worst = small["waits"][0]
assert (worst["tid"], worst["end_ns"] + 17_200_000_000, "runnable") in {
    (tid, start + duration, state) for tid, start, duration, state in states_of(small)}
