-- The tasks that were still waiting when the recording ended, into the table stranded.
-- Each is sure to have waited until known_ns: up to there, no CPU can have run it unseen.

--: setup
CREATE TEMP TABLE stranded AS
WITH ending(known_ns) AS (
  SELECT min(min(last_ns), (SELECT to_ns FROM selection)) FROM cpus GROUP BY 'all'
  HAVING count(*) >= coalesce((SELECT value FROM meta WHERE key = 'cpu_count'), 0)
)
SELECT f.task, f.cpu, f.preempted, f.time_ns AS queued_ns, f.time_ns - coalesce(f.timer_lead_ns, 0) AS start_ns,
  known_ns
FROM ending, selection AS w, wait_facts AS f
WHERE f.id > coalesce((SELECT id FROM wait_facts WHERE duration_ns NOT NULL ORDER BY id DESC), 0)
  AND f.time_ns < known_ns AND f.time_ns - coalesce(f.timer_lead_ns, 0) >= w.from_ns
  AND (w.all_cpus OR f.cpu IN selected_cpus)
  -- perf no longer knows the tid of a task that is exiting, and a reused tid ends a task unseen.
  AND f.task IN (SELECT id FROM tasks WHERE exit_ns IS NULL AND id IN (SELECT max(id) FROM tasks GROUP BY tid))
  AND EXISTS (SELECT 1 FROM meta WHERE key = 'timeline_has_tasks' AND value)
  AND f.time_ns >= coalesce((SELECT max(end_ns) FROM gaps WHERE cause NOT IN ('throttled', 'offline')), 0)
  -- A database of schema 1 does not say whether waits may hide, so there any warning raises that doubt.
  AND NOT coalesce((SELECT value FROM meta WHERE key = 'waits_may_hide'), EXISTS (SELECT 1 FROM _loaded_warnings));
