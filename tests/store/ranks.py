"""Percentiles are exact when there are more values than stay in memory."""
import collections
import json
import math
import os

from harness import make_trace, run

HELD = 1 << 17
PERCENTS = [99.9, 0, 50, 100, 50, 12.5]

make_trace("one.dat", "1000 cpu=0 softirq_entry vec=3\n")
assert run("import", "one.dat", "-o", "one.db").returncode == 0


def distributions(count, key, ns):
    return run("sql", "--json", "one.db",
               f"SELECT distributions({key}, {ns}, 0, 0, '{','.join(map(str, PERCENTS))}') AS found "
               f"FROM generate_series(0, {count - 1})")


# Each key and value is an expression that means the same in SQL and in Python.
for count, key, ns in [
    (HELD, "0", "value * 7919 % 1000003"),
    (HELD + 1, "0", "1000000 - value"),
    (2 * HELD, "value % 3 - 1", "value % 5"),
    (3 * HELD + 17, "value * 31 % 70001", "value * 7919 % 1000003"),
    (4 * HELD + 5, "value >> 16", "(value * 7919 % 1009) << (value % 53)"),
]:
    groups = collections.defaultdict(list)
    for group, value in eval(f"[({key}, {ns}) for value in range({count})]"):
        groups[group].append(value)
    wanted = {}
    for group, values in groups.items():
        values.sort()
        wanted[group] = [values[max(math.ceil(percent * len(values) / 100 - 1e-7), 1) - 1] for percent in PERCENTS]
    found = json.loads(json.loads(distributions(count, key, ns).stdout)[0]["found"])
    assert {one["key"]: one["percentiles"] for one in found} == wanted, (count, key, ns)

os.environ["TMPDIR"] = "missing"
assert distributions(HELD, "0", "value").returncode == 0
refused = distributions(HELD + 1, "0", "value")
assert refused.returncode == 1 and "temporary file in missing (set TMPDIR to move it)" in refused.stderr, refused
