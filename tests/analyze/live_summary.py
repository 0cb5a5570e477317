"""A saved summary gives the reports that its events would, and refuses what needs the events."""
import os
import random
import sqlite3
import subprocess
import tempfile
from pathlib import Path

from journals import ANALYZER, END, SECOND, SUMS, TABLES, Summary, columns, expect, expect_in, record, run

SAMPLES = f"{os.environ['top_srcdir']}/samples"


def save(*parts: bytes) -> str:
    Path("test.sums").write_bytes(b"".join(parts))
    return "test.sums"


def summarize(trace: str, writer: Summary) -> str:
    """The sums of a real trace, as the recorder would have saved them."""
    run(0, "import", trace, "-o", "trace.db")
    db = sqlite3.connect("trace.db")
    meta = dict(db.execute("SELECT key, value FROM meta"))
    rows = b"".join(
        writer.row(table, *row[:9], **dict(zip(SUMS, row[9:])))
        for table in TABLES for row in db.execute(f"""
            SELECT cpu, class, name, num, address, tid, pid, coalesce(task, 0), comm, {", ".join(SUMS)}
            FROM {table} JOIN sources ON sources.id = source LEFT JOIN tasks ON tasks.id = task
            ORDER BY task"""))
    events = [event for event, in db.execute("SELECT event FROM event_types")]
    cpus, = db.execute("SELECT count(*) FROM cpus").fetchone()
    db.close()
    return save(writer.begin(events, cpus, True), writer.interval(meta["first_ns"], meta["last_ns"], rows), END)


def same_reports_as_the_trace() -> None:
    work = ["report -S", "report -k all -s max --csv", "report -n NET_RX -C 1 --json", "latency -S",
            "latency --raise last -s count --csv", "top", "top --per-cpu -C 0 --csv"]
    hcalls = ["hcall -L", "hcall -P -T 3", "hcall --hcall H_EOI -L --json", "hcall -x --csv"]
    for sample, writer, commands in (("x86-kwork.perf.data", Summary("<"), work),
                                     ("ppc64le-hcall.trace.dat", Summary(">", compressed=True), hcalls)):
        trace = f"{SAMPLES}/{sample}"
        sums = summarize(trace, writer)
        for command in commands:
            expect(run(0, *command.split(), sums).stdout, run(0, *command.split(), trace).stdout)


plain = Summary()
THREE_SECONDS = (plain.begin(),
                 plain.interval(10 * SECOND, 11 * SECOND, plain.net_rx(10 * SECOND, 5, 100)),
                 plain.interval(11 * SECOND, 12 * SECOND, plain.net_rx(11 * SECOND, 2, 900)),
                 plain.interval(12 * SECOND, 13 * SECOND, plain.net_rx(12 * SECOND, 1, 900)), END)


def intervals_add_up() -> None:
    sums, wanted = save(*THREE_SECONDS), ("name", "count", "total_ns", "max_ns", "max_start_ns")
    expect(columns(run(0, "--csv", sums).stdout, *wanted), [("NET_RX", 8, 3200, 900, 11 * SECOND)])
    done = run(0, "--csv", "--time", "10,11", sums)
    expect((columns(done.stdout, "count"), done.stderr), ([(5,)], ""))
    done = run(0, "--csv", "--time", "10.5,", sums)
    expect(columns(done.stdout, "count"), [(3,)])
    expect_in(done.stderr, "--time cuts 1 of the summary's intervals")
    expect_in(run(1, "--time", "10.2,10.8", sums).stderr,
              "no whole interval of the summary, which spans 10.000000000,13.000000000")


def intervals_are_grouped() -> None:
    """The stored intervals are uneven, and the third is empty."""
    edges = [10_000, 11_010, 11_990, 13_020, 14_030, 14_500]
    times = [(start * 10**6, end * 10**6) for start, end in zip(edges, edges[1:])]
    for writer in plain, Summary(">", compressed=True):
        sums = save(writer.begin(), *(writer.interval(start, end, writer.net_rx(start, count, 100) if count else b"")
                                      for (start, end), count in zip(times, (1, 2, 0, 4, 8))), END)

        def windows(*words: str) -> list[tuple]:
            rows = columns(run(0, "--csv", *words, sums).stdout, "start_ns", "end_ns", "count")
            return [(start // 10**6, end // 10**6, count) for start, end, count in rows]

        expect(windows("--interval", "2"), [(10_000, 11_990, 3), (11_990, 14_030, 4), (14_030, 14_500, 8)])
        expect(windows("--interval", "1", "--time", "+1,+3.1"), [(11_010, 11_990, 2), (13_020, 14_030, 4)])
        expect(windows("--interval", "1h"), [(10_000, 14_500, 15)])
        expect_in(run(0, "--interval", "100ms", sums).stderr, "up to 1.030 s long, and cannot be split")


def a_reused_tid_is_a_new_task() -> None:
    def ran(life: int, comm: str, ns: int) -> bytes:
        return plain.row("timeline_totals", 0, "task", tid=7, pid=7, life=life, comm=comm, tag=0, total_ns=ns)

    sums = save(plain.begin(cpus=1, timeline=True), plain.interval(0, 1000, ran(0, "sh", 1000)),
                plain.interval(1000, 2000, ran(1, "cc", 600) + ran(0, "make", 400)), END)
    expect(columns(run(0, "top", "--csv", sums).stdout, "tid", "comm", "runtime_ns", "cpu_percent"),
           [(7, "make", 1400, 70), (7, "cc", 600, 30)])


def what_is_missing_is_said() -> None:
    sums = save(plain.begin(), plain.interval(0, 9, overflows=4), plain.interval(9, 20, overflows=3, misses=2), END)
    done = run(0, sums)
    expect_in(done.stderr, "warning: 7 events found a BPF map full")
    expect_in(done.stderr, "warning: 2 events are not in the sums")
    expect_in(run(1, "top", sums).stderr, "-k sched")
    expect_in(run(1, "report", "-k", "workqueue", sums).stderr, "-k workqueue")


def single_events_are_refused() -> None:
    sums = save(*THREE_SECONDS)
    for command in (["timehist"], ["switches"], ["sched-latency"], ["explain"], ["script"], ["events"],
                    ["hcall", "--interval", "1"], ["sql", "SELECT * FROM kwork"], ["convert", "-o", "out.dat"]):
        done = run(1, *command, sums)
        expect_in(done.stderr, "This needs single events: record without -b")
        expect(done.stdout, "")
    expect_in(run(1, "import", sums, "-o", "sums.db").stderr, "is a summary")
    expect(columns(run(0, "sql", "--csv", "SELECT sum(count) AS n FROM run_totals", sums).stdout, "n"), [(8,)])
    info = run(0, "info", sums).stdout
    expect_in(info, "can answer      report, latency, diff, check\n")
    assert "\nevents " not in info, info


def damage_is_named() -> None:
    whole = b"".join(THREE_SECONDS)
    done = run(0, "--csv", save(whole[:-len(END) - 1]))
    expect(columns(done.stdout, "count"), [(7,)])
    expect_in(done.stderr, "the recording did not finish")
    run(1, "--strict", "test.sums")

    good = plain.net_rx(0, 1, 1)
    for message, parts in {
        "a row is cut short": [plain.interval(0, 9, good[:-1])],
        "a row is out of range": [plain.interval(0, 9, plain.net_rx(0, -1, 1))],
        "its times are out of order": [plain.interval(5, 9), plain.interval(8, 12)],
        "unknown class 'fiq'": [plain.interval(0, 9, plain.row("run_totals", 0, "fiq"))],
    }.items():
        expect_in(run(1, save(plain.begin(), *parts, END)).stderr, message)
    expect_in(run(1, save(plain.begin(cpus=2**31), END)).stderr, "2147483648 CPUs")

    # With sound checksums, so that the damage gets as far as the rows.
    chance = random.Random(1)
    for _ in range(40):
        body = bytearray(plain.interval(0, 9, good * 2)[16:])
        body[chance.randrange(len(body))] = chance.choice((0, 1, 0x7f, 0x80, 0xff))
        status = subprocess.run([ANALYZER, "-S", save(plain.begin(), record(49, 0, bytes(body)), END)],
                                capture_output=True, timeout=60)
        assert status.returncode in (0, 1) and b"Sanitizer" not in status.stderr, (body.hex(), status)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    same_reports_as_the_trace()
    intervals_add_up()
    intervals_are_grouped()
    a_reused_tid_is_a_new_task()
    what_is_missing_is_said()
    single_events_are_refused()
    damage_is_named()
