-- Whose critical paths are wanted, and over what time?
--
-- Gives:  path_tasks  the tasks that -t, -p and -n choose
--         candidates  the windows that the options ask for, by `rank`
--         paths       the first of those. `span` is the row in sources of a window that is a span.

--: include tasks/at-inside

--: setup
CREATE TEMP TABLE path_tasks (id INTEGER PRIMARY KEY);
INSERT INTO path_tasks SELECT id FROM tasks WHERE tid > 0 AND name_matches(comm, tid) AND task_matches(pid, tid);

-- The heaviest come first.
CREATE TEMP TABLE windows (task INTEGER, from_ns INTEGER, to_ns INTEGER, weight INTEGER, span INTEGER);

--: [span] setup
CREATE TEMP TABLE span_sources AS
SELECT id FROM sources
WHERE (name = :span OR label = :span OR name GLOB :span) AND id IN (SELECT source FROM _span_totals);

INSERT INTO windows
SELECT task, start_ns, end_ns, runtime_ns, source FROM spans
WHERE source IN span_sources AND runtime_ns > 0 AND task IN path_tasks
  AND (:at IS NULL OR :at BETWEEN start_ns - 999 AND end_ns)
ORDER BY runtime_ns DESC, start_ns, task LIMIT coalesce(:top, 5);

--: [at !span] setup
-- Reports cut times to microseconds, so a sleep that starts in the microsecond of --at wins over one that ends there.
INSERT INTO windows
SELECT task, from_ns, to_ns, to_ns - from_ns, NULL
FROM (
  SELECT task, max(time_ns, from_ns) AS from_ns, min(time_ns + duration_ns, to_ns) AS to_ns,
    row_number() OVER (PARTITION BY task ORDER BY state = 0, time_ns < :at, duration_ns DESC) AS choice
  FROM selection, _absence_facts
  WHERE time_ns <= :at + iif(:at % 1000, 0, 999) AND time_ns + duration_ns > :at AND task IN path_tasks)
WHERE choice = 1 AND to_ns > from_ns;

--: [!at !span] setup
-- This is each task's life inside --time. Threads that merely sleep come last.
INSERT INTO windows
SELECT task, min(first_ns), max(last_ns), sum(iif(is_active, total_ns, 0)), NULL
FROM (
  SELECT task, first_ns, last_ns, total_ns, 1 AS is_active FROM timeline_totals WHERE count
  UNION ALL
  SELECT task, first_ns, last_ns, total_ns, tag IN (0, 2) FROM _absence_totals WHERE count)
WHERE task IN path_tasks GROUP BY task;

--: setup
CREATE TEMP VIEW candidates AS
SELECT row_number() OVER (ORDER BY weight DESC, from_ns, task) AS rank, task, tid, from_ns, to_ns, span
FROM windows JOIN tasks AS t ON t.id = task;

CREATE TEMP TABLE paths (
  rank INTEGER PRIMARY KEY, task INTEGER, tid INTEGER, from_ns INTEGER, to_ns INTEGER, span INTEGER);
INSERT INTO paths SELECT * FROM candidates WHERE rank <= coalesce(:top, 5);
