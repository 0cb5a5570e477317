-- Where did each task's wall time go?
--
-- Needs:   sched:sched_switch and wakeups. The events of kernel work, timers, syscalls and block I/O, and call chains,
--          each make the causes more exact.
-- Columns: tid, comm, state, cause_class, cause, syscall, site, count, total_ns, max_ns, max_start_ns, cause_tid, pid,
--          task (the row in tasks, since a tid may be reused), life_ns (the sum of the task's rows).
--
-- Tasks rank by their active time, which is all but sleeping and unknown. So threads that merely idle come last.

--: summary Where each task's time went: running, waiting for a CPU, or asleep, and why
--: example -n myapp --time 12.3,12.9 trace.dat
--: order 82
--: takes name pid tid
--: option -T --top N count "how many tasks; in text, 10"
--: option --causes N count "in text, how many rows of each task; 5, or 20 with -t, -p or -n"
--: needs clock switches
--: sort active active_ns DESC
--: sort running running_ns DESC
--: sort interrupted interrupted_ns DESC
--: sort runnable runnable_ns DESC
--: sort sleeping sleeping_ns DESC
--: sort blocked blocked_ns DESC
--: sort stopped stopped_ns DESC
--: sort unknown unknown_ns DESC
--: sort max longest_wait_ns DESC
--: sort name comm
--: sort tid tid

--: include parts/need-states
--: include tasks/holders

--: setup
CREATE TEMP TABLE chosen (id INTEGER PRIMARY KEY, tid INTEGER, pid INTEGER, comm TEXT);
INSERT INTO chosen
SELECT id, tid, pid, comm FROM tasks WHERE tid > 0 AND name_matches(comm, tid) AND task_matches(pid, tid);

-- Sleeps are first summed by their numbers, and the longest of each sum then lends it its words.
-- Several parts may have the same words. They are joined only for the tasks that are shown.
CREATE TEMP TABLE parts AS
WITH stretches AS NOT MATERIALIZED (
  SELECT f.*, t.tid, t.comm, s.class, s.name
  FROM timeline_totals AS f CROSS JOIN chosen AS t ON t.id = task CROSS JOIN sources AS s ON s.id = source WHERE count
)
SELECT task, state, cause_class, cause, cause_tid, syscall, site, count, total_ns, max_ns, max_start_ns
FROM _sleep_sums((SELECT json_group_array(id) FROM chosen)) CROSS JOIN _absence_words ON id = absence
UNION ALL
SELECT task, 'runnable', cause_class, cause, cause_tid, NULL, NULL, count, total_ns, max_ns, max_start_ns
FROM _wait_shares((SELECT json_group_array(id) FROM chosen)) AS w
CROSS JOIN holders AS h ON h.kind = w.kind AND h.holder IS w.holder
UNION ALL
SELECT task, 'running', 'task', comm, tid, NULL, NULL, count, total_ns, max_ns, max_start_ns
FROM stretches WHERE NOT tag AND class <> 'unknown'
UNION ALL
SELECT task, iif(class = 'unknown', 'unknown', 'interrupted'), class, name, NULL, NULL, NULL, count, total_ns, max_ns,
  max_start_ns
FROM stretches WHERE tag OR class = 'unknown';

CREATE TEMP TABLE lives AS
SELECT tid, pid, comm, sums.*
FROM (
  SELECT task, sum(total_ns) AS life_ns,
    sum(iif(state IN ('sleeping', 'unknown'), 0, total_ns)) AS active_ns,
    max(iif(state IN ('running', 'unknown') OR cause IS 'not woken', 0, max_ns)) AS longest_wait_ns,
    sum(total_ns) FILTER (WHERE state = 'running') AS running_ns,
    sum(total_ns) FILTER (WHERE state = 'interrupted') AS interrupted_ns,
    sum(total_ns) FILTER (WHERE state = 'runnable') AS runnable_ns,
    sum(total_ns) FILTER (WHERE state = 'sleeping') AS sleeping_ns,
    sum(total_ns) FILTER (WHERE state = 'blocked') AS blocked_ns,
    sum(total_ns) FILTER (WHERE state = 'stopped') AS stopped_ns,
    sum(total_ns) FILTER (WHERE state = 'unknown') AS unknown_ns
  FROM parts GROUP BY task) AS sums
CROSS JOIN chosen ON id = task;

CREATE TEMP TABLE ranked AS
SELECT row_number() OVER (ORDER BY /*sort*/ active_ns DESC /*end*/, active_ns DESC, tid, task) AS rank, *
FROM (
  SELECT * FROM lives ORDER BY /*sort*/ active_ns DESC /*end*/, active_ns DESC, tid, task
  LIMIT coalesce(:top, iif(:text, 10, -1)));
CREATE UNIQUE INDEX temp.ranked_by_task ON ranked (task);

CREATE TEMP TABLE shown AS
WITH shares AS (
  SELECT task, state, cause_class, cause, cause_tid, syscall, site, sum(count) AS count, sum(total_ns) AS total_ns,
    max(max_ns) AS max_ns, _start_of_max(max_ns, max_start_ns) AS max_start_ns
  FROM parts WHERE task IN (SELECT task FROM ranked)
  GROUP BY task, state, cause_class, cause, cause_tid, syscall, site
)
SELECT rank, tid, pid, comm, life_ns, shares.*, row_number() OVER (
  PARTITION BY rank ORDER BY total_ns DESC, state, cause_class, cause, cause_tid, syscall, site) AS place
FROM shares CROSS JOIN ranked USING (task);

--: [!text] rows
SELECT tid, comm, state, cause_class, cause, syscall, site, count, total_ns, max_ns, max_start_ns, cause_tid, pid, task,
  life_ns
FROM shown ORDER BY rank, place;

--: text
--: group rank "\n{title}\n  {sums}\n\n"
--: group rank "         Total   Share     Count       Longest               From  State        Cause\n"
--: row "  {total_ns:12auto}  {share:5f1}%  {count:8}  {max_ns:12auto}  {start:17}  {words}\n"
--: foot "\n"
WITH most(places) AS (
  SELECT coalesce(:causes, iif(coalesce(:tid, :pid) IS NULL AND :name IS NULL, 5, 20))
), titles AS MATERIALIZED (
  SELECT rank, life_ns, printf('%s (tid %d): %s', coalesce(comm, '[unknown]'), tid, format_duration(life_ns)) AS title,
    substr(printf('%s%s%s%s%s%s%s', ', running ' || format_duration(running_ns),
      ', interrupted ' || format_duration(interrupted_ns), ', runnable ' || format_duration(runnable_ns),
      ', sleeping ' || format_duration(sleeping_ns), ', blocked ' || format_duration(blocked_ns),
      ', stopped ' || format_duration(stopped_ns), ', unknown ' || format_duration(unknown_ns)), 3) AS sums
  FROM ranked
), lines AS (
  SELECT rank, place, total_ns, count, max_ns, format_time(max_start_ns) AS start,
    iif(state = 'running', state, printf('%-13s%s%s%s%s', state,
      CASE cause_class WHEN 'task' THEN coalesce(cause, '[unknown]')
        WHEN 'unknown' THEN coalesce(cause, 'not recorded') WHEN 'crowd' THEN cause
        WHEN 'throttled' THEN printf('throttled (%s)', cause)
        ELSE cause_class || coalesce(' ' || cause, '') END,
      ' (tid ' || cause_tid || ')', ', in ' || syscall, ', at ' || site)) AS words
  FROM shown, most WHERE place <= places
  UNION ALL
  SELECT rank, min(place), sum(total_ns), sum(count), max(max_ns), '', printf('%d more', count(*))
  FROM shown, most WHERE place > places GROUP BY rank
)
SELECT *, 100.0 * total_ns / life_ns AS share FROM lines JOIN titles USING (rank) ORDER BY rank, place;

--: note
SELECT printf('%d more task%s; --top %d shows all', count(*) - 10, iif(count(*) = 11, '', 's'), count(*))
FROM lives WHERE :text AND :top IS NULL GROUP BY 'all' HAVING count(*) > 10;

SELECT 'no chosen task is alive in what --time and -C select'
WHERE EXISTS (SELECT 1 FROM chosen) AND NOT EXISTS (SELECT 1 FROM lives);

SELECT 'while over 64 of the chosen tasks waited for one CPU, that time is not split by who held it; -t splits it'
WHERE EXISTS (SELECT 1 FROM parts WHERE cause_class = 'crowd');

SELECT 'the trace has no events of timers, so a sleep that one ended goes by the interrupt. '
  || 'Record them with: kwork-record -k all,hrtimer,timer'
WHERE EXISTS (SELECT 1 FROM parts WHERE state IN ('sleeping', 'blocked') AND cause_class IN ('irq', 'softirq'))
  AND NOT EXISTS (SELECT 1 FROM classes WHERE name = 'hrtimer' AND has_runs);

SELECT '-C leaves out the time on other CPUs, so the rows are only a part of each life'
FROM selection WHERE NOT all_cpus;

--: include tasks/state-notes
--: include parts/frame-notes

--: headline
SELECT 'Waiting for a CPU, as a share of the time that tasks wanted one',
  100 * total(total_ns) FILTER (WHERE state = 'runnable') / wide_sum(total_ns), '%', 10, NULL
FROM parts WHERE state IN ('running', 'interrupted', 'runnable')
UNION ALL
SELECT 'Longest blocked', max(max_ns), 'ns', 10000000, (SELECT comm FROM tasks WHERE id = task)
FROM (SELECT task, max_ns FROM parts WHERE state = 'blocked' ORDER BY max_ns DESC, task LIMIT 1);
