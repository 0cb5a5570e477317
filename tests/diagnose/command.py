"""diagnose as a command: real traces, what it could not check, its printed commands, and users' rules."""
import gzip
import json
import os
import pathlib
import shutil

from harness import SAMPLES, SOURCE, analyze, run
from scene import findings, run_command

SLOW = f"{SAMPLES}/x86-slow-request.trace.dat"
COLUMNS = "rank,kind,tid,cause,cost_ns,start_ns,end_ns,summary,next_command"


def brief(path, *options):
    return [(row["kind"], row["comm"], row["cause"]) for row in findings(path, *options)]


assert brief(SLOW)[:2] == [("inversion", "client", "encoder"), ("disk", "backup", "vdc")]
assert brief(SLOW, "--top", "1") == brief(SLOW)[:1]
assert brief(f"{SAMPLES}/x86-rt-cyclictest.trace.dat") == [("late-timer", "cyclictest", "local_timer")]
assert analyze("diagnose", "--csv", SLOW).startswith(COLUMNS)
assert list(json.loads(analyze("diagnose", "--json", SLOW))[0])[:9] == COLUMNS.split(",")

# It runs on every sample and on the databases of older releases, and so does each command that it prints.
traces = [*pathlib.Path(SAMPLES).glob("*.dat"), *pathlib.Path(SAMPLES).glob("*.data")]
for packed in pathlib.Path(SOURCE, "tests/compat").glob("*/schema-*.db.gz"):
    traces.append(pathlib.Path(packed.stem))
    traces[-1].write_bytes(gzip.decompress(packed.read_bytes()))
assert len(traces) >= 11
for trace in traces:
    for row in findings(str(trace)):
        run_command(row["next_command"])

# It says what it looked at, and what it could not.
text = analyze("diagnose", f"{SAMPLES}/x86-leader.perf.data")
assert text.startswith("Nothing could be checked.") and "starvation" in text.split("Not checked")[1], text
assert "starvation" not in text.split("Not checked")[0] and "kwork-record -k all,lock\n" in text, text
text = analyze("diagnose", "-n", "backup", "--time", "14.85,14.86", "--param", "tick=20ms", SLOW)
assert "times blocked on a disk" in text and "against a limit of 50.000 ms" in text, text
done = run("diagnose", "--csv", "-n", "encoder", "--time", ",14.8", SLOW)
assert done.stdout.count("\n") == 1 and "not checked, or only in part: lock" in done.stderr, done
assert "no row matches" not in done.stderr
assert "no task in the trace is called nobody" in run("diagnose", "-n", "nobody", SLOW).stderr
for nobody in (("-n", "nobody"), ("-t", "99999"), ("-p", "99999"), ("-n", "backup", "-t", "136")):
    text = analyze("diagnose", *nobody, SLOW)
    assert text.startswith("Nothing could be checked.") and "no task in the trace is the one asked for" in text, text
for value in ("soon", "100", "0.5"):
    done = run("diagnose", "--param", f"urgent={value}", SLOW)
    assert done.returncode == 1 and "--param urgent takes a duration" in done.stderr, done

# A command carries the input and its options, whatever their names.
pathlib.Path("my symbols").write_text("ffffffff81000000 T _stext\n")
NAMES = ("it's a $trace; `x` \\ \".dat", "-dash.dat", "line\nbreak\x1b.dat", "작업자.dat", os.fsdecode(b"\xff.dat"))
for name in NAMES:
    shutil.copy(SLOW, name)
    options = ["--kallsyms", "my symbols", "--arch", "x86_64"]
    command = findings(name, *options)[0]["next_command"]
    assert " --kallsyms 'my symbols' --arch x86_64 " in command and "logger" in run_command(command), command
    assert f"      {command}\n" in analyze("diagnose", *options, "-i", name), command
    os.remove(name)
assert run_command(f"kwork-analyze diagnose --top 1 --csv - <'{SLOW}'").count(" -\",") == 1

# "None" is qualified by the length below which nothing is looked at.
healthy = analyze("diagnose", "--param", "urgent=5ms", f"{SAMPLES}/x86-rt-cyclictest.trace.dat")
assert "Nothing stands out" in healthy and "under 5.000 ms is not looked at singly" in healthy, healthy

# The rule that the manual shows is picked up from a user's folder.
rule = pathlib.Path(SOURCE, "docs/diagnose.md").read_text().split("```sql\n")[1].split("```")[0]
os.makedirs("mine/rules")
os.environ["KWORK_QUERIES"] = "mine"
pathlib.Path("mine/rules/slow-request.sql").write_text(rule)
rows = [row for row in findings(SLOW) if row["kind"] == "slow-request"]
assert len(rows) == 1 and "took 165.790 ms over request" in rows[0]["summary"] and rows[0]["cause"] == "request", rows
assert "of the 165.790 ms from" in run_command(rows[0]["next_command"]), rows

# A rule need give neither a window nor a cost.
pathlib.Path("mine/rules/bare.sql").write_text(
    "--: setup\nINSERT INTO suspects (kind, summary, evidence) VALUES ('bare', 'Too busy.', 'top');\n")
assert "  bare, of unknown cost\n    Too busy.\n    To see it:\n" in analyze("diagnose", SLOW)

# A broken rule is named, and fails no other command.
pathlib.Path("mine/rules/broken.sql").write_text("--: setup\nSELECT nonsense FROM suspects;\n")
pathlib.Path("mine/count.sql").write_text("SELECT count(*) FROM tasks;\n")
done = run("diagnose", SLOW)
assert done.returncode == 1 and "mine/rules/broken.sql" in done.stderr and "nonsense" in done.stderr, done
pathlib.Path("mine/rules/broken.sql").write_text("--: nonsense\n")
assert "mine/rules/broken.sql" in run("diagnose", SLOW).stderr
analyze("count", SLOW)
