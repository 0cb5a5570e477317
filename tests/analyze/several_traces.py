"""A report on several traces is their own reports joined, and says which trace stands out."""
import json
import os
import shutil
import sqlite3
from contextlib import closing

from harness import SAMPLES, analyze, make_trace, parse_csv, query, run


def make_host(path: str, runtime: int, more: str = "") -> None:
    """Ten runs of one irq in a second."""
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    make_trace(path, "".join(f"""{10**9 + i * 10**8} cpu=0 irq_handler_entry irq=3 name=eth0
{10**9 + i * 10**8 + runtime} cpu=0 irq_handler_exit irq=3 ret=1\n""" for i in range(10))
               + more + "2000000000 cpu=0 softirq_raise vec=1\n")


TRACES = [f"{SAMPLES}/{name}" for name in ("arm32-kwork.trace.dat", "x86-slow-request.trace.dat")]
with open("limits", "w") as budget:
    budget.write("irq * runtime max < 100s\n")
for words in (["report"], ["report", "-k", "softirq", "--by", "task"], ["latency"], ["top"], ["top", "--per-cpu"],
              ["top", "--by", "cgroup"], ["sched-latency"], ["hist"], ["events"], ["states"], ["interruptions", "-S"],
              ["info"], ["diagnose"], ["check", "limits"], ["report", "--interval", "300ms"],
              ["timehist", "--time", "+0,+50ms"]):
    alone = [{"trace": trace, **row} for trace in TRACES for row in parse_csv(analyze(*words, "--csv", trace))]
    assert alone and parse_csv(analyze(*words, "--csv", *TRACES)) == alone, words
    assert json.loads(analyze(*words, "--json", *TRACES)) == [
        {"trace": trace, **row} for trace in TRACES for row in json.loads(analyze(*words, "--json", trace))], words
    text = analyze(*words, *TRACES)
    assert text.startswith("\n".join(f"==> {trace} <==\n{analyze(*words, trace)}" for trace in TRACES)), words
    assert ("stands out" in text.rsplit("<==", 1)[1]) == (words[0] != "timehist" and "--interval" not in words), words
assert "Hcalls, as a share" in analyze("hcall", *[f"{SAMPLES}/ppc64le-hcall.trace.dat"] * 2)

# A folder gives its files and those of its subfolders, in the order of their numbers.
for number, runtime in (1, 500000), (2, 600000), (10, 5000000):
    make_host(f"hosts/h{number}/trace.dat", runtime)
make_host('hosts/h3/a,"b".data', 400000, "1990000000 cpu=0 lost count=7\n")
os.symlink("..", "hosts/h1/up")
shutil.copy("limits", "hosts/.hidden")
HOSTS = ["hosts/h1/trace.dat", "hosts/h2/trace.dat", 'hosts/h3/a,"b".data', "hosts/h10/trace.dat"]
done = run("report", "--csv", "hosts")
assert done.returncode == 0 and [(row["trace"], int(row["total_ns"])) for row in parse_csv(done.stdout)] == list(
    zip(HOSTS, [5000000, 6000000, 4000000, 50000000])), done
assert f"warning: {HOSTS[2]}: 7 events" in done.stderr and "hosts/h1/up is left out" in done.stderr, done.stderr
assert analyze("report", "--csv", "-i", "hosts/") == done.stdout
assert parse_csv(analyze("report", "--csv", "hosts/h2"))[0]["trace"] == HOSTS[1]
for _ in range(2):
    analyze("report", "--csv", "hosts", "-o", "hosts/all.csv")
    with open("hosts/all.csv") as written:
        assert written.read() == done.stdout
os.remove("hosts/all.csv")
assert "is the input" in run("report", "hosts", "-o", HOSTS[0]).stderr

text = analyze("report", "hosts")
assert "  *        5.00%  hosts/h10/trace.dat: most in eth0\n           0.60%  hosts/h2/trace.dat" in text, text
assert "\nhosts/h10/trace.dat stands out. " in text and text.count("stands out") == 1, text
assert f"\n{HOSTS[2]} shows only 91.0% of its time" in text, text
assert "No trace stands out" in analyze("report", *HOSTS[:2])

# The middle trace is compared with the median of those on both sides of it.
for name, runtime in ("high", 10**7), ("middle", 8 * 10**6), ("low", 0):
    make_host(f"three/{name}.dat", runtime)
text = analyze("report", "three")
assert "three/high.dat stands out" in text and text.count("stands out") == 1, text

# With no switches, a work item may have slept through nearly all of its 80 ms.
make_host("sleeper.dat", 500000, """1910000000 cpu=0 tid=9 workqueue_execute_start work=1 function=0x100
1990000000 cpu=0 tid=9 workqueue_execute_end work=1 function=0x100\n""")
text = analyze("report", "sleeper.dat", HOSTS[0])
assert " 0.50%  sleeper.dat: most in eth0, without work whose time on a CPU is unknown\n" in text, text
make_trace("no-raise.dat", "1 cpu=0 softirq_raise vec=1\n5 cpu=0 softirq_entry vec=3\n9 cpu=0 softirq_exit vec=3\n")
assert "\nno-raise.dat is not ranked" in analyze("latency", "no-raise.dat", *TRACES)

# The rarest hcall is the slowest, though text shows only the ten commonest. Ceding the CPU is no work.
CALLS = [(4 * (1 + turn // 2), 1000) for turn in range(20)] + [(0x58, 19_980_000), (0xe0, 30_000_000)]
SCRIPT = "".join(f"{10**9 + turn * 4 * 10**7} cpu=0 hcall_entry opcode={opcode}\n"
                 f"{10**9 + turn * 4 * 10**7 + ns} cpu=0 hcall_exit opcode={opcode} retval=0\n"
                 for turn, (opcode, ns) in enumerate(CALLS)) + "2000000000 cpu=0 softirq_raise vec=1\n"
make_trace("calls.dat", SCRIPT)
make_trace("ticks.dat", SCRIPT, "--clock", "counter")
for words in [], ["--process"]:
    text = analyze("hcall", *words, "calls.dat", "./calls.dat", "ticks.dat")
    assert " 2.00%  calls.dat\n" in text and " 19.980 ms  calls.dat\n" in text, text
    assert "\nticks.dat is not ranked" in text, text

# An option that does not suit one trace stops no other, wherever that one stands.
make_trace("late.dat", "5000000000 cpu=0 irq_handler_entry irq=3 name=eth0\n6000000000 cpu=0 irq_handler_exit irq=3\n")
for order in ["late.dat", HOSTS[0]], [HOSTS[0], "late.dat"], ["late.dat", "./late.dat", HOSTS[0]]:
    done = run("report", "--csv", "--time", "+0,3", *order)
    assert done.returncode == 1 and [row["trace"] for row in parse_csv(done.stdout)] == HOSTS[:1], done
    assert done.stderr.count("late.dat: --time +0,3: the window ends") == len(order) - 1, done
done = run("export", "--time", "+0,3", "--table", "kwork", "late.dat", HOSTS[0], "-o", "windows")
assert done.returncode == 1 and os.listdir("windows/kwork") == ["trace=trace.dat"], done

# Rows never stand under another trace's header.
os.environ["KWORK_QUERIES"] = "."
with open("fields.sql", "w") as report:
    report.write("--: rows\nSELECT * FROM ev_probe;\n")
for path, names in ("ab.dat", "ab"), ("ba.dat", "ba"):
    with open("probe.format", "w") as layout:
        layout.write("name: probe\nID: 900\nformat:\n"
                     "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
                     + "".join(f"\tfield:int {name};\toffset:{8 + 4 * place};\tsize:4;\tsigned:1;\n"
                               for place, name in enumerate(names)) + '\nprint fmt: "probe"\n')
    make_trace(path, "format test probe.format\n1000 cpu=0 probe a=1 b=2\n")
done = run("fields", "--csv", "ab.dat", "ba.dat", "./ab.dat")
assert [(row["a"], row["b"]) for row in parse_csv(done.stdout)] == [("1", "2")] * 2, done
assert done.returncode == 1 and "ba.dat: its columns differ" in done.stderr, done

# What cannot be read is named and skipped. The rest is written, also to a file.
with open("junk", "w") as junk:
    junk.write("junk\n")
for form in "--csv", "--json":
    done = run("report", form, "junk", HOSTS[0], "absent", HOSTS[1], "-o", "out")
    assert done.returncode == 1 and "error: junk: " in done.stderr and "error: absent: " in done.stderr, done
    with open("out") as written:
        assert written.read() == analyze("report", form, *HOSTS[:2]) and "2 of 4 traces were skipped" in done.stderr
done = run("report", "junk", "absent", "-o", "none")
assert done.returncode == 1 and not os.path.exists("none"), done
assert json.loads(analyze("report", "--json", "-n", "absent", *HOSTS[:2])) == []
os.mkdir("empty")
assert "empty: the folder has no files" in run("report", "empty").stderr
done = run("report", "-s", "nonsense", "hosts")
assert done.returncode == 2 and done.stderr.count("nonsense") == 1 and not done.stdout, done

# A breach anywhere is status 3, and a limit that cannot be checked outweighs it and keeps its row.
with open("limits", "w") as budget:
    budget.write("irq eth0 runtime max < 1ms\n")
assert run("check", "limits", *HOSTS[:2]).returncode == 0
done = run("check", "limits", "hosts")
assert done.returncode == 3 and "hosts/h10/trace.dat stands out" in done.stdout, done
done = run("check", "--csv", "limits", HOSTS[3], TRACES[0])
assert done.returncode == 1 and [row["verdict"] for row in parse_csv(done.stdout)] == ["fail", "error"], done

# Limits that every trace breaches are not passed over as usual.
done = run("check", "limits", HOSTS[3], HOSTS[3])
assert done.stdout.endswith("in doubt: 2 of 2 traces have some.\n") and "No trace" not in done.stdout, done
assert "median of 0.5.\n" in run("check", "limits", HOSTS[0], HOSTS[3], HOSTS[3]).stdout
assert analyze("check", "limits", *HOSTS[:2]).endswith("No trace stands out from the others.\n")

# The comparison names what it did not see: skipped traces, classes and tasks.
assert run("report", "junk", *HOSTS[:2], "absent").stdout.endswith("\nSkipped, and so not ranked: junk, absent.\n")
assert run("report", *HOSTS[:2], *["junk"] * 12).stdout.endswith(f": {', '.join(['junk'] * 10)} and 2 more.\n")
assert "lacks events" not in analyze("report", "hosts") + analyze("report", "-k", "irq", HOSTS[0], TRACES[0])
assert f"\n{HOSTS[0]} lacks events that others have (softirq, workqueue), so" in analyze("report", HOSTS[0], TRACES[0])
analyze("convert", TRACES[0], "-e", "irq", "-o", "irq.dat")
assert "\nirq.dat lacks events that others have (workqueue), so" in analyze("latency", "irq.dat", TRACES[0])
analyze("import", TRACES[1], "-o", "some.db")
with closing(sqlite3.connect("some.db")) as database, database:
    database.execute("UPDATE meta SET value = 'some' WHERE key = 'recorded_tasks'")
assert "\nsome.db lacks events that others have (other tasks), so" in analyze("top", "some.db", TRACES[0])

# Many events can be lost in little time.
for loss, share in ("lost count=11", "33.3%"), ("lost", "an unknown share"):
    make_host("burst.dat", 400000, f"1900500000 cpu=0 {loss}\n1900500001 cpu=0 softirq_raise vec=1\n")
    text = analyze("report", "burst.dat", HOSTS[0])
    assert f"\nburst.dat lost {share} of its events, so" in text and text.count("may be worse") == 1, text
    assert "may be worse" not in analyze("report", "--time", "+0,+500ms", "burst.dat", HOSTS[0])

# A recording counts once, under its own name, and an export among the traces is none of them.
os.symlink("h10/trace.dat", "hosts/current")
analyze("export", "hosts", "--table", "gaps", "-o", "hosts/tables")
assert len(os.listdir("hosts/tables/meta")) == len(HOSTS)
done = run("report", "--csv", "hosts", "./hosts/h2")
assert done.returncode == 0 and [row["trace"] for row in parse_csv(done.stdout)] == HOSTS, done
assert f"hosts/current is left out, since it is {HOSTS[3]}" in done.stderr and "hosts/tables is left" in done.stderr
assert "name one trace in it" in run("script", "hosts").stderr
os.remove("hosts/current")
shutil.rmtree("hosts/tables")

# More traces than may wait at once keep their order.
os.mkdir("many")
for number in range(140):
    os.link(HOSTS[number % 2], f"many/{number}.dat")
assert [row["trace"] for row in parse_csv(analyze("report", "--csv", "many"))] == [f"many/{n}.dat" for n in range(140)]


def meta_of(trace: str) -> dict[str, str]:
    return {row["key"]: row["value"] for row in query(trace, "SELECT * FROM meta")}


analyze("import", HOSTS[2], "-o", "lossy.db")
lossy, whole = meta_of("lossy.db"), meta_of(HOSTS[0])
assert lossy == meta_of(HOSTS[2]) and lossy["source_path"] == os.path.realpath(HOSTS[2]), lossy
assert (float(lossy["lost_events_percent"]), float(lossy["lost_time_percent"])) == (25, 8.96), lossy
assert (float(whole["lost_events_percent"]), float(whole["lost_time_percent"])) == (0, 0), whole
make_host("uncounted.dat", 400000, "1990000000 cpu=0 lost\n")
assert meta_of("uncounted.dat")["lost_events_percent"] == ""
