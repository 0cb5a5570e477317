"""Makes a fleet of traces, and compares what an engine says of it with the analyzer's own reports."""
import collections
import functools
import glob
import json
import os
import pathlib
import subprocess

from harness import AWKWARD_NAMES, SAMPLES, SOURCE, analyze, make_trace, run

VIEWS = pathlib.Path(SOURCE, "fleet/fleet.sql").read_text()
TABLES = "sources,selected_cpus,run_totals,delay_totals,tasks,ev_test_probe"
KERNELS = ["5.10.0", "5.15.0", "6.1.0", "6.6.0", "6.12.0"]
HOSTS = 30
SLOW, LOSSY, SICK_AND_LOSSY = 7, 8, 11
NAMES = ['a,b "c"', "two\nlines", "cr\r\nlf", "back\\slash\\", "작업자", " spaced ", "NULL", "\\N", "#1", "007",
         "it's; --"]
# Each kernel has its own fields, in its own order. `unit` is a number in some and text in others.
PROBES = [{"depth": 1, "unit": 2}, {"unit": 3, "depth": 4}, {"extra": 5, "depth": 1 << 62, "unit": 6},
          {"unit": "x,y", "depth": 7}, {"depth": 8, "unit": "", "order": 9}]


def literal(text):
    return '"' + "".join(f"\\x{byte:02x}" for byte in text.encode()) + '"'


def write_probe_format(fields):
    lines = ["unsigned short common_type;\toffset:0;\tsize:2", "int common_pid;\toffset:4;\tsize:4"]
    for place, (name, value) in enumerate(fields.items()):
        declaration = f"char {name}[8]" if isinstance(value, str) else f"long {name}"
        lines.append(f"{declaration};\toffset:{8 + 8 * place};\tsize:8")
    pathlib.Path("probe.format").write_text(
        "name: probe\nID: 900\nformat:\n" + "".join(f"\tfield:{line};\tsigned:1;\n" for line in lines)
        + '\nprint fmt: "probe"\n')


def make_host(number, runs=4):
    """The last kernel runs NET_RX half as long again. Hosts 0 to 4 have a second trace, as numbers 25 to 29."""
    kernel = number % len(KERNELS)
    write_probe_format(PROBES[kernel])
    lines = [f'feature 3 "host{number % 25}"', f'feature 4 "{KERNELS[kernel]}"', "format test probe.format"]
    delay = 5_000_000 if number in (SLOW, SICK_AND_LOSSY) else 20_000 + number
    for turn in range(runs):
        start, cpu = 10**15 + turn * 10**7, turn % 2
        name = literal(NAMES[(number + turn) % len(NAMES)])
        lines += [f"{start + offset} cpu={cpu} {event}" for offset, event in [
            (0, f"irq_handler_entry irq={20 + turn} name={name}"), (100, "softirq_raise vec=3"),
            (900 + number, f"irq_handler_exit irq={20 + turn} ret=1"), (100 + delay + turn, "softirq_entry vec=3"),
            (100 + delay + turn + (60_000 if kernel == 4 else 40_000), "softirq_exit vec=3")]]
    if number in (LOSSY, SICK_AND_LOSSY):
        lines.append(f"{10**15 + 9 * 10**7} cpu=0 lost count=500")
    fields = " ".join(f"{name}={literal(value) if isinstance(value, str) else value}"
                      for name, value in PROBES[kernel].items())
    lines.append(f"{10**15 + 10**8} cpu=0 probe {fields}")
    path = {0: "traces/a/perf.data", 1: "traces/b/perf.data", 2: "traces/it's 100% [a=b] 작.data"}.get(
        number, f"traces/{number:03}.data")
    os.makedirs(os.path.dirname(path), exist_ok=True)
    make_trace(path, "\n".join(lines) + "\n")
    return os.path.realpath(path)


def make_fleet():
    """The paths of the made traces, by number, and those of the real ones."""
    samples = sorted(glob.glob(f"{SAMPLES}/*.dat") + glob.glob(f"{SAMPLES}/*.data"))
    return [make_host(number) for number in range(HOSTS)], [os.path.realpath(path) for path in samples]


def duckdb(folder):
    def ask(sql):
        script = pathlib.Path(folder, "duckdb.sql").read_text() + VIEWS + sql + ";"
        done = subprocess.run(["duckdb", "-bail", "-json"], input=script.encode(), stdout=subprocess.PIPE, check=True)
        return json.loads(done.stdout or "[]")
    return ask


@functools.cache
def own_rows(command, path):
    """A trace that lacks a report's events has no rows in it."""
    done = run(command, "-k", "irq,softirq,workqueue" if command == "report" else "softirq,workqueue", "--json", path)
    assert done.returncode == 0 or "lacks" in done.stderr or "has no" in done.stderr, (path, done.stderr)
    return json.loads(done.stdout) if done.returncode == 0 else []


@functools.cache
def own_meta(path):
    return {row["key"]: row["value"] for row in json.loads(analyze("sql", "--json", "SELECT * FROM meta", path))}


def check_report(ask, command, names):
    groups = collections.defaultdict(list)
    for path, trace in names.items():
        meta = own_meta(path)
        for row in own_rows(command, path):
            groups[meta["kernel"], meta["hostname"] or trace, row["class"], row["name"]].append(row)
    found = ask(f"SELECT * FROM fleet_{command} WHERE class IN ('irq', 'softirq', 'workqueue')")
    assert len(found) == len(groups) > HOSTS, (command, len(found), len(groups))
    for row in found:
        own = groups[row["kernel"], row["host"], row["class"], row["name"]]
        assert own, row
        wanted = {key: sum(part[key] for part in own) for key in ("count", "total_ns")}
        wanted["max_ns"] = max(part["max_ns"] for part in own)
        if command == "latency":
            wanted["avg_ns"] = wanted["total_ns"] // wanted["count"]
        else:
            selves = [part["self_ns"] for part in own]
            wanted["self_ns"] = None if None in selves else sum(selves)
        assert wanted.items() <= row.items(), (command, row, wanted)
    assert command == "latency" or set(NAMES) <= {row["name"] for row in found}


def check_comparisons(ask):
    rows = {(row["host"], row["measure"]): row for row in ask("SELECT * FROM fleet_outliers WHERE host LIKE 'host%'")}
    assert len(rows) == 25 * 4
    for (host, measure), row in rows.items():
        number = int(host[4:])
        is_sick = number in (SLOW, SICK_AND_LOSSY) and "delay" in measure
        is_lossy = number in (LOSSY, SICK_AND_LOSSY)
        assert row["verdict"] == ("outlier" if is_sick else "lossy" if is_lossy else "usual"), row
    assert rows[f"host{SLOW}", "max_delay_ns"]["value"] == 5_000_003
    assert abs(rows["host5", "work_percent"]["value"] - 100 * 4 * 40_905 / (2 * 10**8)) < 1e-9

    rows = ask("SELECT * FROM fleet_regression WHERE old_kernel = '6.1.0' AND new_kernel = '6.12.0' "
               "AND name = 'NET_RX' ORDER BY measure")
    # The slow host runs 6.1.0, and moves its median delay by one place only.
    assert [(row["old_ns"], row["new_ns"]) for row in rows] == [(20_021, 20_018), (40_000, 60_000)], rows
    assert rows[1]["ratio"] == 1.5
    assert ask("SELECT DISTINCT old_traces FROM fleet_regression WHERE old_kernel = '6.6.0' AND name = 'NET_RX'") == [
        {"old_traces": 5}]


def check(ask, made, real):
    """`ask` gives the rows of a query, as dictionaries."""
    recordings = ask("SELECT source_path, trace FROM fleet_recordings")
    names = {row["source_path"]: row["trace"] for row in recordings}
    assert len(recordings) == len(names) and set(names) == {*made, *real}, recordings
    check_report(ask, "report", names)
    check_report(ask, "latency", names)
    check_comparisons(ask)
    assert AWKWARD_NAMES <= {row["comm"] for row in ask("SELECT DISTINCT comm FROM tasks")}
    probes = ask("SELECT * FROM ev_test_probe")
    assert len(probes) == len(made)
    for row in probes:
        fields = PROBES[[names[path] for path in made].index(row["trace"]) % len(KERNELS)]
        assert {"extra": None, "order": None, **fields, "unit": str(fields["unit"])}.items() <= row.items(), row
