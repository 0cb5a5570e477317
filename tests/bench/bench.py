#!/usr/bin/env python3
"""Time kwork-analyze and its peers in turn on the same files, and check that their results agree.

The folder holds bench.perf.data and bench.trace.dat. With none, both are generated.
Exits 1 if results differ. A missed target is printed, and is no failure.
"""
import argparse
import collections
import csv
import io
import os
import pathlib
import re
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

Command = list[str]
MOST_MEGABYTES = 128
DUCKDB_PATIENCE = 20  # seconds
TIMED_OUT = 124
TASK_JOBS = "critical-path -t TID", "critical-path -t TID --steps", "states", "interruptions", "explain --top 200"
QUESTIONS = pathlib.Path(__file__).with_name("questions.sql")
QUESTION_VALUES = """SELECT (SELECT tid FROM slices WHERE tid > 0 GROUP BY tid ORDER BY count(*) DESC, tid) AS tid,
    (SELECT sum(value) / 2 FROM meta WHERE key IN ('first_ns', 'last_ns')) AS middle"""


@dataclass
class Timing:
    seconds: float
    megabytes: float
    cpu_seconds: float


def cpu_time_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: Command) -> Timing:
    """GNU time gives the memory, since a child of this script would count Python's own."""
    with tempfile.NamedTemporaryFile("r") as report:
        start, cpu_start = time.perf_counter(), cpu_time_of_children()
        subprocess.run(["time", "-f", "%M", "-o", report.name, *command], check=True, stdin=subprocess.DEVNULL,
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return Timing(time.perf_counter() - start, int(report.read()) / 1024, cpu_time_of_children() - cpu_start)


def in_turn(commands: list[Command], runs: int) -> list[Timing]:
    """The median time and the highest memory of each, after one run that warms the cache."""
    rounds = [[measure(command) for command in commands] for _ in range(runs + 1)][1:]
    return [Timing(statistics.median(t.seconds for t in timings), max(t.megabytes for t in timings),
                   statistics.median(t.cpu_seconds for t in timings))
            for timings in zip(*rounds)]


def output(command: Command) -> str:
    return subprocess.run(command, check=True, capture_output=True, stdin=subprocess.DEVNULL).stdout.decode(
        errors="replace")


def verdict(holds: bool) -> str:
    return "ok" if holds else "MISSED"


def switch_line(time: int, prev: int, state: int, next_tid: int) -> str:
    return (f"{time} cpu=0 sched_switch prev_comm=t prev_pid={prev} prev_prio=120 prev_state={state} "
            f"next_comm=t next_pid={next_tid} next_prio=120")


def chain_of(tasks: int) -> Iterator[str]:
    """A script for mktrace in which all tasks go to sleep, and then each wakes the next."""
    for tid in range(tasks, 1, -1):
        yield switch_line(1000 * (tasks - tid + 1), tid, 1, tid - 1)
    for tid in range(1, tasks):
        time = 1000 * (3 * tasks + tid)
        yield f"{time} cpu=0 sched_waking comm=t pid={tid + 1} prio=120"
        yield switch_line(time + 500, tid, 1, tid + 1)


def run_queue_of(tasks: int) -> Iterator[str]:
    """A script in which all tasks take ten turns on one CPU."""
    for turn in range(10 * tasks):
        yield switch_line(10_000 * (turn + 1), turn % tasks + 1, 0, (turn + 1) % tasks + 1)


def quota_of(periods: int) -> Iterator[str]:
    """A script in which one task is throttled for most of each period."""
    yield from ("symbol 0x1000 sched_cfs_period_timer", "symbol 0x2000 end")
    for start in range(10**8, (periods + 1) * 10**8, 10**8):
        yield switch_line(start, 0, 0, 1)
        yield switch_line(start + 10**7, 1, 0, 0)
        yield f"{start + 99 * 10**6} cpu=0 hrtimer_expire_entry hrtimer=1 function=0x1000"
        yield f"{start + 99 * 10**6 + 10} cpu=0 hrtimer_expire_exit hrtimer=1"


class Bench:
    def __init__(self, arguments: argparse.Namespace, scratch: pathlib.Path) -> None:
        self.build = pathlib.Path(arguments.build).resolve()
        self.ours = [str(self.build / "kwork-analyze")]
        self.perf = shlex.split(arguments.perf)
        self.trace_cmd = shlex.split(arguments.trace_cmd)
        self.duckdb = shlex.split(arguments.duckdb)
        self.runs = arguments.runs
        self.scratch = scratch
        self.database = str(scratch / "bench.db")
        self.agrees = True

    def generate(self, name: str, events: int, cpus: int) -> str:
        path = str(self.scratch / name)
        with subprocess.Popen([self.build / "tests/generate", str(events), str(cpus)], stdout=subprocess.PIPE) as text:
            subprocess.run([self.build / "tests/mktrace", "-o", path], stdin=text.stdout, check=True)
        return path

    def rows(self, *words: str) -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(output([*self.ours, *words, "--csv"]))))

    def info(self, trace: str) -> dict[str, str]:
        return {row["key"]: row["value"] for row in self.rows("info", trace)}

    def expect_same(self, what: str, ours: object, theirs: object) -> None:
        same = bool(ours) and ours == theirs
        self.agrees &= same
        print(f"{what}: {'the same' if same else 'DIFFERENT'}")

    def compare_with_perf(self, trace: str) -> None:
        """Work items are left out, and delays run from the last raise: docs/from-perf.md says why."""
        def lines(command: Command) -> list[str]:
            return sorted(line for line in output(command).splitlines() if re.search(r"^ (?!.*\(w\)).*:\d+ ", line))

        for report, *options in (["report"], ["latency", "--raise", "last"], ["timehist", "--raise", "last"]):
            self.expect_same(f"irq and softirq lines of {report} and perf kwork {report}",
                             lines([*self.ours, report, *options, trace]),
                             lines([*self.perf, "kwork", report, "-f", "-i", trace]))
        theirs = output([*self.perf, "sched", "timehist", "-f", "-i", trace])
        # perf prints an event that reached the file late out of order.
        self.expect_same("times and CPUs of sched-timehist and perf sched timehist",
                         *(sorted(re.findall(r"(?m)^ *(\d+\.\d+ \[\d+\])", text))
                           for text in (output([*self.ours, "sched-timehist", trace]), theirs)))

    def compare_with_trace_cmd(self, trace: str) -> None:
        theirs = collections.Counter(re.findall(r"(?m)\d: (\w+): ", output([*self.trace_cmd, "report", "-i", trace])))
        ours = {row["event"].split(":")[-1]: int(row["count"]) for row in self.rows("events", trace)}
        self.expect_same("event counts and those of trace-cmd report", ours, dict(theirs))

    def race(self, job: str, ours: Command, peer: Command, events: int, target: int) -> None:
        us, them = in_turn([[*self.ours, *ours], peer], self.runs)
        ratio = them.seconds / us.seconds
        print(f"{job:28} {us.seconds:7.3f} {them.seconds:7.3f} {ratio:7.1f} {target:6} "
              f"{events / us.seconds / 1e6:10.1f} {us.megabytes:7.0f} {them.megabytes:7.0f}  "
              f"{verdict(ratio >= target and us.megabytes <= MOST_MEGABYTES)}", flush=True)

    def race_all(self, perf_data: str, trace_dat: str) -> None:
        facts = self.info(perf_data)
        events, first, span = int(facts["events"]), int(facts["first_ns"]), int(facts["span_ns"])
        dat_events = int(self.info(trace_dat)["events"])
        print(f"\n{events} events in perf.data, {dat_events} in trace.dat; medians of {self.runs} runs\n")
        print(f"{'job':28}  ours s  peer s   ratio target  M events/s  our MB peer MB")
        for job, target in (("report", 5), ("latency", 5), ("timehist", 3), ("top", 3)):
            self.race(job, [job, perf_data], [*self.perf, "kwork", job, "-f", "-i", perf_data], events, target)
        for job in ("latency", "timehist"):
            self.race(f"sched-{job}", [f"sched-{job}", perf_data], [*self.perf, "sched", job, "-f", "-i", perf_data],
                      events, 3)
        self.race("report, trace.dat", ["report", trace_dat], [*self.trace_cmd, "report", "--profile", "-i", trace_dat],
                  dat_events, 4)
        self.race("import", ["import", perf_data, "-o", self.database], [*self.perf, "script", "-f", "-i", perf_data],
                  events, 3)
        for start, end in ((0.005, 0.995), (0.3, 0.7), (0.5, 0.501)):
            window = ["--time", f"{(first + start * span) / 1e9:.6f},{(first + end * span) / 1e9:.6f}"]
            self.race(f"report --time, {end - start:.1%} of db", ["report", *window, self.database],
                      [*self.perf, "kwork", "report", *window, "-f", "-i", perf_data], events, 50)
        # The last window is the narrowest.
        for job in (["timehist"], ["switches"], ["script"], ["sql", "SELECT * FROM timeline"]):
            self.race(f"{job[0]} --time, 0.1% of db", [*job, *window, self.database],
                      [*self.perf, "kwork", "timehist", *window, "-f", "-i", perf_data], events, 30)
        share = os.path.getsize(self.database) / os.path.getsize(perf_data)
        print(f"\ndatabase size: {share:.2f} of the perf.data's  {verdict(share <= 1)}")

    def duckdb_on_export(self) -> Command:
        """DuckDB gets the exported tables in a file of its own, so that it parses no CSV while it is timed."""
        folder, duck = self.scratch / "export", [*self.duckdb, "-csv", str(self.scratch / "bench.duckdb")]
        output([*self.ours, "export", self.database, "-o", str(folder)])
        copies = [f"COPY {path.stem} FROM '{path}' (HEADER)" for path in folder.glob("*.csv")
                  if re.search(rf"\b{path.stem}\b", QUESTIONS.read_text())]
        output([*duck, "-c", (folder / "schema.sql").read_text() + ";".join(copies)])
        return [*duck, "-readonly", "-c"]

    def ask(self, perf_data: str) -> None:
        importing = in_turn([[*self.ours, "import", perf_data, "-o", self.database]], 1)[0].seconds
        values = self.rows("sql", self.database, QUESTION_VALUES)[0]
        duck = self.duckdb_on_export() if shutil.which(self.duckdb[0]) else None
        print(f"\n{'question':32}  ours s of import  our MB DuckDB s")
        for name, sql in re.findall(r"(?ms)^-- name: ([^\n]+)\n(.*?);$", QUESTIONS.read_text()):
            sql = re.sub(r":(tid|middle)", lambda match: values[match[1]], sql)
            ours = [*self.ours, "sql", "--csv", self.database, sql]
            us = in_turn([ours], self.runs)[0]
            print(f"{name:32} {us.seconds:7.3f} {us.seconds / importing:9.2f} {us.megabytes:7.0f} "
                  f"{self.ask_duckdb([*duck, sql], ours) if duck else 'absent':>8}  "
                  f"{verdict(us.seconds <= 2 * importing)}", flush=True)

    def ask_duckdb(self, theirs: Command, ours: Command) -> str:
        def cells(command: Command) -> list[list[str]]:
            return [["" if cell == "NULL" else cell for cell in row]
                    for row in csv.reader(io.StringIO(output(command)))][1:]

        try:
            same = cells(["timeout", str(DUCKDB_PATIENCE), *theirs]) == cells(ours)
        except subprocess.CalledProcessError as error:
            return f"over {DUCKDB_PATIENCE}" if error.returncode == TIMED_OUT else "failed"
        self.agrees &= same
        return f"{measure(theirs).seconds:.3f}" if same else "DIFFERENT"

    def scale(self, events: int) -> None:
        traces = [self.generate("small.data", events, 4), self.generate("large.data", 10 * events, 4),
                  self.generate("wide.data", events, 512)]
        print(f"\n{events} generated events on 4 CPUs, against ten times the events and against 512 CPUs\n")
        for job in (["report"], ["top"], ["timehist"], ["import", "-o", self.database]):
            small, large, wide = in_turn([[*self.ours, *job, trace] for trace in traces], min(self.runs, 3))
            growth, width = large.seconds / small.seconds, wide.seconds / small.seconds
            memory = max(large.megabytes, wide.megabytes)
            print(f"{job[0]:9} {small.seconds:6.3f} s; ten times the events: {growth:4.1f} times; 512 CPUs: "
                  f"{width:3.1f} times; at most {memory:.0f} MB  "
                  f"{verdict(growth <= 11 and width <= 2 and memory <= MOST_MEGABYTES)}", flush=True)

    def scale_tasks(self, shape: str, script: Callable[[int], Iterator[str]], size: int) -> None:
        """The path is that of the task with the highest tid, which ends a chain."""
        traces = [str(self.scratch / name) for name in ("small.dat", "large.dat")]
        for trace, count in zip(traces, (size, 10 * size)):
            subprocess.run([self.build / "tests/mktrace", "-o", trace], input="\n".join(script(count)).encode(),
                           check=True)
        tids = [self.rows("sql", trace, "SELECT max(tid) AS tid FROM tasks")[0]["tid"] for trace in traces]
        print(f"\n{shape.format(size)}, against ten times as many; CPU time\n")
        for job in TASK_JOBS:
            small, large = in_turn([[*self.ours, *job.replace("TID", tid).split(), trace]
                                    for tid, trace in zip(tids, traces)], min(self.runs, 3))
            growth = large.cpu_seconds / small.cpu_seconds
            print(f"{job:29} {small.cpu_seconds:6.3f} s; ten times as many: {growth:4.1f} times, "
                  f"{large.megabytes:.0f} MB  {verdict(growth <= 13)}", flush=True)

    def follow_path(self, perf_data: str) -> None:
        """The path is that of the task with the most switches, over the second in the middle of the trace."""
        importing = [*self.ours, "import", perf_data, "-o", self.database]
        output(importing)
        values = self.rows("sql", self.database, QUESTION_VALUES)[0]
        start = int(values["middle"]) / 1e9 - 0.5
        path, load = in_turn([[*self.ours, "critical-path", "-t", values["tid"], "--time",
                               f"{start:.6f},{start + 1:.6f}", self.database], importing], self.runs)
        print(f"\ncritical-path over one second of the database: {path.cpu_seconds:.3f} s of CPU time, "
              f"{path.cpu_seconds / load.cpu_seconds:.2f} of the import's  "
              f"{verdict(path.cpu_seconds < load.cpu_seconds)}", flush=True)

    def start_up(self) -> None:
        samples = sorted((pathlib.Path(__file__).parents[2] / "samples").glob("*.trace.dat"))
        slowest = max(t.seconds for t in in_turn([[*self.ours, "report", str(path)] for path in samples], self.runs))
        print(f"start-up: {slowest * 1000:.0f} ms for the slowest sample, symbols included  {verdict(slowest < 0.05)}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", default=".", help="the folder with kwork-analyze")
    parser.add_argument("--traces", default="", help="the folder of traces")
    parser.add_argument("--perf", default="perf", help="the command for perf, 6.7 or later")
    parser.add_argument("--trace-cmd", default="trace-cmd")
    parser.add_argument("--duckdb", default="duckdb", help="if it is absent, the questions have no peer")
    parser.add_argument("--events", type=int, default=6_000_000, help="the size of generated traces")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--parts", default="agree,race,ask,scale,paths", help="which of these to run")
    arguments = parser.parse_args()
    parts = arguments.parts.split(",")

    with tempfile.TemporaryDirectory(dir=os.environ.get("TMPDIR", "/var/tmp")) as scratch:
        bench = Bench(arguments, pathlib.Path(scratch))
        folder = arguments.traces
        traces = [os.path.join(folder, name) if folder else bench.generate(name, arguments.events, 4)
                  for name in ("bench.perf.data", "bench.trace.dat")]
        if "agree" in parts:
            bench.compare_with_perf(traces[0])
            bench.compare_with_trace_cmd(traces[1])
        if "race" in parts:
            bench.race_all(*traces)
            bench.start_up()
        if "ask" in parts:
            bench.ask(traces[0])
        if "scale" in parts:
            bench.scale(arguments.events)
        if "paths" in parts:
            bench.follow_path(traces[0])
            bench.scale_tasks("a chain of {} tasks", chain_of, 10_000)
            bench.scale_tasks("a run queue of {} tasks", run_queue_of, 5_000)
            bench.scale_tasks("{} periods of a CPU quota", quota_of, 2_000)
        return 0 if bench.agrees else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")
