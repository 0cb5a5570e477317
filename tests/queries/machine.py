"""A small random machine. It writes a script for mktrace, and remembers what really happened."""

import math
import random
from bisect import bisect
from collections import Counter
from dataclasses import dataclass, field
from typing import Optional

CPUS = 3
WORKER = 20
PINNED = {14: 0, 15: 1}  # these tasks keep to one CPU
WORK = "workqueue", "flush_it"
SOFTIRQS = {1: "TIMER", 3: "NET_RX"}
TIMER_CLOCK_LEAD = 7_000_000_000

Cause = tuple[str, str]


@dataclass
class Wait:
    cls: str
    name: str
    start: int
    places: list[tuple[int, int]]  # from this time on, it waited for this CPU
    end: Optional[int] = None
    is_woken: bool = False

    @property
    def queued(self) -> int:
        """Later than the start if a timer came first."""
        return self.places[1][0] if self.is_woken else self.start


@dataclass
class Phase:
    """A task's state from `start` until its next phase. A sleep gets its cause when it ends."""
    start: int
    state: str
    cause: Optional[Cause] = None
    awaited_until: float = math.inf  # A task that only asked for the waking softirq is not awaited after that.


@dataclass
class Cpu:
    task: int = 0
    stack: list[tuple[Cause, str]] = field(default_factory=list)  # each with its exit event
    raised: dict[int, Wait] = field(default_factory=dict)
    origins: dict[int, int] = field(default_factory=dict)  # by vector, the one task that asked for it, or 0
    origin: int = 0  # that of the softirq which it serves
    last_raises: dict[int, int] = field(default_factory=dict)  # by vector
    last_raise: int = 0  # that of the softirq which it serves
    # From when, who held it, and whom a trace may take it for since a gap hides the run's start.
    holders: list[tuple[int, Cause, Optional[Cause]]] = field(default_factory=list)
    runs_cut: int = 0  # how many of the stack a loss has met
    events_to_lose: int = 0
    lost: list[int] = field(default_factory=list)


def name_of(tid: int) -> str:
    return f"t{tid}" if tid else "swapper"


class Machine:
    def __init__(self, seed: int, steps: int, loses_events: bool, tick_range: tuple[int, int] = (1, 5000)) -> None:
        self.tick_range = tick_range
        self.random = random.Random(seed)
        self.loses_events = loses_events
        self.now = 1_000_000
        self.cpus = [Cpu() for _ in range(CPUS)]
        self.lines = ["symbol 0xffff1000 flush_it", "symbol 0xffff2000 alarm", "symbol 0xffff3000 end"]
        self.sleeping = {11, 12, 13, 14, 15, WORKER}
        self.runnable: dict[int, Wait] = {}
        self.timers: dict[int, tuple[int, int]] = {}  # a sleeper's CPU and expiry
        self.in_work = False
        self.waits: list[Wait] = []
        self.lives = {tid: [Phase(0, "sleeping")] for tid in self.sleeping}
        self.losses: list[tuple[int, int]] = []  # the first and last lost event of each
        for number in range(CPUS):
            self.interrupt(number)
            self.leave(number)
        actions = [self.interrupt, self.raise_softirq, self.run_softirq, self.wake, self.migrate,
                   self.fire_timer, self.work, self.switch, self.switch] + [self.leave] * 4
        for step in range(steps):
            number = self.random.randrange(CPUS)
            if loses_events and step % 150 == 100:
                self.cpus[number].events_to_lose = self.random.randint(1, 8)
            self.random.choice(actions)(number)
        for number, cpu in enumerate(self.cpus):
            cpu.events_to_lose = 0
            while cpu.stack:
                self.leave(number)
            self.interrupt(number)
            self.leave(number)

    def tick(self) -> int:
        self.now += self.random.randint(*self.tick_range)
        return self.now

    def emit(self, number: int, event: str, tid: Optional[int] = None) -> None:
        cpu = self.cpus[number]
        task = ("task", name_of(cpu.task)) if cpu.task else ("idle", "idle")
        cpu.runs_cut = len(cpu.stack) if cpu.events_to_lose else min(cpu.runs_cut, len(cpu.stack))
        if cpu.stack:
            cpu.holders.append((self.now, cpu.stack[-1][0], task if cpu.runs_cut == len(cpu.stack) else None))
        elif cpu.task == WORKER and self.in_work:
            # A gap on any CPU cuts a work item, which may migrate.
            cpu.holders.append((self.now, WORK, task if self.loses_events else None))
        else:
            cpu.holders.append((self.now, task, None))
        if cpu.task:
            self.lives[cpu.task].append(Phase(self.now, "interrupted", cpu.stack[-1][0]) if cpu.stack
                                        else Phase(self.now, "running", task))
        if cpu.events_to_lose:
            cpu.events_to_lose -= 1
            cpu.lost.append(self.now)
            return
        if cpu.lost:
            self.lines.append(f"{self.now} cpu={number} lost count={len(cpu.lost)}")
            self.losses.append((cpu.lost[0], cpu.lost[-1]))
            cpu.lost = []
        self.lines.append(f"{self.now} cpu={number} tid={cpu.task if tid is None else tid} {event}")

    def enter(self, number: int, cause: Cause, entry: str, exit_event: str) -> None:
        self.cpus[number].stack.append((cause, exit_event))
        self.emit(number, entry)

    def leave(self, number: int) -> None:
        if self.cpus[number].stack:
            self.tick()
            self.emit(number, self.cpus[number].stack.pop()[1])

    def in_hard_irq(self, number: int) -> bool:
        return any(cause[0] != "softirq" for cause, _ in self.cpus[number].stack)

    def interrupt(self, number: int) -> None:
        irq = self.random.choice([24, 25])
        if not self.in_hard_irq(number):
            self.tick()
            self.enter(number, ("irq", f"dev{irq}"), f"irq_handler_entry irq={irq} name=dev{irq}",
                       f"irq_handler_exit irq={irq} ret=1")

    def raise_softirq(self, number: int) -> None:
        vector = self.random.choice(list(SOFTIRQS))
        wait = Wait("softirq", SOFTIRQS[vector], self.tick(), [(0, number)])
        cpu = self.cpus[number]
        origin = 0 if self.in_hard_irq(number) else cpu.origin if cpu.stack else cpu.task
        cpu.origins[vector] = origin if cpu.origins.get(vector, origin) == origin else 0
        cpu.raised.setdefault(vector, wait)
        cpu.last_raises[vector] = self.now
        self.emit(number, f"softirq_raise vec={vector}")

    def run_softirq(self, number: int) -> None:
        cpu = self.cpus[number]
        if cpu.raised and not cpu.stack:
            vector = min(cpu.raised)
            self.finish(cpu.raised.pop(vector))
            cpu.origin, cpu.last_raise = cpu.origins.pop(vector), cpu.last_raises[vector]
            self.enter(number, ("softirq", SOFTIRQS[vector]), f"softirq_entry vec={vector}",
                       f"softirq_exit vec={vector}")

    def finish(self, wait: Wait) -> None:
        wait.end = self.tick()
        self.waits.append(wait)

    def cause_of_wakeup(self, number: int, tid: int) -> Cause:
        cpu = self.cpus[number]
        if not cpu.stack:
            is_work = cpu.task == WORKER and self.in_work
            return WORK if is_work else ("task", name_of(cpu.task)) if cpu.task else ("unknown", "")
        cls, name = cpu.stack[-1][0]
        if cls == "softirq" and cpu.origin not in (0, tid):
            return "task", name_of(cpu.origin)
        return cls.replace("hrtimer", "timer"), name

    def make_runnable(self, number: int, tid: int, start: Optional[int]) -> None:
        target = PINNED.get(tid, self.random.randrange(CPUS))
        self.tick()
        self.sleeping.remove(tid)
        self.lives[tid][-1].cause = self.cause_of_wakeup(number, tid)
        if (cpu := self.cpus[number]).stack and cpu.origin != cpu.task:
            self.lives[tid][-1].awaited_until = cpu.last_raise
        self.lives[tid].append(Phase(self.now, "runnable"))
        self.runnable[tid] = Wait("task", name_of(tid), start or self.now,
                                  [(0, number), (self.now, target)], is_woken=True)
        flags = 0x08 if self.in_hard_irq(number) else 0x10 if self.cpus[number].stack else 0
        self.emit(number, f"flags={flags} sched_wakeup comm={name_of(tid)} pid={tid} prio=120 target_cpu={target}")

    def wake(self, number: int) -> None:
        candidates = sorted(self.sleeping - set(self.timers))
        if candidates:
            self.make_runnable(number, self.random.choice(candidates), None)

    def fire_timer(self, number: int) -> None:
        due = [tid for tid, (cpu, expiry) in self.timers.items() if cpu == number and expiry <= self.now]
        if not due or self.in_hard_irq(number):
            return
        tid = due[0]
        self.enter(number, ("hrtimer", "alarm"),
                   f"flags=9 hrtimer_expire_entry hrtimer={tid} function=0xffff2000 "
                   f"now={self.tick() + TIMER_CLOCK_LEAD}", f"hrtimer_expire_exit hrtimer={tid}")
        self.make_runnable(number, tid, self.timers.pop(tid)[1])
        self.leave(number)

    def migrate(self, number: int) -> None:
        """As the load balancer does, pulls a task that waits for another CPU which is busy."""
        busy = {other for other, cpu in enumerate(self.cpus) if cpu.task and other != number}
        elsewhere = [tid for tid, wait in self.runnable.items() if wait.places[-1][1] in busy and tid not in PINNED]
        if elsewhere:
            tid = self.random.choice(elsewhere)
            places = self.runnable[tid].places
            places.append((self.tick(), number))
            self.emit(number, f"sched_migrate_task comm={name_of(tid)} pid={tid} "
                              f"orig_cpu={places[-2][1]} dest_cpu={number}")

    def work(self, number: int) -> None:
        if self.cpus[number].task == WORKER and not self.cpus[number].stack:
            self.tick()
            self.in_work = not self.in_work
            self.emit(number, f"workqueue_execute_{'start' if self.in_work else 'end'} "
                              "work=1 function=0xffff1000")

    def switch(self, number: int) -> None:
        cpu = self.cpus[number]
        prev = cpu.task
        queued = [tid for tid, wait in self.runnable.items() if wait.places[-1][1] == number]
        if cpu.stack or not (prev or queued):
            return
        sleeps = bool(prev) and (not queued or self.random.random() < 0.6)
        if sleeps and self.random.random() < 0.5:
            expiry = self.tick() + self.random.randint(1, 30000)
            self.timers[prev] = number, expiry
            self.emit(number, f"hrtimer_start hrtimer={prev} function=0xffff2000 "
                              f"expires={expiry + TIMER_CLOCK_LEAD}")
        cpu.task = self.random.choice(queued) if queued else 0
        if cpu.task:
            self.finish(self.runnable.pop(cpu.task))
        else:
            self.tick()
        if sleeps:
            self.sleeping.add(prev)
            # A task does not wait for a timer while it still runs.
            if prev in self.timers:
                self.timers[prev] = number, max(self.timers[prev][1], self.now)
        elif prev:
            self.runnable[prev] = Wait("task", name_of(prev), self.now, [(0, number)])
        state = 1 + self.now % 2 if sleeps else 0
        if prev:
            self.lives[prev].append(Phase(self.now, ["runnable", "sleeping", "blocked"][state]))
        self.emit(number, f"sched_switch prev_comm={name_of(prev)} prev_pid={prev} prev_prio=120 "
                          f"prev_state={state} next_comm={name_of(cpu.task)} "
                          f"next_pid={cpu.task} next_prio=120", prev)

    def causes(self, wait: Wait, start: int, end: int, mistaken: bool = False) -> "Counter[Cause]":
        """Who held the CPUs that it waited for, from start to end; or who may be mistaken for them."""
        shares: Counter[Cause] = Counter()
        for (since, number), (until, _) in zip(wait.places, wait.places[1:] + [(end, 0)]):
            holders = self.cpus[number].holders
            near = holders[max(bisect(holders, (start,)) - 1, 0):bisect(holders, (end,)) + 1]
            for (taken, holder, stand_in), (given_up, _, _) in zip(near, near[1:]):
                if cause := stand_in if mistaken else holder:
                    shares[cause] += max(min(given_up, until, end) - max(taken, since, start), 0)
        return +shares
