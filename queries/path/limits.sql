-- Says where a path stops short, and what to record to see further.
--
-- Needs:  path/shares

--: note
-- A class is named only if it could tell more about at least a hundredth of some path.
WITH ends AS MATERIALIZED (
  SELECT s.* FROM path_shares AS s JOIN paths USING (rank) WHERE total_ns >= (to_ns - from_ns) / 100
), hints(class, is_wanted, gain) AS (
  SELECT 'hrtimer', max(cause_class IN ('irq', 'softirq') AND state NOT IN ('interrupted', 'runnable')),
    'which sleeps a timer ended' FROM ends
  UNION ALL
  SELECT 'block', max(state = 'blocked' AND cause_class IN ('irq', 'softirq', 'workqueue')),
    'which sleeps were for a disk' FROM ends
  UNION ALL
  SELECT 'irq', max(cause IS NULL
    AND (cause_class = 'irq' OR cause_class = 'unknown' AND state IN ('sleeping', 'blocked'))),
    'which interrupt ended a sleep' FROM ends
  UNION ALL
  SELECT 'softirq', max(cause_class = 'softirq' AND cause IS NULL), 'who raised the softirq that ended a sleep'
  FROM ends
  UNION ALL
  SELECT 'workqueue', max(comm GLOB 'kworker/*'), 'whose work a kworker did' FROM ends
  UNION ALL
  SELECT 'syscall', max(state IN ('sleeping', 'blocked')), 'in which syscall a task slept' FROM ends
)
SELECT printf('the trace does not show %s. Record that with: kwork-record -k all,%s',
  group_concat(gain, ', or '), group_concat(class, ','))
FROM hints WHERE is_wanted AND class NOT IN (SELECT name FROM classes WHERE has_runs) GROUP BY 'all';

SELECT printf('for %s of the path%s the trace does not show what a task did, so nobody is blamed for that time',
  format_duration(wide_sum(total_ns)), iif((SELECT count(*) FROM paths) > 1, 's', ''))
FROM path_shares WHERE state = 'unknown' AND cause_class = 'unknown' GROUP BY 'all';

--: setup
CREATE TEMP VIEW judged_waits AS
SELECT task, start_ns, end_ns,
  iif(kind = 1 AND holder IN (SELECT id FROM sources WHERE class = 'idle'), end_ns - start_ns, 0) AS idle_ns
FROM path_parts WHERE state = 2 AND end_ns - start_ns > 1000000;

--: include tasks/throttle-notes
