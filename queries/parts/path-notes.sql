-- Says why there is no path, where one stops short, and what to record to see further.
--
-- Needs:  parts/path-windows, parts/path-shares

--: [span] note
WITH known(names) AS (
  SELECT group_concat(name, ', ') FROM (
    SELECT name FROM _span_totals JOIN sources AS s ON s.id = source WHERE class IN ('marker', 'syscall') AND count
    GROUP BY class, name ORDER BY class, max(max_ns) DESC LIMIT 8)
)
SELECT CASE WHEN EXISTS (SELECT 1 FROM span_sources) THEN printf('no whole span called %s matches the options', :span)
  WHEN names NOT NULL THEN printf('no span is called %s; the slowest markers and syscalls are %s', :span, names)
  ELSE 'there are no markers or syscalls to take spans from. Record them with: kwork-record -k sched,marker,syscall' END
FROM known WHERE NOT EXISTS (SELECT 1 FROM windows) AND :top IS NOT 0;

SELECT printf('left out because a gap or an end of the trace cuts them short: %d of the spans', sum(incomplete))
FROM _span_totals WHERE source IN span_sources AND incomplete GROUP BY 'all';

--: [at !span] note
SELECT printf('no chosen task was asleep or waiting at %s', format_time(:at)) || coalesce((
    SELECT printf('; the nearest sleep is that of %s (tid %d), for %s: --at %s', comm, tid,
      format_duration(duration_ns), format_time(time_ns))
    FROM _absence_facts JOIN tasks AS t ON t.id = task WHERE task IN path_tasks AND state BETWEEN 1 AND 3
    ORDER BY max(time_ns - :at, :at - time_ns - duration_ns), time_ns LIMIT 1), '')
WHERE EXISTS (SELECT 1 FROM path_tasks) AND NOT EXISTS (SELECT 1 FROM windows);

--: [!at !span] note
SELECT 'no chosen task is alive in what --time and -C select'
WHERE EXISTS (SELECT 1 FROM path_tasks) AND NOT EXISTS (SELECT 1 FROM windows);

SELECT '-C only moves the ends of a path to the task''s first and last time on those CPUs; a path crosses all CPUs'
FROM selection WHERE NOT all_cpus;

--: note
SELECT printf('%d more task%s; choose one with -t, or show all with --top %d',
  count(*) - 5, iif(count(*) = 6, '', 's'), count(*))
FROM windows WHERE :top IS NULL GROUP BY 'all' HAVING count(*) > 5;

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
  SELECT 'irq', max(cause_class = 'irq' AND cause IS NULL), 'which interrupt ended a sleep' FROM ends
  UNION ALL
  SELECT 'softirq', max(cause_class = 'softirq' AND cause IS NULL), 'who raised the softirq that ended a sleep'
  FROM ends
  UNION ALL
  SELECT 'workqueue', max(comm GLOB 'kworker/*'), 'whose work a kworker did' FROM ends
  UNION ALL
  SELECT 'syscall', max(state IN ('sleeping', 'blocked')), 'in which syscall a task slept' FROM ends
)
SELECT printf('the trace does not show %s. Add this to what is recorded: kwork-record -k %s',
  group_concat(gain, ', or '), group_concat(class, ','))
FROM hints WHERE is_wanted AND class NOT IN (SELECT name FROM classes WHERE has_runs) GROUP BY 'all';

SELECT printf('for %s of the path%s the trace does not show what a task did, so nobody is blamed for that time',
  format_duration(sum(total_ns)), iif((SELECT count(*) FROM paths) > 1, 's', ''))
FROM path_shares WHERE state = 'unknown' AND cause_class = 'unknown' GROUP BY 'all';

--: setup
CREATE TEMP VIEW judged_waits AS
SELECT task, start_ns, end_ns,
  iif(kind = 1 AND holder IN (SELECT id FROM sources WHERE class = 'idle'), end_ns - start_ns, 0) AS idle_ns
FROM path_parts WHERE state = 2 AND end_ns - start_ns > 1000000;

--: include parts/throttle-notes
