-- When does each wait of a task start for explain? The view timed_waits is wait_facts with that as start_ns.
--
-- A wait that an hrtimer led to starts at the expiry, due_ns. But a task does not wait while it still has a CPU, so a
-- timer that was set for the past counts only from when the task went to sleep.
--
-- Needs:  chosen_tasks

--: setup
CREATE TEMP TABLE IF NOT EXISTS _overrun_waits AS
SELECT wait, lead_ns
FROM (SELECT 1 FROM sources WHERE class = 'hrtimer' AND EXISTS (SELECT 1 FROM chosen_tasks) LIMIT 1)
CROSS JOIN _overruns();
CREATE INDEX IF NOT EXISTS temp._overrun_waits_by_id ON _overrun_waits (wait);

CREATE TEMP VIEW IF NOT EXISTS timed_waits AS
SELECT f.*, time_ns - coalesce(timer_lead_ns, 0) AS due_ns,
  time_ns - iif(timer_lead_ns, coalesce((SELECT lead_ns FROM _overrun_waits WHERE wait = +f.id), timer_lead_ns), 0)
    AS start_ns
FROM wait_facts AS f;
