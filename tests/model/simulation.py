"""A random machine whose every nanosecond is known, and ways to run the programs on its trace."""
import csv
import io
import os
import random
import subprocess

BUILD = os.environ["top_builddir"]
SOFTIRQS = {1: "TIMER", 3: "NET_RX", 9: "RCU"}


def analyze(*words):
    done = subprocess.run([f"{BUILD}/kwork-analyze", *map(str, words), "--csv"], capture_output=True, text=True)
    assert done.returncode == 0, (words, done.stderr)
    return list(csv.DictReader(io.StringIO(done.stdout)))


def make_trace(path, lines):
    subprocess.run([f"{BUILD}/tests/mktrace", "-o", path], input="\n".join(lines) + "\n", text=True, check=True)


class Run:
    def __init__(self, kind, name, start, cpu, exit_event):
        self.kind, self.name, self.start, self.cpu, self.exit_event = kind, name, start, cpu, exit_event
        self.end = None
        self.own = 0


class Machine:
    """Irqs nest in anything. Softirqs and work items are preempted, as on PREEMPT_RT, and work migrates."""

    def __init__(self, seed, cpus, steps):
        self.random = random.Random(seed)
        self.now = self.first = 1_000_000_000
        self.current = [0] * cpus
        self.tids = range(100, 102 + 2 * cpus)
        self.stacks = {}
        self.in_softirq = [False] * cpus
        self.runs = []
        self.held = {}
        self.lines = [f"symbol {0xffffffff81000000 + 0x100 * n:#x} work{n}" for n in range(5)]
        for cpu in range(cpus):
            self.switch(cpu, self.tids[cpu])
        for _ in range(steps):
            self.step(self.random.randrange(cpus))
        # The trace ends in task context, so that the last stretch of every CPU is known.
        for cpu in range(cpus):
            while self.stack(cpu) and self.stack(cpu)[-1].kind != "workqueue":
                self.leave(cpu)

    def stack(self, cpu):
        return self.stacks.setdefault(self.current[cpu] or -1 - cpu, [])

    def event(self, cpu, text):
        self.lines.append(f"{self.now} cpu={cpu} tid={self.current[cpu]} {text}")

    def wait(self):
        elapsed = self.random.choice([0, 1, 500, 500, self.random.randrange(20_000)])
        for cpu, tid in enumerate(self.current):
            stack = self.stack(cpu)
            key = (cpu, stack[-1].kind if stack else "task" if tid else "idle", tid)
            self.held[key] = self.held.get(key, 0) + elapsed
            if stack:
                stack[-1].own += elapsed
        self.now += elapsed

    def enter(self, cpu, kind, name, entry_event, exit_event):
        self.event(cpu, entry_event)
        self.runs.append(Run(kind, name, self.now, cpu, exit_event))
        self.stack(cpu).append(self.runs[-1])

    def leave(self, cpu):
        run = self.stack(cpu).pop()
        run.end = self.now
        self.in_softirq[cpu] &= run.kind != "softirq"
        self.event(cpu, run.exit_event)

    def switch(self, cpu, tid):
        state = self.random.choice([1, 256])
        self.event(cpu, f"sched_switch prev_pid={self.current[cpu]} prev_state={state} next_pid={tid} next_comm=t{tid}")
        self.current[cpu] = tid

    def may_run(self, tid, cpu):
        pinned = any(run.kind == "softirq" and run.cpu != cpu for run in self.stacks.get(tid, []))
        return tid not in self.current and not pinned

    def step(self, cpu):
        self.wait()
        stack, dice = self.stack(cpu), self.random.random()
        in_irq = bool(stack) and stack[-1].kind == "irq"
        if stack and dice < 0.4:
            self.leave(cpu)
        elif dice < 0.5 and len(stack) < 4:
            irq = 10 + len(stack)
            self.enter(cpu, "irq", f"dev{irq}", f"irq_handler_entry irq={irq} name=dev{irq}",
                       f"irq_handler_exit irq={irq} ret={self.random.randrange(2)}")
        elif dice < 0.6 or in_irq:
            self.event(cpu, self.random.choice([
                f"softirq_raise vec={self.random.choice(list(SOFTIRQS))}",
                f"workqueue_activate_work work={self.random.choice(self.tids)}",
                f"sched_waking pid={self.random.choice(self.tids)}"]))
        elif dice < 0.63:
            opcode = self.random.choice([4, 8, 108])
            self.event(cpu, f"hcall_entry opcode={opcode}")
            self.wait()
            self.event(cpu, f"hcall_exit opcode={opcode} retval={self.random.choice([0, 0, -4])}")
        elif dice < 0.78 and not self.in_softirq[cpu]:
            vector = self.random.choice(list(SOFTIRQS))
            self.in_softirq[cpu] = True
            self.enter(cpu, "softirq", SOFTIRQS[vector], f"softirq_entry vec={vector}", f"softirq_exit vec={vector}")
        elif dice < 0.86 and self.current[cpu] and not stack:
            function, work = self.random.randrange(4), self.current[cpu]
            self.enter(cpu, "workqueue", f"work{function}",
                       f"workqueue_execute_start work={work} function={0xffffffff81000000 + 0x100 * function:#x}",
                       f"workqueue_execute_end work={work}")
        else:
            choices = [tid for tid in self.tids if self.may_run(tid, cpu)] + [0] * bool(self.current[cpu])
            if choices:
                self.switch(cpu, self.random.choice(choices))
