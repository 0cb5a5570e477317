-- Which waits does explain tell of?
--
-- Gives:  explained     one row a wait, by `rank`. It is a row of wait_facts (`wait`) or a delay in run_facts (`run`).
--         sought        one row with what the options ask for
--         chosen_tasks  the tasks whose waits count

--: include parts/clock

--: setup
CREATE TEMP TABLE chosen_classes AS
SELECT value AS name FROM json_each(coalesce(:kwork,
  CASE WHEN coalesce(:tid, :pid) IS NOT NULL THEN '["task"]'
    WHEN :name IS NOT NULL
      THEN (SELECT json_group_array(name) FROM (SELECT 'task' AS name UNION SELECT name FROM classes
        WHERE delay_events NOT NULL))
    ELSE '["task", "softirq", "workqueue"]' END));

--: error
WITH able AS (
  SELECT name, delay_events AS events, has_delays AS recorded FROM classes WHERE name IN chosen_classes
  UNION ALL
  SELECT 'sched', 'sched:sched_switch, sched:sched_waking',
    coalesce((SELECT value <> 'context-switches samples' FROM meta WHERE key = 'switch_source'), 0)
  WHERE 'task' IN chosen_classes OR 'wakeup' IN chosen_classes
)
SELECT iif(count(events),
  printf('the trace lacks the events that show a wait: %s. Record them with: kwork-record -k %s',
    group_concat(events, '; '), group_concat(name, ',') FILTER (WHERE events NOT NULL)),
  printf('no event tells when work of class %s is asked for, so it has no wait to explain',
    (SELECT group_concat(name, ' or ') FROM chosen_classes)))
FROM (SELECT NULL) LEFT JOIN able GROUP BY 'all' HAVING NOT total(recorded);

--: include tasks/at-inside

--: setup
CREATE TEMP TABLE chosen_tasks (id INTEGER PRIMARY KEY);
INSERT INTO chosen_tasks SELECT id FROM tasks
WHERE ('task' IN chosen_classes OR 'wakeup' IN chosen_classes) AND name_matches(comm, tid)
  AND task_matches(pid, tid);

CREATE TEMP TABLE chosen_sources (id INTEGER PRIMARY KEY);
INSERT INTO chosen_sources SELECT id FROM sources
WHERE class IN chosen_classes AND class IN (SELECT name FROM classes WHERE has_delays)
  AND name_matches(name, num) AND coalesce(:pid, :tid) IS NULL;

-- Reports cut times to microseconds, so --at stands for the whole microsecond from at_ns to at_end_ns.
CREATE TEMP TABLE sought AS
SELECT coalesce(:top, iif(:at IS NULL, 5, 1)) AS most, :at AS at_ns,
  :at + iif(:at % 1000, 0, 999) AS at_end_ns, 'task' IN chosen_classes AS preemptions_too;

-- These are the candidates. One lasted at least until known_ns, and is followed until end_ns. The two differ only if
-- its ending is 'gap'.
CREATE TEMP TABLE found (
  wait INTEGER, run INTEGER, cpu INTEGER, start_ns INTEGER, known_ns INTEGER, end_ns INTEGER, ending TEXT);

--: include tasks/timed-waits
--: include parts/explain-unfinished

--: setup
-- Add the longest waits of tasks. The totals tell how long one must be to matter, so most are skipped unsorted.
-- They cannot tell that under --time, since they know nothing of timers, which may put a wait's start outside it.
-- For the same reason, the sums of a block rule it out only in a trace without hrtimers.
-- --at also finds a wait by its timer's expiry, which is the time that other reports give for it.
INSERT INTO found
WITH least(ns) AS MATERIALIZED (
  SELECT coalesce((SELECT max_ns FROM wait_totals, sought
    WHERE coalesce(:at, :time) IS NULL AND count AND task IN chosen_tasks AND (preemptions_too OR NOT tag)
    ORDER BY max_ns DESC LIMIT 1 OFFSET (SELECT most - 1 FROM sought)), 0)
)
SELECT f.id, NULL, f.cpu, f.start_ns, f.time_ns + f.duration_ns, f.time_ns + f.duration_ns, 'ran'
FROM least CROSS JOIN sought CROSS JOIN selection AS w CROSS JOIN _loaded_blocks AS b
CROSS JOIN timed_waits AS f ON f.id BETWEEN b.first_id AND b.last_id
WHERE EXISTS (SELECT 1 FROM chosen_tasks) AND b.totals = 'wait_totals'
  AND b.last_ns >= coalesce(at_ns, w.from_ns) AND b.first_ns <= w.to_ns
  AND (EXISTS (SELECT 1 FROM sources WHERE class = 'hrtimer')
    OR least.ns <= (SELECT max(max_ns) FROM _loaded_block_totals WHERE rowid BETWEEN first_total AND last_total))
  AND f.duration_ns + coalesce(f.timer_lead_ns, 0) >= least.ns
  AND f.task IN chosen_tasks AND (preemptions_too OR NOT f.preempted)
  AND f.start_ns >= w.from_ns AND (f.start_ns <= coalesce(at_end_ns, w.to_ns) OR f.due_ns BETWEEN at_ns AND at_end_ns)
  AND f.time_ns + f.duration_ns BETWEEN coalesce(at_ns, 0) AND w.to_ns AND (w.all_cpus OR f.cpu IN selected_cpus)
ORDER BY f.time_ns + f.duration_ns - f.start_ns DESC, f.id
LIMIT (SELECT iif(at_ns IS NULL, most, -1) FROM sought);

-- Add the longest delays of kernel work. The sums of most blocks show that none there is long enough.
INSERT INTO found
WITH least(ns) AS MATERIALIZED (
  SELECT coalesce((SELECT ns FROM (
      SELECT end_ns - start_ns AS ns FROM found
      UNION ALL
      SELECT max_ns FROM delay_totals WHERE tag = 0 AND count AND source IN chosen_sources)
    WHERE :at IS NULL ORDER BY ns DESC LIMIT 1 OFFSET (SELECT most - 1 FROM sought)), 0)
)
SELECT NULL, r.id, r.cpu, r.time_ns - r.delay_ns, r.time_ns, r.time_ns, 'ran'
FROM least CROSS JOIN sought CROSS JOIN selection AS w CROSS JOIN _loaded_blocks AS b
CROSS JOIN run_facts AS r ON r.id BETWEEN b.first_id AND b.last_id
WHERE b.totals = 'delay_totals' AND b.last_ns >= coalesce(at_ns, w.from_ns)
  AND b.first_ns <= coalesce(at_end_ns, w.to_ns)
  AND least.ns <= (SELECT max(max_ns) FROM _loaded_block_totals
    WHERE rowid BETWEEN first_total AND last_total AND source IN chosen_sources)
  AND r.delay_ns >= least.ns AND r.source IN chosen_sources
  AND r.time_ns - r.delay_ns BETWEEN w.from_ns AND coalesce(at_end_ns, w.to_ns)
  AND r.time_ns BETWEEN coalesce(at_ns, 0) AND w.to_ns AND (w.all_cpus OR r.cpu IN selected_cpus)
ORDER BY r.delay_ns DESC, r.id
LIMIT (SELECT iif(at_ns IS NULL, most, -1) FROM sought);

-- With --at, a wait that starts then comes first, and next one that ends then.
CREATE TEMP TABLE explained AS
SELECT f.*, f.end_ns - f.start_ns AS latency_ns, coalesce(s.class, 'task') AS class,
  iif(f.wait, t.comm, s.name) AS name, s.num, t.tid, w.prio,
  coalesce(w.task, r.task) AS task, -- This is the task that waited, or that ran the work.
  coalesce(w.time_ns, f.start_ns) AS queued_ns -- This is later than start_ns if a timer came first.
FROM (
  SELECT found.*, row_number() OVER (ORDER BY
    start_ns BETWEEN at_ns AND at_end_ns DESC, ending = 'ran' AND end_ns BETWEEN at_ns AND at_end_ns DESC,
    known_ns - start_ns DESC, run, wait) AS rank
  FROM found, sought) AS f
LEFT JOIN wait_facts AS w ON w.id = f.wait LEFT JOIN tasks AS t ON t.id = w.task
LEFT JOIN run_facts AS r ON r.id = f.run LEFT JOIN sources AS s ON s.id = r.source
WHERE rank <= (SELECT most FROM sought);
CREATE UNIQUE INDEX temp.explained_by_rank ON explained (rank);
