"""Adds to the folder that on_spark.py began, through interruptions, and then asks both engines."""
import json
import os
import pathlib
import sys
from unittest import mock

import kwork_fleet
from agreement import TABLES, VIEWS, check, duckdb, make_host
from harness import analyze
from pyspark.sql import SparkSession

FOLDER = pathlib.Path("the fleet's")
os.chdir(sys.argv[1])
spark = SparkSession.builder.getOrCreate()


def job(*words, folder=FOLDER):
    try:
        return kwork_fleet.main(["-o", str(folder), "--table", TABLES, *words])
    except SystemExit as refusal:
        return refusal.code


def interrupt(renames, *words):
    """Stops the job at a rename. Its first makes a batch ready, and each of the others moves a partition."""
    rename, left = pathlib.Path.rename, iter(range(renames))

    def counted(path, target):
        if next(left, None) is None:
            raise InterruptedError
        return rename(path, target)

    with mock.patch.object(pathlib.Path, "rename", counted):
        try:
            job(*words)
        except InterruptedError:
            return
    raise AssertionError("the job was not interrupted")


def files(pattern):
    return {path: path.stat().st_mtime_ns for path in FOLDER.glob(f"{pattern}/*.parquet")}


def in_spark(folder):
    spark.conf.set("kwork_folder", os.path.abspath(folder))
    for statement in (pathlib.Path(folder, "spark.sql").read_text() + VIEWS).split(";\n"):
        if statement.strip():
            spark.sql(statement)
    return lambda sql: [row.asDict() for row in spark.sql(sql).collect()]


made, real = json.loads(pathlib.Path("fleet.json").read_text())
os.mkfifo("traces/pipe")
os.symlink("..", "traces/loop")
untouched = files("run_totals/trace=005.data")
make_host(6, runs=3)
interrupt(0, made[3])
interrupt(40, "traces", *real)
assert job("traces", *real) == 1
assert untouched and untouched == files("run_totals/trace=005.data")
# With no analyzer, this would fail if it read any trace again.
everything = files("*/*")
assert job(*made, *real, made[0], "--analyzer", "/nonexistent") == 0 and everything == files("*/*")
assert job(made[0], "--table", "nonesuch") == 2 and job(made[0], folder="traces") == 2
assert job("traces/bad.dat", "--retry", "--analyzer", "/nonexistent") == 2 and everything == files("*/*")
assert spark.sparkContext.defaultParallelism == 2

failures = duckdb(FOLDER)("SELECT trace, error FROM fleet_traces WHERE error IS NOT NULL ORDER BY trace")
assert [row["trace"] for row in failures] == ["bad.dat", "missing.dat"], failures
assert "not a perf.data" in failures[0]["error"] and "No such file" in failures[1]["error"], failures
merged = spark.read.parquet(str(FOLDER.resolve() / "ev_test_probe"), mergeSchema=True)
assert {("depth", "bigint"), ("unit", "string"), ("order", "bigint")} <= set(merged.dtypes), merged.dtypes

check(duckdb(FOLDER), made, real)
print("PASS: DuckDB on the job's Parquet", flush=True)
check(in_spark(FOLDER), made, real)
print("PASS: Spark on the job's Parquet", flush=True)

# A trace that goes bad leaves none of its old rows.
os.rename(made[5], "kept")
pathlib.Path(made[5]).write_text("spoilt\n")
assert job(made[5]) == 1 and [path.parts[1] for path in files("*/trace=005.data")] == ["fleet_traces"]
os.rename("kept", made[5])

analyze("export", *made, *real, "--table", TABLES, "--compression", "gzip", "-o", "exported")
check(in_spark("exported"), made, real)
print("PASS: Spark on an exported folder", flush=True)
spark.stop()
