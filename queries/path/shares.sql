-- Where did the time of each path go? The function critical_path() does the walk.
--
-- Needs:  paths (rank, task, from_ns, to_ns)
-- Gives:  path_parts    the rows of critical_path(), with its links. They are summed unless there is --steps
--         worded_parts  the same, with states and causes in the words of task_states
--         route_sums    the parts and the links, summed for each route
--         path_shares   the parts, summed for each task, state and cause, by `place`, largest first
--         call_chains   the `frames` of a `stack` as one line

--: include tasks/holders

--: setup
CREATE TEMP TABLE path_parts AS
SELECT p.rank, c.step, c.depth, c.route, c.task, c.start_ns, c.end_ns, c.state, c.absence, c.cpu, c.kind, c.holder,
  c.prio, c.awaited, c.next_route, c.ns, c.count
FROM paths AS p CROSS JOIN critical_path(p.task, p.from_ns, p.to_ns, iif(:steps, 1, 2)) AS c;

-- A sleep whose start was not seen is unknown to task_states. Here it keeps its cause, since that is what is sought.
CREATE TEMP TABLE path_sleeps (
  id INTEGER PRIMARY KEY, number INTEGER, state TEXT, cause_class TEXT, cause TEXT, cause_tid INTEGER, syscall TEXT,
  site TEXT, source INTEGER, stack INTEGER, waker_stack INTEGER);
INSERT INTO path_sleeps
SELECT a.id, a.state, w.state, iif(a.state = 5, a.cause_class, w.cause_class), iif(a.state = 5, a.cause, w.cause),
  w.cause_tid, w.syscall, w.site, a.source, a.stack, a.waker_stack
FROM (SELECT DISTINCT absence FROM path_parts WHERE state = 3) AS p
CROSS JOIN _absences AS a ON a.id = absence CROSS JOIN _absence_words AS w ON w.id = absence;

CREATE TEMP VIEW worded_parts AS
SELECT p.rowid AS id, rank, step, depth, route, p.task, start_ns, end_ns, p.cpu, p.kind, p.holder, prio, awaited,
  next_route, absence,
  CASE WHEN p.state = 0 THEN 'running' WHEN p.state = 1 THEN 'interrupted' WHEN p.state = 2 THEN 'runnable'
    ELSE coalesce(w.state, 'unknown') END AS state,
  coalesce(h.cause_class, w.cause_class, 'unknown') AS cause_class, coalesce(h.cause, w.cause) AS cause,
  coalesce(h.cause_tid, w.cause_tid) AS cause_tid, iif(p.kind IN (1, 3), p.holder, w.source) AS source,
  w.number AS absence_state, w.syscall, w.site, w.stack, w.waker_stack
FROM path_parts AS p
LEFT JOIN holders AS h ON h.kind = p.kind AND h.holder IS p.holder LEFT JOIN path_sleeps AS w ON w.id = p.absence;

-- Parts are first summed by their numbers, and the longest of each sum then lends it its words.
CREATE TEMP TABLE route_sums AS
WITH sums AS (
  SELECT p.rowid AS id, max(end_ns - start_ns) AS max_ns, sum(ns) AS total_ns,
    sum(count) AS count, iif(count(DISTINCT p.cpu) = 1, p.cpu, NULL) AS only_cpu,
    count(DISTINCT w.site) <= 1 AS has_one_site
  FROM path_parts AS p LEFT JOIN path_sleeps AS w ON w.id = p.absence
  GROUP BY rank, route, next_route, p.state, kind, holder,
    iif(next_route IS NULL, json_array(number, cause_class, cause, cause_tid, syscall, site), NULL)
)
SELECT * FROM sums CROSS JOIN worded_parts USING (id);

-- The longest of the sums in a share is its `example`.
CREATE TEMP TABLE path_shares AS
SELECT *, row_number() OVER (
  PARTITION BY rank ORDER BY total_ns DESC, tid, state, cause_class, cause, cause_tid) AS place
FROM (
  SELECT rank, tid, comm, state, cause_class, cause, cause_tid, sum(total_ns) AS total_ns,
    s.id AS example, max(total_ns) AS example_ns, count(DISTINCT coalesce(only_cpu, -1)) = 1 AS has_one_cpu,
    count(DISTINCT coalesce(syscall, '')) = 1 AS has_one_syscall, count(DISTINCT coalesce(site, '')) = 1 AS has_one_site
  FROM route_sums AS s CROSS JOIN tasks AS t ON t.id = s.task
  WHERE awaited IS NULL GROUP BY rank, tid, comm, state, cause_class, cause, cause_tid);

-- The innermost frames are those of the tracer, the scheduler and its wait queues, and are always the same.
CREATE TEMP TABLE call_chains (stack INTEGER PRIMARY KEY, frames TEXT);
INSERT INTO call_chains
WITH used(stack) AS (
  SELECT stack FROM path_sleeps WHERE stack NOT NULL
  UNION
  SELECT waker_stack FROM path_sleeps WHERE waker_stack NOT NULL
), past_tracer AS MATERIALIZED (
  SELECT stack, coalesce((SELECT min(id) + 1 FROM stacks AS s
    WHERE id BETWEEN used.stack AND used.stack + 16 AND s.stack = used.stack AND NOT in_user
      AND symbol IN ('__schedule', 'try_to_wake_up')), stack) AS first
  FROM used
), firsts AS MATERIALIZED (
  SELECT stack, coalesce((SELECT min(id) FROM stacks AS s
    WHERE id BETWEEN first AND first + 16 AND s.stack = p.stack
      AND (in_user OR symbol IS NULL OR NOT (symbol GLOB 'schedule*' OR symbol GLOB '*wake_function'
        OR symbol GLOB '__wake_up*' OR symbol GLOB 'wake_up_*' OR symbol = 'pollwake'))), first) AS first
  FROM past_tracer AS p
)
SELECT f.stack, (SELECT group_concat(frame, ' < ') FROM (
    SELECT coalesce(symbol, printf('0x%llx', address)) AS frame FROM stacks AS s
    WHERE id >= first AND id < first + coalesce(:max_stack, 8) AND s.stack = f.stack ORDER BY id))
FROM firsts AS f;
