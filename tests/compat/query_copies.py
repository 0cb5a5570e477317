"""A user's copy of a released query file still runs, and gives what the built-in report gives.

Each folder RELEASE-queries has that release's reports as it shipped them, and in `names` every
name that `queries` and `--: include` took. It is never changed afterwards.
"""
import pathlib

from harness import SAMPLES, SOURCE, analyze, parse_csv

KWORK, HCALL = f"{SAMPLES}/arm32-kwork.trace.dat", f"{SAMPLES}/ppc64le-hcall.trace.dat"
LEADER, RT = f"{SAMPLES}/x86-leader.perf.data", f"{SAMPLES}/x86-rt-cyclictest.trace.dat"
USES = [
    ("report", KWORK), ("report -k softirq -n NET_RX -S -s max -C 0 --time 20.3,20.9", KWORK),
    ("report --pair sched_waking,sched_switch,pid=next_pid", KWORK),
    ("latency", KWORK), ("latency -n NET_RX --raise last", KWORK), ("timehist -k workqueue --min 1ms", KWORK),
    ("top", KWORK), ("top --per-cpu", KWORK), ("top -n ping", KWORK), ("switches -t 751", RT),
    ("sched-timehist -n cyclictest", RT), ("sched-timehist -S", KWORK), ("sched-latency", KWORK),
    ("sched-latency -t 751,752", RT), ("hcall -L", HCALL), ("hcall -P", HCALL), ("hist", HCALL),
    ("hist -k wakeup -n cyclictest", RT), ("explain", RT), ("explain -t 751 --top 2 --chain", RT),
    ("explain -k softirq", KWORK), (f"diff {KWORK}", HCALL), ("counters --by task", LEADER),
    ("explain --at 17.68 --top 3 -s time", RT), (f"diff {KWORK} -s p99 --top 3", RT),
    ("events", LEADER), ("info", LEADER),
]

releases = sorted(pathlib.Path(SOURCE).glob("tests/compat/*-queries"))
assert releases
for release in releases:
    for name in (release / "names").read_text().split():
        assert analyze("queries", name), name
    for command, trace in USES:
        words = [*command.split(), trace]
        copy = ["--query-file", str(release / f"{words[0]}.sql")]
        old, new = parse_csv(analyze(*words, *copy, "--csv")), parse_csv(analyze(*words, "--csv"))
        assert old, command
        new = [{column: row[column] for column in old[0]} for row in new]
        # Later releases add rows to info.
        assert all(row in new for row in old) if command == "info" else old == new, command
        text = analyze(*words, *copy)
        assert text, command
        # The copy of explain gets its sentences from the included parts, and that of diff its figures.
        assert words[0] not in ("explain", "diff") or text == analyze(*words), command

# A part can be edited only by pasting it in place of its include. The folder `pasted` has parts as they were released.
parts = sorted(pathlib.Path(SOURCE).glob("tests/compat/pasted/*.sql"))
assert parts
for pasted in [[part] for part in parts] + [parts]:
    text = (releases[0] / "explain.sql").read_text()
    for part in pasted:
        assert f"--: include parts/{part.stem}\n" in text
        text = text.replace(f"--: include parts/{part.stem}\n", part.read_text())
    pathlib.Path("pasted.sql").write_text(text)
    assert analyze("explain", "--query-file", "pasted.sql", RT) == analyze("explain", RT), pasted
