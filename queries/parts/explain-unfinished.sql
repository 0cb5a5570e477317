-- Which waits were under way at --at, but have no end in the trace? They are added to the table found.
-- Such a wait is known to have lasted until a gap begins, or until its CPU's events end. That holds only if the
-- trace would have shown the task running. Otherwise nothing is known of its length, and it is left out.

--: include tasks/timed-waits

--: setup
-- These are the gaps that cut every wait, in the order of their starts. reach_ns is the latest end so far,
-- so the first gap to end after some moment is the first to reach past it, which the index finds in one step.
CREATE TEMP TABLE losses (start_ns INTEGER, end_ns INTEGER, cause TEXT, reach_ns INTEGER);
INSERT INTO losses
SELECT start_ns, end_ns, cause, max(end_ns) OVER (ORDER BY start_ns, end_ns DESC)
FROM gaps WHERE cause NOT IN ('throttled', 'offline') ORDER BY start_ns, end_ns DESC;
CREATE INDEX temp.losses_by_reach ON losses (reach_ns);

CREATE TEMP TABLE unfinished AS
SELECT u.*, max(g.start_ns, u.time_ns) AS gap_start_ns, g.end_ns AS gap_end_ns
FROM (
  SELECT f.id, f.task, f.cpu, f.time_ns, f.start_ns, at_ns
  FROM sought, selection AS w, timed_waits AS f
  WHERE :at NOT NULL AND f.duration_ns IS NULL AND f.task IN chosen_tasks AND (preemptions_too OR NOT f.preempted)
    AND f.start_ns BETWEEN w.from_ns AND at_end_ns) AS u
LEFT JOIN losses AS g ON g.rowid = (SELECT rowid FROM losses WHERE reach_ns > u.time_ns ORDER BY reach_ns, rowid)
WHERE g.end_ns IS NULL OR g.end_ns >= at_ns;
CREATE INDEX temp.unfinished_by_task ON unfinished (task, time_ns);

-- With no gap to blame, a task was still waiting at the end only if it did not exit or wait again.
DELETE FROM unfinished WHERE gap_end_ns IS NULL AND (
  (SELECT exit_ns NOT NULL FROM tasks WHERE id = task)
  OR id NOT IN (SELECT max(id) FROM wait_facts WHERE id >= (SELECT min(id) FROM unfinished) GROUP BY task));

-- A wait may lack a length because its start is in doubt. If its task was then seen on a CPU, it was not cut short.
-- Each stretch is first laid to the task's latest wait alone, since the task may have had very many such waits.
DELETE FROM unfinished WHERE id IN (
  WITH sightings AS MATERIALIZED (
    SELECT (SELECT u.id FROM unfinished AS u WHERE u.task = f.task AND u.time_ns <= f.time_ns
      ORDER BY u.time_ns DESC) AS id, min(f.time_ns) AS seen_ns
    FROM _loaded_blocks AS b CROSS JOIN timeline_facts AS f ON f.id BETWEEN b.first_id AND b.last_id
    WHERE b.totals = 'timeline_totals' AND b.last_ns > (SELECT min(time_ns) FROM unfinished)
      AND b.first_ns < (SELECT max(coalesce(gap_start_ns, 9223372036854775807)) FROM unfinished)
      AND f.task IN (SELECT task FROM unfinished) AND f.source IN (SELECT id FROM sources WHERE class = 'task')
    GROUP BY 1
  )
  SELECT id FROM (
    SELECT id, gap_start_ns, min(seen_ns) OVER (PARTITION BY task ORDER BY time_ns DESC) AS next_seen_ns
    FROM unfinished LEFT JOIN sightings USING (id))
  WHERE next_seen_ns < coalesce(gap_start_ns, next_seen_ns + 1));

-- At these times a task may have run unseen, or have left a CPU that went offline. A NULL cpu stands for any.
-- reach_ns is the latest end so far on that CPU, so one seek tells whether any of them overlaps a wait.
CREATE TEMP TABLE blind_spots AS
WITH trace AS (
  SELECT max(key = 'waits_may_hide' AND value) AS has_holes,
    max((key = 'recorded_cpus' AND value NOT NULL) OR (key = 'recorded_tasks' AND value = 'some')
      OR (key = 'lacks_switch_ins' AND value)) AS is_partial
  FROM meta
), spots AS (
  SELECT NULL AS cpu, -1 AS start_ns, 9223372036854775807 AS end_ns FROM trace WHERE is_partial
  UNION ALL
  SELECT iif(has_holes, NULL, cpu), start_ns, end_ns FROM trace, gaps WHERE cause = 'offline'
  UNION ALL
  SELECT NULL, time_ns, time_ns + duration_ns FROM trace CROSS JOIN timeline_facts
  WHERE has_holes AND :at NOT NULL AND source IN (SELECT id FROM sources WHERE class = 'unknown')
)
SELECT *, max(end_ns) OVER (PARTITION BY cpu ORDER BY start_ns) AS reach_ns FROM spots;
CREATE INDEX temp.blind_spots_by_start ON blind_spots (cpu, start_ns);

INSERT INTO found
WITH last_moves AS MATERIALIZED (
  SELECT u.id, m.to_cpu, max(m.id)
  FROM migration_facts AS m CROSS JOIN unfinished AS u ON u.task = m.task
  WHERE :at NOT NULL AND m.time_ns BETWEEN u.time_ns AND coalesce(u.gap_start_ns, m.time_ns)
  GROUP BY u.id
), placed AS (
  SELECT u.*, coalesce(to_cpu, u.cpu) AS last_cpu FROM unfinished AS u LEFT JOIN last_moves USING (id)
)
SELECT id, NULL, last_cpu, start_ns, coalesce(gap_start_ns, c.last_ns), coalesce(gap_end_ns, c.last_ns),
  iif(gap_end_ns IS NULL, 'trace_end', 'gap')
FROM selection AS w, placed LEFT JOIN cpus AS c ON c.cpu = last_cpu
WHERE coalesce(gap_end_ns, c.last_ns) BETWEEN max(at_ns, time_ns) AND w.to_ns
  AND (w.all_cpus OR last_cpu IN selected_cpus)
  AND NOT EXISTS (
    SELECT 1 FROM (SELECT NULL AS cpu UNION ALL SELECT last_cpu) AS place
    WHERE time_ns < (SELECT reach_ns FROM blind_spots AS b
      WHERE b.cpu IS place.cpu AND b.start_ns < coalesce(gap_start_ns, c.last_ns) ORDER BY b.start_ns DESC));
