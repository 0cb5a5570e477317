"""Ways to leave CPUs, tasks or stretches out of a random machine's trace."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from machine import CPUS, Machine

# A step takes as long as on a real machine, where no task runs elsewhere and is back in a few microseconds.
TICK_RANGE = 30_000, 90_000


class Event(NamedTuple):
    time: int
    cpu: int
    tid: int
    name: str
    fields: dict[str, str]
    line: str

    def names(self, field: str, tids: set[int]) -> bool:
        return int(self.fields.get(field, -1)) in tids


def events_of(machine: Machine) -> list[Event]:
    matches = (re.fullmatch(r"(\d+) cpu=(\d+) tid=(\d+) (?:flags=\d+ )?(\w+) (.*)", line) for line in machine.lines)
    return [Event(int(m[1]), int(m[2]), int(m[3]), m[4], dict(word.split("=") for word in m[5].split()), m[0])
            for m in matches if m]


def some_cpus(events: list[Event], seed: int) -> Iterator[str]:
    """As with -C. Half of the files say so."""
    cpus = [[0], [1], [0, 1]][seed % 3]
    if seed % 4 < 2:
        yield "cover cpus=" + ",".join(map(str, cpus))
    yield from (event.line for event in events if event.cpu in cpus)


def pid_filter(events: list[Event], seed: int) -> Iterator[str]:
    """As with set_event_pid: all that happens in the chosen tasks, and the switches to them and their wakeups."""
    tids = [{11}, {12, 14}, {11, 13, 15}][seed % 3]
    for event in events:
        is_wakeup = event.name == "sched_wakeup" and event.names("pid", tids)
        if event.tid in tids or event.names("next_pid", tids) or is_wakeup:
            yield event.line


def perf_of_tasks(events: list[Event], seed: int) -> Iterator[str]:
    """As with perf record --switch-events -t: the switches to the chosen tasks show only as records."""
    tids = [{11}, {12, 14}, {11, 13, 15}][seed % 3]
    for event in events:
        if event.tid in tids or (event.name == "sched_wakeup" and event.names("pid", tids)):
            yield event.line
        if event.names("prev_pid", tids):
            yield f"{event.time} cpu={event.cpu} tid={event.tid} switch_out other=-1"
        if event.names("next_pid", tids):
            yield f"{event.time} cpu={event.cpu} tid={event.fields['next_pid']} switch_in other=-1"


def lost_stretches(events: list[Event], seed: int) -> Iterator[str]:
    """Now and then one CPU loses its events. A loss here ends outside any interrupt.

    With an odd seed it is long enough for a task to be woken, run and sleep again unseen.
    """
    losing, lost, depth = -1, 0, [0] * CPUS
    for index, event in enumerate(events):
        if index % 200 == 100 + seed % 50 and losing < 0 and index < len(events) - 300:
            losing = event.cpu
        if event.cpu == losing and lost > (5, 30)[seed % 2] and not depth[losing]:
            yield f"{event.time} cpu={losing} lost count={lost}"
            losing, lost = -1, 0
        depth[event.cpu] += event.name.endswith("_entry") - event.name.endswith("_exit")
        if event.cpu == losing:
            lost += 1
        else:
            yield event.line


SELECTIONS: list[Callable[[list[Event], int], Iterator[str]]] = [some_cpus, pid_filter, perf_of_tasks, lost_stretches]
