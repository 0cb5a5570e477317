"""What every part of the benchmark shares: running commands in turn, and making traces."""
import argparse
import csv
import io
import pathlib
import resource
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass

Command = list[str]
MOST_MEGABYTES = 128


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
    # To free the blocks of the last run's output is not part of this one's job.
    if "import" in command:
        pathlib.Path(command[command.index("-o") + 1]).unlink(missing_ok=True)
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

    def make_trace(self, name: str, script: Iterable[str]) -> str:
        path = str(self.scratch / name)
        subprocess.run([self.build / "tests/mktrace", "-o", path], input="\n".join(script).encode(), check=True)
        return path

    def rows(self, *words: str) -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(output([*self.ours, *words, "--csv"]))))

    def info(self, trace: str) -> dict[str, str]:
        return {row["key"]: row["value"] for row in self.rows("info", trace)}

    def expect_same(self, what: str, ours: object, theirs: object) -> None:
        same = bool(ours) and ours == theirs
        self.agrees &= same
        print(f"{what}: {'the same' if same else 'DIFFERENT'}")
