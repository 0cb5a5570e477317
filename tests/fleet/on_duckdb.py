"""On an exported folder, DuckDB and the fleet's views give the analyzer's own figures."""
import os
import shutil
import sys

if not shutil.which("duckdb"):
    sys.exit(77)

from agreement import TABLES, check, duckdb, make_fleet
from harness import analyze, make_trace

made, real = make_fleet()
real += map(os.path.realpath, sys.argv[1:])
analyze("export", *made, *real, "--table", TABLES, "-o", "exported")
check(duckdb("exported"), made, real)

# The middle host is no outlier, however low the lowest is. Ticks of a counter are not ranked as time.
for name, ms, clock in ("high", 11, "mono"), ("middle", 8, "mono"), ("low", 0, "mono"), ("ticks", 99, "counter"):
    make_trace(f"{name}.dat", f"1 cpu=0 softirq_entry vec=1\n{1 + ms * 10**6} cpu=0 softirq_exit vec=1\n",
               "--clock", clock)
analyze("export", "high.dat", "middle.dat", "low.dat", "ticks.dat", "--table", TABLES, "-o", "few")
rows = duckdb("few")("SELECT host, verdict FROM fleet_outliers WHERE measure = 'max_runtime_ns'")
assert {row["host"]: row["verdict"] for row in rows} == {
    "high.dat": "outlier", "middle.dat": "usual", "low.dat": "usual", "ticks.dat": "unknown"}, rows
