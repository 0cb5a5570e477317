-- How much time, or how much of a counter, belongs to each task and call chain?
--
-- Needs:   Runs or context switches, or for --weight a counter. Call chains are used where there are any.
-- Columns: folded (the task and its frames, outermost first), weight.
--
-- This is what `convert --to folded` writes. A frame with no symbol goes by its file, or else by its address.

--: [!by_counter] needs clock
--: [by_offcpu] needs switches
--: [by_wall] needs switches
--: [by_wall] include parts/need-states

--: [by_runtime] error
SELECT 'the buffers'' clocks are skewed, so it cannot tell who held the CPU' FROM meta WHERE key = 'skewed' AND value
UNION ALL
SELECT 'it has no irqs, work items or context switches to weigh by runtime' || coalesce(
  '; its counters, for --weight, are ' || (SELECT group_concat(event, ', ') FROM counter_types), '')
WHERE NOT EXISTS (SELECT 1 FROM timeline_totals JOIN sources AS s ON s.id = source WHERE class <> 'unknown');

--: [by_counter] error
SELECT printf('--weight takes runtime, offcpu, wall or a counter, and it has no counter %s%s', :weight,
  coalesce(', only ' || (SELECT group_concat(event, ', ') FROM counter_types), ''))
WHERE NOT EXISTS (SELECT 1 FROM counter_types WHERE :weight IN (event, name));

--: setup
CREATE TEMP TABLE chosen (id INTEGER PRIMARY KEY);
INSERT INTO chosen SELECT id FROM tasks WHERE name_matches(comm, tid) AND task_matches(pid, tid);

-- Each stretch of the timeline counts once. A run with a call chain takes its share out of its
-- source's total, and puts it under that chain.
--: [by_runtime] setup
CREATE TEMP TABLE weights AS
WITH chained AS MATERIALIZED (
  SELECT task, source, stack, sum(self_ns) AS ns FROM kwork
  WHERE stack IS NOT NULL AND self_ns IS NOT NULL GROUP BY task, source, stack
), shares(task, source, stack, ns) AS (
  SELECT task, source, NULL, total_ns FROM timeline_totals
  UNION ALL SELECT task, source, NULL, -ns FROM chained
  UNION ALL SELECT task, source, stack, ns FROM chained
)
SELECT t.comm, stack, NULL AS place, iif(class = 'task', NULL, replace(s.label, ';', ':')) AS leaf,
  wide_sum(ns) AS weight
FROM shares JOIN sources AS s ON s.id = source LEFT JOIN tasks AS t ON t.id = task
WHERE (class = 'task' OR (class NOT IN ('idle', 'unknown') AND self_known))
  AND ((coalesce(:tid, :pid) IS NULL AND :name IS NULL) OR task IN chosen)
GROUP BY t.comm, source, stack;

-- From a switch-out to the same task's next switch-in, under the call chain of the switch-out.
--: [by_offcpu] setup
CREATE TEMP VIEW weights AS
SELECT (SELECT comm FROM aliases WHERE id = prev_alias) AS comm, stack, NULL AS place,
  '[' || prev_state || ']' AS leaf, wide_sum(off_ns) AS weight
FROM selection AS w, (
  SELECT *, lead(wait_ns) OVER (PARTITION BY prev_task ORDER BY id) AS off_ns FROM switch_facts
  WHERE prev_tid > 0 AND prev_task IN chosen
)
WHERE time_ns >= w.from_ns AND time_ns + off_ns <= w.to_ns AND (w.all_cpus OR cpu IN selected_cpus)
GROUP BY 1, stack, leaf;

-- Every moment of a task's life counts once, under its state and the cause of that. Where there are samples of a clock
-- or of cycles, a task's running time is shared out among them.
--: [by_wall] setup
CREATE TEMP VIEW weights AS
WITH stretches AS MATERIALIZED (
  SELECT task, t.comm, sum(total_ns) AS ns,
    CASE WHEN s.class = 'unknown' THEN '[unknown]' WHEN NOT tag THEN '[running]'
      ELSE '[interrupted];' || replace(s.label, ';', ':') END AS leaf
  FROM timeline_totals CROSS JOIN tasks AS t ON t.id = task CROSS JOIN sources AS s ON s.id = source
  WHERE t.tid > 0 AND task IN chosen GROUP BY task, leaf
), hits AS MATERIALIZED (
  SELECT task, f.stack, iif(f.stack IS NULL, f.place, NULL) AS spot, count(*) AS count
  FROM selection, sample_facts AS f
  WHERE time_ns BETWEEN from_ns AND to_ns AND (all_cpus OR cpu IN selected_cpus) AND task IN chosen
    AND event IN (SELECT id FROM counter_types WHERE name GLOB '*-clock' OR name GLOB '*cycles')
  GROUP BY 1, 2, 3
), fractions AS (
  SELECT *, 1.0 * sum(count) OVER earlier / sum(count) OVER life AS reached,
    1.0 * (sum(count) OVER earlier - count) / sum(count) OVER life AS passed
  FROM hits WINDOW life AS (PARTITION BY task), earlier AS (life ORDER BY stack, spot)
), absences AS (
  SELECT comm, stack, state, cause_class, cause, syscall, duration_ns FROM _states_off_cpu WHERE task IN chosen
  UNION ALL
  SELECT comm, stack, state, cause_class, cause, syscall, duration_ns FROM _states_throttled WHERE task IN chosen
)
SELECT comm, stack, spot AS place, leaf,
  coalesce(CAST(ns * reached AS INTEGER) - CAST(ns * passed AS INTEGER), ns) AS weight
FROM stretches AS s LEFT JOIN fractions AS f ON f.task = s.task AND leaf = '[running]'
UNION ALL
SELECT comm, stack, NULL,
  printf('%s[%s]%s', iif(stack IS NULL, syscall || ';', NULL), state,
    ';' || replace(iif(cause_class = 'unknown', cause, cause_class || coalesce(' ' || cause, '')), ';', ':')),
  sum(duration_ns)
FROM absences GROUP BY comm, stack, state, cause_class, cause, syscall;

-- A count that takes in lost samples belongs to no call chain.
--: [by_counter] setup
CREATE TEMP VIEW counts AS
SELECT iif(c.task IS NULL, NULL, s.comm) AS comm, c.event AS counter, c.estimate, c.place, c.task,
  iif(c.place IS NULL AND f.place IS NOT NULL, NULL, s.stack) AS stack
FROM samples AS s JOIN sample_facts AS f USING (id)
JOIN counter_facts AS c ON c.id BETWEEN s.first_count AND s.last_count;

--: [by_counter] setup
CREATE TEMP TABLE weights AS
SELECT comm, stack, iif(stack IS NULL, place, NULL) AS place, NULL AS leaf, sum(estimate) AS weight FROM counts
WHERE counter IN (SELECT id FROM counter_types WHERE :weight IN (event, name))
  AND ((coalesce(:tid, :pid) IS NULL AND :name IS NULL) OR task IN chosen)
GROUP BY 1, 2, 3;

--: setup
CREATE TEMP VIEW frames AS
SELECT id, stack, replace(coalesce(symbol, '[' || module || ']', printf('0x%x', address)), ';', ':') AS frame
FROM stacks;

--: rows
WITH whole AS MATERIALIZED (
  SELECT stack, ';' || group_concat(frame, ';') AS path
  FROM (SELECT stack, frame FROM frames ORDER BY stack, id DESC) GROUP BY stack
)
SELECT replace(coalesce(nullif(comm, ''), '[unknown]'), ';', ':')
    || coalesce(whole.path, ';' || (SELECT frame FROM frames WHERE id = place), '')
    || coalesce(';' || leaf, '') AS folded,
  wide_sum(weight) AS weight
FROM weights LEFT JOIN whole USING (stack)
WHERE weight > 0
GROUP BY folded ORDER BY folded;

--: include parts/task-notes
