"""Tasks' cgroups: stated, inherited, moved and sampled, and through convert."""
import struct

from harness import analyze, make_trace, parse_csv, query

STAYS = "SELECT tid, start_ns, cgroup FROM task_cgroups ORDER BY tid, task, start_ns"
THREAD, INTO_CGROUP = 0x10000, 1 << 33

with open("attach.format", "w") as text:
    text.write("""name: cgroup_attach_task
ID: 900
format:
\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;
\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;

\tfield:int dst_root;\toffset:8;\tsize:4;\tsigned:1;
\tfield:int pid;\toffset:12;\tsize:4;\tsigned:1;
\tfield:__data_loc char[] dst_path;\toffset:16;\tsize:4;\tsigned:1;

print fmt: "dst_root=%d dst_path=%s pid=%d", REC->dst_root, __get_str(dst_path), REC->pid
""")

SCRIPT = f"""
format cgroup attach.format
comm 7 web tgid=7
comm 20 old tgid=20
state cgroup 7 /a
state cgroup 20 "/with a space"
100 cpu=0 tid=7 task_newtask pid=8 comm=web clone_flags={THREAD}
110 cpu=0 tid=7 task_newtask pid=9 comm=child
120 cpu=0 tid=7 task_newtask pid=10 comm=spawned clone_flags={INTO_CGROUP}
200 cpu=0 tid=7 cgroup_attach_task pid=7 dst_path=/b
210 cpu=0 tid=7 cgroup_attach_task pid=9 dst_path=/another-hierarchy dst_root=3
220 cpu=0 tid=20 sched_process_exit pid=20 comm=old
300 cpu=0 tid=7 task_newtask pid=20 comm=new
400 cpu=0 tid=8 tgid=7 softirq_entry vec=1
410 cpu=0 tid=20 softirq_entry vec=1
"""


def stays(trace, *options):
    return [",".join(row.values()) for row in query(trace, STAYS, *options)]


WHOLE = ["7,0,/a", "7,200,/b", "8,0,/a", "8,200,/b", "9,0,/a", "10,0,", "20,0,/with a space", "20,0,/b"]
for trace in "moves.dat", "moves.data":
    make_trace(trace, SCRIPT)
    analyze("import", trace, "-o", "moves.db", "--force")
    assert stays(trace) == stays("moves.db") == WHOLE, stays(trace)
    assert stays(trace, "--time", "0.000000250,")[:2] == ["7,200,/b", "8,200,/b"]
    for copy in "copy.dat", "copy.data":
        analyze("convert", trace, "-o", copy)
        assert stays(copy) == WHOLE, (trace, copy, stays(copy))
        # A cut has neither the forks nor the moves.
        analyze("convert", trace, "-o", copy, "--time", "0.000000400,")
        late = stays(copy, "--time", "0.000000400,")
        assert [row.split(",")[2] for row in late if row.split(",")[0] in ("8", "20")][-2:] == ["/b", "/b"], late

# A ring states the cgroups at each save. 7 has moved by then, 20 is another task, and 30 moved between two saves.
LATE = ["state cgroups-late", "state cgroup 7 /b", "state cgroup 9 /a", "state cgroup 10 /c", "state cgroup 20 /b",
        "state cgroup 30 /x", "state cgroup 9 /a", "state cgroup 30 /y", "state cgroup 30 /y"]
make_trace("ring.dat", "\n".join(LATE + [line for line in SCRIPT.splitlines() if not line.startswith("state")]
                                 + ["500 cpu=0 tid=30 softirq_entry vec=1"]))
analyze("convert", "ring.dat", "-o", "ring.data")
for trace in "ring.dat", "ring.data":
    assert stays(trace) == ["7,0,", "7,200,/b", "8,0,", "8,200,/b", "9,0,/a", "10,0,/c", "20,0,", "20,0,/b",
                            "30,0,"], stays(trace)

make_trace("none.dat", "100 cpu=0 tid=7 softirq_entry vec=1\n")
assert stays("none.dat") == []


def record(kind, body):
    return struct.pack("<IHH", kind, 0, len(body) + 8) + body


def sample(time, tid, cgroup):
    return record(9, struct.pack("<IIQIIQQ", tid, tid, time, 0, 0, cgroup, 4096))


# perf record --all-cgroups, in pipe mode. Samples have a tid, a time, a CPU, a cgroup and a page size.
SAMPLE_TYPE = 1 << 1 | 1 << 2 | 1 << 7 | 1 << 21 | 1 << 22
with open("sampled.data", "wb") as data:
    data.write(b"PERFILE2" + struct.pack("<Q", 16))
    data.write(record(64, struct.pack("<IIQQQ", 1, 64, 0, 1, SAMPLE_TYPE).ljust(64, b"\0")))
    for number, path in (1, b"/"), (55, b"/web"):
        data.write(record(19, struct.pack("<Q8s", number, path)))
    data.write(sample(100, 7, 1) + sample(200, 7, 1) + sample(300, 7, 55) + sample(400, 8, 55) + sample(500, 9, 66))
assert stays("sampled.data") == ["7,0,/", "7,300,/web", "8,0,/web", "9,0,"], stays("sampled.data")

# 7 and 8 take turns on CPU 0 and preempt each other. 7 moves from /a to /b in its second slice, and 8 stays in /b.
SWITCHES = ["1000 cpu=0 sched_switch prev_pid=0 next_pid=7", "2000 cpu=0 sched_switch prev_pid=7 next_pid=8",
            "2300 cpu=0 sched_switch prev_pid=8 next_pid=7", "2400 cpu=0 cgroup_attach_task pid=7 dst_path=/b",
            "3000 cpu=0 sched_switch prev_pid=7 next_pid=8", "3050 cpu=0 sched_switch prev_pid=8 next_pid=7",
            "3100 cpu=0 sched_switch prev_pid=7 prev_state=1 next_pid=0"]
HEAD = ["format cgroup attach.format", "state cgroup 7 /a", "state cgroup 8 /b"]
make_trace("turns.dat", "\n".join(HEAD + SWITCHES))
analyze("import", "turns.dat", "-o", "turns.db")


def by_cgroup(command, columns, *words):
    rows = parse_csv(analyze(command, "--by", "cgroup", "--csv", *words))
    return {row["cgroup"]: [int(row[column]) for column in columns.split()] for row in rows}


for trace in "turns.dat", "turns.db":
    assert by_cgroup("top", "tasks runtime_ns", trace) == {"/a": [1, 1100], "/b": [2, 1000]}
    assert by_cgroup("top", "runtime_ns", trace, "-t", "8") == {"/b": [350]}
    assert by_cgroup("top", "runtime_ns", trace, "--time", "0.00000235,0.0000025") == {"/a": [50], "/b": [100]}
    assert by_cgroup("top", "runtime_ns", trace, "--time", "0.0000025,") == {"/b": [600]}
    assert by_cgroup("sched-latency", "runtime_ns count total_ns max_ns tid", trace) == {
        "/a": [1100, 1, 300, 300, 7], "/b": [1000, 2, 750, 700, 8]}
    assert "/a" in analyze("top", "--by", "cgroup", trace)
    assert "| /a" in analyze("sched-latency", "--by", "cgroup", trace)
