"""The SQL functions for analysts, against Python's own arithmetic and regular expressions."""
import math
import random
import re
import statistics

from harness import make_trace, query, run

make_trace("one.dat", "1000 cpu=0 softirq_entry vec=3\n")


def column(sql):
    return [next(iter(row.values())) for row in query("one.dat", sql)]


def percentile(values, percent):
    place = percent * (len(values) - 1) / 100
    ordered = sorted(values)
    return ordered[int(place)] + (ordered[math.ceil(place)] - ordered[int(place)]) * (place % 1)


def correlation(pairs):
    xs, ys = zip(*pairs) if pairs else ((), ())
    return statistics.correlation(xs, ys) if len(set(xs)) > 1 and len(set(ys)) > 1 else None


def expected(rows):
    xs = [x for x, _ in rows if x is not None]
    return {
        "median(x)": statistics.median(xs) if xs else None,
        "percentile(x, 0)": min(xs, default=None),
        "percentile(x, 90)": percentile(xs, 90) if xs else None,
        "percentile(x, 100)": max(xs, default=None),
        "nearest_rank(x, 75)": sorted(xs)[math.ceil(len(xs) * 0.75) - 1] if xs else None,
        "stddev(x)": statistics.stdev(xs) if len(xs) > 1 else None,
        "stddev_pop(x)": statistics.pstdev(xs) if xs else None,
        "variance(x)": statistics.variance(xs) if len(xs) > 1 else None,
        "corr(x, y)": correlation([(x, y) for x, y in rows if x is not None]),
    }


FRAMES = {
    "ROWS 5 PRECEDING": lambda i: slice(max(i - 5, 0), i + 1),
    "ROWS UNBOUNDED PRECEDING": lambda i: slice(0, i + 1),
    "ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING": lambda i: slice(i, None),
    "ROWS BETWEEN 2 FOLLOWING AND 3 FOLLOWING": lambda i: slice(i + 2, i + 4),
    "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING": lambda i: slice(None),
    None: lambda i: slice(None),
}

for seed, (least, most) in enumerate([(-5, 5), (0, 10**6), (10**12, 10**12 + 50)]):
    chance = random.Random(seed)
    data = [(None if chance.random() < 0.3 else chance.randint(least, most), chance.randint(0, 9)) for _ in range(80)]
    values = ", ".join(f"({i}, {'NULL' if x is None else x}, {y})" for i, (x, y) in enumerate(data))
    for frame, reach in FRAMES.items():
        over = f"OVER (ORDER BY i {frame})" if frame else ""
        calls = ", ".join(f'{call} {over} AS "{call}"' for call in expected([]))
        rows = query("one.dat", f"WITH t(i, x, y) AS (VALUES {values}) SELECT {calls} FROM t ORDER BY i")
        assert len(rows) == (len(data) if frame else 1)
        for i, row in enumerate(rows):
            for call, wanted in expected(data[reach(i)]).items():
                assert row[call] == "" if wanted is None else math.isclose(
                    float(row[call]), wanted, rel_tol=1e-13 if wanted > 1e11 else 1e-7, abs_tol=1e-7
                ), (seed, frame, i, call, row[call], wanted)

# A window that has moved far from its first row still has only its own rows' spread.
FAR = "(SELECT value, iif(value, 100000000001 + value * 1001, 0) AS x FROM generate_series(0, 20000))"
spreads = column(f"SELECT variance(x) OVER (ORDER BY value ROWS 4 PRECEDING) FROM {FAR}")
assert {float(spread) for spread in spreads[5:]} == {statistics.variance(range(0, 5005, 1001))}
assert column("SELECT variance(9007199254740992 + value) FROM generate_series(1, 3)") == ["1"]

TEXTS = ["eth0", "eth12", "kworker/u8:1", "a b", "d", "x]", "a.b", "", "é", "작업자"]
for pattern in (r"^eth[0-9]$", r"\d\d", r"^\D+$", r"[\d/]:", r"^\w+$", r"[^\w]", r"\s", r"a\.b", r"[]]", r"\bb",
                r"^(eth|kworker)", "^.$", "^[작é]"):
    found = column(" UNION ALL ".join(f"SELECT '{text}' REGEXP '{pattern}'" for text in TEXTS))
    assert found == [str(int(bool(re.search(pattern, text)))) for text in TEXTS], (pattern, found)
assert column("SELECT coalesce(NULL REGEXP 'a', 'none')") == ["none"]
for call, cause in (("'a' REGEXP '('", "REGEXP '('"), (r"'a' REGEXP '\p'", r"\p is not understood"),
                    ("stddev('a')", "take numbers"), ("* FROM generate_series(0, 1, 0.25)", "a whole start and step")):
    done = run("sql", "one.dat", f"SELECT {call}")
    assert done.returncode == 1 and cause in done.stderr, done

for arguments, wanted in {
    "1, 5": range(1, 6), "0, 5000, 2": range(0, 5001, 2), "5, 1": [], "5, 1, -2": [5, 3, 1], "1, NULL": [],
    "1, 1024": range(1, 1025), f"{2**63 - 2}, {2**63 - 1}": [2**63 - 2, 2**63 - 1],
}.items():
    assert column(f"SELECT value FROM generate_series({arguments})") == [str(n) for n in wanted], arguments
assert column("SELECT value + step FROM generate_series(0, 9, 5)") == ["5", "10"]
assert column("SELECT printf('%d %d %d', start, stop, step) FROM generate_series(1e3, 1000)") == ["1000 1000 1"]
assert column("SELECT value FROM generate_series(7, 1e18) LIMIT 2") == ["7", "8"]
assert column("SELECT count(*) FROM generate_series(1, a.value) AS b, generate_series(1, 4) AS a") == ["10"]
assert column("-- A comment may come first.\nSELECT 3") == ["3"]
