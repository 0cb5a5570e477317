-- What should Perfetto draw?
--
-- Needs:   Any of context switches, runs, spans, hcalls and counters.
-- Columns: The first names the kind of row. src/convert/pftrace reads the others by their places.
--
-- This is what `convert --to pftrace` writes. The rows of each statement come in the order that its writer expects.

--: needs clock

--: setup
CREATE TEMP TABLE drawn AS
SELECT max(from_ns, (SELECT value FROM meta WHERE key = 'first_ns')) AS from_ns,
  min(to_ns, (SELECT value FROM meta WHERE key = 'last_ns')) AS to_ns,
  coalesce((SELECT min(cpu) FROM selected_cpus), 0) AS any_cpu,
  -- With skewed clocks, as in the reports, no task has a time on a CPU.
  (SELECT value FROM meta WHERE key = 'timeline_has_tasks') AND NOT (SELECT value FROM meta WHERE key = 'skewed')
    AS has_tasks
FROM selection;

-- A track of ours belongs to one of these threads, or else to the machine. Perfetto wants a process for each.
CREATE TEMP VIEW owners AS SELECT id AS task, tid, coalesce(pid, tid) AS pid FROM tasks WHERE tid > 0;

-- These are all markers. The kernel's own use trace_printk(), and text names a marker after its writer.
CREATE TEMP TABLE marks (time_ns INTEGER, cpu INTEGER, task INTEGER, text TEXT);

--: setup if ev_print
INSERT INTO marks SELECT ts, common_cpu, common_task, rtrim(buf, char(10, 13, 32)) FROM ev_print;

--: setup if ev_tracing_mark_write
INSERT INTO marks SELECT ts, common_cpu, common_task, rtrim(buf, char(10, 13, 32)) FROM ev_tracing_mark_write;

--: setup if ev_bprint
INSERT INTO marks SELECT ts, common_cpu, common_task, rtrim(buf, char(10, 13, 32)) FROM ev_bprint;

--: setup if ev_bputs
INSERT INTO marks SELECT ts, common_cpu, common_task, rtrim(buf, char(10, 13, 32)) FROM ev_bputs;

-- The release tells Perfetto how to read task states, which we write as Linux has since 4.14. Perfetto crashes on a
-- release that does not start with two numbers, each with a dot after it.
--: rows
WITH kernel(release, major, minor) AS (
  SELECT value, CAST(value AS INTEGER), CAST(substr(value, instr(value, '.') + 1) AS INTEGER)
  FROM (SELECT 1) LEFT JOIN meta ON key = 'kernel'
)
SELECT 'system',
  iif((major, minor) >= (4, 14) AND release GLOB printf('%d.%d.*', major % 1000, abs(minor) % 1000), release,
    '4.14.0 for task states; the kernel was ' || coalesce(release, 'not recorded')),
  (SELECT value FROM meta WHERE key = 'arch'),
  from_ns, from_ns + (SELECT value FROM meta WHERE key = 'wall_offset_ns')
FROM kernel, drawn;

-- Perfetto knows a thread by its tid, so it must hear that one has ended before the next takes the number.
--: rows
WITH lives AS MATERIALIZED (
  SELECT *, lag(id) OVER tids AS predecessor, lag(exit_ns) OVER tids AS predecessor_exit_ns
  FROM tasks WHERE tid > 0 WINDOW tids AS (PARTITION BY tid ORDER BY id)
), departures AS MATERIALIZED (
  SELECT prev_task AS predecessor, max(time_ns) AS left_ns
  FROM (SELECT 1 FROM lives WHERE predecessor AND fork_ns IS NULL LIMIT 1) CROSS JOIN switch_facts GROUP BY 1
), births AS (
  SELECT *, max(from_ns, iif(predecessor, coalesce(fork_ns, left_ns + 1, predecessor_exit_ns + 1, 0), 0)) AS since_ns
  FROM lives LEFT JOIN departures USING (predecessor), drawn
  WHERE coalesce(fork_ns, 0) <= to_ns
)
SELECT 'task', since_ns, any_cpu, tid, pid, (SELECT pid FROM tasks WHERE id = b.parent), comm,
  since_ns > from_ns
FROM births AS b
WHERE since_ns <= to_ns AND id NOT IN (SELECT predecessor FROM births WHERE predecessor AND since_ns = from_ns)
ORDER BY since_ns, id;

-- These are the stretches of the timeline and, with no end, the switches between them.
--: rows
SELECT 'holder', cpu, start_ns, end_ns, NULL, task, tid, prio, comm, NULL, NULL, NULL, NULL, NULL
FROM drawn CROSS JOIN timeline WHERE has_tasks AND cpu NOT NULL
UNION ALL
SELECT 'holder', cpu, time_ns, NULL, id, next_task, next_tid, next_prio, next_comm,
  prev_task, prev_tid, prev_prio, prev_comm, prev_state
FROM drawn CROSS JOIN switches WHERE has_tasks AND cpu NOT NULL
ORDER BY 2, 3, 4, 5;

-- Perfetto sees a wakeup after the switches of its nanosecond on the same CPU, but maybe before those on another. So a
-- wait of no length is left out, and one that starts as its task leaves a CPU starts 1 ns later. A wait whose end
-- was lost is left out too, unless it is the task's last, or Perfetto would ignore the next wakeup.
-- The IN must be a condition: as a value, each miss would make SQLite search all the switches for a NULL.
--: rows
SELECT 'wakeup', waker_cpu, iif((task, time_ns) IN (SELECT prev_task, time_ns FROM switches), time_ns + 1, time_ns),
  t.tid, prio, t.comm, coalesce(cpu, waker_cpu), s.class <> 'workqueue' AND waker_cpu IN selected_cpus,
  (SELECT tid FROM tasks WHERE id = waker_task AND coalesce(s.class = 'workqueue', 1))
FROM drawn CROSS JOIN wait_facts AS f CROSS JOIN tasks AS t ON t.id = task
LEFT JOIN sources AS s ON s.id = waker_source
WHERE has_tasks AND NOT preempted AND time_ns BETWEEN from_ns AND to_ns AND t.tid > 0
  AND coalesce(duration_ns > 0, f.id IN (SELECT max(id) FROM wait_facts GROUP BY task))
  AND waker_cpu NOT NULL AND coalesce(cpu, waker_cpu) IN selected_cpus
ORDER BY 2, 3;

-- Perfetto gives the site to the thread's latest blocked state.
--: rows
SELECT 'wait site', s.cpu, s.start_ns + 1, tid, site,
  cause_class = 'block' OR EXISTS (
    SELECT 1 FROM stacks WHERE id BETWEEN s.stack AND s.stack + 32 AND stack = s.stack AND symbol GLOB 'io_schedule*')
FROM drawn CROSS JOIN _states_off_cpu AS s
WHERE has_tasks AND state = 'blocked' AND s.cpu NOT NULL AND (site NOT NULL OR cause_class = 'block')
ORDER BY 2, 3;

-- From here on, a row of a track has its name, task, tid and pid; then the slice's start, end, category and name, and
-- whether it may lie inside another; then its arguments. Of two with the same times, the outer has the higher id.

--: rows
SELECT 'irq', printf('Irq Cpu %d, overlapping', cpu), NULL, tid, NULL, start_ns, end_ns, class,
  coalesce(name, label), 1, cpu, num, handled
FROM kwork WHERE class = 'irq' AND runtime_ns NOT NULL AND cpu NOT NULL
ORDER BY cpu, start_ns, end_ns DESC, id DESC;

-- On PREEMPT_RT a softirq can be preempted by another. Perfetto names only those that Linux has today.
--: rows
SELECT 'softirq', printf('SoftIrq Cpu %d, overlapping', cpu), NULL, tid, NULL, start_ns, end_ns, class,
  coalesce(name, label), 1, cpu, num, NULL AS handled
FROM kwork WHERE class = 'softirq' AND num BETWEEN 0 AND 9 AND runtime_ns NOT NULL AND cpu NOT NULL
ORDER BY cpu, start_ns, end_ns DESC, id DESC;

--: rows
SELECT 'work', 'work items', task, o.tid, o.pid, start_ns, end_ns, class, coalesce(name, label), 1,
  cpu, num, NULL AS handled
FROM kwork JOIN owners AS o USING (task) WHERE class = 'workqueue' AND runtime_ns NOT NULL AND cpu NOT NULL
ORDER BY task, start_ns, end_ns DESC, id DESC;

-- This is all kernel work that the last three statements leave.
--: rows
SELECT 'slice', class || iif(cpu NOT NULL, printf(' Cpu %d', cpu), ''), NULL, NULL, NULL, start_ns, end_ns, class,
  coalesce(name, label), 1, delay_ns
FROM kwork
WHERE runtime_ns NOT NULL AND (cpu IS NULL OR CASE class WHEN 'irq' THEN 0 WHEN 'workqueue' THEN coalesce(tid, 0) <= 0
  WHEN 'softirq' THEN coalesce(num, -1) NOT BETWEEN 0 AND 9 ELSE 1 END)
ORDER BY class, cpu, start_ns, end_ns DESC, id DESC;

-- A host's hcall may sleep, and so belongs to the vCPU's thread.
--: rows
SELECT 'slice', h.class || iif(o.task IS NULL AND cpu NOT NULL, printf(' Cpu %d', cpu), ''), o.task, o.tid, o.pid,
  start_ns, start_ns + duration_ns, class, coalesce(name, printf('hcall %d', opcode)), 1, retval
FROM hcalls AS h LEFT JOIN owners AS o ON o.task = h.task AND class <> 'hcall'
WHERE NOT incomplete
ORDER BY 3, 2, 6, 7 DESC;

-- A thread's own track has its markers, as in a trace from Perfetto's own recorder.
--: rows
SELECT 'slice',
  CASE WHEN class = 'block' THEN 'block ' || substr(label, instr(label, ':') + 1)
    WHEN o.task IS NULL THEN class || iif(cpu NOT NULL, printf(' Cpu %d', cpu), '')
    WHEN class <> 'marker' THEN class WHEN self_ns IS NULL THEN 'async marker' END,
  o.task, o.tid, o.pid, start_ns, end_ns, class, coalesce(name, label), self_ns NOT NULL,
  result, delay_ns, holder_tid, iif(class = 'block', s.tid, NULL) AS submitter_tid
FROM spans AS s LEFT JOIN owners AS o ON o.task = s.task AND class <> 'block' AND NOT class_is_per_cpu(class)
WHERE runtime_ns NOT NULL AND class <> 'cstate'
ORDER BY 3, 2, 6, 7 DESC, s.id DESC;

--: rows
SELECT 'idle state', cpu, start_ns, end_ns, num FROM spans
WHERE class = 'cstate' AND runtime_ns NOT NULL AND cpu NOT NULL
ORDER BY cpu, start_ns, id;

--: rows if ev_cpu_frequency
SELECT 'frequency', cpu_id, max(ts, from_ns), state FROM drawn CROSS JOIN main.ev_cpu_frequency
WHERE cpu_id IN selected_cpus AND ts <= to_ns AND (ts >= from_ns OR common_seq IN (
  SELECT max(common_seq) FROM drawn CROSS JOIN main.ev_cpu_frequency WHERE ts < from_ns GROUP BY cpu_id))
ORDER BY cpu_id, common_seq;

-- C|pid|name|value sets a counter of that process. Any other marker is an instant.
--: setup
CREATE TEMP VIEW counter_marks AS
WITH lines AS (SELECT *, substr(text, 3) AS rest FROM marks WHERE text GLOB 'C|[0-9]*|*|*[0-9]'),
named AS (SELECT time_ns, CAST(rest AS INTEGER) AS pid, substr(rest, instr(rest, '|') + 1) AS rest FROM lines)
SELECT time_ns, printf('%s of pid %d', substr(rest, 1, instr(rest, '|') - 1), pid) AS name,
  CAST(substr(rest, instr(rest, '|') + 1) AS INTEGER) AS value
FROM named;

--: rows
SELECT 'slice', iif(o.task IS NULL, 'marker' || iif(cpu NOT NULL, printf(' Cpu %d', cpu), ''), NULL),
  o.task, o.tid, o.pid, time_ns, NULL, 'mark', text, 1
FROM marks LEFT JOIN owners AS o USING (task)
WHERE text NOT GLOB '[BSFGH]|[0-9-]*' AND text NOT GLOB 'E|*' AND text <> 'E' AND text NOT GLOB 'C|[0-9]*|*|*[0-9]'
ORDER BY 3, 2, 6;

--: rows
SELECT 'counter', name, NULL, NULL, NULL, time_ns, value FROM counter_marks
UNION ALL
SELECT 'counter', event || iif(cpu NOT NULL, printf(' Cpu %d', cpu), ''), NULL, NULL, NULL, time_ns, estimate
FROM counters WHERE estimate NOT NULL
ORDER BY 2, 6;

-- Perfetto has no such states, so these tracks correct those that it shows beside them. It also cannot say that a
-- thread ran without saying where.
--: rows
WITH remarks(track, task, start_ns, end_ns, name) AS (
  SELECT 'throttled', task, time_ns, time_ns + duration_ns, cause FROM _throttles WHERE cpu IN selected_cpus
  UNION ALL
  SELECT 'running', task, start_ns, end_ns, 'running' FROM slices WHERE cpu IS NULL
  UNION ALL
  SELECT 'inherited priority', task, time_ns, time_ns + duration_ns, format_priority(prio) FROM _boosts
  UNION ALL
  SELECT 'unknown state', task, start_ns, end_ns, coalesce(cause, 'unknown') FROM _states_off_cpu
  WHERE (SELECT has_tasks FROM drawn) AND state = 'unknown'
    AND start_ns > (SELECT value FROM meta WHERE key = 'first_ns')
)
SELECT 'slice', track, task, tid, pid, max(start_ns, from_ns), min(end_ns, to_ns), track, name, 0
FROM drawn CROSS JOIN remarks JOIN owners USING (task)
WHERE start_ns < to_ns AND end_ns > from_ns
ORDER BY 3, 2, 6;

--: rows
SELECT 'slice', 'gaps' || iif(cpu NOT NULL, printf(' Cpu %d', cpu), ''), NULL, NULL, NULL,
  max(start_ns, from_ns), min(end_ns, to_ns), 'gap', cause, 0, lost AS lost_events
FROM gaps, drawn WHERE end_ns >= from_ns AND start_ns <= to_ns AND (cpu IS NULL OR cpu IN selected_cpus)
ORDER BY cpu, start_ns;

--: rows
SELECT DISTINCT 'loss', c.cpu FROM drawn, gaps AS g JOIN selected_cpus AS c ON coalesce(g.cpu, c.cpu) = c.cpu
WHERE end_ns >= from_ns AND start_ns <= to_ns AND cause IN ('lost', 'overwritten', 'damaged');

--: note
SELECT 'Perfetto sees only the CPUs of -C, so a thread that runs on another looks asleep or runnable'
FROM selection, drawn WHERE has_tasks AND NOT all_cpus;

--: include parts/symbol-hint
