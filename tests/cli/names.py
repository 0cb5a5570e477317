"""-n takes an exact name first, else a label as it is printed, else a shell pattern."""
from harness import analyze, make_trace, parse_csv, run

IRQS = [(1, "i8042"), (12, "i8042"), (24, "eth0"), (25, "eth1"), (26, "eth*"), (27, "eth0:24x"), (28, "eth1:25")]
TASKS = [(7, "app"), (8, "app"), (9, "app[7]x"), (10, "kworker/0:1"), (11, "kworker/1:0"), (12, "-bash")]

lines = []
for place, (irq, name) in enumerate(IRQS):
    lines += [f'{1000 + place * 100} cpu=0 irq_handler_entry irq={irq} name="{name}"',
              f"{1050 + place * 100} cpu=0 irq_handler_exit irq={irq} ret=1"]
lines += ["2000 cpu=0 softirq_entry vec=3", "2100 cpu=0 softirq_exit vec=3"]
turns = [(0, "swapper/0"), *TASKS, *TASKS, (0, "swapper/0")]
for place, ((tid, comm), (next_tid, next_comm)) in enumerate(zip(turns, turns[1:])):
    lines.append(f'{3000 + place * 100} cpu=0 sched_switch prev_pid={tid} prev_comm="{comm}" prev_state=0 '
                 f'next_pid={next_tid} next_comm="{next_comm}"')
make_trace("names.dat", "\n".join(lines) + "\n")
analyze("import", "names.dat", "-o", "names.db")


def check(commands: str, column: str, name: str, wanted: set[int]) -> None:
    for command in commands.split(","):
        for trace in "names.dat", "names.db":
            rows = parse_csv(analyze(*command.split(), "--csv", "-n", name, trace))
            assert {int(row[column]) for row in rows} == wanted, (command, name, trace, rows)


for typed, numbers in [
    ("i8042", {1, 12}), ("i8042:12", {12}), ("eth*", {26}), ("eth?", {24, 25, 26}), ("eth[01]", {24, 25}),
    ("eth0:24", {24}), ("eth1:25", {28}), ("(s)NET_RX:3", {3}), ("(s)NET_RX", {3}), ("NET_RX:3", {3}), ("(s)*", {3}),
    ("eth", set()), ("i8042:2", set()), ("*:3", set()),
]:
    check("report,timehist", "num", typed, numbers)
for typed, numbers in [
    ("app", {7, 8}), ("app[7]", {7}), ("app:8", {8}), ("app:(2)", {7, 8}), ("app[7]x", {9}), ("app*", {7, 8, 9}),
    ("kworker/*", {10, 11}), ("kworker/0:1", {10}), ("kworker/0:1:10", {10}), ("-bash", {12}),
]:
    check("top,sched-latency,sched-timehist,sched-timehist -S,script -e sched_switch", "tid", typed, numbers)
check("top,sched-timehist", "tid", "<idle>", {0})
assert len(parse_csv(analyze("switches", "--csv", "-n", "app[8]", "names.dat"))) == 4
assert "no row matches -n 'nvme*'" in run("report", "-n", "nvme*", "names.dat").stderr
# diff prints all workers under one name.
assert {row["name"] for row in parse_csv(analyze("diff", "--csv", "-n", "kworker", "names.dat", "names.db"))} == {
    "kworker"}
