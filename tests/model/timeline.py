"""Over random nested and preempted runs, the timeline has no overlap and no hole, and is the truth."""
import collections
import tempfile

from simulation import Machine, analyze, make_trace


def check(machine, trace):
    last = machine.now
    reached = collections.defaultdict(lambda: machine.first)
    held = collections.Counter()
    for row in analyze("sql", "SELECT * FROM timeline ORDER BY cpu, start_ns", trace):
        cpu, start, end = int(row["cpu"]), int(row["start_ns"]), int(row["end_ns"])
        assert start == reached[cpu] and end > start, row
        reached[cpu] = end
        held[cpu, row["class"], int(row["tid"])] += end - start
    assert reached == {cpu: last for cpu in range(len(machine.current))}
    assert held == +collections.Counter(machine.held)

    rows = analyze("timehist", trace)
    got = sorted((int(r["start_ns"]), int(r["end_ns"]), int(r["cpu"]), r["name"], int(r["self_ns"])) for r in rows)
    assert got == sorted((r.start, r.end, r.cpu, r.name, r.own) for r in machine.runs if r.end is not None)

    self_time = sum(int(row["self_ns"]) for row in analyze("report", trace))
    unfinished = sum(run.own for run in machine.runs if run.end is None)
    outside_runs = sum(time for (_, kind, _), time in held.items() if kind in ("task", "idle"))
    assert self_time + unfinished + outside_runs == (last - machine.first) * len(machine.current)


with tempfile.TemporaryDirectory() as folder:
    for seed in range(24):
        print("seed", seed)
        machine = Machine(seed, cpus=1 + seed % 5, steps=1500)
        machine.event(0, "softirq_raise vec=0")
        trace = f"{folder}/random.{'dat' if seed % 2 else 'data'}"
        make_trace(trace, machine.lines)
        check(machine, trace)
