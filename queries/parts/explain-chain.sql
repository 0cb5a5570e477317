-- What led to each explained wait? The function wait_chain() does the walk.
--
-- Needs:  parts/explain-waits
-- Gives:  links  the runs and waits on each chain, by `rank` and `depth`; depth 0 is the explained wait
--         moves  the migrations of the waiting task, or of a waiting work item's worker
--         steps  the moments of each chain, by `rank` and `number`. A step happened to a `source` or a `task`,
--                and may have been the doing of a `by_source` or a `by_task`.

--: setup
CREATE TEMP TABLE links AS
SELECT e.rank, l.depth, l.run, l.wait, l.repeats, l.left_cpu FROM explained AS e, wait_chain(e.wait, e.run) AS l;
CREATE UNIQUE INDEX temp.links_by_depth ON links (rank, depth);

CREATE TEMP TABLE task_moves AS
SELECT * FROM migration_facts WHERE task IN (SELECT task FROM explained) AND NOT at_wakeup;
CREATE INDEX temp.task_moves_by_time ON task_moves (task, time_ns);

CREATE TEMP TABLE moves AS
SELECT e.rank, m.* FROM explained AS e CROSS JOIN task_moves AS m
WHERE e.class IN ('task', 'workqueue') AND m.task = e.task AND m.time_ns BETWEEN e.queued_ns AND e.known_ns;

-- A link has up to two steps: it is asked for, and then it runs. `stage` orders the steps of one nanosecond.
CREATE TEMP TABLE steps AS
WITH runs AS (
  SELECT l.rank, l.depth, l.repeats, r.*, s.class, cause.source AS cause_source, cause.cpu AS cause_cpu
  FROM links AS l CROSS JOIN run_facts AS r ON r.id = l.run JOIN sources AS s ON s.id = r.source
  LEFT JOIN links AS next ON next.rank = l.rank AND next.depth = l.depth + 1
  LEFT JOIN run_facts AS cause ON cause.id = next.run
), task_waits AS (
  SELECT l.rank, l.depth, l.left_cpu, w.* FROM links AS l CROSS JOIN wait_facts AS w ON w.id = l.wait
), unordered(rank, depth, stage, time_ns, cpu, step, source, task, by_source, by_task, delay_ns) AS (
  -- A softirq runs where it was raised, and a timer where it was due. Any other work may be asked for on any CPU.
  SELECT rank, depth, 1, time_ns - delay_ns, iif(class = 'softirq' OR raiser IS NULL, cpu, cause_cpu),
    CASE WHEN raiser IS NULL THEN 'expire' WHEN class = 'workqueue' THEN 'queue' ELSE 'raise' END,
    source, NULL, iif(raiser, cause_source, NULL), raiser, NULL
  FROM runs WHERE delay_ns NOT NULL AND (raiser IS NULL OR NOT repeats)
  UNION ALL
  SELECT rank, depth, 1, time_ns, iif(preempted, left_cpu, waker_cpu), iif(preempted, 'preempt', 'wake'),
    NULL, task, waker_source, waker_task, NULL
  FROM task_waits
  UNION ALL
  SELECT rank, 0, 2, time_ns, to_cpu, 'migrate', NULL, task, NULL, NULL, NULL FROM moves
  UNION ALL
  SELECT rank, depth, 3, time_ns, cpu, 'run', source, task, NULL, NULL, delay_ns FROM runs
  UNION ALL
  SELECT rank, depth, 3, time_ns + duration_ns, cpu, 'run', NULL, task, NULL, NULL, duration_ns
  FROM task_waits WHERE duration_ns NOT NULL
  UNION ALL
  SELECT rank, 0, 3, known_ns, cpu, ending, NULL, task, NULL, NULL, NULL FROM explained WHERE ending <> 'ran'
)
SELECT *, row_number() OVER (PARTITION BY rank ORDER BY time_ns, depth DESC, stage) AS number FROM unordered;
