"""Where a result could mislead, a note says what to type, and typing that helps."""
import pathlib
import re

from harness import SAMPLES, analyze, make_trace, parse_csv, run

KWORK = f"{SAMPLES}/arm32-kwork.trace.dat"


def cut(ns: int) -> str:
    return f"{ns // 10**9}.{ns % 10**9 // 1000:06}"


def check_pasted_windows() -> None:
    for command in "report", "latency", "sched-latency":
        rows = parse_csv(analyze(command, "--csv", "-s", "max", KWORK))
        row = next(row for row in rows if int(row["max_end_ns"]) % 1000)
        start, end, length = (int(row[column]) for column in ("max_start_ns", "max_end_ns", "max_ns"))
        for window in f"{cut(start)},{cut(end)}", f"{cut(start)} s, {cut(end)} s", f"{cut(start)},+{length // 1000}us":
            done = run(command, "--csv", "--time", window, KWORK)
            assert str(length) not in [row["max_ns"] for row in parse_csv(done.stdout)], (command, window)
            wider, = re.findall(r"--time (\S+) holds all of it", done.stderr)
            rows = parse_csv(analyze(command, "--csv", "--time", wider, KWORK))
            assert str(length) in [row["max_ns"] for row in rows], (command, window, wider)
    for source, words in [("report -k softirq", "hist -k softirq"), ("latency -k softirq", "hist -k softirq --delay"),
                          ("sched-latency", "hist -k task --delay"), ("sched-latency", "explain -k task")]:
        row = parse_csv(analyze(*source.split(), "--csv", "-s", "max", KWORK))[0]
        window = f"{cut(int(row['max_start_ns']))},{cut(int(row['max_end_ns']))}"
        assert "holds all of it" in run(*words.split(), "--time", window, KWORK).stderr, words
    notes = run("report", "--time", "20.65,20.66", KWORK).stderr
    assert "crossing an edge" in notes and "copied" not in notes, notes


def check_hidden_work() -> None:
    def notes(timer_ns: int, *words: str) -> str:
        make_trace("timer.dat", "1000 cpu=0 irq_handler_entry irq=24 name=eth0\n2000 cpu=0 irq_handler_exit irq=24\n"
                   f"3000 cpu=0 local_timer_entry vector=236\n{3000 + timer_ns} cpu=0 local_timer_exit vector=236\n")
        return run(*words, "timer.dat").stderr

    for command in "report", "timehist":
        assert "hide larger work: (v)local_timer:236 (1.001 us). Show it with -k all, or -k vector" in notes(
            1001, command)
    assert "local_timer" not in notes(1000, "report") + notes(5000, "report", "-k", "irq")
    assert "local_timer" not in notes(5000, "report", "-n", "eth0")
    assert "-k vector" in notes(10, "report", "-n", "local_timer")


def check_output_names() -> None:
    assert "x.csv gets a text table; for CSV, add --csv" in run("report", "-o", "x.csv", KWORK).stderr
    assert pathlib.Path("x.csv").read_text() == analyze("report", KWORK)
    assert "add --json" in run("sql", "SELECT 1", "-o", "X.JSON", KWORK).stderr
    for words in "report --csv -o x.csv", "report -o x.txt", "convert -o x.json":
        assert "text table" not in run(*words.split(), KWORK).stderr, words


check_pasted_windows()
check_hidden_work()
check_output_names()
