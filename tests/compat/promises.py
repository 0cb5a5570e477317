"""Both promises: what a release offered is still there, and the files it wrote give the same reports.

Each folder here belongs to one release, and is never changed afterwards. To add one, put its
recordings in a new folder and run `promises.py FOLDER` with that release's programs.
"""
import csv
import io
import json
import os
import pathlib
import re
import subprocess
import sys

SOURCE = pathlib.Path(os.environ["top_srcdir"])
BUILD = pathlib.Path(os.environ["top_builddir"])
KWORK, HCALL, LEADER = "arm32-kwork.trace.dat", "ppc64le-hcall.trace.dat", "x86-leader.perf.data"
REQUEST = "x86-slow-request.trace.dat"
HEADERS = {
    "report": KWORK, "latency": KWORK, "timehist": KWORK, "timehist -g": KWORK, "top": KWORK, "top --per-cpu": KWORK,
    "hcall -L": HCALL, "hcall -P": HCALL, "hcall -i 1": HCALL, "switches": KWORK, "sched-timehist": KWORK,
    "sched-timehist -S": KWORK, "sched-latency": KWORK, "explain": KWORK, "explain --chain": KWORK, "hist": HCALL,
    f"diff {KWORK}": HCALL, "counters": LEADER, "counters --by task": LEADER, "counters --by cpu": LEADER,
    "counters --by symbol": LEADER, "counters --interval 1": LEADER, "counters --samples": LEADER, "script": LEADER,
    "events": LEADER, "info": LEADER, "diagnose": REQUEST, "states": REQUEST, "interruptions": REQUEST,
    "interruptions -S": REQUEST, "critical-path --span request": REQUEST, "critical-path -t 136 --steps": REQUEST,
    "report -k syscall --by task": REQUEST, "top --by cgroup": REQUEST,
}
REPORTS = ["events", "report", "latency", "top --per-cpu", "sched-latency", "report -C 0", "report -k syscall",
           "hist -k softirq", "top --by cgroup"]
COLUMNS = """SELECT s.name || '.' || c.name AS name FROM main.sqlite_schema s, pragma_table_info(s.name) c
             WHERE s.name NOT GLOB 'ev_*' OR s.name = 'ev_irq_softirq_entry'"""


def run(program, *words):
    return subprocess.run([BUILD / program, *words], cwd=SOURCE / "samples", capture_output=True, text=True)


def table(*words):
    done = run("kwork-analyze", *words, "--csv")
    return list(csv.reader(io.StringIO(done.stdout))) if done.returncode == 0 else None


def flags(help_text):
    """Each long option, with its letter and whether it takes a value."""
    found = re.findall(r"(?m)^ {2,6}(?:(-\w), )?(--[\w-]+)([ =]\S)?", help_text)
    return [f"{option}{'=' if value else ''}" for letter, name, value in found for option in (letter, name) if option]


def interface():
    commands = re.findall(r"(?m)^  ([a-z-]+)  ", run("kwork-analyze", "--help").stdout)
    return {
        "kwork-record": flags(run("kwork-record", "--help").stdout),
        **{f"flags of {name}": flags(run("kwork-analyze", "help", name).stdout) for name in commands},
        **{f"columns of {words}": table(*words.split(), trace)[0] for words, trace in HEADERS.items()},
        "info": [row[0] for row in table("info", KWORK)],
        "schema": [row[0] for row in table("sql", COLUMNS, KWORK)[1:]],
    }


def recordings(folder):
    return [path for path in sorted(folder.iterdir()) if path.suffix != ".json"]


def write(path, entries):
    path.write_text("{\n" + ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries) + "\n}\n")


def pin(folder):
    write(folder / "interface.json", interface().items())
    results = [(f"{path.name} {words}", table(*words.split(), path))
               for path in recordings(folder) for words in REPORTS]
    write(folder / "reports.json", [(key, rows) for key, rows in results if rows])


def check(folder, offered):
    for key, pinned in json.loads((folder / "interface.json").read_text()).items():
        assert set(pinned) <= set(offered[key]), (key, set(pinned) - set(offered[key]))
        assert not key.startswith("columns") or offered[key][:len(pinned)] == pinned, (key, "new columns go last")
    reports = json.loads((folder / "reports.json").read_text())
    assert {key.split()[0] for key in reports} == {path.name for path in recordings(folder)}
    for key, pinned in reports.items():
        name, *words = key.split()
        assert [row[:len(pinned[0])] for row in table(*words, folder / name) or []] == pinned, key


if sys.argv[1:]:
    pin(pathlib.Path(sys.argv[1]).resolve())
else:
    releases = sorted(path.parent for path in SOURCE.glob("tests/compat/*/interface.json"))
    assert releases
    offered_now = interface()
    for release in releases:
        check(release, offered_now)
