"""Over random windows and filters, the pre-summed reports equal plain queries over single facts."""
import random
import sqlite3
import subprocess
import tempfile

from simulation import BUILD, Machine, analyze, make_trace

INSIDE = "start >= :a AND start + duration <= :b"
SINGLES = {
    ("report",): "SELECT name, cpu, start_ns AS start, runtime_ns AS duration FROM kwork",
    ("latency",): "SELECT name, cpu, start_ns AS start, delay_ns AS duration FROM delays",
    ("latency", "--raise", "last"):
        "SELECT name, cpu, end_ns - last_delay_ns AS start, last_delay_ns AS duration FROM delays",
    ("hcall", "-L"): "SELECT name, cpu, start_ns AS start, duration_ns AS duration FROM hcalls",
    ("hcall", "-L", "-x"): "SELECT name, cpu, start_ns AS start, duration_ns AS duration FROM hcalls WHERE retval < 0",
    ("sched-latency",): "SELECT comm AS name, cpu, start_ns AS start, delay_ns AS duration FROM waits",
}
CLIPPED = """SELECT comm, sum(min(end_ns, :b) - max(start_ns, :a)) FROM timeline
             WHERE class IN ('task', 'idle', 'workqueue') AND min(end_ns, :b) > max(start_ns, :a)
               AND cpu IN ({cpus}) GROUP BY task"""


def seconds(ns):
    return f"{ns // 10**9}.{ns % 10**9:09}"


def summary(command, db, window, cpus):
    groups = {}
    for name, cpu, start, duration in db.execute(f"SELECT * FROM ({SINGLES[command]}) WHERE {INSIDE}", window):
        if cpu in cpus:
            key = (name, str(cpu) if command[0] in ("report", "latency") else None)
            groups.setdefault(key, []).append((-duration, start))
    return {key: (len(parts), -sum(part[0] for part in parts), -min(parts)[0],
                  None if command[0] == "hcall" else str(min(parts)[1]))
            for key, parts in groups.items()}


def reported(*words):
    return {(row.get("name") or row["comm"], row.get("cpu")):
            (int(row["count"]), int(row["total_ns"]), int(row["max_ns"]), row.get("max_start_ns"))
            for row in analyze(*words)}


with tempfile.TemporaryDirectory() as folder:
    machine = Machine(seed=1, cpus=3, steps=90_000)
    trace, database = f"{folder}/random.data", f"{folder}/random.db"
    make_trace(trace, machine.lines)
    subprocess.run([f"{BUILD}/kwork-analyze", "import", trace, "-o", database], check=True)
    db = sqlite3.connect(database)
    assert db.execute("SELECT count(*) FROM blocks WHERE totals = 'run_totals'").fetchone()[0] >= 5

    dice = random.Random(2)
    event_times = [int(line.split()[0]) for line in machine.lines if line[0].isdigit()]
    block_edges = [time for row in db.execute("SELECT first_ns, last_ns FROM blocks") for time in row]
    compared = 0
    for attempt in range(16):
        edges = [dice.choice(dice.choice([event_times, block_edges])) + dice.choice([-1, 0, 0, 1]) for _ in "ab"]
        window = {"a": min(edges), "b": max(edges)}
        cpus = dice.sample(range(3), dice.randint(1, 3))
        cpu_list = ",".join(map(str, cpus))
        selection = ["--time", f"{seconds(window['a'])},{seconds(window['b'])}", "-C", cpu_list]
        source = trace if attempt % 4 == 3 else database
        print(selection, source)
        for command in SINGLES:
            wanted = summary(command, db, window, cpus)
            name = ["-n", dice.choice(sorted(wanted))[0]] if wanted and dice.random() < 0.3 else []
            wanted = {key: value for key, value in wanted.items() if not name or key[0] == name[1]}
            assert reported(*command, *selection, *name, source) == wanted, command
            compared += len(wanted)
        top = {row["comm"]: int(row["runtime_ns"]) for row in analyze("top", *selection, source)}
        assert top == dict(db.execute(CLIPPED.format(cpus=cpu_list), window))
    assert compared > 300
