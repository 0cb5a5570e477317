-- The tasks that the page can follow, and as many rows of task_states as :most_stretches allows.
--
-- Some tasks keep all their rows: those that -t, -p and -n choose, and then those with the fewest. The others keep
-- excerpts at the places that the page links to.

--: needs clock switches
--: include parts/need-states
--: include html/places

--: setup
CREATE TEMP TABLE task_sizes AS
SELECT task, tid, pid, comm, sum(count) AS pieces, sum(cpu_ns) AS cpu_ns, count(*) OVER () AS all_tasks,
  coalesce(:tid, :pid, :names) NOT NULL AND name_matches(comm, tid) AND task_matches(pid, tid) AS is_chosen,
  tid IN (SELECT tid FROM places WHERE tid NOT NULL) AS is_linked
FROM (
  SELECT task, count, iif(tag = 0, total_ns, 0) AS cpu_ns FROM timeline_totals
  UNION ALL
  SELECT task, count, 0 FROM _absence_totals)
JOIN tasks AS t ON t.id = task WHERE tid > 0 AND count GROUP BY task
ORDER BY is_chosen DESC, is_linked DESC, cpu_ns DESC, task LIMIT 10000;

-- Unless everything fits, half of the budget is left for excerpts. Each of those is about `reach_ns` long.
CREATE TEMP TABLE budget AS
SELECT iif(sum(pieces) <= :most_stretches, :most_stretches, :most_stretches / 2) AS for_whole_tasks,
  CAST(1000.0 * (to_ns - from_ns) / sum(pieces) AS INTEGER) + 1 AS reach_ns
FROM shown, task_sizes;

CREATE TEMP TABLE whole_tasks (id INTEGER PRIMARY KEY);
INSERT INTO whole_tasks
SELECT task FROM (
  SELECT task, for_whole_tasks, sum(pieces) OVER (ORDER BY is_chosen DESC, pieces, task) AS so_far
  FROM budget, task_sizes WHERE pieces <= for_whole_tasks)
WHERE so_far <= for_whole_tasks;

CREATE TEMP TABLE cut_tasks AS SELECT task, tid FROM task_sizes WHERE task NOT IN whole_tasks;
CREATE INDEX temp.cut_tasks_by_tid ON cut_tasks (tid);

-- The end of a worst case is kept for every task, so that its waker can be followed. A NULL tid stands for all.
CREATE TEMP TABLE excerpts AS
WITH wanted(tid, from_ns, to_ns, round, place) AS (
  SELECT tid, max(start_ns - (end_ns - start_ns) / 4, end_ns - iif(reason = 'link', 1, 10) * reach_ns),
    end_ns + reach_ns, 0, place
  FROM budget, places WHERE tid IN (SELECT tid FROM cut_tasks)
  UNION ALL
  SELECT NULL, end_ns - reach_ns, end_ns + reach_ns, 1, place
  FROM budget, places
  WHERE reason IN ('finding', 'wait', 'path') AND EXISTS (SELECT 1 FROM cut_tasks)
)
SELECT tid, from_ns, to_ns FROM wanted ORDER BY round, place LIMIT 500;

-- Excerpt 0 is all of the whole tasks.
CREATE TEMP TABLE requests AS
SELECT 0 AS excerpt, (SELECT json_group_array(id) FROM whole_tasks) AS tasks, from_ns, to_ns FROM selection
UNION ALL
SELECT rowid, iif(tid IS NULL, (SELECT json_group_array(task) FROM cut_tasks),
  (SELECT json_group_array(task) FROM cut_tasks WHERE tid = e.tid)), from_ns, to_ns
FROM excerpts AS e;

-- Each piece goes by the first excerpt that has it. The waits of a throttled task are cut up, and come worded.
CREATE TEMP TABLE throttled AS SELECT * FROM _states_throttled;
CREATE INDEX temp.throttled_by_task ON throttled (task, end_ns);
CREATE TEMP TABLE picked (
  task INTEGER, start_ns INTEGER, end_ns, cpu, source, level, absence, throttle, excerpt,
  PRIMARY KEY (task, start_ns)) WITHOUT ROWID;
INSERT OR IGNORE INTO picked
SELECT task, start_ns, end_ns, cpu, source, level, absence, NULL, excerpt
FROM requests AS r CROSS JOIN _task_facts(r.tasks, r.from_ns, r.to_ns) AS f
WHERE task NOT IN (SELECT task FROM _throttles) OR (SELECT state FROM _absence_facts WHERE id = absence) IS NOT 0;
INSERT OR IGNORE INTO picked
SELECT task, start_ns, end_ns, cpu, NULL, NULL, NULL, t.rowid, excerpt
FROM (SELECT 1 FROM throttled LIMIT 1) CROSS JOIN requests AS r CROSS JOIN json_each(r.tasks)
CROSS JOIN throttled AS t ON t.task = value AND end_ns > r.from_ns AND start_ns < r.to_ns;

-- These have the words of task_states.
CREATE TEMP TABLE worded_pieces AS
WITH kept AS (
  SELECT * FROM picked WHERE excerpt = 0
  UNION ALL
  SELECT * FROM (SELECT * FROM picked WHERE excerpt > 0 ORDER BY excerpt, end_ns DESC, task
    LIMIT max(0, :most_stretches - (SELECT count(*) FROM picked WHERE excerpt = 0)))
)
SELECT task, start_ns, end_ns, CASE
  WHEN absence THEN (SELECT json_array(p.cpu, state, cause_class, cause, cause_tid, syscall, site)
    FROM _absence_words WHERE id = absence)
  WHEN throttle THEN (SELECT json_array(p.cpu, state, cause_class, cause, cause_tid, syscall, site)
    FROM throttled WHERE rowid = throttle)
  WHEN level OR class = 'unknown'
    THEN json_array(cpu, iif(class = 'unknown', 'unknown', 'interrupted'), class, name, NULL, NULL, NULL)
  ELSE json_array(cpu, 'running') END AS words
FROM kept AS p LEFT JOIN sources AS s ON s.id = p.source;

CREATE TEMP TABLE wordings (id INTEGER PRIMARY KEY, words TEXT UNIQUE);
INSERT INTO wordings (words) SELECT words FROM worded_pieces GROUP BY words ORDER BY count(*) DESC, words;

--: rows
--: head "state_words"
SELECT json_extract(words, '$[0]') AS cpu, json_extract(words, '$[1]') AS state,
  json_extract(words, '$[2]') AS cause_class, json_extract(words, '$[3]') AS cause,
  json_extract(words, '$[4]') AS cause_tid, json_extract(words, '$[5]') AS syscall, json_extract(words, '$[6]') AS site
FROM wordings ORDER BY id;

-- `pieces` is the inside of a JSON array. Each piece is its duration and its row in state_words, from 0. A negative
-- number before one is a time that the page leaves out, from the last piece or from the start of the window.
--: rows
--: head "tasks"
WITH coded AS (
  SELECT task, coalesce(nullif(lag(end_ns, 1, from_ns) OVER life - start_ns, 0) || ',', '')
    || (end_ns - start_ns) || ',' || (w.id - 1) AS code
  FROM shown, worded_pieces JOIN wordings AS w USING (words)
  WINDOW life AS (PARTITION BY task ORDER BY start_ns) ORDER BY task, start_ns
), lanes AS (
  SELECT task, group_concat(code) AS pieces FROM coded GROUP BY task
)
SELECT tid, pid, comm, cpu_ns, task IN whole_tasks AS is_whole, l.pieces
FROM task_sizes AS t LEFT JOIN lanes AS l USING (task) ORDER BY t.rowid;

--: note
SELECT printf('It lists %d of the %d tasks. html with -n or -t makes one that has the task.', count(*), max(all_tasks))
FROM task_sizes GROUP BY 'all' HAVING count(*) < max(all_tasks);
