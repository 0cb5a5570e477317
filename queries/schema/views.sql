-- Readable views of the tables in tables.sql. They show what `selection` lets through: everything
-- in a stored database, and what --time and -C ask for inside kwork-analyze.

/*
 * A `--:` line gives the version of the schema that added the view. Its clause `text COLUMN...`
 * names the computed columns that hold text. The other computed columns hold integers.
 */

--: version 1
CREATE VIEW selection AS -- What --time and -C select.
SELECT
  0 AS from_ns, -- The window's start.
  9223372036854775807 AS to_ns, -- Its end.
  1 AS all_cpus; -- 0 if only selected_cpus count.

--: version 1
CREATE VIEW selected_cpus AS -- The CPUs that -C selects.
SELECT
  cpu -- Its number.
FROM cpus;

--: version 3
CREATE VIEW task_cgroups AS -- Each stay of a task in a cgroup that overlaps the window, unclipped.
SELECT
  m.start_ns, -- When it moved in; 0 for its first cgroup.
  m.end_ns, -- When it moved out; later than any event for its last.
  t.tid, -- The task.
  t.pid, -- Its process.
  t.comm, -- Its latest name.
  m.cgroup, -- The path, such as /system.slice/cron.service; NULL if unknown.
  m.task -- Its row in tasks.
FROM selection AS w, _memberships AS m
CROSS JOIN tasks AS t ON t.id = m.task
WHERE m.end_ns > w.from_ns AND m.start_ns <= w.to_ns;

--: version 1
CREATE VIEW kwork AS -- Runs of kernel work that lie wholly inside the window.
SELECT
  r.id, -- Rises in the order they ended.
  CASE WHEN r.missing <> 1 THEN r.time_ns END AS start_ns, -- Its entry.
  CASE WHEN r.missing = 1 THEN r.time_ns ELSE r.time_ns + r.duration_ns END AS end_ns, -- Its exit.
  r.cpu, -- Where it started.
  s.class, -- Such as irq, softirq or workqueue.
  s.name, -- The handler, softirq or function.
  s.num, -- The irq or vector.
  s.label, -- Class, name and number, as text reports show them.
  r.duration_ns AS runtime_ns, -- Elapsed; NULL if the run is incomplete.
  CASE WHEN s.self_known THEN r.self_ns END AS self_ns, -- Without what nested in or preempted it.
  CASE WHEN r.time_ns - r.delay_ns >= w.from_ns THEN r.delay_ns END AS delay_ns, -- From the first raise.
  CASE WHEN r.time_ns - r.last_delay_ns >= w.from_ns THEN r.last_delay_ns END AS last_delay_ns, -- From the last.
  r.handled, -- For an irq or NMI, whether the handler claimed it.
  t.tid, -- The task that ran it, or that it interrupted.
  t.comm, -- That task's latest name.
  r.task, -- Its row in tasks.
  r.source, -- The row in sources.
  r.stack -- The call chain at its start.
FROM selection AS w, run_facts AS r
CROSS JOIN sources AS s ON s.id = r.source
LEFT JOIN tasks AS t ON t.id = r.task
WHERE r.time_ns >= w.from_ns AND r.time_ns + coalesce(r.duration_ns, 0) <= w.to_ns
  AND (w.all_cpus OR r.cpu IN selected_cpus);

--: version 2
CREATE VIEW spans AS -- Spans that hold no CPU, such as syscalls, wholly inside the window.
SELECT
  f.id, -- Rises in the order they ended.
  CASE WHEN f.missing <> 1 THEN f.time_ns END AS start_ns, -- Its begin.
  CASE WHEN f.missing = 1 THEN f.time_ns ELSE f.time_ns + f.duration_ns END AS end_ns, -- Its end.
  f.cpu, -- Where it started.
  s.class, -- Such as syscall, lock or pair.
  s.name, -- Such as openat; for a pair, its first event.
  s.num, -- Its number, in a class that has them.
  s.label, -- Class, name and number, as text reports show them.
  f.duration_ns AS runtime_ns, -- Elapsed; NULL if the span is incomplete.
  f.self_ns, -- In a class whose spans nest, the runtime without the spans inside.
  CASE WHEN f.time_ns - f.delay_ns >= w.from_ns THEN f.delay_ns END AS delay_ns, -- From what asked for it.
  CASE WHEN f.time_ns - f.delay_ns >= w.from_ns THEN f.delay_ns END AS last_delay_ns, -- The same.
  NULL AS handled, -- Always NULL, and there so that the columns are those of kwork.
  t.tid, -- The task in which it started.
  t.comm, -- That task's latest name.
  f.task, -- Its row in tasks.
  f.source, -- The row in sources.
  f.stack, -- The call chain at its start.
  f.result, -- What its end returned, in a class that has results. From -4095 to -1, it is an error.
  h.tid AS holder_tid, -- For a lock, the task that released it last during the wait.
  h.comm AS holder_comm -- That task's latest name.
FROM selection AS w, _span_facts AS f
CROSS JOIN sources AS s ON s.id = f.source
LEFT JOIN tasks AS t ON t.id = f.task
LEFT JOIN tasks AS h ON h.id = f.holder
WHERE f.time_ns >= w.from_ns AND f.time_ns + coalesce(f.duration_ns, 0) <= w.to_ns
  AND (w.all_cpus OR f.cpu IN selected_cpus);

--: version 1
CREATE VIEW delays AS -- Delays of kernel work inside the window, whether or not the run then ended.
SELECT
  r.id, -- The run's, as in kwork.
  r.time_ns - r.delay_ns AS start_ns, -- The first raise.
  r.time_ns AS end_ns, -- The run's entry.
  r.cpu, -- Where the run started.
  s.class, -- Such as softirq or workqueue.
  s.name, -- The softirq or function.
  s.num, -- The vector.
  s.label, -- As text reports show it.
  r.delay_ns, -- From start_ns to end_ns.
  r.last_delay_ns, -- From the last raise.
  r.source -- The row in sources.
FROM selection AS w, run_facts AS r
CROSS JOIN sources AS s ON s.id = r.source
WHERE r.time_ns - r.delay_ns >= w.from_ns AND r.time_ns <= w.to_ns
  AND (w.all_cpus OR r.cpu IN selected_cpus);

--: version 1, text name
CREATE VIEW timeline AS -- Who held each CPU, with no overlap and no hole, clipped to the window.
SELECT
  max(f.time_ns, w.from_ns) AS start_ns, -- When it took the CPU.
  min(f.time_ns + f.duration_ns, w.to_ns) AS end_ns, -- When it let go.
  min(f.time_ns + f.duration_ns, w.to_ns) - max(f.time_ns, w.from_ns) AS duration_ns, -- Above 0.
  f.cpu, -- The CPU held.
  s.class, -- task, idle, unknown, or a class of kernel work.
  CASE s.class WHEN 'task' THEN t.comm ELSE s.name END AS name, -- The holder.
  s.num, -- The irq or vector.
  t.tid, -- The task on the CPU, also while it is interrupted.
  t.comm, -- That task's latest name.
  CASE WHEN t.tid > 0 THEN f.prio END AS prio, -- Its kernel priority.
  t.id AS task, -- Its row in tasks.
  f.source -- The row in sources.
FROM selection AS w, timeline_facts AS f
CROSS JOIN sources AS s ON s.id = f.source
LEFT JOIN tasks AS t ON t.id = f.task AND s.class <> 'unknown'
WHERE min(f.time_ns + f.duration_ns, w.to_ns) > max(f.time_ns, w.from_ns)
  AND (w.all_cpus OR f.cpu IN selected_cpus);

--: version 1
CREATE VIEW hcalls AS -- Hypervisor calls that lie wholly inside the window.
SELECT
  CASE WHEN h.missing <> 1 THEN h.time_ns END AS start_ns, -- Its entry.
  CASE WHEN h.missing <> 2 THEN h.time_ns + coalesce(h.duration_ns, 0) END AS end_ns, -- Its exit.
  h.duration_ns, -- NULL if it is incomplete, and for kvm_hypercall.
  h.cpu, -- Where it started.
  s.class, -- hcall in a guest; kvm_hcall or kvm_hypercall on a host.
  s.name, -- Such as H_IPI.
  s.num AS opcode, -- Its number.
  h.retval, -- The result; negative for a failure.
  h.missing > 0 AS incomplete, -- 1 if its entry or exit is missing.
  t.tid, -- The caller.
  t.pid, -- Its process.
  t.comm, -- Its latest name.
  h.task, -- Its row in tasks.
  h.source -- The row in sources.
FROM selection AS w, hcall_facts AS h
CROSS JOIN sources AS s ON s.id = h.source
LEFT JOIN tasks AS t ON t.id = h.task
WHERE h.time_ns >= w.from_ns AND h.time_ns + coalesce(h.duration_ns, 0) <= w.to_ns
  AND (w.all_cpus OR h.cpu IN selected_cpus);

--: version 1, text prev_comm next_comm
CREATE VIEW switches AS -- Context switches inside the window.
SELECT
  f.id, -- Rises with time.
  f.time_ns, -- The switch.
  f.cpu, -- Where.
  f.prev_tid, -- The task that leaves.
  (SELECT comm FROM aliases WHERE id = f.prev_alias) AS prev_comm, -- Its name.
  f.prev_prio, -- Its kernel priority.
  f.prev_state, -- Its state, such as S or R+.
  f.next_tid, -- The task that enters.
  (SELECT comm FROM aliases WHERE id = f.next_alias) AS next_comm, -- Its name.
  f.next_prio, -- Its kernel priority.
  f.prev_task, -- The leaving task's row in tasks.
  f.next_task, -- The entering task's.
  f.stack -- The call chain at the switch.
FROM selection AS w, switch_facts AS f
WHERE f.time_ns BETWEEN w.from_ns AND w.to_ns AND (w.all_cpus OR f.cpu IN selected_cpus);

--: version 1, text next_comm
CREATE VIEW slices AS -- Each stay of a task on a CPU that overlaps the window, unclipped.
SELECT
  f.id, -- The switch that ends it.
  f.time_ns - f.run_ns AS start_ns, -- The switch-in.
  f.time_ns AS end_ns, -- The switch-out.
  f.cpu, -- Where.
  f.prev_tid AS tid, -- The task.
  a.pid, -- Its process.
  a.comm, -- Its name at the end.
  a.label, -- That name, tid and pid.
  f.prev_prio AS prio, -- Its kernel priority.
  f.run_ns, -- Interrupts included; NULL if the switch-in is missing.
  f.wait_ns, -- How long it was off any CPU before.
  f.delay_ns, -- The last part of that wait, in which it was runnable.
  f.prev_state AS state, -- The state it leaves in.
  f.voluntary, -- 1 if it leaves to sleep.
  f.migrated, -- 1 if its previous slice was on another CPU.
  f.next_tid, -- The task that follows.
  (SELECT comm FROM aliases WHERE id = f.next_alias) AS next_comm, -- Its name.
  f.waker_source, -- The kernel work that woke it.
  f.waker_task, -- The task in which that wakeup happened.
  f.prev_task AS task -- Its row in tasks.
FROM selection AS w, switch_facts AS f
LEFT JOIN aliases AS a ON a.id = f.prev_alias
WHERE f.time_ns >= w.from_ns AND (f.time_ns <= w.to_ns OR f.time_ns - f.run_ns < w.to_ns)
  AND (w.all_cpus OR f.cpu IN selected_cpus);

--: version 1, text waker_class waker
CREATE VIEW waits AS -- Tasks' waits for a CPU that lie wholly inside the window.
SELECT
  f.id, -- Rises in the order they ended.
  f.time_ns AS start_ns, -- The wakeup or the preemption.
  f.time_ns + f.duration_ns AS end_ns, -- The switch-in.
  f.duration_ns AS delay_ns, -- NULL if the switch-in is missing.
  f.cpu, -- Where the task then ran.
  t.tid, -- The task.
  t.pid, -- Its process.
  t.comm, -- Its latest name.
  f.prio, -- Its kernel priority.
  f.preempted, -- 1 if it had left the CPU runnable, 0 if it was woken.
  CASE WHEN NOT f.preempted THEN coalesce(s.class, 'task') END AS waker_class, -- task, irq, softirq...
  CASE WHEN s.id IS NULL THEN k.comm ELSE s.name END AS waker, -- That task's or that work's name.
  CASE WHEN s.id IS NULL THEN k.tid END AS waker_tid, -- NULL unless a task woke it.
  f.waker_cpu, -- Where the wakeup happened.
  f.time_ns - f.timer_lead_ns AS timer_expiry_ns, -- If an hrtimer woke it, when that expired.
  f.task -- Its row in tasks.
FROM selection AS w, wait_facts AS f
LEFT JOIN tasks AS t ON t.id = f.task
LEFT JOIN sources AS s ON s.id = f.waker_source
LEFT JOIN tasks AS k ON k.id = f.waker_task
WHERE f.time_ns >= w.from_ns AND f.time_ns + coalesce(f.duration_ns, 0) <= w.to_ns
  AND (w.all_cpus OR f.cpu IN selected_cpus);

--: version 1, text waker_class waker
CREATE VIEW wakeups AS -- The rows of waits that began with a wakeup, with the same columns.
SELECT * FROM waits WHERE NOT preempted;

--: version 3, text state_name cause_class cause
CREATE VIEW _absences AS -- The rows of _absence_facts with their states and causes in words, whatever is selected.
SELECT
  f.id, -- As in _absence_facts.
  f.time_ns, -- The start.
  f.duration_ns, -- Above 0.
  f.cpu, -- The CPU that it waited for, or that it left to sleep.
  f.task, -- The one that was absent.
  f.state, -- As a number.
  f.source, -- The kernel work in which it was woken.
  f.waker, -- The task that carried out the wakeup.
  f.cause_task, -- The task that the wakeup is due to.
  f.lead_ns, -- How long before the end that task acted.
  f.syscall, -- The row in sources.
  f.stack, -- The call chain at the switch-out.
  f.waker_stack, -- The call chain at the wakeup.
  f.device, -- The block device whose request woke it.
  CASE f.state WHEN 0 THEN 'runnable' WHEN 1 THEN 'sleeping' WHEN 2 THEN 'blocked' WHEN 3 THEN 'stopped'
    WHEN 4 THEN 'sleeping' ELSE 'unknown' END AS state_name, -- As in task_states.
  CASE WHEN f.state = 0 THEN NULL WHEN f.device IS NOT NULL THEN 'block'
    WHEN f.cause_task THEN 'task' WHEN s.class = 'hrtimer' THEN 'timer' WHEN s.class = 'tasklet' THEN 'softirq'
    WHEN s.class IN ('vector', 'nmi') THEN 'irq' ELSE coalesce(s.class, 'unknown') END
    AS cause_class, -- What woke it, also if the state is unknown.
  CASE WHEN f.device IS NOT NULL THEN f.device WHEN f.cause_task THEN k.comm ELSE s.name END AS cause -- Its name.
FROM _absence_facts AS f
LEFT JOIN sources AS s ON s.id = f.source
LEFT JOIN tasks AS k ON k.id = f.cause_task;

--: version 1, text comm module
CREATE VIEW samples AS -- Samples of counters, and of tracepoints that read counters, inside the window.
SELECT
  f.id, -- Rises with time.
  f.time_ns, -- The sample.
  f.cpu, -- Where.
  t.tid, -- The task that it hit.
  t.pid, -- Its process.
  coalesce(f.comm, t.comm) AS comm, -- Its name at the time.
  e.event, -- The event that was sampled: a group's leader.
  p.address AS ip, -- The instruction that it hit.
  p.in_user, -- 1 if that is in user space.
  p.symbol, -- The function.
  CASE WHEN p.in_user THEN p.module WHEN p.id THEN '[' || coalesce(p.module, 'kernel.kallsyms') || ']' END
    AS module, -- The program, [kernel.kallsyms] or [MODULE].
  f.stack, -- The call chain.
  f.seq, -- What joins it to counters.
  f.first_count, -- Its first row in counters, for a quicker join.
  f.last_count, -- Its last row there.
  f.task -- Its row in tasks.
FROM selection AS w, sample_facts AS f
LEFT JOIN event_types AS e ON e.id = f.event
LEFT JOIN tasks AS t ON t.id = f.task
LEFT JOIN stacks AS p ON p.id = f.place
WHERE f.time_ns BETWEEN w.from_ns AND w.to_ns AND (w.all_cpus OR f.cpu IN selected_cpus);

--: version 3, text cause
CREATE VIEW _throttles AS -- The parts of waits in which the task was throttled. Those of one task never overlap.
SELECT
  f.time_ns, -- The start.
  max(f.duration_ns) AS duration_ns, -- The length.
  f.task, -- The row in tasks.
  f.cpu, -- Where it was queued.
  f.source, -- The hrtimer that is the evidence.
  CASE f.sign WHEN 0 THEN 'cgroup quota' WHEN 1 THEN 'RT throttling' ELSE 'fair server' END AS cause -- What did it.
FROM _throttle_signs AS f
CROSS JOIN sources AS s ON s.id = f.source
WHERE s.name = CASE f.sign WHEN 0 THEN 'sched_cfs_period_timer' WHEN 1 THEN 'sched_rt_period_timer'
  ELSE 'dl_task_timer' END
GROUP BY f.task, f.time_ns;

--: version 1, text module
CREATE VIEW counters AS -- What each sample inside the window adds to each counter.
SELECT
  f.id, -- Rises with time.
  f.time_ns, -- The sample.
  f.cpu, -- Where.
  t.tid, -- The task that it hit.
  t.pid, -- Its process.
  t.comm, -- Its latest name.
  c.event, -- The counter.
  f.value, -- The count since it was last read, or else the sample's period.
  f.estimate, -- The value, scaled up if the counter was multiplexed.
  f.enabled_ns, -- How long the counter was enabled for this count, if that was recorded.
  f.running_ns, -- How much of that time it counted.
  p.symbol, -- The function that the sample hit.
  CASE WHEN p.in_user THEN p.module WHEN p.id THEN '[' || coalesce(p.module, 'kernel.kallsyms') || ']' END
    AS module, -- The program, [kernel.kallsyms] or [MODULE].
  f.seq, -- What joins it to samples.
  f.event AS counter, -- The row in counter_types.
  f.task -- The row in tasks.
FROM selection AS w, counter_facts AS f
LEFT JOIN counter_types AS c ON c.id = f.event
LEFT JOIN tasks AS t ON t.id = f.task
LEFT JOIN stacks AS p ON p.id = f.place
WHERE f.time_ns BETWEEN w.from_ns AND w.to_ns AND (w.all_cpus OR f.cpu IN selected_cpus);
