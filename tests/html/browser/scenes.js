// Traces whose right answers are known. Times count from 1 s.
import { makeTrace } from "./harness.js";

const at = (us, cpu) => `${1e9 + us * 1000} cpu=${cpu}`;
const IDLE = { comm: "swapper", tid: 0 };

/** The task that leaves goes to sleep. */
function switchTo(us, cpu, prev, next) {
  const tasks = `prev_comm="${prev.comm}" prev_pid=${prev.tid} next_comm="${next.comm}" next_pid=${next.tid}`;
  return `${at(us, cpu)} sched_switch ${tasks} prev_state=${prev.tid ? 1 : 0} prev_prio=120 next_prio=120`;
}

function wake(us, cpu, { comm, tid }) {
  return `${at(us, cpu)} sched_waking comm="${comm}" pid=${tid} prio=120 target_cpu=${cpu}`;
}

function busyCpus(count) {
  return Array.from({ length: count }, (_, cpu) => switchTo(0, cpu, IDLE, { comm: "busy", tid: 100 + cpu }));
}

export const HOSTILE_NAME = "<i>$(id)'`";

/**
 * On each CPU N, ping-N (tid 1000 + N) and pong-N (tid 2000 + N) wake each other every 50 us. A wait takes 2 us, but
 * in round N ping-N waits for 10 us. An irq splits each of ping's slices, from 20 to 25 us into the round.
 */
export function pingPong(name, cpuCount, rounds, hasIrqs = true) {
  const lines = [];
  for (let round = 0; round < rounds; round++) {
    for (let cpu = 0; cpu < cpuCount; cpu++) {
      const ping = { comm: `ping-${cpu}`, tid: 1000 + cpu };
      const pong = { comm: cpu === 1 ? HOSTILE_NAME : `pong-${cpu}`, tid: 2000 + cpu };
      const us = 100 * round + 10;
      const irq = [
        `${at(us + 20, cpu)} irq_handler_entry irq=24 name=eth0`,
        `${at(us + 25, cpu)} irq_handler_exit irq=24 ret=1`,
      ];
      lines.push(...(round ? [] : [switchTo(0, cpu, IDLE, pong)]));
      lines.push(
        wake(us, cpu, ping),
        switchTo(us + (round === cpu ? 10 : 2), cpu, pong, ping),
        ...(hasIrqs ? irq : []),
      );
      lines.push(wake(us + 50, cpu, pong), switchTo(us + 52, cpu, ping, pong));
    }
  }
  return makeTrace(name, lines);
}

/** On 64 CPUs, 2,500 tasks wait once, for 10 to 16 us. `rt` has 501 waits, 3 us on average, and one takes 1 ms. */
export function crowd() {
  const lines = [];
  let us = 0;
  const visit = (task, waitUs) => {
    const cpu = task.tid % 64;
    lines.push(wake(us, cpu, task), switchTo(us + waitUs, cpu, IDLE, task), switchTo(us + waitUs + 5, cpu, task, IDLE));
    us += waitUs + 10;
  };
  for (let i = 0; i < 2500; i++) {
    visit({ comm: `job-${i}`, tid: 100 + i }, 10 + (i % 7));
  }
  for (let i = 0; i <= 500; i++) {
    visit({ comm: "rt", tid: 7 }, i === 250 ? 1000 : 1);
  }
  return makeTrace("crowd.dat", lines);
}

/** On the last of 64 CPUs, a gap from 1.002 to 1.005 s cuts a wait short. Nothing is lost after that. */
export function lossy() {
  const [first, second] = [1, 2].map((tid) => ({ comm: `task-${tid}`, tid }));
  return makeTrace("lossy.dat", [
    ...busyCpus(63),
    switchTo(0, 63, IDLE, first),
    wake(1000, 63, second),
    `${at(2000, 63)} softirq_raise vec=1`,
    `${at(5000, 63)} lost count=9`,
    switchTo(5000, 63, first, second),
    switchTo(5500, 63, second, first),
    wake(7000, 63, second),
    switchTo(8000, 63, first, second),
    switchTo(10000, 63, second, IDLE),
  ]);
}

/** The task `hog` runs for 400 ms, and a tick interrupts it every 4 ms. */
export function ticking() {
  const hog = { comm: "hog", tid: 7 };
  const ticks = Array.from({ length: 99 }, (_, i) => 4000 * (i + 1)).flatMap((us) => [
    `${at(us, 0)} irq_handler_entry irq=0 name=timer`,
    `${at(us + 10, 0)} irq_handler_exit irq=0 ret=1`,
  ]);
  return makeTrace("ticking.dat", [switchTo(0, 0, IDLE, hog), ...ticks, switchTo(400000, 0, hog, IDLE)]);
}

/** Every one of 64 CPUs is busy for 1 s, and on the last `victim` waits for 900 ms. */
export function hogged() {
  const [hog, victim] = [
    { comm: HOSTILE_NAME, tid: 7 },
    { comm: "victim", tid: 8 },
  ];
  return makeTrace("hogged.dat", [
    ...busyCpus(63),
    switchTo(0, 63, IDLE, hog),
    wake(50000, 63, victim),
    switchTo(950000, 63, hog, victim),
    switchTo(1000000, 63, victim, IDLE),
  ]);
}
