"""Made-up traces for the tests of diagnose. Times are milliseconds, and each scene lasts from 0 to 1000."""
import os
import subprocess

from harness import BUILD, analyze, make_trace, parse_csv

MS = 1000000
ORIGIN = 1000 * MS
IDLE = ("swapper", 0, 120)
RUNNABLE, ASLEEP, BLOCKED = 0, 1, 2
TIMERS = {"hrtimer_wakeup": 0xffff1000, "sched_cfs_period_timer": 0xffff2000, "sched_rt_period_timer": 0xffff3000}


def ns(time):
    return ORIGIN + round(time * MS)


class Scene:
    """A task is (name, tid, kernel priority). Both CPUs begin and end idle."""

    def __init__(self, *preamble, cpus=2):
        self.preamble = [*preamble, "symbol 0xffff4000 end"]
        self.preamble += [f"symbol {address:#x} {name}" for name, address in TIMERS.items()]
        self.events = []
        self.current = {}
        for cpu in range(cpus):
            self.start(0.1, cpu, ("init", 100 + cpu, 120))
            self.event(0.15, cpu, "sys_exit id=39 ret=0")
            self.switch(0.2, cpu, IDLE, ASLEEP)
            for time in (0, 999.998):
                self.irq(time, time + 0.002, cpu, "keyboard", 1)

    def event(self, time, cpu, text):
        self.events.append((ns(time), f"cpu={cpu} {text}"))

    def switch(self, time, cpu, to, state=RUNNABLE):
        """The switches of a CPU must be given in time order."""
        name, tid, prio = self.current.get(cpu, IDLE)
        self.event(time, cpu, f'sched_switch prev_comm="{name}" prev_pid={tid} prev_prio={prio} prev_state={state} '
                   f'next_comm="{to[0]}" next_pid={to[1]} next_prio={to[2]}')
        self.current[cpu] = to

    def wake(self, time, cpu, task, target, context=""):
        self.event(time, cpu, f'{context} sched_waking comm="{task[0]}" pid={task[1]} target_cpu={target} '
                   f"prio={task[2]}")

    def start(self, time, cpu, task):
        self.wake(time, cpu, task, cpu)
        self.switch(time, cpu, task)

    def irq(self, start, end, cpu, name="eth0", number=24):
        self.event(start, cpu, f"irq_handler_entry irq={number} name={name}")
        self.event(end, cpu, f"irq_handler_exit irq={number} ret=1")

    def softirq(self, start, end, cpu):
        self.event(start, cpu, "softirq_entry vec=3")
        self.event(end, cpu, "softirq_exit vec=3")

    def timer(self, due, time, cpu, function, wakes=None):
        timer = f"hrtimer=1 function={TIMERS[function]:#x}"
        self.event(due - 0.5, cpu, f"hrtimer_start {timer} expires={ns(due)}")
        self.event(time, cpu, f"flags=8 hrtimer_expire_entry {timer} now={ns(time)}")
        if wakes:
            self.wake(time, cpu, wakes, cpu, "flags=8")
        self.event(time, cpu, "flags=8 hrtimer_expire_exit hrtimer=1")

    def write(self, path):
        lines = [f"{time} {text}" for time, text in sorted(self.events, key=lambda event: event[0])]
        make_trace(path, "\n".join(self.preamble + lines) + "\n")
        return path


def run_command(command):
    """Runs a printed command as a user would paste it."""
    done = subprocess.run(["bash", "-c", command], capture_output=True, text=True, stdin=subprocess.DEVNULL,
                          errors="replace", env={**os.environ, "PATH": BUILD + os.pathsep + os.environ["PATH"]})
    assert done.returncode == 0 and done.stdout.strip(), (command, done.stderr)
    return done.stdout


def findings(path, *options):
    return parse_csv(analyze("diagnose", "--csv", *options, "-i", path))


def expect(scene, *wanted, options=(), says=(), shows=None):
    """Each wanted finding is (kind, tid, cause, cost, start, end), in a trace and in its database alike.

    The first one's sentence has each of `says`, and its command prints `shows`.
    """
    options = [*options, "--arch", "x86_64"]
    analyze("import", scene.write("scene.dat"), "--arch", "x86_64", "-o", "scene.db")
    for path in ("scene.db", "scene.dat"):
        rows = findings(path, *options)
        got = [(row["kind"], int(row["tid"] or 0), row["cause"], int(row["cost_ns"]), int(row["start_ns"]),
                int(row["end_ns"])) for row in rows]
        assert got == [(*row[:3], round(row[3] * MS), ns(row[4]), ns(row[5])) for row in wanted], (path, got, rows)
    outputs = [run_command(row["next_command"]) for row in rows]
    assert all(words in rows[0]["summary"] for words in says), rows[0]["summary"]
    assert not shows or shows in outputs[0], outputs[0]
    assert ("Nothing stands out" in analyze("diagnose", *options, "scene.dat")) == (not wanted)
