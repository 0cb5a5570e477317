-- Settles the verdicts on limits that matched nothing, where that shows that the name never ran.
--
-- The class must have been recorded in full, and the name must be known, so that a slip in it is still an error. It is
-- known if it occurs anywhere in the trace, if a recorded event would have shown it, or if it is a kernel function.
-- Its count, total, rate and load are then 0, and no run or wait breaks any other limit.

--: setup
CREATE TEMP TABLE quiet_lines AS
SELECT line, CASE WHEN v.class IN ('task', 'wakeup')
    THEN EXISTS (SELECT 1 FROM task_keys AS k WHERE k.name = v.name OR k.name GLOB v.name)
  ELSE v.name = '*'
    OR EXISTS (SELECT 1 FROM source_keys AS k WHERE k.class = v.class AND (k.name = v.name OR k.name GLOB v.name))
    -- A text may name no event's system.
    OR EXISTS (SELECT 1 FROM event_types AS e, (
        SELECT known_by AS pattern UNION ALL SELECT CASE v.class WHEN 'vector' THEN 'irq_vectors:' || v.name || '_entry'
          WHEN 'syscall' THEN 'syscalls:sys_enter_' || v.name END)
      WHERE event GLOB iif(system IS NULL AND v.class <> 'vector', substr(pattern, instr(pattern, ':') + 1), pattern))
  END AS is_known
FROM verdicts AS v JOIN abilities AS a ON a.class = v.class AND a.metric = v.metric, cover
WHERE NOT matched AND recorded AND NOT of_some_tasks AND (SELECT span_ns FROM span) > 0
  AND EXISTS (SELECT 1 FROM covered_times WHERE cpu NOT NULL AND covered_ns > 0)
  AND (:tid IS NULL OR EXISTS (SELECT 1 FROM chosen_tasks))
  -- A task may have run and waited where nothing was recorded.
  AND NOT (v.class IN ('task', 'wakeup') AND (of_some_cpus OR lacks_switch_ins))
  -- A function with no symbol may be the one that is meant.
  AND NOT EXISTS (SELECT 1 FROM source_keys AS k WHERE k.class = v.class AND nameless AND v.name <> '*');

--: [names_tasks] setup
-- Tasks that held a recorded CPU from start to end cannot have waited anywhere else.
INSERT INTO quiet_lines
SELECT line, 1 FROM verdicts AS v
JOIN task_keys AS k ON k.name = v.name OR k.name GLOB v.name
LEFT JOIN (SELECT task, sum(total_ns) AS ns FROM timeline_totals GROUP BY task) AS held ON held.task = k.id
WHERE NOT matched AND v.class IN ('task', 'wakeup') AND metric <> 'runtime'
GROUP BY line HAVING min(coalesce(ns, -1)) = (SELECT span_ns FROM span);

--: [of_functions] setup
UPDATE quiet_lines SET is_known = 1
WHERE NOT is_known AND EXISTS (
  SELECT 1 FROM limits AS l, symbols AS s WHERE l.line = quiet_lines.line AND is_function AND s.name GLOB l.name);

--: setup
UPDATE verdicts SET problem = NULL, offender = name, count = 0,
  value = iif(statistic IN ('count', 'total', 'rate', 'load'), 0, NULL),
  verdict = iif(statistic NOT IN ('count', 'total', 'rate', 'load') OR CASE operator WHEN '<' THEN bound > 0
    WHEN '<=' THEN 1 WHEN '>' THEN 0 ELSE bound = 0 END, 'pass', 'fail')
WHERE line IN (SELECT line FROM quiet_lines WHERE is_known);

-- The name may be right, and its own event missing.
UPDATE verdicts
SET problem = printf('the trace lacks %s. Record it with: kwork-record -k %s', known_by, class)
WHERE class = 'reclaim' AND known_by NOT NULL AND line IN (SELECT line FROM quiet_lines WHERE NOT is_known);

-- Some or all of a syscall's calls may be among those that have only a number.
UPDATE verdicts SET verdict = 'error',
  problem = 'the trace does not tell its architecture, so not all syscalls have names. Give it, as in --arch x86-64'
WHERE class = 'syscall' AND name <> '*' AND name NOT GLOB 'syscall*' AND EXISTS (
  SELECT 1 FROM unnamed_syscalls WHERE NOT matched OR verdicts.name GLOB '*[*?[]*'
    OR num IN (SELECT num FROM sources AS s WHERE s.class = 'syscall' AND s.name = verdicts.name));

-- A line's own CPU, tid or device may be a slip too.
UPDATE verdicts SET verdict = 'error', problem = 'the trace has no request on that device' || coalesce('; it has ' || (
  SELECT group_concat(device, ' and ') FROM (
    SELECT DISTINCT substr(label, instr(label, ':') + 1) AS device FROM sources WHERE class = 'block'
    ORDER BY num)), '')
WHERE :device NOT NULL AND NOT EXISTS (SELECT 1 FROM source_keys) AND EXISTS (SELECT 1 FROM abilities
  WHERE class = 'block' AND recorded);

UPDATE verdicts SET verdict = 'error', problem = CASE
  WHEN NOT EXISTS (SELECT 1 FROM selected_cpus) THEN 'the trace has no event on those CPUs'
  ELSE 'the trace has no task with that tid' END
WHERE is_scoped
  AND (NOT EXISTS (SELECT 1 FROM selected_cpus) OR (:tid NOT NULL AND NOT EXISTS (SELECT 1 FROM chosen_tasks)));
