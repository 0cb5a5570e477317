#!/usr/bin/env python3
"""Time kwork-analyze and its peers in turn on the same files, and check that their results agree.

The folder holds bench.perf.data and bench.trace.dat. With none, both are generated.
Exits 1 if results differ. A missed target is printed, and is no failure.
"""
import argparse
import os
import pathlib
import subprocess
import sys
import tempfile

from growth import growth
from harness import Bench
from paths import paths
from questions import ask
from race import compare_with_perf, compare_with_trace_cmd, race_all, start_up, without_copies
from scale import scale


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", default=".", help="the folder with kwork-analyze")
    parser.add_argument("--traces", default="", help="the folder of traces")
    parser.add_argument("--perf", default="perf", help="the command for perf, 6.7 or later")
    parser.add_argument("--trace-cmd", default="trace-cmd")
    parser.add_argument("--duckdb", default="duckdb", help="if it is absent, the questions have no peer")
    parser.add_argument("--events", type=int, default=6_000_000, help="the size of generated traces")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--parts", default="agree,race,ask,scale,paths,growth", help="which of these to run")
    arguments = parser.parse_args()
    parts = arguments.parts.split(",")

    with tempfile.TemporaryDirectory(dir=os.environ.get("TMPDIR", "/var/tmp")) as scratch:
        bench = Bench(arguments, pathlib.Path(scratch))
        folder = arguments.traces
        traces = [os.path.join(folder, name) if folder else bench.generate(name, arguments.events, 4)
                  for name in ("bench.perf.data", "bench.trace.dat")]
        if "agree" in parts:
            compare_with_perf(bench, without_copies(bench, traces[0]))
            compare_with_trace_cmd(bench, traces[1])
        if "race" in parts:
            race_all(bench, *traces)
            start_up(bench)
        if "ask" in parts:
            ask(bench, traces[0])
        if "scale" in parts:
            scale(bench, arguments.events)
        if "paths" in parts:
            paths(bench, traces[0])
        if "growth" in parts:
            growth(bench)
        return 0 if bench.agrees else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")
