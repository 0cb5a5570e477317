"""The job runs on two executors. This submits it as a user does, and then in_spark.py, which takes it further."""
import json
import os
import pathlib
import subprocess
import sys

from agreement import TABLES, make_fleet
from harness import BUILD, SOURCE

JOB = f"{SOURCE}/fleet/kwork_fleet.py"
SUBMIT = ["spark-submit", "--master", "local-cluster[2,1,1024]"]
for setting in ("ui.enabled=false", "master.rest.enabled=false", "driver.host=127.0.0.1",
                "driver.bindAddress=127.0.0.1", "sql.shuffle.partitions=2", "log.level=ERROR",
                # Small data gains nothing from compiling, or from listing folders on the executors.
                "sql.codegen.wholeStage=false", "sql.sources.parallelPartitionDiscovery.threshold=10000",
                "driver.extraJavaOptions=-XX:TieredStopAtLevel=1", "executor.extraJavaOptions=-XX:TieredStopAtLevel=1"):
    SUBMIT += ["--conf", f"spark.{setting}"]
os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="127.0.0.1", SPARK_SCALA_VERSION="2.13",
                  PYTHONDONTWRITEBYTECODE="1", PATH=BUILD + os.pathsep + os.environ["PATH"])

made, real = make_fleet()
real += map(os.path.realpath, sys.argv[1:])
pathlib.Path("fleet.json").write_text(json.dumps([made, real]))
pathlib.Path("traces/bad.dat").write_text("not a trace\n")
# The kernels whose `unit` is text come in a later run.
first = [path for number, path in enumerate(made) if number % 5 < 3]
done = subprocess.run([*SUBMIT, JOB, *first, "traces/bad.dat", "missing.dat", "-o", "the fleet's", "--table", TABLES],
                      text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
assert done.returncode == 1 and "20 traces read, 0 read before; 2 failed" in done.stdout, done.stdout[-9000:]
subprocess.run([*SUBMIT, "--py-files", JOB, f"{SOURCE}/tests/fleet/in_spark.py", os.getcwd()], check=True)
