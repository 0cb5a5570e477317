-- Readable views of the tables in tables.sql. They show what `selection` lets through: everything
-- in a stored database, and what --time and -C ask for inside kwork-analyze.

/*
 * Above each view, lines that start with `--:` have these clauses, with commas between them.
 *
 *   version N              the version of the schema that added the view
 *   text COLUMN...         the computed columns that hold text. The others hold integers. The build
 *                          puts a CAST round each, which gives the column its type
 *   seeks FACTS by COLUMN...
 *                          the view has at most one row for each row of FACTS, and can be a seeking
 *                          table (src/store/seek/seek.h) with these columns of time. After them,
 *                          `in TOTALS` says that the blocks of TOTALS cover those times, and
 *                          `in order` that the one column is the facts' time_ns, which never falls
 *   never null COLUMN...   those columns of time that always have a value
 *   unites VIEW...         the view has the rows and columns of these, and seeks as they do. The
 *                          first must seek, and says which columns are times
 *
 * A view that is `SELECT * FROM VIEW WHERE ...` seeks as that view does.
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
--: seeks run_facts by start_ns end_ns in run_totals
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
--: seeks _span_facts by start_ns end_ns in _span_totals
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
--: seeks run_facts by start_ns end_ns in delay_totals, never null start_ns end_ns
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
--: seeks timeline_facts by start_ns end_ns in timeline_totals, never null start_ns end_ns
CREATE VIEW timeline AS -- Who held each CPU, with no overlap and no hole, clipped to the window.
SELECT
  iif(f.time_ns < w.from_ns, w.from_ns, f.time_ns) AS start_ns, -- When it took the CPU.
  iif(f.time_ns + f.duration_ns > w.to_ns, w.to_ns, f.time_ns + f.duration_ns) AS end_ns, -- When it let go.
  iif(f.time_ns + f.duration_ns > w.to_ns, w.to_ns, f.time_ns + f.duration_ns)
    - iif(f.time_ns < w.from_ns, w.from_ns, f.time_ns) AS duration_ns, -- Above 0.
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
WHERE f.time_ns < w.to_ns AND f.time_ns + f.duration_ns > w.from_ns AND w.from_ns < w.to_ns
  AND (w.all_cpus OR f.cpu IN selected_cpus);

--: version 1
--: seeks hcall_facts by start_ns end_ns in hcall_totals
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
--: seeks switch_facts by time_ns in order, never null time_ns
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
--: seeks switch_facts by start_ns end_ns in slice_totals, never null end_ns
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
--: seeks wait_facts by start_ns end_ns in wait_totals, never null start_ns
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

--: version 3, text state cause_class cause syscall site
CREATE VIEW _absence_words AS -- What task_states says of each row of _absence_facts.
SELECT
  a.id, -- As in _absence_facts.
  a.state_name AS state, -- As in task_states.
  iif(a.state = 5, 'unknown', a.cause_class) AS cause_class, -- Likewise.
  CASE WHEN a.state = 5 THEN 'no switch-out' WHEN a.state = 6 THEN 'no wakeup' WHEN a.state = 8 THEN 'no wakeup from D'
    WHEN a.state BETWEEN 1 AND 3 AND a.lead_ns IS NULL THEN 'not woken' ELSE a.cause END AS cause, -- Likewise.
  (SELECT tid FROM tasks WHERE id = a.cause_task AND a.state <> 5 AND a.device IS NULL) AS cause_tid, -- Likewise.
  (SELECT coalesce(name, CAST(num AS TEXT)) FROM sources WHERE id = a.syscall) AS syscall, -- Likewise.
  (SELECT symbol FROM stacks
    WHERE id BETWEEN a.stack AND a.stack + 32 AND stack = a.stack AND a.state > 0 AND NOT in_user
      AND symbol NOT GLOB '*schedule*' AND symbol NOT GLOB '*trace*sched_switch*' AND symbol NOT GLOB '*ftrace*'
      AND symbol NOT GLOB 'trace_*' AND symbol NOT GLOB 'perf_trace_*' AND symbol NOT GLOB 'bpf_trace_run*'
      AND symbol NOT GLOB '*stack_trace*' AND symbol NOT GLOB '*cond_resched*' AND symbol NOT GLOB '*switch_to*'
      AND symbol NOT GLOB 'finish_task_switch*' AND symbol NOT IN ('context_switch', 'arch_stack_walk')
    ORDER BY id LIMIT 1) AS site -- Likewise.
FROM _absences AS a;

--: version 3, text comm state cause_class cause syscall site
--: seeks timeline_facts by start_ns end_ns in timeline_totals, never null start_ns end_ns
CREATE VIEW _states_on_cpu AS -- The rows of task_states that come from the timeline.
SELECT
  CAST(max(f.time_ns, w.from_ns) AS INTEGER) AS start_ns, -- The state's start.
  CAST(min(f.time_ns + f.duration_ns, w.to_ns) AS INTEGER) AS end_ns, -- Its end.
  CAST(min(f.time_ns + f.duration_ns, w.to_ns) - max(f.time_ns, w.from_ns) AS INTEGER) AS duration_ns, -- Above 0.
  f.cpu, -- The CPU that it has.
  t.tid, -- The task.
  t.pid, -- Its process.
  t.comm, -- Its latest name.
  CAST(CASE WHEN s.class = 'unknown' THEN 'unknown' WHEN f.level THEN 'interrupted' ELSE 'running' END AS TEXT)
    AS state, -- As in task_states.
  CAST(iif(f.level OR s.class = 'unknown', s.class, 'task') AS TEXT) AS cause_class, -- Likewise.
  CAST(iif(f.level OR s.class = 'unknown', s.name, t.comm) AS TEXT) AS cause, -- Likewise.
  CAST(iif(f.level OR s.class = 'unknown', NULL, t.tid) AS INTEGER) AS cause_tid, -- Likewise.
  CAST(NULL AS TEXT) AS syscall, -- Only a sleep has one.
  CAST(NULL AS TEXT) AS site, -- Likewise.
  f.task, -- Its row in tasks.
  CAST(NULL AS INTEGER) AS stack, -- Only a task that has left its CPU has one.
  CAST(NULL AS INTEGER) AS waker_stack -- Likewise.
FROM selection AS w, timeline_facts AS f
CROSS JOIN tasks AS t ON t.id = f.task
CROSS JOIN sources AS s ON s.id = f.source
WHERE t.tid > 0 AND min(f.time_ns + f.duration_ns, w.to_ns) > max(f.time_ns, w.from_ns)
  AND (w.all_cpus OR f.cpu IN selected_cpus);

--: version 3, text comm state cause_class cause syscall site
--: seeks _absence_facts by start_ns end_ns in _absence_totals, never null start_ns end_ns
CREATE VIEW _states_off_cpu AS -- The rows of task_states for absences, but for the waits of tasks that get throttled.
SELECT
  CAST(max(f.time_ns, w.from_ns) AS INTEGER) AS start_ns, -- The state's start.
  CAST(min(f.time_ns + f.duration_ns, w.to_ns) AS INTEGER) AS end_ns, -- Its end.
  CAST(min(f.time_ns + f.duration_ns, w.to_ns) - max(f.time_ns, w.from_ns) AS INTEGER) AS duration_ns, -- Above 0.
  f.cpu, -- The CPU that it waits for, or that it left to sleep.
  t.tid, -- The task.
  t.pid, -- Its process.
  t.comm, -- Its latest name.
  CAST(a.state AS TEXT) AS state, -- As in task_states.
  CAST(a.cause_class AS TEXT) AS cause_class, -- Likewise.
  CAST(a.cause AS TEXT) AS cause, -- Likewise.
  CAST(a.cause_tid AS INTEGER) AS cause_tid, -- Likewise.
  CAST(a.syscall AS TEXT) AS syscall, -- Likewise.
  CAST(a.site AS TEXT) AS site, -- Likewise.
  f.task, -- Its row in tasks.
  f.stack, -- The call chain at the switch-out.
  f.waker_stack -- The call chain at the wakeup.
FROM selection AS w, _absence_facts AS f
CROSS JOIN tasks AS t ON t.id = f.task
CROSS JOIN _absence_words AS a ON a.id = f.id
WHERE min(f.time_ns + f.duration_ns, w.to_ns) > max(f.time_ns, w.from_ns) AND (w.all_cpus OR f.cpu IN selected_cpus)
  AND (f.state > 0 OR f.task NOT IN (SELECT task FROM _throttles));

--: version 3, text comm state cause_class cause syscall site
CREATE VIEW _states_throttled AS -- The waits of tasks that get throttled, cut at each throttle, for task_states.
WITH spells(task, time_ns, duration_ns, wait, source) AS (
  SELECT task, time_ns, duration_ns, 0, source FROM _throttles
  UNION ALL
  SELECT task, time_ns, duration_ns, id, 0 FROM (SELECT 1 FROM _throttles LIMIT 1) CROSS JOIN _absence_facts
  WHERE state = 0 AND task IN (SELECT task FROM _throttles)
), edges(task, time_ns, wait, source) AS ( -- An id is added at its start and taken off at its end.
  SELECT task, time_ns, wait, source FROM spells
  UNION ALL
  SELECT task, time_ns + duration_ns, -wait, -source FROM spells
), parts AS (
  SELECT time_ns, lead(time_ns) OVER life AS end_ns, sum(sum(wait)) OVER life AS wait,
    sum(sum(source)) OVER life AS source
  FROM edges GROUP BY task, time_ns WINDOW life AS (PARTITION BY task ORDER BY time_ns)
)
SELECT
  CAST(max(p.time_ns, w.from_ns) AS INTEGER) AS start_ns, -- The state's start.
  CAST(min(p.end_ns, w.to_ns) AS INTEGER) AS end_ns, -- Its end.
  CAST(min(p.end_ns, w.to_ns) - max(p.time_ns, w.from_ns) AS INTEGER) AS duration_ns, -- Above 0.
  f.cpu, -- The CPU that it waits for.
  t.tid, -- The task.
  t.pid, -- Its process.
  t.comm, -- Its latest name.
  CAST('runnable' AS TEXT) AS state, -- As in task_states.
  CAST(iif(p.source, 'throttled', NULL) AS TEXT) AS cause_class, -- Likewise.
  CAST(c.cause AS TEXT) AS cause, -- Likewise.
  CAST(NULL AS INTEGER) AS cause_tid, -- No task is the cause.
  CAST(NULL AS TEXT) AS syscall, -- Only a sleep has one.
  CAST(NULL AS TEXT) AS site, -- Likewise.
  f.task, -- Its row in tasks.
  f.stack, -- The call chain at the switch-out.
  f.waker_stack -- Only a sleep has one.
FROM selection AS w, parts AS p
CROSS JOIN _absence_facts AS f ON f.id = p.wait
CROSS JOIN tasks AS t ON t.id = f.task
LEFT JOIN (SELECT DISTINCT source, cause FROM _throttles) AS c ON c.source = p.source
WHERE min(p.end_ns, w.to_ns) > max(p.time_ns, w.from_ns) AND (w.all_cpus OR f.cpu IN selected_cpus);

--: version 3, text comm state cause_class cause syscall site
--: unites _states_on_cpu _states_off_cpu _states_throttled
CREATE VIEW task_states AS -- The state of each task at each moment of its life, clipped to the window, in no order.
SELECT
  start_ns, -- The state's start.
  end_ns, -- Its end.
  duration_ns, -- Above 0.
  cpu, -- The CPU that the task has, waits for, or left to sleep.
  tid, -- The task. Idle tasks have no rows.
  pid, -- Its process.
  comm, -- Its latest name.
  state, -- running, interrupted, runnable, sleeping, blocked, stopped or unknown.
  cause_class, -- What interrupts it, or what wakes it. While it is runnable, throttled or NULL: see timeline.
  cause, -- The name of that task, handler, function or device. If the class is unknown, what the trace lacks.
  cause_tid, -- If the cause is a task, its tid.
  syscall, -- The syscall in which it sleeps.
  site, -- Where it sleeps: the innermost kernel function outside the scheduler and the tracer.
  task, -- Its row in tasks.
  stack, -- The call chain at the switch-out.
  waker_stack -- The call chain at the wakeup.
FROM (SELECT * FROM _states_on_cpu UNION ALL SELECT * FROM _states_off_cpu UNION ALL SELECT * FROM _states_throttled);

--: version 1, text comm module
--: seeks sample_facts by time_ns in order, never null time_ns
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
--: seeks counter_facts by time_ns in order, never null time_ns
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
