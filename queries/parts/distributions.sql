-- The distribution of each chosen runtime or delay, by name, into the table spreads.
-- :kwork has the classes. The parameters of_runtime, of_delay, of_work, of_hcalls, of_tasks and
-- of_wakeups follow from it, so that only what is needed gets loaded. :task_metrics has those of sleep, blocked and
-- interruption that are wanted, and of_sleeps and of_interruptions follow from that. :device keeps one block device.

--: error
-- info tries these checks with no parameters at all, which :from_ns tells apart from a real run.
SELECT 'a report that includes parts/distributions needs the line "--: driver hist", or else that of diff or check'
WHERE :percents IS NULL AND :from_ns NOT NULL;

--: needs clock
--: [task_metrics] include tasks/states-fit

--: setup
CREATE TEMP TABLE chosen_classes AS SELECT value AS name FROM json_each(:kwork);

-- This lists what the trace can tell, and the events that each figure takes.
CREATE TEMP TABLE abilities AS
WITH tracking AS (
  SELECT coalesce((SELECT value <> 'context-switches samples' FROM meta WHERE key = 'switch_source'), 0) AS switching,
    EXISTS (SELECT 1 FROM event_types WHERE name IN ('sched_waking', 'sched_wakeup')) AS waking
), wait_tracking AS (
  SELECT *, iif(switching AND NOT waking, '', 'sched:sched_switch, ') || 'sched:sched_waking' AS wait_events
  FROM tracking
), everything(class, metric, recorded, events, recorder_class) AS (
  SELECT name, 'runtime', has_runs, run_events, name FROM classes
  UNION ALL
  SELECT name, 'delay', has_delays, delay_events, name FROM classes WHERE delay_events NOT NULL
  UNION ALL
  SELECT 'hcall', 'runtime', EXISTS (SELECT 1 FROM event_types WHERE name IN ('hcall_exit', 'kvm_hcall_exit')),
    'powerpc:hcall_entry, powerpc:hcall_exit', 'hcall'
  UNION ALL
  SELECT 'task', 'runtime', switching, 'sched:sched_switch', 'sched' FROM tracking
  UNION ALL
  SELECT column1, 'delay', switching AND waking, wait_events, 'sched'
  FROM wait_tracking, (VALUES ('task'), ('wakeup'))
--: [task_metrics] begin
  UNION ALL
  SELECT 'task', value, switching AND waking AND NOT EXISTS (SELECT 1 FROM unfit_states), wait_events, 'sched'
  FROM wait_tracking, (SELECT DISTINCT value FROM json_each(:task_metrics))
--: end
)
SELECT * FROM everything
WHERE (:kwork IS NULL OR class IN chosen_classes)
  AND CASE WHEN class = 'wakeup' THEN :of_wakeups IS NOT 0 WHEN metric = 'runtime' THEN :of_runtime IS NOT 0
    WHEN metric = 'delay' THEN :of_delay ELSE 1 END;

CREATE TEMP TABLE span AS
SELECT max(min(to_ns, (SELECT value FROM meta WHERE key = 'last_ns'))
  - max(from_ns, (SELECT value FROM meta WHERE key = 'first_ns')), 0) AS span_ns
FROM selection;

-- Sources of one name share a key. With :portable_names, names lose what differs from boot to boot.
CREATE TEMP TABLE source_keys (id INTEGER PRIMARY KEY, key INTEGER, class TEXT, name TEXT, nameless INTEGER);
INSERT INTO source_keys
WITH named AS (
  SELECT id, iif(class = 'kvm_hcall', 'hcall', class) AS class,
    coalesce(name, num) || iif(class = 'kvm_hcall', ' (host)', '') AS name, num,
    address NOT NULL AND name = printf('0x%llx', address) AS nameless
  FROM sources WHERE class NOT IN ('task', 'idle', 'unknown')
    AND (:device IS NULL OR class = 'block' AND replace(replace(:device, '/dev/', ''), ':', ',')
      IN (substr(label, instr(label, ':') + 1), printf('%d,%d', num >> 20, num & 0xfffff)))
), renamed AS (
  SELECT id, class, iif(:merge OR (:portable_names AND nameless), NULL, name) AS name, nameless
  FROM named WHERE class IN chosen_classes AND name_matches(name, num)
)
SELECT id, min(id) OVER (PARTITION BY class, name), class, name, nameless FROM renamed;

-- These syscalls go by their numbers only because the trace does not tell its architecture.
CREATE TEMP VIEW unnamed_syscalls AS
SELECT num FROM sources WHERE class = 'syscall' AND class IN chosen_classes AND name GLOB 'syscall*_[0-9]*'
  AND (SELECT value FROM meta WHERE key = 'arch') IS NULL;

CREATE TEMP TABLE chosen_tasks (id INTEGER PRIMARY KEY);
INSERT INTO chosen_tasks SELECT id FROM tasks
WHERE task_matches(pid, tid);

CREATE TEMP TABLE task_keys (id INTEGER PRIMARY KEY, key INTEGER, name TEXT, tid INTEGER);
INSERT INTO task_keys
WITH named AS (
  SELECT id, iif(coalesce(:tid, :pid) IS NULL OR :merge, NULL, tid) AS tid,
    CASE WHEN :merge THEN NULL
      WHEN :portable_names AND comm GLOB 'kworker/*' THEN 'kworker'
      WHEN :portable_names AND comm GLOB 'irq/[0-9]*-*' THEN 'irq/' || substr(comm, instr(comm, '-') + 1)
      ELSE coalesce(comm, '[unknown]') END AS name
  FROM tasks WHERE tasks.tid > 0 AND id IN chosen_tasks AND name_matches(comm, tasks.tid, name, tasks.tid)
)
SELECT id, min(id) OVER (PARTITION BY name, tid), name, tid FROM named;

CREATE TEMP TABLE packed (class TEXT, metric TEXT, json TEXT);

-- distributions() keeps its keys in memory. So very many names of tasks are packed in batches, at the price of a sort.
CREATE TEMP TABLE batching AS SELECT count(*) > 4096 AS is_batched, 4096 AS batch_size FROM task_keys WHERE id = key;

CREATE TEMP TABLE cover AS
SELECT max(key = 'recorded_tasks' AND value IS 'some') AS of_some_tasks,
  max(key = 'recorded_cpus' AND value NOT NULL) AS of_some_cpus,
  max(key = 'lacks_switch_ins' AND value IS 1) AS lacks_switch_ins
FROM meta;

-- This counts the waits of unknown length that a partial recording has, for each class and key.
CREATE TEMP TABLE unknown_waits (class TEXT, key INTEGER, count INTEGER, PRIMARY KEY (class, key));

--: [of_waits] setup
INSERT INTO unknown_waits
SELECT column1, k.key, sum(incomplete)
FROM cover, (VALUES ('task'), ('wakeup')), wait_totals JOIN task_keys AS k ON k.id = task
WHERE (of_some_tasks OR of_some_cpus) AND incomplete AND (column1 = 'task' OR NOT tag) GROUP BY 1, 2;

--: [of_work of_runtime] setup
-- With --interval, a value counts in the window where it ends, and :earliest_ns is the start of the first window.
INSERT INTO packed
SELECT NULL, 'runtime', distributions(k.key, f.duration_ns, f.time_ns, f.cpu, :percents)
FROM selection AS w CROSS JOIN run_facts AS f CROSS JOIN source_keys AS k ON k.id = f.source
WHERE f.time_ns >= :earliest_ns AND f.time_ns + f.duration_ns BETWEEN w.from_ns AND w.to_ns
  AND (w.all_cpus OR f.cpu IN selected_cpus)
  AND (coalesce(:tid, :pid) IS NULL OR f.task IN chosen_tasks) AND EXISTS (SELECT 1 FROM source_keys);

--: [of_work of_delay] setup
INSERT INTO packed
SELECT NULL, 'delay', distributions(key, ns, time_ns - ns, cpu, :percents)
FROM selection AS w CROSS JOIN (
  SELECT k.key, f.time_ns, f.cpu, f.task, iif(:raise IS 'last', f.last_delay_ns, f.delay_ns) AS ns
  FROM run_facts AS f CROSS JOIN source_keys AS k ON k.id = f.source)
WHERE time_ns - ns >= :earliest_ns AND time_ns BETWEEN w.from_ns AND w.to_ns
  AND (w.all_cpus OR cpu IN selected_cpus)
  AND (coalesce(:tid, :pid) IS NULL OR task IN chosen_tasks) AND EXISTS (SELECT 1 FROM source_keys);

-- With -k, spans are among the runs. hist -n reads them apart, which spares it the merging of both.
--: [of_spans] setup
INSERT INTO packed
SELECT NULL, iif(:of_delay, 'delay', 'runtime'), distributions(key, ns, start_ns, cpu, :percents)
FROM selection AS w CROSS JOIN (
  SELECT k.key, f.cpu, iif(:of_delay, f.delay_ns, f.duration_ns) AS ns,
    f.time_ns - iif(:of_delay, f.delay_ns, 0) AS start_ns
  FROM _span_facts AS f CROSS JOIN source_keys AS k ON k.id = f.source)
WHERE start_ns >= :earliest_ns AND start_ns + ns BETWEEN w.from_ns AND w.to_ns
  AND (w.all_cpus OR cpu IN selected_cpus)
  AND EXISTS (SELECT 1 FROM source_keys);

--: [of_hcalls of_runtime] setup
INSERT INTO packed
SELECT NULL, 'runtime', distributions(k.key, f.duration_ns, f.time_ns, f.cpu, :percents)
FROM selection AS w CROSS JOIN hcall_facts AS f CROSS JOIN source_keys AS k ON k.id = f.source
WHERE f.time_ns >= :earliest_ns AND f.time_ns + f.duration_ns BETWEEN w.from_ns AND w.to_ns
  AND (w.all_cpus OR f.cpu IN selected_cpus)
  AND (coalesce(:tid, :pid) IS NULL OR f.task IN chosen_tasks);

--: [of_tasks of_runtime] setup
INSERT INTO packed
WITH measured AS NOT MATERIALIZED (
  SELECT b.*, k.key, f.run_ns AS ns, f.time_ns - f.run_ns AS start_ns, f.cpu
  FROM batching AS b CROSS JOIN selection AS w CROSS JOIN switch_facts AS f
  CROSS JOIN task_keys AS k ON k.id = f.prev_task
  WHERE f.time_ns - f.run_ns >= :earliest_ns AND f.time_ns BETWEEN w.from_ns AND w.to_ns
    AND (w.all_cpus OR f.cpu IN selected_cpus))
SELECT 'task', 'runtime', distributions(key, ns, start_ns, cpu, :percents) FROM measured WHERE NOT is_batched
UNION ALL
SELECT 'task', 'runtime', distributions(key, ns, start_ns, cpu, :percents) FROM measured WHERE is_batched
GROUP BY key / batch_size;

--: [of_tasks of_delay] setup
INSERT INTO packed
WITH measured AS NOT MATERIALIZED (
  SELECT b.*, k.key, f.duration_ns AS ns, f.time_ns AS start_ns, f.cpu
  FROM batching AS b CROSS JOIN selection AS w CROSS JOIN wait_facts AS f CROSS JOIN task_keys AS k ON k.id = f.task
  WHERE f.time_ns >= :earliest_ns AND f.time_ns + f.duration_ns BETWEEN w.from_ns AND w.to_ns
    AND (w.all_cpus OR f.cpu IN selected_cpus))
SELECT 'task', 'delay', distributions(key, ns, start_ns, cpu, :percents) FROM measured WHERE NOT is_batched
UNION ALL
SELECT 'task', 'delay', distributions(key, ns, start_ns, cpu, :percents) FROM measured WHERE is_batched
GROUP BY key / batch_size;

--: [of_wakeups] setup
INSERT INTO packed
WITH measured AS NOT MATERIALIZED (
  SELECT b.*, k.key, f.duration_ns + coalesce(f.timer_lead_ns, 0) AS ns,
    f.time_ns - coalesce(f.timer_lead_ns, 0) AS start_ns, f.cpu
  FROM batching AS b CROSS JOIN selection AS w CROSS JOIN wait_facts AS f CROSS JOIN task_keys AS k ON k.id = f.task
  WHERE NOT f.preempted AND f.time_ns - coalesce(f.timer_lead_ns, 0) >= :earliest_ns
    AND f.time_ns + f.duration_ns BETWEEN w.from_ns AND w.to_ns AND (w.all_cpus OR f.cpu IN selected_cpus))
SELECT 'wakeup', 'delay', distributions(key, ns, start_ns, cpu, :percents) FROM measured WHERE NOT is_batched
UNION ALL
SELECT 'wakeup', 'delay', distributions(key, ns, start_ns, cpu, :percents) FROM measured WHERE is_batched
GROUP BY key / batch_size;

--: setup
-- The times of the metrics that only tasks have. A cut one lasted at least that long, and is in no distribution.
CREATE TEMP TABLE task_times (metric TEXT, key INTEGER, start_ns INTEGER, ns INTEGER, cpu INTEGER, is_cut INTEGER);
CREATE TEMP TABLE unknown_keys (key INTEGER PRIMARY KEY);

--: [of_sleeps] setup
INSERT INTO task_times
SELECT iif(state = 1, 'sleep', 'blocked') AS metric, k.key, max(time_ns, from_ns),
  min(time_ns + duration_ns, to_ns) - max(time_ns, from_ns), cpu,
  lead_ns IS NULL OR time_ns < from_ns OR time_ns + duration_ns > to_ns
FROM selection CROSS JOIN _absence_facts CROSS JOIN task_keys AS k ON k.id = task
WHERE state IN (1, 2) AND time_ns < to_ns AND time_ns + duration_ns > from_ns AND (all_cpus OR cpu IN selected_cpus)
  AND metric IN (SELECT value FROM json_each(:task_metrics));

--: [of_interruptions] setup
INSERT INTO task_times
SELECT 'interruption', k.key, start_ns, end_ns - start_ns, cpu, is_cut
FROM selection CROSS JOIN _interruptions((SELECT json_group_array(id) FROM task_keys), 0)
CROSS JOIN task_keys AS k ON k.id = task
WHERE NOT is_clean AND (all_cpus OR cpu IN selected_cpus);

--: [task_metrics] setup
INSERT INTO packed
SELECT 'task', metric, distributions(key, ns, start_ns, cpu, :percents)
FROM batching, task_times WHERE NOT is_cut GROUP BY metric, key / batch_size;

INSERT INTO unknown_keys
SELECT DISTINCT k.key FROM cover, _absence_totals JOIN task_keys AS k ON k.id = task
WHERE (of_some_tasks OR of_some_cpus) AND tag > 5 AND count;

--: include parts/covered

--: setup
CREATE TEMP TABLE covered_times (cpu INTEGER UNIQUE, covered_ns INTEGER);
INSERT INTO covered_times SELECT cpu, covered_ns FROM covered;

-- `percentiles` has one value for each of :percents. Without all of its events, a class has no rows.
-- `rate` and `load_ns` are the count and the total in each second. What happened on a CPU is divided by the time that
-- this CPU covers. CPUs that cover the same time are summed first, so that a whole trace gets one exact division.
-- `shortfall` says why the row has only some of what happened, and so no rate or load. It is NULL for a whole row.
-- The bounds of the percentiles differ from them only in the rows that spreads/summary-spreads adds.
CREATE TEMP TABLE spreads AS
WITH unpacked AS MATERIALIZED (
  SELECT p.class, p.metric, json_extract(j.value, '$.key') AS key, j.value AS json,
    CASE WHEN p.class IS NULL AND p.metric = 'delay' AND of_some_tasks
        THEN 'only some tasks were recorded, so most delays of kernel work are missing'
      WHEN p.class NOT NULL AND lacks_switch_ins THEN 'the trace does not show when most tasks get a CPU'
      WHEN p.metric NOT IN ('runtime', 'delay') AND json_extract(j.value, '$.key') IN unknown_keys
        THEN 'the recording is partial, and the task has time of unknown state'
      WHEN u.count THEN printf('the recording is partial, and has %d of its waits with no length', u.count)
    END AS shortfall
  FROM cover, packed AS p CROSS JOIN json_each(p.json) AS j
  LEFT JOIN unknown_waits AS u ON p.metric = 'delay' AND u.class = p.class AND u.key = json_extract(j.value, '$.key')
), by_cover AS (
  SELECT u.class, u.metric, u.key, covered_ns,
    total(json_extract(value, '$.count')) AS count, total(json_extract(value, '$.total_ns')) AS total_ns
  FROM unpacked AS u CROSS JOIN json_each(u.json, '$.cpus')
  LEFT JOIN covered_times AS c ON c.cpu IS json_extract(value, '$.cpu')
  -- If only some tasks were recorded, nothing tells for how long kernel work would have been seen.
  WHERE shortfall IS NULL AND (u.class NOT NULL OR NOT (SELECT of_some_tasks FROM cover))
  GROUP BY 1, 2, 3, 4
), rates AS (
  SELECT class, metric, key, sum(1e9 * count / covered_ns) AS rate, sum(1e9 * total_ns / covered_ns) AS load_ns
  FROM by_cover GROUP BY 1, 2, 3
)
SELECT coalesce(p.class, s.class) AS class, iif(p.class IS NULL, s.name, t.name) AS name, t.tid, p.metric,
  json_extract(json, '$.count') AS count, json_extract(json, '$.total_ns') AS total_ns,
  json_extract(json, '$.min_ns') AS min_ns, json_extract(json, '$.max_ns') AS max_ns,
  json_extract(json, '$.max_start_ns') AS max_start_ns, json_extract(json, '$.max_cpu') AS max_cpu,
  json_extract(json, '$.percentiles') AS percentiles, json_extract(json, '$.buckets') AS buckets, r.rate, r.load_ns,
  shortfall, json_extract(json, '$.percentiles') AS low_percentiles,
  json_extract(json, '$.percentiles') AS high_percentiles
FROM unpacked AS p
LEFT JOIN rates AS r ON r.key = p.key AND r.metric = p.metric AND r.class IS p.class
LEFT JOIN source_keys AS s ON p.class IS NULL AND s.id = p.key
LEFT JOIN task_keys AS t ON p.class NOT NULL AND t.id = p.key
WHERE (coalesce(p.class, s.class), p.metric) IN (SELECT class, metric FROM abilities WHERE recorded);
