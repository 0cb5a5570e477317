"""-b and --live, with a script in the recorder's place that plays a prepared journal."""
import json
import os
import re
import shutil
import signal
import struct
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Callable

from journals import (ANALYZER, BUILD, END, OF_FTRACE, SECOND, Summary, checkpoint, columns, expect, expect_in,
                      header, record, run)

# The analyzer prefers the recorder beside it, so a copy of it runs this one.
PLAYER = """#!/bin/sh
echo "$*" >arguments
trap 'cat last; echo stopped >stopped; exit 0' TERM
cat first
[ ! -e waits ] || for _ in $(seq 1200); do sleep 0.1; done
cat last
exit "$(cat status)"
"""
MS = SECOND // 1000
sums = Summary()
FIRST = sums.begin() + sums.interval(SECOND, 2 * SECOND, sums.net_rx(SECOND, 5, 100)) + record(1)
LAST = (sums.interval(2 * SECOND, 3 * SECOND) +
        sums.interval(3 * SECOND, 3500 * MS, sums.net_rx(3 * SECOND, 2, 300, cpu=1)) + END)


def prepare(first: bytes, last: bytes = b"", status: int = 0, waits: bool = False) -> None:
    for name in ("arguments", "stopped", "waits"):
        Path(name).unlink(missing_ok=True)
    Path("first").write_bytes(first)
    Path("last").write_bytes(last)
    Path("status").write_text(str(status))
    if waits:
        Path("waits").touch()


def live(status: int, command: str) -> subprocess.CompletedProcess:
    return run(status, *command.split(), program="./kwork-analyze")


def wait_for(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def asks_for_what_the_report_needs() -> None:
    for command, arguments in {
        "report -b": "-k irq?,softirq?,workqueue? -b --no-histograms",
        "--live -k softirq,timer -d 1.5": "-k softirq?,timer? -e sched:sched_switch --duration=1500000000ns",
        "latency -b --interval 2": "-k softirq?,workqueue? -b --no-histograms --interval=2000000000ns",
        "top -b": "-k sched,irq?,softirq?,vector? -b --no-histograms",
        "hcall -b -i 1": "-k hcall -b --no-histograms --interval=1000000000ns",
        "hist -b": "-k irq?,softirq?,workqueue? -b",
        "hist -b -t 7": "-k sched? -b",
        "hist -b -k hcall,timer": "-k hcall?,timer? -b",
    }.items():
        prepare(b"", status=1)
        expect(live(1, command).stderr, "kwork-analyze: error: kwork-record failed\n")
        expect(Path("arguments").read_text(), f"-q -o - {arguments}\n")


def wrong_usage_starts_nothing() -> None:
    prepare(FIRST, LAST)
    for command, message in {
        "report -b first": "read no file", "-b --time 1,2": "no --time", "-b --live": "not both",
        "-b -s nonsense": "nonsense", "-b --interval 1ms": "the shortest is 10ms", "timehist -b": "takes no -b",
        "top -d 1 first": "-d needs -b or --live", "-b -D": "need a recording",
        "report -b -k syscall": "-b cannot sum syscall", "hist -b -k irq,block": "-b cannot sum block",
    }.items():
        expect_in(live(2, command).stderr, message)
    assert not Path("arguments").exists()


def sums_by_interval() -> None:
    prepare(FIRST, LAST)
    Path("whole.sums").write_bytes(FIRST + LAST)
    expect(live(0, "report -b -S -s count").stdout, run(0, "report", "-S", "-s", "count", "whole.sums").stdout)
    wanted = ("cpu", "count", "start_ns", "end_ns")
    rows = [(0, 5, SECOND, 2 * SECOND), (1, 2, 3 * SECOND, 3500 * MS)]
    expect(columns(live(0, "-b --interval 1 --csv").stdout, *wanted), rows)
    expect(columns(live(0, "-b --interval 1 --csv -C 1").stdout, *wanted), rows[1:])
    live(0, "-b --interval 1 --json -o out.json")
    expect([tuple(row[name] for name in wanted) for row in json.loads(Path("out.json").read_text())], rows)


def hcalls_as_ppchcalls_prints_them() -> None:
    def calls(opcode: int, count: int) -> bytes:
        return sums.row("hcall_totals", 0, "hcall", num=opcode, tid=9, pid=9, comm="yes", tag=0, count=count,
                        total_ns=count)

    prepare(sums.begin(["powerpc:hcall_entry", "powerpc:hcall_exit"]) +
            sums.interval(0, SECOND, calls(108, 4) + calls(100, 6)) + sums.interval(SECOND, 2 * SECOND) + END)
    head = "[time]\nPPC HCALL                                        COUNT\n"
    expect(re.sub(r"\d\d:\d\d:\d\d", "time", live(0, "hcall -b --hcall H_IPI -i 1 -d 2").stdout),
           f"{head}H_IPI                                                4\n\n{head}\n")
    expect(columns(live(0, "hcall -b -P -i 1 --csv").stdout, "comm", "count", "start_ns"), [("yes", 10, 0)])


def ftrace_journal(*saves: tuple) -> bytes:
    """Each save is a time and NET_RX's events since the one before, as (time, raise|entry|exit)."""
    script = "".join(f"1 cpu=0 softirq_{name} vec=3\n" for name in ("raise", "entry", "exit"))
    subprocess.run([f"{BUILD}/tests/mktrace", "--compress", "none", "-o", "formats.dat"], input=script, text=True,
                   check=True)
    data = Path("formats.dat").read_bytes()
    ids = {name.decode(): int(number) for name, number in re.findall(rb"name: softirq_(\w+)\nID: (\d+)", data)}
    journal = header(OF_FTRACE) + record(16, 1, b"mono\0")
    at = data.index(b"none\0") + len(b"none\0\0") + 8
    while at < len(data):
        section, size = struct.unpack_from("<H6xQ", data, at)
        if 16 <= section <= 18:
            journal += record(17, section, data[at + 16:at + 16 + size])
        at += 16 + size
    for now, *events in saves:
        for stamp, name in events:
            journal += record(20, 0, struct.pack("<QQIHHiI", stamp, 16, 3, ids[name], 0, 0, 3).ljust(4096, b"\0"))
        journal += checkpoint(10 * SECOND, now)
    return journal + END


def events_by_interval() -> None:
    def at(ms: int, name: str) -> tuple:
        return 10 * SECOND + ms * MS, name

    prepare(ftrace_journal(
        (10500 * MS,),
        (11001 * MS, at(600, "raise"), at(601, "entry"), at(603, "exit"), at(990, "raise"), at(995, "entry")),
        (11500 * MS, at(1005, "exit")),
        (12100 * MS, at(1980, "raise"), at(2010, "entry"), at(2014, "exit")),
        (14200 * MS, at(4100, "entry"), at(4107, "exit"))))
    wanted = ("start_ns", "count", "total_ns")
    # What crosses an edge counts once, where it ends.
    expect(columns(live(0, "report --live --interval 1 --csv").stdout, *wanted),
           [(10 * SECOND, 1, 2 * MS), (11 * SECOND, 1, 10 * MS), (12 * SECOND, 1, 4 * MS), (14 * SECOND, 1, 7 * MS)])
    expect(columns(live(0, "latency --live --interval 1 --csv").stdout, *wanted),
           [(10 * SECOND, 2, 6 * MS), (12 * SECOND, 1, 30 * MS)])
    expect(live(0, "report --live --interval 1 -d 4").stdout.count("Kwork Name"), 4)
    # The recorder falls back by itself, so -b may get events too.
    expect(columns(live(0, "report -b --csv").stdout, "count", "total_ns"), [(4, 23 * MS)])


def signals_reach_the_recorder() -> None:
    for number in (signal.SIGINT, signal.SIGKILL):
        prepare(FIRST, LAST if number == signal.SIGINT else b"", waits=True)
        with subprocess.Popen(["./kwork-analyze", "-b", "--csv"], stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              text=True) as analyzer:
            expect_in(analyzer.stderr.readline(), "summing with BPF; stop with Ctrl-C")
            analyzer.send_signal(number)
            wait_for(Path("stopped").exists)
            if number == signal.SIGINT:
                expect((columns(analyzer.stdout.read(), "count"), analyzer.wait()), ([(2,), (5,)], 0))


def failures_are_not_hidden() -> None:
    prepare(FIRST, LAST, waits=True)
    expect_in(live(1, "latency -b -k irq").stderr, "it has no delay")
    assert Path("stopped").exists()
    prepare(FIRST)
    done = live(1, "-b --csv")
    expect(columns(done.stdout, "count"), [(5,)])
    expect_in(done.stderr, "kwork-record ended before its recording did")
    prepare(b"this is not what a recorder writes")
    expect_in(live(1, "-b").stderr, "not a journal")


with tempfile.TemporaryDirectory(dir=BUILD) as folder:
    os.chdir(folder)
    shutil.copy(ANALYZER, ".")
    Path("kwork-record").write_text(PLAYER)
    Path("kwork-record").chmod(0o755)
    asks_for_what_the_report_needs()
    wrong_usage_starts_nothing()
    sums_by_interval()
    hcalls_as_ppchcalls_prints_them()
    events_by_interval()
    signals_reach_the_recorder()
    failures_are_not_hidden()
