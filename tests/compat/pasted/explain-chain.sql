-- Walks back from each explained wait to what led to it, into the table steps.

--: setup
-- A link is a run or a wait. A run leads back to the run in which it was raised, or with no raise
-- to the one around it. A wait leads back to the run that woke the task. A task's own doing ends
-- the chain, unless it is an irq's thread: then its wakeup comes next.
-- A + keeps SQLite from indexing all the facts, where a few blocks are enough.
CREATE TEMP TABLE links AS
WITH RECURSIVE walk(rank, depth, run, wait, seen) AS (
  SELECT rank, 0, run, wait, '' FROM explained
  UNION ALL
  SELECT rank, depth + 1, (
    SELECT o.id FROM blocks AS b CROSS JOIN run_facts AS o ON o.id BETWEEN b.first_id AND b.last_id
    WHERE b.totals = 'run_totals' AND coalesce(w.time_ns, r.time_ns - iif(r.raiser, r.delay_ns, 0)) BETWEEN b.first_ns AND b.last_ns
      AND +o.task = coalesce(w.waker_task, r.raiser, r.task)
      AND coalesce(w.time_ns, r.time_ns - iif(r.raiser, r.delay_ns, 0)) BETWEEN o.time_ns AND o.time_ns + o.duration_ns
      AND CASE WHEN w.id THEN o.source = w.waker_source
        WHEN r.raiser THEN o.id <> r.id
        ELSE o.id > r.id AND o.level = r.level AND s.class NOT IN ('nmi', 'workqueue') END
    ORDER BY o.id), NULL, printf('%s,%d,', seen, r.source)
  FROM walk LEFT JOIN wait_facts AS w ON w.id = walk.wait
  LEFT JOIN run_facts AS r ON r.id = walk.run LEFT JOIN sources AS s ON s.id = r.source
  -- Work that keeps raising itself is shown once.
  WHERE coalesce(w.id, r.id) AND depth < 8 AND NOT (r.id NOT NULL AND instr(seen, printf(',%d,', r.source)))
), irq_threads AS (
  SELECT k.rank, k.depth + 1 AS depth, t.id AS task, coalesce(w.time_ns, r.time_ns - r.delay_ns) AS time_ns
  FROM walk AS k JOIN walk AS next ON next.rank = k.rank AND next.depth = k.depth + 1 AND next.run IS NULL
  LEFT JOIN wait_facts AS w ON w.id = k.wait AND w.waker_source IS NULL LEFT JOIN run_facts AS r ON r.id = k.run
  JOIN tasks AS t ON t.id = coalesce(w.waker_task, r.raiser) AND t.comm GLOB 'irq/*'
), thread_wakeups AS MATERIALIZED (
  SELECT rank, depth, w.* FROM irq_threads AS i JOIN wait_facts AS w ON w.id = (
    SELECT id FROM wait_facts
    WHERE id <= (SELECT max(last_id) FROM blocks WHERE totals = 'wait_totals' AND first_ns <= i.time_ns)
      AND task = i.task AND NOT preempted AND time_ns + duration_ns <= i.time_ns ORDER BY id DESC)
  WHERE NOT EXISTS (SELECT 1 FROM gaps AS g WHERE cause <> 'throttled' AND g.end_ns > w.time_ns AND g.start_ns < i.time_ns)
)
SELECT rank, depth, run, wait FROM walk WHERE coalesce(run, wait)
UNION ALL
SELECT rank, depth, NULL, id FROM thread_wakeups
UNION ALL
SELECT rank, depth + 1, o.id, NULL FROM thread_wakeups AS w
CROSS JOIN blocks AS b ON b.totals = 'run_totals' AND w.time_ns BETWEEN b.first_ns AND b.last_ns
CROSS JOIN run_facts AS o ON o.id BETWEEN b.first_id AND b.last_id
WHERE +o.source = w.waker_source AND +o.task = w.waker_task AND w.time_ns BETWEEN o.time_ns AND o.time_ns + o.duration_ns
GROUP BY rank;
CREATE UNIQUE INDEX temp.links_by_depth ON links (rank, depth);

-- Where a waiting task, or the worker of a waiting work item, was moved.
CREATE TEMP TABLE moves AS
SELECT e.rank, m.* FROM migration_facts AS m CROSS JOIN explained AS e
WHERE m.task IN (SELECT task FROM explained) AND NOT m.at_wakeup
  AND e.task = m.task AND e.class IN ('task', 'workqueue') AND m.time_ns BETWEEN e.queued_ns AND e.known_ns;

-- Each step happened to a source or a task, and may have been the doing of another.
CREATE TEMP TABLE steps AS
WITH runs AS (
  SELECT rank, depth, r.*, s.class FROM links JOIN run_facts AS r ON r.id = run JOIN sources AS s ON s.id = r.source
), task_waits AS (
  SELECT rank, depth, w.* FROM links JOIN wait_facts AS w ON w.id = wait
), unordered(rank, place, time_ns, cpu, step, source, task, by_source, by_task, delay_ns) AS (
  SELECT rank, -3 * depth, time_ns, cpu, 'run', source, task, NULL, NULL, delay_ns FROM runs
  UNION ALL
  SELECT r.rank, -3 * r.depth - 2, r.time_ns - r.delay_ns, iif(r.class = 'workqueue', o.cpu, r.cpu),
    CASE WHEN r.raiser IS NULL THEN 'expire' WHEN r.class = 'workqueue' THEN 'queue' ELSE 'raise' END,
    r.source, NULL, iif(r.raiser, o.source, NULL), r.raiser, NULL
  FROM runs AS r LEFT JOIN runs AS o ON o.rank = r.rank AND o.depth = r.depth + 1
  WHERE r.delay_ns NOT NULL AND (r.raiser IS NULL OR o.id OR NOT EXISTS (
    SELECT 1 FROM runs AS later WHERE later.rank = r.rank AND later.depth < r.depth AND later.source = r.source))
  UNION ALL
  SELECT rank, -3 * depth - 2, time_ns,
    iif(preempted, (
      SELECT f.cpu FROM blocks AS b CROSS JOIN timeline_facts AS f ON f.id BETWEEN b.first_id AND b.last_id
      WHERE b.totals = 'timeline_totals' AND w.time_ns BETWEEN b.first_ns AND b.last_ns
        AND +f.task = w.task AND f.time_ns + f.duration_ns = w.time_ns), waker_cpu),
    iif(preempted, 'preempt', 'wake'), NULL, task, waker_source, waker_task, NULL
  FROM task_waits AS w
  UNION ALL
  SELECT rank, -3 * depth, time_ns + duration_ns, cpu, 'run', NULL, task, NULL, NULL, duration_ns
  FROM task_waits WHERE duration_ns NOT NULL
  UNION ALL
  SELECT rank, -1, time_ns, to_cpu, 'migrate', NULL, task, NULL, NULL, NULL FROM moves
  UNION ALL
  SELECT rank, 0, known_ns, cpu, ending, NULL, task, NULL, NULL, NULL FROM explained WHERE ending <> 'ran'
)
SELECT *, row_number() OVER (PARTITION BY rank ORDER BY time_ns, place) AS number FROM unordered;
