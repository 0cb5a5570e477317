"""Each query file starts with its question, needs and columns, and keeps to 120 columns. Each report is a command."""
import pathlib
import re

from harness import SAMPLES, SOURCE, analyze, run

QUERIES = pathlib.Path(SOURCE, "queries")
TRACES = [f"{SAMPLES}/{name}" for name in ("arm32-kwork.trace.dat", "ppc64le-hcall.trace.dat", "x86-leader.perf.data")]
HEADER = re.compile(r"-- [A-Z].*\?\n--\n-- Needs: +\S.*\n(?:--  .*\n)*-- Columns: (\S.*\n(?:--  .*\n)*)")
# The ways to run the reports that take operands, or have more than one set of columns.
WAYS = {
    "check": [[f"{SAMPLES}/cyclictest.budget"]], "diff": [[TRACES[0]]], "timehist": [["-g"]], "hcall": [[], ["-P"]],
    "top": [[], ["--per-cpu"]], "sched-timehist": [[], ["-S"]], "explain": [[], ["--chain"]],
    "counters": [["--by", "task"], ["--by", "cpu"], ["--by", "symbol"], ["--interval", "1"]],
    "critical-path": [["-n", "workload"], ["-n", "workload", "--steps"]],
    "script": [],  # Its columns are those of -F.
}
FOR_CONVERT = {"folded", "perfetto", "pftrace"}


def printed_columns(*words: str) -> list[str]:
    """They come from the first sample that can answer."""
    for trace in TRACES:
        done = run(*words, "--csv", trace)
        if done.stdout:
            return done.stdout.splitlines()[0].split(",")
    raise AssertionError(f"no sample answers {words}")


faults = []
for path in sorted(QUERIES.rglob("*.sql")):
    name, text = str(path.relative_to(QUERIES))[:-len(".sql")], path.read_text()
    faults += [f"{name}.sql:{number} is over 120 columns"
               for number, line in enumerate(text.splitlines(), 1) if len(line) > 120]
    assert analyze("queries", name) == text, f"{name}.sql is not built in"
    if "/" in name:
        assert text.startswith("-- "), f"{name}.sql does not start by saying what it is for"
        continue
    header = HEADER.match(text)
    assert header, f"{name}.sql does not start with a question, Needs: and Columns:"
    if name not in FOR_CONVERT:
        assert f"\n  {name}  " in analyze("--help"), f"{name}.sql has no summary, so it is no command"
        faults += [f"the Columns: of {name}.sql lack {column}" for way in WAYS.get(name, [[]])
                   for column in printed_columns(name, *way) if column not in re.findall(r"\w+", header[1])]
        if "--name" in analyze(name, "--help"):
            faults += [f"{name}.sql compares with :name" for way in WAYS.get(name) or [[]]
                       if "only one -n" in run(name, *way, "-n", "a", "-n", "b", TRACES[0]).stderr]
assert not faults, "\n".join(faults)
