"""A .pftrace has the events that Perfetto needs, with the right values. engine/ shows that Perfetto reads them so."""
import collections
import gzip
import itertools
import zlib

from convert.protobuf import decode, varints
from harness import AWKWARD_NAMES, SAMPLES, analyze, make_trace, query

STAND_IN = 1 << 30
ASLEEP, BLOCKED, IDLE_WORKER, PREEMPTED = 1, 2, 0x80, 0x100


def first(message, number):
    return message[number][0] if message[number] else None


def packets_in(data):
    for packet in decode(data)[1]:
        assert len(packet) < 512 << 10
        packet = decode(packet)
        yield from packets_in(zlib.decompress(packet[50][0])) if packet[50] else [packet]


class Pftrace:
    def __init__(self, trace, *options):
        analyze("convert", trace, "-o", "out.pftrace", *options)
        with open("out.pftrace", "rb") as file:
            self.data = file.read()
        self.switches, self.wakeups, self.events, self.slices, self.counts, self.lossy = [], [], [], [], [], []
        self.threads, self.symbols, self._tracks, self._open = {}, {}, {}, collections.defaultdict(list)
        packets = list(packets_in(self.data))
        self.release = first(decode(decode(packets[0][45][0])[1][0]), 3).decode()
        for packet in packets:
            for number, take in ((1, self._bundle), (2, self._tree), (11, self._track_event), (12, self._interned),
                                 (60, self._descriptor)):
                for message in packet[number]:
                    take(decode(message), first(packet, 8))
        assert not any(self._open.values())

    def _bundle(self, bundle, _):
        cpu = bundle[1][0]
        self.lossy += [cpu] * len(bundle[3])
        for event in map(decode, bundle[2]):
            time, tid = event.pop(1)[0], event.pop(2)[0]
            (number, (fields,)), = event.items()
            self.events.append((number, cpu, time, tid, {key: value[0] for key, value in decode(fields).items()}))
        for compact in map(decode, bundle[4]):
            names = [name.decode() for name in compact[5]]
            array = {number: varints(b"".join(compact[number])) for number in range(1, 13) if number != 5}
            self.switches += [(cpu, time, state, tid, names[name]) for time, state, tid, name in
                              zip(itertools.accumulate(array[1]), array[2], array[3], array[6], strict=True)]
            self.wakeups += [(cpu, *row) for row in
                             zip(itertools.accumulate(array[7]), array[8], array[9], array[12], strict=True)]

    def _tree(self, tree, _):
        self.threads |= {thread[1][0]: (thread[3][0], first(thread, 2)) for thread in map(decode, tree[2])}

    def _interned(self, interned, _):
        self.symbols |= {symbol[1][0]: symbol[2][0].decode() for symbol in map(decode, interned[26])}

    def _descriptor(self, track, _):
        tid = decode(track[4][0])[2][0] if track[4] else self._tracks[track[5][0]][0] if track[5] else None
        self._tracks[track[1][0]] = tid, (first(track, 2) or b"").decode()

    def _track_event(self, event, time):
        kind, lane = event[9][0], event[11][0]
        if kind == 1:
            self._open[lane].append((event[23][0].decode(), time))
        elif kind == 2:
            self.slices.append((*self._tracks[lane], *self._open[lane].pop(), time, lane))
        elif kind == 3:
            self.slices.append((*self._tracks[lane], event[23][0].decode(), time, None, lane))
        else:
            self.counts.append((self._tracks[lane][1], time, event[30][0]))

    def of(self, *numbers):
        return [event for event in self.events if event[0] in numbers]


# Task 9 is woken on CPU 1 before it has left CPU 0. Then CPU 0 loses events, and the tid 8 is used again.
make_trace("sched.data", """
feature 4 "4.4.0-old"
comm 7 "hog" tgid=5
1000 cpu=0 tid=7 softirq_raise vec=1
1000 cpu=1 tid=0 softirq_raise vec=1
1500 cpu=0 tid=7 irq_handler_entry irq=24 name=eth0
1600 cpu=0 tid=7 sched_waking pid=8 comm=next prio=120 target_cpu=0
1700 cpu=0 tid=7 irq_handler_exit irq=24 ret=1
2000 cpu=0 sched_switch prev_pid=7 prev_comm=hog prev_state=256 next_pid=8 next_comm=next
2500 cpu=1 sched_switch prev_pid=0 next_pid=6 next_comm=waker
3000 cpu=0 sched_switch prev_pid=8 prev_comm=next prev_state=32 next_pid=9 next_comm=early
3900 cpu=1 sched_waking pid=9 comm=early prio=120 target_cpu=0
4000 cpu=0 sched_switch prev_pid=9 prev_comm=early prev_state=2 next_pid=7 next_comm=hog
4500 cpu=0 sched_switch prev_pid=7 prev_comm=hog prev_state=128 next_pid=9 next_comm=early
6000 cpu=0 lost count=9
6000 cpu=0 tid=7 sched_process_fork parent_pid=7 parent_comm=hog child_pid=8 child_comm=hog
7000 cpu=0 sched_switch prev_pid=7 prev_comm=hog prev_state=1 next_pid=8 next_comm=again
8000 cpu=0 tid=8 softirq_raise vec=1
""")
whole = Pftrace("sched.data")
assert whole.release.startswith("4.14.0 ") and whole.release.endswith("4.4.0-old"), whole.release
assert [switch[1:] for switch in whole.switches if switch[0] == 0] == [
    (1000, 0, 0, "swapper"), (1000, ASLEEP, 7, "hog"), (2000, PREEMPTED, 8, "next"), (3000, 32, 9, "early"),
    (4000, BLOCKED, 7, "hog"), (4500, IDLE_WORKER, 9, "early"), (4500, ASLEEP, STAND_IN, "<unknown>"),
    (7000, ASLEEP, 7, "hog"), (7000, ASLEEP, 8, "again"), (8000, ASLEEP, 0, "swapper")], whole.switches
assert (0, 1600, 8, 0, 8) in whole.wakeups, whole.wakeups
assert [event[1:4] + (event[4][2],) for event in whole.of(20)] == [(1, 4001, 6, 9)], whole.of(20)
assert whole.of(36, 37) == [(36, 0, 1500, 7, {1: 24, 2: b"eth0"}), (37, 0, 1700, 7, {1: 24, 2: 1})]
assert [(event[2], event[4]) for event in whole.of(240)] == [(5999, {2: 8})], whole.of(240)
assert whole.threads[7] == (5, b"hog") and whole.lossy == [0]
assert (None, "gaps Cpu 0", "lost", 4500, 6000) in [piece[:5] for piece in whole.slices], whole.slices

cut = Pftrace("sched.data", "--time", "1800ns,3500ns", "-C", "0")
assert [(switch[1], switch[3]) for switch in cut.switches] == [(1800, 0), (1800, 7), (2000, 8), (3000, 9), (3500, 0)]
assert not cut.lossy and not cut.of(36, 240)

analyze("import", "sched.data", "-o", "sched.db")
assert Pftrace("sched.db").data == whole.data
assert Pftrace("sched.data", "--compression", "none").switches == whole.switches
analyze("convert", "sched.data", "-o", "out.pftrace.gz")
with gzip.open("out.pftrace.gz") as packed, open("out.pftrace", "rb") as plain:
    assert packed.read() == plain.read()

# While a clock stands still a stay has no length, yet it ends a wait. A wait of no length would never end.
make_trace("still.dat", """500 cpu=0 sched_switch prev_pid=0 next_pid=7
600 cpu=0 sched_waking pid=8
1000 cpu=0 sched_switch prev_pid=7 next_pid=8
1000 cpu=0 sched_switch prev_pid=8 prev_state=2 next_pid=7
1000 cpu=0 sched_waking pid=9
1000 cpu=0 sched_switch prev_pid=7 next_pid=9
1000 cpu=0 sched_switch prev_pid=9 prev_state=1 next_pid=7
2000 cpu=0 softirq_raise vec=1
""")
still = Pftrace("still.dat")
assert [switch[2:4] for switch in still.switches if switch[1] == 1000] == [(0, 8), (BLOCKED, 7), (0, 9), (ASLEEP, 7)]
assert [(event[2], event[3], event[4][2]) for event in still.of(20)] == [(600, 7, 8)]

# Sections nest on the thread's own track. What overlaps there without nesting gets a lane of its own.
with open("marks.txt", "w") as text:
    text.writelines(f"app-7 (5) [000] ..... 1.{time:06}: {line}\n" for time, line in [
        (10, "tracing_mark_write: B|5|frame"), (10, "tracing_mark_write: B|5|draw"),
        (12, "tracing_mark_write: S|5|fetch|1"), (14, "tracing_mark_write: S|5|fetch|2"),
        (15, "tracing_mark_write: hit the limit"), (16, "tracing_mark_write: C|5|queue|-3"),
        (20, "tracing_mark_write: E"), (20, "tracing_mark_write: E"), (22, "tracing_mark_write: F|5|fetch|1"),
        (23, "tracing_mark_write: S|5|fetch|3"), (24, "tracing_mark_write: F|5|fetch|2"),
        (26, "tracing_mark_write: F|5|fetch|3"), (30, "cpu_frequency: state=800000 cpu_id=0"),
        (32, "cpu_idle: state=2 cpu_id=0"), (36, "cpu_idle: state=4294967295 cpu_id=0")])
marks = Pftrace("marks.txt")
lanes = collections.defaultdict(list)
for tid, track, name, start, end, lane in marks.slices:
    lanes[tid, track, lane].append((name, start % 10**9 // 1000, end and end % 10**9 // 1000))
assert sorted((track, drawn) for (tid, track, _), drawn in lanes.items() if tid == 7) == [
    ("", [("draw", 10, 20), ("frame", 10, 20), ("hit the limit", 15, None)]),
    ("async marker", [("fetch", 12, 22), ("fetch", 23, 26)]), ("async marker", [("fetch", 14, 24)])], lanes
assert marks.counts == [("queue of pid 5", 1000016000, -3)]
assert sorted((event[2], event[0], event[4][1]) for event in marks.of(11, 13)) == [
    (1000030000, 11, 800000), (1000032000, 13, 2), (1000036000, 13, 2**32 - 1)]
assert [(event[2], event[4][1]) for event in Pftrace("marks.txt", "--time", "1.000031,").of(11)] == [
    (1000031000, 800000)]

# A real trace has each run once, each function by its name, and each task's name as it is.
trace = f"{SAMPLES}/arm32-kwork.trace.dat"
real = Pftrace(trace)
assert sorted((event[2], real.symbols[event[4][2]]) for event in real.of(58)) == sorted(
    (int(run["start_ns"]), run["name"])
    for run in query(trace, "SELECT start_ns, name FROM kwork WHERE class = 'workqueue' AND runtime_ns NOT NULL"))
for entry, kind in (36, "irq"), (24, "softirq"):
    runs = query(trace, f"SELECT 1 FROM kwork WHERE class = '{kind}' AND runtime_ns NOT NULL")
    assert len(real.of(entry)) == len(real.of(entry + 1)) == len(runs) > 100
assert AWKWARD_NAMES <= {switch[4] for switch in real.switches}
analyze("convert", trace, "-o", "out.json.gz", "-z", "9")
with open("out.json.gz", "rb") as json:
    assert len(real.data) < len(json.read())
