"""With --interval, the windows of a recording tile it, and their figures add up to those of the whole."""
import collections

from harness import SAMPLES, analyze, make_trace, parse_csv, run

TRACE = f"{SAMPLES}/x86-kwork.perf.data"
HCALL = f"{SAMPLES}/ppc64le-hcall.trace.dat"
PAIR = "--pair irq:softirq_entry,irq:softirq_exit -k pair"


def sums(rows: list[dict[str, str]], keys: str, figures: str) -> collections.Counter:
    found: collections.Counter = collections.Counter()
    for row in rows:
        for figure in figures.split():
            found[(*(row[key] for key in keys.split()), figure)] += int(row[figure] or 0)
    return +found


def check_sums() -> None:
    analyze("import", TRACE, "-o", "trace.db")
    for command, keys, figures in [
        ("report", "class name cpu", "count total_ns"), ("report -k all -C 1", "class name", "count total_ns"),
        (f"report {PAIR}", "name cpu", "count total_ns"), (f"report {PAIR},softirq", "class name", "count total_ns"),
        ("report --by task", "tid name", "count total_ns"),
        ("latency", "class name cpu", "count total_ns"), ("sched-latency", "tid", "count total_ns"),
        ("top", "tid comm", "runtime_ns"), ("top --per-cpu", "cpu", "covered_ns idle_ns softirq_ns"),
    ]:
        for window in [], ["--time", "+123.456789ms,+0.7"]:
            words = [*command.split(), *window, "--csv"]
            whole = parse_csv(analyze(*words, TRACE))
            series = analyze(*words, "--interval", "170ms", TRACE)
            rows = parse_csv(series)
            assert series == analyze(*words, "--interval", "0.17", "trace.db"), words
            assert list(rows[0]) == [*whole[0], "start_ns", "end_ns"], words
            assert sums(rows, keys, figures) == sums(whole, keys, figures), words
            assert len({row["start_ns"] for row in rows}) >= 4, words


def check_edges() -> None:
    """Run b starts in the first interval and ends just as the third begins. Run c ends with the trace."""
    make_trace("edges.dat", "".join(
        f"{start} cpu=0 irq_handler_entry irq={irq} name={name}\n{end} cpu=0 irq_handler_exit irq={irq} ret=1\n"
        for irq, (name, start, end) in enumerate([("a", 1000, 1099), ("b", 1099, 1200), ("c", 1250, 1300)])))
    rows = parse_csv(analyze("report", "--csv", "--interval", "100ns", "edges.dat"))
    assert [(row["name"], row["start_ns"], row["end_ns"]) for row in rows] == [
        ("a", "1000", "1100"), ("b", "1200", "1300"), ("c", "1200", "1300")], rows
    done = run("report", "--interval", "100ns", "edges.dat")
    assert [line for line in done.stdout.splitlines() if line.startswith("[")] == [
        "[0.000001000,0.000001100]", "[0.000001100,0.000001200]", "[0.000001200,0.000001300]"]
    assert not done.stderr, done.stderr


def check_runtime() -> None:
    """Task 7 runs from 1000 to 1300 and is charged only at the end. Task 8 is never charged."""
    make_trace("charged.dat", """900 cpu=0 sched_wakeup pid=7 comm=fair
1000 cpu=0 sched_switch prev_pid=0 next_pid=7 next_comm=fair
1290 cpu=0 tid=7 sched_wakeup pid=8 comm=rt
1299 cpu=0 tid=7 sched_stat_runtime pid=7 comm=fair runtime=280
1300 cpu=0 tid=7 sched_switch prev_pid=7 prev_comm=fair prev_state=1 next_pid=8 next_comm=rt
1550 cpu=0 tid=8 sched_switch prev_pid=8 prev_comm=rt prev_state=1 next_pid=0
""")
    analyze("import", "charged.dat", "-o", "charged.db")
    for trace in "charged.dat", "charged.db":
        rows = parse_csv(analyze("sched-latency", "--csv", "--interval", "200ns", trace))
        assert sorted((row["tid"], row["start_ns"], row["runtime_ns"], row["count"]) for row in rows) == [
            ("7", "1100", "280", "0"), ("7", "900", "0", "1"),
            ("8", "1300", "200", "1"), ("8", "1500", "50", "0")], rows


def check_messages() -> None:
    done = run("report", "--interval", "1ns", TRACE)
    assert (done.returncode, done.stdout) == (2, "") and "limit of 100000 intervals" in done.stderr
    done = run("top", "--interval", "1", "edges.dat")
    assert (done.returncode, done.stdout) == (1, "") and "no sched:sched_switch" in done.stderr
    assert run("report", "--interval", "0.2", "-n", "nosuch", TRACE).stderr.count("no row matches") == 1
    assert "no row matches" not in run("report", "--interval", "50ns", "-n", "a", "edges.dat").stderr
    assert run("sched-latency", "--interval", "0.2", "-t", "99999", TRACE).stderr.count("no task in the trace") == 1


assert analyze("hcall", "-i", "250 ms", HCALL) == analyze("hcall", "-i", "0.25", HCALL)
check_sums()
check_edges()
check_runtime()
check_messages()
