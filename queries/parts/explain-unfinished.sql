-- Which waits were under way at --at, but have no end in the trace? They are added to the table found.
-- Such a wait is known to have lasted until a gap begins, or until its CPU's events end. That holds only if the
-- trace would have shown the task running. Otherwise nothing is known of its length, and it is left out.

--: setup
-- These are the gaps that cut every wait, in the order of their starts. reach_ns is the latest end so far,
-- so the first gap to end after some moment is the first to reach past it, which the index finds in one step.
CREATE TEMP TABLE losses (start_ns INTEGER, end_ns INTEGER, cause TEXT, reach_ns INTEGER);
INSERT INTO losses
SELECT start_ns, end_ns, cause, max(end_ns) OVER (ORDER BY start_ns, end_ns DESC)
FROM gaps WHERE cause NOT IN ('throttled', 'offline') ORDER BY start_ns, end_ns DESC;
CREATE INDEX temp.losses_by_reach ON losses (reach_ns);

CREATE TEMP TABLE unfinished AS
SELECT u.*, max(g.start_ns, u.time_ns) AS gap_start_ns, g.end_ns AS gap_end_ns, g.cause AS gap_cause
FROM (
  SELECT f.id, f.task, f.cpu, f.time_ns, f.time_ns - coalesce(f.timer_lead_ns, 0) AS start_ns, at_ns
  FROM sought, selection AS w, wait_facts AS f
  WHERE :at NOT NULL AND f.duration_ns IS NULL AND f.task IN chosen_tasks AND (preemptions_too OR NOT f.preempted)
    AND f.time_ns - coalesce(f.timer_lead_ns, 0) BETWEEN w.from_ns AND at_end_ns) AS u
LEFT JOIN losses AS g ON g.rowid = (SELECT rowid FROM losses WHERE reach_ns > u.time_ns ORDER BY reach_ns, rowid)
WHERE g.end_ns IS NULL OR g.end_ns >= at_ns;
CREATE INDEX temp.unfinished_by_task ON unfinished (task);

-- With no gap to blame, a task was still waiting at the end only if it did not exit or wait again.
DELETE FROM unfinished WHERE gap_end_ns IS NULL AND (
  (SELECT exit_ns NOT NULL FROM tasks WHERE id = task)
  OR id NOT IN (SELECT max(id) FROM wait_facts WHERE id >= (SELECT min(id) FROM unfinished) GROUP BY task));

INSERT INTO found
WITH last_moves AS MATERIALIZED (
  SELECT u.id, m.to_cpu, max(m.id)
  FROM migration_facts AS m CROSS JOIN unfinished AS u ON u.task = m.task
  WHERE :at NOT NULL AND m.time_ns BETWEEN u.time_ns AND coalesce(u.gap_start_ns, m.time_ns)
  GROUP BY u.id
), offline AS MATERIALIZED (
  SELECT * FROM gaps WHERE cause = 'offline'
), placed AS (
  SELECT u.*, coalesce(to_cpu, u.cpu) AS last_cpu FROM unfinished AS u LEFT JOIN last_moves USING (id)
)
SELECT id, NULL, last_cpu, start_ns, coalesce(gap_start_ns, c.last_ns), coalesce(gap_end_ns, c.last_ns),
  iif(gap_end_ns IS NULL, 'trace_end', 'gap'), gap_cause
FROM selection AS w, placed LEFT JOIN cpus AS c ON c.cpu = last_cpu
WHERE coalesce(gap_end_ns, c.last_ns) BETWEEN max(at_ns, time_ns) AND w.to_ns
  AND (w.all_cpus OR last_cpu IN selected_cpus)
  AND NOT EXISTS (SELECT 1 FROM meta WHERE key = 'waits_may_hide' AND value)
  AND NOT EXISTS (
    SELECT 1 FROM offline AS o
    WHERE o.cpu = last_cpu AND o.end_ns > time_ns AND o.start_ns < coalesce(gap_start_ns, c.last_ns));
