-- The critical paths of the worst cases, as critical-path tells them.
--
-- The cases are the first findings that name a task, the slowest markers, the longest times in which a task was
-- blocked, and the worst waits. A plain sleep is none, since a task that waits for its input has no fault.

--: needs clock switches
--: include parts/need-states
--: include html/places

--: setup
CREATE TEMP TABLE path_tasks (id INTEGER PRIMARY KEY);
INSERT INTO path_tasks SELECT id FROM tasks WHERE tid > 0 AND name_matches(comm, tid) AND task_matches(pid, tid);

CREATE TEMP TABLE cases (reason TEXT, task INTEGER, from_ns INTEGER, to_ns INTEGER, span INTEGER);

-- A tid that was used again belongs to the latest task that was born by then.
CREATE TEMP VIEW placed_cases AS
SELECT reason, (SELECT max(id) FROM tasks WHERE tid = p.tid AND coalesce(fork_ns, 0) <= end_ns), start_ns, end_ns, NULL
FROM places AS p WHERE tid > 0 ORDER BY place;

INSERT INTO cases SELECT * FROM placed_cases WHERE reason = 'finding' LIMIT 5;

INSERT INTO cases
SELECT 'marker', task, max_start_ns, max_start_ns + max_ns, source FROM _span_totals JOIN sources AS s ON s.id = source
WHERE class = 'marker' AND count AND task IN path_tasks ORDER BY max_ns DESC, max_start_ns LIMIT 5;

INSERT INTO cases
SELECT 'blocked', task, max_start_ns, max_start_ns + max(max_ns), NULL FROM _absence_totals
WHERE tag = 2 AND count AND task IN path_tasks GROUP BY task ORDER BY max(max_ns) DESC, task LIMIT 2;

INSERT INTO cases SELECT * FROM placed_cases WHERE reason = 'wait' LIMIT 2;

-- A case that lies inside an earlier one of its task has been told.
CREATE TEMP TABLE paths AS
SELECT row_number() OVER (ORDER BY c.rowid) AS rank, reason, task, tid, from_ns, to_ns, span
FROM cases AS c JOIN tasks AS t ON t.id = task
WHERE to_ns > from_ns AND NOT EXISTS (
  SELECT 1 FROM cases AS e
  WHERE e.rowid < c.rowid AND e.task = c.task AND e.from_ns <= c.from_ns AND e.to_ns >= c.to_ns);

--: include path/shares
--: include path/story

--: rows
--: head "paths"
SELECT rank, reason, p.tid, comm, (SELECT name FROM sources WHERE id = span) AS marker, from_ns AS start_ns,
  to_ns AS end_ns
FROM paths AS p JOIN tasks AS t ON t.id = task ORDER BY rank;

-- The page draws the steps, and so leaves out their section.
--: rows
--: head "path_story"
SELECT rank, line FROM path_story WHERE section < 3 ORDER BY rank, section, place, detail;

--: setup
CREATE TEMP TABLE drawn_steps AS
SELECT s.rank, t.tid, t.comm, s.start_ns, s.start_ns + total_ns AS end_ns, w.state, w.cpu, did
FROM (SELECT *, row_number() OVER (PARTITION BY rank ORDER BY total_ns DESC, step) AS place FROM path_steps) AS s
CROSS JOIN told ON told.id = s.id AND section = 3 CROSS JOIN worded_parts AS w ON w.id = s.id
CROSS JOIN tasks AS t ON t.id = w.task
WHERE place <= 200;

--: rows
--: head "path_steps"
SELECT * FROM drawn_steps ORDER BY rank, start_ns;

--: rows
--: head "places"
SELECT json_array('path', NULL, tid, from_ns, to_ns) FROM paths ORDER BY rank;

--: rows
--: head "places"
SELECT json_array('leg', cpu, tid, start_ns, end_ns) FROM (
  SELECT *, row_number() OVER (PARTITION BY rank ORDER BY end_ns - start_ns DESC, start_ns) AS place FROM drawn_steps)
WHERE place <= 3 ORDER BY rank, place;

--: include path/limits
