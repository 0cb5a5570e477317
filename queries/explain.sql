-- Why did the worst waits happen: what led to each, and who held the CPU?
--
-- Needs:   sched:sched_switch and wakeups, or the raise and start events of a class of kernel work.
-- Columns: rank, tid, start_ns, latency_ns, cause_class, cause, cause_ns, cause_num, cause_tid, cause_prio,
--          cause_timer_late_ns, class, name, prio, cpu, end_ns, timer_late_ns, ending. With --chain: rank, time_ns,
--          cpu, step, class, name, tid, by_class, by_name, by_tid.
--
-- The parts fill the temporary tables explained, steps, causes and story, which share `rank`.

--: summary Why the worst waits happened: what led to each, and who held the CPU
--: example -t 751 --top 1 trace.dat
--: order 90
--: option -k --kwork CLASSES waits "whose waits: task, softirq and workqueue (the default), hrtimer, "
--: help "or wakeup for those of tasks that did not begin with a preemption"
--: takes name "only this task, softirq or function"
--: takes pid tid
--: option -T --top N count "how many waits; 5, or 1 with --at"
--: option --at TIME moment "the wait that starts, ends or is under way then: the trace's seconds, +150ms or a date"
--: option --chain "in CSV and JSON, the steps that led to each wait in place of its causes"
--: sort latency e.rank
--: sort time e.start_ns

--: include parts/explain-waits
--: include parts/explain-chain
--: include parts/explain-causes
--: [text] include parts/explain-story

--: [text] rows
--: row "{line}\n"
SELECT line FROM story JOIN explained AS e USING (rank)
ORDER BY /*sort*/ e.rank /*end*/, e.rank, part, place;

--: [!text !chain] rows
SELECT e.rank, e.tid, e.start_ns, e.latency_ns, c.class AS cause_class,
  coalesce(c.name, iif(c.class IN ('idle', 'unknown'), c.class, NULL)) AS cause, c.ns AS cause_ns,
  c.num AS cause_num, c.tid AS cause_tid, c.prio AS cause_prio,
  iif(fired_ns IS NULL, NULL, c.timer_late_ns) AS cause_timer_late_ns,
  e.class, e.name, e.prio, e.cpu, e.end_ns, fired_ns - e.start_ns AS timer_late_ns, e.ending
FROM explained AS e JOIN firings USING (rank) JOIN whole_causes AS c USING (rank)
ORDER BY /*sort*/ e.rank /*end*/, e.rank, c.place;

--: [!text chain] rows
SELECT e.rank, p.time_ns, p.cpu, p.step, coalesce(s.class, 'task') AS class, iif(s.id, s.name, t.comm) AS name, t.tid,
  coalesce(bs.class, iif(bt.tid = 0, 'idle', iif(bt.id, 'task', NULL))) AS by_class,
  iif(bs.id, bs.name, iif(bt.tid, bt.comm, NULL)) AS by_name, iif(bs.id, NULL, bt.tid) AS by_tid
FROM steps AS p JOIN explained AS e USING (rank)
LEFT JOIN sources AS s ON s.id = p.source LEFT JOIN tasks AS t ON t.id = p.task
LEFT JOIN sources AS bs ON bs.id = p.by_source LEFT JOIN tasks AS bt ON bt.id = p.by_task
ORDER BY /*sort*/ e.rank /*end*/, e.rank, p.number;

--: include runs/pasted-window

--: note
SELECT 'a wait that crosses an edge of --time is left out' || advice FROM pasted_window
WHERE EXISTS (SELECT 1 FROM wait_totals WHERE crossed AND task IN chosen_tasks)
  OR EXISTS (SELECT 1 FROM delay_totals WHERE crossed AND source IN chosen_sources);

WITH state AS (
  SELECT (SELECT cause FROM losses WHERE :at BETWEEN start_ns AND end_ns) AS gap_cause,
    EXISTS (SELECT 1 FROM unfinished) AND EXISTS (SELECT 1 FROM blind_spots) AS may_hide
)
SELECT CASE
  WHEN :at IS NULL
    THEN 'no whole wait matches' || iif(:name IS NULL, '', '; -n takes a name, such as NET_RX, or a pattern')
  WHEN gap_cause = 'suspended' THEN printf('the machine was suspended at %s', format_time(:at))
  WHEN gap_cause NOT NULL THEN printf('events were lost at %s, so what waited then is unknown', format_time(:at))
  WHEN may_hide
    THEN printf('what waited at %s is unknown, since a task may have run where nothing was recorded', format_time(:at))
  ELSE printf('nothing that matches was waiting at %s', format_time(:at)) END
FROM state WHERE NOT EXISTS (SELECT 1 FROM explained);

--: [at] include tasks/explain-instead
--: [!at tid] include tasks/explain-sleeps
--: [!at !tid pid] include tasks/explain-sleeps
--: [!at !tid !pid name] include tasks/explain-sleeps

--: note
SELECT printf(iif(EXISTS (SELECT 1 FROM meta WHERE key = 'waits_may_hide' AND value),
    'left out because their ends were not recorded, so their lengths are unknown: %d wait%s',
    'left out because a gap or the end of the trace cuts them short: %d wait%s; --at TIME shows what is known of one'),
  n, iif(n = 1, '', 's'))
FROM (
  SELECT total(incomplete) AS n FROM wait_totals, sought WHERE task IN chosen_tasks AND (preemptions_too OR NOT tag))
WHERE n AND :at IS NULL;

SELECT 'the trace has no sched:sched_switch events, so the time of tasks is unknown. '
  || 'Record them with: kwork-record -k sched'
FROM meta WHERE key = 'timeline_has_tasks' AND NOT value;

SELECT printf('the trace has no %s events, so that time counts as the interrupted tasks''', group_concat(name, ' or '))
FROM classes WHERE name IN ('irq', 'softirq', 'vector') AND NOT has_runs AND EXISTS (SELECT 1 FROM explained)
GROUP BY has_runs;

SELECT 'the trace has no sched:sched_migrate_task events, so each wait is laid wholly on the CPU where it ended'
WHERE EXISTS (SELECT 1 FROM explained WHERE class IN ('task', 'workqueue')) AND (SELECT count(*) > 1 FROM cpus)
  AND NOT EXISTS (SELECT 1 FROM event_types WHERE name = 'sched_migrate_task');

SELECT 'only some tasks were recorded, so migrations may be missing, and a wait may have begun on another CPU'
WHERE EXISTS (SELECT 1 FROM explained WHERE class IN ('task', 'workqueue')) AND (SELECT count(*) > 1 FROM cpus)
  AND (SELECT value = 'some' FROM meta WHERE key = 'recorded_tasks');

SELECT 'the trace has no sched:sched_waking or sched:sched_wakeup events, so only waits after a preemption are known'
WHERE EXISTS (SELECT 1 FROM chosen_tasks)
  AND NOT EXISTS (SELECT 1 FROM event_types WHERE name IN ('sched_waking', 'sched_wakeup'));

--: [!at] include parts/stranded

--: [!at] note
SELECT printf('%s (tid %d) had waited longer, at least %s, when the recording ended; see -t %d --at %s',
  comm, tid, format_duration(known_ns - start_ns), tid, format_time(start_ns))
FROM sought, stranded JOIN tasks AS t ON t.id = task
WHERE task IN chosen_tasks AND (preemptions_too OR NOT preempted)
  AND known_ns - start_ns > coalesce((SELECT max(latency_ns) FROM explained), 0)
ORDER BY start_ns LIMIT 5;

--: setup
CREATE TEMP VIEW judged_waits AS
SELECT task, start_ns, end_ns, iif(wait, idle_ns, NULL) AS idle_ns FROM explained
LEFT JOIN (SELECT rank, sum(idle_ns) AS idle_ns FROM leading_causes WHERE timer_late IS NULL GROUP BY rank)
USING (rank);

--: include tasks/throttle-notes
--: include parts/task-notes
--: include parts/symbol-hint
