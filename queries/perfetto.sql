-- What should a trace viewer draw?
--
-- Needs:   Any of runs, context switches, hcalls and counters.
-- Columns: The keys of an event. ts and dur are nanoseconds here. The arg_ columns come last, and go into args.
--
-- This is what `convert --to perfetto` writes. Each row is an event of the Chrome trace event format.
--
-- A CPU is a process, numbered cpu + 1. Slices on one track must nest, so each kind of holder has a
-- track (tid) of its own: 1 tasks, 2 hard irqs, 3 softirqs, 4 hcalls, 5 wakeups, 6 gaps, 7 not recorded.
-- Work items and a host's hcalls may sleep and overlap, so those have a track for each task.

--: needs clock

--: setup
CREATE TEMP VIEW tracks AS
SELECT cpu, cpu + 1 AS pid,
  100000 + cpu * 10 AS fixed, -- add 1 to 7
  1000000 + cpu AS of_task, (SELECT max(cpu) + 1 FROM cpus) AS stride -- add task * stride
FROM selected_cpus;

-- Most readers take a JSON number as a double, which holds microseconds to the nanosecond only below 2^42. Past that,
-- which is 51 days, times count from a round million seconds.
CREATE TEMP TABLE origin AS
SELECT iif(max(value) < 1000 << 42, 0, min(value) - min(value) % 1000000000000000) AS origin_ns
FROM meta WHERE key IN ('first_ns', 'last_ns');

CREATE TEMP TABLE levels AS
SELECT DISTINCT cpu, level, iif(level, NULL, task) AS task FROM run_facts, selection
WHERE time_ns <= to_ns AND time_ns + duration_ns >= from_ns;

-- If only some tasks were recorded, an empty track would look idle.
CREATE TEMP VIEW unrecorded AS
SELECT cpu, start_ns, end_ns FROM timeline
WHERE (SELECT value = 'some' FROM meta WHERE key = 'recorded_tasks') AND class = 'unknown';

--: note
SELECT printf('JSON loses nanoseconds of such late times, so they count from %d s. A .pftrace keeps them as they are',
  origin_ns / 1000000000)
FROM origin WHERE origin_ns;

--: rows
SELECT 'M' AS ph, 'time_origin' AS name, 0 AS pid, origin_ns / 1000000000 AS arg_seconds FROM origin WHERE origin_ns;

--: rows
SELECT 'M' AS ph, 'process_name' AS name, pid, printf('CPU %d', cpu) AS arg_name FROM tracks;

--: rows
WITH used(cpu, track, name) AS (
  SELECT cpu, 1, 'tasks' FROM tracks WHERE (SELECT value FROM meta WHERE key = 'switch_source') IS NOT NULL
  UNION SELECT cpu, 4 - level, iif(level = 2, 'irqs', 'softirqs') FROM levels WHERE level
  UNION SELECT cpu, 4, 'hcalls' FROM hcall_totals JOIN sources AS s ON s.id = source WHERE class = 'hcall'
  UNION SELECT cpu, 5, 'wakeups' FROM tracks WHERE EXISTS (SELECT 1 FROM wakeups)
  UNION SELECT t.cpu, 6, 'gaps' FROM tracks AS t JOIN gaps AS g ON coalesce(g.cpu, t.cpu) = t.cpu
  UNION SELECT cpu, 7, 'not recorded' FROM unrecorded
)
SELECT 'M' AS ph, 'thread_name' AS name, pid, fixed + track AS tid, used.name AS arg_name
FROM used JOIN tracks USING (cpu);

--: rows
WITH used(cpu, task, kind) AS (
  SELECT cpu, task, 'work' FROM levels WHERE level = 0
  UNION SELECT cpu, task, 'hcalls' FROM hcall_totals JOIN sources AS s ON s.id = source WHERE class <> 'hcall'
)
SELECT 'M' AS ph, 'thread_name' AS name, k.pid, of_task + coalesce(task, 0) * stride AS tid,
  kind || coalesce(' of ' || t.comm, '') AS arg_name
FROM used JOIN tracks AS k USING (cpu) LEFT JOIN tasks AS t ON t.id = task;

-- An arrow's two ends find each other by the task and the time of its switch-in. A wait of no length has no arrow,
-- since a clock that stands still gives many of those the same time.
--: rows
SELECT 'X' AS ph, 'task' AS cat, coalesce(comm, printf('tid %d', s.tid)) AS name,
  cpu + 1 AS pid, 100001 + cpu * 10 AS tid, start_ns - origin_ns AS ts, run_ns AS dur,
  iif(is_woken, printf('%x', start_ns << 22 | s.tid), NULL) AS bind_id, is_woken AS flow_in,
  s.tid AS arg_tid, s.pid AS arg_pid, prio AS arg_prio, delay_ns AS arg_delay_ns, state AS arg_end_state
FROM origin CROSS JOIN (
  SELECT *,
    coalesce(waker_task, waker_source) IS NOT NULL AND delay_ns > 0 AND start_ns - delay_ns >= :from_ns AS is_woken
  FROM slices
) AS s
WHERE s.tid > 0 AND start_ns >= :from_ns AND end_ns <= :to_ns AND cpu IS NOT NULL;

-- Before a CPU's first switch and after its last, the timeline still knows who ran.
--: rows
WITH bounds AS MATERIALIZED (SELECT cpu, min(time_ns) AS first_ns, max(time_ns) AS last_ns FROM switches GROUP BY cpu)
SELECT 'X' AS ph, 'task' AS cat, coalesce(comm, printf('tid %d', t.tid)) AS name,
  cpu + 1 AS pid, 100001 + cpu * 10 AS tid, min(start_ns) - origin_ns AS ts, max(end_ns) - min(start_ns) AS dur,
  t.tid AS arg_tid, 'yes' AS arg_clipped
FROM origin CROSS JOIN timeline AS t LEFT JOIN bounds USING (cpu)
WHERE t.tid > 0 AND cpu IS NOT NULL AND (SELECT value FROM meta WHERE key = 'timeline_has_tasks')
  AND (first_ns IS NULL OR end_ns <= first_ns OR start_ns >= last_ns)
GROUP BY cpu, task, start_ns >= last_ns;

--: rows
SELECT 'X' AS ph, class AS cat, coalesce(k.name, label) AS name, k.cpu + 1 AS pid,
  CASE WHEN level = 0 THEN 1000000 + k.cpu + coalesce(k.task, 0) * (SELECT max(stride) FROM tracks)
    WHEN level = 2 THEN 100002 + k.cpu * 10 ELSE 100003 + k.cpu * 10 END AS tid,
  start_ns - origin_ns AS ts, runtime_ns AS dur,
  num AS arg_num, k.delay_ns AS arg_delay_ns, nullif(k.self_ns, runtime_ns) AS arg_self_ns
FROM origin CROSS JOIN kwork AS k JOIN run_facts AS f USING (id)
WHERE runtime_ns IS NOT NULL AND k.cpu IS NOT NULL;

--: rows
SELECT 'X' AS ph, class AS cat, coalesce(name, printf('hcall %d', opcode)) AS name, cpu + 1 AS pid,
  iif(class = 'hcall', 100004 + cpu * 10, 1000000 + cpu + coalesce(task, 0) * (SELECT max(stride) FROM tracks)) AS tid,
  start_ns - origin_ns AS ts, coalesce(duration_ns, 0) AS dur, opcode AS arg_opcode, retval AS arg_retval
FROM origin CROSS JOIN hcalls WHERE NOT incomplete AND cpu IS NOT NULL;

--: rows
SELECT 'X' AS ph, 'wakeup' AS cat, 'wake ' || coalesce(comm, tid) AS name,
  waker_cpu + 1 AS pid, 100005 + waker_cpu * 10 AS tid, start_ns - origin_ns AS ts, 0 AS dur,
  iif(delay_ns, printf('%x', end_ns << 22 | tid), NULL) AS bind_id, delay_ns > 0 AS flow_out,
  tid AS arg_tid, waker AS arg_waker, delay_ns AS arg_delay_ns
FROM origin CROSS JOIN wakeups WHERE waker_cpu IN selected_cpus;

--: rows
SELECT 'C' AS ph, event AS name, coalesce(cpu + 1, 99999) AS pid, time_ns - origin_ns AS ts, estimate AS arg_count
FROM origin CROSS JOIN counters;

--: rows
SELECT 'X' AS ph, 'gap' AS cat, cause AS name, pid, fixed + 6 AS tid,
  max(start_ns, :from_ns) - origin_ns AS ts, min(end_ns, :to_ns) - max(start_ns, :from_ns) AS dur,
  lost AS arg_lost_events
FROM origin, gaps AS g JOIN tracks AS t ON coalesce(g.cpu, t.cpu) = t.cpu
WHERE end_ns >= :from_ns AND start_ns <= :to_ns;

--: rows
SELECT 'X' AS ph, 'gap' AS cat, 'unknown' AS name, pid, fixed + 7 AS tid,
  start_ns - origin_ns AS ts, end_ns - start_ns AS dur
FROM origin CROSS JOIN unrecorded JOIN tracks USING (cpu);

--: include parts/symbol-hint
