-- Splits each explained wait among those who held the CPU, into the table causes.

--: setup
-- When the hrtimer that ended a sleep fired; NULL if none did.
CREATE TEMP TABLE firings (rank INTEGER PRIMARY KEY, fired_ns INTEGER, timer_cpu INTEGER);
INSERT INTO firings
SELECT e.rank, iif(w.timer_lead_ns NOT NULL, max(e.start_ns, coalesce(r.time_ns, e.queued_ns)), NULL), w.waker_cpu
FROM explained AS e LEFT JOIN wait_facts AS w ON w.id = e.wait
LEFT JOIN links AS l ON l.rank = e.rank AND l.depth = 1 LEFT JOIN run_facts AS r ON r.id = l.run;

-- The stretches that make up a wait, each on one CPU.
CREATE TEMP TABLE legs AS
WITH stops AS (
  SELECT rank, id, time_ns, from_cpu AS cpu FROM moves
  UNION ALL
  SELECT rank, NULL, known_ns, cpu FROM explained
), all_legs(rank, timer_late, cpu, start_ns, end_ns) AS (
  SELECT rank, 1, timer_cpu, start_ns, fired_ns FROM explained JOIN firings USING (rank)
  UNION ALL
  SELECT rank, 0, timer_cpu, fired_ns, queued_ns FROM explained JOIN firings USING (rank)
  UNION ALL
  SELECT rank, 0, stops.cpu, coalesce(lag(time_ns) OVER (PARTITION BY rank ORDER BY id NULLS LAST), queued_ns), time_ns
  FROM stops JOIN explained USING (rank)
  UNION ALL
  SELECT rank, 0, NULL, known_ns, end_ns FROM explained
)
SELECT * FROM all_legs WHERE end_ns > start_ns;

-- A cause has one row for the time in which the timer was late, and one for the rest.
CREATE TEMP TABLE causes AS
WITH held AS MATERIALIZED (
  SELECT l.rank, l.timer_late, s.class, iif(s.class = 'task', t.comm, s.name) AS name, s.num,
    iif(s.class = 'task', f.task, NULL) AS task, iif(s.class = 'task', t.tid, NULL) AS tid,
    iif(s.class = 'task', min(f.prio), NULL) AS prio,
    sum(min(f.time_ns + f.duration_ns, l.end_ns) - max(f.time_ns, l.start_ns)) AS ns
  FROM legs AS l
  CROSS JOIN blocks AS b ON b.totals = 'timeline_totals' AND b.last_ns > l.start_ns AND b.first_ns < l.end_ns
  CROSS JOIN timeline_facts AS f ON f.id BETWEEN b.first_id AND b.last_id
  CROSS JOIN sources AS s ON s.id = f.source LEFT JOIN tasks AS t ON t.id = f.task
  WHERE f.time_ns < l.end_ns AND f.time_ns + f.duration_ns > l.start_ns AND +f.cpu = l.cpu AND s.class <> 'unknown'
  GROUP BY 1, 2, 3, 4, 5, 6
)
SELECT * FROM held
UNION ALL
SELECT rank, timer_late, 'unknown', NULL, NULL, NULL, NULL, NULL, sum(ns)
FROM (SELECT rank, timer_late, end_ns - start_ns AS ns FROM legs UNION ALL SELECT rank, timer_late, -ns FROM held)
GROUP BY rank, timer_late HAVING sum(ns)
UNION ALL
SELECT rank, 0, NULL, NULL, NULL, NULL, NULL, NULL, 0 FROM explained WHERE latency_ns = 0;

CREATE TEMP VIEW whole_causes AS
SELECT rank, class, name, num, task, tid, min(prio) AS prio, sum(ns) AS ns, sum(ns * timer_late) AS timer_late_ns,
  row_number() OVER (PARTITION BY rank ORDER BY sum(ns) DESC, class, name, num, task) AS place
FROM causes GROUP BY rank, class, name, num, task;
