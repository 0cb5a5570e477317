"""On an exported folder, DuckDB and the fleet's views give the analyzer's own figures."""
import os
import shutil
import sys

if not shutil.which("duckdb"):
    sys.exit(77)

from agreement import TABLES, check, duckdb, make_fleet
from harness import analyze

made, real = make_fleet()
real += map(os.path.realpath, sys.argv[1:])
analyze("export", *made, *real, "--table", TABLES, "-o", "exported")
check(duckdb("exported"), made, real)
