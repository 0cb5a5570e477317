"""A fleet's files agree on their columns, and its export survives bad files and interruptions."""
import gzip
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

from harness import BUILD, analyze, make_trace, parse_csv, run


def make_host(path, start, **columns):
    """A database with a table `ev_own`, whose one row has these SQL values."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    make_trace("host.dat", f"{start} cpu=0 softirq_entry vec=3\n900 cpu=0 softirq_exit vec=3\n"
               "950 cpu=2 softirq_raise vec=3\n")
    analyze("import", "host.dat", "-o", "host.db")
    db = sqlite3.connect("host.db")
    db.execute("CREATE TABLE ev_own AS SELECT " + ", ".join(f'{value} AS "{name}"' for name, value in columns.items()))
    db.close()
    os.replace("host.db", path)


def own(folder, name):
    return Path(f"{folder}/ev_own/trace={name}/data.csv").read_text()


def contents(folder):
    """Each file's rows by column name, since the traces of one run may add their columns in any order."""
    return {str(path.relative_to(folder)): [{key: value for key, value in row.items() if value}
                                            for row in parse_csv(path.read_text())]
            for path in Path(folder).glob("*/trace=*/*")}


# New columns go to the end, and missing ones are empty.
make_host("a.db", 1, x=1, z=2)
make_host("b.db", 2, y=3, z=4, trace=5)
for name in "ab":
    analyze("export", f"{name}.db", "--trace-name", name, "-o", "grown")
assert (own("grown", "a"), own("grown", "b")) == ("x,z\n1,2\n", "x,z,y,trace_\n,4,3,5\n")

# A folder of release 0.1 has each trace's own order. It is put right, and a damaged file is left as it is.
for name in "pq":
    os.makedirs(f"old/ev_own/trace={name}")
    os.makedirs(f"old/meta/trace={name}")
Path("old/schema.sql").write_text('CREATE TABLE "ev_own" ("x" BIGINT, "z" VARCHAR, "y" VARCHAR, trace VARCHAR);')
Path("old/ev_own/trace=p/data.csv").write_text("x,z\n1,2\n")
moved = Path("old/ev_own/trace=q/data.csv.gz")
moved.write_bytes(damaged := gzip.compress(b'y,z\n"cut'))
done = run("export", "a.db", "b.db", "-o", "old")
assert done.returncode == 1 and str(moved) in done.stderr and moved.read_bytes() == damaged, done
moved.write_bytes(gzip.compress(b'y,z\n"a,""b""\nc",""\n,7\n'))
analyze("export", "a.db", "b.db", "-o", "old")
assert gzip.decompress(moved.read_bytes()) == b'x,z,y\n,"","a,""b""\nc"\n,7,\n'
assert own("old", "p") == "x,z\n1,2\n" and own("old", "b.db").startswith("x,z,y,trace_\n")

# A bad file stops no other, and each warning names its trace.
for number in range(6):
    make_host(f"hosts/{number}.db", number + 1, **{f"c{number}": number, "same": 9})
Path("hosts/3.junk").write_text("junk")
done = run("export", "hosts", "--table", "ev_own,ev_none", "-o", "fleet")
assert done.returncode == 1 and "hosts/3.junk" in done.stderr and "1 of 7 traces was skipped" in done.stderr, done
assert all(re.search(f"hosts/{number}.db.* no table ev_none", done.stderr) for number in range(6)), done
headers = sorted((own("fleet", f"{number}.db").split()[0] for number in range(6)), key=len)
assert all(headers[-1].startswith(header) for header in headers), headers
assert contents("fleet")["ev_own/trace=4.db/data.csv"] == [{"c4": "4", "same": "9"}]
os.remove("hosts/3.junk")


def written(*options):
    done = run("export", "hosts", "--table", "ev_own,ev_none", "-o", "fleet", *options)
    assert done.returncode == 0, done
    return int(re.search(r"wrote (\d+)", done.stderr)[1]) // 2


# Only what is new, changed or missing is written. A namesake does not rename the others.
assert written() == 0
make_host("hosts/more/0.db", 50, same=1)
make_host("hosts/1.db", 2, same=2)
shutil.rmtree("fleet/ev_own/trace=2.db")
assert written() == 3 and len(os.listdir("fleet/meta")) == 7
for options in ["-f"], ["-C", "0,2"], ["-C", "0-2"], ["--time", "10%/1"], ["--time", "10%/2"]:
    assert written(*options) == 7, options

# Names that differ only in letters that a folder's name may not have get numbers.
for start, name in enumerate("가나", 1):
    make_host(f"odd/{name}", start, x=1)
analyze("export", "odd", "--table", "ev_own", "-o", "numbered")
assert len(os.listdir("numbered/ev_own")) == 2

# However far a killed export came, running it again gives the whole result.
for source in ["hosts", "--table", "ev_own,kwork,tasks"], ["a.db"]:
    shutil.rmtree("whole", ignore_errors=True)
    analyze("export", *source, "-o", "whole")
    for entries in 1, 3, 6, 12, 24, 40:
        shutil.rmtree("killed", ignore_errors=True)
        process = subprocess.Popen([f"{BUILD}/kwork-analyze", "export", *source, "-o", "killed"],
                                   stderr=subprocess.DEVNULL, start_new_session=True)
        while process.poll() is None and sum(len(a + b) for _, a, b in os.walk("killed")) < entries:
            time.sleep(0.001)
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        if not os.path.exists("killed/spark.sql") or source[0] == "hosts":
            analyze("export", *source, "-o", "killed")
        assert contents("killed") == contents("whole"), entries
        assert set(os.listdir("whole")) <= set(os.listdir("killed")), entries

# A file that has grown replaces its rows, which would otherwise count twice. Another at its path stays apart.
os.mkdir("growing")
for times, names in ([1, 2], ["t.dat"]), ([1, 2, 3], ["t.dat"]), ([4, 5], ["growing_t.dat", "t.dat"]):
    make_trace("growing/t.dat", "".join(f"{time} cpu=0 softirq_raise vec=1\n" for time in times))
    analyze("export", "growing", "--table", "ev_softirq_raise", "-o", "regrown")
    assert sorted(os.listdir("regrown/meta")) == [f"trace={name}" for name in names], times
with open("regrown/ev_softirq_raise/trace=t.dat/data.csv") as grown:
    assert len(grown.readlines()) == 1 + 3
