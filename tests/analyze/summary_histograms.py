"""hist, check and diff read a summary, and claim no more than its buckets show."""
import csv
import io
import operator
import os
import random
import sqlite3
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Sequence

from journals import ANALYZER, END, SECOND, SOFTIRQ_EVENTS, TABLES, Summary, columns, expect, expect_in, record, run

SOURCE = os.environ["top_srcdir"]
RELEASED = f"{SOURCE}/tests/compat/0.1/sums.journal"
TASK_EVENTS = ("sched:sched_switch", "sched:sched_waking")
PERCENTILES = ("p50", "p90", "p99", "p999")
# Each gives the table, CPU, source, task and tag of a row, and then the start and the length of one value.
VALUES = """
    SELECT 'run_totals', cpu, source, NULL, NULL, time_ns, duration_ns FROM run_facts
    UNION ALL SELECT 'delay_totals', cpu, source, NULL, 0, time_ns - delay_ns, delay_ns FROM run_facts
    UNION ALL SELECT 'delay_totals', cpu, source, NULL, 1, time_ns - last_delay_ns, last_delay_ns FROM run_facts
    UNION ALL SELECT 'hcall_totals', cpu, source, task, 0, time_ns, duration_ns FROM hcall_facts
    UNION ALL SELECT 'slices', cpu, NULL, prev_task, NULL, time_ns - run_ns, run_ns FROM switch_facts
    UNION ALL SELECT 'waits', cpu, NULL, task, preempted, time_ns, duration_ns FROM wait_facts
    UNION ALL SELECT 'waits', cpu, NULL, task, 2, time_ns - coalesce(timer_lead_ns, 0),
        duration_ns + coalesce(timer_lead_ns, 0) FROM wait_facts WHERE NOT preempted"""
plain = Summary()


def save(*parts: bytes, name: str = "test.sums") -> str:
    Path(name).write_bytes(b"".join(parts))
    return name


def sums_of(values: Sequence[tuple]) -> dict:
    """@values are pairs of a start and a length."""
    lengths = [ns for _, ns in values]
    return {"count": len(lengths), "total_ns": sum(lengths), "min_ns": min(lengths), "max_ns": max(lengths),
            "max_start_ns": min(start for start, ns in values if ns == max(lengths))}


def summarize(trace: str, writer: Summary) -> str:
    """The summary that the recorder would have made of a real trace."""
    run(0, "import", trace, "-o", "trace.db")
    db = sqlite3.connect("trace.db")
    meta = dict(db.execute("SELECT key, value FROM meta"))
    sources = {row[0]: row[1:] for row in db.execute("SELECT id, class, name, num, address FROM sources")}
    tasks = {row[0]: row[1:] for row in db.execute("SELECT id, tid, pid, id, comm FROM tasks")}
    groups = defaultdict(list)
    for *key, start, ns in db.execute(VALUES):
        if ns is not None:
            groups[tuple(key)].append((start, ns))
    sums = histograms = b""
    for (table, cpu, source, task, tag), values in groups.items():
        row = writer.row(table, cpu, *sources.get(source, ("task", None, None, None)), *tasks.get(task, ()), tag=tag,
                         **sums_of(values))
        sums += row if table in TABLES else b""
        histograms += row + writer.buckets(ns for _, ns in values)
    events = [event for event, in db.execute("SELECT event FROM event_types")]
    cpus, = db.execute("SELECT count(*) FROM cpus").fetchone()
    db.close()
    return save(writer.begin(events, cpus, True, True), writer.histograms(histograms),
                writer.interval(meta["first_ns"], meta["last_ns"], sums), END)


def rows(*words: str, status: int = 0) -> list:
    return list(csv.DictReader(io.StringIO(run(status, *words, "--csv").stdout)))


def expect_bounds(ours: dict, exact: dict, figures: Sequence[str]) -> None:
    """The figures of a summary's row enclose the exact ones, are marked if they may differ, and the rest is equal."""
    bounds = ours.pop("bounds").split()
    expect(exact.pop("bounds"), "")
    for figure in figures:
        low, high, value = ours.pop(f"{figure}_low_ns"), ours.pop(f"{figure}_ns"), exact.pop(f"{figure}_ns")
        expect(exact.pop(f"{figure}_low_ns"), value)
        assert int(low or 0) <= int(value or 0) <= int(high or 0) <= 2 * int(low or 0), (figure, low, value, high)
        expect(f"{figure}_ns" in bounds, low != high)
    expect(ours, exact)


def agrees_with_the_trace() -> None:
    for sample, writer, choices in (
            ("ppc64le-hcall.trace.dat", Summary(">", compressed=True), ["-k hcall", "-k hcall --merge -C 1"]),
            ("x86-rt-cyclictest.trace.dat", Summary("<"),
             ["-k all", "-k all --delay", "--delay --raise last", "-t 752", "-k task --merge -C 1", "-n HRTIMER"])):
        trace = f"{SOURCE}/samples/{sample}"
        sums = summarize(trace, writer)
        for choice in choices:
            ours, exact = (rows("hist", *choice.split(), file) for file in (sums, trace))
            assert len(ours) == len(exact) > 3, (choice, len(ours), len(exact))
            for pair in zip(ours, exact):
                expect_bounds(*pair, PERCENTILES)
    for files in ((sums, trace), (trace, sums)):
        ours, exact = rows("diff", *files), rows("diff", trace, trace)
        assert len(ours) == len(exact) > 20
        for pair in zip(ours, exact):
            expect_bounds(*pair, ("a_p99", "b_p99"))
    Path("budget").write_text("wakeup cyclictest delay max < 4.1ms tid=752\nsoftirq * runtime count < 100 cpu=1\n"
                              "softirq * delay mean < 1s\nsoftirq NET_TX runtime count = 0\n")
    expect(rows("check", "budget", sums, status=3), rows("check", "budget", trace, status=3))
    for choice in ("-k softirq -t 752", "-k task --metric sleep", "--pair sched_waking,sched_switch"):
        expect_in(run(1, "hist", *choice.split(), sums).stderr, "single events")


def net_rx(second: int, lengths: Sequence[int], **losses: int) -> bytes:
    """One interval with runs of these lengths."""
    row = plain.row("run_totals", 0, "softirq", num=3, **sums_of([(second * SECOND, ns) for ns in lengths]))
    return (plain.histograms(row + plain.buckets(lengths)) +
            plain.interval(second * SECOND, (second + 1) * SECOND, row, **losses))


def of_runs(*intervals: bytes, name: str = "test.sums") -> str:
    return save(plain.begin(histograms=True), *intervals, END, name=name)


def verdicts(sums: str, *limits: str) -> list:
    Path("budget").write_text("\n".join(limits))
    done = subprocess.run([ANALYZER, "check", "--csv", "budget", sums], capture_output=True, text=True, timeout=120)
    found = [verdict for verdict, in columns(done.stdout, "verdict")]
    expect(done.returncode, 1 if "error" in found else 3 if "fail" in found else 0)
    return found


def a_limit_between_the_bounds_is_not_judged() -> None:
    sums = of_runs(net_rx(1, [100, 300, 310, 320, 700]))
    signs = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt}
    cases = [(sign, bound) for sign in signs for bound in (255, 256, 257, 310, 510, 511, 512)]
    outcomes = [{signs[sign](value, bound) for value in range(256, 512)} for sign, bound in cases]
    expect(verdicts(sums, *(f"softirq NET_RX runtime p50 {sign} {bound}ns" for sign, bound in cases)),
           ["error" if len(outcome) > 1 else "pass" if True in outcome else "fail" for outcome in outcomes])
    expect(verdicts(sums, *(f"softirq * runtime {exact}" for exact in (
        "max = 700ns", "p99 = 700ns", "p10 = 100ns", "min = 100ns", "mean = 346ns", "count = 5", "rate = 5/s"))),
        ["pass"] * 7)

    expect(verdicts(sums, "softirq * runtime p50 < 400ns"), ["error"])
    expect_in(run(1, "check", "budget", sums).stdout, "shows only that the p50 of NET_RX is from 256 ns to 511 ns")
    expect(verdicts(sums, "softirq * runtime p50 < 1us", "softirq * runtime max < 1us"), ["pass"] * 2)
    expect_in(run(0, "check", "budget", sums).stdout, "256 ns to 511 ns for NET_RX")
    expect(columns(run(0, "check", "--csv", "budget", sums).stdout, "value", "value_low", "bounds"),
           [(511, 256, "value"), (700, 700, "")])


def text_marks_the_bounds() -> None:
    done = run(0, "hist", of_runs(net_rx(1, [100, 300, 310, 320, 700])))
    expect_in(done.stdout, "p50 256 ns to 511 ns   p90 700 ns ")
    expect_in(done.stderr, "known only to lie between two bounds")
    slow, slower, quick = (of_runs(net_rx(1, [1] + [ns] * 200 + [9000]), name=f"{ns}.sums") for ns in (300, 3000, 20))
    for other, change in ((slow, "?"), (slower, ">x4.0"), (quick, "<-87.9%")):
        done = run(0, "diff", slow, other)
        expect_in(done.stdout, " <512 ns ")
        expect(done.stdout.splitlines()[-1].split()[2], change)
        expect_in(done.stderr, "A is a summary, so a p99 with < is an upper bound")


def intervals_add_up_and_can_be_chosen() -> None:
    sums = of_runs(net_rx(1, [100, 110]), net_rx(2, [120, 5 * SECOND]), plain.interval(3 * SECOND, 4 * SECOND))

    def bars(*words: str) -> list:
        found = columns(run(0, "hist", "--csv", *words, sums).stdout, "from_ns", "bucket_count")
        return [bar for bar in found if bar[1]]

    expect(bars(), [(64, 3), (2**32, 1)])
    expect(bars("--time", "2,4"), [(64, 1), (2**32, 1)])
    expect(bars("--interval", "1"), [(64, 2), (64, 1), (2**32, 1)])
    expect(bars("-C", "1"), [])


def what_the_sums_lack_cannot_pass() -> None:
    expect(verdicts(of_runs(net_rx(1, [5], overflows=2, misses=1)), "lost = 0", "lost = 3"), ["fail", "pass"])
    expect(verdicts(of_runs(net_rx(1, [5])), "lost = 0", "task * delay max < 1s"), ["pass", "error"])

    def waits(tag: int, **sums: int) -> bytes:
        return plain.row("waits", 0, "task", tid=7, comm="loop", tag=tag, **sums)

    done = b"".join(waits(tag, **sums_of([(0, 50)])) + plain.buckets([50]) for tag in (0, 2))
    starved = waits(1, incomplete=1, first_ns=SECOND) + plain.buckets([])
    sums = save(plain.begin(SOFTIRQ_EVENTS + TASK_EVENTS, histograms=True), plain.histograms(done + starved),
                plain.interval(0, 3 * SECOND), END)
    expect(verdicts(sums, "task loop delay max < 1s", "task loop delay max < 3s", "wakeup loop delay max < 1s"),
           ["fail", "pass", "pass"])
    expect_in(run(3, "check", "budget", sums).stdout, "at least 2.000 s")
    expect(columns(run(0, "hist", "--csv", "-t", "7", "--interval", "3", sums).stdout, "count"), [(1,)])


def a_released_summary_says_what_it_lacks() -> None:
    expect_in(run(1, "hist", RELEASED).stderr, "this summary has no histograms")
    expect(verdicts(RELEASED, "softirq TIMER runtime count = 16", "softirq TIMER runtime max < 14ms",
                    "softirq TIMER runtime p50 < 15ms", "softirq TIMER runtime p50 < 1ms", "wakeup * delay max < 1s"),
           ["pass", "fail", "pass", "error", "error"])
    done = run(0, "diff", RELEASED, f"{SOURCE}/samples/x86-kwork.perf.data")
    expect_in(done.stdout, "softirq TIMER")
    expect_in(done.stderr, "this summary has no histograms")
    # A copy of the released report would take a bound for a value.
    copy = f"{SOURCE}/tests/compat/0.1-queries/check.sql"
    expect_in(run(1, "check", "--query-file", copy, "budget", RELEASED).stderr, "summary")


def damage_is_named() -> None:
    row = plain.row("run_totals", 0, "softirq", num=3, **sums_of([(0, 10), (0, 20), (0, 90)]))
    good = row + plain.buckets([10, 20, 90])
    expect_in(run(1, "hist", of_runs(plain.histograms(good[:-1]), plain.interval(0, 9))).stderr, "a row is cut short")
    sums = of_runs(plain.histograms(row + plain.buckets([10, 90])), plain.interval(0, 9))
    expect_in(run(0, "hist", sums).stderr, "does not give the bucket of 3 values")
    expect(verdicts(sums, "softirq * runtime p50 < 50ns"), ["error"])

    chance = random.Random(1)
    for _ in range(40):
        body = bytearray(plain.pack(good * 2))
        body[chance.randrange(len(body))] = chance.choice((0, 1, 0x3f, 0x80, 0xff))
        done = subprocess.run([ANALYZER, "hist", of_runs(record(50, 0, bytes(body)), plain.interval(0, 9))],
                              capture_output=True, timeout=60)
        assert done.returncode in (0, 1) and b"Sanitizer" not in done.stderr, (body.hex(), done)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    agrees_with_the_trace()
    a_limit_between_the_bounds_is_not_judged()
    text_marks_the_bounds()
    intervals_add_up_and_can_be_chosen()
    what_the_sums_lack_cannot_pass()
    a_released_summary_says_what_it_lacks()
    damage_is_named()
